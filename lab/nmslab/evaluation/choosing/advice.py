"""The result of tuning: one setting to deploy, and what the held-out images say of it."""

from dataclasses import asdict, dataclass
from math import inf
from os import PathLike
from typing import Any

import numpy as np

from nmslab.definitions.operating import OperatingPoint
from nmslab.evaluation.choosing import pages
from nmslab.evaluation.choosing.paired import Difference
from nmslab.evaluation.choosing.suppressing import Suppression
from nmslab.evaluation.engine.conventions import Convention
from nmslab.evaluation.report.sections import part, rows_table
from nmslab.text.html import tag
from nmslab.text.numbers import count, decimal
from nmslab.text.tables import Rows, aligned

Costs = tuple[float, float]  # of a false negative, and of a false positive


@dataclass(frozen=True)
class Trial:
    """One setting on one half: its mAP with every score kept, and its score threshold's result."""

    nms: Suppression
    mean_ap: float
    point: OperatingPoint
    kept: int  # boxes after NMS

    @property
    def summary(self) -> dict[str, Any]:
        """The setting and its numbers."""
        numbers = asdict(self.point)
        return {
            "nms": self.nms.kind,
            "iou_threshold": self.nms.iou_threshold,
            "score_threshold": numbers.pop("threshold"),
            "mAP": self.mean_ap,
            **numbers,
        }


@dataclass(frozen=True, repr=False)
class Tuning:
    """`trials` are from the choosing half. All the other numbers are from the held-out half."""

    goal: str  # "mAP" or "cost"
    costs: Costs
    chosen: Trial  # the advice
    candidate: Trial  # the choosing half's favourite. What fails on the other half is not chosen.
    default: Trial
    difference: Difference  # in the goal, from the default to the choice
    nms_difference: Difference  # in the goal, from the default NMS at its best to the choice
    threshold_difference: Difference  # in cost, from the default score threshold to the chosen one
    trials: list[Trial]
    choosing_images: list[Any]
    held_out_images: list[Any]
    notes: list[str]
    seed: int
    convention: Convention
    one_class: bool  # NMS was tuned across classes

    @property
    def advice(self) -> str:
        """The setting to deploy."""
        least = self.chosen.point.threshold
        score = "score" if self.chosen.nms.kind == "hard" else "each lowered score"
        keep = "keep nothing" if least == inf else f"keep {score} >= {least}"
        prices = "a false negative costs {:g} and a false positive {:g}".format(*self.costs)
        if self.goal == "cost":
            return f"If {prices}, use {self.chosen.nms}, and {keep}."
        return f"Use {self.chosen.nms}. To measure mAP, keep every score. If {prices}, {keep}."

    @property
    def verdict(self) -> str:
        """What the held-out half shows of the NMS and of the score threshold, and no more."""
        settings = self.default, self.candidate, self.chosen
        thresholds = [f"{one.point.threshold:g}" for one in settings]
        gain = self.nms_difference.sign * (1 if self.goal == "mAP" else -1)
        of_nms = _verdict([str(one.nms) for one in settings], self.nms_difference, gain)
        is_refused = self.candidate.nms != self.chosen.nms
        if is_refused and self.goal == "mAP" and self.candidate.mean_ap > self.chosen.mean_ap:
            of_nms = (
                f"{self.candidate.nms} has a higher mAP on the held-out images, but its errors "
                "there cost more than the default's, so the default stays."
            )
        change = self.threshold_difference
        return f"NMS: {of_nms} Score threshold: {_verdict(thresholds, change, -change.sign)}"

    @property
    def _headline(self) -> tuple[str, Difference]:
        """The goal and its change. A score threshold alone changes only the cost."""
        if self.chosen.nms == self.default.nms:
            return "cost", self.threshold_difference
        return self.goal, self.difference

    @property
    def change(self) -> str:
        """From the default to the choice. It is empty if the default stays."""
        if self.chosen == self.default:
            return ""
        name, found = self._headline
        return decimal(found.change, "+") if name == "mAP" else f"{found.change:+.10g}"

    @property
    def facts(self) -> str:
        """The verdict, with the size of any change."""
        name, found = self._headline
        size = f"Change in held-out {name}: {self.change}; 95% interval: {found.span}."
        return f"{self.verdict} {size}" if self.change else self.verdict

    @property
    def basis(self) -> str:
        """What was judged, and by which rules."""
        return (
            f"Chosen on {count(len(self.choosing_images), 'image')} and tested on the other "
            f"{len(self.held_out_images)} (seed {self.seed}), {pages.under(self.convention)}"
        )

    @property
    def code(self) -> str:
        """The advice as Python, for the NumPy arrays of one image."""
        nms, least = self.chosen.nms, self.chosen.point.threshold
        scores = "scores[keep]" if nms.kind == "hard" else "new_scores"
        lines = [
            nms.call.replace(", classes=classes", "") if self.one_class else nms.call,
            f"boxes, scores, classes = boxes[keep], {scores}, classes[keep]",
            "# To measure mAP, stop here.",
            f"sure = scores >= {least}".replace("inf", 'float("inf")'),
            "boxes, scores, classes = boxes[sure], scores[sure], classes[sure]",
        ]
        return "\n".join(lines)

    @property
    def summary(self) -> dict[str, Any]:
        """Everything, as plain dicts and lists."""
        parts = "chosen", "candidate", "default", "difference"
        return {
            "advice": self.advice,
            "verdict": self.verdict,
            "goal": self.goal,
            **dict(zip(("miss_cost", "false_alarm_cost"), self.costs, strict=True)),
            **{name: getattr(self, name).summary for name in parts},
            "trials": [trial.summary for trial in self.trials],
            "notes": self.notes,
            "images": {
                "choosing": len(self.choosing_images),
                "held_out": len(self.held_out_images),
            },
            "seed": self.seed,
            "convention": self.convention.name,
        }

    def trial_rows(self) -> Rows:
        """The goal on the choosing half, for each threshold and kind of NMS."""
        rows: dict[float, list[str]] = {}
        for one in self.trials:
            value = decimal(one.mean_ap) if self.goal == "mAP" else f"{one.point.cost:.10g}"
            rows.setdefault(one.nms.iou_threshold, [f"{one.nms.iou_threshold:g}"]).append(value)
        kinds = dict.fromkeys(f"{self.goal}, {one.nms.kind}" for one in self.trials)
        return [["NMS threshold", *kinds], *rows.values()]

    def held_out_rows(self) -> Rows:
        """The default beside the choice, and the candidate if it was turned down."""
        settings = {"default": self.default, "advised": self.chosen}
        if self.candidate != self.chosen:
            settings["turned down"] = self.candidate
        columns = [
            {
                "held out": name,
                "NMS": f"{one.nms.kind} at {one.nms.iou_threshold:g}",
                "mAP, every score kept": decimal(one.mean_ap),
                "score threshold": f"{one.point.threshold:g}".replace("inf", "keep nothing"),
                "precision": decimal(one.point.precision),
                "recall": decimal(one.point.recall),
                "false positives": str(one.point.false_alarms),
                "false negatives": str(one.point.misses),
                "cost": f"{one.point.cost:.10g}",
            }
            for name, one in settings.items()
        ]
        return [[name, *(column[name] for column in columns)] for name in columns[0]]

    def write_report(self, path: str | PathLike[str], title: str = "Thresholds to deploy") -> None:
        """Write the advice, the held-out test, the sweep and the code as one web page."""
        better = "Higher" if self.goal == "mAP" else "Each has its cheapest score threshold. Lower"
        parts = {
            "Test": part(
                "Is it better than the default?",
                "These images had no part in the search. They can only turn a change down.",
                rows_table(self.held_out_rows()),
            ),
            "Code": part(
                "How do I use it?",
                "Run this on the NumPy arrays of each image.",
                tag("pre", self.code),
            ),
            "Sweep": part(
                "What was tried?",
                f"These numbers are from the choosing half. {better} is better. A plainer setting "
                "stays unless another gains more than chance could easily give.",
                rows_table(self.trial_rows()),
            ),
        }
        opening = pages.opening(self.basis, self.change, self.advice, self.facts, self.notes)
        pages.write(path, title, opening, parts)

    def __repr__(self) -> str:
        ending = [f"{self.basis}.", *self.notes, self.advice, self.facts]
        each = ", each at its cheapest score threshold" if self.goal == "cost" else ""
        trials = f"On the choosing half{each}:\n{aligned(self.trial_rows())}"
        return "\n\n".join([trials, aligned(self.held_out_rows()), "\n".join(ending)])


def _verdict(settings: list[str], change: Difference, gain: int) -> str:
    default, candidate, chosen = settings
    if chosen == default == candidate:
        return "nothing was clearly better than the default, so it stays."
    if chosen == default:
        return f"{candidate} did not hold up on the held-out images, so the default stays."
    if np.isnan(change.low):
        return "this did better than the default, but too little is held out to be sure."
    if gain > 0:
        return "on the held-out images, this is better than the default."
    return "this did better on the held-out images, but that may be chance."
