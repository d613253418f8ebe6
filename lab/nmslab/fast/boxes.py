"""The IoUs of many boxes, most of which are 0."""

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions import boxes as definition
from nmslab.definitions.boxes import iou
from nmslab.definitions.inputs import Floats, as_boxes
from nmslab.definitions.showing import shows
from nmslab.fast.neighbours import FEW, touching, where


@shows(definition.iou_matrix)
def iou_matrix(a: ArrayLike, b: ArrayLike) -> Floats:
    a, b = as_boxes(a, "a"), as_boxes(b, "b")
    if len(a) * len(b) <= FEW**2:
        return iou(a[:, None], b)
    ious = np.zeros((len(a), len(b)))
    for block, touch in touching(a, b):
        if np.count_nonzero(touch) > touch.size / 2:
            ious[block] = iou(a[block, None], np.asfortranarray(b))
        else:
            rows, columns = where(touch)
            ious[block][rows, columns] = iou(a[block].take(rows, axis=0), b.take(columns, axis=0))
    return ious
