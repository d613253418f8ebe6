"""Half-open boxes: their area, their overlap and their rank.

The public functions check their input. `area`, `iou` and `ranked` are the bare formulas, for
arrays that have been checked already.
"""

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions.inputs import Boxes, Floats, Indices, Scores, as_boxes, as_scores
from nmslab.definitions.showing import shows


def area(boxes: Boxes) -> Floats:
    """Width times height. x_max and y_max are just outside the box, so there is no +1."""
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def intersection(a: Boxes, b: Boxes) -> Floats:
    """The area that is inside both boxes. Arrays of boxes are broadcast."""
    width = np.minimum(a[..., 2], b[..., 2]) - np.maximum(a[..., 0], b[..., 0])
    height = np.minimum(a[..., 3], b[..., 3]) - np.maximum(a[..., 1], b[..., 1])
    return np.maximum(width, 0) * np.maximum(height, 0)


def iou(a: Boxes, b: Boxes) -> Floats:
    """Intersection over union. Arrays of boxes are broadcast.

    Two boxes with zero area give 1 if they are equal, and 0 if not.
    """
    shared = intersection(a, b)
    union = area(a) + area(b) - shared
    if np.count_nonzero(union) == union.size:  # no division by zero
        return shared / union
    empty = union == 0
    return np.where(empty, (a == b).all(axis=-1), shared / np.where(empty, 1, union))


def ranked(boxes: Boxes, scores: Scores) -> Indices:
    """Higher score first, then larger area, then smaller index."""
    order = scores.argsort()
    rising = scores[order]
    equal = rising[1:] == rising[:-1]
    if np.count_nonzero(equal):  # only the boxes with equal scores are sorted again
        is_tied = np.append(equal, False) | np.append(False, equal)
        tied = order[is_tied]
        order[is_tied] = tied[np.lexsort((-tied, area(boxes)[tied], scores[tied]))]
    return order[::-1]


@shows(area)
def box_area(boxes: ArrayLike) -> Floats:
    """The area of each box: shape (..., 4) gives shape (...)."""
    return area(as_boxes(boxes, ndim=None))


@shows(iou)
def compute_iou(a: ArrayLike, b: ArrayLike) -> float:
    """The IoU of two boxes."""
    return float(iou(as_boxes(a, "a", ndim=1), as_boxes(b, "b", ndim=1)))


def iou_matrix(a: ArrayLike, b: ArrayLike) -> Floats:
    """The IoU of each box in `a` (rows) with each box in `b` (columns)."""
    return iou(as_boxes(a, "a")[:, None], as_boxes(b, "b")[None, :])


@shows(ranked)
def rank(boxes: ArrayLike, scores: ArrayLike) -> Indices:
    """The indices of the boxes by higher score, then larger area, then smaller index."""
    boxes = as_boxes(boxes)
    return ranked(boxes, as_scores(scores, len(boxes)))
