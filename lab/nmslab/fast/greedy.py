"""Greedy matching, for one image or a whole data set, under one rule or many at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nmslab.definitions.inputs import Flags, Indices

OFFERS_AT_ONCE = 2**14  # bounds the work of a round, also if that settles only one offer


def greedy(
    detections: Indices,
    boxes: Indices,
    offers: NDArray[Any],
    free: NDArray[Any],
    reusable: Flags | None = None,
) -> NDArray[Any]:
    """Offer after offer, a detection takes a box, unless it has one already or the box is gone.

    The offers of one detection follow each other. Each is a flag, or an integer with a flag in each
    bit, and so is the result: whether it is taken. `free` has the same for each box, and loses
    what is taken, unless the box is `reusable`.
    """
    taken = np.zeros_like(offers)
    seeking = ~np.zeros(detections.max(initial=0) + 1, offers.dtype)
    earliest = np.empty(len(free), np.intp)
    for start in range(0, len(offers), OFFERS_AT_ONCE):
        waiting = np.arange(start, min(start + OFFERS_AT_ONCE, len(offers)))
        while True:
            detection, box = detections.take(waiting), boxes.take(waiting)
            left = offers.take(waiting) & seeking.take(detection) & free.take(box)
            if not len(still := (left != 0).nonzero()[0]):
                break
            waiting, detection, box = waiting.take(still), detection.take(still), box.take(still)

            # An offer need not wait if none before it has the same box or the same detection.
            earliest[box] = len(offers)
            np.minimum.at(earliest, box, waiting)
            ready = earliest.take(box) == waiting
            if reusable is not None:
                ready |= reusable.take(box)
            ready[1:] &= detection[1:] != detection[:-1]
            now = ready.nonzero()[0]
            won, box = left.take(still.take(now)), box.take(now)
            taken[waiting.take(now)] = won
            seeking[detection.take(now)] ^= won
            free[box] ^= won if reusable is None else won * ~reusable.take(box)
    return taken
