"""Post-processing: the score threshold, NMS and linear soft-NMS."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nmslab.boxes import iou, ranked
from nmslab.inputs import (
    Boxes,
    Floats,
    Indices,
    as_boxes,
    as_classes,
    as_cutoff,
    as_scores,
    as_threshold,
)
from nmslab.neighbours import Grid

BATCH = 100  # so few boxes are quickest to compare all with all


def score_filter(scores: ArrayLike, score_threshold: float) -> Indices:
    """The indices of the scores that reach the threshold, in input order."""
    # NumPy rounds a Python float to the array's own precision, so float32 0.95 passes 0.95.
    return np.flatnonzero(as_scores(scores) >= as_cutoff(score_threshold, "score_threshold"))


def nms(
    boxes: ArrayLike,
    scores: ArrayLike,
    iou_threshold: float = 0.5,
    *,
    classes: ArrayLike | None = None,
) -> Indices:
    """The indices of the kept boxes, in rank order.

    Each kept box suppresses every later box whose IoU with it is at least the threshold.
    Given `classes`, only boxes of one class suppress each other.
    """
    boxes = as_boxes(boxes)
    order = ranked(boxes, as_scores(scores, len(boxes)))
    threshold = as_threshold(iou_threshold)
    labels = None if classes is None else as_classes(classes, len(boxes))[order]
    walk = _walk if len(boxes) <= BATCH else _walk_in_batches
    return order[walk(boxes.take(order, axis=0), labels, threshold)]


def _walk(boxes: Boxes, labels: NDArray | None, threshold: float) -> Indices:
    """NMS on a few ranked boxes: keep each one that no kept box has suppressed."""
    boxes = np.asfortranarray(boxes)  # each coordinate in one stretch of memory
    spares = iou(boxes[:, None], boxes) < threshold
    if labels is not None:
        spares |= labels[:, None] != labels
    keep, waiting = [], np.ones(len(boxes), dtype=bool)
    for box in range(len(boxes)):
        if waiting[box]:
            keep.append(box)
            waiting &= spares[box]
    return np.array(keep, dtype=np.intp)


def _walk_in_batches(boxes: Boxes, labels: NDArray | None, threshold: float) -> Indices:
    """NMS on many ranked boxes: walk the best few, let those kept suppress their neighbours."""
    keep, waiting, grid = [], np.ones(len(boxes), dtype=bool), None
    while waiting[first := waiting.argmax()]:
        batch = first + waiting[first : first + 32 * BATCH].nonzero()[0][:BATCH]
        kept = batch[_walk(boxes[batch], None if labels is None else labels[batch], threshold)]
        keep.append(kept)
        waiting[batch] = False
        if not (left := np.count_nonzero(waiting)):
            break
        if grid is None or left < len(grid.members) / 8:  # most of its boxes are gone
            grid = Grid(boxes, waiting.nonzero()[0], threshold)
        for best, near in grid.pairs(kept):
            rivals = waiting[near]
            if labels is not None:
                rivals &= labels[best] == labels[near]
            rivals = rivals.nonzero()[0]
            best, near = best[rivals], near[rivals]
            overlap = iou(boxes.take(best, axis=0), boxes.take(near, axis=0))
            waiting[near.compress(overlap >= threshold)] = False
    return np.concatenate(keep)


def soft_nms(
    boxes: ArrayLike,
    scores: ArrayLike,
    iou_threshold: float = 0.5,
    score_drop: float = 0.1,
    *,
    classes: ArrayLike | None = None,
) -> tuple[Indices, Floats]:
    """The kept indices in the order taken, and their final scores.

    Taking a box multiplies the score of each box that overlaps it by at least the threshold by
    1 - IoU. A box whose score thereby falls below `score_drop` is dropped.
    """
    boxes = as_boxes(boxes)
    current = as_scores(scores, len(boxes)).astype(np.float64)
    threshold, labels = as_threshold(iou_threshold), _labels(classes, len(boxes))
    floor = as_cutoff(score_drop, "score_drop")
    waiting = np.arange(len(boxes))
    keep = []
    while len(waiting):
        leaders = waiting[current[waiting] == current[waiting].max()]
        best = leaders[ranked(boxes[leaders], current[leaders])[0]]
        keep.append(best)
        rest = waiting[waiting != best]
        overlap = iou(boxes[best], boxes[rest])
        decayed = (overlap >= threshold) & (labels[rest] == labels[best])
        current[rest[decayed]] *= 1 - overlap[decayed]
        waiting = rest[~(decayed & (current[rest] < floor))]
    return np.array(keep, dtype=np.intp), current[keep]


def _labels(classes: ArrayLike | None, count: int) -> NDArray:
    """Each box's class. Class-agnostic NMS is per-class NMS with a single class."""
    return np.zeros(count) if classes is None else as_classes(classes, count)
