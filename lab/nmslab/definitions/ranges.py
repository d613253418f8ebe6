"""Many ranges of indices at once, without a loop."""

import numpy as np

from nmslab.definitions.inputs import Indices


def places_in(lengths: Indices, first: Indices | int = 0) -> Indices:
    """0, 1, ... up to each length in turn; each counted from `first`, if that is given."""
    places = (first + lengths - lengths.cumsum()).repeat(lengths)
    places += np.arange(len(places))
    return places
