"""The scene, the ranked list and the curve. Most widgets of the chapter show some of these."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import traitlets
from numpy.typing import ArrayLike

from nmslab.definitions.inputs import as_cutoff, as_threshold
from nmslab.definitions.precision import area_under
from nmslab.drawing.marks import Mark
from nmslab.drawing.pictures import class_name
from nmslab.scenes import Scene
from nmslab.text.html import Markup, join, tag
from nmslab.text.numbers import number
from nmslab.widgets.base.controls import (
    button,
    caption,
    columns,
    control_bar,
    group,
    legend,
    menu,
    stepper,
    switch,
    threshold_slider,
)
from nmslab.widgets.base.learner_code import LearnerCode, Note
from nmslab.widgets.base.panel import Checked
from nmslab.widgets.base.scene_editor import SceneEditor
from nmslab.widgets.chapter import side_views
from nmslab.widgets.chapter.analysis import Analysis
from nmslab.widgets.chapter.matching_narration import (
    ClassCurve,
    MatchedDetection,
    class_curve,
    matching_sentence,
)
from nmslab.widgets.chapter.nms_narration import NmsSettings

SCORE_DROP = 0.1
METHODS = {"none": "No NMS", "hard": "Hard", "soft": "Soft"}
CONVENTIONS = {None: "all-point", 11: "11-point", 101: "101-point"}


@dataclass(frozen=True)
class Layout:
    """Which views and controls a widget shows."""

    suppression: bool = False
    matching: bool = False
    curve: bool = False
    methods: Sequence[str] = ()
    class_switch: bool = False
    score_slider: bool = False
    conventions: bool = False
    steps: bool = False  # the stepper is shown from the start
    steps_button: bool = False  # a button shows the stepper


@dataclass(frozen=True)
class Results:
    """The parts of a frame that do not depend on the zoom."""

    marks: dict[int, list[Mark]]  # by image
    steps: Markup
    legend: Markup
    side: Markup
    notes: dict[str, Note]
    version: list[Any]  # see `LearnerCode.version`


class LinkedViews(SceneEditor):
    """Linked views of suppression, matching and the curve."""

    nms_threshold = Checked(0.5, as_threshold)
    score_threshold = Checked(None, as_cutoff)
    match_threshold = Checked(0.5, as_threshold)
    method = traitlets.Enum(list(METHODS), "none")
    per_class = traitlets.Bool(True)
    points = traitlets.Enum([11, 101], None, allow_none=True)  # None is all-point AP
    shown_class = traitlets.Any(None)  # None is the class with the most objects
    step = traitlets.Int(None, allow_none=True, min=0)  # None is the finished result

    _score_drop = SCORE_DROP

    def __init__(
        self, scenes: Sequence[Scene], layout: Layout, code: LearnerCode, **settings: Any
    ) -> None:
        self._layout, self._last_step = layout, 0
        self._results: Results | None = None  # those of the latest frame
        self._only_zooms = False  # whether the current batch has only zooms and pans
        self._addable = ("box", "truth") if layout.matching else ("box",)
        super().__init__(scenes, code, step=0 if layout.steps else None, **settings)

    def _on_step(self, value: int) -> None:
        now = self._last_step if self.step is None else min(self.step, self._last_step)
        self.step, self._selected = min(max(now + value, 0), self._last_step), None

    def _on_stepping(self, value: bool) -> None:
        self.step = 0 if value else None

    def _current_class(self) -> Any:
        if self.shown_class in self._classes():
            return self.shown_class
        labels = [
            label
            for image in self._shown_images()
            for label in self._original[image].gt_classes.tolist()
        ]
        return max(self._classes(), key=labels.count, default=0)

    def _receive(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        self._only_zooms = {action["do"] for action in message["actions"]} == {"zoom"}
        if not self._only_zooms:
            self._results = None  # also if the batch is interrupted before its frame
        super()._receive(widget, message, buffers)
        self._only_zooms = False

    def _draw(self) -> Markup:
        """Draw the frame. After a zoom or a pan, the latest results are used again."""
        results = self._results if self._only_zooms else None
        self._results = None  # in case this frame fails
        if results is None or results.version != self._code.version:
            results = self._compute()
        self._results, self._code.notes = results, results.notes
        return join(
            self._controls(),
            results.steps,
            columns(
                self._scene_column(results), results.side, data_wide=len(results.marks) > 1 and ""
            ),
        )

    def _compute(self) -> Results:
        layout, label = self._layout, self._current_class()
        settings = NmsSettings(self.method, self.nms_threshold, self.per_class, self._score_drop)
        scenes = {image: self._scenes[image] for image in self._shown_images()}
        image, kind, index = self._selected or (0, "", 0)
        is_there = kind == "box" and self._selected_box(image) is not None
        analysis = Analysis(scenes, settings, self._code, {image: index} if is_there else {})
        if layout.matching:
            analysis.match(self.match_threshold)
        ranking = analysis.ranking(label if layout.curve else None)
        nms = analysis.nms[self.image]
        rounds = nms.n_rounds
        last = self._last_step = rounds + len(ranking)
        step = last if self.step is None else min(self.step, last)
        is_stepping = self.step is not None or layout.steps
        if layout.matching and (step > rounds or step == last or not rounds):
            sentence, side = self._matching_side(analysis, ranking, step - rounds)
        else:
            if step < last:
                analysis.suppress(self.image, step)
            sentence = nms.sentence(step) if rounds and is_stepping else "Nothing is suppressed."
            side = self._suppression_side(analysis, step == last)
        marks = {
            image: analysis.best_first(image) + (analysis.truth[image] if layout.matching else [])
            for image in scenes
        }
        return Results(
            marks,
            group("steps", is_stepping and stepper(step, last, sentence)),
            legend(list(chain(*marks.values()))),
            join(side, self._footer(analysis)),
            self._code.notes,
            self._code.version,
        )

    def _footer(self, analysis: Analysis) -> Markup:
        return Markup()

    def _controls(self) -> Markup:
        layout, classes = self._layout, self._classes()
        titles = {at: scene.title or f"Scene {at}" for at, scene in enumerate(self._scenes)}
        sliders = [
            layout.suppression
            and threshold_slider("nms", self.nms_threshold, used=self.method != "none"),
            (layout.score_slider or (layout.matching and self.score_threshold is not None))
            and threshold_slider("score", self.score_threshold, *self._score_range()),
            layout.matching and threshold_slider("match", self.match_threshold),
        ]
        switches = [
            len(titles) > len(self._shown_images())
            and menu("Scene", titles, self.image, data_set="image"),
            bool(layout.methods)
            and switch(
                "Suppression", "method", {one: METHODS[one] for one in layout.methods}, self.method
            ),
            layout.class_switch
            and (len(classes) > 1 or not layout.curve)
            and switch(
                "Who suppresses whom",
                "per_class",
                {True: "Per class", False: "Class-agnostic"},
                self.per_class,
            ),
            layout.curve and len(classes) > 1 and self._class_picker(classes),
            layout.conventions and switch("AP convention", "points", CONVENTIONS, self.points),
            layout.steps_button
            and button(
                "Step through" if self.step is None else "Stop stepping",
                "stepping",
                self.step is None,
            ),
        ]
        return control_bar(sliders, switches)

    def _class_picker(self, classes: list[Any]) -> Markup:
        options = {label: class_name(label) for label in classes}
        if len(classes) <= 2:
            return switch("Curve of", "shown_class", options, self._current_class())
        return menu("Curve of", options, self._current_class(), data_set="shown_class")

    def _score_range(self) -> tuple[float, float, float]:
        scores = np.concatenate([self._scenes[image].scores for image in self._shown_images()])
        low, high = math.floor(scores.min(initial=0)), math.ceil(scores.max(initial=1))
        return low, high, 10.0 ** math.floor(math.log10((high - low) / 100))

    def _scene_column(self, results: Results) -> Markup:
        several, marks, stages = len(results.marks) > 1, [], []
        for image, shown in results.marks.items():
            scene = self._scenes[image]
            marks += shown
            view = self._view(image, 440, 270) if several else self._view(image)
            title = (scene.title or f"Image {image}") if several else ""
            stages.append(
                tag("div", self._stage(image, shown, view), caption(scene.credit or title))
            )
        return join(group("stages", stages), results.legend, self._toolbar(marks))

    def _suppression_side(self, analysis: Analysis, finished: bool) -> Markup:
        marks, kept = analysis.best_first(self.image), analysis.nms[self.image].kept
        self._highlight(marks)
        return side_views.fates(marks, list(kept) if finished and self.method != "none" else None)

    def _matching_side(
        self, analysis: Analysis, ranking: list[MatchedDetection], seen: int
    ) -> tuple[str, Markup]:
        """The sentence and the side column, once so many ranked detections have been judged."""
        layout, label, finished = self._layout, self._current_class(), seen == len(ranking)
        n_gt = analysis.objects[label] if layout.curve else analysis.objects.total()
        passing = analysis.passing(self.score_threshold)
        analysis.reveal(ranking[seen:], passing, finished)
        counted = [at for at in range(seen) if ranking[at].mark.key in passing]
        n_tp = sum(ranking[at].is_tp for at in counted)
        marks = [match.mark for match in ranking]
        self._highlight(marks)
        sentence = matching_sentence(ranking, seen, n_gt, layout.curve)
        if seen and self.step is not None:
            marks[seen - 1].active = True
        tally = {
            "true positives": n_tp,
            "false positives": len(counted) - n_tp,
            "false negatives" if finished else "not found yet": max(n_gt - n_tp, 0),
        }
        if not layout.curve:
            return sentence, side_views.ranked_list(marks, tally, seen, None)
        curve = class_curve(ranking, n_gt, self.points, self._code)
        values, operating = self._areas(analysis, curve, seen), None
        if self.score_threshold is not None:
            operating = counted[-1] if counted else None
            values["precision at τₛ"] = (
                number(curve.precisions[counted[-1]], 2) if counted else "none"
            )
            values["recall at τₛ"] = number(curve.recalls[counted[-1]], 2) if counted else "0"
        picture = side_views.curve_view(
            curve, marks[:seen], values, self.points, operating, self._enlarged
        )
        return sentence, join(picture, side_views.ranked_list(marks, tally, seen, curve))

    def _areas(self, analysis: Analysis, curve: ClassCurve, seen: int) -> dict[str, str]:
        if seen < len(curve.recalls) and not np.isnan(curve.ap):
            area = area_under(curve.precisions[:seen], curve.recalls[:seen], self.points)
            return {"area so far": number(area, 4)}
        name = f"{CONVENTIONS[self.points]} AP"
        if len(self._classes()) > 1:
            name = f"AP of {class_name(self._current_class())}"
        return {name: number(curve.ap, 4)} | self._means(analysis)

    def _class_aps(self, analysis: Analysis) -> dict[Any, float]:
        return {
            label: class_curve(analysis.ranking(label), n_gt, self.points, self._code).ap
            for label, n_gt in analysis.objects.items()
        }

    def _means(self, analysis: Analysis) -> dict[str, str]:
        if len(analysis.objects) < 2:
            return {}
        return {"mAP": number(float(np.mean(list(self._class_aps(analysis).values()))), 4)}


def as_scene(
    given: Scene | ArrayLike, scores: ArrayLike | None, gt_boxes: ArrayLike | None = None
) -> Scene:
    """The scene that a widget was given, or one made of its boxes."""
    if isinstance(given, Scene):
        if scores is not None or gt_boxes is not None:
            raise TypeError(
                "A scene has its own scores and ground truth. "
                "Give the threshold by name: iou_threshold=0.5."
            )
        return given
    if scores is None:
        raise TypeError("Boxes need their scores: pass (boxes, scores), or a Scene.")
    return Scene.of(given, scores, () if gt_boxes is None else gt_boxes)


def as_scenes(given: Scene | Sequence[Scene]) -> list[Scene]:
    """One scene or several, as a list."""
    scenes = [given] if isinstance(given, Scene) else list(given)
    if not scenes or not all(isinstance(scene, Scene) for scene in scenes):
        raise TypeError(
            f"Expected scenes, as Scene.of(boxes, scores, gt_boxes) makes, not {given!r:.60}"
        )
    return scenes
