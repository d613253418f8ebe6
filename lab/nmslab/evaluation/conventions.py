"""A convention is a small set of named rules. Tools disagree because their rules differ."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from nmslab.inputs import as_threshold

# COCO's ranges of area. Both ends belong to a range.
SIZES = {"": (0, 1e10), "s": (0, 32**2), "m": (32**2, 96**2), "l": (96**2, 1e10)}


@dataclass(frozen=True)
class Convention:
    """The defaults are the course's definitions."""

    name: str = "course"
    pixels: Literal["half-open", "inclusive"] = "half-open"  # inclusive adds 1 to every side
    equal_points: Literal["match", "miss"] = "match"  # two equal boxes of zero area
    candidate: Literal["best unused", "best of all"] = "best unused"
    iou_tie: Literal["first", "last"] = "first"  # which ground-truth box wins
    score_tie: Literal["area", "file order", "image"] = "area"  # and after that, file order
    ignored: Literal["nothing", "difficult", "crowd"] = "nothing"  # "crowd" brings size ranges
    cap: int | None = None  # detections per image and class
    recall_points: int | None = None  # None is all-point AP
    grid: Literal["exact", "linspace"] = "exact"  # linspace lies a hair above 0.35, 0.41, ...
    iou_thresholds: tuple[float, ...] = (0.5,)


COURSE = Convention()
VOC = Convention(
    "voc", "inclusive", candidate="best of all", score_tie="file order", ignored="difficult"
)
COCO = Convention(
    "coco",
    equal_points="miss",
    iou_tie="last",
    score_tie="image",
    ignored="crowd",
    cap=100,
    recall_points=101,
    grid="linspace",
    iou_thresholds=tuple(np.linspace(0.5, 0.95, 10).tolist()),
)
CONVENTIONS = {
    "coco": COCO,
    "voc": VOC,
    "voc11": replace(VOC, name="voc11", recall_points=11),
    "course": COURSE,
}
MOST_THRESHOLDS = 16  # with four size ranges, the bits of one integer


def as_convention(convention: str | Convention, iou: float | None = None) -> Convention:
    """The convention of that name, at its own IoU thresholds or at `iou`."""
    if not isinstance(convention, Convention):
        if convention not in CONVENTIONS:
            raise ValueError(f"convention is {convention!r}, not one of {', '.join(CONVENTIONS)}")
        convention = CONVENTIONS[convention]
    given = convention.iou_thresholds if iou is None else [iou]
    thresholds = sorted({as_threshold(threshold, "iou") for threshold in given})
    if not 0 < len(thresholds) <= MOST_THRESHOLDS:
        raise ValueError(f"A convention needs from 1 to {MOST_THRESHOLDS} IoU thresholds")
    return replace(convention, iou_thresholds=tuple(thresholds))
