"""What each action has changed on one question, so that it can be taken back, and nothing else."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from nmsgrade.errors import Refusal
from nmsgrade.gradebook.rows import CHANGE
from nmsgrade.marking.rubric import Item
from nmsgrade.marking.sheet import Question, Sheet, Versions


class Part(NamedTuple):
    """What changes as one: an answer's "mark", its "comment", or an "item" of the rubric."""

    kind: str
    id: str


class History:
    """Records the changes to one question. Use it in the transaction that saves the sheet."""

    def __init__(
        self, db: Connection, question: Question, sheet: Sheet, versions: Versions
    ) -> None:
        self._db, self._question, self.sheet, self.versions = db, question, sheet, versions

    @contextmanager
    def recording(self, action: str, parts: list[Part]) -> Iterator[None]:
        """Record what the block does to these parts.

        A part that stays the same is recorded too, because giving the same mark again is a newer
        decision.
        """
        before = {part: (self._read(part), self._place(part)) for part in parts}
        yield
        for part, (old, place) in before.items():
            key, new = json.dumps([self._question, *part]), self._read(part)
            last = next(iter(self._changes(part=key)), None)
            if last and (last.action, last.new) == (action, old):
                self._db.execute(CHANGE.update().filter_by(number=last.number).values(new=new))
            else:
                row = {"action": action, "part": key, "place": place, "old": old, "new": new}
                self._db.execute(CHANGE.insert().values(row))

    def undo(self, action: str) -> None:
        """Take back the whole action, but only if nothing has touched any of its parts since."""
        olds: dict[Part, tuple[Any, int]] = {}
        for change in self._changes(action=action):
            question, kind, id_ = json.loads(change.part)
            part = Part(kind, id_)
            if kind != "item" and id_ not in self.sheet.marks:
                raise Refusal("A command has entered this submission anew since.")
            is_last = self._changes(part=change.part)[0].number == change.number
            if (
                Question(*question) != self._question
                or not is_last
                or self._read(part) != change.new
            ):
                raise Refusal(f"The {kind} has changed since, and the newer one stays.")
            olds[part] = json.loads(change.old), change.place
        for part, (old, _) in olds.items():
            self._refuse_missing_items(part, old)
        for part, (old, place) in olds.items():
            self._write(part, old, place)
        self._db.execute(CHANGE.delete().filter_by(action=action))

    def _changes(self, **which: str) -> list[Any]:
        """The recorded changes that have these values, the newest first."""
        newest = select(CHANGE).filter_by(**which).order_by(CHANGE.c.number.desc())
        return list(self._db.execute(newest))

    def _place(self, part: Part) -> int:
        return next((n for n, item in enumerate(self.sheet.items) if item.id == part.id), 0)

    def _read(self, part: Part) -> str:
        """A part's present value as JSON, which is null if the part is not there."""
        if part.kind == "item":
            found = ([i.text, float(i.share)] for i in self.sheet.items if i.id == part.id)
            return json.dumps(next(found, None))
        mark = self.sheet.marks.get(part.id)
        if mark is None or part.kind == "comment":
            return json.dumps(mark and mark.comment)
        version = self.versions.get(part.id)  # an old mark is not for a new answer
        return json.dumps([mark.start, mark.items, mark.elsewhere, mark.to_check, version])

    def _refuse_missing_items(self, part: Part, old: Any) -> None:
        sheet = self.sheet
        if part.kind == "mark" and old and not set(old[1]) <= {item.id for item in sheet.items}:
            raise Refusal("The earlier mark had an item that is no longer in the rubric.")
        if (
            part.kind == "item"
            and not old
            and any(part.id in m.items for m in sheet.marks.values())
        ):
            raise Refusal("An answer has this item now, so it stays.")

    def _write(self, part: Part, old: Any, place: int) -> None:
        sheet = self.sheet
        if part.kind == "item":
            others = [item for item in sheet.items if item.id != part.id]
            place = place if others == sheet.items else self._place(part)
            sheet.items = others[:place] + ([Item(part.id, *old)] if old else []) + others[place:]
        elif mark := sheet.marks.get(part.id):
            if part.kind == "comment":
                mark.comment = old
            else:
                mark.start, mark.items, mark.elsewhere, mark.to_check, _ = old
