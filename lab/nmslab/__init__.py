"""What happens between a detector's raw boxes and its reported score."""

from nmslab.assignment import assign_anchors
from nmslab.boxes import box_area, compute_iou, iou_matrix, rank
from nmslab.coordinates import cxcywh_to_xyxy, flip_boxes
from nmslab.evaluation import best_threshold, error_type, evaluate, mean_ap
from nmslab.imbalance import focal_loss, hard_negatives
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
    "assign_anchors",
    "best_threshold",
    "box_area",
    "compute_iou",
    "cxcywh_to_xyxy",
    "eleven_point_ap",
    "envelope",
    "error_type",
    "evaluate",
    "flip_boxes",
    "focal_loss",
    "hard_negatives",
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
