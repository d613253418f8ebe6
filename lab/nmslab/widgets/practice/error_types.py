"""The error type of each false positive."""

from itertools import product

import numpy as np

from nmslab.contracts.practice import ERROR_TYPE
from nmslab.definitions.boxes import ranked
from nmslab.definitions.errors import BACKGROUND_IOU, ERROR_TYPES, best_ious
from nmslab.definitions.inputs import Boxes, Floats, as_threshold
from nmslab.drawing.labels import text_width
from nmslab.drawing.markup import BLUE, COLOURS, GOLD, GREEN, GREY, PINK, picture, text
from nmslab.drawing.pictures import scene_marks
from nmslab.drawing.stage import MOST_LABELS, Mark
from nmslab.evaluation import error_types
from nmslab.evaluation.explain.errors import false_alarm_types
from nmslab.scenes import Scene, box_name
from nmslab.text.html import Markup, join, tag
from nmslab.text.numbers import number
from nmslab.widgets.base.controls import (
    box_row,
    caption,
    chip,
    columns,
    control_bar,
    figures,
    group,
    legend,
    listed,
    table,
    threshold_slider,
)
from nmslab.widgets.base.learner_code import Function, LearnerCode
from nmslab.widgets.base.panel import Checked
from nmslab.widgets.base.scene_editor import SceneEditor

REGIONS = (BLUE, PINK, GREEN, GREY, GOLD)  # a colour for each type of false positive
LEFT, TOP, CELL_WIDTH, CELL_HEIGHT = 62, 8, 96, 46  # the map's layout, in pixels


class ErrorTypes(SceneEditor):
    """One image's detections, each with its type, and the picked one on a map of the rules."""

    match_threshold = Checked(0.5, as_threshold)

    _addable = ("box", "truth")

    def __init__(
        self,
        scene: Scene,
        iou_threshold: float = 0.5,
        background_iou: float = BACKGROUND_IOU,
        *,
        error_type: Function | None = None,
    ) -> None:
        self._background = as_threshold(background_iou, "background_iou")
        super().__init__([scene], LearnerCode(error_type=error_type), match_threshold=iou_threshold)

    def _draw(self) -> Markup:
        limits = self.match_threshold, self._background
        types, misses = error_types(self.scene, *limits)
        yours = [self._learners_type(index, name) for index, name in enumerate(types)]
        marks = typed_marks(self.scene, yours, misses)
        self._highlight(marks)
        shown = ["true positive" if name == "hit" else name for name in yours]
        found, rows, side = marks[: len(types)], [], []
        for mark in found:
            mark.differs = yours[mark.index] != types[mark.index]
        for mark in (found[at] for at in listed(found)):
            ious = best_ious(*self._surroundings(mark.index))
            cells = [chip(mark), *map(number, ious.clip(0)), tag("b", shown[mark.index])]
            rows.append(box_row(mark, cells))
        if found:
            mark = next((mark for mark in found if mark.active), found[0])
            ious = best_ious(*self._surroundings(mark.index))
            side.append(figures({f"type of {mark.name}": shown[mark.index], "misses": len(misses)}))
            side.append(group("curve", _map(ious, mark.name, *limits)))
        headings = ["", "IoU, own class", "IoU, other classes", "type"]
        side.append(table(headings, rows, "Types", len(found) - len(rows)))
        stage = self._stage(0, marks, self._view(0))
        return join(
            control_bar([threshold_slider("match", self.match_threshold, 0.15, 0.95)]),
            columns(
                [
                    stage,
                    caption(self.scene.credit),
                    legend(marks, missed="miss"),
                    self._toolbar(marks),
                ],
                side,
            ),
        )

    def _surroundings(self, index: int) -> list[Boxes]:
        """A detection's box, the objects of its class, and the other objects."""
        scene = self.scene
        own = np.array([name == scene.classes[index] for name in scene.gt_classes], dtype=bool)
        return [scene.boxes[index], scene.gt_boxes[own], scene.gt_boxes[~own]]

    def _learners_type(self, index: int, right: str) -> str:
        if right == "hit" or not self._code.functions:
            return right
        args = [*self._surroundings(index), self.match_threshold, self._background]
        name = box_name(index, len(self.scene.boxes))
        return self._code.result(ERROR_TYPE, args, lambda _: name, expected=right)


def typed_marks(scene: Scene, types: list[str], misses: list[int], image: int = 0) -> list[Mark]:
    """The detections, each false positive labelled with its type, and then the objects.
    Those of a busy scene are in rank order."""
    found, truth = scene_marks(scene)
    for mark, name in zip(found, types, strict=True):
        mark.state = "hit" if name == "hit" else "false-alarm"
        if name != "hit":
            mark.kind = ": ".join(filter(None, (mark.kind, name)))
    for index in misses:
        truth[index].state, truth[index].own_sign = "missed", "miss"
    for mark in found + truth:
        mark.image = image
    if len(found) > MOST_LABELS:
        found = [found[index] for index in ranked(scene.boxes, scene.scores)]
    return found + truth


def _map(ious: Floats, name: str, iou_threshold: float, background_iou: float) -> Markup:
    """The rules as nine regions of equal size, and one detection's place among them."""
    edges = [0, *sorted([background_iou, iou_threshold]), 1]

    def place(own: float, other: float) -> tuple[float, float]:
        across, up = np.interp([own, other], edges, range(4)).tolist()
        return LEFT + CELL_WIDTH * across, TOP + CELL_HEIGHT * (3 - up)

    middles = (np.array(edges[:-1]) + edges[1:]) / 2
    regions = []
    for own, other in product(middles, repeat=2):
        kind = int(false_alarm_types(own, other, iou_threshold, background_iou))
        x, y = place(own, other)
        frame = {"x": x - CELL_WIDTH / 2 + 1, "y": y - CELL_HEIGHT / 2 + 1}
        frame |= {"width": CELL_WIDTH - 2, "height": CELL_HEIGHT - 2}
        regions.append(tag("rect", **frame, rx=4, fill=REGIONS[kind], opacity=0.16))
        if own > iou_threshold:
            regions.append(text("true positive or", x, y - 4, font_size=11))
            y += 7
        regions.append(text(ERROR_TYPES[kind], x, y + 4))
    bottom, ticks = TOP + 3 * CELL_HEIGHT, []
    for edge in edges:
        x, y = place(edge, edge)
        colour = COLOURS["match"] if edge == iou_threshold else GREY
        ticks += [
            text(number(edge), x, bottom + 16, fill=colour),
            text(number(edge), LEFT - 9, y + 4, "end", fill=colour),
        ]
    x, y = place(*ious.tolist())
    width = text_width(name) + 9
    return picture(
        LEFT + 3 * CELL_WIDTH + 12,
        bottom + 38,
        f"{name} on the map of the error types",
        regions,
        ticks,
        text("best IoU with its own class", LEFT + 1.5 * CELL_WIDTH, bottom + 33),
        text("with other classes", -(TOP + bottom) / 2, 16, transform="rotate(-90)"),
        tag("rect", x=x - width / 2, y=y - 8, width=width, height=16, rx=8, fill=BLUE),
        text(name, x, y + 4, fill="#fff", font_size=11, font_weight=600),
    )
