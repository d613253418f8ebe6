"""The cap, scores near 0, what was counted, the confusion matrix and the bridges."""

import json
import re

import numpy as np
import pytest
from data_sets import as_json, realistic, table, tie_heavy

import nmslab
from nmslab.cli import main
from nmslab.definitions.table import BoxTable, ImageInfo
from nmslab.evaluation import CONVENTIONS, Evaluation, evaluate_scenes
from nmslab.evaluation.report import report_page
from nmslab.scenes import Scene


def photos(seed=0, shapes=((1280, 720), (600, 900), (1000, 750)), each=4):
    """Ground truth, a good detector's output, and the size of each box's image."""
    rng = np.random.default_rng(seed)
    shape = np.array(shapes)[rng.integers(len(shapes), size=60)]
    ids = np.repeat(np.arange(60), each)
    corner, sides = rng.uniform(0, 0.7, (len(ids), 2)), rng.uniform(0.05, 0.3, (len(ids), 2))
    size = np.tile(shape[ids], 2)
    boxes, classes = np.c_[corner, corner + sides] * size, rng.integers(5, size=len(ids))
    images = {i: ImageInfo(f"{i}.jpg", tuple(one)) for i, one in enumerate(shape.tolist())}
    noise = rng.normal(0, 0.02, boxes.shape) * np.tile(sides, 2) * size
    found = BoxTable(boxes + noise, ids, classes, rng.random(len(ids)))
    return BoxTable(boxes, ids, classes, images=images), found, size


TRUTH, FOUND, SIZE = photos()
LONGEST, (W, H), (X0, Y0, X1, Y1) = SIZE.max(axis=1, keepdims=True), SIZE.T[:2], FOUND.xyxy.T


def test_the_cap_is_a_rule_of_ap_alone():
    corners = np.mgrid[0:20, 0:15].reshape(2, -1).T * 20
    truth = BoxTable(np.c_[corners, corners + 15], [1] * 300, [1] * 300)
    found = truth.but(scores=np.linspace(0.01, 1, 300))
    with pytest.warns(UserWarning, match="only the best 100 detections"):
        result = nmslab.evaluate(truth, found)
    assert result.mean_ap == pytest.approx(34 / 101)
    assert not any(result.errors().counts.values())
    assert (result.best_threshold().misses, result.worst_images()) == (0, [])
    assert result.confusion().pairs() == [("1", "1", 300)]
    assert len(result.scene(1).boxes) == 300
    assert result.counted().detections_over_cap == 200
    assert "leaves out 200" in report_page(result)
    assert nmslab.evaluate(truth, found, max_detections=300).summary["AR300"] == 1
    with pytest.raises(ValueError, match="max_detections"):
        nmslab.evaluate(truth, found, max_detections=0)


def test_another_cap_gives_the_numbers_of_pycocotools():
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    columns = realistic(images=2, classes=1, objects=150, per_image=400)
    reference = COCO()
    reference.dataset, results = as_json(*columns)
    reference.createIndex()
    judge = COCOeval(reference, reference.loadRes(results), "bbox")
    judge.params.maxDets = [1, 10, 300]
    judge.evaluate()
    judge.accumulate()
    judge.summarize()
    ours = list(nmslab.evaluate(*map(table, columns), max_detections=300).summary.values())
    assert judge.stats[0] == -1
    assert ours[:12] == pytest.approx([judge.eval["precision"][..., 0, 2].mean(), *judge.stats[1:]])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"xyxy": FOUND.xyxy / SIZE * 640}, "stretched to about 6[34]. x 6[34]."),
        ({"xyxy": FOUND.xyxy / LONGEST * 640}, "fit in about 6[34]."),
        ({"xyxy": (FOUND.xyxy + (LONGEST - SIZE) / 2) / LONGEST * 640}, "letterboxed.*6[34]."),
        ({"xyxy": FOUND.xyxy * 2}, "divided by about 2 in x"),
        ({"xyxy": FOUND.xyxy + 200}, r"moved by about -(199|200)"),
        ({"xyxy": np.c_[X0, H - Y1, X1, H - Y0]}, "top to bottom"),
        ({"xyxy": np.c_[W - X1, Y0, W - X0, Y1]}, "left to right"),
        ({"xyxy": np.c_[H - Y1, X0, H - Y0, X1]}, "90 degrees"),
        ({"xyxy": np.c_[Y0, W - X1, Y1, W - X0]}, "90 degrees"),
        ({"image_ids": (FOUND.image_ids + 1) % 60}, "previous image"),
        ({"image_ids": (FOUND.image_ids * 7 + 3) % 60}, "order the images differently"),
        ({"xyxy": photos(1)[1].xyxy}, "another split"),
    ],
)
def test_a_mix_up_is_named(changes, cause):
    with pytest.raises(ValueError, match=cause):
        nmslab.evaluate(TRUTH, FOUND.but(**changes))


@pytest.mark.parametrize("seed", range(5))
def test_another_split_of_equal_images_gets_its_likely_cause(seed):
    truth, found = photos(seed, [(640, 640)])[0], photos(seed + 9, [(640, 640)])[1]
    with pytest.warns(UserWarning, match="another split"):
        result = nmslab.evaluate(truth, found)
    assert "another split" in result.counted().notes[0]


@pytest.mark.parametrize(
    ("found", "cause"),
    [
        (FOUND.but(classes=np.random.default_rng(0).integers(60, size=240)), "classes are wrong"),
        (FOUND.only(range(12)), "part of the set"),
        (FOUND.but(xyxy=np.c_[X0, Y0, (X0 + X1) / 2, (Y0 + Y1) / 2]), "overlap them too little"),
    ],
)
def test_a_bad_detector_gets_its_number_and_a_cause(found, cause):
    with pytest.warns(UserWarning, match=cause):
        assert nmslab.evaluate(TRUTH, found).mean_ap < 0.1


@pytest.mark.filterwarnings("ignore:The score is near 0")
@pytest.mark.parametrize("spread", [0.3, 0.6, 1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_boxes_that_stray_over_the_edges_are_not_refused(seed, spread):
    shifts = np.random.default_rng(seed).normal(0, spread, (240, 2)) * np.c_[X1 - X0, Y1 - Y0]
    assert nmslab.evaluate(TRUTH, FOUND.but(xyxy=FOUND.xyxy + np.tile(shifts, 2))).mean_ap < 0.1


def test_a_cap_per_image_is_a_rule_of_ap_too():
    first = np.unique(TRUTH.image_ids, return_index=True)[1]
    result = nmslab.evaluate(TRUTH.only(first), FOUND, "ultralytics", max_detections=2)
    assert result.counted().detections_over_cap == 120
    assert result.confusion(0).matrix[:, :-1].sum() == 240


def test_what_was_counted():
    assert nmslab.evaluate(TRUTH, FOUND).counted().notes == []
    truth = TRUTH.but(difficult=np.arange(240) < 7)
    found = FOUND.only(FOUND.image_ids >= 3)
    counted = nmslab.evaluate(truth, found).counted()
    assert (counted.images_without_detections, counted.difficult_counted) == (3, 7)
    assert "12 false negatives" in repr(counted)
    counted = nmslab.evaluate(truth, found.only(found.scores >= 0.25), "voc").counted()
    assert (counted.difficult_counted, counted.objects_ignored, counted.score_cut) == (0, 7, 0.25)
    assert nmslab.evaluate(TRUTH, FOUND.but(scores=np.ones(240))).counted().score_cut is None


A, B, C, FAR = ((x, 0, x + 10, 10) for x in (0, 20, 40, 90))
PETS = Scene.of([A, B, B, FAR], [0.9, 0.8, 0.7, 0.6], [A, B, C], ["cat"] * 4, ["cat", "dog", "dog"])


def test_a_confusion_matrix_by_hand():
    confusion = evaluate_scenes([PETS]).confusion(0)
    assert confusion.matrix.tolist() == [[1, 0, 0], [1, 0, 1], [2, 0, 0]]
    assert re.search(r"2 dog +1 +\. +1", repr(confusion))


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("seed", range(6))
def test_the_matrix_counts_each_box_once(seed, convention):
    result = Evaluation(*map(table, tie_heavy(seed)), CONVENTIONS[convention])
    point = result.best_threshold(9)
    matrix = result.confusion(point.threshold).matrix
    assert matrix[:-1].sum(axis=1).tolist() == result.objects.tolist()
    assert (matrix.trace(), matrix[:, :-1].sum()) == (point.hits, point.hits + point.false_alarms)


def test_a_thousand_classes_print_briefly():
    tables = map(table, realistic(images=300, classes=1000))
    confusion = Evaluation(*tables, CONVENTIONS["coco"]).confusion(0.2)
    assert len(repr(confusion).splitlines()) == 12
    assert confusion.grid(20)[1].sum() == confusion.matrix.sum()


def test_each_box_of_a_picture_says_its_type():
    page = report_page(evaluate_scenes([PETS]))
    assert re.findall(r"<text[^>]*>([^<]*: real dog)<", page) == [
        "classification: real dog",
        "miss: real dog",
    ]


@pytest.mark.parametrize("target", CONVENTIONS)
def test_the_command_bridges_to_each_convention(target, tmp_path, capsys):
    paths = [str(tmp_path / name) for name in ("truth.json", "found.json")]
    for name, content in zip(("truth", "found"), as_json(*realistic(8, 3)), strict=True):
        (tmp_path / f"{name}.json").write_text(json.dumps(content), encoding="utf-8")
    wanted = nmslab.evaluate(*paths, target).mean_ap
    command = ["evaluate", *paths, "--max-detections", "5", "--bridge", target]
    assert main([*command, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["bridges"][target]["end"] == pytest.approx(wanted)
    assert printed["counted"]["max_detections"] == 5
    assert printed["confusion"]["cells"][0].keys() == {"real", "detected", "count"}
    assert main(command) == 0
    assert re.search(rf"{target} +{wanted:.4f}\n\nWhat was counted", capsys.readouterr().out)
