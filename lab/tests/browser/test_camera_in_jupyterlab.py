"""D1's widgets in JupyterLab, with Chromium's fake camera."""

import json
import re
import time
from base64 import b64encode
from io import BytesIO

import pytest
from browser.driver import (
    Notebook,
    blank_notebook,
    chromium,
    figure,
    point,
    printed,
    settled,
    slide,
)
from face_model import IS_OFF, NOTE_STREAMS, fake_camera, served
from PIL import Image
from playwright.sync_api import expect

import nmslab
from nmslab import faces
from nmslab.faces import model

D1 = "5-deployment/01_tensor_to_boxes"
pytestmark = pytest.mark.lessons(D1)

SAVE_WIDGETS = "@jupyter-widgets/jupyterlab-manager:saveWidgetState"  # on, or off again
DROP = """async (panel, [name, data]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(data), c => c.charCodeAt(0))], name));
    panel.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.fixture(scope="module")
def open_notebook(shared_jupyterlab, face_model, tmp_path_factory):
    folder, server = shared_jupyterlab
    blank_notebook(folder / "camera.ipynb")
    with chromium(*fake_camera(tmp_path_factory.mktemp("film"))) as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 1200}, permissions=["camera"])
        page.add_init_script(NOTE_STREAMS)
        notebook = Notebook(page, server, "camera.ipynb")
        notebook.run(0, "import time, nmslab\nfrom nmslab import faces, widgets")
        yield notebook
        page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")


def press(panel, name):
    panel.get_by_role("button", name=name, exact=True).click()


def started(panel):
    press(panel, "Start the camera")
    expect(panel.locator(".nms-stage")).to_have_attribute("data-view", view_of(640, 480))
    return panel


def view_of(width, height):
    return re.compile(rf"^0.0 0.0 {width}.0 {height}.0 ")


def kept_box(panel):
    settled(panel)
    return [*map(float, panel.locator('[data-state="kept"]').get_attribute("data-at").split())]


def test_the_lesson_from_the_offsets_to_an_ap_on_a_frame(lesson, notebook, shared_jupyterlab):
    d1 = lesson(D1)
    panel = d1.widget('Offsets("wide")', "The slider goes down the best rows")
    expect(figure(panel, "row")).to_have_text("239")
    slide(notebook, panel, "Place by score", 0, 1 / 19)
    expect(figure(panel, "row")).to_have_text("237")

    panel = d1.widget('Decoding("tall"', "Each other button forgets one step")
    expect(panel.locator("[data-box]")).to_have_count(1)
    press(panel, "nms")
    expect(panel.locator("[data-box]")).to_have_count(9)

    panel = d1.widget("Camera(", "Raise the NMS threshold τ to 1", "Open in the workbench")
    assert notebook.page.evaluate("tracks.length") == 0
    expect(panel).to_contain_text("are not saved")
    started(panel)
    expect(panel).to_contain_text("undo_letterbox is running, and agrees")
    expect(figure(panel, "kept")).to_have_text("1")
    first = panel.locator('[data-state="kept"]').get_attribute("data-at")
    expect(panel.locator('[data-state="kept"]')).not_to_have_attribute("data-at", first)
    press(panel, "Freeze")
    notebook.page.wait_for_function(IS_OFF)
    face = kept_box(panel)
    slide(notebook, panel, "NMS threshold", 0.3, 1)
    expect(figure(panel, "kept")).not_to_have_text("1")
    slide(notebook, panel, "NMS threshold", 1, 0.3)

    press(panel, "Open in the workbench")
    notebook.drag(point(panel, *face[:2]), point(panel, *face[2:]))  # from a detection's corner
    expect(figure(panel, "all-point AP")).to_have_text("1")
    panel.evaluate(DROP, ["other.jpg", ""])
    expect(panel).to_contain_text("first go back to the camera")

    notebook.command(SAVE_WIDGETS)
    notebook.command("docmanager:save")
    saved = json.loads((shared_jupyterlab[0] / "camera.ipynb").read_bytes())
    notebook.command(SAVE_WIDGETS)
    [widgets] = saved["metadata"]["widgets"].values()
    [state] = [one for one in widgets["state"].values() if "#photo-own" in json.dumps(one)]
    wide = b64encode(faces.photo("wide").jpeg).decode()
    held = {name: value for name, value in state["state"].items() if name not in ("_esm", "_css")}
    assert len(json.dumps(held).replace(wide, "")) < 40_000 and not state.get("buffers")
    assert "/9j/" not in json.dumps(held).replace(wide, "")  # how a JPEG starts, in base 64


def test_frames_are_dropped_behind_a_slow_detector(notebook):
    source = """
calls, began = [], []
def detect(pixels):
    calls.append((pixels.shape, str(pixels.dtype)))
    began.append(time.time())
    time.sleep(0.4)
    return [[10, 20, 110, 120], [12, 20, 112, 120]], [0.9, 0.8]
widgets.Camera(detect)"""
    panel = started(notebook.show(source))
    expect(figure(panel, "boxes in")).to_have_text("2")
    notebook.page.wait_for_timeout(1000)  # the camera takes 30 frames in that time
    press(panel, "Freeze")
    frozen = time.time()
    assert kept_box(panel) == [10, 20, 110, 120]
    assert printed(notebook, "set(calls)") == {((480, 640, 3), "uint8")}
    assert printed(notebook, f"sum(at > {frozen} for at in began)") <= 1  # it was on its way


@pytest.mark.parametrize("how", ["output cleared", "another document", "tab hidden", "busy"])
def test_the_camera_stops_when_it_is_left(notebook, how):
    panel, page = started(notebook.show("widgets.Camera()")), notebook.page
    if how == "output cleared":
        notebook.command("notebook:clear-all-cell-outputs")
    elif how == "another document":
        notebook.command("launcher:create")
    elif how == "tab hidden":  # a headless page is never hidden
        page.evaluate(
            """Object.defineProperty(document, "hidden", { value: true, configurable: true });
            document.dispatchEvent(new Event("visibilitychange")); delete document.hidden"""
        )
    else:
        page.evaluate(
            """void jupyterapp.shell.currentWidget.sessionContext.session.kernel
                .requestExecute({ code: "time.sleep(1)" })"""
        )
        press(panel, "Freeze")
        assert page.evaluate(IS_OFF)
    page.wait_for_function(IS_OFF)
    notebook.command("docmanager:open", path="camera.ipynb")


def test_blanking_the_lecture_stops_its_camera(notebook):
    imports = "from nmslab.demo import Lecture; from nmslab.demo.camera import camera_slide"
    notebook.run(1, f"{imports}\nLecture([camera_slide()])")
    deck = notebook.page.locator(".nms-lecture")
    started(deck)
    assert not notebook.page.evaluate(IS_OFF)
    notebook.page.keyboard.press("b")
    notebook.page.wait_for_function(IS_OFF)
    notebook.page.keyboard.press("b")
    expect(deck.get_by_role("button", name="Start the camera")).to_be_visible()


def test_without_permission_a_phone_s_photo_works(notebook):
    upright = Image.open(BytesIO(faces.photo("tall").jpeg)).crop((0, 0, 400, 533))
    exif, file = Image.Exif(), BytesIO()
    exif[0x0112] = 6  # to be turned clockwise
    upright.resize((3000, 4000)).rotate(90, expand=True).save(file, "JPEG", exif=exif)
    panel = notebook.show("widgets.Camera()")
    notebook.page.context.clear_permissions()
    press(panel, "Start the camera")
    expect(panel.get_by_role("alert")).to_contain_text("You can use a photo instead")
    notebook.page.context.grant_permissions(["camera"])

    panel.evaluate(DROP, ["notes.heic", b64encode(b"no photo").decode()])
    expect(panel.get_by_role("alert")).to_contain_text("Save it as JPEG")
    with notebook.page.expect_file_chooser() as chooser:
        press(panel, "Choose a photo")
    chooser.value.set_files({"name": "a.jpg", "mimeType": "image/jpeg", "buffer": file.getvalue()})
    expect(panel.locator(".nms-stage")).to_have_attribute("data-view", view_of(480, 640))
    face = [edge * 1.2 for edge in (101, 147, 293, 340)]
    assert nmslab.compute_iou(kept_box(panel), face) > 0.8

    panel.evaluate(DROP, ["wide.jpg", b64encode(faces.photo("wide").jpeg).decode()])
    expect(panel.locator(".nms-stage")).to_have_attribute("data-view", view_of(512, 288))
    expect(panel).not_to_contain_text("NASA")
    press(panel, "Forget my picture")
    expect(panel).to_contain_text("NASA")


def test_without_the_model_it_shows_the_stored_photo_and_offers_a_download(
    notebook, face_model, tmp_path
):
    with served(face_model.parent) as (address, asked):
        panel = notebook.show(
            f"import os; os.environ['XDG_CACHE_HOME'] = {str(tmp_path)!r}\n"
            f"faces.model.ADDRESS = {address + model.NAME!r}\nwidgets.Camera()"
        )
        expect(figure(panel, "kept")).to_have_text("1")
        expect(panel.get_by_role("button", name="Start the camera")).to_be_disabled()
        assert not asked
        panel.get_by_role("button", name="Download the model").click()
        started(panel)
    assert (tmp_path / "nmslab" / model.NAME).is_file()
