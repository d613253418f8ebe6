"""The contracts of the functions for reporting on a detector, and for surveying with it."""

from typing import Any

from nmslab.contracts import differences
from nmslab.contracts.arguments import (
    BOXES,
    FLAGS,
    FLOATS,
    POINTS,
    arrays,
)
from nmslab.contracts.comparing import are_numbers, first_difference, is_list
from nmslab.contracts.contract import Contract, Difference
from nmslab.definitions.calibration import calibration_error, score_bins
from nmslab.drawing.markup import coordinates
from nmslab.forest.survey import cut_by_seam, merge_tiles, tile_origins, tile_starts
from nmslab.text.numbers import count, number

FAR = 1e6  # no picture can show a coordinate beyond it


def _are_rows(value: Any, columns: int) -> bool:
    is_table = is_list(value) and are_numbers(value, (len(value), columns), finite=True)
    return is_table and all(abs(entry) < FAR for row in value for entry in row)


def _are_origins(value: Any, *_: Any) -> bool:
    return _are_rows(value, 2) and all(entry % 1 == 0 for row in value for entry in row)


def row_by_row(origins: Any) -> Any:
    """Sort the tiles' origins by row, as integers. An answer may use any order, and floats."""
    if not _are_origins(origins):
        return origins
    return [[x, y] for y, x in sorted((int(y), int(x)) for x, y in origins)]


def _in_origins(found: Difference) -> str:
    for x, y in (origin for origin in found.yours if origin not in found.expected):
        return f"Yours has a tile at ({x}, {y}), and the reference has none there."
    for x, y in (origin for origin in found.expected if origin not in found.yours):
        return f"Yours has no tile at ({x}, {y}), and the reference has one."
    return "Yours lists a tile more than once."


def _is_boxes_and_scores(value: Any, *_: Any) -> bool:
    has_boxes = is_list(value, 2) and _are_rows(value[0], 4)
    return has_boxes and are_numbers(value[1], (len(value[0]),), finite=True)


def _in_merged(found: Difference) -> str:
    yours, expected = (
        [[*box, score] for box, score in zip(*result, strict=True)]
        for result in (found.yours, found.expected)
    )
    if len(yours) != len(expected):
        kept = count(len(yours), "box", "boxes")
        return f"Yours keeps {kept}, and the reference keeps {len(expected)}."
    at = first_difference(expected, yours)
    given, wanted = (
        f"({coordinates(rows[at][:4])}) with score {number(float(rows[at][4]))}"
        for rows in (yours, expected)
    )
    return f"Where the reference has {wanted}, yours has {given}."


CALIBRATION_ERROR = Contract(
    name="calibration_error",
    reference=calibration_error,
    arguments=arrays(scores=FLOATS, tp=FLAGS),
    forbidden=[score_bins],
    returns="one number",
    has_form=lambda value, *_: are_numbers(value, (), finite=True),
    describe=differences.in_number,
)
TILE_ORIGINS = Contract(
    name="tile_origins",
    reference=tile_origins,
    forbidden=[tile_starts],
    normalise=row_by_row,
    returns="a list with one (x, y) for each tile, in whole numbers",
    has_form=_are_origins,
    describe=_in_origins,
)
MERGE_TILES = Contract(
    name="merge_tiles",
    reference=merge_tiles,
    arguments=arrays(boxes=BOXES, scores=FLOATS, origins=POINTS),
    forbidden=[cut_by_seam],
    returns="(boxes, scores): a row of four numbers and a score for each kept box",
    has_form=_is_boxes_and_scores,
    describe=_in_merged,
)
