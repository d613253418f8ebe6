"""`soft_nms`: linear soft-NMS."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from random import Random
from typing import Any

from nmslab import drawing
from nmslab.check.cases import Case, Cases, moving
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.contracts.chapter import SOFT_NMS
from nmslab.exercises.problems.soft_suppression.rules import SOFT_NMS_RULES
from nmslab.exercises.shared import scenes, suppression
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY, IGNORES_THRESHOLD
from nmslab.exercises.shared.scenes import MARGIN, Box
from nmslab.exercises.shared.suppression import strips


def imitate(flaws: Flaws, boxes: list[Box], scores: list[float], tau: float, drop: float) -> Any:
    """`soft_nms`, with flaws."""
    if not boxes and "crashes_on_empty" in flaws:
        raise IndexError
    keep, current = [], [float(score) for score in scores]
    for best, _ in _rounds(flaws, boxes, scores, current, tau, drop):
        keep.append(best)
    if "drops_first_too" in flaws:
        keep = [index for index in keep if current[index] >= drop]
    if "all_scores" in flaws:
        return [keep, current]
    final = scores if "original_scores" in flaws else current
    return [keep, [float(final[i]) for i in (sorted(keep) if "input_order" in flaws else keep)]]


def _rounds(
    flaws: Flaws, boxes: list[Box], given: list[float], now: list[float], tau: float, drop: float
) -> Iterator[tuple[int, list[int]]]:
    """Each box as it is taken, with the boxes then waiting. Decays the scores in `now`."""
    drop = 0.1 if "ignores_drop" in flaws else -math.inf if "never_drops" in flaws else drop
    waiting, taken = list(range(len(boxes))), list[int]()
    by = given if "sorts_once" in flaws else now
    while waiting:
        best = min(waiting, key=lambda i: scenes.rank_key(flaws, boxes[i], by[i], i))
        yield best, waiting
        waiting.remove(best)
        others = waiting + taken if "decays_taken" in flaws else list(waiting)
        for other in waiting if "skips" in flaws else others:
            value = scenes.overlap(boxes[best], boxes[other])
            decays = scenes.reaches(flaws, value, tau) or bool(flaws & {"always", "gauss_always"})
            if decays:
                now[other] = (given if "afresh" in flaws else now)[other] * _factor(flaws, value)
            elif "loses_others" in flaws and other in waiting:
                waiting.remove(other)
            low = now[other] <= drop if "drops_equal" in flaws else now[other] < drop
            if low and other in waiting and (decays or flaws & {"drops_any", "drops_first_too"}):
                waiting.remove(other)
        taken.append(best)


def _factor(flaws: Flaws, overlap: float) -> float:
    if flaws & {"gauss", "gauss_always"}:
        return math.exp(-(overlap**2) / 0.5)
    return overlap if "times_iou" in flaws else 1 - overlap


def with_drop(case: Case, score_drop: float = 0.1) -> Case:
    """A case of NMS as a case of soft-NMS."""
    return case | {"score_drop": score_drop}


def random(rng: Random, size: int, ties: bool) -> Case:
    """A random scene."""
    return with_drop(suppression.random(rng, size, ties), rng.choice([0.01, 0.1, 0.1, 0.2, 0.35]))


def fair(case: Case) -> bool:
    """Whether no decayed score comes near `score_drop`, or near the score of a rival."""
    boxes, given, tau, drop = case.values()
    now = [float(score) for score in given]
    for _, waiting in _rounds(frozenset(), boxes, given, now, tau, drop):
        for low, high in pairwise(sorted(waiting, key=now.__getitem__)[-2:]):
            if now[high] - now[low] < MARGIN and (now[low], now[high]) != (given[low], given[high]):
                return False
    return suppression.fair(case) and all(abs(score - drop) > MARGIN for score in now)


def edge_cases(case: Case) -> int:
    """Count those of NMS, and one more if a score is on `score_drop`, starts below it, or decays to
    a tie."""
    boxes, given, tau, drop = case.values()
    now = [float(score) for score in given]
    list(_rounds(frozenset(), boxes, given, now, tau, drop))
    return suppression.edge_cases(case) + (
        drop in now or min(given, default=drop) < drop or len(set(now)) < len(set(given))
    )


def smaller(case: Case) -> Iterator[Case]:
    """The smaller cases of NMS, and then the case with the usual `score_drop`."""
    yield from suppression.smaller(case)
    yield with_drop(case)


EXERCISE = Function(
    contract=SOFT_NMS,
    points=8,
    cases=Cases(
        example=with_drop(suppression.EXAMPLE),
        designed=[
            *filter(fair, map(with_drop, suppression.DESIGNED)),
            with_drop(strips([(0, 4), (0, 3)], [0.9, 0.39])),
            with_drop(strips([(0, 4), (0, 3)], [0.9, 0.41])),
            with_drop(strips([(0, 4), (0, 3)], [0.9, 0.8]), 0.3),
            with_drop(strips([(0, 4), (0, 3)], [0.9, 0.5]), 0.125),  # lands on score_drop
            with_drop(strips([(0, 2), (3, 5)], [0.9, 0.05])),
            with_drop(strips([(0, 2)], [0.05])),
            with_drop(strips([(0, 4), (1, 5), (6, 8)], [0.9, 0.8, 0.7])),
            with_drop(strips([(0, 4), (2, 6), (1, 5)], [0.9, 0.8, 0.7])),  # decayed twice
            with_drop(strips([(0, 4), (0, 3), (5, 9)], [1, 0.5, 0.125])),  # a tie after decay
            with_drop(strips([(0, 4), (0, 3), (5, 7)], [1, 0.5, 0.125])),
            with_drop(strips([(0, 4), (0, 4), (0, 3)], [0.9, 0.8, 0.7]), 0),
        ],
        random=random,
        fair=fair,
        edge_cases=edge_cases,
        smaller=smaller,
        moved=moving("boxes"),
    ),
    rules=SOFT_NMS_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "always",
            "boxes below τ are decayed too",
            "Only a box whose IoU is at least τ is decayed. "
            "The textbook's answer to F3 makes the same mistake.",
        ),
        Mistake(
            "sorts_once",
            "the boxes are sorted once, at the start",
            "A decay can change the order. Each round takes the highest current score.",
        ),
        Mistake(
            "afresh",
            "each decay starts again from the original score",
            "If a box overlaps two taken boxes, the second decay starts from the lowered score.",
        ),
        Mistake(
            "times_iou",
            "the score is multiplied by the IoU",
            "Then the closest duplicates lose the least. A larger overlap must give a lower score.",
        ),
        Mistake(
            "gauss gauss_always",
            "the decay is Gaussian",
            "The soft-NMS paper has that version too. This exercise asks for the linear one.",
        ),
        Mistake(
            "never_drops",
            "no box is ever dropped",
            "If a decay takes a score below `score_drop`, that box must be removed.",
        ),
        Mistake(
            "loses_others",
            "boxes that are not decayed are lost",
            "A box whose IoU is below τ stays in the list, with its score unchanged.",
        ),
        Mistake(
            "decays_taken",
            "boxes that were already taken are decayed",
            "After a box is taken, its score is final. Only the remaining boxes decay.",
        ),
        Mistake(
            "original_scores",
            "it returns the original scores",
            "Return the lowered scores. They are what moves duplicates down the ranked list.",
        ),
        Mistake(
            "input_order all_scores",
            "the scores come back in input order",
            "The two results go together: the k-th score belongs to the k-th kept index.",
        ),
        Mistake(
            "ignores_drop",
            "the `score_drop` argument is ignored",
            "The result is always the one for 0.1, even when another value is passed.",
        ),
        suppression.SKIPS,
        scenes.LOWEST_FIRST,
        IGNORES_THRESHOLD,
        Mistake(
            "drops_any drops_first_too",
            "boxes that were never decayed are dropped",
            "`score_drop` applies to a score that has just been decayed. "
            "A box that overlaps nothing stays, even if its score is very low.",
            minor=True,
        ),
        Mistake(
            "drops_equal",
            "a score exactly at `score_drop` is dropped",
            "A box is dropped only if its new score is below `score_drop`.",
            minor=True,
        ),
        scenes.STRICT,
        *(replace(tie, flaws=re.sub(r" argsort\w*", "", tie.flaws)) for tie in scenes.TIE_MISTAKES),
        CRASHES_ON_EMPTY,
    ],
    lists=suppression.LISTS,
    narrate=lambda case: f"{suppression.narrate(case)} `score_drop` is {case['score_drop']:g}.",
    draw=lambda case, result: drawing.suppression(case["boxes"], case["scores"], *result),
    widget="widgets.Suppression(boxes, scores, iou_threshold, score_drop=score_drop, "
    "method='soft', soft_nms=soft_nms)",
    hints=(
        "Hard NMS can sort once, because its scores never change. Is that still true here?",
        "Keep a copy of the scores that you may change, and a list of the indices that remain.",
        "Repeat while boxes remain. Pick the best one by current score, then area, then index. "
        "Record it and its score. Then decay each remaining box that overlaps it enough, and drop "
        "that box if its new score is too low.",
    ),
)
