"""A widget whose kernel is interrupted, restarted or shut down."""

from browser.driver import figure, settled
from playwright.sync_api import expect

SUPPRESSION = "from nmslab import scenes, widgets\nwidgets.Suppression(scenes.five_boxes())"


def test_an_interrupted_widget_says_so_and_works_again(notebook):
    # As `nmslab start` does: widgets then run on the thread that Interrupt reaches.
    notebook.page.evaluate(
        "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
        ".commsOverSubshells = 'disabled'"
    )
    panel = notebook.show(
        "import ipywidgets\n"
        "sign = ipywidgets.Label('awake')\n"
        "def nms(boxes, scores, threshold):\n"
        "    if threshold == 1 and sign.value == 'awake':\n"
        "        sign.value = 'asleep'\n"
        "        time.sleep(600)\n"
        "    return nmslab.nms(boxes, scores, threshold)\n"
        "ipywidgets.VBox([sign, widgets.Suppression(scenes.five_boxes(), nms=nms)])"
    )
    panel.get_by_role("slider").press("End")
    expect(notebook.cell(0).locator(".widget-label")).to_have_text("asleep")
    notebook.command("notebook:interrupt-kernel")
    expect(panel.get_by_role("alert")).to_contain_text("You interrupted Python")
    settled(panel)
    panel.get_by_role("button", name="Try again").click()
    expect(figure(panel, "kept")).to_have_text("5")
    expect(panel.get_by_role("alert")).to_have_count(0)


def test_after_a_restart_or_a_shutdown_a_widget_says_what_to_do(notebook):
    for ending in ["restartKernel", "shutdown"]:
        panel = notebook.show(SUPPRESSION)
        panel.get_by_role("slider").press("End")
        expect(figure(panel, "kept")).to_have_text("5")
        notebook.page.evaluate(f"jupyterapp.shell.currentWidget.sessionContext.{ending}()")
        expect(panel.get_by_role("alert")).to_contain_text("run this cell again")
