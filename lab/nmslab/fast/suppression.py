"""NMS and soft-NMS on many boxes."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nmslab.definitions import suppression
from nmslab.definitions.boxes import ranked
from nmslab.definitions.inputs import (
    Boxes,
    Flags,
    Floats,
    Indices,
    as_boxes,
    as_classes,
    as_cutoff,
    as_scores,
    as_threshold,
)
from nmslab.definitions.showing import shows
from nmslab.fast.neighbours import FEW, Neighbours

FIRST_BATCH, LARGEST_BATCH = 32, 2048
BAND_COST = 8  # a band of soft-NMS takes as long as so many rounds of the definition


@shows(suppression.nms)
def nms(
    boxes: ArrayLike,
    scores: ArrayLike,
    iou_threshold: float = 0.5,
    *,
    classes: ArrayLike | None = None,
    ious: Floats | None = None,
    watch: Callable[[suppression.Round], object] | None = None,
) -> Indices:
    boxes = as_boxes(boxes)
    if len(boxes) <= FEW or ious is not None or watch:
        return suppression.nms(
            boxes, scores, iou_threshold, classes=classes, ious=ious, watch=watch
        )
    order = ranked(boxes, as_scores(scores, len(boxes)))
    threshold = as_threshold(iou_threshold)
    labels = None if classes is None else as_classes(classes, len(boxes))[order]
    return order[nms_in_batches(boxes.take(order, axis=0), labels, threshold)]


def nms_in_batches(boxes: Boxes, labels: NDArray | None, threshold: float) -> Indices:
    """NMS on many ranked boxes. It runs NMS within a batch of the best waiting boxes, lets the kept
    ones suppress the rest, and repeats."""
    keep, size = [], FIRST_BATCH
    alive, waiting = np.ones(len(boxes), dtype=bool), np.arange(len(boxes))
    others = Neighbours(boxes, labels, waiting, threshold)
    while len(waiting):
        batch, rest = waiting[:size], waiting[size:]
        own = Neighbours(boxes, labels, batch, threshold)
        for winners, losers, _ in own.close_to(batch, alive, later=True):
            settle(winners, losers, alive)
        keep.append(batch[alive[batch]])
        if not len(rest):
            break
        alive[batch] = False
        others = others.narrowed(rest)
        for _, losers, _ in others.close_to(keep[-1], alive):
            alive[losers] = False
        waiting = rest.compress(alive.take(rest))
        # Batches work best when they have few duplicates, so the size follows the number kept.
        size = min(FIRST_BATCH + 5 * len(keep[-1]), LARGEST_BATCH)
    return np.concatenate(keep)


def settle(winners: Indices, losers: Indices, alive: Flags) -> None:
    """Update `alive`: in each pair in turn, a winner that is still alive suppresses its loser."""
    while len(winners) > FEW:  # a winner that is no loser needs no loop
        safe, before = alive.copy(), len(winners)
        safe[losers] = False
        alive[losers.compress(safe.take(winners))] = False
        left = (alive.take(winners) & alive.take(losers)).nonzero()[0]
        winners, losers = winners.take(left), losers.take(left)
        if len(left) > 0.8 * before:
            break
    for winner, loser in zip(winners.tolist(), losers.tolist(), strict=True):
        if alive[winner]:
            alive[loser] = False


@shows(suppression.soft_nms)
def soft_nms(
    boxes: ArrayLike,
    scores: ArrayLike,
    iou_threshold: float = 0.5,
    score_drop: float = 0.1,
    *,
    classes: ArrayLike | None = None,
    ious: Floats | None = None,
    watch: Callable[[suppression.Round], object] | None = None,
) -> tuple[Indices, Floats]:
    boxes = as_boxes(boxes)
    if len(boxes) <= FEW or ious is not None or watch:
        return suppression.soft_nms(
            boxes, scores, iou_threshold, score_drop, classes=classes, ious=ious, watch=watch
        )
    current = as_scores(scores, len(boxes)).astype(np.float64)  # a copy
    threshold = as_threshold(iou_threshold)
    labels = np.zeros(len(boxes)) if classes is None else as_classes(classes, len(boxes))
    floor = as_cutoff(score_drop, "score_drop")

    def hard(band: Indices) -> Indices:
        return band[nms_in_batches(boxes.take(band, axis=0), labels[band], threshold)]

    keep: list[Indices] = []
    waiting = np.arange(len(boxes))
    others = Neighbours(boxes, labels, waiting, threshold)
    if current.min() >= 0:  # a negative score rises when it decays
        for kept, rest in soft_nms_in_bands(others, hard, current, floor):
            keep, waiting = [*keep, kept], rest
            if len(waiting) <= FEW + BAND_COST * len(keep):
                break

    last, final_scores = suppression.soft_nms(
        boxes[waiting], current[waiting], threshold, floor, classes=labels[waiting]
    )
    current[waiting[last]] = final_scores
    kept = np.concatenate([*keep, waiting[last]])
    return kept, current[kept]


def soft_nms_in_bands(
    others: Neighbours, hard: Callable[[Indices], Indices], current: Floats, floor: float
) -> Iterator[tuple[Indices, Indices]]:
    """Decay the `current` scores. After each band, yield the boxes kept and those that wait.

    A decayed score is at most 1 - threshold times the best score. A band is the boxes with scores
    above that. Each of them is either kept as it is or leaves the band, which is plain NMS: `hard`
    does it. Below the floor any decay drops a box, so all the boxes there form one band.
    """
    alive, waiting = np.ones(len(current), dtype=bool), others.members
    while len(waiting):
        best = current[waiting].max()
        band = waiting.compress((current[waiting] > best * (1 - others.threshold)) | (best < floor))
        if not len(band):
            break
        kept = hard(band[ranked(others.boxes.take(band, axis=0), current[band])])
        alive[kept] = False
        for _, close, overlaps in others.close_to(kept, alive):
            np.multiply.at(current, close, 1 - np.minimum(overlaps, 1))  # in order, to round alike
            alive[close] = current[close] >= floor
        waiting = waiting.compress(alive[waiting])
        others = others.narrowed(waiting)
        yield kept, waiting
