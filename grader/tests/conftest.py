"""One course directory for the whole run. A test that changes it takes a copy."""

import os
import shutil
import sysconfig
from contextlib import closing

import pytest
from terms import term_of

from nmsgrade.authoring.lessons import SOLUTIONS
from nmsgrade.gradebook import course as courses
from nmsgrade.judging.deno.launcher import DenoLauncher
from nmsgrade.judging.landlock.launcher import LandlockLauncher
from nmslab.notebooks.running.known_runs import known_runs

# As in an activated environment: stock nbgrader runs `alembic` by name.
os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    directory = tmp_path_factory.mktemp("made") / "őszi félév"
    courses.init(directory)
    return directory


@pytest.fixture
def course(made, tmp_path):
    return shutil.copytree(made, tmp_path / made.name)


@pytest.fixture
def term(course, tmp_path, capsys):
    return term_of(course, tmp_path, capsys)


@pytest.fixture(scope="session")
def chapter(made):
    return courses.load(made, "1-chapter")


@pytest.fixture(scope="session")
def landlock(made):
    with closing(LandlockLauncher([made, SOLUTIONS])) as launcher:
        yield launcher


@pytest.fixture(scope="session")
def deno():
    return DenoLauncher()


@pytest.fixture(params=["landlock", pytest.param("deno", marks=pytest.mark.slow)])
def launcher(request):
    """Each kind of worker. `make test` uses Deno only in the tests that are marked `always`."""
    launcher = request.getfixturevalue(request.param)
    known_runs(launcher).clear()
    with launcher.one_learner():
        yield launcher
