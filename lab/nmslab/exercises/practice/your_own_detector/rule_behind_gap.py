"""Which one rule explains why another tool's AP on the sample signs differs from the course's."""

from nmslab.check.questions import Question, Questions, Slip

NUDGE = "Give the name of one switch. Move only that switch, and read the AP of the signs."
LOWERS = "stricter thresholds cannot raise AP", "They never find more objects, at any rank."
TOO_SMALL = "that rule changes the signs' AP much less", "Try it, and watch the last decimals."
BOTH_RAISE = "that rule raises AP, but by another amount", "Compare all four decimals."

EXERCISE = Questions(
    id="rule_behind_gap",
    points=2,
    hints=(
        "Is the tool's number above the course's or below it? By a little, or by a lot?",
        "Put each switch back before you try the next, so that the gap has one cause.",
        "Write down the signs' AP for every position of every switch. One switch has three.",
    ),
    questions=[
        Question(
            "tool_1",
            "pixels",
            NUDGE,
            [Slip("difficult", *BOTH_RAISE, id="both_raise"), Slip("iou", *LOWERS, id="lowers")],
        ),
        Question("tool_2", "iou", NUDGE, [Slip("ties", *TOO_SMALL, id="too_small")]),
        Question(
            "tool_3",
            "points",
            NUDGE,
            [Slip("ties", *TOO_SMALL, id="too_small"), Slip("iou", *LOWERS, id="lowers")],
        ),
        Question(
            "tool_4",
            "difficult",
            NUDGE,
            [Slip("pixels", *BOTH_RAISE, id="both_raise"), Slip("iou", *LOWERS, id="lowers")],
        ),
    ],
    moral="One detector got four numbers, and no tool is wrong. Always give an AP with its rules.",
)
