"""`cxcywh_to_xyxy`: from a centre and a size to two corners."""

from random import Random

import nmslab
from nmslab.check.cases import Case
from nmslab.check.experiments import one_by_one
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.contracts.practice import CXCYWH_TO_XYXY
from nmslab.exercises.practice.rules import CORNER_RULES
from nmslab.exercises.shared import conversions, scenes
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY


def imitate(flaws: Flaws, boxes: list[scenes.Box]) -> list[scenes.Box]:
    """`cxcywh_to_xyxy`, with flaws."""
    return conversions.stacked(flaws, [_converted(flaws, *box) for box in boxes])


def _converted(flaws: Flaws, x: float, y: float, width: float, height: float) -> scenes.Box:
    if "swapped" in flaws:
        width, height = height, width
    if "corner" in flaws:
        return [x, y, x + width, y + height]
    across, down = (width, height) if "whole" in flaws else (width / 2, height / 2)
    if "floored" in flaws:
        across, down = across // 1, down // 1
    box = [x - across, y - down, x + across, y + down]
    if flaws & {"overwritten", "size_kept"}:
        box[2:] = (x, y) if "overwritten" in flaws else (width, height)
    if "clipped" in flaws:
        box = [max(edge, 0) for edge in box]
    return [box[side] for side in (0, 2, 1, 3)] if "x_first" in flaws else box


def random(rng: Random, size: int, ties: bool) -> Case:
    """A random case: centres and sizes that are exact in float32."""
    boxes = scenes.random_boxes(rng, size, ties)
    return {"boxes": [[(a + c) / 2, (b + d) / 2, c - a, d - b] for a, b, c, d in boxes]}


def moved(case: Case, by: int) -> Case:
    """See `Cases.moved`."""
    return {"boxes": [[x + by, y + by, width, height] for x, y, width, height in case["boxes"]]}


EXERCISE = Function(
    contract=CXCYWH_TO_XYXY,
    points=2,
    cases=conversions.cases(
        example={"boxes": [[10, 20, 4, 6]]},
        designed=[
            {"boxes": [[5, 7, 4, 2]]},
            {"boxes": [[5, 7, 3, 1]]},
            {"boxes": [[1, 3, 4, 2]]},
            {"boxes": [[3, 3, 0, 2]]},
            {"boxes": [[0.5, 0.25, 0.25, 0.125], [0.75, 0.5, 0.125, 0.5]]},
        ],
        random=random,
        moved=moved,
        corners=nmslab.cxcywh_to_xyxy,
    ),
    rules=CORNER_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "corner",
            "the centre is used as the top-left corner",
            "The box lies on all four sides of its centre.",
        ),
        Mistake(
            "whole",
            "each box is twice as wide and twice as high",
            "The width runs from edge to edge. How far is it from the centre to one edge?",
        ),
        Mistake(
            "floored",
            "half a side is rounded down",
            "Coordinates are not always whole numbers. In fractions of the image, rounding down "
            "makes every size 0.",
        ),
        Mistake(
            "swapped",
            "width and height are swapped",
            "The third number is measured along x, and the fourth along y.",
        ),
        Mistake(
            "overwritten",
            "the second corner is at the centre",
            "Did you change the centre before you used it again? A slice is not a copy: it changes "
            "when its array changes.",
        ),
        Mistake(
            "size_kept",
            "the last two numbers are still the size",
            "They should be the second corner, (x_max, y_max).",
        ),
        Mistake(
            "x_first",
            "both x coordinates come first",
            "A box is one corner and then the other: (x_min, y_min, x_max, y_max).",
        ),
        Mistake(
            "clipped",
            "a box that is partly outside the image is cut off",
            "A change of format must not change the box, even outside the image.",
            minor=True,
        ),
        conversions.TRANSPOSED,
        CRASHES_ON_EMPTY,
    ],
    lists=one_by_one("each box", "boxes"),
    narrate=lambda case: f"The centres and sizes are `{case['boxes']}`.",
    draw=lambda case, result: conversions.picture(
        [box[:2] * 2 for box in case["boxes"]], "centre", result
    ),
    widget="widgets.BoxByBox(boxes, cxcywh_to_xyxy=cxcywh_to_xyxy)",
    hints=(
        "A box is 4 wide, and its centre is at x = 10. Where are its left and right edges?",
        "`boxes[:, :2]` holds all the centres, and `boxes[:, 2:]` all the sizes.",
        "Subtract something from the centre for one corner, and add the same for the other. "
        "`np.hstack` puts two (N, 2) arrays side by side.",
    ),
)
