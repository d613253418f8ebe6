"""The widget itself. It knows no function: `displays.py` says how each one is shown."""

from collections.abc import Sequence
from inspect import signature
from typing import Any

import numpy as np

from nmslab.contracts.calling import as_plain_data
from nmslab.contracts.comparing import same
from nmslab.definitions.coordinates import corners, written
from nmslab.definitions.inputs import as_numbers
from nmslab.drawing.pictures import truth_marks
from nmslab.drawing.stage import Mark
from nmslab.drawing.view import graph_paper
from nmslab.scenes import Scene, box_name
from nmslab.text.html import Markup
from nmslab.widgets.base.controls import caption, columns
from nmslab.widgets.base.learner_code import LearnerCode
from nmslab.widgets.base.scene_editor import SceneEditor
from nmslab.widgets.one_by_one.displays import DISPLAYS
from nmslab.widgets.one_by_one.results import Results


def parameters_of(function: str) -> list[str]:
    """The names of the arguments that this function takes."""
    return list(signature(DISPLAYS[function].contract.reference).parameters)


class OneByOne(SceneEditor):
    """A function's arguments as a scene, and each of its results beside the reference's."""

    def __init__(self, function: str, arguments: Sequence[Any], code: LearnerCode) -> None:
        self._display = display = DISPLAYS[function]
        display.contract.expected(arguments)  # the reference refuses bad arguments
        by_name = dict(zip(parameters_of(function), arguments, strict=True))
        self._given = as_plain_data(by_name)
        self._rows: dict[str, range] = {}  # by argument: which boxes of the scene belong to it
        boxes = np.zeros((0, 4))
        for name in display.boxes:
            self._given[name] = as_numbers(by_name[name], name).astype(float)
            numbers = self._given[name].reshape(-1, 4)
            self._rows[name] = range(len(boxes), len(boxes) + len(numbers))
            boxes = np.vstack([boxes, corners(numbers, display.box_format)])
        if "gt_boxes" in self._given:
            self._addable = ("truth",)
        scene = Scene.of(boxes, np.ones(len(boxes)), self._given.get("gt_boxes", ()))
        super().__init__([scene], code)

    def _draw(self) -> Markup:
        display, results = self._display, self._results()
        for mark, yours, expected in results.of_each_box():
            mark.differs = not same(expected, yours)
        self._bounds.setdefault(0, display.bounds(results))
        view = self._view(0)
        scene = [
            self._stage(0, results.marks, view, graph_paper(view) + display.layers(results, view)),
            caption(display.caption),
            self._toolbar(results.marks) if display.boxes or self._addable else None,
        ]
        return columns(scene, display.side(results))

    def _results(self) -> Results:
        contract, case = self._display.contract, self._case()
        arguments = contract.arguments(case)
        yours = self._code.result(contract, arguments)
        return Results(
            arguments=dict(zip(case, arguments, strict=True)),
            yours=yours,
            expected=contract.expected(arguments),
            is_running=self._code.is_running(contract.name),
            marks=self._marks(),
        )

    def _case(self) -> dict[str, Any]:
        """The arguments by name, with the boxes where the learner has put them."""
        case = dict(self._given)
        for name, rows in self._rows.items():
            numbers = written(self.scene.boxes[list(rows)], self._display.box_format)
            case[name] = numbers.reshape(np.shape(case[name]))
        if "gt_boxes" in case:
            case["gt_boxes"] = self.scene.gt_boxes
        return case

    def _marks(self) -> list[Mark]:
        boxes = self.scene.boxes
        marks = [
            Mark(boxes[at], at, box_name(at, len(boxes)), state)
            for rows, state in zip(self._rows.values(), ("plain", "second"), strict=False)
            for at in rows
        ]
        return marks + truth_marks(self.scene.gt_boxes)
