"""`nmsgrade solutions`: the notebooks with their model answers, for learners to read and run."""

import re
from collections.abc import Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests

from nmsgrade.authoring.editions import as_bytes
from nmsgrade.authoring.lessons import SOLUTIONS, lesson_files, solved_notebook, source_notebooks
from nmsgrade.errors import Refusal
from nmsgrade.files import write_whole
from nmsgrade.hub import require_private

MARKER = re.compile(r"^ *(###|===) (BEGIN|END) (SOLUTION|MARK SCHEME).*\n?", re.MULTILINE)


def solved_notebooks(course: Path | None) -> dict[str, NotebookNode]:
    """The solved notebooks by path. With a course directory, its assignments replace ours."""
    require_private(course or SOLUTIONS)
    notebooks = {
        path.relative_to(SOLUTIONS).with_suffix(".ipynb").as_posix(): solved_notebook(
            path, SOLUTIONS
        )
        for path in lesson_files(SOLUTIONS)
        if not course or path.parent == SOLUTIONS
    }
    sources = source_notebooks(course / "source") if course else {}
    if course and not sources:
        raise Refusal(f"{course} is no course directory: it has no notebooks in source/.")
    return notebooks | {f"{key}.ipynb": nbformat.read(path, 4) for key, path in sources.items()}


def write_solved(notebooks: Mapping[str, NotebookNode], assignments: list[str], out: Path) -> str:
    """Write the assignments' notebooks, and the pages that they link to. Says what it did.

    A file that is there already is left as it is.
    """
    known = sorted({name.partition("/")[0] for name in notebooks if "/" in name})
    if unknown := set(assignments) - set(known):
        raise Refusal(f"There is no assignment {min(unknown)!r}. There are: {', '.join(known)}.")
    if out.name in known:  # it would get every assignment, also those that are not due yet
        raise Refusal(f"Give the folder first: `nmsgrade solutions solved {out.name}`.")
    wanted = {
        out / name: notebook
        for name, notebook in notebooks.items()
        if "/" not in name or name.partition("/")[0] in (assignments or known)
    }
    new = [path for path in wanted if not path.exists()]
    for path in new:
        write_whole(path, as_bytes(_for_learners(wanted[path])))
    kept = len(wanted) - len(new)
    left = f" {kept} were there already, and are left as they are." if kept else ""
    return f"Wrote {len(new)} notebooks to {out}.{left}"


def _for_learners(notebook: NotebookNode) -> NotebookNode:
    """The notebook without its hidden tests, whose seeds come from the course's secret."""
    notebook, _ = ClearHiddenTests().preprocess(notebook, {})
    notebook.cells = [cell for cell in notebook.cells if not cell.id.startswith("marks_")]
    for cell in notebook.cells:
        cell.source = without_markers(cell.source)
    return notebook


def without_markers(source: str) -> str:
    """A model answer as people read it. nbgrader's mark scheme becomes its rubric."""
    return MARKER.sub("", source.replace("=== BEGIN MARK SCHEME ===", "\nRubric:")).rstrip()
