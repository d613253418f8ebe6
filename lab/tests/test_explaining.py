"""Curves, error types, thresholds, intervals, bridges and worst images."""

import warnings
from dataclasses import fields, replace
from fractions import Fraction
from itertools import product
from math import inf
from pathlib import Path

import numpy as np
import pytest
from data_sets import realistic, table, tie_heavy

import nmslab
from nmslab import widgets
from nmslab.definitions.precision import area_under
from nmslab.evaluation import (
    CONVENTIONS,
    ERROR_TYPES,
    Convention,
    Evaluation,
    best_threshold,
    error_types,
    evaluate_scenes,
)
from nmslab.evaluation.explain.bootstrap import Recount
from nmslab.evaluation.explain.bridge import RULES, bridges
from nmslab.scenes import Scene, six_detections

COCO_FILES = Path(__file__).parents[3] / "shared" / "data" / "coco_val2014_100"
SIX = six_detections()


def judged(columns, convention="coco"):
    truth, found = map(table, columns)
    difficult = np.arange(len(truth)) % 7 == 3
    return Evaluation(truth.but(difficult=difficult), found, CONVENTIONS[convention])


def untied(found):
    return found.but(scores=found.scores + np.arange(len(found)) * 1e-9)


def test_the_six_detections():
    result = evaluate_scenes([SIX])
    types = ["hit", "duplicate", "hit", "background", "hit", "background"]
    assert error_types(SIX) == (types, [])
    assert result.errors().costs["duplicate"] == pytest.approx(11 / 12 - 34 / 45)
    assert result.curve(0).precisions == pytest.approx([1, 1 / 2, 2 / 3, 1 / 2, 3 / 5, 1 / 2])
    assert result.best_threshold(5, 1).threshold == 0.7
    assert result.best_threshold(1, 1).threshold == 0.95
    assert "duplicate" in repr(result.errors())


def types_by_loops(scene):
    """The rules as the manual words them."""
    ious, taken = nmslab.iou_matrix(scene.boxes, scene.gt_boxes), {}
    for cls in set(scene.classes):
        own, objects = np.flatnonzero(scene.classes == cls), np.flatnonzero(scene.gt_classes == cls)
        took, _ = nmslab.matched_truth(scene.boxes[own], scene.scores[own], scene.gt_boxes[objects])
        taken |= {row: objects[at] for row, at in zip(own, took, strict=True) if at >= 0}
    types, accounted = [], set(taken.values())
    for row, cls in enumerate(scene.classes):
        same, other = ious[row] * (scene.gt_classes == cls), ious[row] * (scene.gt_classes != cls)
        if row in taken:
            types.append("hit")
        elif not len(same):
            types.append("background")
        elif 0.1 <= same.max() <= 0.5:
            types.append("localisation")
            accounted.add(same.argmax())
        elif other.max() >= 0.5:
            types.append("classification")
            accounted.add(other.argmax())
        elif any(same[used] >= 0.5 for used in taken.values()):
            types.append("duplicate")
        else:
            types.append("background" if ious[row].max() <= 0.1 else "both")
    return types, sorted(set(range(len(scene.gt_boxes))) - accounted)


def test_error_types_follow_the_rules_on_every_boundary():
    rng, seen = np.random.default_rng(0), set()

    def boxes(count):
        corners = rng.integers(0, 3, (count, 2))
        return np.hstack([corners, corners + rng.choice([0, 1, 2, 2, 4, 5], (count, 2))])

    for found, objects in rng.integers(0, (14, 6), (400, 2)):
        labels = rng.choice(["a", "b"], found), rng.choice(["a", "b"], objects)
        scene = Scene.of(boxes(found), rng.integers(0, 3, found), boxes(objects), *labels)
        assert error_types(scene) == types_by_loops(scene)
        seen |= set(error_types(scene)[0])
    assert seen == {*ERROR_TYPES[:-1], "hit"}


def tide_run(truth, found):
    """tidecv's counts and costs, in the order of ERROR_TYPES."""
    from tidecv import TIDE, Data
    from tidecv.errors import main_errors as kinds

    def rows(boxes):
        xywh = np.hstack([boxes.xyxy[:, :2], boxes.xyxy[:, 2:] - boxes.xyxy[:, :2]])
        return zip(boxes.image_ids.tolist(), boxes.classes.tolist(), xywh.tolist(), strict=True)

    objects, detections = Data("truth"), Data("found")
    for row, crowd in zip(rows(truth), truth.crowd, strict=True):
        (objects.add_ignore_region if crowd else objects.add_ground_truth)(*row)
    for (image, cls, box), score in zip(rows(found), found.scores.tolist(), strict=True):
        objects.add_image(image, str(image))
        detections.add_detection(image, cls, score, box)
    run = TIDE().evaluate(objects, detections, mode=TIDE.BOX)
    names = "Box", "Class", "Duplicate", "Background", "Other", "Missed"
    order, costs = [getattr(kinds, f"{name}Error") for name in names], run.fix_main_errors()
    return [len(run.error_dict[kind]) for kind in order], [costs[kind] / 100 for kind in order]


def assert_agrees_with_tidecv(truth, found):
    errors = Evaluation(truth, found, replace(CONVENTIONS["coco"], grid="exact")).errors()
    counts, costs = tide_run(truth, found)
    assert list(errors.counts.values()) == counts
    assert list(errors.costs.values()) == pytest.approx(costs, abs=1e-9)


def test_errors_agree_with_tidecv():
    truth, found = map(table, realistic(images=60, classes=4, per_image=15))
    assert_agrees_with_tidecv(truth.but(crowd=None), untied(found))


@pytest.mark.skipif(not COCO_FILES.exists(), reason="needs COCO's sample files")
def test_errors_agree_with_tidecv_on_coco():
    """Without what the manual lists as differences: crowds, tied scores and unfound classes."""
    read = nmslab.evaluate(*sorted(COCO_FILES.glob("instances*.json")))
    classes = read.numbering.classes[read.averages.ap[0, 0] > 0]
    truth = read.truth.only(np.isin(read.truth.classes, classes) & ~read.truth.crowd)
    found = read.found.only(np.isin(read.found.classes, classes))
    assert_agrees_with_tidecv(truth, untied(found))


@pytest.mark.parametrize("convention", ["voc", "voc11", "course"])
def test_a_curve_encloses_its_ap(convention):
    result = judged(realistic(images=30, classes=3, per_image=20), convention)
    for label, ap in zip((1, 2, 3), result.class_aps, strict=True):
        curve, points = result.curve(label), result.convention.recall_points
        assert area_under(curve.precisions, curve.recalls, points) == pytest.approx(ap)


def test_best_threshold_is_the_highest_of_the_cheapest():
    rng = np.random.default_rng(0)
    for count in rng.integers(0, 12, 400):
        scores, tp = rng.integers(-2, 4, count) / 4, rng.random(count) < 0.5
        n_gt = int(tp.sum() + rng.integers(3))
        miss, alarm = (Fraction(int(tenths), 10) for tenths in rng.integers(0, 4, 2))
        cost, threshold = min(
            (miss * int(n_gt - tp[scores >= t].sum()) + alarm * int((~tp)[scores >= t].sum()), -t)
            for t in [inf, *scores]
        )
        point = best_threshold(scores, tp, n_gt, float(miss), float(alarm))
        assert (point.threshold, point.cost) == (-threshold, pytest.approx(float(cost)))


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_a_resample_equals_evaluating_the_copied_images(convention):
    result = judged(realistic(images=25, classes=6, per_image=30), convention)
    result = Evaluation(
        result.truth.but(crowd=np.arange(len(result.truth)) % 9 == 0),
        untied(result.found),
        result.convention,
    )
    draw = np.random.default_rng(1).integers(25, size=25)

    def copied(boxes):
        rows = [np.flatnonzero(boxes.image_ids == result.numbering.images[at]) for at in draw]
        ids = np.repeat(np.arange(25), list(map(len, rows)))
        return boxes.only(np.concatenate(rows)).but(image_ids=ids)

    again = Evaluation(copied(result.truth), copied(result.found), result.convention)
    assert Recount(result).mean_ap(np.bincount(draw, minlength=25)) == pytest.approx(again.mean_ap)


def test_the_interval_is_seeded_and_holds_the_map_of_rare_classes():
    result = judged(realistic(images=300, classes=300, per_image=40), "course")
    interval = result.interval()
    assert interval.low < result.mean_ap < interval.high
    assert interval == result.interval() != result.interval(seed=1)


def test_one_image_cannot_be_resampled_into_anything_else():
    interval = evaluate_scenes([SIX]).interval()
    assert interval.low == interval.high == pytest.approx(34 / 45)


def test_a_bridge_ends_exactly_on_the_other_number():
    assert {"name", *RULES} == {field.name for field in fields(Convention)}
    for seed, source, target in product(range(3), CONVENTIONS, CONVENTIONS):
        bridge = judged(tie_heavy(seed), source).bridge(target)
        assert bridge.end == judged(tie_heavy(seed), target).mean_ap
        assert bridge.start + sum(step.change for step in bridge.steps) == pytest.approx(bridge.end)


def test_a_bridge_blames_the_right_rule():
    result = evaluate_scenes([Scene.of([(0, 0, 4, 2)], [1], [(0, 0, 4, 5)])])
    assert [(s.rule, s.change) for s in result.bridge("voc").steps if s.change] == [("pixels", 1)]


def test_worst_images_add_up_to_the_operating_point_and_open_in_the_workbench():
    result = judged(realistic(images=30, classes=3, per_image=20))
    worst = result.worst_images(30, miss_cost=3)
    costs = [image.cost for image in worst]
    assert costs == sorted(costs, reverse=True)
    assert sum(costs) == result.best_threshold(3).cost
    scene = result.scene(worst[0].image)
    assert len(scene.gt_boxes) == worst[0].hits + worst[0].misses
    widgets.Workbench(scene, nms_threshold=1).close()


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda result: result.curve("cat"), "No box has the class 'cat'"),
        (lambda result: result.errors(iou=0.75), "iou=0.75"),
        (lambda result: result.scene(9), "No image has the id or name 9"),
        (lambda result: result.best_threshold(-1), "miss_cost"),
        (lambda result: result.best_threshold(1, inf), "false_alarm_cost"),
        (lambda result: result.interval(95), "such as 0.95"),
        (lambda result: result.bridge("kitti"), "not one of"),
    ],
)
def test_a_bad_question_names_its_cause(ask, cause):
    with pytest.raises(ValueError, match=cause):
        ask(evaluate_scenes([SIX]))


def test_a_cap_that_a_perfect_detector_would_exceed_gives_a_warning():
    boxes = [(20 * at, 0, 20 * at + 10, 10) for at in range(300)]
    truth = nmslab.BoxTable(boxes, [0] * 300, [0] * 300)
    found = truth.but(scores=np.linspace(0, 1, 300))
    with pytest.warns(UserWarning, match="best 100 .* has 300 objects"):
        assert nmslab.evaluate(truth, found).mean_ap == pytest.approx(34 / 101)
    with warnings.catch_warnings(action="error"):
        assert nmslab.evaluate(truth, found, max_detections=300).mean_ap == 1
        assert nmslab.evaluate(truth.only(np.arange(200, 300)), found).mean_ap == 1


def test_two_rare_classes_that_are_swapped_in_a_long_list_are_named():
    truth = table(realistic(images=2000, per_image=1)[0])
    found = truth.but(scores=np.linspace(0, 1, len(truth)))
    assert nmslab.evaluate(truth, found).likely_cause is None
    swapped = np.where(found.classes >= 79, 159 - found.classes, found.classes)
    with pytest.warns(UserWarning, match="'79' and '80' seem to be swapped"):
        result = nmslab.evaluate(truth, found.but(classes=swapped))
    assert result.likely_cause in result.counted().notes
    merged = nmslab.evaluate(truth, found.but(classes=np.minimum(found.classes, 78)))
    assert merged.likely_cause is None


def test_an_interval_is_shown_only_for_enough_images():
    assert "no interval" in repr(evaluate_scenes([SIX] * 9).interval())
    assert "95% interval" in repr(evaluate_scenes([SIX] * 10).interval())


@pytest.mark.parametrize("source", CONVENTIONS)
def test_each_step_of_bridges_that_share_matches_is_a_whole_evaluation(source):
    result = judged(realistic(images=6, classes=2, per_image=320), source)
    for bridge in bridges(result, list(CONVENTIONS.values())):
        rules = result.convention
        for step in bridge.steps:
            rules = replace(rules, **{step.rule: step.after})
            assert step.mean_ap == Evaluation(result.truth, result.found, rules).mean_ap
