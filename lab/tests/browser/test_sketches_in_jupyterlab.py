"""A drag reaches the answer, and never costs a saved or typed one. The cells are the course's."""

import pytest
from browser.driver import point, settled, state
from playwright.sync_api import expect

from nmslab.notebooks.reading import COURSE, lessons_in
from nmslab.widgets.base.answer_cell import EARLIER

LESSONS = lessons_in(COURSE)
START, TOUCHING = [[0, 0, 10, 8], [6, 4, 16, 14]], [[0, 0, 10, 8], [10, 4, 20, 14]]


def sketch_of(notebook, lesson, saved="..."):
    """Put in the imports, a lesson's sketch and its answer; returns the sketch, freshly run."""
    cells = [cell.source for cell in LESSONS[lesson].cells]
    sketch = next(cell for cell in cells if cell.startswith(("sketch =", "harbour =")))
    answer = next(cell for cell in cells if ".answer(...)" in cell)
    type_into(notebook, 2, answer.replace("...", str(saved)) + f"\nprint({answer.split()[0]})")
    notebook.run(0, "from nmslab import widgets\nfrom nmslab.scenes import training")
    return notebook.show(sketch, 1)


def type_into(notebook, index, source):
    editor = notebook.cell(index).locator(".cm-content")
    editor.click()
    editor.press("ControlOrMeta+a")
    notebook.page.keyboard.insert_text(source)


def shows(panel, box):
    expect(state(panel, 1)).to_have_attribute("data-at", " ".join(str(float(x)) for x in box))


@pytest.mark.parametrize(
    ("lesson", "start", "end", "written"),
    [
        ("1-chapter/07_typical_mistake", (29, 15), (31, 15), "[24, 7, 34, 17]"),
        ("2-exercises/F1_degenerate_iou", (13, 11), (17, 11), "[10, 4, 20, 14]"),
        ("3-practice/01_assignment", (64, 64), (69, 28), "[69, 28]"),
    ],
)
def test_a_drag_and_shift_enter_reach_the_answer(notebook, lesson, start, end, written):
    panel = sketch_of(notebook, lesson)
    notebook.drag(point(panel, *start), point(panel, *end))
    notebook.page.keyboard.press("Shift+Enter")  # at once, with the drag's end still on its way
    expect(notebook.cell(2).locator(".cm-content")).to_contain_text(written)
    expect(panel.get_by_role("button", name="Reset")).to_be_enabled()
    expect(notebook.run(2)).to_contain_text(written)


@pytest.mark.parametrize("restart", [False, True])
def test_run_all_runs_the_dragged_answer(notebook, restart):
    panel = sketch_of(notebook, "2-exercises/F1_degenerate_iou")
    notebook.drag(point(panel, 13, 11), point(panel, 17, 11))
    settled(panel)
    if restart:
        notebook.page.evaluate("void jupyterapp.commands.execute('notebook:restart-run-all')")
        notebook.page.locator(".jp-Dialog .jp-mod-accept").click()
    else:
        notebook.command("notebook:run-all-cells")
    expect(notebook.cell(2).locator(".jp-OutputArea")).to_have_text(str(TOUCHING))
    shows(panel, TOUCHING[1])


def test_a_saved_answer_is_shown_and_a_nudge_starts_from_it(notebook):
    panel = sketch_of(notebook, "2-exercises/F1_degenerate_iou", TOUCHING)
    shows(panel, TOUCHING[1])
    expect(panel.get_by_role("button", name="Undo")).to_be_disabled()
    notebook.page.mouse.click(*point(panel, 15, 9))
    notebook.page.keyboard.press("ArrowUp")
    shows(panel, [10, 3, 20, 13])
    assert str(TOUCHING) in notebook.source(2)  # playing with the sketch changes no answer
    expect(panel).to_contain_text("not your answer yet")
    expect(notebook.run(2)).to_have_text("[[0, 0, 10, 8], [10, 3, 20, 13]]")
    expect(panel).not_to_contain_text("not your answer yet")
    expect(notebook.cell(2)).to_contain_text(f"{EARLIER}{TOUCHING}")


def test_running_the_sketch_again_never_loses_a_saved_answer(notebook):
    def run_sketch():
        settled(panel)
        notebook.cell(1).locator(".cm-content").click()
        notebook.page.keyboard.press("Shift+Enter")
        expect(panel.get_by_role("button", name="Undo")).to_be_disabled()  # it is a new sketch

    panel = sketch_of(notebook, "2-exercises/F1_degenerate_iou", TOUCHING)
    shows(panel, TOUCHING[1])
    saved = notebook.source(2)
    panel.get_by_role("button", name="Reset").click()
    shows(panel, START[1])
    run_sketch()
    shows(panel, TOUCHING[1])
    assert notebook.source(2) == saved

    notebook.drag(point(panel, 15, 9), point(panel, 15, 7))
    run_sketch()
    shows(panel, [10, 2, 20, 12])
    assert notebook.source(2).endswith(f"{EARLIER}{TOUCHING}")


def test_typing_wins_over_an_earlier_drag(notebook):
    panel = sketch_of(notebook, "2-exercises/F1_degenerate_iou")
    notebook.drag(point(panel, 13, 11), point(panel, 15, 9))
    settled(panel)
    type_into(notebook, 2, typed := f"print(sketch.answer({TOUCHING}))")
    notebook.show(None, 1)
    shows(panel, TOUCHING[1])
    expect(notebook.run(2)).to_have_text(str(TOUCHING))
    assert notebook.source(2) == typed
