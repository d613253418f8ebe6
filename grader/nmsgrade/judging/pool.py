"""Grade many students at once: a judging process on each core, each with a launcher of workers."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from functools import cache
from multiprocessing.util import Finalize
from pathlib import Path
from tempfile import TemporaryDirectory

from nmsgrade.errors import Refusal
from nmsgrade.intake.course_assignment import Assignment
from nmsgrade.intake.history import HandIn
from nmsgrade.judging.launcher import new_launcher
from nmsgrade.judging.preflight import preflight
from nmsgrade.judging.student import judge_student
from nmslab.notebooks.running.worker import Launcher

MOST_JOBS = 61  # a pool on Windows refuses more


def judge_students(
    work: Mapping[str, Sequence[HandIn]],
    assignment: Assignment,
    confined: bool,
    private: Sequence[Path],
    jobs: int | None,
    retry: bool,
) -> Iterator[tuple[str, bool]]:
    """Judge the students. Yields each one who is done, and whether any lesson had to be judged."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with TemporaryDirectory(prefix="nmsgrade-") as scratch:
        # The job goes in a file. With so much data in a pipe, Python would wait for ever if the
        # other process died.
        (job := Path(scratch, "job")).write_bytes(pickle.dumps((assignment, confined, private)))
        count = max(min(jobs or cores or 1, len(work), MOST_JOBS), 1)
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start)
        try:
            students = {pool.submit(_judge, id_, own, job, retry): id_ for id_, own in work.items()}
            for done in as_completed(students):
                yield students[done], done.result()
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
    """End this process when its parent dies. The launcher then ends its worker."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@cache
def _read(job: Path) -> tuple[Assignment, bool, Sequence[Path]]:
    return pickle.loads(job.read_bytes())


@cache
def _launcher(job: Path) -> Launcher:
    """This process's launcher. It is made when the process first has code to run."""
    assignment, confined, private = _read(job)
    launcher = new_launcher(confined, [*private, job.parent])
    Finalize(None, launcher.close, exitpriority=0)
    preflight(assignment, launcher)
    return launcher


def _judge(student: str, hand_ins: Sequence[HandIn], job: Path, retry: bool) -> bool:
    with ExitStack() as cleanup:

        @cache
        def launcher() -> Launcher:
            cleanup.enter_context(_launcher(job).one_learner())
            return _launcher(job)

        return judge_student(student, hand_ins, _read(job)[0], launcher, retry)
