"""`compute_iou`: intersection over union."""

from collections.abc import Iterator
from random import Random

import numpy as np

from nmslab import drawing
from nmslab.check.cases import Case, Cases, moving
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.contracts.chapter import COMPUTE_IOU
from nmslab.exercises.chapter.minimal_code.rules import COMPUTE_IOU_RULES
from nmslab.exercises.shared.scenes import Box, random_boxes, shared_area, size
from nmslab.exercises.shared.simplifying import simpler_boxes

PADDINGS = {f"padded_{digits}": 10.0**-digits for digits in range(6, 11)}


def imitate(flaws: Flaws, a: Box, b: Box) -> float:
    """`compute_iou`, with flaws. Those named `..._early` test for zero area, not a zero union."""
    early = any(flaw.endswith("_early") for flaw in flaws)
    flaws = frozenset(flaw.removesuffix("_early") for flaw in flaws)
    if "xywh" in flaws:
        a, b = ([x, y, x + width, y + height] for x, y, width, height in (a, b))
    pad = 1 if flaws & {"plus_one", "plus_one_overlap"} else 0
    width, height = (min(a[i + 2], b[i + 2]) - max(a[i], b[i]) + pad for i in (0, 1))
    shared = max(width, 0) * max(height, 0)
    if flaws & {"unclamped", "product_clamped"}:
        shared = width * height if "unclamped" in flaws else max(width * height, 0)
    areas = [
        size([x, y, u + 1, v + 1] if "plus_one" in flaws else [x, y, u, v]) for x, y, u, v in (a, b)
    ]
    whole = sum(areas) if "sum_of_areas" in flaws else sum(areas) - shared
    if "smaller_box" in flaws:
        whole = min(areas)
    if "enclosing" in flaws:
        whole = size([*map(min, a[:2], b[:2]), *map(max, a[2:], b[2:])])
    if "zero_nan" in flaws:
        with np.errstate(all="ignore"):
            return float(np.float64(shared) / whole)
    if "zero_crash" not in flaws and (whole == 0 or (early and not all(areas))):
        equal = np.allclose(a, b) if "nearly_equal" in flaws else a == b
        return float("zero_is_one" in flaws or (equal and "zero_is_zero" not in flaws))
    return shared / (whole + sum(PADDINGS.get(flaw, 0) for flaw in flaws))


def pair(a: Box, b: Box) -> Case:
    """A case of `compute_iou`."""
    return {"a": a, "b": b}


def random(rng: Random, count: int, ties: bool) -> Case:
    """A random case: two boxes, which may or may not overlap."""
    return pair(*rng.sample(random_boxes(rng, count + 1, ties), 2))


def smaller(case: Case) -> Iterator[Case]:
    """The same pair on smaller numbers."""
    return (pair(*boxes) for boxes in simpler_boxes([case["a"], case["b"]]))


def narrate(case: Case) -> str:
    """A sentence that gives both areas and the shared area."""
    a, b = case["a"], case["b"]
    shared = shared_area(a, b)
    return f"Here the areas are {size(a):g} and {size(b):g}, and the boxes share {shared:g}."


EXERCISE = Function(
    contract=COMPUTE_IOU,
    points=4,
    cases=Cases(
        example=pair([0, 0, 10, 10], [2, 2, 12, 12]),
        designed=[
            pair([0, 0, 2, 2], [1, 1, 3, 3]),
            pair([0, 0, 1, 1], [2, 0, 3, 1]),
            pair([0, 0, 1, 1], [0, 2, 1, 3]),
            pair([0, 0, 2, 2], [3, 3, 5, 5]),
            pair([0, 0, 1, 1], [1, 0, 2, 1]),
            pair([0, 0, 3, 3], [1, 1, 2, 2]),
            pair([1, 2, 3, 5], [1, 2, 3, 5]),
            pair([0, 0, 2**-9, 2**-9], [0, 0, 2**-9, 2**-10]),
            pair([0, 0, 2, 2], [1, 1, 1, 1]),
            pair([1, 0, 1, 2], [0, 0, 2, 2]),
            pair([1, 1, 1, 1], [1, 1, 1, 1]),
            pair([1, 0, 1, 2], [1, 0, 1, 2]),
            pair([1, 1, 1, 1], [2, 2, 2, 2]),
            pair([1, 0, 1, 2], [1, 0, 1, 3]),
            pair([1, 0, 1, 2], [1, 1, 1, 2]),
            pair([0, 1, 2, 1], [1, 1, 2, 1]),
            pair([0, 1, 2, 1], [0, 1, 3, 1]),
            pair([1000, 1000, 1000, 1000], [1000.005, 1000, 1000.005, 1000]),
        ],
        random=random,
        fair=lambda case: True,
        edge_cases=lambda case: min(size(case["a"]), size(case["b"])) < 1,
        smaller=smaller,
        moved=moving("a", "b"),
    ),
    rules=COMPUTE_IOU_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "plus_one plus_one_overlap plus_one_overlap_early",
            "sides are one too long",
            "Some tools add 1 to each side. Our boxes are half-open: the max edge is outside.",
        ),
        Mistake(
            "unclamped unclamped_early",
            "the overlap's width or height can be negative",
            "Boxes that are apart share nothing, so a negative side must count as 0.",
        ),
        Mistake(
            "product_clamped product_clamped_early",
            "only the product is kept from being negative, not each side",
            "If two boxes are apart in both x and y, both sides are negative. "
            "Their product is then positive.",
        ),
        Mistake(
            "sum_of_areas",
            "the union counts the intersection twice",
            "When you add the two areas, you count the shared part once for each box.",
        ),
        Mistake(
            "smaller_box",
            "it divides by the smaller box, not by the union",
            "Then a tiny box inside a large box counts as a perfect match.",
        ),
        Mistake(
            "enclosing enclosing_early",
            "it divides by the enclosing box, not by the union",
            "The smallest box around both also covers corners that are in neither box.",
        ),
        Mistake(
            "xywh xywh_early",
            "the boxes are read as x, y, width, height",
            "The last two numbers are the bottom-right corner, not the size.",
        ),
        Mistake(
            "zero_nan zero_crash",
            "a union of zero is not handled",
            "Two zero-area boxes give 0/0, so the definition has a rule of its own for them.",
            minor=True,
        ),
        Mistake(
            "zero_is_zero",
            "identical zero-area boxes give 0",
            "Two zero-area boxes have IoU 1 if their coordinates are exactly equal.",
            minor=True,
        ),
        Mistake(
            "zero_is_one",
            "any two zero-area boxes give 1",
            "Two zero-area boxes have IoU 1 only if their coordinates are exactly equal.",
            minor=True,
        ),
        Mistake(
            "nearly_equal",
            "zero-area boxes that are only close give 1",
            "The rule asks for exactly equal coordinates. Close is not enough.",
            minor=True,
        ),
        Mistake(
            " ".join(PADDINGS),
            "a small number is added to the union",
            "That avoids 0/0, but it lowers every IoU. Tiny boxes lose the most.",
            minor=True,
        ),
    ],
    narrate=narrate,
    draw=lambda case, value: drawing.overlap(case["a"], case["b"]),
    widget="widgets.Overlap(a, b, compute_iou=compute_iou)",
    hints=(
        "The intersection is itself a box. Which of the two left edges is its left edge?",
        "If the boxes lie apart, that box's width or height is negative. What should it count as?",
        "Find the shared width and height, and make sure that neither is below 0. Get the union "
        "from the two areas and the intersection. Handle a union of zero before you divide.",
    ),
)
