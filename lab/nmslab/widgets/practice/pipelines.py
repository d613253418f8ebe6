"""What can be seen of a pipeline from outside: its AP, its curve and its pictures."""

from functools import partial
from typing import Any

import traitlets

from nmslab.definitions.boxes import iou_matrix, ranked
from nmslab.definitions.inputs import Floats, as_choice, as_threshold
from nmslab.definitions.matching import matched_truth
from nmslab.drawing.chart import chart
from nmslab.drawing.greyscale import grey_address
from nmslab.drawing.markup import coordinates
from nmslab.drawing.pictures import scene_marks, truth_marks
from nmslab.drawing.stage import Mark, photo, stage
from nmslab.drawing.view import View
from nmslab.evaluation import evaluate_scenes
from nmslab.text.html import Markup, join, tag
from nmslab.text.numbers import number
from nmslab.training.pipelines import PIPELINES, PipelineOutput, run
from nmslab.training.pipelines.belt import HEIGHT, WIDTH
from nmslab.training.pipelines.stages import IMAGES
from nmslab.widgets.base.controls import (
    box_row,
    chip,
    columns,
    figures,
    group,
    legend,
    row,
    switch,
    table,
    threshold_slider,
)
from nmslab.widgets.base.learner_code import Function, LearnerCode
from nmslab.widgets.base.panel import Checked, Panel
from nmslab.widgets.practice.pipeline_repairs import repaired_runs

SPLITS = {"test": "test", "training": "training"}


class Pipelines(Panel):
    """The healthy pipeline and the broken ones. All of them use the learner's parts."""

    match_threshold = Checked(0.5, as_threshold)
    pipeline = traitlets.Enum(list(PIPELINES), "healthy")
    split = traitlets.Enum(list(SPLITS), "test")
    page = traitlets.Enum(list(range(IMAGES)), 0)

    _selected: str | None = None  # the key of the picked box

    def __init__(
        self,
        pipeline: str = "healthy",
        *,
        cxcywh_to_xyxy: Function | None = None,
        flip_boxes: Function | None = None,
        scale: Any = None,
        shrink: Any = None,
    ) -> None:
        code = LearnerCode(cxcywh_to_xyxy=cxcywh_to_xyxy, flip_boxes=flip_boxes)
        given = code.functions | {"scale": scale, "shrink": shrink}
        self._parts = {name: part for name, part in given.items() if part is not None}
        super().__init__(code, pipeline=as_choice(pipeline, PIPELINES, "pipeline"))

    @property
    def runs(self) -> dict[str, PipelineOutput]:
        """Each pipeline's run, with the learner's parts in it."""
        self._code.catch_up()
        return self._code.kept("runs", partial(repaired_runs, self._parts))

    @traitlets.observe("pipeline", "split", "page")
    def _drop_selection(self, change: Any) -> None:
        self._selected = None

    def _on_select(self, value: str | None) -> None:
        self._selected = value

    def _draw(self) -> Markup:
        shown = self.runs[self.pipeline]
        switches = [
            switch("Pipeline", "pipeline", {name: name for name in PIPELINES}, self.pipeline),
            switch("Images", "split", SPLITS, self.split),
            switch("Page", "page", {page: str(page + 1) for page in range(IMAGES)}, self.page),
        ]
        sliders = group("sliders", threshold_slider("match", self.match_threshold))
        pictures = self._test(shown) if self.split == "test" else self._training(shown)
        side = [self._curve(shown), bool(self._parts) and self._comparison()]
        return join(
            group("controls", group("switches", switches), sliders),
            columns(pictures, side),
        )

    def _test(self, shown: PipelineOutput) -> Markup:
        scene = shown.scenes[self.page]
        found, truth = scene_marks(scene)
        taken, _ = matched_truth(scene.boxes, scene.scores, scene.gt_boxes, self.match_threshold)
        for mark, index in zip(found, taken, strict=True):
            mark.state, mark.name = "hit" if index >= 0 else "false-alarm", f"#{mark.index}"
        for mark in truth:
            mark.state = "truth" if mark.index in taken else "missed"
        found = [found[index] for index in ranked(scene.boxes, scene.scores)]
        best = iou_matrix(scene.boxes, scene.gt_boxes).max(axis=1)
        picture = self._picture(shown.test[self.page].pixels, found + truth, "A test image")
        rows = [
            box_row(
                mark,
                [
                    chip(mark),
                    mark.scores,
                    coordinates(mark.box, 2),
                    number(float(best[mark.index]), 2),
                ],
            )
            for mark in found
        ]
        return join(
            picture,
            legend(found + truth),
            table(["detection", "score", "box", "best IoU"], rows, "The detections, best first"),
        )

    def _training(self, shown: PipelineOutput) -> Markup:
        pair = shown.training[2 * self.page : 2 * self.page + 2]
        pictures = [
            self._picture(image.pixels, truth_marks(image.boxes), "A training image", at)
            for at, image in enumerate(pair)
        ]
        words = (
            f"From all {len(shown.training)} training images, the detector has learned that a "
            "parcel has brightness "
            f"{shown.shades.inside:.2f}, and the background {shown.shades.outside:.2f}."
        )
        side_by_side = group("pair", pictures)
        return join(side_by_side, tag("p", words, class_="nms-result"))

    def _curve(self, shown: PipelineOutput) -> Markup:
        result = evaluate_scenes(shown.scenes, iou=self.match_threshold)
        curve = result.curve(0)
        values = {
            "AP": f"{curve.ap:.2f}",
            "final recall": f"{curve.recalls.max(initial=0):.2f}",
            "detections": len(curve.scores),
            "parcels": curve.n_gt,
        }
        return group("curve", figures(values), chart(curve.precisions, curve.recalls, width=400))

    def _comparison(self) -> Markup:
        rows = []
        for name, repaired in self.runs.items():
            before, after = (
                round(evaluate_scenes(one.scenes, iou=self.match_threshold).mean_ap, 2)
                for one in (run(PIPELINES[name]), repaired)
            )
            arrow = ""
            if after > before:
                arrow = " ↑"
            elif after < before:
                arrow = " ↓"
            cells = [name, f"{before:.2f}", tag("b", f"{after:.2f}{arrow}")]
            rows.append(row(cells, data_pipeline=name))
        return table(["pipeline", "AP before", "with your parts"], rows, "AP before and after")

    def _picture(self, pixels: Floats, marks: list[Mark], summary: str, image: int = 0) -> Markup:
        for mark in marks:
            mark.image = image
            mark.active = mark.key == self._selected
        view = View.of((0, 0, WIDTH, HEIGHT), min(480, self._room), 340, margin=14)
        backdrop = photo(view, grey_address(pixels), (WIDTH, HEIGHT))
        return group("curve", stage(marks, view, summary, backdrop, on_photo=True))
