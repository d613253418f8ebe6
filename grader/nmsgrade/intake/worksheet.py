"""What the columns of Moodle's grading worksheet say, in any of its languages."""

import re
from datetime import datetime
from functools import cached_property

from nmsgrade.intake.grade_file import GradeFile, Row
from nmsgrade.intake.language import ENGLISH, TIME, Language, language_of
from nmsgrade.intake.names import tidy

SUBMITTED, GRADED = "last modified (submission)", "last modified (grade)"
IDENTITY = {"full name", "email address", "username", "id number"}
# For the two columns that neither their place nor their cells always give away.
STATUS = re.compile("status|állapot|durum|statut|estado|stato|stav|статус")
GROUP = re.compile("group|csoport|grup[oa]?|grupp[eo]|groupe|groep|skupina|группы")


class Worksheet:
    """Each column goes by its English title. `notes` names what could not be read."""

    def __init__(self, table: GradeFile) -> None:
        self.table = table
        self.notes: list[str] = []
        self.columns = {title: column for column, title in enumerate(table.header)}
        self.is_english = "grade" in self.columns or "full name" in self.columns
        if not self.is_english:
            self.columns = self._in_moodles_order()

    def cell(self, row: Row, title: str) -> str:
        return " ".join(row[self.columns[title]].split()) if title in self.columns else ""

    @property
    def identity(self) -> list[int]:
        """The columns that say who a student is: no group's or marker's name, and no answer."""
        end = self.columns.get("status") or self.columns.get("grade") or len(self.table.header)
        named = {column for title, column in self.columns.items() if title in IDENTITY}
        return sorted({*range(end), *named} - {self.table.id_column})

    def name(self, row: Row) -> str:
        return tidy(self.cell(row, "full name") or row[self.table.id_column])

    def status(self, row: Row) -> list[str]:
        """The parts of `Submitted for grading - 2 hours late - Graded`."""
        return re.split(" [-–](?= |$) ?", self.cell(row, "status"))

    def lateness(self, row: Row) -> str:
        """The part with a duration. Without a submission, that tells how long it is overdue."""
        if self.cell(row, SUBMITTED) == "-":
            return ""
        parts = (part for part in self.status(row) if not TIME.fullmatch(part))
        return next((part for part in parts if re.search(r"\d", part)), "")

    def time(self, row: Row, title: str) -> datetime | None:
        """The time in a cell, on the clock of whoever downloaded the worksheet."""
        cell = self.cell(row, title)
        return self.language.time(cell) if TIME.fullmatch(cell) else None

    @cached_property
    def language(self) -> Language:
        if self.is_english:
            return ENGLISH
        titles = "status", SUBMITTED, GRADED
        return language_of(" ".join({self.cell(r, t) for r in self.table.students for t in titles}))

    def _in_moodles_order(self) -> dict[str, int]:
        """As in mod/assign/gradingtable.php, where what is in brackets may be missing:
        identifier, [name, identity fields], status, [three dates], [group], [markers], grade,
        maximum, [workflow], can be changed, [submitted, [online text]], graded, [comments]."""
        table, grade = self.table, self.table.moodles_grades()
        columns = {}
        status = self._status_column(grade or len(table.header))
        if status != table.id_column + 1:  # blind marking hides the names
            columns["full name"] = table.id_column + 1
        if grade is None:
            self.notes.append("Only the names were read: the columns are not in Moodle's order.")
            return columns
        times = [i for i in range(grade + 3, len(table.header)) if table.has_times(i)]
        columns["grade"], columns["maximum grade"] = grade, grade + 1
        columns["grade can be changed"], columns[GRADED] = times[0] - 1, times[:2][-1]
        if len(times) > 1:
            columns[SUBMITTED] = times[0]
        if columns[GRADED] + 1 < len(table.header):
            columns["feedback comments"] = columns[GRADED] + 1
        if status is None:
            self.notes.append(
                "Lateness, extensions and groups were not read: no column is clearly the "
                "submission's status. Change that column's heading to Status."
            )
            return columns
        columns["status"], group = status, status + 1
        if status + 3 < grade and all(table.has_times(status + i, blank="") for i in (1, 2, 3)):
            columns["due date"], group = status + 2, status + 4
        has_workflow = times[0] == grade + 4
        if group < grade and (not has_workflow or self._has_groups(group, grade, times[0])):
            columns["group"] = group
        return columns

    def _status_column(self, end: int) -> int | None:
        """Moodle 4.5 ends every status with a dash. Older versions do not."""
        columns, table = range(self.table.id_column + 1, end), self.table
        dashed = [i for i in columns if all(cell.endswith(" -") for cell in table.cells(i))]
        titled = [i for i in columns if STATUS.fullmatch(table.header[i])]
        return max(dashed or titled, default=None)

    def _has_groups(self, column: int, grade: int, submitted: int) -> bool:
        """Whether this column holds groups, and not the markers of a workflow.

        Every student has a group, and all its members hand in at one time.
        """
        table, cells = self.table, self.table.cells(column)
        if GROUP.fullmatch(table.header[column]):
            return True
        hand_ins = {(row[column], row[submitted]) for row in table.students}
        if "" in cells or len(hand_ins) > len(cells):
            return False
        if column + 1 == grade:
            self.notes.append(
                f"Groups were not read: the column {table.rows[0][column]!r} may hold groups or "
                "markers. If it holds groups, change its heading to Group."
            )
        return column + 1 < grade
