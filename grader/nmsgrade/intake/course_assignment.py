"""An assignment as the course directory has it now, with the instructor's own edits."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from nmslab.notebooks.digest import digest
from nmslab.notebooks.reading import Notebook, Recogniser
from nmslab.notebooks.running.lesson_tests import Lesson

STUDENT = "{student}"
SECRET = "submission_secret.txt"  # nbgrader's exchange files a submission's feedback under it
CACHE, HISTORY, REPLACED = "cache", "history", "replaced"  # in an assignment's results folder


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
    versions: dict[str, str]  # by lesson; it changes whenever the same work may get another score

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

    @cached_property
    def version(self) -> str:
        """A fingerprint that changes with the version of any lesson."""
        return digest(ascii(self.versions).encode())

    @cached_property
    def points(self) -> dict[str, float]:
        """The points of each graded cell, by `lesson/cell`."""
        return {
            f"{name}/{cell.grade_id}": cell.points
            for name, lesson in self.lessons.items()
            for cell in lesson.released.cells
            if cell.points is not None
        }

    def replaced(self, student: str) -> Path:
        """Where a student's earlier folders in submitted/ go."""
        return self.results / REPLACED / student


def results_folder(directory: Path, assignment: str) -> Path:
    """Where a course directory has an assignment's results."""
    return directory / "results" / assignment
