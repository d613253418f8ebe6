"""One course directory for the whole run. A test that changes it takes a copy."""

import os
import shutil
import sysconfig
from contextlib import closing

import pytest
from terms import term_of

from nmsgrade.authoring.lessons import SOLUTIONS
from nmsgrade.gradebook import course as courses
from nmsgrade.gradebook import update
from nmsgrade.judging.deno.launcher import DenoLauncher
from nmsgrade.judging.landlock.launcher import LandlockLauncher
from nmsgrade.judging.student import judge_student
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
def lasting_launcher():
    """It keeps its verdicts from test to test, so it runs equal code only once."""
    with closing(LandlockLauncher([SOLUTIONS])) as launcher:
        yield launcher


@pytest.fixture(scope="module")
def without_pool(lasting_launcher):
    """Commands judge in this process, with the same confined workers.

    A pool and its launchers take a second to start, for each command. test_run.py tests the pool.
    """

    def judge_here(work, assignment, confined, private, jobs, retry):
        for student, own in work.items():
            yield student, judge_student(student, own, assignment, lambda: lasting_launcher, retry)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(update, "judge_students", judge_here)
        yield


@pytest.fixture(scope="session", autouse=True)
def equal_lessons_are_released_once():
    """Each copy of the course directory would work out the learner's edition of every lesson."""
    known = {}

    def released_text(path, compute=courses._released_text):
        if (source := path.read_bytes()) not in known:
            known[source] = compute(path)
        return known[source]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(courses, "_released_text", released_text)
        yield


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
