"""An operating point, the whole curve's AP, and the AP of a list that was cut short."""

import nmslab
from nmslab.check.questions import Posed, Question, Questions, Slip
from nmslab.exercises.shared.answer_rules import SHARE, at_most

HITS, N_GT = [True, False, False, True, True, True], 5
KEPT = 4  # the number of detections that τ_s = 0.6 keeps
precisions, recalls = nmslab.precision_recall(HITS, range(len(HITS)), N_GT)
STRICT = "a score equal to τ_s is left out", "The threshold keeps scores of at least τ_s."
POINT = "a precision is given as AP", "That is one point of the curve. AP is an area."
UNFOUND = "objects that were never found are left out", "Recall counts all the objects."


def ap_of_first(count: int, n_gt: int = N_GT) -> float:
    """The AP of the top of the list."""
    return nmslab.all_point_ap(HITS[:count], range(count), n_gt)


GIVEN = (
    f"A detector looks for {N_GT} objects. It returns:\n"
    "0.9 TP, 0.8 FP, 0.7 FP,\n"
    "0.6 TP, 0.5 TP, 0.4 TP."
)

EXERCISE = Questions(
    id="point_or_curve",
    points=2,
    hints=(
        "Write the precision and the recall under each of the six detections.",
        "Recall rises only at a true positive, each time by 1 / (the number of objects).",
        "For each true positive, take the best precision there or further down. Add these up, and "
        "divide by the number of objects. After the cut, do the same with the shorter list.",
    ),
    questions=[
        Question(
            "precision",
            precisions[KEPT - 1],
            "Of the detections that pass the threshold, what share are true positives?",
            [Slip(precisions[KEPT - 2], *STRICT, id="strict")],
        ),
        Question(
            "recall",
            recalls[KEPT - 1],
            "Take the detections that pass the threshold. What share of the objects do they find?",
            [
                Slip(recalls[KEPT - 2], *STRICT, id="strict"),
                Slip(sum(HITS[:KEPT]) / sum(HITS), *UNFOUND, id="unfound"),
            ],
        ),
        Question(
            "ap",
            ap_of_first(len(HITS)),
            "Multiply each step in recall by the envelope's height there, and add up.",
            [
                Slip(precisions[-1], *POINT, id="point"),
                Slip(ap_of_first(len(HITS), sum(HITS)), *UNFOUND, id="unfound"),
                Slip(
                    precisions[HITS].sum() / N_GT,
                    "the envelope is missing",
                    "At each true positive, use the best precision there or further down.",
                    id="no_envelope",
                ),
            ],
        ),
        Question(
            "ap_after_cut",
            ap_of_first(KEPT),
            "Draw a new envelope from only the saved boxes. The objects stay the same.",
            [
                Slip(precisions[KEPT - 1], *POINT, id="point"),
                Slip(ap_of_first(KEPT, sum(HITS[:KEPT])), *UNFOUND, id="unfound"),
                Slip(
                    ap_of_first(len(HITS)),
                    "deleted boxes still count",
                    "The evaluation never sees them, so the curve ends early.",
                    id="not_cut",
                ),
            ],
        ),
    ],
    rules={
        "precision": [SHARE],
        "recall": [SHARE],
        "ap": [SHARE],
        "ap_after_cut": [SHARE, at_most("ap", "Cutting the end of a list cannot add area.")],
    },
    moral="One detector gave four different numbers. The cut alone removed half of its AP.",
    slides={
        "precision": Posed(
            GIVEN,
            "What is the precision at τ_s = 0.6?",
            "The threshold keeps scores of at least τ_s.",
        ),
        "recall": Posed(
            GIVEN,
            "What is the recall at τ_s = 0.6?",
            "Recall is the true positives with a score of at least τ_s, divided by all the "
            "objects.",
        ),
        "ap": Posed(
            GIVEN,
            "What is the all-point AP of the whole list?",
            "AP is the area under the envelope of the precision-recall curve.",
        ),
        "ap_after_cut": Posed(
            GIVEN,
            "What is the all-point AP if the boxes below 0.6 were never saved?",
            "AP comes from the saved boxes only, and recall still counts all the objects.",
        ),
    },
)
