"""One assignment's rows in nbgrader's gradebook, as dicts that are saved together.

nbgrader's own classes take seconds to load a class of 300, and commit after each change.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from nbgrader import api
from sqlalchemy import (
    Column,
    Connection,
    Float,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    bindparam,
    select,
)

Row = dict[str, Any]

# Our own tables have no foreign keys, so nbgrader can change its rows without knowing of them.
OURS = MetaData()
LEDGER = Table(
    "nmsgrade_ledger",
    OURS,
    Column("assignment", String(128), primary_key=True),
    Column("decisions", Text, nullable=False),
    Column("shown", Text, nullable=False),
)
RUBRIC = Table(
    "nmsgrade_rubric",
    OURS,
    Column("question", String(400), primary_key=True),
    Column("items", Text, nullable=False),
)
PAGE_MARK = Table(  # how the marking page came to a score
    "nmsgrade_mark",
    OURS,
    Column("grade_id", String(32), primary_key=True),
    Column("items", Text, nullable=False),
    Column("share", Float),
)
OPERATION = Table("nmsgrade_operation", OURS, Column("id", String(64), primary_key=True))
CHANGE = Table(  # what the marking page can undo
    "nmsgrade_change",
    OURS,
    Column("number", Integer, primary_key=True),
    Column("action", String(64), nullable=False, index=True),
    Column("part", String(500), nullable=False, index=True),
    Column("place", Integer, nullable=False),  # an item's place in the rubric
    Column("old", Text, nullable=False),
    Column("new", Text, nullable=False),
)


class Rows(dict[tuple[str, ...], Row]):
    """Some rows of one table, by the values of some columns."""

    def __init__(self, db: Connection, table: Table, by: list[str], **among: Any) -> None:
        self.db, self.table, self.by = db, table, by
        chosen = [table.c[column].in_(values) for column, values in among.items()]
        self.ids = select(*table.primary_key).where(*chosen)
        names = table.c.keys()
        found = db.execute(select(table).where(*chosen))
        rows = [dict(zip(names, row, strict=True)) for row in found]
        self.stored = {tuple(row[column] for column in by): row for row in rows}
        super().__init__({key: row.copy() for key, row in self.stored.items()})

    def get_or_add(self, *key: str) -> Row:
        if key in self:
            return self[key]
        row = self[key] = dict.fromkeys(self.table.c.keys())
        if "id" in row:
            row["id"] = api.new_uuid()
        row.update(zip(self.by, key, strict=True))
        return row

    def save_removals(self) -> None:
        [id_] = self.table.primary_key
        gone = [{"old": row[id_.name]} for key, row in self.stored.items() if key not in self]
        if gone:
            self.db.execute(self.table.delete().where(id_ == bindparam("old")), gone)

    def save_changes(self) -> None:
        [id_] = self.table.primary_key
        if new := [row for key, row in self.items() if key not in self.stored]:
            self.db.execute(self.table.insert(), new)
        changed = [row for key, row in self.items() if row != self.stored.get(key, row)]
        if changed:
            update = self.table.update().where(id_ == bindparam("old"))
            self.db.execute(update, [row | {"old": row[id_.name]} for row in changed])


@dataclass
class StudentRows:
    """One submission's rows. Notebooks are keyed by lesson, and the others by `lesson/cell`."""

    submission: Row
    notebooks: dict[str, Row]
    grades: dict[str, Row]
    comments: dict[str, Row]


class AssignmentRows:
    """Everything that Formgrader shows of an assignment."""

    def __init__(self, book: api.Gradebook, name: str) -> None:
        self.book, self.name, db = book, name, book.db.connection()
        assignments = Rows(db, api.Assignment.__table__, ["name"], name=[name])
        self.assignment = assignments.get((name,), {"id": "", "duedate": None})
        self.students = Rows(db, api.Student.__table__, ["id"])
        self.submissions = Rows(
            db, api.SubmittedAssignment.__table__, ["student_id"], assignment_id=assignments.ids
        )
        self._notebooks = Rows(
            db,
            api.SubmittedNotebook.__table__,
            ["assignment_id", "notebook_id"],
            assignment_id=self.submissions.ids,
        )
        by, notebooks = ["notebook_id", "cell_id"], self._notebooks.ids
        self._grades = Rows(db, api.Grade.__table__, by, notebook_id=notebooks)
        self._comments = Rows(db, api.Comment.__table__, by, notebook_id=notebooks)
        self.page_marks = Rows(db, PAGE_MARK, ["grade_id"], grade_id=self._grades.ids)
        self._tables = [assignments, self.students, self.submissions, self._notebooks]
        self._tables += [self._grades, self._comments, self.page_marks]
        self.read_cells()

    def read_cells(self) -> None:
        """Read the cells and points that nbgrader has entered."""
        notebooks = self.book.db.query(api.Notebook.name, api.Notebook.id)
        self.lessons = dict(notebooks.filter_by(assignment_id=self.assignment["id"]).all())
        graded = list(self._cells(api.GradeCell, api.TaskCell))
        self._graded = [(lesson, key, cell.id) for lesson, key, cell in graded]
        self.points: dict[str, float] = {key: cell.max_score for _, key, cell in graded}
        commented = self._cells(api.SolutionCell, api.TaskCell)
        self._commented = [(lesson, key, cell.id) for lesson, key, cell in commented]

    def _cells(self, *kinds: Any) -> Iterator[tuple[str, str, Any]]:
        lessons = {id_: lesson for lesson, id_ in self.lessons.items()}
        for kind in kinds:
            for cell in self.book.db.query(kind).filter(kind.notebook_id.in_(lessons)):
                lesson = lessons[cell.notebook_id]
                yield lesson, f"{lesson}/{cell.name}", cell

    def of(self, student: str) -> StudentRows:
        """A student's rows. Any that is missing is added."""
        self.students.get_or_add(student)
        submission = self.submissions.get_or_add(student)
        submission["assignment_id"] = self.assignment["id"]
        own = {
            lesson: self._notebooks.get_or_add(submission["id"], id_)
            for lesson, id_ in self.lessons.items()
        }
        grades, comments = (
            {key: rows.get_or_add(own[lesson]["id"], id_) for lesson, key, id_ in cells}
            for rows, cells in [(self._grades, self._graded), (self._comments, self._commented)]
        )
        return StudentRows(submission, own, grades, comments)

    def remove(self, student: str) -> None:
        """Remove a student's submission, with all its rows."""
        own = self.of(student)
        for grade in own.grades.values():
            self.page_marks.pop((grade["id"],), None)
        for table, rows in [
            (self._comments, own.comments.values()),
            (self._grades, own.grades.values()),
            (self._notebooks, own.notebooks.values()),
            (self.submissions, [own.submission]),
        ]:
            for row in rows:
                del table[tuple(row[column] for column in table.by)]

    def has_other_work(self, student: str) -> bool:
        """Whether the student has a submission in another assignment."""
        rows = self.book.db.query(api.SubmittedAssignment.assignment_id)
        return any(id_ != self.assignment["id"] for (id_,) in rows.filter_by(student_id=student))

    def save(self) -> None:
        for table in reversed(self._tables):
            table.save_removals()
        for table in self._tables:
            table.save_changes()
