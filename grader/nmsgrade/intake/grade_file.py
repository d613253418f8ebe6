"""Moodle's grading worksheet or Canvas's gradebook file, however a spreadsheet last saved it."""

import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from nmsgrade.errors import Refusal
from nmsgrade.intake.language import TIME
from nmsgrade.intake.names import folded, is_anonymous

Row = list[str]

BOM = "\ufeff"
MOST_BYTES = 20_000_000
PARTICIPANT = re.compile(r"[^\d@]+?(?P<id>\d+)")  # "Participant 12", in any language
CANVAS_ID = re.compile(r"(?P<id>\d+)(?:[.,]0+)?")
CANVAS_COLUMN = re.compile(r"(.*)\(\d+\)", re.DOTALL)  # "Title (assignment id)"


@dataclass
class GradeFile:
    """A table from its header down, and whose it is."""

    rows: list[Row]
    delimiter: str
    bom: bool
    above: int  # how many rows stood above the header
    lms: str = ""  # "moodle", "canvas" or neither
    id_column: int = 0

    @property
    def header(self) -> list[str]:
        return [folded(title) for title in self.rows[0]]

    @property
    def students(self) -> list[Row]:
        return [row for row in self.rows[1:] if not self.lms or self.id_of(row)]

    def id_of(self, row: Row) -> str:
        """The LMS's id of a row's student, or "" if the row is nobody's."""
        pattern = PARTICIPANT if self.lms == "moodle" else CANVAS_ID
        match = pattern.fullmatch(folded(row[self.id_column]))
        return match["id"] if match else ""

    def cells(self, column: int) -> set[str]:
        return {row[column].strip() for row in self.students}

    def has_times(self, column: int, blank: str = "-") -> bool:
        return all(map(TIME.fullmatch, self.cells(column) - {blank}))

    def moodles_grades(self) -> int | None:
        """The column of the grades, if it can be told.

        In every language, the next columns hold one maximum or scale, then words, and then a time.
        """
        width = len(self.rows[0])
        for column in range(self.id_column + 1, width - 3):
            maximum, *others = self.cells(column + 1)
            has_maximum = not others and (number(maximum) or "\n" in maximum)
            has_words = all(re.fullmatch(r"\w\D*", cell) for cell in self.cells(column + 2))
            if has_maximum and has_words and any(map(self.has_times, range(column + 3, width)[:2])):
                return column
        return None

    def refuse_long_rows(self) -> None:
        for row in self.students:
            if any(map(str.strip, row[len(self.rows[0]) :])):
                raise Refusal(f"The row of {row[0]} has more cells than the header has.")


def number(cell: str) -> float | None:
    """A number as any country writes it. `1,000` could be two numbers, so it is neither."""
    text, readings = folded(cell).replace(" ", ""), set()
    if re.fullmatch(r"\d+(\.\d\d?)?", text):
        return float(text)
    if re.fullmatch(r"\d[\d.,]{1,20}", text):
        from babel.numbers import parse_decimal

        for locale in "en", "de":  # 1,000.00 and 1.000,00
            with suppress(ValueError):
                readings.add(parse_decimal(text, locale, strict=True))
    return float(readings.pop()) if len(readings) == 1 else None


def text_of(path: Path, encoding: str | None) -> str:
    """The file's text.

    UTF-8 keeps its byte-order mark, and the bytes of an unknown code page are kept as surrogates.
    """
    with path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise Refusal(f"{path} is larger than {MOST_BYTES // 10**6} MB.")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise Refusal(f"{path} is a workbook or a zip. Save the grade sheet as CSV.")
    try:
        errors = "strict" if encoding else "surrogateescape"
        codec = encoding or json.detect_encoding(data).removesuffix("-sig")
        return data.decode(codec, errors)
    except (UnicodeError, LookupError) as error:
        raise Refusal(f"{path} cannot be decoded: {error}. Name its --encoding.") from None


def tables(text: str) -> Iterator[GradeFile]:
    """Each way to read the text: with any separator, and from any of its first rows down."""
    csv.field_size_limit(MOST_BYTES)  # online text is a cell
    for delimiter in "\t,;|":
        lines = io.StringIO(text.lstrip(BOM), newline="")
        try:
            parsed = csv.reader(lines, delimiter=delimiter, strict=True)
            rows = [row for row in parsed if any(map(str.strip, row))]
        except csv.Error:
            continue
        for start, header in enumerate(rows[:20]):
            padded = [row + [""] * (len(header) - len(row)) for row in rows[start:]]
            yield GradeFile(padded, delimiter, text.startswith(BOM), start)


def of_an_lms(text: str) -> GradeFile | None:
    """The LMS's table in the text, without any `sep=` line, title or empty rows."""
    for table in tables(text):
        if sum(map(bool, table.header)) >= 3 and (found := _canvas(table) or _moodle(table)):
            found.refuse_long_rows()
            return found
    return None


def _canvas(table: GradeFile) -> GradeFile | None:
    header = table.header
    if "id" in header and ("sis login id" in header or any(map(CANVAS_COLUMN.fullmatch, header))):
        return replace(table, lms="canvas", id_column=header.index("id"))
    return None


def _moodle(table: GradeFile) -> GradeFile | None:
    """The table as Moodle's worksheet, or None if it is not one.

    A login such as `s12` looks like Moodle's identifier, so something else must be Moodle's.
    """
    header = table.header
    first = "identifier" if "identifier" in header else next(filter(None, header))
    table = replace(table, lms="moodle", id_column=header.index(first))
    if table.id_of(table.rows[0]) or not table.rows[1:] or not table.id_of(table.rows[1]):
        return None
    return table if is_anonymous(table.rows[1][table.id_column]) or table.moodles_grades() else None
