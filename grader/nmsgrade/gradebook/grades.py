"""A class's grades, from its facts and its verdicts. Nothing here writes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from nmsgrade.gradebook import database
from nmsgrade.gradebook.lateness import Deadline
from nmsgrade.gradebook.ledger import Ledger
from nmsgrade.gradebook.roster import Roster
from nmsgrade.intake.course_assignment import results_folder
from nmsgrade.intake.history import History, in_order
from nmsgrade.intake.layouts import NAMELESS
from nmsgrade.judging import cache
from nmsgrade.judging.cache import Judged
from nmsgrade.judging.results import Answer, Result


@dataclass
class Grades:
    """One assignment's results."""

    roster: Roster
    hand_ins: list[Result]  # those that count; a team's work is one hand-in

    @property
    def of_students(self) -> list[Result]:
        """A result for each student. Members get their team's result, which replaces a group's."""
        roster, own = self.roster, {result.student: result for result in self.hand_ins}
        found = own.copy()
        for member, team in roster.team_of.items():
            if result := own.get(team):
                name, lms, id_ = roster.person(member)
                found[member] = replace(
                    result, student=member, name=name, lms=lms, lms_id=id_, lms_names=[], team=team
                )
                if roster.people and team not in roster.people and result.lms == "moodle":
                    found.pop(team, None)  # its id is the group's
        return [found[student] for student in sorted(found, key=str.casefold)]


def compute(
    directory: Path, roster: Roster, ledger: Ledger, judged: Mapping[str, Judged | None]
) -> Grades:
    """The grades of the students who have been judged."""
    deadline, results = Deadline(directory, roster), []
    for student in roster.counting:
        if own := judged.get(student):
            results.append(result := _result(student, own, roster))
            _add_marks(result, roster.ids(student), ledger)
            deadline.apply(result, own.arrivals)
    return Grades(roster, results)


def as_they_stand(directory: Path, name: str) -> Grades:
    """The current grades. This judges nothing, so a page can ask for them during a run."""
    results = results_folder(directory, name)
    with database.opened(directory) as book:
        ledger = Ledger(book, name)
    roster = Roster(History(results).index.hand_ins, ledger.decisions)
    judged = {student: cache.load(results, student) for student in roster.counting}
    return compute(directory, roster, ledger, judged)


def _result(student: str, judged: Judged, roster: Roster) -> Result:
    lessons, hand_ins = judged.lessons.values(), roster.work[student]
    notes = judged.notes + [note for lesson in lessons for note in lesson.notes]
    if len(roster.ids(student)) > 1:
        notes = [note for note in notes if not note.startswith(NAMELESS)]
    uploads = in_order([one for one in hand_ins if one.upload])
    return Result(
        student,
        *roster.sender(student),
        problem="; ".join(judged.problems),
        missing=judged.missing,
        notes=notes,
        tampering=[deed for lesson in lessons for deed in lesson.tampering],
        identity=judged.identity,
        values=[
            roster.compare(student, name, lesson.student)
            for name, lesson in judged.lessons.items()
            if lesson.student
        ],
        answers=judged.answers,
        lms_names=uploads[-1].lms_names if uploads else [],
        remarks=roster.remarks(student),
    )


def _add_marks(result: Result, ids: list[str], ledger: Ledger) -> None:
    decisions, answers = ledger.decisions, {answer.key: answer for answer in result.answers}
    for key in ledger.rows.points:
        if answer := answers.get(key):
            mark = decisions.mark(ids, key, answer.version)
            answer.manual, answer.extra = ledger.score(mark, key), answer.extra + (mark.extra or 0)
            answer.changed = mark.is_to_check(answer.version)
            answer.comment = decisions.comment(ids, f"{answer.lesson}/{answer.id}")
            continue
        mark = decisions.mark(ids, key, "")
        if extra := (ledger.score(mark, key) or 0) + (mark.extra or 0):
            # A row with no points of its own, such as `check_nms`, adds to the answer it tests.
            lesson, _, cell = key.partition("/")
            own = (a for a in result.answers if a.lesson == lesson)
            if not (answer := next((a for a in own if a.id == cell.partition("_")[2]), None)):
                result.answers.append(answer := Answer(cell, lesson, cell, 0, 0))
            answer.extra += extra
