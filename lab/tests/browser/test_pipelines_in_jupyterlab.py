"""The controls of the widget for evaluation rules, in JupyterLab."""

from browser.driver import figure
from playwright.sync_api import expect


def test_a_switch_changes_the_map(notebook):
    source = "from nmslab.samples import *\nwidgets.Rules(nmslab.evaluate(TRUTH, DETECTIONS))"
    panel = notebook.show(source)
    expect(figure(panel, "gap")).to_have_text("+0.0000")
    panel.get_by_role("button", name="+1").click()
    expect(figure(panel, "mAP")).to_have_text("0.5699")
