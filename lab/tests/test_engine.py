"""The evaluation engine against pycocotools, and against plain loops for the other conventions."""

from dataclasses import replace

import numpy as np
import pytest
from data_sets import pycocotools_twelve, realistic, table, tie_heavy

import nmslab
from nmslab import BoxTable
from nmslab.evaluation import CONVENTIONS, Evaluation
from nmslab.evaluation.engine import pairs
from nmslab.evaluation.engine.arrays import best_first, stable_sort
from nmslab.fast import neighbours

B, FAR = (0, 0, 10, 10), (50, 50, 60, 60)


def evaluated(truth, found, name="coco", **rules):
    return Evaluation(truth, found, replace(CONVENTIONS[name], **rules))


def twelve(truth, found):
    return list(evaluated(table(truth), table(found)).summary.values())[:12]


@pytest.mark.parametrize("seed", range(60))
def test_coco_is_pycocotools_on_tie_heavy_cases(seed):
    case = tie_heavy(seed)
    assert twelve(*case) == pytest.approx(pycocotools_twelve(*case), abs=1e-12)


def test_coco_is_pycocotools_on_a_realistic_set_in_any_batches(monkeypatch):
    case = realistic(images=40, classes=6, per_image=300)
    expected = pycocotools_twelve(*case)
    for batch in (pairs.BATCH, 50):
        monkeypatch.setattr(pairs, "BATCH", batch)
        assert twelve(*case) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("grid_cost", [0, np.inf], ids=["grid", "edges"])
def test_a_search_in_large_groups_finds_the_same_matches(monkeypatch, convention, grid_cost):
    cases = [list(map(table, tie_heavy(seed))) for seed in range(8)]
    expected = [evaluated(*case, convention).matches for case in cases]
    monkeypatch.setattr(pairs, "LARGE_GROUP", 20)
    monkeypatch.setattr(neighbours, "BLOCK", 200)
    monkeypatch.setattr(neighbours, "GRID_COST", grid_cost)
    for case, plain in zip(cases, expected, strict=True):
        matches = evaluated(*case, convention).matches
        for name in "place", "truth_row", "settings":
            assert np.array_equal(getattr(matches, name), getattr(plain, name))


def course_ap(truth, found, cls, threshold, points):
    """By the single-image definitions."""
    truth, found = truth.only(truth.classes == cls), found.only(found.classes == cls)
    tp = np.zeros(len(found), bool)
    for image in set(found.image_ids):
        here, objects = found.image_ids == image, truth.xyxy[truth.image_ids == image]
        tp[here] = nmslab.match_detections(
            found.xyxy[here], found.scores[here], objects, threshold
        )[0]
    order = nmslab.rank(found.xyxy, found.scores)
    return nmslab.definitions.precision.average_precision(tp, order, len(truth), points)


def voc_ap(truth, found, cls, threshold, points):
    """By the steps of VOC's development kit."""
    truth, found = truth.only(truth.classes == cls), found.only(found.classes == cls)
    ious = nmslab.iou_matrix(found.xyxy + [0, 0, 1, 1], truth.xyxy + [0, 0, 1, 1])
    ious[found.image_ids[:, None] != truth.image_ids] = -1
    used, tp = set(), []
    for row in np.argsort(-found.scores, kind="stable"):
        if ious[row].max(initial=-1) < threshold:
            tp.append(False)
        elif not truth.difficult[best := ious[row].argmax()]:
            tp.append(best not in used)
            used.add(best)
    return nmslab.definitions.precision.average_precision(
        tp, range(len(tp)), (~truth.difficult).sum(), points
    )


@pytest.mark.parametrize(("name", "by_loops"), [("course", course_ap), ("voc", voc_ap)])
@pytest.mark.parametrize("seed", range(40))
def test_course_and_voc_agree_with_plain_loops(name, by_loops, seed):
    truth, found = (table(columns) for columns in tie_heavy(seed))
    truth, found = truth.but(xyxy=truth.xyxy, difficult=truth.crowd), found.but(xyxy=found.xyxy)
    threshold, points = [0, 0.25, 0.5, 0.5, 1][seed % 5], [None, 11, 101][seed % 3]
    result = evaluated(truth, found, name, iou_thresholds=(threshold,), recall_points=points)
    expected = [by_loops(truth, found, cls, threshold, points) for cls in result.numbering.classes]
    assert result.class_aps == pytest.approx(expected, abs=1e-12, nan_ok=True)


@pytest.mark.parametrize("name", CONVENTIONS)
@pytest.mark.parametrize("label", [0, -1, 2**40, np.uint8(200), 3.0, "", "0"])
def test_no_id_is_read_as_none(name, label):
    labels = [label], [label]
    perfect = pytest.approx(0.995) if name.startswith("ultralytics") else 1
    assert evaluated(BoxTable([B], *labels), BoxTable([B], *labels, [0]), name).mean_ap == perfect


@pytest.mark.parametrize("name", CONVENTIONS)
def test_no_detections_score_0_and_no_ground_truth_is_undefined(name):
    assert evaluated(BoxTable([B], ["a"], ["cat"]), BoxTable([], [], [], []), name).mean_ap == 0
    assert np.isnan(evaluated(BoxTable([], [], []), BoxTable([B], [1], [1], [0.5]), name).mean_ap)
    assert (
        evaluated(BoxTable([], [], []), BoxTable([], [], [], []), name).summary["per_class"] == {}
    )


@pytest.mark.parametrize(
    ("name", "ap"), [("coco", 51 / 101), ("voc", 1 / 2), ("voc11", 6 / 11), ("course", 1 / 2)]
)
def test_the_curve_is_not_extrapolated(name, ap):
    truth = BoxTable([B, FAR], [1, 1], [1, 1])
    assert evaluated(truth, BoxTable([B], [1], [1], [0.9]), name).mean_ap == pytest.approx(ap)


@pytest.mark.parametrize("name", CONVENTIONS)
@pytest.mark.parametrize("copies", [3, 20, 90])
def test_of_identical_detections_the_first_is_the_hit(name, copies):
    found = BoxTable([B] * copies, [1] * copies, [1] * copies, [0.5] * copies)
    claims = evaluated(BoxTable([B], [1], [1]), found, name).claims()
    assert claims.rows.tolist() == list(range(copies))
    assert claims.taken.tolist() == [0] + [-1] * (copies - 1)


def test_keys_too_large_to_pack_still_sort_stably():
    keys = np.array([2**62, 5, 2**62, 5])
    assert stable_sort(keys)[1].tolist() == stable_sort(keys >> 40)[1].tolist() == [1, 3, 0, 2]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: BoxTable([B], [1, 2], [1]), "image_ids has shape"),
        (lambda: BoxTable([B], [1], [0.9]), "columns in another order"),
        (lambda: BoxTable([B], [None], [1]), "missing"),
        (lambda: BoxTable([(5, 5, 2, 2)], [1], [1]), "x, y, w, h"),
        (lambda: evaluated(BoxTable([B], [1], [1], [1]), BoxTable([B], [1], [1])), "swapped"),
        (lambda: evaluated(BoxTable([B], ["1"], [1]), BoxTable([B], [1], [1], [1])), "strings"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(make, words):
    with pytest.raises(ValueError, match=words):
        make()


@pytest.mark.parametrize(
    "values",
    [
        [0.5, np.nextafter(0.5, 1), np.nextafter(0.5, 0), 0.0, -0.0, 1e9],
        [-1.7e308, 1.7e308, 5e-324, 0, 1],
        [2**62, 2**62 + 1, 2**62 - 1, 0],
        np.array([0, 1, 255], np.uint8),
        [True, False],
        [0.25],
    ],
)
@pytest.mark.parametrize("spacing", [1, 2**40, 2**60])
def test_the_ranking_tells_apart_values_that_its_keys_round_together(values, spacing):
    rng = np.random.default_rng(0)
    groups, values = rng.integers(3, size=300) * spacing, rng.choice(values, 300)
    expected = sorted(range(300), key=lambda row: (groups[row], -values[row].item()))
    assert best_first(groups, values).tolist() == expected
