"""One question's marks, comments and rubric items, out of the gradebook and back in.

nbgrader's own rows hold each score and comment. Our tables only say how a score came about. The
next command takes both for decisions, as it takes Formgrader's marks.
"""

import json
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, text

from nmsgrade.gradebook.ledger import is_from_page, share_of, start_and_items
from nmsgrade.marking.rubric import Item

Versions = Mapping[str, str]  # of each answer as it is now

MARKS = """
SELECT grade.id, grade.notebook_id, submitted_assignment.student_id, grade.auto_score,
    grade.manual_score, grade.extra_credit, grade.needs_manual_grade,
    COALESCE(grade_cells.max_score, task_cells.max_score) AS points,
    comment.id AS comment_id, comment.manual_comment, nmsgrade_mark.items, nmsgrade_mark.share
FROM assignment
JOIN notebook ON notebook.assignment_id = assignment.id
JOIN base_cell ON base_cell.notebook_id = notebook.id
JOIN grade ON grade.cell_id = base_cell.id
JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
JOIN comment ON comment.notebook_id = grade.notebook_id AND comment.cell_id IN
    (SELECT id FROM base_cell AS same WHERE same.name = :cell AND same.notebook_id = notebook.id)
LEFT JOIN grade_cells ON grade_cells.id = base_cell.id
LEFT JOIN task_cells ON task_cells.id = base_cell.id
LEFT JOIN nmsgrade_mark ON nmsgrade_mark.grade_id = grade.id
WHERE assignment.name = :assignment AND notebook.name = :lesson AND base_cell.name = :cell
ORDER BY grade.id
"""


class Question(NamedTuple):
    """Where a written question is."""

    assignment: str
    lesson: str
    cell: str


@dataclass
class Mark:
    """What one answer has been given."""

    student: str
    submission: str  # Formgrader's id for the student's notebook
    comment_id: str
    comment: str
    start: float | None  # a share of the question's points, if a score was given
    items: list[str]  # pressed since then
    elsewhere: bool  # the score was not given on this page
    to_check: bool  # the answer has changed since it was marked
    extra: float
    automatic: float | None


def same(one: float | None, other: float | None) -> bool:
    """Whether two shares differ only by the gradebook's rounding."""
    return one is other if one is None or other is None else abs(one - other) < 3e-4


class Sheet:
    """One question's rubric and marks.

    Change `items` and `marks`, and then call `save` in the same transaction.
    """

    def __init__(self, db: Connection, question: Question, first_items: list[Item]) -> None:
        self._db, self._key = db, {"question": "/".join(question)}
        rows = db.execute(text(MARKS), question._asdict()).all()
        self.points: float = rows[0].points if rows else 0
        stored = self._run("SELECT items FROM nmsgrade_rubric WHERE question = :question").scalar()
        self.items = (
            [Item(**one) for one in json.loads(stored)] if stored else deepcopy(first_items)
        )
        self.marks = {row.id: self._mark(row) for row in rows}
        self._before = {
            id_: (self._score(m), m.to_check, m.comment) for id_, m in self.marks.items()
        }

    def share(self, mark: Mark) -> float | None:
        """The share of the question's points that a mark gives.

        It is None if the answer is not marked: it has no start and no item.
        """
        if not mark.items:
            return mark.start
        return share_of(mark.start, mark.items, {item.id: item.share for item in self.items})

    def save(self) -> None:
        """Write only what has changed."""
        items = json.dumps([asdict(item) for item in self.items])
        self._run("DELETE FROM nmsgrade_rubric WHERE question = :question")
        self._run("INSERT INTO nmsgrade_rubric VALUES (:question, :items)", items=items)
        for id_, mark in self.marks.items():
            score, to_check, comment = self._before[id_]
            if mark.comment != comment:
                change = "UPDATE comment SET manual_comment = :comment WHERE id = :id"
                self._run(change, comment=mark.comment or None, id=mark.comment_id)
            if self._score(mark) != score:
                self._save_score(id_, mark)
            if (self._score(mark), mark.to_check) != (score, to_check):
                needs = mark.automatic is None if self.share(mark) is None else mark.to_check
                change = "UPDATE grade SET needs_manual_grade = :needs WHERE id = :id"
                self._run(change, needs=needs, id=id_)

    def _score(self, mark: Mark) -> tuple[object, ...]:
        return self.share(mark), mark.start, tuple(mark.items), mark.elsewhere

    def _save_score(self, id_: str, mark: Mark) -> None:
        share, digits = self.share(mark), 12 if mark.elsewhere else 4  # theirs returns as it was
        score = None if share is None else round(share * (self.points or mark.elsewhere), digits)
        self._run("UPDATE grade SET manual_score = :score WHERE id = :id", score=score, id=id_)
        self._run("DELETE FROM nmsgrade_mark WHERE grade_id = :id", id=id_)
        if not mark.elsewhere:
            terms = (
                [mark.start, *mark.items] if mark.items and mark.start is not None else mark.items
            )
            values = {"id": id_, "items": json.dumps(terms), "share": share}
            self._run("INSERT INTO nmsgrade_mark VALUES (:id, :items, :share)", **values)

    def _run(self, statement: str, **values: Any) -> Any:
        return self._db.execute(text(statement), self._key | values)

    def _mark(self, row: Any) -> Mark:
        marked = row.manual_score is not None
        share = row.manual_score / (row.points or 1) if marked else None
        ours = is_from_page(row.manual_score, row.points, row.share)
        start, items = start_and_items(json.loads(row.items) if ours else [])
        if not items or not {item.id for item in self.items} >= set(items):
            start, items = row.share if ours else share, []
        return Mark(
            row.student_id,
            row.notebook_id,
            row.comment_id,
            row.manual_comment or "",
            start,
            items,
            elsewhere=marked and not ours,
            to_check=marked and bool(row.needs_manual_grade),
            extra=row.extra_credit or 0,
            automatic=row.auto_score,
        )
