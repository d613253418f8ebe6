"""What each ingredient does. The lesson's facts cell checks these answers by real training.

Training depends on a machine's rounding, so a number is right to within 0.05.
"""

from nmslab.check.questions import Question, Questions, Slip


def measured(name: str, without_nms: float, with_nms: float, top_score: float) -> Question:
    slips = [
        Slip(
            [with_nms, top_score],
            "this is the AP with NMS",
            "NMS would hide the damage. The table asks how well the head does alone.",
            id="with_nms",
        ),
        Slip(
            [top_score, without_nms],
            "the two numbers are swapped",
            "Write the AP first, and then the top score.",
            id="swapped",
        ),
    ]
    nudge = f"Press **{name}**, and read `AP without NMS` and then `top score`."
    return Question(name, [without_nms, top_score], nudge, slips, decimals=1)


EXERCISE = Questions(
    id="ingredient_table",
    points=4,
    hints=(
        "Each button under **Head** trains one head. Its numbers stand beside the photo.",
        "Does the picture say that your function differs from the reference? Then remove it from "
        "the call, and measure again.",
        "AP reads only the order of the boxes. Compare both APs of each head with those of "
        "**first**.",
    ),
    synonyms={"no neighbors": "no neighbours"},
    questions=[
        measured("no one-to-one", 0.29, 0.57, 0.96),
        measured("no scores", 0.33, 0.54, 0.12),
        measured("no neighbours", 0.34, 0.60, 0.48),
        Question(
            "same_order",
            "no neighbours",
            "Write the name on one of the last three buttons. If the order is the same, what must "
            "be true of both APs?",
        ),
    ],
    moral=(
        "Each ingredient is needed, for its own reason. Without one-to-one, the head is sure "
        "of every duplicate. Without scores, it cannot guess which box of a pile is the positive, "
        "so it gives them all a low score. Without neighbours, it knows only a box's own score, "
        "and so it has no reason to change the order."
    ),
)
