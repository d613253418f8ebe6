"""Why NMS keeps or suppresses each box, round by round."""

import pickle
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from nmslab.contracts.chapter import NMS, SOFT_NMS
from nmslab.contracts.coco import PER_CLASS_NMS
from nmslab.contracts.comparing import same
from nmslab.definitions.boxes import iou, ranked
from nmslab.definitions.inputs import Floats
from nmslab.definitions.suppression import Round, nms, soft_nms
from nmslab.drawing.stage import MOST_LABELS, Mark
from nmslab.fast import suppression as fast
from nmslab.scenes import Scene, box_name
from nmslab.text.numbers import count, number
from nmslab.widgets.base.learner_code import LearnerCode

MOST_TOLD = 5  # boxes named in one sentence


@dataclass(frozen=True)
class NmsSettings:
    """Which NMS to run."""

    method: str  # "none", "hard" or "soft"
    threshold: float
    per_class: bool
    score_drop: float  # soft-NMS drops a box whose score decays below this


class NmsNarration:
    """NMS on one scene: its rounds, and the boxes kept with their final scores, in order.

    For hard NMS on a scene with many boxes, only the `picked` box gets an explanation.
    """

    def __init__(
        self, scene: Scene, settings: NmsSettings, code: LearnerCode, picked: int | None = None
    ) -> None:
        self.scene, self.settings, self.picked = scene, settings, picked
        self.name = partial(box_name, among=len(scene.boxes))
        self.classes = scene.classes if settings.per_class else np.zeros(len(scene.boxes), int)
        self.n_rounds = 0
        self.differing: set[int] = set()  # boxes whose result is not the reference's
        if settings.method == "none":
            order = ranked(scene.boxes, scene.scores).tolist()
            self.kept = self.expected = {index: float(scene.scores[index]) for index in order}
            return
        self.ious = code.overlaps(scene.boxes, scene.boxes)
        is_busy = len(scene.boxes) > MOST_LABELS
        self.is_brief = is_busy and settings.method == "hard" and self.ious is None
        if self.is_brief:
            keep = fast.nms(scene.boxes, scene.scores, settings.threshold, classes=self.classes)
            self.kept = {index: float(scene.scores[index]) for index in keep.tolist()}
        else:
            self.kept = {one.best: float(one.score) for one in self.rounds}
        self.expected, self.n_rounds = self.kept, len(self.kept)
        if self.ious is not None:
            self.expected = {one.best: float(one.score) for one in self._watch(None)}
        if ("soft_nms" if settings.method == "soft" else "nms") in code.functions:
            self.kept = self._kept_by(code)
        elif settings.method == "hard" and PER_CLASS_NMS.name in code.functions:
            labels = self.classes
            if labels.dtype.kind != "i":  # the task promises integers
                labels = np.unique(labels, return_inverse=True)[1]
            args = [scene.boxes, scene.scores.astype(float), labels, settings.threshold]
            keep = code.result(PER_CLASS_NMS, args, self.name)
            self.kept = {index: float(scene.scores[index]) for index in keep}

    @cached_property
    def rounds(self) -> list[Round]:
        """The definition's rounds, on the learner's IoUs if there are any."""
        return self._watch(self.ious)

    def _watch(self, ious: Floats | None) -> list[Round]:
        scene = self.scene
        return _rounds(pickle.dumps((scene.boxes, scene.scores, self.classes, ious, self.settings)))

    def _rounds_of(self, index: int) -> list[Round]:
        """The rounds that affect this box. Only the kept boxes that overlap it can matter."""
        scene, kept = self.scene, np.array(list(self.expected))
        close = iou(scene.boxes[index], scene.boxes[kept]) >= self.settings.threshold
        rows, rounds = np.union1d(kept[close], [index]), list[Round]()
        args = scene.boxes[rows], scene.scores[rows], self.settings.threshold
        nms(*args, classes=self.classes[rows], watch=rounds.append)
        return [replace(one, best=int(rows[one.best]), rivals=rows[one.rivals]) for one in rounds]

    def _kept_by(self, code: LearnerCode) -> dict[int, float]:
        """What the learner's function keeps. It is called once for each class."""
        scene, kept = self.scene, dict[int, float]()
        groups = [np.flatnonzero(self.classes == label) for label in np.unique(self.classes)]
        for rows in groups or [np.arange(0)]:  # an empty scene is a case too
            boxes, scores = scene.boxes[rows], scene.scores[rows].astype(float)
            args: list[Any] = [boxes, scores, self.settings.threshold]
            called = [self.name(row) for row in rows.tolist()]
            if self.settings.method == "soft":
                keep, finals = code.result(
                    SOFT_NMS, [*args, self.settings.score_drop], called.__getitem__
                )
            else:
                keep = code.result(NMS, args, called.__getitem__)
                finals = scores[keep]
            kept.update(zip(rows[keep].tolist(), map(float, finals), strict=True))
        return dict(sorted(kept.items(), key=lambda item: -item[1])) if len(groups) > 1 else kept

    def paint(self, marks: Sequence[Mark], done: int | None) -> None:
        """Put the marks in the state after so many rounds; None is after all of them."""
        if self.settings.method == "none":
            return
        for mark in marks:
            mark.state = "waiting"
        causes = defaultdict(list)  # for each box, each kept box that came close, and their IoU
        if done is None and self.is_brief:
            rounds = [] if self.picked is None else self._rounds_of(self.picked)
        else:
            rounds = self.rounds[:done]
        for one in rounds:
            marks[one.best].state = "kept"
            columns = one.rivals, one.overlaps, one.scores, one.removed
            for index, overlap, score, removed in zip(
                *(c[one.close].tolist() for c in columns), strict=True
            ):
                marks[index].state = "suppressed" if removed else "waiting"
                marks[index].score = score
                causes[index].append((one.best, overlap))
        for index, its_causes in causes.items():
            marks[index].story = self._story(its_causes)
        if done is None:
            for mark in marks:
                self._conclude(mark)
        elif done:
            marks[self.rounds[done - 1].best].active = True
        for mark in marks:
            if mark.state == "kept" and mark.score != self.scene.scores[mark.index]:
                mark.state = "decayed"

    def _story(self, causes: Sequence[tuple[int, float]]) -> str:
        """Which kept boxes have suppressed a box or lowered its score, in order."""
        told = [
            f"by {self.name(best)}, IoU {iou_text(overlap, self.settings.threshold)}"
            for best, overlap in causes[:MOST_TOLD]
        ]
        if len(causes) > MOST_TOLD:
            told.append(f"by {len(causes) - MOST_TOLD} more")
        return "; then ".join(told)

    def _conclude(self, mark: Mark) -> None:
        given, expected = self.kept.get(mark.index), self.expected.get(mark.index)
        mark.state = "suppressed" if given is None else "kept"
        if given is not None:
            original = float(self.scene.scores[mark.index])
            mark.score = original if same(original, given) and not mark.story else given
        if given != expected and (given is None or expected is None or not same(expected, given)):
            mark.differs = True
            self.differing.add(mark.index)
            mark.story = "reference: " + (
                "suppressed" if expected is None else f"kept at {number(expected)}"
            )

    def sentence(self, done: int) -> str:
        """What happened in the latest round."""
        if not done:
            order = ranked(self.scene.boxes, self.scene.scores).tolist()
            return (
                f"The rank order is {box_names(order, len(order))}: higher score first, "
                "then larger area. Which box is kept first, and what does it do to the others?"
            )
        one, threshold = self.rounds[done - 1], self.settings.threshold
        told = [f"{self.name(one.best)} is the best waiting box, so it is kept."]
        for at in np.argsort(-one.overlaps, kind="stable")[:MOST_TOLD]:
            sign, fate = ("≥", "suppressed") if one.close[at] else ("<", "stays")
            if one.close[at] and self.settings.method == "soft":
                fate = f"its score falls to {number(one.scores[at])}"
                if one.removed[at]:
                    fate += f", below {number(self.settings.score_drop)}, so it is dropped"
            told.append(
                f"{self.name(one.rivals[at])}: IoU {iou_text(one.overlaps[at], threshold)} "
                f"{sign} {number(threshold)}, {fate}."
            )
        if len(one.rivals) > MOST_TOLD:
            told.append(f"In total, it removes {count(int(one.removed.sum()), 'box', 'boxes')}.")
        if not len(one.rivals):
            if self.settings.per_class and len(set(self.scene.classes.tolist())) > 1:
                told.append("It overlaps no waiting box of its own class.")
            else:
                told.append("It overlaps no waiting box.")
        return " ".join(told)


@lru_cache(maxsize=2)
def _rounds(arguments: bytes) -> list[Round]:
    """The rounds of NMS. They are cached, since most frames need the same ones as the last. The
    arguments are pickled, as an array cannot be the key of a cache."""
    boxes, scores, classes, ious, settings = pickle.loads(arguments)
    rounds = []

    def note(one: Round) -> None:
        at = np.flatnonzero(one.close | (one.overlaps > 0))  # drop the other rivals, to save memory
        columns = one.rivals[at], one.overlaps[at], one.close[at], one.removed[at], one.scores[at]
        rounds.append(Round(one.best, one.score, *columns))

    soft = partial(soft_nms, score_drop=settings.score_drop)
    method = soft if settings.method == "soft" else nms
    method(boxes, scores, settings.threshold, classes=classes, ious=ious, watch=note)
    return rounds


def iou_text(overlap: float, threshold: float) -> str:
    """An IoU with as many digits as it takes to see on which side of the threshold it lies."""
    digits = 2
    while digits < 10 and (round(overlap, digits) >= threshold) != (overlap >= threshold):
        digits += 1
    return number(overlap, digits)


def box_names(order: Sequence[int], among: int) -> str:
    """The first few boxes by name."""
    first = [box_name(index, among) for index in order[:12]]
    if len(order) > 12:
        first.append("…")
    return ", ".join(first) or "empty"
