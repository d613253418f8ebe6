"""`nms` and `soft_nms` on every image and class of a data set, at many thresholds.

Boxes of one image and class are a *group*. Groups share no box, so many small ones are suppressed
at once, and their overlaps are found once for all the thresholds. A large group may have too many
overlaps to list, so it gets `nms` and `soft_nms` themselves.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nmslab.definitions.boxes import iou, ranked
from nmslab.definitions.inputs import Boxes, Floats, Indices
from nmslab.definitions.table import BoxTable
from nmslab.evaluation.engine.arrays import numbered, run_starts, stable_sort
from nmslab.evaluation.engine.pairs import near_pairs
from nmslab.fast.known_pairs import KnownPairs
from nmslab.fast.suppression import nms, soft_nms, soft_nms_in_bands

Kept = tuple[Indices, Floats]  # the boxes that stay, and their scores

SCORE_DROP = 0.001  # of soft-NMS: low, since AP gains from even the faintest boxes
BOXES_AT_ONCE, PAIRS_AT_ONCE = 2**15, 2**24  # bound the memory
LARGE_GROUP = 2**12  # boxes; their pairs would fill a batch


@dataclass(frozen=True)
class Suppression:
    """Hard or linear soft NMS, at a threshold above 0."""

    kind: str  # "hard" or "soft"
    iou_threshold: float

    @property
    def call(self) -> str:
        """The Python that does this to one image."""
        if self.kind == "hard":
            return f"keep = nmslab.nms(boxes, scores, {self.iou_threshold}, classes=classes)"
        arguments = f"boxes, scores, {self.iou_threshold}, {SCORE_DROP}, classes=classes"
        return f"keep, new_scores = nmslab.soft_nms({arguments})"

    def of_group(self, boxes: Boxes, scores: Floats) -> Kept:
        """What is left of the boxes of one image and class."""
        if self.kind == "soft":
            return soft_nms(boxes, scores, self.iou_threshold, SCORE_DROP)
        keep = nms(boxes, scores, self.iou_threshold)
        return keep, scores[keep]

    def kept(self, found: BoxTable, scores: Floats) -> BoxTable:
        """What is left of the table, given this way's row of `suppressed`."""
        table = found.only(stays := scores > -np.inf)
        return table if self.kind == "hard" else table.but(scores=scores[stays])

    def __str__(self) -> str:
        return f"{self.kind} NMS at IoU {self.iou_threshold:g}"


def suppressed(found: BoxTable, ways: Sequence[Suppression]) -> Floats:
    """For each way, the score that it leaves each box; minus infinity if it removes the box."""
    final = np.full((len(ways), len(found)), -np.inf)
    places = np.argsort([way.iou_threshold for way in ways])
    rising = [ways[place] for place in places]
    for rows, groups in _batches(found):
        boxes, scores = found.xyxy[rows], np.asarray(found.scores)[rows].astype(np.float64)
        if len(rows) > LARGE_GROUP and groups[0] == groups[-1]:
            results: Iterator[Kept] = (way.of_group(boxes, scores) for way in rising)
        else:
            results = _of_small_groups(boxes, scores, groups, rising)
        for place, (keep, new_scores) in zip(places, results, strict=True):
            final[place][rows[keep]] = new_scores
    return final


def _batches(found: BoxTable) -> Iterator[tuple[Indices, Indices]]:
    """One large group at a time, or many small ones: their rows, and the group of each."""
    (_, [images]), (labels, [classes]) = numbered(found.image_ids), numbered(found.classes)
    groups, rows = stable_sort(images * len(labels) + classes)
    starts = run_starts(groups)
    sizes = np.diff(starts, append=len(groups))
    shares = sizes * np.maximum(sizes / PAIRS_AT_ONCE, 1 / BOXES_AT_ONCE)  # of a batch
    large = np.flatnonzero(sizes > LARGE_GROUP)
    cuts = np.unique([*run_starts(shares.cumsum().astype(int)), *large, *large + 1, len(starts)])
    for start, stop in pairwise(np.append(starts, len(groups))[cuts]):
        yield rows[start:stop], groups[start:stop]


def _of_small_groups(
    boxes: Boxes, scores: Floats, groups: Indices, rising: list[Suppression]
) -> Iterator[Kept]:
    """What each way leaves, by rising threshold."""
    pairs = _overlaps(boxes, groups, rising[0].iou_threshold)
    order = pairs.members[ranked(boxes[pairs.members], scores[pairs.members])]
    for way in rising:
        pairs, current = pairs.reaching(way.iou_threshold), scores.copy()
        stays = pairs.counts == 0
        if way.kind == "hard":
            stays[pairs.nms(order.compress(~stays[order]))] = True
        else:
            for kept, _ in soft_nms_in_bands(pairs, pairs.nms, current, SCORE_DROP):
                stays[kept] = True
        keep = np.flatnonzero(stays)
        yield keep, current[keep]


def _overlaps(boxes: Boxes, groups: Indices, least: float) -> KnownPairs:
    """The pairs within a group that reach `least`."""
    # Give each group its own range of y, and sort by the top edge. A box then needs testing only
    # against the next boxes, until one starts below it. Rounding can add pairs, but loses none.
    heights = boxes[:, 1::2].T - boxes[:, 1].min()
    tops, bottoms = groups + heights / (2 * heights.max() or 1)
    rows, first = tops.argsort(), np.arange(1, len(boxes) + 1)
    counts, parts = np.searchsorted(tops[rows], bottoms[rows], side="right") - first, []
    for a, places in near_pairs(boxes, rows, boxes, rows, first, counts):
        b = rows[places]
        ious = iou(boxes.take(a, axis=0), boxes.take(b, axis=0))
        close = np.flatnonzero(ious >= least)
        a, b, ious = a[close], b[close], ious[close]
        parts += [(a, b, ious), (b, a, ious)]
    owners, rivals, ious = map(np.concatenate, zip(*parts, strict=True))
    owners, order = stable_sort(owners)
    return KnownPairs(boxes, least, owners, rivals[order], ious[order])
