"""Pipeline B: there are many detections, but none can be seen."""

from nmslab.check.questions import Question, Slip
from nmslab.exercises.shared.diagnoses import diagnosis

EXERCISE = diagnosis(
    "diagnosis_of_b",
    Question(
        "coordinates_stay_below",
        1,
        "Find the largest coordinate in the list of detections, and round it up.",
        [
            Slip(
                128,
                "that is the image's width",
                "Read the detections' own numbers.",
                id="image_width",
            )
        ],
    ),
    "rescale",
    {
        "decode": "Each box has its corners in order, and in the right proportions.",
        "cut": "There are as many detections as in the healthy pipeline.",
        "resize": "The detector finds as many patches as the healthy one, with the same scores.",
        "match": "A lower matching threshold does not help: the boxes touch no parcel.",
    },
    (
        "Where in the picture are the labels of the detections? Read the list below the picture.",
        "Compare the first box in the list with the healthy pipeline's first box.",
        "Divide each healthy coordinate by the one from B. Where have you seen the results before?",
    ),
    "The boxes stayed in fractions of the image, so all of them lie inside its first pixel.",
)
