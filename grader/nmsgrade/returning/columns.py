"""Which columns of the LMS's file take the grades and name the students, and which are kept."""

import csv
import io
import re
from dataclasses import replace

from nmsgrade.errors import Refusal
from nmsgrade.intake.grade_file import CANVAS_COLUMN, GradeFile, Row, number
from nmsgrade.intake.names import folded
from nmsgrade.intake.worksheet import Worksheet

CANVAS_PEOPLE = {"student", "sis user id", "sis login id", "integration id"}
CANVAS_IDENTITY = CANVAS_PEOPLE | {"lastname", "firstname", "id", "root account", "section"}


def of_grades(table: GradeFile, sheet: Worksheet | None, assignment: str, title: str | None) -> int:
    """The column that takes the grades.

    In Canvas's file, only the assignment's own title is a safe guess.
    """
    header = table.header
    if sheet:
        found = [sheet.columns["grade"]] if "grade" in sheet.columns else []
        options = found or [i for i in range(len(header)) if i != table.id_column]
    else:
        options = [i for i, own in enumerate(header) if CANVAS_COLUMN.fullmatch(own)]
        found = [i for i in options if _words(_title(header[i])) == _words(assignment)]
    if title:
        found = [i for i in [_titled(table, title, "--column")] if i in options]
    if len(found) != 1:
        titles = ", ".join(repr(table.rows[0][i]) for i in found or options)
        raise Refusal(
            f"Which column takes the grades of {assignment}? If it is one of these, "
            f"name it with --column: {titles}."
        )
    return found[0]


def stated_maximum(table: GradeFile, sheet: Worksheet | None, grades: int) -> str:
    """The cell that gives the maximum, or "" unless there is just one."""
    if sheet:
        cells = {sheet.cell(row, "maximum grade") for row in table.students}
    else:
        above = table.rows[1 : table.rows.index(table.students[0])] if table.students else []
        cells = {row[grades] for row in above if re.search(r"\d", row[grades])}
    return min(cells) if len(set(map(number, cells))) == 1 else ""


def of_people(table: GradeFile, sheet: Worksheet | None, title: str | None) -> list[int]:
    """The columns that may hold a name, a login or an address."""
    if title:
        return [_titled(table, title, "--match")]
    if sheet:
        return sheet.identity
    return [i for i, own in enumerate(table.header) if own in CANVAS_PEOPLE]


def only(table: GradeFile, students: list[Row], grades: int) -> GradeFile:
    """The table without the other students, and without Canvas's other columns.

    If a cell has changed in the LMS since the download, uploading it would change it back.
    """
    ids = {table.id_of(row) for row in students} | {""}
    rows = [row for row in table.rows if table.id_of(row) in ids]
    if table.lms == "moodle":
        return replace(table, rows=rows)
    kept = [i for i, own in enumerate(table.header) if own in CANVAS_IDENTITY or i == grades]
    rows = [[row[i] for i in kept] for row in rows]
    rows = [row for row in rows if any(row)]
    return replace(table, rows=rows, id_column=kept.index(table.id_column))


def encoded(table: GradeFile) -> bytes:
    """As CSV that an LMS takes. Bytes of an unknown code page come back as they were."""
    text = io.StringIO()
    csv.writer(text, delimiter=";" if table.delimiter == ";" else ",").writerows(table.rows)
    return text.getvalue().encode("utf-8-sig" if table.bom else "utf-8", "surrogateescape")


def _titled(table: GradeFile, title: str, option: str) -> int:
    """The one column with this title. Canvas's number in brackets may be left out."""
    found = [i for i, own in enumerate(table.header) if folded(title) in (own, _title(own))]
    if len(found) != 1:
        titles = ", ".join(map(repr, table.rows[0]))
        raise Refusal(f"{option} {title!r} fits {len(found)} columns. The file has: {titles}.")
    return found[0]


def _title(header: str) -> str:
    match = CANVAS_COLUMN.fullmatch(header)
    return match[1].strip() if match else header


def _words(title: str) -> list[str]:
    return re.findall(r"\w+", folded(title))
