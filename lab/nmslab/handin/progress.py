"""Run a notebook's visible checks in a process of their own, and say how each answer stands."""

import multiprocessing
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path

from nmslab import check
from nmslab.check.exercise import Exercise, listeners
from nmslab.check.verdict import Verdict, right, wrong
from nmslab.handin.plan import Plan, Run, Test

PATIENCE = 30  # seconds without a sign of life; the shell stops a busy cell well before that


@dataclass(frozen=True)
class Standing:
    """How one answer stands on its visible test."""

    answer: str
    verdict: Verdict
    points: float

    @property
    def earned(self) -> float:
        return round(self.points * self.verdict.share, 2)


def standings(plan: Plan, folder: Path) -> list[Standing]:
    """The best result of each visible test. A cell that takes the process down is left out, and
    the rest runs again."""
    steps = [s for s in plan.steps if isinstance(s, Run) or not s.cell.id.startswith("marks_")]
    results: dict[int, Verdict | str] = {}
    fatal: set[int] = set()
    while (stuck := _run_apart(steps, fatal, folder, results)) is not None:
        fatal.add(stuck)
    best: dict[str, Standing] = {}
    troubles: dict[str, str] = {}
    for number, step in enumerate(steps):
        result = "it never ended, or ended the kernel" if number in fatal else results[number]
        if isinstance(step, Run):
            troubles[step.answer] = str(result) or troubles.get(step.answer, "")
            continue
        declared = step.cell.grade_id.startswith("check_")
        points = getattr(check, step.answer).points if declared else step.cell.points or 0
        standing = Standing(step.answer, verdict_of(result, troubles.get(step.answer, "")), points)
        earlier = best.get(step.cell.grade_id)
        if not earlier or earlier.verdict.state == "open" or standing.earned > earlier.earned:
            best[step.cell.grade_id] = standing
    return list(best.values())


def verdict_of(result: Verdict | str, cell_trouble: str) -> Verdict:
    """A test's verdict, or one for what it raised, with what went wrong in the answer's cell."""
    if isinstance(result, Verdict):
        verdict = result
    else:
        failed = replace(wrong("its test fails"), listings=(("The test says:", result),))
        verdict = failed if result else right("its test passes")
    if not cell_trouble or verdict.state == "right" or "NotImplementedError" in cell_trouble:
        return verdict
    listing = ("The answer's cell did not run to its end:", cell_trouble)
    if verdict.state == "open" or isinstance(result, str):
        return replace(wrong("its cell fails"), listings=(listing,))
    return replace(verdict, listings=(listing, *verdict.listings))


def _run_apart(
    steps: Sequence[Run | Test], skipped: set[int], folder: Path, results: dict[int, Verdict | str]
) -> int | None:
    """Fill in `results`. Returns the step at which the process died or hung, if it did."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    wanted = {number: step for number, step in enumerate(steps) if number not in skipped}
    process = context.Process(target=_run_here, args=(list(wanted.values()), folder, sender))
    process.start()
    sender.close()
    try:
        for number in wanted:
            try:
                if not receiver.poll(PATIENCE):
                    return number
                results[number] = receiver.recv()
            except (EOFError, OSError):
                return number
        return None
    finally:
        process.kill()
        process.join()


def _run_here(steps: Sequence[Run | Test], folder: Path, sender: Connection) -> None:
    from nmslab.handin.shell import Shell

    verdicts: list[Verdict] = []

    def listen(exercise: Exercise, verdict: Verdict) -> None:
        verdicts.append(verdict)

    shell = Shell.start()
    listeners.append(listen)
    with chdir(folder):
        for step in steps:
            if isinstance(step, Run):
                sender.send(shell.run(step.source))
                continue
            verdicts.clear()
            shell.user_ns["check"] = check
            shell.user_ns.setdefault(step.answer, ...)
            trouble = shell.run(step.cell.source)
            sender.send(verdicts[0] if verdicts and step.cell.points == 0 else trouble)
