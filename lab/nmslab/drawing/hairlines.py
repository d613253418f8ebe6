"""Hundreds of boxes in one picture: the best get a full outline, and the others a hairline."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from nmslab.definitions.inputs import Boxes, Floats
from nmslab.drawing.marks import LOOKS, ON_PHOTO, Mark, Placed
from nmslab.drawing.markup import GREY
from nmslab.drawing.view import Rectangle, View
from nmslab.text.html import Markup, as_part, tag

# The share of the picture that lines may cover: full outlines, hairlines, and discarded boxes.
FULL_INK, HAIRLINE_INK, DISCARDED_INK = 0.04, 0.15, 0.04
MOST_HAIRLINES = 3000  # any more would be too faint to see
OPACITY_STEP = 1.2  # opacities are rounded to powers of this


def best_of(found: Sequence[Placed], window: Rectangle) -> list[Placed]:
    """The detections that get a full outline: all, if their lines cover little of the picture.
    Otherwise every true positive, and as many as fit of those in the upper half of the scores."""
    fits = np.cumsum(_ink(_frames(found), window)) <= FULL_INK
    if not fits.all():
        fits &= [one.mark.weight >= 0.5 for one in found]
    return [
        one
        for one, is_best in zip(found, fits, strict=True)
        if is_best or one.mark.active or one.mark.state == "hit"
    ]


def hairlines(
    found: Sequence[Placed], outlined: Sequence[Placed], view: View, on_photo: bool
) -> Markup:
    """Thin lines for the detections without an outline. The more there are, the fainter they are.
    They are placed from the scene's corner, so that a pan only has to move their group."""
    others = set(map(id, outlined))
    found = [one for one in found[:MOST_HAIRLINES] if id(one) not in others]
    frames = _frames(found)
    ink = _ink(frames, view.place(view.shown))
    discarded = ink[[one.mark.is_faint for one in found]].sum()
    opacity = _in_steps(1 / max((ink.sum() - discarded) / HAIRLINE_INK, 1) ** 0.5)
    faintest = _in_steps(1 / max(discarded / DISCARDED_INK, 7 if on_photo else 3))
    places = zip(*(frames - (view.left, view.top) * 2).round(1).T.tolist(), strict=True)
    rects = [
        _rect(one.mark, place, opacity, on_photo) for one, place in zip(found, places, strict=True)
    ]
    return tag(
        "g",
        as_part(rects),
        transform=f"translate({view.left:.2f} {view.top:.2f})",
        fill="none",
        stroke="#fff" if on_photo else GREY,
        stroke_width=0.7,
        stroke_opacity=f"{faintest:.2g}",
    )


def _in_steps(opacity: float) -> float:
    """Round an opacity, so that a few boxes more or less seldom change all the others' look."""
    return OPACITY_STEP ** round(math.log(opacity, OPACITY_STEP))


def _frames(found: Sequence[Placed]) -> Boxes:
    return np.fromiter(chain.from_iterable(one.frame for one in found), float).reshape(-1, 4)


def _ink(frames: Boxes, window: Rectangle) -> Floats:
    """About which share of the window each outline covers, at a width of one pixel."""
    low, high = np.reshape(window, (2, 2))
    corners = frames.reshape(-1, 2, 2).clip(low, high)
    return 2 * (corners[:, 1] - corners[:, 0]).sum(axis=1) / (high - low).prod()


def _rect(mark: Mark, frame: Rectangle, opacity: float, on_photo: bool) -> str:
    """One hairline, without `tag`, which is slow. A discarded box cannot be grabbed."""
    rect, look = _place(frame), LOOKS[mark.state]
    if not look.faint:
        rect += f' stroke="{ON_PHOTO[look.colour] if on_photo else look.colour}"'
        rect += f' stroke-opacity="{opacity * (0.5 + 0.5 * mark.weight):.2g}"'
        rect += f' data-hairline="" data-at="{mark.corners}"'
    names = f'data-key="{mark.key}" data-box="{mark.index}" data-state="{mark.state}"'
    return f"<rect {rect} {names}></rect>"


@lru_cache(maxsize=2 * MOST_HAIRLINES)  # most boxes have not moved since the last frame
def _place(frame: Rectangle) -> str:
    left, top, right, bottom = frame
    return f'x="{left:.1f}" y="{top:.1f}" width="{right - left:.1f}" height="{bottom - top:.1f}"'
