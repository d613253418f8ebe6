"""The type of one false positive, among two cars and a van.

No mistake changes every type, so each type is paired with one mistake that changes it.
"""

from functools import partial

from nmslab.definitions.errors import BACKGROUND_IOU, best_ious, error_type
from nmslab.definitions.inputs import Boxes
from nmslab.drawing.pictures import fitted, truth_marks
from nmslab.drawing.stage import Mark
from nmslab.drills.boxes import (
    CORNERS,
    box_with,
    corners,
    first_suitable,
    in_a_row,
    iou_working,
    require_apart,
    slip,
)
from nmslab.drills.problem import Problem, Skill, Step
from nmslab.exercises.practice.error_types.error_type import EXERCISE, imitate
from nmslab.scenes.personal import THRESHOLD, StableRandom
from nmslab.text.numbers import number

TINY, ON_THE_LIMIT = (0.03, 0.08), (BACKGROUND_IOU, BACKGROUND_IOU)
POOR, GOOD, APART = (0.15, 0.45), (0.53, 0.7), (0, 0.45)
# For each type: A's IoU with one car, with the other car and with the van; and the mistake.
CASES = {
    "localisation": (POOR, TINY, GOOD, "class_first"),
    "classification": (GOOD, TINY, GOOD, "duplicate_second"),
    "duplicate": (GOOD, POOR, POOR, "first_object"),
    "background": (TINY, TINY, ON_THE_LIMIT, "strict_background"),
    "both": (TINY, TINY, POOR, "own_background"),
}
RULES = {
    "localisation": f"{BACKGROUND_IOU} ≤ own ≤ {THRESHOLD}",
    "classification": f"other ≥ {THRESHOLD}",
    "duplicate": f"own ≥ {THRESHOLD}",
    "background": f"own ≤ {BACKGROUND_IOU} and other ≤ {BACKGROUND_IOU}",
    "both": "anything else",
}
FIRST_RULE = f"Two rules can be true at once. The first decides, in this order: {', '.join(RULES)}."
BY_HAND = {
    "class_first": {"why": FIRST_RULE},
    "duplicate_second": {"why": FIRST_RULE},
    "strict_background": {"title": f"an IoU of exactly {BACKGROUND_IOU} is not called background"},
}
CLASSES = "car", "car", "car", "van"  # the classes of A, and of G0 to G2


def generate(rng: StableRandom) -> Problem:
    return first_suitable(partial(attempt, rng.pick(list(CASES))), rng)


def attempt(kind: str, rng: StableRandom) -> Problem:
    with_car, with_other_car, with_van, mistake = CASES[kind]
    box = rng.box_at(0, 0)
    van = box_with(rng, (box, with_van))
    car = box_with(rng, (box, with_car), (van, APART))
    other_car = box_with(rng, (box, with_other_car), (van, APART), (car, (0, 0.1)))
    boxes = in_a_row(rng, [box, *rng.shuffled([car, other_car]), van])
    found, *truth = boxes.tolist()
    case = found, truth[:2], truth[2:]
    answer = error_type(*case, THRESHOLD)
    wrong = slip(
        EXERCISE,
        mistake,
        lambda made: imitate(made, *case, THRESHOLD, BACKGROUND_IOU),
        **BY_HAND.get(mistake, {}),
    )
    require_apart(answer, [wrong])
    marks = [Mark(boxes[0], 0, "A"), *truth_marks(boxes[1:])]
    rows = [["box", "corners", "class"]]
    for mark, one, label in zip(marks, boxes, CLASSES, strict=True):
        mark.kind = label
        rows.append([mark.name, corners(one), label])
    return Problem(
        question=[
            "The detection A is a false positive. G0 to G2 are the ground truth, and better "
            "detections have already taken both cars. What is the error type of A?",
            f"Use τ_IoU = {THRESHOLD}, and {BACKGROUND_IOU} as the limit for background. {CORNERS}",
        ],
        table=rows,
        picture=fitted(marks, "a false positive, two cars and a van"),
        choices=list(CASES),
        answer=answer,
        slips=[wrong],
        steps=steps(boxes, answer),
    )


def steps(boxes: Boxes, answer: str) -> list[Step]:
    own, other = (number(value, 2) for value in best_ious(boxes[0], boxes[1:3], boxes[3:]))
    ious = [f"IoU(A, G{at}) = {iou_working(boxes[0], box)}." for at, box in enumerate(boxes[1:])]
    earlier = list(RULES)[: list(RULES).index(answer)]
    failed = "".join(f"It is not `{name}`, which needs {RULES[name]}. " for name in earlier)
    return [
        Step(f"{ious[0]} {ious[1]} So the best IoU with A's own class is own = {own}."),
        Step(f"{ious[2]} So the best IoU with another class is other = {other}."),
        Step(
            f"Try the rules in order, and stop at the first that is true. {failed}"
            f"The rule for `{answer}` is “{RULES[answer]}”, so that is the type."
        ),
    ]


SKILL = Skill("error_type", "Error types", "3-practice/03_error_types", 4, generate)
