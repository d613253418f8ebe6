"""A box as the distances from a point to its left, top, right and bottom edge."""

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions.inputs import Boxes, Floats, as_boxes, as_numbers, as_scores
from nmslab.training.anchors import as_pairs, as_shapes


def decode_boxes(points: ArrayLike, distances: ArrayLike, size: tuple[float, float]) -> Boxes:
    """The box around each point, cut off at the edges of an image of this width and height."""
    at = as_pairs(points, "points")
    reach = as_numbers(distances, "distances").astype(np.float64)
    if reach.shape != (len(at), 4) and (reach.size or len(at)):
        raise ValueError(
            f"distances has shape {reach.shape}, not ({len(at)}, 4): it needs one row per point. "
            "Turn a map into rows with .reshape(-1, 4)."
        )
    if not (np.isfinite(reach) & (reach >= 0)).all():
        raise ValueError("distances has a number that is negative, NaN or infinite.")
    [(width, height)], reach = as_shapes([size], "size"), reach.reshape(-1, 4)
    boxes = np.hstack([at - reach[:, :2], at + reach[:, 2:]])
    return np.clip(boxes, 0, [width, height, width, height])


def box_targets(points: ArrayLike, labels: ArrayLike, gt_boxes: ArrayLike) -> Floats:
    """The distances from each positive point to the edges of its own box, in the points' order.

    A point's label is its box's index in `gt_boxes`, or negative if it has no box to learn.
    """
    at, truth = as_pairs(points, "points"), as_boxes(gt_boxes, "gt_boxes")
    owners = as_scores(labels, len(at), "labels")
    if (odd := owners[(owners >= len(truth)) | (owners != owners.round())]).size:
        raise ValueError(f"labels holds {odd[0]:g}, which is the index of none of the gt_boxes.")
    positive = owners >= 0
    return to_edges(at[positive], truth[owners[positive].astype(np.intp)])


def to_edges(points: Floats, boxes: Boxes) -> Floats:
    """The distances from points to edges, unchecked. One is negative outside its edge."""
    return np.concatenate([points - boxes[..., :2], boxes[..., 2:] - points], axis=-1)
