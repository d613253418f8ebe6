"""Survey a large image: cut it into overlapping tiles, detect in each, and merge the results."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions.inputs import Boxes, Flags, Floats, as_boxes, as_count, as_scores
from nmslab.fast.suppression import nms
from nmslab.forest.network import detect
from nmslab.forest.photos import Pixels, pixels, whole_image, with_detections
from nmslab.scenes import Scene
from nmslab.training.anchors import as_pairs, as_shapes

Origin = tuple[int, int]  # the (x, y) of a tile's top-left corner in the image
Detections = tuple[Boxes, Floats]

TILE, OVERLAP = 208, 48  # pixels; nearly every crown fits in the overlap
MARGIN = 2  # a box that comes closer than this to a seam counts as cut


def run(overlap: int = OVERLAP) -> Scene:
    """`whole_image()` with the merged detections of its tiles, before any score threshold."""
    image = whole_image()
    size = image_size(image)
    found = detect_tiles(tile_origins(size, TILE, overlap))
    return with_detections(image, *merge_tiles(*found, size, TILE))


def tile_origins(size: Sequence[int], tile: int, overlap: int) -> list[Origin]:
    """The origins of square tiles that cover an image of this width and height, row by row."""
    tile, overlap = as_count(tile, "tile", 1), as_count(overlap, "overlap")
    if overlap >= tile:
        raise ValueError(f"overlap is {overlap}, but must be less than the tile's side, {tile}.")
    if np.shape(size) != (2,):
        raise ValueError(f"size must be (width, height), not {size!r:.80}")
    xs, ys = (tile_starts(as_count(side, "size", 1), tile, overlap) for side in size)
    return [(x, y) for y in ys for x in xs]


def tile_starts(length: int, tile: int, overlap: int) -> list[int]:
    """Where tiles start along one side. The last is moved back, to end where the image ends."""
    last = max(length - tile, 0)
    return [*range(0, last, tile - overlap), last]


def merge_tiles(
    boxes: ArrayLike,
    scores: ArrayLike,
    origins: ArrayLike,
    size: Sequence[int],
    tile: int,
    iou_threshold: float = 0.5,
) -> Detections:
    """The boxes in the image's coordinates and their scores, without cut boxes and duplicates.

    Each box is measured from the corner of its own tile, and `origins` has a row for each box.
    """
    boxes, origins = as_boxes(boxes), as_pairs(origins, "origins")
    scores = as_scores(scores, len(boxes))
    if len(origins) != len(boxes):
        raise ValueError(
            f"There are {len(boxes)} boxes and {len(origins)} origins. "
            "Repeat a tile's origin for each of its boxes."
        )
    whole = ~cut_by_seam(boxes, origins, as_shapes([size], "size")[0], as_count(tile, "tile", 1))
    return suppressed(in_image(boxes, origins)[whole], scores[whole], iou_threshold)


def cut_by_seam(boxes: Boxes, origins: Floats, size: ArrayLike, tile: int) -> Flags:
    """Whether each box reaches a seam: an edge of its tile that lies inside the image."""
    at_start = (boxes[:, :2] < MARGIN) & (origins > 0)
    at_end = (boxes[:, 2:] > tile - MARGIN) & (origins + tile < np.asarray(size))
    return np.asarray((at_start | at_end).any(axis=1))


def in_image(boxes: Boxes, origins: Floats) -> Boxes:
    """From a tile's coordinates to the image's."""
    return boxes + np.hstack([origins, origins])


def suppressed(boxes: Boxes, scores: Floats, iou_threshold: float = 0.5) -> Detections:
    """What NMS keeps, in rank order."""
    kept = nms(boxes, scores, iou_threshold)
    return boxes[kept], scores[kept]


def detect_tiles(origins: Iterable[Origin]) -> tuple[Boxes, Floats, Floats]:
    """The `boxes`, `scores` and `origins` that these tiles of `whole_image()` give, each after
    its own NMS."""
    return stacked([(*_detect_tile(x, y), (x, y)) for x, y in origins])


def stacked(tiles: Sequence[tuple[Boxes, Floats, Origin]]) -> tuple[Boxes, Floats, Floats]:
    """The results of several tiles, as three arrays with a row for each box."""
    boxes, scores, origins = zip(*tiles, strict=True)
    counts = list(map(len, boxes))
    return np.vstack(boxes), np.hstack(scores), np.repeat(np.array(origins, float), counts, axis=0)


def tile_pixels(x: int, y: int) -> Pixels:
    """The tile of `whole_image()` with this origin."""
    image = pixels(whole_image())
    if not (0 <= x < image.shape[1] and 0 <= y < image.shape[0]):
        raise ValueError(f"The origin ({x}, {y}) lies outside the image.")
    return image[y : y + TILE, x : x + TILE]


def image_size(image: Scene) -> tuple[int, int]:
    """A photo's width and height, in whole pixels."""
    height, width, _ = pixels(image).shape
    return width, height


@lru_cache(maxsize=256)  # the network is the slow part, most of all in a browser
def _detect_tile(x: int, y: int) -> Detections:
    return suppressed(*detect(tile_pixels(x, y)))
