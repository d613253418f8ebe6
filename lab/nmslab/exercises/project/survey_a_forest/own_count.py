"""The count of the whole image, at the threshold that the learner's own costs choose."""

from collections.abc import Callable
from functools import cache
from typing import Any

from nmslab.check.questions import Question, Slip, Values
from nmslab.definitions.inputs import Flags, Scores
from nmslab.definitions.operating import OperatingPoint
from nmslab.evaluation import scored_hits, sweep
from nmslab.exercises.project.frozen import measured, thresholds
from nmslab.exercises.shared.answer_rules import COUNT
from nmslab.exercises.shared.personal import Personal
from nmslab.forest import survey
from nmslab.forest.personal import own_costs


@cache
def surveyed() -> tuple[Scores, Flags, int]:
    return scored_hits([survey.run()])


def costs_in_words(student: Any) -> str:
    return "A false negative costs {}, and a false positive costs {}.".format(*own_costs(student))


def questions(answer: Values, student: Any = ...) -> list[Question]:
    costs = own_costs(student)
    chosen, choices = thresholds("validation", *costs).cheapest(), sweep(*surveyed(), *costs)
    threshold = chosen.threshold
    point = choices.at(threshold)

    def counted(
        key: str, value_of: Callable[[OperatingPoint], int], nudge: str, *slips: Slip
    ) -> Question:
        unmoved = Slip(
            value_of(chosen),
            "this is measured on the validation tiles",
            "They only choose the threshold. Count in `surveyed`.",
            id="measured_on_validation",
        )
        return measured(key, nudge, value_of, choices, threshold, answer, [unmoved, *slips])

    return [
        Question(
            "score_threshold",
            threshold,
            "It is the cheapest threshold on the validation tiles after NMS, at your own costs.",
            [
                Slip(
                    choices.cheapest().threshold,
                    "the threshold is chosen on the surveyed image",
                    "A real survey has no labels to choose with. The validation tiles choose.",
                    id="chosen_on_test",
                ),
                Slip(
                    thresholds("validation", *costs[::-1]).cheapest().threshold,
                    "the two costs are swapped",
                    "`best_threshold` takes the cost of a false negative first.",
                    id="swapped",
                ),
                Slip(
                    thresholds("validation").cheapest().threshold,
                    "this is the threshold for equal costs",
                    "Pass your own two costs to `best_threshold`.",
                    id="unpriced",
                ),
            ],
            decimals=3,
        ),
        counted(
            "count",
            lambda point: point.hits + point.false_alarms,
            "How many boxes of `surveyed` reach the threshold?",
            Slip(
                point.hits,
                "only the true positives are counted",
                "A survey cannot tell them from the false positives. It counts every kept box.",
                id="true_positives_only",
            ),
            Slip(
                point.hits + point.misses,
                "this is the number of labelled trees",
                "The count is what the detector says.",
                id="ground_truth",
            ),
        ),
        counted(
            "cost",
            lambda point: round(point.cost),
            "Multiply the false negatives and the false positives by their costs, and add.",
            Slip(
                costs[1] * point.misses + costs[0] * point.false_alarms,
                "the two costs are swapped",
                "The first cost is that of a false negative.",
                id="swapped",
            ),
            Slip(
                point.misses + point.false_alarms,
                "the errors are counted, but not priced",
                "Pass your two costs to `sweep` too.",
                id="errors_unpriced",
            ),
        ),
    ]


EXERCISE = Personal(
    id="own_count",
    points=3,
    hints=(
        "The validation tiles choose the threshold. The surveyed image only gets counted.",
        "`nmslab.best_threshold(scores, tp, n_gt, miss_cost, false_alarm_cost)` takes your costs, "
        "and `evaluation.sweep` takes the same five arguments.",
        "Choose with `scored_hits(validation)`. Then sweep `scored_hits([surveyed])`, and take the "
        "point at your threshold. Its `.hits` and `.false_alarms` are all counted as trees.",
    ),
    questions=questions,
    picked=costs_in_words,
    rules={"count": [COUNT], "cost": [COUNT]},
    moral="A customer with other costs gets another count from the same photo. So give the "
    "threshold with the count.",
)
