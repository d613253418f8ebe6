"""An instructor's course directory: an ordinary nbgrader one, plus a secret."""

import hmac
import json
import logging
import os
import secrets
import sysconfig
from functools import partial
from pathlib import Path

from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory

from nmsgrade.errors import Refusal
from nmsgrade.lessons import FORMAT, SOLUTIONS, lesson_files, solved_notebook
from nmsgrade.release import STEPS, as_bytes

# To make a gradebook, nbgrader runs `alembic` by name, and this environment need not be activated.
os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])

SETTINGS = "nmsgrade.json"
CONFIG = """\
from nmsgrade.release import STEPS

c = get_config()
c.CourseDirectory.course_id = "nms-lab"
c.GenerateAssignment.preprocessors = STEPS
"""


def init(directory: Path, solutions: Path = SOLUTIONS) -> list[str]:
    """Add whatever the course directory lacks, and return its assignments. Replaces nothing."""
    directory.mkdir(parents=True, exist_ok=True)
    seed_of = partial(_seed, _secret(directory))
    if not (config := directory / "nbgrader_config.py").exists():
        config.write_text(CONFIG, encoding="utf-8")
    lessons = [path for path in lesson_files(solutions) if path.parent != solutions]
    assignments = sorted({path.parent.name for path in lessons})
    for assignment in assignments:
        source = directory / "source" / assignment
        if not source.exists():
            notebooks = {
                f"{path.stem}.ipynb": as_bytes(solved_notebook(path, solutions, seed_of))
                for path in lessons
                if path.parent.name == assignment
            }
            draft = source.with_name(f".{assignment}")  # so that no half assignment is left behind
            draft.mkdir(parents=True, exist_ok=True)
            for name, data in notebooks.items():
                (draft / name).write_bytes(data)
            draft.rename(source)
        if not (directory / "release" / assignment).exists():
            release(directory, assignment)
    return assignments


def release(directory: Path, assignment: str) -> None:
    """`nbgrader generate_assignment`: write release/, and enter the cells in the gradebook."""
    course = CourseDirectory(
        root=str(directory.resolve()), course_id="nms-lab", assignment_id=assignment
    )
    quiet = logging.Logger("nbgrader", logging.ERROR)
    GenerateAssignment(course, preprocessors=STEPS, force=True, log=quiet).start()


def _secret(directory: Path) -> str:
    """The course's secret, made on first use and readable by its owner only."""
    path = directory / SETTINGS
    if not path.exists():
        with open(path, "x", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
            json.dump({"format": FORMAT, "secret": secrets.token_hex(16)}, file)
    try:
        settings = json.loads(path.read_bytes())
        if settings["format"] > FORMAT:
            raise Refusal(f"{directory} was made by a newer nmsgrade. Upgrade this one.")
        return settings["secret"]
    except (ValueError, LookupError, TypeError):
        raise Refusal(f"{path} is damaged. Restore it from a backup.") from None


def _seed(secret: str, exercise: str) -> int:
    return int.from_bytes(hmac.digest(secret.encode(), exercise.encode(), "sha256")[:6])
