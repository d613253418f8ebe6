"""Race a learner's function against the reference, on ever larger inputs."""

import sys
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any

from nmslab import check
from nmslab.contracts.calling import Outcome, call

SIZES = (10, 100, 1000, 4000, 16_000)


def race(
    answer: Callable[..., Any],
    sizes: Sequence[int] = SIZES,
    seconds: float = 1.0,
    name: str = "nms",
) -> str:
    """A table of both times, up to the answer's first wrong or slow run."""
    exercise = getattr(check, name)
    contract, verdict = exercise.contract, exercise.judge(answer)
    if verdict.state == "open":
        return f"No race yet. Put your own `{name}` into this notebook, and run its cell first."
    if verdict.state != "right":
        return f"No race until `check.{name}({name})` passes.\n{verdict}"
    lines = [f"{next(iter(exercise.cases.example)):>7}{'nmslab':>12}{'yours':>12}"]
    for size in sizes:
        args = contract.arguments(exercise.large_case(size))
        expected, (_, our_time) = contract.expected(args), _timed(contract.reference, *args)
        start = f"{size:>7,}{our_time * 1000:>9.2f} ms"
        # Tracing slows a function down. So one traced call checks it, and another call is timed.
        outcome = call(answer, args, seconds=seconds, forbidden=contract.withheld)
        if contract.is_right(contract.read(outcome), expected):
            outcome = call(partial(_unwatched, answer), args)
            value, your_time = outcome.value or (None, 0)
            outcome = replace(outcome, value=value)
        if not contract.is_right(contract.read(outcome), expected):
            lines.append(f"{start}   yours {_why_not(outcome, seconds)}")
            break
        winner = "yours" if your_time < our_time else "nmslab"
        lead = max(your_time, our_time) / min(your_time, our_time)
        lines.append(f"{start}{your_time * 1000:>9.2f} ms   {winner} is {lead:.1f} times as fast")
    return "\n".join(lines)


def _timed(function: Callable[..., Any], *args: Any) -> tuple[Any, float]:
    """The result, and the best time of a few runs. A slow function runs only once."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.05:
        copies, start = deepcopy(args), perf_counter()
        result = list(function(*copies))
        times.append(max(perf_counter() - start, 1e-6))  # a browser's clock is coarse
    return result, min(times)


def _unwatched(function: Callable[..., Any], *args: Any) -> tuple[Any, float]:
    """Run `_timed` without tracing. `call` still catches what the function prints or raises."""
    sys.settrace(None)
    return _timed(function, *args)


def _why_not(outcome: Outcome, seconds: float) -> str:
    reasons = {
        "": "gave a wrong result",
        "endless": f"was stopped: it needs over {seconds:g} s, or too much memory",
        "borrowed": "calls the library's own version",
    }
    return reasons.get(outcome.failure, f"crashed: {outcome.detail}")
