"""How many checks of each lesson pass, as the hand-in page scores them, kept in a cache."""

import json
import sys
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path

from nmslab.notebooks.digest import digest
from nmslab.notebooks.progress import visible_score
from nmslab.notebooks.reading import COURSE
from nmslab.notebooks.running.local import LocalLauncher
from nmslab.notebooks.sorting import Copy

CACHE = ".nmslab-passed.json"  # in the learner's copy of the course; it can be deleted
LIBRARY = Path(__file__).parents[1]


def passed_checks(
    course: Path, work: Mapping[str, list[Copy]], on_run: Callable[[str], None]
) -> dict[str, tuple[Copy, int]]:
    """By lesson, the copy that counts and how many of its checks pass.

    A lesson without a failure is run again only when its copies, their files or the library change.
    """
    cache, found = _load(course / CACHE), {}
    files = sorted([*LIBRARY.rglob("*.py"), *COURSE.glob("[!.]*/*.ipynb")])
    library = digest(sys.version.encode(), *(path.read_bytes() for path in files))
    with closing(LocalLauncher()) as launcher:
        for lesson, copies in work.items():
            parts = (part for copy in copies for part in (copy.data, *copy.files.values()))
            key = digest(library.encode(), *parts)
            match cache.get(lesson):
                case [stored, int(best), int(passed)] if stored == key:
                    pass
                case _:
                    on_run(lesson)
                    result = visible_score(lesson, copies, launcher)
                    best = copies.index(result.copies[0])
                    passed = sum(score.verdict.state == "right" for score in result.scores)
                    # A failure may be the machine's: too slow just now, or without some package.
                    if all(one.verdict.state != "wrong" and not one.lack for one in result.scores):
                        cache[lesson] = [key, best, passed]
                        with suppress(OSError):
                            (course / CACHE).write_text(json.dumps(cache), encoding="utf-8")
            found[lesson] = copies[best], passed
    return found


def _load(path: Path) -> dict[str, object]:
    """A damaged file is as good as none."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}
