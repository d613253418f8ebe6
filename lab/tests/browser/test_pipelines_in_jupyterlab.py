"""The controls of the pipeline and rule widgets, in JupyterLab."""

from browser.driver import figure, slide
from playwright.sync_api import expect


def test_a_loose_threshold_forgives_pipeline_a_and_not_b(notebook):
    board = notebook.run(0, "widgets.Pipelines('A')").locator(".nms-board")
    expect(figure(board, "AP")).to_have_text("0.00")
    slide(notebook, board, "Matching threshold", 0.5, 0.1)
    expect(figure(board, "AP")).to_have_text("1.00")
    board.get_by_role("button", name="B", exact=True).click()
    expect(figure(board, "AP")).to_have_text("0.00")
    board.get_by_role("button", name="training").click()
    expect(board.locator("image")).to_have_count(2)


def test_a_switch_changes_the_map(notebook):
    source = "from nmslab.samples import *\nwidgets.Rules(nmslab.evaluate(TRUTH, DETECTIONS))"
    board = notebook.run(0, source).locator(".nms-board")
    expect(figure(board, "gap")).to_have_text("+0.0000")
    board.get_by_role("button", name="+1").click()
    expect(figure(board, "mAP")).to_have_text("0.5699")
