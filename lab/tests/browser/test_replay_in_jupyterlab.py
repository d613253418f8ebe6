"""A learner steps through a function that they wrote in a cell."""

from browser.driver import settled, state
from playwright.sync_api import expect
from widgets.test_replay import PLAIN


def test_buttons_and_keys_move_through_a_cell_and_light_its_boxes(notebook):
    notebook.run(1, f"from nmslab import compute_iou{PLAIN}")
    panel = notebook.show("widgets.Replay(scenes.five_boxes(), nms=nms)", 2)
    line = panel.locator(".nms-listing [aria-current]")
    expect(line).to_contain_text("order = sorted")
    for _ in range(7):
        panel.get_by_role("button", name="Next").click()
        settled(panel)
    expect(line).to_contain_text("if compute_iou")
    expect(state(panel, 4)).to_have_attribute("data-state", "second")
    expect(state(panel, 0)).to_have_attribute("data-state", "waiting")
    notebook.page.keyboard.press("ArrowLeft")
    expect(line).to_contain_text("for k in")
    panel.get_by_role("button", name="Last step").click()
    expect(panel.locator(".nms-stepper")).to_contain_text("It returns [1, ")


def test_the_next_step_is_in_the_function_as_it_is_now(notebook):
    notebook.run(1, f"from nmslab import compute_iou{PLAIN}")
    panel = notebook.show("widgets.Replay(scenes.five_boxes(), nms=nms)", 2)
    notebook.run(1, "def nms(boxes, scores, iou_threshold=0.5):\n    return [0]")
    panel.get_by_role("button", name="Next").click()
    expect(panel.locator(".nms-listing")).to_contain_text("return [0]")
    expect(panel.locator(".nms-stepper")).to_contain_text("It returns [0], but")
