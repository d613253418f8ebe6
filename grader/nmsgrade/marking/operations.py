"""What a marker can do. Each operation says what they saw, so it replaces nothing unseen."""

from difflib import SequenceMatcher
from typing import Annotated

from msgspec import Meta, Struct

from nmsgrade.errors import Refusal
from nmsgrade.marking.history import History, Part
from nmsgrade.marking.rubric import Item
from nmsgrade.marking.sheet import Mark, Question, Sheet, Versions, same

Share = Annotated[float, Meta(ge=0, le=1)]
ItemShare = Annotated[float, Meta(ge=-1, le=1)]
Id = Annotated[str, Meta(max_length=64)]


class Conflict(Refusal):
    """Someone else was first. The marker decides, and may send theirs again with `insist`."""


class Operation(Struct, tag_field="kind", tag=str.lower, kw_only=True):
    """One edit that the page sends.

    It is done whole, or it raises a `Refusal` and changes nothing.
    """

    id: Id
    question: Question
    action: Id = ""  # shared by the operations that are undone together, such as a run of typing
    insist: bool = False

    def do(self, history: History) -> None:
        with history.recording(self.action or self.id, self.parts()):
            self.apply(history.sheet, history.versions)

    def parts(self) -> list[Part]:
        """The parts that this operation may change."""
        raise NotImplementedError

    def apply(self, sheet: Sheet, versions: Versions) -> None:
        raise NotImplementedError


class Undo(Operation, kw_only=True):
    """Take back every operation of `action`."""

    def do(self, history: History) -> None:
        history.undo(self.action)


class OnAnswers(Operation, kw_only=True):
    """An operation on one answer, or on several equal ones."""

    answers: list[str]
    version: str  # of the answer that the marker read
    seen_start: float | None = None
    seen_items: list[str] = []

    def parts(self) -> list[Part]:
        return [Part("mark", id_) for id_ in self.answers]

    def marks(self, sheet: Sheet) -> dict[str, Mark]:
        found = {id_: sheet.marks[id_] for id_ in self.answers if id_ in sheet.marks}
        if not found:
            raise Refusal("This submission is no longer in the gradebook.")
        return found

    def ask(self, share: float | None, sheet: Sheet) -> None:
        """Raise a `Conflict` about a mark that the marker has not seen, unless they insist."""
        if self.insist:
            return
        if share is None:
            raise Conflict("Someone else has just taken this answer's mark away.")
        points = round(share * sheet.points, 2)
        raise Conflict(f"Someone else has just given this answer {points:g}.")

    def give(self, mark: Mark, start: float | None, items: list[str], version: str | None) -> None:
        mark.start, mark.items, mark.elsewhere = start, items, False
        mark.to_check = (start is not None or bool(items)) and version != self.version


class Tick(OnAnswers, kw_only=True):
    """Put an item into the mark, or take it out. From the same start, two markers' ticks add up."""

    item: str
    on: bool

    def apply(self, sheet: Sheet, versions: Versions) -> None:
        marks, item = self.marks(sheet), _item(sheet, self.item).id
        own = {}
        for id_, mark in marks.items():
            own[id_] = mark.start, mark.items
            if not same(mark.start, self.seen_start):
                self.ask(sheet.share(mark), sheet)
                own[id_] = self.seen_start, [_item(sheet, seen).id for seen in self.seen_items]
        for id_, (start, items) in own.items():
            items = [other for other in items if other != item]
            if self.on:
                items.append(item)
            self.give(marks[id_], start, items, versions.get(id_))


class Score(OnAnswers, kw_only=True):
    """Start the mark again, from this share or from nothing."""

    share: Share | None = None
    typed: bool = False  # then it may be only the beginning of a number

    def apply(self, sheet: Sheet, versions: Versions) -> None:
        marks = self.marks(sheet)
        for mark in marks.values():
            share = sheet.share(mark)
            seen = same(mark.start, self.seen_start) and set(mark.items) == set(self.seen_items)
            if not (seen or share is None or same(share, self.share) and not self.typed):
                self.ask(share, sheet)
        for id_, mark in marks.items():
            self.give(mark, self.share, [], versions.get(id_))


class Keep(OnAnswers, kw_only=True):
    """The mark is still right for the changed answer."""

    def apply(self, sheet: Sheet, versions: Versions) -> None:
        for id_, mark in self.marks(sheet).items():
            mark.to_check &= versions.get(id_) != self.version


class Comment(OnAnswers, kw_only=True):
    """Edit the comment that the student reads."""

    before: str
    text: str

    def parts(self) -> list[Part]:
        return [Part("comment", id_) for id_ in self.answers]

    def apply(self, sheet: Sheet, versions: Versions) -> None:
        for mark in self.marks(sheet).values():
            mark.comment = merged(self.before, self.text, mark.comment)


class OnItem(Operation, kw_only=True):
    """An edit of the rubric."""

    item: Id

    def parts(self) -> list[Part]:
        return [Part("item", self.item)]


class Add(OnItem, kw_only=True):
    """A new item, without words or points yet."""

    def apply(self, sheet: Sheet, versions: Versions) -> None:
        if all(item.id != self.item for item in sheet.items):
            sheet.items.append(Item(self.item, "", 0))


class Reword(OnItem, kw_only=True):
    """Edit an item's words."""

    before: str
    text: str

    def apply(self, sheet: Sheet, versions: Versions) -> None:
        item = _item(sheet, self.item)
        item.text = merged(self.before, self.text, item.text)


class Reprice(OnItem, kw_only=True):
    """Change an item's points, for everyone who has it."""

    seen_share: float
    share: ItemShare

    def apply(self, sheet: Sheet, versions: Versions) -> None:
        item = _item(sheet, self.item)
        if not (self.insist or same(item.share, self.seen_share)):
            points = round(item.share * sheet.points, 2)
            raise Conflict(f"Someone else has just made this item worth {points:g}.")
        from_full = (mark for mark in sheet.marks.values() if (mark.start or 0) >= 1)
        if (item.share < 0) != (self.share < 0) and any(item.id in m.items for m in from_full):
            raise Refusal(
                "A mark counts this item from full points, so another sign would reverse its "
                "meaning. Add a new item."
            )
        item.share = self.share


class Remove(OnItem, kw_only=True):
    """Remove an item that nobody has."""

    def apply(self, sheet: Sheet, versions: Versions) -> None:
        if any(self.item in mark.items for mark in sheet.marks.values()):
            raise Refusal("An answer has this item, so it stays. You can change its points.")
        sheet.items = [item for item in sheet.items if item.id != self.item]


AnyOperation = Tick | Score | Keep | Comment | Add | Reword | Reprice | Remove | Undo


def _item(sheet: Sheet, id_: str) -> Item:
    for item in sheet.items:
        if item.id == id_:
            return item
    raise Refusal("Someone else has removed this item.")


def merged(before: str, mine: str, theirs: str) -> str:
    """Two edits of one text, line by line. A line that both have changed is there twice."""
    if theirs in (before, mine):
        return mine
    old, new, lines = (text.split("\n") if text else [] for text in (before, mine, theirs))
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if change != "equal":
            place = len(lines)
            for line in old[start:end]:
                if line in lines:
                    del lines[place := lines.index(line)]
            lines[place:place] = [line for line in new[new_start:new_end] if line not in lines]
    return "\n".join(lines)
