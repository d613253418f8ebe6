"""Max-IoU assignment by hand."""

from typing import Any

import nmslab
from nmslab.check.questions import Posed, Question, Questions, Slip
from nmslab.check.typed_values import as_number
from nmslab.drawing.targets import label_name
from nmslab.scenes.training import four_anchors
from nmslab.training.label_assignment import IGNORED, NEGATIVE

LABELS = nmslab.assign_anchors(*four_anchors(), 0.7, 0.3).tolist()
NUDGE = (
    "Find this anchor's highest IoU, and compare it with both thresholds. "
    'Answer "G0", "G1", "ignored" or "negative".'
)
WRONG_OBJECT = (
    "the anchor is judged by the wrong object",
    "Only its highest IoU counts.",
    "wrong_object",
)
USED_UP = (
    "an object is given to only one anchor",
    "The label of one anchor does not depend on the other anchors.",
    "used_up",
)
ONE_THRESHOLD = (
    "only one of the two thresholds is used",
    "Compare the IoU with τ₊, and then with τ₋.",
    "one_threshold",
)
ANY_OVERLAP = (
    "an anchor with a very small overlap is not called negative",
    "Compare the IoU with τ₋.",
    "any_overlap",
)
SLIPS = {
    "A": {0: WRONG_OBJECT, IGNORED: WRONG_OBJECT},
    "B": {NEGATIVE: USED_UP, IGNORED: USED_UP},
    "C": {NEGATIVE: ONE_THRESHOLD, 1: ONE_THRESHOLD},
    "D": {IGNORED: ANY_OVERLAP},
}
UNNAMED = Slip(
    "positive", "a positive needs its object", 'Answer "G0" or "G1" for a positive.', id="no_object"
)


def questions(answer: dict[str, Any]) -> list[Question]:
    """A question for each anchor. A label may be a word, or its number in the rule's table."""
    asked = []
    for (anchor, known), label in zip(SLIPS.items(), LABELS, strict=True):
        spell = label_name if as_number(answer.get(anchor)) is None else int
        slips = [Slip(spell(wrong), *reason) for wrong, reason in known.items()]
        asked.append(Question(anchor, spell(label), NUDGE, [*slips, UNNAMED]))
    return asked


GIVEN = (
    "τ₊ = 0.7 and τ₋ = 0.3. The anchors' IoUs are:\n"
    "A: 3/7 with G0, 3/4 with G1\n"
    "B: 1/4 with G0, 10/11 with G1\n"
    "C: 1/9 with G0, 8/13 with G1\n"
    "D: 0 with G0, 4/17 with G1"
)
BEST = "Each anchor takes the object of its own highest IoU, if that is at least τ₊."
BAND = "A highest IoU below τ₋ makes a negative. Between τ₋ and τ₊, the anchor is ignored."

EXERCISE = Questions(
    id="anchor_labels",
    points=2,
    hints=(
        "Take one anchor at a time. The labels of the others do not matter.",
        "Only the larger of an anchor's two IoUs counts.",
        "Write that IoU as a decimal. Does it reach τ₊? If not, is it below τ₋?",
    ),
    questions=questions,
    moral="Each anchor decides alone. This is different from matching, where an object is used "
    "only once.",
    slides={
        "A": Posed(GIVEN, "Which label does anchor A get: G0, G1, ignored or negative?", BEST),
        "B": Posed(GIVEN, "Which label does anchor B get: G0, G1, ignored or negative?", BEST),
        "C": Posed(GIVEN, "Which label does anchor C get: G0, G1, ignored or negative?", BAND),
        "D": Posed(GIVEN, "Which label does anchor D get: G0, G1, ignored or negative?", BAND),
    },
)
