"""What a notebook may use.

Times are CPU time on the standard machine of `contracts/speed.py`, so neither a busy machine nor a
slow one changes a score.
"""

from contextlib import suppress
from pathlib import Path


def memory_limit(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """1 GiB, or a quarter of a small container. The rest is for the judge, and Python itself."""
    limits = [2**30]
    for file in ("memory.max", "memory/memory.limit_in_bytes"):  # cgroup versions 2 and 1
        with suppress(OSError, ValueError):  # no container, or "max"
            limits.append(int((cgroup / file).read_text(encoding="ascii")) // 4)
    return min(limits)


STATEMENT_SECONDS = 8.0  # the slowest solution needs less than one second
CHECK_SECONDS = 60.0  # a check stops an endless function itself, and may have to do so a few times
LEEWAY = 3  # a function that was quick enough on the learner's machine gets this many times as long
NOTEBOOK_SECONDS = 120.0  # for the whole notebook; answers that run alone get as much again
IDLE_SECONDS = 5.0  # spent waiting or asleep, in one statement or one round of a check
MEMORY_BYTES = memory_limit()
FILE_BYTES = 100 * 2**20  # in the scratch folder
MOST_FILES = 10_000
