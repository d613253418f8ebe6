"""How each function is shown. To show another function, add a `Display` for it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nmslab.contracts.chapter import BOX_AREA
from nmslab.contracts.contract import Contract
from nmslab.contracts.detector import ASSIGN_POINTS, BOX_TARGETS, DECODE_BOXES, IOU_MATRIX
from nmslab.contracts.practice import CXCYWH_TO_XYXY, FLIP_BOXES
from nmslab.definitions.inputs import Floats
from nmslab.drawing.markup import BLUE, GOLD, PINK
from nmslab.drawing.points import around, frames, rays
from nmslab.drawing.targets import label_dots
from nmslab.drawing.view import Rectangle, View, fit
from nmslab.text.html import Markup, join, tag
from nmslab.training.label_assignment import NEGATIVE
from nmslab.widgets.base.controls import figures
from nmslab.widgets.base.scene_editor import ROOM
from nmslab.widgets.one_by_one.results import Results, box_table, point_table

MOST_COUNTS = 6  # ground-truth boxes whose positive points are counted beside the picture
COLOUR_KEY = "Yellow: the reference's result. Pink and dashed: yours."


@dataclass(frozen=True)
class Display:
    """All that differs from one function to another. An argument called `gt_boxes` needs no entry:
    it is always the ground truth, which the learner can drag, add and delete."""

    contract: Contract
    bounds: Callable[[Results], Rectangle]  # what the picture shows at first
    side: Callable[[Results], Markup]  # what stands beside the picture
    layers: Callable[[Results, View], list[Markup]] = lambda results, view: []  # under the boxes
    caption: str = ""
    boxes: tuple[str, ...] = ()  # the arguments to drag. Each box of the first has a result.
    box_format: str = "xyxy"  # of those arguments


# For the functions of boxes


def _around_boxes(results: Results) -> Rectangle:
    return fit(np.array([mark.box for mark in results.marks]), room=ROOM)


def _around_new_boxes(results: Results) -> Rectangle:
    boxes = [mark.box for mark in results.marks] + results.expected + results.yours
    return fit(np.array(boxes), room=ROOM)


def _each_box(results: Results) -> Markup:
    return box_table(results, results.arguments["boxes"])


def _each_row(results: Results) -> Markup:
    return box_table(results, results.arguments["row_boxes"])


def _new_boxes(results: Results, view: View) -> list[Markup]:
    yours = results.yours if results.is_running else []
    return [frames(results.expected, view, GOLD), frames(yours, view, PINK, stroke_dasharray="6 4")]


# For the functions of points


def _around_points(results: Results) -> Rectangle:
    truth = np.reshape(results.arguments.get("gt_boxes", []), (-1, 4))
    return around(results.arguments["points"], truth, results.arguments.get("size"))


def _positive_points(results: Results) -> Floats:
    return results.arguments["points"][results.arguments["labels"] >= 0]


def _each_point(results: Results) -> Markup:
    return point_table(results, results.arguments["points"])


def _each_positive(results: Results) -> Markup:
    return point_table(results, _positive_points(results))


def _counts_and_each_point(results: Results) -> Markup:
    marks = results.marks[:MOST_COUNTS]
    counts = {f"for {mark.name}": results.yours.count(mark.index) for mark in marks}
    above = [tag("small", "Positive points"), figures(counts)] if counts else []
    return join(above, _each_point(results))


def _assigned_labels(results: Results, view: View) -> list[Markup]:
    return [label_dots(results.arguments["points"], results.yours, view)]


def _distances(results: Results, view: View) -> list[Markup]:
    return [
        rays(_positive_points(results), results.yours, view, BLUE),
        label_dots(results.arguments["points"], results.arguments["labels"].tolist(), view),
    ]


def _decoded_boxes(results: Results, view: View) -> list[Markup]:
    points, size = results.arguments["points"], results.arguments["size"]
    return [
        frames([0, 0, *size], view, "currentColor", stroke_width=1),
        frames(results.yours, view, BLUE),
        label_dots(points, [NEGATIVE] * len(points), view),
    ]


DISPLAYS = {
    display.contract.name: display
    for display in [
        Display(BOX_AREA, _around_boxes, _each_box, boxes=("boxes",)),
        Display(IOU_MATRIX, _around_boxes, _each_row, boxes=("row_boxes", "column_boxes")),
        Display(FLIP_BOXES, _around_new_boxes, _each_box, _new_boxes, COLOUR_KEY, boxes=("boxes",)),
        Display(
            CXCYWH_TO_XYXY,
            _around_new_boxes,
            _each_box,
            _new_boxes,
            COLOUR_KEY,
            boxes=("boxes",),
            box_format="cxcywh",
        ),
        Display(ASSIGN_POINTS, _around_points, _counts_and_each_point, _assigned_labels),
        Display(BOX_TARGETS, _around_points, _each_positive, _distances),
        Display(DECODE_BOXES, _around_points, _each_point, _decoded_boxes),
    ]
}
