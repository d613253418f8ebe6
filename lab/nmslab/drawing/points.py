"""What a detector predicts at its points: a map of scores, and the distances to a box's edges."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions.inputs import Boxes, Floats
from nmslab.drawing.greyscale import grey_address
from nmslab.drawing.markup import BLUE, picture, text
from nmslab.drawing.pictures import TALLEST, WIDTH, truth_marks
from nmslab.drawing.stage import stage
from nmslab.drawing.targets import label_dots
from nmslab.drawing.view import View, fit, graph_paper
from nmslab.text.html import Markup, as_part, tag

# Red, green, blue and opacity at evenly spaced scores. No forest has these colours, and each is
# lighter than the one before.
RAMP = (20, 0, 60, 90), (110, 20, 170, 170), (235, 50, 130, 215), (255, 165, 50, 235), (255,) * 4
PALETTE = np.column_stack(
    [np.interp(range(256), np.linspace(0, 255, len(RAMP)), part) for part in np.transpose(RAMP)]
)

EDGES = "left", "top", "right", "bottom"  # the order of a point's four distances


def heat(scores: Floats, frame: dict[str, float]) -> Markup:
    """Rows of scores from 0 to 1, as coloured cells that fill a frame."""
    address, style = grey_address(scores, PALETTE), "image-rendering:pixelated"
    return tag("image", href=address, preserveAspectRatio="none", style=style, **frame)


def heat_key() -> Markup:
    """Which colour is which score."""
    frame = {"x": 48.0, "y": 2.0, "width": 120.0, "height": 11.0}
    strip = tag("rect", fill="#54663c", **frame), heat(np.linspace(0, 1, 60)[None], frame)
    words = text("score 0", 43, 12, "end"), text("1", 173, 12, "start")
    return picture(184, 16, "The higher a score, the lighter its colour", *strip, *words)


def frames(boxes: ArrayLike, view: View, colour: str, **attributes: Any) -> Markup:
    """Outlines that cannot be grabbed. A box's corners may be in the wrong order."""
    corners = np.sort(np.reshape(boxes, (-1, 2, 2)), axis=1).reshape(-1, 4)
    rects = [tag("rect", **view.frame(box)) for box in corners]
    return tag("g", as_part(rects), fill="none", stroke=colour, **{"stroke_width": 2} | attributes)


def rays(points: Floats, distances: ArrayLike, view: View, colour: str, **more: Any) -> Markup:
    """From each point, a line of each length: to the left, up, to the right and down."""
    lines, dots = [], []
    for point, reach in zip(points, np.reshape(distances, (-1, 4)), strict=True):
        x, y = view.place([*point, *point])[:2]
        left, top, right, bottom = view.place([*(point - reach[:2]), *(point + reach[2:])])
        lines.append(f"M{left:.1f} {y:.1f}H{right:.1f}M{x:.1f} {top:.1f}V{bottom:.1f}")
        dots.append(tag("circle", cx=x, cy=y, r=3, fill=colour))
    return tag("g", tag("path", d="".join(lines), stroke=colour, stroke_width=1.6, **more), dots)


def point_picture(
    points: Floats,
    labels: Sequence[int],
    gt_boxes: ArrayLike = (),
    *,
    distances: ArrayLike = (),
    boxes: ArrayLike = (),
    size: tuple[float, float] | None = None,
) -> str:
    """Labelled points, with the `distances` of the positive ones or the `boxes` of all."""
    truth, found = (np.reshape(rows, (-1, 4)).astype(float) for rows in (gt_boxes, boxes))
    if not (np.abs(np.append(found, distances)) < 1e9).all():
        raise ValueError("This result is too far away to be drawn.")
    view = View.of(around(points, np.vstack([truth, found]), size), WIDTH, TALLEST)
    positive = points[np.greater_equal(labels, 0)] if np.size(distances) else points[:0]
    layers = [
        frames([0, 0, *size] if size else [], view, "currentColor", stroke_width=1),
        frames(found, view, BLUE),
        rays(positive, distances, view, BLUE),
        label_dots(points, labels, view),
    ]
    return stage(truth_marks(truth), view, "Each point's result", graph_paper(view) + layers)


def around(points: Floats, boxes: Boxes, size: Any = None) -> tuple[float, float, float, float]:
    """Bounds that hold the points, the boxes and any image, with some room."""
    return fit(np.vstack([np.tile(points, 2), boxes, *([[0, 0, *size]] if size else [])]))
