"""What NMS does to the AP and to the true positives of the validation tiles."""

import numpy as np

from nmslab.check.questions import Question, Questions, Slip
from nmslab.evaluation import evaluate_scenes, scored_hits
from nmslab.exercises.project.frozen import after_nms
from nmslab.exercises.shared.answer_rules import COUNT, SHARE
from nmslab.scenes import Scene

SHOWN = 2  # the tile that the lesson looks at
RAW, KEPT = after_nms("validation", "none"), after_nms("validation")
ONE_TILE = "this is for one tile only", "Put all the validation tiles into one list."


def ap(key: str, tiles: list[Scene], others: list[Scene], nudge: str) -> Question:
    each = [evaluate_scenes([tile]).mean_ap for tile in tiles]
    slips = [
        Slip(
            float(np.mean(each)),
            "this is the mean of each tile's AP",
            "AP comes from one ranking of the boxes of all the tiles together.",
            id="mean_of_tiles",
        ),
        Slip(each[SHOWN], *ONE_TILE, id="one_tile"),
        other_side(evaluate_scenes(others).mean_ap),
    ]
    return Question(key, evaluate_scenes(tiles).mean_ap, nudge, slips)


def true_positives(key: str, tiles: list[Scene], others: list[Scene]) -> Question:
    _, tp, _ = scored_hits(tiles)
    slips = [
        Slip(
            len(tp), "this counts every box", "Count only the flags that are true.", id="all_boxes"
        ),
        Slip(int(scored_hits([tiles[SHOWN]])[1].sum()), *ONE_TILE, id="one_tile"),
        other_side(int(scored_hits(others)[1].sum())),
    ]
    return Question(key, int(tp.sum()), "Add up the `tp` flags of all the tiles.", slips)


def other_side(value: float) -> Slip:
    why = "`tile.only(...)` returns a new tile, and leaves the old one as it is."
    return Slip(value, "before and after are mixed up", why, id="other_side")


EXERCISE = Questions(
    id="nms_on_forest",
    points=3,
    hints=(
        "You need two lists of tiles: the validation tiles as they are, and the same after NMS.",
        "The cell above made `kept` from one `tile`. Do the same for each tile, in a loop.",
        "Give each whole list to `evaluate_scenes` once, and to `scored_hits` once. The sum of an "
        "array of true and false counts the true ones.",
    ),
    questions=[
        ap("ap_before", RAW, KEPT, "Evaluate the tiles as they are, with all their boxes."),
        ap("ap_after", KEPT, RAW, "Run NMS at 0.5 on each tile alone, with no score threshold."),
        true_positives("tp_before", RAW, KEPT),
        true_positives("tp_after", KEPT, RAW),
    ],
    rules={"ap_before": [SHARE], "ap_after": [SHARE], "tp_before": [COUNT], "tp_after": [COUNT]},
    moral="NMS loses a few true positives, and yet AP is three times as high.",
)
