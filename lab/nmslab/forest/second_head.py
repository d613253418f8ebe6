"""A second head, which gives new scores to the first head's boxes so that they need no NMS."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from nmslab.definitions.boxes import iou
from nmslab.definitions.inputs import Boxes, Flags, Floats, as_scores
from nmslab.forest import head
from nmslab.forest.network import STRIDE
from nmslab.forest.photos import pixels, tiles, with_detections
from nmslab.scenes import Scene
from nmslab.training.classifier import Weights, cross_entropy_slopes, forward
from nmslab.training.label_assignment import assign_anchors, assign_by_score

WINDOWS = 3, 5  # the sides of the squares in which a point is compared, in points
LEARNING_RATE = 0.1

Assign = Callable[..., ArrayLike]  # like `assign_by_score`
Recipe = tuple[Assign, Sequence[int]]  # the rule and the windows, as `train` takes them


class SecondHead(NamedTuple):
    """Two layers that read the first head's scores, and never the photo."""

    first: head.Head
    weights: Weights
    windows: Sequence[int]

    def answer(self, first_scores: Floats, is_highest: Flags) -> Floats:
        """The new score of points that have these scores, and are highest in these windows."""
        return forward(self.weights, _inputs(first_scores, is_highest))[1]

    def scores(self, tile: Scene) -> Floats:
        """The new score of each point, row by row. It is 0 where the first head gives no box."""
        return self._rescored(self.first.scores(tile), tile)

    def detect(self, tile: Scene) -> Scene:
        """The tile with all the first head's boxes, in the order of their new scores."""
        old = self.first.scores(tile)
        best = head.best_points(old)
        scores = self._rescored(old, tile)[best]
        order = head.best_points(scores)
        return with_detections(tile, self.first.boxes(tile, best)[order], scores[order])

    def aps(self, split: str = "validation") -> tuple[float, float]:
        """The AP on these tiles: without NMS, and with it."""
        return head.both_aps([self.detect(tile) for tile in tiles(split)])

    def _rescored(self, old: Floats, tile: Scene) -> Floats:
        best, new = head.best_points(old), np.zeros(len(old))
        new[best] = self.answer(old[best], _highest(old, tile, self.windows)[best])
        return new


def first_head(seed: int = 0) -> head.Head:
    """The one-to-many head, trained with cross-entropy."""
    return _first_head(seed)


@cache  # a cache on `first_head` would treat `first_head()` and `first_head(0)` as two calls
def _first_head(seed: int) -> head.Head:
    return head.train(head.targets(), seed=seed)[-1]


def train(
    assign: Assign = assign_by_score, windows: Sequence[int] = WINDOWS, seed: int = 0
) -> SecondHead:
    """A second head for the first head of this seed, which stays as it is."""
    first, examples, positive = first_head(seed), [], []
    for tile in head.training_tiles():
        scores = first.scores(tile)
        best = head.best_points(scores)
        examples.append(_inputs(scores[best], _highest(scores, tile, windows)[best]))
        positive.append(positive_points(first, tile, assign)[best])
    history = head.train_scores(
        np.vstack(examples), np.concatenate(positive), cross_entropy_slopes, LEARNING_RATE, seed
    )
    return SecondHead(first, history[-1], windows)


def positive_points(first: head.Head, tile: Scene, assign: Assign) -> Flags:
    """For each point, whether `assign` gives its box a tree."""
    scores = first.scores(tile)
    best = head.best_points(scores)
    labels = assign(first.boxes(tile, best), scores[best], tile.gt_boxes)
    positive = np.zeros(len(scores), dtype=bool)
    positive[best] = as_scores(labels, len(best), "labels") >= 0
    return positive


def _all_that_fit(boxes: Boxes, scores: Floats, gt_boxes: Boxes) -> ArrayLike:
    return assign_anchors(boxes, gt_boxes)


def _by_overlap(assign: Assign, boxes: Boxes, scores: Floats, gt_boxes: Boxes) -> ArrayLike:
    """The same rule, with each box's highest IoU in place of its score."""
    return assign(boxes, iou(boxes[:, None], gt_boxes).max(axis=1, initial=0), gt_boxes)


ABLATIONS: dict[str, Callable[[Assign], Recipe]] = {
    "no one-to-one": lambda assign: (_all_that_fit, WINDOWS),
    "no scores": lambda assign: (partial(_by_overlap, assign), WINDOWS),
    "no neighbours": lambda assign: (assign, ()),
}


def _highest(scores: Floats, tile: Scene, windows: Sequence[int]) -> Flags:
    """For each point and each window around it: whether no score in there is higher."""
    grid = scores.reshape(-1, -(-pixels(tile).shape[1] // STRIDE))
    is_highest = np.zeros((len(scores), len(windows)), dtype=bool)
    for column, side in enumerate(windows):
        around = sliding_window_view(np.pad(grid, side // 2), (side, side))
        is_highest[:, column] = scores == around.max(axis=(2, 3)).ravel()
    return is_highest


def _inputs(scores: Floats, is_highest: Flags) -> Floats:
    """The score as a logit, and 1 or -1 for each window."""
    return np.column_stack([np.log(scores / (1 - scores)), np.where(is_highest, 1, -1)])
