"""The scale and the padding of one photo, and where one point of the square lies in the photo."""

from nmslab.check.questions import Posed, Question, Questions, Slip
from nmslab.faces.decoding import SIDE, scale_and_padding, undo_letterbox

SIZE, POINT = (640, 360), (40, 50)
SCALE, (_, TOP) = scale_and_padding(SIZE)
X, Y = undo_letterbox([POINT * 2], SIZE)[0, :2]

GIVEN = (
    f"A photo is {SIZE[0]} wide and {SIZE[1]} high.\n"
    f"It is letterboxed into a square of side {SIDE}."
)
UNDO = "First the padding of that axis is taken off. Then the rest is divided by the scale."

EXERCISE = Questions(
    id="letterbox_by_hand",
    points=2,
    hints=(
        f"The longer side must become {SIDE} pixels. The same scale then shrinks the shorter side.",
        "How high is the shrunk photo? What is left of the square is shared by two bars.",
        "The photo was first shrunk, and then moved down. Undo the last step first.",
    ),
    questions=[
        Question(
            "scale",
            SCALE,
            "By what do you multiply the photo's width, so that it just fits the square?",
            [
                Slip(
                    1 / SCALE,
                    "the scale is upside down",
                    "The photo becomes smaller, so the scale is below 1.",
                    id="upside_down",
                ),
                Slip(
                    SIDE / SIZE[1],
                    "the scale comes from the shorter side",
                    "Would the longer side then still fit into the square?",
                    id="shorter_side",
                ),
            ],
        ),
        Question(
            "top_padding",
            TOP,
            "Count in pixels of the square. How high is the shrunk photo?",
            [
                Slip(
                    2 * TOP,
                    "this is both bars together",
                    "The photo lies in the middle of the square.",
                    id="both_bars",
                ),
                Slip(
                    TOP / SCALE,
                    "this is in pixels of the photo",
                    "The bars are added after the photo has been shrunk.",
                    id="photo_pixels",
                ),
            ],
        ),
        Question(
            "x",
            X,
            "Is there a bar to the left of this photo?",
            [
                Slip(
                    (POINT[0] - TOP) / SCALE,
                    "the padding is taken off x too",
                    "A wide photo has bars only above and below it.",
                    id="both_axes",
                )
            ],
        ),
        Question(
            "y",
            Y,
            "How far is the point below the top edge of the shrunk photo?",
            [
                Slip(
                    POINT[1] / SCALE,
                    "the padding is not taken off",
                    "The photo does not start at the top of the square.",
                    id="no_padding",
                ),
                Slip(
                    POINT[1] / SCALE - TOP,
                    "the padding is taken off after scaling",
                    "The padding is in pixels of the square. Which step came last?",
                    id="wrong_order",
                ),
            ],
        ),
    ],
    moral="Undo the steps in the opposite order: first the padding, and then the scale.",
    slides={
        "scale": Posed(
            GIVEN,
            "By which scale are the photo's sides multiplied?",
            "The scale is the square's side, divided by the photo's longer side.",
        ),
        "top_padding": Posed(
            GIVEN,
            "How high is the top bar, in pixels of the square?",
            "Each bar is half of what the shrunk photo leaves free in the square.",
        ),
        "x": Posed(GIVEN, f"The point {POINT} is in the square. What is its x in the photo?", UNDO),
        "y": Posed(GIVEN, f"The point {POINT} is in the square. What is its y in the photo?", UNDO),
    },
)
