"""The numbers of an evaluation, and the matches behind them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nmslab.definitions.inputs import Flags, Floats, Indices
from nmslab.definitions.table import BoxTable
from nmslab.evaluation.engine.averages import averages, mean_over_classes
from nmslab.evaluation.engine.conventions import SIZES, Convention
from nmslab.evaluation.engine.matching import match


@dataclass(frozen=True)
class Claims:
    """Which object each detection claims at one IoU threshold. Ignored boxes are left out."""

    rows: Indices  # of the detections, by class and then by rank
    taken: Indices  # for each of them, the ground-truth row that it took, or -1
    wanted: Flags  # for each ground-truth row, whether it is there to be found


class Metrics:
    """Each class's AP and recall under one convention. `Evaluation` adds the explanations."""

    def __init__(
        self, truth: BoxTable, found: BoxTable, convention: Convention, *, sizes: int | None = None
    ) -> None:
        self.truth, self.found, self.convention = truth, found, convention
        self.matches = match(truth, found, convention, sizes)
        self.scores = np.asarray(found.scores)
        self.numbering = self.matches.numbering
        self.averages = averages(self.matches, convention)

    @cached_property
    def class_names(self) -> list[str]:
        """In the order of `numbering.classes`."""
        names = self.found.class_names | self.truth.class_names
        labels = self.numbering.classes.tolist()
        called = [names.get(label, str(label)) for label in labels]
        repeats = Counter(called)
        pairs = zip(called, labels, strict=True)
        return [name if repeats[name] == 1 else f"{name} ({label})" for name, label in pairs]

    @cached_property
    def objects(self) -> Indices:
        """How many ground-truth boxes of each class are there to be found."""
        wanted = self.numbering.truth_class[self.matches.wanted[0]]
        return np.bincount(wanted, minlength=len(self.numbering.classes))

    @cached_property
    def occupied(self) -> Indices:
        """The places of the images that have an object to find."""
        return np.unique(self.numbering.truth_image[self.matches.wanted[0]])

    @property
    def class_aps(self) -> Floats:
        """Each class's AP, averaged over the IoU thresholds; NaN without ground truth."""
        return self.averages.ap[0].mean(axis=0)

    @property
    def mean_ap(self) -> float:
        """The mean over the classes that have ground truth."""
        return mean_over_classes(self.class_aps)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """COCO's twelve numbers or the mAP; then "per_class", and the convention's name."""
        numbers = self._twelve() if self.convention.name == "coco" else self._mean_aps()
        aps = zip(self.class_names, self.class_aps.tolist(), strict=True)
        per_class = {name: ap for name, ap in aps if not np.isnan(ap)}
        return numbers | {"per_class": per_class, "convention": self.convention.name}

    def _mean_aps(self) -> dict[str, float]:
        """The mAP. If that is a mean over IoU thresholds from 0.5 up, also the mAP at 0.5."""
        first, *others = self.convention.iou_thresholds
        if first == 0.5 and others and self.objects.any():
            return {"mAP": self.mean_ap, "mAP50": mean_over_classes(self.averages.ap[0, 0])}
        return {"mAP": self.mean_ap}

    def _twelve(self) -> dict[str, float]:
        """As in pycocotools, -1 means that there is no ground truth of that size."""
        ap, recall = self.averages.ap, self.averages.recall
        at = {threshold: row for row, threshold in enumerate(self.convention.iou_thresholds)}
        sizes = list(enumerate(SIZES))[1 : len(ap)]
        parts = {
            "AP": ap[0],
            **{f"AP{100 * t:.0f}": ap[0, at[t]] for t in (0.5, 0.75) if t in at},
            **{f"AP{name}": ap[size] for size, name in sizes},
            **{f"AR{most}": values for most, values in self.averages.recall_with.items()},
            f"AR{self.convention.cap or ''}": recall[0],
            **{f"AR{name}": recall[size] for size, name in sizes},
        }
        return {name: mean_over_classes(values, empty=-1.0) for name, values in parts.items()}

    def claims(self, threshold: int = 0) -> Claims:
        """The matching over all sizes, at the convention's first or another IoU threshold."""
        if threshold not in range(len(self.convention.iou_thresholds)):
            raise ValueError(f"threshold is {threshold!r}, not an index into iou_thresholds")
        return self._claims_at(threshold) if threshold else self._first_claims

    @cached_property
    def _first_claims(self) -> Claims:
        return self._claims_at(0)

    def _claims_at(self, threshold: int) -> Claims:
        matches, here = self.matches, self.matches.entries(threshold)
        places, rows = matches.place[here], matches.truth_row[here]
        taken, counts = np.full(len(matches.ranking), -1), matches.in_size[0].copy()
        taken[places], counts[places] = rows, matches.wanted[0][rows]
        return Claims(matches.ranking[counts], taken[counts], matches.wanted[0])
