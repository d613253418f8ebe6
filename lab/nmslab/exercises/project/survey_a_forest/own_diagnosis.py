"""The fault in the learner's own survey, and the evidence for it."""

from functools import cache
from typing import Any

from nmslab.check.questions import Question, Slip, Values
from nmslab.evaluation import scored_hits, sweep
from nmslab.exercises.shared.personal import Personal
from nmslab.forest import survey
from nmslab.forest.personal import FAULTS, broken_survey, own_fault

SCORE_THRESHOLD = 0.5
SYMPTOMS = {
    "no overlap": "trees would be lost along a few straight lines inside the image",
    "last tiles": "wide strips on the right and at the bottom would have no box at all",
    "colours": "nearly every tree would be lost, in every tile, and boxes would lie on shadows",
    "half size": "boxes would be lost in every tile, most of all the small ones",
    "swapped": "the top-left tile would be right, and other tiles' boxes would move as a group",
    "cut boxes": "the extra boxes would each have one edge on a seam",
    "border": "boxes would be lost at the outer edges of the image, and nowhere else",
    "no nms": "no box would be lost, and trees inside the overlaps would have two or more",
}


@cache
def counts(fault: str | None) -> tuple[int, int]:
    """The true and the false positives of a broken pipeline, or of the healthy one."""
    point = sweep(*scored_hits([broken_survey(fault) if fault else survey.run()])).at(
        SCORE_THRESHOLD
    )
    return point.hits, point.false_alarms


def change(key: str, yours: int, healthy: int) -> Question:
    slips = [
        Slip(
            healthy - yours,
            "the subtraction is the wrong way round",
            "Take yours minus the healthy one's. A loss is negative.",
            id="sign_reversed",
        ),
        Slip(
            yours,
            "this is your pipeline's own number, not the change",
            "Subtract the healthy pipeline's number from it.",
            id="not_subtracted",
        ),
    ]
    nudge = f"Read this number for both pipelines, with the score threshold at {SCORE_THRESHOLD}."
    return Question(key, yours - healthy, nudge, slips)


def questions(answer: Values, student: Any = ...) -> list[Question]:
    fault = own_fault(student)
    keys = "true_positives", "false_positives"
    slips = [
        Slip(
            other,
            f'the evidence does not fit "{other}"',
            f"With that fault, {SYMPTOMS[other]}. Is that what you see?",
            id=f"blames_{other.replace(' ', '_')}",
        )
        for other in FAULTS
        if other != fault
    ]
    return [
        *map(change, keys, counts(fault), counts(None)),
        Question(
            "fault", fault, "Give one of the table's eight names, in quotes.", slips, weight=4
        ),
    ]


EXERCISE = Personal(
    id="own_diagnosis",
    points=3,
    hints=(
        'Press "difference". Does your pipeline lose boxes, add boxes, or both?',
        "Where are the differences: on white lines, between them, at the image's border, in one "
        "part of the image, or everywhere?",
        "A fault in what the detector sees changes every tile. A fault in tiling or merging "
        "follows the tiles' edges, or leaves some tile untouched. Cross out the faults that do "
        "not fit.",
    ),
    questions=questions,
    picked=lambda student: (
        f'With the fault "{own_fault(student)}", {SYMPTOMS[own_fault(student)]}.'
    ),
    is_secret=True,
    synonyms={"colors": "colours"},
    moral="The pipeline raised no error. You found the fault from where its boxes were wrong.",
)
