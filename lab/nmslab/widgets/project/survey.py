"""A whole image, surveyed in overlapping tiles."""

from typing import Any

import numpy as np
import traitlets

from nmslab.contracts.survey import MERGE_TILES, TILE_ORIGINS
from nmslab.definitions.inputs import Boxes, Floats, as_choice, as_count, as_cutoff
from nmslab.definitions.matching import matched_truth
from nmslab.definitions.suppression import score_filter
from nmslab.drawing.markup import BLUE, PINK
from nmslab.drawing.pictures import detection_marks, truth_marks
from nmslab.drawing.stage import ON_PHOTO, Mark
from nmslab.drawing.tiles import outlines, tile_boxes
from nmslab.fast.suppression import nms
from nmslab.forest import personal, survey, whole_image
from nmslab.forest.survey import OVERLAP, TILE, Detections, Origin
from nmslab.text.html import Markup, join, paragraphs, tag
from nmslab.widgets.base.controls import (
    columns,
    control_bar,
    figures,
    group,
    legend,
    switch,
    threshold_slider,
)
from nmslab.widgets.base.learner_code import Function, LearnerCode
from nmslab.widgets.base.panel import Checked
from nmslab.widgets.project.photo_map import PhotoMap

OVERLAPS = 0, 24, 48, 96
MERGES = {"none": "none", "nms": "NMS", "full": "drop cut boxes + NMS"}
PIPELINES = {name: name for name in ("healthy", "yours", "difference")}
SHADES = (ON_PHOTO[PINK], None), (ON_PHOTO[BLUE], "5 2")  # colour and dash
MOST_TILES = 48  # each is a pass of the network
WIDTH = 660

Shaded = dict[str, Boxes]  # boxes to point out, by what they have in common


def as_overlap(value: Any, name: str) -> int:
    """Check an overlap, and refuse one that would need too many tiles."""
    if as_count(value, name) > TILE * 2 // 3:
        raise ValueError(
            f"{name} is {value}, which needs too many tiles. The most is {TILE * 2 // 3}."
        )
    return int(value)


class Survey(PhotoMap):
    """`forest.whole_image()` in tiles. With `student`, it compares that learner's broken pipeline
    with the healthy one."""

    _fixed = "all"

    overlap = Checked(OVERLAP, as_overlap)
    merge = traitlets.Enum(list(MERGES), "full")
    score_threshold = Checked(0.5, as_cutoff)
    pipeline = traitlets.Enum(list(PIPELINES), "yours")

    def __init__(
        self,
        overlap: int = OVERLAP,
        merge: str = "full",
        score_threshold: float = 0.5,
        *,
        student: Any = None,
        tile_origins: Function | None = None,
        merge_tiles: Function | None = None,
    ) -> None:
        image = whole_image()
        self._size, self._student = survey.image_size(image), student
        super().__init__(
            [image.only([])],
            LearnerCode(tile_origins=tile_origins, merge_tiles=merge_tiles),
            overlap=overlap,
            merge=as_choice(merge, MERGES, "merge"),
            score_threshold=score_threshold,
        )

    def _draw(self) -> Markup:
        tiles = self._tiles()
        if self._student is None:
            overlaps = {overlap: str(overlap) for overlap in sorted({*OVERLAPS, self.overlap})}
            switches = [
                switch("Overlap", "overlap", overlaps, self.overlap),
                switch("Merge", "merge", MERGES, self.merge),
            ]
            found, cut = self._merged(tiles)
            shaded = {} if self.merge == "full" else {"cut by a seam": cut}
            body = self._results(tiles, found, shaded)
        else:
            switches = [switch("Pipeline", "pipeline", PIPELINES, self.pipeline)]
            body = self._comparison(tiles)
        slider = threshold_slider("score", self.score_threshold, 0.3, 0.9)
        return join(control_bar([slider], switches), body)

    def _draw_after_error(self) -> Markup:
        return Markup()  # there is no edit to undo

    def _comparison(self, tiles: list[Origin]) -> Markup:
        try:
            fault = personal.own_fault(self._student)
        except ValueError as error:
            return paragraphs("Your pipeline will appear here.", str(error))
        healthy, yours = (
            scene.only(score_filter(scene.scores, self.score_threshold))
            for scene in (survey.run(), personal.broken_survey(fault))
        )
        if self.pipeline != "difference":
            shown = yours if self.pipeline == "yours" else healthy
            return self._results(tiles, (shown.boxes, shown.scores), {})
        taken, _ = matched_truth(yours.boxes, yours.scores, healthy.boxes)
        shaded = {
            "only in yours": yours.boxes[taken < 0],
            "only in the healthy one": np.delete(healthy.boxes, taken[taken >= 0], axis=0),
        }
        return self._picture({"boxes in both": int((taken >= 0).sum())}, [], tiles, shaded)

    def _results(self, tiles: list[Origin], found: Detections, shaded: Shaded) -> Markup:
        marks = self._marks(*found)
        states = [mark.state for mark in marks]
        values = {
            "tiles planned" if self._student is not None else "tiles": len(tiles),
            "trees counted": len(found[0]),
            "true positives": states.count("hit"),
            "false positives": states.count("false-alarm"),
            "false negatives": states.count("missed"),
        }
        return self._picture(values, marks, tiles, shaded)

    def _tiles(self) -> list[Origin]:
        args = self._size, TILE, self.overlap
        origins = np.reshape(self._code.result(TILE_ORIGINS, args), (-1, 2))
        if 0 < len(origins) <= MOST_TILES and ((origins >= 0) & (origins < self._size)).all():
            return origins.tolist()
        words = f"should give 1 to {MOST_TILES} origins inside this image, {self._code.instead}"
        self._code.note(TILE_ORIGINS.name, "error", words)
        return survey.tile_origins(*args)

    def _merged(self, tiles: list[Origin]) -> tuple[Detections, Boxes]:
        """The detections that reach the score threshold, and those of them that are cut."""
        found = survey.detect_tiles(tiles)
        kept = score_filter(found[1], self.score_threshold)  # the rest cannot suppress these
        boxes, scores, origins = (column[kept] for column in found)
        if self.merge == "full":
            merged, scores = self._code.result(
                MERGE_TILES, [boxes, scores, origins, self._size, TILE]
            )
            corners = np.sort(np.reshape(merged, (-1, 2, 2)), axis=1)  # they may be out of order
            return (corners.reshape(-1, 4).astype(float), np.array(scores, float)), np.zeros((0, 4))
        is_cut = survey.cut_by_seam(boxes, origins, self._size, TILE)
        boxes = survey.in_image(boxes, origins)
        kept = nms(boxes, scores) if self.merge == "nms" else np.arange(len(boxes))
        return (boxes[kept], scores[kept]), boxes[kept][is_cut[kept]]

    def _marks(self, boxes: Boxes, scores: Floats) -> list[Mark]:
        """The detections, best first, and the trees that none of them finds."""
        taken, order = matched_truth(boxes, scores, self.scene.gt_boxes)
        found, truth = detection_marks(boxes, scores), truth_marks(self.scene.gt_boxes)
        for mark, index in zip(found, taken, strict=True):
            mark.state, mark.weight = "hit" if index >= 0 else "false-alarm", 1
        for mark in truth:
            mark.state = "missed"
        return [found[index] for index in order] + [m for m in truth if m.index not in taken]

    def _picture(
        self, values: dict[str, int], marks: list[Mark], tiles: list[Origin], shaded: Shaded
    ) -> Markup:
        view = self._view(0, WIDTH, WIDTH)
        layers = [outlines(tile_boxes(tiles, TILE), view, fill="none", stroke="#ffffffb0")]
        key = []
        for (name, boxes), (colour, dash) in zip(shaded.items(), SHADES, strict=False):
            paint = {"fill": f"{colour}66", "stroke": colour, "stroke_dasharray": dash}
            layers.append(outlines(boxes, view, **paint, stroke_width=1.6))
            swatch = tag("rect", x=1, y=1, width=18, height=10, **paint)
            key.append(tag("span", tag("svg", swatch, width=20, height=12), name))
        side = [
            figures(values | {name: len(boxes) for name, boxes in shaded.items()}),
            legend(marks),
            group("legend", key, tag("span", "White lines are the edges of tiles.")),
        ]
        return columns([self._stage(0, marks, view, layers), self._credit()], side, data_map="")
