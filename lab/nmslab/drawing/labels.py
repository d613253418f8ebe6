"""Where labels go: at the corner of their box where they hide least and are least ambiguous."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from nmslab.definitions.boxes import intersection
from nmslab.definitions.inputs import Boxes, Flags
from nmslab.drawing.view import Rectangle, View

LABEL_HEIGHT = 16
SMALL = 40  # no label touches a box with less area than a square of so many pixels
GRID = 8  # pixels between the places that a label tries away from its box
NEAR = 30  # pixels from its box, within which it looks first

Point = tuple[float, float]


class Label(NamedTuple):
    """A label in its place."""

    words: str
    spot: Rectangle
    corner: Point  # the corner of its box that it belongs to


class LabelRoom:
    """The free space for labels among these boxes. A label stays in the picture, and covers no
    other label, no small box, and no more than a quarter of any other box."""

    def __init__(self, frames: Sequence[Rectangle], view: View) -> None:
        self.frames, self.picture = frames, (0, 0, view.width, view.height)
        self.window = view.place(view.shown) if view.is_zoomed else self.picture
        parts = [_cut(frame, self.window) for frame in frames]
        # Each rectangle, with how much of its area a label may cover.
        limits = [(*part, _area(part) / 4 if _area(part) >= SMALL**2 else 0.0) for part in parts]
        self.limits = np.reshape(limits, (-1, 5))

    def at_corner(self, words: str, frame: Rectangle) -> Label | None:
        """Take the best free place that touches a corner of the box."""
        part, width = _cut(frame, self.window), text_width(words) + 9
        around = _grown(part, width + LABEL_HEIGHT)
        others = [other for other in self.frames if other is not frame and meet(other, around)]
        spots = _spots(part, width)
        is_free = self._are_free(np.array([spot for _, spot, _ in spots]), around)
        free = [
            (_cost(spot, corner, others) + preference, spot, corner)
            for preference, spot, corner in compress(spots, is_free)
        ]
        return self._take(words, *min(free)[1:]) if free else None

    def nearby(self, words: str, frame: Rectangle) -> Label | None:
        """Take the free place that is nearest to a corner of the box, however far that is."""
        part, width = _cut(frame, self.window), text_width(words) + 9
        xs, ys = np.mgrid[0 : self.picture[2] : GRID, 0 : self.picture[3] : GRID].reshape(2, -1)
        spots = np.column_stack([xs, ys, xs + width, ys + LABEL_HEIGHT])
        corners = np.array([[(x, y)] for x in part[::2] for y in part[1::2]])
        for reach in (NEAR, 3 * NEAR, np.inf):  # there is most often room close by
            near = spots[meet(spots.T, _grown(part, reach + 1))]
            near = near[self._are_free(near, _grown(part, reach + width + LABEL_HEIGHT))]
            gaps = np.linalg.norm(corners - corners.clip(near[:, :2], near[:, 2:]), axis=2)
            if gaps.min(initial=np.inf) < reach:
                corner, best = divmod(int(gaps.argmin()), len(near))
                spot = tuple(near[best].tolist())
                return self._take(words, spot, tuple(corners[corner, 0].tolist()))
        return None

    def _are_free(self, spots: Boxes, around: Rectangle) -> Flags:
        """Which of these places, all in one area, a label may take."""
        near = self.limits[meet(self.limits.T, around)]
        covered = intersection(spots[:, None], near[:, :4])
        inside = (spots[:, :2] >= 0) & (spots[:, 2:] <= self.picture[2:])
        return inside.all(axis=1) & (covered <= near[:, 4] + 1e-6).all(axis=1)

    def _take(self, words: str, spot: Rectangle, corner: Point) -> Label:
        self.limits = np.vstack([self.limits, (*spot, 0)])
        return Label(words, spot, corner)


def text_width(words: str) -> float:
    """About how wide the words are in a label's font."""
    return sum(3.8 if letter in " .·il" else 10 if letter in "→✓✕#MW" else 7.4 for letter in words)


def _spots(frame: Rectangle, width: float) -> list[tuple[float, Rectangle, Point]]:
    """The places for a label, each as (cost, rectangle, the corner that it touches)."""
    left, top, right, bottom = frame
    tall = LABEL_HEIGHT
    cramped = 0 if right - left > width and bottom - top > 1.5 * tall else 15
    spots = []
    for x, inward, outward in ((left, left, left - width), (right, right - width, right)):
        for y, inside, outside in ((top, top, top - tall), (bottom, bottom - tall, bottom)):
            bias = (0 if x == left else 1) + (0 if y == top else 1.5)
            for worse, at, down in (
                (0, inward, outside),
                (3 + cramped, inward, inside),
                (5, outward, inside),
                (9, outward, outside),
            ):
                spots.append((bias + worse, (at, down, at + width, down + tall), (x, y)))
    return spots


def _cost(spot: Rectangle, corner: Point, others: list[Rectangle]) -> float:
    cost = 0
    for left, top, right, bottom in others:
        if meet(spot, (left, top, right, bottom)):
            within = left <= spot[0] and top <= spot[1] and spot[2] <= right and spot[3] <= bottom
            cost += 1 if within else 5
        across = min(abs(corner[0] - left), abs(corner[0] - right))
        down = min(abs(corner[1] - top), abs(corner[1] - bottom))
        if across < 3 and down < 3:  # the label could be taken for this other box's
            cost += 12
    return cost


def _area(a: Rectangle) -> float:
    return (a[2] - a[0]) * (a[3] - a[1])


def _grown(a: Rectangle, by: float) -> Rectangle:
    return a[0] - by, a[1] - by, a[2] + by, a[3] + by


def _cut(a: Rectangle, b: Rectangle) -> Rectangle:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def holds_middle(a: Rectangle, b: Rectangle) -> bool:
    """Whether the middle of the second rectangle lies in the first."""
    return a[0] <= (b[0] + b[2]) / 2 <= a[2] and a[1] <= (b[1] + b[3]) / 2 <= a[3]


def meet(a: Any, b: Rectangle) -> Any:
    """Whether two rectangles overlap. The first may be many, as an array for each edge."""
    return (a[0] < b[2] - 0.5) & (b[0] < a[2] - 0.5) & (a[1] < b[3] - 0.5) & (b[1] < a[3] - 0.5)
