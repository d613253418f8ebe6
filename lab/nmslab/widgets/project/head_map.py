"""What a trained head predicts on a validation tile."""

from collections.abc import Mapping
from typing import Any

import traitlets

from nmslab import forest
from nmslab.definitions.inputs import Flags
from nmslab.definitions.matching import match_detections
from nmslab.drawing.markup import GREEN, RED
from nmslab.drawing.points import frames, heat_key
from nmslab.drawing.stage import ON_PHOTO
from nmslab.drawing.view import View
from nmslab.fast.suppression import nms
from nmslab.forest import head
from nmslab.forest.second_head import SecondHead
from nmslab.text.html import Markup, join, tag
from nmslab.widgets.base.controls import columns, figures, group, menu, switch
from nmslab.widgets.base.learner_code import LearnerCode
from nmslab.widgets.project.photo_map import PhotoMap

SHOWN = {"labels": "Labels", "scores": "Scores", "raw": "Boxes", "kept": "After NMS"}
FIRST_TILE = 4  # this validation tile has both single trees and a dense group


class HeadMap(PhotoMap):
    """A head's labels, scores or best boxes, beside its AP. A subclass trains the head."""

    show = traitlets.Enum(list(SHOWN), "scores")

    def __init__(self, code: LearnerCode, **settings: Any) -> None:
        tiles = [tile.only([]) for tile in forest.tiles("validation")]
        super().__init__(tiles, code, image=FIRST_TILE, **settings)

    def _controls(self) -> Markup:
        raise NotImplementedError

    def _positive(self) -> Flags:
        """For each point of the tile on show, whether training would call it positive."""
        raise NotImplementedError

    def _page(
        self,
        now: head.Head | SecondHead,
        aps: tuple[float, float],
        more: Mapping[str, float],
        below: Any,
    ) -> Markup:
        """The whole frame. The numbers in `more` follow the APs, and `below` is under them."""
        view = self._view(self.image)
        layer, key = self._layer(now, view)
        scene = [self._photo_under(view, layer), group("legend", key), self._credit()]
        numbers = {"AP without NMS": aps[0], "AP with NMS": aps[1], **more}
        shown = figures({name: f"{number:.2f}" for name, number in numbers.items()})
        about = (
            f"AP is measured on all {len(self._scenes)} validation tiles. Yellow: the ground truth."
        )
        return join(self._controls(), columns(scene, [shown, tag("small", about), below]))

    def _draw_after_error(self) -> Markup:
        return self._controls()

    def _view_switches(self) -> list[Markup]:
        tiles = {image: scene.title for image, scene in enumerate(self._scenes)}
        return [
            switch("Show", "show", SHOWN, self.show),
            menu("Tile", tiles, self.image, data_set="image"),
        ]

    def _layer(self, now: head.Head | SecondHead, view: View) -> tuple[Any, Any]:
        """What lies over the photo, and its key."""
        tile, trees = self.scene, self._trees(view)
        if self.show == "scores":
            return [self._heat(now.scores(tile), view), trees], heat_key()
        if self.show == "labels":
            positive = self._positive()
            key = f"White: the {positive.sum()} positive points."
            return [self._heat(positive.astype(float), view), trees], key
        found, count = now.detect(tile), len(tile.gt_boxes)
        words = f"The {count} best boxes, as there are {count} trees."
        if self.show == "kept":
            kept = nms(found.boxes, found.scores)
            words = f"NMS removed {count - (kept < count).sum()} of the {count} best boxes."
            found = found.only(kept)
        best = found.boxes[:count]
        tp, _ = match_detections(best, found.scores[:count], tile.gt_boxes)
        boxes = [
            trees,
            frames(best[tp], view, ON_PHOTO[GREEN], data_true_positives=""),
            frames(best[~tp], view, ON_PHOTO[RED], stroke_dasharray="5 3"),
        ]
        return boxes, [
            tag("span", words),
            tag("b", f"true positives (green) {tp.sum()}"),
            tag("span", f"false positives (red, dashed) {(~tp).sum()}"),
        ]
