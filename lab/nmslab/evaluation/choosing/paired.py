"""The difference between two results, when both are measured on the same resamples."""

from dataclasses import dataclass, field
from math import nan

import numpy as np

from nmslab.definitions.inputs import Floats
from nmslab.evaluation.explain.groups import FEWEST
from nmslab.text.numbers import decimal

LEVEL = 0.95
FEWEST_RESAMPLES = 40  # so that one resample lies beyond each end of the interval
SMALL_SAMPLE = 2  # resampling n groups gives a range about 2 / n too narrow, by Student's t
DIGITS = 12  # beyond these, a difference is rounding


@dataclass(frozen=True)
class Difference:
    """Two results, `change` from `a` to `b`, and its 95% interval: NaN with too few groups."""

    a: float
    b: float
    change: float
    low: float
    high: float
    samples: Floats = field(compare=False)

    @classmethod
    def of(cls, a: float, b: float, samples: Floats, groups: float) -> "Difference":
        """`samples` are the resamples' changes, and `groups` counts the independent ones that
        have objects.

        Resampling shifts AP. So the interval covers the middle of the samples both where it lies,
        and moved so that their median is on the measured change.
        """
        change, samples = round(float(b - a), DIGITS), samples[~np.isnan(samples)].round(DIGITS)
        low = high = nan
        if groups >= FEWEST and len(samples):
            low, middle, high = np.quantile(samples, [(1 - LEVEL) / 2, 0.5, (1 + LEVEL) / 2])
            wider = 1 + SMALL_SAMPLE / groups
            low, high = middle + (low - middle) * wider, middle + (high - middle) * wider
            low, high = low + min(change - middle, 0), high + max(change - middle, 0)
        return cls(float(a), float(b), change, float(low), float(high), samples)

    @property
    def sign(self) -> int:
        """1 if the whole interval is above 0, -1 if it is below, and otherwise 0."""
        return (self.low > 0) - (self.high < 0)

    @property
    def span(self) -> str:
        """The interval in words."""
        if np.isnan(self.low):
            return "too few independent images"
        if self.high - self.low > 2:  # so it is a cost, since AP lies between 0 and 1
            return f"{self.low:+.1f} to {self.high:+.1f}"
        return f"{decimal(self.low, '+')} to {decimal(self.high, '+')}"

    @property
    def summary(self) -> dict[str, float]:
        """The numbers, without the samples."""
        return {name: value for name, value in vars(self).items() if name != "samples"}

    def __repr__(self) -> str:
        return f"{decimal(self.change, '+')} ({LEVEL:.0%} interval: {self.span})"
