"""`flip_boxes`: the boxes of an image that has been mirrored."""

from random import Random
from typing import Any

from nmslab.check.cases import Case, moving
from nmslab.check.experiments import one_by_one
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.contracts.practice import FLIP_BOXES
from nmslab.exercises.practice.rules import FLIP_RULES
from nmslab.exercises.shared import conversions, scenes
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY


def imitate(flaws: Flaws, boxes: list[scenes.Box], width: float) -> list[scenes.Box]:
    """`flip_boxes`, with flaws."""
    mirror = 0 if "negated" in flaws else 128 if "fixed_width" in flaws else width
    if "last_pixel" in flaws:
        mirror -= 1
    return conversions.stacked(flaws, [_flipped(flaws, box, mirror) for box in boxes])


def _flipped(flaws: Flaws, box: scenes.Box, mirror: float) -> scenes.Box:
    x_min, y_min, x_max, y_max = box
    left, right = mirror - x_max, mirror - x_min
    if "inverted" in flaws:
        left, right = right, left
    if "one_edge" in flaws:
        left, right = right, right + x_max - x_min
    if "overwritten" in flaws:
        right = mirror - left
    if flaws & {"unchanged", "vertical"}:
        left, right = x_min, x_max
    if flaws & {"vertical", "both_axes"}:
        y_min, y_max = mirror - y_max, mirror - y_min
    return [left, y_min, right, y_max]


def random(rng: Random, size: int, ties: bool) -> Case:
    """A random case: boxes, and an image that reaches past the rightmost of them."""
    boxes = scenes.random_boxes(rng, size, ties)
    reach = max(0, *(box[2] for box in boxes))
    return {"boxes": boxes, "width": int(reach) + rng.randint(1, 20)}


def draw(case: Case, result: Any) -> str:
    """The boxes before and after, in their image."""
    height = max([case["width"] / 3, *(box[3] for box in case["boxes"])])
    return conversions.picture(case["boxes"], "original", result, (case["width"], height))


EXERCISE = Function(
    contract=FLIP_BOXES,
    points=3,
    cases=conversions.cases(
        example={"boxes": [[10, 20, 30, 50]], "width": 128},
        designed=[
            {"boxes": [[1, 1, 3, 4]], "width": 10},
            {"boxes": [[0, 0, 10, 2]], "width": 10},
            {"boxes": [[2, 1, 2, 4]], "width": 10},
            {"boxes": [[-1, 1, 3, 4]], "width": 10},
            {"boxes": [[0.125, 0.25, 0.375, 0.5]], "width": 1},
        ],
        random=random,
        moved=moving("boxes", "width"),
    ),
    rules=FLIP_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "unchanged",
            "the boxes stay where they were",
            "The objects have moved with the pixels, and their boxes must follow.",
        ),
        Mistake(
            "inverted",
            "x_min comes out larger than x_max",
            "In a mirror, the left edge becomes the right edge.",
        ),
        Mistake(
            "last_pixel",
            "every box is one pixel too far left",
            "`width - 1` mirrors a pixel's index. A box's coordinates are edges, which run from 0 "
            "to `width`: a box around the whole image must stay in the same place.",
        ),
        Mistake(
            "one_edge",
            "every box is too far right, by its own width",
            "The mirror image of the left edge is no longer the left edge.",
        ),
        Mistake(
            "overwritten",
            "the right edge has not moved",
            "Did you change x_min before you read it? A slice is not a copy: it changes when its "
            "array changes.",
        ),
        Mistake(
            "negated",
            "the mirror stands at x = 0",
            "That puts the boxes outside the image. The mirror is in its middle.",
        ),
        Mistake(
            "fixed_width",
            "the `width` argument is ignored",
            "The result is always the one for a width of 128.",
        ),
        Mistake(
            "vertical both_axes",
            "the y coordinates are mirrored",
            "A flip from left to right does not move anything up or down.",
        ),
        conversions.TRANSPOSED,
        CRASHES_ON_EMPTY,
    ],
    lists=one_by_one("each box", "boxes"),
    narrate=lambda case: f"The image is {case['width']} wide, with the boxes `{case['boxes']}`.",
    draw=draw,
    widget="widgets.BoxByBox(boxes, width, flip_boxes=flip_boxes)",
    hints=(
        "An edge is 10 from the left border. After the flip, how far is it from the right one?",
        "Flip a box on paper. Which of its old edges is now its left edge?",
        "Keep both y columns. Make each new x column from the width and one old x column, so that "
        "x_min is still the smaller one. Put the four columns in a new array.",
    ),
)
