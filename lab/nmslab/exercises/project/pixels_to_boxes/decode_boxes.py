"""`decode_boxes`: from a point and its four distances to a box."""

from random import Random
from typing import Any

import numpy as np

from nmslab.check.cases import Case, Cases, moving
from nmslab.check.experiments import one_by_one
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.shrink import without_a_row
from nmslab.contracts.detector import DECODE_BOXES
from nmslab.drawing.points import point_picture
from nmslab.exercises.project.pixels_to_boxes.rules import DECODING_RULES
from nmslab.exercises.shared import conversions
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY
from nmslab.exercises.shared.scenes import Box
from nmslab.training.label_assignment import NEGATIVE

TILE = [208, 172]


def imitate(flaws: Flaws, points: list[Box], distances: list[Box], size: list[int]) -> list[Box]:
    """`decode_boxes`, with flaws. With `..._far`, only the far corner has an upper limit."""
    far_only = any(flaw.endswith("_far") for flaw in flaws)
    flaws = frozenset(flaw.removesuffix("_far") for flaw in flaws)
    width, height = TILE if "fixed_size" in flaws else size
    if "size_swapped" in flaws:
        width, height = height, width
    if flaws & {"width_only", "height_only"}:
        width = height = width if "width_only" in flaws else height
    lowest = -np.inf if flaws & {"not_cut", "no_low_cut"} else 0
    limits = [np.inf] * 2 if flaws & {"not_cut", "no_high_cut"} else [width, height]
    if "last_pixel" in flaws:
        limits = [limit - 1 for limit in limits]
    limits = [*([np.inf] * 2 if far_only else limits), *limits]
    boxes = [
        [min(max(edge, lowest), limits[side]) for side, edge in enumerate(_edges(flaws, *one))]
        for one in zip(points, distances, strict=True)
    ]
    if "xywh" in flaws:
        boxes = [[x, y, right - x, bottom - y] for x, y, right, bottom in boxes]
    return conversions.stacked(flaws, boxes)


def _edges(flaws: Flaws, point: Box, reach: Box) -> Box:
    x, y = point[::-1] if "row_column" in flaws else point
    left, top, right, bottom = (4 * one if "in_strides" in flaws else one for one in reach)
    if "wrong_order" in flaws:
        top, right = right, top
    if "all_added" in flaws:
        left, top = -left, -top
    if "y_up" in flaws:
        return [x - left, y + top, x + right, y - bottom]
    if "top_and_bottom" in flaws:
        top, bottom = bottom, top
    return [x - left, y - top, x + right, y + bottom]


def scene(points: list[Box], distances: list[Box], size: list[int]) -> Case:
    """A case of `decode_boxes`."""
    return {"points": points, "distances": distances, "size": size}


def random(rng: Random, count: int, ties: bool) -> Case:
    """A random case: points in an image that is seldom square. With `ties`, a distance may be 0."""
    size = [rng.randint(12, 90), rng.randint(12, 90)]
    points = [[rng.randint(2, 2 * side - 2) / 2 for side in size] for _ in range(count)]
    lengths = [0, 1, 2, 8] if ties else [quarters / 4 for quarters in range(1, 80)]
    return scene(points, [rng.choices(lengths, k=4) for _ in range(count)], size)


def narrate(case: Case) -> str:
    """The arguments in words."""
    points, distances, (width, height) = case.values()
    return (
        f"The image is {width} wide and {height} high. "
        f"The points are `{points}`, and their distances `{distances}`."
    )


def draw(case: Case, boxes: Any) -> str:
    """The points and their boxes, in the image."""
    points, _, size = DECODE_BOXES.arguments(case)
    return point_picture(points, [NEGATIVE] * len(points), boxes=boxes, size=size)


EXERCISE = Function(
    contract=DECODE_BOXES,
    points=3,
    cases=Cases(
        example=scene([[30, 22], [6, 166]], [[8, 5, 12, 9], [10, 7, 9, 11]], TILE),
        designed=[
            scene([[6, 5]], [[1, 2, 3, 4]], [12, 10]),
            scene([[2, 1]], [[3, 4, 1, 2]], [9, 6]),
            scene([[7, 5]], [[1, 2, 4, 3]], [9, 6]),
            scene([[5, 7]], [[1, 2, 4, 3]], [6, 9]),
            scene([[3, 2]], [[0, 0, 0, 0]], [9, 6]),
            scene([], [], [9, 6]),
        ],
        random=random,
        fair=lambda case: True,
        edge_cases=lambda case: int(not case["points"] or not np.all(case["distances"])),
        smaller=lambda case: without_a_row(case, "points", "distances"),
        moved=moving("points", "size"),
    ),
    rules=DECODING_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "all_added",
            "all four distances are added to the point",
            "A distance has no sign. The left and top edges lie before the point.",
        ),
        Mistake(
            "y_up top_and_bottom",
            "top and bottom are swapped",
            "In an image y grows downwards, so the top edge has the smaller y.",
        ),
        Mistake(
            "wrong_order",
            "the distances are read as left, right, top, bottom",
            "They come in the order of a box's edges: left, top, right, bottom.",
        ),
        Mistake(
            "row_column",
            "a point is read as (y, x)",
            "An array has its row first, but a point has its x first, as a box does.",
        ),
        Mistake(
            "in_strides",
            "the distances are multiplied by the stride",
            "Some networks give them in strides. These are in pixels already.",
        ),
        Mistake(
            "xywh",
            "the result is x, y, width, height",
            "The last two numbers of a box are its far corner, not its size.",
        ),
        Mistake(
            "not_cut no_low_cut no_high_cut",
            "a box reaches outside the image",
            "The ground truth ends where the image ends, on all four sides. A box must end there "
            "too, or its IoU with a tree at the edge is too low.",
        ),
        Mistake(
            "size_swapped size_swapped_far",
            "`size` is read as (height, width)",
            "An array's shape has the height first. `size` has the width first.",
        ),
        Mistake(
            "width_only width_only_far height_only",
            "x and y are cut off at the same limit",
            "An image is not always square: x ends at the width, and y at the height.",
        ),
        Mistake(
            "fixed_size",
            "the `size` argument is ignored",
            "Whatever size is passed, the result is the one for a tile of the forest.",
        ),
        Mistake(
            "last_pixel",
            "boxes are cut off one pixel too early",
            "`width - 1` is the index of the last pixel. A box's edges run from 0 to `width`.",
        ),
        conversions.TRANSPOSED,
        CRASHES_ON_EMPTY,
    ],
    lists=one_by_one("each point", "points", "distances"),
    narrate=narrate,
    draw=draw,
    widget="widgets.PointByPoint(points, distances, size, decode_boxes=decode_boxes)",
    hints=(
        "Draw one point and its four distances on paper. Which edges have smaller coordinates "
        "than the point?",
        "`distances[:, :2]` holds every left and top. It has the same shape as `points`.",
        "Make the near corners and the far corners, each of shape (N, 2), and put them side by "
        "side. Then clip, with one upper limit for each of the four columns.",
    ),
)
