"""What the forest's detector predicts at each point of a tile."""

import numpy as np
import traitlets

from nmslab import forest
from nmslab.contracts.detector import DECODE_BOXES
from nmslab.definitions.inputs import Floats, as_choice, as_cutoff
from nmslab.drawing.markup import BLUE, coordinates
from nmslab.drawing.points import EDGES, frames, heat_key, rays
from nmslab.drawing.stage import ON_PHOTO
from nmslab.drawing.view import View
from nmslab.scenes import Scene
from nmslab.text.html import Markup, as_part, join, tag
from nmslab.widgets.base.controls import (
    columns,
    control_bar,
    figures,
    group,
    row,
    switch,
    table,
    threshold_slider,
)
from nmslab.widgets.base.learner_code import Function, LearnerCode
from nmslab.widgets.base.panel import Checked
from nmslab.widgets.project.photo_map import PhotoMap

SHOWN = {"photo": "Photo", "scores": "Scores", "boxes": "Boxes"}
REACH = 5  # the browser picks a point from at least so many of the picture's pixels away
HINT = "Click a point, or move it with the arrow keys. Yellow: the ground truth."


class ScoreMap(PhotoMap):
    """The score map over a tile, and one point's four distances and box."""

    _keys = "The arrow keys move the point."

    show = traitlets.Enum(list(SHOWN), "scores")
    point = traitlets.Int(0)  # a row of `forest.points`
    score_threshold = Checked(0.5, as_cutoff)

    def __init__(
        self, tile: Scene, show: str = "scores", *, decode_boxes: Function | None = None
    ) -> None:
        photo = forest.pixels(tile)
        scores, distances = forest.predict(photo)
        self._points = forest.points(photo)
        self._scores, self._distances = scores.ravel(), distances.reshape(-1, 4)
        super().__init__(
            [tile.only([])],
            LearnerCode(decode_boxes=decode_boxes),
            show=as_choice(show, SHOWN, "show"),
            point=int(scores.argmax()),
        )

    @traitlets.validate("point")
    def _check_point(self, proposal: traitlets.Bunch) -> int:
        return range(len(self._points))[proposal.value]

    def _on_select(self, value: str | None) -> None:
        if value:
            self.point = int(value.rpartition(":")[2])

    def _on_place(self, key: str, box: list[float], gesture: str) -> None:
        """Move the picked point. The browser treats it as a box of no size, and drags a corner."""
        self._on_select(key)
        self._pick(np.add(box[:2], box[2:]) - self._points[self.point])

    def _on_nudge(self, by: list[int], resize: bool) -> None:
        self._pick(self._points[self.point] + np.multiply(by, forest.STRIDE))
        self._reveal()

    def _selected_box(self, image: int) -> Floats:
        """The picked point as a box of no size, so that the zoom follows it."""
        return np.tile(self._points[self.point], 2)

    def _pick(self, place: Floats) -> None:
        self.point = int(np.abs(self._points - place).sum(axis=1).argmin())

    def _draw(self) -> Markup:
        args = self._points, self._distances, self.scene.size
        boxes = np.array(self._code.result(DECODE_BOXES, args), dtype=float)
        view, at, chosen = self._view(0), self.point, self._scores >= self.score_threshold
        photo = self._photo_under(
            view,
            self._pickable(view),  # first, so that the page keeps them when another layer comes
            self.show == "scores" and self._heat(self._scores, view),
            self.show == "boxes" and frames(boxes[chosen], view, ON_PHOTO[BLUE], stroke_width=0.7),
            self._trees(view),
            frames(boxes[at], view, "#000", stroke_width=4, opacity=0.6),
            frames(boxes[at], view, "#fff", data_picked=""),
            rays(self._points[[at]], self._distances[at], view, "#5ff"),
            tag("rect", **view.frame(view.bounds), opacity=0, cursor="crosshair"),
        )
        scene = [
            photo,
            self.show == "scores" and group("legend", heat_key()),
            tag("small", HINT, class_="nms-caption"),
            self._credit(),
        ]
        numbers = {
            "point (x, y)": coordinates(self._points[at]),
            "score": f"{self._scores[at]:.2f}",
        }
        if self.show == "boxes":
            numbers["boxes reach τₛ"] = str(chosen.sum())
        rows = [
            row([title, *(f"{value:.1f}" for value in values[at])])
            for title, values in {"distance to the edge": self._distances, "box": boxes}.items()
        ]
        slider = threshold_slider("score", self.score_threshold, used=self.show == "boxes")
        return join(
            control_bar([slider], [switch("Show", "show", SHOWN, self.show)]),
            columns(scene, [figures(numbers), table(["pixels", *EDGES], rows, "The point's box")]),
        )

    def _pickable(self, view: View) -> Markup:
        """Hidden boxes by which the pointer picks a point. Each covers most of the point's cell."""
        half = max(forest.STRIDE / 2 - REACH / view.scale, 0)
        cells = np.hstack([self._points - half, self._points + half]).round(1).tolist()
        nodes = [
            f'<rect data-key="0:point:{at}" data-at="{left} {top} {right} {bottom}"></rect>'
            for at, (left, top, right, bottom) in enumerate(cells)
        ]
        return tag("g", as_part(nodes), display="none")
