"""Two slides on what AP leaves open: which error to fix, and where to cut the scores."""

from nmslab import scenes
from nmslab.demo.slide import Slide, Step, projected
from nmslab.widgets import CheapestThreshold, ErrorCosts


def error_slide() -> Slide:
    """The most common error is not the dearest."""
    return Slide(
        "Which error to fix",
        "Here are a detector's errors on 80 images. You may fix one type. Which gains most AP?",
        projected(ErrorCosts, scenes.street("kestrel", seed=4)),
        shows="counts list",
        choices=["Background", "Localisation", "Misses"],
        steps=[
            Step(
                "Localisation. A loose box is often confident, and it loses an object too.",
                {"costs": True},
            ),
            Step(
                "Demand IoU 0.75 for a hit, and loose boxes cost more than all the rest together.",
                {"match_threshold": 0.75},
                "list match",
            ),
        ],
        takeaway="Rank errors by the AP that they cost, not by how often they occur.",
    )


def threshold_slide() -> Slide:
    """The cheapest threshold follows the costs, and AP does not."""
    return Slide(
        "The cheapest threshold",
        "Put this detector on a forklift, where a miss costs ten false alarms. What changes?",
        projected(CheapestThreshold, scenes.street("owl", seed=1, only="person")),
        shows="curve area point score",
        choices=["The threshold rises", "The threshold falls", "AP falls"],
        steps=[
            Step("The cheapest threshold falls from 0.66 to 0.13.", {"miss_cost": 10}),
            Step(
                "Make false alarms dear instead, and it climbs to 0.76. AP has not moved.",
                {"miss_cost": 1, "false_alarm_cost": 5},
            ),
        ],
        takeaway="AP grades the detector. Only your costs can choose its threshold.",
    )
