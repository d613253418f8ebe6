"""Examples of the class's mistakes, and the page that shows the costliest on a projector.

Only the id of a mistake comes from the class. All that is shown comes from the exercise.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

import msgspec

from nmsgrade.memo import Memo
from nmsgrade.returning.sources import Sources
from nmsgrade.returning.statistics import Cause
from nmslab import check
from nmslab.check.examples import Example, of_function, of_questions
from nmslab.check.functions import Function
from nmslab.check.questions import Questions

PAGE = "reteach.html"
MOST_SCENES = 5


def example_of(exercise_id: str, mistake: str) -> Example | None:
    """A mistake as a question for a lecture, or None if the exercise cannot make one of it."""
    # An instructor's own exercise may fail in any way, and that must not stop the grades.
    with suppress(Exception):
        exercise, found = getattr(check, exercise_id), None
        if isinstance(exercise, Function):
            found = of_function(exercise, mistake)
        elif isinstance(exercise, Questions):
            found = of_questions(exercise, mistake)
        if found:  # as the memo will give it back
            return msgspec.json.decode(json.dumps(asdict(found), allow_nan=False), type=Example)
    return None


def examples(causes: Sequence[Cause], memo: Memo) -> dict[Cause, Example]:
    """The example of each cause that has one, in the order of the causes."""

    def remembered(*ids: str) -> Example | None:
        plain = memo.get(ids, lambda: msgspec.to_builtins(example_of(*ids)))
        return msgspec.convert(plain, Example) if plain else None

    return {cause: one for cause in causes if (one := remembered(cause.exercise, cause.id))}


def projector_page(
    assignment: str, shown: dict[Cause, Example], sources: Sources, memo: Memo
) -> str:
    """A scene for each of these mistakes."""
    scenes = [
        (sources.titles.get(cause.lesson, cause.lesson).replace("`", ""), cause.exercise, one)
        for cause, one in shown.items()
    ]

    def page() -> str:
        from nmslab.demo.mistakes import mistakes_page  # the demo loads every widget

        return mistakes_page(f"{assignment}: mistakes to learn from", scenes)

    return str(memo.get((assignment, scenes), page))
