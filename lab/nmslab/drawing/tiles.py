"""The tiles of a large image, and the boxes that come from them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions.inputs import Boxes
from nmslab.drawing.markup import BLUE, GREY, picture
from nmslab.drawing.pictures import TALLEST, WIDTH, detection_marks
from nmslab.drawing.stage import stage
from nmslab.drawing.view import View, fit, graph_paper
from nmslab.text.html import Markup, tag
from nmslab.text.numbers import count

MOST_TILES = 600  # in one picture


def tile_boxes(origins: ArrayLike, tile: int) -> Boxes:
    """The square that each tile covers."""
    corners = np.reshape(origins, (-1, 2)).astype(float)
    return np.hstack([corners, corners + tile])


def outlines(boxes: Boxes, view: View, **paint: Any) -> Markup:
    """Plain rectangles, all in one style."""
    return tag("g", [tag("rect", **view.frame(box)) for box in boxes], **paint)


def tiling(size: Sequence[int], tile: int, origins: ArrayLike, width: float = WIDTH) -> Markup:
    """Shaded tiles on their image, each with a dot on its origin. Overlaps come out darker."""
    tiles = tile_boxes(origins, tile)
    drawn = tiles[:MOST_TILES]
    view = View.of(fit(drawn, (size[0], size[1])), width, width * TALLEST / WIDTH, margin=28)
    dots = [tag("circle", cx=x, cy=y, r=3, fill=BLUE) for x, y, _, _ in map(view.place, drawn)]
    return picture(
        view.width,
        view.height,
        count(len(tiles), "tile"),
        graph_paper(view),
        outlines(drawn, view, fill=BLUE, fill_opacity=0.16, stroke=BLUE),
        outlines(tile_boxes([0, 0], 0) + [0, 0, *size], view, fill="none", stroke="currentColor"),
        dots,
    )


def merging(
    size: Sequence[int],
    tiles: Boxes,
    given: Boxes,
    result: tuple[ArrayLike, ArrayLike],
    width: float = WIDTH,
) -> Markup:
    """The merged boxes and their scores, over the tiles and the `given` boxes that they found."""
    boxes, scores = np.reshape(result[0], (-1, 4)).astype(float), np.array(result[1], dtype=float)
    marks = detection_marks(boxes, scores)
    for mark in marks:
        mark.name = ""
    view = View.of(fit(np.vstack([tiles, boxes]), (size[0], size[1])), width, TALLEST)
    backdrop = [
        *graph_paper(view),
        outlines(np.unique(tiles, axis=0), view, fill=GREY, fill_opacity=0.13, stroke=GREY),
        outlines(given, view, fill="none", stroke="currentColor", stroke_dasharray="3 3"),
    ]
    words = f"{count(len(boxes), 'box', 'boxes')} kept; dashed: the tiles' own boxes"
    return stage(marks, view, words, backdrop, footer=[words])
