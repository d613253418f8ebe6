"""The score threshold at which misses and false alarms cost least."""

from dataclasses import dataclass
from math import inf, isfinite, nan

import numpy as np
from numpy.typing import ArrayLike

from nmslab.evaluation.arrays import run_starts
from nmslab.evaluation.text import decimal
from nmslab.inputs import as_cutoff, as_ranked_hits, as_scores


@dataclass(frozen=True)
class OperatingPoint:
    """What keeping `score >= threshold` gives. A threshold of infinity keeps nothing."""

    threshold: float
    cost: float
    hits: int
    false_alarms: int
    misses: int

    @property
    def precision(self) -> float:
        return self.hits / (self.hits + self.false_alarms or nan)

    @property
    def recall(self) -> float:
        return self.hits / (self.hits + self.misses or nan)

    def __repr__(self) -> str:
        rule = "Keep nothing" if self.threshold == inf else f"Keep score >= {self.threshold}"
        return (
            f"{rule}: cost {self.cost:.10g}, precision {decimal(self.precision)}, "
            f"recall {decimal(self.recall)} "
            f"(hits {self.hits}, false alarms {self.false_alarms}, misses {self.misses})"
        )


def best_threshold(
    scores: ArrayLike, tp: ArrayLike, n_gt: int, miss_cost: float = 1, false_alarm_cost: float = 1
) -> OperatingPoint:
    """The cheapest threshold, among the scores and infinity. `tp` runs parallel to `scores`.

    Detections of equal score stay or go together. Of equally cheap thresholds, the highest wins.
    """
    per_miss = as_cost(miss_cost, "miss_cost")
    per_alarm = as_cost(false_alarm_cost, "false_alarm_cost")
    values = as_scores(scores)
    order = np.argsort(values)[::-1]
    kept = np.append(run_starts(values[order]), len(values))  # how many each choice keeps
    hits = np.append(0, np.cumsum(as_ranked_hits(tp, order, n_gt)))[kept]
    costs = per_miss * (n_gt - hits) + per_alarm * (kept - hits)
    best = np.argmax(costs <= costs.min() * (1 + 1e-12))  # three times 0.1 ties with 0.3
    count, found = int(kept[best]), int(hits[best])
    threshold = float(values[order[count - 1]]) if count else inf
    return OperatingPoint(threshold, float(costs[best]), found, count - found, int(n_gt) - found)


def as_cost(value: float, name: str) -> float:
    """What one miss or one false alarm costs."""
    cost = as_cutoff(value, name)
    if not isfinite(cost) or cost < 0:
        raise ValueError(f"{name} must be a finite number, 0 or more, but is {value}")
    return cost
