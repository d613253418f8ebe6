"""Scenes of boxes: how to make random ones, and the flaws made in ranking them."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np

from nmslab.check.mistakes import Flaws, Mistake
from nmslab.definitions.boxes import iou
from nmslab.definitions.inputs import Floats
from nmslab.scenes import box_name

Box = list[float]
MARGIN = 1e-4  # values nearer than this could swap places in float32
EXACT = (0, 0.25, 0.5, 0.75, 1)  # thresholds that an IoU can hit exactly, in any precision


def random_boxes(rng: Random, count: int, ties: bool) -> list[Box]:
    """Piles of boxes, on coordinates that are exact in float32. `ties` puts them on a tiny grid."""
    if ties:
        corners = [(rng.randint(0, 2), rng.randint(0, 1)) for _ in range(count)]
        widths, heights = (0, 1, 2, 2, 2, 3, 3, 4, 4), (1, 2, 2, 2)
        return [[x, y, x + rng.choice(widths), y + rng.choice(heights)] for x, y in corners]
    reach = 12 + 2 * count
    objects = [
        (rng.randint(0, reach), rng.randint(0, reach), rng.randint(10, 24), rng.randint(10, 24))
        for _ in range(1 + count // 4)
    ]
    scale, shift = rng.choice([(1, 0), (1, 0), (1, -30), (0.25, -6), (1 / 128, 0), (8, 100)])
    boxes = []
    for _ in range(count):
        (x, y, width, height), spread = rng.choice(objects), rng.choice([1, 2, 4])
        edges = (x + 4, y + 4, x + 4 + width, y + 4 + height)
        boxes.append([(edge + rng.randint(-spread, spread)) * scale + shift for edge in edges])
    return boxes


def random_scores(rng: Random, count: int, ties: bool) -> list[float]:
    """Distinct probabilities; for `ties`, also equal, negative and very close scores."""
    if not ties:
        return [score / 1000 for score in rng.sample(range(20, 1000), count)]
    levels = rng.choice([[0.9], [0.9, 0.6], [0.9, 0.7, 0.5], [-2, -0.5, 0, 3], [0.5, 0.500004]])
    return [rng.choice(levels) for _ in range(count)]


def random_threshold(rng: Random, ties: bool) -> float:
    """A threshold on IoU."""
    return rng.choice([0.25, 0.5, 0.5] if ties else [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8])


def overlaps(a: Sequence[Box], b: Sequence[Box]) -> Floats:
    """The IoU of each of `a` with each of `b`."""
    return iou(np.reshape(a, (-1, 1, 4)).astype(float), np.reshape(b, (1, -1, 4)).astype(float))


def pair_overlaps(boxes: Sequence[Box]) -> Floats:
    """The IoU of each pair of different boxes."""
    return overlaps(boxes, boxes)[np.triu_indices(len(boxes), 1)]


def clear_of(ious: Floats, threshold: float) -> bool:
    """Whether every IoU is well away from the threshold, or exactly on one that is exact."""
    on_it = (ious == threshold) & (threshold in EXACT)
    return bool((on_it | (np.abs(ious - threshold) > MARGIN)).all())


def count_edge_cases(
    boxes: Sequence[Box], scores: Sequence[float], ious: Floats, tau: float
) -> int:
    """How many kinds of edge case a scene has, such as ties, boundaries and boxes without area."""
    return sum(
        [
            min(scores, default=0) <= 0,
            any(high - low < MARGIN for low, high in pairwise(sorted(scores))),
            any(size(box) == 0 for box in boxes),
            tau in (0, 1),
            bool((ious == tau).any()),
        ]
    )


def size(box: Box) -> float:
    """The box's area. Imitations use plain Python, which is faster than NumPy on a few boxes."""
    return (box[2] - box[0]) * (box[3] - box[1])


def shared_area(a: Box, b: Box) -> float:
    """The area of their intersection."""
    width = max(min(a[2], b[2]) - max(a[0], b[0]), 0)
    return width * max(min(a[3], b[3]) - max(a[1], b[1]), 0)


def overlap(a: Box, b: Box) -> float:
    """The IoU of two boxes."""
    shared = shared_area(a, b)
    union = size(a) + size(b) - shared
    return shared / union if union else float(a == b)


def reaches(flaws: Flaws, value: float, threshold: float) -> bool:
    """Whether an IoU counts as reaching the threshold."""
    limit = 0.5 if "ignores_threshold" in flaws else threshold
    return value > limit if "strict" in flaws else value >= limit


def rank_key(flaws: Flaws, box: Box, score: float, index: int) -> tuple[float, float, int]:
    """The key by which a box is sorted into rank order, with flaws."""
    by_area = 0 if flaws & {"no_area", "reversed"} else 1 if "smaller_area" in flaws else -1
    by_index = -1 if flaws & {"reversed", "last_index"} else 1
    if "inverted" in flaws:
        by_area = by_index = 1
        index = -index
    return score if "lowest_first" in flaws else -score, by_area * size(box), by_index * index


def ranking(flaws: Flaws, boxes: Sequence[Box], scores: Sequence[float]) -> list[int]:
    """The order in which boxes are visited."""
    if "unsorted" in flaws:
        return list(range(len(boxes)))
    if "argsort" in flaws:  # NumPy's default sort orders ties differently on different CPUs
        return np.argsort(-np.array(scores, dtype=float)).tolist()
    if "argsort_reversed" in flaws:
        return np.argsort(np.array(scores, dtype=float))[::-1].tolist()
    return sorted(range(len(boxes)), key=lambda i: rank_key(flaws, boxes[i], scores[i], i))


def names(indices: Any) -> str:
    """Boxes by their letters."""
    return ", ".join(box_name(index) for index in indices)


STRICT = Mistake(
    "strict",
    "an IoU exactly at the threshold does not count",
    "The rule is “at least the threshold”, not “more than the threshold”. "
    "(Adding a small number to the union has the same effect.)",
    minor=True,
)
UNSORTED = Mistake(
    "unsorted",
    "the boxes are taken in input order, not in rank order",
    "A detector lists its boxes in no useful order. The most confident one must go first.",
)
LOWEST_FIRST = Mistake(
    "lowest_first",
    "the lowest score goes first",
    "Sorting normally puts the smallest first, but the rank starts with the highest score.",
)
TIE_MISTAKES = (
    Mistake(
        "no_area argsort",
        "equal scores are not ranked by area",
        "If two boxes have the same score, the larger one goes first, wherever it is in the input.",
        minor=True,
    ),
    Mistake(
        "smaller_area",
        "of equal scores, the smaller area goes first",
        "The larger box should go first. Score and area both rank from high to low.",
        minor=True,
    ),
    Mistake(
        "reversed argsort_reversed last_index",
        "a tie goes to the larger index",
        "Equal scores rank by larger area, and then by smaller index. "
        "If you sort from low to high and then reverse the list, that reverses the ties too.",
        minor=True,
    ),
    Mistake(
        "inverted",
        "ties are inverted: smaller area first, then larger index",
        "The textbook's printed code for F3 has this mistake too: see the Errata page. "
        "Equal scores rank by larger area, and then by smaller index.",
        minor=True,
    ),
)
