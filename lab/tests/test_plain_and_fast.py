"""A learner reads the plain definitions, widgets watch their steps, and the fast code agrees."""

import inspect
import pickle
from pathlib import Path

import numpy as np
import pytest
from IPython.core import oinspect
from pytest import approx

import nmslab
from nmslab import scenes
from nmslab.definitions.errors import ERROR_TYPES, best_ious
from nmslab.evaluation.explain.errors import false_alarm_types

TAUGHT = [
    "box_area",
    "compute_iou",
    "iou_matrix",
    "nms",
    "soft_nms",
    "match_detections",
    "precision_recall",
    "all_point_ap",
    "eleven_point_ap",
    "mean_ap",
    "assign_anchors",
    "focal_loss",
    "hard_negatives",
    "error_type",
    "best_threshold",
    "flip_boxes",
    "cxcywh_to_xyxy",
]


def tied_boxes(random, count):
    """Small whole numbers, so that ties, copies, zero areas and IoUs of exactly τ abound."""
    corners = random.integers(4, size=(count, 2))
    return np.hstack([corners, corners + random.integers(4, size=(count, 2))])


def tied_records(random, count):
    return [
        {
            "box": box,
            "score": random.integers(4),
            "image_id": random.integers(3),
            "cls": ["cat", 7, None][random.integers(3)],
        }
        for box in tied_boxes(random, count)
    ]


@pytest.mark.parametrize("name", TAUGHT)
def test_a_taught_function_shows_its_definition_and_pickles(name):
    function = getattr(nmslab, name)
    shown_file = oinspect.find_file(function)  # where IPython's `??` takes the source from
    assert Path(shown_file).parent.name in ("definitions", "training") and function.__doc__
    assert pickle.loads(pickle.dumps(function)) is function
    shown = inspect.signature(inspect.unwrap(function)).parameters.values()
    own = inspect.signature(function).parameters.values()
    assert [(p.name, p.default) for p in own] == [(p.name, p.default) for p in shown]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("threshold", [0, 0.25, 0.5, 1])
def test_large_inputs_get_the_definitions_results(seed, threshold):
    random = np.random.default_rng(seed)
    boxes, scores = tied_boxes(random, 120), random.integers(6, size=120).astype("f4") / 10
    for classes in (None, random.choice(["cat", "dog"], 120)):
        plain = nmslab.nms.__wrapped__(boxes, scores, threshold, classes=classes)
        assert nmslab.nms(boxes, scores, threshold, classes=classes).tolist() == plain.tolist()

    args = tied_records(random, 80), tied_records(random, 3 * seed), threshold
    points = [None, 11, 101][seed % 3]
    aps, mean = nmslab.mean_ap.__wrapped__(*args, points=points)
    expected = approx(aps, abs=1e-12), approx(mean, abs=1e-12, nan_ok=True)
    assert nmslab.mean_ap(*args, points=points) == expected

    args = scores, random.random(120) < scores * 2, 100, threshold, 0.1 * (seed % 4)
    assert nmslab.best_threshold(*args) == nmslab.best_threshold.__wrapped__(*args)


@pytest.mark.parametrize("limits", [(0.5, 0.1), (0.5, 0.25), (0.25, 0), (0, 0), (0.25, 0.5)])
def test_the_evaluator_gives_a_false_alarm_the_definitions_type(limits):
    random = np.random.default_rng(0)
    cases = [
        (tied_boxes(random, 1)[0], *np.split(tied_boxes(random, 4), [n % 5])) for n in range(300)
    ]
    own, other = np.transpose([best_ious(*case) for case in cases])
    types = [ERROR_TYPES[kind] for kind in false_alarm_types(own, other, *limits)]
    assert types == [nmslab.error_type(*case, *limits) for case in cases]


def test_the_rounds_of_nms_on_the_five_boxes():
    five, rounds = scenes.five_boxes(), []
    nmslab.nms(five.boxes, five.scores, watch=rounds.append)
    assert [(one.best, one.rivals.tolist()) for one in rounds] == [
        (1, [0, 2, 3, 4]),
        (3, [0, 2]),
        (0, [2]),
        (2, []),
    ]
    assert rounds[0].overlaps == approx([1 / 4, 0, 8 / 17, 16 / 25])
    assert rounds[0].removed.tolist() == [False, False, False, True]


def test_a_round_of_soft_nms_decays_without_removing():
    five, rounds = scenes.five_boxes(), []
    nmslab.soft_nms(five.boxes, five.scores, watch=rounds.append)
    assert rounds[0].scores == approx([0.6, 0.5, 0.85, 0.324])
    assert rounds[0].close.tolist() == [False, False, False, True] and not rounds[0].removed.any()
    assert (rounds[-1].best, rounds[-1].score) == (4, approx(0.324))


def test_the_turns_of_matching_tell_a_duplicate_from_a_stray_box():
    six, turns = scenes.six_detections(), []
    nmslab.match_detections(six.boxes, six.scores, six.gt_boxes, watch=turns.append)
    assert [turn.taken for turn in turns] == [0, -1, 1, -1, 2, -1]
    assert [turn.close.any() for turn in turns] == [True, True, True, False, True, False]


def test_another_matrix_of_ious_may_hold_anything():
    boxes, scores = np.zeros((60, 4)), -np.arange(60.0)
    ious = np.full((60, 60), np.nan)
    ious[0, 1] = 3
    assert nmslab.nms(boxes, scores, ious=ious).tolist() == [0, *range(2, 60)]
    keep, finals = nmslab.soft_nms(boxes[:3], [0.9, 0.8, 0.7], 0.5, 0, ious=ious)
    assert (keep.tolist(), finals.tolist()) == ([0, 2, 1], [0.9, 0.7, 0])
    tp, _ = nmslab.match_detections(boxes, scores, boxes, ious=ious)
    assert np.flatnonzero(tp).tolist() == [0]
