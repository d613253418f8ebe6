"""Grade one lesson of one student."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from nmsgrade.intake.course_assignment import Assignment
from nmsgrade.intake.names import tidy
from nmsgrade.judging.formgrader_notebook import absent_notebook, formgrader_notebook, picture_urls
from nmsgrade.judging.needs import needed_code
from nmsgrade.judging.results import Answer
from nmsgrade.judging.tampering import tampering
from nmslab.notebooks.code import UNPARSABLE, parsed
from nmslab.notebooks.plan import Plan, answer_of
from nmslab.notebooks.running.copies import LessonScore, score_lesson
from nmslab.notebooks.running.judge import Score, describe_cell
from nmslab.notebooks.running.lesson_tests import Lesson
from nmslab.notebooks.running.worker import Launcher
from nmslab.notebooks.sorting import Copy
from nmslab.scenes import personal

FormgraderNotebook = dict[str, Any]


@dataclass
class GradedLesson:
    """What one lesson adds to a student's result."""

    answers: list[Answer]
    notes: list[str] = field(default_factory=list)
    tampering: list[str] = field(default_factory=list)
    identity: str = ""
    key: str = ""  # a hash of the work, the tests and the library
    student: str = ""  # the value of `student`, as it was typed

    @property
    def was_all_run(self) -> bool:
        return not any(answer.lack for answer in self.answers)


def grade_lesson(
    name: str, copies: Sequence[Copy], assignment: Assignment, launcher: Launcher
) -> tuple[GradedLesson, FormgraderNotebook]:
    """Grade a lesson, and make its notebook for Formgrader. The copy that earns most counts."""
    lesson = assignment.lessons[name]
    found = score_lesson(copies, lesson, launcher, assignment.given_files)
    best, scores = found.copies[0], {score.cell: score for score in found.scores}
    answers = _blank_answers(name, lesson, 0)
    for answer in answers:
        if answer.cell in scores:
            answer.parts = needed_code(answer.id, best, assignment)
            _enter_score(answer, scores[answer.cell], best.plan)
        elif written := found.written.get(answer.cell):
            answer.automatic, answer.source = None, written.source
            answer.pictures = picture_urls(written)
    notes = [f"{name}: {note}" for note in found.notes]
    notes += [f"{c.name} was left out for {best.name}" for c in copies if c not in found.copies]
    deeds = [f"{name}: {deed}" for copy in copies for deed in tampering(copy, lesson)]
    notebook = formgrader_notebook(assignment.skeletons[name], found, answers)
    student = _student(found, lesson)
    identity = _identity(found.settings.get("student"))
    return GradedLesson(answers, notes, deeds, identity, student=student), notebook


def absent_lesson(
    name: str, assignment: Assignment, score: float | None
) -> tuple[GradedLesson, FormgraderNotebook]:
    """The result of a missing lesson. The score is 0, or None if its file may yet be read."""
    answers = _blank_answers(name, assignment.lessons[name], score)
    why = "could not be read" if score is None else "was not handed in"
    notebook = absent_notebook(assignment.skeletons[name], f"This notebook {why}.")
    return GradedLesson(answers), notebook


def _blank_answers(name: str, lesson: Lesson, score: float | None) -> list[Answer]:
    """An empty `Answer` for each cell that carries points."""
    cells = lesson.released.cells
    return [
        Answer(id_, name, cell.grade_id, cell.points or 0, score, cell.is_written)
        for cell in cells
        if cell.is_written or cell.points
        for id_ in [cell.grade_id if cell.is_written else answer_of(cell, cells)]
    ]


def _enter_score(answer: Answer, score: Score, plan: Plan) -> None:
    answer.automatic, answer.verdict = score.earned, score.verdict
    answer.source, answer.broken_cell = plan.sources.get(answer.id, ""), score.broken_cell
    if score.lack:
        answer.automatic, answer.lack = None, score.lack
        return
    answer.passed_when_saved = answer.id in plan.seen_passing and score.verdict.state != "right"
    own = [run.cell for run in plan.own_code if run.answer == answer.id]
    if answer.passed_when_saved and not answer.broken_cell:
        answer.broken_cell = (
            f"The answer is in {describe_cell(own[0])}." if own else "Its cell is blank."
        )


def literal_student(source: str) -> str:
    """The last name or number that this code assigns to `student` as a literal."""
    for statement in reversed(parsed(source).statements):
        if "student" in statement.binds:
            with suppress(*UNPARSABLE):
                match ast.parse(statement.source).body:
                    case [ast.Assign(value=ast.Constant(value))] if _identity(value):
                        return tidy(str(value))
    return ""


def _student(found: LessonScore, lesson: Lesson) -> str:
    """The value of `student` that the tests used. If no test uses it, it is read from the code."""
    if _identity(value := found.settings.get("student")):
        return tidy(str(value))
    code = (cell.source for cell in lesson.released.cells if cell.kind == "code")
    if not any("student" in parsed(source).binds for source in code):
        return ""
    own = (run.statement for run in found.copies[0].plan.own_code)
    return literal_student("\n".join(one.source for one in own if "student" in one.binds))


def _identity(student: Any) -> str:
    try:
        return personal.identity(student)
    except ValueError:
        return ""
