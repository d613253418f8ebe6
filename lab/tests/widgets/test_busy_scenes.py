"""Scenes with hundreds of boxes."""

import gc

import numpy as np
import pytest
from widget_driver import frame

import nmslab
from nmslab import scenes, widgets

COINS = scenes.photo("coins")


def zoom(times=1, end=(0.5, 0.5)):
    return {"do": "zoom", "value": {"image": 0, "times": times, "start": (0.5, 0.5), "end": end}}


DRAG = {"do": "place", "key": "0:box:5", "box": (COINS.boxes[5] + 1).tolist(), "gesture": "one"}
SLIDE = {"do": "set", "name": "nms_threshold", "value": 0.51}


@pytest.mark.parametrize("action", [DRAG, SLIDE, zoom(end=(0.51, 0.5))], ids=lambda one: one["do"])
def test_a_frame_sends_only_the_shapes_that_have_changed(action):
    frame(widget := widgets.Workbench(COINS), zoom(1.5))
    before = widget._frame["parts"]
    frame(widget, action)
    changes = widget._frame["parts"]
    sent = [shape for part in changes for shape in part if isinstance(shape, str)]
    assert len(sent) < sum(map(len, changes)) / 5
    frame(widget, {"do": "resend"})
    assert widget._frame["parts"] == [
        [shape if isinstance(shape, str) else old[shape] for shape in part]
        for part, old in zip(changes, before, strict=True)
    ]


def test_a_frame_that_python_starts_is_whole():
    frame(widget := widgets.Workbench(COINS))
    widget.nms_threshold = 0.51
    assert "".join(map("".join, widget._frame["parts"])).count("data-box=") == len(COINS.boxes)


def test_a_pan_calls_no_function_and_shows_what_computing_again_would():
    def nms(*args):
        calls.append(1)
        return nmslab.nms(*args)

    calls, widget = [], widgets.Workbench(COINS, nms=nms)
    frame(widget, zoom(2), {"do": "select", "value": "0:box:5"})
    panned = frame(widget, zoom(end=(0.6, 0.4)))
    assert len(calls) == 1 and "agrees" in panned
    assert panned == frame(widget) and len(calls) == 2
    assert frame(widget, zoom(), SLIDE) != panned


def test_a_zoom_after_an_interrupted_change_shows_that_change():
    def interrupt(change):
        raise KeyboardInterrupt

    frame(widget := widgets.Workbench(COINS))
    widget.observe(interrupt, "nms_threshold")
    frame(widget, SLIDE | {"value": 0.9})
    assert frame(widget, zoom(2)) == frame(widget)


def test_garbage_is_collected_in_a_learners_function_and_after_every_frame():
    def nms(*args):
        states.append(gc.isenabled())
        return nmslab.nms(*args)

    states = []
    for widget in (widgets.Workbench(COINS, nms=nms), widgets.Workbench(COINS)):
        frame(widget, SLIDE)
    assert states and all(states) and gc.isenabled()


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
