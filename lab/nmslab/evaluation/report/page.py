"""The page around the sections."""

from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from nmslab.evaluation import Evaluation
from nmslab.evaluation.report import gallery, sections
from nmslab.text.html import tag, whole_page

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def report_page(
    result: Evaluation,
    *,
    miss_cost: float = 1,
    false_alarm_cost: float = 1,
    title: str = "Detections against ground truth",
    call: str = "nmslab.evaluate(truth, found)",
) -> str:
    """The report as HTML. `call` is the Python that gives `result`."""
    costs = miss_cost, false_alarm_cost
    point = result.best_threshold(*costs)
    parts = {
        "Errors": sections.errors(result),
        "Worst images": gallery.worst_images(result, point.threshold, *costs, call),
        "Threshold": sections.threshold(point, *costs),
        "Classes": sections.classes(result),
        "Confusion": sections.confusion(
            result.confusion(miss_cost=miss_cost, false_alarm_cost=false_alarm_cost)
        ),
        "Curves": gallery.curves(result, point.threshold),
        "Conventions": sections.conventions(result),
    }
    return document(title, sections.overview(result), parts)


def document(title: str, opening: Any, parts: dict[str, Any]) -> str:
    """A whole page, with a link to each part."""
    links = [tag("a", name, href=f"#part-{place}") for place, name in enumerate(parts)]
    body = [
        tag("header", tag("h1", title), opening, tag("nav", links)),
        [tag("section", part, id=f"part-{place}") for place, part in enumerate(parts.values())],
    ]
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    return whole_page(title, body, style=style, policy=POLICY)


def write_report(result: Evaluation, path: str | PathLike[str], **options: Any) -> None:
    """Write `report_page`, which takes the options, to a file."""
    write_page(report_path(path), report_page(result, **options))


def write_page(target: Path, page: str) -> None:
    """Put a page in a file, and make its folder."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(page, encoding="utf-8", errors="replace")


def report_path(path: str | PathLike[str]) -> Path:
    """The path, if it ends in .html. A typing mistake must not overwrite a file of labels."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"The report is a web page, so its name must end in .html: {path}")
    return Path(path)
