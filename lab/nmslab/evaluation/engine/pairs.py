"""The few (detection, ground truth) pairs that overlap enough to matter."""

import numpy as np
from numpy.typing import NDArray

from nmslab.definitions.boxes import area, intersection
from nmslab.definitions.inputs import Boxes, Floats, Indices
from nmslab.definitions.ranges import places_in
from nmslab.definitions.table import BoxTable
from nmslab.evaluation.engine.arrays import run_starts, spans, stable_sort
from nmslab.evaluation.engine.conventions import Convention
from nmslab.fast.grid import ROUNDING, Pairs
from nmslab.fast.neighbours import Neighbours

BATCH = 2**16  # pairs at a time: small enough for the processor's cache
LARGE_GROUP = 2**17  # pairs; with more, a search is quicker than trying them all
FOUR_TRUE = 0x01010101  # four flags, read as one number
PADDING = 1e-7  # square pixels that Ultralytics adds to a float32 union


def close_pairs(
    truth: BoxTable,
    truth_groups: Indices,
    found: BoxTable,
    found_rows: Indices,
    found_groups: Indices,
    rules: Convention,
    least: float,
) -> tuple[Indices, Indices, Floats]:
    """Each pair in one group whose IoU is at least `least`; a detection's by ground-truth row.

    `found_rows` lists the detections in the order of their `found_groups`, which are sorted.
    Returns the pairs' places in that list, their ground-truth rows and their IoUs.
    """
    reach = int(rules.pixels == "inclusive") if least > 0 else np.inf
    batches = []
    for rows, places in _candidates(
        truth.xyxy, truth_groups, found.xyxy, found_rows, found_groups, reach
    ):
        ious = pair_ious(truth, rows, found, found_rows[places], rules)
        close = np.flatnonzero(ious >= least)
        batches.append((places[close], rows[close], ious[close]))
    places, rows, ious = map(np.concatenate, zip(*batches, strict=True))
    return places, rows, ious


def _candidates(
    truth: Boxes,
    truth_groups: Indices,
    found: Boxes,
    found_rows: Indices,
    found_groups: Indices,
    reach: float,
) -> Pairs:
    """The small groups all at once, and then a search in each large one."""
    truth_groups, truth_rows = stable_sort(truth_groups)
    starts = run_starts(truth_groups)
    sizes = np.diff(starts, append=len(truth_groups))
    first, counts = spans(found_groups, truth_groups[starts])
    is_large = (counts > LARGE_GROUP / sizes) & (reach < np.inf)
    small = first.repeat(sizes), np.where(is_large, 0, counts).repeat(sizes)
    yield from near_pairs(truth, truth_rows, found, found_rows, *small, reach)
    for start, size, place, count in np.column_stack([starts, sizes, first, counts])[is_large]:
        rows = truth_rows[start : start + size]
        boxes = np.vstack([truth[rows], found[found_rows[place : place + count]]])
        boxes[:, 2:] += reach
        # Any overlap may be enough, as with a crowd, so the search gets a threshold near 0.
        search = Neighbours(boxes, None, np.arange(size), ROUNDING)
        for detections, objects in search.candidates(np.arange(size, size + count)):
            objects, order = stable_sort(objects)
            yield rows[objects], detections[order] - size + place


def near_pairs(
    boxes: Boxes,
    rows: Indices,
    others: Boxes,
    other_rows: Indices,
    first: Indices,
    counts: Indices,
    reach: float = 0,
) -> Pairs:
    """Each of `rows` beside its own `counts` of `other_rows`, from place `first` on.

    Yields the rows and the places, a batch at a time, of the pairs that are within `reach`.
    """
    edges = _edges(*others.T).take(other_rows, axis=0)
    left, top, right, bottom = boxes.T
    limits = _edges(right + reach, bottom + reach, left - reach, top - reach)
    cuts = np.searchsorted(np.cumsum(counts), np.arange(BATCH, counts.sum(), BATCH)).tolist()
    for batch in map(slice, [0, *cuts], [*cuts, None]):
        own, lengths = rows[batch], counts[batch]
        places = places_in(lengths, first[batch])
        within = edges.take(places, axis=0) <= limits.take(own, axis=0).repeat(lengths, axis=0)
        near = np.flatnonzero(within.view(np.uint32) == FOUR_TRUE)
        yield own.repeat(lengths)[near], places[near]


def _edges(*sides: Floats) -> NDArray[np.float32]:
    """Four sides in a row, the last two negated, so that one `<=` tells whether two boxes touch.

    Rounding to float32 can add pairs, but loses none.
    """
    edges = np.empty((len(sides[0]), 4), np.float32)
    with np.errstate(over="ignore"):
        for column, side, sign in zip(edges.T, sides, (1, 1, -1, -1), strict=True):
            np.multiply(side, sign, out=column)
    return edges


def _taken(boxes: Boxes, rows: Indices) -> Boxes:
    """`take` is quicker than indexing, if it follows the order in which the array is stored."""
    if boxes.flags.f_contiguous:
        return boxes.T.take(rows, axis=1).T
    return boxes.take(rows, axis=0) if boxes.flags.c_contiguous else boxes[rows]


def pair_ious(
    truth: BoxTable, truth_rows: Indices, found: BoxTable, found_rows: Indices, rules: Convention
) -> Floats:
    """The IoU of each pair under the rules. With a crowd, only the detection's own area counts."""
    a, b = _taken(found.xyxy, found_rows), _taken(truth.xyxy, truth_rows)
    if rules.pixels == "inclusive":
        a[:, 2:] += 1
        b[:, 2:] += 1
    a, b = a.astype(rules.floats, copy=False), b.astype(rules.floats, copy=False)
    if rules.pixels == "inclusive" or rules.floats == "float32":
        own, other = area(a), area(b)
    else:
        own, other = found.box_area[found_rows], truth.box_area[truth_rows]
    shared = intersection(a, b)
    union = own + other - shared
    if rules.ignored == "crowd":
        union = np.where(truth.crowd[truth_rows], own, union)
    padded = union + PADDING if rules.floats == "float32" and not truth.normalised else union
    ious = (shared / np.where(union > 0, padded, 1)).astype(float, copy=False)
    if rules.equal_points == "match" and not union.all():
        ious[(union == 0) & (a == b).all(axis=1)] = 1
    return ious
