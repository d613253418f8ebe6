"""What the skills about boxes share: random boxes, their table, and their slips."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import combinations, product
from typing import Any

import numpy as np

from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws
from nmslab.check.questions import Slip
from nmslab.definitions.boxes import area, intersection, iou
from nmslab.definitions.inputs import Boxes
from nmslab.drawing.markup import coordinates
from nmslab.drills.problem import TOLERANCE, Answer, Problem
from nmslab.scenes import Scene, box_name
from nmslab.scenes.personal import StableRandom
from nmslab.text.numbers import number

Range = tuple[float, float]  # the lowest and the highest IoU

CORNERS = "The corners of a box are (x_min, y_min, x_max, y_max)."
TRIES = 2000  # the most demanding skill needs about 50 on average
SIDES, SHIFTS = range(4, 11), range(-6, 7)
NEARBY = np.array(
    [(x, y, x + w, y + h) for x, y, w, h in product(SHIFTS, SHIFTS, SIDES, SIDES)], dtype=float
)


class UnsuitableError(Exception):
    """These random numbers do not make a good problem."""


def require(condition: Any) -> None:
    """Give up this try unless the condition holds."""
    if not condition:
        raise UnsuitableError


def first_suitable(attempt: Callable[[StableRandom], Problem], rng: StableRandom) -> Problem:
    """The first problem that meets all that its attempt requires."""
    for _ in range(TRIES):
        with suppress(UnsuitableError):
            return attempt(rng)
    raise RuntimeError(f"None of {TRIES} tries gave a suitable problem.")


def box_with(rng: StableRandom, *wanted: tuple[Boxes, Range]) -> Boxes:
    """A box near the first of these, whose IoU with each lies in its range.

    It shares no edge with them, so that a picture shows every box whole.
    """
    boxes = NEARBY + np.tile(wanted[0][0][:2], 2)
    for other, (low, high) in wanted:
        overlaps = iou(other, boxes)
        boxes = boxes[(low <= overlaps) & (overlaps <= high)]
        boxes = boxes[(boxes != other).all(axis=1)]
    require(len(boxes))
    return rng.pick(boxes)


def in_a_row(rng: StableRandom, *groups: Sequence[Boxes]) -> Boxes:
    """The boxes in the same order, with the groups moved apart and to small positive numbers."""
    moved, left = {}, rng.pick(range(3))
    for at in rng.shuffled(range(len(groups))):
        boxes = np.array(groups[at])
        moved[at] = boxes + np.tile((left, rng.pick(range(3))) - boxes[:, :2].min(axis=0), 2)
        left = moved[at][:, 2].max() + 2
    return np.vstack([moved[at] for at in sorted(moved)])


def falling_scores(rng: StableRandom, count: int, lowest: int = 40) -> list[float]:
    """Different round scores, the highest first. `lowest` is in per cent."""
    levels = rng.shuffled(range(lowest, 100, 5))[:count]
    return sorted((level / 100 for level in levels), reverse=True)


def corners(box: Boxes) -> str:
    """A box, as a table shows it."""
    return f"({coordinates(box)})"


def detection_table(scene: Scene, **others: Boxes) -> list[list[str]]:
    """The detections, with a column for their IoU with each of these named boxes."""
    return [
        ["box", "corners", "score", *others],
        *(
            [box_name(index), corners(box), f"{score:.2f}"]
            + [number(float(iou(box, other)), 2) for other in others.values()]
            for index, (box, score) in enumerate(zip(scene.boxes, scene.scores, strict=True))
        ),
    ]


def iou_working(a: Boxes, b: Boxes) -> str:
    """The IoU as intersection / (area + area − intersection), and its value."""
    shared = number(float(intersection(a, b)))
    return f"{shared} / ({area(a):g} + {area(b):g} − {shared}) = {number(float(iou(a, b)), 2)}"


def slip(
    exercise: Function, name: str, work: Callable[[Flaws], Answer], title: str = "", why: str = ""
) -> Slip:
    """A slip from an exercise's mistake. `title` and `why` replace words that speak of code."""
    mistake = next(one for one in exercise.mistakes if name in one.flaws.split())
    return Slip(work(frozenset({name})), title or mistake.title, why or mistake.why, mistake.id)


def require_apart(answer: Answer, slips: Sequence[Slip]) -> None:
    """Give up this try unless the right answer and all the wrong ones differ clearly."""
    values: list[Any] = [answer, *(one.value for one in slips)]
    for a, b in combinations(values, 2):
        require(abs(a - b) > 2.1 * TOLERANCE if isinstance(a, float) else a != b)
