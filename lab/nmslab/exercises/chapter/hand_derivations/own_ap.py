"""Matching and AP by hand, on the learner's own seven detections."""

from typing import Any

import numpy as np

from nmslab.check.questions import Slip
from nmslab.definitions.boxes import iou_matrix
from nmslab.definitions.precision import envelope
from nmslab.exercises.chapter.hand_derivations.derivation import (
    RANK,
    Derivation,
    DerivationStep,
    Values,
    indices,
    iou_slips,
)
from nmslab.exercises.shared.answer_rules import EACH_ONCE, NEVER_FALLS, NEVER_RISES, SHARE
from nmslab.exercises.shared.hits import WORDS
from nmslab.scenes import Scene
from nmslab.scenes.personal import THRESHOLD, matching_scene


def overlaps(scene: Scene, earlier: Values) -> Any:
    """The IoUs, with a row for each detection in rank order. None overlaps two objects."""
    return iou_matrix(scene.boxes[indices(earlier["rank"])], scene.gt_boxes)


def best_iou_slips(scene: Scene, earlier: Values) -> list[Slip]:
    nearest = scene.gt_boxes[overlaps(scene, earlier).argmax(axis=1)]
    return iou_slips(scene.boxes[indices(earlier["rank"])], nearest)


def hits(scene: Scene, earlier: Values, rule: Any = np.greater_equal) -> list[bool]:
    """Matching, from the IoUs as the learner has them."""
    taken, flags = set(), []
    for row, value in zip(overlaps(scene, earlier), earlier["ious"], strict=True):
        target = row.argmax() if row.any() else None
        flags.append(bool(rule(value, THRESHOLD)) and target not in taken)
        if flags[-1]:
            taken.add(target)
    return flags


def hit_slips(scene: Scene, earlier: Values) -> list[Slip]:
    return [
        Slip(
            np.array(earlier["ious"]) >= THRESHOLD,
            "one object is found twice",
            "A ground-truth box can be taken once. Write down which ones are taken.",
            id="reuses",
        ),
        Slip(
            hits(scene, earlier, np.greater),
            "an IoU of exactly τ_IoU is refused",
            "A match needs an IoU of at least τ_IoU.",
            id="strict",
        ),
    ]


def hits_over(earlier: Values, denominator: Any) -> Any:
    """The running count of true positives, divided by the denominator."""
    return np.cumsum(earlier["hits"]) / denominator


def precisions(_: Scene, earlier: Values) -> Any:
    return hits_over(earlier, np.arange(1, len(earlier["hits"]) + 1))


def recalls(scene: Scene, earlier: Values) -> Any:
    return hits_over(earlier, len(scene.gt_boxes))


def precision_slips(scene: Scene, earlier: Values) -> list[Slip]:
    why = "Precision divides by the number of detections read so far."
    return [
        Slip(recalls(scene, earlier), "precision and recall are swapped", why, id="swapped"),
        Slip(
            hits_over(earlier, len(scene.boxes)),
            "precision divides by the whole list",
            why,
            id="precision_by_all",
        ),
    ]


def recall_slips(scene: Scene, earlier: Values) -> list[Slip]:
    why = "Recall divides by the number of objects, whether they were found or not."
    return [
        Slip(
            hits_over(earlier, len(scene.boxes)),
            "recall divides by the detections",
            why,
            id="by_detections",
        ),
        Slip(
            hits_over(earlier, sum(earlier["hits"]) or 1),
            "recall leaves out the false negatives",
            why,
            id="by_hits",
        ),
        Slip(
            precisions(scene, earlier),
            "precision and recall are swapped",
            why,
            id="swapped",
        ),
    ]


def envelope_slips(_: Scene, earlier: Values) -> list[Slip]:
    why = "At each rank, take the best precision at that rank or any later one."
    return [
        Slip(
            np.maximum.accumulate(earlier["precisions"]),
            "the envelope looks at earlier ranks",
            why,
            id="from_left",
        ),
        Slip(
            earlier["precisions"],
            "these are the precisions, not their envelope",
            why,
            id="dip_unfilled",
        ),
    ]


def area_below(earlier: Values, heights: str) -> float:
    return float(np.diff(earlier["recalls"], prepend=0) @ earlier[heights])


def ap_slips(_: Scene, earlier: Values) -> list[Slip]:
    why = "Each rise in recall is the width of a rectangle, and the envelope is its height."
    under_envelope = area_below(earlier, "envelope")
    return [
        Slip(
            area_below(earlier, "precisions"),
            "this is the area under the curve, not under its envelope",
            why,
            id="no_envelope",
        ),
        Slip(np.mean(earlier["precisions"]), "this is the mean of the precisions", why, id="mean"),
        Slip(
            under_envelope / (earlier["recalls"][-1] or 1),
            "the false negatives do not lower your AP",
            "The area goes all the way to recall 1. Where the curve has ended, its height is 0.",
            id="misses_free",
        ),
    ]


EXERCISE = Derivation(
    id="own_ap",
    points=6,
    hints=(
        "Make a table like the one for the six detections, with seven rows in rank order. The "
        "picture shows which object each detection lies on, so each row needs at most one IoU.",
        "Cross out a ground-truth box when a detection takes it. In each row, count the true "
        "positives so far. Precision divides that count by the row number. Recall divides it by "
        "the number of objects.",
        "Fill in the envelope from the bottom row upwards, and keep the largest precision so far. "
        "Then add up (rise in recall) × (envelope) over the rows that are true positives.",
    ),
    scene_of=matching_scene,
    steps=[
        RANK,
        DerivationStep(
            "ious",
            lambda scene, earlier: overlaps(scene, earlier).max(axis=1),
            "In rank order, give each detection's highest IoU with any object, taken or not.",
            best_iou_slips,
            weight=1,
        ),
        DerivationStep(
            "hits",
            hits,
            "Write TP or FP for each of the seven detections, not their letters. "
            "In rank order: TP if the IoU reaches τ_IoU and the object is still unused, else FP.",
            hit_slips,
            weight=1,
        ),
        DerivationStep(
            "precisions",
            precisions,
            "After each detection: true positives so far, divided by detections so far.",
            precision_slips,
            weight=1,
        ),
        DerivationStep(
            "recalls",
            recalls,
            "After each detection: true positives so far, divided by the number of objects.",
            recall_slips,
            weight=0.5,
        ),
        DerivationStep(
            "envelope",
            lambda _, earlier: envelope(earlier["precisions"]),
            "Start at the last row and work upwards, keeping the largest precision so far.",
            envelope_slips,
            weight=1,
        ),
        DerivationStep(
            "ap",
            lambda _, earlier: area_below(earlier, "envelope"),
            "For each true positive, add the rise in recall times the envelope there.",
            ap_slips,
            weight=1,
        ),
    ],
    synonyms=WORDS,
    rules={
        "rank": [EACH_ONCE],
        "ious": [SHARE],
        "precisions": [SHARE],
        "recalls": [SHARE, NEVER_FALLS],
        "envelope": [SHARE, NEVER_RISES],
        "ap": [SHARE],
    },
    moral="Your curve ends before recall 1, because there is a false negative. "
    "No other order of these detections could give you that part of the area.",
)
