"""Paired bootstrap intervals, over images, for the lead of the best NMS threshold."""

import numpy as np

from nmslab import envelope, match_detections, rank
from nmslab.check.questions import Question, Questions, Slip
from nmslab.definitions.inputs import Floats
from nmslab.exercises.problems.threshold_experiment.threshold_table import (
    HELD_OUT,
    MEAN_OF_IMAGES,
    RUNNER_UP,
    WINNER,
    ap_at,
    suppressed,
)
from nmslab.exercises.shared.answer_rules import NEVER_FALLS

# NumPy keeps RandomState's sequence the same in all versions, so these are the lesson's draws.
DRAWS = np.random.RandomState(0).randint(10, size=(500, 10))
COPIES = (DRAWS[..., None] == np.arange(len(HELD_OUT))).sum(axis=1)  # by draw and image


def resampled_aps(tau: float | None) -> Floats:
    """The pooled AP of all draws at once: a detection counts as often as its image is drawn."""
    images = suppressed(HELD_OUT, tau)
    order = rank(
        np.vstack([one.boxes for one in images]), np.hstack([one.scores for one in images])
    )
    tp = np.hstack([match_detections(one.boxes, one.scores, one.gt_boxes)[0] for one in images])
    copies = COPIES.repeat([len(one.boxes) for one in images], axis=1).T[order]
    hits = copies * tp[order, None]
    precisions = hits.cumsum(axis=0) / np.maximum(copies.cumsum(axis=0), 1)
    objects = COPIES @ [len(one.gt_boxes) for one in images]
    return (hits * envelope(precisions)).sum(axis=0) / objects


def middle(values: Floats, percent: float = 95) -> list[float]:
    return np.percentile(values, [50 - percent / 2, 50 + percent / 2]).tolist()


def questions_on(name: str, rival: float | None) -> list[Question]:
    """The interval of the winner's lead over a rival, and whether that lead is clear."""
    winner_aps = resampled_aps(WINNER)
    leads = winner_aps - resampled_aps(rival)
    own_leads = np.array([ap_at([one], WINNER) - ap_at([one], rival) for one in HELD_OUT])
    slips = [
        Slip(middle(own_leads[DRAWS].mean(axis=1)), *MEAN_OF_IMAGES, id="mean_of_images"),
        Slip(
            middle(-leads),
            "the difference has the wrong sign",
            "Take the winner's AP minus the other setting's AP.",
            id="sign_reversed",
        ),
        Slip(
            middle(leads, 90),
            "this is a 90% interval",
            "Leave out 2.5% at each end.",
            id="ninety_percent",
        ),
        Slip(
            middle(winner_aps),
            "this is an interval for the winner's AP",
            "For each draw, first subtract the other setting's AP. Then take the percentiles.",
            id="winner_only",
        ),
        Slip(
            middle(winner_aps - ap_at(HELD_OUT, rival)),
            "only the winner is measured on the draws",
            "Measure the other setting on each draw too, so that the comparison is paired.",
            id="unpaired",
        ),
    ]
    return [
        Question(
            f"over_{name}",
            middle(leads),
            "For each row of `draws`, pool those held-out images for both settings and subtract.",
            slips,
            decimals=3,
            weight=2,
        ),
        Question(
            f"clear_of_{name}",
            bool(middle(leads)[0] > 0),
            "A lead is clear only if the low end of its interval is above 0, not at or below it.",
        ),
    ]


EXERCISE = Questions(
    id="bootstrap_intervals",
    points=3,
    hints=(
        "You need the held-out outcomes of three settings: winner, runner-up and baseline.",
        "For one draw and one setting, `[outcomes[place] for place in draw]` is the list "
        "that `pooled_ap` needs.",
        "For each setting, make an array of 500 APs, one for each draw. In NumPy, `a - b` "
        "subtracts two arrays entry by entry. That gives the 500 leads.",
    ),
    questions=[*questions_on("baseline", None), *questions_on("runner_up", RUNNER_UP)],
    rules={"over_baseline": [NEVER_FALLS], "over_runner_up": [NEVER_FALLS]},
    moral="NMS clearly helps here. But these ten images cannot show that the winner is better "
    "than the runner-up, although the table seemed to say so.",
)
