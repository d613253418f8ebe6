"""Mean average precision (mAP): many images, and many classes."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from nmslab.definitions.boxes import rank
from nmslab.definitions.inputs import Records, as_array, as_boxes, as_count, as_scores, as_threshold
from nmslab.definitions.matching import match_detections
from nmslab.definitions.precision import average_precision
from nmslab.definitions.table import BoxTable


def mean_ap(
    dets: Records, gts: Records, iou_threshold: float = 0.5, *, points: int | None = None
) -> tuple[dict[Any, float], float]:
    """The AP of each class that has ground truth, and the mean of those.

    A record has "image_id", "cls" and "box"; a detection also has "score". With `points` (11 or
    101), AP is sampled at that many recall points.
    """
    points = None if points is None else as_count(points, "points", least=2)
    threshold = as_threshold(iou_threshold)
    truth, found, classes = as_tables(gts, dets)

    aps = {}
    for label, cls in enumerate(classes):
        own, objects = found.classes == label, truth.classes == label
        boxes, scores, images = found.xyxy[own], np.asarray(found.scores)[own], found.image_ids[own]
        tp = np.zeros(len(boxes), dtype=bool)
        for image in set(images.tolist()):  # matching stays inside each image,
            here = images == image
            gt_boxes = truth.xyxy[objects & (truth.image_ids == image)]
            tp[here], _ = match_detections(boxes[here], scores[here], gt_boxes, threshold)
        order = rank(boxes, scores)  # but the rank runs across all of them
        aps[cls] = average_precision(tp, order, objects.sum(), points)
    return aps, float(np.mean(list(aps.values()))) if aps else np.nan


def as_tables(gts: Records, dets: Records) -> tuple[BoxTable, BoxTable, list[Any]]:
    """The records as tables, and the classes that have ground truth.

    The tables number images and classes from 0, as they first occur.
    """
    images: dict[Any, int] = {}
    classes: dict[Any, int] = {}

    def table(records: Records, name: str, scores: Any = None) -> BoxTable:
        return BoxTable(
            as_boxes(_column(records, "box", name), name),
            [images.setdefault(key, len(images)) for key in _keys(records, "image_id", name)],
            [classes.setdefault(key, len(classes)) for key in _keys(records, "cls", name)],
            scores,
        )

    truth = table(gts, "gts")
    with_truth = list(classes)
    scores = as_scores(_column(dets, "score", "dets"), len(dets), "dets' scores")
    found = table(dets, "dets", scores)
    for key in ("image_id", "cls") if len(gts) and len(dets) else ():
        in_words = isinstance(gts[0][key], str)
        if all(isinstance(record[key], str) != in_words for record in dets) and all(
            isinstance(record[key], str) == in_words for record in gts
        ):
            raise ValueError(
                f"{key} is {gts[0][key]!r} in gts and {dets[0][key]!r} in dets. A string never "
                "equals a number, so use the same kind in both."
            )
    return truth, found, with_truth


def _keys(records: Records, key: str, name: str) -> list[Any]:
    """The ids or classes as plain values, since two equal tensors would be two keys in a dict."""
    values = _column(records, key, name)
    for row, value in enumerate(values):
        if type(value) not in (int, str):
            if hasattr(value, "__array__") and (array := as_array(value)).size == 1:
                value = values[row] = array.item()
            if not isinstance(value, Hashable) or hasattr(value, "__array__") or value != value:
                raise ValueError(f"{name} row {row} has {key} {value!r}, not one name or number")
    return values


def _column(records: Records, key: str, name: str) -> list[Any]:
    for row, record in enumerate(records):  # dict comes first, since its test is the quicker one
        if not isinstance(record, (dict, Mapping)) or key not in record:
            raise ValueError(f"{name} row {row} should be a dict with {key!r}, but is {record!r}")
    return [record[key] for record in records]
