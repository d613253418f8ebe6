"""NMS at many thresholds on the same boxes: their pairs are listed only once."""

from collections.abc import Iterator

import numpy as np

from nmslab.definitions.inputs import Boxes, Flags, Floats, Indices
from nmslab.definitions.ranges import places_in
from nmslab.fast.neighbours import Neighbours
from nmslab.fast.suppression import settle


class KnownPairs(Neighbours):
    """The close pairs, each in both directions, sorted by `owners`. A box that is in no pair is not
    a member."""

    def __init__(
        self, boxes: Boxes, threshold: float, owners: Indices, rivals: Indices, ious: Floats
    ) -> None:
        self.owners, self.rivals, self.ious = owners, rivals, ious
        self.counts = np.bincount(owners, minlength=len(boxes))
        self.firsts = self.counts.cumsum() - self.counts
        super().__init__(boxes, None, np.flatnonzero(self.counts > 0), threshold)

    def reaching(self, threshold: float) -> "KnownPairs":
        """The pairs that are still close at this higher threshold."""
        if threshold == self.threshold:
            return self
        at = np.flatnonzero(self.ious >= threshold)
        return KnownPairs(self.boxes, threshold, self.owners[at], self.rivals[at], self.ious[at])

    def narrowed(self, members: Indices) -> "KnownPairs":
        return self

    def close_to(
        self, seekers: Indices, alive: Flags, *, later: bool = False
    ) -> Iterator[tuple[Indices, Indices, Floats]]:
        at = places_in(self.counts[seekers], self.firsts[seekers])
        at = at.compress(alive[self.rivals[at]])
        yield self.owners[at], self.rivals[at], self.ious[at]

    def nms(self, order: Indices) -> Indices:
        """Which of these ranked boxes are kept."""
        counts, alive = self.counts[order], np.ones(len(order), bool)
        ranks = np.full(len(self.boxes), -1)
        ranks[order] = np.arange(len(order))
        winners = ranks[order].repeat(counts)
        losers = ranks[self.rivals[places_in(counts, self.firsts[order])]]
        later = np.flatnonzero(winners < losers)
        settle(winners[later], losers[later], alive)
        return order.compress(alive)
