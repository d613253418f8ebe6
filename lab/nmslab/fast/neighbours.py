"""Find the pairs of boxes that reach an IoU threshold, without computing every IoU.

There are two ways to list the candidates: compare the edges of all pairs, or look in a grid. Both
may give too many pairs, but never too few. `iou` then decides.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nmslab.definitions.boxes import iou
from nmslab.definitions.inputs import Boxes, Flags, Floats, Indices
from nmslab.fast.grid import Grid, Pairs

FEW = 50  # for up to so many boxes, the plain definition is just as quick
BLOCK = 2**16  # pairs whose edges are compared at once: small enough for the processor's cache
GRID_COST = 12  # one pair from a grid takes as long as comparing the edges of so many pairs


@dataclass
class Neighbours:
    """Finds which of some boxes, the `members`, are close to other boxes, the seekers.

    Members and seekers are indices into `boxes`. The members are in rising order.
    """

    boxes: Boxes
    labels: NDArray | None  # if given, only boxes with the same label are close
    members: Indices
    threshold: float

    def close_to(
        self, seekers: Indices, alive: Flags, *, later: bool = False
    ) -> Iterator[tuple[Indices, Indices, Floats]]:
        """The pairs of a seeker and a member that is close to it, with their IoUs.

        The pairs come in the seekers' order, for a few seekers at a time. Members that are no
        longer `alive` are left out. With `later`, so are members before the seeker, and seekers
        that are no longer alive.
        """
        for first, second in self.candidates(seekers):
            wanted = alive.take(second)
            if later:
                wanted &= (first < second) & alive.take(first)
            if self.labels is not None:
                wanted &= self.labels[first] == self.labels[second]
            places = wanted.nonzero()[0]
            first, second = first.take(places), second.take(places)
            overlaps = iou(self.boxes.take(first, axis=0), self.boxes.take(second, axis=0))
            close = (overlaps >= self.threshold).nonzero()[0]
            yield first.take(close), second.take(close), overlaps.take(close)

    def narrowed(self, members: Indices) -> "Neighbours":
        """A search that has at least these members. A new one is made only if few are left."""
        return replace(self, members=members) if len(members) < len(self.members) / 8 else self

    def candidates(self, seekers: Indices) -> Pairs:
        """The pairs of a seeker and a member that may be close to it, in the seekers' order."""
        own, all_pairs = self.boxes.take(seekers, axis=0), len(seekers) * len(self.members)
        if self.threshold > 0 and all_pairs > BLOCK:
            count, pairs = self._grid.near(seekers, own, self.threshold)
            if count * GRID_COST < all_pairs:  # the grid leaves few enough pairs
                yield from pairs
                return
        for block, touch in touching(own, self._member_boxes):
            rows, columns = where(touch if self.threshold > 0 else np.ones_like(touch))
            yield seekers[block].take(rows), self.members.take(columns)

    @property
    def _member_boxes(self) -> Boxes:
        is_all = len(self.members) == len(self.boxes)
        return self.boxes if is_all else self.boxes.take(self.members, axis=0)

    @cached_property
    def _grid(self) -> Grid:
        return Grid(self.members, self._member_boxes)


def touching(a: Boxes, b: Boxes) -> Iterator[tuple[slice, Flags]]:
    """For one block of `a` after another, which of its boxes touch which of `b`. The rest have an
    IoU of 0."""
    x_min, y_min, x_max, y_max = np.ascontiguousarray(b.T)
    step = BLOCK // (len(b) + 1) + 1
    for start in range(0, len(a), step):
        left, top, right, bottom = a[start : start + step].T[..., None]
        touch = (left <= x_max) & (right >= x_min) & (top <= y_max) & (bottom >= y_min)
        yield slice(start, start + step), touch


def where(flags: Flags) -> tuple[Indices, Indices]:
    """The rows and columns of `np.nonzero`, which is several times slower on a matrix."""
    places = flags.ravel().nonzero()[0]
    rows = places // flags.shape[1]
    return rows, places - rows * flags.shape[1]
