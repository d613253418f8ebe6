"""`nmsgrade export`: the grades in a copy of the LMS's own file, and the feedback in a zip."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nmsgrade.errors import Refusal
from nmsgrade.intake import grade_file
from nmsgrade.intake.course_assignment import results_folder
from nmsgrade.intake.grade_file import GradeFile, Row
from nmsgrade.intake.names import Names, folded, may_be_one
from nmsgrade.judging.results import Result
from nmsgrade.returning import columns
from nmsgrade.returning.feedback_zip import write_feedback
from nmsgrade.returning.grades import number
from nmsgrade.returning.worksheet import WorksheetCopy
from nmslab.text.tables import first_few


@dataclass(frozen=True)
class ExportOptions:
    """The command's options, which settle what a file leaves open."""

    column: str | None = None
    maximum: float | None = None
    match: str | None = None
    skip: Sequence[str] = ()
    encoding: str | None = None
    partial: bool = False
    trust_ids: bool = False


def export(
    results: list[Result],
    directory: Path,
    assignment: str,
    source: Path,
    out: Path | None,
    options: ExportOptions,
) -> str:
    """Write both uploads, and return what the instructor needs to know about them."""
    out = out or source.with_name(f"{source.stem}-graded.csv")
    archive = out.with_name(f"{out.stem.removesuffix('-graded')}-feedback.zip")
    if any(path.exists() and path.samefile(source) for path in (out, archive)):
        raise Refusal(f"--out would overwrite {source}. Give it another name.")
    if unknown := set(options.skip) - {result.student for result in results}:
        raise Refusal(f"--skip names no graded student: {', '.join(sorted(unknown))}.")
    table = grade_file.of_an_lms(grade_file.text_of(source, options.encoding))
    if not table:
        raise Refusal(
            f"{source} is neither Moodle's grading worksheet (Identifier, Grade, ...) nor Canvas's "
            "gradebook (Student, ID, ...), or a quote in it is not closed. A list of students "
            "cannot take grades: download one of those, or use grades.csv."
        )
    worksheet = None
    if table.lms == "moodle":
        worksheet = WorksheetCopy(table, results_folder(directory, assignment))
    column = columns.of_grades(table, worksheet, assignment, options.column)
    stated = columns.stated_maximum(table, worksheet, column)
    maximum = grade_file.number(stated) if options.maximum is None else options.maximum
    if not maximum or not 0 < maximum < math.inf:
        raise Refusal(f"The maximum of {table.rows[0][column]!r} is unclear. Give it with --max.")
    results = [result for result in results if result.student not in options.skip]
    pairs = _pairs(results, table, worksheet, options)
    if not pairs or _is_another_worksheet(results, table, pairs, options):
        raise Refusal(
            f"No graded student is in {source}. Check that it is this assignment's file, "
            "or name the column that holds the students' ids with --match."
        )
    comma = any(re.fullmatch(r"\d+,\d+", c) for c in (stated, *(r[column] for r in table.rows)))
    notes, written, waiting = [], [], []
    for result, row in pairs:
        locked = worksheet and worksheet.is_locked(row) and "the grade is locked in Moodle"
        if why := locked or _held_back(result, row[column]):
            notes.append(f"Left as it was: {result.student} ({why})")
            continue
        if result.pending and not options.partial:
            waiting.append(result.student)
            continue
        earned = round((result.score or 0) * maximum / result.max_score, 2)
        grade = min(earned, maximum) if worksheet else earned  # Moodle would skip the row
        remarks = _remarks(result, row, worksheet) | {
            f"Above the maximum, entered as {grade:g}": earned > maximum,
            f"Replaced {row[column]} by {grade:g}": bool(row[column].strip())
            and grade_file.number(row[column]) != grade,
        }
        notes += [f"{remark}: {result.student}" for remark, applies in remarks.items() if applies]
        row[column] = f"{grade:.2f}".replace(".", "," if comma else ".")
        if worksheet:
            worksheet.comment(row, result)
            worksheet.date(row)
        written.append((result, row))
    copy = columns.only(table, [row for _, row in written], column)
    data = columns.encoded(copy)
    out.write_bytes(data)
    title = table.rows[0][column]
    lines = [f"Wrote {len(written)} of {len(table.students)} grades to {title!r} in {out}."]
    if worksheet and worksheet.may_be_of_groups(results):
        archive.unlink(missing_ok=True)
        lines.append(
            "No feedback zip: in a group assignment, Moodle may take a student's number for a "
            "group's. Attach each page in feedback/ by hand."
        )
    else:
        addressed = {table.id_of(row): result for result, row in written}
        lines += write_feedback(addressed, table.lms, directory, assignment, archive)
    for own in sorted({result.max_score for result, _ in pairs} - {maximum}):
        lines.append(f"Scaled from {own:g} points to the LMS's maximum of {maximum:g}.")
    if waiting:
        lines.append(
            f"Left as it was, with written answers pending ({len(waiting)}): "
            f"{first_few(waiting)}. --partial exports the points so far."
        )
    lines += sorted(notes) + _one_sided(results, table, pairs)
    if data.decode(errors="ignore").encode() != data:
        lines.append("The file is not UTF-8, nor is the copy. --encoding cp1250, say, converts it.")
    if worksheet:
        lines += worksheet.advice()
        if written:
            worksheet.remember(copy)
    elif any(result.penalty for result, _ in written):
        lines.append("Turn off Canvas's own late policy, or late work loses points twice.")
    return "\n".join(lines).encode(errors="replace").decode()


def _is_another_worksheet(
    results: list[Result],
    table: GradeFile,
    pairs: list[tuple[Result, Row]],
    options: ExportOptions,
) -> bool:
    """Moodle numbers the students anew for each assignment, but mailed work fits by its name."""
    numbered = {r.student for r in results if r.lms == table.lms == "moodle" and r.lms_id}
    if options.match or not numbered or any(result.team for result in results):
        return False
    return numbered.isdisjoint(result.student for result, _ in pairs)


def _held_back(result: Result, cell: str) -> str:
    if result.score is None:
        return result.status
    if not result.max_score:
        return "the assignment carries no points"
    return "excused in the LMS" if folded(cell) == "ex" else ""


def _remarks(result: Result, row: Row, worksheet: WorksheetCopy | None) -> dict[str, bool]:
    """Each remark, and whether it applies."""
    lateness = worksheet.lateness(row) if worksheet else ""
    late = f"Late (Moodle says {lateness!r})" if lateness else "Late"
    deducted = (
        f"{number(result.penalty)} of {result.max_score:g} points" if result.penalty else "nothing"
    )
    return {
        "Points so far": bool(result.pending),
        f"{late}, with {deducted} deducted": bool(result.late or result.penalty or lateness),
        "Marked before an answer changed": any(answer.changed for answer in result.answers),
    } | (worksheet.remarks(row) if worksheet else {})


def _one_sided(
    results: list[Result], table: GradeFile, pairs: list[tuple[Result, Row]]
) -> list[str]:
    students, ids = {r.student for r, _ in pairs}, {table.id_of(row) for _, row in pairs}
    lines = [f"Not in the LMS's file: {r.student}" for r in results if r.student not in students]
    absent = [row for row in table.students if table.id_of(row) not in ids]
    return lines + [f"No graded work: {_who(row)}" for row in absent]


def _pairs(
    results: list[Result], table: GradeFile, worksheet: WorksheetCopy | None, options: ExportOptions
) -> list[tuple[Result, Row]]:
    """Each result with its one row: by the LMS's id, or else by a login, an address or a name."""
    people = columns.of_people(table, worksheet, options.match)
    by_id: dict[str, list[Row]] = {}
    by_name = Names((row, [row[column] for column in people]) for row in table.students)
    for row in table.students:
        by_id.setdefault(table.id_of(row), []).append(row)
    pairs: dict[str, tuple[Result, Row]] = {}
    for result in results:
        has_id = result.lms == table.lms and result.lms_id and not options.match
        name = result.name or result.student
        rows = by_id.get(result.lms_id, []) if has_id else by_name.fitting(name)
        if len(rows) > 1:
            raise Refusal(
                f"{result.student} fits several rows: {'; '.join(map(_who, rows))}. Name the "
                "column that tells them apart with --match, or leave the student out with --skip."
            )
        for row in rows:
            if has_id and worksheet and not options.trust_ids:
                _check_name(result, row, worksheet.name(row))
            other, _ = pairs.setdefault(table.id_of(row), (result, row))
            if other is not result:
                raise Refusal(
                    f"{other.student} and {result.student} both fit {_who(row)}. "
                    "Leave one out with --skip."
                )
    return list(pairs.values())


def _check_name(result: Result, row: Row, name: str) -> None:
    if not may_be_one(result.name, name):
        raise Refusal(
            f"{result.student} has the id of {_who(row)}, but another name. If it is the "
            "same person, give --trust-ids. If it is a team, use `nmsgrade roster` and "
            "`nmsgrade team`, or leave it out with --skip."
        )


def _who(row: Row) -> str:
    return " / ".join(" ".join(cell.split()) for cell in row[:2])
