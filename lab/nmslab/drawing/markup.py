"""Elements and colours. Text is escaped unless it is `Markup` already."""

from functools import cache
from html import escape
from typing import Any

# Mid tones, which read on a light and on a dark page.
COLOURS = {"nms": "#9061f9", "score": "#d97706", "match": "#0d9aa8"}
BLUE, GREEN, RED, GREY, GOLD, PINK = (
    "#2f74e8",
    "#15934a",
    "#e0403f",
    "#7d8694",
    "#b8930a",
    "#d6409f",
)
INK, PAPER = "var(--jp-ui-font-color1,#1f2430)", "var(--jp-layout-color1,#fff)"
HALO = f"paint-order:stroke;stroke:{PAPER};stroke-width:3px;stroke-linejoin:round"


class Markup(str):
    """HTML or SVG that is safe to show as it stands."""


def join(*children: Any) -> Markup:
    """The children one after another. Lists are flattened; None and False are left out."""
    return Markup("".join(_markup(child) for child in children))


def _markup(child: Any) -> str:
    if isinstance(child, Markup):
        return child
    if isinstance(child, list):
        return join(*child)
    return "" if child is None or child is False else escape(str(child))


def tag(element: str, /, *children: Any, **attributes: Any) -> Markup:
    """One element: `data_box=3` gives `data-box="3"`, and `class_` gives `class`."""
    written = [
        f' {_spelling(name)}="{_attribute(value)}"'
        for name, value in attributes.items()
        if value is not None and value is not False
    ]
    end = "" if element == "input" else f"{''.join(map(_markup, children))}</{element}>"
    return Markup(f"<{element}{''.join(written)}>{end}")


@cache
def _spelling(name: str) -> str:
    return name.rstrip("_").replace("_", "-")


def _attribute(value: Any) -> str:
    return f"{round(float(value), 2):g}" if isinstance(value, float) else escape(str(value))


def text(words: Any, x: float, y: float, anchor: str = "middle", **attributes: Any) -> Markup:
    """A line of SVG text, in the page's ink unless `fill` is given."""
    return tag("text", words, x=x, y=y, text_anchor=anchor, **{"fill": "currentColor"} | attributes)


def picture(width: float, height: float, summary: str, *children: Any, **attributes: Any) -> Markup:
    """A whole SVG that follows JupyterLab's theme, and is dark on white anywhere else."""
    return tag(
        "svg",
        *children,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width:.0f} {height:.0f}",
        width=round(width),
        height=round(height),
        role="img",
        aria_label=summary,
        style=f"max-width:100%;height:auto;color:{INK};background:{PAPER};"
        "font:12px system-ui,sans-serif",
        **attributes,
    )


def number(value: float, digits: int = 3) -> str:
    """A number as one would write it: 0.9, 0.324, 25."""
    if value != value:
        return "undefined"
    return f"{value:.2g}" if 0 < abs(value) < 10**-digits else f"{round(value, digits) + 0:.10g}"


def coordinates(box: Any, digits: int = 3) -> str:
    """A box's numbers in a row: 2, 2, 12.5, 10."""
    return ", ".join(number(float(value), digits) for value in box)


def count(amount: int, one: str, many: str = "") -> str:
    """An amount with its noun: 1 hit, 2 hits."""
    return f"{amount} {one if amount == 1 else many or one + 's'}"
