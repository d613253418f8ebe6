"""`precision_recall`: the curve. The lesson hands it out with recall's denominator wrong."""

from typing import Any

from nmslab import drawing
from nmslab.check.cases import Case
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.contracts.chapter import PRECISION_RECALL
from nmslab.exercises.shared import hits
from nmslab.exercises.shared.ap_rules import CURVE_RULES
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY

GIVEN = """
def precision_recall(tp, order, n_gt):
    hits = np.cumsum(tp[order])
    seen = np.arange(1, len(order) + 1)
    precisions = hits / seen
    recalls = hits / len(order)
    return precisions, recalls
"""


def imitate(flaws: Flaws, tp: list[bool], order: list[int], n_gt: int) -> Any:
    """`precision_recall`, with flaws."""
    precisions, recalls = hits.imitate(flaws, tp, order, n_gt)
    if flaws & {"precision_instead", "precision_too"}:
        precisions = recalls
    if "precision_instead" in flaws:
        recalls = hits.imitate(flaws | {"by_detections"}, tp, order, n_gt)[1]
    return [recalls, precisions] if "swapped" in flaws else [precisions, recalls]


def draw(case: Case, result: Any) -> str:
    """A picture of the curve. It raises a ValueError if a point lies outside the chart."""
    points = list(zip(*result, strict=True))
    if not all(0 <= precision <= 1 and 0 <= recall <= 1 for precision, recall in points):
        raise ValueError("this is off the chart")
    return drawing.curve(*result)


EXERCISE = Function(
    contract=PRECISION_RECALL,
    points=4,
    given_code=GIVEN,
    cases=hits.CASES,
    rules=CURVE_RULES,
    imitate=imitate,
    mistakes=[
        *hits.RECALL_MISTAKES,
        Mistake(
            "precision_instead precision_too",
            "precision was changed, but it was already right",
            "Precision is the share of the detections so far that are true positives. "
            "The number of objects is not part of it.",
        ),
        Mistake(
            "swapped",
            "precisions and recalls are swapped",
            "The precisions come first, as in the function's name.",
        ),
        CRASHES_ON_EMPTY,
    ],
    narrate=hits.narrate,
    draw=draw,
    widget="widgets.Curve(scenes.from_hits(tp, order, n_gt), precision_recall=precision_recall)",
    hints=(
        "Say it in words. Precision is a share of what? Recall is a share of what?",
        "Does the function use every one of its arguments?",
        "Both count the true positives so far. One divides by a number that grows down the list. "
        "The other divides by a number that the detector cannot change.",
    ),
)
