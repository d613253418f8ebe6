"""The library against the oracle, on a grid so small that ties and exact thresholds abound."""

from fractions import Fraction
from random import Random

import oracle
import pytest
from pytest import approx

import nmslab

THRESHOLDS = [Fraction(text) for text in ("0", "0.1", "0.25", "0.3", "1/3", "0.5", "0.7", "1")]
ROUNDS = range(150)


@pytest.fixture(params=range(3))
def random(request):
    return Random(request.param)


def some_boxes(random, most=9):
    def box():
        x, y = random.randint(-1, 2), random.randint(-1, 1)
        return x, y, x + random.randint(0, 5), y + random.randint(0, 4)

    return [box() for _ in range(random.randint(0, most))]


def some_detections(random):
    boxes = some_boxes(random)
    return boxes, [random.randint(-2, 3) for _ in boxes]


def test_iou(random):
    for _ in ROUNDS:
        rows, columns = some_boxes(random), some_boxes(random)
        expected = [[float(oracle.iou(a, b)) for b in columns] for a in rows]
        assert nmslab.iou_matrix(rows, columns).tolist() == expected


def test_nms(random):
    for _ in ROUNDS:
        (boxes, scores), threshold = some_detections(random), random.choice(THRESHOLDS)
        for classes in (None, random.choices("ab", k=len(boxes))):
            keep = nmslab.nms(boxes, scores, float(threshold), classes=classes)
            assert keep.tolist() == oracle.nms(boxes, scores, threshold, classes)


def test_soft_nms(random):
    for _ in ROUNDS:
        boxes, threshold = some_boxes(random), random.choice(THRESHOLDS)
        # Scores tie exactly or not at all, so that no order hangs on rounding.
        scores = random.choices([Fraction(random.random()) for _ in range(20)], k=len(boxes))
        floor = Fraction(random.random() / 3)
        for classes in (None, random.choices("ab", k=len(boxes))):
            keep, final = nmslab.soft_nms(boxes, scores, threshold, floor, classes=classes)
            expected_keep, expected = oracle.soft_nms(boxes, scores, threshold, floor, classes)
            assert keep.tolist() == expected_keep
            assert final.tolist() == approx(expected)


def test_matching(random):
    for _ in ROUNDS:
        (boxes, scores), truth = some_detections(random), some_boxes(random, 5)
        threshold = random.choice(THRESHOLDS)
        taken, order = nmslab.matched_truth(boxes, scores, truth, float(threshold))
        assert taken.tolist() == oracle.matches(boxes, scores, truth, threshold)
        assert order.tolist() == oracle.rank(boxes, scores)


def test_curve_and_ap(random):
    for _ in ROUNDS:
        tp = random.choices([True, False], k=random.randint(0, 20))
        order, n_gt = random.sample(range(len(tp)), len(tp)), sum(tp) + random.randint(0, 3) or 1
        hits = [tp[index] for index in order]
        curve = zip(*nmslab.precision_recall(tp, order, n_gt), strict=True)
        assert list(curve) == [(float(p), float(r)) for p, r in oracle.curve(hits, n_gt)]
        for points, ap in [
            (None, nmslab.all_point_ap),
            (11, nmslab.eleven_point_ap),
            (101, nmslab.hundred_one_point_ap),
        ]:
            assert ap(tp, order, n_gt) == approx(oracle.average_precision(hits, n_gt, points))


def test_mean_ap_which_only_the_order_of_scores_affects(random):
    def record(box, **more):
        return {"image_id": random.randint(0, 1), "cls": random.choice("ab"), "box": box, **more}

    for _ in ROUNDS:
        dets = [record(box, score=random.randint(-2, 3)) for box in some_boxes(random, 16)]
        gts = [record(box) for box in [(0, 0, 3, 3), *some_boxes(random)]]
        threshold, points = random.choice(THRESHOLDS), random.choice([None, 11])
        expected = oracle.class_aps(dets, gts, threshold, points)
        for scored in (dets, [{**det, "score": 10.0 ** det["score"]} for det in dets]):
            aps, mean = nmslab.mean_ap(scored, gts, float(threshold), points=points)
            assert aps == approx(expected)
            assert mean == approx(sum(expected.values()) / len(expected))
