"""What grading produces: grades.csv, a feedback page for each student, and the class report."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from nmsgrade.errors import Refusal
from nmsgrade.gradebook import lateness
from nmsgrade.gradebook.database import marked_class
from nmsgrade.gradebook.run import up_to_date
from nmsgrade.intake.course_assignment import results_folder
from nmsgrade.judging.results import graded_assignments
from nmsgrade.returning import statistics
from nmsgrade.returning.concerns import ABSENT, concerns
from nmsgrade.returning.files import write_published
from nmsgrade.returning.grades import write_grades
from nmsgrade.returning.pages import render
from nmsgrade.returning.sources import read_sources


def report(directory: Path, assignment: str) -> str:
    """Publish again without grading, and return a summary."""
    with up_to_date(directory, assignment):
        return publish(directory, assignment)


def publish_all(directory: Path) -> Iterator[str]:
    """A summary for each graded assignment. One open spreadsheet does not hold up the others."""
    refusals = []
    for assignment in graded_assignments(directory):
        try:
            yield report(directory, assignment)
        except Refusal as refusal:
            refusals.append(str(refusal))
    if refusals:
        raise Refusal("\n".join(refusals))


def publish(directory: Path, assignment: str) -> str:
    """Write the results from the gradebook as it is now, and return a summary."""
    roster, folder = marked_class(directory, assignment), results_folder(directory, assignment)
    results, graded = roster.hand_ins, roster.graded()  # a team's work is one hand-in
    write_grades(graded, folder / "grades.csv", roster.absent)
    sources = read_sources(directory, assignment)
    shared = {"assignment": assignment, "titles": sources.titles}
    (folder / "feedback").mkdir(exist_ok=True)
    readers = {result.student: result for result in results + graded}
    for path in (folder / "feedback").glob("*.html"):
        if path.stem not in readers:
            path.unlink()
    for result in readers.values():
        page = render("feedback", result=result, **shared)
        write_published(folder / "feedback" / f"{result.student}.html", page)
    states = Counter(result.state for result in results)
    found = concerns(results, sources, roster.absent)
    page = render(
        "report",
        results=results,
        states=states,
        concerns=found,
        spread=statistics.spread(results),
        exercises=statistics.by_exercise(results),
        rubrics=sources.rubrics,
        **shared,
    )
    write_published(folder / "report.html", page)

    lines = [
        f"{assignment}: {states['graded']} fully graded, {states['pending']} pending, "
        f"{states['unreadable']} unreadable."
    ]
    if waiting := sum(len(result.pending) for result in results):
        lines.append(f"Written answers to mark: {waiting}. Use `nmsgrade review`.")
    if members := sum(bool(result.team) for result in graded):
        lines.append(f"Students who have their team's grade: {members}.")
    if roster.removed:
        lines.append(f"Removed: {', '.join(sorted(roster.removed))}.")
    for concern in found:
        if concern.title in (ABSENT, lateness.REPLACED, lateness.NEWER):
            lines.append(f"{concern.title}: {', '.join(concern.students)}.")
        elif concern.title == lateness.UNKNOWN:
            lines.append(f"{concern.title}: {concern.count}. {concern.advice}")
    if found:
        kinds = "; ".join(f"{concern.title.lower()} ({concern.count})" for concern in found)
        lines.append(f"Needs a look: {kinds}.")
    return "\n".join([*lines, f"See report.html, grades.csv and feedback/ in {folder}"])
