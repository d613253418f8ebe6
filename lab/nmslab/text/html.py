"""Build HTML and SVG. Text is escaped unless it is `Markup` already."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape
from typing import Any

PART, BETWEEN = '<g data-part="">', "<!---->"  # how a part starts, and what separates its shapes


class Markup(str):
    """HTML or SVG that is safe to show as it stands."""


def join(*children: Any) -> Markup:
    """The children one after another. Lists are flattened; None and False are left out."""
    return Markup("".join(map(_markup, children)))


def _markup(child: Any) -> str:
    if isinstance(child, Markup):
        return child
    if isinstance(child, list):
        return "".join(map(_markup, child))
    return "" if child is None or child is False else escape(str(child))


def tag(element: str, /, *children: Any, **attributes: Any) -> Markup:
    """One element: `data_box=3` gives `data-box="3"`, and `class_` gives `class`."""
    written = [
        f' {_spelling(name)}="{_attribute(value)}"'
        for name, value in attributes.items()
        if value is not None and value is not False
    ]
    end = "" if element == "input" else f"</{element}>"
    return Markup("".join([f"<{element}", *written, ">", *map(_markup, children), end]))


def whole_page(title: str, body: Any, *, style: str, policy: str) -> str:
    """A web page in one file. `policy` is its content security policy: what it may load or run."""
    head = [
        Markup('<meta charset="utf-8">'),
        Markup('<meta name="viewport" content="width=device-width,initial-scale=1">'),
        Markup(f'<meta http-equiv="Content-Security-Policy" content="{policy}">'),
        tag("title", title),
        tag("style", Markup(style)),
    ]
    return "<!doctype html>" + tag("html", tag("head", head), tag("body", body), lang="en")


def as_part(shapes: Sequence[str]) -> Markup:
    """Many SVG shapes, none of them a group. A widget sends only those that have changed."""
    return Markup(f"{PART}{BETWEEN.join(shapes)}</g>")


def cut_parts(html: str) -> tuple[str, list[list[str]]]:
    """The HTML with its parts left empty, and the shapes that were in each."""
    start, *rest = html.split(PART)
    pieces = [piece.split("</g>", 1) for piece in rest]
    parts = [shapes.split(BETWEEN) if shapes else [] for shapes, _ in pieces]
    return f"{PART}</g>".join([start, *(after for _, after in pieces)]), parts


def with_code(text: str) -> Markup:
    """Plain text, with its `backticked` parts as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


def paragraphs(*lines: str) -> Markup:
    """A paragraph for each line of such text."""
    return join([tag("p", with_code(line), style="margin:.35em 0") for line in lines])


def side_by_side(*children: Any) -> Markup:
    """The children in a row, which wraps on a narrow page."""
    return tag("div", *children, style="display:flex;flex-wrap:wrap;gap:1.5em;align-items:center")


@cache
def _spelling(name: str) -> str:
    return name.rstrip("_").replace("_", "-")


def _attribute(value: Any) -> str:
    return f"{round(float(value), 2):g}" if isinstance(value, float) else escape(str(value))
