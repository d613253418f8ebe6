"""`box_targets`: the four distances that each positive point must learn."""

from random import Random
from typing import Any

from nmslab.check.cases import Case, Cases, moving
from nmslab.check.experiments import one_by_one
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.shrink import without_a_row
from nmslab.contracts.detector import BOX_TARGETS
from nmslab.drawing.points import point_picture
from nmslab.exercises.project.train_the_head.rules import TARGET_RULES, depth
from nmslab.exercises.shared import conversions
from nmslab.exercises.shared.scenes import Box

EVERY_POINT = {"every_point", "zero_rows", "clipped_label"}


def imitate(flaws: Flaws, points: list[Box], labels: list[int], truth: list[Box]) -> list[Box]:
    """`box_targets`, with flaws."""
    lowest = -1 if flaws & EVERY_POINT else 1 if "skips_first" in flaws else 0
    chosen = [pair for pair in zip(points, labels, strict=True) if pair[1] >= lowest]
    if "by_box" in flaws:
        chosen.sort(key=lambda pair: pair[1])
    rows = [
        [0.0] * 4
        if label < 0 and "zero_rows" in flaws
        else _distances(flaws, point, truth[_box_of(flaws, label)])
        for point, label in chosen
    ]
    return conversions.stacked(flaws, rows)


def _box_of(flaws: Flaws, label: int) -> int:
    return 0 if "first_box" in flaws or (label < 0 and "clipped_label" in flaws) else label


def _distances(flaws: Flaws, point: Box, box: Box) -> Box:
    x, y = point[::-1] if "row_column" in flaws else point
    left, top, right, bottom = x - box[0], y - box[1], box[2] - x, box[3] - y
    if "absolute" in flaws:
        left, top, right, bottom = map(abs, (left, top, right, bottom))
    if "box_minus_point" in flaws:
        left, top = -left, -top
    if "point_minus_box" in flaws:
        right, bottom = -right, -bottom
    if "top_and_bottom" in flaws:
        top, bottom = bottom, top
    return [left, right, top, bottom] if "wrong_order" in flaws else [left, top, right, bottom]


def scene(points: list[Box], labels: list[int], truth: list[Box]) -> Case:
    """A case of `box_targets`."""
    return {"points": points, "labels": labels, "gt_boxes": truth}


def random(rng: Random, count: int, ties: bool) -> Case:
    """A random case: points inside their boxes, and background. With `ties`, some lie outside."""
    corners = [(rng.randint(0, 60) / 2, rng.randint(0, 60) / 2) for _ in range(1 + count // 3)]
    truth = [[x, y, x + rng.randint(3, 20), y + rng.randint(3, 20)] for x, y in corners]
    labels = [rng.randint(-1, len(truth) - 1) for _ in range(count)]
    spare = -2 if ties else 1
    points: list[Box] = [
        [rng.randint(int(box[axis]) + spare, int(box[axis + 2]) - spare) for axis in (0, 1)]
        for box in (truth[label] for label in labels)
    ]
    return scene(points, labels, truth)


def edge_cases(case: Case) -> int:
    """1 if there is no positive point, or one that is not inside its box."""
    points, labels, truth = case.values()
    pairs = zip(points, labels, strict=True)
    return int(min((depth(one, truth[gt]) for one, gt in pairs if gt >= 0), default=0) <= 0)


def draw(case: Case, distances: Any) -> str:
    """The boxes, and lines of these lengths from the positive points."""
    points, _, truth = BOX_TARGETS.arguments(case)
    return point_picture(points, case["labels"], truth, distances=distances)


EXERCISE = Function(
    contract=BOX_TARGETS,
    points=3,
    cases=Cases(
        example=scene([[30, 6], [2, 2], [10, 14]], [1, -1, 0], [[4, 5, 20, 18], [27, 1, 36, 14]]),
        designed=[
            scene([[2, 3]], [0], [[1, 1, 5, 7]]),
            scene([[2, 3], [7, 2]], [0, -1], [[1, 1, 5, 7]]),
            scene([[7, 2], [2, 3]], [1, 0], [[1, 1, 5, 7], [6, 0, 9, 5]]),
            scene([[2, 2]], [0], [[3, 1, 4, 4]]),
            scene([[7, 2]], [-1], [[1, 1, 5, 7]]),
            scene([[7, 2]], [-1], []),
            scene([], [], [[1, 1, 5, 7]]),
        ],
        random=random,
        fair=lambda case: True,
        edge_cases=edge_cases,
        smaller=lambda case: without_a_row(case, "points", "labels"),
        moved=moving("points", "gt_boxes"),
    ),
    rules=TARGET_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "every_point zero_rows clipped_label",
            "background points get a row too",
            "They have no box to learn, so leave them out. Take care: to NumPy, `gt_boxes[-1]` is "
            "no error. It is the last box.",
        ),
        Mistake(
            "skips_first",
            "the points of the first box are left out",
            "Their label is 0, and they are positive too. Only -1 means background.",
        ),
        Mistake(
            "first_box",
            "every point is measured against the first box",
            "Each point has its own box. Its label is that box's index.",
        ),
        Mistake(
            "by_box",
            "the rows are grouped by box",
            "Training pairs each row with a point's features, so the rows must keep the order of "
            "the points.",
        ),
        Mistake(
            "box_minus_point point_minus_box",
            "two of the four distances have the wrong sign",
            "From a point inside its box, all four are above 0. So the two corners need opposite "
            "subtractions.",
        ),
        Mistake(
            "top_and_bottom",
            "top and bottom are swapped",
            "In an image y grows downwards, so the top edge is y_min.",
        ),
        Mistake(
            "wrong_order",
            "the order is left, right, top, bottom",
            "It should be the order of a box's edges: left, top, right, bottom.",
        ),
        Mistake(
            "row_column",
            "a point is read as (y, x)",
            "An array has its row first, but a point has its x first, as a box does.",
        ),
        Mistake(
            "transposed",
            "the result has a column for each point",
            "It should have a row for each: shape (P, 4), not (4, P). How did you stack them?",
        ),
        Mistake(
            "absolute",
            "a negative distance loses its sign",
            "For a point outside its box, one distance is negative. Without that sign, decoding "
            "would not give the box back.",
            minor=True,
        ),
        Mistake(
            "crashes_on_empty",
            "it crashes when no point is positive",
            "A tile without trees has no positive point. Then the result has no rows.",
            minor=True,
        ),
    ],
    lists=one_by_one("each point", "points", "labels"),
    narrate=lambda case: "The points are `{}`, their labels `{}`, and the boxes `{}`.".format(
        *case.values()
    ),
    draw=draw,
    widget="widgets.PointByPoint(points, labels, gt_boxes, box_targets=box_targets)",
    hints=(
        "First choose the positive points. Which comparison on `labels` marks them?",
        "An array of indices picks rows, with repeats: `gt_boxes[[1, 0, 1]]` has three rows.",
        "Keep the positive points, and pick the box of each by its label. Subtract once for the "
        "near corner and once for the far corner, and put the two results side by side.",
    ),
)
