"""Two boxes and their IoU."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nmslab.contracts.chapter import BOX_AREA, COMPUTE_IOU
from nmslab.definitions.boxes import area, intersection, iou
from nmslab.definitions.inputs import Boxes, as_boxes, as_flag
from nmslab.drawing.markup import BLUE, PINK
from nmslab.drawing.pictures import SHARED, pair_marks, shading
from nmslab.drawing.view import View, fit, graph_paper
from nmslab.scenes import Scene
from nmslab.text.html import Markup, join, tag
from nmslab.text.numbers import number
from nmslab.widgets.base.controls import columns, group, row, table
from nmslab.widgets.base.learner_code import Function, LearnerCode
from nmslab.widgets.base.sketch import Sketch

LAST_PIXEL = (0, 0, 1, 1)  # what a box gains if its max edges count as pixels too


class Overlap(Sketch):
    """Two boxes that snap to whole pixels, with the IoU spelled out. It answers [a, b]."""

    def __init__(
        self,
        a: ArrayLike = (2, 2, 12, 10),
        b: ArrayLike = (7, 5, 17, 13),
        *,
        compute_iou: Function | None = None,
        box_area: Function | None = None,
        inclusive: bool = False,
    ) -> None:
        self._inclusive = as_flag(inclusive, "inclusive")
        scene = _pair([as_boxes(a, "a", ndim=1), as_boxes(b, "b", ndim=1)])
        super().__init__([scene], LearnerCode(compute_iou=compute_iou, box_area=box_area))
        first, second = scene.boxes
        clear_of_first = np.concatenate([first[2:], first[2:] + second[2:] - second[:2]])
        self._bounds[0] = fit(np.array([first, second, clear_of_first]), room=0.15)

    def enlarge(self) -> None:
        super().enlarge()
        first, second = self.scene.boxes
        beside_first = second + (first[2] - second[0]) * np.array([1, 0, 1, 0])
        self._bounds[0] = fit(np.array([first, second, beside_first]))

    def _as_answer(self) -> Any:
        return self.scene.boxes.tolist()

    def _scene_of(self, saved: Any) -> Scene:
        return _pair(saved)

    def _draw(self) -> Markup:
        pair, view = self.scene.boxes, self._view(0, tallest=320)
        marks = pair_marks(pair)
        backdrop = graph_paper(view) + shading(pair, view)
        side = [self._working(pair)]
        if self._inclusive:
            backdrop += _extra_pixels(pair, view)
            side.append(_closed_reading(pair))
        return columns([self._stage(0, marks, view, backdrop), self._toolbar(marks)], side)

    def _working(self, pair: Boxes) -> Markup:
        a, b = pair
        areas = np.array(self._code.result(BOX_AREA, [pair]), dtype=float)
        shared = float(intersection(a, b))
        union = float(areas.sum()) - shared
        expected = float(iou(a, b))
        given = float(self._code.result(COMPUTE_IOU, [a, b]))
        across, down = (pair[:, 2:].min(axis=0) - pair[:, :2].max(axis=0)).clip(0)
        lines = [
            (_swatch(BLUE, 0, "area of A"), _product(*(a[2:] - a[:2])), areas[0]),
            (_swatch(PINK, 0, "area of B"), _product(*(b[2:] - b[:2])), areas[1]),
            (_swatch(SHARED, 55, "intersection"), _product(across, down), shared),
            (
                _swatch(BLUE, 18, "union"),
                f"{number(areas[0])} + {number(areas[1])} − {number(shared)}",
                union,
            ),
        ]
        rows = [row([name, working, tag("b", number(value))]) for name, working, value in lines]
        rule = None
        if not area(pair).any():
            rule = "Both boxes have zero area. Their IoU is 1 if they are equal, and 0 if not."
        return join(
            _fraction("IoU", shared, union, shared / union if union else expected),
            self._code.is_running("compute_iou")
            and group(
                "yours",
                "Your ",
                tag("code", "compute_iou"),
                " returns ",
                tag("b", number(given, 4)),
            ),
            table(["", "calculation", "value"], rows, "How the IoU is computed"),
            rule and tag("p", rule, class_="nms-result"),
        )


def _pair(boxes: Any) -> Scene:
    return Scene.of(boxes, [1, 1])


def _product(width: float, height: float) -> str:
    return f"{number(width)} × {number(height)}"


def _swatch(colour: str, percent: int, words: str) -> Markup:
    wash = f"color-mix(in srgb,{colour} {percent}%,transparent)"
    return join(
        tag(
            "i",
            class_="nms-swatch",
            style=f"background:{wash};border-color:{wash if percent else colour}",
        ),
        words,
    )


def _fraction(name: str, shared: float, union: float, value: float) -> Markup:
    def over(top: str, bottom: str) -> Markup:
        return tag("span", tag("span", top), tag("span", bottom), class_="nms-over")

    return group(
        "fraction",
        f"{name} =",
        over("intersection", "union"),
        "=",
        over(number(shared), number(union)),
        "=" if union else "→",
        tag("b", number(value, 4), data_figure=name),
        role="status",
        aria_label=f"{name} is {number(shared)} over {number(union)}: {number(value, 4)}",
    )


def _extra_pixels(pair: Boxes, view: View) -> list[Markup]:
    closed = pair + LAST_PIXEL
    outlines = [
        tag(
            "rect",
            **view.frame(box),
            fill="none",
            stroke=colour,
            stroke_dasharray="2 3",
            stroke_width=1.3,
        )
        for box, colour in zip(closed, (BLUE, PINK), strict=True)
    ]
    return shading(closed, view, 0.25)[1:] + outlines


def _closed_reading(pair: Boxes) -> Markup:
    closed = pair + LAST_PIXEL
    shared = float(intersection(closed[0], closed[1]))
    union = float(area(closed).sum()) - shared
    words = "As closed intervals (dotted), each box has one more row and column of pixels:"
    return group("closed", tag("p", words), _fraction("+1 IoU", shared, union, shared / union))
