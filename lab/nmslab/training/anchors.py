"""Anchors: a grid of reference boxes, and shapes for them that suit a data set."""

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions.boxes import iou
from nmslab.definitions.inputs import (
    Boxes,
    Flags,
    Floats,
    as_boxes,
    as_count,
    as_numbers,
    as_threshold,
)
from nmslab.scenes.training import ANCHOR_SHAPE, SIZE, STRIDE

MOST_ROUNDS = 100  # with IoU as its distance, k-means may never converge


def as_pairs(values: ArrayLike, name: str) -> Floats:
    """Rows of two finite numbers: points, or widths and heights."""
    pairs = as_numbers(values, name).astype(np.float64)
    if pairs.shape != (0,) and pairs.shape[1:] != (2,):
        raise ValueError(f"{name} has shape {pairs.shape}, not (N, 2).")
    if not np.isfinite(pairs).all():
        raise ValueError(f"{name} holds a NaN or infinite number.")
    return pairs.reshape(-1, 2)


def as_shapes(values: ArrayLike, name: str = "shapes") -> Floats:
    """One or more rows of (width, height)."""
    shapes = as_pairs(values, name)
    if not len(shapes):
        raise ValueError(f"{name} is empty: it needs at least one (width, height).")
    if (shapes <= 0).any():
        raise ValueError(f"{name} holds {shapes.min():g}, but widths and heights are positive.")
    return shapes


def grid_points(size: tuple[int, int], stride: int) -> Floats:
    """The (x, y) centre of each cell of an image of this width and height, row by row."""
    stride = as_count(stride, "stride", 1)
    xs, ys = (np.arange(0, as_count(side, "size", 1), stride) + stride / 2 for side in size)
    return np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)


def centred_boxes(points: ArrayLike, shapes: ArrayLike) -> Boxes:
    """A box of every shape around every point."""
    centres, halves = as_pairs(points, "points")[:, None], as_shapes(shapes) / 2
    return as_boxes(np.concatenate([centres - halves, centres + halves], axis=-1).reshape(-1, 4))


def shape_iou(shapes: ArrayLike, anchors: ArrayLike) -> Floats:
    """The IoU of each shape (rows) with each anchor shape (columns), on a common centre."""
    anchors = as_shapes(anchors, "anchors")
    return iou(centred_boxes([(0, 0)], shapes)[:, None], centred_boxes([(0, 0)], anchors)[None])


def covered(shapes: ArrayLike, anchors: ArrayLike, iou_threshold: float = 0.5) -> Flags:
    """For each shape, whether some anchor shape reaches the threshold with it."""
    return shape_iou(shapes, anchors).max(axis=1) >= as_threshold(iou_threshold)


def fit_anchors(shapes: ArrayLike, count: int) -> Floats:
    """Anchor shapes by k-means, with IoU for nearness. It starts evenly spread by area."""
    shapes = as_shapes(shapes)
    if as_count(count, "count", 1) > len(shapes):
        raise ValueError(f"count is {count}, but there are only {len(shapes)} shapes to fit.")
    by_area = shapes[np.argsort(shapes.prod(axis=1), kind="stable")]
    anchors = np.array([part[len(part) // 2] for part in np.array_split(by_area, count)])
    for _ in range(MOST_ROUNDS):
        nearest, before = shape_iou(shapes, anchors).argmax(axis=1), anchors.copy()
        for index in np.unique(nearest):
            anchors[index] = shapes[nearest == index].mean(axis=0)
        if np.array_equal(anchors, before):
            break
    return anchors


def square_anchors() -> Boxes:
    """One square anchor on each cell of the lesson's image."""
    return centred_boxes(grid_points(SIZE, STRIDE), [ANCHOR_SHAPE])
