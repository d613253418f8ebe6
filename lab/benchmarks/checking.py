"""How long a learner waits for a check: the first call in a new process, with its picture."""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import perf_counter

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from answers import LOOPS, STYLES, defined, edited  # noqa: E402
from checks.test_named_mistakes import WRONG  # noqa: E402

from nmslab import check  # noqa: E402


def first_call(name: str, source: str, edits: list[str]) -> float:
    """Seconds from the call to the finished card."""
    answer = edited(*edits, source=source)[name]
    start = perf_counter()
    getattr(check, name).judge(answer)._repr_html_()
    return perf_counter() - start


def main() -> None:
    right = [
        (name, source, [])
        for source in STYLES.values()
        for name in WRONG
        if name in defined(source)
    ]
    wrong = [(name, LOOPS, edits) for name, rows in WRONG.items() for _, *edits in rows]
    print("| answers | count | median | slowest | target |\n|---|---|---|---|---|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for kind, jobs, target in [("right", right, 0.3), ("wrong", wrong, 1)]:
            times = [(pool.submit(first_call, *job).result(), job[0]) for job in jobs]
            middle, (worst, name) = median(time for time, _ in times), max(times)
            print(
                f"| {kind} | {len(jobs)} | {middle:.2f} s | {worst:.2f} s ({name}) | {target} s |"
            )


if __name__ == "__main__":
    main()
