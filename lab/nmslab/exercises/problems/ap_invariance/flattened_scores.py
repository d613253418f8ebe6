"""Scores from a non-decreasing transform that changes the AP of the six detections."""

from typing import Any

import numpy as np

from nmslab import all_point_ap, drawing, match_detections, precision_recall
from nmslab.check.exercise import Construction
from nmslab.check.verdict import Verdict, right, wrong
from nmslab.definitions.inputs import Scores, as_scores
from nmslab.scenes import box_name, six_detections

SIX = six_detections()  # listed by falling score


def outcome(scores: Scores) -> tuple[float, str, str]:
    """The AP under these scores, the rank in words, and the curve."""
    tp, order = match_detections(SIX.boxes, scores, SIX.gt_boxes)
    ranking = ", ".join(box_name(index) + (" (TP)" if tp[index] else "") for index in order)
    curve = drawing.curve(*precision_recall(tp, order, len(SIX.gt_boxes)))
    return all_point_ap(tp, order, len(SIX.gt_boxes)), ranking, curve


def test(answer: Any) -> Verdict:
    scores = as_scores(answer, len(SIX.boxes), "flattened_scores")
    before, _, old_curve = outcome(SIX.scores)
    after, ranking, new_curve = outcome(scores)
    pictures = (f"Before: AP {before:.4f}", old_curve), (f"Yours: AP {after:.4f}", new_curve)
    if len(rises := np.flatnonzero(scores[1:] > scores[:-1])):
        higher, lower = box_name(rises[0]), box_name(rises[0] + 1)
        return wrong(
            "no non-decreasing function gives these scores",
            f"{lower} scored less than {higher}, and now it scores more.",
            pictures=pictures,
            mistake="not_monotone",
        )
    if (scores[1:] < scores[:-1]).all():
        return wrong(
            "this function is strictly increasing on the six scores",
            "So by the claim, AP stays the same. What else may a non-decreasing function do?",
            pictures=pictures,
            mistake="still_strict",
        )
    if np.isclose(after, before):
        return wrong(
            "some scores are equal, but AP stays the same",
            f"The rank is {ranking}. The true positives are at the same places as before.",
            pictures=pictures,
            mistake="same_ap",
        )
    return right(
        f"AP moves from {before:.4f} to {after:.4f}",
        f"Equal scores are ranked by area, so the rank becomes {ranking}. "
        "This is why the claim needs the word 'strictly'.",
        "The same happens in real work, when scores are saved with too few digits. Many tools "
        "rank equal scores by their place in the file, so the order of the lines can change AP.",
        pictures=pictures,
    )


EXERCISE = Construction(
    id="flattened_scores",
    points=2,
    hints=(
        "A non-decreasing function may have a flat part. What does that do to two scores?",
        "When two scores are equal, the areas decide the rank.",
        "AP can change if a true positive and a false positive change places. In the table, find "
        "two neighbours that would change places if their scores were equal. Try it with `report`.",
    ),
    form="a list of six numbers, for A to F",
    test=test,
)
