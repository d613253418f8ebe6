"""The notebook that Formgrader shows: the lesson as released, with a student's answers in it."""

import re
from collections.abc import Sequence
from typing import Any

from nmsgrade.judging.results import Answer
from nmslab.notebooks.reading import Cell
from nmslab.notebooks.running.copies import LessonScore
from nmslab.notebooks.written import PICTURES

ADDED = Cell("markdown", "## Added or changed by the student")


def formgrader_notebook(
    skeleton: dict[str, Any], found: LessonScore, answers: Sequence[Answer]
) -> dict[str, Any]:
    """Make the notebook. It has no hidden test, and nothing that a student wrote can run in it."""
    plan, verdicts = found.copies[0].plan, {answer.cell: answer.verdict for answer in answers}
    cells = []
    for cell in skeleton["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id")
        if verdict := verdicts.get(name):
            data = {"text/plain": str(verdict), "text/html": verdict._repr_html_()}
            cell = cell | {
                "outputs": [{"output_type": "display_data", "data": data, "metadata": {}}]
            }
        elif name in found.written:
            cell = cell | _content(found.written[name])
        elif name in plan.sources:
            cell = cell | {"source": plan.sources[name]}
        cells.append(cell)
    for number, added in enumerate([ADDED, *plan.added] if plan.added else []):
        cells.append({"id": f"own-{number}", "metadata": {}, **_content(added)})
    return skeleton | {"cells": cells}


def absent_notebook(skeleton: dict[str, Any], why: str) -> dict[str, Any]:
    """The notebook for a missing lesson. Each answer says why, so nobody marks the template."""
    cells = [
        cell | {"source": f"# {why}" if cell["cell_type"] == "code" else f"*{why}*"}
        if cell["metadata"].get("nbgrader", {}).get("solution")
        else cell
        for cell in skeleton["cells"]
    ]
    return skeleton | {"cells": cells}


def picture_urls(cell: Cell) -> dict[str, str]:
    """A cell's pictures as data URLs, by name."""
    return {
        name: f"data:{kind};base64,{data}"
        for name, bundle in pictures(cell).items()
        for kind, data in bundle.items()
    }


def pictures(cell: Cell) -> dict[str, dict[str, str]]:
    """A cell's attachments that are valid pictures."""
    return {
        name: {kind: data}
        for name, bundle in (cell.attachments or {}).items()
        for kind, data in (bundle.items() if isinstance(bundle, dict) else ())
        if kind in PICTURES.values() and isinstance(data, str) and re.fullmatch(r"[\w+/=\s]+", data)
    }


def _content(cell: Cell) -> dict[str, Any]:
    if cell.kind == "code":
        return {"cell_type": "code", "source": cell.source, "outputs": [], "execution_count": None}
    attachments = pictures(cell)
    source = without_live_markup(cell.source, list(attachments))
    return {"cell_type": "markdown", "source": source, "attachments": attachments}


def without_live_markup(markdown: str, pictures: Sequence[str]) -> str:
    """Turn HTML and links into text, since Formgrader would run them in the instructor's session.
    Each gets one space in the right place, which changes nothing in a formula."""
    pasted = "|".join(rf"attachment:{re.escape(name)}\)" for name in pictures) or "(?!)"
    markdown = re.sub(rf"\](?=:|\((?!{pasted}))", "] ", markdown)
    markdown = re.sub(r"\\(?=href|require|style|class|cssId|unicode|mmlToken)", "\\\\ ", markdown)
    markdown = re.sub(r"&(?=#|\w+;)", "& ", markdown)  # or entities could spell those commands
    return re.sub(r"<(?=[^\s=])", "< ", markdown)
