"""Each learner's own two scenes for the hand derivations, picked by their name or number.

Marks depend on these scenes, so any change to a draw here changes the marks of old work.
"""

import random
import unicodedata
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from nmslab.definitions.boxes import area, iou, ranked
from nmslab.definitions.inputs import Boxes
from nmslab.definitions.matching import match_detections
from nmslab.definitions.precision import envelope, precision_recall
from nmslab.definitions.suppression import nms
from nmslab.scenes.generated import pick
from nmslab.scenes.scene import Scene

THRESHOLD = 0.5  # for NMS and for matching alike
# Ranges of IoU. Rounding to two decimals moves none of them across the threshold.
LOOSE, JUST_UNDER, EXACTLY, CLOSE = (0.15, 0.38), (0.42, 0.48), (0.5, 0.5), (0.55, 0.85)
EDGE_MOVES = np.array(list(product(range(-3, 4), repeat=4)), dtype=np.float64)
SIDES = (6, 8, 9, 10)
CELL = 16  # wide enough that a box round one object never reaches the next


def identity(student: Any) -> str:
    """The letters and digits of a name or number, whatever its case, spacing or normal form."""
    text = str(student) if type(student) in (str, int) else ""
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    letters = "".join(char for char in folded if unicodedata.category(char)[0] in "LMN")
    if not letters:
        raise ValueError(
            "Put your name or student number between quotes in the `student` cell, "
            "run that cell, and then run this one again."
        )
    # Turkish pairs I with dotless i, and dotted I with i; casefold knows neither pair.
    return letters.replace("\N{LATIN SMALL LETTER DOTLESS I}", "i").replace("i\u0307", "i")


class StableRandom:
    """Random draws that use only `random()`, whose sequence is the same in every Python."""

    def __init__(self, seed: str) -> None:
        self.stream = random.Random()
        self.stream.seed(seed, version=2)

    def pick(self, options: Any) -> Any:
        """One of the options."""
        return pick(self.stream, options)

    def shuffled(self, items: Any) -> list[Any]:
        """The items in a random order."""
        return sorted(items, key=lambda _: self.stream.random())

    def box_at(self, x: int, y: int) -> Boxes:
        """A box with that top-left corner."""
        return np.array([x, y, x + self.pick(SIDES), y + self.pick(SIDES)], dtype=np.float64)

    def box_near(self, box: Boxes, overlap: tuple[float, float]) -> Boxes:
        """The box with its edges moved so that its IoU with the original lies in that range."""
        moved = box + EDGE_MOVES
        moved = moved[(moved[:, 2:] - moved[:, :2] >= 4).all(axis=1)]
        overlaps = iou(box, moved)
        fitting = moved[(overlaps >= overlap[0]) & (overlaps <= overlap[1])]
        return self.pick(fitting if len(fitting) else moved)


def suppression_scene(student: Any) -> Scene:
    """Six boxes. The best suppresses two and almost a third, and a second round is needed."""
    rng = StableRandom(f"suppression {identity(student)}")
    while True:
        best = rng.box_at(rng.pick(range(6, 10)), rng.pick(range(6, 10)))
        duplicate, neighbour = rng.box_near(best, CLOSE), rng.box_near(best, JUST_UNDER)
        others = [
            duplicate,
            neighbour,
            rng.box_near(best, EXACTLY),
            rng.box_near(neighbour, CLOSE),
            rng.box_near(best, LOOSE),
        ]
        scene = _scored(rng, [best, *rng.shuffled(others)], title="Your six boxes")
        if _has_area_tie(scene) and _teaches_suppression(scene):
            return scene


def matching_scene(student: Any) -> Scene:
    """Seven detections of four or five objects.

    They include a duplicate, an IoU near the threshold and a false negative.
    """
    rng = StableRandom(f"matching {identity(student)}")
    objects = rng.pick((4, 5))
    while True:
        corners = rng.shuffled(product((3, 3 + CELL, 3 + 2 * CELL), (3, 3 + CELL)))
        stray, *truth = (rng.box_at(x, y) for x, y in corners[: objects + 1])
        found = truth[: rng.pick(range(3, objects))]
        boxes = [
            rng.box_near(found[0], EXACTLY),
            *(rng.box_near(box, CLOSE) for box in found[1:]),
            rng.box_near(found[1], CLOSE),
            rng.box_near(rng.pick(truth), JUST_UNDER),
            stray,
            rng.box_near(rng.pick(truth), LOOSE),
        ][:7]
        scene = _scored(
            rng, rng.shuffled(boxes), gt_boxes=rng.shuffled(truth), title="Your seven detections"
        )
        if _has_area_tie(scene) and _teaches_matching(scene):
            return scene


def _scored(rng: StableRandom, best_first: Sequence[Boxes], **details: Any) -> Scene:
    """The boxes with falling scores, two of them equal, listed in a random order."""
    levels = rng.shuffled(range(35, 100, 5))[: len(best_first) - 1]
    scores = np.array(sorted([*levels, rng.pick(levels)], reverse=True)) / 100
    rows = rng.shuffled(range(len(best_first)))
    return Scene.of(np.array(best_first)[rows], scores[rows], **details)


def _has_area_tie(scene: Scene) -> bool:
    """Whether the larger of the two tied boxes is listed later, so that the area rule matters."""
    first, second = np.flatnonzero((scene.scores[:, None] == scene.scores).sum(axis=1) == 2)
    return bool(area(scene.boxes[first]) < area(scene.boxes[second]))


def _has_close_calls(overlaps: Any) -> bool:
    """Whether one IoU is the threshold, one is just under, and rounding decides none."""
    just_under = (overlaps >= JUST_UNDER[0]) & (overlaps <= JUST_UNDER[1])
    return bool((overlaps == THRESHOLD).any() and just_under.any() and _is_clear(overlaps))


def _is_clear(overlaps: Any) -> bool:
    return bool(((overlaps == THRESHOLD) | (abs(overlaps - THRESHOLD) > 0.015)).all())


def _teaches_suppression(scene: Scene) -> bool:
    order = ranked(scene.boxes, scene.scores)
    overlaps = iou(scene.boxes[order, None], scene.boxes[order])
    waiting = np.flatnonzero(overlaps[0] < THRESHOLD)
    return (
        len(waiting) == 3
        and _has_close_calls(overlaps[0])
        and _is_clear(overlaps)
        and len(nms(scene.boxes, scene.scores, THRESHOLD)) == 3
    )


def _teaches_matching(scene: Scene) -> bool:
    tp, order = match_detections(scene.boxes, scene.scores, scene.gt_boxes, THRESHOLD)
    precisions, _ = precision_recall(tp, order, len(scene.gt_boxes))
    envelope_matters = (envelope(precisions) - precisions)[tp[order]].sum() > 0.06
    return bool(envelope_matters) and _has_close_calls(iou(scene.boxes[:, None], scene.gt_boxes))
