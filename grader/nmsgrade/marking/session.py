"""What the page asks for: do its operations, and say how the marking stands."""

from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from time import monotonic
from typing import Any

import msgspec
from sqlalchemy import Connection, text

from nmsgrade.errors import Refusal
from nmsgrade.gradebook.database import opened
from nmsgrade.gradebook.rows import OURS
from nmsgrade.intake.history import graded_assignments
from nmsgrade.marking.answers import ClassAnswers, WrittenAnswer, similar_together
from nmsgrade.marking.history import History
from nmsgrade.marking.operations import AnyOperation, Conflict, Undo
from nmsgrade.marking.rubric import read_rubric
from nmsgrade.marking.sheet import Question, Sheet
from nmsgrade.returning.markdown import as_html

Json = dict[str, Any]
AWAY = 10  # seconds of silence, after which a marker has left

_html = lru_cache(maxsize=500)(as_html)


class Request(msgspec.Struct):
    """Each of a page's requests."""

    marker: str = ""  # tells open pages apart
    operations: list[Json] = []
    question: Question | None = None  # None for the overview
    at: list[str] = []  # the answers on the marker's screen
    names: bool = False


class Session:
    """The marking of one course directory. Only one thread at a time may `exchange`."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        with opened(directory) as book:
            self._engine = book.engine
        OURS.create_all(self._engine)
        self._classes: dict[str, ClassAnswers] = {}
        self._listed: dict[str, tuple[WrittenAnswer, bool]] = {}  # and whether it is personal
        self._markers: dict[str, tuple[float, list[str]]] = {}

    def exchange(self, request: Request) -> Json:
        """Do the operations in one transaction. One that arrives twice is done once."""
        self._markers[request.marker] = monotonic(), request.at
        self._refresh()
        with self._engine.begin() as db:
            reply: Json = {"refused": self._apply(db, request.operations)}
        with self._engine.connect() as db:
            if request.question and self._exists(request.question):
                return reply | {"sheet": self._view(db, request.question, request)}
            return reply | {"overview": self._overview(db)}

    def answer(self, id_: str) -> Json | None:
        """An answer that has been listed, ready to show."""
        if id_ not in self._listed:
            return None
        answer, personal = self._listed[id_]
        html = as_html(answer.text, answer.pictures)
        checks = answer.checks if personal else []
        return {"version": answer.version, "html": html, "checks": checks}

    def _refresh(self) -> None:
        for name in graded_assignments(self.directory):
            if name not in self._classes:
                self._classes[name] = ClassAnswers(self.directory, name)
            self._classes[name].refresh()

    def _exists(self, question: Question) -> bool:
        found = self._classes.get(question.assignment)
        return found is not None and question[1:] in found.sources.written

    def _load(self, db: Connection, question: Question) -> tuple[Sheet, dict[str, WrittenAnswer]]:
        """The marks and the answers, both by the gradebook's id, which names nobody."""
        if not self._exists(question):
            raise Refusal(f"The course has no question {'/'.join(question)}.")
        found = self._classes[question.assignment]
        written = found.sources.written[question.lesson, question.cell]
        sheet = Sheet(db, question, read_rubric(written.model).items)
        answers = found.to(question.lesson, question.cell)
        marks = sheet.marks.items()
        return sheet, {id_: answers[m.student] for id_, m in marks if m.student in answers}

    def _apply(self, db: Connection, operations: list[Json]) -> list[Json]:
        """Do the operations, and return the refusals."""
        if operations:  # a write comes first, so that nobody else writes between read and save
            db.execute(text("DELETE FROM nmsgrade_operation WHERE id = ''"))
        histories: dict[Question, History] = {}
        refused: list[Json] = []
        stopped: dict[str, Refusal] = {}  # by action: the rest of a run of typing is refused too
        for sent in operations:
            try:
                operation = msgspec.convert(sent, AnyOperation)
                key = {"id": operation.id}
                if db.scalar(text("SELECT id FROM nmsgrade_operation WHERE id = :id"), key):
                    continue
                if (question := operation.question) not in histories:
                    sheet, answers = self._load(db, question)
                    versions = {id_: answer.version for id_, answer in answers.items()}
                    histories[question] = History(db, question, sheet, versions)
                if operation.action in stopped and not isinstance(operation, Undo):
                    raise stopped[operation.action]
                operation.do(histories[question])
                db.execute(text("INSERT INTO nmsgrade_operation VALUES (:id)"), key)
            except (Refusal, msgspec.ValidationError) as why:
                if (conflict := isinstance(why, Conflict)) and sent.get("action"):
                    stopped[sent["action"]] = Conflict(str(why))
                refused.append({"id": sent.get("id"), "why": str(why), "conflict": conflict})
        for history in histories.values():
            history.sheet.save()
        return refused

    def _view(self, db: Connection, question: Question, request: Request) -> Json:
        sheet, everyone = self._load(db, question)
        answers = _to_mark(sheet, everyone)
        sources = self._classes[question.assignment].sources
        written = sources.written[question.lesson, question.cell]
        rubric = read_rubric(written.model)
        # Where students have their own numbers, the same words can be right for only one of them.
        personal = (question.lesson, "student") in sources.model_code
        self._listed |= {id_: (answer, personal) for id_, answer in answers.items()}
        place = similar_together(frozenset(answer.text for answer in answers.values()))
        groups: dict[tuple[str, str], int] = {}
        rows = []
        for id_, answer in sorted(answers.items(), key=lambda pair: place[pair[1].text]):
            row = vars(sheet.marks[id_]) | {"id": id_, "version": answer.version}
            row["share"] = sheet.share(sheet.marks[id_])
            del row["student"], row["comment_id"], row["automatic"]
            equal = answer.version, answer.identity if personal else ""
            row["group"] = groups.setdefault(equal, len(groups))
            rows.append(row | {"name": answer.name} if request.names else row)
        others = [
            at
            for marker, (heard, at) in self._markers.items()
            if marker != request.marker and monotonic() < heard + AWAY
        ]
        order = [Question(question.assignment, *key) for key in sources.written]
        return {
            "question": question,
            "following": [*order, None][order.index(question) + 1],
            "title": sources.titles.get(question.lesson, question.lesson),
            "asked": _html(written.asked),
            "model": _html(rubric.model),
            "notes": _html(rubric.notes),
            "points": sheet.points,
            "stated": rubric.total,
            "items": [asdict(item) | {"html": _html(item.text)} for item in sheet.items],
            "answers": sorted(rows, key=lambda row: row["group"]),
            "blank": len(everyone) - len(answers),
            "taken": [id_ for at in others for id_ in at],
        }

    def _overview(self, db: Connection) -> list[Json]:
        rows = []
        for name, found in sorted(self._classes.items()):
            for key in found.sources.written:
                sheet, everyone = self._load(db, question := Question(name, *key))
                marks = [sheet.marks[id_] for id_ in _to_mark(sheet, everyone)]
                rows.append(
                    {
                        "question": question,
                        "title": found.sources.titles.get(question.lesson, question.lesson),
                        "points": sheet.points,
                        "answers": len(marks),
                        "marked": sum(sheet.share(m) is not None and not m.to_check for m in marks),
                        "to_check": sum(mark.to_check for mark in marks),
                    }
                )
        return rows


def _to_mark(sheet: Sheet, answers: dict[str, WrittenAnswer]) -> dict[str, WrittenAnswer]:
    """The answers that the page lists.

    A blank answer needs no marker, unless it has been given a mark.
    """
    return {i: a for i, a in answers.items() if a.text or sheet.share(sheet.marks[i]) is not None}
