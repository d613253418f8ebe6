"""Who is in the class, from the LMS's grade file or from a list of names."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from nmsgrade.errors import Refusal
from nmsgrade.intake import grade_file
from nmsgrade.intake.grade_file import GradeFile, Row, normalised
from nmsgrade.intake.students import lms_student_id, safe_student_id

MOST_STUDENTS = 5000
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MOODLE_TIME = re.compile(  # "monday, 2 march 2026, 9:05 pm", or with "march 2,"
    r"\w+, (?P<date>\d\d? [a-z]+|[a-z]+ \d\d?),? (?P<year>\d{4}), "
    r"(?P<hour>\d\d?):(?P<minute>\d\d) ?(?P<half>[ap]m)?"
)
SECONDS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}


class Person(NamedTuple):
    """A student on the roster."""

    name: str
    lms: str = ""  # "moodle", "canvas" or neither
    lms_id: str = ""


@dataclass
class Enrolled:
    """A person, and what else their row says. Only an English worksheet gives the last three."""

    person: Person
    logins: list[str] = field(default_factory=list)  # an address, a login, a student number
    group: str = ""  # where Moodle's assignment is handed in by groups
    submitted: datetime | None = None  # on the clock of whoever downloaded the worksheet
    most_late: float | None = None  # seconds, by Moodle; None if it shows no sign of a due date

    @property
    def names(self) -> list[str]:
        return [self.person.name, *self.logins]

    @property
    def student(self) -> str:
        """The id that their work is expected to come under."""
        name, lms, lms_id = self.person
        if lms == "canvas":
            name = re.sub(r"\W", "", name).lower()
        return lms_student_id(name, lms_id) if lms else safe_student_id(name)


def read(path: Path, encoding: str | None = None) -> list[Person]:
    """A `.txt` file has one name to a line. Any other is Moodle's or Canvas's grade file."""
    return [one.person for one in read_enrolled(path, encoding)]


def read_enrolled(path: Path, encoding: str | None = None) -> list[Enrolled]:
    """As `read`, with the rest of each row."""
    if path.suffix.lower() == ".txt":
        lines = grade_file.text_of(path, encoding).lstrip(grade_file.BOM).splitlines()
        enrolled = [Enrolled(Person(name)) for name in map(_tidy, lines) if name]
    else:
        enrolled = _of_table(grade_file.read(path, encoding))
    if not 0 < len(enrolled) <= MOST_STUDENTS:
        raise Refusal(f"{path} lists {len(enrolled)} students. It needs 1 to {MOST_STUDENTS}.")
    if any(re.search("[\ud800-\udfff]", one.person.name + one.group) for one in enrolled):
        raise Refusal(f"{path} is not UTF-8. Name its code page, as in --encoding cp1250.")
    [(first, times)] = Counter(one.person for one in enrolled).most_common(1)
    if times > 1:
        raise Refusal(f"{path} has {first.name} {times} times. Tell them apart, or delete one.")
    return enrolled


def _of_table(table: GradeFile) -> list[Enrolled]:
    """In every language, the name follows Moodle's identifier and comes first in Canvas's file."""
    is_moodle, header = table.lms == "moodle", table.header
    named = "full name" if is_moodle else "student"
    usual = table.id_column + 1 if is_moodle else 0
    column = header.index(named) if named in header else usual
    if header[column] == "status":  # anonymous marking hides the names
        column = table.id_column
    enrolled = [
        Enrolled(Person(_tidy(row[column]), table.lms, table.id_of(row)), _logins(header, row))
        for row in table.students
    ]
    if is_moodle:
        _add_submissions(enrolled, [dict(zip(header, row, strict=False)) for row in table.students])
    return [one for one in enrolled if one.person.name not in ("Student, Test", "Test Student")]


def _logins(header: list[str], row: Row) -> list[str]:
    titles = {"username", "id number", *grade_file.CANVAS_PEOPLE} - {"student"}
    cells = ((title, cell.strip()) for title, cell in zip(header, row, strict=False))
    found = (c for title, c in cells if title in titles or re.fullmatch(r"[\w.+-]+@[\w.-]+", c))
    return [cell for cell in found if cell and cell.isprintable()]


def _add_submissions(enrolled: list[Enrolled], rows: list[dict[str, str]]) -> None:
    """As mod/assign/gradingtable.php writes them. Its lateness allows for Moodle's extensions."""
    statuses = [normalised(row.get("status", "")) for row in rows]
    has_due_date = any(re.search(r"\blate\b|overdue", status) for status in statuses)
    for one, row, status in zip(enrolled, rows, statuses, strict=True):
        one.group = _tidy(row.get("group", ""))
        one.submitted = _time(row.get("last modified (submission)", ""))
        if late := re.search(r"((?:\d{1,3} [a-z]+ )+)late\b", status):
            one.most_late = _at_most(late[1])
        elif has_due_date or "extension" in status or _time(row.get("due date", "")):
            one.most_late = 0


def _at_most(duration: str) -> float:
    """Moodle gives the two largest units and drops the rest, so `1 day` may be 59 minutes more."""
    parts = [
        (int(amount), SECONDS.get(unit.removesuffix("s"), SECONDS["year"]))
        for amount, unit in re.findall(r"(\d+) (\w+)", duration)
    ]
    second_unit = max((size for size in SECONDS.values() if size < parts[0][1]), default=1)
    return sum(amount * size for amount, size in parts) + second_unit - 1


def _time(cell: str) -> datetime | None:
    if not (match := MOODLE_TIME.fullmatch(normalised(cell))):
        return None
    day, month = sorted(match["date"].split())  # digits sort before letters
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] == "pm")
    try:
        date = int(match["year"]), MONTHS.index(month[:3]) + 1, int(day)
        return datetime(*date, hour, int(match["minute"]))
    except ValueError:
        return None


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())
