"""What the rule changes. The lesson's facts cell checks these answers by real training.

Training depends on a machine's rounding, so a gain is right to within 0.05.
"""

from nmslab.check.questions import Question, Questions, Slip


def gain(key: str, expected: float, with_nms: float) -> Question:
    slips = [
        Slip(with_nms, "this is an AP, not a gain", "Subtract the AP without NMS.", id="no_gain"),
        Slip(-expected, "the subtraction is turned round", "With, minus without.", id="negated"),
    ]
    nudge = "Choose this rule with cross-entropy and seed 0, and read both APs at the last step."
    return Question(key, expected, nudge, slips, decimals=1)


EXERCISE = Questions(
    id="rule_results",
    points=2,
    hints=(
        "Each head that you choose gets a row in the table, with both of its APs.",
        "For the last two entries, compare the column `with NMS`. Check on a second seed.",
        "You need at least four rows: one-to-many with cross-entropy, and one-to-one with each "
        "loss.",
    ),
    questions=[
        gain("gain_one_to_many", 0.26, 0.60),
        gain("gain_one_to_one", 0.05, 0.52),
        Question(
            "best_with_nms",
            "one-to-many",
            "Write the name of a rule. Which has the higher AP once NMS has run?",
            [
                Slip(
                    "one-to-one",
                    "needing NMS less is taken for being better",
                    "Which column of the table does the question ask about?",
                    id="without_nms",
                )
            ],
        ),
        Question(
            "worst_loss",
            "hard negatives",
            "Write the name on one of the three buttons. Have you tried each with one-to-one?",
        ),
    ],
    moral=(
        "One-to-one needs NMS far less, but here one-to-many with NMS is still the best. Mining "
        "fails with one-to-one. Its hardest negatives look almost the same as the positives, and "
        "there are three for each, so no score gets much above 1 in 4."
    ),
)
