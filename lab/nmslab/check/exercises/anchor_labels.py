"""Max-IoU assignment by hand."""

import nmslab
from nmslab.check.questions import Question, Questions, Slip
from nmslab.drawing.targets import label_name
from nmslab.scenes.training import four_anchors

A, B, C, D = map(label_name, nmslab.assign_anchors(*four_anchors(), 0.7, 0.3).tolist())
NUDGE = "Find this anchor's highest IoU, and place it against both thresholds."
WRONG_OBJECT = "the anchor is judged by the wrong object", "Only its highest IoU counts."
USED_UP = "an object is used up", "What another anchor has taken makes no difference to this one."
ONE_THRESHOLD = "one threshold does the work of two", "Compare the IoU with τ₊, and then with τ₋."
ANY_OVERLAP = "touching an object is taken to rule out background", "Compare the IoU with τ₋."

EXERCISE = Questions(
    id="anchor_labels",
    points=2,
    hints=(
        "Take one anchor at a time. What the others got does not matter.",
        "Only the larger of an anchor's two IoUs counts.",
        "Write that IoU as a decimal. Does it reach τ₊? If not, is it below τ₋?",
    ),
    questions=[
        Question("A", A, NUDGE, [Slip("G0", *WRONG_OBJECT), Slip("ignored", *WRONG_OBJECT)]),
        Question("B", B, NUDGE, [Slip("negative", *USED_UP), Slip("ignored", *USED_UP)]),
        Question("C", C, NUDGE, [Slip("negative", *ONE_THRESHOLD), Slip("G1", *ONE_THRESHOLD)]),
        Question("D", D, NUDGE, [Slip("ignored", *ANY_OVERLAP)]),
    ],
    moral="Two anchors learn the same object. The detector is being taught to say it twice.",
)
