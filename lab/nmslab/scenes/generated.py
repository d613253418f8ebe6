"""Scenes made from a seed: a small data set to experiment on, and large ones to time NMS on."""

from random import Random
from typing import Any

import numpy as np

from nmslab.definitions.inputs import as_count
from nmslab.scenes.scene import Scene

Box = tuple[float, float, float, float]
Detection = tuple[Box, float]

WIDTH, HEIGHT = 320, 240


def procedural_images(count: int = 20, seed: int = 0) -> list[Scene]:
    """Images of 2 to 5 objects, each with a simulated detector's output before NMS."""
    # Every draw uses Random.random(), whose sequence Python keeps the same in all versions.
    random = Random(as_count(seed, "seed"))
    return [_image(random, f"Image {number}") for number in range(as_count(count, "count"))]


def _image(random: Random, title: str) -> Scene:
    objects = _objects(random)
    found = [detection for box in objects for detection in _pile(random, box)]
    found += [(_anywhere(random), random.uniform(0.1, 0.7)) for _ in range(pick(random, range(3)))]
    found.sort()  # by position, so that an index gives nothing away
    return Scene.of(
        np.round([box for box, _ in found], 1),
        [round(score, 6) for _, score in found],
        np.round(objects),
        size=(WIDTH, HEIGHT),
        title=title,
    )


def _objects(random: Random) -> list[Box]:
    """Two to five objects. Some stand so close to the one before that they overlap it."""
    objects = [_anywhere(random)]
    for _ in range(pick(random, range(1, 5))):
        objects.append(_beside(random, objects[-1]) if random.random() < 0.4 else _anywhere(random))
    return objects


def _anywhere(random: Random) -> Box:
    width, height = random.uniform(30, 60), random.uniform(50, 100)
    x, y = random.uniform(0, WIDTH - width), random.uniform(0, HEIGHT - height)
    return x, y, x + width, y + height


def _beside(random: Random, box: Box) -> Box:
    """A neighbour of the same size, shifted sideways towards the middle of the image."""
    left, top, right, bottom = box
    shift = random.uniform(0.25, 0.55) * (right - left) * (1 if left < WIDTH / 2 else -1)
    rise = random.uniform(-min(top, 6), min(HEIGHT - bottom, 6))
    return left + shift, top + rise, right + shift, bottom + rise


def _pile(random: Random, box: Box) -> list[Detection]:
    """The detections of one object, if it is seen. Looser boxes tend to score lower."""
    if random.random() < 0.08:
        return []
    confidence = random.uniform(0.5, 1)
    slacks = [0.08] + [random.uniform(0.08, 0.25) for _ in range(pick(random, range(2, 6)))]
    return [
        (_jittered(random, box, slack), confidence * (1 - slack) * random.uniform(0.85, 1.08))
        for slack in slacks
    ]


def _jittered(random: Random, box: Box, slack: float) -> Box:
    """The box with each edge moved by up to `slack` of its side, cut off at the image's edge."""
    left, top, right, bottom = box
    across, down = slack * (right - left), slack * (bottom - top)
    return (
        max(left + random.uniform(-across, across), 0),
        max(top + random.uniform(-down, down), 0),
        min(right + random.uniform(-across, across), WIDTH),
        min(bottom + random.uniform(-down, down), HEIGHT),
    )


def pick(random: Random, options: Any) -> Any:
    """A random option. Unlike `Random.choice`, it gives the same results in every Python."""
    return options[int(random.random() * len(options))]


def clustered(n_boxes: int, per_object: int = 20, seed: int = 0) -> Scene:
    """Piles of `per_object` boxes, on an image that grows so that their density stays the same."""
    n_objects = -(-as_count(n_boxes, "n_boxes") // as_count(per_object, "per_object", least=1))
    random = np.random.default_rng(as_count(seed, "seed"))
    side, margin = 150 * n_objects**0.5, 50
    centres = margin + random.uniform(0, side, (n_objects, 2))
    sizes = random.uniform(30, 70, (n_objects, 2))
    objects = np.hstack([centres - sizes / 2, centres + sizes / 2])
    owners = random.permutation(n_boxes) // per_object
    jitter = random.uniform(-0.15, 0.15, (n_boxes, 4)) * np.tile(sizes[owners], 2)
    return Scene.of(
        objects[owners] + jitter,
        random.random(n_boxes),
        objects,
        size=(side + 2 * margin, side + 2 * margin),
        title="Piles of boxes",
    )
