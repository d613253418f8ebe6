"""Labels, rows and the reasons in them do what a learner expects."""

import pytest
from browser.driver import point, settled, state
from playwright.sync_api import expect


def middle(locator):
    frame = locator.bounding_box()
    return frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2


def corners(box):
    return [float(value) for value in box.get_attribute("data-at").split()]


def test_a_label_moves_its_box_though_a_corner_lies_beneath(notebook):
    boxes = "[(20, 30, 60, 70), (70, 5, 95, 15)], [0.9, 0.8], size=(100, 80)"
    panel = notebook.show(f"w = widgets.Suppression(scenes.Scene.of({boxes}))\nw")
    label = panel.locator('[data-label][data-key="0:box:0"] rect')
    held = middle(label)
    # Any edit would move the label out of the way, so the page alone is told of this corner.
    state(panel, 1).evaluate(
        """(box, [clientX, clientY]) => {
            const stage = box.closest(".nms-stage");
            const [xMin, yMin, , , left, top, scale] = stage.dataset.view.split(" ").map(Number);
            const { x, y } = new DOMPoint(clientX, clientY)
                .matrixTransform(stage.firstElementChild.getScreenCTM().inverse());
            box.dataset.at = `${xMin + (x - left) / scale} ${yMin + (y - top) / scale} 95 75`;
        }""",
        held,
    )
    step = point(panel, 10, 0)[0] - point(panel, 0, 0)[0]
    notebook.drag(held, (held[0] + step, held[1]))
    expect(state(panel, 0)).to_have_attribute("data-at", "30.0 30.0 70.0 70.0")
    notebook.drag(point(panel, 30, 30), point(panel, 25, 25))  # the label's dot is still a corner
    expect(state(panel, 0)).to_have_attribute("data-at", "25.0 25.0 70.0 70.0")


def test_every_label_of_a_crowded_scene_moves_its_own_box(notebook):
    panel = notebook.show("widgets.Suppression(scenes.crowd(), iou_threshold=0.7)")
    keys = panel.locator("[data-label]").evaluate_all("all => all.map(one => one.dataset.key)")
    assert len(keys) > 3
    for key in keys:
        box = panel.locator(f'rect[data-key="{key}"]')
        before, (x, y) = corners(box), middle(panel.locator(f'[data-label][data-key="{key}"] rect'))
        notebook.drag((x, y), (x + 12, y), steps=2)
        settled(panel)
        moved = [now - then for now, then in zip(corners(box), before, strict=True)]
        assert moved[0] > 0
        assert moved == pytest.approx([moved[0], 0, moved[0], 0])
        panel.get_by_role("button", name="Undo").click()
        settled(panel)


@pytest.mark.parametrize(
    ("widget", "movable"),
    [
        ("Suppression(scenes.five_boxes())", True),
        ("Curve(scenes.six_detections())", True),
        ("ErrorTypes(scenes.six_detections())", True),
        ("BoxByBox([(0, 0, 9, 9), (3, 3, 20, 20)], box_area=nmslab.box_area)", True),
        ("AnchorGrid()", True),
        ("Pipelines('A')", False),
    ],
)
def test_a_row_picks_its_box_and_the_arrows_then_move_it(notebook, widget, movable):
    panel = notebook.show(f"widgets.{widget}")
    row = panel.locator("tr[data-key]").nth(1)
    row = panel.locator(f'tr[data-key="{row.get_attribute("data-key")}"]')
    row.click()
    expect(row).to_have_attribute("aria-current", "true")
    box = panel.locator("rect[data-active]")
    expect(box).to_have_attribute("data-key", row.get_attribute("data-key"))
    if movable:
        left = corners(box)[0]
        notebook.page.keyboard.press("ArrowRight")
        settled(panel)
        assert corners(box)[0] == left + 1


def test_a_row_names_every_decay(notebook):
    boxes = "[(0, 0, 10, 10), (8, 0, 18, 10), (4, 0, 14, 10)], [0.9, 0.8, 0.7]"
    panel = notebook.show(f"widgets.Suppression({boxes}, 0.4, method='soft')")
    expect(panel.locator('tr[data-key="0:box:2"]')).to_contain_text(
        "by A, IoU 0.43; then by B, IoU 0.43"
    )


def test_a_detection_on_an_object_of_another_class_says_so(notebook):
    panel = notebook.show(
        "widgets.Matching(scenes.Scene.of([(0, 0, 10, 10)], [1], [(0, 0, 10, 10), (30, 0, 40, 10)],"
        " classes=['cat'], gt_classes=['cat', 'dog']))"
    )
    row = panel.locator('tr[data-key="0:box:0"]')
    notebook.drag(point(panel, 5, 5), point(panel, 20, 5))
    expect(row).to_contain_text("overlaps nothing")
    notebook.drag(point(panel, 20, 5), point(panel, 35, 5))
    expect(row).to_contain_text("of another class")
