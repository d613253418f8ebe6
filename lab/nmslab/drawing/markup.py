"""The colours, and the frame and text of an SVG picture."""

from typing import Any

from nmslab.text.html import Markup, tag
from nmslab.text.numbers import number

# These colours can be read on both a light and a dark page.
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


def text(words: Any, x: float, y: float, anchor: str = "middle", **attributes: Any) -> Markup:
    """A line of SVG text, in the page's text colour unless `fill` is given."""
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


def coordinates(box: Any, digits: int = 3) -> str:
    """A box's numbers in a row: 2, 2, 12.5, 10."""
    return ", ".join(number(float(value), digits) for value in box)
