"""Label many anchors, most of which are far from every object."""

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions.inputs import Indices, as_boxes, as_threshold
from nmslab.definitions.showing import shows
from nmslab.fast.neighbours import FEW, Neighbours
from nmslab.training import label_assignment as definition
from nmslab.training.label_assignment import IGNORED, NEGATIVE


@shows(definition.assign_anchors)
def assign_anchors(
    anchor_boxes: ArrayLike,
    gt_boxes: ArrayLike,
    positive_threshold: float = 0.5,
    negative_threshold: float = 0.4,
) -> Indices:
    anchors, truth = as_boxes(anchor_boxes, "anchor_boxes"), as_boxes(gt_boxes, "gt_boxes")
    high = as_threshold(positive_threshold, "positive_threshold")
    low = as_threshold(negative_threshold, "negative_threshold")
    if len(anchors) * len(truth) <= FEW**2 or not 0 < low <= high:
        return definition.assign_anchors(anchors, truth, high, low)

    count = len(anchors)
    labels, best = np.full(count, NEGATIVE), np.zeros(count)
    boxes = np.vstack([anchors, truth])
    search = Neighbours(boxes, None, np.arange(count), low)
    for gts, close, overlaps in search.close_to(np.arange(count, len(boxes)), np.ones(count, bool)):
        before = best[close]
        np.maximum.at(best, close, overlaps)
        better = (overlaps == best[close]) & (overlaps > before)
        improved, first = np.unique(close[better], return_index=True)  # a tie goes to the first
        labels[improved] = np.where(best[improved] >= high, gts[better][first] - count, IGNORED)
    return labels
