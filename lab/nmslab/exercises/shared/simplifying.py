"""Simpler versions of a scene, for shrinking a case that fails."""

from collections.abc import Callable, Iterator, Sequence

from nmslab.check.cases import Case
from nmslab.exercises.shared.scenes import Box


def rounder_scores(scores: Sequence[float]) -> list[float]:
    """0.9, 0.8, ... in the same order, with the same ties."""
    levels = sorted(set(scores), reverse=True)
    return [(9 - levels.index(score)) / 10 for score in scores]


def simpler_boxes(boxes: Sequence[Box]) -> Iterator[list[Box]]:
    """The same boxes on smaller numbers. No box loses its area, and no two become equal."""
    for simpler in _moved(boxes):
        if _solid_and_distinct(simpler) >= _solid_and_distinct(boxes) and all(
            x_min <= x_max and y_min <= y_max for x_min, y_min, x_max, y_max in simpler
        ):
            yield [[int(value) if value % 1 == 0 else value for value in box] for box in simpler]


def _solid_and_distinct(boxes: Sequence[Box]) -> int:
    solid = [box for box in boxes if box[0] < box[2] and box[1] < box[3]]
    return len(solid) + len({tuple(box) for box in boxes})


def _moved(boxes: Sequence[Box]) -> Iterator[list[Box]]:
    edges = [sorted({value for box in boxes for value in box[axis::2]}) for axis in (0, 1)]

    def each(move: Callable[[float, int], float]) -> list[Box]:
        return [[move(value, side % 2) for side, value in enumerate(box)] for box in boxes]

    yield each(lambda value, axis: edges[axis].index(value))
    for scale in (0.25, 0.5, 1, 4, 16, 64):
        yield each(lambda value, axis: round((value - edges[axis][0]) * scale))  # noqa: B023
    for flat in (0, 1):
        yield each(lambda value, axis: edges[axis].index(value) if axis == flat else value)  # noqa: B023
        yield [
            [side // 2 if side % 2 == flat else value for side, value in enumerate(box)]
            for box in boxes
        ]
    for axis in (0, 1):
        for edge in edges[axis]:  # close up the gap before this edge by one
            yield each(lambda value, along: value - 1 if along == axis and value >= edge else value)  # noqa: B023
    for row, box in enumerate(boxes):
        for side in range(4):
            nudged = list(box)
            nudged[side] -= 1
            yield [*boxes[:row], nudged, *boxes[row + 1 :]]


def simpler_scene(case: Case, *names: str) -> Iterator[Case]:
    """The case with round scores, τ = 0.5, or simpler numbers in these lists of boxes."""
    for name in case:
        if name.endswith("scores"):
            yield case | {name: rounder_scores(case[name])}
    if "iou_threshold" in case:
        yield case | {"iou_threshold": 0.5}
    for boxes in simpler_boxes([box for name in names for box in case[name]]):
        rows = iter(boxes)
        yield case | {name: [next(rows) for _ in case[name]] for name in names}
