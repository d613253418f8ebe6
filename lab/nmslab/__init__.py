"""What happens between a detector's raw boxes and its reported score."""

from nmslab.boxes import box_area, compute_iou, iou_matrix, rank
from nmslab.evaluation import evaluate, mean_ap
from nmslab.matching import match_detections, matched_truth
from nmslab.precision import (
    all_point_ap,
    eleven_point_ap,
    envelope,
    hundred_one_point_ap,
    precision_recall,
)
from nmslab.suppression import nms, score_filter, soft_nms
from nmslab.table import BoxTable

__all__ = [
    "BoxTable",
    "all_point_ap",
    "box_area",
    "compute_iou",
    "eleven_point_ap",
    "envelope",
    "evaluate",
    "hundred_one_point_ap",
    "iou_matrix",
    "match_detections",
    "matched_truth",
    "mean_ap",
    "nms",
    "precision_recall",
    "rank",
    "score_filter",
    "soft_nms",
]
