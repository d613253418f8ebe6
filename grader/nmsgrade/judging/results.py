"""One student's grade, as the reports read it. It is computed each time, and never stored."""

from dataclasses import dataclass, field
from typing import Literal

from nmslab.check.verdict import Verdict
from nmslab.contracts.lacks import Kind, Lack
from nmslab.notebooks.digest import digest
from nmslab.notebooks.running.judge import NEEDED_CELL_FAILS
from nmslab.text.numbers import count

# What an instructor can do, other than to mark the answer by hand.
REMEDIES: dict[Kind, str] = {
    "package": "Run again on Linux, with it installed",
    "ability": "Run again with --unconfined if the code is safe",
    "version": "Run again with the student's versions",
    "syntax": "Run again with the newest Python",
    "file": "Ask the student for the file",
    "limit": "Run again on an idle Linux machine",
    "webassembly": "Run again on Linux",
}


@dataclass(frozen=True)
class Part:
    """A statement of the student's own that an answer needs, such as a whole function."""

    place: str  # another cell, or a file; empty in the answer's own cell
    source: str


@dataclass(frozen=True)
class StudentValue:
    """The value of `student` in a lesson. If we know too little, both flags are False."""

    lesson: str
    text: str
    fits: bool  # it is a name or number of the hand-in's owner, or of a member of their team
    misfits: bool  # the roster has a different name or number for each of them


@dataclass
class Answer:
    """One graded answer of one student."""

    id: str
    lesson: str  # its notebook's name
    cell: str  # the gradebook's name for the cell that carries its points
    points: float
    automatic: float | None  # None until someone marks it: it is written, unreadable or not run
    written: bool = False
    verdict: Verdict | None = None
    source: str = ""  # what the student wrote
    pictures: dict[str, str] = field(default_factory=dict)  # a written answer's data URLs, by name
    passed_when_saved: bool = False  # its check passed in the saved notebook, but not here
    broken_cell: str = ""  # the cell that it needed and that failed, and how, in a sentence
    parts: list[Part] = field(default_factory=list)  # its code, from any cell or module
    lack: Lack | None = None  # why the grader could not run it

    # From the instructor's marks.
    manual: float | None = None
    extra: float = 0
    comment: str = ""
    changed: bool = False  # the answer has changed since it was marked by hand

    @property
    def score(self) -> float | None:
        """The points that count, or None while they are pending."""
        base = self.automatic if self.manual is None else self.manual
        return None if base is None else base + self.extra

    @property
    def untold_cause(self) -> str:
        """`broken_cell`, without the parts that the verdict already says."""
        cause, verdict = self.broken_cell, self.verdict
        if not verdict:
            return cause
        for error in (listing.partition("\n")[0] for _, listing in verdict.listings):
            cause = cause.replace(f" with `{error}`", "")
        return "" if verdict.headline == NEEDED_CELL_FAILS else cause

    @property
    def key(self) -> str:
        """The answer's place in the assignment, as `lesson/cell`."""
        return f"{self.lesson}/{self.cell}"

    @property
    def version(self) -> str:
        """A hash of the answer's text and pictures."""
        lines = [line.rstrip() for line in self.source.strip().splitlines()]
        return digest(ascii((lines, sorted(self.pictures.items()))).encode())[:16]


@dataclass
class Result:
    """One student's work on one assignment."""

    student: str  # safe as a file name, and the gradebook's id
    name: str = ""
    lms: str = ""  # "moodle", "canvas" or neither
    lms_id: str = ""
    late: bool = False
    problem: str = ""  # why some or all of the work could not be read
    missing: list[str] = field(default_factory=list)  # lessons that were not handed in
    notes: list[str] = field(default_factory=list)  # repairs, and whatever else needs a look
    tampering: list[str] = field(default_factory=list)  # code that tries to get the checks' answers
    identity: str = ""  # the normalised name or number from which their personal numbers were made
    values: list[StudentValue] = field(default_factory=list)  # each lesson's `student`, as typed
    answers: list[Answer] = field(default_factory=list)
    lms_names: list[str] = field(default_factory=list)  # the names of the files that Canvas now has

    # From the instructor's decisions.
    penalty: float = 0  # points taken off for lateness
    penalties: dict[str, float] = field(default_factory=dict)  # the same, by lesson
    team: str = ""  # the id of the team's hand-in, if this is a team's grade
    remarks: dict[str, str] = field(default_factory=dict)  # for the instructor, by heading

    @property
    def max_score(self) -> float:
        return sum(answer.points for answer in self.answers)

    @property
    def pending(self) -> list[Answer]:
        """The written answers that wait to be marked."""
        return [a for a in self.answers if a.score is None and a.written and a.source]

    @property
    def not_run(self) -> list[Answer]:
        """The answers that the grader could not run, and that nobody has marked."""
        return [answer for answer in self.answers if answer.lack and answer.score is None]

    @property
    def lacks(self) -> list[str]:
        """For the instructor: why each answer in `not_run` could not be run, and what to do."""
        lacks = {answer.id: answer.lack for answer in self.not_run if answer.lack}
        return [
            f"`{id_}` needs {lack.what}. {REMEDIES[lack.kind]}, or mark it by hand."
            for id_, lack in lacks.items()
        ]

    @property
    def is_unreadable(self) -> bool:
        unscored = sum(answer.score is None for answer in self.answers)
        return unscored > len(self.pending) + len(self.not_run)

    @property
    def why_no_score(self) -> str:
        return self.problem if self.is_unreadable else " ".join(self.lacks)

    @property
    def score(self) -> float | None:
        """The points so far. It is None, and not 0, while some work is unread or not run."""
        if self.is_unreadable or self.not_run:
            return None
        earned = sum(answer.score or 0 for answer in self.answers)
        return round(max(earned - self.penalty, 0), 2)

    @property
    def state(self) -> Literal["unreadable", "not run", "pending", "graded"]:
        if self.score is None:
            return "unreadable" if self.is_unreadable else "not run"
        return "pending" if self.pending else "graded"

    @property
    def status(self) -> str:
        """The state and its details, for people to read."""
        if self.score is None:
            return f"{self.state}: {self.why_no_score}"
        waiting = count(len(self.pending), "written answer")
        state = f"pending: {waiting} to mark" if self.pending else "graded"
        if self.penalty:
            state += f"; late: {self.penalty:g} taken off"
        if self.team:
            state += f"; team: {self.team}"
        return f"{state}; not handed in: {', '.join(self.missing)}" if self.missing else state
