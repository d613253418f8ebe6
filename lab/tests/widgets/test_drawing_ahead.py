"""Frames that are drawn ahead, and frames that leave out what the browser has."""

import gc
import re
import time

import numpy as np
import pytest
from widget_driver import frame

import nmslab
from nmslab import forest, scenes, widgets
from nmslab.widgets.base import ahead, learner_code

FIVE, SIX, COINS = scenes.five_boxes(), scenes.six_detections(), scenes.photo("coins")


def my_nms(boxes, scores, threshold):
    print(threshold)
    return nmslab.nms(boxes, scores, threshold / 2)


WITH_SLIDERS = {
    "Suppression": lambda: widgets.Suppression(FIVE, nms=my_nms),
    "Workbench": lambda: widgets.Workbench(COINS),
    "Curve": lambda: widgets.Curve(SIX, steps=True),
    "ManyImages": lambda: widgets.ManyImages([SIX, SIX]),
    "Replay": lambda: widgets.Replay(FIVE, nms=my_nms),
    "AnchorGrid": widgets.AnchorGrid,
    "Pipelines": widgets.Pipelines,
    "LossShare": lambda: widgets.LossShare([0.1, 0.6, 0.8], [0, 0, 1]),
    "Mining": lambda: widgets.Mining([0.1, 0.6, 0.8], [0, 0, 1]),
    "ErrorTypes": lambda: widgets.ErrorTypes(SIX),
    "ErrorCosts": lambda: widgets.ErrorCosts([SIX]),
    "CheapestThreshold": lambda: widgets.CheapestThreshold([SIX]),
    "Reliability": lambda: widgets.Reliability([SIX]),
    "ErrorGallery": lambda: widgets.ErrorGallery(forest.tiles("test")[0].only(range(20))),
    "Tiling": lambda: widgets.Tiling((500, 300), 208, 48),
}


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """Nothing counts as slow because the machine is busy."""
    monkeypatch.setattr(ahead, "QUICK", 60)
    monkeypatch.setattr(learner_code, "SLOW", 60)


def drawn_ahead(widget, name, value):
    return ahead.frames_ahead(widget, name, [value])[0]


@pytest.mark.parametrize("make", WITH_SLIDERS.values(), ids=WITH_SLIDERS)
def test_a_frame_drawn_ahead_is_the_real_one_and_changes_nothing(make):
    widget = make()
    sliders = re.findall(r'max="(\S+)" step="(\S+)" value="(\S+)" data-set="(\w+)"', frame(widget))
    assert sliders
    for high, step, now, name in sliders:
        value = round(float(now) + float(step) * (1 if float(now) < float(high) else -1), 9)
        value = int(value) if value.is_integer() else value
        before, state = widget.trait_values(), dict(vars(widget))
        foreseen = drawn_ahead(widget, name, value)
        gc.collect(0)
        assert widget.trait_values() == before
        assert all(vars(widget)[key] is one for key, one in state.items())
        frame(widget, {"do": "set", "name": name, "value": value})
        assert foreseen == widget._whole_frame()


def test_a_position_that_moves_another_slider_is_not_drawn_ahead():
    frame(widget := widgets.AnchorGrid())
    assert drawn_ahead(widget, "positive_threshold", 0.45)
    assert drawn_ahead(widget, "positive_threshold", 0.3) is None
    assert widget.negative_threshold == 0.4


def test_an_observer_hears_nothing_and_may_change_anything():
    frame(widget := widgets.Workbench(SIX))
    heard = []
    widget.observe(heard.append, "nms_threshold")
    assert drawn_ahead(widget, "nms_threshold", 0.3) is None
    assert drawn_ahead(widget, "match_threshold", 0.3)
    assert not heard


def test_an_endless_loop_ahead_does_not_stop_the_function_for_the_widget():
    def nms(boxes, scores, threshold):
        while threshold > 0.6:
            pass
        return nmslab.nms(boxes, scores, threshold)

    frame(widget := widgets.Suppression(FIVE, nms=nms))
    assert drawn_ahead(widget, "nms_threshold", 0.7) is None
    assert "agrees with the reference" in frame(widget)


def test_a_function_that_can_wait_is_not_called_ahead():
    def nms(boxes, scores, threshold):
        calls.append(threshold)
        time.sleep(0)
        return [1]

    calls = []
    frame(widget := widgets.Suppression(FIVE, nms=nms))
    assert drawn_ahead(widget, "nms_threshold", 0.7) is None
    assert calls == [0.5]


def test_a_function_with_a_memory_is_found_out_at_the_present_position():
    def nms(boxes, scores, threshold):
        keep.append(len(keep))
        return keep

    keep = []
    frame(widget := widgets.Suppression(FIVE, nms=nms))
    assert drawn_ahead(widget, "nms_threshold", 0.5) is None


@pytest.mark.parametrize(("module", "limit"), [(ahead, "QUICK"), (learner_code, "SLOW")])
def test_after_a_slow_frame_or_call_nothing_is_tried_ahead(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, -1)
    calls = []
    frame(widget := widgets.Suppression(FIVE, nms=lambda *args: calls.append(args) or [1]))
    assert drawn_ahead(widget, "nms_threshold", 0.7) is None
    assert len(calls) == 1


def test_a_drag_in_a_busy_scene_sends_few_parts_and_shows_the_whole_scene():
    frame(widget := widgets.Workbench(COINS))
    kept_parts, last = widget._sent_parts, int(COINS.scores.argmin())
    box = (COINS.boxes[last] + 1).tolist()
    shown = frame(widget, {"do": "place", "key": f"0:box:{last}", "box": box, "gesture": "one"})
    assert widget._sent_parts is kept_parts
    assert 0 < len(list(filter(None, widget._frame["parts"]))) < len(kept_parts) / 4
    assert shown.startswith(widget._body)


@pytest.mark.parametrize("per_class", [True, False])
def test_a_busy_scene_says_what_suppresses_the_picked_box(per_class):
    classes = np.arange(60) % 2
    scene = scenes.Scene.of(COINS.boxes[:60], COINS.scores[:60], classes=classes)
    rounds = []
    nmslab.nms(scene.boxes, scene.scores, classes=classes * per_class, watch=rounds.append)
    causes = {index: one.best for one in rounds for index in one.rivals[one.close].tolist()}
    widget = widgets.Suppression(scene, per_class=per_class)
    assert causes
    for index, best in causes.items():
        shown = frame(widget, {"do": "select", "value": f"0:box:{index}"})
        assert f"suppressed by #{best}, IoU" in shown
