"""The detector: a small convolutional network that gives a score and a box at every point."""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from nmslab.definitions.inputs import Boxes, Floats, as_pixels
from nmslab.definitions.suppression import score_filter
from nmslab.training.anchors import grid_points
from nmslab.training.classifier import sigmoid
from nmslab.training.distances import decode_boxes

Maps = NDArray[np.float32]  # (rows, columns, channels)

# Each layer has a stride, which shrinks the map, and a dilation, which spreads its 3 x 3 window.
LAYERS = (2, 1), (1, 1), (2, 1), (1, 1), (1, 2), (1, 3), (1, 2), (1, 1)
STRIDE = 4  # pixels from one point to the next: the product of the layers' strides
LOWEST_SCORE = 0.1  # a lower one adds boxes, and no AP on the validation tiles
MOST_PIXELS = 4_000_000


def convolve(maps: Maps, kernel: Maps, stride: int, dilation: int) -> Maps:
    """At each place, the kernel's weighted sums of the 3 x 3 window around it."""
    planes = np.moveaxis(maps, 2, 0).copy()  # channels first, as whole rows are quick to copy
    padded = np.pad(planes, ((0, 0), (dilation, dilation), (dilation, dilation)))
    span = 2 * dilation + 1
    windows = sliding_window_view(padded, (span, span), axis=(1, 2))
    windows = windows[:, ::stride, ::stride, ::dilation, ::dilation]
    columns = np.moveaxis(windows, (1, 2), (3, 4)).copy()  # (channels, 3, 3, rows, columns)
    return np.tensordot(columns, kernel, ((0, 1, 2), (0, 1, 2)))


def features(pixels: ArrayLike) -> Maps:
    """The backbone: from a photo to a list of numbers that describes each point."""
    maps = (_as_photo(pixels) / 64 - 2).astype(np.float32)
    for layer, (stride, dilation) in enumerate(LAYERS):
        kernel, bias = weights()[f"kernel{layer}"], weights()[f"bias{layer}"]
        found = np.maximum(convolve(maps, kernel, stride, dilation) + bias, 0)
        maps = maps + found if found.shape == maps.shape else found  # a residual connection
    return maps


def predict(pixels: ArrayLike) -> tuple[Floats, Floats]:
    """The head: each point's score, and its distances to a box's left, top, right and bottom.

    The shapes are (rows, columns) and (rows, columns, 4).
    """
    outputs = (features(pixels) @ weights()["head"] + weights()["head_bias"]).astype(np.float64)
    return sigmoid(outputs[..., 0]), STRIDE * np.exp(outputs[..., 1:])


def points(pixels: ArrayLike) -> Floats:
    """The (x, y) in the photo of each point, row by row: shape (rows * columns, 2)."""
    height, width, _ = _as_photo(pixels).shape
    return grid_points((width, height), STRIDE)


def detect(pixels: ArrayLike, score_threshold: float = LOWEST_SCORE) -> tuple[Boxes, Floats]:
    """The boxes and scores before NMS: one for each point whose score reaches the threshold."""
    scores, distances = predict(pixels)
    height, width, _ = np.shape(pixels)
    boxes = decode_boxes(points(pixels), distances.reshape(-1, 4), (width, height))
    chosen = score_filter(scores.ravel(), score_threshold)
    return boxes[chosen], scores.ravel()[chosen]


@cache
def weights() -> dict[str, Maps]:
    """What training found. A kernel has the shape (channels in, 3, 3, channels out)."""
    with (files("nmslab.forest") / "data" / "weights.npz").open("rb") as file:
        return dict(np.load(file))


def _as_photo(values: ArrayLike) -> NDArray[Any]:
    if hasattr(values, "gt_boxes"):
        raise ValueError("This takes a photo's pixels, not its scene. Pass forest.pixels(tile).")
    pixels = as_pixels(values)
    if pixels.size > 3 * MOST_PIXELS:
        raise ValueError(f"The photo has over {MOST_PIXELS:,} pixels. Cut it into tiles.")
    return pixels
