"""How slow this Python is, so that a time limit allows the same work on every machine."""

from functools import cache
from time import perf_counter, process_time

import numpy as np

STANDARD_ROUNDS = 4000  # calls of `_round` per CPU second on the standard machine
MEASURING_SECONDS = 0.06  # a few steps of Windows's clock


@cache
def slowness() -> float:
    """How many times slower than the standard machine this one is. It is never less than 1."""
    _round()  # the first round is slower, so it is not counted
    rounds, start = 0, process_time()
    while (seconds := process_time() - start) < MEASURING_SECONDS:
        _round()
        rounds += 1
    return max(STANDARD_ROUNDS * seconds / rounds, 1)


def _round() -> None:
    """Do work like a traced answer's: run plain lines, use small arrays and read the clock."""
    box = np.arange(4.0)
    for _ in range(100):
        sides = [max(side, 0) for side in np.minimum(box, 2)[2:] - box[:2]]
        sorted(perf_counter() * side for side in sides)
