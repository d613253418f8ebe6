"""`compare` and `tune` against the definitions, and as commands."""

import json
from threading import get_ident
from types import SimpleNamespace

import numpy as np
import pytest
from data_sets import as_json, realistic, table, tie_heavy

import nmslab
from nmslab import BoxTable, forest, samples
from nmslab.cli import main
from nmslab.definitions.table import ImageInfo
from nmslab.evaluation import CONVENTIONS, Evaluation, evaluate_scenes
from nmslab.evaluation.choosing import suppressing, threads
from nmslab.evaluation.choosing.suppressing import SCORE_DROP, Suppression, suppressed
from nmslab.evaluation.explain.bootstrap import draws

TRUTH, FOUND = map(table, realistic(images=60, classes=3, per_image=30))
WORSE = FOUND.only(np.arange(len(FOUND)) % 4 > 0)


def copied(boxes, copies):
    ids = np.arange(1, len(copies) + 1).repeat(copies)
    rows = [np.flatnonzero(boxes.image_ids == image) for image in ids]
    new_ids = np.arange(len(ids)).repeat(list(map(len, rows)))
    return boxes.only(np.concatenate(rows)).but(image_ids=new_ids, images={})


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_a_resample_is_the_change_on_a_data_set_of_those_images(convention):
    distinct = FOUND.but(scores=FOUND.scores + np.arange(len(FOUND)) * 1e-10)
    sides = distinct, distinct.only(np.arange(len(FOUND)) % 4 > 0)
    result = nmslab.compare(TRUTH, *sides, convention, resamples=40)
    copies = next(draws(result.a.groups, 1, 0))
    a, b = (nmslab.evaluate(copied(TRUTH, copies), copied(s, copies), convention) for s in sides)
    assert result.difference.samples[0] == pytest.approx(b.mean_ap - a.mean_ap)
    for name, change in zip(a.class_names, b.class_aps - a.class_aps, strict=True):
        assert result.per_class[name].samples[0] == pytest.approx(change)


def test_pairing_shows_a_gain_that_two_intervals_hide():
    result = nmslab.compare(TRUTH, FOUND.but(xyxy=FOUND.xyxy + 2), FOUND)
    assert result.a.interval().high > result.b.interval().low
    assert result.verdict.startswith("B is better") and result.summary["better"] == "B"
    assert nmslab.compare(TRUTH, FOUND, WORSE).verdict.startswith("A is better")


def test_an_image_without_objects_needs_no_detections():
    truth, found = (boxes.only(boxes.image_ids != 7) for boxes in (TRUTH, FOUND))
    listed = dict.fromkeys(range(1, 61), ImageInfo())
    counted = nmslab.evaluate(truth.but(images=listed), found).counted()
    assert counted.images_without_detections == 1
    assert not any("no detections" in note for note in counted.notes)


def test_the_verdict_claims_no_more_than_the_images_show():
    assert "the same mAP" in nmslab.compare(TRUTH, FOUND, FOUND).verdict
    one_lost = nmslab.compare(TRUTH, FOUND.only(FOUND.image_ids != 7), FOUND)
    assert one_lost.difference.change > 0 and "do not show" in one_lost.verdict
    assert [pair.name for pair in one_lost.differing_images(1)] == ["7"]
    assert one_lost.notes[-1].startswith("For A: There are no detections in 1 of 60 images")
    few = (boxes.only(boxes.image_ids < 4).but(images={}) for boxes in (TRUTH, WORSE, FOUND))
    assert "too few independent images" in nmslab.compare(*few).verdict


def test_files_that_cover_different_images_and_classes(tmp_path, capsys):
    box = "0.5 0.5 0.2 0.2"
    files = {f"labels/m{n}": f"1 {box}" for n in range(12)}
    files |= {f"{side}/m{n}": f"1 {box} 0.8" for side in "ab" for n in range(12)}
    files |= {"a/early": f"1 {box} 0.9", "b/z": f"0 {box} 0.9", "b/m3": ""}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.txt").write_text(text)
    paths = [str(tmp_path / name) for name in ("labels", "a", "b")]
    report = tmp_path / "report.html"
    assert main(["compare", *paths, "--convention=course", "--json", f"--report={report}"]) == 0
    told = json.loads(capsys.readouterr().out)
    assert told["images"] == 14 and list(told["per_class"]) == ["1"]
    assert told["mAP"]["change"] == pytest.approx(11 / 12 - 12 / 13)
    costs = {
        pair["name"].removesuffix(".txt"): [pair[side] and pair[side]["cost"] for side in "ab"]
        for pair in told["differing_images"]
    }
    assert costs == {"early": [1, None], "m3": [0, 1], "z": [None, 1]}
    assert report.read_text("utf-8").count("<figure") == 4


def test_names_stay_text(tmp_path):
    truth = TRUTH.but(class_names={1: "<script>"})
    nmslab.compare(truth, FOUND, WORSE).write_report(tmp_path / "r.html", "<script>")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<script>" not in page and "&lt;script&gt;" in page


def by_definition(raw, way):
    scores = np.full(len(raw), np.nan)
    for image in np.unique(raw.image_ids):
        rows = np.flatnonzero(raw.image_ids == image)
        given, classes = (raw.xyxy[rows], raw.scores[rows], way.iou_threshold), raw.classes[rows]
        if way.kind == "hard":
            keep = rows[nmslab.nms(*given, classes=classes)]
            scores[keep] = raw.scores[keep]
        else:
            keep, final = nmslab.soft_nms(*given, SCORE_DROP, classes=classes)
            scores[rows[keep]] = final
    return raw.only(~np.isnan(scores)).but(scores=scores[~np.isnan(scores)])


@pytest.mark.parametrize("seed", range(20))
def test_suppressing_a_data_set_equals_the_definitions(seed, monkeypatch):
    if seed % 2:  # so that there are large groups among the small ones
        monkeypatch.setattr(suppressing, "LARGE_GROUP", 10)
    raw = table(tie_heavy(seed)[1]) if seed else FOUND
    ways = [Suppression(kind, tau) for kind in ("hard", "soft") for tau in (0.1, 0.5)]
    for way, scores in zip(ways, suppressed(raw, ways), strict=True):
        kept, expected = way.kept(raw, scores), by_definition(raw, way)
        assert np.array_equal(kept.xyxy, expected.xyxy)
        assert np.array_equal(kept.scores, expected.scores)


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_the_held_out_half_is_reported_and_plays_no_part_in_the_candidate(convention):
    result = nmslab.tune(TRUTH, FOUND, convention, miss_cost=3)
    assert sorted(result.choosing_images + result.held_out_images) == list(range(1, 61))
    truth, raw = (t.only(np.isin(t.image_ids, result.held_out_images)) for t in (TRUTH, FOUND))
    for trial in result.default, result.chosen:
        kept = by_definition(raw, trial.nms)
        assert trial.mean_ap == pytest.approx(nmslab.evaluate(truth, kept, convention).mean_ap)
        cut = nmslab.evaluate(truth, kept.only(kept.scores >= trial.point.threshold), convention)
        tp = cut.claims().taken >= 0
        assert trial.point.cost == 3 * (cut.objects.sum() - tp.sum()) + (~tp).sum()
    without = FOUND.only(np.isin(FOUND.image_ids, result.choosing_images))
    blind, seeing = nmslab.tune(TRUTH, without, convention, miss_cost=3).candidate, result.candidate
    assert (blind.nms, blind.point.threshold) == (seeing.nms, seeing.point.threshold)


@pytest.mark.parametrize("costs", [(1, 1), (30, 1), (1, 0), (0, 1)])
def test_each_trial_has_the_cheapest_threshold_of_all_its_boxes(costs, monkeypatch):
    monkeypatch.setattr(threads, "FEWEST_BOXES", 0)
    truth, raw = map(table, realistic(images=4, classes=1, per_image=300))
    result = nmslab.tune(truth, raw, miss_cost=costs[0], false_alarm_cost=costs[1])
    truth, raw = (t.only(np.isin(t.image_ids, result.choosing_images)) for t in (truth, raw))
    for trial in result.trials[::4]:
        kept = Evaluation(truth, by_definition(raw, trial.nms), CONVENTIONS["coco"])
        assert (trial.point, trial.mean_ap) == (kept.best_threshold(*costs), kept.mean_ap)


def test_pyodide_starts_no_thread(monkeypatch):
    monkeypatch.setattr(threads, "sys", SimpleNamespace(platform="emscripten"))
    assert threads.in_threads(lambda _: get_ident(), range(3), 10**6) == [get_ident()] * 3


def twins(shift, scores=(0.9, 0.8)):
    """Two objects in each image, perfectly detected."""
    boxes = [(0, 0, 100, 100), (shift, 0, 100 + shift, 100)] * 40
    truth = BoxTable(boxes, np.arange(80) // 2, [0] * 80)
    return truth, truth.but(scores=scores * 40)


def test_the_plain_choice_wins_a_tie():
    apart, close = nmslab.tune(*twins(200)), nmslab.tune(*twins(20))
    assert apart.chosen.nms == Suppression("hard", 0.5) and "it stays" in apart.verdict
    assert close.chosen.nms == Suppression("hard", 0.7) and "this is better" in close.verdict
    assert nmslab.tune(*twins(200), miss_cost=2).chosen.point.threshold == 0.5
    assert nmslab.tune(*twins(200, (0.3, 0.2)), miss_cost=2).chosen.point.threshold == 0.2
    assert nmslab.tune(*twins(1)).chosen.nms.kind == "soft"
    assert "negative" in nmslab.tune(*twins(1, (1, -1))).notes[0]


def test_the_forest_is_raw_until_it_has_had_nms():
    tiles = evaluate_scenes(forest.tiles("validation") + forest.tiles("test"))
    result = nmslab.tune(tiles.truth, tiles.found, "course")
    assert result.chosen.mean_ap > tiles.mean_ap + 0.1
    assert len(result.notes) == 1 and "too few" in result.notes[0]
    cleaned = by_definition(tiles.found, Suppression("hard", 0.7))
    assert "0.7 or more. They have evidently had NMS" in nmslab.tune(tiles.truth, cleaned).notes[0]


def test_tune_as_a_command(tmp_path, capsys):
    paths = [tmp_path / "truth.json", tmp_path / "raw.json"]
    for path, content in zip(paths, as_json(*realistic(images=6, classes=2)), strict=True):
        path.write_text(json.dumps(content))
    options = ["--iou=0.6", "--miss-cost=0", "--json", f"--report={tmp_path}/r.html"]
    assert main(["tune", *map(str, paths), *options]) == 0
    told = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert told["goal"] == "cost" and told["difference"]["low"] is None
    assert "at IoU 0.6" in (tmp_path / "r.html").read_text("utf-8")


def test_bad_input_names_its_cause():
    with pytest.raises(ValueError, match="While evaluating B.*no scores"):
        nmslab.compare(TRUTH, FOUND, TRUTH)
    with pytest.raises(ValueError, match="resamples"):
        nmslab.compare(samples.TRUTH, samples.DETECTIONS, samples.DETECTIONS, resamples=3)
    with pytest.raises(ValueError, match="too few: 1"):
        nmslab.tune(*(boxes.only([0]) for boxes in twins(200)))
    with pytest.raises(ValueError, match="miss_cost"):
        nmslab.tune(TRUTH, FOUND, miss_cost=-1)


def test_an_image_with_nothing_to_draw_on_one_side(tmp_path):
    truth, found = twins(200)
    boxes, ids = [*found.xyxy, (0, 0, 5, 5)], [*found.image_ids, 99]
    a, b = (BoxTable(boxes, ids, [0] * 81, [*found.scores, score]) for score in (0.95, 0.1))
    nmslab.compare(truth, a, b).write_report(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "A: 1 error" in page and "B: 0 errors" in page


@pytest.mark.parametrize("scores", [(0, 0, 0), (0.5, 0, 0.0005), (1e-4, 2e-4, 1e-4), (1, 1, 0.002)])
def test_suppressing_scores_near_0_equals_the_definitions(scores):
    raw = BoxTable(
        [(0, 0, 9, 9), (3, 0, 12, 9), (6, 0, 15, 9)] * 2, [0] * 3 + [1] * 3, [0] * 6, scores * 2
    )
    for way in (Suppression("soft", tau) for tau in (0.1, 0.4, 0.9)):
        kept = way.kept(raw, suppressed(raw, [way])[0])
        assert kept.scores.tolist() == by_definition(raw, way).scores.tolist()
