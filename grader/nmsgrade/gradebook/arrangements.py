"""What an instructor has arranged for an assignment, where the gradebook has no place for it."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec

from nmsgrade.files import write_whole
from nmsgrade.gradebook import times
from nmsgrade.intake.class_list import Enrolled
from nmsgrade.intake.course_assignment import read_json

# In an assignment's results folder.
ARRANGEMENTS = "class.json"
NAMES = "names.json"  # each id that has been merged, and whose it is
REMOVED, MERGED = "removed", "merged"  # results that do not count, with their folders and marks

Uploads = dict[datetime, float | None]  # `Enrolled.submitted` and `most_late`, of every worksheet


@dataclass
class Arrangements:
    """What class.json holds."""

    roster: list[Enrolled] = field(default_factory=list)
    uploads: dict[str, Uploads] = field(default_factory=dict)  # by Moodle's id, or by group
    timezone: str = ""  # of the due date
    worksheet_timezone: str = ""  # if it was named
    per_day: float | None = None  # per cent; None leaves it to nbgrader_config.py
    extensions: dict[str, datetime] = field(default_factory=dict)  # until the gradebook has a row
    removed: list[str] = field(default_factory=list)
    teams: dict[str, list[str]] = field(default_factory=dict)  # members, by the hand-in's id

    @property
    def zone(self) -> ZoneInfo:
        """The one in which times are shown."""
        return times.zone(self.timezone or "UTC")

    @property
    def worksheet_zone(self) -> ZoneInfo:
        return times.zone(self.worksheet_timezone) if self.worksheet_timezone else self.zone

    def save(self, folder: Path) -> None:
        write_whole(folder / ARRANGEMENTS, msgspec.json.encode(self))


def load(folder: Path) -> Arrangements:
    """Those of an assignment's results folder."""
    return read_json(folder / ARRANGEMENTS, Arrangements)


def names(folder: Path) -> dict[str, str]:
    """Each id that has been merged, and whose it is."""
    return read_json(folder / NAMES, dict[str, str])
