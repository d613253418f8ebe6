"""Put both sides in pixels or, where the images' sizes are unknown, in fractions."""

from dataclasses import replace
from typing import Any

import numpy as np

from nmslab.definitions.coordinates import corners
from nmslab.definitions.inputs import Floats
from nmslab.formats.raw import BOX_FORMATS, LARGEST_FRACTION, RawTable, distinct


def in_one_unit(truth: RawTable, found: RawTable) -> tuple[RawTable, RawTable]:
    """Put both sides in pixels, or both in fractions. They are on the same images already."""
    if truth.normalised != found.normalised:
        truth, found = _flagged(truth), _flagged(found)
    _check_fit(truth)
    filled = [raw for raw in (truth, found) if len(raw.numbers)]
    unsized = [(raw, image) for raw in filled if raw.normalised for image in _unsized(raw)]
    if not unsized:
        return _scaled(truth, normalised=False), _scaled(found, normalised=False)
    has_files = any(picture.path for picture in truth.images.values())
    if not has_files and not any(_unsized(raw) for raw in filled if not raw.normalised):
        return _scaled(truth, normalised=True), _scaled(found, normalised=True)
    raw, image = unsized[0]
    raise ValueError(
        f"{raw.source} is normalised. Converting it to pixels needs the size of image "
        f"{raw.images[image].name or image!r}. Give a folder that has it with --images."
    )


def _flagged(raw: RawTable) -> RawTable:
    """The table marked as normalised if it holds only fractions, as the other side does."""
    if raw.kind in ("table", "rows") and 0 < raw.numbers.max(initial=0) <= LARGEST_FRACTION:
        return replace(raw, normalised=True, columns=_without_areas(raw))
    return raw


def _without_areas(raw: RawTable) -> dict[str, Any]:
    return {name: column for name, column in raw.columns.items() if "area" not in name}


def _unsized(raw: RawTable) -> list[int]:
    return [image for image in distinct(raw.image_ids) if not raw.images[image].size]


def _sizes(raw: RawTable) -> Floats:
    """(width, height, width, height) of each row's image; NaN where that is unknown."""
    ids = sorted(raw.images)
    sizes = np.array([(raw.images[image].size or (np.nan, np.nan)) * 2 for image in ids], float)
    return sizes.take(np.searchsorted(ids, raw.image_ids), axis=0)


def _scaled(raw: RawTable, normalised: bool) -> RawTable:
    if raw.normalised == normalised or not len(raw.numbers):
        return replace(raw, normalised=normalised)
    numbers = raw.numbers / _sizes(raw) if normalised else raw.numbers * _sizes(raw)
    return replace(raw, numbers=numbers, normalised=normalised, columns=_without_areas(raw))


def _check_fit(truth: RawTable) -> None:
    """Two text folders that are misread alike still overlap, but leave their images."""
    if truth.kind in ("text", "yolo") and len(truth.numbers):
        sizes = 1 if truth.normalised else _sizes(truth)
        fractions = corners(truth.numbers, truth.box_format) / sizes
        outside = np.abs(fractions - 0.5).max(axis=1) > 0.65
        if outside.sum() >= max(3, len(outside) / 4):
            truth.refuse(
                outside,
                f"and many more are far outside their images as {BOX_FORMATS[truth.box_format]}. "
                "Say how the boxes are written with --box-format, or check the images' sizes.",
            )
