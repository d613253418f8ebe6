"""The boxes of a whole data set, one row each."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nmslab.definitions import boxes
from nmslab.definitions.inputs import (
    Flags,
    Floats,
    as_array,
    as_boxes,
    as_flag,
    as_indices,
    as_mask,
    as_scores,
    one_each,
)


@dataclass(frozen=True)
class ImageInfo:
    """What is known of an image besides its boxes."""

    name: str = ""
    size: tuple[float, float] | None = None  # width, height
    path: Path | None = None
    group: str = ""  # shared by images that are not independent, such as the frames of one video


class BoxTable:
    """Ground truth, or with `scores` detections. Image ids and classes are numbers or strings.

    crowd, difficult: the flags of COCO and of VOC, by which those conventions ignore a box.
    area: decides COCO's size ranges, where it is the mask's area. The default is the box's.
    box_area: width times height as a file gave them; corners give it back only up to rounding.
    images: every image by id, so that those without a box count too.
    class_names: what to call each class. normalised: coordinates are fractions of the image.
    """

    def __init__(
        self,
        xyxy: ArrayLike,
        image_ids: ArrayLike,
        classes: ArrayLike,
        scores: ArrayLike | None = None,
        *,
        crowd: ArrayLike | None = None,
        area: ArrayLike | None = None,
        difficult: ArrayLike | None = None,
        box_area: ArrayLike | None = None,
        images: Mapping[Any, ImageInfo] | None = None,
        class_names: Mapping[Any, str] | None = None,
        normalised: bool = False,
    ) -> None:
        self.xyxy = as_boxes(xyxy, "xyxy")
        count = len(self.xyxy)
        self.image_ids = _labels(image_ids, count, "image_ids")
        self.classes = _labels(classes, count, "classes")
        self.scores = None if scores is None else as_scores(scores, count)
        self.crowd = _flags(crowd, count, "crowd")
        self.difficult = _flags(difficult, count, "difficult")
        self.box_area = _areas(box_area, "box_area", self.xyxy)
        self.area = self.box_area if area is None else _areas(area, "area", self.xyxy)
        self.images, self.class_names = dict(images or {}), dict(class_names or {})
        self.normalised = as_flag(normalised, "normalised")

    def __len__(self) -> int:
        return len(self.xyxy)

    def __repr__(self) -> str:
        return f"<{len(self)} {'ground-truth boxes' if self.scores is None else 'detections'}>"

    def only(self, rows: ArrayLike) -> "BoxTable":
        """The table with just these rows, given as indices or as a mask."""
        wanted = as_indices(rows, len(self), "rows")
        columns = {k: v.take(wanted, 0) for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return self.but(**columns)

    def but(self, **changes: Any) -> "BoxTable":
        """The table with other columns. New boxes bring their own areas."""
        stale: dict[str, Any] = {"area": None, "box_area": None} if "xyxy" in changes else {}
        return BoxTable(**(vars(self) | stale | changes))


def _labels(values: ArrayLike, count: int, name: str) -> NDArray[Any]:
    labels = one_each(as_array(values), count, name)
    if labels.dtype == object:
        labels = as_array(labels.tolist())
    # A detector's output often has its classes as floats.
    if labels.dtype.kind == "f" and (labels % 1 == 0).all():
        return labels.astype(np.int64)
    if labels.dtype.kind not in "iuU":
        raise ValueError(
            f"{name} must be whole numbers or strings, but is {labels!s:.80}. "
            "Is a value missing, or are the columns in another order?"
        )
    return labels


def _flags(values: ArrayLike | None, count: int, name: str) -> Flags:
    return np.zeros(count, bool) if values is None else as_mask(values, count, name)


def _areas(values: ArrayLike | None, name: str, xyxy: Floats) -> Floats:
    return boxes.area(xyxy) if values is None else as_scores(values, len(xyxy), name).astype(float)
