"""Read a lesson's jupytext source as a solved nbgrader notebook.

A cell's first line says what it is for:

    # %% answer="nms"                        the learner's code
    # %% check="nms"                         one call of the declared check of that answer
    # %% test="nms" points=2                 your own asserts on that answer
    # %% [markdown] written="why" points=2   a written answer, marked by hand
    # %% facts=true                          asserts on the prose; only the test suite runs them
"""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from nmsgrade.errors import Refusal
from nmslab import check
from nmslab.notebooks.reading import cell_id

FORMAT = 1  # the version of a notebook's `nmslab` metadata
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
OPTIONAL = "optional"  # in an assignment's source folder: its lessons that are not graded
ROLES = {"answer", "check", "test", "written", "facts", "points", "tags"}
# This way works in any JupyterLab. A click alone works only with our page.js.
HOW_TO_WRITE = "*To answer, click the next cell, press Enter, and then type.*"

# A wheel carries the lessons inside the package; a checkout has them at its top.
PACKAGED = Path(__file__).parents[1] / "solutions"
SOLUTIONS = PACKAGED if PACKAGED.is_dir() else Path(__file__).parents[3] / "solutions"


def lesson_files(solutions: Path) -> list[Path]:
    """The welcome page and every assignment's lessons."""
    found = [*solutions.glob("[!.]*.py"), *solutions.glob("[!.]*/[!.]*.py")]
    if not found:
        raise Refusal(f"There are no lessons in {solutions}.")
    return sorted(found)


def source_notebooks(sources: Path) -> dict[str, Path]:
    """Every lesson in a course directory's source/, by `assignment/notebook`."""
    found = {f"{s.name}/{p.stem}": p for s in sources.glob("[!.]*") for p in notebooks_in(s)}
    return dict(sorted(found.items()))


def notebooks_in(source: Path) -> list[Path]:
    """The notebooks in one assignment's source folder, with the optional ones."""
    return [path for folder in (source, source / OPTIONAL) for path in folder.glob("[!.]*.ipynb")]


def solved_notebook(
    path: Path, solutions: Path, seed_of: Callable[[str], int] = len, facts: bool = False
) -> NotebookNode:
    """The lesson with its answers and hidden tests. `seed_of` gives each exercise's hidden seed."""
    name = path.relative_to(solutions).with_suffix("").as_posix()
    cells: list[NotebookNode] = []
    for cell in jupytext.reads(path.read_text(encoding="utf-8-sig"), fmt="py:percent").cells:
        if facts or not cell.metadata.get("facts"):
            try:
                if "written" in cell.metadata:
                    _end_question(cells, cell.metadata.written)
                cells += _expanded(cell, seed_of)
            except (AttributeError, ValueError) as error:
                start = cell.source.partition("\n")[0]
                raise Refusal(f"{path}, the cell that starts {start!r}: {error}") from None
    _name_cells(cells, path)
    metadata = {
        "kernelspec": KERNEL,
        "language_info": {"name": "python"},
        "nmslab": {"format": FORMAT, "lesson": name},
    }
    return new_notebook(cells=cells, metadata=metadata)


def _expanded(cell: NotebookNode, seed_of: Callable[[str], int]) -> Iterator[NotebookNode]:
    """The notebook cells that one cell of the source stands for."""
    role, source = cell.metadata, cell.source
    if unknown := role.keys() - ROLES - {"lines_to_next_cell", "lines_to_end_of_cell_marker"}:
        raise ValueError(f"{', '.join(unknown)} is not one of {', '.join(sorted(ROLES))}")
    if role.keys() & {"test", "written"} and "points" not in role:
        raise ValueError("it needs points=")
    if "answer" in role:
        yield _graded(new_code_cell(source), role.answer, solution=True)
    elif "written" in role:
        yield _graded(new_markdown_cell(source), role.written, solution=True, points=role.points)
    elif "test" in role:
        yield _graded(new_code_cell(source), f"test_{role.test}", points=role.points)
    elif "check" in role:
        yield from _check_cells(role.check, source, seed_of(role.check))
    else:
        new_cell = new_code_cell if cell.cell_type == "code" else new_markdown_cell
        yield new_cell(source, metadata={"tags": role.tags} if "tags" in role else {})


def _end_question(cells: list[NotebookNode], name: str) -> None:
    """Add a written answer's hints, and a line on how to type, to the end of its question."""
    if not cells or cells[-1].cell_type != "markdown" or "nbgrader" in cells[-1].metadata:
        cells.append(new_markdown_cell())
    hints = getattr(check, name).as_markdown() if name in check.IDS else ""
    cells[-1].source = "\n\n".join(filter(None, [cells[-1].source, hints, HOW_TO_WRITE]))


def _check_cells(name: str, source: str, seed: int) -> Iterator[NotebookNode]:
    """A visible check, which raises, and a hidden one, which can give part of the points."""
    points, call = getattr(check, name).points, f"check.{name}("
    if not (source.startswith(call) and source.endswith(")") and "\n" not in source):
        raise ValueError(f"it must be the single line {call}...)")
    unit = "point" if points == 1 else "points"
    marking = (
        f"# For the grader: {name} is worth {points:g} {unit}.\n"
        "### BEGIN HIDDEN TESTS\n"
        "import nmslab.check\n\n"
        f"nmslab.check.{name}.mark({source[len(call) : -1]}, seed={seed})\n"
        "### END HIDDEN TESTS"
    )
    yield _graded(new_code_cell(source), f"check_{name}", points=0)
    hidden = new_code_cell(marking, metadata={"jupyter": {"source_hidden": True}})
    yield _graded(hidden, f"marks_{name}", points=points)


def _graded(
    cell: NotebookNode, grade_id: str, solution: bool = False, points: float | None = None
) -> NotebookNode:
    fields: dict[str, Any] = {
        "grade": points is not None,
        "grade_id": grade_id,
        "locked": not solution,
        "schema_version": 3,
        "solution": solution,
        "task": False,
    }
    cell.metadata.nbgrader = fields if points is None else {**fields, "points": points}
    if cell.cell_type == "code":
        cell.metadata.tags = ["raises-exception"]  # so that Run All goes on past it
    return cell


def _name_cells(cells: list[NotebookNode], path: Path) -> None:
    """Give each cell an id that stays the same from one build to the next."""
    seen: Counter[str] = Counter()
    for cell in cells:
        graded = cell.metadata.get("nbgrader")
        name = graded.grade_id if graded else cell_id(cell.source)
        if graded and seen[name]:
            raise Refusal(f"{path} has two cells called {name}.")
        cell.id = f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1
