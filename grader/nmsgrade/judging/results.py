"""What grading found, as it is kept in the course directory and as the reports read it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock

from nmsgrade.errors import Refusal
from nmsgrade.files import write_json
from nmsgrade.intake.course_assignment import KEPT, results_folder
from nmslab.check.verdict import Verdict
from nmslab.text.numbers import count


@dataclass
class Answer:
    """One graded answer of one student."""

    id: str
    lesson: str  # its notebook's name
    cell: str  # the gradebook's name for the cell that carries its points
    points: float
    automatic: float | None  # None until someone marks it: it is written, or could not be read
    written: bool = False
    verdict: Verdict | None = None
    source: str = ""  # what the student wrote
    pictures: dict[str, str] = field(default_factory=dict)  # of a written answer: name, data URL
    passed_when_saved: bool = False  # the saved notebook shows its check passing, but we do not
    broken_cell: str = ""  # the cell that it needed and that failed, and how, in a sentence

    # From the gradebook, where Formgrader keeps them.
    manual: float | None = None
    extra: float = 0
    comment: str = ""
    changed: bool = False  # since it was marked by hand

    @property
    def score(self) -> float | None:
        """The points that count, or None while they are pending."""
        base = self.automatic if self.manual is None else self.manual
        return None if base is None else base + self.extra

    def reweight(self, points: float) -> None:
        """Keep the same share of other points. The gradebook does so for a manual mark."""
        if self.automatic and points != self.points:
            share = self.verdict.share if self.verdict else self.automatic / self.points
            self.automatic = round(points * share, 2)
        self.points = points


@dataclass
class Arrival:
    """What is known about the time at which one version of a lesson was handed in."""

    timestamps: list[str] = field(default_factory=list)  # nbgrader's, of each time that it came
    downloaded: float = 0  # the first of the LMS's zips that has it, as `HandIn.downloaded`
    after: float = 0  # the last zip before that one
    late: bool | None = None  # Canvas's flag


@dataclass
class Result:
    """One student's work on one assignment."""

    student: str  # safe as a file name, and the gradebook's id
    name: str = ""
    lms: str = ""  # "moodle", "canvas" or neither
    lms_id: str = ""
    late: bool = False
    timestamp: str = ""
    fingerprint: str = ""  # of the files and the tests; the same again needs no regrading
    problem: str = ""  # why some or all of the work could not be read
    missing: list[str] = field(default_factory=list)  # lessons that were not handed in
    notes: list[str] = field(default_factory=list)  # repairs, and whatever else needs a look
    tampering: list[str] = field(default_factory=list)  # code that goes for the checks' answers
    identity: str = ""  # the name or number that picked their own numbers, normalised
    answers: list[Answer] = field(default_factory=list)
    arrivals: dict[str, list[Arrival]] = field(default_factory=dict)  # by lesson; the last counts
    downloaded: float = 0  # the newest of the LMS's zips that had their work

    # From the gradebook and the class's arrangements.
    penalty: float = 0  # points taken off for lateness
    team: str = ""  # whose hand-in this grade is spread from, if anyone's
    remarks: dict[str, str] = field(default_factory=dict)  # for the instructor, by heading

    @property
    def max_score(self) -> float:
        return sum(answer.points for answer in self.answers)

    @property
    def pending(self) -> list[Answer]:
        """The written answers that wait to be marked."""
        return [a for a in self.answers if a.score is None and a.written and a.source]

    @property
    def score(self) -> float | None:
        """The points so far. None, and never a silent 0, while some work remains unread."""
        if len(self.pending) < sum(answer.score is None for answer in self.answers):
            return None
        earned = sum(answer.score or 0 for answer in self.answers)
        return round(max(earned - self.penalty, 0), 2)

    @property
    def state(self) -> Literal["unreadable", "pending", "graded"]:
        return "unreadable" if self.score is None else "pending" if self.pending else "graded"

    @property
    def status(self) -> str:
        """The state and its details, for people to read."""
        if self.score is None:
            return f"unreadable: {self.problem}"
        waiting = count(len(self.pending), "written answer")
        state = f"pending: {waiting} to mark" if self.pending else "graded"
        if self.penalty:
            state += f"; late: {self.penalty:g} taken off"
        if self.team:
            state += f"; team: {self.team}"
        return f"{state}; not handed in: {', '.join(self.missing)}" if self.missing else state


def lock(folder: Path) -> FileLock:
    """Hold it to work on a folder of kept results. A second command waits its turn."""
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / ".lock")


def ignores_case(folder: Path) -> bool:
    """Whether its disk takes `a` and `A` for one name, as most do on Windows and macOS."""
    return folder.with_name(folder.name.swapcase()).exists()


def graded_assignments(directory: Path) -> list[str]:
    """The assignments of which a course directory has any result."""
    kept = directory.glob(f"{results_folder(Path(), '*')}/{KEPT}/[!.]*.json")
    return sorted({path.parents[1].name for path in kept})


def save(result: Result, folder: Path) -> None:
    """Keep a result, whole or not at all."""
    write_json(folder / f"{result.student}.json", asdict(result))


def load(student: str, folder: Path) -> Result | None:
    """A student's kept result, or None if they have not been graded."""
    path = folder / f"{student}.json"
    try:
        return msgspec.json.decode(path.read_bytes(), type=Result)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeError):
        raise damaged(path) from None


def damaged(path: Path) -> Refusal:
    """To go on without this result would leave its student out of the grades."""
    return Refusal(
        f"{path} is damaged. Restore it from a backup, or delete it and grade that student's "
        "work again. Their marks and comments are safe in the gradebook."
    )


def load_all(folder: Path) -> Iterator[Result]:
    """Every kept result, by student."""
    students = sorted((path.stem for path in folder.glob("[!.]*.json")), key=str.casefold)
    return filter(None, (load(student, folder) for student in students))
