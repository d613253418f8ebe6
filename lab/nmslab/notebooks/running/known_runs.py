"""Equal code gets equal verdicts, so a class runs it once. Blank answers are the commonest case.

Only verdicts pass from one learner to the next, and only if all that led to them is the same.
"""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any
from weakref import WeakKeyDictionary

from nmslab.check.verdict import Verdict
from nmslab.notebooks.code import parsed
from nmslab.notebooks.plan import Action, RunTest
from nmslab.notebooks.running.lesson_tests import Lesson
from nmslab.notebooks.running.worker import Launcher

KnownRuns = dict[tuple[Lesson, bytes], list[Verdict]]
_KNOWN: WeakKeyDictionary[Launcher, KnownRuns] = WeakKeyDictionary()


def known_runs(launcher: Launcher) -> KnownRuns:
    """The verdicts of runs in this launcher's workers, by `key_of` each run."""
    return _KNOWN.setdefault(launcher, {})


def key_of(
    steps: Sequence[Action],
    lesson: Lesson,
    settings: Mapping[str, Any],
    files: Mapping[str, bytes],
    leeway: float,
) -> tuple[Lesson, bytes]:
    """The key of a run. It covers all that the worker gets, and the settings that the tests use."""
    parts: list[Any] = [leeway, [(name, sha256(data).digest()) for name, data in files.items()]]
    for step in steps:
        if isinstance(step, RunTest):
            used = parsed(lesson.tests[step.cell.grade_id].source).reads
            parts.append((step.cell.grade_id, [settings[n] for n in settings if n in used]))
        else:
            parts.append((step.statement.line, step.statement.source))
    return lesson, sha256(ascii(parts).encode()).digest()
