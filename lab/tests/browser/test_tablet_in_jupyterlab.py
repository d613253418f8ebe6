"""Every widget on a tablet, 768 pixels wide with the file browser open, and under a finger.
On a laptop, the whole of a widget can be seen at once."""

import re

import pytest
from browser.driver import point, settled, state, swipe
from playwright.sync_api import expect

from nmslab import widgets
from nmslab.drills.skills import SKILLS

SET_UP = """
import numpy as np
from nmslab import classifier, forest
from nmslab.evaluation import evaluate_scenes
from nmslab.scenes import training
six, street = scenes.six_detections(), scenes.street("owl", seed=1)[:9]
tile = forest.tiles("test")[0]
values, labels = np.linspace(0.02, 0.9, 40), np.arange(40) % 8 == 0
"""
ARGUMENTS = {
    "AnchorShapes": "training.street_shapes()",
    "BoxByBox": "six.boxes[:3], 160, flip_boxes=lambda boxes, width: boxes",
    "CheapestThreshold": "scenes.street('owl', seed=1, only='person')[:9]",
    "Classifiers": "[classifier.compare(0)]",
    "Curve": "six, steps=True, conventions=True",
    "Decoding": "'tall'",
    "ErrorCosts": "street, costs=True",
    "ErrorGallery": "[tile], score_threshold=0.1",
    "ErrorTypes": "scenes.car_park()",
    "HeadTraining": "step=0",
    "LossShare": "values, labels",
    "ManyImages": "scenes.two_images()",
    "Matching": "six",
    "Merging": "[(2, 2, 9, 9)], [0.7], [(0, 0)], size=(32, 20), tile=20",
    "Mining": "values, labels",
    "Offsets": "'wide'",
    "OnePositive": "six.boxes, six.scores, six.gt_boxes",
    "Pipelines": "'A'",
    "PointByPoint": "[(2, 2), (6, 2), (6, 6)], [(0, 0, 8, 8)], 4",
    "Reliability": "values, labels",
    "Replay": "nms=lambda boxes, scores, iou_threshold: [0]",
    "Rules": "evaluate_scenes(street)",
    "ScoreMap": "tile",
    "Suppression": "scenes.five_boxes(), methods=('none', 'hard', 'soft')",
    "TenThresholds": "tile.only(range(20))",
    "Tiling": "(25, 16), tile=10, overlap=2",
    "Workbench": "six",
}
# What is in small type, or reaches beyond the panel's sides.
MISFITS = """panel => {
    const edges = panel.getBoundingClientRect(), misfits = [];
    for (const el of panel.querySelectorAll("button, select, input, th, td, small, p, text")) {
        const { left, right, width } = el.getBoundingClientRect();
        const scale = el.ownerSVGElement?.getScreenCTM().a ?? 1;
        const size = parseFloat(getComputedStyle(el).fontSize) * scale;
        if (!width || el.closest(".nms-listing")) continue;  // code scrolls sideways
        if (size < 8.5) misfits.push(`${el.textContent} is small`);
        if (left < edges.left || right > Math.min(edges.right, innerWidth))
            misfits.push(`${el.textContent} is cut off`);
    }
    return misfits;
}"""
SPARE_HEIGHT = 'panel => panel.closest(".jp-WindowedPanel-outer").clientHeight - panel.offsetHeight'


@pytest.fixture(scope="module", autouse=True)
def examples(open_notebook):
    assert not open_notebook.run(0, SET_UP).text_content()


@pytest.fixture(autouse=True)
def tablet(notebook):
    notebook.page.set_viewport_size({"width": 768, "height": 1024})


def fitted(notebook, source):
    """A widget, once it has been drawn for the room that it has."""
    panel = notebook.show(source)
    expect(panel).to_have_attribute("data-narrow", "")
    settled(panel)
    return panel


@pytest.mark.parametrize("name", widgets.__all__)
def test_a_widget_is_legible_and_whole(notebook, name):
    panel = fitted(notebook, f"widgets.{name}({ARGUMENTS.get(name, '')})")
    assert panel.evaluate(MISFITS) == []
    notebook.page.set_viewport_size({"width": 1366, "height": 900})
    expect(panel).not_to_have_attribute("data-narrow", "")
    settled(panel)
    if panel.locator("image").count() and name != "Pipelines":  # that one draws its own images
        assert re.search("Photo:|NASA|public domain", panel.text_content(), re.I)  # its credit
    assert panel.evaluate(SPARE_HEIGHT) >= 35  # for a line that says whose code is running


def test_every_drill_is_legible_and_whole(notebook, tmp_path):
    call = f"Drills(seed='test', file={str(tmp_path / 'progress')!r})"
    panel = fitted(notebook, f"from nmslab.drills import Drills\n{call}")
    for skill in SKILLS.values():
        panel.get_by_role("button", name=f"{skill.title}: 0").first.tap()
        expect(panel.locator(".nms-heading b")).to_have_text(skill.title)
        assert panel.evaluate(MISFITS) == [], skill.id


def test_a_finger_scrolls_from_empty_space_and_still_moves_and_draws_boxes(notebook):
    page, panel = notebook.page, fitted(notebook, "widgets.Matching(six)")
    start, end = point(panel, 54, 100), point(panel, 54, 80)
    swipe(page, start, (0, end[1] - start[1]))
    expect(state(panel, 4)).to_have_attribute("data-at", "29.0 61.0 79.0 99.0")
    swipe(page, point(panel, 110, 85), (60, 40))
    expect(panel.locator("[data-box]")).to_have_count(7)
    panel.get_by_role("button", name="Reset").tap()
    expect(panel.locator("[data-box]")).to_have_count(6)
    notebook.run(1, "print('\\n' * 80)")
    start, top = point(panel, 125, 115), panel.bounding_box()["y"]
    swipe(page, start, (12, -120))
    page.wait_for_function(
        "top => document.querySelector('.nms-panel').getBoundingClientRect().y < top - 50", arg=top
    )
    settled(panel)
    expect(panel.locator("[data-box]")).to_have_count(6)
