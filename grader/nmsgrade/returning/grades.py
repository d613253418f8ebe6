"""grades.csv: a row for each student, and a column for each answer."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from nmsgrade.judging.results import Answer, Result
from nmsgrade.returning.files import write_published
from nmslab.text import numbers
from nmslab.text.tables import inert

ABSENT = "missing: nothing was handed in"


def write_grades(results: Sequence[Result], path: Path, absent: Sequence[str] = ()) -> None:
    """Write grades.csv. Excel takes the file for UTF-8 only if it starts with a byte-order mark."""
    ids = list(dict.fromkeys(answer.id for result in results for answer in result.answers))
    text = io.StringIO()
    table = csv.writer(text)
    header = ["student", "status", "score", "max_score", *map(inert, ids)]
    rows = {
        result.student: [result.status, number(result.score), number(result.max_score)]
        + [_cell([answer for answer in result.answers if answer.id == id_]) for id_ in ids]
        for result in results
    }
    if any(result.penalty for result in results):
        header.append("late_penalty")
        for result in results:
            rows[result.student].append(number(result.penalty))
    most = number(max((result.max_score for result in results), default=None))
    rows |= {student: [ABSENT, "", most] + [""] * (len(header) - 4) for student in absent}
    table.writerow(header)
    table.writerows([inert(student), *rows[student]] for student in sorted(rows, key=str.casefold))
    write_published(path, text.getvalue(), "utf-8-sig")


def _cell(answers: Sequence[Answer]) -> str:
    unmarked = [answer for answer in answers if answer.score is None]
    if unmarked or not answers:
        return "pending" if any(answer.written and answer.source for answer in unmarked) else ""
    return number(sum(answer.score or 0 for answer in answers))


def number(points: float | None) -> str:
    """Points to two decimals at most, and nothing for none."""
    return "" if points is None else numbers.number(round(points, 2))
