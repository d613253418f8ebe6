"""Which tests `make quick` and `make lesson` run. `make test` runs them all."""

import inspect
import re
import socket
import subprocess
import sys
from argparse import ArgumentTypeError
from functools import cache
from multiprocessing.process import BaseProcess

import pytest
from face_model import model_file

from nmsgrade.authoring.lessons import SOLUTIONS, lesson_files
from nmslab.faces import model

# A test is heavy if it is marked so, uses one of these fixtures, or has one of these paths.
HEAVY_FIXTURES = {"deno", "face_model", "launcher", "made"}  # `made` is a course directory
HEAVY_PATHS = (
    "grader/tests/authoring/test_site.py",
    "grader/tests/gradebook/",
    "grader/tests/intake/test_intake.py::test_what_nbgrader_collects",
    "grader/tests/judging/",
    "grader/tests/marking/",
    "grader/tests/returning/test_gradescope.py",
    "grader/tests/returning/test_phone.py",
    "grader/tests/test_commands.py",
    "grader/tests/test_other_systems.py",
    "grader/tests/test_own_exercises.py",
    "grader/tests/test_wheels.py",
    "lab/tests/browser/",
    "lab/tests/test_handin.py",
    "lab/tests/widgets/test_offered_by_checks.py",
    "platforms/",
)


def pytest_addoption(parser):
    parser.addoption("--lesson", type=lesson_called, help="run only the tests of this lesson")


def pytest_configure(config):
    """The workers take the files in their order, since the files of a folder share fixtures."""
    config.option.loadscopereorder = False


@pytest.hookimpl(tryfirst=True)  # before `-m` reads the marks
def pytest_collection_modifyitems(config, items):
    if lesson := config.getoption("lesson"):
        items[:] = tests_of(lesson, items)
    for test in items:
        if HEAVY_FIXTURES & set(test.fixturenames) or test.nodeid.startswith(HEAVY_PATHS):
            test.add_marker("heavy")


@pytest.fixture(scope="session", autouse=True)
def no_real_model_address():
    """A test that wants to download the face model serves it itself."""
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        patch.setattr(model, "ADDRESS", f"http://127.0.0.1:{closed.getsockname()[1]}/")
        yield


@pytest.fixture(scope="session")
def face_model():
    """The model's file. A copy is in the user's cache from now on, for kernels and sites."""
    model.get_model(file := model_file())
    return file


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Unless a test is heavy, neither it nor its fixtures may start a kernel, worker or browser."""
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("heavy"):
            patch.setattr(BaseProcess, "start", refuse)
            patch.setattr(subprocess.Popen, "__init__", start_only_system_programs)
        return (yield)


def refuse(process):
    pytest.fail(f"A quick test may not start {process}. Give it @pytest.mark.heavy.")


def start_only_system_programs(self, args, *rest, start=subprocess.Popen.__init__, **options):
    """Python, Playwright and Deno are in our environment. Matplotlib's `fc-list` is not."""
    if sys.prefix in str(args):
        refuse(args)
    start(self, args, *rest, **options)


def lesson_called(name):
    """The lesson whose title starts with this label, such as F3, or else whose path has it."""
    paths = {path.relative_to(SOLUTIONS).as_posix(): path for path in lesson_files(SOLUTIONS)}
    title = f"\n# # {name.upper()} · "
    found = [key for key, path in paths.items() if title in path.read_text(encoding="utf-8")]
    found = found or [key for key in paths if name.lower() in key.lower()]
    if len(found) != 1:
        choices = "\n  ".join(found or paths)
        raise ArgumentTypeError(f"{name!r} fits {len(found)} lessons. Name one of:\n  {choices}")
    return paths[found[0]]


def tests_of(lesson, tests):
    """The tests that name the lesson, or one of its exercises."""
    words = [lesson.relative_to(SOLUTIONS).with_suffix("").as_posix()]
    for name in re.findall(r'(?:check|written)="(\w+)"', lesson.read_text(encoding="utf-8")):
        words += [f'"{name}"', f"'{name}'", f"check.{name}.", f"check.{name}(", f"def {name}("]
    return [test for test in tests if any(word in text_of(test) for word in words)]


@cache
def text_of(test):
    """A test's code, its parameters and its `lessons` marks."""
    parameters = list(test.callspec.params.values()) if hasattr(test, "callspec") else []
    marks = [mark.args for mark in test.iter_markers("lessons")]
    return f"{inspect.getsource(test.function)} {parameters} {marks}"
