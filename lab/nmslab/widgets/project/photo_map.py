"""A tile's photo, under layers that the pointer cannot move."""

from typing import Any

from nmslab.definitions.inputs import Floats
from nmslab.drawing.markup import GOLD
from nmslab.drawing.points import frames, heat
from nmslab.drawing.stage import ON_PHOTO
from nmslab.drawing.view import View
from nmslab.forest import STRIDE
from nmslab.text.html import Markup, join, tag
from nmslab.widgets.base.scene_editor import SceneEditor


class PhotoMap(SceneEditor):
    """Its scenes are tiles. They can be looked at, and not edited."""

    _keys = ""

    def _on_next(self, image: int, value: int) -> None:
        """Do nothing: there is no box to pick."""

    def _on_nudge(self, by: list[int], resize: bool) -> None:
        """Do nothing: there is no box to move."""

    def _on_delete(self, value: None = None) -> None:
        """Do nothing: there is no box to delete."""

    def _photo_under(self, view: View, *layers: Any) -> Markup:
        return self._stage(self.image, [], view, [join(*layers)])

    def _heat(self, scores: Floats, view: View) -> Markup:
        """A heat map of the scores, which come row by row, one for each point."""
        columns = -(-int(view.bounds[2]) // STRIDE)
        rows = scores.reshape(-1, columns)
        return heat(rows, view.frame((0, 0, columns * STRIDE, len(rows) * STRIDE)))

    def _credit(self) -> Markup:
        return tag("small", self.scene.credit, class_="nms-caption")

    def _trees(self, view: View) -> Markup:
        return frames(self.scene.gt_boxes, view, ON_PHOTO[GOLD], stroke_width=1.2)
