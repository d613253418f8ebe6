"""A widget runs the learner's function as it is now."""

import re
import sys

import pytest
from checks.test_detector_checks import ASSIGN_FLOAT32, ASSIGN_LOOP
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config
from widget_driver import frame, words

from nmslab import check, scenes, widgets
from nmslab.contracts.calling import Outcome
from nmslab.forest import head
from nmslab.widgets.base import learner_code

START = """
import numpy as np, nmslab
from functools import partial
from nmslab import scenes, widgets
from nmslab.forest import head
from nmslab.training import label_assignment
five, calls = scenes.five_boxes(), []
"""
RIGHT = "def nms(boxes, scores, limit=0.5): return nmslab.nms(boxes, scores, limit)"
WRONG = "def nms(boxes, scores, limit=0.5): return [0]"
ENDLESS = """
def nms(boxes, scores, limit=0.5):
    calls.append(limit)
    while limit > 0.6: pass
    return nmslab.nms(boxes, scores, limit)
"""
END = {"do": "step", "value": 10**6}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs cells in a notebook, and returns its variables."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # a shell replaces it
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config, ipython_dir=str(tmp_path))

    def run_cells(*cells):
        for cell in cells:
            shell.run_cell(cell, store_history=True).raise_error()
        return shell.user_ns

    run_cells(START)
    yield run_cells
    InteractiveShell.clear_instance()


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(learner_code.LearnerCode, "seconds", 0.2)


def choose(name, value):
    return {"do": "set", "name": name, "value": value}


@pytest.mark.parametrize(
    ("before", "given", "change"),
    [
        (RIGHT, "nms=nms", WRONG),
        (RIGHT.replace("def nms", "def mine"), "nms=mine", WRONG.replace("def nms", "def mine")),
        ("f = lambda *a: nmslab.nms(*a)", "nms=f", "f = lambda *a: [0]"),
        ("f = partial(nmslab.nms)", "nms=f", "f = lambda *a: [0]"),
        ("from nmslab import nms", "nms=nms", WRONG),
        (RIGHT, "nms=lambda *a: nms(*a)", WRONG),
        (f"{RIGHT}\nold = nms", "nms=old", "old = lambda *a: [0]"),
        (f"{RIGHT}\nparts = dict(nms=nms)", "**parts", WRONG),
        ("parts = {'nms': lambda *a: nmslab.nms(*a)}", "**parts", "parts['nms'] = lambda *a: [0]"),
    ],
)
def test_the_name_that_was_given_is_followed(run, before, given, change):
    widget = run(before, f"w = widgets.Suppression(five, {given})")["w"]
    assert "agrees" in words(widget)
    run(change)
    assert "differs" in words(widget, choose("nms_threshold", 0.4))


def test_a_version_that_is_kept_under_another_name_stays(run):
    widget = run(RIGHT, "old = nms", "w = widgets.Suppression(five, nms=old)", WRONG)["w"]
    assert "agrees" in words(widget)


def test_a_loops_variable_is_not_followed(run):
    loop = "for f in (nms, lambda *a: [0]): made.append(widgets.Suppression(five, nms=f))"
    first, second = run(RIGHT, "made = []", loop)["made"]
    assert "agrees" in words(first) and "differs" in words(second)


def test_a_reloaded_module_is_followed(run, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_boxes.py").write_text(WRONG, encoding="utf-8")
    widget = run("import my_boxes", "w = widgets.Suppression(five, nms=my_boxes.nms)")["w"]
    assert "differs" in words(widget)
    (tmp_path / "my_boxes.py").write_text(f"import nmslab\n{RIGHT}", encoding="utf-8")
    run("import importlib, sys; importlib.reload(my_boxes); del sys.modules['my_boxes']")
    assert "agrees" in words(widget)


@pytest.mark.parametrize("change", ["del nms", "nms = [1, 3]", "nms = None"])
@pytest.mark.parametrize(("kind", "is_well"), [("Suppression", "agrees"), ("Replay", "is right")])
def test_a_name_without_a_function_is_reported_until_it_has_one(run, change, kind, is_well):
    widget = run(RIGHT, f"w = widgets.{kind}(five, nms=nms)", change)["w"]
    assert "nms is no longer a function. Run the cell that defines it." in words(widget)
    run(RIGHT)
    assert is_well in words(widget, END)


def test_a_zoom_runs_the_new_function(run):
    frame(widget := run(RIGHT, "w = widgets.Suppression(five, nms=nms)")["w"])
    run(WRONG)
    assert "differs" in words(widget, {"do": "zoom", "value": {"image": 0, "times": 2}})


def test_a_slow_function_sees_a_variable_that_changes_in_place(run):
    slow = "import time\nkeep = [1, 3, 0, 2]\ndef nms(*args): return time.sleep(0.05) or keep"
    notebook = run(slow, "w = widgets.Suppression(five, nms=nms)")
    assert "agrees" in words(notebook["w"])
    notebook["keep"].pop()
    assert "differs" in words(notebook["w"])


def test_one_frame_makes_no_call_twice(run):
    notebook = run(
        "def mean_ap(*args): return calls.append(1) or nmslab.mean_ap(*args)",
        "w = widgets.ManyImages(scenes.two_images(), mean_ap=mean_ap)",
    )
    for frames in (1, 2):
        assert "agrees" in words(notebook["w"]) and len(notebook["calls"]) == frames


def test_a_time_out_lasts_as_long_as_its_setting_and_is_waited_for_once(run, impatient):
    notebook = run(ENDLESS, "w = widgets.Workbench(five, nms=nms)")
    widget, calls = notebook["w"], notebook["calls"]
    for _ in range(2):
        assert "Try again" in words(widget, choose("nms_threshold", 0.7))
        assert "did not finish" in words(widget, choose("match_threshold", 0.3))
        said = words(widget, choose("nms_threshold", 0.5))
        assert "agrees" in said and "Try again" not in said
    assert calls == [0.7, 0.5, 0.5]
    frame(widget, choose("nms_threshold", 0.7), {"do": "retry"})
    assert calls[3:] == [0.7]


def test_one_frame_waits_once_for_all_the_classes(run, impatient):
    scene = "scenes.Scene.of(five.boxes, five.scores, classes=range(5))"
    notebook = run(ENDLESS, f"w = widgets.Suppression({scene}, iou_threshold=0.7, nms=nms)")
    assert "did not finish" in words(notebook["w"]) and notebook["calls"] == [0.7]


@pytest.mark.parametrize("mend", [RIGHT, "limits[0] = 1"])
def test_a_mended_endless_function_runs_at_the_same_setting(run, impatient, mend):
    endless = ENDLESS.replace("0.6", "limits[0]")
    widget = run("limits = [0]", endless, "w = widgets.Suppression(five, nms=nms)")["w"]
    assert "did not finish" in words(widget)
    run(mend)
    assert "agrees" in words(widget)


def test_a_replay_is_recorded_again_only_after_a_change(run):
    source = "keep = [0]\ndef nms(*args):\n    calls.append(1)\n    return keep  # first"
    notebook = run(source, "w = widgets.Replay(five, nms=nms)")
    widget, calls = notebook["w"], notebook["calls"]
    assert "It returns [0], but" in words(widget, END)
    calls.clear()
    assert "# first" in words(widget, choose("step", 0)) and not calls
    run("keep[:] = [1, 3, 0, 2]")
    assert "which is right" in words(widget, END)
    run(source.replace("first", "other"))
    assert "# other" in words(widget)


def test_the_pipelines_follow_the_functions_of_their_dict(run, impatient):
    widget = run(
        "def flip_boxes(boxes, width):\n    while True: pass",
        "parts = {'flip_boxes': flip_boxes, 'shrink': 2}",
        "w = widgets.Pipelines(**parts)",
    )["w"]
    for _ in range(2):
        assert "Try again" in words(widget)
    run("def flip_boxes(boxes, width): return nmslab.flip_boxes(boxes, width)")
    said = words(widget)
    assert "flip_boxes is running, and agrees" in said and "D0.571.00 ↑" in said
    assert widget.runs is widget.runs


@pytest.fixture
def trainings(monkeypatch):
    """The seeds of the heads that are trained."""
    seeds, train = [], head.train
    monkeypatch.setattr(head, "train", lambda *args: seeds.append(args[2]) or train(*args))
    return seeds


def ap(widget, *actions):
    return float(re.search(r"([\d.]+) AP with NMS", words(widget, *actions))[1])


def test_a_head_is_trained_again_only_if_its_targets_change(run, trainings):
    widget = run(
        "def assign_points(points, *_): return np.where(np.arange(len(points)) < 9, 0, -1)",
        "w = widgets.HeadTraining(seeds=2, assign_points=assign_points)",
    )["w"]
    assert ap(widget) < 0.3 and ap(widget, choose("seed", 1)) < 0.3
    run("unrelated = 1")
    assert "The AP of each head" in words(widget) and trainings == [0, 1]
    run("def assign_points(*args): return label_assignment.assign_points(*args)")
    assert ap(widget) > 0.5 and trainings == [0, 1, 1]
    assert "agrees" in words(widget) and "The AP of each head" not in words(widget)


@pytest.mark.parametrize("mend", ["signs[0] = 1", "losses['mine'] = head.cross_entropy"])
def test_a_head_is_trained_again_if_its_loss_changes(run, mend):
    widget = run(
        "signs = [-1]\nlosses = {'mine': lambda *args: signs[0] * head.cross_entropy(*args)}",
        "w = widgets.HeadTraining(losses)",
    )["w"]
    assert ap(widget) < 0.3
    run(mend)
    assert ap(widget) > 0.5


def test_the_trainers_time_out_goes_with_its_rule(run, impatient):
    notebook = run(
        "def assign_points(*args):\n    calls.append(1)\n    while True: pass",
        "rules = ['one-to-many', 'one-to-one']",
        "w = widgets.HeadTraining(rules=rules, assign_points=assign_points)",
    )
    assert "Try again" in words(notebook["w"], choose("show", "labels"))
    assert "did not finish" not in words(notebook["w"], choose("rule", "one-to-one"))
    assert notebook["calls"] == [1]


POINT_BY_POINT = """
def assign_points(points, gt_boxes, stride):
    low, high, labels = gt_boxes[:, :2], gt_boxes[:, 2:], []
    for point in points:
        fits = ((low < point) & (point < high) & (abs(point - (low + high) / 2) < 1.5 * stride))
        areas = np.where(fits.all(1), (high - low).prod(1), np.inf)
        labels.append(areas.argmin() if fits.all(1).any() else -1)
    return labels
"""


@pytest.mark.parametrize("source", [ASSIGN_LOOP, ASSIGN_FLOAT32, POINT_BY_POINT])
@pytest.mark.parametrize("seed", [None, 1])
def test_the_check_warns_of_loops_before_the_trainer_stops_them(run, source, seed):
    verdict = check.assign_points.judge(run(source)["assign_points"], seed=seed)
    assert (verdict.state, verdict.share) == ("right", 1)
    assert ("too slow for the trainer" in verdict.title) == (source == ASSIGN_LOOP)


def test_a_function_that_was_just_stopped_gets_less_time(monkeypatch):
    limits = []

    def call(function, args, seconds):
        limits.append(seconds)
        return Outcome(failure="endless")

    monkeypatch.setattr(learner_code, "call", call)
    widget = widgets.Suppression(scenes.five_boxes(), nms=lambda *_: [])
    words(widget)
    words(widget, choose("nms_threshold", 0.3))
    words(widget, {"do": "retry"})
    assert limits[0] == limits[-1] == 1.5 and set(limits[1:-1]) == {0.2}


def test_a_slow_function_gets_its_time_back_when_the_endless_setting_goes(monkeypatch):
    def call(function, args, seconds):
        needs = 9 if args[-1] == 0.3 else 0.4
        return Outcome([0], seconds=needs) if needs < seconds else Outcome(failure="endless")

    monkeypatch.setattr(learner_code, "call", call)
    widget = widgets.Suppression(scenes.five_boxes(), nms=lambda *_: [])
    assert "did not finish" not in words(widget)
    assert "did not finish" in words(widget, choose("nms_threshold", 0.3))
    assert "did not finish" not in words(widget, choose("nms_threshold", 0.4))


def test_a_replay_that_cannot_start_offers_another_try():
    assert "Try again" in words(widgets.Replay(nms=lambda boxes: []))
