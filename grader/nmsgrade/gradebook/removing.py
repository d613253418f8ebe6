"""Take a hand-in out of the class with its marks, and bring it back. Nothing of it is deleted."""

import shutil
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

import msgspec
from nbgrader import api

from nmsgrade.files import rename, write_whole
from nmsgrade.gradebook.arrangements import REMOVED
from nmsgrade.gradebook.roster import Roster
from nmsgrade.intake.course_assignment import Assignment, move_aside, read_json

MARKS = "marks.json"


@dataclass
class Mark:
    """What an instructor has given to one cell."""

    id: str  # of its row, by which the marking page knows its rubric items
    points: float
    manual: float | None
    extra: float | None
    needs_a_look: bool


@dataclass
class Marks:
    """All that only the gradebook knows of a submission. The keys are `notebook/cell`."""

    grades: dict[str, Mark] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    flagged: list[str] = field(default_factory=list)  # notebooks
    extension: timedelta | None = None
    timestamp: datetime | None = None


def submission_of(
    student: str, book: api.Gradebook, assignment: Assignment
) -> api.SubmittedAssignment | None:
    """Their rows in the gradebook, if they have any."""
    try:
        return book.find_submission(assignment.name, student)
    except api.MissingEntry:
        return None


def marks_of(submission: api.SubmittedAssignment) -> Marks:
    """A copy that outlasts the rows."""
    marks = Marks(extension=submission.extension, timestamp=submission.timestamp)
    for copy in submission.notebooks:
        marks.flagged += [copy.name] * bool(copy.flagged)
        for grade in copy.grades:
            if grade.manual_score is not None or grade.extra_credit:
                given = grade.manual_score, grade.extra_credit, grade.needs_manual_grade
                mark = Mark(grade.id, grade.cell.max_score, *given)
                marks.grades[f"{copy.name}/{grade.name}"] = mark
        for comment in copy.comments:
            if comment.manual_comment:
                marks.comments[f"{copy.name}/{comment.name}"] = comment.manual_comment
    return marks


def give(marks: Marks, submission: api.SubmittedAssignment) -> None:
    """Add marks to a submission. One that it has stays, unless its answer has changed since."""
    submission.extension = max(filter(None, [submission.extension, marks.extension]), default=None)
    for copy in submission.notebooks:
        copy.flagged = bool(copy.flagged) or copy.name in marks.flagged
        for grade in copy.grades:
            if not (mark := marks.grades.get(f"{copy.name}/{grade.name}")):
                continue
            grade.extra_credit = grade.extra_credit or mark.extra
            is_better = grade.needs_manual_grade and not mark.needs_a_look
            if mark.manual is not None and (grade.manual_score is None or is_better):
                scale = grade.cell.max_score / mark.points if mark.points else 1
                grade.id, grade.manual_score = mark.id, mark.manual * scale
                grade.needs_manual_grade = mark.needs_a_look
        for comment in copy.comments:
            own, other = comment.manual_comment, marks.comments.get(f"{copy.name}/{comment.name}")
            if other and other not in (own or ""):
                comment.manual_comment = f"{own}\n\n{other}" if own else other


def set_aside_ids(assignment: Assignment) -> set[str]:
    """Those whose work is out of the class now."""
    return {path.stem for path in (assignment.results / REMOVED).glob("[!.]*.json")}


def follow(roster: Roster, book: api.Gradebook, assignment: Assignment) -> None:
    """Set aside the work that must not count, and bring back the files of the rest."""
    home = assignment.results / REMOVED
    for result in roster.hand_ins:
        if result.student in roster.aside:
            set_aside(result.student, home, book, assignment)
    for student in set_aside_ids(assignment) - roster.aside:
        for name, folder in _folders(student, assignment).items():
            if (kept := home / student / name).exists() and folder.exists():
                move_aside(kept, assignment.replaced(student))  # newer work has been collected
            elif kept.exists():
                folder.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(kept, folder)
        rename(home / f"{student}.json", assignment.kept / f"{student}.json")
    for student in roster.removed:
        forget(student, book)


def set_aside(student: str, home: Path, book: api.Gradebook, assignment: Assignment) -> None:
    """The result moves last, so the next command finishes a move that was interrupted."""
    (home / student).mkdir(parents=True, exist_ok=True)
    if submission := submission_of(student, book, assignment):
        if not (file := home / student / MARKS).exists():
            write_whole(file, msgspec.json.encode(marks_of(submission)))
        book.remove_submission(assignment.name, student)
    for name, folder in _folders(student, assignment).items():
        if folder.exists():
            if (kept := home / student / name).exists():
                move_aside(kept, assignment.replaced(student))
            shutil.move(folder, kept)
    rename(assignment.kept / f"{student}.json", home / f"{student}.json")


def return_marks(book: api.Gradebook, assignment: Assignment) -> None:
    """To those who are back, once they have their rows again."""
    away = set_aside_ids(assignment)
    for file in (assignment.results / REMOVED).glob(f"*/{MARKS}"):
        student = file.parent.name
        if student not in away and (submission := submission_of(student, book, assignment)):
            give(marks := read_json(file, Marks), submission)
            submission.timestamp = submission.timestamp or marks.timestamp
            book.db.commit()
            file.unlink()


def forget(student: str, book: api.Gradebook) -> None:
    """Take an id off Formgrader's list of students, unless it has work in any assignment."""
    if (row := book.db.get(api.Student, student)) and not row.submissions:
        book.remove_student(student)


def _folders(student: str, assignment: Assignment) -> dict[str, Path]:
    patterns = {"submitted": assignment.submitted, "autograded": assignment.autograded}
    return {name: assignment.folder(pattern, student) for name, pattern in patterns.items()}
