"""The one routine that computes everything from the facts. It may be stopped at any moment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from nmsgrade.authoring.lessons import SOLUTIONS
from nmsgrade.files import remove
from nmsgrade.gradebook import grades
from nmsgrade.gradebook.facts import Facts
from nmsgrade.gradebook.grades import Grades
from nmsgrade.gradebook.ledger import Ledger, ShownWork
from nmsgrade.gradebook.roster import Roster
from nmsgrade.intake import submitted
from nmsgrade.intake.course_assignment import CACHE
from nmsgrade.intake.history import timestamp_of
from nmsgrade.judging import cache
from nmsgrade.judging.cache import Judged
from nmsgrade.judging.pool import judge_students
from nmsgrade.judging.results import Result


@dataclass(frozen=True)
class Judging:
    """The options for judging."""

    confined: bool = True
    jobs: int | None = None
    private: Sequence[Path] = ()  # what else the students' code must not read
    retry: bool = False  # also judge again where the grader itself has failed


@dataclass
class Update:
    """The result of `bring_up_to_date`."""

    grades: Grades
    verdicts: dict[str, Judged]
    judged: set[str]  # the students for whom a lesson had to be judged


def bring_up_to_date(facts: Facts, how: Judging = Judging()) -> Update:  # noqa: B008
    """Judge what the cache lacks. Then let nbgrader's rows and folders show the results."""
    verdicts, judged = _judge(facts, how)
    marks_before = facts.decisions.mark_count
    with facts.deciding() as (roster, ledger):
        _doubt_marks(marks_before, verdicts, ledger)
        found = grades.compute(facts.directory, roster, ledger, verdicts)
        for student, work in list(ledger.shown.work.items()):
            if work.is_ours and student not in roster.counting:
                ledger.withdraw(student)
        rescored = [
            result.student
            for result in found.hand_ins
            if _enter(result, verdicts[result.student], roster, ledger)
        ]
        _enter_people(roster, ledger)
    if rescored:  # say it now, because a later command cannot know it
        print(f"Other tests or a newer NMS Lab gave other points to: {', '.join(rescored)}.")
    facts.history.index.revision = ledger.shown.revision
    _show_folders(facts, roster, verdicts)
    return Update(found, verdicts, judged)


def _judge(facts: Facts, how: Judging) -> tuple[dict[str, Judged], set[str]]:
    assignment, verdicts, stale, judged = facts.assignment, {}, {}, set()
    for student, hand_ins in facts.roster().counting.items():
        own = cache.load(assignment.results, student)
        is_current = own and own.key == cache.key_of(hand_ins, assignment)
        is_shown = assignment.folder(assignment.autograded, student).is_dir()
        if own and is_current and is_shown and not (how.retry and own.failed):
            verdicts[student] = own
        else:
            stale[student] = hand_ins
    if stale:
        private = [path.resolve() for path in (facts.directory, SOLUTIONS, *how.private)]
        done = judge_students(stale, assignment, how.confined, private, how.jobs, how.retry)
        progress = tqdm(done, assignment.name, len(stale), unit="student", mininterval=0.5)
        judged = {student for student, was_judged in progress if was_judged}
        verdicts |= {student: cache.read(assignment.results, student) for student in stale}
    return verdicts, judged


def _doubt_marks(count: int, verdicts: dict[str, Judged], ledger: Ledger) -> None:
    """Have a mark checked again if its answer changed while it was being marked."""
    for student in verdicts.keys() & ledger.shown.work.keys():
        work = ledger.shown.work[student]
        for answer in verdicts[student].answers:
            marks = ledger.decisions.marks.get(work.owner(answer.key), {}).get(answer.key)
            if marks and marks[-1].number > count and marks[-1].version != answer.version:
                marks[-1] = replace(marks[-1], version="one of two")


def _enter(result: Result, judged: Judged, roster: Roster, ledger: Ledger) -> bool:
    """Enter the automatic scores and penalties. Returns whether the same work got new scores."""
    student, rows = result.student, ledger.rows.of(result.student)
    work = ledger.shown.work.setdefault(student, ShownWork([]))
    versions = {answer.key: answer.version for answer in judged.answers}
    scores = {answer.key: answer.automatic for answer in judged.answers}
    is_rescored = work.versions == versions and any(
        row["auto_score"] not in (None, scores.get(key, 0)) for key, row in rows.grades.items()
    )
    for key, row in rows.grades.items():
        row["auto_score"] = scores.get(key, 0)
    for lesson, row in rows.notebooks.items():
        row["late_submission_penalty"] = result.penalties.get(lesson)
    work.ids, work.is_ours, work.versions = roster.ids(student), True, versions
    work.owners, work.timestamp = judged.owners, timestamp_of(roster.work[student])
    return is_rescored


def _enter_people(roster: Roster, ledger: Ledger) -> None:
    """Update Formgrader's list of students. A name that somebody else has put there stays."""
    rows, given = ledger.rows.students, ledger.shown.names
    listed = (roster.people.keys() - roster.removed) | roster.counting.keys()
    for student in given.keys() - listed:
        has_work = student in ledger.shown.work or ledger.rows.has_other_work(student)
        row, name = rows.get((student,)), given.pop(student)
        if row and (row["last_name"], row["first_name"]) == name and not has_work:
            del rows[student,]
    for student in sorted(listed):
        row, person = rows.get_or_add(student), roster.person(student)
        if (row["last_name"], row["first_name"]) in ((None, None), given.get(student)):
            given[student] = _last_and_first(person.name or student)
            row["last_name"], row["first_name"] = given[student]
        row["first_name"] = row["first_name"] or ""  # or Formgrader shows "None"
        if student in roster.people:
            addresses = (login for login in roster.people[student].logins if "@" in login)
            row["email"] = row["email"] or next(addresses, None)
            if person.lms == "canvas":  # Moodle's id differs from one assignment to the next
                row["lms_user_id"] = person.lms_id


def _last_and_first(name: str) -> tuple[str, str]:
    last, comma, first = name.partition(", ")
    if not comma:
        first, _, last = name.rpartition(" ")
    return last, first


def _show_folders(facts: Facts, roster: Roster, verdicts: dict[str, Judged]) -> None:
    """Update submitted/, autograded/ and the cache, so that they hold only the work that counts."""
    assignment, counting = facts.assignment, roster.counting
    files = {
        student: (own.files, "; ".join(own.problems))
        for student, own in verdicts.items()
        if own.files is not None
    }
    submitted.show(facts.history, counting, files, assignment)
    cached = {path.stem for path in (assignment.results / CACHE).glob("[!.]*.json")}
    for student in (cached | {h.student for h in facts.history.index.hand_ins}) - counting.keys():
        remove(assignment.folder(assignment.autograded, student))
        cache.path_of(assignment.results, student).unlink(missing_ok=True)
