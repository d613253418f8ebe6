"""Made-up training data: objects under a grid of anchors, and the box shapes of two data sets."""

from random import Random

import numpy as np

from nmslab.definitions.inputs import Floats
from nmslab.scenes.scene import Scene

SIZE, STRIDE, ANCHOR_SHAPE = (128, 96), 8, (32, 32)


def three_objects() -> Scene:
    """One object of just the anchors' shape, a small one and a thin one."""
    return Scene.of(gt_boxes=[(20, 28, 52, 60), (98, 10, 112, 24), (73, 31, 89, 87)], size=SIZE)


def four_anchors() -> tuple[list[list[float]], list[list[float]]]:
    """Anchors and ground truth that can be labelled by hand."""
    return [[x, 0, x + 10, 10] for x in (4, 6, 8, 12)], [[0, 0, 10, 10], [5, 0, 16, 10]]


def street_shapes() -> dict[str, Floats]:
    """The (width, height) of each box of a street camera, by class."""
    return _shapes(1, sign=(50, 14, 14), person=(70, 22, 58), car=(80, 72, 38))


def harbour_shapes() -> dict[str, Floats]:
    """The (width, height) of each box of a harbour camera, by class. One class is rare."""
    return _shapes(6, boat=(170, 70, 28), sail=(24, 30, 58), swimmer=(6, 15, 10))


def _shapes(seed: int, **classes: tuple[int, int, int]) -> dict[str, Floats]:
    """For each class, so many shapes around a usual width and height."""
    rng = Random(seed)

    def varied(*sides: int) -> list[int]:
        scale = rng.triangular(0.6, 1.4)
        return [round(side * scale * rng.triangular(0.75, 1.25)) for side in sides]

    return {
        name: np.array([varied(*usual) for _ in range(count)], dtype=float)
        for name, (count, *usual) in classes.items()
    }
