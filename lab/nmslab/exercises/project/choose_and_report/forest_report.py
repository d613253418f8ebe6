"""The frozen detector's results on the test tiles."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from nmslab.check.questions import Question, Questions, Slip, Values
from nmslab.evaluation import Evaluation, evaluate_scenes
from nmslab.exercises.project.frozen import (
    CHOSEN_ON_TEST,
    after_nms,
    evaluated,
    measured,
    thresholds,
    with_slips,
)
from nmslab.exercises.shared.answer_rules import NEVER_FALLS, SHARE

ON_VALIDATION = (
    "this is measured on the validation tiles",
    "They made the choices, so they cannot judge them. Report on the test tiles.",
)


def ends(result: Evaluation) -> list[float]:
    interval = result.interval()
    return [interval.low, interval.high]


def ranking_slips(value_of: Callable[[Evaluation], Any], threshold: float) -> list[Slip]:
    """The slips for AP, or for its interval."""
    cut = [tile.only(tile.scores >= threshold) for tile in after_nms("test")]
    return [
        Slip(value_of(evaluated("validation")), *ON_VALIDATION, id="measured_on_validation"),
        Slip(
            value_of(evaluated("test", "soft")),
            "this is the result of soft-NMS",
            "It may look better on the test tiles, but they may not choose. Keep what you froze.",
            id="other_method",
        ),
        Slip(
            value_of(evaluated("test", "none")),
            "the boxes have not been through NMS",
            "`forest.tiles` gives raw boxes. Apply your frozen NMS first.",
            id="no_nms",
        ),
        Slip(
            value_of(evaluate_scenes(cut)),
            "the score threshold has cut the curve short",
            "It is for precision and recall only. AP needs all the boxes that NMS keeps.",
            id="curve_cut",
        ),
    ]


def questions(answer: Values) -> list[Question]:
    chosen, test = thresholds("validation").cheapest(), thresholds("test")
    threshold, hindsight = chosen.threshold, test.cheapest()

    def at_threshold(key: str, nudge: str) -> Question:
        value_of = attrgetter(key)
        slips = [
            Slip(value_of(hindsight), *CHOSEN_ON_TEST, id="chosen_on_test"),
            Slip(value_of(chosen), *ON_VALIDATION, id="measured_on_validation"),
        ]
        return measured(key, nudge, value_of, test, threshold, answer, slips)

    def of_ranking(key: str, value_of: Callable[[Evaluation], Any], nudge: str) -> Question:
        question = Question(key, value_of(evaluated("test")), nudge, decimals=3)
        return with_slips(question, answer, lambda: ranking_slips(value_of, threshold))

    return [
        Question(
            "score_threshold",
            threshold,
            "It is the cheapest threshold on the validation tiles, after your frozen NMS.",
            [Slip(hindsight.threshold, *CHOSEN_ON_TEST, id="chosen_on_test")],
            weight=2,
        ),
        at_threshold(
            "precision", "Of the test boxes that reach it, what share are true positives?"
        ),
        at_threshold("recall", "Of the test trees, what share have a kept true positive?"),
        of_ranking("ap", attrgetter("mean_ap"), "Evaluate all the test boxes that NMS keeps."),
        of_ranking("interval", ends, "Call `.interval()` on that evaluation, with no arguments."),
    ]


EXERCISE = Questions(
    id="forest_report",
    points=3,
    hints=(
        "Apply your frozen NMS to two splits. One gives the threshold, and one gives the results.",
        "`scored_hits` returns three things. `nmslab.best_threshold(*scored_hits(tiles))` passes "
        "all three on.",
        "Find the threshold first. Then sweep the test tiles, and read `.precision` and `.recall` "
        "at that threshold. Last, evaluate the test tiles once, for both AP and its interval.",
    ),
    questions=questions,
    rules={
        "precision": [SHARE],
        "recall": [SHARE],
        "ap": [SHARE],
        "interval": [SHARE, NEVER_FALLS],
    },
    moral="The test tiles chose nothing, so you may give these numbers to the customer.",
)
