"""Hundreds of right and wrong answers earn the same, for the same mistakes, in both workers."""

import first_attempts
import pytest
from answers import LOOPS, STYLES
from checks.test_named_mistakes import WRONG
from classes import own_function

from nmslab import check
from nmslab.notebooks.running.lesson_tests import fetch
from nmslab.notebooks.running.worker import new_worker

ATTEMPTS = [
    attempt
    for path in sorted(first_attempts.FOLDER.glob("*.txt"))
    for attempt in first_attempts.attempts(path.stem)
]


def verdicts(launcher, name):
    sources = [source for source in STYLES.values() if f"def {name}(" in source]
    sources += [own_function(name, edits, set()) for _, *edits in WRONG.get(name, [])]
    sources += [source for own, source in ATTEMPTS if own == name]
    exercise = getattr(check, name)
    with new_worker(launcher, exercise.withheld) as worker:
        worker.allowance = float("inf")
        for source in sources:
            worker.run(f"import nmslab, numpy as np\n{LOOPS}")
            worker.run(source)
            verdict = exercise.mark(fetch(worker, [name], as_data=True)[name], seed=1).verdict
            yield source, verdict.state, verdict.share, verdict.titles


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted({name for name, _ in ATTEMPTS}))
def test_both_workers_agree(landlock, deno, name):
    expected = list(verdicts(landlock, name))
    assert "wrong" in [state for _, state, *_ in expected]
    for found, wanted in zip(verdicts(deno, name), expected, strict=True):
        assert found[1:] == wanted[1:], wanted[0]
