"""What the pages of a comparison and of a tuning have in common."""

from collections.abc import Sequence
from os import PathLike

from nmslab.evaluation.engine.conventions import Convention
from nmslab.evaluation.explain.bridge import wording
from nmslab.evaluation.report.page import document, report_path, write_page
from nmslab.text.html import Markup, join, tag


def write(path: str | PathLike[str], title: str, top: Markup, parts: dict[str, Markup]) -> None:
    """Put the page in a file."""
    write_page(report_path(path), document(title, top, parts))


def opening(basis: str, number: str, answer: str, facts: str, notes: Sequence[str]) -> Markup:
    """The answer in bold, beside its one number if it has one."""
    words = tag("div", tag("b", answer), tag("p", facts), style="flex:1 1 320px")
    return join(
        tag("p", basis),
        tag("div", tag("strong", number) if number else None, words, class_="score"),
        [tag("p", tag("b", "Note: "), note, style="margin:12px 0 0") for note in notes],
    )


def under(rules: Convention) -> str:
    """The rules, as the end of a sentence."""
    return f"under the {rules.name} convention, at IoU {wording(rules.iou_thresholds)}"
