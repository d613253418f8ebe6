"""`undo_letterbox`: from the square that the network sees back to the photo."""

from random import Random
from typing import Any

import numpy as np

from nmslab.check.cases import Case, Cases
from nmslab.check.experiments import one_by_one
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.shrink import without_a_row
from nmslab.contracts.faces import UNDO_LETTERBOX
from nmslab.drawing.points import point_picture
from nmslab.exercises.deployment.tensor_to_boxes.rules import LETTERBOX_RULES
from nmslab.exercises.shared import conversions
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY
from nmslab.exercises.shared.scenes import Box
from nmslab.faces.decoding import SIDE


def imitate(flaws: Flaws, boxes: list[Box], size: list[int], side: int) -> list[Box]:
    """`undo_letterbox`, with flaws."""
    sides = np.array(size[::-1] if "size_swapped" in flaws else size, dtype=float)
    filling = sides.min() if "shorter_side" in flaws else sides.max()
    if "always_wide" in flaws:
        filling = sides[0]
    scale = (SIDE if flaws & {"fixed_side", "fixed_in_scale"} else side) / filling
    side = SIDE if flaws & {"fixed_side", "fixed_in_padding"} else side
    shrunk = scale * sides
    if "size_rounded" in flaws:
        shrunk = np.round(shrunk)
    elif "size_cut" in flaws:
        shrunk = np.floor(shrunk + 1e-9)
    padding = (side - shrunk) / (1 if "both_bars" in flaws else 2)
    if "no_padding" in flaws:
        padding = 0 * padding
    if "added" in flaws:
        padding = -padding
    if "whole_pixels" in flaws:
        padding = np.floor(padding + 1e-9)
    corners = np.reshape(boxes, (-1, 2)).astype(float)
    if "stretched" in flaws:
        corners = corners * sides / side
    elif "wrong_order" in flaws:
        corners = corners / scale - padding
    else:
        corners = (corners - padding) / (1 / scale if "multiplied" in flaws else scale)
    if "not_cut" not in flaws:
        edges = sides - 1 if "cut_short" in flaws else sides
        limit = side if "cut_at_side" in flaws else edges
        corners = np.clip(corners, 0, np.inf if "no_high_cut" in flaws else limit)
    return conversions.stacked(flaws, corners.reshape(-1, 4).tolist())


def scene(boxes: list[Box], size: list[int], side: int = SIDE) -> Case:
    """A case of `undo_letterbox`."""
    return {"boxes": boxes, "size": size, "side": side}


def random(rng: Random, count: int, ties: bool) -> Case:
    """A random case, with a wide or a tall photo. With `ties`, the boxes may lie on the bars and
    outside the square. The padding is a multiple of half a pixel, so it is exact in float32."""
    side, times = rng.choice([32, 64, SIDE]), rng.choice([2, 3, 5])
    shrunk = rng.sample([side, rng.randint(side // 3, side)], 2)
    lowest = [-4 if ties else (side - length) // 2 + 1 for length in shrunk]
    boxes: list[Box] = []
    for _ in range(count):
        xs, ys = (sorted(rng.sample(range(low, side - low + 1), 2)) for low in lowest)
        boxes.append([xs[0], ys[0], xs[1], ys[1]])
    return scene(boxes, [times * length for length in shrunk], side)


def edge_cases(case: Case) -> int:
    """1 if there are no boxes, or one must be cut off."""
    cut, uncut = (imitate(frozenset(flaws), *case.values()) for flaws in ([], ["not_cut"]))
    return int(not cut or cut != uncut)


def narrate(case: Case) -> str:
    """The arguments in words."""
    boxes, (width, height), side = case.values()
    return (
        f"The photo is {width} wide and {height} high, and the square's side is {side}. "
        f"In the square, the boxes are `{boxes}`."
    )


def draw(case: Case, boxes: Any) -> str:
    """The boxes in the photo's frame."""
    return point_picture(np.zeros((0, 2)), [], boxes=boxes, size=case["size"])


EXERCISE = Function(
    contract=UNDO_LETTERBOX,
    points=4,
    cases=Cases(
        example=scene([[44, 48, 68, 72]], [512, 288]),
        designed=[
            scene([[1, 3, 4, 5]], [16, 8], 8),
            scene([[3, 1, 5, 4]], [8, 16], 8),
            scene([[1, 2, 4, 5]], [16, 10], 8),
            scene([[1, 2, 4, 5]], [32, 19], 8),
            scene([[2, 1, 5, 4]], [17, 32], 8),
            scene([[1, 2, 4, 5]], [16, 16], 8),
            scene([[1, 3, 4, 5]], [20, 10], 8),
            scene([[1, 3, 4, 5]], [4, 2], 8),
            scene([[-1, 1, 4, 5]], [16, 8], 8),
            scene([[1, 3, 9, 7]], [16, 8], 8),
            scene([[1, 3, 7, 9]], [8, 16], 8),
            scene([], [16, 8], 8),
        ],
        random=random,
        edge_cases=edge_cases,
        smaller=lambda case: without_a_row(case, "boxes"),
        moved=lambda case, by: case | {"size": [length * (by + 1) for length in case["size"]]},
    ),
    rules=LETTERBOX_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "stretched",
            "x and y get different scales",
            "That undoes a photo that was stretched to a square. A letterbox keeps the photo's "
            "shape: it has one scale, and two bars.",
        ),
        Mistake(
            "no_padding",
            "the padding is not taken off",
            "The photo does not start in the corner of the square. One bar lies before it.",
        ),
        Mistake(
            "both_bars",
            "both bars are taken off",
            "The photo lies in the middle, so only one of the two bars comes before it.",
        ),
        Mistake(
            "added",
            "the padding is added",
            "The letterbox added it. On the way back, it must come off.",
        ),
        Mistake(
            "wrong_order",
            "the padding is taken off after scaling",
            "The padding is in pixels of the square. Undo the last step first.",
        ),
        Mistake(
            "multiplied",
            "the boxes are scaled the wrong way",
            "The letterbox multiplied by the scale. What undoes that?",
        ),
        Mistake(
            "shorter_side",
            "the scale comes from the photo's shorter side",
            "The whole photo must fit into the square, so its longer side decides.",
        ),
        Mistake(
            "always_wide",
            "the scale always comes from the width",
            "That works for a wide photo. In a tall one, the height is the longer side.",
        ),
        Mistake(
            "size_swapped",
            "`size` is read as (height, width)",
            "An array's shape has the height first. `size` has the width first.",
        ),
        Mistake(
            "fixed_side fixed_in_scale fixed_in_padding",
            f"{SIDE} is used in place of `side`",
            "Another network sees a square of another size.",
        ),
        Mistake(
            "whole_pixels size_rounded size_cut",
            "the padding or the shrunk photo is rounded to whole pixels",
            "Here both may be fractions of a pixel. Half a pixel of the square is many pixels "
            "of a large photo.",
        ),
        Mistake(
            "not_cut no_high_cut",
            "a box reaches outside the photo",
            "The network can put a box on a bar, where there is no photo. Cut it off on all four "
            "sides.",
        ),
        Mistake(
            "cut_at_side cut_short",
            "a box is cut off at the wrong limit",
            "The result is in pixels of the photo. Its x may reach the whole width, and its y the "
            "whole height.",
        ),
        conversions.TRANSPOSED,
        CRASHES_ON_EMPTY,
    ],
    lists=one_by_one("each box", "boxes"),
    narrate=narrate,
    draw=draw,
    hints=(
        "Do what you did by hand. Find the scale, and then the padding on the left and at the top.",
        "One formula gives both paddings: what is left of `side` beside the shrunk photo, halved. "
        "One of the two comes out as 0, so you need no `if`.",
        "Subtract `[left, top, left, top]` from the boxes, and divide. Then use `np.clip`, with "
        "one upper limit for each of the four columns.",
    ),
)
