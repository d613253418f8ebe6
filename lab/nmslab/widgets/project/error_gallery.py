"""Close-ups of a detector's errors, on their photos."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import traitlets

from nmslab.definitions.boxes import area, iou
from nmslab.definitions.inputs import Boxes, as_choice, as_cutoff
from nmslab.definitions.matching import matched_truth
from nmslab.definitions.suppression import score_filter
from nmslab.drawing.markup import picture
from nmslab.drawing.stage import LOOKS, ON_PHOTO, Mark, photo_address
from nmslab.drawing.tiles import outlines
from nmslab.drawing.view import View, fit
from nmslab.scenes import Scene
from nmslab.text.html import Markup, join, tag
from nmslab.widgets.base.controls import (
    button,
    caption,
    control_bar,
    figures,
    group,
    legend,
    switch,
    threshold_slider,
)
from nmslab.widgets.base.panel import Checked, Panel
from nmslab.widgets.chapter.linked_views import as_scenes

KINDS = {kind: kind for kind in ("false positives", "false negatives")}
PER_PAGE, SIDE = 8, 200  # close-ups, and the pixels across each
ROOM = 2.2  # a close-up is this many times as wide as its box
COLUMNS = "repeat(auto-fill,minmax(max(130px,22%),1fr))"  # four, where there is room
GRID = f"margin-top:8px;display:grid;grid-template-columns:{COLUMNS};gap:8px"


class Error(NamedTuple):
    """A false positive or a false negative."""

    rank: float  # the highest is shown first
    image: int
    box: Boxes
    state: str
    caption: str


class Gallery(Panel):
    """Pages of close-ups, each of one box on its photo."""

    page = traitlets.CInt(0, min=0)

    _photos = traitlets.Dict().tag(sync=True)
    _scenes: list[Scene]

    def _on_turn(self, value: int) -> None:
        self.page = value

    def _pages(self, items: int) -> tuple[int, int, Markup]:
        """The page on show, the number of pages, and the buttons that turn them."""
        last = max(items - 1, 0) // PER_PAGE
        page = min(self.page, last)
        buttons = group(
            "tools",
            button("‹ Back", "turn", page - 1, page > 0),
            tag("small", f"Page {page + 1} of {last + 1}"),
            button("Next ›", "turn", page + 1, page < last),
        )
        return page, last + 1, buttons

    def _credits(self) -> Markup:
        return join([*map(caption, dict.fromkeys(one.credit for one in self._scenes))])

    def _around(self, image: int, box: Boxes) -> tuple[View, list[Markup]]:
        """The view of a close-up, and its first layer: the photo, if there is one."""
        scene = self._scenes[image]
        view = View.of(_square_around(box, scene), SIDE, SIDE, margin=0)
        if not scene.jpeg:
            return view, []
        if str(image) not in self._photos:
            self._photos = self._photos | {str(image): photo_address(scene.jpeg)}
        return view, [tag("image", href=f"#photo-{image}", **view.frame(fit([], scene.size)))]


class ErrorGallery(Gallery):
    """The false positives from the most confident down, or the false negatives from the largest
    down. Give it scenes after NMS."""

    score_threshold = Checked(0.5, as_cutoff)
    kind = traitlets.Enum(list(KINDS), "false positives")
    boxes = traitlets.Bool(True)

    def __init__(
        self,
        scenes: Scene | Sequence[Scene],
        kind: str = "false positives",
        score_threshold: float = 0.5,
        *,
        boxes: bool = True,
    ) -> None:
        self._scenes = as_scenes(scenes)
        if any(len({*one.classes.tolist(), *one.gt_classes.tolist()}) > 1 for one in self._scenes):
            raise ValueError("ErrorGallery shows one class. For several, use ErrorCosts.")
        # A box is matched before all those with lower scores, so one matching serves every
        # threshold.
        self._taken = [matched_truth(s.boxes, s.scores, s.gt_boxes)[0] for s in self._scenes]
        kind = as_choice(kind, KINDS, "kind")
        super().__init__(kind=kind, score_threshold=score_threshold, boxes=boxes)

    def _on_set(self, name: str, value: object) -> None:
        super()._on_set(name, value)
        if name == "kind":
            self.page = 0

    def _draw(self) -> Markup:
        images = range(len(self._scenes))
        errors = {
            kind: [error for image in images for error in find(image)]
            for kind, find in zip(
                KINDS, (self._false_positives, self._false_negatives), strict=True
            )
        }
        ranked = sorted(errors[self.kind], key=lambda error: -error.rank)
        page, _, pages = self._pages(len(ranked))
        shown = list(enumerate(ranked, start=1))[page * PER_PAGE :][:PER_PAGE]
        switches = [
            switch("Errors", "kind", KINDS, self.kind),
            switch("Boxes", "boxes", {False: "hide", True: "show"}, self.boxes),
        ]
        states = "hit", "false-alarm", "truth", *{error.state for _, error in shown}
        return join(
            control_bar([threshold_slider("score", self.score_threshold)], switches),
            figures({kind: len(found) for kind, found in errors.items()}, data_small=""),
            tag("div", [self._close_up(*one) for one in shown], style=GRID),
            self.boxes and legend([Mark((), 0, "", state) for state in states]),
            pages,
            self._credits(),
        )

    def _false_positives(self, image: int) -> list[Error]:
        scene, errors = self._scenes[image], []
        for index in score_filter(scene.scores, self.score_threshold):
            if self._taken[image][index] < 0:
                box, score = scene.boxes[index], scene.scores[index]
                words = f"score {score:.2f}, best IoU {iou(box, scene.gt_boxes).max(initial=0):.2f}"
                errors.append(Error(score, image, box, "false-alarm", words))
        return errors

    def _false_negatives(self, image: int) -> list[Error]:
        scene, errors = self._scenes[image], []
        for index, box in enumerate(scene.gt_boxes):
            scores = scene.scores[self._taken[image] == index]
            if not len(score_filter(scores, self.score_threshold)):
                words = f"found at score {scores[0]:.2f}" if len(scores) else "no box matches it"
                errors.append(Error(float(area(box)), image, box, "missed", words))
        return errors

    def _close_up(self, place: int, error: Error) -> Markup:
        scene = self._scenes[error.image]
        view, layers = self._around(error.image, error.box)
        if self.boxes:
            kept = score_filter(scene.scores, self.score_threshold)
            kept = kept[iou(error.box, scene.boxes[kept]) > 0]  # the others would only distract
            is_tp = self._taken[error.image][kept] >= 0
            layers += [
                outlined(scene.gt_boxes, "truth", 1.3, view, scene),
                outlined(scene.boxes[kept][is_tp], "hit", 1.3, view, scene),
                outlined(scene.boxes[kept][~is_tp], "false-alarm", 1.6, view, scene),
                outlines(error.box[None], view, fill="none", stroke="#000a", stroke_width=5),
                outlined(error.box[None], error.state, 3, view, scene),
            ]
        else:  # only its corners, to say where to look
            layers.append(_corners(error.box, view))
        words = f" {error.caption}" if self.boxes else ""
        return tag(
            "div",
            group(
                "curve",
                picture(SIDE, SIDE, f"Error {place}, in {scene.title or 'a scene'}", layers),
            ),
            tag("small", tag("b", f"{place}."), words, class_="nms-caption"),
            data_error=place,
        )


def _square_around(box: Boxes, scene: Scene) -> tuple[float, float, float, float]:
    """The square of a close-up. The box is in its middle, unless it is near the image's edge."""
    side = ROOM * float((box[2:] - box[:2]).max()) or 1
    corner = (box[:2] + box[2:] - side) / 2
    if scene.size:
        corner = np.clip(corner, 0, np.maximum(np.subtract(scene.size, side), 0))
    return corner[0], corner[1], corner[0] + side, corner[1] + side


def outlined(boxes: Boxes, state: str, width: float, view: View, scene: Scene) -> Markup:
    """Outlines in the style of a state, for those of the boxes that are in view."""
    look, near = LOOKS[state], boxes[iou(np.array(view.bounds), boxes) > 0]
    colour = ON_PHOTO[look.colour] if scene.jpeg else look.colour
    paint = {"stroke": colour, "stroke_width": width, "stroke_dasharray": look.dash}
    return outlines(near, view, fill="none", **paint)


def _corners(box: Boxes, view: View) -> Markup:
    left, top, right, bottom = view.place(box)
    dots = [tag("circle", cx=x, cy=y, r=3) for x in (left, right) for y in (top, bottom)]
    return tag("g", dots, fill="#fff", stroke="#000")
