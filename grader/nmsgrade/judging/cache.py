"""What judging found for each student. It is a cache: whatever is missing is judged again."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from nmsgrade.intake.course_assignment import CACHE, Assignment
from nmsgrade.intake.history import Arrival, HandIn
from nmsgrade.judging.lesson import GradedLesson
from nmsgrade.judging.results import Answer
from nmslab.notebooks.digest import digest


@dataclass
class Judged:
    """All that follows from one student's hand-ins, the tests and the library."""

    key: str
    name: str
    lessons: dict[str, GradedLesson] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # why some work could not be read
    missing: list[str] = field(default_factory=list)  # lessons that were not handed in
    notes: list[str] = field(default_factory=list)
    owners: dict[str, str] = field(default_factory=dict)  # by lesson: the id whose work counts
    arrivals: dict[str, list[list[Arrival]]] = field(default_factory=dict)  # by lesson and version
    fates: list[str] = field(default_factory=list)  # what became of each hand-in
    files: dict[str, str] | None = None  # for submitted/; None if the grader failed before that
    failed: bool = False  # the grader was at fault, so another try may do better

    @property
    def answers(self) -> list[Answer]:
        return [answer for lesson in self.lessons.values() for answer in lesson.answers]

    @property
    def identity(self) -> str:
        """The name or number from which the student's personal numbers were made."""
        return next((one.identity for one in reversed(self.lessons.values()) if one.identity), "")


def key_of(hand_ins: Sequence[HandIn], assignment: Assignment) -> str:
    """The cache's key. It changes with anything that `Judged` depends on."""
    return digest(assignment.version.encode(), ascii(hand_ins).encode())


def path_of(results: Path, student: str) -> Path:
    """A student's file in the cache."""
    return results / CACHE / f"{student}.json"


def read(results: Path, student: str) -> Judged:
    """A student's entry in the cache, which must be there."""
    return msgspec.json.decode(path_of(results, student).read_bytes(), type=Judged)


def load(results: Path, student: str) -> Judged | None:
    """A student's entry in the cache, or None if its file is missing or damaged."""
    try:
        return read(results, student)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeError):
        return None
