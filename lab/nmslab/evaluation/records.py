"""Mean average precision of detections given as dicts."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nmslab.boxes import ranked
from nmslab.inputs import as_boxes, as_scores, as_threshold
from nmslab.matching import match_detections
from nmslab.precision import average_precision

Records = Sequence[Mapping[str, Any]]


def mean_ap(
    dets: Records, gts: Records, iou_threshold: float = 0.5, *, points: int | None = None
) -> tuple[dict[Any, float], float]:
    """The AP of each class that has ground truth, and the mean of those.

    A record has "image_id", "cls" and "box"; a detection also has "score". With `points` (11 or
    101), AP is sampled at so many recall points.
    """
    threshold = as_threshold(iou_threshold)
    boxes = as_boxes(_column(dets, "box", "dets"), "dets")
    scores = as_scores(_column(dets, "score", "dets"), len(dets), "dets' scores")
    truth = as_boxes(_column(gts, "box", "gts"), "gts")
    truth_rows = _groups(gts, "gts")
    tp = np.zeros(len(dets), dtype=bool)
    for group, rows in _groups(dets, "dets").items():
        tp[rows] = match_detections(boxes[rows], scores[rows], truth[truth_rows[group]], threshold)[
            0
        ]
    aps = {}
    for cls, n_gt in Counter(gt["cls"] for gt in gts).items():
        rows = [row for row, det in enumerate(dets) if det["cls"] == cls]
        aps[cls] = average_precision(tp[rows], ranked(boxes[rows], scores[rows]), n_gt, points)
    return aps, float(np.mean(list(aps.values()))) if aps else np.nan


def _column(records: Records, key: str, name: str) -> list[Any]:
    for row, record in enumerate(records):
        if not isinstance(record, Mapping) or key not in record:
            raise ValueError(f"{name} row {row} should be a dict with {key!r}, but is {record!r}")
    return [record[key] for record in records]


def _groups(records: Records, name: str) -> dict[tuple[Any, Any], list[int]]:
    """The rows of each image and class."""
    groups = defaultdict(list)
    keys = zip(_column(records, "image_id", name), _column(records, "cls", name), strict=True)
    for row, group in enumerate(keys):
        groups[group].append(row)
    return groups
