"""Fill in the templates. Whatever is not marked as safe is shown as text."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from nmsgrade.judging.results import Answer, Result
from nmsgrade.packages import code_version
from nmsgrade.returning.grades import number
from nmsgrade.returning.markdown import as_html
from nmsgrade.returning.sources import Sources
from nmslab.notebooks.digest import digest
from nmslab.text.html import with_code
from nmslab.text.numbers import count


def render(page: str, **values: Any) -> str:
    """One self-contained page."""
    return TEMPLATES.get_template(f"{page}.html.j2").render(values)


def feedback_page(result: Result, assignment: str, sources: Sources, path: Path) -> str:
    """One student's feedback.

    A page ends with a digest of all that it shows, so the page at `path` is used again if its
    digest is still right.
    """
    course = {"assignment": assignment, "titles": sources.titles, "optional": sources.optional}
    shown = ascii((code_version(), course, replace(result, remarks={})))
    ending = f"<!-- {digest(shown.encode())} -->\n"
    if path.exists() and (old := path.read_bytes()).endswith(ending.encode()):
        return old.decode(errors="replace")
    return render("feedback", result=result, **course) + ending


def points(amount: float) -> str:
    """Such as "1 point" or "2.5 points"."""
    return "1 point" if number(amount) == "1" else f"{number(amount)} points"


def _grouped(items: Iterable[Any], attribute: str) -> dict[str, list[Any]]:
    """The items by the value of an attribute.

    Unlike Jinja's `groupby`, this keeps the order of the notebooks.
    """
    groups: dict[str, list[Any]] = {}
    for item in items:
        groups.setdefault(getattr(item, attribute), []).append(item)
    return groups


def _earned(answers: list[Answer]) -> str:
    """Such as "4.5 / 6", or a dash for the score if none of them has one yet."""
    scores = [answer.score for answer in answers if answer.score is not None]
    return f"{number(sum(scores)) if scores else '–'} / {number(sum(a.points for a in answers))}"


def _short_of_points(answer: Answer) -> bool:
    return (answer.score or 0) < answer.points


TEMPLATES = Environment(
    loader=PackageLoader("nmsgrade.returning"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.tests["short_of_points"] = _short_of_points
TEMPLATES.filters |= {
    "number": number,
    "points": points,
    "counted": count,
    "grouped": _grouped,
    "earned": _earned,
    "as_html": as_html,
    "with_code": lambda text: Markup(with_code(text)),
}
