"""Which part of a scene is on show, and the buttons that change it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions.inputs import Floats
from nmslab.drawing.view import Rectangle
from nmslab.text.html import Markup, tag
from nmslab.text.numbers import number
from nmslab.widgets.base.controls import button, group

MOST_ZOOM = 16
MIDDLE = 0.5, 0.5  # a place in the frame is (0, 0) at its top left, and (1, 1) at its bottom right
MARGIN = 0.15  # the share of the frame left free beside a box that is brought into view


@dataclass(frozen=True)
class Zoom:
    """How many times the scene is enlarged, and which share of it lies left of and above the
    frame."""

    factor: float = 1
    hidden: tuple[float, ...] = 0, 0

    def moved(self, times: float, start: ArrayLike, end: ArrayLike) -> "Zoom":
        """This zoom multiplied by `times`, and moved so that what was at `start` is at `end`."""
        factor = min(self.factor * times, MOST_ZOOM)
        if factor < 1 + 1e-6:
            return Zoom()
        hidden = self.hidden + np.divide(start, self.factor) - np.divide(end, factor)
        return Zoom(factor, tuple(hidden.clip(0, 1 - 1 / factor).tolist()))

    def part(self, bounds: Rectangle) -> Rectangle:
        """The part of the bounds that is in the frame."""
        low, high = np.reshape(bounds, (2, 2))
        corners = low + (high - low) * (np.array([[0], [1 / self.factor]]) + self.hidden)
        return tuple(corners.ravel().tolist())

    def corners(self, box: ArrayLike, bounds: Rectangle) -> Floats:
        """The places of the box's top left and bottom right corners in the frame."""
        low, high = np.reshape(self.part(bounds), (2, 2))
        return (np.reshape(box, (2, 2)) - low) / (high - low)

    def revealing(self, box: ArrayLike, bounds: Rectangle) -> "Zoom":
        """This zoom, moved until the box is in the frame, and zoomed out if it would not fit."""
        low, high = self.corners(box, bounds)
        if low.min() >= 0 and high.max() <= 1:
            return self
        times = 1 / max((high - low).max() / (1 - 2 * MARGIN), 1)
        middle, room = (low + high) / 2, MARGIN + times * (high - low) / 2
        return self.moved(times, middle, middle.clip(room, 1 - room))


def zoom_bar(zoom: Zoom, image: int, can_draw: bool) -> Markup:
    """The buttons under a picture, and what the pointer does at this zoom."""
    hint = "Zoom with Ctrl+wheel or the keys + − 0."
    if zoom.factor > 1:
        hint = f"{number(zoom.factor, 1)}×. Drag to move the view."
        if can_draw:
            hint += " Alt+drag draws a box."
    buttons = [
        button(sign, "zoom", {"image": image, "times": times}, enabled, aria_label=name)
        for sign, name, times, enabled in (
            ("+", "Zoom in", 2, zoom.factor < MOST_ZOOM),
            ("−", "Zoom out", 0.5, zoom.factor > 1),
            ("Fit", "Fit the whole scene", 0, zoom.factor > 1),
        )
    ]
    return group("zoom", tag("small", hint), buttons)
