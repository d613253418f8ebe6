"""Every lesson, solved and unsolved, in a real kernel."""

import re
from pathlib import Path

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell
from prose import prose_of

from nmsgrade.authoring.editions import released
from nmsgrade.authoring.lessons import SOLUTIONS, lesson_files, solved_notebook

every_lesson = pytest.mark.parametrize("path", lesson_files(SOLUTIONS), ids=lambda path: path.stem)


def execute(notebook, folder):
    options = {"timeout": 120, "shutdown_kernel": "immediate", "store_widget_state": False}
    NotebookClient(notebook, resources={"metadata": {"path": folder}}, **options).execute()
    return [(cell, output) for cell in notebook.cells for output in cell.get("outputs", [])]


@every_lesson
@pytest.mark.heavy
def test_solved_lesson_earns_every_point_and_its_prose_is_true(path, tmp_path):
    notebook = solved_notebook(path, SOLUTIONS, facts=True)
    opening = (
        f"import sys; sys.path.append({str(Path(__file__).parents[1])!r})\n"
        f"from prose import Prose; _prose = Prose({prose_of(notebook)!r}); says = _prose.says"
    )
    notebook.cells = [new_code_cell(opening), *notebook.cells, new_code_cell("_prose.all_tested()")]
    for cell, output in execute(notebook, tmp_path):
        assert output.output_type != "error", f"{cell.source}\n{output.evalue}"
        assert output.get("name") != "stderr", f"{cell.source}\n{output.text}"
    for cell in notebook.cells:
        if cell.id.startswith("marks_"):
            assert float(cell.outputs[-1].data["text/plain"]) == cell.metadata.nbgrader.points


@every_lesson
@pytest.mark.heavy
def test_unsolved_lesson_runs_to_its_end_and_each_check_says_one_line(path, tmp_path):
    notebook = released(solved_notebook(path, SOLUTIONS))
    text = "\n".join(cell.source for cell in notebook.cells)
    assert not re.search(r"(BEGIN|END) (SOLUTION|HIDDEN)|\.mark\(|Rubric|says\(", text)
    for cell, output in execute(notebook, tmp_path):
        if not cell.id.startswith("check_"):
            assert output.output_type != "error", f"{cell.source}\n{output.evalue}"
            assert output.get("name") != "stderr", f"{cell.source}\n{output.text}"
    for cell in notebook.cells:
        if cell.id.startswith("check_"):
            name = cell.id.removeprefix("check_")
            assert [output.get("traceback") for output in cell.outputs] == [
                [f"{name}: not attempted yet."]
            ]


@pytest.mark.parametrize("assignment", sorted({p.parent.name for p in SOLUTIONS.glob("*/*.py")}))
def test_every_answer_is_graded_and_four_fifths_automatically(assignment):
    cells = [
        cell
        for path in (SOLUTIONS / assignment).glob("*.py")
        for cell in solved_notebook(path, SOLUTIONS).cells
        if "nbgrader" in cell.metadata
    ]
    names = [cell.id for cell in cells]
    assert len(names) == len(set(names))
    for cell in cells:
        if cell.cell_type == "markdown":
            assert "Rubric" in cell.source
        elif cell.metadata.nbgrader.solution and cell.id != "student":
            assert {f"marks_{cell.id}", f"test_{cell.id}"} & set(names)
    points = [(cell.cell_type, cell.metadata.nbgrader.get("points", 0)) for cell in cells]
    automatic = sum(value for kind, value in points if kind == "code")
    assert automatic >= 0.8 * sum(value for _, value in points) > 0
