"""The whole pipeline on the scenes on show, as far as a given step."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np

from nmslab.definitions.boxes import ranked
from nmslab.definitions.suppression import score_filter
from nmslab.drawing.pictures import scene_marks
from nmslab.drawing.stage import Mark
from nmslab.scenes import Scene
from nmslab.widgets.base.learner_code import LearnerCode
from nmslab.widgets.chapter.matching_narration import MatchedDetection, match_scene, rank_of
from nmslab.widgets.chapter.nms_narration import NmsNarration, NmsSettings


class Analysis:
    """Suppression, then matching. The steps are the rounds of NMS, then the ranked detections."""

    def __init__(
        self,
        scenes: Mapping[int, Scene],
        settings: NmsSettings,
        code: LearnerCode,
        picked: Mapping[int, int],  # the picked detection, by its image
    ) -> None:
        self.scenes, self.code = scenes, code
        self.found: dict[int, list[Mark]] = {}
        self.truth: dict[int, list[Mark]] = {}
        self.nms: dict[int, NmsNarration] = {}
        self.matches: list[MatchedDetection] = []
        self.objects = Counter(
            label for scene in scenes.values() for label in scene.gt_classes.tolist()
        )
        for image, scene in scenes.items():
            self.nms[image] = NmsNarration(scene, settings, code, picked.get(image))
            self.suppress(image, None)

    def suppress(self, image: int, rounds: int | None) -> None:
        """Make new marks for the image, in their state after so many rounds of NMS."""
        self.found[image], self.truth[image] = scene_marks(self.scenes[image])
        for mark in self.found[image] + self.truth[image]:
            mark.image = image
            if len(self.scenes) > 1 and not mark.is_truth:
                mark.name += str(image).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
        self.nms[image].paint(self.found[image], rounds)

    def match(self, threshold: float) -> None:
        """Match the detections that NMS has kept."""
        for image, scene in self.scenes.items():
            kept = [self.found[image][index] for index in sorted(self.nms[image].kept)]
            self.matches += match_scene(scene, kept, self.truth[image], threshold, self.code)

    def ranking(self, label: Any = None) -> list[MatchedDetection]:
        """The detections of one class, or of all, in one rank order across the images."""
        matches = [match for match in self.matches if label in (None, match.label)]
        if len({(match.mark.image, match.label) for match in matches}) <= 1:
            return matches  # in the order of the learner's matching, if that is running
        matches.sort(key=lambda match: (match.mark.image, match.mark.index))
        return [matches[at] for at in rank_of([match.mark for match in matches])]

    def passing(self, threshold: float | None) -> set[str]:
        """The keys of the kept detections whose final score reaches the threshold."""
        keys = set()
        for image, marks in self.found.items():
            scores = self.scenes[image].scores
            marks = [marks[index] for index in self.nms[image].kept]
            if threshold is not None:
                # The scene's own dtype decides, so that a float32 0.95 passes 0.95.
                passed, raw = set(score_filter(scores, threshold).tolist()), scores.tolist()
                marks = [
                    m
                    for m in marks
                    if (m.index in passed if m.score == raw[m.index] else m.score >= threshold)
                ]
            keys |= {mark.key for mark in marks}
        return keys

    def reveal(self, waiting: list[MatchedDetection], passing: set[str], finished: bool) -> None:
        """Mark the true and the false positives, except those that are still waiting."""
        later = {match.mark.key for match in waiting}
        taken = set()
        for match in self.matches:
            mark = match.mark
            if mark.key in later:
                mark.state, mark.story, mark.differs = "waiting", "", False
            elif mark.key not in passing:
                mark.state, mark.story = "below", "score too low"
            else:
                mark.state = "hit" if match.is_tp else "false-alarm"
                if mark.index not in self.nms[mark.image].differing:
                    mark.story = match.brief
                if match.is_tp and match.truth:
                    taken.add(match.truth.key)
        for mark in chain(*self.truth.values()):
            if finished and mark.key not in taken:
                mark.state = "missed"

    def best_first(self, image: int) -> list[Mark]:
        """The image's detections by their present scores."""
        marks = self.found[image]
        order = ranked(self.scenes[image].boxes, np.array([mark.score for mark in marks], float))
        return [marks[at] for at in order.tolist()]
