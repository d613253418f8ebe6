"""Every drag, click and slider move that lessons P1 to P5 ask for, and what each promises."""

from browser.driver import figure, point, settled, slide
from playwright.sync_api import expect


def press(panel, name):
    panel.get_by_role("button", name=name, exact=True).click()
    settled(panel)


def move(notebook, panel, name, value):
    """Drag a slider's knob to about this value, and use the arrow keys for the last steps."""
    slider = panel.get_by_role("slider", name=name)
    low, high, step = (float(slider.get_attribute(key)) for key in ("min", "max", "step"))
    shares = [(place - low) / (high - low) for place in (float(slider.input_value()), value)]
    slide(notebook, panel, name, *shares, steps=1)
    settled(panel)
    left = round((value - float(slider.input_value())) / step)
    for _ in range(abs(left)):
        slider.press("ArrowRight" if left > 0 else "ArrowLeft")
        settled(panel)
    assert float(slider.input_value()) == value


def drag(notebook, panel, start, end):
    notebook.drag(point(panel, *start), point(panel, *end), steps=2)
    settled(panel)


def carry(notebook, panel, key, start, end):
    """Hold a box by the middle of its label, and move it as far as from `start` to `end`."""
    (x0, y0), (x1, y1) = point(panel, *start), point(panel, *end)
    label = panel.locator(f'[data-label][data-key="{key}"] rect').first.bounding_box()
    x, y = label["x"] + label["width"] / 2, label["y"] + label["height"] / 2
    notebook.drag((x, y), (x + x1 - x0, y + y1 - y0), steps=2)
    settled(panel)


def column(panel, place, table=0):
    settled(panel)
    cells = panel.locator("table").nth(table).locator(f"tbody td:nth-child({place})")
    return cells.all_text_contents()


def number(panel, name):
    settled(panel)
    return float(figure(panel, name).text_content().rstrip("%"))


def test_p1_assignment(lesson, notebook):
    p1 = lesson("3-practice/01_assignment")
    panel = p1.widget("AnchorGrid()", "until every object has a positive", "half a step right")
    assert column(panel, 4) == ["5", "none!", "none!"]
    move(notebook, panel, "Positive", 0.2)
    assert "none!" in column(panel, 4)
    move(notebook, panel, "Positive", 0.19)
    assert column(panel, 4)[0] == "21" and "none!" not in column(panel, 4)
    move(notebook, panel, "Positive", 0.7)
    assert column(panel, 4)[0] == "1"
    drag(notebook, panel, (36, 44), (40, 48))
    assert column(panel, 4)[0] == "none!"

    panel = p1.widget("AnchorGrid(assign", "**Claim the best anchor** to *On*", "G1 outwards")
    press(panel, "On")
    assert column(panel, 4) == ["5", "1", "1"] and number(panel, "negative") == 185
    drag(notebook, panel, (98, 24), (86, 36))
    assert int(column(panel, 4)[1]) > 1

    panel = p1.widget("street_shapes", "drag the pins", "Press **Fit by k-means**")
    assert number(panel, "covered") == 59.5 and column(panel, 3)[1] == "12.9%"
    drag(notebook, panel, (32, 32), (22, 58))
    assert number(panel, "covered") > 60
    press(panel, "Fit by k-means")
    assert number(panel, "covered") == 97

    panel = p1.widget("harbour_shapes", "from the picture appear in its place")
    for start, end in [((64, 64), (69, 28)), ((32, 32), (28, 54)), ((16, 16), (16, 10))]:
        drag(notebook, panel, start, end)
    assert all(float(share.rstrip("%")) >= 85 for share in column(panel, 3))
    notebook.run(1, "harbour_anchors = harbour.answer(...)")
    expect(notebook.cell(1)).to_contain_text("[[16, 10], [28, 54], [69, 28]]")

    panel = p1.widget("AssignmentRules()", "until it holds no dot", "the exact centre of G0")
    press(panel, "Points")
    assert column(panel, 3) == ["9", "4", "6"]
    drag(notebook, panel, (98, 10), (101, 13))
    drag(notebook, panel, (112, 24), (107, 19))
    assert column(panel, 3) == ["9", "none!", "6"]
    press(panel, "Reset")
    press(panel, "Heat map")
    assert column(panel, 3) == ["1", "1", "1"]
    drag(notebook, panel, (105, 17), (36, 44))
    assert column(panel, 3) == ["none!", "1", "1"]

    panel = p1.widget('"one-to-one"', "Drag G1 onto the centre of G0", "make it very small")
    drag(notebook, panel, (105, 17), (36, 44))
    assert column(panel, 3) == ["1", "1", "1"]
    drag(notebook, panel, (43, 51), (31, 39))
    assert column(panel, 2)[1] == "2 × 2" and column(panel, 3) == ["1", "1", "1"]


def test_p2_class_imbalance(lesson, notebook):
    def shares():
        return [round(float(share.rstrip("%"))) for share in column(panel, 4)]

    p2 = lesson("3-practice/02_class_imbalance")
    panel = p2.widget("LossShare", "raise the slider γ (gamma) slowly to 2")
    assert shares()[0] == 78
    move(notebook, panel, "Focus", 2)
    assert shares()[0] == 3

    panel = p2.widget("LossShare", "raise α to 0.95", "with α = 0.25 and γ = 2")
    easy = shares()[0]
    move(notebook, panel, "Balance", 0.95)
    assert shares()[0] < easy and shares()[1] == 4
    move(notebook, panel, "Balance", 0.25)
    move(notebook, panel, "Focus", 2)
    assert shares()[1] == 66

    panel = p2.widget("Mining", "raise the ratio from 1 to 3")
    move(notebook, panel, "Mining", 3)
    expect(figure(panel, "negatives selected")).to_have_text("6 of 18")
    assert round(number(panel, "of the background's loss is theirs")) == 92

    panel = p2.widget("Mining", "Move the slider to 2")
    move(notebook, panel, "Mining", 2)
    assert [panel.locator(f'[data-selected="{at}"]').count() for at in (7, 10)] == [1, 0]

    panel = p2.widget("Classifiers", "Look at each seed", r"raise $\tau_s$ to 0.8")
    for seed in "12340":
        press(panel, seed)
        expect(panel.locator("tr[aria-current]")).to_contain_text(f"seed {seed}")
    assert column(panel, 2)[::2] == ["144", "93"] and panel.locator("circle").count() == 3
    move(notebook, panel, "Score threshold", 0.8)
    assert column(panel, 2)[::2] == ["80", "0"] and panel.locator("circle").count() == 2


def test_p3_error_types(lesson, notebook):
    p3 = lesson("3-practice/03_error_types")
    panel = p3.widget("ErrorTypes", "Hold A by its label", "read the number of **misses**")
    at = 45, 8  # the top-left corner of A
    for corner, kind, misses in [
        ((10, 55), "true positive", 1),
        ((30, 55), "localisation", 1),
        ((45, 55), "background", 2),
        ((80, 55), "duplicate", 2),
        ((130, 55), "both", 2),
        ((150, 55), "classification", 1),
    ]:
        carry(notebook, panel, "0:box:0", at, corner)
        assert figure(panel, "type of A").text_content() == kind
        assert number(panel, "misses") == misses
        at = corner

    panel = p3.widget("ErrorTypes", "covers the right half of the car G0", "exactly on the van")
    drag(notebook, panel, (170, 75), (50, 75))
    carry(notebook, panel, "0:box:0", (45, 8), (30, 55))
    assert figure(panel, "type of A").text_content() == "localisation"
    assert column(panel, 3)[0] == "1"
    expect(panel.locator(".nms-note")).to_have_attribute("data-level", "agrees")

    def by_type(place):
        return dict(zip(column(panel, 1), map(float, column(panel, place)), strict=True))

    panel = p3.widget("ErrorCosts", "**An example of**", "to *show*", "down to 0.3 and up to 0.75")
    assert set(column(panel, 3)) == {"?"}
    press(panel, "duplicate")
    expect(panel.locator(".nms-stage")).to_contain_text("duplicate")
    press(panel, "show")
    counts, costs = by_type(2), by_type(3)
    assert (max(counts, key=counts.get), max(costs, key=costs.get)) == (
        "background",
        "localisation",
    )
    move(notebook, panel, "Matching threshold", 0.3)
    assert by_type(2)["localisation"] < counts["localisation"] / 2
    move(notebook, panel, "Matching threshold", 0.75)
    assert by_type(2)["localisation"] > counts["localisation"]

    panel = p3.widget("ErrorCosts", "choose *localisation*", "Press **+**", "drag the picture")
    press(panel, "localisation")
    stage = panel.locator(".nms-stage")
    expect(stage).to_contain_text("localisation")
    scale = float(stage.get_attribute("data-view").split()[6])
    press(panel, "Zoom in")
    assert float(stage.get_attribute("data-view").split()[6]) > scale
    view, frame = stage.get_attribute("data-view"), stage.bounding_box()
    x, y = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2
    notebook.drag((x, y), (x + 60, y + 60), steps=2)
    expect(stage).not_to_have_attribute("data-view", view)


def test_p4_operating_point(lesson, notebook):
    def set_costs(false_negative, false_positive):
        move(notebook, panel, "A false negative costs", false_negative)
        move(notebook, panel, "A false positive costs", false_positive)
        return figure(panel, "cheapest τₛ").text_content()

    p4 = lesson("3-practice/04_operating_point")
    panel = p4.widget("CheapestThreshold", "false negative to 10", "false positive to 5")
    assert number(panel, "cheapest τₛ") == 0.66 and number(panel, "AP") == 0.8164
    assert set_costs(10, 1) == "0.13" and number(panel, "AP") == 0.8164
    assert column(panel, 3) + column(panel, 4) == ["13", "182"]
    assert float(set_costs(1, 5)) > 0.66

    panel = p4.widget("CheapestThreshold", "to 6 and 2", "false negative to 0")
    cost = number(panel, "cost")
    assert number(panel, "cheapest τₛ") == 0.25
    assert set_costs(6, 2) == "0.25" and number(panel, "cost") == 2 * cost
    assert set_costs(0, 2) == "∞"

    panel = p4.widget("test=test", "(10 and 1)", "(1 and 20)")
    assert column(panel, 7)[1:] == ["116", "111"]
    set_costs(10, 1)
    assert len(set(column(panel, 7)[1:])) == 1
    set_costs(1, 20)
    assert column(panel, 7)[1:] == ["247", "184"]

    panel = p4.widget("elsewhere", 'read the row "test, frozen"')
    assert column(panel, 1)[1] == "test, frozen"
    assert [round(float(recall), 2) for recall in column(panel, 6)[:2]] == [0.71, 0.29]


def test_p5_broken_pipelines(lesson, notebook):
    p5 = lesson("3-practice/05_broken_pipelines")
    panel = p5.widget('"healthy"', "Look at a few pages", "Click a row of the list")
    boxes = column(panel, 3)
    press(panel, "2")
    assert column(panel, 3) != boxes and number(panel, "AP") == 1
    row = panel.locator("tbody tr").nth(1)
    row.click()
    picked = panel.locator("svg [data-active]")
    expect(picked).to_have_attribute("data-key", row.get_attribute("data-key"))
    press(panel, "training")
    expect(panel.locator("image")).to_have_count(2)

    panel = p5.widget('Pipelines("A")', "slowly to 0.1", "switch between A and the healthy")
    assert number(panel, "AP") == 0
    move(notebook, panel, "Matching threshold", 0.1)
    assert number(panel, "AP") == 1
    press(panel, "healthy")
    assert column(panel, 3) == boxes

    panel = p5.widget('Pipelines("B")', "to 0.1 again")
    move(notebook, panel, "Matching threshold", 0.1)
    assert number(panel, "AP") == 0 and len(column(panel, 3)) == len(boxes)

    panel = p5.widget('Pipelines("C")', "go through the pages")
    for page in "23456":
        press(panel, page)
        assert panel.locator('.nms-scene [data-state="missed"]').count() == 2

    panel = p5.widget('Pipelines("D")', "Switch between C and D")
    assert (number(panel, "AP"), number(panel, "final recall")) == (0.57, 1)
    press(panel, "C")
    assert (number(panel, "AP"), number(panel, "final recall")) == (0.5, 0.5)

    panel = p5.widget("Pipelines(**parts)", "Is every AP back at 1?", r"$ to 0.75")
    assert column(panel, 3, table=1) == ["1.00", *["1.00 ↑"] * 4]
    move(notebook, panel, "Matching threshold", 0.75)
    assert column(panel, 3, table=1)[0] == "0.75 ↓"
