"""The learner's edition of a lesson, made by nbgrader's own steps."""

from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, SaveCells

from nmslab.notebooks.reading import TEXT_STUB

Resources = dict[str, Any]


class ClearAnswers(ClearSolutions):
    """Removes the model answers.

    It leaves a stub only inside a function. At a cell's top level a stub would raise at once, so
    only the template stays. A written answer is left empty, because JupyterLab opens an empty cell
    for editing on any click.
    """

    def preprocess_cell(
        self, cell: NotebookNode, resources: Resources, cell_index: int
    ) -> tuple[NotebookNode, Resources]:
        cell, resources = super().preprocess_cell(cell, resources, cell_index)
        if cell.cell_type == "code":
            stub = self.code_stub[resources["language"]]
            cell.source = cell.source.replace(f"\n{stub}", "").rstrip()
        elif cell.source.strip() == TEXT_STUB:
            cell.source = ""
        return cell, resources


STEPS = [
    ClearAnswers if step is ClearSolutions else step
    for step in GenerateAssignment.preprocessors.default()
]


def released(notebook: NotebookNode) -> NotebookNode:
    """The notebook without its model answers and hidden tests. Changes its argument."""
    resources: Resources = {}
    for step in STEPS:
        if step is not SaveCells:
            notebook, resources = step().preprocess(notebook, resources)
    return notebook


def as_bytes(notebook: NotebookNode) -> bytes:
    """The bytes of the notebook's file, the same on every system."""
    return f"{nbformat.writes(notebook)}\n".encode()
