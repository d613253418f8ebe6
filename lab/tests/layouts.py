"""Seeded layouts of boxes that strain NMS in different ways."""

import numpy as np

from nmslab import scenes


def around(centres, sizes):
    return np.hstack([centres - sizes / 2, centres + sizes / 2])


def piles(count, random):
    return scenes.clustered(count, seed=int(random.integers(1000))).boxes.copy()


def dense(count, random):
    """One 640 x 640 image: most boxes pile on 30 objects, and the rest are background."""
    owners = random.integers(30, size=count)
    centres = random.uniform(0, 640, (30, 2))[owners]
    sizes = 2 ** random.uniform(4, 8.5, (30, 2))[owners]
    stray = random.random(count) < 0.4
    centres[stray] = random.uniform(0, 640, (stray.sum(), 2))
    sizes[stray] = 2 ** random.uniform(3, 8, (stray.sum(), 2))
    centres += random.normal(0, 0.08, (count, 2)) * sizes
    return around(centres, sizes * random.lognormal(0, 0.15, (count, 2))).clip(0, 640)


def mixed_sizes(count, random):
    sizes = 10 ** random.uniform(-1, 4, (count, 1)) * random.uniform(0.5, 2, (count, 2))
    return around(random.uniform(0, 5000, (count, 2)), sizes)


def giants(count, random):
    boxes = piles(count, random)
    boxes[:5] = around(random.uniform(0, 1000, (5, 2)), random.uniform(1e4, 1e5, (5, 2)))[:count]
    return boxes


def islands(count, random):
    """Two groups, very far apart."""
    return piles(count, random) + random.choice([0, 1e9], (count, 1))


def slivers(count, random):
    """Long, thin boxes, lying and standing."""
    sizes = random.permuted(random.uniform(1, 2, (count, 2)) * [1000, 1], axis=1)
    return around(random.uniform(0, 1000, (count, 2)), sizes)


def identical(count, random):
    return np.tile([10.0, 10, 50, 50], (count, 1))


def disjoint(count, random):
    return around(20.0 * np.column_stack(np.divmod(np.arange(count), int(count**0.5))), 10)


def chain(count, random):
    """A diagonal, on which each box has an IoU above 0.5 with the next one only."""
    return around(np.arange(count)[:, None] * [1.5, 1.5], 10)


def row(count, random):
    return around(random.uniform(0, 3 * count, (count, 1)) * [1, 0], 10)


def column(count, random):
    return row(count, random)[:, [1, 0, 3, 2]]


LAYOUTS = [piles, dense, mixed_sizes, giants, islands, slivers]
LAYOUTS += [identical, disjoint, chain, row, column]


def scene(layout, count, seed=0):
    """Boxes and scores. Scores fall along the chain, so each verdict hangs on the one before."""
    random = np.random.default_rng(seed)
    scores = np.linspace(1, 0.01, count) if layout is chain else random.random(count)
    return layout(count, random), scores
