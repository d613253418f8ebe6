"""The drags and clicks that the lessons on the forest's detector ask for."""

import pytest
from browser.driver import figure, point, settled, slide
from playwright.sync_api import expect

pytestmark = pytest.mark.lessons("4-project/01_pixels_to_boxes", "4-project/02_train_the_head")

TILE = "from nmslab import forest\ntile = forest.tiles('validation')[2]\n"
POINTS = """from nmslab.training.distances import box_targets
grid = [(x, y) for y in range(2, 44, 4) for x in range(2, 64, 4)]
trees = [(3, 7, 33, 37), (44, 8, 56, 20)]
widgets.PointByPoint"""


def press(panel, name):
    panel.get_by_role("button", name=name, exact=True).click()
    settled(panel)


def value(panel, name):
    settled(panel)
    return float(figure(panel, name).text_content())


def cells(panel, row):
    settled(panel)
    return panel.locator("tbody tr").nth(row).locator("td").all_text_contents()


def test_the_next_point_reports_the_same_tree_and_the_grass_has_a_box(notebook):
    panel = notebook.show(TILE + "widgets.ScoreMap(tile)")
    picked = figure(panel, "point (x, y)")
    expect(picked).to_have_text("126, 26")
    left = float(cells(panel, 1)[1])
    notebook.page.mouse.click(*point(panel, 130.8, 25))
    expect(picked).to_have_text("130, 26")
    assert abs(float(cells(panel, 1)[1]) - left) < 1
    notebook.page.keyboard.press("ArrowDown")
    expect(picked).to_have_text("130, 30")
    notebook.drag(point(panel, 130, 30), point(panel, 110, 130))
    expect(picked).to_have_text("110, 130")
    assert value(panel, "score") < 0.2
    expect(panel.locator("[data-picked] rect")).to_be_visible()
    press(panel, "Photo")
    expect(panel.locator(".nms-stage image")).to_have_count(1)


def test_a_lower_threshold_shows_more_boxes(notebook):
    panel = notebook.show(TILE + "widgets.ScoreMap(tile, 'boxes')")
    expect(figure(panel, "boxes reach τₛ")).to_have_text("75")
    slide(notebook, panel, "Score threshold", 0.5, 0.1)
    expect(figure(panel, "boxes reach τₛ")).to_have_text("1000")


def test_a_box_dragged_onto_another_has_an_iou_of_1(notebook):
    panel = notebook.show(
        "columns = [(7, 7, 17, 17), (16, 0, 26, 8), (22, 14, 28, 20)]\n"
        "widgets.BoxByBox([(0, 0, 10, 10), (12, 2, 20, 12)], column_boxes=columns, "
        "iou_matrix=nmslab.iou_matrix)"
    )
    notebook.drag(point(panel, 4, 4), point(panel, 11, 11))
    assert cells(panel, 0)[2] == "1, 0.006, 0"
    press(panel, "Reset")
    notebook.drag(point(panel, 10, 14), point(panel, 4, 20))
    assert [cells(panel, row)[2] for row in (0, 1)] == ["0, 0, 0", "0, 0.176, 0"]


def test_a_small_box_loses_its_points_and_takes_those_of_a_large_one(notebook):
    panel = notebook.show(POINTS + "(grid, trees, 4)")
    assert value(panel, "for G0") == value(panel, "for G1") == 9
    notebook.drag(point(panel, 56, 20), point(panel, 45, 9))
    assert value(panel, "for G1") == 0
    press(panel, "Reset")
    notebook.drag(point(panel, 50, 14), point(panel, 18, 22))
    assert (value(panel, "for G0"), value(panel, "for G1")) == (0, 9)


def test_targets_follow_a_dragged_box(notebook):
    call = "([(14, 18), (38, 30)], [0, -1], trees, box_targets=box_targets)"
    panel = notebook.show(POINTS + call)
    assert cells(panel, 0)[1] == "11, 11, 19, 19"
    notebook.drag(point(panel, 18, 22), point(panel, 21, 22))
    assert cells(panel, 0)[1] == "8, 11, 22, 19"


def test_one_step_ranks_the_trees_and_the_rest_raise_their_scores(notebook):
    panel = notebook.show("widgets.HeadTraining(step=0)")
    assert value(panel, "AP with NMS") < 0.3
    slide(notebook, panel, "Training step", 0, 0)
    notebook.page.keyboard.press("ArrowRight")
    expect(panel.locator("output")).to_have_text("1")
    assert value(panel, "AP with NMS") > 0.5 and value(panel, "top score here") < 0.25
    slide(notebook, panel, "Training step", 0, 1)
    assert value(panel, "top score here") > 0.8


def test_nms_changes_the_best_boxes_of_one_to_many_far_more(notebook):
    panel = notebook.show("widgets.HeadTraining(rules=['one-to-many', 'one-to-one'], seeds=2)")
    gains = []
    for rule, positives in ("one-to-many", 145), ("one-to-one", 17):
        press(panel, rule)
        press(panel, "Labels")
        expect(panel).to_contain_text(f"the {positives} positive points")
        found = []
        for show in "Boxes", "After NMS":
            press(panel, show)
            found.append(panel.locator("[data-true-positives] rect").count())
        gains.append(found[1] - found[0])
    assert gains[0] > gains[1] + 2
    press(panel, "1")
    expect(panel.locator("tbody tr")).to_have_count(3)


def test_a_click_between_two_points_picks_the_nearer_in_a_zoomed_map(notebook):
    panel = notebook.show(TILE + "widgets.ScoreMap(tile)")
    for _ in range(3):
        press(panel, "Zoom in")
    notebook.page.mouse.click(*point(panel, 122.9, 29))
    expect(figure(panel, "point (x, y)")).to_have_text("122, 30")
