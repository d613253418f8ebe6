"""The cases that hard and soft NMS share."""

from collections.abc import Iterator, Sequence
from random import Random

from nmslab.check.cases import Case
from nmslab.check.experiments import Lists, in_groups
from nmslab.check.mistakes import Mistake
from nmslab.check.shrink import without_a_row
from nmslab.exercises.shared import scenes
from nmslab.exercises.shared.simplifying import simpler_scene
from nmslab.scenes import clustered, five_boxes


def scene(boxes: Sequence[Sequence[float]], scores: Sequence[float], tau: float = 0.5) -> Case:
    """A case of NMS."""
    return {"boxes": [list(box) for box in boxes], "scores": list(scores), "iou_threshold": tau}


def strips(spans: Sequence[tuple[int, int]], scores: Sequence[float], tau: float = 0.5) -> Case:
    """A case whose boxes differ along x only."""
    return scene([(left, 0, right, 2) for left, right in spans], scores, tau)


EXAMPLE = scene(five_boxes().boxes.astype(int).tolist(), five_boxes().scores.tolist())
DESIGNED = [
    scene([], []),
    strips([(0, 2)], [0.3]),
    strips([(0, 2), (3, 5)], [0.8, 0.9]),
    strips([(0, 4), (1, 5)], [0.8, 0.9]),
    strips([(0, 4), (1, 5)], [0.9, 0.8]),
    strips([(0, 3), (2, 5)], [0.9, 0.8]),
    strips([(0, 4), (1, 5)], [0.9, 0.8], 0.7),
    strips([(0, 4), (1, 5), (2, 6)], [0.9, 0.8, 0.7]),  # a chain: B is gone, so C stays
    strips([(0, 4), (6, 8), (1, 5)], [0.9, 0.8, 0.7]),
    strips([(6, 8), (0, 4), (1, 5)], [0.9, 0.8, 0.7]),
    strips([(1, 5), (0, 4), (2, 6)], [0.9, 0.8, 0.7]),
    strips([(0, 2), (3, 5), (6, 8)], [0.7, 0.9, 0.8]),
    strips([(0, 4), (0, 2)], [0.9, 0.8]),  # IoU exactly τ
    strips([(0, 4), (0, 1)], [0.9, 0.8], 0.25),
    strips([(0, 500), (0, 249)], [0.9, 0.8]),  # just under it
    strips([(0, 500), (0, 251)], [0.9, 0.8]),  # and just over
    strips([(0, 3), (0, 4)], [0.9, 0.9]),  # ties
    strips([(0, 4), (0, 3)], [0.9, 0.9]),
    strips([(0, 4), (1, 5)], [0.9, 0.9]),
    strips([(1, 5), (0, 4)], [0.9, 0.9]),
    strips([(0, 2)] * 3, [0.9] * 3),
    strips([(3 * place, 3 * place + 2) for place in range(20)], [0.9, 0.5] * 10),
    scene([(0, 0, 6, 1), (0, 0, 3, 3)], [0.9, 0.9]),  # by area, not by width or perimeter
    scene([(0, 0, 1, 6), (0, 0, 3, 3)], [0.9, 0.9]),
    strips([(0, 300), (0, 400)], [0.500004, 0.5]),
    strips([(0, 4), (1, 5), (6, 8)], [-2, -1, -3]),
    strips([(0, 2), (3, 5)], [0.9, 0.8], 0),
    strips([(0, 4), (0, 4), (0, 3)], [0.9, 0.8, 0.7], 1),
    scene([(1, 1, 1, 1), (1, 1, 1, 1), (2, 2, 2, 2), (0, 0, 3, 3)], [0.9, 0.8, 0.7, 0.6]),
]


def random(rng: Random, size: int, ties: bool) -> Case:
    """A random scene."""
    boxes, scores = scenes.random_boxes(rng, size, ties), scenes.random_scores(rng, size, ties)
    return scene(boxes, scores, scenes.random_threshold(rng, ties))


def fair(case: Case) -> bool:
    """Whether no IoU could round to the other side of τ."""
    return scenes.clear_of(scenes.pair_overlaps(case["boxes"]), case["iou_threshold"])


def edge_cases(case: Case) -> int:
    """See `scenes.count_edge_cases`."""
    ious = scenes.pair_overlaps(case["boxes"])
    return scenes.count_edge_cases(case["boxes"], case["scores"], ious, case["iou_threshold"])


def smaller(case: Case) -> Iterator[Case]:
    """Cases with fewer boxes, then with simpler ones."""
    yield from without_a_row(case, *ROWS)
    yield from simpler_scene(case, "boxes")


def _overlap(case: Case, a: int, b: int) -> float:
    return scenes.overlap(case["boxes"][a], case["boxes"][b])


ROWS = "boxes", "scores"
LISTS = Lists(items=ROWS, parts=in_groups(ROWS, _overlap), part="each pile of boxes")


SKIPS = Mistake(
    "skips",
    "boxes are removed from the list that is being looped over",
    "When you remove a box, the later ones move forward, so the loop skips the next one.",
)


def narrate(case: Case) -> str:
    """The rank and the overlaps, from which the right result follows."""
    boxes = case["boxes"]
    if not boxes:
        return "There are no boxes."
    order = scenes.ranking(frozenset(), boxes, case["scores"])
    pairs = [
        f"IoU({scenes.names([a, b])}) = {value:.3g}"
        for place, a in enumerate(order)
        for b in order[place + 1 :]
        if (value := scenes.overlap(boxes[a], boxes[b]))
    ]
    facts = ", ".join(pairs[:6]) or "No two boxes overlap"
    return f"Here τ = {case['iou_threshold']:g} and the rank is {scenes.names(order)}. {facts}."


def large(size: int) -> Case:
    """A large case for a race: piles of boxes."""
    piles = clustered(size)
    return {"boxes": piles.boxes, "scores": piles.scores, "iou_threshold": 0.5}
