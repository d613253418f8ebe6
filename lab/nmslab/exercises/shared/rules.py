"""Rules that several functions share, and words for their facts."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from nmslab.check.rules import Rule
from nmslab.contracts.comparing import TOLERANCE, same
from nmslab.exercises.shared.scenes import Box, ranking, size
from nmslab.scenes import box_name
from nmslab.text.numbers import number

Facts = Iterator[str]


def differs(expected: float, got: Any) -> bool:
    """Whether two numbers are not the same, to the course's tolerance."""
    return not same(float(expected), got)


def is_share(value: float) -> bool:
    """Whether it lies between 0 and 1. NaN does not."""
    return -TOLERANCE <= value <= 1 + TOLERANCE


def exact(value: float) -> str:
    """A number with enough digits to show a small error."""
    return number(float(value), 7 if abs(value - round(value, 3)) < 1e-4 else 4)


def between_0_and_1(noun: str) -> Rule:
    """The rule that the result, one number, lies between 0 and 1."""

    def facts(value: float, *_: Any) -> Facts:
        if not is_share(value):
            yield f"Yours is {exact(value)}, but an {noun} is a share of a whole."

    return Rule(
        "range", f"the {noun} is between 0 and 1", f"the {noun} is not between 0 and 1", facts
    )


def each_once(
    indices_of: Callable[[Any], list[int]], name: Callable[[int], str] = box_name
) -> Rule:
    """The rule that no index comes twice in the result."""

    def facts(result: Any, *_: Any) -> Facts:
        for index, times in Counter(indices_of(result)).items():
            if times > 1:
                yield f"{name(index)} is in your result {times} times."

    return Rule("each_once", "no index comes twice", "an index comes more than once", facts)


def by_score(indices_of: Callable[[Any], list[int]], noun: str) -> Rule:
    """The rule that the result is ordered by score. The first arguments are boxes and scores."""

    def facts(result: Any, boxes: list[Box], scores: list[float], *_: Any) -> Facts:
        for early, late in pairwise(indices_of(result)):
            if scores[early] < scores[late]:
                yield (
                    f"{box_name(early)} (score {scores[early]:g}) comes before {box_name(late)} "
                    f"(score {scores[late]:g})."
                )

    return Rule("by_score", "higher scores come first", f"{noun} not in order of score", facts)


def tie_facts(order: Sequence[int], boxes: list[Box], scores: Sequence[float]) -> Facts:
    """A sentence for each two neighbours with equal scores that are in the wrong order."""
    place = {index: at for at, index in enumerate(ranking(frozenset(), boxes, scores))}
    for early, late in pairwise(order):
        if scores[early] == scores[late] and place[early] > place[late]:
            yield f"{why_first(late, early, boxes)}, but your code puts {box_name(early)} first."


def why_first(first: int, second: int, boxes: list[Box]) -> str:
    """Why one of two boxes of equal score ranks higher."""
    a, b = box_name(first), box_name(second)
    if size(boxes[first]) > size(boxes[second]):
        return f"{a} and {b} have equal scores and {a} has the larger area"
    return f"{a} and {b} have equal scores and areas, and {a} has the smaller index"


def ties(facts: Callable[..., Facts]) -> Rule:
    """The rank's rule for equal scores."""
    in_full = "of equal scores, the larger area goes first, and then the smaller index"
    return Rule(
        "ties", "ties follow the rank", "a tie in score does not follow the rank", facts, in_full
    )
