"""The cases and flaws of matching, on one image or on many."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nmslab.check.mistakes import Flaws, Mistake
from nmslab.exercises.shared import scenes
from nmslab.exercises.shared.scenes import MARGIN, Box

Spans = Sequence[tuple[int, int]]


def _strips(found: Spans, scores: list[float], truth: Spans, tau: float = 0.5) -> tuple[Any, ...]:
    return [[x, 0, u, 2] for x, u in found], scores, [[x, 0, u, 2] for x, u in truth], tau


# Detections, their scores, ground truth and the threshold.
DESIGNED = [
    _strips([], [], [(0, 2)]),
    _strips([], [], []),
    _strips([(0, 2)], [0.9], []),
    _strips([(0, 3)], [0.3], [(0, 4)]),
    _strips([(0, 3)], [0.9], [(2, 5)]),
    _strips([(0, 3)], [0.9], [(0, 4)], 0.8),
    _strips([(0, 3), (1, 4)], [0.9, 0.8], [(0, 4)]),
    _strips([(0, 3), (1, 4)], [0.8, 0.9], [(0, 4)]),
    _strips([(0, 4), (6, 9)], [0.9, 0.8], [(0, 4), (6, 10)]),  # each search starts anew
    _strips([(0, 4), (6, 9)], [0.9, 0.8], [(6, 10), (0, 4)]),
    _strips([(0, 4), (6, 9)], [0.9, 0.8], [(0, 4)]),
    _strips([(0, 1), (1, 4)], [0.9, 0.8], [(0, 4)]),  # a false positive takes nothing
    _strips([(0, 4), (0, 5)], [0.9, 0.8], [(0, 4), (1, 7)]),  # the best is taken, so use the next
    _strips([(1, 5), (0, 3)], [0.9, 0.8], [(0, 4), (1, 5)]),  # the best, not the first
    _strips([(0, 4), (2, 5)], [0.9, 0.8], [(0, 4), (1, 5)]),  # nor the last
    _strips([(2, 6), (4, 7)], [0.9, 0.8], [(2, 6), (0, 6), (2, 7)]),  # nor the last that rises
    _strips([(1, 5), (0, 3)], [0.9, 0.8], [(0, 4), (2, 6)]),  # an IoU tie
    _strips([(0, 2)], [0.9], [(0, 4)]),  # IoU exactly at the threshold
    _strips([(0, 1)], [0.9], [(0, 4)], 0.25),
    _strips([(0, 249)], [0.9], [(0, 500)]),
    _strips([(0, 251)], [0.9], [(0, 500)]),
    _strips([(0, 3), (0, 4)], [0.9, 0.9], [(0, 4)]),  # score ties
    _strips([(0, 4), (0, 3)], [0.9, 0.9], [(0, 4)]),
    _strips([(0, 3), (1, 4)], [0.9, 0.9], [(0, 4)]),
    _strips([(0, 1), (2, 4)], [0.9, 0.9], [(2, 4)]),
    _strips([(2, 4), (0, 1)], [0.9, 0.9], [(2, 4)]),
    _strips([(2, 4), (0, 2)], [0.9, 0.9], [(2, 4)]),
    _strips([(3 * place, 3 * place + 2) for place in range(20)], [0.9, 0.5] * 10, [(12, 14)]),
    _strips([(0, 3), (1, 4)], [-2, -1], [(0, 4)]),
    _strips([(0, 1), (0, 2)], [0.9, 0.8], [(3, 5)], 0),
    _strips([(0, 3), (0, 4)], [0.9, 0.8], [(0, 4)], 1),
    _strips([(1, 1)], [0.9], [(1, 1)]),
]


def imitate(flaws: Flaws, ranked: Sequence[Box], truth: Sequence[Box], tau: float) -> list[bool]:
    """Whether each detection, taken in this order, finds ground truth; with flaws."""
    used: set[int] = set()
    flags = []
    for box in ranked:
        ious = {
            gt: value
            for gt, other in enumerate(truth)
            if gt not in used or flaws & {"reuses", "gives_up"}
            if (value := scenes.overlap(box, other)) or "needs_overlap" not in flaws
        }
        good = [gt for gt in ious if scenes.reaches(flaws, ious[gt], tau)]
        if "first_good" in flaws:
            good = good[:1]
        best = max(reversed(good) if "last_gt" in flaws else good, key=ious.__getitem__, default=-1)
        flags.append(best >= 0 and (best not in used or "reuses" in flaws))
        used.add(best)
        if "uses_all" in flaws:
            used.update(good)
        if flaws & {"miss_uses", "near_miss_uses"} and not good:
            nearest = max(ious, key=ious.__getitem__, default=-1)
            if "miss_uses" in flaws or ious.get(nearest):
                used.add(nearest)
    return flags


def fair(found: list[Box], scores: list[float], truth: list[Box], tau: float) -> bool:
    """Whether rounding cannot move an IoU across the threshold, or past another IoU."""
    ious = scenes.overlaps(found, truth)
    gaps = np.diff(np.sort(ious, axis=1), axis=1)
    return scenes.clear_of(ious, tau) and bool(((gaps == 0) | (gaps > MARGIN)).all())


def edge_cases(found: list[Box], scores: list[float], truth: list[Box], tau: float) -> int:
    """Count those of `scenes.count_edge_cases`, no ground truth, and two candidates that tie."""
    ious = np.sort(scenes.overlaps(found, truth), axis=1)
    tied = (np.diff(ious, axis=1) == 0) & (ious[:, 1:] >= tau)
    return (
        (not truth) + bool(tied.any()) + scenes.count_edge_cases(found + truth, scores, ious, tau)
    )


MISTAKES = (
    Mistake(
        "reuses",
        "a ground-truth box is used twice",
        "One object can be found only once. A second detection of it is a false positive.",
    ),
    Mistake(
        "gives_up",
        "a detection gives up when its best ground-truth box is taken",
        "That is the rule of the PASCAL VOC benchmark. In this course, a detection takes the best "
        "of the boxes that are still unused.",
    ),
    Mistake(
        "first_good",
        "a detection takes the first ground-truth box that is good enough",
        "It should take the one with the highest IoU. If not, it may take the only box that a "
        "later detection fits.",
    ),
    Mistake(
        "miss_uses near_miss_uses",
        "a false positive uses up a ground-truth box",
        "Only a true positive takes an object. After a miss, a later detection can still find it.",
    ),
    Mistake(
        "uses_all",
        "one detection uses up every ground-truth box that it fits",
        "It takes only one. The others stay free for later detections.",
    ),
    Mistake(
        "last_gt",
        "an IoU tie goes to the last ground-truth box",
        "It should go to the smallest index. The textbook's code for many images has this mistake "
        "too: see the Errata page.",
        minor=True,
    ),
    Mistake(
        "needs_overlap",
        "at a threshold of 0, an IoU of 0 does not count",
        "A search that starts from a best IoU of 0 never picks a box whose IoU is 0.",
        minor=True,
    ),
    scenes.STRICT,
)
