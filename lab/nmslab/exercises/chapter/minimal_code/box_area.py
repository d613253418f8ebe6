"""`box_area`: the area of each half-open box."""

from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np

from nmslab import drawing
from nmslab.check.cases import Case, Cases, moving
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.shrink import without_a_row
from nmslab.contracts.chapter import BOX_AREA
from nmslab.exercises.chapter.minimal_code.rules import BOX_AREA_RULES
from nmslab.exercises.shared import scenes, suppression
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY
from nmslab.exercises.shared.simplifying import simpler_scene


def imitate(flaws: Flaws, boxes: list[Any]) -> Any:
    """`box_area`, with flaws."""
    stack = np.array(boxes, dtype=float) if boxes else np.zeros((0, 4))
    if not boxes and "crashes_on_empty" in flaws:
        raise IndexError
    if "unpacks" in flaws:
        x_min, y_min, x_max, y_max = stack
    elif "indexes" in flaws:
        x_min, y_min, x_max, y_max = (stack[side] for side in range(4))
    elif "columns" in flaws:
        x_min, y_min, x_max, y_max = (stack[:, side] for side in range(4))
    else:
        x_min, y_min, x_max, y_max = np.moveaxis(stack, -1, 0)
    if "xywh" in flaws:
        return (x_max * y_max).tolist()
    extra = 1 if "plus_one" in flaws else 0
    return ((x_max - x_min + extra) * (y_max - y_min + extra)).tolist()


def smaller(case: Case) -> Iterator[Case]:
    """Cases with fewer and simpler boxes, if the boxes come as a list."""
    if np.ndim(case["boxes"]) == 2:
        yield from without_a_row(case, "boxes")
        yield from simpler_scene(case, "boxes")


def random(rng: Random, size: int, ties: bool) -> Case:
    """A random case: a list of boxes."""
    return {"boxes": scenes.random_boxes(rng, size, ties)}


EXERCISE = Function(
    contract=BOX_AREA,
    points=2,
    cases=Cases(
        example={"boxes": suppression.EXAMPLE["boxes"]},
        designed=[
            {"boxes": []},
            {"boxes": [1, 1, 4, 3]},
            {"boxes": [[1, 1, 4, 3]]},
            {"boxes": [[2, 0, 2, 5], [3, 3, 3, 3]]},
            {"boxes": [[[0, 0, 1, 2], [1, 1, 4, 3], [0, 1, 2, 5]]] * 2},
        ],
        random=random,
        fair=lambda case: True,
        edge_cases=lambda case: np.ndim(case["boxes"]) != 2,
        smaller=smaller,
        moved=moving("boxes"),
    ),
    rules=BOX_AREA_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "plus_one",
            "each side is one too long",
            "Some tools add 1 to each side. Our boxes are half-open: the max edge is outside.",
        ),
        Mistake(
            "xywh",
            "the box is read as x, y, width, height",
            "The last two numbers are the bottom-right corner, not the size.",
        ),
        Mistake(
            "unpacks indexes",
            "it works for one box only",
            "The input can hold many boxes. The four coordinates are always on the last axis.",
        ),
        Mistake(
            "columns",
            "it works for a list of boxes only",
            "`boxes[:, 0]` is right only for two axes, but the input may have one axis, or three. "
            "The coordinates are always on the last axis, and `...` in an index skips the others.",
            minor=True,
        ),
        CRASHES_ON_EMPTY,
    ],
    narrate=lambda case: f"The input has shape {np.shape(case['boxes'] or np.zeros((0, 4)))}.",
    draw=lambda case, areas: drawing.boxes(np.reshape(case["boxes"], (-1, 4))),
    widget="widgets.BoxByBox(boxes, box_area=box_area)",
    hints=(
        "How wide is a box that runs from x = 1 to x = 4?",
        "Inside an index, `...` is not a blank to fill in. It means “all the other axes”.",
        "Take the four coordinates from the last axis. Subtract to get a width and a height.",
    ),
)
