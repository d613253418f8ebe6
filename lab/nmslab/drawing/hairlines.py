"""Hundreds of boxes in one picture: the best get a full outline, and the others a hairline."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from nmslab.definitions.inputs import Floats
from nmslab.drawing.marks import LOOKS, ON_PHOTO, Placed
from nmslab.drawing.markup import GREY
from nmslab.drawing.view import Rectangle
from nmslab.text.html import Markup, in_parts, tag

# The share of the picture that lines may cover: full outlines, hairlines, and discarded boxes.
FULL_INK, HAIRLINE_INK, DISCARDED_INK = 0.04, 0.15, 0.04
MOST_HAIRLINES = 3000  # any more would be too faint to see


def best_of(found: Sequence[Placed], window: Rectangle) -> list[Placed]:
    """All the detections, if there is ink for them. Otherwise every true positive, and as many
    as fit of those in the upper half of the scores' range."""
    fits = np.cumsum(_ink(found, window)) <= FULL_INK
    if not fits.all():
        fits &= [one.mark.weight >= 0.5 for one in found]
    return [
        one
        for one, is_best in zip(found, fits, strict=True)
        if is_best or one.mark.active or one.mark.state == "hit"
    ]


def hairlines(
    found: Sequence[Placed], outlined: Sequence[Placed], window: Rectangle, on_photo: bool
) -> Markup:
    """The detections without an outline, which are fainter the more there are. An outlined one
    leaves a blank, so that the rest keep their places in the page from one frame to the next."""
    found, blanks = found[:MOST_HAIRLINES], set(map(id, outlined))
    ink = _ink(found, window) * [id(one) not in blanks for one in found]
    discarded = ink[[one.mark.is_faint for one in found]].sum()
    opacity = 1 / max((ink.sum() - discarded) / HAIRLINE_INK, 1) ** 0.5  # a pile stays visible
    opacity = float(f"{opacity:.2g}")  # so that moving one box seldom changes the others
    rects = ["<!---->" if id(one) in blanks else _rect(one, opacity, on_photo) for one in found]
    return tag(
        "g",
        in_parts(rects),
        fill="none",
        stroke="#fff" if on_photo else GREY,
        stroke_width=0.7,
        stroke_opacity=f"{1 / max(discarded / DISCARDED_INK, 7 if on_photo else 3):.2g}",
    )


def _ink(found: Sequence[Placed], window: Rectangle) -> Floats:
    """About which share of the window each outline covers, at a width of one pixel."""
    low, high = np.reshape(window, (2, 2))
    corners = np.fromiter(chain.from_iterable(one.frame for one in found), float)
    corners = corners.reshape(-1, 2, 2).clip(low, high)
    return 2 * (corners[:, 1] - corners[:, 0]).sum(axis=1) / (high - low).prod()


def _rect(placed: Placed, opacity: float, on_photo: bool) -> str:
    """Written without `tag`, which is slow for thousands. A discarded box cannot be grabbed."""
    mark, rect = placed.mark, _place(placed.frame)
    if not mark.is_faint:
        colour = LOOKS[mark.state].colour
        rect += f' stroke="{ON_PHOTO[colour] if on_photo else colour}"'
        rect += f' stroke-opacity="{opacity * (0.5 + 0.5 * mark.weight):.2g}"'
        rect += f' data-hairline="" data-at="{mark.corners}"'
    names = f'data-key="{mark.key}" data-box="{mark.index}" data-state="{mark.state}"'
    return f"<rect {rect} {names}></rect>"


@lru_cache(maxsize=2 * MOST_HAIRLINES)  # most are where they were in the frame before
def _place(frame: Rectangle) -> str:
    left, top, right, bottom = frame
    return f'x="{left:.1f}" y="{top:.1f}" width="{right - left:.1f}" height="{bottom - top:.1f}"'
