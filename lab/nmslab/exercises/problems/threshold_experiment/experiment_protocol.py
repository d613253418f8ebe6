"""The decisions to make before comparing NMS thresholds."""

from nmslab.check.questions import Question, Questions, Slip


def choice(key: str, expected: str, title: str, **why_not: str) -> Question:
    """The question on one field of the protocol, with a reason against each wrong choice."""
    slips = [Slip(value, title, why, id=key) for value, why in why_not.items()]
    return Question(key, expected, "Give one of the table's choices, in quotes.", slips)


EXERCISE = Questions(
    id="experiment_protocol",
    points=2,
    hints=(
        "If two runs differ in AP, you want only one possible cause.",
        "A winner is partly good and partly lucky. Which images had no part in choosing it?",
        "Two things are independent if removing one cannot change what happens to the other. "
        "Ask that of two boxes, of two neighbouring objects, and of two images.",
    ),
    questions=[
        choice(
            "varied",
            "nms",
            "the matching threshold is confused with the NMS threshold",
            matching="That changes how boxes are judged, not which boxes the system returns.",
            both="If the measure changes between runs, you cannot compare their APs.",
        ),
        choice(
            "raw_boxes",
            "same",
            "more than one thing changes between runs",
            fresh="A difference in AP could then come from the input as well as from τ.",
        ),
        choice(
            "baseline",
            "no nms",
            "the baseline suppresses boxes too",
            **{
                "tau 0": "Every IoU is at least 0, so τ = 0 leaves one box in each image.",
                "tau 0.5": "That is one of the three values. What should all three be better than?",
            },
        ),
        choice(
            "choose_on",
            "tuning",
            "the held-out images help to choose",
            held_out="'Held out' means kept apart. These images must have no part in the choice.",
            all="Then no images are left to judge the choice.",
        ),
        choice(
            "report_on",
            "held_out",
            "the winner is judged by images that chose it",
            tuning="It won there partly by luck, so that AP is often too high.",
            all="Half of those images chose the winner, so it often looks too good on them.",
        ),
        choice(
            "unit",
            "image",
            "parts of one image are counted as independent",
            box="Boxes suppress each other and compete for the same object.",
            object="One object's box can suppress its neighbour's.",
        ),
        choice(
            "comparison",
            "paired",
            "the settings are compared on different samples",
            unpaired="One setting may then get easier images, which hides the effect of τ.",
        ),
    ],
    moral="Only τ changes, and every setting gets the same images. The images that choose the "
    "winner do not measure it. So the comparison is fair, whichever τ wins.",
)
