"""The rules of soft-NMS, the most basic first. Each follows the learner's own order of boxes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from nmslab.check.rules import Rule
from nmslab.exercises.shared import rules
from nmslab.exercises.shared.rules import Facts, differs, exact
from nmslab.exercises.shared.scenes import Box, overlap, ranking
from nmslab.scenes import box_name


class State(NamedTuple):
    """The definition's state after the boxes that the learner has taken so far."""

    scores: list[float]
    decayed_by: list[list[int]]
    waiting: list[int]


def _states(
    keep: list[int], boxes: list[Box], scores: list[float], tau: float, drop: float
) -> Iterator[State]:
    """The state before each box that the learner takes, and after the last."""
    now, by = [float(score) for score in scores], [list[int]() for _ in boxes]
    left, dropped = list(range(len(boxes))), set[int]()
    for taken in [*keep, None]:
        yield State(now, by, [index for index in left if index not in dropped])
        left = [index for index in left if index != taken]
        for index in left if taken is not None else ():
            if (iou := overlap(boxes[taken or 0], boxes[index])) >= tau:
                now[index] *= 1 - iou
                by[index].append(taken or 0)
                dropped |= {index} if now[index] < drop else set()


def _taken(result: Any, *case: Any) -> Iterator[tuple[int, float, State]]:
    return zip(*result, _states(result[0], *case), strict=False)


def _best_first(result: Any, boxes: list[Box], scores: list[float], *_: Any) -> Facts:
    if boxes and (not result[0] or scores[result[0][0]] < max(scores)):
        best = box_name(ranking(frozenset(), boxes, scores)[0])
        yield f"{best} ranks first, but your result does not start with it."


def _changed(result: Any, *case: Any) -> Facts:
    for index, score, state in _taken(result, *case):
        if not state.decayed_by[index] and differs(state.scores[index], score):
            yield (
                f"{box_name(index)} goes from {state.scores[index]:g} to {exact(score)}, though no "
                "box that you take before it has an IoU of τ or more with it."
            )


def _wrong_decay(result: Any, boxes: list[Box], scores: list[float], *limits: float) -> Facts:
    for index, score, state in _taken(result, boxes, scores, *limits):
        if differs(state.scores[index], score):
            ious = " and ".join(
                f"{overlap(boxes[other], boxes[index]):.3g} with {box_name(other)}"
                for other in state.decayed_by[index]
            )
            yield (
                f"{box_name(index)} starts at {scores[index]:g} and has an IoU of {ious}. That "
                f"gives {exact(state.scores[index])}, but yours is {exact(score)}."
            )


def _not_dropped(result: Any, *case: Any) -> Facts:
    for index, _, state in _taken(result, *case):
        if index not in state.waiting:
            yield f"{box_name(index)} decays to below `score_drop`, but it is in your result."


def _lost(result: Any, *case: Any) -> Facts:
    *_, last = _states(result[0], *case)
    for index in last.waiting:
        why = f"its score falls only to {exact(last.scores[index])}"
        why = why if last.decayed_by[index] else "no box that you take decays it"
        yield f"{box_name(index)} is missing, though {why}."


def _out_of_turn(result: Any, *case: Any) -> Facts:
    for index, _, state in _taken(result, *case):
        best = max(state.waiting, key=state.scores.__getitem__)
        if state.scores[best] > state.scores[index]:
            yield (
                f"Yours takes {box_name(index)} at {exact(state.scores[index])}, while "
                f"{box_name(best)} is waiting at {exact(state.scores[best])}."
            )


def _ties(result: Any, boxes: list[Box], *others: Any) -> Facts:
    for index, _, state in _taken(result, boxes, *others):
        best = min(state.waiting, key=ranking(frozenset(), boxes, state.scores).index)
        if best != index:
            yield f"{rules.why_first(best, index, boxes)}, but yours takes {box_name(index)} first."


SOFT_NMS_RULES = [
    rules.each_once(lambda result: result[0]),
    Rule(
        "best_first",
        "a box with the top score is taken first",
        "the box with the highest score is not taken first",
        _best_first,
    ),
    Rule(
        "untouched",
        "a kept box below τ keeps its score",
        "a score changes although no box decays it",
        _changed,
    ),
    Rule(
        "decay",
        "each decay is right",
        "a final score does not agree with its decays",
        _wrong_decay,
        in_full="at an IoU of at least τ, a box's current score is multiplied by 1 − IoU",
    ),
    Rule(
        "dropped",
        "boxes below `score_drop` are dropped",
        "a box that decays below `score_drop` is still returned",
        _not_dropped,
    ),
    Rule(
        "justified", "no other box is dropped", "a box is missing that should not be dropped", _lost
    ),
    Rule(
        "by_score",
        "the highest current score is taken next",
        "a box is taken while another has a higher current score",
        _out_of_turn,
    ),
    rules.ties(_ties),
]
