"""What our copy of Moodle's worksheet needs beside the grades: comments, and dates to compare."""

import re
from collections import Counter
from dataclasses import asdict, dataclass, field
from html import escape
from pathlib import Path

from nmsgrade.files import read_json, write_json
from nmsgrade.intake.grade_file import GradeFile, Row
from nmsgrade.intake.names import folded
from nmsgrade.intake.worksheet import GRADED, SUBMITTED, Worksheet
from nmsgrade.judging.results import Result
from nmsgrade.returning.grades import number
from nmslab.notebooks.digest import digest

EXPORTED = "exported.json"  # in an assignment's results folder
NO = re.compile("no|non|não|nu|nein|nee|nei|nej|ne|nie|nem|ei|hayir|нет|ні|не|όχι|لا|לא|否|いいえ")
OVERWRITE = "Allow updating records that have been modified more recently"


@dataclass
class Exported:
    """What earlier exports wrote."""

    worksheets: list[str] = field(default_factory=list)  # digests
    comments: dict[str, list[str]] = field(default_factory=dict)  # paragraphs, by Moodle's id


class WorksheetCopy(Worksheet):
    """A worksheet that is being filled in."""

    def __init__(self, table: GradeFile, results_folder: Path) -> None:
        super().__init__(table)
        self.file, self.digest = results_folder / EXPORTED, _digest(table)
        self.exported = read_json(self.file, Exported, "Delete it: it holds no grades")
        handed_in = (row for row in table.students if self.cell(row, SUBMITTED) != "-")
        self.statuses = Counter(self.status(row)[0] for row in handed_in)

    def is_locked(self, row: Row) -> bool:
        return bool(NO.fullmatch(folded(self.cell(row, "grade can be changed"))))

    def remarks(self, row: Row) -> dict[str, bool]:
        """Each remark on the row's status and date, and whether it applies."""
        status, date = self.status(row)[0], self.cell(row, GRADED)
        unread = (
            f"Moodle may skip the row, as the date {date!r} could not be read, unless you tick "
            f'"{OVERWRITE}"'
        )
        remarks = {unread: date not in ("", "-") and not self.time(row, GRADED)}
        if not self.is_english:
            usual = dict(self.statuses.most_common(1))
            return remarks | {f"Moodle says {status!r}": status not in usual}
        return remarks | {
            "Graded, but only a draft in Moodle": folded(status).startswith("draft"),
            "Graded, but reopened in Moodle": folded(status).startswith("reopened"),
        }

    def may_be_of_groups(self, results: list[Result]) -> bool:
        """Whether the students hand in as Moodle's groups. In doubt, any team is a sign of it."""
        in_doubt = bool(self.notes)
        return "group" in self.columns or in_doubt and any(result.team for result in results)

    def date(self, row: Row) -> None:
        """Moodle skips a row if its own record is newer than this date, which it reads in English
        only. `-` is older than any record, even the empty one that Moodle may make at any moment
        and date like the submission."""
        title = SUBMITTED if self.cell(row, GRADED) == "-" else GRADED
        if moment := self.time(row, title):
            row[self.columns[GRADED]] = f"{moment:%A, %d %B %Y, %H:%M}"

    def comment(self, row: Row, result: Result) -> None:
        """Add ours after what is there. Only the very words of an earlier export make way."""
        if (column := self.columns.get("feedback comments")) is None:
            return
        earlier = self.exported.comments.setdefault(self.table.id_of(row), [])
        paragraphs, cell = _paragraphs(result), row[column]
        earlier += [text for text in paragraphs if text not in earlier]
        for text in sorted(earlier, key=len, reverse=True):
            for form in _as_paragraph(text), escape(text, quote=False), text:
                cell = cell.replace(form, "")  # a download may have lost the tags
        row[column] = cell.rstrip() + "".join(map(_as_paragraph, paragraphs))

    def advice(self) -> list[str]:
        """How to upload, so that Moodle skips no row."""
        lines = [
            *self.notes,
            "Upload the grades before any zip. Moodle skips a row that has changed since the "
            "download: for those, download the worksheet again, and export that.",
        ]
        if self.digest in self.exported.worksheets:
            lines.append(
                "This worksheet has been exported before. If you uploaded that copy, Moodle will "
                "skip its rows as out of date: download the worksheet again, and export that."
            )
        if "feedback comments" not in self.columns:
            lines.append("No comments were written: the worksheet has no column for them.")
        if self.table.delimiter == ";":
            lines.append("The copy keeps the semicolons: choose that separator when you upload it.")
        return lines

    def remember(self, copy: GradeFile) -> None:
        """The copy has the dates of the worksheet, so it goes out of date with it."""
        self.exported.worksheets = sorted({*self.exported.worksheets, self.digest, _digest(copy)})
        write_json(self.file, asdict(self.exported))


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
