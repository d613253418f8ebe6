"""Real pointer and key events on the widgets, in JupyterLab."""

import pytest
from browser.driver import figure, point, printed, settled, slide, state
from playwright.sync_api import expect


def test_dragging_a_box_and_a_slider_changes_what_is_suppressed(notebook):
    panel = notebook.show("w = widgets.Suppression(scenes.five_boxes())\nw")
    expect(state(panel, 2)).to_have_attribute("data-state", "kept")
    notebook.drag(point(panel, 25, 25), point(panel, 6, 5))
    expect(state(panel, 2)).to_have_attribute("data-state", "suppressed")
    expect(panel.locator('tr[data-key="0:box:2"]')).to_contain_text("by B, IoU 0.82")
    slide(notebook, panel, "NMS threshold", 0.5, 0.9)
    expect(figure(panel, "kept")).to_have_text("5")
    settled(panel)
    box, threshold = printed(notebook, "w.scene.boxes[2].tolist(), w.nms_threshold, sep=','")
    assert box == [1, 0, 11, 10]
    assert threshold == pytest.approx(0.9, abs=0.02)
    panel.get_by_role("button", name="Undo").click()
    expect(state(panel, 2)).to_have_attribute("data-at", "20.0 20.0 30.0 30.0")


def test_a_dragged_answer_is_written_into_the_cell(notebook):
    panel = notebook.show("sketch = widgets.Overlap((0, 0, 10, 10), (5, 2, 15, 12))\nsketch")
    cell = "# mine (τ)\ntouching_pair = sketch.answer({})  # stays\nprint(touching_pair)"
    expect(notebook.run(1, cell.format("..."))).to_have_text("Ellipsis")
    notebook.drag(point(panel, 13, 7), point(panel, 18, 5))
    settled(panel)
    pair = "[[0, 0, 10, 10], [10, 0, 20, 10]]"
    expect(notebook.run(1)).to_have_text(pair)
    expect(notebook.cell(1).locator(".cm-content")).to_contain_text(pair)
    assert notebook.source(1) == cell.format(pair)
    panel = notebook.show(None)  # a fresh widget, as on the next day
    expect(notebook.run(1)).to_have_text(pair)
    expect(state(panel, 1)).to_have_attribute("data-at", "10.0 0.0 20.0 10.0")


def test_a_corner_squeezes_a_box_to_zero_area(notebook):
    panel = notebook.show("widgets.Overlap((0, 0, 10, 10), (5, 2, 15, 12))")
    notebook.drag(point(panel, 15, 12), point(panel, 5, 12))
    expect(state(panel, 1)).to_have_attribute("data-at", "5.0 2.0 5.0 12.0")
    expect(panel.locator('[data-figure="IoU"]')).to_have_text("0")


def test_keys_edit_the_scene_and_leave_the_notebook_alone(notebook):
    panel = notebook.show("widgets.Suppression(scenes.five_boxes())")
    notebook.page.mouse.click(*point(panel, 25, 25))
    for key in ["ArrowDown", "ArrowDown", "Shift+ArrowRight", "a", "b", "x", "m"]:
        notebook.page.keyboard.press(key)
    expect(state(panel, 2)).to_have_attribute("data-at", "20.0 22.0 31.0 32.0")
    for key in ["n", "Delete"]:
        notebook.page.keyboard.press(key)
    expect(figure(panel, "boxes in")).to_have_text("4")
    expect(notebook.page.locator(".jp-Notebook .jp-CodeCell")).to_have_count(3)


def test_drawing_a_box_and_typing_its_score(notebook):
    panel = notebook.show("widgets.Matching(scenes.six_detections())")
    notebook.drag(point(panel, 100, 80), point(panel, 140, 120))
    expect(figure(panel, "false positives")).to_have_text("4")
    settled(panel)
    panel.get_by_label("Score", exact=True).fill("0.99")
    notebook.page.keyboard.press("Enter")
    expect(panel.locator("tbody tr").first).to_contain_text("0.99")
    notebook.page.keyboard.down("Shift")
    notebook.drag(point(panel, 146, 126), point(panel, 101, 81))
    notebook.page.keyboard.up("Shift")
    expect(figure(panel, "true positives")).to_have_text("4")


def test_a_finger_drags_a_box(notebook):
    panel = notebook.show("widgets.Suppression(scenes.five_boxes())")
    session = notebook.page.context.new_cdp_session(notebook.page)
    for kind, at in [("touchStart", 25), ("touchMove", 22), ("touchMove", 20)]:
        x, y = point(panel, at, at)
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(state(panel, 2)).to_have_attribute("data-at", "15.0 15.0 25.0 25.0")


def test_stepping_grows_the_curve_and_pointing_links_the_views(notebook):
    panel = notebook.show("widgets.Curve(scenes.six_detections(), steps=True)")
    panel.get_by_role("button", name="Next").click()
    notebook.page.keyboard.press("ArrowRight")
    expect(panel.locator(".nms-stepper p")).to_contain_text("a duplicate")
    expect(panel.locator(".nms-curve [data-key]")).to_have_count(2)
    panel.get_by_role("button", name="Last step").click()
    expect(figure(panel, "all-point AP")).to_have_text("0.7556")
    panel.locator('tr[data-key="0:box:2"]').hover()
    expect(panel.locator('rect.nms-lit[data-box="2"]')).to_have_count(1)
    expect(panel.locator(".nms-curve .nms-lit")).to_have_attribute("data-key", "0:box:2")


def test_no_backlog_builds_up_behind_a_busy_function(notebook):
    panel = notebook.show(
        "calls = []\n"
        "def nms(boxes, scores, threshold):\n"
        "    calls.append(threshold)\n"
        "    if len(calls) > 1: time.sleep(0.5)\n"
        "    return nmslab.nms(boxes, scores, threshold)\n"
        "widgets.Suppression(scenes.five_boxes(), nms=nms)"
    )
    panel.get_by_role("slider").evaluate(
        """slider => { for (let at = 51; at <= 100; at++) {
            slider.value = at / 100; slider.dispatchEvent(new Event("input", { bubbles: true }));
        } }"""
    )
    settled(panel)
    assert printed(notebook, "calls") == [0.5, 0.51, 1]


def test_an_endless_loop_shows_in_a_widget_that_keeps_working(notebook):
    panel = notebook.show(
        "def nms(boxes, scores, threshold):\n"
        "    while threshold > 0.6: pass\n"
        "    return nmslab.nms(boxes, scores, threshold)\n"
        "widgets.Suppression(scenes.five_boxes(), nms=nms)"
    )
    slide(notebook, panel, "NMS threshold", 0.5, 0.8)
    expect(panel.locator(".nms-note")).to_contain_text("did not finish")
    expect(panel.get_by_role("button", name="Try again")).to_be_visible()
    slide(notebook, panel, "NMS threshold", 0.8, 0)
    expect(figure(panel, "kept")).to_have_text("1")
    expect(panel.locator(".nms-note")).to_contain_text("agrees")


def test_the_workbench_switches_between_photos(notebook):
    panel = notebook.show("widgets.Workbench([scenes.crowd(), scenes.photo('coins')])")
    expect(figure(panel, "false negatives")).to_have_text("1")
    panel.get_by_role("button", name="Soft").click()
    expect(figure(panel, "false negatives")).to_have_text("0")
    panel.get_by_label("Scene", exact=True).select_option("1")
    expect(panel.locator("[data-box]")).to_have_count(
        printed(notebook, "len(scenes.photo('coins').boxes)")
    )
    width = panel.locator("image").evaluate(
        "image => fetch(image.href.baseVal).then(reply => reply.blob())"
        ".then(createImageBitmap).then(bitmap => bitmap.width)"
    )
    assert width > 100


def test_a_box_is_grabbed_by_its_middle_though_an_edge_runs_there(notebook):
    boxes = "[(20, 0, 60, 40), (44, 22, 48, 38)], [0.9, 0.8], [(0, 0, 40, 40)]"
    panel = notebook.show(f"widgets.Matching({boxes})")
    notebook.drag(point(panel, 44, 26), point(panel, 46, 26))  # a far smaller box keeps its edge
    expect(state(panel, 1)).to_have_attribute("data-at", "46.0 22.0 50.0 38.0")
    notebook.drag(point(panel, 40, 20), point(panel, 30, 20))
    expect(state(panel, 0)).to_have_attribute("data-at", "10.0 0.0 50.0 40.0")
    expect(panel.locator('[data-truth="0"]')).to_have_attribute("data-at", "0.0 0.0 40.0 40.0")
