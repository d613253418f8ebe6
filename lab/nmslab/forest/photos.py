"""Aerial photos in tiles, with the trees that people boxed and the detector's raw boxes."""

import json
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nmslab.definitions.boxes import area, intersection
from nmslab.definitions.inputs import Boxes, Floats, as_choice
from nmslab.scenes import Scene

Pixels = NDArray[np.uint8]  # (height, width, 3)

FOLDER = files("nmslab.forest") / "data"
SPLITS = ("train", "validation", "test", "elsewhere")
STORED_SCALE = 10, 10, 10, 10, 10_000  # a raw box is stored to 0.1 pixel, its score to 0.0001
CREDIT = "Photo: NEON, cropped, creativecommons.org/licenses/by/4.0. Labels: Weinstein and others."


def tiles(split: str) -> list[Scene]:
    """The tiles of one of the `SPLITS`, each with the detector's boxes before NMS."""
    as_choice(split, SPLITS, "split")
    return [_scene(name) for name, tile in catalogue()["tiles"].items() if tile["split"] == split]


def whole_image() -> Scene:
    """Nine neighbouring test tiles as one image, with the boxes of one pass over all of it."""
    return _scene("survey")


def pixels(tile: Scene) -> Pixels:
    """What the detector sees of a tile: its rows of red, green and blue, from 0 to 255."""
    known = catalogue()["tiles"].get(getattr(tile, "title", None))
    if known is None:
        raise ValueError(
            f"{tile!r:.80} is not one tile of the forest, such as forest.tiles('test')[0]."
        )
    left, top, right, bottom = known["frame"]
    return stored("pixels", known["image"])[top:bottom, left:right].copy()


def with_detections(tile: Scene, boxes: Boxes, scores: Floats) -> Scene:
    """The same photo and trees, with other detections."""
    return replace(tile, boxes=boxes, scores=scores, classes=np.full(len(boxes), "tree"))


def trees_in(frame: ArrayLike, trees: Boxes) -> Boxes:
    """The trees that lie more than half inside a frame, cut off at its edges and measured from its
    corner. So no tree belongs to two tiles."""
    frame = np.asarray(frame, dtype=np.float64)
    inside = trees[intersection(trees, frame) > area(trees) / 2] - np.tile(frame[:2], 2)
    return np.clip(inside, 0, np.tile(frame[2:] - frame[:2], 2))


@cache
def catalogue() -> dict[str, Any]:
    """Each tile's split, image and frame, and each image's trees."""
    return json.loads((FOLDER / "tiles.json").read_bytes())


@cache
def stored(file: str, name: str) -> NDArray[Any]:
    """One array of a data file."""
    with (FOLDER / f"{file}.npz").open("rb") as arrays:
        return np.load(arrays)[name]


def _scene(name: str) -> Scene:
    """A tile's scene. Its raw boxes are stored, so no answer depends on a machine's rounding."""
    tile = catalogue()["tiles"][name]
    left, top, right, bottom = tile["frame"]
    found = stored("detections", name) / STORED_SCALE
    truth = trees_in(tile["frame"], np.array(catalogue()["trees"][tile["image"]]))
    return Scene.of(
        found[:, :4],
        found[:, 4],
        truth,
        np.full(len(found), "tree"),
        np.full(len(truth), "tree"),
        size=(right - left, bottom - top),
        title=name,
        jpeg=(FOLDER / f"{name}.jpg").read_bytes(),
        credit=CREDIT,
    )
