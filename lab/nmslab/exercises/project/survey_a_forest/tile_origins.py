"""`tile_origins`: where to cut a large image."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, product
from random import Random
from typing import Any

from nmslab.check.cases import Case, Cases
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.rules import Rule
from nmslab.contracts.survey import TILE_ORIGINS, row_by_row
from nmslab.drawing.tiles import tiling
from nmslab.exercises.shared.rules import Facts
from nmslab.forest.survey import tile_origins, tile_starts

Origins = list[list[int]]


def image(width: int, height: int, tile: int, overlap: int) -> Case:
    return {"size": [width, height], "tile": tile, "overlap": overlap}


def _random(rng: Random, size: int, ties: bool) -> Case:
    tile = rng.randint(4, 6 + size)
    overlap = rng.randint(0, tile // 2) if ties else rng.randint(tile // 4, tile // 2)
    sides = (rng.randint(1 if ties else tile + 1, 3 * tile) for _ in "xy")
    return image(next(sides), next(sides), tile, overlap)


def _edge_cases(case: Case) -> int:
    """Count the sides that one tile covers, or that the regular steps fit exactly."""
    spares = [side - case["tile"] for side in case["size"]]
    return sum(spare <= 0 or spare % (case["tile"] - case["overlap"]) == 0 for spare in spares)


def _smaller(case: Case) -> Iterator[Case]:
    numbers = [*case["size"], case["tile"], case["overlap"]]
    tries = [[number // 2 for number in numbers]]
    for by, place in product((case["tile"] - case["overlap"], 1), range(4)):
        reduced = numbers.copy()
        reduced[place] -= by
        tries.append(reduced)
    for width, height, tile, overlap in tries:
        if min(width, height) > 0 and 0 <= overlap < tile:
            yield image(width, height, tile, overlap)


def _enlarged(case: Case, by: int) -> Case:
    numbers = *case["size"], case["tile"], case["overlap"]
    return image(*(number * (2 + by % 2) for number in numbers))


def _starts(flaws: Flaws, length: int, tile: int, overlap: int) -> list[int]:
    step = tile if "no_overlap" in flaws else tile - overlap
    step = overlap if "step_is_overlap" in flaws else tile + overlap if "gaps" in flaws else step
    last = length - tile if "negative" in flaws else max(length - tile, 0)
    if "to_the_end" in flaws:
        return list(range(0, length, step))
    if "sticks_out" in flaws:
        return list(range(0, last + step, step))
    if "no_last" in flaws:
        return list(range(0, length - tile + 1, step))
    if "no_last_at_all" in flaws:
        return list(range(0, length - tile, step))
    if "all_moved_back" in flaws:
        return [min(start, last) for start in range(0, length, step)]
    if "last_twice" in flaws:
        return [*range(0, last + 1, step), last]
    return [*range(0, last, step), last]


def imitate(flaws: Flaws, size: list[int], tile: int, overlap: int) -> Origins:
    """`tile_origins`, with flaws."""
    xs, ys = (_starts(flaws, side, tile, overlap) for side in size)
    if "swapped" in flaws:
        xs, ys = ys, xs
    pairs = zip(xs, ys, strict=False) if "diagonal" in flaws else ((x, y) for x in xs for y in ys)
    return row_by_row(list(map(list, pairs)))


def _outside(origins: Origins, size: list[int], tile: int, overlap: int) -> Facts:
    for x, y in origins:
        if min(x, y) < 0 or x > max(size[0] - tile, 0) or y > max(size[1] - tile, 0):
            yield f"Your tile at ({x}, {y}) ends at ({x + tile}, {y + tile})."


def _repeated(origins: Origins, *_: Any) -> Facts:
    times = Counter(map(tuple, origins))
    return (f"{origin} comes {count} times." for origin, count in times.items() if count > 1)


def _uncovered(origins: Origins, size: list[int], tile: int, overlap: int) -> Facts:
    """Name pixels that no tile covers. The first is at the image's corner, or just past a tile."""
    xs, ys = ({0, *(origin[axis] + tile for origin in origins)} for axis in (0, 1))
    for x, y in ((x, y) for y in sorted(ys) for x in sorted(xs) if x < size[0] and y < size[1]):
        if not any(0 <= x - left < tile and 0 <= y - top < tile for left, top in origins):
            yield f"No tile holds the pixel at ({x}, {y})."


def _wrong_steps(origins: Origins, size: list[int], tile: int, overlap: int) -> Facts:
    for axis, name in enumerate("xy"):
        starts = sorted({origin[axis] for origin in origins})
        pairs = zip(pairwise(starts), tile_starts(size[axis], tile, overlap)[1:], strict=False)
        for (before, start), right in pairs:
            if start != right:
                yield (
                    f"Your tiles at {name} = {before} and {name} = {start} share "
                    f"{before + tile - start} pixels, not {before + tile - right}."
                )


def _missing(origins: Origins, *case: Any) -> Facts:
    absent = (origin for origin in tile_origins(*case) if list(origin) not in origins)
    return (f"There is no tile at {origin}." for origin in absent)


EXERCISE = Function(
    contract=TILE_ORIGINS,
    points=3,
    cases=Cases(
        example=image(25, 16, 10, 2),
        designed=[
            image(5, 5, 4, 1),
            image(8, 5, 4, 1),
            image(9, 6, 4, 0),
            image(11, 7, 6, 4),
            image(7, 5, 4, 1),
            image(8, 4, 4, 0),
            image(4, 4, 4, 1),
            image(5, 3, 4, 1),
            image(2, 3, 4, 1),
        ],
        random=_random,
        fair=lambda case: True,
        edge_cases=_edge_cases,
        smaller=_smaller,
        moved=_enlarged,
    ),
    rules=[
        Rule("inside", "every tile lies in the image", "a tile lies outside the image", _outside),
        Rule("each_once", "no tile comes twice", "a tile comes more than once", _repeated),
        Rule("covered", "the image is covered", "a part of the image is in no tile", _uncovered),
        Rule(
            "steps",
            "the overlaps are right",
            "two tiles have the wrong overlap",
            _wrong_steps,
            in_full="each tile starts `tile - overlap` after the one before. Only the last is moved"
            " back",
        ),
        Rule("grid", "every row has every column", "a tile of the grid is missing", _missing),
    ],
    imitate=imitate,
    mistakes=[
        Mistake(
            "no_overlap",
            "the `overlap` argument is ignored",
            "Each tile starts where the one before it ends, so a tree there is whole in neither.",
        ),
        Mistake(
            "step_is_overlap",
            "the tiles start `overlap` pixels apart",
            "The overlap is what two tiles share. The step is the rest of a tile.",
        ),
        Mistake(
            "gaps",
            "the overlap is added to the step",
            "That moves the tiles apart. To share pixels, they must move closer together.",
        ),
        Mistake(
            "no_last no_last_at_all",
            "the last row and column of tiles are missing",
            "The regular steps stop before the image ends. One more tile must cover the rest.",
        ),
        Mistake(
            "sticks_out to_the_end",
            "the last tiles reach out of the image",
            "The last tile of a row or column moves back, until it ends where the image ends.",
        ),
        Mistake(
            "all_moved_back",
            "several tiles are moved back to the same place",
            "Once a tile reaches the end of the image, no further one is needed.",
        ),
        Mistake(
            "swapped",
            "x and y have changed places",
            "`size` is (width, height) and an origin is (x, y). An array's shape is the other way.",
        ),
        Mistake(
            "diagonal",
            "only the tiles on the diagonal are there",
            "The first x goes with the first y only, and so on. Every x needs every y.",
        ),
        Mistake(
            "last_twice",
            "the last tile comes twice when the steps fit exactly",
            "A regular step can land just where the last tile belongs.",
            minor=True,
        ),
        Mistake(
            "negative",
            "an image smaller than a tile gets a negative origin",
            "Along such a side, one tile at 0 is enough.",
            minor=True,
        ),
    ],
    narrate=lambda case: (
        "The image is {size[0]} wide and {size[1]} high. A tile's side is {tile}, and the overlap "
        "is {overlap}. The origins are listed row by row.".format(**case)
    ),
    draw=lambda case, origins: tiling(case["size"], case["tile"], origins),
    widget="widgets.Tiling(size, tile, overlap, tile_origins=tile_origins)",
    hints=(
        "Solve one side first. Where do the tiles start along a side of 25, if they are 10 wide "
        "and share 2?",
        "Where does the last tile start? All the regular starts lie before that, and "
        "`range(start, stop, step)` leaves out its `stop`.",
        "Write a helper that lists the starts along one side: the regular ones, and then the last, "
        "which is never below 0. Call it for the width and the height, and pair every x with "
        "every y.",
    ),
)
