"""Every drag, click and slider move that F1 to F5 ask for does what their text promises."""

from browser.driver import figure, point, settled, slide, state
from playwright.sync_api import expect


def drag(notebook, panel, start, end):
    notebook.drag(point(panel, *start), point(panel, *end))
    settled(panel)


def set_nms_threshold(notebook, panel, value):
    slider = panel.get_by_role("slider", name="NMS threshold")
    settled(panel)
    slide(notebook, panel, "NMS threshold", float(slider.input_value()), value, steps=2)
    settled(panel)
    expect(slider).to_have_value(str(value))


def row(panel, index):
    return panel.locator(f'tr[data-key="0:box:{index}"]')


def test_f1(lesson, notebook):
    f1 = lesson("2-exercises/F1_degenerate_iou")
    panel = f1.widget("widgets.Overlap(", "Drag a right corner of B to the left")
    expect(panel.get_by_role("status", name="IoU is 24 over 96")).to_be_visible()
    drag(notebook, panel, (9, 6), (4, 6))
    expect(panel.get_by_role("status", name="IoU is 4 over 96")).to_be_visible()

    panel = f1.widget("sketch = ", "Drag its boxes until you have such a pair")
    drag(notebook, panel, (13, 11), (17, 11))
    expect(panel.locator('[data-figure="IoU"]')).to_have_text("0")
    expect(panel.locator('[data-figure="+1 IoU"]')).not_to_have_text("0")
    expect(notebook.run(1, "check.touching_pair(sketch.answer(...))")).to_contain_text("✓")


def test_f2(lesson, notebook):
    f2 = lesson("2-exercises/F2_ap_invariance")
    panel = f2.widget("widgets.Curve(six)", "Click E, type 0.65", "AP falls to 0.7222")
    notebook.page.mouse.click(*point(panel, 54, 100))
    for score, ap in [("0.65", "0.7556"), ("0.55", "0.7222")]:
        settled(panel)
        panel.get_by_label("Score", exact=True).fill(score)
        notebook.page.keyboard.press("Enter")
        expect(row(panel, 4)).to_contain_text(score)
        expect(figure(panel, "all-point AP")).to_have_text(ap)
    expect(panel.locator("tbody tr").last).to_have_attribute("data-key", "0:box:4")

    panel = f2.widget("widgets.Curve(four_objects", "Drag F down", "Three heights fall to 0")
    expect(panel.locator(".nms-note")).to_contain_text("agrees")
    expect(figure(panel, "11-point AP")).to_have_text(f"{(3 + 5 * 3 / 4 + 3 * 2 / 3) / 11:.4f}")
    drag(notebook, panel, (42, 6), (42, 21))
    expect(figure(panel, "11-point AP")).to_have_text(f"{(3 + 5 * 3 / 4) / 11:.4f}")


def test_f3(lesson, notebook):
    f3 = lesson("2-exercises/F3_soft_nms")
    panel = f3.widget("Suppression(neighbours", "Raise τ to 0.6", "Drag B a little to the left")
    expect(state(panel, 1)).to_have_attribute("data-state", "suppressed")
    set_nms_threshold(notebook, panel, 0.6)
    expect(state(panel, 1)).to_have_attribute("data-state", "kept")
    drag(notebook, panel, (66, 60), (63, 60))
    expect(state(panel, 1)).to_have_attribute("data-at", "28.0 15.0 68.0 105.0")
    expect(state(panel, 1)).to_have_attribute("data-state", "suppressed")

    panel = f3.widget("Suppression(three_boxes", "Lower τ to 0.3", "Press **Hard**")
    expect(panel.locator(".nms-note")).to_contain_text("agrees")
    expect(row(panel, 2)).to_contain_text("0.35")
    set_nms_threshold(notebook, panel, 0.3)
    expect(row(panel, 2)).to_contain_text("0.22")
    panel.get_by_role("button", name="Hard").click()
    expect(state(panel, 2)).to_have_attribute("data-state", "suppressed")

    panel = f3.widget("Matching(crowd)", "three people and four detections, before any NMS")
    expect(figure(panel, "true positives")).to_have_text("3")
    expect(figure(panel, "false positives")).to_have_text("1")


def test_f4(lesson, notebook):
    f4 = lesson("2-exercises/F4_recall_denominator")
    panel = f4.widget("widgets.Matching(six)", "every object is found")
    expect(figure(panel, "false negatives")).to_have_text("0")

    panel = f4.widget("Curve(new_image", "Drag D down", "write `precision_recall=suspect`")
    expect(figure(panel, "all-point AP")).to_have_text("0.8333")
    drag(notebook, panel, (30, 6), (30, 21))
    expect(figure(panel, "all-point AP")).to_have_text("0.5556")
    panel = notebook.show(notebook.source(0).replace("=precision_recall", "=suspect"))
    expect(panel).to_contain_text("Dashed: the reference")
    expect(figure(panel, "all-point AP")).to_have_text("0.625")


def test_f5(lesson, notebook):
    def results(panel):
        """For each τ: the AP, the false negatives and the false positives."""
        for tau in (0.3, 0.5, 0.7):
            set_nms_threshold(notebook, panel, tau)
            names = "all-point AP", "false negatives", "false positives"
            yield [float(figure(panel, name).text_content()) for name in names]

    f5 = lesson("2-exercises/F5_threshold_experiment")
    panel = f5.widget("Workbench(", "Move the **NMS threshold**", "write `tuning[4]` in place of")
    aps, false_negatives, false_positives = zip(*results(panel), strict=True)
    assert aps[0] < aps[1] > aps[2]
    assert false_negatives == (1, 0, 0)
    assert false_positives[2] > max(false_positives[:2])

    panel = notebook.show(notebook.source(0).replace("tuning[1]", "tuning[4]"))
    aps, _, _ = zip(*results(panel), strict=True)
    assert aps[0] > max(aps[1:])
