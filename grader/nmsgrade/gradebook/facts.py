"""One assignment's facts, opened for one command: its lessons, hand-ins and decisions."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from sqlalchemy import select

from nmsgrade.errors import Refusal
from nmsgrade.files import remove
from nmsgrade.gradebook import course, database
from nmsgrade.gradebook.decisions import Decisions
from nmsgrade.gradebook.ledger import Ledger, transaction
from nmsgrade.gradebook.migration import migrate
from nmsgrade.gradebook.roster import Roster
from nmsgrade.gradebook.rows import LEDGER
from nmsgrade.intake import submitted
from nmsgrade.intake.course_assignment import CACHE, HISTORY, Assignment, results_folder
from nmsgrade.intake.history import INDEX, Folder, History
from nmsgrade.memo import Memo


@dataclass
class Facts:
    """The facts of one assignment. A command adds to them, and then calls `bring_up_to_date`."""

    directory: Path
    assignment: Assignment
    history: History
    decisions: Decisions  # as the last transaction left them

    def roster(self) -> Roster:
        """The roster that follows from the current facts."""
        return Roster(self.history.index.hand_ins, self.decisions)

    @contextmanager
    def deciding(self) -> Iterator[tuple[Roster, Ledger]]:
        """A transaction, in which the decisions can be changed."""
        name = self.assignment.name
        with database.opened(self.directory) as book, transaction(book, name) as ledger:
            self.decisions = ledger.decisions
            yield self.roster(), ledger


@contextmanager
def opened_facts(directory: Path, name: str, is_run: bool = False) -> Iterator[Facts]:
    """Open the facts, with all the changes made by hand. A second command waits for the lock."""
    migrate_and_check(directory)
    memo = Memo(results_folder(directory, name) / CACHE / ".lessons")
    assignment = course.load(directory, name, memo)
    memo.save()
    with FileLock(assignment.results / ".lock"):
        history = History(assignment.results)
        with database.opened(directory) as book, transaction(book, name) as ledger:
            ledger.has_begun = True
            if has_other_lessons := _has_other_lessons(assignment, ledger):
                _withdraw_submissions(assignment, ledger)
        if ledger.rows.points != assignment.points or not (directory / "release" / name).exists():
            course.release(directory, name)
        graded = {student for student, work in ledger.shown.work.items() if work.is_ours}
        if graded and not (assignment.results / INDEX).exists():
            _refuse_lost_history(assignment.results, is_run)
        if ledger.shown.revision < history.index.revision:
            print(f"The gradebook is older than the results of {name}. Later decisions are lost.")
        _forget_deleted(history, ledger.decisions, assignment)
        _take_edits(history, graded, assignment)
        if has_other_lessons:  # so submitted/ is to be written again
            for student, folder in history.index.folders.items():
                history.index.folders[student] = Folder(
                    folder.content, dict.fromkeys(folder.shows, 0)
                )
        yield Facts(directory, assignment, history, ledger.decisions)


def migrate_and_check(directory: Path) -> None:
    """Convert a directory of an older format, and make sure that its gradebook is its own."""
    migrate(directory)
    begun = {path.parent.name for path in directory.glob(f"results/*/{INDEX}")}
    database.refuse_lost(directory, begun, select(LEDGER.c.assignment))


def _has_other_lessons(assignment: Assignment, ledger: Ledger) -> bool:
    """Whether the lessons that count differ from the gradebook's. False if one of those is lost."""
    entered = ledger.rows.lessons.keys()
    is_lost = any(f"{assignment.name}/{lesson}" not in assignment.course for lesson in entered)
    return entered != assignment.lessons.keys() and not is_lost


def _withdraw_submissions(assignment: Assignment, ledger: Ledger) -> None:
    """Remove our submissions from the gradebook, so that nbgrader lets us change the lessons.

    The rows only show the facts, so the next update enters them again, with their marks.
    """
    if others := [id_ for id_, work in ledger.shown.work.items() if not work.is_ours]:
        raise Refusal(
            f"nbgrader itself has graded {', '.join(others)}, so the lessons of {assignment.name} "
            f"cannot change. Go back with `nmsgrade init --only {' '.join(ledger.rows.lessons)}`, "
            "and first grade that work with `nmsgrade run`."
        )
    for student in list(ledger.shown.work):
        ledger.withdraw(student)
        for lesson in ledger.rows.lessons.keys() - assignment.lessons.keys():
            graded = assignment.folder(assignment.autograded, student)
            remove(graded / f"{lesson}.ipynb")


def _refuse_lost_history(results: Path, is_run: bool) -> None:
    """Refuse to go on without the history, except in a run that builds it again from nothing.

    submitted/ has the work that counts, but only the downloads have its times.
    """
    if not is_run or (results / HISTORY).exists():
        raise Refusal(
            f"{results / INDEX} is missing. Restore it from a backup. Or else move any "
            f"{results / HISTORY} away, and run all the downloads again: the marks will stay."
        )


def _forget_deleted(history: History, decisions: Decisions, assignment: Assignment) -> None:
    """Forget a student whose folders in history/ and submitted/ have both been deleted. Refuse if
    only the one in history/ is gone."""
    index, kept = history.index, assignment.results / HISTORY
    for student, own in Roster(index.hand_ins, decisions).work.items():
        places = kept / student, assignment.folder(assignment.submitted, student)
        had_folders = student in index.folders or any(one.student == student for one in own)
        if had_folders and kept.exists() and not any(place.exists() for place in places):
            index.hand_ins = [one for one in index.hand_ins if one not in own]
            index.folders.pop(student, None)
            print(f"The work of {student} is forgotten, as its folders have been deleted.")
    for one in index.hand_ins:
        if not (kept / one.student).is_dir():
            raise Refusal(f"{kept / one.student} is missing. Restore it from a backup.")


def _take_edits(history: History, graded: set[str], assignment: Assignment) -> None:
    students = sorted(graded | {one.student for one in history.index.hand_ins})
    edits = [submitted.record_edit(history, student, assignment) for student in students]
    history.save()
    if edited := [one.student for one in edits if one and one.is_repair]:
        print(f"What has been changed in submitted/ now counts for: {', '.join(edited)}.")
