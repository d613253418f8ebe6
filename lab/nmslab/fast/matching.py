"""Matching among many boxes: only the pairs that are close enough take part."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions import matching
from nmslab.definitions.boxes import ranked
from nmslab.definitions.inputs import Flags, Floats, Indices, as_boxes, as_scores, as_threshold
from nmslab.definitions.showing import shows
from nmslab.fast.neighbours import Neighbours

FEW = 10  # the definition runs for up to so many detections, and also if every pair is close


@shows(matching.match_detections)
def match_detections(
    det_boxes: ArrayLike,
    det_scores: ArrayLike,
    gt_boxes: ArrayLike,
    iou_threshold: float = 0.5,
    *,
    ious: Floats | None = None,
    watch: Callable[[matching.Turn], object] | None = None,
) -> tuple[Flags, Indices]:
    found = as_boxes(det_boxes, "det_boxes")
    if len(found) <= FEW or ious is not None or watch or as_threshold(iou_threshold) == 0:
        return matching.match_detections(
            found, det_scores, gt_boxes, iou_threshold, ious=ious, watch=watch
        )
    taken, order = matched_truth(found, det_scores, gt_boxes, iou_threshold)
    return taken >= 0, order


@shows(matching.matched_truth)
def matched_truth(
    det_boxes: ArrayLike, det_scores: ArrayLike, gt_boxes: ArrayLike, iou_threshold: float = 0.5
) -> tuple[Indices, Indices]:
    found, truth = as_boxes(det_boxes, "det_boxes"), as_boxes(gt_boxes, "gt_boxes")
    if len(found) <= FEW:
        return matching.matched_truth(found, det_scores, truth, iou_threshold)
    order = ranked(found, as_scores(det_scores, len(found), "det_scores"))
    boxes = np.vstack([truth, found])
    objects = Neighbours(boxes, None, np.arange(len(truth)), as_threshold(iou_threshold))

    taken, unused = np.full(len(found), -1, dtype=np.intp), np.ones(len(truth), dtype=bool)
    for detections, gts, overlaps in objects.close_to(order + len(truth), unused):
        turns = np.cumsum(np.diff(detections, prepend=-1) != 0)
        choices = np.lexsort((gts, -overlaps, turns))  # each detection's best first
        served = -1
        for detection, gt in zip(detections.tolist(), gts[choices].tolist(), strict=True):
            if detection != served and unused[gt]:
                taken[detection - len(truth)], unused[gt], served = gt, False, detection
        if not unused.any():
            break  # the rest are false positives
    return taken, order
