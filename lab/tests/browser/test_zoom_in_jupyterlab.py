"""Zooming and panning a photo of the forest, with a real wheel, keys and fingers."""

import numpy as np
import pytest
from browser.driver import point, printed, settled, state, swipe, touch
from playwright.sync_api import expect

SET_UP = """
from dataclasses import replace
from nmslab import forest
tile = forest.tiles("validation")[0]
three = scenes.Scene.of([(90, 70, 110, 90), (100.5, 95, 105.5, 100), (5, 5, 25, 25)], [3, 2, 1])
w = widgets.Matching(replace(three, size=tile.size, jpeg=tile.jpeg))
w
"""


@pytest.fixture
def panel(notebook):
    return notebook.show(SET_UP)


def press(panel, name):
    panel.get_by_role("button", name=name).click()
    settled(panel)


def zoom(panel):
    """How many times larger than the whole tile's frame the tile is drawn."""
    left, right = (point(panel, x, 0)[0] for x in (0, 208))
    return pytest.approx((right - left) / panel.locator(".nms-stage").bounding_box()["width"], 0.03)


def test_buttons_and_keys_zoom_and_the_picture_keeps_its_frame(notebook, panel):
    frame = panel.locator(".nms-stage").bounding_box()
    press(panel, "Zoom in")
    assert zoom(panel) == 2
    for key, times in [("+", 4), ("-", 2), ("0", 1), ("=", 2)]:
        notebook.page.keyboard.press(key)
        assert zoom(panel) == times
    assert panel.locator(".nms-stage").bounding_box() == frame
    beside = [frame["x"] + 1, frame["y"] + 99]
    assert notebook.page.evaluate("at => document.elementFromPoint(...at).tagName", beside) == "svg"
    before = point(panel, 0, 0)
    notebook.page.keyboard.press("ArrowRight")
    assert point(panel, 0, 0)[0] < before[0]
    press(panel, "Fit")
    assert zoom(panel) == 1
    expect(notebook.page.locator(".jp-Notebook .jp-CodeCell")).to_have_count(3)


def test_ctrl_and_the_wheel_zoom_about_the_pointer_and_the_wheel_alone_scrolls(notebook, panel):
    page, place = notebook.page, point(panel, 60, 120)
    page.mouse.move(*place)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -120)
    page.keyboard.up("Control")
    expect(panel.locator(".nms-zoom")).to_contain_text("1.5×. Drag to move")
    assert point(panel, 60, 120) == pytest.approx(place, abs=1)
    notebook.run(1, "print('\\n' * 80)")
    page.mouse.move(*point(panel, 60, 120))
    top = panel.bounding_box()["y"]
    page.mouse.wheel(0, 60)
    page.wait_for_function(
        "top => document.querySelector('.nms-panel').getBoundingClientRect().y < top", arg=top
    )
    assert zoom(panel) == 1.5


def test_zoomed_in_a_drag_pans_and_a_picked_box_lands_exactly(notebook, panel):
    press(panel, "Zoom in")
    press(panel, "Zoom in")
    start, end = point(panel, 100, 80), point(panel, 95, 84)
    notebook.drag(start, end)
    assert point(panel, 100, 80) == pytest.approx(end, abs=1)
    notebook.page.mouse.click(*point(panel, 103, 97.5))
    notebook.drag(point(panel, 103, 97.5), point(panel, 116, 94.5))
    notebook.drag(point(panel, 118.5, 97), point(panel, 120.5, 98))
    notebook.page.keyboard.down("Alt")
    notebook.drag(point(panel, 95, 75), point(panel, 101, 83))
    notebook.page.keyboard.up("Alt")
    assert zoom(panel) == 4
    assert printed(notebook, "w.scene.boxes.tolist()") == [
        [90, 70, 110, 90],
        [113.5, 92, 120.5, 98],
        [5, 5, 25, 25],
        [95, 75, 101, 83],
    ]


def test_a_row_brings_its_box_into_view(panel):
    press(panel, "Zoom in")
    expect(state(panel, 2)).to_have_count(0)
    panel.locator('tr[data-key="0:box:2"]').click()
    expect(state(panel, 2)).to_be_visible()
    assert zoom(panel) == 2


def test_two_fingers_pinch_and_move_no_box_and_one_finger_pans(notebook, panel):
    middle, across = np.array(point(panel, 110, 80)), np.array([25, 0])
    first, second = middle - across, middle + across  # the first lands on a box, and slips
    touch(notebook.page, [first - 15], [first], [first, second], [first - across, second + across])
    expect(panel.locator(".nms-zoom")).to_contain_text("2×")
    assert point(panel, 110, 80) == pytest.approx(middle, abs=2)
    touch(notebook.page, [middle + 90], [middle + 50])
    expect(panel.get_by_role("button", name="Undo")).to_be_disabled()
    assert point(panel, 110, 80) == pytest.approx(middle - 40, abs=2)
    assert printed(notebook, "w.scene.boxes[0].tolist()") == [90, 70, 110, 90]


def test_a_tap_straight_after_a_quick_pan_counts(notebook, panel):
    press(panel, "Zoom in")
    swipe(notebook.page, point(panel, 140, 60), (-240, 0), steps=4)
    settled(panel)
    panel.get_by_role("button", name="Fit").tap()
    expect(panel.locator("[data-zoomed]")).to_have_count(0)
