"""The background's share of one batch's loss, first with γ and then with α too."""

from nmslab import focal_loss
from nmslab.check.questions import Question, Questions, Slip
from nmslab.exercises.shared.answer_rules import SHARE

OBJECTS, BACKGROUND = 10, 1000


def share(
    gamma: float, alpha: float, objects: int = OBJECTS, background: int = BACKGROUND
) -> float:
    theirs, its = focal_loss([0.2, 0.1], [1, 0], gamma, alpha) * (objects, background)
    return float(its / (theirs + its))


def question(key: str, gamma: float, alpha: float, nudge: str, *slips: Slip) -> Question:
    usual = [
        Slip(
            1 - share(gamma, alpha),
            "this is the objects' share",
            "Give the share of the background.",
            id="objects_share",
        ),
        Slip(
            share(gamma, alpha, 1, 1),
            "one example of each class is counted",
            "Multiply each loss by the number of examples that have it.",
            id="one_of_each",
        ),
    ]
    return Question(key, share(gamma, alpha), nudge, slips=[*usual, *slips])


EXERCISE = Questions(
    id="background_shares",
    points=3,
    hints=(
        "What is p_t for one of the objects, and for one background example?",
        "Compute the loss of one example of each class. Multiply it by the number of examples in "
        "that class.",
        "Divide the background's total by the sum of both totals. For the next line, multiply "
        "each total by its own (1 - p_t)², and for the last also by its own α_t.",
    ),
    questions=[
        question(
            "cross_entropy",
            0,
            0.5,
            "Each example has the loss -log p_t. For background, p_t is not p.",
            Slip(
                BACKGROUND / (OBJECTS + BACKGROUND),
                "this is a share of the examples, or p is used in place of p_t",
                "A background example with a low p is nearly right, so its loss is small.",
                id="share_of_examples",
            ),
        ),
        question(
            "with_gamma",
            2,
            0.5,
            "Multiply each of the two totals by its own focusing factor.",
            Slip(share(1, 0.5), "the factor is not squared", id="not_squared"),
        ),
        question(
            "with_gamma_and_alpha",
            2,
            0.25,
            "Multiply each total of the line before by its own α_t.",
            Slip(
                share(2, 0.75),
                "α goes to the wrong class",
                "α is the weight of the objects.",
                id="alpha_swapped",
            ),
            Slip(
                share(2, 0.5),
                "both classes are weighted by α",
                "Background gets 1 - α.",
                id="alpha_for_both",
            ),
        ),
    ],
    rules=dict.fromkeys(["cross_entropy", "with_gamma", "with_gamma_and_alpha"], [SHARE]),
    moral="γ lowers the share of the background very strongly. So the usual α gives some weight "
    "back to the background.",
)
