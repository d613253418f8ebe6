"""Post-processing: the score threshold, NMS and linear soft-NMS."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nmslab.boxes import iou, ranked
from nmslab.inputs import Floats, Indices, as_boxes, as_classes, as_cutoff, as_scores, as_threshold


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
    waiting = ranked(boxes, as_scores(scores, len(boxes)))
    threshold, labels = as_threshold(iou_threshold), _labels(classes, len(boxes))
    keep = []
    while len(waiting):
        best, rest = waiting[0], waiting[1:]
        keep.append(best)
        suppressed = (iou(boxes[best], boxes[rest]) >= threshold) & (labels[rest] == labels[best])
        waiting = rest[~suppressed]
    return np.array(keep, dtype=np.intp)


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
