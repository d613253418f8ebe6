"""The rules of decoding and of the IoU matrix, the most basic first."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from nmslab.check.rules import Rule
from nmslab.drawing.markup import coordinates
from nmslab.drawing.points import EDGES
from nmslab.exercises.chapter.minimal_code.rules import COMPUTE_IOU_RULES
from nmslab.exercises.shared.rules import Facts, differs, exact
from nmslab.exercises.shared.scenes import Box
from nmslab.scenes import box_name
from nmslab.training.distances import decode_boxes


def _without_its_point(boxes: list[Box], points: list[Box], *_: Any) -> Facts:
    for box, (x, y) in zip(boxes, points, strict=True):
        if not (box[0] <= x <= box[2] and box[1] <= y <= box[3]):
            yield f"Your box for the point ({x:g}, {y:g}) is ({coordinates(box)})."


def _wrong_edges(is_cut: bool, boxes: list[Box], points: list[Box], *others: Any) -> Facts:
    distances, size = others
    expected = decode_boxes(points, distances, size).tolist()
    for point, reach, yours, right in zip(points, distances, boxes, expected, strict=True):
        for side, edge in enumerate(EDGES):
            room = abs(right[side] - point[side % 2])
            if (room < reach[side]) == is_cut and differs(right[side], yours[side]):
                beyond = f", but the image ends after {room:g}" if is_cut else ""
                yield (
                    f"From the point ({coordinates(point)}), the distance to the {edge} edge is "
                    f"{reach[side]:g}{beyond}. Yours puts that edge at {exact(yours[side])}."
                )


DECODING_RULES = [
    Rule(
        "holds_point",
        "each box holds its point",
        "a box does not hold its own point",
        _without_its_point,
    ),
    Rule(
        "edges",
        "the edges inside the image are right",
        "an edge is not at its distance from the point",
        partial(_wrong_edges, False),
        in_full="a box is (x − left, y − top, x + right, y + bottom), cut off at the image's edges",
    ),
    Rule(
        "cut",
        "boxes end where the image ends",
        "a box is not cut off at the edge of the image",
        partial(_wrong_edges, True),
    ),
]


def _in_each_entry(
    facts: Callable[..., Any], ious: list[list[float]], rows: list[Box], columns: list[Box]
) -> Facts:
    for i, (line, a) in enumerate(zip(ious, rows, strict=True)):
        for j, (value, b) in enumerate(zip(line, columns, strict=True)):
            pair = f"{box_name(i)} and {box_name(len(rows) + j)}"
            yield from (f"Entry `[{i}, {j}]` is for {pair}. {one}" for one in facts(value, a, b))


MATRIX_RULES = [
    replace(rule, facts=partial(_in_each_entry, rule.facts)) for rule in COMPUTE_IOU_RULES
]
