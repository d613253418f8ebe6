"""The results of one call, and the tables that list them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nmslab.contracts.comparing import same
from nmslab.definitions.inputs import Floats
from nmslab.drawing.markup import coordinates
from nmslab.drawing.stage import Mark
from nmslab.text.html import Markup
from nmslab.training.label_assignment import NEGATIVE
from nmslab.widgets.base.controls import MOST_ROWS, box_row, chip, row, table


@dataclass(frozen=True)
class Results:
    """What the learner's function and the reference return for the scene as it is now."""

    arguments: dict[str, Any]  # by name
    yours: Any  # the same as `expected` if the learner's function is not running
    expected: Any
    is_running: bool
    marks: list[Mark]  # the boxes of the scene

    def of_each_box(self) -> list[tuple[Mark, list[float], list[float]]]:
        """Each box that has a result, with the learner's numbers and the reference's."""
        marks = [mark for mark in self.marks if mark.state == "plain"]
        if not marks:
            return []
        yours, expected = (
            np.array(result, dtype=float).reshape(len(marks), -1).tolist()
            for result in (self.yours, self.expected)
        )
        return list(zip(marks, yours, expected, strict=True))


def box_table(results: Results, boxes: Floats) -> Markup:
    """A row for each of the boxes, which are written as the function gets them."""
    rows = []
    inputs = boxes.reshape(-1, 4)
    for box, (mark, yours, expected) in zip(inputs, results.of_each_box(), strict=True):
        shown = coordinates(yours) if results.is_running else "–"
        rows.append(box_row(mark, [chip(mark), coordinates(box), shown, coordinates(expected)]))
    others = ", ".join(mark.name for mark in results.marks if mark.state == "second")
    headings = ["box", "input", f"yours, with {others}" if others else "yours", "reference"]
    return table(headings, rows, "Each box")


def point_table(results: Results, points: Floats) -> Markup:
    """The points that differ come first. Those that both call background are left out."""
    every = zip(points.tolist(), results.yours, results.expected, strict=True)
    entries = [one for one in every if one[1:] != (NEGATIVE, NEGATIVE)]
    entries.sort(key=lambda one: same(one[2], one[1]))
    rows = []
    for point, yours, expected in entries[:MOST_ROWS]:
        values = [point, yours, expected] if results.is_running else [point, expected]
        cells = [coordinates(np.ravel(value)) for value in values]
        rows.append(row(cells, data_differs=not same(expected, yours) and ""))
    headings = ["point", "yours", "reference"] if results.is_running else ["point", "reference"]
    return table(headings, rows, "Each point", len(entries) - MOST_ROWS)
