"""From one convention's number to another's, one rule at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from nmslab.evaluation.engine.averages import averages, mean_over_classes
from nmslab.evaluation.engine.conventions import Convention
from nmslab.evaluation.engine.matching import match
from nmslab.evaluation.engine.metrics import Metrics
from nmslab.text.numbers import decimal
from nmslab.text.tables import Rows, aligned

RULES = {
    "iou_thresholds": "IoU threshold",
    "curve_end": "end of the curve",
    "integration": "integration",
    "grid": "recall grid",
    "recall_points": "recall points",
    "cap": "detections per image and class",
    "image_cap": "detections per image",
    "repeats": "repeated ground truth",
    "ignored": "ignored ground truth",
    "score_tie": "score tie",
    "iou_tie": "IoU tie",
    "candidate": "candidate ground truth",
    "equal_points": "equal zero-area boxes",
    "pixels": "pixels",
    "floats": "arithmetic",
}


def wording(value: Any) -> str:
    """A rule's value in words."""
    if value == "miss":  # of `equal_points`, and not the error type
        return "no match"
    if isinstance(value, tuple):
        return f"{value[0]:g}" + (f" to {value[-1]:g}" if len(value) > 1 else "")
    return "all" if value is None else str(value)


@dataclass(frozen=True)
class RuleChange:
    """One field of `Convention` changed, the mAP after that, and by how much it moved."""

    rule: str
    before: Any
    after: Any
    mean_ap: float
    change: float


@dataclass(frozen=True)
class Bridge:
    """The steps from the convention `source`, whose mAP is `start`, to `target`."""

    source: str
    target: str
    start: float
    steps: list[RuleChange]

    @property
    def end(self) -> float:
        return self.steps[-1].mean_ap if self.steps else self.start

    def rows(self) -> Rows:
        """The two conventions, with the steps between them."""
        steps = [
            [
                f"{RULES[step.rule]}: {wording(step.before)} -> {wording(step.after)}",
                decimal(step.change, "+"),
                decimal(step.mean_ap),
            ]
            for step in self.steps
        ]
        first, last = [self.source, "", decimal(self.start)], [self.target, "", decimal(self.end)]
        return [["rule", "change", "mAP"], first, *steps, last]

    def __repr__(self) -> str:
        return aligned(self.rows())


def _remoteness(rules: Convention) -> tuple[bool, ...]:
    """A key that sorts conventions by how far they are from the course's way to measure a curve.

    COCO is the nearest, then Ultralytics, then Ultralytics 8.3.
    """
    return rules.grid == "linspace", rules.integration == "trapezoids", rules.curve_end == "slope"


def bridges(metrics: Metrics, targets: Sequence[Convention]) -> list[Bridge]:
    """Evaluate again after each rule that differs. Steps that match alike share their matches."""
    start = replace(metrics.convention, name="")
    ways = [_way(start, to) for to in targets]
    alike: dict[Convention, set[Convention]] = {_matching(start): set()}
    for rules in (rules for way in ways for rules in way.values()):
        alike.setdefault(_matching(rules), set()).add(rules)
    mean_aps = {}
    for matching, members in alike.items():
        known = matching == _matching(start)
        matches = metrics.matches if known else match(metrics.truth, metrics.found, matching, 1)
        for rules in members:
            mean_aps[rules] = mean_over_classes(averages(matches, rules, 1).ap[0].mean(axis=0))
    found = []
    for to, way in zip(targets, ways, strict=True):
        last, steps = metrics.mean_ap, []
        for rule, rules in way.items():
            values, value = (getattr(start, rule), getattr(to, rule)), mean_aps[rules]
            steps.append(RuleChange(rule, *values, value, value - last))
            last = value
        found.append(Bridge(metrics.convention.name, to.name, metrics.mean_ap, steps))
    return found


def _way(rules: Convention, to: Convention) -> dict[str, Convention]:
    """Each rule that differs, and the convention once it has changed too."""
    way = {}
    # The way back retraces the way there, so the grid changes while there are points on it.
    for rule in reversed(RULES) if _remoteness(to) > _remoteness(rules) else RULES:
        if getattr(rules, rule) != getattr(to, rule):
            way[rule] = rules = replace(rules, **{rule: getattr(to, rule)})
    return way


def _matching(rules: Convention) -> Convention:
    """The convention without the rules that only measure the curve."""
    return replace(rules, curve_end="drop", integration="mean", grid="exact", recall_points=None)
