"""The scene on assignment."""

from nmslab.demo.slide import Slide, Step, projected
from nmslab.widgets import AnchorGrid, AssignmentRules


def assignment_slide() -> Slide:
    """Flooding and starving on a grid of anchors."""
    return Slide(
        "Who learns which object?",
        "Each dot is a square anchor. At IoU 0.5 only G0 is taught. Will a lower bar mend that?",
        projected(AnchorGrid),
        shows="counts",
        choices=["Yes, for free", "Yes, at a price", "No"],
        steps=[
            Step(
                "At 0.19 the small object is taught at last. G0 is flooded, with 21 anchors.",
                {"positive_threshold": 0.19, "negative_threshold": 0.19},
                "counts list",
            ),
            Step(
                "Drop the anchors, and take the points near each centre: 9, 4 and 6 positives.",
                shows="counts list",
                widget=projected(AssignmentRules, "points"),
            ),
        ],
        takeaway="Many positives for one object teach duplicates. That is why we need NMS.",
    )
