"""What an error of two pixels costs a small box and a large one."""

import nmslab
from nmslab.check.questions import Posed, Question, Questions, Slip
from nmslab.contracts.coco import THRESHOLDS
from nmslab.exercises.shared.answer_rules import COUNT, SHARE

ERROR = 2
SIDES = {"crown": 20, "car": 200}


def iou_after(side: int, right: int, down: int) -> float:
    """The IoU of a square and its moved copy."""
    return nmslab.compute_iou((0, 0, side, side), (right, down, side + right, side + down))


def about(name: str, side: int) -> list[Question]:
    iou = iou_after(side, ERROR, ERROR)
    passed = sum(iou >= threshold for threshold in THRESHOLDS)
    one_way = Slip(
        iou_after(side, ERROR, 0),
        "the box is moved in one direction only",
        "It is too far right, and also too low.",
        id="one_direction",
    )
    over_area = Slip(
        (1 - ERROR / side) ** 2,
        "the intersection is divided by one box's area",
        "IoU divides by the union of both boxes.",
        id="over_area",
    )
    failed = Slip(
        len(THRESHOLDS) - passed,
        "this counts the thresholds that the box fails",
        "A box is a true positive where its IoU is at least the threshold.",
        id="failed",
    )
    return [
        Question(
            f"{name}_iou",
            iou,
            "How large are the intersection and the union?",
            [one_way, over_area],
        ),
        Question(f"{name}_thresholds", passed, "List the ten thresholds, from 0.5 on.", [failed]),
    ]


GIVEN = (
    "A tree's crown is a square, 20 pixels wide.\n"
    f"A box has the right size, but it is {ERROR} pixels too far right and {ERROR} "
    "pixels too low."
)

EXERCISE = Questions(
    id="two_pixels",
    points=2,
    hints=(
        "Put the object's top-left corner at (0, 0), and write down both boxes.",
        "The intersection is a square too. The union is both areas, minus the intersection.",
        "Go up through 0.5, 0.55, 0.6 and so on. Count until a threshold is above the IoU.",
    ),
    questions=[question for name, side in SIDES.items() for question in about(name, side)],
    rules={f"{name}_iou": [SHARE] for name in SIDES}
    | {f"{name}_thresholds": [COUNT] for name in SIDES},
    slides={
        "crown_iou": Posed(
            GIVEN,
            "What is the IoU of the box and the crown?",
            "IoU is the intersection over the union. A shift shortens the intersection along "
            "its own axis.",
        ),
        "crown_thresholds": Posed(
            GIVEN,
            "At how many of COCO's thresholds 0.5, 0.55, ..., 0.95 is the box a true positive?",
            "A box is a true positive where its IoU is at least the threshold.",
        ),
    },
)
