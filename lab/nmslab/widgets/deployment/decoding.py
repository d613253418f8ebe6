"""The steps from the face detector's numbers to boxes, and what happens without each one."""

import numpy as np
import traitlets

from nmslab import faces
from nmslab.contracts.faces import DECODE_OFFSETS
from nmslab.definitions.inputs import as_flag
from nmslab.definitions.suppression import score_filter
from nmslab.drawing.markup import BLUE, coordinates
from nmslab.drawing.pictures import detection_marks
from nmslab.drawing.points import frames
from nmslab.drawing.stage import ON_PHOTO, photo, stage
from nmslab.drawing.view import View
from nmslab.faces import decoding, model
from nmslab.faces.decoding import SIDE
from nmslab.fast.suppression import nms
from nmslab.scenes import Scene
from nmslab.text.html import Markup, join, tag
from nmslab.training.classifier import sigmoid
from nmslab.widgets.base.controls import (
    caption,
    columns,
    control_bar,
    figures,
    row,
    slider,
    switch,
    table,
)
from nmslab.widgets.base.learner_code import Function, LearnerCode
from nmslab.widgets.deployment.face_boxes import drawable, with_faces
from nmslab.widgets.project.photo_map import PhotoMap

STEPS = ("anchors", "corners", "sigmoid", "padding", "scale", "nms")
UNNAMED = {"A": "scale", "B": "sigmoid", "C": "padding", "D": "corners"}
SCORE_THRESHOLD, NMS_THRESHOLD = 0.5, 0.3
BEST_ROWS = 20


class Offsets(PhotoMap):
    """The square that the network sees, with one row's anchor, offset and box."""

    place = traitlets.Int(1, min=1, max=BEST_ROWS)  # among the rows, by score

    def __init__(self, name: str, *, decode_offsets: Function | None = None) -> None:
        self._outputs = faces.outputs(name)
        self._rows = np.argsort(-self._outputs.logits, kind="stable")[:BEST_ROWS]
        super().__init__([faces.photo(name)], LearnerCode(decode_offsets=decode_offsets))

    def _draw(self) -> Markup:
        offsets, anchors = self._outputs.offsets[self._rows, :4], faces.anchors()[self._rows]
        boxes, at = self._code.result(DECODE_OFFSETS, [offsets, anchors]), self.place - 1
        view = View.of((0, 0, SIDE, SIDE), min(480, self._room), 380, 4)
        ends = view.place([*anchors[at], *(anchors[at] + offsets[at, :2])])
        line = dict(zip(("x1", "y1", "x2", "y2"), ends, strict=True))
        layers = [
            *self._letterboxed(view),
            _dots(np.unique(faces.anchors(), axis=0), view, "#fff", 1.2),
            frames(boxes[at], view, ON_PHOTO[BLUE], data_picked=""),
            tag("line", stroke="#ffd83d", stroke_width=2.5, **line),
            _dots(anchors[[at]], view, "#ffd83d", 4.5),
        ]
        key = "White: every anchor. Yellow: this row's anchor, and its dx, dy."
        picture = [stage([], view, "The network's input", layers), caption(key), self._credit()]
        logit = self._outputs.logits[self._rows[at]]
        numbers = {"row": self._rows[at], "logit": f"{logit:.2f}", "score": f"{sigmoid(logit):.2f}"}
        values = {"anchor": anchors[at], "dx, dy, width, height": offsets[at], "box": boxes[at]}
        rows = [row([name, coordinates(one, 1)]) for name, one in values.items()]
        side = [figures(numbers), table(["", "pixels of the square"], rows, "The row's numbers")]
        places = slider("Place by score", "place", self.place, (1, BEST_ROWS, 1))
        return join(control_bar([places]), columns(picture, side))

    def _letterboxed(self, view: View) -> list[Markup]:
        assert self.scene.size
        _, padding = decoding.scale_and_padding(self.scene.size)
        inside = view.frame([*padding, *(SIDE - padding)])
        return [
            tag("rect", fill="#000", **view.frame(view.bounds)),
            tag("image", href=self._photo_of(0), preserveAspectRatio="none", opacity=0.7, **inside),
        ]


class Decoding(PhotoMap):
    """The final boxes on a photo, with one step left out. `unnamed` hides which step that is."""

    without = traitlets.Enum(["nothing", *STEPS, *UNNAMED], "nothing")

    def __init__(
        self,
        name: str,
        *,
        unnamed: bool = False,
        decode_offsets: Function | None = None,
        undo_letterbox: Function | None = None,
    ) -> None:
        self._outputs = faces.outputs(name)
        self._choices = {"nothing": "nothing"} | (
            {name: f"what {name} forgot" for name in UNNAMED}
            if as_flag(unnamed, "unnamed")
            else {step: step for step in STEPS}
        )
        code = LearnerCode(decode_offsets=decode_offsets, undo_letterbox=undo_letterbox)
        super().__init__([faces.photo(name)], code)

    def _draw(self) -> Markup:
        found = with_faces(self.scene, self._outputs, self._code)
        if self.without != "nothing":
            found = lacking(UNNAMED.get(self.without, self.without), self.scene, self._outputs)
        found = found.only(score_filter(found.scores, SCORE_THRESHOLD))
        if self.without != "nms":
            found = found.only(nms(found.boxes, found.scores, NMS_THRESHOLD))
        marks, view = detection_marks(found.boxes, found.scores), self._view(0, tallest=380)
        for number, mark in enumerate(marks, start=1):  # the letters name the broken pipelines
            mark.name = f"#{number}"
        backdrop = photo(view, str(self._photo_of(0)), found.size)
        picture = stage(marks, view, "The final boxes", backdrop, on_photo=True)
        rows = [row([m.name, f"{m.score:.2f}", coordinates(m.box, 0)]) for m in marks]
        choices = switch("Leave out", "without", self._choices, self.without)
        return join(
            control_bar(switches=[choices]),
            columns(
                [picture, self._credit(), caption(model.CREDIT)],
                table(["box", "score", "corners"], rows, "The final boxes"),
            ),
        )


def lacking(step: str, photo: Scene, outputs: decoding.Outputs) -> Scene:
    """The boxes before NMS, from a pipeline that forgets this step."""
    assert photo.size
    offsets, anchors = outputs.offsets[:, :4], faces.anchors()
    boxes = decoding.decode_offsets(offsets, 0 * anchors if step == "anchors" else anchors)
    if step == "corners":
        boxes = np.hstack([anchors + offsets[:, :2], offsets[:, 2:]])
    scale, padding = decoding.scale_and_padding(photo.size)
    if step != "padding":
        boxes = boxes - np.tile(padding, 2)
    if step != "scale":
        boxes = boxes / scale
    scores = outputs.logits if step == "sigmoid" else sigmoid(outputs.logits)
    return Scene.of(drawable(boxes).clip(0, np.tile(photo.size, 2)), scores, size=photo.size)


def _dots(points: np.ndarray, view: View, colour: str, radius: float) -> Markup:
    places = view.places(np.tile(points, 2))[:, :2].tolist()
    return tag("g", [tag("circle", cx=x, cy=y, r=radius) for x, y in places], fill=colour)
