"""From matches to each class's AP and recall. They change only at a true positive."""

from dataclasses import dataclass

import numpy as np

from nmslab.definitions.inputs import Floats, Indices
from nmslab.definitions.ranges import places_in
from nmslab.evaluation.engine.arrays import sum_before
from nmslab.evaluation.engine.conventions import Convention
from nmslab.evaluation.engine.matching import Matches

FEWER_DETECTIONS = (1, 10)  # COCO also reports recall with so many per image and class


@dataclass(frozen=True)
class Averages:
    """Arrays by size range, IoU threshold and class; NaN where a class has no ground truth."""

    ap: Floats
    recall: Floats
    recall_with: dict[int, Floats]  # over all sizes, so by threshold and class


@dataclass(frozen=True)
class Readings:
    """Each class's objects, the recall points, and the true positives that each point takes."""

    rules: Convention
    objects: Floats  # NaN for none
    recalls: Floats
    tps: Indices | None  # by class and point; None for all-point AP

    @classmethod
    def of(cls, n_gt: Indices, rules: Convention) -> "Readings":
        """Where the rules read the curves of classes with so many objects."""
        objects = np.where(n_gt, n_gt, np.nan)
        if (points := rules.recall_points) is None:
            return cls(rules, objects, np.zeros(0), None)
        exact = rules.grid == "exact"
        grid = np.arange(points) / (points - 1) if exact else np.linspace(0, 1, points)
        whole = np.maximum(n_gt, 1)[:, None]
        nearest = np.rint(grid * whole).astype(np.intp)
        # Where the envelope steps down exactly on a point, trapezoids read the lower side.
        short = np.less_equal if rules.integration == "trapezoids" else np.less
        return cls(rules, objects, grid, np.maximum(nearest + short(nearest / whole, grid), 1))


class Tally:
    """The matches of one size range and IoU threshold, laid out to be counted."""

    def __init__(self, matches: Matches, size: int, bit: int) -> None:
        here, self.class_starts = matches.entries(bit), matches.class_starts
        self.places = matches.place[here]
        self.tps = np.flatnonzero(matches.wanted[size][matches.truth_row[here]])
        self.tp_entries, self.tp_places = here[self.tps], self.places[self.tps]
        self.first_match = np.searchsorted(self.places, self.class_starts)
        self.first_tp = np.searchsorted(self.tps, self.first_match)
        self.found = np.diff(self.first_tp)

    def by_class(self, values: np.ndarray) -> Indices:
        """Each class's sum of these values, one for each true positive."""
        return np.diff(sum_before(values)[self.first_tp])

    def aps(
        self, fps: np.ndarray, fps_before: Indices, needed: Readings, copies: Indices | None = None
    ) -> Floats:
        """Each class's AP.

        fps: how many false positives each ranked detection would be if nothing were matched.
        copies: how often each true positive counts, if not once.
        """
        matched = sum_before(fps[self.places])
        earlier = fps_before[self.class_starts] - matched[self.first_match]
        false = fps_before[self.tp_places] - matched[self.tps] - earlier[:-1].repeat(self.found)
        found = self.found
        if copies is not None:
            starts = sum_before(copies)
            found = np.diff(starts[self.first_tp])
            false = false.take(np.bincount(starts[1:])[:-1].cumsum())  # a quicker `repeat(copies)`
        return class_aps(found, false, found + np.diff(earlier), needed)


def averages(matches: Matches, rules: Convention, sizes: int | None = None) -> Averages:
    """AP and recall in every setting, or only in the first `sizes` size ranges."""
    numbering, thresholds = matches.numbering, len(rules.iou_thresholds)
    classes, wanted = len(numbering.classes), matches.wanted[:sizes]
    ap, recall = np.zeros((2, len(wanted), thresholds, classes))
    recall_with = {most: np.zeros((thresholds, classes)) for most in FEWER_DETECTIONS}
    for size, (objects, fps) in enumerate(zip(wanted, matches.in_size, strict=False)):
        needed = Readings.of(np.bincount(numbering.truth_class[objects], None, classes), rules)
        fps_before = sum_before(fps)
        for threshold in range(thresholds):
            tally = Tally(matches, size, size * thresholds + threshold)
            ap[size, threshold] = tally.aps(fps, fps_before, needed)
            recall[size, threshold] = tally.found / needed.objects
            for most in FEWER_DETECTIONS if size == 0 else ():
                early = matches.local_rank[tally.tp_entries] < most
                recall_with[most][threshold] = tally.by_class(early) / needed.objects
    return Averages(ap, recall, recall_with)


def class_aps(found: Indices, false: Indices, detections: Indices, needed: Readings) -> Floats:
    """Each class's AP, from its number of true positives and the false positives above each.

    `detections`, each class's true and false positives, gives the start of a curve's slope.
    """
    tps = places_in(found, 1)
    # The class is in a key's high bits, so one running maximum restarts with each class.
    bits = 62 - len(found).bit_length()
    keys = np.zeros(len(tps) + 1, np.int64)
    keys[:-1] = tps / (tps + false) * 2.0**bits
    keys[:-1] |= (np.arange(len(found), 0, -1, dtype=np.int64) << (bits + 1)).repeat(found)
    keys = np.maximum.accumulate(keys[::-1])[::-1]

    def envelope(keys: np.ndarray) -> Floats:
        return (keys & (2 ** (bits + 1) - 1)) / 2.0**bits

    slope, rest = np.zeros(len(found)), 1 - found / needed.objects
    if needed.rules.curve_end == "slope":
        np.divide(found / np.maximum(detections, 1), rest, out=slope, where=rest > 0)
    if needed.tps is None:
        areas = np.bincount(np.arange(len(found)).repeat(found), envelope(keys[:-1]), len(found))
        return areas / needed.objects + slope * rest**2 / 2
    reached = needed.tps <= found[:, None]
    places = np.where(reached, (found.cumsum() - found - 1)[:, None] + needed.tps, -1)
    heights = envelope(keys[places])
    if slope.any():
        heights = np.where(reached, heights, slope[:, None] * (1 - needed.recalls))
    if needed.rules.integration == "trapezoids":
        heights = (heights[:, 1:] + heights[:, :-1]) / 2
    return heights.mean(axis=1) + 0 * needed.objects


def mean_over_classes(values: Floats, empty: float = np.nan) -> float:
    """The mean of the values that are defined: a class without ground truth has NaN."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if defined.size else empty
