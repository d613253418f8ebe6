"""The decisions are kept in nbgrader's gradebook, and its rows show them.

Formgrader, the marking page and `nbgrader db` write in those rows too. So a transaction starts by
recording each change to the rows as a new decision. It ends by writing all the decisions into the
rows again.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec
from nbgrader import api
from sqlalchemy import select

from nmsgrade.gradebook import times
from nmsgrade.gradebook.decisions import Decisions, Mark, Terms
from nmsgrade.gradebook.rows import LEDGER, OURS, RUBRIC, AssignmentRows, Row, StudentRows


class GradeFields(NamedTuple):
    """What a person can change in a row of grades."""

    score: float | None = None
    page_share: float | None = None  # if the marking page gave that score
    items: Terms | None = None
    extra: float | None = None
    to_check: bool = False


@dataclass
class SubmissionFields:
    """What a person can change in a submission. Whatever is empty is left out."""

    grades: dict[str, GradeFields] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    flagged: list[str] = field(default_factory=list)
    timestamp: datetime | None = None


@dataclass
class ShownWork:
    """What a marker sees of one student."""

    ids: list[str]  # all the student's ids, the current one first
    is_ours: bool = False  # False if plain nbgrader has entered it
    owners: dict[str, str] = field(default_factory=dict)  # by lesson: the id whose work counts
    versions: dict[str, str] = field(default_factory=dict)  # answer versions, by `lesson/cell`
    timestamp: str = ""
    extension: timedelta | None = None
    fields: SubmissionFields = field(default_factory=SubmissionFields)

    def owner(self, key: str) -> str:
        """The id whose work counts for this cell. The cell's mark is stored under that id."""
        return self.owners.get(key.partition("/")[0], self.ids[0])


@dataclass
class Shown:
    """The rows as we last left them."""

    assignment_id: str = ""
    revision: int = 0  # it grows when the decisions change
    due: datetime | None = None
    work: dict[str, ShownWork] = field(default_factory=dict)
    names: dict[str, tuple[str, str | None]] = field(default_factory=dict)  # (last, first), by id


class Ledger:
    """One assignment's decisions, with all that has been written by hand up to this moment."""

    def __init__(self, book: api.Gradebook, name: str) -> None:
        self.name, self._db, self.rows = name, book.db.connection(), AssignmentRows(book, name)
        self._stored = self._db.execute(select(LEDGER).filter_by(assignment=name)).first()
        self.decisions, self.shown = Decisions(), Shown()
        if self._stored:
            self.decisions = msgspec.json.decode(self._stored.decisions, type=Decisions)
            self.shown = msgspec.json.decode(self._stored.shown, type=Shown)
        # A gradebook that nbgrader has made anew must not look as if it had our decisions.
        self.has_begun = bool(self._stored or self.rows.submissions)
        self._rubrics = {
            question.partition("/")[2]: {item["id"]: item["share"] for item in json.loads(items)}
            for question, items in self._db.execute(select(RUBRIC))
            if question.startswith(f"{name}/")
        }
        self.take_edits()

    def score(self, mark: Mark, key: str) -> float | None:
        """What a mark is worth with the current points and rubric."""
        if mark.score is None or not mark.out_of:
            return mark.score
        return round(self._share(mark, key) * self.rows.points[key], 4)

    def _share(self, mark: Mark, key: str) -> float:
        rubric = self._rubrics.get(key, {})
        start, items = start_and_items(mark.items or [])
        if items and rubric.keys() >= set(items):
            return share_of(start, items, rubric)
        return (mark.score or 0) / mark.out_of

    def withdraw(self, student: str) -> None:
        """Take a student's submission out of the rows, without recording the student as removed."""
        self.rows.remove(student)
        del self.shown.work[student]

    def take_edits(self) -> None:
        """Record each change that was made to the rows as a decision."""
        row, decisions = self.rows.assignment, self.decisions
        is_same_row = row["id"] == self.shown.assignment_id  # `nbgrader db` can make it anew
        if row["duedate"] != self.shown.due and (row["duedate"] or is_same_row):
            decisions.due = row["duedate"]
        for student, work in list(self.shown.work.items()):
            if (student,) not in self.rows.submissions:
                del self.shown.work[student]
                if work.is_ours and is_same_row:
                    decisions.removed.append(student)  # as by `nbgrader db student remove`
        for (student,) in self.rows.submissions:
            work = self.shown.work.setdefault(student, ShownWork([student]))
            self._take_extension(work, self.rows.submissions[student,])
            if (now := self._read(self.rows.of(student))) != work.fields:
                self._take_marks(work, now)
                self._take_the_rest(work, now)

    def _take_marks(self, work: ShownWork, now: SubmissionFields) -> None:
        for key in sorted(self.rows.points):
            grade, shown = (
                now.grades.get(key, GradeFields()),
                work.fields.grades.get(key, GradeFields()),
            )
            if grade == shown:
                continue
            version = work.versions.get(key, "")
            mark = self.decisions.mark(work.ids, key, version)
            if grade.page_share is not None:
                mark = Mark(score=grade.page_share, out_of=1, items=grade.items)
            elif grade.score != shown.score or shown.page_share is not None:
                mark = Mark(score=grade.score, out_of=self.rows.points[key])
            mark = replace(mark, version=None if grade.to_check else version, extra=grade.extra)
            self.decisions.add_mark(work.owner(key), key, mark)

    def _take_the_rest(self, work: ShownWork, now: SubmissionFields) -> None:
        decisions, shown = self.decisions, work.fields
        for key in sorted(now.comments | shown.comments):
            if (text := now.comments.get(key, "")) != shown.comments.get(key, ""):
                decisions.edit_comment(work.ids, key, text, work.owner(key))
        for lesson in set(now.flagged) - set(shown.flagged):
            decisions.flagged.setdefault(work.owner(lesson), []).append(lesson)
        for lesson in set(shown.flagged) - set(now.flagged):
            for id_ in decisions.flagged.keys() & work.ids:
                decisions.flagged[id_] = [one for one in decisions.flagged[id_] if one != lesson]
        if now.timestamp != shown.timestamp:
            decisions.times.setdefault(work.ids[0], {})[work.timestamp] = now.timestamp
        work.fields = now

    def _take_extension(self, work: ShownWork, row: Row) -> None:
        """Record a changed extension. nbgrader stores a duration, so this needs a due date."""
        span, due = row["extension"] or None, self.decisions.due
        if due and span != work.extension:
            self.decisions.extend(work.ids, due + span if span else None)
            work.extension = span

    def _read(self, rows: StudentRows) -> SubmissionFields:
        grades = {
            key: self._grade_fields(row, self.rows.points[key])
            for key, row in rows.grades.items()
            if row["manual_score"] is not None or row["extra_credit"]
        }
        comments = {key: row["manual_comment"] for key, row in rows.comments.items()}
        return SubmissionFields(
            grades,
            {key: text for key, text in comments.items() if text},
            sorted(lesson for lesson, row in rows.notebooks.items() if row["flagged"]),
            rows.submission["timestamp"],
        )

    def _grade_fields(self, row: Row, points: float) -> GradeFields:
        score, page = row["manual_score"], self.rows.page_marks.get((row["id"],))
        to_check = score is not None and bool(row["needs_manual_grade"])
        if page and is_from_page(score, points, page["share"]):
            share, items = page["share"], json.loads(page["items"])
            return GradeFields(score, share, items, row["extra_credit"], to_check)
        return GradeFields(score, extra=row["extra_credit"], to_check=to_check)

    def _show(self, rows: StudentRows, work: ShownWork) -> None:
        decisions, due = self.decisions, self.decisions.due
        for key, row in rows.grades.items():
            version = work.versions.get(key, "")
            mark = decisions.mark(work.ids, key, version)
            row["manual_score"], row["extra_credit"] = self.score(mark, key), mark.extra
            is_pending = mark.score is None and row["auto_score"] is None
            row["needs_manual_grade"] = is_pending or mark.is_to_check(version)
            if mark.items is None:
                self.rows.page_marks.pop((row["id"],), None)
            else:
                page = {"items": json.dumps(mark.items), "share": self._share(mark, key)}
                self.rows.page_marks.get_or_add(row["id"]).update(page)
        for key, row in rows.comments.items():
            row["manual_comment"] = decisions.comment(work.ids, key) or None
        for lesson, row in rows.notebooks.items():
            row["flagged"] = any(lesson in decisions.flagged.get(id_, []) for id_ in work.ids)
        by_hand = decisions.time(work.ids, work.timestamp)
        rows.submission["timestamp"] = by_hand or times.of_timestamp(work.timestamp, decisions.zone)
        self._take_extension(work, rows.submission)  # it may have been set before the due date
        if due or work.extension:
            until = decisions.extension(work.ids)
            work.extension = until - due if until and due and until > due else None
            rows.submission["extension"] = work.extension
        work.fields = self._read(rows)

    def save(self) -> None:
        """Show the decisions in the rows, and keep both."""
        self.rows.assignment["duedate"] = self.shown.due = self.decisions.due
        self.shown.assignment_id = self.rows.assignment["id"]
        for student, work in self.shown.work.items():
            self._show(self.rows.of(student), work)
        self.rows.save()
        decisions = msgspec.json.encode(self.decisions).decode()
        if self._stored and decisions != self._stored.decisions:
            self.shown.revision += 1
        row = self.name, decisions, msgspec.json.encode(self.shown).decode()
        if self.has_begun and row != self._stored:
            self._db.execute(LEDGER.delete().filter_by(assignment=self.name))
            self._db.execute(LEDGER.insert().values(row))


@contextmanager
def transaction(book: api.Gradebook, name: str) -> Iterator[Ledger]:
    """A ledger whose changes are all saved, or none. A marker's next write waits until it ends."""
    OURS.create_all(book.db.connection())
    book.db.execute(LEDGER.delete().filter_by(assignment=""))  # a write, to take SQLite's lock
    yield (ledger := Ledger(book, name))
    ledger.save()
    book.db.commit()


def start_and_items(terms: Terms) -> tuple[float | None, list[str]]:
    start = next((term for term in terms if not isinstance(term, str)), None)
    return start, [term for term in terms if isinstance(term, str)]


def share_of(start: float | None, items: Iterable[str], rubric: Mapping[str, float]) -> float:
    """A mark's share of the points: its start plus its rubric items, kept between 0 and 1.

    If the start is full points, every item subtracts: one that gives points then names what the
    answer lacks.
    """
    start, shares = start or 0, [share for id_, share in rubric.items() if id_ in items]
    return min(max(start + sum(-abs(share) if start >= 1 else share for share in shares), 0), 1)


def is_from_page(score: float | None, points: float, share: float | None) -> bool:
    """Whether the score is still the marking page's. Only then do its rubric items count."""
    return score is not None and share is not None and abs(score - share * points) < 3e-4
