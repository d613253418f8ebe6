"""Each learner's own costs and own broken survey, picked by their name or number.

Marks depend on these, so any change to a draw or a fault here changes the marks of old work.
"""

from functools import cache
from itertools import permutations
from typing import Any

import numpy as np

from nmslab.forest import survey
from nmslab.forest.network import detect
from nmslab.forest.photos import whole_image, with_detections
from nmslab.forest.survey import OVERLAP, TILE, Detections, Origin
from nmslab.scenes import Scene
from nmslab.scenes.personal import StableRandom, identity

COSTS = list(permutations(range(1, 10), 2))  # of a false negative, and of a false positive
FAULTS = (
    "no overlap",
    "last tiles",
    "colours",
    "half size",
    "swapped",
    "cut boxes",
    "border",
    "no nms",
)


def own_costs(student: Any) -> tuple[int, int]:
    """What a false negative and a false positive cost this learner's customer."""
    return StableRandom(f"survey costs {identity(student)}").pick(COSTS)


def own_fault(student: Any) -> str:
    """Which of the `FAULTS` this learner's pipeline has."""
    return StableRandom(f"survey fault {identity(student)}").pick(FAULTS)


@cache
def broken_survey(fault: str) -> Scene:
    """`survey.run()`, with one of the `FAULTS`."""
    image = whole_image()
    size = survey.image_size(image)
    tiles = survey.tile_origins(size, TILE, 0 if fault == "no overlap" else OVERLAP)
    if fault == "last tiles":
        tiles = [(x, y) for x, y in tiles if x + TILE < size[0] and y + TILE < size[1]]
    if fault in ("colours", "half size"):
        boxes, scores, origins = survey.stacked([(*_misread(fault, at), at) for at in tiles])
    else:
        boxes, scores, origins = survey.detect_tiles(tiles)

    cut = survey.cut_by_seam(boxes, origins, size, TILE)
    if fault == "border":  # as if the image went on in every direction
        cut = survey.cut_by_seam(boxes, origins + 1, (np.inf, np.inf), TILE)
    kept = ~cut | (fault == "cut boxes")
    boxes = survey.in_image(boxes, origins[:, ::-1] if fault == "swapped" else origins)
    found = boxes[kept], scores[kept]
    return with_detections(image, *found if fault == "no nms" else survey.suppressed(*found))


def _misread(fault: str, origin: Origin) -> Detections:
    pixels = survey.tile_pixels(*origin)
    if fault == "colours":
        return survey.suppressed(*detect(pixels[..., ::-1]))
    boxes, scores = detect(pixels[::2, ::2])
    return survey.suppressed(2 * boxes, scores)
