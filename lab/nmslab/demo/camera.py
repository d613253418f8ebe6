"""The scene on the lecturer's own camera."""

from nmslab.demo.slide import Slide, Step, projected
from nmslab.widgets import Camera


def camera_slide() -> Slide:
    """The slide. Its words count no boxes, so they hold for the stored photo and for any face."""
    return Slide(
        "Your own face",
        "A phone's face detector sees one face. How many boxes does its network give it?",
        projected(Camera, score_threshold=1, nms_threshold=1),
        shows="side",
        choices=["Exactly one", "A pile", "One for each pixel"],
        steps=[
            Step(
                "A pile. The network answers at 896 anchors, and many of them report this face.",
                {"score_threshold": 0.3},
                "counts score",
            ),
            Step(
                "NMS keeps one box of each pile. What if two heads come close together?",
                {"nms_threshold": 0.3},
                "counts nms score",
            ),
        ],
        takeaway="The one box that your phone shows is made after the network, by code like ours.",
    )
