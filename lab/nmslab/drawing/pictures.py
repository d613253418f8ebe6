"""Small finished pictures. They draw the answer that they are given, right or wrong."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions.boxes import area, intersection, iou, ranked
from nmslab.definitions.inputs import Boxes, Scores, as_indices
from nmslab.drawing.chart import chart
from nmslab.drawing.marks import boxes_of
from nmslab.drawing.markup import BLUE
from nmslab.drawing.stage import Mark, photo, photo_address, stage
from nmslab.drawing.view import View, fit, graph_paper
from nmslab.scenes import Scene, box_name
from nmslab.text.html import Markup, tag
from nmslab.text.numbers import count, number

WIDTH, TALLEST = 320, 260
NESTING = 4  # pixels between edges that would lie on one another
SHARED = "#8558d0"  # the blue of one box mixed with the pink of the other


def boxes(boxes: ArrayLike) -> str:
    """Boxes with their names."""
    marks = [Mark(box, index, box_name(index)) for index, box in enumerate(_rows(boxes))]
    return fitted(marks, count(len(marks), "box", "boxes"))


def overlap(a: ArrayLike, b: ArrayLike) -> str:
    """Two boxes with their union and intersection shaded, and their IoU."""
    first, second = pair = np.vstack([_rows(a), _rows(b)])
    view = View.of(fit(pair), WIDTH, TALLEST)
    shared = float(intersection(first, second))
    union = float(area(pair).sum()) - shared
    value = float(iou(first, second))
    words = f"intersection {number(shared)}, union {number(union)}, IoU {number(value)}"
    return stage(
        pair_marks(pair), view, words, graph_paper(view) + shading(pair, view), footer=[words]
    )


def suppression(boxes: ArrayLike, scores: ArrayLike, kept: Any, final_scores: Any = None) -> str:
    """Kept boxes solid, the others dashed.

    `kept` holds indices, or is a mask. `final_scores` has a score for each kept box.
    """
    marks = detection_marks(_rows(boxes), np.asarray(scores, dtype=float), "suppressed")
    kept = list(kept)
    if kept and np.asarray(kept).dtype == bool:
        kept = as_indices(kept, len(marks)).tolist()
    finals = [] if final_scores is None else list(final_scores)
    names = []
    for place, index in enumerate(kept):
        if index not in range(len(marks)):
            names.append(f"{index}?")
            continue
        mark = marks[int(index)]
        mark.state = "kept"
        names.append(mark.name)
        if place < len(finals) and number(finals[place]) != number(mark.score):
            mark.state, mark.score = "decayed", finals[place]
    words = "kept: " + (", ".join(names[:12]) or "nothing")
    if len(names) > 12:
        words += ", …"
    return fitted(marks, words, [words])


def matching(det_boxes: ArrayLike, det_scores: ArrayLike, gt_boxes: ArrayLike, tp: Any) -> str:
    """True positives (solid, ✓) and false positives (dashed, ✕) over the shaded ground truth."""
    marks = detection_marks(_rows(det_boxes), np.asarray(det_scores, dtype=float))
    for mark, is_tp in zip(marks, tp, strict=False):
        mark.state = "hit" if is_tp else "false-alarm"
    states = [mark.state for mark in marks]
    n_tp, n_fp = states.count("hit"), states.count("false-alarm")
    words = f"✓ {count(n_tp, 'true positive')}, ✕ {count(n_fp, 'false positive')}"
    return fitted(marks + truth_marks(_rows(gt_boxes)), words, [words])


def curve(precisions: ArrayLike, recalls: ArrayLike) -> str:
    """A precision-recall curve, its envelope, and the area under that."""
    p, r = np.asarray(precisions, dtype=float).ravel(), np.asarray(recalls, dtype=float).ravel()
    return chart(p[: len(r)], r[: len(p)])


def scene(scene: Scene) -> str:
    """Detections and ground truth with their classes, over the photo if there is one."""
    found, truth = scene_marks(scene)
    view = View.of(
        fit([*scene.boxes, *scene.gt_boxes], scene.size), WIDTH, TALLEST, 4 if scene.jpeg else 26
    )
    backdrop = photo(view, photo_address(scene.jpeg), scene.size) if scene.jpeg else None
    best_first = [found[index] for index in ranked(scene.boxes, scene.scores)]
    return stage(
        best_first + truth, view, repr(scene).strip("<>"), backdrop, on_photo=bool(scene.jpeg)
    )


def pair_marks(pair: Boxes) -> list[Mark]:
    """Two boxes, each in its own colour."""
    return [Mark(pair[0], 0, box_name(0)), Mark(pair[1], 1, box_name(1), "second")]


def shading(pair: Boxes, view: View, strength: float = 0.55) -> list[Markup]:
    """The union lightly, and the intersection strongly."""
    union = [tag("rect", **view.frame(box)) for box in pair]
    shades = [tag("g", union, fill=BLUE, opacity=0.13)]
    if intersection(pair[0], pair[1]) > 0:
        shared = [*pair[:, :2].max(axis=0), *pair[:, 2:].min(axis=0)]
        shades.append(tag("rect", **view.frame(shared), fill=SHARED, opacity=strength))
    return shades


def detection_marks(boxes: Boxes, scores: Scores, state: str = "plain") -> list[Mark]:
    """A mark for each detection, in input order, weighted by its score."""
    low, high = (float(scores.min()), float(scores.max())) if len(scores) else (0, 0)
    weights = (scores.astype(float) - low) / (high - low) if high > low else np.ones(len(scores))
    rows = zip(boxes, scores.tolist(), weights.tolist(), strict=True)
    return [
        Mark(box, index, box_name(index, len(boxes)), state, "", score, score, "", weight)
        for index, (box, score, weight) in enumerate(rows)
    ]


def truth_marks(boxes: Boxes) -> list[Mark]:
    """A mark for each ground-truth box."""
    return [Mark(box, index, f"G{index}", "truth") for index, box in enumerate(boxes)]


def class_name(label: Any) -> str:
    """What a class is called: its name, or "class 3"."""
    return str(label) if isinstance(label, str) else f"class {label}"


def scene_marks(scene: Scene) -> tuple[list[Mark], list[Mark]]:
    """The marks of the detections and of the ground truth. Classes show if there are several."""
    found, truth = detection_marks(scene.boxes, scene.scores), truth_marks(scene.gt_boxes)
    labels = scene.classes.tolist() + scene.gt_classes.tolist()
    if len(set(labels)) > 1:
        for mark, label in zip(found + truth, labels, strict=True):
            mark.kind = class_name(label)
    return found, truth


def fitted(marks: Sequence[Mark], summary: str, footer: Sequence[str] = ()) -> str:
    """A picture of the marks, on graph paper that is just large enough."""
    view = View.of(fit(boxes_of(marks)), WIDTH, TALLEST)
    return stage(_nested(marks, NESTING / view.scale), view, summary, footer=footer)


def _rows(boxes: ArrayLike) -> Boxes:
    return np.asarray(boxes, dtype=float).reshape(-1, 4)


def _nested(marks: Sequence[Mark], gap: float) -> list[Mark]:
    """The marks, with each edge that lies on a larger box's edge moved a little inward."""
    boxes = boxes_of(marks)
    drawn, order = boxes.copy(), np.argsort(-area(boxes), kind="stable")
    for place, index in enumerate(order):
        box, larger = boxes[index], boxes[order[:place]]
        shared = (larger[intersection(box, larger) > 0] == box).sum(axis=0)
        inward = np.minimum(gap * shared, np.tile(box[2:] - box[:2], 2) / 4)
        drawn[index] += inward * (1, 1, -1, -1)
    return [replace(mark, box=box) for mark, box in zip(marks, drawn, strict=True)]
