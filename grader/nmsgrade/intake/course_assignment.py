"""An assignment as the course directory has it now, with the instructor's own edits."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from nmsgrade.errors import Refusal
from nmsgrade.files import rename
from nmslab.notebooks.reading import Notebook, Recogniser
from nmslab.notebooks.running.lesson_tests import Lesson

STUDENT = "{student}"
SECRET = "submission_secret.txt"  # nbgrader's exchange files a submission's feedback under it
KEPT, HISTORY, REPLACED = "kept", "history", "replaced"  # in an assignment's results folder
Content = TypeVar("Content")


@dataclass(frozen=True, eq=False)
class Assignment:
    """All that a grading process needs. It is plain data, so that none loads nbgrader."""

    name: str
    lessons: dict[str, Lesson]  # by notebook name
    course: dict[str, Notebook]  # every assignment's released notebooks, by "assignment/notebook"
    skeletons: dict[str, dict[str, Any]]  # the released notebooks as JSON, by notebook name
    data_files: list[Path]  # what else is released with them
    submitted: str  # nbgrader's folders, with STUDENT in place of a student's id
    autograded: str
    results: Path
    version: str  # changes whenever the same work might get another score

    @cached_property
    def recognise(self) -> Recogniser:
        return Recogniser(self.course)

    @cached_property
    def given_files(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.data_files}

    def folder(self, pattern: str, student: str) -> Path:
        """A student's folder."""
        before, _, after = pattern.rpartition(STUDENT)
        return Path(before + student + after)

    @property
    def kept(self) -> Path:
        """Where each student's result is kept."""
        return self.results / KEPT

    def history(self, student: str) -> Path:
        """Where everything that a student has handed in is kept."""
        return self.results / HISTORY / student

    def replaced(self, student: str) -> Path:
        """Where a student's earlier folders in submitted/ go."""
        return self.results / REPLACED / student

    @cached_property
    def points(self) -> dict[tuple[str, str], float]:
        """Of each cell that carries any, by notebook name and the gradebook's name for the cell."""
        return {
            (name, cell.grade_id): cell.points
            for name, lesson in self.lessons.items()
            for cell in lesson.released.cells
            if cell.points
        }


def results_folder(directory: Path, assignment: str) -> Path:
    """Where a course directory has an assignment's results."""
    return directory / "results" / assignment


def move_aside(folder: Path, replaced: Path) -> Path:
    """Move a folder to the next number in `replaced`, and return its new path."""
    replaced.mkdir(parents=True, exist_ok=True)
    return rename(folder, replaced / str(len(list(replaced.iterdir())) + 1))


def read_json(path: Path, kind: type[Content], advice: str = "Restore it from a backup") -> Content:
    """A file that does not exist is an empty object."""
    try:
        return msgspec.json.decode(path.read_bytes() if path.exists() else b"{}", type=kind)
    except (msgspec.DecodeError, UnicodeError):
        raise Refusal(f"{path} is damaged. {advice}.") from None


def digest(*parts: bytes) -> str:
    """A fingerprint of these byte strings."""
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()
