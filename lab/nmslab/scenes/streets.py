"""Streets seen by simulated detectors, for error types and operating points."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions.boxes import iou_matrix
from nmslab.definitions.inputs import as_boxes, as_choice, as_count, as_scores
from nmslab.scenes.generated import Box, pick
from nmslab.scenes.scene import Scene, from_hits

Detection = tuple[Box, float, str]

PLACES, PLACE_WIDTH, HEIGHT = 4, 90, 220  # an image is a row of places, each for one object
SHAPES = {"car": (56, 36), "van": (58, 48), "person": (26, 64)}


class ErrorRates(NamedTuple):
    """A detector's chance of each error, for one object or place."""

    overlooks: float
    misplaces: float
    misnames: float
    repeats: float
    imagines: float


DETECTORS = {
    "kestrel": ErrorRates(
        overlooks=0.05, misplaces=0.2, misnames=0.03, repeats=0.12, imagines=0.55
    ),
    "heron": ErrorRates(overlooks=0.05, misplaces=0.05, misnames=0.18, repeats=0.6, imagines=0.2),
    "owl": ErrorRates(overlooks=0.02, misplaces=0.03, misnames=0, repeats=0.1, imagines=0.9),
}


def street(
    detector: str = "kestrel", count: int = 80, seed: int = 0, only: str | None = None
) -> list[Scene]:
    """Images of cars, vans and people, or `only` one of them, with a simulated detector's output
    after NMS. One seed gives every detector the same objects."""
    habits = DETECTORS[as_choice(detector, DETECTORS, "detector")]
    classes = list(SHAPES) if only is None else [as_choice(only, SHAPES, "only")]
    # Every draw uses Random.random(), whose sequence Python keeps the same in all versions.
    world, eye = Random(2 * as_count(seed, "seed")), Random(2 * int(seed) + 1)
    return [
        _image(world, eye, habits, classes, f"Image {number}")
        for number in range(as_count(count, "count"))
    ]


def _image(world: Random, eye: Random, habits: ErrorRates, classes: list[str], title: str) -> Scene:
    objects, found = [], []
    for place in range(PLACES):
        if world.random() < 0.7:
            name = pick(world, classes)
            objects.append((_standing(world, name, place, 110), name))
            found += _detections_of(eye, habits, *objects[-1], classes)
        if eye.random() < habits.imagines:
            name = pick(eye, classes)
            found.append((_standing(eye, name, place, 10), 0.05 + 0.7 * eye.random() ** 3, name))
    return Scene.of(
        np.round([box for box, _, _ in found]),
        [round(score, 2) for _, score, _ in found],
        np.round([box for box, _ in objects]),
        [name for _, _, name in found],
        [name for _, name in objects],
        size=(PLACES * PLACE_WIDTH + 40, HEIGHT),
        title=title,
    )


def _detections_of(
    eye: Random, habits: ErrorRates, box: Box, name: str, classes: list[str]
) -> list[Detection]:
    """The detections that one object gets."""
    if eye.random() < habits.overlooks:
        return []
    score = 0.99 - 0.9 * eye.random() ** 2
    if eye.random() < habits.misnames:
        name = pick(eye, [other for other in classes if other != name] or classes)
    shift = eye.uniform(0.36, 0.55) if eye.random() < habits.misplaces else eye.uniform(0.02, 0.18)
    found = [(_shifted(box, shift), score, name)]
    if eye.random() < habits.repeats:
        found.append((_shifted(box, shift - 0.36), score * eye.uniform(0.2, 0.5), name))
    return found


def _standing(random: Random, name: str, place: int, highest: float) -> Box:
    width, height = (side * random.uniform(0.85, 1.15) for side in SHAPES[name])
    x = 25 + PLACE_WIDTH * place + random.uniform(0, 15)
    y = highest + random.uniform(0, 30)
    return x, y, x + width, y + height


def _shifted(box: Box, share: float) -> Box:
    left, top, right, bottom = box
    shift = share * (right - left)
    return left + shift, top, right + shift, bottom


def car_park() -> Scene:
    """Two cars and a van. B has found the second car; A, also labelled car, is there to drag."""
    objects = [(10, 55, 50, 95), (80, 55, 120, 95), (150, 55, 190, 95)]
    found = [(45, 8, 85, 48), (82, 58, 122, 98)]
    return Scene.of(found, [0.6, 0.9], objects, ["car"] * 2, ["car", "car", "van"], size=(200, 115))


def from_false_alarm(
    box: ArrayLike, own_boxes: ArrayLike, other_boxes: ArrayLike, iou_threshold: float = 0.5
) -> Scene:
    """A scene in which `box`, a car, is a false positive: each car that it could match is taken."""
    own, other = as_boxes(own_boxes, "own_boxes"), as_boxes(other_boxes, "other_boxes")
    found = as_boxes(box, "box", ndim=1)[None]
    taken = own[iou_matrix(found, own)[0] >= iou_threshold]
    return Scene.of(
        np.vstack([found, taken]),
        [0.6] + [0.9] * len(taken),
        np.vstack([own, other]),
        ["car"] * (1 + len(taken)),
        ["car"] * len(own) + ["van"] * len(other),
    )


def from_scored_hits(scores: ArrayLike, tp: Sequence[bool], n_gt: int) -> Scene:
    """A scene whose matching gives these true positives, with these scores."""
    values = as_scores(scores, len(tp))
    return replace(from_hits(tp, np.argsort(values)[::-1].tolist(), n_gt), scores=values)
