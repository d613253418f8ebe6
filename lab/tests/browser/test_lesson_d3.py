"""Every drag and click that lesson D3 asks for, and what each promises."""

import pytest
from browser.test_lessons_p1_to_p5 import carry, column, number, press


def positives(panel):
    labels = zip("ABCD", column(panel, 5), strict=True)
    return [f"{box} → {label}" for box, label in labels if label != "negative"]


@pytest.mark.lessons("5-deployment/03_no_nms")
def test_d3_no_nms(lesson, notebook):
    d3 = lesson("5-deployment/03_no_nms")
    panel = d3.widget("OnePositive", "Drag B slowly downwards")
    assert positives(panel) == ["B → G0", "D → G1"]
    carry(notebook, panel, "0:box:1", (25, 36), (25, 43))
    assert positives(panel) == ["C → G0", "D → G1"]

    panel = d3.widget("OnePositive", "Drag G1 onto G0")
    carry(notebook, panel, "0:truth:1", (100, 30), (30, 30))
    assert positives(panel) == ["B → G0", "C → G1"]
    assert "agrees with the reference" in panel.text_content()

    panel = d3.widget("TwoHeads", "Switch **Head** to **second**", "Press **After NMS**")
    target, found = number(panel, "AP with NMS"), []
    for button in ("Boxes", "second", "After NMS"):
        press(panel, button)
        found.append(panel.locator("[data-true-positives] rect").count())
    assert found[0] + 2 < found[1] and abs(found[2] - found[1]) <= 1
    assert number(panel, "AP without NMS") > target - 0.02
    assert "agrees with the reference" in panel.text_content()

    panel = d3.widget("ablations", "look at their **Labels** and **Scores**")
    for name in ("no one-to-one", "no scores", "no neighbours"):
        for button in (name, "Labels", "Scores"):
            press(panel, button)
        assert number(panel, "AP without NMS") < target - 0.2
        assert len(column(panel, 1)) == 3
