"""Grade many students at once: a judging process on each core, each with a launcher of workers."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from multiprocessing.util import Finalize
from pathlib import Path
from tempfile import TemporaryDirectory

from nmsgrade.errors import Refusal
from nmsgrade.intake.course_assignment import Assignment
from nmsgrade.intake.students import Submission
from nmsgrade.judging.launcher import new_launcher
from nmsgrade.judging.preflight import preflight
from nmsgrade.judging.student import SubmissionStatus, grade_student
from nmslab.notebooks.running.worker import Launcher

MOST_JOBS = 61  # a pool on Windows refuses more


def grade_students(
    submissions: Sequence[Submission],
    assignment: Assignment,
    confined: bool,
    private: Sequence[Path],
    jobs: int,
) -> Iterator[SubmissionStatus]:
    """For each student as they finish, what became of their work."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with TemporaryDirectory(prefix="nmsgrade-") as scratch:
        # In a file, since Python waits for ever to hand this much to a process that has died.
        (job := Path(scratch, "job")).write_bytes(pickle.dumps((assignment, confined, private)))
        count = max(min(jobs, len(submissions), MOST_JOBS), 1)
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start)
        try:
            for done in as_completed([pool.submit(_grade, one, job) for one in submissions]):
                yield done.result()
        except BrokenProcessPool:
            raise Refusal(
                "A grading process died, perhaps for lack of memory. No work is lost: "
                "run the command again, with fewer --jobs if it happens again."
            ) from None
        finally:
            pool.shutdown(cancel_futures=True)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    """End when the run is killed. The launcher then sees its line close, and ends its worker."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@cache
def _set_up(job: Path) -> tuple[Assignment, Launcher]:
    """Once in each judging process."""
    assignment, confined, private = pickle.loads(job.read_bytes())
    launcher = new_launcher(confined, [*private, job.parent])
    Finalize(None, launcher.close, exitpriority=0)
    preflight(assignment, launcher)
    return assignment, launcher


def _grade(submission: Submission, job: Path) -> SubmissionStatus:
    return grade_student(submission, *_set_up(job))
