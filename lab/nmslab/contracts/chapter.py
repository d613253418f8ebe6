"""The contracts of the chapter's functions, from a box's area to mAP."""

from typing import Any

import numpy as np

import nmslab
from nmslab import drawing
from nmslab.contracts import differences
from nmslab.contracts.arguments import BOXES, FLAGS, FLOATS, INDICES, arrays
from nmslab.contracts.comparing import are_indices, are_numbers, is_list, is_number
from nmslab.contracts.contract import Contract
from nmslab.definitions import matching, suppression
from nmslab.definitions.boxes import area, intersection, iou
from nmslab.definitions.mean_ap import mean_ap
from nmslab.definitions.precision import area_under
from nmslab.evaluation import mean_ap as fast_mean_ap
from nmslab.evaluation.api import evaluate
from nmslab.evaluation.engine.averages import averages, class_aps
from nmslab.evaluation.engine.matching import greedy
from nmslab.evaluation.engine.pairs import pair_ious
from nmslab.fast import matching as fast_matching
from nmslab.fast import suppression as fast_suppression

SOFT_VERSIONS = suppression.soft_nms, fast_suppression.soft_nms, fast_suppression.soft_nms_in_bands
MAP_VERSIONS = mean_ap, fast_mean_ap.mean_ap


def _any_areas(boxes: Any) -> Any:
    """The boxes' areas. Like most learners' `box_area`, this does not check its input."""
    return intersection(*[np.asarray(boxes, dtype=float)] * 2)


def _any_iou(a: Any, b: Any) -> Any:
    """The IoU. Like many learners' `compute_iou`, this also takes arrays of boxes."""
    return iou(np.asarray(a, dtype=float), np.asarray(b, dtype=float))[()]


def _is_kept_and_scores(value: Any, boxes: Any, *_: Any) -> bool:
    has_indices = is_list(value, 2) and are_indices(value[0], len(boxes))
    return has_indices and are_numbers(value[1], (len(value[0]),), finite=True)


def _is_tp_and_order(value: Any, boxes: Any, *_: Any) -> bool:
    if not (is_list(value, 2) and is_list(value[0], len(boxes))):
        return False
    tp, order = value
    is_order = are_indices(order, len(boxes)) and sorted(order) == list(range(len(boxes)))
    return is_order and all(flag in (0, 1) for flag in tp)


def _is_aps_and_mean(value: Any, *_: Any) -> bool:
    has_classes = is_list(value, 2) and isinstance(value[0], dict)
    return has_classes and all(map(is_number, [*value[0].values(), value[1]]))


def _without_absent_classes(value: Any) -> Any:
    """Drop the classes whose AP is NaN or None, since that also means "no ground truth"."""
    if is_list(value) and value and isinstance(value[0], dict):
        aps = {cls: ap for cls, ap in value[0].items() if ap is not None and ap == ap}
        return [aps, *value[1:]]
    return value


BOX_AREA = Contract(
    name="box_area",
    reference=nmslab.box_area,
    arguments=arrays(boxes=BOXES),
    forbidden=[area, intersection],
    stand_in=_any_areas,
    returns="one area for each box",
    has_form=lambda value, boxes: are_numbers(value, np.shape(boxes)[:-1]),
    describe=differences.in_each_box,
)
COMPUTE_IOU = Contract(
    name="compute_iou",
    reference=nmslab.compute_iou,
    arguments=arrays(a=FLOATS, b=FLOATS),
    forbidden=[iou, pair_ious, drawing.overlap],
    builds_on=[BOX_AREA],
    stand_in=_any_iou,
    returns="one number",
    has_form=lambda value, *_: is_number(value),
    describe=differences.in_iou,
)
GEOMETRY = BOX_AREA, COMPUTE_IOU
NMS = Contract(
    name="nms",
    reference=nmslab.nms,
    arguments=arrays(boxes=BOXES, scores=FLOATS),
    forbidden=[
        *SOFT_VERSIONS,
        suppression.nms,
        fast_suppression.nms,
        fast_suppression.nms_in_batches,
        fast_suppression.settle,
    ],
    builds_on=GEOMETRY,
    returns="a list of indices into boxes, as integers",
    has_form=lambda value, boxes, *_: are_indices(value, len(boxes)),
    describe=differences.in_kept,
)
SOFT_NMS = Contract(
    name="soft_nms",
    reference=nmslab.soft_nms,
    arguments=arrays(boxes=BOXES, scores=FLOATS),
    forbidden=SOFT_VERSIONS,
    builds_on=GEOMETRY,
    returns="(kept indices, one finite score for each of them)",
    has_form=_is_kept_and_scores,
    describe=differences.in_decayed,
)
MATCH_DETECTIONS = Contract(
    name="match_detections",
    reference=nmslab.match_detections,
    arguments=arrays(det_boxes=BOXES, det_scores=FLOATS, gt_boxes=BOXES),
    forbidden=[matching.matched_truth, fast_matching.matched_truth, greedy],
    builds_on=GEOMETRY,
    returns="(tp, order): a true or false for each detection, and each index once",
    has_form=_is_tp_and_order,
    describe=differences.in_matching,
)
PRECISION_RECALL = Contract(
    name="precision_recall",
    reference=nmslab.precision_recall,
    arguments=arrays(tp=FLAGS, order=INDICES),
    returns="(precisions, recalls), each with one number per detection",
    has_form=lambda value, tp, *_: are_numbers(value, (2, len(tp))),
    describe=differences.in_curve,
)
ALL_POINT_AP, ELEVEN_POINT_AP = (
    Contract(
        name=reference.__name__,
        reference=reference,
        arguments=arrays(tp=FLAGS, order=INDICES),
        forbidden=[area_under, *MAP_VERSIONS, class_aps],
        builds_on=[PRECISION_RECALL],
        returns="one number",
        has_form=lambda value, *_: is_number(value),
        describe=differences.in_number,
    )
    for reference in (nmslab.all_point_ap, nmslab.eleven_point_ap)
)
MEAN_AP = Contract(
    name="mean_ap",
    reference=nmslab.mean_ap,
    forbidden=[*MAP_VERSIONS, evaluate, averages],
    builds_on=[*GEOMETRY, MATCH_DETECTIONS, PRECISION_RECALL, ALL_POINT_AP],
    normalise=_without_absent_classes,
    returns="({class: AP}, mAP)",
    has_form=_is_aps_and_mean,
    describe=differences.in_classes,
)
