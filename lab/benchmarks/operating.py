"""The slowest action of each widget, as the solved lessons make them, in JupyterLab."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from browser.driver import Notebook, blank_notebook, chromium, jupyterlab  # noqa: E402
from browser.lesson import OpenLesson  # noqa: E402

from nmsgrade.authoring.lessons import SOLUTIONS, lesson_files  # noqa: E402

WIDGET = re.compile(r"^(?:\w+ = )?widgets\.(\w+)\(", re.MULTILINE)
# Each control is used once, even one that another control brings up. A slider goes to both ends
# and back, a menu tries its first entries, and a scene gets the keys that pick, move, zoom and pan.
# The buttons that download a model or work the camera are left out.
# The clock stops after the first paint of Python's answer.
USE_EVERY_CONTROL = """async (panel) => {
    const BUTTON = 'button[data-value]:not([data-do="get_model"], [data-camera])';
    const KINDS = [".nms-stage", "[type=range]:enabled", "select", BUTTON];
    const laps = [], used = new Set(), bubbles = true;
    async function lap(name, control, event) {
        const start = performance.now();
        control.dispatchEvent(event);
        do await new Promise(requestAnimationFrame); while (panel.ariaBusy === "true");
        await new Promise((painted) => setTimeout(painted));
        laps.push([performance.now() - start, name]);
    }
    const nameOf = (control) => control.matches(".nms-stage") ? "the scene"
        : control.ariaLabel ?? control.textContent;
    const next = () => KINDS.flatMap((kind) => [...panel.querySelectorAll(kind)])
        .find((control) => !control.ariaDisabled && !used.has(nameOf(control)));
    for (let control = next(); control; control = next()) {
        const name = nameOf(control);
        used.add(name);
        if (control.matches("button")) await lap(name, control, new Event("click", { bubbles }));
        else if (control.matches(".nms-stage"))
            for (const key of ["+", "ArrowRight", "0", "n", "ArrowRight", "Escape"])
                await lap(`key ${key}`, control, new KeyboardEvent("keydown", { key, bubbles }));
        else {
            const entries = control.options && [...control.options].slice(0, 4).map((o) => o.value);
            for (const value of [...(entries ?? [control.min, control.max]), control.value]) {
                control.value = value;
                const event = new Event(entries ? "change" : "input", { bubbles });
                await lap(`${name}: ${value}`, control, event);
            }
        }
    }
    return laps;
}"""


def laps(notebook: Notebook, name: str) -> Iterator[tuple[str, float, str]]:
    """For each action in each widget of a lesson: the widget, the milliseconds and the action."""
    lesson = OpenLesson(notebook, name)
    for cell in lesson.code:
        if call := WIDGET.search(cell):
            for wait, action in lesson.widget(call[0]).evaluate(USE_EVERY_CONTROL):
                yield call[1], wait, action


def main() -> None:
    slowest: dict[str, tuple[float, str, str]] = {}
    with TemporaryDirectory() as folder:
        blank_notebook(Path(folder) / "blank.ipynb")
        with jupyterlab(Path(folder)) as server, chromium() as browser:
            page = browser.new_page(viewport={"width": 1280, "height": 1600})
            notebook = Notebook(page, server, "blank.ipynb")
            for path in lesson_files(SOLUTIONS):
                name = path.relative_to(SOLUTIONS).with_suffix("").as_posix()
                for widget, wait, action in laps(notebook, name):
                    slowest[widget] = max(slowest.get(widget, ()), (wait, action, name))
    print("| Widget | Slowest action | Lesson | Time |\n|---|---|---|---|")
    for widget in sorted(slowest, key=slowest.__getitem__, reverse=True):
        wait, action, name = slowest[widget]
        print(f"| `{widget}` | {action} | {name} | {wait:.0f} ms |")


if __name__ == "__main__":
    main()
