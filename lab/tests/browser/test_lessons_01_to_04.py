"""Every drag, click and slider move that the first four lessons ask for."""

import re

from browser.driver import figure, point, settled, state
from playwright.sync_api import expect

AXES = [("x", "width"), ("y", "height")]


def press(panel, name, times=1):
    for _ in range(times):
        panel.get_by_role("button", name=name).click()
        settled(panel)


def slide_to(panel, name, value):
    """Click near the value, and reach it with the arrow keys, as the first hint advises."""
    slider = panel.get_by_role("slider", name=name)
    frame = slider.bounding_box()
    slider.click(position={"x": 8 + (frame["width"] - 16) * value, "y": frame["height"] / 2})
    settled(panel)
    steps = round((value - float(slider.input_value())) * 100)
    for _ in range(abs(steps)):
        slider.press("ArrowRight" if steps > 0 else "ArrowLeft")
        settled(panel)
    expect(slider).to_have_value(f"{value:g}")


def drag_label(notebook, panel, index, centre):
    """Hold a box by the middle of its label, and move it until its centre is there."""
    left, top, right, bottom = map(float, state(panel, index).get_attribute("data-at").split())
    start, end = point(panel, (left + right) / 2, (top + bottom) / 2), point(panel, *centre)
    label = panel.locator(f'[data-label][data-key="0:box:{index}"] rect').bounding_box()
    x, y = label["x"] + label["width"] / 2, label["y"] + label["height"] / 2
    notebook.drag((x, y), (x + end[0] - start[0], y + end[1] - start[1]))
    settled(panel)


def expect_states(panel, **states):
    for name, value in states.items():
        expect(state(panel, ord(name) - ord("A"))).to_have_attribute("data-state", value)


def expect_figures(panel, figures):
    for name, value in figures.items():
        expect(figure(panel, name)).to_have_text(value)


def test_01_opening_question(lesson, notebook):
    page = lesson("1-chapter/01_opening_question")
    panel = page.widget('astronaut, method="none"', "Press **Hard** to see this happen")
    expect_figures(panel, {"kept": "105"})
    press(panel, "Hard")
    expect_figures(panel, {"kept": "11"})

    panel = page.widget("Matching(best_two)", "**drag A by its label** onto", "drag B away")
    expect_states(panel, A="hit", B="false-alarm")
    drag_label(notebook, panel, 0, (370, 430))
    expect_states(panel, A="false-alarm", B="hit")
    drag_label(notebook, panel, 1, (100, 350))
    expect_figures(panel, {"false positives": "2", "false negatives": "1"})

    panel = page.widget("astronaut, iou_threshold=1.0", "slowly down from 1")
    for threshold, kept in [(0.9, "46"), (0.3, "10"), (0.01, "6"), (0, "1")]:
        slide_to(panel, "NMS threshold", threshold)
        expect_figures(panel, {"kept": kept})

    panel = page.widget("Suppression(coins", "Press **Hard** to switch on NMS")
    press(panel, "Hard")
    expect_figures(panel, {"boxes in": "1137", "kept": "21"})


def test_01_shows_its_overview_without_a_network(notebook):
    output = notebook.run(
        0,
        "from IPython.display import HTML\nfrom nmslab.drawing.overview import overview\n"
        "HTML(overview(scenes.photo('coffee')))",
    )
    pictures = output.locator("figure")
    expect(pictures).to_have_count(4)
    assert [one.locator("[data-box]").count() for one in pictures.all()] == [0, 10, 3, 3]
    expect(pictures.last.locator('[data-state="hit"]')).to_have_count(3)
    expect(output.locator('image[href^="data:image/jpeg"]')).to_have_count(4)


def test_02_definitions(lesson, notebook):
    page = lesson("1-chapter/02_definitions")
    panel = page.widget("Overlap", "corner is at (10, 5)", "only touch", "until B is inside A")
    for start, end, iou in [
        ((25, 13), (15, 10), "0.3333"),
        ((17, 10), (22, 10), "0"),
        ((20, 10), (15, 10), "0.3333"),
        ((20, 15), (14, 11), "0.24"),  # the corner: 4 × 6 inside A's 100
        ((12, 8), (20, 20), "0"),
    ]:
        notebook.drag(point(panel, *start), point(panel, *end))
        expect(panel.locator('[data-figure="IoU"]')).to_have_text(iou)
    expect(state(panel, 1)).to_have_attribute("data-at", "18.0 17.0 22.0 23.0")

    panel = page.widget("five_boxes", "down to 0.5, and then slowly down to 0")
    for threshold, kept, index, story in [
        (0.5, "4", 4, "by B, IoU 0.64"),
        (0.26, "3", 3, "by B, IoU 0.47"),
        (0.25, "2", 0, "by B, IoU 0.25"),
        (0, "1", 2, "by B, IoU 0"),
    ]:
        slide_to(panel, "NMS threshold", threshold)
        expect_figures(panel, {"kept": kept})
        expect(panel.locator(f'tr[data-key="0:box:{index}"]')).to_contain_text(story)

    panel = page.widget("Matching(six)", "Raise it to 0.85")
    expect_states(panel, A="hit", B="false-alarm")
    slide_to(panel, "Matching threshold", 0.85)
    expect_states(panel, A="false-alarm", B="hit")

    panel = page.widget("Curve(three", "**Next** three times", "drag B by its label onto G2")
    press(panel, "Next", 3)
    dots = [dot.bounding_box() for dot in panel.locator(".nms-curve [data-key] circle").all()]
    across, down = ([dot[at] + dot[size] / 2 for dot in dots] for at, size in AXES)
    assert abs(across[1] - across[0]) < 1 and across[2] > across[1] + 10
    assert down[0] < down[2] < down[1]
    expect_figures(panel, {"all-point AP": "0.5556"})
    drag_label(notebook, panel, 1, (55, 100))
    expect_figures(panel, {"all-point AP": "1"})


def test_03_hand_derivations(lesson):
    page = lesson("1-chapter/03_hand_derivations")
    panel = page.widget("Suppression(five", "press **Next** once", "step 1, and lower τ to 0.45")
    press(panel, "Next")
    expect_states(panel, B="kept", E="suppressed", D="waiting", A="waiting", C="waiting")
    press(panel, "Next", 3)
    expect(panel).to_contain_text("Kept, in order: B, D, A, C")
    press(panel, "Back", 3)
    slide_to(panel, "NMS threshold", 0.45)
    expect_states(panel, D="suppressed", A="waiting")
    press(panel, "Next")
    expect_states(panel, A="kept", C="waiting")

    panel = page.widget("Curve(six", "compare steps 2 and 3, and then steps 4 and 5")
    press(panel, "Next")
    for index, before, after in [(1, "0.5", "0.67"), (3, "0.5", "0.6")]:
        for button, last, precision in [
            ("Next", index, before),
            ("Next", index + 1, after),
            ("Back", index, before),
            ("Next", index + 1, after),
        ]:
            press(panel, button)
            expect(panel.locator(".nms-curve [data-key]")).to_have_count(last + 1)
            expect(panel.locator(f'tr[data-key="0:box:{last}"] td').nth(3)).to_have_text(precision)
    press(panel, "Next")
    expect_figures(panel, {"all-point AP": "0.7556"})


def test_04_minimal_code(lesson, notebook):
    page = lesson("1-chapter/04_minimal_code")
    panel = page.widget("Overlap", "Drag B exactly onto A", "only touch", "away from A's corner")
    for centre, iou in [((5, 5), "1"), ((15, 5), "0"), ((17, 17), "0")]:
        drag_label(notebook, panel, 1, centre)
        expect(panel.locator(".nms-yours b")).to_have_text(iou)
    expect(state(panel, 1)).to_have_attribute("data-at", "12.0 12.0 22.0 22.0")

    panel = page.widget("Suppression(row", "Press **Next** twice, and watch")
    press(panel, "Next", 2)
    expect_states(panel, A="kept", B="suppressed", C="kept")

    panel = page.widget("five_boxes(), nms=nms", "Move τ down to 0.26", "At 0.25")
    expect_states(panel, B="kept", E="suppressed")
    for threshold, fate in [(0.26, "kept"), (0.25, "suppressed")]:
        slide_to(panel, "NMS threshold", threshold)
        expect_states(panel, A=fate)

    panel = page.widget("Replay", "Find the step at which your code suppresses E")
    line = panel.locator(".nms-listing [aria-current]")
    loop = panel.locator('[data-variable="i"] .nms-referred')
    for _ in range(20):
        press(panel, "Next")
        if loop.all_text_contents() == ["E"] and "compute_iou" in line.text_content():
            break
    expect(loop).to_have_text("E")
    expect(state(panel, 4)).not_to_have_attribute("data-state", "waiting")

    panel = page.widget("Matching(pair", "Press **Next** twice to see", "to 0.7, and B becomes")
    press(panel, "Next", 2)
    expect(panel.locator(".nms-stepper")).to_contain_text("B takes G1 at IoU 0.64")
    slide_to(panel, "Matching threshold", 0.7)
    expect_states(panel, A="hit", B="false-alarm")

    panel = page.widget("Matching(six", "Drag A by its label to an empty place")
    expect_states(panel, A="hit", B="false-alarm")
    drag_label(notebook, panel, 0, (120, 100))
    expect_states(panel, A="false-alarm", B="hit")

    panel = page.widget("Curve(six", "Drag E to an empty place")
    expect_figures(panel, {"all-point AP": "0.7556"})
    notebook.drag(point(panel, 54, 100), point(panel, 120, 100))
    expect_figures(panel, {"all-point AP": "0.5556"})
    expect(panel.locator("tbody tr").last.locator("td").last).to_have_text("0.67")

    panel = page.widget("Workbench", "Move the NMS threshold τ up to 0.9")
    expect_figures(panel, {"all-point AP": re.compile(r"0\.(78[5-9]|79[0-4])")})
    slide_to(panel, "NMS threshold", 0.9)
    expect_figures(panel, {"all-point AP": re.compile(r"0\.(42[5-9]|43[0-4])")})
