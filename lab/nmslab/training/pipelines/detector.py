"""A detector that learns two numbers: how bright its objects are, and how bright the rest is."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nmslab.definitions.coordinates import written
from nmslab.definitions.inputs import Flags, Floats, Scores
from nmslab.training.pipelines.belt import Labelled

LEAST_SIDE = 3  # a patch that is narrower or lower than this, in pixels, is taken for noise


class Shades(NamedTuple):
    """The mean brightness inside the training boxes, and outside them."""

    inside: float
    outside: float


def train(images: Sequence[Labelled]) -> Shades:
    """Average the pixels that the boxes cover, and the others."""
    pixels = np.array([image.pixels for image in images])
    covered = np.zeros(pixels.shape, bool)
    for mask, image in zip(covered, images, strict=True):
        for x_min, y_min, x_max, y_max in image.boxes.round().clip(0).astype(int):
            mask[y_min:y_max, x_min:x_max] = True
    if covered.all() or not covered.any():
        raise ValueError("The training boxes cover every pixel or none, so nothing can be learnt.")
    return Shades(float(pixels[covered].mean()), float(pixels[~covered].mean()))


def detect(pixels: Floats, shades: Shades) -> tuple[Floats, Scores]:
    """Patches that look more like inside than outside: centres and sizes in 0..1, and scores."""
    alike = np.abs(pixels - shades.inside) < np.abs(pixels - shades.outside)
    boxes, scores = [], []
    for rows, columns in _patches(alike):
        box = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
        if min(box[2] - box[0], box[3] - box[1]) >= LEAST_SIDE:
            boxes.append(box)
            scores.append(1 - abs(pixels[rows, columns].mean() - shades.inside))
    fractions = np.reshape(boxes, (-1, 4)) / np.tile(pixels.shape[::-1], 2)
    return written(fractions, "cxcywh"), np.array(scores)


def _patches(mask: Flags) -> Iterator[np.ndarray]:
    """The rows and columns of each group of touching pixels."""
    waiting = {(row, column) for row, column in np.argwhere(mask).tolist()}
    for start in sorted(waiting):
        if start in waiting:
            waiting.remove(start)
            patch = [start]
            for y, x in patch:  # the list grows during the loop
                touching = waiting & {(y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)}
                waiting -= touching
                patch += touching
            yield np.transpose(patch)
