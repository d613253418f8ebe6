"""`per_class_nms`: NMS in which only boxes of one class compete."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from nmslab import drawing
from nmslab.check.cases import Case, Cases, moving
from nmslab.check.experiments import Lists, in_groups
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.rules import Rule
from nmslab.check.shrink import without_a_row
from nmslab.contracts.coco import PER_CLASS_NMS
from nmslab.exercises.chapter.minimal_code import nms
from nmslab.exercises.chapter.minimal_code.rules import NMS_RULES
from nmslab.exercises.shared import scenes, suppression
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY, IGNORES_THRESHOLD
from nmslab.exercises.shared.rules import Facts
from nmslab.exercises.shared.scenes import Box
from nmslab.exercises.shared.simplifying import simpler_scene

ROWS = "boxes", "scores", "classes"
OWN_INDICES = {"own_indices", "own_indices_once", "own_indices_unsorted"}
MOST_BOXES = 10  # in a random case. NMS itself is given, so a large pile shows nothing new.


def shifted(boxes: list[Box], classes: list[int], step: float) -> list[Box]:
    """Each box, moved right and down by its class times the step."""
    return [[edge + cls * step for edge in box] for box, cls in zip(boxes, classes, strict=True)]


def imitate(
    flaws: Flaws, boxes: list[Box], scores: list[float], classes: list[int], tau: float
) -> list[int]:
    """`per_class_nms`, with flaws."""
    if not boxes and "crashes_on_empty" in flaws:
        raise IndexError
    groups = [0] * len(boxes) if flaws & {"agnostic", "short_shift"} else classes
    if "short_shift" in flaws and "agnostic" not in flaws:
        boxes = shifted(boxes, classes, max(map(max, boxes), default=0) + 1)
    keep: list[int] = []
    for group in range(len(set(groups))) if "counts_classes" in flaws else sorted(set(groups)):
        rows = [row for row, its in enumerate(groups) if its == group]
        own = [boxes[row] for row in rows], [scores[row] for row in rows]
        kept = nms.imitate(flaws & {"ignores_threshold"}, *own, tau)
        keep += kept if flaws & OWN_INDICES else [rows[place] for place in kept]
    if "own_indices_once" in flaws:
        keep = list(dict.fromkeys(keep))
    if flaws & {"places_in_kept", "places_in_sorted"}:
        keep = sorted(keep) if "places_in_sorted" in flaws else keep
        return _ranking([boxes[i] for i in keep], [scores[i] for i in keep])
    if "ascending" in flaws:
        return sorted(keep)
    if flaws & {"by_class", "own_indices_unsorted"}:
        return keep
    if "ties_by_class" in flaws:
        return [keep[at] for at in _ranking([boxes[i] for i in keep], [scores[i] for i in keep])]
    if "by_score_alone" in flaws:
        return sorted(keep, key=lambda index: -scores[index])
    return sorted(keep, key=_ranking(boxes, scores).index)


def _ranking(boxes: list[Box], scores: list[float]) -> list[int]:
    return scenes.ranking(frozenset(), boxes, scores)


def within_classes(rule: Rule, **words: str) -> Rule:
    """Adapt a rule of NMS to classes, by moving the classes apart before it is checked."""

    def facts(keep: Any, boxes: list[Box], scores: Any, classes: list[int], tau: float) -> Facts:
        apart = shifted(boxes, classes, float(np.ptp(boxes)) + 1) if boxes else []
        for fact in rule.facts(keep, apart, scores, tau):
            yield fact.replace("each box that you keep", "each kept box of its class")

    return replace(rule, facts=facts, **words)


WORDS = {
    "separated": {"holds": "no two kept boxes of one class overlap by τ or more"},
    "justified": {
        "holds": "a box is removed only by a better kept box of its class",
        "title": "a box is removed that no better kept box of its class suppresses",
    },
}


def with_classes(case: Case, classes: list[int]) -> Case:
    """A case of NMS, with a class for each box."""
    boxes, scores, tau = case.values()
    return {"boxes": boxes, "scores": scores, "classes": classes, "iou_threshold": tau}


def random(rng: Random, size: int, ties: bool) -> Case:
    """A random case: piles of boxes of a few classes."""
    size, labels = min(size, MOST_BOXES), rng.choice([[0, 1], [0, 1, 2], [3, 7], [0, 0, 79]])
    return with_classes(suppression.random(rng, size, ties), rng.choices(labels, k=size))


def fair(case: Case) -> bool:
    """Whether the case is fair for NMS, and τ and every area are above 0, as the task promises."""
    is_solid = all(map(scenes.size, case["boxes"]))
    return is_solid and case["iou_threshold"] > 0 and suppression.fair(case)


def edge_cases(case: Case) -> int:
    """Count the edge cases of NMS, and one more for a negative coordinate or for no boxes."""
    return suppression.edge_cases(case) + (min(map(min, case["boxes"]), default=-1) < 0)


def smaller(case: Case) -> Iterator[Case]:
    """Cases with fewer boxes, then with simpler ones."""
    yield from without_a_row(case, *ROWS)
    yield case | {"classes": np.unique(case["classes"], return_inverse=True)[1].tolist()}
    yield from simpler_scene(case, "boxes")


def narrate(case: Case) -> str:
    """The rank, the overlaps and the classes."""
    labels = ", ".join(f"{scenes.names([at])}: {cls}" for at, cls in enumerate(case["classes"]))
    return suppression.narrate(case) + (f" The classes are {labels}." if labels else "")


def strips(
    spans: list[tuple[int, int]], scores: list[float], classes: list[int], tau: float = 0.5
) -> Case:
    """A case whose boxes differ along x only."""
    return with_classes(suppression.strips(spans, scores, tau), classes)


EXERCISE = Function(
    contract=PER_CLASS_NMS,
    points=4,
    cases=Cases(
        example=with_classes(suppression.EXAMPLE, [0, 0, 1, 0, 1]),
        designed=[
            strips([], [], []),
            strips([(0, 4), (1, 5)], [0.9, 0.8], [0, 0]),
            strips([(0, 4), (1, 5)], [0.9, 0.8], [0, 0], 0.7),
            strips([(0, 4), (1, 5)], [0.9, 0.8], [0, 1]),
            strips([(0, 4), (1, 5)], [0.8, 0.9], [0, 1]),
            strips([(0, 4), (1, 5)], [0.9, 0.8], [0, 2]),
            strips([(0, 4), (1, 5), (2, 6)], [0.9, 0.8, 0.7], [1, 1, 1]),
            strips([(0, 4), (1, 5), (1, 4)], [0.9, 0.8, 0.7], [0, 1, 0]),
            strips([(0, 4), (0, 2)], [0.9, 0.8], [1, 1]),  # IoU exactly τ
            strips([(0, 500), (0, 249)], [0.9, 0.8], [1, 1]),
            strips([(0, 3), (0, 4)], [0.9, 0.9], [0, 1]),  # ties between classes
            strips([(0, 4), (1, 5)], [0.9, 0.9], [1, 0]),
            # A shift by the largest coordinate moves the second box onto the first.
            with_classes(
                suppression.scene([(0, 0, 40, 40), (-40, -40, 2, 2)], [0.9, 0.8], 0.25), [0, 1]
            ),
        ],
        random=random,
        fair=fair,
        edge_cases=edge_cases,
        smaller=smaller,
        moved=moving("boxes"),
    ),
    rules=[within_classes(rule, **WORDS.get(rule.id, {})) for rule in NMS_RULES],
    imitate=imitate,
    mistakes=[
        Mistake(
            "agnostic",
            "a box suppresses boxes of other classes",
            "That is class-agnostic NMS. Here a box competes only with boxes of its own class.",
        ),
        Mistake(
            "own_indices own_indices_once own_indices_unsorted",
            "the indices count within one class",
            "`nmslab.nms` returns places in the array that you gave it. The caller needs places "
            "in the whole of `boxes`.",
        ),
        Mistake(
            "places_in_kept places_in_sorted",
            "the indices count within the kept boxes",
            "`nmslab.rank` returns places in the array that you gave it. The caller needs places "
            "in the whole of `boxes`.",
        ),
        Mistake(
            "by_class ascending",
            "the kept boxes are not in one rank order",
            "The best box comes first, whatever its class and its index.",
        ),
        Mistake(
            "counts_classes",
            "a class is lost when a smaller class number is absent",
            "An image may hold only the classes 3 and 7. Go through those that are really there.",
        ),
        Mistake(
            "ties_by_class by_score_alone",
            "equal scores of two classes are not in rank order",
            "Equal scores rank by larger area, and then by smaller index in the whole of `boxes`.",
            minor=True,
        ),
        Mistake(
            "short_shift",
            "two classes can still overlap after your shift",
            "The largest coordinate is a long enough step only if no coordinate is negative.",
            minor=True,
        ),
        IGNORES_THRESHOLD,
        CRASHES_ON_EMPTY,
    ],
    lists=Lists(
        items=ROWS,
        parts=in_groups(ROWS, lambda case, a, b: case["classes"][a] == case["classes"][b]),
        part="each class",
    ),
    narrate=narrate,
    draw=lambda case, keep: drawing.suppression(case["boxes"], case["scores"], keep),
    widget="widgets.Suppression(scenes.Scene.of(boxes, scores, classes=classes), "
    "iou_threshold=iou_threshold, per_class_nms=per_class_nms)",
    hints=(
        "There are two jobs: find out which boxes stay, and then put those in rank order.",
        "Take one class at a time. `nmslab.nms` sees only the boxes of that class, so its "
        "indices count within the class. Which array turns them back into indices of `boxes`?",
        "Collect the kept indices of all the classes. Then go through `nmslab.rank` of all the "
        "boxes, and return each index that is among them.",
    ),
)
