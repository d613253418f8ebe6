"""Objects to drag under a grid, and the labels that an assignment rule gives its outputs."""

from typing import Any

import numpy as np
import traitlets
from numpy.typing import ArrayLike

from nmslab.contracts.practice import ASSIGN_ANCHORS
from nmslab.definitions.boxes import iou_matrix
from nmslab.definitions.inputs import Indices, as_boxes, as_threshold
from nmslab.drawing.pictures import truth_marks
from nmslab.drawing.targets import KEY, labelled_anchors
from nmslab.drawing.view import View, fit, graph_paper
from nmslab.scenes import Scene
from nmslab.scenes.training import SIZE, three_objects
from nmslab.text.html import Markup, join, tag
from nmslab.text.numbers import number
from nmslab.training import label_assignment as assignment
from nmslab.training.anchors import square_anchors
from nmslab.training.label_assignment import IGNORED, NEGATIVE
from nmslab.widgets.base.controls import (
    box_row,
    columns,
    control_bar,
    figures,
    group,
    switch,
    table,
    threshold_slider,
)
from nmslab.widgets.base.learner_code import Function, LearnerCode
from nmslab.widgets.base.panel import Checked
from nmslab.widgets.base.scene_editor import SceneEditor


class LabelledScene(SceneEditor):
    """Ground truth over labelled outputs, with the positives counted for each object."""

    _addable = ("truth",)

    def _columns(
        self, view: View, layers: list[Markup], labels: Indices, extra: dict[str, list[str]]
    ) -> Markup:
        marks = truth_marks(self.scene.gt_boxes)
        self._highlight(marks)
        counts = [int(np.sum(labels == mark.index)) for mark in marks]
        sizes = [" × ".join(map(number, box[2:] - box[:2])) for box in self.scene.gt_boxes]
        found = [tag("b", count or "none!") for count in counts]
        rows = [
            box_row(mark, [mark.name, *cells])
            for mark, *cells in zip(marks, sizes, *extra.values(), found, strict=True)
        ]
        totals = {
            "positive": sum(counts),
            "ignored": int(np.sum(labels == IGNORED)),
            "negative": int(np.sum(labels == NEGATIVE)),
        }
        scene = join(
            self._stage(0, marks, view, graph_paper(view) + layers),
            group("legend", [tag("span", entry) for entry in KEY]),
            self._toolbar(marks),
        )
        listed = table(["object", "size", *extra, "positives"], rows, "Positives by object")
        return columns(scene, [figures(totals), listed])


class AnchorGrid(LabelledScene):
    """Max-IoU assignment, with both thresholds. Without boxes, it shows the lesson's scene."""

    positive_threshold = Checked(0.5, as_threshold)
    negative_threshold = Checked(0.4, as_threshold)
    claim_best = traitlets.Bool(False)

    def __init__(
        self,
        anchor_boxes: ArrayLike | None = None,
        gt_boxes: ArrayLike | None = None,
        positive_threshold: float = 0.5,
        negative_threshold: float = 0.4,
        *,
        assign_anchors: Function | None = None,
    ) -> None:
        own = anchor_boxes is not None
        self._anchors = square_anchors() if anchor_boxes is None else as_boxes(anchor_boxes)
        truth = three_objects().gt_boxes if gt_boxes is None else gt_boxes
        assignment.assign_anchors([], truth, positive_threshold, negative_threshold)  # validates
        super().__init__(
            [Scene.of(gt_boxes=truth, size=None if own else SIZE)],
            LearnerCode(assign_anchors=assign_anchors),
            positive_threshold=positive_threshold,
            negative_threshold=negative_threshold,
        )
        if own:
            self._bounds[0] = fit(np.vstack([self._anchors, self.scene.gt_boxes]), room=0.15)

    @traitlets.observe("positive_threshold", "negative_threshold")
    def _push_the_other(self, change: Any) -> None:
        if self.negative_threshold > self.positive_threshold:
            self.negative_threshold = self.positive_threshold = change.new

    def _draw(self) -> Markup:
        anchors, truth, view = self._anchors, self.scene.gt_boxes, self._view(0)
        args = anchors, truth, self.positive_threshold, self.negative_threshold
        labels = np.array(self._code.result(ASSIGN_ANCHORS, args), dtype=np.intp)
        if self.claim_best:
            labels = assignment.claim_best_anchors(labels, anchors, truth)
        best = [number(value, 2) for value in iou_matrix(anchors, truth).max(axis=0, initial=0)]
        sliders = [
            threshold_slider("positive", self.positive_threshold, 0.05),
            threshold_slider("negative", self.negative_threshold, 0.05),
        ]
        options = {False: "Off", True: "On"}
        claim = switch("Claim the best anchor", "claim_best", options, self.claim_best)
        layers = labelled_anchors(anchors, labels.tolist(), view)
        return join(
            control_bar(sliders, [claim]),
            self._columns(view, layers, labels, {"best IoU": best}),
        )
