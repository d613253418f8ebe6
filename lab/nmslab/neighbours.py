"""Find the boxes that may reach an IoU threshold with a given box, without trying them all.

Two boxes overlap well only if their centres are close. So the centres are filed in a grid, and a
search reads only the cells around one centre. It may find too many boxes, but never too few.
"""

from collections.abc import Iterator
from math import isqrt

import numpy as np

from nmslab.boxes import area
from nmslab.inputs import Boxes, Floats, Indices

PAIRS_AT_ONCE = 16_384  # bounds the memory, however crowded the scene
ROUNDING = 1e-9  # far more than rounding can add to an IoU,
SMALLEST_AREA = 1e-290  # unless an area is so small that it loses digits


class Grid:
    """The `members` of `boxes`, filed by centre.

    Rows hold equal numbers of boxes, and so do columns, so empty space and outliers cost nothing.
    """

    def __init__(self, boxes: Boxes, members: Indices, threshold: float) -> None:
        self.boxes, self.threshold = boxes, threshold
        filed = boxes.take(members, axis=0)
        x_min, y_min, x_max, y_max = filed.T
        self.largest = np.array([(x_max - x_min).max(), (y_max - y_min).max()])
        columns, self.column_edges = _bands((x_min + x_max) / 2, isqrt(len(members)) // 2 + 1)
        rows, self.row_edges = _bands((y_min + y_max) / 2, isqrt(len(members)) + 1)
        self.width = len(self.column_edges) + 1
        cells = rows * self.width + columns
        self.members = members[cells.argsort()]
        counts = np.bincount(cells, minlength=(len(self.row_edges) + 1) * self.width)
        self.cell_starts = np.concatenate([[0], counts.cumsum()])

    def pairs(self, seekers: Indices) -> Iterator[tuple[Indices, Indices]]:
        """Each seeker beside each member that is near it, a limited number of pairs at a time."""
        boxes = self.boxes.take(seekers, axis=0)
        centres = (boxes[:, :2] + boxes[:, 2:]) / 2
        reach = self._reach(boxes) * (1 + ROUNDING) + 4 * np.spacing(np.abs(centres))
        low, high = (centres - reach).T, (centres + reach).T
        left = self.column_edges.searchsorted(low[0], "left")
        right = self.column_edges.searchsorted(high[0], "right") + 1
        top = self.row_edges.searchsorted(low[1], "left")
        heights = self.row_edges.searchsorted(high[1], "right") + 1 - top

        # Within one row, the cells from left to right are one run of `members`.
        row_starts = _runs(top, heights) * self.width
        starts = self.cell_starts[row_starts + left.repeat(heights)]
        lengths = self.cell_starts[row_starts + right.repeat(heights)] - starts
        owners = seekers.repeat(heights)
        totals = lengths.cumsum()
        cuts = totals.searchsorted(np.arange(PAIRS_AT_ONCE, totals[-1], PAIRS_AT_ONCE)).tolist()
        for part in map(slice, [0, *cuts], [*cuts, None]):
            found = self.members[_runs(starts[part], lengths[part])]
            yield owners[part].repeat(lengths[part]), found

    def _reach(self, boxes: Boxes) -> Floats:
        """How far from each box's centre, in x and in y, the centre of a match can lie."""
        sizes, areas = boxes[:, 2:] - boxes[:, :2], area(boxes)
        if self.threshold == 0:  # even disjoint boxes match
            return np.full_like(sizes, np.inf)
        touching = (sizes + self.largest) / 2
        if self.threshold <= ROUNDING or ((areas > 0) & (areas < SMALLEST_AREA)).any():
            return touching
        # The farthest match shares three edges with the box, and is 1 / threshold times as long.
        return np.minimum(touching, sizes * (1 / (self.threshold - ROUNDING) - 1) / 2)


def _bands(values: Floats, count: int) -> tuple[Indices, Floats]:
    """Each value's band, of up to `count` equally full ones, and the edges between the bands."""
    order, size = values.argsort(), -(-len(values) // count)
    bands = np.empty_like(order)
    bands[order] = np.arange(len(values)) // size
    return bands, values[order[size::size]]


def _runs(starts: Indices, lengths: Indices) -> Indices:
    """The ranges of these starts and lengths, end to end."""
    shifts = (starts + lengths - lengths.cumsum()).repeat(lengths)
    return shifts + np.arange(len(shifts))
