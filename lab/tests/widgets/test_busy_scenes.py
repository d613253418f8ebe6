"""Scenes with hundreds of boxes."""

import numpy as np
import pytest
from widget_driver import frame

import nmslab
from nmslab import scenes, widgets

COINS = scenes.photo("coins")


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
