"""The notebook that Formgrader shows: the lesson as released, with a student's answers in it."""

import re
from collections.abc import Sequence
from typing import Any

from nmsgrade.results import Answer
from nmslab.handin.notebooks import Cell
from nmslab.handin.plan import Plan, Run

PICTURES = ("image/png", "image/jpeg", "image/gif")


def marked_notebook(
    skeleton: dict[str, Any], plan: Plan | None, answers: Sequence[Answer]
) -> dict[str, Any]:
    """It has no hidden test, and nothing that a student wrote can run in it."""
    verdicts = {answer.cell: answer.verdict for answer in answers if answer.verdict}
    cells = []
    for cell in skeleton["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id")
        if verdict := verdicts.get(name):
            data = {"text/plain": str(verdict), "text/html": verdict._repr_html_()}
            cell = cell | {
                "outputs": [{"output_type": "display_data", "data": data, "metadata": {}}]
            }
        elif plan and name in plan.written:
            cell = cell | _written(plan.written[name], cell["cell_type"])
        elif plan and name and (source := plan.source_of(name)):
            cell = cell | {"source": source}
        cells.append(cell)
    others = (
        [s for s in plan.steps if isinstance(s, Run) and s.own and not s.answer] if plan else []
    )
    for number, step in enumerate(others):
        source = f"# Added or changed by the student:\n{step.source}"
        cells.append(
            {"cell_type": "code", "id": f"own-{number}", "source": source}
            | {"metadata": {}, "outputs": [], "execution_count": None}
        )
    return skeleton | {"cells": cells}


def _written(cell: Cell, kind: str) -> dict[str, Any]:
    if kind == "code":
        return {"source": cell.source}
    attachments = {
        name: {kind: data}
        for name, bundle in (cell.attachments or {}).items()
        for kind, data in (bundle.items() if isinstance(bundle, dict) else ())
        if kind in PICTURES and isinstance(data, str) and re.fullmatch(r"[\w+/=\s]+", data)
    }
    return {"source": defused(cell.source, list(attachments)), "attachments": attachments}


def defused(markdown: str, pictures: Sequence[str]) -> str:
    """Formgrader renders markdown with its HTML and links live, in the instructor's session. One
    space in the right place turns each into text, and changes nothing in a formula."""
    pasted = "|".join(rf"attachment:{re.escape(name)}\)" for name in pictures) or "(?!)"
    markdown = re.sub(rf"\](?=:|\((?!{pasted}))", "] ", markdown)
    markdown = re.sub(r"\\(?=href|require|style|class|cssId|unicode|mmlToken)", "\\\\ ", markdown)
    markdown = re.sub(r"&(?=#|\w+;)", "& ", markdown)  # or entities could spell those commands
    return re.sub(r"<(?=[^\s=])", "< ", markdown)
