"""Who is in the class, from the LMS's grade file or from any list of names."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from nmsgrade.errors import Refusal
from nmsgrade.intake import grade_file
from nmsgrade.intake.grade_file import GradeFile, Row
from nmsgrade.intake.names import is_anonymous, tidy
from nmsgrade.intake.students import lms_student_id, safe_student_id
from nmsgrade.intake.worksheet import SUBMITTED, Worksheet

MOST_STUDENTS = 5000
HEADINGS = {  # in English, German, Hungarian and Turkish: folded, and without spaces
    "name": "(full|student)?names?|students?|vollständigername|(teljes)?név|nevek|névsor|hallgatók?"
    "|hallgatóneve|tamadi|adi?soyadi?|isim(soyisim)?|öğrenci(ler|listesi)?",
    "first": "(first|given)name|vorname|keresztnév|utónév|adi?",
    "last": "(last|family|sur)name|nachname|vezetéknév|családnév|soyadi?|soyisim",
    "id": "(student)?id",
    "login": "username|login|(id|student)number|sis(user|login)id|integrationid|email(address)?"
    "|anmeldename|idnummer|matrikelnummer|felhasználónév|azonosító(szám)?|neptun(kód)?"
    "|kullaniciadi|idnumarasi|öğrenci(no|numarasi)",
}


class Person(NamedTuple):
    """A student on the roster."""

    name: str
    lms: str = ""  # "moodle", "canvas" or neither
    lms_id: str = ""  # with neither, the id that the list gives them


@dataclass
class Enrolled:
    """A person, and what else their row says. Only Moodle's worksheet gives the last four."""

    person: Person
    logins: list[str] = field(default_factory=list)  # an address, a login, a student number
    group: str = ""  # where Moodle's assignment is handed in by groups
    submitted: datetime | None = None  # on the clock of whoever downloaded the worksheet
    most_late: float | None = None  # seconds, by Moodle; None if it shows no sign of a due date
    least_late: float = 0  # the seconds that its status states

    @property
    def names(self) -> list[str]:
        return [self.person.name, *self.logins]

    @property
    def student(self) -> str:
        """The id that their work is expected to come under."""
        name, lms, lms_id = self.person
        if lms == "canvas":
            name = re.sub(r"\W", "", name).lower()
        return lms_student_id(name, lms_id) if lms else safe_student_id(lms_id or name)


@dataclass
class ClassList:
    people: list[Enrolled]
    notes: list[str] = field(default_factory=list)  # each fact that could not be read


def read(path: Path, encoding: str | None = None) -> ClassList:
    """Moodle's or Canvas's grade file, a table with headings, or one name to a line."""
    text = grade_file.text_of(path, encoding)
    if re.search("[\ud800-\udfff]", text):
        raise Refusal(
            f"{path} is not UTF-8. Name its code page, as in --encoding cp1250 or cp1254."
        )
    if table := grade_file.of_an_lms(text):
        found = _of_moodle(Worksheet(table)) if table.lms == "moodle" else _of_canvas(table)
    else:
        found = _of_list(path, text)
    if not 0 < len(found.people) <= MOST_STUDENTS:
        raise Refusal(f"{path} lists {len(found.people)} students. It needs 1 to {MOST_STUDENTS}.")
    keys = Counter(one.person.lms_id or one.person.name for one in found.people)
    [(first, times)] = keys.most_common(1)
    if times > 1:
        raise Refusal(f"{path} has {first} {times} times. Tell them apart, or delete one.")
    return found


def _of_moodle(sheet: Worksheet) -> ClassList:
    """The class list in Moodle's worksheet.

    Its lateness allows for Moodle's extensions and overrides.
    """
    table, people, unread = sheet.table, [], []
    kinds, identity = _kinds(table), sheet.identity
    due = (sheet.cell(row, "status") + sheet.cell(row, "due date") for row in table.students)
    on_time = (0, 0) if re.search(r"\d", "".join(due)) else (0, None)
    for row in table.students:
        name = sheet.name(row)
        person, group = Person(name, "moodle", table.id_of(row)), tidy(sheet.cell(row, "group"))
        submitted, words = sheet.time(row, SUBMITTED), sheet.lateness(row)
        if not submitted and (cell := sheet.cell(row, SUBMITTED)) not in ("", "-"):
            unread.append(f"The time of submission of {name} could not be read: {cell!r}.")
        late = sheet.language.duration(words) if words else on_time
        if not late:
            unread.append(f"How late Moodle says {name} is could not be read: {words!r}.")
        least, most = late or (0, None)
        logins = _logins([kinds[i] for i in identity], [row[i] for i in identity])
        people.append(Enrolled(person, logins, group, submitted, most, least))
    if unread[3:]:
        unread[3:] = [f"Nor could {len(unread) - 3} more. An English worksheet would be read."]
    return ClassList(people, sheet.notes + unread)


def _of_canvas(table: GradeFile) -> ClassList:
    column = table.header.index("student") if "student" in table.header else 0
    kinds, people = _kinds(table), []
    for row in table.students:
        if (name := tidy(row[column])) not in ("Student, Test", "Test Student"):
            people.append(Enrolled(Person(name, "canvas", table.id_of(row)), _logins(kinds, row)))
    return ClassList(people)


def _of_list(path: Path, text: str) -> ClassList:
    for table in grade_file.tables(text):
        kinds = _kinds(table)
        is_first_names = kinds == ["first"] and table.header[0] not in ("ad", "adi")
        if set(kinds) - {"", "first"} or is_first_names:  # Adi is a Turkish heading, and a name
            table.refuse_long_rows()
            if any(map(is_anonymous, chain(*table.students[:2]))):
                raise Refusal(f"{path} is Moodle's worksheet, but rearranged. Download it again.")
            people = [_listed(kinds, row) for row in table.students]
            notes = [f"What stands above {table.rows[0][0]!r} was left out."] if table.above else []
            return ClassList([one for one in people if one.person.name], notes)
    lines = text.lstrip(grade_file.BOM).splitlines()
    if path.suffix.lower() != ".txt":
        rows = [table.rows[0] for table in grade_file.tables(text)]
        if not rows or any(any(row[1:]) for row in rows):
            raise Refusal(
                f"{path} is neither Moodle's grading worksheet nor Canvas's gradebook, and has no "
                "heading such as Name, Last name or id. Add one, or close an open quote."
            )
        lines = [line.strip('",;') for line in lines]
    return ClassList([Enrolled(Person(name)) for name in map(tidy, lines) if name])


def _listed(kinds: list[str], row: Row) -> Enrolled:
    """The person in one row of a table with headings.

    `Name` is a part of the name if it stands beside only one of the other parts.
    """
    cells = dict(zip(kinds, row, strict=False))
    first, name, last, id_ = (tidy(cells.get(kind, "")) for kind in ("first", "name", "last", "id"))
    if not name or not (first and last):
        name = tidy(f"{first} {name} {last}")
    logins = list(filter(None, [id_, *_logins(kinds, row)]))
    return Enrolled(Person(name or next(iter(logins), ""), "", id_), logins)


def _kinds(table: GradeFile) -> list[str]:
    """What each column holds, if its heading is a known one."""
    titles = (re.sub("[ _:.-]", "", title) for title in table.header)
    return [next((k for k, own in HEADINGS.items() if re.fullmatch(own, t)), "") for t in titles]


def _logins(kinds: list[str], row: Row) -> list[str]:
    cells = zip(kinds, map(str.strip, row), strict=False)
    found = (c for kind, c in cells if kind == "login" or re.fullmatch(r"[\w.+-]+@[\w.-]+", c))
    return [cell for cell in found if cell and cell.isprintable()]
