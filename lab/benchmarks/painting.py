"""From a move of the mouse to the painted answer, in JupyterLab: our widgets and `interact`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from browser.driver import Notebook, blank_notebook, chromium, jupyterlab, point, settled  # noqa: E402

MOVES, WARM_UP, JUMPS = 24, 3, 8
AIMING = 400  # milliseconds for which the pointer rests on a slider before the press
SCENES = {
    "30 boxes": "scene",
    "photo with 1,137 boxes": "scenes.photo('coins')",
    "densest forest tile, 2,109 boxes": "densest",
}
SET_UP = """
import matplotlib.pyplot as plt, numpy as np, nmslab
from ipywidgets import interact
from nmslab import forest, scenes, widgets

scene = next(one for one in scenes.procedural_images(200) if len(one.boxes) >= 30).only(range(30))
tiles = [tile for split in forest.SPLITS for tile in forest.tiles(split)]
densest = max(tiles, key=lambda tile: len(tile.boxes))

def plot(threshold=0.5, shift=0):
    boxes = scene.boxes.copy()
    boxes[scene.scores.argmax(), ::2] += shift
    kept = nmslab.nms(boxes, scene.scores, threshold)
    tp, order = nmslab.match_detections(boxes[kept], scene.scores[kept], scene.gt_boxes, 0.5)
    precisions, recalls = nmslab.precision_recall(tp, order, len(scene.gt_boxes))
    figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4))
    for at, (x, y, x_max, y_max) in enumerate(boxes):
        style = "-" if at in kept else "--"
        left.add_patch(plt.Rectangle((x, y), x_max - x, y_max - y, fill=False, linestyle=style))
    for x, y, x_max, y_max in scene.gt_boxes:
        left.add_patch(plt.Rectangle((x, y), x_max - x, y_max - y, alpha=0.2))
    left.set(xlim=(0, scene.size[0]), ylim=(scene.size[1], 0))
    right.plot(recalls, precisions, "o-")
    plt.show()
"""
# The clock starts at the browser's stamp on the mouse event. It stops after the first paint of the
# right frame: a new image from matplotlib, a frame that Python drew for the slider's new value, or
# for a drag, a widget that is no longer busy.
STOPWATCH = """() => {
    let start, slider;
    window.laps = [];
    const stop = (began = start) => {
        start = null;
        if (began) requestAnimationFrame(() => {
            const { port1, port2 } = new MessageChannel();
            port1.onmessage = () => laps.push(performance.now() - began);
            port2.postMessage("painted");
        });
    };
    for (const type of ["pointerdown", "pointermove"])
        addEventListener(type, (event) => {
            start = event.buttons && event.timeStamp;
            slider = event.target.matches(".nms-slider input") && event.target;
        }, true);
    document.addEventListener("load", () => stop(), true);
    new MutationObserver((changes) => {
        const isRight = ({ target, attributeName }) => slider
            ? target === slider && Number(slider.defaultValue) === slider.valueAsNumber
            : attributeName === "aria-busy" && target.ariaBusy === "false";
        if (changes.some(isRight)) stop();
    }).observe(document.body, { subtree: true, attributeFilter: ["aria-busy", "value"] });
    window.lap = async (count) => {
        for (let waited = 0; laps.length < count; waited++) {
            if (waited > 1000) throw new Error("The move painted nothing.");
            await new Promise((resume) => setTimeout(resume, 10));
        }
    };
}"""


def laps(page, x: float, y: float, stride: float) -> list[float]:
    """Milliseconds for each move of a drag to and fro, which waits for each paint."""
    page.mouse.move(x, y)
    page.wait_for_timeout(AIMING)
    page.mouse.down()
    page.wait_for_timeout(500)
    page.evaluate("laps.length = 0")
    for move in range(WARM_UP + MOVES):
        page.mouse.move(x + stride * (1 + abs((move + 4) % 8 - 4)), y)
        page.evaluate("count => lap(count)", move + 1)
    page.mouse.up()
    return page.evaluate("laps")[WARM_UP:]


def jumps(page, panel, slider) -> list[float]:
    """Milliseconds for each click at the slider's far end."""
    frame = slider.bounding_box()
    page.evaluate("laps.length = 0")
    for jump in range(JUMPS):
        settled(panel)
        page.mouse.move(frame["x"] + frame["width"] * (0.1, 0.7)[jump % 2], middle(slider)[1])
        page.wait_for_timeout(70)
        page.mouse.down()
        page.evaluate("count => lap(count)", jump + 1)
        page.mouse.up()
    return page.evaluate("laps")[1:]


def middle(element) -> tuple[float, float]:
    """The element's centre on the page."""
    frame = element.bounding_box()
    return frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2


def ours(notebook: Notebook, scene: str) -> dict[str, list[float]]:
    """The laps of the workbench's τ slider, and of a dragged box."""
    page, panel = notebook.page, notebook.show(f"widgets.Workbench({scene})", 1)
    box = panel.locator('[data-state="hit"]').last.get_attribute("data-at")
    centre = np.array(box.split(), float).reshape(2, 2).mean(axis=0).tolist()
    dragging = laps(page, *point(panel, *centre), 5)
    slider = panel.get_by_role("slider", name="NMS threshold")
    return {
        "τ slider": laps(page, *middle(slider), 6),
        "a jump of τ": jumps(page, panel, slider),
        "moving a box": dragging,
    }


def theirs(notebook: Notebook) -> dict[str, list[float]]:
    """The same with `interact`, where a second slider moves the box."""
    output = notebook.run(1, "interact(plot, threshold=(0, 1, 0.01), shift=(-50, 50));")
    output.locator("img").wait_for()
    both = [laps(notebook.page, *middle(one), 6) for one in output.locator(".noUi-handle").all()]
    return dict(zip(["τ slider", "moving a box"], both, strict=True))


def panning(notebook: Notebook) -> dict[str, list[float]]:
    """The laps of a pan over the forest's whole image, with all its raw boxes."""
    panel = notebook.show("widgets.Workbench(forest.whole_image())", 1)
    panel.get_by_role("button", name="Zoom in").click()
    settled(panel)
    return {"panning at 2×": laps(notebook.page, *middle(panel.locator(".nms-stage")), 6)}


def main() -> None:
    with TemporaryDirectory() as folder:
        blank_notebook(Path(folder) / "blank.ipynb")
        with jupyterlab(Path(folder)) as server, chromium() as browser:
            page = browser.new_page(viewport={"width": 1280, "height": 1600})
            notebook = Notebook(page, server, "blank.ipynb")
            notebook.run(0, SET_UP)
            page.evaluate(STOPWATCH)
            results = {"`interact` + matplotlib, 30 boxes": theirs(notebook)}
            for name, scene in SCENES.items():
                results[f"`Workbench`, {name}"] = ours(notebook, scene)
            results["`Workbench`, whole forest image, 10,140 boxes"] = panning(notebook)
    print("| Widget | Work | Median / 95th percentile |\n|---|---|---|")
    for name, works in results.items():
        for work, times in works.items():
            median, slow = np.percentile(times, [50, 95])
            print(f"| {name} | {work} | {median:.0f} / {slow:.0f} ms |")


if __name__ == "__main__":
    main()
