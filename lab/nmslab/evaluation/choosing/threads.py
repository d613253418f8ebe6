"""Use several cores. NumPy lets other threads run while it works on a long array."""

import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 4  # each needs memory of its own
FEWEST_BOXES = 50_000  # with fewer, threads mostly wait for each other


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], boxes: int) -> list[Result]:
    """The result for each item, in order. `boxes` is the size of the data set."""
    threads = min(_cores(), MOST_THREADS)
    if threads == 1 or boxes < FEWEST_BOXES:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def _cores() -> int:
    if sys.platform == "emscripten":  # Pyodide cannot start a thread
        return 1
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
