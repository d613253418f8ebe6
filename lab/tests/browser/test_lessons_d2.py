"""Each drag, click and slider move that D2 asks for does what its text says."""

from browser.driver import point, settled, state
from browser.test_lessons_05_to_07_and_p6 import press, read
from playwright.sync_api import expect


def kept(panel):
    settled(panel)
    return [at for at in range(4) if state(panel, at).get_attribute("data-state") == "kept"]


def test_cocos_number(notebook, lesson):
    open_lesson = lesson("5-deployment/02_cocos_number")
    panel = open_lesson.widget("Suppression(pets", "Press **Class-agnostic**", "by about 70 each")
    assert kept(panel) == [0, 2]
    press(panel, "Class-agnostic")
    assert kept(panel) == [0]
    for index in (3, 2):
        across = point(panel, 70, 0)[0] - point(panel, 0, 0)[0]
        label = panel.locator(f'[data-label][data-key="0:box:{index}"] rect').bounding_box()
        x, y = label["x"] + label["width"] / 2, label["y"] + label["height"] / 2
        notebook.drag((x, y), (x + across, y), steps=2)
    assert kept(panel) == [0, 2]
    expect(panel.locator('[data-level="agrees"]')).to_contain_text("per_class_nms")

    panel = open_lesson.widget(
        "TenThresholds(", "to 0.75. Which boxes turn red?", "Press **Next**", "**Half the error**"
    )
    expect(panel.locator('[data-level="agrees"]')).to_contain_text("coco_ap")
    green, red = (panel.locator(f'[data-close-up="{one}"]') for one in ("hit", "false-alarm"))
    assert (green.count(), read(panel, "true positives")) == (8, 119)
    for _ in range(5):
        panel.get_by_role("slider", name="Matching threshold").press("ArrowRight")
    assert read(panel, "true positives", "AP75", "COCO AP") == [32, 0.09, 0.22]
    assert red.count() > green.count()
    first_page, ap50 = red.all_text_contents(), read(panel, "AP50")
    press(panel, "Next ›")
    assert red.all_text_contents() != first_page
    press(panel, "Half the error")
    assert read(panel, "AP50", "AP75", "COCO AP") == [ap50, 0.46, 0.4]
