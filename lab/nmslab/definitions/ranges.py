"""Many ranges of indices at once, without a loop."""

import numpy as np

from nmslab.definitions.inputs import Indices


def places_in(lengths: Indices, first: Indices | int = 0) -> Indices:
    """The ranges of these lengths, joined: [2, 3] gives [0, 1, 0, 1, 2]. Each starts at `first`."""
    places = (first + lengths - lengths.cumsum()).repeat(lengths)
    places += np.arange(len(places))
    return places
