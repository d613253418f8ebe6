"""The precision at which a list first reaches a recall. It has a duplicate and false negatives."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from nmslab.definitions.boxes import iou_matrix
from nmslab.definitions.precision import precision_recall
from nmslab.drawing.pictures import scene_marks
from nmslab.drills import lists
from nmslab.drills.problem import Problem, Skill, Step
from nmslab.exercises.chapter.hand_derivations.own_ap import precision_slips
from nmslab.exercises.shared import hits, matching
from nmslab.scenes.personal import StableRandom
from nmslab.scenes.scene import from_hits

DETECTIONS, N_TP, N_GT = 8, 5, 7
NAMES = "ABCDEFHJ"  # for the detections; G names the objects, and "I" is a word
TARGETS = (0.4, 0.55)  # with each wrong denominator, another true positive reaches these
MISTAKES = [lists.BY_DETECTIONS, lists.BY_HITS, lists.named(matching.MISTAKES, "reuses")]


def candidates() -> Iterator[tuple[str, float]]:
    for spelled in lists.spellings(DETECTIONS - 1, N_TP):
        for place in range(spelled.index("T") + 1, DETECTIONS):
            yield from ((f"{spelled[:place]}D{spelled[place:]}", target) for target in TARGETS)


def first_to_reach(recalls: Any, target: float) -> int:
    return next(place for place, recall in enumerate(recalls) if recall >= target)


def imitate(flaws: frozenset[str], spelled: str, target: float) -> float:
    case = hits.ranked_list(spelled.replace("D", "T" if "reuses" in flaws else "F"), N_GT)
    precisions, recalls = hits.imitate(flaws, **case)
    return precisions[first_to_reach(recalls, target)]


def solve(candidate: tuple[str, float]) -> lists.Solved:
    spelled, target = candidate
    case = hits.ranked_list(spelled, N_GT)
    precisions, recalls = precision_recall(**case)
    place = first_to_reach(recalls, target)
    swapped, by_all = precision_slips(from_hits(**case), {"hits": case["tp"]})
    wrong_precisions = replace(swapped, title="this is the recall, not the precision"), by_all
    return float(precisions[place]), [
        *lists.slips_of(MISTAKES, imitate, spelled, target),
        *(replace(slip, value=float(slip.value[place])) for slip in wrong_precisions),
    ]


POOL = lists.Pool(candidates, solve)


def generate(rng: StableRandom) -> Problem:
    spelled, target = candidate = POOL.pick(rng)
    answer, slips = solve(candidate)
    scene = lists.scene_of(rng, spelled, N_GT)
    (unjudged, truth), (found, _) = scene_marks(scene), lists.matched(scene)
    for mark in (*unjudged, *found):
        mark.name = NAMES[mark.index]
    ranked = lists.in_rank_order(found)
    lies_on = [
        truth[row.argmax()].name if row.any() else "none"
        for row in iou_matrix(scene.boxes, scene.gt_boxes)
    ]
    duplicate = ranked[spelled.index("D")]
    owner = next(mark for mark in ranked if lies_on[mark.index] == lies_on[duplicate.index])
    place = first_to_reach(lists.curve(ranked, N_GT)[1], target)
    n_tp, last = spelled[: place + 1].count("T"), ranked[place]
    return Problem(
        question=[
            f"An image has {N_GT} objects and {DETECTIONS} detections. The table names the object "
            f"that each detection overlaps, always with enough IoU for a match. {lists.LEGEND}",
            f"Go down the detections in rank order, and stop as soon as recall is at least "
            f"{target}. What is the precision there? {lists.TWO_DECIMALS}",
        ],
        table=[
            ["detection", "score", "object"],
            *([mark.name, f"{mark.score:.2f}", lies_on[mark.index]] for mark in found),
        ],
        picture=lists.picture(unjudged, truth),
        answer=answer,
        slips=slips,
        steps=[
            Step(
                f"{owner.name} and {duplicate.name} both overlap {lies_on[owner.index]}. "
                f"{owner.name} has the higher score and takes it, so {duplicate.name} is a false "
                "positive (FP). So is each detection without an object. The others are true "
                "positives (TP).",
                lists.picture(found, truth),
            ),
            *lists.curve_steps(ranked, N_GT)[:2],
            Step(
                f"Recall first reaches {target} at {last.name}, where it is "
                f"{n_tp}/{N_GT} {lists.equals(n_tp / N_GT)}. Up to there, {n_tp} of the "
                f"{place + 1} detections are true positives. So precision is "
                f"{n_tp}/{place + 1} {lists.equals(answer)}."
            ),
        ],
    )


SKILL = Skill("precision_recall", "Precision and recall", "1-chapter/02_definitions", 4, generate)
