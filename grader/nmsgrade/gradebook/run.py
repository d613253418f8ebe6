"""`nmsgrade run`: from what a class handed in to scores in the gradebook."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tqdm import tqdm

from nmsgrade.authoring.lessons import SOLUTIONS
from nmsgrade.errors import Refusal
from nmsgrade.files import write_json
from nmsgrade.gradebook import course, database, merging, removing
from nmsgrade.gradebook.migration import migrate
from nmsgrade.gradebook.roster import Roster
from nmsgrade.intake.course_assignment import KEPT, Assignment, results_folder
from nmsgrade.intake.layouts import roster
from nmsgrade.intake.students import Submission, refuse_unfit_ids
from nmsgrade.judging import results
from nmsgrade.judging.pool import grade_students
from nmsgrade.judging.results import Result
from nmsgrade.judging.student import SubmissionStatus, is_stored
from nmslab.notebooks.reading import Unreadable, read

LEAD = 10  # so many more students with this assignment than with another, and a zip is accepted


@contextmanager
def graded(
    name: str,
    handed_in: Path,
    directory: Path,
    confined: bool = True,
    jobs: int | None = None,
    student: str = "*",
) -> Iterator[str]:
    """Grade whatever has changed since the last run. Gives a summary, and keeps any run waiting."""
    if not handed_in.exists():
        raise Refusal(f"{handed_in} does not exist.")
    course.init(directory, only=name)
    migrate(directory)
    assignment = course.load(directory, name)
    everyone = roster(handed_in, name, list(assignment.lessons))
    submissions, names = merging.chosen(everyone, student, handed_in, assignment)
    _refuse_another_assignment(submissions, handed_in, assignment)
    with results.lock(assignment.kept):
        left_out = {one.student for one in submissions} & removing.set_aside_ids(assignment)
        submissions = [one for one in submissions if one.student not in left_out]
        statuses = grade(submissions, names, directory, assignment, confined, jobs, handed_in)
        yield "\n".join(_summary(statuses, submissions, left_out))


def grade(
    submissions: list[Submission],
    names: dict[str, str],
    directory: Path,
    assignment: Assignment,
    confined: bool,
    jobs: int | None = None,
    handed_in: Path | None = None,
) -> list[SubmissionStatus]:
    """Merge the ids in `names`, grade, and enter it all in the gradebook. Hold the lock."""
    private = [path.resolve() for path in (directory, handed_in or directory, SOLUTIONS)]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    ids = [*Roster(assignment.results).work, *names.values(), *(s.student for s in submissions)]
    refuse_unfit_ids(ids, results.ignores_case(assignment.kept))
    follow_source(directory, assignment)
    present = {one.student for one in submissions}
    merged = [one for one in merging.begin(names, assignment) if one.student not in present]
    submissions, statuses = submissions + merged, []
    for batch in _batches(submissions + _reweighted(submissions, assignment)):
        grading = grade_students(batch, assignment, confined, private, jobs or cores or 1)
        statuses += tqdm(grading, assignment.name, len(batch), unit="student", mininterval=0.5)
    with database.opened(directory) as book:
        merging.finish(book, assignment)
    settle(directory, assignment)
    return statuses


def settle(directory: Path, assignment: Assignment) -> None:
    """Let the gradebook follow the kept results and the class's arrangements. Hold the lock."""
    with database.opened(directory) as book:
        removing.follow(Roster(assignment.results), book, assignment)
        database.enter_scores(book, assignment)
        removing.return_marks(book, assignment)
        database.enter_class(book, directory, assignment.name, Roster(assignment.results))


@contextmanager
def up_to_date(directory: Path, name: str) -> Iterator[None]:
    """Put an assignment's grades on the scale that source/ has now, and keep any run waiting."""
    kept = results_folder(directory, name) / KEPT
    if not kept.is_dir():
        raise database.nothing_graded(directory, name)
    migrate(directory)
    with results.lock(kept):
        assignment = course.load(directory, name)
        follow_source(directory, assignment)
        for result in results.load_all(kept):
            if _points(result) != assignment.points:
                _show_new_points(result, assignment)
        settle(directory, assignment)
        yield


def follow_source(directory: Path, assignment: Assignment) -> None:
    """Let the gradebook follow the instructor's edits of source/."""
    with database.opened(directory) as book:
        current = database.is_current(book, assignment)
    if not current:
        course.release(directory, assignment.name)


def _points(result: Result) -> dict[tuple[str, str], float]:
    return {
        (answer.lesson, answer.cell): answer.points for answer in result.answers if answer.points
    }


def _show_new_points(result: Result, assignment: Assignment) -> None:
    """Formgrader shows the marker the points in the student's notebook, not the gradebook's."""
    if unscored := assignment.points.keys() - {(a.lesson, a.cell) for a in result.answers}:
        raise Refusal(
            f"{min(unscored)[1]} had no points when {result.student} was graded. "
            "Use `nmsgrade run`, with the course directory as the submissions."
        )
    folder = assignment.folder(assignment.autograded, result.student)
    for path in filter(Path.is_file, (folder / f"{name}.ipynb" for name in assignment.lessons)):
        notebook = json.loads(path.read_bytes())
        for graded in (cell["metadata"].get("nbgrader", {}) for cell in notebook["cells"]):
            if "points" in graded:
                graded["points"] = assignment.points.get((path.stem, graded["grade_id"]), 0)
        write_json(path, notebook)


def _reweighted(submissions: list[Submission], assignment: Assignment) -> list[Submission]:
    """The rest of the class, if it was graded with other points than source/ has now."""
    present = {one.student for one in submissions}
    folders = {
        result.student: assignment.folder(assignment.submitted, result.student)
        for result in results.load_all(assignment.kept)
        if result.student not in present and _points(result) != assignment.points
    }
    return [
        Submission(student, student, folder)
        for student, folder in folders.items()
        if folder.is_dir() or assignment.history(student).is_dir()
    ]


def _batches(submissions: list[Submission]) -> list[list[Submission]]:
    """Two hand-ins that were given one name must not be graded at the same time."""
    batches: dict[int, list[Submission]] = {}
    seen: Counter[str] = Counter()
    for one in submissions:
        seen[one.student] += 1
        batches.setdefault(seen[one.student], []).append(one)
    return list(batches.values())


def _refuse_another_assignment(
    submissions: list[Submission], handed_in: Path, assignment: Assignment
) -> None:
    """A few students upload the wrong work. If most did, it is the wrong download."""
    votes: Counter[str] = Counter()
    for one in submissions:
        if is_stored(one, assignment) or votes[assignment.name] >= votes.total() / 2 + LEAD / 2:
            return
        found = set()
        for data in (
            data for attempt in one.read().attempts for data in attempt.notebooks.values()
        ):
            with suppress(Unreadable):
                found.add((assignment.recognise(read(data)) or "").partition("/")[0])
        votes.update([assignment.name] if assignment.name in found else sorted(found - {""}))
    for other, count in votes.most_common(1):
        if count > votes[assignment.name]:
            raise Refusal(
                f"{handed_in} holds work on {other}, and not on {assignment.name}. "
                "Nothing has been changed."
            )


def _summary(
    statuses: list[SubmissionStatus], submissions: list[Submission], left_out: set[str]
) -> Iterator[str]:
    graded = sum(status.graded for status in statuses)
    yield f"Graded {graded}; {len(statuses) - graded} unchanged since the last run."
    lists = {
        "Newer work replaced earlier work": [one.student for one in statuses if one.replaced],
        "Passed over, because newer work counts": [
            one.student for one in statuses if one.passed_over
        ],
        "No answer could be read, so earlier work counts": [
            one.student for one in statuses if one.no_lesson
        ],
        "No student is named; run each file alone with --student ID": [
            f"{one.origin.name} is {one.student}" for one in submissions if one.nameless
        ],
        "Not graded, because they are removed or have a team's grade": list(left_out),
    }
    for title, students in lists.items():
        if students:
            yield f"{title}: {', '.join(sorted(students))}."
