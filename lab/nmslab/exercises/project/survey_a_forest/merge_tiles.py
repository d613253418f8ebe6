"""`merge_tiles`: from the boxes of many tiles to one box for each tree."""

from collections.abc import Iterator
from itertools import combinations, pairwise
from random import Random
from typing import Any

import numpy as np

from nmslab.check.cases import Case, Cases, moving
from nmslab.check.experiments import Lists, in_groups
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.rules import Rule
from nmslab.check.shrink import without_a_row
from nmslab.contracts.comparing import same
from nmslab.contracts.survey import MERGE_TILES
from nmslab.drawing.markup import coordinates
from nmslab.drawing.tiles import merging, tile_boxes
from nmslab.exercises.shared import scenes
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY, IGNORES_THRESHOLD
from nmslab.exercises.shared.rules import Facts, differs
from nmslab.exercises.shared.scenes import Box
from nmslab.exercises.shared.simplifying import rounder_scores
from nmslab.forest.survey import MARGIN, tile_origins
from nmslab.text.numbers import number

ROWS = "boxes", "scores", "origins"
Pair = list[int]
Merged = list[list[Any]]  # the boxes, and their scores


def found(*rows: tuple[Box, Pair], size: tuple[int, int] = (32, 20), tau: float = 0.5) -> Case:
    """A case of boxes with their origins, in tiles of side 20. The last has the highest score."""
    return {
        "boxes": [box for box, _ in rows],
        "scores": [(10 - len(rows) + place) / 10 for place in range(len(rows))],
        "origins": [origin for _, origin in rows],
        "size": list(size),
        "tile": 20,
        "iou_threshold": tau,
    }


def _random(rng: Random, size: int, ties: bool) -> Case:
    """A random case: trees, with a box from each tile that they reach."""
    tile = rng.choice([20, 30, 40])
    sides = [tile + rng.randint(3, 25) for _ in "xy"]
    tiles = tile_origins(sides, tile, tile // 2)
    boxes: list[Box] = []
    origins = []
    while len(boxes) < size:
        x, y = (rng.randint(-3, side - 8) for side in sides)
        tree = x, y, x + rng.randint(7, 12), y + rng.randint(7, 12)
        for origin in rng.sample(tiles, min(len(tiles), 4)):
            moved = (edge - origin[at % 2] + rng.randint(-1, 1) for at, edge in enumerate(tree))
            box: Box = [min(max(edge, 0), tile) for edge in moved]
            if scenes.size(box) and (ties or not _on_margin(box, tile)):
                boxes.append(box)
                origins.append(list(origin))
    return {
        "boxes": boxes[:size],
        "scores": scenes.random_scores(rng, size, ties=False),
        "origins": origins[:size],
        "size": sides,
        "tile": tile,
        "iou_threshold": scenes.random_threshold(rng, ties=False),
    }


def _on_margin(box: Box, tile: int) -> bool:
    return MARGIN in (box[0], box[1], tile - box[2], tile - box[3])


def _in_image(case: Case) -> list[Box]:
    return [_shifted(frozenset(), *row) for row in zip(case["boxes"], case["origins"], strict=True)]


def _fair(case: Case) -> bool:
    gaps = np.abs(scenes.pair_overlaps(_in_image(case)) - case["iou_threshold"])
    return bool((gaps > scenes.MARGIN).all())


def _are_duplicates(case: Case, a: int, b: int) -> bool:
    boxes = _in_image(case)
    rows = [(case["boxes"][row], case["origins"][row]) for row in (a, b)]
    is_cut = any(_is_cut(frozenset(), *row, case["size"], case["tile"]) for row in rows)
    return not is_cut and scenes.overlap(boxes[a], boxes[b]) >= case["iou_threshold"]


def _edge_cases(case: Case) -> int:
    return int(not case["boxes"] or any(_on_margin(box, case["tile"]) for box in case["boxes"]))


def _smaller(case: Case) -> Iterator[Case]:
    yield from without_a_row(case, *ROWS)
    yield case | {"scores": rounder_scores(case["scores"])}
    yield case | {"iou_threshold": 0.5}


def _shifted(flaws: Flaws, box: Box, origin: Pair) -> Box:
    x, y = origin
    shifts = {
        "not_shifted": (0, 0, 0, 0),
        "subtracted": (-x, -y, -x, -y),
        "swapped": (y, x, y, x),
        "repeated": (x, x, y, y),
        "one_corner": (x, y, 0, 0),
    }
    shift = next((shifts[flaw] for flaw in shifts if flaw in flaws), (x, y, x, y))
    return [float(edge + by) for edge, by in zip(box, shift, strict=True)]


def _is_cut(flaws: Flaws, box: Box, origin: Pair, size: Pair, tile: int) -> bool:
    size = size[::-1] if "sides_swapped" in flaws else size
    gaps = [box[0], box[1], tile - box[2], tile - box[3]]
    seams = [origin[0] > 0, origin[1] > 0, origin[0] + tile < size[0], origin[1] + tile < size[1]]
    some = {"only_starts": (0, 1), "only_ends": (2, 3), "only_x": (0, 2), "keeps_cut": ()}
    sides = next((some[flaw] for flaw in some if flaw in flaws), range(4))
    return any((seams[side] or "border" in flaws) and _is_near(flaws, gaps[side]) for side in sides)


def _is_near(flaws: Flaws, gap: float) -> bool:
    return (
        gap <= 0 if "no_margin" in flaws else gap < MARGIN or "at_margin" in flaws and gap == MARGIN
    )


def imitate(
    flaws: Flaws,
    boxes: list[Box],
    scores: list[float],
    origins: list[Pair],
    size: Pair,
    tile: int,
    tau: float,
) -> Merged:
    """`merge_tiles`, with flaws."""
    if not boxes and "crashes_on_empty" in flaws:
        raise IndexError
    moved = [_shifted(flaws, *row) for row in zip(boxes, origins, strict=True)]
    whole = [i for i, box in enumerate(boxes) if not _is_cut(flaws, box, origins[i], size, tile)]
    rivals = range(len(boxes)) if "nms_first" in flaws else whole
    compared = boxes if "nms_in_tiles" in flaws else moved
    if any(compared[i][0] > compared[i][2] or compared[i][1] > compared[i][3] for i in rivals):
        raise ValueError  # as `nmslab.nms` does
    kept: list[int] = []
    for index in sorted(rivals, key=lambda index: -scores[index]):
        overlaps = (scenes.overlap(compared[index], compared[best]) for best in kept)
        if "no_nms" in flaws or not any(scenes.reaches(flaws, one, tau) for one in overlaps):
            kept.append(index)
    kept = [index for index in (sorted(kept) if "unranked" in flaws else kept) if index in whole]
    places = [whole.index(index) for index in kept] if "unfiltered_scores" in flaws else kept
    return [[moved[index] for index in kept], [scores[place] for place in places]]


def _sources(result: Merged, scores: list[float]) -> list[int | None]:
    """The input that each result comes from. No two inputs have the same score."""
    return [
        next((i for i, s in enumerate(scores) if not differs(s, own)), None) for own in result[1]
    ]


def _new_scores(result: Merged, boxes: list[Box], scores: list[float], *_: Any) -> Facts:
    for score, source in zip(result[1], _sources(result, scores), strict=True):
        if source is None:
            yield f"No box came in with the score {number(float(score))}."


def _places(
    result: Merged, boxes: list[Box], scores: list[float], origins: list[Pair]
) -> Iterator[tuple[Box, float, Box]]:
    """Each box of the result with its score, and where the box of that score really lies."""
    for box, source in zip(result[0], _sources(result, scores), strict=True):
        if source is not None:
            yield box, scores[source], _shifted(frozenset(), boxes[source], origins[source])


def _misplaced(
    result: Merged, boxes: list[Box], scores: Any, origins: list[Pair], *_: Any
) -> Facts:
    in_image = [_shifted(frozenset(), *row) for row in zip(boxes, origins, strict=True)]
    for box, score, right in _places(result, boxes, scores, origins):
        if not any(same(place, box) for place in in_image):
            yield (
                f"The box with score {score:g} lies at ({coordinates(right)}) in the "
                f"image, and yours is at ({coordinates(box)})."
            )


def _mispaired(result: Merged, *case: Any) -> Facts:
    for box, score, right in _places(result, *case[:3]):
        if not same(right, box):
            yield (
                f"You give ({coordinates(box)}) the score {score:g}, "
                f"which belongs to ({coordinates(right)})."
            )


def _cut(
    result: Merged, boxes: list[Box], scores: list[float], origins: list[Pair], *others: Any
) -> Facts:
    for source in _sources(result, scores):
        if source is not None and _is_cut(frozenset(), boxes[source], origins[source], *others[:2]):
            yield f"The box with score {scores[source]:g} is less than {MARGIN} from a seam."


def _duplicates(result: Merged, *case: Any) -> Facts:
    for (a, first), (b, second) in combinations(zip(*result, strict=True), 2):
        if (overlap := scenes.overlap(a, b)) >= case[-1]:
            yield f"Those of score {first:g} and {second:g} have an IoU of {number(overlap)}."


def _lost(result: Merged, *case: Any) -> Facts:
    for score in imitate(frozenset(), *case)[1]:
        if all(differs(score, own) for own in result[1]):
            yield f"The box with score {score:g} is not cut, and no better whole box suppresses it."


def _unranked(result: Merged, *_: Any) -> Facts:
    rising = ((early, late) for early, late in pairwise(result[1]) if early < late)
    return (f"The score {early:g} comes before {late:g}." for early, late in rising)


def narrate(case: Case) -> str:
    """The image, and what each tile has found."""
    rows = zip(case["boxes"], case["scores"], case["origins"], strict=True)
    boxes = "".join(
        f" The tile at ({coordinates(origin)}) finds ({coordinates(box)}) with score {score:g}."
        for box, score, origin in rows
    )
    start = (
        "The image is {size[0]} by {size[1]}, a tile's side is {tile}, and τ is {iou_threshold}."
    )
    return start.format(**case) + (boxes or " No tile finds anything.")


def draw(case: Case, result: Any) -> str:
    """The result over the tiles."""
    tiles = tile_boxes(case["origins"], case["tile"])
    return merging(case["size"], tiles, np.reshape(_in_image(case), (-1, 4)), result)


LEFT, RIGHT, BELOW, TALL = [0, 0], [12, 0], [0, 12], (20, 32)

EXERCISE = Function(
    contract=MERGE_TILES,
    points=4,
    cases=Cases(
        example=found(([4, 4, 10, 10], LEFT), ([5, 5, 15, 15], RIGHT), ([16, 6, 20, 14], LEFT)),
        designed=[
            found(),
            found(([5, 5, 9, 9], RIGHT)),
            found(([5, 5, 9, 9], BELOW), size=TALL),
            # At a seam, on each side, and then just clear of one.
            found(([15, 5, 20, 9], LEFT)),
            found(([15, 5, 19, 9], LEFT)),
            found(([1, 5, 5, 9], RIGHT)),
            found(([5, 15, 9, 19], LEFT), size=TALL),
            found(([5, 1, 9, 5], BELOW), size=TALL),
            found(([0, 10.5, 5.5, 16.5], [1, 0]), size=(21, 20)),
            found(([2.5, 5, 17.5, 9], [6, 0])),
            found(([2, 5, 6, 9], RIGHT)),
            found(([14, 5, 18, 9], LEFT)),
            found(([10.5, 0, 16.5, 5.5], [0, 1]), size=(20, 21)),
            found(([5, 2.5, 9, 17.5], [0, 6]), size=TALL),
            found(([5, 2, 9, 6], BELOW), size=TALL),
            found(([5, 14, 9, 18], LEFT), size=TALL),
            # At the image's border.
            found(([0, 0, 5, 5], LEFT)),
            found(([15, 15, 20, 20], RIGHT)),
            # Duplicates, neighbours, and a cut box that outscores the whole one.
            found(([3, 5, 5, 9], RIGHT), ([15, 5, 17, 10], LEFT)),
            found(([5, 5, 9, 9], LEFT), ([5, 5, 9, 9], RIGHT)),
            found(([5, 5, 10, 10], LEFT), ([5, 5, 10, 8], LEFT)),
            found(([5, 5, 10, 10], LEFT), ([5, 5, 10, 7], LEFT)),
            found(([5, 5, 10, 10], LEFT), ([5, 5, 10, 7], LEFT), tau=0.3),
            found(([3, 5, 10, 9], RIGHT), ([15, 5, 20, 9], LEFT)),
        ],
        random=_random,
        fair=_fair,
        edge_cases=_edge_cases,
        smaller=_smaller,
        moved=moving("scores", unit=-0.001),
    ),
    rules=[
        Rule("scores", "the scores stay as they were", "a score has changed", _new_scores),
        Rule(
            "shifted",
            "each box is in the image's coordinates",
            "a box is not at its place in the image",
            _misplaced,
        ),
        Rule("paired", "each box has its own score", "a box has another box's score", _mispaired),
        Rule("whole", "no cut box is kept", "a box at a seam is kept", _cut),
        Rule("apart", "no duplicate is kept", "two kept boxes overlap too much", _duplicates),
        Rule("complete", "no good box is lost", "a box is dropped that should stay", _lost),
        Rule("ranked", "higher scores come first", "the boxes are not in rank order", _unranked),
    ],
    imitate=imitate,
    mistakes=[
        Mistake(
            "not_shifted",
            "the boxes are still in their tiles' coordinates",
            "A tile measures from its own corner. The image measures from (0, 0).",
        ),
        Mistake(
            "subtracted",
            "the origin is subtracted",
            "That goes from the image to a tile. A box at a tile's corner lies at its origin.",
        ),
        Mistake(
            "swapped repeated",
            "the origin's x and y are added to the wrong edges",
            "A box is (x_min, y_min, x_max, y_max), so its shift is (x, y, x, y).",
        ),
        Mistake(
            "one_corner",
            "only the top-left corner is moved",
            "Both corners of a box are measured from the tile's origin.",
        ),
        Mistake(
            "keeps_cut",
            "boxes that a seam has cut are kept",
            "A small piece has a low IoU with the whole tree's box, so NMS does not remove it.",
        ),
        Mistake(
            "border",
            "boxes at the border of the image are dropped",
            "The border is not a seam. No other tile sees more of a tree that stands there.",
        ),
        Mistake(
            "only_starts only_ends only_x",
            "only two of a tile's four edges are tested",
            "A seam can be on the left, at the top, on the right or at the bottom.",
        ),
        Mistake(
            "sides_swapped",
            "the image's width and height have changed places",
            "`size` is (width, height): x is compared with the first, and y with the second.",
        ),
        Mistake(
            "no_margin",
            "a box is dropped only if it touches the seam",
            f"A detector is not exact. A box less than {MARGIN} pixels from a seam counts as cut.",
        ),
        Mistake(
            "no_nms",
            "duplicates are not suppressed",
            "A tree inside an overlap is whole in two tiles, and both of them report it.",
        ),
        Mistake(
            "nms_first",
            "a cut box suppresses a whole one",
            "Then the cut box is dropped too, and the tree has no box. The order of steps matters.",
        ),
        Mistake(
            "nms_in_tiles",
            "NMS compares the boxes before they are moved",
            "Boxes from two tiles can be compared only in the image's coordinates.",
        ),
        Mistake(
            "unranked",
            "the kept boxes are in input order",
            "Return them in the order that NMS gives: the highest score first.",
        ),
        Mistake(
            "unfiltered_scores",
            "the cut boxes are left out, but their scores are not",
            "Then a place in the shorter list of boxes picks another box's score.",
        ),
        IGNORES_THRESHOLD,
        Mistake(
            "at_margin",
            f"a box exactly {MARGIN} pixels from a seam is dropped",
            "Only a box that comes closer than that counts as cut.",
            minor=True,
        ),
        CRASHES_ON_EMPTY,
    ],
    lists=Lists(items=ROWS, parts=in_groups(ROWS, _are_duplicates), part="each tree"),
    narrate=narrate,
    draw=draw,
    widget="widgets.Merging(boxes, scores, origins, size, tile, iou_threshold, "
    "merge_tiles=merge_tiles)",
    hints=(
        "Take one box and its left edge. When is it near its tile's left edge? And when is that "
        "edge a seam, and not the border of the image?",
        "The left edge is a seam if the origin's x is above 0. The right edge is a seam if the "
        "origin's x plus `tile` is less than the width. The same holds for y and the height.",
        "Make a mask of the cut boxes while they are in tile coordinates. Move all the boxes, and "
        "keep the others with their scores. Run `nmslab.nms` on those, and index both with its "
        "result.",
    ),
)
