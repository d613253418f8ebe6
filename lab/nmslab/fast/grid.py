"""A grid of box centres. Two boxes overlap well only if their centres are close, so a search reads
only the cells around one centre."""

from collections.abc import Iterator
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from nmslab.definitions.inputs import Boxes, Floats, Indices
from nmslab.definitions.ranges import places_in

Pairs = Iterator[tuple[Indices, Indices]]

LONGEST_SIDE = 256  # in cells, so that a cell's number fits in 16 bits, which sort fastest
PAIRS_AT_ONCE = 8192  # bounds the memory, however crowded the scene
ROUNDING = 1e-9  # a margin that is far more than the rounding error of an IoU
SHORTEST_EDGE = 1e-140  # below this, a box's area loses digits, and that margin is too small


class Grid:
    """The indices `members`, sorted into cells by the centres of their `boxes`."""

    def __init__(self, members: Indices, boxes: Boxes) -> None:
        centres, sizes = _centres_and_sizes(boxes)
        self.largest = sizes.max(axis=1, keepdims=True)
        self.side = min(isqrt(2 * len(members)), LONGEST_SIDE)

        # The grid covers most of the centres. Outliers go in its border cells.
        sample = np.sort(centres[:, :: len(members) // 256 + 1])
        outliers = sample.shape[1] // 64
        self.low, self.high = sample[:, outliers, None], sample[:, -1 - outliers, None]
        self.step = np.maximum((self.high - self.low) / (self.side - 0.5), SHORTEST_EDGE)

        columns, rows = self._cells(centres)
        cells = rows * self.side + columns
        self.members = members.take(cells.argsort(kind="stable"))
        self.cell_starts = np.zeros(self.side**2 + 1, dtype=np.intp)
        np.bincount(cells, minlength=self.side**2).cumsum(out=self.cell_starts[1:])

    def near(self, seekers: Indices, boxes: Boxes, threshold: float) -> tuple[int, Pairs]:
        """Pair each seeker with each member that is within reach of its box.

        Returns the number of pairs, and then the pairs, for a few seekers at a time. The threshold
        must be above 0.
        """
        centres, sizes = _centres_and_sizes(boxes)
        reach = self._reach(sizes, threshold) + np.abs(centres) * 1e-15  # a centre is rounded too
        (left, top), (right, bottom) = self._cells(
            np.array([centres - reach, centres + reach])
        ).astype(np.intp)

        # Within one row, the cells from left to right are one run of `members`.
        heights = bottom - top + 1
        row_starts = places_in(heights, top) * self.side
        starts = self.cell_starts.take(row_starts + left.repeat(heights))
        lengths = self.cell_starts.take(row_starts + (right + 1).repeat(heights)) - starts
        owners, totals = seekers.repeat(heights), lengths.cumsum(dtype=np.int64)

        def pairs() -> Pairs:
            ends, limits = heights.cumsum(), np.arange(PAIRS_AT_ONCE, totals[-1], PAIRS_AT_ONCE)
            cuts = ends[totals[ends - 1].searchsorted(limits)].tolist()
            for part in map(slice, [0, *cuts], [*cuts, None]):
                found = self.members.take(places_in(lengths[part], starts[part]))
                yield owners[part].repeat(lengths[part]), found

        return int(totals[-1]), pairs()

    def _reach(self, sizes: Floats, threshold: float) -> Floats:
        """How far from a box's centre, in x and in y, the centre of a close box can lie."""
        touching = (sizes + self.largest) * (0.5 + ROUNDING)
        if threshold <= ROUNDING or np.count_nonzero((sizes > 0) & (sizes < SHORTEST_EDGE)):
            return touching
        # The farthest one shares three edges with the box, and is 1 / threshold times as long.
        return np.minimum(touching, sizes * ((1 / (threshold - ROUNDING) - 1) / 2))

    def _cells(self, points: Floats) -> NDArray[np.uint16]:
        """The column of each x, and the row of each y."""
        inside = points.clip(self.low, self.high)
        inside -= self.low
        inside /= self.step
        return inside.astype(np.uint16)


def _centres_and_sizes(boxes: Boxes) -> tuple[Floats, Floats]:
    """Two arrays of shape (2, N), with x above y."""
    low, high = boxes.T[:2], boxes.T[2:]
    centres = np.add(low, high, order="C")
    centres *= 0.5
    return centres, np.subtract(high, low, order="C")
