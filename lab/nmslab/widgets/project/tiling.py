"""The two steps of a survey, each on a plain image. The checks open their cases in these."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from nmslab.contracts.survey import MERGE_TILES, TILE_ORIGINS
from nmslab.definitions.inputs import as_boxes, as_count, as_scores, as_threshold
from nmslab.drawing.tiles import merging, tile_boxes, tiling
from nmslab.forest import survey
from nmslab.text.html import Markup, join
from nmslab.training.anchors import as_pairs
from nmslab.widgets.base.controls import (
    columns,
    control_bar,
    figures,
    group,
    slider,
    threshold_slider,
)
from nmslab.widgets.base.learner_code import Function, LearnerCode
from nmslab.widgets.base.panel import Checked, Panel


class Tiling(Panel):
    """Where the tiles of an image lie, and how much work they are."""

    overlap = Checked(0, as_count)

    def __init__(
        self, size: Sequence[int], tile: int, overlap: int, *, tile_origins: Function | None = None
    ) -> None:
        survey.tile_origins(size, tile, overlap)  # only to check the arguments
        self._size, self._tile = tuple(size), tile
        super().__init__(LearnerCode(tile_origins=tile_origins), overlap=overlap)

    def _draw(self) -> Markup:
        (width, height), tile = self._size, self._tile
        origins = self._code.result(TILE_ORIGINS, [self._size, tile, self.overlap])
        work = len(origins) * min(tile, width) * min(tile, height) / (width * height)
        span = 0, max(tile * 3 // 4, 1), max(tile // 50, 1)
        overlap = slider(
            "Overlap", "overlap", self.overlap, span, meaning="in pixels", used=tile > 1
        )
        return join(
            control_bar([overlap]),
            columns(
                group("curve", tiling(self._size, tile, origins, 440)),
                figures({"tiles": len(origins), "times the work of one pass": f"{work:.1f}"}),
            ),
        )


class Merging(Panel):
    """What is left of the tiles' boxes after `merge_tiles`."""

    nms_threshold = Checked(0.5, as_threshold)

    def __init__(
        self,
        boxes: ArrayLike,
        scores: ArrayLike,
        origins: ArrayLike,
        size: Sequence[int],
        tile: int,
        iou_threshold: float = 0.5,
        *,
        merge_tiles: Function | None = None,
    ) -> None:
        survey.merge_tiles(boxes, scores, origins, size, tile)  # only to check the arguments
        self._args = as_boxes(boxes), as_scores(scores), as_pairs(origins, "origins"), size, tile
        super().__init__(LearnerCode(merge_tiles=merge_tiles), nms_threshold=iou_threshold)

    def _draw(self) -> Markup:
        boxes, _, origins, size, tile = self._args
        result = self._code.result(MERGE_TILES, [*self._args, self.nms_threshold])
        given = survey.in_image(boxes, origins)
        return join(
            control_bar([threshold_slider("nms", self.nms_threshold, 0.05, 1, 0.05)]),
            columns(
                group("curve", merging(size, tile_boxes(origins, tile), given, result, 440)),
                figures({"boxes in": len(boxes), "kept": len(result[1])}),
            ),
        )
