"""Each drag, click and slider move that these lessons ask for does what their text says."""

from browser.driver import figure, point, printed, settled, slide, state
from playwright.sync_api import expect


def press(panel, name):
    panel.get_by_role("button", name=name, exact=True).click()
    settled(panel)


def move(notebook, panel, name, value):
    """Drag a slider that runs from 0 to 1, and finish with the arrow keys if it is a step off."""
    slider = panel.get_by_role("slider", name=name)
    slide(notebook, panel, name, float(slider.input_value()), value, steps=2)
    settled(panel)
    steps = round(100 * (value - float(slider.input_value())))
    assert abs(steps) <= 2
    for _ in range(abs(steps)):
        slider.press("ArrowRight" if steps > 0 else "ArrowLeft")
    settled(panel)


def read(panel, *names):
    settled(panel)
    values = [float(figure(panel, name).text_content().replace(",", "")) for name in names]
    return values if len(values) > 1 else values[0]


def shown(panel):
    """How many detections are matched, rightly or wrongly."""
    return sum(read(panel, "true positives", "false positives"))


def test_many_images(notebook, lesson):
    page, open_lesson = notebook.page, lesson("1-chapter/05_many_images")
    panel = open_lesson.widget("ManyImages(images)", "find the false positive B₀")
    expect(panel.locator(".nms-ranking tbody tr").nth(1)).to_contain_text("B₀")

    panel = open_lesson.widget(
        "ManyImages(images, mean_ap", "Drag B₀ onto the class 1 object", "type 0.5 into its"
    )
    notebook.drag(point(panel, 65, 5), point(panel, 35, 35))
    expect(state(panel, 1).first).to_have_attribute("data-at", "30.0 30.0 40.0 40.0")
    assert read(panel, "false positives", "mAP") == [1, 0.6667]
    press(panel, "Reset")
    page.mouse.click(*point(panel, 65, 5))
    panel.get_by_label("Score", exact=True).fill("0.5")
    page.keyboard.press("Enter")
    expect(figure(panel, "AP of class 0")).to_have_text("1")
    expect(panel.locator(".nms-ranking tbody tr").last).to_contain_text("B₀")

    for call, kept in ("Suppression(coffee", 3), ("Suppression(pet", 2):
        panel = open_lesson.widget(call, "Press **Class-agnostic**")
        assert read(panel, "kept") == kept
        press(panel, "Class-agnostic")
        assert read(panel, "kept") == 1

    panel = open_lesson.widget("Curve(shelf", "Press **11-point**", r"\text{IoU}}$ to 0.8")
    for name, ap in ("11-point", 0.6818), ("all-point", 0.6875):
        press(panel, name)
        assert read(panel, f"{name} AP") == ap
    move(notebook, panel, "Matching threshold", 0.8)
    assert read(panel, "all-point AP") == 0.25


def test_the_lab(notebook, lesson):
    open_lesson = lesson("1-chapter/06_lab")
    panel = open_lesson.widget("Curve(six", "Press **Next**")
    for _ in range(6):
        press(panel, "Next ›")
    assert read(panel, "false positives", "all-point AP") == [3, 0.7556]

    panel = open_lesson.widget("Workbench(coins)", "from 0.5 to 0.9", "0 to 0.75", "0.5 to 0.75")
    boxes, found, ap = shown(panel), *read(panel, "true positives", "all-point AP")
    move(notebook, panel, "NMS threshold", 0.9)
    assert shown(panel) > 3 * boxes
    move(notebook, panel, "NMS threshold", 0.5)
    move(notebook, panel, "Score threshold", 0.75)
    assert read(panel, "true positives") < found - 5
    move(notebook, panel, "Score threshold", 0)
    move(notebook, panel, "Matching threshold", 0.75)
    assert shown(panel) == boxes and read(panel, "all-point AP") < ap / 4

    panel = open_lesson.widget("Workbench(astronaut)", r"raise $\tau_s$ to 0.9", "**No NMS**")
    assert shown(panel) == 11
    move(notebook, panel, "Score threshold", 0.9)
    assert 0 < shown(panel) < 11 and read(panel, "all-point AP") == 1
    press(panel, "No NMS")
    assert read(panel, "all-point AP") == 1

    panel = open_lesson.widget("Workbench(tile", "Press **+** to zoom in")
    press(panel, "Zoom in")
    expect(panel.locator(".nms-stage")).to_have_attribute("data-zoomed", "")
    assert read(panel, "false positives") > 0


def test_a_typical_mistake(notebook, lesson):
    open_lesson = lesson("1-chapter/07_typical_mistake")
    panel = open_lesson.widget("Curve(six", "from 0.95 to 0.6", "from 0.85 to 0.9")
    numbers = "precision at τₛ", "recall at τₛ", "all-point AP"
    assert read(panel, *numbers) == [1, 0.33, 0.7556]
    for threshold, expected in {0.6: [0.5, 1], 0.85: [0.67, 0.67], 0.9: [0.5, 0.33]}.items():
        move(notebook, panel, "Score threshold", threshold)
        assert read(panel, *numbers) == [*expected, 0.7556]

    panel, kept = open_lesson.widget("sketch =", "Move τ from 0 to 1", "drag a corner"), []
    for threshold in 0, 0.2, 0.4, 1:
        move(notebook, panel, "NMS threshold", threshold)
        kept.append(read(panel, "kept"))
    assert kept == sorted(kept) and kept[0] < kept[-1]
    # Make C and D the two halves of B, and put A over B's top.
    notebook.drag(point(panel, 4, 6), point(panel, 8, 4))
    for middle, target, corner, end in [
        ((27, 12), (17, 9), (22, 14), (18, 14)),
        ((25, 9), (11, 9), (16, 14), (12, 14)),
    ]:
        notebook.drag(point(panel, *middle), point(panel, *target))
        notebook.drag(point(panel, *corner), point(panel, *end))
    settled(panel)
    assert printed(notebook, "repr(check.fewer_kept.judge(sketch._as_answer()).state)") == "right"


def test_your_own_detector(notebook, lesson):
    open_lesson = lesson("3-practice/06_your_own_detector")
    panel = open_lesson.widget("Workbench(", "to 0.3. Two false", "**street_07**", "by its label")
    true, false = read(panel, "true positives", "false positives")
    move(notebook, panel, "Matching threshold", 0.3)
    assert read(panel, "true positives", "false positives") == [true + 2, false - 2]
    move(notebook, panel, "Matching threshold", 0.5)
    panel.get_by_label("Scene", exact=True).select_option(label="street_07")
    expect(state(panel, 5)).to_be_visible()
    expect(state(panel, 2)).not_to_have_attribute("data-state", "hit")
    settled(panel)
    label = panel.locator('[data-label][data-key$=":box:2"] rect').bounding_box()
    x, y = label["x"] + label["width"] / 2, label["y"] + label["height"] / 2
    notebook.drag((x, y), (x, y - 12))
    expect(state(panel, 2)).to_have_attribute("data-state", "hit")

    panel = open_lesson.widget("Rules(sample)", "Move one switch at a time")
    for position, back, sign in [
        ("+1", "half-open", "0.5202"),
        ("0.5 to 0.95", "0.5", "0.0999"),
        ("11", "all", "0.3961"),
        ("ignored", "counted", "0.4124"),
        ("100", "none", "0.3917"),
    ]:
        press(panel, position)
        expect(panel.locator("tr", has_text="sign")).to_contain_text(sign)
        press(panel, back)


def test_real_tools(lesson):
    panel = lesson("Real_tools").widget("Workbench(three)", "Choose each scene in the **Scene**")
    for name, suppressed in ("tie", 0), ("pair", 1), ("threshold", 1):
        panel.get_by_label("Scene", exact=True).select_option(label=name)
        settled(panel)
        expect(state(panel, suppressed)).to_have_attribute("data-state", "suppressed")
