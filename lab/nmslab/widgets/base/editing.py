"""Changes to a scene. Each gives a new scene, so that undoing is going back to the old one."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from nmslab.definitions.inputs import Boxes, as_scores
from nmslab.drawing.view import Rectangle
from nmslab.scenes import Scene

FIELDS = {"box": ("boxes", "classes", "scores"), "truth": ("gt_boxes", "gt_classes")}


def snap_step(bounds: Rectangle) -> float:
    """What dragging snaps to: a pixel, or about a hundredth of a scene in 0..1 coordinates."""
    longest = max(bounds[2] - bounds[0], bounds[3] - bounds[1])
    return 1.0 if longest > 4 else 10.0 ** round(math.log10(longest / 100))


def boxes_of(scene: Scene, kind: str) -> Boxes:
    """The detections ("box") or the ground truth ("truth")."""
    return getattr(scene, FIELDS[kind][0])


def placed(scene: Scene, kind: str, index: int, box: Any) -> Scene:
    """The scene with one box moved; its corners may come in any order."""
    boxes = boxes_of(scene, kind).copy()
    boxes[index] = np.sort(np.reshape(box, (2, 2)), axis=0).ravel().round(9)
    return replace(scene, **{FIELDS[kind][0]: boxes})  # type: ignore[arg-type]


def added(scene: Scene, kind: str, box: Any, label: Any) -> Scene:
    """The scene with one more box. A new detection gets a middling score."""
    values = {"boxes": [box], "classes": [label], "scores": [_middle_score(scene)]}
    changes: dict[str, Any] = {}
    for field in FIELDS[kind]:
        old, new = getattr(scene, field), np.array(values[field.removeprefix("gt_")])
        changes[field] = np.concatenate([old, new]) if len(old) else new
    if kind == "box":
        changes["scores"] = changes["scores"].astype(_score_type(scene))
    changes[FIELDS[kind][0]] = changes[FIELDS[kind][0]].astype(float)
    return placed(replace(scene, **changes), kind, -1, box)


def removed(scene: Scene, kind: str, index: int) -> Scene:
    """The scene without one box."""
    changes: dict[str, Any] = {
        field: np.delete(getattr(scene, field), index, axis=0) for field in FIELDS[kind]
    }
    return replace(scene, **changes)


def rescored(scene: Scene, index: int, score: float) -> Scene:
    """The scene with one score changed."""
    scores = scene.scores.astype(_score_type(scene))
    scores[index] = score
    return replace(scene, scores=as_scores(scores))


def relabelled(scene: Scene, kind: str, index: int, label: Any) -> Scene:
    """The scene with one class changed."""
    labels = getattr(scene, FIELDS[kind][1]).tolist()
    labels[index] = label
    return replace(scene, **{FIELDS[kind][1]: np.array(labels)})  # type: ignore[arg-type]


def have_same_boxes(a: Scene, b: Scene) -> bool:
    """Whether two scenes hold the same boxes, classes and scores."""
    fields = FIELDS["box"] + FIELDS["truth"]
    return all(np.array_equal(getattr(a, field), getattr(b, field)) for field in fields)


def _score_type(scene: Scene) -> Any:
    return scene.scores.dtype if scene.scores.dtype.kind == "f" else np.float64


def _middle_score(scene: Scene) -> float:
    return round(float(np.median(scene.scores)), 2) if len(scene.scores) else 0.5
