"""The drags and clicks that the project's last two lessons ask for."""

import pytest
from browser.driver import figure, settled, slide
from playwright.sync_api import expect

pytestmark = pytest.mark.lessons("4-project/03_choose_and_report", "4-project/04_survey_a_forest")

TILES = (
    "from nmslab import forest\n"
    "tiles = [t.only(nmslab.nms(t.boxes, t.scores)) for t in forest.tiles({!r})]\n"
)


def press(panel, words):
    settled(panel)
    panel.get_by_role("button", name=words, exact=True).click()


def test_the_gallery_shows_labels_on_request_and_then_the_false_negatives(notebook):
    panel = notebook.show(TILES.format("test") + "widgets.ErrorGallery(tiles, boxes=False)")
    first = panel.locator('[data-error="1"]')
    expect(panel.locator('[data-error] image[href^="blob:"]')).to_have_count(8)
    expect(first).not_to_contain_text("IoU")
    press(panel, "show")
    expect(first).to_contain_text("best IoU 0.45")
    press(panel, "Next ›")
    expect(panel.locator('[data-error="9"]')).to_be_visible()
    press(panel, "false negatives")
    expect(first).to_contain_text("no box matches it")


def test_a_lower_threshold_trades_errors_in_the_other_forests(notebook):
    panel = notebook.show(
        TILES.format("elsewhere") + "widgets.ErrorGallery(tiles, 'false negatives')"
    )
    expect(figure(panel, "false negatives")).to_have_text("76")
    slide(notebook, panel, "Score threshold", 0.5, 0.3, steps=2)
    expect(figure(panel, "false negatives")).to_have_text("57")
    expect(figure(panel, "false positives")).to_have_text("67")


def test_calibration_depends_on_both_thresholds(notebook):
    panel = notebook.show(TILES.format("test") + "widgets.Reliability(tiles)")
    expect(figure(panel, "calibration error")).to_have_text("0.182")
    slide(notebook, panel, "Score threshold", 0, 0.6, steps=2)
    expect(figure(panel, "calibration error")).to_have_text("0.091")
    slide(notebook, panel, "Score threshold", 0.6, 0, steps=2)
    slide(notebook, panel, "Matching threshold", 0.5, 0.75, steps=2)
    expect(panel.locator('[data-bin="0.8 to 0.9"]')).to_contain_text("0.67")


def test_the_count_follows_the_merge_the_overlap_and_the_threshold(notebook):
    panel = notebook.show("widgets.Survey(overlap=48, merge='none')")
    counted = figure(panel, "trees counted")
    expect(counted).to_have_text("251")
    press(panel, "NMS")
    expect(counted).to_have_text("172")
    expect(figure(panel, "cut by a seam")).to_have_text("26")
    press(panel, "drop cut boxes + NMS")
    expect(counted).to_have_text("155")
    for overlap, tiles, found in [("0", "9", "77"), ("96", "20", "87"), ("48", "12", "87")]:
        press(panel, overlap)
        expect(figure(panel, "tiles")).to_have_text(tiles)
        expect(figure(panel, "true positives")).to_have_text(found)
    slide(notebook, panel, "Score threshold", 1 / 3, 0.45, steps=2)
    expect(counted).to_have_text("121")


def test_a_drag_moves_no_box_and_the_zoom_keeps_the_count(notebook):
    panel = notebook.show("widgets.Survey()")
    best = panel.locator('rect[data-box="0"]')
    before, corners = best.bounding_box(), best.get_attribute("data-at")
    middle = before["x"] + before["width"] / 2, before["y"] + before["height"] / 2
    notebook.drag(middle, (middle[0] + 60, middle[1] + 60), steps=2)
    settled(panel)
    assert (best.bounding_box(), best.get_attribute("data-at")) == (before, corners)
    press(panel, "Zoom in")
    expect(panel.locator(".nms-stage")).to_have_attribute("data-zoomed", "")
    expect(figure(panel, "trees counted")).to_have_text("155")


def test_precision_can_be_made_perfect_on_one_tile(notebook):
    source = "widgets.Workbench(forest.tiles('validation')[1], score_threshold=0.5)"
    panel = notebook.show(f"from nmslab import forest\n{source}")
    for start, end, precision in [(0.5, 0.7, "1"), (0.7, 0.3, "0.32")]:
        slide(notebook, panel, "Score threshold", start, end, steps=2)
        expect(figure(panel, "precision at τₛ")).to_have_text(precision)


def test_a_broken_pipeline_is_compared_with_the_healthy_one(notebook):
    panel = notebook.show("widgets.Survey(student='Ada Lovelace')")
    expect(figure(panel, "false positives")).to_have_text("84")
    press(panel, "healthy")
    expect(figure(panel, "false positives")).to_have_text("68")
    press(panel, "difference")
    expect(figure(panel, "only in yours")).to_have_text("17")
