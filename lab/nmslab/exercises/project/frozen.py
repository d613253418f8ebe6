"""Choices that are made on the validation tiles, and what they give on others."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import nmslab
from nmslab import forest
from nmslab.check.questions import Question, Slip, Values
from nmslab.check.typed_values import as_number, matches
from nmslab.definitions.operating import OperatingPoint, Sweep
from nmslab.evaluation import Evaluation, evaluate_scenes, scored_hits, sweep
from nmslab.scenes import Scene

CHOSEN_ON_TEST = (
    "this was chosen on the test tiles",
    "They may only measure. The validation tiles choose.",
)


@cache
def after_nms(split: str, method: str = "hard", tau: float = 0.5) -> list[Scene]:
    """The tiles of a split after `"hard"` or `"soft"` NMS, or with `"none"` as they are."""

    def kept(tile: Scene) -> Scene:
        if method == "soft":
            indices, scores = nmslab.soft_nms(tile.boxes, tile.scores, tau)
            return replace(tile.only(indices), scores=scores)
        return tile.only(nmslab.nms(tile.boxes, tile.scores, tau)) if method == "hard" else tile

    return list(map(kept, forest.tiles(split)))


@cache
def evaluated(split: str, method: str = "hard", tau: float = 0.5) -> Evaluation:
    """The evaluation of the tiles from `after_nms`, at an IoU of 0.5."""
    return evaluate_scenes(after_nms(split, method, tau))


@cache
def thresholds(split: str, miss_cost: int = 1, false_alarm_cost: int = 1) -> Sweep:
    """What every score threshold gives on a split, after hard NMS at 0.5."""
    return sweep(*scored_hits(after_nms(split)), miss_cost, false_alarm_cost)


def with_slips(question: Question, answer: Values, slips: Callable[[], Sequence[Slip]]) -> Question:
    """The question, with slips if the answer is wrong. They take long to compute."""
    given = answer.get(question.key, ...)
    if given is ... or matches(question.expected, given, question.decimals):
        return question
    return replace(question, slips=slips())


def measured(
    key: str,
    nudge: str,
    value_of: Callable[[OperatingPoint], float],
    choices: Sweep,
    threshold: float,
    answer: Values,
    slips: Sequence[Slip] = (),
) -> Question:
    """The question on a figure at the frozen threshold.

    The figure may come from the learner's own `score_threshold`. It is right if that is only
    rounded, and it loses no further points if that is wrong.
    """
    typed = as_number(answer.get("score_threshold"))
    expected = value_of(choices.at(threshold))
    own = None if typed is None else value_of(choices.at(typed))
    if own is None or own != own:  # precision is undefined where nothing is kept
        return Question(key, expected, nudge, slips)
    if matches(threshold, typed) and matches(own, answer.get(key)):
        expected = own
    # A threshold that keeps all or nothing would make the points too easy.
    is_plausible = typed is not None and 0.3 <= typed <= 0.8
    return Question(key, expected, nudge, slips, carried=own if is_plausible else None)
