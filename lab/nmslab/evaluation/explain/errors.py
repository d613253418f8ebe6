"""Six types of error, and the AP that each costs (TIDE: Bolya and others, 2020)."""

from dataclasses import dataclass

import numpy as np

from nmslab.definitions.errors import BACKGROUND_IOU, ERROR_TYPES
from nmslab.definitions.inputs import Flags, Floats, Indices
from nmslab.definitions.ranges import places_in
from nmslab.evaluation.engine.arrays import best_first, run_starts, stable_sort
from nmslab.evaluation.engine.averages import Readings, class_aps, mean_over_classes
from nmslab.evaluation.engine.metrics import Metrics
from nmslab.evaluation.engine.pairs import close_pairs
from nmslab.text.numbers import decimal
from nmslab.text.tables import Rows, aligned

LOCALISATION, CLASSIFICATION, DUPLICATE, BACKGROUND, BOTH, MISS, TRUE_POSITIVE = range(7)


def false_alarm_types(
    same: Floats, other: Floats, iou_threshold: float, background_iou: float
) -> Indices:
    """`error_type` for many false positives, from their `best_ious`. The first true rule wins."""
    rules = {
        LOCALISATION: (same >= background_iou) & (same <= iou_threshold),
        CLASSIFICATION: other >= iou_threshold,
        DUPLICATE: same >= iou_threshold,  # that object is already taken
        BACKGROUND: np.maximum(same, other) <= background_iou,
    }
    return np.select(list(rules.values()), list(rules), BOTH)


@dataclass(frozen=True)
class BoxErrors:
    """What went wrong, box by box. The first three have the order of `Claims.rows`."""

    rows: Indices
    types: Indices  # a place in ERROR_TYPES, or TRUE_POSITIVE
    rescues: Indices  # the false negative that this detection would match if it were fixed, or -1
    missed: Flags  # for each ground-truth row: not found, even if the detections were fixed


def box_errors(
    metrics: Metrics, threshold: int = 0, background_iou: float = BACKGROUND_IOU
) -> BoxErrors:
    """The type of every detection, and the objects that are misses."""
    claims, least = metrics.claims(threshold), metrics.convention.iou_thresholds[threshold]
    fps = np.flatnonzero(claims.taken < 0)
    (same, other), nearest = _nearest(metrics, claims.rows[fps], min(least, background_iou))
    types, rescues = np.full((2, len(claims.rows)), [[TRUE_POSITIVE], [-1]])
    types[fps] = why = false_alarm_types(same, other, least, background_iou)
    aims = np.select([why == LOCALISATION, why == CLASSIFICATION], list(nearest), -1)

    unfound = claims.wanted.copy()
    unfound[claims.taken[claims.taken >= 0]] = False
    hopeful = np.flatnonzero(np.append(unfound, False)[aims])
    hopeful = hopeful[best_first(aims[hopeful], metrics.scores[claims.rows[fps[hopeful]]])]
    best = hopeful[run_starts(aims[hopeful])]  # an object can be found only once
    rescues[fps[best]] = aims[best]
    unfound[aims[best]] = False
    return BoxErrors(claims.rows, types, rescues, unfound)


def _nearest(metrics: Metrics, rows: Indices, least: float) -> tuple[Floats, Indices]:
    """Each detection's best IoU, and with which ground-truth row: in its class, then outside it."""
    numbering, wanted = metrics.numbering, np.flatnonzero(metrics.matches.wanted[0])
    images, order = stable_sort(numbering.found_image[rows])
    objects = metrics.truth.only(wanted), numbering.truth_image[wanted]
    place, near, overlap = close_pairs(
        *objects, metrics.found, rows[order], images, metrics.convention, least
    )
    place, near = order[place], wanted[near]
    slot = place + len(rows) * (numbering.truth_class[near] != numbering.found_class[rows[place]])
    best = best_first(slot, overlap)
    best = best[run_starts(slot[best])]
    ious, nearest = np.full(2 * len(rows), -1.0), np.full(2 * len(rows), -1)
    ious[slot[best]], nearest[slot[best]] = overlap[best], near[best]
    return ious.reshape(2, -1), nearest.reshape(2, -1)


@dataclass(frozen=True)
class Errors:
    """How often each type occurs, and the mAP gained by fixing that type alone."""

    iou: float
    mean_ap: float
    counts: dict[str, int]
    costs: dict[str, float]

    def rows(self) -> Rows:
        """The types, with the highest cost first."""
        names = sorted(self.costs, key=lambda name: -np.nan_to_num(self.costs[name], nan=1))
        rows = [[name, str(self.counts[name]), decimal(self.costs[name])] for name in names]
        return [["error", "count", "AP cost"], *rows]

    def __repr__(self) -> str:
        return f"mAP {decimal(self.mean_ap)} at IoU {self.iou:g}\n{aligned(self.rows())}"


def errors(metrics: Metrics, threshold: int) -> Errors:
    """Count each type, then fix it and measure again."""
    boxes = box_errors(metrics, threshold)
    counts = np.bincount(boxes.types, minlength=TRUE_POSITIVE)[:TRUE_POSITIVE]
    counts[MISS] = boxes.missed.sum()
    before = mean_over_classes(metrics.averages.ap[0, threshold])
    costs = [
        _fixed(metrics, boxes, kind) - before if count else 0.0 for kind, count in enumerate(counts)
    ]
    return Errors(
        metrics.convention.iou_thresholds[threshold],
        before,
        dict(zip(ERROR_TYPES, counts.tolist(), strict=True)),
        dict(zip(ERROR_TYPES, np.maximum(costs, 0).tolist(), strict=True)),  # rounding may dip
    )


def _fixed(metrics: Metrics, boxes: BoxErrors, kind: int) -> float:
    """The mAP if each error of this type became a true positive, or else were removed."""
    numbering, n_gt = metrics.numbering, metrics.objects
    if kind == MISS:
        n_gt = n_gt - np.bincount(numbering.truth_class[boxes.missed], minlength=len(n_gt))
    fixed = (boxes.types == kind) & (boxes.rescues >= 0)
    classes = numbering.found_class[boxes.rows]
    classes[fixed] = numbering.truth_class[boxes.rescues[fixed]]
    order = np.flatnonzero((boxes.types != kind) | fixed)
    if kind == CLASSIFICATION:
        order = order[best_first(classes[order], metrics.scores[boxes.rows[order]])]
    classes, tps = classes[order], np.flatnonzero((fixed | (boxes.types == TRUE_POSITIVE))[order])
    starts = np.searchsorted(classes, np.arange(len(n_gt) + 1))
    found = np.diff(np.searchsorted(tps, starts))
    false = tps - places_in(found, starts[:-1])
    needed = Readings.of(n_gt, metrics.convention)
    return mean_over_classes(class_aps(found, false, np.diff(starts), needed))
