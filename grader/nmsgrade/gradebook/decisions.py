"""What the instructor has decided about one assignment. These are facts, as hand-ins are.

Each is kept under the id that it was made for. A merge moves none of them, so it can be undone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from nmsgrade.gradebook import times
from nmsgrade.intake.class_list import Enrolled

PARAGRAPH = "\n\n"

# The ids of a mark's rubric items. If they count from a starting share, that number comes first.
Terms = list[float | str]


class Lateness(NamedTuple):
    """The least and the most seconds by which Moodle's status says that work is late."""

    least: float
    most: float | None  # None if Moodle shows no sign of a due date


Uploads = dict[datetime, Lateness]  # by "Last modified (submission)", from every worksheet so far


@dataclass(frozen=True)
class Mark:
    """One mark that was given to one cell."""

    number: int = 0  # a later mark has a higher one
    version: str | None = None  # the version of the answer that was marked; None if to be checked
    score: float | None = None  # None takes the mark away
    out_of: float = 0  # the cell's points when the mark was given
    extra: float | None = None
    items: Terms | None = None  # None unless it was given on the marking page

    def is_to_check(self, version: str) -> bool:
        """Whether the mark was given to another version of the answer, and so must be checked."""
        return self.score is not None and self.version != version


@dataclass
class Decisions:
    """All the decisions. Marks and comments are keyed by student id, then by `lesson/cell`."""

    roster: list[Enrolled] = field(default_factory=list)
    uploads: dict[str, Uploads] = field(default_factory=dict)  # by Moodle's id, or by group
    due: datetime | None = None
    timezone: str = ""  # the due date's time zone
    worksheet_timezone: str = ""  # if it was named
    per_day: float | None = None  # per cent; None leaves it to nbgrader_config.py
    extensions: dict[str, datetime | None] = field(default_factory=dict)
    merged: dict[str, str] = field(default_factory=dict)  # from each merged id to the id that stays
    removed: list[str] = field(default_factory=list)
    teams: dict[str, list[str]] = field(default_factory=dict)  # members, by the hand-in's id
    marks: dict[str, dict[str, list[Mark]]] = field(default_factory=dict)
    comments: dict[str, dict[str, str]] = field(default_factory=dict)
    flagged: dict[str, list[str]] = field(default_factory=dict)  # the flagged lessons, by id
    # Times of submission that were set in the gradebook, by id and then by the timestamp.txt that
    # each corrects.
    times: dict[str, dict[str, datetime | None]] = field(default_factory=dict)
    mark_count: int = 0

    @property
    def zone(self) -> ZoneInfo:
        """The time zone in which times are shown."""
        return times.zone(self.timezone or "UTC")

    @property
    def worksheet_zone(self) -> ZoneInfo:
        return times.zone(self.worksheet_timezone) if self.worksheet_timezone else self.zone

    def add_mark(self, id_: str, key: str, mark: Mark) -> None:
        self.mark_count += 1
        marks = self.marks.setdefault(id_, {}).setdefault(key, [])
        marks.append(replace(mark, number=self.mark_count))

    def mark(self, ids: Sequence[str], key: str, version: str) -> Mark:
        """The last mark for this version of the answer, or else the last mark for any version."""
        marks = [mark for id_ in ids for mark in self.marks.get(id_, {}).get(key, [])]
        fitting = [mark for mark in marks if mark.version in (version, None)]
        return max(fitting or marks, key=lambda mark: mark.number, default=NO_MARK)

    def comment(self, ids: Sequence[str], key: str) -> str:
        """The comment on one cell. If ids were merged, their comments are joined."""
        texts = (self.comments.get(id_, {}).get(key) for id_ in ids)
        return PARAGRAPH.join(filter(None, dict.fromkeys(texts)))

    def edit_comment(self, ids: Sequence[str], key: str, text: str, owner: str) -> None:
        """Store an edited comment. Merged ids keep their own paragraphs. New paragraphs go to the
        id whose comment was edited, or else to the work's owner."""
        paragraphs = text.split(PARAGRAPH)
        before = {i: old.split(PARAGRAPH) for i in ids if (old := self.comment([i], key))}
        edited = [id_ for id_, own in before.items() if not set(own) <= set(paragraphs)]
        writer = edited[0] if edited else owner
        for id_, own in before.items():
            if id_ in edited:
                del self.comments[id_][key]
            elif id_ != writer:
                paragraphs = [one for one in paragraphs if one not in own]
        self.comments.setdefault(writer, {})[key] = PARAGRAPH.join(paragraphs)

    def extension(self, ids: Sequence[str]) -> datetime | None:
        """The latest extension that any of these ids has."""
        return max(filter(None, map(self.extensions.get, ids)), default=None)

    def extend(self, ids: Sequence[str], until: datetime | None) -> None:
        """Give the first id an extension. Later extensions of the merged ids are cut back to it."""
        for id_ in ids[1:]:
            if own := self.extensions.get(id_):
                self.extensions[id_] = until and min(own, until)
        self.extensions[ids[0]] = until

    def time(self, ids: Sequence[str], timestamp: str) -> datetime | None:
        """The time of submission that was set by hand, if no work has been collected since."""
        return next(filter(None, (self.times.get(i, {}).get(timestamp) for i in ids)), None)


NO_MARK = Mark()
