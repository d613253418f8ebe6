"""Train a new head on the frozen backbone, with any assignment rule, targets and loss."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions.inputs import Boxes, Flags, Floats, Indices, as_count, as_numbers, as_scores
from nmslab.evaluation import evaluate_scenes
from nmslab.fast.suppression import nms
from nmslab.forest.network import STRIDE, Maps, features, points
from nmslab.forest.photos import pixels, tiles, with_detections
from nmslab.scenes import Scene
from nmslab.training.classifier import Loss, Slopes, Weights, adam, forward, measured_slopes
from nmslab.training.distances import box_targets, decode_boxes
from nmslab.training.label_assignment import assign_points

TILES = 12  # so few train tiles are used that a browser tab can train too
HIDDEN_UNITS, STEPS, BATCH, LEARNING_RATE = 16, 120, 1500, 0.02
RIDGE = 600  # the penalty on the squares of the box weights
SHORTEST, LONGEST = 1, 200  # in pixels; a distance must be above 0 to have a logarithm
MOST_BOXES = 300  # for one tile. A threshold would favour the losses that give high scores.

_described: dict[str, Maps] = {}  # features by tile title; the backbone is frozen, so it runs once


class Targets(NamedTuple):
    """What the points of the training tiles are taught."""

    positive: Flags  # for each point
    distances: Floats  # for each positive point


class Head(NamedTuple):
    """Two layers that give a point its score, and one that gives its four distances."""

    score_weights: Weights
    box_weights: Floats

    def scores(self, tile: Scene) -> Floats:
        """The score of each point, row by row."""
        return forward(self.score_weights, inputs(tile))[1]

    def detect(self, tile: Scene) -> Scene:
        """The tile with the boxes of its best points, before NMS."""
        scores = self.scores(tile)
        best = best_points(scores)
        return with_detections(tile, self.boxes(tile, best), scores[best])

    def boxes(self, tile: Scene, chosen: Indices) -> Boxes:
        """The boxes of these points."""
        photo = pixels(tile)
        distances = np.exp(_with_ones(inputs(tile)[chosen]) @ self.box_weights)
        return decode_boxes(points(photo)[chosen], distances, (photo.shape[1], photo.shape[0]))

    def aps(self, split: str = "validation") -> tuple[float, float]:
        """The AP on these tiles: without NMS, and with it."""
        return both_aps([self.detect(tile) for tile in tiles(split)])


def best_points(scores: Floats) -> Indices:
    """The points that give a box, best first."""
    return np.argsort(-scores, kind="stable")[:MOST_BOXES]


def both_aps(raw: list[Scene]) -> tuple[float, float]:
    """The AP of these tiles' boxes: without NMS, and with it."""
    kept = [tile.only(nms(tile.boxes, tile.scores)) for tile in raw]
    return evaluate_scenes(raw).mean_ap, evaluate_scenes(kept).mean_ap


def cross_entropy(probabilities: Floats, labels: Indices) -> Floats:
    """The plain loss of each example."""
    return -np.log(np.where(labels == 1, probabilities, 1 - probabilities))


def targets(
    assign: Callable[..., ArrayLike] = assign_points,
    measure: Callable[..., ArrayLike] = box_targets,
) -> Targets:
    """Ask functions like `assign_points` and `box_targets` about each training tile."""
    positive, distances = [], []
    for tile in training_tiles():
        at = points(pixels(tile))
        labels = as_scores(assign(at, tile.gt_boxes, STRIDE), len(at), "labels").astype(np.intp)
        found = as_numbers(measure(at, labels, tile.gt_boxes), "distances")
        wanted = int(np.sum(labels >= 0)), 4
        if found.shape != wanted and (found.size or wanted[0]):
            raise ValueError(
                f"distances has shape {found.shape}, not {wanted}: one row for each positive point."
            )
        positive.append(labels >= 0)
        distances.append(found.reshape(wanted))
    return Targets(np.concatenate(positive), np.vstack(distances))


def train(taught: Targets, loss: Loss = cross_entropy, seed: int = 0) -> list[Head]:
    """The head before training, and after each step. The seed picks weights and batches."""
    examples = _training_inputs()
    box_weights = _fit_boxes(examples[taught.positive], taught.distances)
    slopes = partial(measured_slopes, loss)
    history = train_scores(examples, taught.positive, slopes, LEARNING_RATE, seed)
    return [Head(weights, box_weights) for weights in history]


def train_scores(
    examples: Floats, positive: Flags, slopes: Slopes, learning_rate: float, seed: int
) -> list[Weights]:
    """The weights of two layers that score an example: at the start, and after each step."""
    rng = np.random.default_rng(as_count(seed, "seed"))
    start = [
        rng.normal(0, 0.03, (examples.shape[1], HIDDEN_UNITS)),
        np.zeros(HIDDEN_UNITS),
        rng.normal(0, 0.1, HIDDEN_UNITS),
        np.array([-3.0]),  # most points are background, so every score starts low
    ]
    draws = (rng.choice(len(examples), BATCH, replace=False) for _ in range(STEPS))
    batches = ((examples[rows], positive[rows]) for rows in draws)
    rates = np.linspace(learning_rate, 0, STEPS, endpoint=False)  # ever smaller, so that it settles
    return adam(start, batches, slopes, rates)


@cache
def training_tiles() -> list[Scene]:
    """The train tiles with the most trees."""
    return sorted(tiles("train"), key=lambda tile: -len(tile.gt_boxes))[:TILES]


def inputs(tile: Scene) -> Floats:
    """A row for each point. On the training tiles, each column has mean 0 and spread 1."""
    mean, spread = _scale()
    return (_with_neighbours(tile) - mean) / spread


def _with_neighbours(tile: Scene) -> Maps:
    """Each point's features, and how those of its four neighbours differ from them."""
    photo = pixels(tile)
    if tile.title not in _described:
        own = features(photo)
        padded = np.pad(own, ((1, 1), (1, 1), (0, 0)), mode="edge")
        around = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]
        maps = np.dstack([own, *(other - own for other in around)])
        _described[tile.title] = maps.reshape(-1, maps.shape[-1])
    return _described[tile.title]


@cache
def _scale() -> tuple[Floats, Floats]:
    rows = np.vstack([_with_neighbours(tile) for tile in training_tiles()])
    return rows.mean(axis=0, dtype=float), rows.std(axis=0, dtype=float) + 1e-3


@cache
def _training_inputs() -> Floats:
    return np.vstack([inputs(tile) for tile in training_tiles()])


def _fit_boxes(examples: Floats, distances: Floats) -> Floats:
    """Ridge regression on the logarithms. It has a formula, so it needs no steps."""
    rows, logs = _with_ones(examples), np.log(distances.clip(SHORTEST, LONGEST))
    penalties = np.diag([*[RIDGE] * examples.shape[1], 1e-6])  # the bias is not penalised
    return np.linalg.solve(rows.T @ rows + penalties, rows.T @ logs)


def _with_ones(rows: Floats) -> Floats:
    return np.column_stack([rows, np.ones(len(rows))])
