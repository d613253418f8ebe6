"""`assign_points`: which points learn which box."""

import math
from collections.abc import Iterator
from random import Random
from typing import Any

from nmslab.check.cases import Case, Cases, moving
from nmslab.check.experiments import one_by_one
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.shrink import without_a_row
from nmslab.check.vectorised import WarnsOfLoops
from nmslab.contracts.detector import ASSIGN_POINTS
from nmslab.drawing.points import point_picture
from nmslab.exercises.project.train_the_head.point_labels import POINTS, TREES
from nmslab.exercises.project.train_the_head.rules import POINT_RULES, depth, offsets
from nmslab.exercises.shared.scenes import Box, size
from nmslab.training.label_assignment import CENTRE_RADIUS, NEGATIVE


def imitate(flaws: Flaws, points: list[Box], truth: list[Box], stride: int) -> list[int]:
    """`assign_points`, with flaws."""
    if (not truth and "needs_truth" in flaws) or (not truth and points and "no_smallest" in flaws):
        raise ValueError
    if not points and "needs_points" in flaws:
        raise ValueError
    stride = 4 if "fixed_stride" in flaws else 1 if "in_pixels" in flaws else stride
    return [_label(flaws, point, truth, CENTRE_RADIUS * stride) for point in points]


def _label(flaws: Flaws, point: Box, truth: list[Box], radius: float) -> int:
    fitting = [gt for gt, box in enumerate(truth) if _fits(flaws, point, box, radius)]
    if not fitting:
        return 0 if truth and "no_background" in flaws else NEGATIVE
    if flaws & {"first", "last"}:
        return fitting[0 if "first" in flaws else -1]
    if "nearest" in flaws:
        return min(fitting, key=lambda gt: math.hypot(*offsets(point, truth[gt])))
    choose = max if "largest" in flaws else min
    return choose(fitting[::-1] if "last_tie" in flaws else fitting, key=lambda gt: size(truth[gt]))


def _fits(flaws: Flaws, point: Box, box: Box, radius: float) -> bool:
    gaps = offsets(point, box)
    if "half_size" in flaws:
        gaps = offsets(point, [0, 0, box[2] - box[0], box[3] - box[1]])
    if "signed" in flaws:
        gaps = [point[axis] - (box[axis] + box[axis + 2]) / 2 for axis in (0, 1)]
    gap = math.hypot(*gaps) if "circle" in flaws else min(gaps) if "either" in flaws else max(gaps)
    near = gap <= radius if "on_the_limit" in flaws else gap < radius
    inside = depth(point, box) >= 0 if "on_the_edge" in flaws else depth(point, box) > 0
    if "half_open" in flaws:
        inside = box[0] <= point[0] < box[2] and box[1] <= point[1] < box[3]
    return (near or "whole_box" in flaws) and (inside or "not_inside" in flaws)


def scene(points: list[Any], truth: list[Any], stride: int = 4) -> Case:
    """A case of `assign_points`."""
    return {"points": [*map(list, points)], "gt_boxes": [*map(list, truth)], "stride": stride}


def random(rng: Random, count: int, ties: bool) -> Case:
    """A random case: overlapping boxes, and points near them. `ties` uses a coarse grid."""
    stride, fine = rng.choice([2, 4, 4, 8]), 1 if ties else 8

    def strides(low: float, high: float) -> float:
        return stride * rng.randint(int(2 * low * fine), int(2 * high * fine)) / (2 * fine)

    truth, points = [], []
    for _ in range(min(1 + count // 2, 4)):
        x, y, across, down = strides(4, 6), strides(4, 6), strides(1, 3), strides(1, 3)
        truth.append([x - across, y - down, x + across, y + down])
    for _ in range(min(count, 12)):
        box = rng.choice(truth)
        points.append([(box[axis] + box[axis + 2]) / 2 + strides(-2, 2) for axis in (0, 1)])
    return scene(points, truth, stride)


def edge_cases(case: Case) -> int:
    """Count the edge cases: an empty list, a point on an edge, a point at the limit, and a tie."""
    points, truth, stride = case.values()
    pairs = [(point, box) for point in points for box in truth]
    on_edge = any(depth(*pair) == 0 for pair in pairs)
    at_limit = any(CENTRE_RADIUS * stride in offsets(*pair) for pair in pairs)
    return sum([not pairs, on_edge, at_limit, len(set(map(size, truth))) < len(truth)])


def smaller(case: Case) -> Iterator[Case]:
    """Cases with fewer points, then with fewer boxes."""
    yield from without_a_row(case, "points")
    yield from without_a_row(case, "gt_boxes")


def narrate(case: Case) -> str:
    """The arguments in words."""
    points, truth, stride = case.values()
    return f"The stride is {stride}. The points are `{points}`, and the boxes `{truth}`."


def draw(case: Case, labels: Any) -> str:
    """The points with these labels, and the boxes."""
    points, truth, _ = ASSIGN_POINTS.arguments(case)
    return point_picture(points, labels, truth)


EXERCISE = WarnsOfLoops(
    contract=ASSIGN_POINTS,
    points=5,
    cases=Cases(
        example=scene([*POINTS.values()], TREES),
        designed=[
            scene([(9, 8)], [(4, 4, 12, 14)]),
            scene([(25, 25)], [(10, 10, 30, 30)]),
            scene([(2, 10)], [(0, 0, 20, 20)]),
            scene([(7, 4)], [(2, 2, 6, 6)]),
            scene([(9, 5)], [(0, 0, 10, 10)], 2),
            scene([(5, 5)], [(0, 0, 9, 9), (4, 4, 8, 8)]),
            scene([(5, 5)], [(4, 4, 8, 8), (0, 0, 9, 9)]),
            scene([(5, 5)], [(4, 0, 6, 9), (3, 3, 7, 7)]),
            scene([(5, 5)], [(4, 4, 8, 8), (0, 0, 9, 9), (2, 2, 8, 8)]),
            scene([(13.25, 13.25)], [(0, 0, 15, 15)]),  # a centre between two pixels
            scene([(2, 3)], [(2, 2, 6, 6)]),
            scene([(6, 3)], [(2, 2, 6, 6)]),
            scene([(4, 10)], [(0, 0, 20, 20)]),
            scene([(10, 16)], [(0, 0, 20, 20)]),
            scene([(4, 4)], [(1, 1, 5, 5), (3, 3, 7, 7)]),
            scene([(4, 4)], []),
            scene([], [(0, 0, 4, 4)]),
        ],
        random=random,
        fair=lambda case: True,  # float32 holds every number here exactly
        edge_cases=edge_cases,
        smaller=smaller,
        moved=moving("points", "gt_boxes"),
    ),
    counted_case=scene(
        [(4 * x + 2, 4 * y + 2) for x in range(10) for y in range(10)],
        [(at, at, at + 9, at + 9) for at in range(40)],
    ),
    entries=100 * 40,
    warning="its loops may be too slow for the trainer",
    advice=(
        "You keep all your points. But it runs Python for each pair of a point and a box, and a "
        "tile has thousands of points. If the trainer below has to stop it, the library's version "
        "trains the head instead. Loop over the boxes only, and test all the points at once."
    ),
    rules=POINT_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "whole_box",
            "every point inside a box is positive",
            "A point near the edge of a box is often on the ground beside the crown. A positive "
            "must also be near the centre.",
        ),
        Mistake(
            "not_inside",
            "a point outside a small box is positive",
            "Near the centre is not enough. A small box can end before the limit does.",
        ),
        Mistake(
            "circle",
            "the points near the centre form a circle",
            "The rule tests the distances across and down, each alone. That makes a square.",
        ),
        Mistake(
            "either",
            "it is enough to be near the centre along one axis",
            "The point must be near both across and down.",
        ),
        Mistake(
            "signed",
            "points far to the left of the centre, or far above it, count as near",
            "There the difference is negative, so it is below any limit. A distance has no sign.",
        ),
        Mistake(
            "half_size",
            "half of the box's size is taken for its centre",
            "That is the centre only of a box that starts at (0, 0).",
        ),
        Mistake(
            "in_pixels fixed_stride",
            "the `stride` argument is ignored",
            "The limit is 1.5 strides, so in pixels it depends on the stride that is passed.",
        ),
        Mistake(
            "first last",
            "the order of the boxes decides, not their area",
            "When a point could learn several boxes, it takes the smallest, wherever that stands.",
        ),
        Mistake(
            "largest",
            "the largest box wins",
            "The smallest should. It has few points to lose, and a large box has others.",
        ),
        Mistake(
            "nearest",
            "the box with the nearest centre wins",
            "Some detectors do that. In this rule, the smallest area decides.",
        ),
        Mistake(
            "no_background",
            "a background point gets the label 0",
            "0 is the index of the first box, and background is -1. What does your code give when "
            "there is no box to choose from?",
        ),
        Mistake(
            "on_the_edge half_open",
            "a point on the edge of a box counts as inside",
            "Its distance to that edge would be 0, and the head cannot predict 0.",
            minor=True,
        ),
        Mistake(
            "on_the_limit",
            "a point exactly 1.5 strides from the centre counts as near",
            "The rule says less than 1.5 strides.",
            minor=True,
        ),
        Mistake(
            "last_tie",
            "of two boxes with the same area, the last wins",
            "A tie goes to the smallest index.",
            minor=True,
        ),
        Mistake(
            "needs_truth no_smallest",
            "it crashes on an image without trees",
            "One of our train tiles has none. Every point on it is negative.",
            minor=True,
        ),
        Mistake(
            "needs_points",
            "it crashes without points",
            "With no points there is nothing to label, and the result is empty.",
            minor=True,
        ),
    ],
    lists=one_by_one("each point", "points", objects=["gt_boxes"]),
    narrate=narrate,
    draw=draw,
    widget="widgets.PointByPoint(points, gt_boxes, stride, assign_points=assign_points)",
    hints=(
        "Start with one box. Can you make one true or false for each point, for each of the two "
        "conditions?",
        "`points > box[:2]` has the shape (N, 2), and `.all(axis=1)` makes that one flag for each "
        "point. `np.abs` removes the sign of a difference.",
        "Start with every label at -1. Loop over the boxes, and remember for each point the "
        "smallest area that it has taken so far. A box takes the points that fit it, if it is "
        "smaller than that.",
    ),
)
