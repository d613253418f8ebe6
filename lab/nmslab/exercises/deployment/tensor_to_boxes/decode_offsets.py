"""`decode_offsets`: from an anchor and its row of offsets to a box."""

from random import Random
from typing import Any

import numpy as np

from nmslab.check.cases import Case, Cases
from nmslab.check.experiments import one_by_one
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.shrink import without_a_row
from nmslab.contracts.faces import DECODE_OFFSETS
from nmslab.exercises.deployment.tensor_to_boxes.rules import OFFSET_RULES
from nmslab.exercises.shared import conversions
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY
from nmslab.exercises.shared.scenes import Box
from nmslab.faces import SIDE


def imitate(flaws: Flaws, offsets: list[Box], anchors: list[Box]) -> list[Box]:
    """`decode_offsets`, with flaws."""
    rows = zip(offsets, anchors, strict=True)
    return conversions.stacked(flaws, [_box(flaws, *row) for row in rows])


def _box(flaws: Flaws, offset: Box, anchor: Box) -> Box:
    dx, dy, width, height = offset
    if "y_first" in flaws:
        dx, dy, width, height = dy, dx, height, width
    if "subtracted" in flaws:
        dx, dy = -dx, -dy
    if "no_offset" in flaws:
        dx = dy = 0
    if "square" in flaws:
        height = width
    x, y = (dx, dy) if "no_anchor" in flaws else (anchor[0] + dx, anchor[1] + dy)
    if "no_corners" in flaws:
        return [x, y, width, height]
    if "top_left" in flaws:
        return [x, y, x + width, y + height]
    across, down = (width, height) if "whole_size" in flaws else (width / 2, height / 2)
    box = [x - across, y - down, x + across, y + down]
    return np.clip(box, 0, SIDE).tolist() if "cut" in flaws else box


def scene(offsets: list[Box], anchors: list[Box]) -> Case:
    """A case of `decode_offsets`."""
    return {"offsets": offsets, "anchors": anchors}


def random(rng: Random, count: int, ties: bool) -> Case:
    """A random case: anchors all over the square. With `ties`, a size may be 0."""
    sizes = [0, 2, 8] if ties else [halves / 2 for halves in range(4, 120)]
    anchors: list[Box] = [[rng.randrange(4, SIDE, 4) for _ in "xy"] for _ in range(count)]
    offsets = [[rng.randint(-24, 24) / 2 for _ in "xy"] + rng.choices(sizes, k=2) for _ in anchors]
    return scene(offsets, anchors)


def moved(case: Case, by: int) -> Case:
    """The same boxes, from other anchors."""
    offsets = [[dx - by, dy - by, *size] for dx, dy, *size in case["offsets"]]
    return scene(offsets, [[x + by, y + by] for x, y in case["anchors"]])


def edge_cases(case: Case) -> int:
    """1 if there are no rows, or a box has no area or reaches outside the square."""
    boxes = np.array(imitate(frozenset(), *case.values())).reshape(-1, 4)
    is_outside = boxes.min(initial=0) < 0 or boxes.max(initial=0) > SIDE
    return int(not len(boxes) or is_outside or (boxes[:, :2] == boxes[:, 2:]).any())


def draw(case: Case, boxes: Any) -> str:
    """A picture of each anchor and its box."""
    return conversions.picture(np.tile(case["anchors"], 2), "anchor", boxes)


EXERCISE = Function(
    contract=DECODE_OFFSETS,
    points=3,
    cases=Cases(
        example=scene([[-3, 1, 24, 30], [5, -2, 10, 12]], [[60, 60], [12, 20]]),
        designed=[
            scene([[1, 2, 4, 6]], [[8, 12]]),
            scene([[-1, -2, 12, 8]], [[4, 4]]),
            scene([[1, 2, 12, 8]], [[124, 124]]),
            scene([], []),
        ],
        random=random,
        edge_cases=edge_cases,
        smaller=lambda case: without_a_row(case, "offsets", "anchors"),
        moved=moved,
    ),
    rules=OFFSET_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "no_anchor",
            "the anchor is not added",
            "dx and dy say how far the centre is from the anchor, not where it is in the square.",
        ),
        Mistake(
            "no_offset",
            "each box is centred on its anchor",
            "The anchor is only where the network looks. dx and dy lead from there to the face.",
        ),
        Mistake(
            "subtracted",
            "dx and dy lead the wrong way",
            "They have a sign already. A positive dx means that the face is right of the anchor.",
        ),
        Mistake(
            "y_first",
            "a row is read with y first",
            "Some networks do that. This one gives dx, dy, width, height.",
        ),
        Mistake(
            "square",
            "the width is used as the height too",
            "This network's boxes are nearly square, but the height has a column of its own.",
        ),
        Mistake(
            "no_corners",
            "the result is the centre and the size",
            "NMS and IoU need the corners: x_min, y_min, x_max, y_max.",
        ),
        Mistake(
            "top_left",
            "the centre is taken for the top left corner",
            "The anchor plus dx, dy is the middle of the box.",
        ),
        Mistake(
            "whole_size",
            "each box is twice as wide and twice as high",
            "How much of the width lies on each side of the centre?",
        ),
        Mistake(
            "cut",
            "boxes are cut off at the edges of the square",
            "Cut nothing off yet. That is done in the next step, at the edges of the photo.",
        ),
        conversions.TRANSPOSED,
        CRASHES_ON_EMPTY,
    ],
    lists=one_by_one("each row", "offsets", "anchors"),
    draw=draw,
    hints=(
        "Do one row on paper. First find the box's centre, and then its two corners.",
        "`offsets[:, :2]` holds every dx and dy, and has the same shape as `anchors`. "
        "`offsets[:, 2:]` holds every size.",
        "Each corner is half a size away from the centre. `np.hstack` puts two (N, 2) arrays side "
        "by side.",
    ),
)
