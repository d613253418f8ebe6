"""The worked examples, the edge cases of each definition, and the chapter's errata."""

from math import isnan

import numpy as np
import pytest
from pytest import approx

import nmslab
from nmslab import scenes

FIVE, SIX = scenes.five_boxes(), scenes.six_detections()
SQUARE = (0, 0, 10, 10)
APS = [nmslab.all_point_ap, nmslab.eleven_point_ap, nmslab.hundred_one_point_ap]


def matched(scene):
    tp, order = nmslab.match_detections(scene.boxes, scene.scores, scene.gt_boxes)
    return tp, order, len(scene.gt_boxes)


def test_five_boxes_areas_and_rank():
    assert nmslab.box_area(FIVE.boxes).tolist() == [25, 100, 100, 100, 64]
    assert nmslab.rank(FIVE.boxes, FIVE.scores).tolist() == [1, 4, 3, 0, 2]


def test_five_boxes_overlaps():
    pairs = {"BE": 16 / 25, "BD": 8 / 17, "BA": 1 / 4, "DA": 9 / 116, "DE": 49 / 115, "AE": 16 / 73}
    box = dict(zip("ABCDE", FIVE.boxes, strict=True))
    assert {a + b: nmslab.compute_iou(box[a], box[b]) for a, b in pairs} == pairs


@pytest.mark.parametrize(
    ("threshold", "keep"),
    [(0, [1]), (0.25, [1, 2]), (0.3, [1, 0, 2]), (0.5, [1, 3, 0, 2]), (0.7, [1, 4, 3, 0, 2])],
)
def test_five_boxes_nms(threshold, keep):
    assert nmslab.nms(FIVE.boxes, FIVE.scores, threshold).tolist() == keep


def test_five_boxes_soft_nms_takes_b_first_and_decays_only_e():
    keep, scores = nmslab.soft_nms(FIVE.boxes, FIVE.scores)
    assert keep.tolist() == [1, 3, 0, 2, 4]
    assert scores == approx([0.9, 0.85, 0.6, 0.5, 0.324])


def test_six_detections_curve_and_ap():
    tp, order, n_gt = matched(SIX)
    assert tp.tolist() == [True, False, True, False, True, False]
    precisions, recalls = nmslab.precision_recall(tp, order, n_gt)
    assert precisions == approx([1, 1 / 2, 2 / 3, 1 / 2, 3 / 5, 1 / 2])
    assert recalls == approx([1 / 3, 1 / 3, 2 / 3, 2 / 3, 1, 1])
    assert nmslab.envelope(precisions) == approx([1, 2 / 3, 2 / 3, 3 / 5, 3 / 5, 1 / 2])
    assert nmslab.all_point_ap(tp, order, n_gt) == approx(34 / 45)
    assert nmslab.eleven_point_ap(tp, order, n_gt) == approx(42 / 55)
    assert nmslab.all_point_ap(tp, order, 6) == approx(17 / 45)


def test_six_detections_hold_one_duplicate_which_costs_ap_unlike_the_last_false_alarm():
    keep = nmslab.nms(SIX.boxes, SIX.scores)
    assert keep.tolist() == [0, 2, 3, 4, 5]
    assert nmslab.all_point_ap(*matched(SIX.only(keep))) == approx(11 / 12)
    assert nmslab.all_point_ap(*matched(SIX.only(range(5)))) == approx(34 / 45)


@pytest.mark.parametrize(("threshold", "precision"), [(0.6, 1 / 2), (0.95, 1)])
def test_six_detections_operating_points(threshold, precision):
    tp, _, _ = matched(SIX.only(nmslab.score_filter(SIX.scores, threshold)))
    assert tp.mean() == precision


def test_two_images_rank_together():
    aps, mean = nmslab.mean_ap(*scenes.records(scenes.two_images()))
    assert aps == approx({0: 5 / 6, 1: 1 / 2})
    assert mean == approx(2 / 3)
    for image in scenes.two_images():
        assert nmslab.mean_ap(*scenes.records([image]))[0][0] == 1


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (SQUARE, (10, 0, 20, 10), 0),
        (SQUARE, (20, 20, 30, 30), 0),
        (SQUARE, (5, 5, 5, 5), 0),
        ((5, 5, 5, 5), (5, 5, 5, 5), 1),
        ((5, 0, 5, 9), (5, 0, 5, 9), 1),
        ((5, 0, 5, 9), (5, 0, 5, 8), 0),
        ((1000, 1000, 1000, 1000), (1000.005, 1000, 1000.005, 1000), 0),
        ((0, 0, 1e-9, 1e-9), (0, 0, 2e-9, 1e-9), 0.5),
    ],
)
def test_iou_of_touching_empty_and_tiny_boxes(a, b, expected):
    assert nmslab.compute_iou(a, b) == nmslab.compute_iou(b, a) == expected


def test_area_keeps_the_leading_shape():
    assert nmslab.box_area(SQUARE) == 100
    assert nmslab.box_area(np.tile(SQUARE, (2, 3, 1))).tolist() == [[100] * 3] * 2


def test_an_iou_tie_goes_to_the_first_ground_truth_box():
    scene = scenes.Scene.of([(2, 0, 12, 10), (0, 0, 8, 10)], [0.9, 0.8], [SQUARE, (4, 0, 14, 10)])
    assert nmslab.all_point_ap(*matched(scene)) == 1 / 2
    assert nmslab.mean_ap(*scenes.records([scene]))[1] == 1 / 2


def test_a_higher_threshold_can_keep_fewer_boxes():
    boxes = [(0, 0, 10, 4), SQUARE, (0, 0, 5, 10), (5, 0, 10, 10)]
    assert [len(nmslab.nms(boxes, [0.9, 0.8, 0.7, 0.6], t)) for t in (0.3, 0.5, 0.7)] == [3, 2, 4]


def test_of_identical_detections_the_first_is_kept():
    assert nmslab.nms([SQUARE] * 3, [0.5] * 3).tolist() == [0]


def test_soft_nms_drops_only_a_decayed_score_below_the_floor():
    boxes = [SQUARE, (0, 0, 5, 10), (50, 50, 60, 60)]
    assert nmslab.soft_nms(boxes, [1, 0.5, 0.01], score_drop=0.25)[0].tolist() == [0, 1, 2]
    assert nmslab.soft_nms(boxes, [1, 0.5, 0.01], score_drop=0.26)[0].tolist() == [0, 2]


@pytest.mark.parametrize("found", range(1, 11))
def test_a_recall_of_so_many_tenths_reaches_its_point(found):
    ranked = [True] * found, range(found), 10
    assert nmslab.eleven_point_ap(*ranked) == approx((found + 1) / 11)
    assert nmslab.hundred_one_point_ap(*ranked) == approx((10 * found + 1) / 101)


def test_empty_in_empty_out():
    for indices in (nmslab.nms([], []), nmslab.soft_nms([], [])[0], nmslab.score_filter([], 0)):
        assert indices.shape == (0,) and indices.dtype.kind == "i"
    assert nmslab.iou_matrix([], [SQUARE]).shape == (0, 1)
    assert nmslab.match_detections([SQUARE], [1], [])[0].tolist() == [False]


@pytest.mark.parametrize("ap", APS)
def test_ap_is_zero_without_detections_and_undefined_without_truth(ap):
    assert ap([], [], 3) == 0
    assert isnan(ap([False], [0], 0))


def test_map_counts_a_class_without_detections_but_not_one_without_truth():
    scene = scenes.Scene.of([SQUARE] * 2, [1, 1], [SQUARE] * 2, ["cat", "ghost"], ["cat", "dog"])
    dets, gts = scenes.records([scene])
    assert nmslab.mean_ap(dets, gts) == ({"cat": 1, "dog": 0}, 0.5)
    assert isnan(nmslab.mean_ap(dets, [])[1])
