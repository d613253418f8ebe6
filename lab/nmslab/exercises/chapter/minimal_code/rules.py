"""The rules of area, IoU, NMS and matching, the most basic first."""

from typing import Any

import numpy as np

import nmslab
from nmslab.check.rules import Rule
from nmslab.definitions.matching import Turn
from nmslab.drawing.markup import coordinates
from nmslab.exercises.shared import rules
from nmslab.exercises.shared.rules import Facts, differs, exact
from nmslab.exercises.shared.scenes import Box, overlap, ranking, shared_area, size
from nmslab.scenes import box_name


def _wrong_areas(areas: Any, boxes: Any) -> Facts:
    for area, box in zip(
        np.ravel(areas).tolist(), np.reshape(boxes, (-1, 4)).tolist(), strict=True
    ):
        if differs(size(box), area):
            yield (
                f"({coordinates(box)}) is {box[2] - box[0]:g} wide and {box[3] - box[1]:g} high, "
                f"but your area for it is {exact(area)}."
            )


def _negative_areas(areas: Any, boxes: Any) -> Facts:
    return (f"One of your areas is {exact(area)}." for area in np.ravel(areas) if area < 0)


BOX_AREA_RULES = [
    Rule("sign", "no area is negative", "an area is negative", _negative_areas),
    Rule(
        "area", "an area is width times height", "an area is not width times height", _wrong_areas
    ),
]


def _apart(iou: float, a: Box, b: Box) -> Facts:
    if not shared_area(a, b) and size(a) + size(b) and differs(0, iou):
        yield f"These boxes have no area in common, but your IoU is {exact(iou)}."


def _overlapping(iou: float, a: Box, b: Box) -> Facts:
    if shared_area(a, b) and iou == 0:
        yield f"These boxes share an area of {shared_area(a, b):g}, but your IoU is 0."


def _equal(iou: float, a: Box, b: Box) -> Facts:
    if a == b and size(a) and differs(1, iou):
        yield f"The two boxes are the same, but your IoU is {exact(iou)}."


def _ratio(iou: float, a: Box, b: Box) -> Facts:
    if (union := size(a) + size(b) - shared_area(a, b)) and differs(overlap(a, b), iou):
        yield (
            f"The intersection is {shared_area(a, b):g} and the union is {union:g}, "
            f"but your IoU is {exact(iou)}."
        )


def _without_area(iou: float, a: Box, b: Box) -> Facts:
    if differs(overlap(a, b), iou):
        equal = "exactly equal" if a == b else "not equal"
        yield f"Neither box has an area, and they are {equal}, but your IoU is {exact(iou)}."


COMPUTE_IOU_RULES = [
    rules.between_0_and_1("IoU"),
    Rule("apart", "boxes that are apart give 0", "boxes that share no area do not give 0", _apart),
    Rule(
        "overlapping",
        "boxes that overlap give more than 0",
        "boxes that overlap give 0",
        _overlapping,
    ),
    Rule("equal", "equal boxes that have an area give 1", "two equal boxes do not give 1", _equal),
    Rule(
        "ratio",
        "the formula is right",
        "the result is not intersection over union",
        _ratio,
        "IoU is the area of the intersection, divided by the area of the union",
    ),
    Rule(
        "no_area",
        "boxes without area follow their rule",
        "the rule for two boxes without area is broken",
        _without_area,
        "two boxes without area have an IoU of 1 if they are identical, and otherwise of 0",
    ),
]


def _best_lost(keep: list[int], boxes: list[Box], scores: list[float], tau: float) -> Facts:
    if boxes and max(scores) not in (scores[index] for index in keep):
        best = box_name(ranking(frozenset(), boxes, scores)[0])
        yield f"{best} ranks first, so nothing can suppress it, but it is not in your result."


def _both_kept(keep: list[int], boxes: list[Box], scores: list[float], tau: float) -> Facts:
    for place, b in enumerate(keep):
        for a in keep[:place]:
            if (iou := overlap(boxes[a], boxes[b])) >= tau:
                pair = f"{box_name(a)} and {box_name(b)}"
                yield f"{pair} are both kept, though their IoU of {exact(iou)} reaches τ = {tau:g}."


def _suppressors(index: int, keep: list[int], boxes: list[Box], tau: float) -> list[int]:
    return [kept for kept in keep if overlap(boxes[kept], boxes[index]) >= tau]


def _lost(keep: list[int], boxes: list[Box], scores: list[float], tau: float) -> Facts:
    for index in sorted(set(range(len(boxes))) - set(keep)):
        name, rivals = box_name(index), _suppressors(index, keep, boxes, tau)
        if not rivals:
            yield f"{name} is missing, though its IoU with each box that you keep is below τ."
        elif all(scores[rival] < scores[index] for rival in rivals):
            yield f"{name} is missing, and the kept boxes that overlap it enough have lower scores."


def _nms_ties(keep: list[int], boxes: list[Box], scores: list[float], tau: float) -> Facts:
    yield from rules.tie_facts(keep, boxes, scores)
    order = ranking(frozenset(), boxes, scores)
    for index in (index for index in order if index not in keep):
        rival = min(_suppressors(index, keep, boxes, tau), key=order.index)
        if order.index(rival) > order.index(index):
            yield f"{rules.why_first(index, rival, boxes)}, but your code keeps {box_name(rival)}."


NMS_RULES = [
    rules.each_once(list),
    rules.by_score(list, "the kept boxes are"),
    Rule(
        "best_kept",
        "a box with the top score is kept",
        "the box with the highest score is not kept",
        _best_lost,
    ),
    Rule(
        "separated",
        "no two kept boxes overlap by τ or more",
        "two boxes that overlap too much are both kept",
        _both_kept,
    ),
    Rule(
        "justified",
        "a box is removed only if a better kept box suppresses it",
        "a box is removed that no better kept box suppresses",
        _lost,
    ),
    rules.ties(_nms_ties),
]


def _far_hits(result: Any, found: list[Box], scores: Any, truth: list[Box], tau: float) -> Facts:
    for index in (index for index, hit in enumerate(result[0]) if hit):
        best = max((overlap(found[index], box) for box in truth), default=None)
        if best is None or best < tau:
            why = "there is no ground truth" if best is None else f"its best IoU is {exact(best)}"
            yield f"Your code calls {box_name(index)} a true positive, but {why}."


def _first_wrong_turn(tp: list[bool], *case: Any) -> tuple[Turn, dict[int, int]] | None:
    """The best detection that the learner gets wrong, and who took each object before it."""
    turns: list[Turn] = []
    nmslab.match_detections(*case, watch=turns.append)
    for at, turn in enumerate(turns):
        if bool(tp[turn.detection]) != (turn.taken >= 0):
            return turn, {earlier.taken: earlier.detection for earlier in turns[:at]}
    return None


def _duplicates(result: Any, *case: Any) -> Facts:
    if (wrong := _first_wrong_turn(result[0], *case)) and wrong[0].taken < 0:
        turn, takers = wrong
        taken = " and ".join(
            f"{box_name(takers[gt])} takes G{gt}" for gt in np.flatnonzero(turn.close).tolist()
        )
        yield (
            f"Your code calls {box_name(turn.detection)} a true positive. But {taken} "
            "before its turn, and it reaches τ_IoU with no other ground-truth box."
        )


def _missed_chances(result: Any, *case: Any) -> Facts:
    if wrong := _first_wrong_turn(result[0], *case):
        turn = wrong[0]
        yield (
            f"Your code calls {box_name(turn.detection)} a false positive. But no detection "
            f"before it takes G{turn.taken}, and their IoU of {exact(turn.overlaps[turn.taken])} "
            "reaches τ_IoU."
        )


MATCHING_RULES = [
    rules.by_score(lambda result: result[1], "`order` is"),
    Rule(
        "close_enough",
        "each true positive is close enough to an object",
        "a true positive is not close enough to any object",
        _far_hits,
    ),
    rules.ties(lambda result, found, scores, *_: rules.tie_facts(result[1], found, scores)),
    Rule(
        "unused",
        "a duplicate is a false positive",
        "a detection is a true positive when no unused object is left for it",
        _duplicates,
    ),
    Rule(
        "takes",
        "a detection takes an unused object that it fits",
        "a detection is a false positive when an unused object fits it",
        _missed_chances,
    ),
]
