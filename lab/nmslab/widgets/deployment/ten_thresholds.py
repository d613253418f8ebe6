"""COCO's ten APs, above close-ups of the boxes that pass or fail each threshold."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import traitlets

from nmslab.contracts.coco import COCO_AP, THRESHOLDS
from nmslab.definitions.boxes import area, iou, ranked
from nmslab.definitions.inputs import as_count, as_threshold
from nmslab.drawing.markup import COLOURS, GREY, picture, text
from nmslab.drawing.stage import LOOKS, Mark
from nmslab.fast.matching import match_detections, matched_truth
from nmslab.scenes import Scene
from nmslab.text.html import Markup, join, tag
from nmslab.widgets.base.controls import (
    columns,
    control_bar,
    figures,
    group,
    legend,
    switch,
    threshold_slider,
)
from nmslab.widgets.base.learner_code import Function, LearnerCode
from nmslab.widgets.base.panel import Checked
from nmslab.widgets.chapter.linked_views import as_scenes
from nmslab.widgets.chapter.nms_narration import iou_text
from nmslab.widgets.project.error_gallery import GRID, SIDE, Gallery, outlined

SECONDS = 10  # for the learner's function, which may read 1,010 heights in plain loops
BAR, TALLEST = 44, 110  # pixels: the room for one bar, and the height of an AP of 1


class Pair(NamedTuple):
    """An object, and the detection that matches it at the lowest threshold."""

    side: float  # the side of a square with the object's area
    image: int
    detection: int
    truth: int


class TenThresholds(Gallery):
    """COCO's AP of one class. Give it scenes after NMS."""

    match_threshold = Checked(0.5, as_threshold)
    halved = traitlets.Bool(False)  # each matched box is moved halfway to its object

    def __init__(
        self,
        scenes: Scene | Sequence[Scene],
        max_dets: int = 100,
        *,
        coco_ap: Function | None = None,
    ) -> None:
        self._scenes = [one.only(ranked(one.boxes, one.scores)) for one in as_scenes(scenes)]
        self._max_dets = as_count(max_dets, "max_dets", least=1)
        classes = {cls for one in self._scenes for cls in [*one.classes, *one.gt_classes]}
        if len(classes) > 1 or not any(len(one.gt_boxes) for one in self._scenes):
            raise ValueError("TenThresholds needs scenes of one class, with some ground truth.")
        self._pairs, self._nearer = list[Pair](), list[Scene]()
        for image, scene in enumerate(self._scenes):
            taken, _ = matched_truth(*self._capped(scene), THRESHOLDS[0])
            boxes = scene.boxes.copy()
            for index in np.flatnonzero(taken >= 0).tolist():
                truth = scene.gt_boxes[taken[index]]
                self._pairs.append(Pair(float(area(truth)) ** 0.5, image, index, taken[index]))
                boxes[index] = (boxes[index] + truth) / 2
            self._nearer.append(replace(scene, boxes=boxes))
        self._pairs.sort()
        super().__init__(LearnerCode(coco_ap=coco_ap))

    def _capped(self, scene: Scene) -> tuple[Any, Any, Any]:
        return scene.boxes[: self._max_dets], scene.scores[: self._max_dets], scene.gt_boxes

    def _draw(self) -> Markup:
        scenes = self._nearer if self.halved else self._scenes

        def evaluate(code: LearnerCode) -> Any:
            code.seconds = SECONDS
            in_order = [one.only(ranked(one.boxes, one.scores)) for one in scenes]
            images = [[s.boxes.tolist(), s.scores.tolist(), s.gt_boxes.tolist()] for s in in_order]
            return code.result(COCO_AP, [images, self._max_dets])

        aps, mean = self._code.kept(self.halved, evaluate)
        tp = [match_detections(*self._capped(one), self.match_threshold)[0] for one in scenes]
        page, pages, buttons = self._pages(len(self._pairs))
        close_ups = [
            self._close_up(scenes[pair.image], pair, tp[pair.image][pair.detection])
            for pair in self._pairs[page::pages]  # so each page goes from small to large
        ]
        named = {"COCO AP": mean, "AP50": aps[0], "AP75": aps[THRESHOLDS.index(0.75)]}
        counts = {
            "objects": sum(len(one.gt_boxes) for one in scenes),
            "true positives": sum(int(one.sum()) for one in tp),
            "false positives": sum(int((~one).sum()) for one in tp),
        }
        results = [
            figures({name: f"{float(ap):.2f}" for name, ap in named.items()}),
            figures(counts, data_small=""),
            buttons,
            self._credits(),
        ]
        return join(
            control_bar(
                [threshold_slider("match", self.match_threshold, 0.5, 0.95, 0.05)],
                [
                    switch(
                        "Boxes", "halved", {False: "As found", True: "Half the error"}, self.halved
                    )
                ],
            ),
            columns(group("curve", _bars(aps, self.match_threshold)), results),
            tag("div", close_ups, style=f"{GRID};max-width:760px;margin-inline:auto"),
            legend([Mark((), 0, "", state) for state in ("hit", "false-alarm", "truth")]),
        )

    def _close_up(self, scene: Scene, pair: Pair, is_tp: bool) -> Markup:
        box, truth = scene.boxes[pair.detection], scene.gt_boxes[pair.truth]
        state = "hit" if is_tp else "false-alarm"
        view, layers = self._around(pair.image, truth)
        layers += [outlined(truth[None], "truth", 2, view, scene)]
        layers += [outlined(box[None], state, 2.5, view, scene)]
        fit = f"{LOOKS[state].sign} IoU {iou_text(float(iou(box, truth)), self.match_threshold)}"
        sizes = f"{pair.side:.0f} px, {np.abs(box - truth).mean():.1f} px off"
        return tag(
            "div",
            group("curve", picture(SIDE, SIDE, f"A {LOOKS[state].words} and its object", layers)),
            tag("small", tag("b", fit), f" {sizes}", class_="nms-caption"),
            data_close_up=state,
        )


def _bars(aps: Sequence[float], chosen: float) -> Markup:
    """A bar for each threshold. The chosen one has the colour of its slider."""
    floor, parts = TALLEST + 18, []
    for at, (threshold, ap) in enumerate(zip(THRESHOLDS, map(float, aps), strict=True)):
        x, height = BAR * (at + 0.5), TALLEST * float(np.clip(np.nan_to_num(ap), 0.005, 1))
        colour = COLOURS["match"] if np.isclose(threshold, chosen) else GREY
        parts += [
            tag("rect", x=x - 15, y=floor - height, width=30, height=height, fill=colour),
            text(f"{ap:.2f}", x, floor - height - 5, font_weight=600),
            text(f"{threshold:.2f}", x, floor + 15, font_size=11),
        ]
    words = "AP at each matching threshold"
    summary = f"{words}: {', '.join(f'{float(ap):.2f}' for ap in aps)}"
    return picture(10 * BAR, floor + 38, summary, parts, text(words, 5 * BAR, floor + 33))
