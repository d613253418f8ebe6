"""The file of `nbgrader export`, with nbgrader's columns and our scores.

nbgrader would give 0 to unreadable work and to a team's members, and would not quote a comma.
"""

import csv
from collections.abc import Iterator
from pathlib import Path

from nbgrader import api
from nbgrader.plugins import ExportPlugin

from nmsgrade.gradebook.grades import as_they_stand
from nmsgrade.intake.history import graded_assignments

Cells = dict[str, object]  # by column; a missing one stays empty
COLUMNS = [
    "assignment",
    "duedate",
    "timestamp",
    "student_id",
    "last_name",
    "first_name",
    "email",
    "raw_score",
    "late_submission_penalty",
    "score",
    "max_score",
]


def write(plugin: ExportPlugin, book: api.Gradebook, directory: Path) -> None:
    """Write the file that the plugin's options ask for, in the local encoding as nbgrader does."""
    rows = list(_rows(plugin, book, directory))
    path = plugin.to or "grades.csv"
    plugin.log.info("Exporting grades to %s", path)
    with open(path, "w", encoding="locale") as file:
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def _rows(plugin: ExportPlugin, book: api.Gradebook, directory: Path) -> Iterator[Cells]:
    students = [one for one in book.students if _is_chosen(one.id, plugin.student)]
    for assignment in book.assignments:
        if not _is_chosen(assignment.name, plugin.assignment):
            continue
        ours = _our_scores(directory, assignment.name)
        submissions = {one.student_id: one for one in assignment.submissions}
        for student in students:
            submission = submissions.get(student.id)
            scores = ours[student.id] if student.id in ours else _nbgraders_scores(submission)
            yield {
                "assignment": assignment.name,
                "duedate": assignment.duedate,
                "timestamp": submission.timestamp if submission else None,
                "student_id": student.id,
                "last_name": student.last_name,
                "first_name": student.first_name,
                "email": student.email,
                "max_score": assignment.max_score,
                **scores,
            }


def _is_chosen(name: str, chosen: list[object]) -> bool:
    """An empty option chooses everything. An id in an option may have been read as a number."""
    return not chosen or name in map(str, chosen)


def _our_scores(directory: Path, assignment: str) -> dict[str, Cells]:
    """The scores of our own grades.csv, by student."""
    if assignment not in graded_assignments(directory):
        return {}
    scores: dict[str, Cells] = {}
    for result in as_they_stand(directory, assignment).of_students:
        if result.score is None:
            scores[result.student] = {}
        else:
            points = result.score + result.penalty, result.penalty, result.score
            scores[result.student] = _score_cells(*(round(float(one), 2) for one in points))
    return scores


def _nbgraders_scores(submission: api.SubmittedAssignment | None) -> Cells:
    """For a student who handed in nothing, or whose work nmsgrade has not graded."""
    if submission is None:
        return _score_cells(0.0, 0.0, 0.0)
    penalty = submission.late_submission_penalty
    return _score_cells(submission.score, penalty, max(0.0, submission.score - penalty))


def _score_cells(earned: float, penalty: float, score: float) -> Cells:
    return {"raw_score": earned, "late_submission_penalty": penalty, "score": score}
