"""Frames in the page: before Python has answered, and when they leave parts out."""

import pytest
from browser.driver import printed, settled, state
from playwright.sync_api import expect


def test_a_pan_moves_the_photo_at_once_to_where_python_then_draws_it(notebook):
    panel = notebook.show("widgets.Workbench(scenes.photo('coins'))")
    panel.get_by_role("button", name="Zoom in").click()
    settled(panel)
    places = panel.evaluate(
        """panel => {
            const place = () => panel.querySelector("image").getBoundingClientRect().x;
            const before = place(), keys = { key: "ArrowRight", bubbles: true };
            for (let count = 0; count < 4; count++)
                panel.querySelector(".nms-stage").dispatchEvent(new KeyboardEvent("keydown", keys));
            return [before, place()];
        }"""
    )
    settled(panel)
    assert places[1] < places[0] - 100
    assert panel.locator("image").bounding_box()["x"] == pytest.approx(places[1], abs=1)


def test_a_second_view_of_a_busy_scene_shows_every_change(notebook):
    first = notebook.show("w = widgets.Workbench(scenes.photo('coins'))\nw")
    first.locator("tbody tr").first.click()
    notebook.page.keyboard.press("ArrowRight")
    settled(first)
    corners = first.locator("[data-active]").get_attribute("data-at")
    second = notebook.show("w", 1)
    expect(state(second, printed(notebook, "w.scene.scores.argmax()"))).to_have_attribute(
        "data-at", corners
    )
    boxes = """panel => [...panel.querySelectorAll("[data-box]")].map(
        rect => [rect.dataset.box, rect.dataset.state, rect.getAttribute("x")].join())"""
    assert first.evaluate(boxes) == second.evaluate(boxes)


def test_a_view_that_starts_at_an_abridged_frame_shows_every_box(notebook):
    first = notebook.show("w = widgets.Workbench(scenes.photo('coins'))\nw")
    first.get_by_role("button", name="No NMS").click()
    first.get_by_role("button", name="Hard").click()
    first.get_by_role("slider").first.press("ArrowRight")
    settled(first)
    view = "{'model_id': w.model_id, 'version_major': 2}"  # this alone draws no new frame
    second = notebook.show(
        f"display({{'application/vnd.jupyter.widget-view+json': {view}}}, raw=True)", 1
    )
    expect(second.locator("[data-box]")).to_have_count(1137)
    shapes = "parts => parts.map(part => part.innerHTML)"
    shown = [one.locator("[data-part]").evaluate_all(shapes) for one in (first, second)]
    assert shown[0] == shown[1]


def test_a_dragged_hairline_stays_under_the_pointer_while_python_works(notebook):
    panel = notebook.show(
        """import time, nmslab, numpy as np
corners = np.random.default_rng(0).uniform(0, [160, 560], (300, 2))
scene = scenes.Scene.of(np.hstack([corners, corners + 40]), np.arange(300) / 300, size=(200, 600))
def nms(*args): return time.sleep(0.5) or nmslab.nms(*args)
widgets.Workbench(scene, nms=nms)"""
    )
    panel.scroll_into_view_if_needed()
    mouse, lit = notebook.page.mouse, panel.locator("rect.nms-lit[data-hairline]")
    for hairline in panel.locator("[data-hairline]").all():
        edge = hairline.bounding_box()
        x, y = edge["x"] + edge["width"] / 2, edge["y"] + 0.5
        mouse.move(x, y)
        if lit.count():
            break
    dragged = panel.locator(f'rect[data-key="{lit.get_attribute("data-key")}"]')
    before = dragged.bounding_box()["x"]
    mouse.down()
    mouse.move(x + 10, y + 10)
    assert dragged.bounding_box()["x"] == pytest.approx(before + 10, abs=2)
    mouse.up()
    settled(panel)
