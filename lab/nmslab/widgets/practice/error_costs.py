"""The AP that each type of error costs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import traitlets

from nmslab.definitions.inputs import as_flag, as_threshold
from nmslab.drawing.markup import BLUE, GREY
from nmslab.drawing.stage import MOST_LABELS
from nmslab.evaluation import ERROR_TYPES, error_types, evaluate_scenes
from nmslab.evaluation.explain.errors import MISS, box_errors
from nmslab.scenes import Scene
from nmslab.text.html import Markup, join, tag
from nmslab.text.numbers import decimal
from nmslab.widgets.base.controls import (
    button,
    caption,
    columns,
    control_bar,
    figures,
    legend,
    row,
    switch,
    table,
    threshold_slider,
)
from nmslab.widgets.base.panel import Checked
from nmslab.widgets.base.scene_editor import SceneEditor
from nmslab.widgets.practice.error_types import typed_marks

EXAMPLES = 3


class ErrorCosts(SceneEditor):
    """How often each type occurs in a data set, what it costs, and the images that have it."""

    match_threshold = Checked(0.5, as_threshold)
    costs = traitlets.Bool(False)
    kind = traitlets.Enum(ERROR_TYPES, "background")  # the type of the example that is shown

    def __init__(
        self, scenes: Sequence[Scene], iou_threshold: float = 0.5, *, costs: bool = False
    ) -> None:
        if not len(scenes):
            raise ValueError("scenes is empty. Finding error types needs at least one image.")
        costs = as_flag(costs, "costs")
        super().__init__(scenes, match_threshold=iou_threshold, costs=costs)

    def _on_set(self, name: str, value: Any) -> None:
        super()._on_set(name, value)
        if name == "kind":
            self._on_example()

    def _on_example(self, value: None = None) -> None:
        """Go on to the next image that has an error of the chosen type."""
        result = evaluate_scenes(self._scenes, iou=self.match_threshold)
        errors, kind = box_errors(result), ERROR_TYPES.index(self.kind)
        images = result.found.image_ids[errors.rows[errors.types == kind]]
        if kind == MISS:
            images = result.truth.image_ids[errors.missed]
        if not len(images):
            raise ValueError(f"No image has an error of the type {self.kind}.")
        self.image = int(min(images, key=lambda image: (image <= self.image, image)))
        self._selected = None
        self._zooms.clear()

    def _draw(self) -> Markup:
        errors = evaluate_scenes(self._scenes, iou=self.match_threshold).errors()
        types, misses = error_types(self.scene, self.match_threshold)
        marks = typed_marks(self.scene, types, misses, self.image)
        # Only the first marks stand out, so examples go first.
        if len(self.scene.boxes) > MOST_LABELS:
            examples = [at for at in range(len(types)) if types[marks[at].index] == self.kind]
            for place, at in enumerate(examples[:EXAMPLES]):
                marks.insert(place, replace(marks.pop(at), weight=1))
        counts, costs = errors.counts, errors.costs
        rows = [
            row(
                [
                    name,
                    _bar(counts[name], max(counts.values()), GREY, str(counts[name])),
                    _bar(costs[name], max(costs.values()), BLUE, decimal(costs[name]))
                    if self.costs
                    else "?",
                ],
                data_type=name,
            )
            for name in ERROR_TYPES
        ]
        switches = [
            switch("AP costs", "costs", {False: "hide", True: "show"}, self.costs),
            switch("An example of", "kind", {name: name for name in ERROR_TYPES}, self.kind),
            button("Another", "example"),
        ]
        slider = threshold_slider("match", self.match_threshold, 0.15, 0.95)
        stage = self._stage(self.image, marks, self._view(self.image))
        side = [
            figures({"mAP": decimal(errors.mean_ap), "images": len(self._scenes)}),
            table(["error", "count", "AP cost"], rows, "What each type of error costs"),
        ]
        scene = [
            stage,
            caption(self.scene.credit),
            legend(marks, missed="miss"),
            self._toolbar(marks),
        ]
        return join(control_bar([slider], switches), columns(scene, side))


def _bar(value: float, largest: float, colour: str, words: str) -> Markup:
    length = 4.5 * value / largest if largest > 0 and value > 0 else 0
    paint = f"box-shadow:inset {length:.2f}em 0 {colour}"
    size = "display:inline-block;width:4.8em;height:.8em"
    return tag("span", tag("i", style=f"{size};{paint}"), words, style="white-space:nowrap")
