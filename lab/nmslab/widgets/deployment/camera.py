"""The whole pipeline on the learner's own camera or photo.

Python gets a picture's pixels, finds the boxes, and does not keep the pixels. The shown picture
stays in the browser, under a name that camera.js gave it. So no trait and no output ever holds it.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import traitlets

from nmslab import faces
from nmslab.definitions.boxes import ranked
from nmslab.definitions.inputs import as_cutoff
from nmslab.definitions.suppression import score_filter
from nmslab.faces import model
from nmslab.faces.decoding import SIDE, Outputs
from nmslab.scenes import Scene
from nmslab.text.html import Markup, join, tag
from nmslab.text.numbers import count
from nmslab.widgets.base.controls import (
    button,
    caption,
    columns,
    control_bar,
    figures,
    group,
    legend,
    threshold_slider,
)
from nmslab.widgets.base.learner_code import Function, LearnerCode
from nmslab.widgets.base.panel import SCRIPT, Checked
from nmslab.widgets.chapter.analysis import Analysis
from nmslab.widgets.chapter.linked_views import SCORE_DROP, Layout, LinkedViews
from nmslab.widgets.chapter.nms_narration import NmsSettings
from nmslab.widgets.deployment import camera_controls
from nmslab.widgets.deployment.face_boxes import with_faces

CAMERA_SCRIPT = Path(__file__).with_name("camera.js").read_text(encoding="utf-8")
MOST_BOXES = 1000  # so many of the best boxes of a learner's own detector are taken
EMPTY = Scene.of(size=(640, 480), title="No picture yet")


class Camera(LinkedViews):
    """Raw and kept boxes on a webcam's frames or on a photo. A still one opens in the workbench."""

    _esm = f"{SCRIPT}{CAMERA_SCRIPT}export default {{ render: (it) => render(it, watchCamera) }};"

    score_threshold = Checked(0.5, as_cutoff)
    workbench = traitlets.Bool(False)
    _longest_sent = traitlets.Int(640).tag(sync=True)  # the longest side of what Python gets

    def __init__(
        self,
        detect: Function | None = None,
        *,
        nms_threshold: float = 0.3,
        score_threshold: float = 0.5,
        decode_offsets: Function | None = None,
        undo_letterbox: Function | None = None,
        nms: Function | None = None,
    ) -> None:
        if detect is not None and (decode_offsets or undo_letterbox):
            raise TypeError("Your own detect returns boxes, so there is nothing left to decode.")
        code = LearnerCode(
            detect=detect, decode_offsets=decode_offsets, undo_letterbox=undo_letterbox, nms=nms
        )
        self._privacy = self._problem = ""
        self._is_ready = detect is not None  # whether there is a detector to run
        super().__init__(
            [EMPTY],
            Layout(suppression=True, matching=True, curve=True, score_slider=True),
            code,
            method="hard",
            nms_threshold=nms_threshold,
            score_threshold=score_threshold,
        )
        if detect is None:  # the face network's input is small, and sending pixels is slow
            self._longest_sent = 2 * SIDE
        self._on_forget()

    def _on_page(self, address: str) -> None:
        """A new view has opened in the page. It does not have the pictures of earlier views."""
        self._privacy = camera_controls.privacy(address)
        self._on_forget()

    def _on_forget(self, value: None = None) -> None:
        if "detect" in self._code.functions:
            self._start_with("", EMPTY, None)
        else:
            self._start_with("", faces.photo("wide"), faces.outputs("wide"))

    def _on_picture(self, name: str, size: list[int], row_length: int, data: memoryview) -> None:
        width, height = size
        pixels = np.frombuffer(data, np.uint8).reshape(-1, row_length, 4)[..., :3].copy()
        scene = Scene.of(size=(width, height), title="Your picture")
        if "detect" in self._code.functions:
            self._start_with(name, scene, None)  # it is shown even if `detect` fails
            self._run_detect(pixels)
        else:
            self._start_with(name, scene, faces.predict(faces.letterbox(pixels)))

    def _on_problem(self, value: str) -> None:
        self._problem = camera_controls.problem(value)

    def _on_get_model(self, value: None = None) -> None:
        faces.get_model()

    def _on_workbench(self, value: bool) -> None:
        self.workbench, self._selected, self._problem = value, None, ""

    def _start_with(self, name: str, scene: Scene, outputs: Outputs | None) -> None:
        if scene.size != self.scene.size:
            self._zooms.clear()
        self._picture, self._outputs = name, outputs
        self._scenes = self._original = (scene,)
        self._history, self._bounds, self._selected, self._gesture = [], {}, None, ""
        self.workbench, self._problem = False, ""

    def _run_detect(self, pixels: Any) -> None:
        self._code.catch_up()
        try:
            result = self._code.functions["detect"](pixels)
            if not isinstance(result, tuple | list):
                raise TypeError(f"it returned a {type(result).__name__}, not (boxes, scores)")
            if len(result) != 2:
                raise TypeError(f"it returned {count(len(result), 'thing')}, not (boxes, scores)")
            found = Scene.of(*result, size=self.scene.size, title=self.scene.title)
        except Exception as error:
            self._problem = f"Your detect gave no boxes. {type(error).__name__}: {error}"
            return
        if len(found.boxes) and found.boxes.max() <= 2 < max(pixels.shape[:2]):
            self._problem = "Your boxes seem to run from 0 to 1. Return them in pixels."
        best = ranked(found.boxes, found.scores)[:MOST_BOXES]
        self._scenes = self._original = (found.only(best),)

    def _decode(self, outputs: Outputs) -> None:
        """Decode the boxes with the learner's current functions. The ground truth stays."""
        found = with_faces(self._original[0], outputs, self._code)
        if not np.array_equal(found.boxes, self._original[0].boxes):
            drawn = replace(found, gt_boxes=self.scene.gt_boxes, gt_classes=self.scene.gt_classes)
            self._original, self._history, self._bounds = (found,), [], {}
            self._scenes = (drawn,) if len(drawn.gt_boxes) else self._original

    def _photo_of(self, image: int) -> str | None:
        return f"#photo-{self._picture}" if self._picture else super()._photo_of(image)

    def _score_range(self) -> tuple[float, float, float]:
        return (faces.LOWEST_SCORE, 1, 0.01) if self._outputs else super()._score_range()

    def _draw(self) -> Markup:
        if self._outputs:
            self._decode(self._outputs)
        if not self.workbench:
            self._addable, self._fixed = (), "all"
            return self._draw_boxes()
        self._addable, self._fixed = ("truth",), "box"
        back = button("‹ Back to the camera", "workbench", False)
        advice = "Drag on the picture to draw a ground-truth box around each object."
        return join(group("camera", back, tag("span", self._problem or advice)), super()._draw())

    def _draw_boxes(self) -> Markup:
        self._is_ready = self._is_ready or model.is_here()
        scene = self.scene.only(score_filter(self.scene.scores, self.score_threshold))
        settings = NmsSettings("hard", self.nms_threshold, False, SCORE_DROP)
        analysis = Analysis({0: scene}, settings, self._code, {})
        marks = analysis.best_first(0)
        sliders = [
            threshold_slider("nms", self.nms_threshold),
            threshold_slider("score", self.score_threshold, *self._score_range()),
        ]
        credits = [scene.credit, model.CREDIT if self._outputs else ""]
        picture = [self._stage(0, marks, self._view(0)), *map(caption, credits), legend(marks)]
        side = [
            figures({"boxes in": len(marks), "kept": len(analysis.nms[0].kept)}),
            camera_controls.buttons(self._is_ready and bool(self._privacy), bool(self._picture)),
            tag("p", self._privacy, class_="nms-privacy"),
            not self._is_ready and camera_controls.how_to_get_the_model(),
            self._problem and group("note", self._problem, data_level="error", role="alert"),
        ]
        return join(control_bar(sliders), columns(picture, side))
