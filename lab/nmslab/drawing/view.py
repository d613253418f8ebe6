"""The mapping from a scene's coordinates to a picture's pixels."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions.inputs import Boxes
from nmslab.drawing.markup import GREY, text
from nmslab.text.html import Markup, join, tag
from nmslab.text.numbers import number

Rectangle = tuple[float, float, float, float]  # x_min, y_min, x_max, y_max


@dataclass(frozen=True)
class View:
    """A part of the plane, and its place in the picture. A zoomed view shows only some of it."""

    bounds: Rectangle
    scale: float
    left: float
    top: float
    width: float
    height: float
    shown: Rectangle  # the part of the bounds that is in the frame

    @classmethod
    def of(cls, bounds: Rectangle, width: float, tallest: float, margin: float = 26) -> "View":
        """The largest view of the bounds that fits, centred."""
        across, down = bounds[2] - bounds[0], bounds[3] - bounds[1]
        scale = min((width - 2 * margin) / across, (tallest - 2 * margin) / down)
        left = (width - across * scale) / 2
        return cls(bounds, scale, left, margin, width, down * scale + 2 * margin, bounds)

    def zoomed(self, part: Rectangle) -> "View":
        """The view in which this part of the bounds, of the same shape, fills the frame."""
        left, top, right, _ = self.place(self.shown)
        scale = (right - left) / (part[2] - part[0])
        left -= (part[0] - self.bounds[0]) * scale
        top -= (part[1] - self.bounds[1]) * scale
        return replace(self, scale=scale, left=left, top=top, shown=part)

    @property
    def is_zoomed(self) -> bool:
        return self.shown != self.bounds

    def clipped(self, *children: Any) -> Markup:
        """The children, cut off at the frame of a zoomed view."""
        if not self.is_zoomed:
            return join(*children)
        frame = self.frame(self.shown)
        return tag("svg", *children, **frame, viewBox=" ".join(f"{v:.2f}" for v in frame.values()))

    def place(self, box: ArrayLike) -> Rectangle:
        """The box in the picture's pixels."""
        x_min, y_min, x_max, y_max = np.asarray(box, dtype=float).tolist()
        x, y, scale = self.bounds[0], self.bounds[1], self.scale
        return (
            self.left + (x_min - x) * scale,
            self.top + (y_min - y) * scale,
            self.left + (x_max - x) * scale,
            self.top + (y_max - y) * scale,
        )

    def places(self, boxes: Boxes) -> Boxes:
        """As `place`, for many boxes at once."""
        return (self.left, self.top) * 2 + (boxes - self.bounds[:2] * 2) * self.scale

    def frame(self, box: ArrayLike) -> dict[str, float]:
        """The attributes of the box's `rect`. Each side is at least half a pixel, to be seen."""
        left, top, right, bottom = self.place(box)
        width, height = max(right - left, 0.5), max(bottom - top, 0.5)
        return {"x": left, "y": top, "width": width, "height": height}


def fit(boxes: ArrayLike, size: tuple[float, float] | None = None, room: float = 0.06) -> Rectangle:
    """Bounds that hold the boxes and the image; without an image, with room around the boxes."""
    corners = np.asarray(boxes, dtype=float).reshape(-1, 2)
    if size:
        corners, room = np.vstack([corners, (0, 0), size]), 0
    if not len(corners):
        return (0, 0, 16, 10)
    low, high = corners.min(axis=0), corners.max(axis=0)
    longest = (high - low).max() or max(10, np.abs(high).max() * 1e-3)
    spare = np.maximum(longest * room, (longest / 3 - (high - low)) / 2)
    low, high = low - spare, high + spare
    if longest > 4 and not size:
        low, high = np.floor(low), np.ceil(high)
    return (float(low[0]), float(low[1]), float(high[0]), float(high[1]))


def graph_paper(view: View) -> list[Markup]:
    """A faint grid with numbered axes; one line per pixel where there is room for that."""
    x_min, y_min, x_max, y_max = view.shown
    left, top, right, bottom = view.place(view.shown)
    step = round_step(34 / view.scale)
    fine = 1 if step > 1 and view.scale >= 7 else step
    lines = [
        f"M{view.place([x] * 4)[0]:.1f} {top:.1f}V{bottom:.1f}" for x in _ticks(x_min, x_max, fine)
    ]
    lines += [
        f"M{left:.1f} {view.place([y] * 4)[1]:.1f}H{right:.1f}" for y in _ticks(y_min, y_max, fine)
    ]
    small: dict[str, Any] = {"fill": GREY, "font_size": 10}
    return [
        tag(
            "rect",
            **view.frame(view.shown),
            fill=GREY,
            fill_opacity=0.05,
            stroke=GREY,
            stroke_opacity=0.35,
        ),
        tag("path", d="".join(lines), stroke=GREY, stroke_opacity=0.14),
        *(
            text(number(x), view.place([x] * 4)[0], bottom + 14, **small)
            for x in _ticks(x_min, x_max, step)
        ),
        *(
            text(number(y), left - 5, view.place([y] * 4)[1] + 3, "end", **small)
            for y in _ticks(y_min, y_max, step)
        ),
    ]


def round_step(least: float) -> float:
    """The smallest round distance between ticks that is at least so large."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)


def _ticks(low: float, high: float, step: float) -> list[float]:
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
