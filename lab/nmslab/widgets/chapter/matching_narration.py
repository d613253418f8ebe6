"""Why matching makes each detection a true positive or a false positive."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nmslab.contracts.chapter import (
    ALL_POINT_AP,
    ELEVEN_POINT_AP,
    MATCH_DETECTIONS,
    PRECISION_RECALL,
)
from nmslab.definitions.boxes import iou, ranked
from nmslab.definitions.inputs import Floats, Indices
from nmslab.definitions.matching import Turn, match_detections
from nmslab.definitions.precision import area_under, precision_recall
from nmslab.drawing.marks import Mark, boxes_of
from nmslab.scenes import Scene
from nmslab.text.numbers import count, number
from nmslab.widgets.base.learner_code import LearnerCode
from nmslab.widgets.chapter.nms_narration import iou_text


@dataclass
class MatchedDetection:
    """The result of matching for one detection."""

    mark: Mark
    label: Any
    is_tp: bool
    truth: Mark | None  # the ground-truth box that it takes
    brief: str
    reason: str


def match_scene(
    scene: Scene, found: Sequence[Mark], truth: Sequence[Mark], threshold: float, code: LearnerCode
) -> list[MatchedDetection]:
    """The detections in `found`, matched one class after another, each in rank order."""
    matches = []
    labels, gt_labels = scene.classes.tolist(), scene.gt_classes.tolist()
    for label in dict.fromkeys(labels or gt_labels or [0]):  # even an empty scene
        marks = [mark for mark in found if labels[mark.index] == label]
        targets = [mark for mark in truth if gt_labels[mark.index] == label]
        others = [mark for mark in truth if gt_labels[mark.index] != label]
        matches += _match_class(marks, targets, others, label, threshold, code)
    return matches


def rank_of(marks: Sequence[Mark]) -> Indices:
    """The indices of the marks in rank order."""
    return ranked(boxes_of(marks), np.array([mark.score for mark in marks], dtype=float))


def _match_class(
    marks: list[Mark],
    truth: list[Mark],
    others: list[Mark],
    label: Any,
    threshold: float,
    code: LearnerCode,
) -> list[MatchedDetection]:
    """Match one class. `truth` is its ground truth, and `others` that of the other classes."""
    boxes, targets = boxes_of(marks), boxes_of(truth)
    other_ious = iou(boxes[:, None], boxes_of(others)[None])
    args: list[Any] = [boxes, np.array([mark.score for mark in marks]), targets, threshold]
    own_ious, turns = code.overlaps(boxes, targets), list[Turn]()
    ious = iou(boxes[:, None], targets[None]) if own_ious is None else own_ious
    tp, order = match_detections(*args, ious=ious, watch=turns.append)
    expected = (tp, order) if own_ious is None else match_detections(*args)
    if MATCH_DETECTIONS.name in code.functions:
        tp, order = code.result(MATCH_DETECTIONS, args, lambda at: marks[at].name, expected)
    owners = {turn.taken: marks[turn.detection] for turn in turns}
    matches = {}
    for turn in turns:
        mark, is_tp = marks[turn.detection], bool(tp[turn.detection])
        brief, reason = _wrong_class(turn, others, other_ious[turn.detection]) or _reasons(
            turn, truth, owners, threshold
        )
        if is_tp != expected[0][turn.detection]:
            right = "false positive" if is_tp else "true positive"
            mark.differs, brief = True, f"reference: {right}"
            reason = f"is a {right} for the reference, but not for your code"
        taken = truth[turn.taken] if turn.taken >= 0 else None
        matches[turn.detection] = MatchedDetection(mark, label, is_tp, taken, brief, reason)
    return [matches[index] for index in order]


def _wrong_class(turn: Turn, others: list[Mark], ious: Floats) -> tuple[str, str] | None:
    """A short and a long reason, if a detection matches nothing but fits another class better."""
    if not others or turn.close.any() or ious.max(initial=0) <= turn.overlaps.max(initial=0):
        return None
    name = others[int(ious.argmax())].name
    reason = f"overlaps {name}, but {name} is of another class, so it is a false positive"
    return f"overlaps {name}, of another class", reason


def _reasons(
    turn: Turn, truth: list[Mark], owners: dict[int, Mark], threshold: float
) -> tuple[str, str]:
    """Why a detection is a true or a false positive, in brief and in full."""
    best = int(turn.overlaps.argmax()) if truth else None
    if best is None or not (turn.close[best] or turn.overlaps[best] > 0):
        return (
            "overlaps nothing",
            "overlaps no object of its own image and class, so it is a false positive",
        )
    best = turn.taken if turn.taken >= 0 else best
    name, value = truth[best].name, iou_text(float(turn.overlaps[best]), threshold)
    if turn.taken >= 0:
        reason = f"takes {name} at IoU {value} ≥ {number(threshold)}, so it is a true positive"
        return f"takes {name}, IoU {value}", reason
    if turn.close[best]:
        owner = owners[best].name
        reason = f"overlaps {name} at IoU {value}, but {owner} has already taken it"
        return f"duplicate of {owner}", f"{reason}. It is a duplicate, so it is a false positive"
    reason = f"overlaps {name} most, but IoU {value} < {number(threshold)}"
    return f"best IoU only {value}", f"{reason}, so it is a false positive"


def matching_sentence(
    ranking: Sequence[MatchedDetection], seen: int, n_gt: int, on_curve: bool
) -> str:
    """A sentence on the last of the `seen` detections."""
    objects = count(n_gt, "object")
    if not seen:
        question = " Is the first one a true positive?" if ranking else ""
        return f"{count(len(ranking), 'detection')} in rank order, and {objects} to find.{question}"
    latest, n_tp = ranking[seen - 1], sum(match.is_tp for match in ranking[:seen])
    sentence = f"{latest.mark.name} {latest.reason}."
    if on_curve:
        sentence += f" So far: {count(n_tp, 'true positive')} out of {seen}, for {objects}."
    return sentence


@dataclass(frozen=True)
class ClassCurve:
    """A class's curve and AP, and the reference's curve."""

    precisions: Floats
    recalls: Floats
    ap: float
    reference: tuple[Floats, Floats]


def class_curve(
    ranking: Sequence[MatchedDetection], n_gt: int, points: int | None, code: LearnerCode
) -> ClassCurve:
    """The curve down a ranked list, and its AP."""
    inputs = sorted(ranking, key=lambda match: (match.mark.image, match.mark.index))
    place = {match.mark.key: at for at, match in enumerate(inputs)}
    tp = np.array([match.is_tp for match in inputs], dtype=bool)
    order = np.array([place[match.mark.key] for match in ranking], dtype=np.intp)
    # A learner's matching may give more true positives than objects, which the library refuses.
    enough = max(n_gt, int(tp.sum()))
    precisions, recalls = precision_recall(tp, order, enough)
    reference = precisions, recalls * (enough / n_gt if n_gt else np.nan)
    if not n_gt:
        return ClassCurve(*reference, np.nan, reference)
    args = [tp, order, n_gt]
    curve = np.array(code.result(PRECISION_RECALL, args, expected=reference), dtype=float)
    ap = area_under(curve[0], curve[1], points)
    contract = {None: ALL_POINT_AP, 11: ELEVEN_POINT_AP}.get(points)
    if contract and contract.name in code.functions:
        given = code.result(contract, args, expected=area_under(*reference, points))
        ap = float(given) if code.is_running(contract.name) else ap
    return ClassCurve(curve[0], curve[1], ap, reference)
