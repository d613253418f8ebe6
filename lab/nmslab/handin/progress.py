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
    cell: str  # the test's grade_id
    verdict: Verdict
    points: float

    @property
    def earned(self) -> float:
        return self.verdict.earned(self.points)


def standings(plan: Plan, folder: Path) -> list[Standing]:
    """How each visible test stands. When a step takes the process down, the rest runs again: a
    cell keeps only its definitions, and after a second time nothing."""
    steps = [s for s in plan.steps if isinstance(s, Run) or not s.cell.id.startswith("marks_")]
    waiting = dict(enumerate(steps))
    results: dict[int, Verdict | str] = {}
    while (stuck := _run_apart(waiting, folder, results)) is not None:
        results[stuck] = "it never ended, or it ended the kernel"
        if isinstance(step := waiting[stuck], Run) and step.source:
            waiting[stuck] = step.tamed()
        else:
            del waiting[stuck]
    return best_standings(steps, [results[number] for number in range(len(steps))])


def best_standings(steps: Sequence[Run | Test], results: Sequence[Verdict | str]) -> list[Standing]:
    """The best result of each test, given what each step came to."""
    best: dict[str, Standing] = {}
    troubles: dict[str, str] = {}
    for step, result in zip(steps, results, strict=True):
        if isinstance(step, Run):
            troubles[step.answer] = str(result) or troubles.get(step.answer, "")
            continue
        name, verdict = step.cell.grade_id, verdict_of(result, troubles.get(step.answer, ""))
        declared = name == f"check_{step.answer}" and step.answer in check.IDS
        points = getattr(check, step.answer).points if declared else step.cell.points or 0
        standing, earlier = Standing(step.answer, name, verdict, points), best.get(name)
        if not earlier or earlier.verdict.state == "open" or standing.earned > earlier.earned:
            best[name] = standing
    return list(best.values())


def verdict_of(result: Verdict | str, cell_trouble: str) -> Verdict:
    """A test's verdict, or one for what it raised, with what went wrong in the answer's cell."""
    if isinstance(result, Verdict):
        verdict = result
    elif result.startswith("NotImplementedError"):
        return Verdict("open", "the answer is not written yet")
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
    wanted: dict[int, Run | Test], folder: Path, results: dict[int, Verdict | str]
) -> int | None:
    """Fill in `results`. Returns the step at which the process died or hung, if it did."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_run_here, args=(list(wanted.values()), folder, sender))
    process.start()
    sender.close()
    try:
        for number, step in wanted.items():
            try:
                if not receiver.poll(PATIENCE if isinstance(step, Run) else 3 * PATIENCE):
                    return number
                results.setdefault(number, receiver.recv())
            except (EOFError, OSError):
                return number
        return None
    finally:
        process.kill()
        process.join()


def _run_here(steps: Sequence[Run | Test], folder: Path, sender: Connection) -> None:
    from nmslab.handin.shell import TEST_SECONDS, Shell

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
            trouble = shell.run(step.cell.source, TEST_SECONDS)
            sender.send(verdicts[0] if verdicts and step.cell.points == 0 else trouble)
