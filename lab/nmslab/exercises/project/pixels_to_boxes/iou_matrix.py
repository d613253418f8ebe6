"""`iou_matrix`: the IoU of every pair of boxes, by broadcasting."""

from collections.abc import Iterator
from itertools import product
from random import Random
from typing import Any

import numpy as np

from nmslab.check.cases import Case, Cases, moving
from nmslab.check.experiments import Lists
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.shrink import without_a_row
from nmslab.check.vectorised import Vectorised
from nmslab.contracts.detector import IOU_MATRIX
from nmslab.drawing.markup import coordinates
from nmslab.drawing.pictures import fitted
from nmslab.drawing.stage import Mark
from nmslab.exercises.chapter.minimal_code import compute_iou
from nmslab.exercises.project.pixels_to_boxes.rules import MATRIX_RULES
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY
from nmslab.exercises.shared.scenes import Box, random_boxes, size
from nmslab.exercises.shared.simplifying import simpler_scene
from nmslab.scenes import box_name

SIDE = 100  # boxes in each list of the case whose lines are counted
OF_ONE_PAIR = {mistake.id: mistake for mistake in compute_iou.EXERCISE.mistakes}
IN_THE_FORMULA = "plus_one", "unclamped", "product_clamped", "sum_of_areas", "padded_6"


def imitate(flaws: Flaws, row_boxes: list[Box], column_boxes: list[Box]) -> Any:
    """`iou_matrix`, with flaws. NumPy itself decides which shapes fit."""
    flaws = frozenset(flaw.removesuffix("_early") for flaw in flaws)
    if "crashes_on_empty" in flaws and not (row_boxes and column_boxes):
        raise IndexError
    rows, columns = (np.reshape(one, (-1, 4)).astype(float) for one in (row_boxes, column_boxes))
    a, b = (rows, columns) if "no_new_axis" in flaws else (rows[:, None], columns[None])
    inner, outer = (np.maximum, np.minimum) if "outer_edges" in flaws else (np.minimum, np.maximum)
    sides = inner(a[..., 2:], b[..., 2:]) - outer(a[..., :2], b[..., :2])
    if flaws & {"plus_one", "plus_one_overlap"}:
        sides = sides + 1
    shared = (sides if flaws & {"unclamped", "product_clamped"} else sides.clip(0)).prod(axis=-1)
    shared = shared.clip(0) if "product_clamped" in flaws else shared
    extra = 1 if "plus_one" in flaws else 0
    first, second = ((one[..., 2:] - one[..., :2] + extra).prod(-1) for one in (a, b))
    if flaws & {"flat_areas", "turned_areas"}:
        first, second = first.ravel(), second.reshape(-1, 1) if "turned_areas" in flaws else second
    counted_twice = np.zeros_like(shared) if "sum_of_areas" in flaws else shared
    union = first + second - counted_twice
    with np.errstate(all="ignore"):
        ious = shared / (union + sum(compute_iou.PADDINGS.get(flaw, 0) for flaw in flaws))
    return (ious.T if "transposed" in flaws else ious).tolist()


def scene(row_boxes: list[Box], column_boxes: list[Box]) -> Case:
    """A case of `iou_matrix`."""
    return {"row_boxes": row_boxes, "column_boxes": column_boxes}


def random(rng: Random, count: int, ties: bool) -> Case:
    """A random case: two lists from the same piles, which are often equally long."""
    rows = 1 + count // 3
    boxes = random_boxes(rng, rows + rng.choice([rows, rng.randint(1, 6)]), ties)
    return scene(boxes[:rows], boxes[rows:])


def edge_cases(case: Case) -> int:
    """1 if a list is empty, or a box is so small that adding an epsilon to the union shows."""
    rows, columns = case.values()
    return int(not (rows and columns) or min(map(size, rows + columns)) < 1)


def smaller(case: Case) -> Iterator[Case]:
    """Cases with fewer boxes, then with simpler ones."""
    yield from without_a_row(case, "row_boxes")
    yield from without_a_row(case, "column_boxes")
    yield from simpler_scene(case, *case)


def pairs(case: Case) -> list[Case]:
    """A case for each pair of a row and a column."""
    return [scene([row], [column]) for row, column in product(*case.values())]


def draw(case: Case, ious: Any) -> str:
    """Both lists of boxes, and the first rows of the matrix."""
    rows, columns = case.values()
    marks = [
        Mark(box, at, box_name(at), "plain" if at < len(rows) else "second")
        for at, box in enumerate(rows + columns)
    ]
    names = ", ".join(mark.name for mark in marks[len(rows) :][:4])
    lines = [f"{box_name(at)} with {names}: {coordinates(row[:4])}" for at, row in enumerate(ious)]
    return fitted(marks, "The boxes of the rows and of the columns", lines[:3] if columns else [])


EXERCISE = Vectorised(
    contract=IOU_MATRIX,
    points=5,
    cases=Cases(
        example=scene(
            [[0, 0, 10, 10], [12, 2, 20, 12]], [[2, 2, 12, 12], [8, 0, 18, 8], [22, 14, 28, 20]]
        ),
        designed=[
            scene([[0, 0, 2, 2]], [[1, 1, 4, 3]]),
            scene([[0, 0, 1, 1]], [[2, 0, 3, 1]]),
            scene([[0, 0, 2, 2]], [[3, 3, 5, 5]]),
            scene([[0, 0, 2, 2]], [[2.5, 0, 4, 2], [0, 2.5, 2, 4]]),
            scene([[0, 0, 2, 2], [1, 0, 4, 2]], [[1, 1, 3, 3]]),
            scene([[0, 0, 2, 2], [1, 0, 4, 2]], [[1, 1, 3, 3], [0, 0, 4, 2]]),
            scene([[0, 0, 2**-9, 2**-9]], [[0, 0, 2**-9, 2**-10]]),
            scene([], [[0, 0, 2, 2]]),
            scene([[0, 0, 2, 2]], []),
        ],
        random=random,
        fair=lambda case: all(size(box) for boxes in case.values() for box in boxes),
        edge_cases=edge_cases,
        smaller=smaller,
        moved=moving("row_boxes", "column_boxes"),
    ),
    counted_case=scene(*(random_boxes(Random(seed), SIDE, False) for seed in (0, 1))),
    entries=SIDE * SIDE,
    advice="That is too slow for a whole tile. Let broadcasting make the pairs.",
    rules=MATRIX_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "no_new_axis",
            "each box meets only the box at its own index",
            "Without a new axis, NumPy pairs the first with the first, and the second with the "
            "second. If the lists differ in length, it stops. Every box must meet every box.",
        ),
        Mistake(
            "transposed",
            "rows and columns are swapped",
            "The shape should be (N, M). Which of the two lists gets its new axis second?",
        ),
        Mistake(
            "flat_areas turned_areas",
            "the areas are not lined up with the rows and columns",
            "The intersections are right. The areas of `row_boxes` must run down the matrix in the "
            "same way, so they need a new axis too.",
        ),
        Mistake(
            "outer_edges",
            "the minimum and the maximum are swapped",
            "That gives the box around both. The intersection starts at the later of the two "
            "starts, and ends at the earlier of the two ends.",
        ),
        *(OF_ONE_PAIR[name] for name in IN_THE_FORMULA),
        CRASHES_ON_EMPTY,
    ],
    lists=Lists(parts=pairs, part="each pair of boxes"),
    narrate=lambda case: "The rows are `{}`, and the columns `{}`.".format(*case.values()),
    draw=draw,
    widget="widgets.BoxByBox(row_boxes, column_boxes=column_boxes, iou_matrix=iou_matrix)",
    hints=(
        "Start with one edge. Which (N, M) table holds the left edge of every intersection?",
        "`row_boxes[:, None, 0]` has the shape (N, 1), and `column_boxes[None, :, 0]` has (1, M). "
        "`np.maximum` of the two has (N, M).",
        "Make tables of the shared width and height, neither below 0, and multiply them. For the "
        "union, add the two lists of areas as a column and a row. Print each shape as you go.",
    ),
)
