"""One image's detections and ground truth."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nmslab.definitions.inputs import (
    Boxes,
    Records,
    Scores,
    as_boxes,
    as_classes,
    as_indices,
    as_ranked_tp,
    as_scores,
)


@dataclass(frozen=True, eq=False, repr=False)
class Scene:
    """Detections and ground truth, as checked arrays. `Scene.of` makes one from lists."""

    boxes: Boxes
    scores: Scores
    gt_boxes: Boxes
    classes: NDArray[Any]  # a name or a number for each detection
    gt_classes: NDArray[Any]
    size: tuple[float, float] | None = None  # width, height; None fits the view to the boxes
    title: str = ""
    jpeg: bytes | None = None
    credit: str = ""

    @classmethod
    def of(
        cls,
        boxes: ArrayLike = (),
        scores: ArrayLike = (),
        gt_boxes: ArrayLike = (),
        classes: ArrayLike | None = None,
        gt_classes: ArrayLike | None = None,
        **details: Any,
    ) -> "Scene":
        """A scene with its own copy of the numbers. Without classes, everything is class 0."""
        found, truth = as_boxes(boxes).copy(), as_boxes(gt_boxes, "gt_boxes").copy()
        return cls(
            found,
            as_scores(scores, len(found)).copy(),
            truth,
            _classes(classes, len(found), "classes"),
            _classes(gt_classes, len(truth), "gt_classes"),
            **details,
        )

    def only(self, indices: ArrayLike) -> "Scene":
        """The scene with just these detections, given as indices or as a mask."""
        rows = as_indices(indices, len(self.boxes))
        return replace(
            self, boxes=self.boxes[rows], scores=self.scores[rows], classes=self.classes[rows]
        )

    def __repr__(self) -> str:
        name = self.title or "Scene"
        return f"<{name}: {len(self.boxes)} detections, {len(self.gt_boxes)} ground-truth boxes>"


def _classes(classes: ArrayLike | None, count: int, name: str) -> NDArray[Any]:
    return np.zeros(count, int) if classes is None else as_classes(classes, count, name)


def records(scenes: Iterable[Scene]) -> tuple[list[Mapping[str, Any]], list[Mapping[str, Any]]]:
    """The `dets` and `gts` that `mean_ap` takes. An image's id is its place in `scenes`."""
    dets: list[Mapping[str, Any]] = []
    gts: list[Mapping[str, Any]] = []
    for image_id, scene in enumerate(scenes):
        found = zip(
            scene.classes.tolist(), scene.boxes.tolist(), scene.scores.tolist(), strict=True
        )
        for cls, box, score in found:
            dets.append({"image_id": image_id, "cls": cls, "box": box, "score": score})
        for cls, box in zip(scene.gt_classes.tolist(), scene.gt_boxes.tolist(), strict=True):
            gts.append({"image_id": image_id, "cls": cls, "box": box})
    return dets, gts


def from_records(dets: Records, gts: Records) -> list[Scene]:
    """One scene for each image of `mean_ap`'s `dets` and `gts`."""

    def column(rows: Records, key: str, image_id: Any) -> list[Any]:
        return [row[key] for row in rows if row["image_id"] == image_id]

    sources = [(dets, "box"), (dets, "score"), (gts, "box"), (dets, "cls"), (gts, "cls")]
    return [
        Scene.of(*(column(rows, key, image) for rows, key in sources), title=f"Image {image}")
        for image in sorted({row["image_id"] for row in [*dets, *gts]})
    ]


def from_hits(tp: Sequence[bool], order: Sequence[int], n_gt: int) -> Scene:
    """A scene with this ranked list. The true positives are in one row, and the rest below it."""
    ranked_tp = as_ranked_tp(tp, order, n_gt)
    truth = [(12 * place, 0, 12 * place + 10, 10) for place in range(n_gt)]
    boxes, scores = np.zeros((len(tp), 4)), np.zeros(len(tp))
    n_tp = n_fp = 0
    for place, index in enumerate(map(int, order)):
        if ranked_tp[place]:
            left, top = 12 * n_tp + 1, 1
            n_tp += 1
        else:
            left, top = 12 * n_fp + 1, 16
            n_fp += 1
        boxes[index] = left, top, left + 10, top + 10
        scores[index] = round(1 - (place + 1) / max(10, len(tp) + 1), 3)
    return Scene.of(boxes, scores, truth)


def box_name(index: int, among: int = 0) -> str:
    """What pictures and messages call a detection: A to Z, or its index if those are too few."""
    return chr(ord("A") + index) if 0 <= index < 26 and among <= 26 else f"#{index}"
