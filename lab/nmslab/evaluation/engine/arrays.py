"""Sorting and grouping of long arrays, without a Python loop over their rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nmslab.definitions.inputs import Indices
from nmslab.definitions.ranges import places_in


def numbered(*columns: NDArray[Any]) -> tuple[NDArray[Any], list[Indices]]:
    """The sorted labels that occur, and each column as places among them."""
    filled = [column for column in columns if len(column)]
    if not filled:
        return np.zeros(0, int), [np.zeros(0, np.intp) for _ in columns]
    rows = sum(map(len, filled))
    if all(c.dtype.kind in "iu" and c.min() >= 0 and c.max() < 4 * rows + 1000 for c in filled):
        present = np.zeros(max(int(column.max()) for column in filled) + 1, bool)
        for column in filled:
            present[column] = True
        place = np.cumsum(present) - 1
        return np.flatnonzero(present), [place.take(c.astype(np.intp, copy=False)) for c in columns]
    # Rows mostly come image by image, so only the first of each run is looked up.
    together = np.concatenate(filled)
    starts = run_starts(together)
    labels, places = np.unique(together[starts], return_inverse=True)
    codes = np.repeat(places, np.diff(starts, append=rows))
    return labels, np.split(codes, np.cumsum([len(column) for column in columns])[:-1])


def run_starts(values: NDArray[Any]) -> Indices:
    """Where each run of equal values begins."""
    begins = np.ones(len(values), bool)
    begins[1:] = values[1:] != values[:-1]
    return np.flatnonzero(begins)


def spans(in_order: NDArray[Any], wanted: NDArray[Any]) -> tuple[Indices, Indices]:
    """Where each wanted value begins among the sorted ones, and how often it occurs."""
    first = np.searchsorted(in_order, wanted)
    return first, np.searchsorted(in_order, wanted, side="right") - first


def sum_before(counts: NDArray[Any]) -> Indices:
    """For each place, and for the end, the sum of the counts before it."""
    sums = np.zeros(len(counts) + 1, np.intp)
    np.cumsum(counts, out=sums[1:])
    return sums


def runs(values: NDArray[Any]) -> tuple[Indices, Indices]:
    """For each row, its place in its run of equal values, and that run's length."""
    starts = run_starts(values)
    lengths = np.diff(starts, append=len(values))
    return places_in(lengths), np.repeat(lengths, lengths)


def stable_sort(keys: Indices) -> tuple[Indices, Indices]:
    """Non-negative keys in order, and where each came from; equal keys keep their order.

    NumPy sorts integers several times faster than it argsorts them, so each key carries its own
    index in its low bits.
    """
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(keys, kind="stable")
        return keys[order], order
    packed = keys.astype(np.int64, copy=False) << bits  # in a browser tab, indices have 32 bits
    packed |= np.arange(len(keys))
    packed.sort()
    order = (packed & ((1 << bits) - 1)).astype(np.intp, copy=False)
    packed >>= bits
    return packed.astype(keys.dtype, copy=False), order


def best_first(groups: Indices, values: NDArray[Any]) -> Indices:
    """The order by group, and in a group by falling value. Ties keep their order.

    One sort of integers does nearly all of it, with each value rounded to the bits that are free.
    """
    if not len(values):
        return np.zeros(0, np.intp)
    bits = min(max(63 - len(values).bit_length() - int(groups.max()).bit_length(), 0), 52)
    below = np.multiply(values, -0.5, dtype=float)  # halved, so that no difference overflows
    below -= below.min()
    below /= below.max() or 1
    below *= 2**bits - 1
    keys = below.astype(np.int64)
    keys |= groups.astype(np.int64, copy=False) << bits
    keys, order = stable_sort(keys)
    in_order = values[order]
    merged = np.unique(keys[1:][(keys[1:] == keys[:-1]) & (in_order[1:] > in_order[:-1])])
    if len(merged):  # the rounding made these keys equal, and their values are not
        first, counts = spans(keys, merged)
        again = places_in(counts, first)[::-1]
        order[again] = order[again[np.lexsort((in_order[again], -keys[again]))]]
    return order
