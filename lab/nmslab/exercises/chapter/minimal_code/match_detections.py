"""`match_detections`: greedy matching of detections to ground truth."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from nmslab import drawing
from nmslab.check.cases import Case, Cases, moving
from nmslab.check.experiments import Lists, in_groups
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.shrink import without_a_row
from nmslab.contracts.chapter import MATCH_DETECTIONS
from nmslab.exercises.chapter.minimal_code.rules import MATCHING_RULES
from nmslab.exercises.shared import matching, scenes
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY, IGNORES_THRESHOLD
from nmslab.exercises.shared.scenes import Box
from nmslab.exercises.shared.simplifying import simpler_scene
from nmslab.scenes import box_name, six_detections

ROWS = "det_boxes", "det_scores"


def imitate(
    flaws: Flaws, found: list[Box], scores: list[float], truth: list[Box], tau: float
) -> Any:
    """`match_detections`, with flaws."""
    if not found and "crashes_on_empty" in flaws:
        raise IndexError
    if not truth and ("needs_truth" in flaws or (found and "argmax_of_nothing" in flaws)):
        raise ValueError
    order = scenes.ranking(flaws, found, scores)
    walk = sorted(order) if "walks_input" in flaws else order
    hits = matching.imitate(flaws, [found[index] for index in walk], truth, tau)
    tp = hits if "tp_ranked" in flaws else [hits[walk.index(i)] for i in sorted(walk)]
    return [order, tp] if "pair_swapped" in flaws else [tp, order]


def scene(found: list[Box], scores: Sequence[float], truth: list[Box], tau: float = 0.5) -> Case:
    """A case of `match_detections`."""
    return {"det_boxes": found, "det_scores": list(scores), "gt_boxes": truth, "iou_threshold": tau}


def random(rng: Random, size: int, ties: bool) -> Case:
    """A random case: detections and ground truth from the same piles."""
    boxes = scenes.random_boxes(rng, size + rng.randint(1, 2 + size // 3), ties)
    scores = scenes.random_scores(rng, size, ties)
    return scene(boxes[:size], scores, boxes[size:], scenes.random_threshold(rng, ties))


def smaller(case: Case) -> Iterator[Case]:
    """Cases with fewer boxes, then with simpler ones."""
    yield from without_a_row(case, *ROWS)
    yield from without_a_row(case, "gt_boxes")
    yield from simpler_scene(case, "det_boxes", "gt_boxes")


def parts(case: Case) -> list[Case]:
    """A case for each detection alone, unless two of them fit the same object."""
    found, _, truth, tau = case.values()
    compete = ((scenes.overlaps(found, truth) >= tau).sum(axis=0) > 1).any()
    return [] if compete else in_groups(ROWS)(case)


def narrate(case: Case) -> str:
    """The rank and the overlaps, from which the right result follows."""
    found, scores, truth, tau = case.values()
    if not found or not truth:
        return f"There are no {'ground-truth boxes' if found else 'detections'}."
    order = scenes.ranking(frozenset(), found, scores)
    pairs = [
        f"IoU({box_name(index)}, G{gt}) = {value:.3g}"
        for index in order
        for gt, box in enumerate(truth)
        if (value := scenes.overlap(found[index], box))
    ]
    facts = ", ".join(pairs[:6]) or "No detection overlaps the ground truth"
    return f"Here τ_IoU = {tau:g} and the rank is {scenes.names(order)}. {facts}."


def draw(case: Case, result: Any) -> str:
    """The scene, with the true and false positives of this result."""
    found, scores, truth, _ = case.values()
    return drawing.matching(found, scores, truth, [bool(flag) for flag in result[0]])


SIX = six_detections()

EXERCISE = Function(
    contract=MATCH_DETECTIONS,
    points=6,
    cases=Cases(
        example=scene(SIX.boxes.tolist(), SIX.scores.tolist(), SIX.gt_boxes.tolist()),
        designed=[scene(*parts) for parts in matching.DESIGNED],
        random=random,
        fair=lambda case: matching.fair(*case.values()),
        edge_cases=lambda case: matching.edge_cases(*case.values()),
        smaller=smaller,
        moved=moving("det_boxes", "gt_boxes"),
    ),
    rules=MATCHING_RULES,
    imitate=imitate,
    mistakes=[
        *matching.MISTAKES,
        Mistake(
            "unsorted walks_input",
            "detections are matched in input order, not in rank order",
            "When two detections want one object, the more confident one gets it.",
        ),
        Mistake(
            "tp_ranked",
            "`tp` comes back in rank order",
            "`tp[i]` should be about input detection `i`. It is `order` that gives the rank.",
        ),
        Mistake(
            "pair_swapped",
            "the two results are swapped",
            "Return them in this order: `tp, order`.",
        ),
        scenes.LOWEST_FIRST,
        IGNORES_THRESHOLD,
        Mistake(
            "needs_truth argmax_of_nothing",
            "it crashes without ground truth",
            "An image may hold no objects at all. Every detection on it is a false positive.",
            minor=True,
        ),
        *scenes.TIE_MISTAKES,
        CRASHES_ON_EMPTY,
    ],
    lists=Lists(items=ROWS, objects=["gt_boxes"], parts=parts, part="each detection"),
    narrate=narrate,
    draw=draw,
    widget=(
        "widgets.Matching(det_boxes, det_scores, gt_boxes, iou_threshold, "
        "match_detections=match_detections)"
    ),
    hints=(
        "As you go through the detections, what must you remember about the ground-truth boxes?",
        "Leave out the used ground-truth boxes before you look for the best one, not after. "
        "There may be none left.",
        "Rank the detections as in NMS, and start with all of `tp` false. For each detection, "
        "find the unused box with the highest IoU (the first one, on a tie). If that IoU is "
        "enough, mark the box as used, and set `tp` to true at the detection's input index.",
    ),
)
