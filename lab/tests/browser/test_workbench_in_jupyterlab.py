"""The workbench's controls, the learner's code in it, and notebooks without their kernel."""

import nbformat
import pytest
from browser.driver import figure, point, printed, slide, state
from nbconvert import HTMLExporter
from playwright.sync_api import expect


def press(panel, name):
    panel.get_by_role("button", name=name, exact=True).click()


def test_a_box_and_a_point_each_light_the_other_views(notebook):
    panel = notebook.show("widgets.Curve(scenes.six_detections())")
    notebook.page.mouse.move(*point(panel, 125, 45))
    for view in ["tr", ".nms-curve g"]:
        expect(panel.locator(f"{view}.nms-lit")).to_have_attribute("data-key", "0:box:2")
    panel.locator('.nms-curve [data-key="0:box:0"] circle').hover()
    for view in ["tr", "rect"]:
        expect(panel.locator(f"{view}.nms-lit")).to_have_attribute("data-key", "0:box:0")


def test_ground_truth_is_moved_resized_deleted_and_restored(notebook):
    panel = notebook.show(
        "widgets.Matching(scenes.Scene.of([(0, 0, 9, 9)], [1], [(20, 10, 30, 20)], size=(40, 30)))"
    )
    truth = panel.locator("[data-truth]")
    notebook.drag(point(panel, 25, 15), point(panel, 22, 17))
    expect(truth).to_have_attribute("data-at", "17.0 12.0 27.0 22.0")
    notebook.drag(point(panel, 27, 22), point(panel, 30, 25))
    expect(truth).to_have_attribute("data-at", "17.0 12.0 30.0 25.0")
    notebook.page.keyboard.press("Control+z")
    expect(truth).to_have_attribute("data-at", "17.0 12.0 27.0 22.0")
    notebook.page.mouse.click(*point(panel, 22, 17))
    press(panel, "Delete")
    expect(truth).to_have_count(0)
    press(panel, "Reset")
    expect(truth).to_have_attribute("data-at", "20.0 10.0 30.0 20.0")


def test_classes_decide_who_suppresses_whom(notebook):
    panel = notebook.show(
        "pets = scenes.Scene.of([(0, 0, 10, 10), (1, 1, 11, 11)], [2, 1], classes=['cat', 'dog'])\n"
        "widgets.Suppression(pets, per_class=True)"
    )
    for name, fate in [("Class-agnostic", "suppressed"), ("Per class", "kept")]:
        press(panel, name)
        expect(state(panel, 1)).to_have_attribute("data-state", fate)
    panel.locator('tr[data-key="0:box:1"]').click()
    panel.get_by_label("Its class").press("ArrowUp")
    expect(state(panel, 1)).to_have_attribute("data-state", "suppressed")


def test_every_switch_and_threshold_of_the_workbench(notebook):
    panel = notebook.show("widgets.Workbench(scenes.six_detections())")
    press(panel, "No NMS")
    expect(panel.get_by_role("slider", name="NMS threshold")).to_be_disabled()
    for name, ap in [("11-point", "0.7636"), ("101-point", "0.7564"), ("all-point", "0.7556")]:
        press(panel, name)
        expect(figure(panel, f"{name} AP")).to_have_text(ap)
    slide(notebook, panel, "Score threshold", 0, 0.75)
    expect(figure(panel, "recall at τₛ")).to_have_text("0.67")
    panel.get_by_role("slider", name="Matching threshold").press("End")
    expect(figure(panel, "true positives")).to_have_text("0")
    press(panel, "Hard")
    expect(state(panel, 1)).to_have_attribute("data-state", "suppressed")


@pytest.mark.parametrize(
    ("widget", "fate"), [("Suppression", "kept"), ("Matching", "hit")], ids=["nms", "matching"]
)
def test_steps_go_forward_and_back(notebook, widget, fate):
    panel = notebook.show(f"widgets.{widget}(scenes.six_detections(), steps=True)")
    for name, now in [("Next ›", fate), ("‹ Back", "waiting")]:
        press(panel, name)
        expect(state(panel, 0)).to_have_attribute("data-state", now)


def test_a_faulty_curve_stops_at_half_until_it_is_mended(notebook):
    cell = (
        "def precision_recall(tp, order, n_gt):\n"
        "    hits = tp[order].cumsum()\n"
        "    return hits / range(1, len(tp) + 1), hits / {}\n"
        "widgets.Curve(scenes.six_detections(), precision_recall=precision_recall)"
    )
    for divisor, end, news in [("len(tp)", 0.5, "recall at rank 1"), ("n_gt", 1, "agrees")]:
        panel = notebook.show(cell.format(divisor))
        expect(panel.locator(".nms-note")).to_contain_text(news)
        expect(panel.locator(".nms-curve > svg")).to_have_accessible_name(
            f"Precision-recall curve of 6 points, ending at recall {end}"
        )


@pytest.mark.parametrize(
    ("body", "news"),
    [
        ("raise NotImplementedError", "not written yet"),
        ("1 / 0", "ZeroDivisionError"),
        ("return 'A'", "should return"),
    ],
)
def test_a_widget_keeps_working_with_a_broken_function(notebook, body, news):
    panel = notebook.show(
        f"def nms(*args): {body}\nwidgets.Suppression(scenes.five_boxes(), nms=nms)"
    )
    panel.get_by_role("slider").press("End")
    expect(figure(panel, "kept")).to_have_text("5")
    expect(panel.locator(".nms-note")).to_contain_text(news)


def test_a_dragged_box_follows_the_pointer_before_python_answers(notebook):
    panel = notebook.show("w = widgets.Suppression(scenes.five_boxes())\nw")
    assert printed(notebook, "w.on_msg(w._receive, remove=True)") is None
    start, end, corner = (point(panel, *at) for at in [(25, 25), (30, 15), (25, 10)])
    notebook.drag(start, end)
    frame = state(panel, 2).bounding_box()
    assert [frame["x"], frame["y"]] == pytest.approx(corner, abs=3)


def change_theme(notebook, name):
    notebook.command("apputils:change-theme", theme=name)
    notebook.page.locator(f'body[data-jp-theme-name="{name}"]').wait_for(state="attached")
    notebook.page.locator("#jupyterlab-splash").wait_for(state="detached")


@pytest.fixture
def dark(notebook):
    change_theme(notebook, "JupyterLab Dark")
    yield
    change_theme(notebook, "JupyterLab Light")


def test_a_narrow_dark_workbench_fits_names_its_controls_and_needs_no_network(notebook, dark):
    requests = []
    notebook.page.on("request", lambda request: requests.append(request.url))
    panel = notebook.show(
        "import ipywidgets\n"
        "ipywidgets.VBox([widgets.Workbench(scenes.photo('astronaut'))], layout={'width': '400px'})"
    )
    expect(panel).to_have_css("background-color", "rgb(33, 33, 33)")
    assert panel.evaluate("panel => panel.scrollWidth <= panel.clientWidth")
    controls = panel.locator("button, input, select, [tabindex]").all()
    assert len(controls) > 10
    for control in controls:
        expect(control).not_to_have_accessible_name("")
    assert all("//127.0.0.1:" in address for address in requests)


def test_a_reopened_or_exported_notebook_says_to_run_the_cell(notebook):
    page = notebook.page
    notebook.show("widgets.Overlap()")
    expect(notebook.cell(0).locator(".nms-stand-in")).to_be_hidden()
    notebook.run(1, "pass")
    notebook.run(2, "pass")
    notebook.command("docmanager:save")
    saved = page.evaluate("jupyterapp.shell.currentWidget.model.toString()")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.goto(page.url.split("?")[0] + "?reset")
    output = notebook.cell(0).locator(".jp-OutputArea")
    expect(output).to_contain_text("model not found")  # so the notebook is trusted
    expect(output).to_have_text("Run this cell to see its widget.", use_inner_text=True)

    exported = page.context.browser.new_page(offline=True)
    exported.set_content(HTMLExporter().from_notebook_node(nbformat.reads(saved, 4))[0])
    expect(exported.locator(".nms-stand-in")).to_be_visible()
