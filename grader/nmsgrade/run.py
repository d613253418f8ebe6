"""`nmsgrade run`: from what a class handed in to grades, feedback and the class report."""

import os
from pathlib import Path

from filelock import FileLock
from tqdm import tqdm

from nmsgrade import course, gradebook, intake
from nmsgrade.assignment import Assignment
from nmsgrade.errors import Refusal
from nmsgrade.lessons import SOLUTIONS
from nmsgrade.pool import mark_all
from nmsgrade.publish import publish


def run(
    name: str,
    handed_in: Path,
    directory: Path,
    confined: bool = True,
    jobs: int | None = None,
    student: str = "*",
) -> str:
    """Grade whatever has changed since the last run, publish, and return a summary."""
    if not handed_in.exists():
        raise Refusal(f"{handed_in} does not exist.")
    course.init(directory, only=name)
    assignment = course.load(directory, name)
    everyone = intake.roster(handed_in, name, list(assignment.lessons))
    submissions = [one for one in everyone if student in ("*", one.student)]
    if not submissions:
        raise Refusal(f"{handed_in} has no work by {student}.")
    private = [path.resolve() for path in (directory, handed_in, SOLUTIONS)]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    assignment.kept.mkdir(parents=True, exist_ok=True)
    with FileLock(assignment.kept / ".lock"):  # a second run waits its turn
        _bring_up_to_date(directory, assignment)
        marking = mark_all(submissions, assignment, confined, private, jobs or cores or 1)
        graded = sum(tqdm(marking, name, len(submissions), unit="student", mininterval=0.5))
        with gradebook.opened(directory) as book:
            gradebook.enter(book, assignment)
        summary = publish(directory, name)
    return f"Graded {graded}; {len(submissions) - graded} unchanged since the last run.\n{summary}"


def _bring_up_to_date(directory: Path, assignment: Assignment) -> None:
    """Let the gradebook follow the instructor's edits of source/."""
    with gradebook.opened(directory) as book:
        current = gradebook.is_current(book, assignment)
    if not current:
        course.release(directory, assignment.name)
