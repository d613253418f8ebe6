"""What Moodle's worksheet has beside the grades: locks, statuses and a column for comments."""

import re
from collections import Counter
from dataclasses import asdict, dataclass, field
from html import escape
from pathlib import Path

from nmsgrade.files import write_json
from nmsgrade.intake.course_assignment import digest, read_json
from nmsgrade.intake.grade_file import GradeFile, Row, normalised
from nmsgrade.judging.results import Result
from nmsgrade.returning.grades import number

EXPORTED = "exported.json"  # in an assignment's results folder
NO = re.compile("no|non|não|nu|nein|nee|nei|nej|ne|nie|nem|ei|hayır|нет|ні|не|όχι|لا|לא|否|いいえ")
DATE = re.compile(r"-|.*\d{4}.{0,20}\d[:.]\d\d.{0,8}")


@dataclass
class Exported:
    """What earlier exports wrote."""

    worksheets: list[str] = field(default_factory=list)  # digests
    comments: dict[str, list[str]] = field(default_factory=dict)  # paragraphs, by Moodle's id


class Worksheet:
    """English titles name the columns. In other languages, their order tells them apart."""

    def __init__(self, table: GradeFile, grades: int, results_folder: Path) -> None:
        self.table, self.grades, self.file = table, grades, results_folder / EXPORTED
        self.digest = _digest(table)
        self.is_english = "identifier" in table.header
        self.status = self._column("status") if self.is_english else grades - 1
        self.comments = (
            self._column("feedback comments") if self.is_english else self._after_dates()
        )
        self.statuses = Counter(map(self._status, table.students))
        self.exported = read_json(self.file, Exported, "Delete it: it holds no grades")

    def is_locked(self, row: Row) -> bool:
        """The cell that says so follows the maximum, and any state of a marking workflow."""
        named = self._column("grade can be changed")
        cells = row[self.grades + 2 : self.grades + 4] if named is None else [row[named]]
        return any(NO.fullmatch(normalised(cell)) for cell in cells)

    def lateness(self, row: Row) -> str:
        """Such as `2 hours late`, from `Submitted for grading - 2 hours late - Graded`."""
        parts = re.split(" [-–](?: |$)", self._status(row))
        return next((part for part in parts if re.search(r"\blate$", part, re.IGNORECASE)), "")

    def remarks(self, row: Row) -> dict[str, bool]:
        """Each remark on the row's status, and whether it applies."""
        status = self._status(row)
        if not self.is_english:
            [(usual, _)] = self.statuses.most_common(1)
            return {f"Moodle says {status!r}": status != usual}
        return {
            "Graded, but only a draft in Moodle": normalised(status).startswith("draft"),
            "Graded, but reopened in Moodle": normalised(status).startswith("reopened"),
        }

    def may_be_of_groups(self, results: list[Result]) -> bool:
        """Whether the students hand in as Moodle's groups."""
        if self.is_english:
            return "group" in self.table.header
        return any(result.team for result in results)

    def comment(self, row: Row, result: Result) -> None:
        """Add ours after what is there. Only the very words of an earlier export make way."""
        if self.comments is None:
            return
        earlier = self.exported.comments.setdefault(self.table.id_of(row), [])
        paragraphs, cell = _paragraphs(result), row[self.comments]
        earlier += [text for text in paragraphs if text not in earlier]
        for text in sorted(earlier, key=len, reverse=True):
            for form in _as_paragraph(text), escape(text, quote=False), text:
                cell = cell.replace(form, "")  # a download may have lost the tags
        row[self.comments] = cell.rstrip() + "".join(map(_as_paragraph, paragraphs))

    def advice(self) -> list[str]:
        """How to upload, so that Moodle skips no row."""
        lines = ["Upload the grades before any zip, or Moodle skips them as out of date."]
        if self.digest in self.exported.worksheets:
            lines.append(
                "This worksheet has been exported before. If you uploaded that copy, Moodle will "
                "skip its rows as out of date: download the worksheet again, and export that."
            )
        if self.comments is None:
            lines.append("No comments were written: the worksheet has no column for them.")
        if self.table.delimiter == ";":
            lines.append("The copy keeps the semicolons: choose that separator when you upload it.")
        return lines

    def remember(self, copy: GradeFile) -> None:
        """The copy has the dates of the worksheet, so it goes out of date with it."""
        self.exported.worksheets = sorted({*self.exported.worksheets, self.digest, _digest(copy)})
        write_json(self.file, asdict(self.exported))

    def _column(self, title: str) -> int | None:
        return self.table.header.index(title) if title in self.table.header else None

    def _status(self, row: Row) -> str:
        return "" if self.status is None else " ".join(row[self.status].split())

    def _after_dates(self) -> int | None:
        """The comments come last, after the time of the grade."""
        last = len(self.table.header) - 1
        dates = [
            all(DATE.fullmatch(row[column].strip()[:100]) for row in self.table.students)
            for column in (last - 1, last)
        ]
        return last if last > self.grades + 3 and dates == [True, False] else None


def _digest(table: GradeFile) -> str:
    return digest(ascii(table.rows).encode())


def _paragraphs(result: Result) -> list[str]:
    """The score, and each of the instructor's comments."""
    late = f", after {number(result.penalty)} off for handing in late" if result.penalty else ""
    so_far = " so far" if result.pending else ""
    score = f"NMS Lab: {number(result.score)} of {number(result.max_score)} points{so_far}{late}."
    comments = (f"{a.id}: {' '.join(a.comment.split())}" for a in result.answers if a.comment)
    return [score, *dict.fromkeys(comments)]


def _as_paragraph(text: str) -> str:
    """HTML, as Moodle keeps comments. It fits any code page, and never starts a formula."""
    return f"<p>{escape(text, quote=False)}</p>".encode("ascii", "xmlcharrefreplace").decode()
