"""Any real dtype gives the right answer; anything else gets an error that names the cause."""

from fractions import Fraction
from math import inf, nan

import numpy as np
import pytest

import nmslab
from nmslab import scenes

FIVE = scenes.five_boxes()
SQUARE = (0, 0, 10, 10)
DTYPES = sorted({np.dtype(code).name for code in np.typecodes["AllInteger"] + "efdg"}) + ["object"]
RECORD = {"image_id": 0, "cls": 0, "box": SQUARE, "score": 1}


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_gives_the_same_answers_and_is_left_unchanged(dtype):
    # Areas of up to 1,600 overflow 8 bits, and a score of 0 stays 0 when an unsigned is negated.
    boxes, scores = (4 * FIVE.boxes).astype(dtype), np.array([60, 90, 0, 85, 90], dtype)
    boxes.flags.writeable = scores.flags.writeable = False
    assert nmslab.box_area(boxes).tolist() == [400, 1600, 1600, 1600, 1024]
    assert nmslab.compute_iou(boxes[1], boxes[2]) == 0
    assert nmslab.nms(boxes, scores).tolist() == [1, 3, 0, 2]
    assert nmslab.soft_nms(boxes, scores)[1] == pytest.approx([90, 85, 60, 32.4, 0])
    assert nmslab.score_filter(scores, 85).tolist() == [1, 3, 4]
    assert nmslab.match_detections(boxes, scores, boxes[4:])[0].tolist() == [0, 1, 0, 0, 0]
    assert nmslab.all_point_ap(np.array([1, 0], dtype), np.array([1, 0], dtype), 1) == 0.5


def test_a_float16_area_does_not_overflow():
    assert nmslab.box_area(np.float16([0, 0, 640, 480])) == 640 * 480


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_an_iou_of_three_tenths_reaches_the_threshold_03(dtype):
    assert nmslab.nms([SQUARE, (0, 0, 3, 10)], [2, 1], dtype(0.3)).tolist() == [0]


def test_fractions_are_numbers():
    assert nmslab.compute_iou((0, 0, Fraction(1, 2), 1), (0, 0, 1, 1)) == 0.5


def test_scores_too_close_for_float64_keep_their_order():
    assert nmslab.nms([SQUARE] * 2, np.int64([2**60, 2**60 + 1])).tolist() == [1]


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("threshold", [0.95, np.float64(0.95)])
def test_a_score_of_095_passes_the_threshold_095(dtype, threshold):
    assert nmslab.score_filter(dtype([0.94, 0.95]), threshold).tolist() == [1]


@pytest.mark.parametrize(
    "call",
    [
        lambda boxes: nmslab.iou_matrix([SQUARE], boxes),
        lambda boxes: nmslab.nms(boxes, [2, 1]),
        lambda boxes: nmslab.soft_nms(boxes, [2, 1]),
        lambda boxes: nmslab.match_detections(boxes, [2, 1], [SQUARE]),
        lambda boxes: nmslab.match_detections([SQUARE], [1], boxes),
        scenes.Scene.of,
    ],
)
@pytest.mark.parametrize(
    ("boxes", "message"),
    [
        ([SQUARE, (50, 50, 10, 10)], r"row 1 .* \(x, y, w, h\)"),
        ([SQUARE, (0, 0, nan, 1)], "row 1 .* NaN"),
        ([SQUARE, (0, 0, inf, 1)], "row 1 .* infinite"),
        ([SQUARE, (0, 0, 1e200, 1e200)], "row 1 .* enormous"),
        ([SQUARE, (0, 0, 10**400, 1)], "enormous"),
        ([SQUARE, (0, 0, 1)], "row 1 has length 3"),
        ([SQUARE, (0, 0, None, 1)], "real numbers"),
        ([("0", "0", "1", "1")] * 2, "real numbers"),
        (np.ones((2, 4), complex), "real numbers"),
        (None, "real numbers"),
        (SQUARE, "single box"),
        (np.ones((2, 5)), "scores or classes"),
        (np.ones((4, 2)), "transposed"),
        (np.ones((1, 2, 4)), r"shape \(1, 2, 4\)"),
    ],
)
def test_bad_boxes(call, boxes, message):
    with pytest.raises(ValueError, match=message):
        call(boxes)


@pytest.mark.parametrize("function", [nmslab.rank, nmslab.nms, nmslab.soft_nms])
@pytest.mark.parametrize(
    ("scores", "message"),
    [
        ([1], "one entry per box"),
        ([[1], [2]], r"shape \(2, 1\)"),
        ([1, nan], "row 1 is nan"),
        ([-inf, 1], "row 0 is -inf"),
        (["high", "low"], "real numbers"),
    ],
)
def test_bad_scores(function, scores, message):
    with pytest.raises(ValueError, match=message):
        function([SQUARE] * 2, scores)


@pytest.mark.parametrize(
    "call",
    [
        lambda threshold: nmslab.nms([], [], threshold),
        lambda threshold: nmslab.soft_nms([], [], threshold),
        lambda threshold: nmslab.match_detections([], [], [], threshold),
        lambda threshold: nmslab.mean_ap([], [], threshold),
    ],
)
@pytest.mark.parametrize(
    ("threshold", "message"),
    [(50, "pass 0.5"), (-0.1, "between 0 and 1"), (nan, "one number"), ([0.5], "one number")],
)
def test_bad_thresholds(call, threshold, message):
    with pytest.raises(ValueError, match=message):
        call(threshold)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (nmslab.compute_iou, ([SQUARE], SQUARE), r"not \(4,\)"),
        (nmslab.box_area, ([[SQUARE, (5, 5, 1, 1)]],), "row 0, 1"),
        (nmslab.score_filter, ([1], nan), "score_threshold"),
        (nmslab.soft_nms, ([], [], 0.5, None), "score_drop"),
        (nmslab.all_point_ap, ([0.9], [0], 1), "Are these scores"),
        (nmslab.all_point_ap, ([1, 0], [0], 1), "one entry per"),
        (nmslab.all_point_ap, ([1, 0], [0, 0], 1), "each index"),
        (nmslab.all_point_ap, ([2, 0, 1], [True, False, True], 2), "swapped"),
        (nmslab.all_point_ap, ([1, 0], [True, False], 2), "swapped"),
        (nmslab.all_point_ap, ([1, 1], [0, 1], 1), "matched twice"),
        (nmslab.all_point_ap, ([0], [0], -1), "n_gt"),
        (nmslab.all_point_ap, ([0], [0], 1.5), "n_gt"),
        (nmslab.mean_ap, ([RECORD, {"box": SQUARE}], []), "dets row 1 .* 'score'"),
        (nmslab.mean_ap, ([], [RECORD, SQUARE]), "gts row 1"),
        (nmslab.mean_ap, ([], [{**RECORD, "box": (5, 5, 1, 1)}]), "gts row 0 .* inverted"),
    ],
)
def test_other_refusals(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)


@pytest.mark.parametrize(
    ("classes", "message"), [([0], "one entry per box"), ([0, nan], "classes row 1 is nan")]
)
def test_bad_classes(classes, message):
    with pytest.raises(ValueError, match=message):
        nmslab.nms([SQUARE] * 2, [2, 1], classes=classes)


@pytest.mark.parametrize("points", [0, 1, 10.5])
def test_bad_number_of_recall_points(points):
    with pytest.raises(ValueError, match="points"):
        nmslab.mean_ap([RECORD], [RECORD], points=points)
