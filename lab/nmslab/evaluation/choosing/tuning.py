"""`nmslab.tune`: choose NMS and a score threshold on half the images, and test on the rest."""

from dataclasses import replace
from decimal import ROUND_FLOOR, Context
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from nmslab.definitions.inputs import Floats, Indices, as_count
from nmslab.definitions.operating import OperatingPoint, as_cost
from nmslab.definitions.table import ImageInfo
from nmslab.evaluation import Convention, Evaluation, evaluate
from nmslab.evaluation.choosing.advice import Costs, Trial, Tuning
from nmslab.evaluation.choosing.paired import Difference
from nmslab.evaluation.choosing.suppressing import Suppression, suppressed
from nmslab.evaluation.choosing.threads import in_threads
from nmslab.evaluation.explain.bootstrap import draws, resampled
from nmslab.evaluation.explain.groups import FEWEST
from nmslab.evaluation.explain.images import image_counts
from nmslab.text.numbers import count

if TYPE_CHECKING:
    from nmslab.formats import Source

THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
DEFAULT, DEFAULT_SCORE = Suppression("hard", 0.5), 0.5
LEAST_GAIN = 0.001  # of mAP, or as a share of the cost
RESAMPLES = 200
SIX_DIGITS = Context(6, ROUND_FLOOR)  # for a score threshold that a person can copy
LOW_RECALL = 0.1
STEADY_GROUPS = 50  # if a half has fewer groups with objects, the choice depends on the seed
USUAL_NMS, STRAYS = 0.8, 0.005  # clipping to the image after NMS leaves a few close pairs


def tune(
    truth: "Source",
    raw: "Source",
    convention: str | Convention = "coco",
    *,
    miss_cost: float | None = None,
    false_alarm_cost: float | None = None,
    seed: int = 0,
    **options: Any,
) -> Tuning:
    """Choose thresholds for boxes from before NMS: for mAP or, if a cost is given, for the cost.

    The other options are those of `evaluate`.
    """
    goal = "mAP" if miss_cost is None and false_alarm_cost is None else "cost"
    costs = (
        as_cost(1 if miss_cost is None else miss_cost, "miss_cost"),
        as_cost(1 if false_alarm_cost is None else false_alarm_cost, "false_alarm_cost"),
    )
    seed = as_count(seed, "seed")
    whole = evaluate(truth, raw, convention, **options)
    kinds = ("hard", "soft") if whole.scores.min(initial=0) >= 0 else ("hard",)
    ways = [Suppression(kind, threshold) for kind in kinds for threshold in THRESHOLDS]
    first, second = _halves(whole, seed)
    choosing = _Half(whole, first, ways, goal, costs, seed)
    trials = in_threads(choosing.cheapest, ways, len(choosing.raw))
    favourite, plain = choosing.choose(trials)
    held_out = _Half(whole, second, [*{DEFAULT, favourite.nms}], goal, costs, seed)
    default = held_out.trial(DEFAULT, DEFAULT_SCORE)
    candidate = held_out.trial(favourite.nms, favourite.point.threshold)

    # The held-out half can only turn a change down: first each score threshold, then the NMS.
    chosen, plain = (held_out.with_proven_threshold(one) for one in (favourite, plain))
    if held_out.loss(chosen) >= held_out.loss(plain) or chosen.point.cost > default.point.cost:
        chosen = plain
    return Tuning(
        goal,
        costs,
        chosen,
        candidate,
        default,
        held_out.difference(default, chosen, goal),
        held_out.difference(plain, chosen, goal),
        held_out.difference(held_out.trial(chosen.nms, DEFAULT_SCORE), chosen, "cost"),
        trials,
        choosing.ids,
        held_out.ids,
        [*whole.reading_notes, *_notes(trials, chosen, choosing, held_out, whole)],
        seed,
        whole.convention,
        bool(options.get("one_class")),
    )


def _halves(whole: Evaluation, seed: int) -> tuple[Indices, Indices]:
    """Shuffle the groups and deal them out, first those with objects, so that both get some."""
    groups = whole.groups.of_image
    with_objects = np.unique(groups[whole.occupied])
    if len(with_objects) < 2:
        raise ValueError(
            "Tuning needs images with objects to choose on, and independent ones to test on, but "
            f"there are too few: {len(with_objects)}. {whole.groups.note}".strip()
        )
    if not len(whole.found):
        raise ValueError("There are no detections, so there is nothing to tune.")
    order = np.random.default_rng(seed).permutation(groups.max() + 1)
    order = order[np.argsort(~np.isin(order, with_objects), kind="stable")]
    sizes, lead, first = np.bincount(groups).tolist(), 0, []
    for group in order.tolist():  # each goes to the half that has fewer images so far
        if lead <= 0:
            first.append(group)
        lead += sizes[group] if lead <= 0 else -sizes[group]
    is_first = np.isin(groups, first)
    return np.flatnonzero(is_first), np.flatnonzero(~is_first)


class _Half:
    """Some of the images, and how these ways of NMS are measured on them."""

    def __init__(
        self,
        whole: Evaluation,
        places: Indices,
        ways: list[Suppression],
        goal: str,
        costs: Costs,
        seed: int,
    ) -> None:
        numbering, self.rules = whole.numbering, whole.convention
        self.goal, self.costs, self.seed = goal, costs, seed
        self.ids, self.groups = numbering.images[places].tolist(), whole.groups.only(places)
        images = {image: whole.truth.images.get(image, ImageInfo()) for image in self.ids}
        self.truth = whole.truth.only(np.isin(numbering.truth_image, places)).but(images=images)
        self.raw = whole.found.only(np.isin(numbering.found_image, places)).but(images=images)
        self._scores = dict(zip(ways, suppressed(self.raw, ways), strict=True))
        self.result, self._mean_aps = cache(self._judged), cache(self._resampled)
        self._errors = cache(self._counted)

    def _judged(self, way: Suppression) -> Evaluation:
        return Evaluation(self.truth, way.kept(self.raw, self._scores[way]), self.rules, sizes=1)

    def _resampled(self, way: Suppression) -> Floats:
        return resampled(self.result(way), self.groups, RESAMPLES, self.seed)

    def cheapest(self, way: Suppression) -> Trial:
        """One way of NMS at its cheapest score threshold.

        To save memory, its evaluation is not kept.
        """
        result = self._judged(way)
        return Trial(way, result.mean_ap, self._cheapest_point(result), len(result.found))

    def _cheapest_point(self, result: Evaluation) -> OperatingPoint:
        """`result.best_threshold`, from as few of the best detections as will do."""
        rising, enough = np.sort(result.scores), 2 * (len(self.truth) + 1)
        while enough < len(rising):
            best = self._from_score(result, rising[-enough])
            point = best.best_threshold(*self.costs)
            # Any lower threshold has at least these false positives.
            if self.costs[1] * np.count_nonzero(best.claims().taken < 0) >= point.cost:
                return point
            enough *= 4
        return result.best_threshold(*self.costs)

    def _from_score(self, result: Evaluation, least: float) -> Evaluation:
        """All the detections from this score up. Lower ones cannot change their matches."""
        first = self.rules.iou_thresholds[:1]
        rules = replace(self.rules, cap=None, image_cap=None, iou_thresholds=first)
        return Evaluation(self.truth, result.found.only(result.scores >= least), rules, sizes=1)

    def trial(self, way: Suppression, threshold: float) -> Trial:
        """The result of a score threshold that was chosen elsewhere."""
        result, errors = self.result(way), self._errors(way, threshold).sum(axis=0)
        misses, false_alarms = errors.tolist()
        hits = int(result.objects.sum()) - misses
        point = OperatingPoint(threshold, float(errors @ self.costs), hits, false_alarms, misses)
        return Trial(way, result.mean_ap, point, len(result.found))

    def _counted(self, way: Suppression, threshold: float) -> Indices:
        """Each image's false negatives and false positives."""
        result = self._from_score(self.result(way), threshold)
        _, false_alarms, misses = image_counts(result, threshold)
        return np.column_stack([misses, false_alarms])

    def difference(self, a: Trial, b: Trial, goal: str) -> Difference:
        """The change in mAP or in cost, from the first trial to the second."""
        groups = self.groups.among(self.result(a.nms).occupied)
        if goal == "mAP":
            samples = self._mean_aps(b.nms) - self._mean_aps(a.nms)
            return Difference.of(a.mean_ap, b.mean_ap, samples, groups)
        old, new = (self._errors(one.nms, one.point.threshold) @ self.costs for one in (a, b))
        changes = [copies @ (new - old) for copies in draws(self.groups, RESAMPLES, self.seed)]
        return Difference.of(old.sum(), new.sum(), np.array(changes, float), groups)

    def loss(self, trial: Trial, goal: str = "") -> float:
        return -trial.mean_ap if (goal or self.goal) == "mAP" else trial.point.cost

    def choose(self, trials: list[Trial]) -> tuple[Trial, Trial]:
        """The best trial, and the best one with the default NMS.

        Settings near the default are tried first.
        """
        plain_first = sorted(trials, key=lambda t: abs(t.nms.iou_threshold - DEFAULT.iou_threshold))
        hard = [trial for trial in plain_first if trial.nms.kind == "hard"]
        choice = plain = self._with_clear_threshold(hard[0])
        for step in min(hard, key=self.loss), min([*hard, *plain_first], key=self.loss):
            choice = self._clearly_better(choice, self._with_clear_threshold(step), self.goal)
        return choice, plain

    def _with_clear_threshold(self, cheapest: Trial) -> Trial:
        short = float(SIX_DIGITS.create_decimal(str(cheapest.point.threshold)))
        usual, own = (self.trial(cheapest.nms, least) for least in (DEFAULT_SCORE, short))
        return self._clearly_better(usual, own, "cost")

    def _clearly_better(self, plain: Trial, other: Trial, goal: str) -> Trial:
        """`other` if it gains more than its standard error, and else `plain`.

        With few images, the gain must be a few times as large.
        """
        gain = self.loss(plain, goal) - self.loss(other, goal)
        if gain <= LEAST_GAIN * (1 if goal == "mAP" else plain.point.cost):
            return plain
        caution = 1 + FEWEST / self.groups.among(self.result(plain.nms).occupied)
        return (
            other if gain > caution * self.difference(plain, other, goal).samples.std() else plain
        )

    def with_proven_threshold(self, chosen: Trial) -> Trial:
        """A trial from the other half. Its score threshold stays only if it costs less here."""
        usual, own = (
            self.trial(chosen.nms, least) for least in (DEFAULT_SCORE, chosen.point.threshold)
        )
        return own if own.point.cost < usual.point.cost else usual


def _notes(
    trials: list[Trial], chosen: Trial, choosing: _Half, held_out: _Half, whole: Evaluation
) -> list[str]:
    """Why the advice may be of little use."""
    notes = [note for note in (whole.likely_cause, whole.groups.note) if note]
    hard = [trial for trial in trials if trial.nms.kind == "hard"]
    idle = [one.nms.iou_threshold for one in hard if one.kept > (1 - STRAYS) * len(choosing.raw)]
    if idle and idle[0] <= USUAL_NMS:
        notes.append(
            f"Hardly any two boxes of a class overlap by IoU {idle[0]:g} or more. They have "
            "evidently had NMS already, or the detector needs none. Removed boxes cannot come "
            "back, so export the boxes from before NMS to test higher thresholds and soft-NMS."
        )
    if len(hard) == len(trials):
        notes.append("Some scores are negative, so soft-NMS is not tried: it would raise them.")
    if chosen.point.recall < LOW_RECALL:
        notes.append(
            f"The advised score threshold finds only {chosen.point.recall:.0%} of the held-out "
            "objects. Check your costs, and the range of the scores."
        )
    occupied = held_out.result(DEFAULT).occupied
    if (groups := held_out.groups.among(occupied)) < STEADY_GROUPS:
        unit = "group" if whole.groups.source else "image"
        too_few = f" An interval needs {FEWEST}." if groups < FEWEST else ""
        notes.append(
            f"The held-out half has {count(int(groups), unit)} with objects. That is too few "
            f"for a steady choice: another seed may give another.{too_few}"
        )
    return notes
