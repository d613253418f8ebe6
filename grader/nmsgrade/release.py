"""The learner's edition of a lesson, made by nbgrader's own steps.

Every course directory's nbgrader_config.py imports `STEPS` from here.
"""

from contextlib import suppress
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import api
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, SaveCells

Resources = dict[str, Any]


class ClearAnswers(ClearSolutions):
    """Leaves a stub inside a function only. At a cell's top level a stub would raise at once, so
    there the template above the model answer is all that remains."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Resources, cell_index: int
    ) -> tuple[NotebookNode, Resources]:
        cell, resources = super().preprocess_cell(cell, resources, cell_index)
        if cell.cell_type == "code":
            stub = self.code_stub[resources["language"]]
            cell.source = cell.source.replace(f"\n{stub}", "").rstrip()
        return cell, resources


class SaveReweighted(SaveCells):
    """Enters the cells in the gradebook. If their points change, marks keep their share of them."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        where, graded = resources["nbgrader"], (c.metadata.get("nbgrader", {}) for c in nb.cells)
        points = {one["grade_id"]: float(one["points"]) for one in graded if "points" in one}
        with api.Gradebook(where["db_url"]) as book, suppress(api.MissingEntry):
            notebook = book.find_notebook(where["notebook"], where["assignment"])
            for cell in (*notebook.grade_cells, *notebook.task_cells):
                _reweight(cell, points.get(cell.name, cell.max_score))
            book.db.commit()
        return super().preprocess(nb, resources)

    def _create_notebook(self, nb: NotebookNode) -> None:
        """In one transaction. nbgrader would commit each cell, and wait for the disk each time."""
        session = self.gradebook.db
        commit, session.commit = session.commit, session.flush
        super()._create_notebook(nb)
        commit()


def _reweight(cell: api.GradeCell | api.TaskCell, points: float) -> None:
    if cell.max_score not in (0, points):
        for grade in cell.grades:
            if grade.manual_score is not None:
                grade.manual_score = round(grade.manual_score * points / cell.max_score, 4)
    cell.max_score = points


OUR_STEPS: dict[type, type] = {ClearSolutions: ClearAnswers, SaveCells: SaveReweighted}
STEPS = [OUR_STEPS.get(step, step) for step in GenerateAssignment.preprocessors.default()]


def released(notebook: NotebookNode) -> NotebookNode:
    """The notebook without its model answers and hidden tests. Changes its argument."""
    resources: Resources = {}
    for step in STEPS:
        if step is not SaveReweighted:
            notebook, resources = step().preprocess(notebook, resources)
    return notebook


def as_bytes(notebook: NotebookNode) -> bytes:
    """The notebook's file, alike on every system."""
    return f"{nbformat.writes(notebook)}\n".encode()
