"""What the loss changes. The lesson's facts cell checks these answers by real training."""

from nmslab.check.questions import Question, Questions, Slip

EXERCISE = Questions(
    id="loss_results",
    points=1,
    hints=(
        "Press each loss with each seed. The table then has nine rows.",
        "The number `top score here` follows the colours of the map.",
        "For one seed, compare the best `with NMS` to the second best. Do that for each seed.",
    ),
    questions=[
        Question(
            "lowest_scores",
            "focal loss",
            "Write the name on one of the three buttons. Which map has the darkest peaks?",
        ),
        Question(
            "clear_winner",
            False,
            "Does one loss lead by so much on every seed?",
            [
                Slip(
                    True,
                    "a small lead is taken for a clear one",
                    "How large is the lead on each seed, and how much does the seed alone change?",
                    id="small_lead",
                )
            ],
        ),
    ],
    moral=(
        "Focal loss hardly pushes a point that is fairly right, so its scores stay far from 1. "
        "AP reads only their order. Here the seed changes AP as much as the loss does, but we "
        "tested only a mild imbalance, on a backbone that was trained already."
    ),
)
