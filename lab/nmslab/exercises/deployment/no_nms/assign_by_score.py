"""`assign_by_score`: one positive for each tree, chosen by the first head's scores."""

from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np

from nmslab.check.cases import Case, Cases, moving
from nmslab.check.experiments import Lists
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.shrink import without_a_row
from nmslab.contracts.second_head import ASSIGN_BY_SCORE
from nmslab.drawing.pictures import fitted, truth_marks
from nmslab.drawing.targets import labelled_marks
from nmslab.exercises.deployment.no_nms.rules import SCORE_RULES
from nmslab.exercises.shared import scenes
from nmslab.exercises.shared.mistakes import IGNORES_THRESHOLD
from nmslab.exercises.shared.scenes import Box
from nmslab.exercises.shared.simplifying import simpler_scene
from nmslab.scenes import box_name
from nmslab.training.label_assignment import NEGATIVE


def imitate(
    flaws: Flaws, boxes: list[Box], scores: list[float], truth: list[Box], tau: float
) -> list[int]:
    """`assign_by_score`, with flaws."""
    if "needs_boxes" in flaws and truth and not boxes:
        raise ValueError
    if "boxes_choose" in flaws:
        return _as_in_matching(flaws, boxes, scores, truth, tau)
    labels = [NEGATIVE] * len(boxes)
    for gt, tree in enumerate(truth):
        ious = [scenes.overlap(box, tree) for box in boxes]
        free = [at for at, label in enumerate(labels) if label == NEGATIVE]
        offered = list(range(len(boxes))) if flaws & {"steals", "gives_up"} else free
        for at in _taken(flaws, offered, ious, scores, tau):
            if at in free or "gives_up" not in flaws:
                labels[at] = 1 if "flags" in flaws else gt
    return labels


def _taken(
    flaws: Flaws, offered: list[int], ious: list[float], scores: list[float], tau: float
) -> list[int]:
    """The boxes that one tree takes."""
    fitting = [at for at in offered if scenes.reaches(flaws, ious[at], tau)]
    if "touching" in flaws:
        fitting = [at for at in offered if ious[at] > 0]
    if "above_zero" in flaws:
        fitting = [at for at in fitting if scores[at] > 0]
    if not fitting:
        if "empty_argmax" in flaws:
            raise ValueError
        return [0] if scores and "first_anyway" in flaws else []
    if "many" in flaws:
        return fitting
    merits = ious if "best_iou" in flaws else scores
    if "product" in flaws:
        merits = [score * value for score, value in zip(scores, ious, strict=True)]
    rivals = offered if "tests_last" in flaws else fitting
    choose = min if "lowest" in flaws else max
    best = choose(rivals[::-1] if "last_tie" in flaws else rivals, key=merits.__getitem__)
    if best not in fitting:
        return []
    return [fitting.index(best) if "short_list" in flaws else best]


def _as_in_matching(
    flaws: Flaws, boxes: list[Box], scores: list[float], truth: list[Box], tau: float
) -> list[int]:
    labels = [NEGATIVE] * len(boxes)
    for at in sorted(range(len(boxes)), key=lambda at: -scores[at]):
        ious = {gt: scenes.overlap(boxes[at], tree) for gt, tree in enumerate(truth)}
        fitting = [gt for gt in ious if gt not in labels and scenes.reaches(flaws, ious[gt], tau)]
        labels[at] = max(fitting, key=ious.__getitem__, default=NEGATIVE)
    return labels


def scene(boxes: list[Any], scores: list[float], truth: list[Any], tau: float = 0.5) -> Case:
    """A case of `assign_by_score`."""
    found, trees = [*map(list, boxes)], [*map(list, truth)]
    return {"boxes": found, "scores": scores, "gt_boxes": trees, "iou_threshold": tau}


def random(rng: Random, size: int, ties: bool) -> Case:
    """A random case: boxes and trees from the same piles."""
    boxes = scenes.random_boxes(rng, size + rng.randint(1, 2 + size // 3), ties)
    scores, tau = scenes.random_scores(rng, size, ties), scenes.random_threshold(rng, ties)
    return scene(boxes[:size], scores, boxes[size:], tau)


def fair(case: Case) -> bool:
    """Whether rounding cannot move any IoU across the threshold."""
    boxes, _, truth, tau = case.values()
    return scenes.clear_of(scenes.overlaps(boxes, truth), tau)


def edge_cases(case: Case) -> int:
    """Count those of `scenes.count_edge_cases`, and one more if there are no boxes or no trees."""
    boxes, scores, truth, tau = case.values()
    ious = scenes.overlaps(boxes, truth)
    return (not boxes or not truth) + scenes.count_edge_cases(boxes + truth, scores, ious, tau)


def smaller(case: Case) -> Iterator[Case]:
    """Cases with fewer boxes, then with simpler ones."""
    yield from without_a_row(case, "boxes", "scores")
    yield from without_a_row(case, "gt_boxes")
    yield from simpler_scene(case, "boxes", "gt_boxes")


def narrate(case: Case) -> str:
    """The scores and the overlaps, from which the labels follow."""
    boxes, scores, truth, tau = case.values()
    if not boxes or not truth:
        return f"There are no {'trees' if boxes else 'boxes'}."
    pairs = [
        f"IoU({box_name(at)}, G{gt}) = {value:.3g}"
        for (at, gt), value in np.ndenumerate(scenes.overlaps(boxes, truth))
    ]
    return f"The scores are `{scores}`, and the threshold is {tau:g}. {', '.join(pairs[:6])}."


def draw(case: Case, labels: Any) -> str:
    """The boxes with these labels, and the trees."""
    boxes, scores, truth, _ = ASSIGN_BY_SCORE.arguments(case)
    return fitted(labelled_marks(boxes, scores, labels) + truth_marks(truth), "Each box's label")


TREE, CLOSE, LOOSE, POOR = (0, 0, 8, 8), (0, 0, 8, 7), (1, 1, 9, 9), (3, 2, 11, 10)

EXERCISE = Function(
    contract=ASSIGN_BY_SCORE,
    points=6,
    cases=Cases(
        example=scene([CLOSE, POOR, LOOSE], [0.6, 0.9, 0.7], [TREE, (3, 3, 11, 11)]),
        designed=[
            scene([CLOSE, LOOSE], [0.8, 0.9], [TREE]),
            scene([CLOSE, LOOSE], [0.2, 0.9], [TREE]),
            scene([LOOSE, CLOSE], [0.9, 0.6], [TREE]),
            scene([POOR, CLOSE], [0.9, 0.6], [TREE]),
            scene([POOR], [0.9], [TREE]),
            scene([POOR], [0.9], [TREE], 0.3),
            scene([LOOSE], [0.9], [TREE, (1, 1, 9, 10)]),
            scene([TREE, LOOSE], [0.9, 0.6], [CLOSE, (1, 0, 9, 8)]),
            scene([(0, 0, 8, 4)], [0.9], [TREE]),
            scene([LOOSE, CLOSE], [0.9, 0.9], [TREE]),
            scene([CLOSE, LOOSE], [0.9, 0.9], [TREE]),
            scene([POOR, CLOSE], [-1, -2], [TREE]),
            scene([CLOSE], [0.9], []),
            scene([], [], [TREE]),
        ],
        random=random,
        fair=fair,
        edge_cases=edge_cases,
        smaller=smaller,
        moved=moving("boxes", "gt_boxes"),
    ),
    rules=SCORE_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "many",
            "every box that fits a tree is positive",
            "That is one-to-many, which teaches the head to give duplicates. A tree takes one box.",
        ),
        Mistake(
            "best_iou product",
            "the IoU helps to choose among the boxes that fit",
            "The IoU only says which boxes fit. Among those, the score alone decides.",
        ),
        Mistake(
            "lowest",
            "a tree takes the box with the lowest score",
            "It should take the highest. Remember that `np.argsort` puts the lowest first.",
        ),
        Mistake(
            "touching",
            "a tree takes a box that only overlaps it a little",
            "A box fits only if its IoU reaches the threshold, however high its score is.",
        ),
        Mistake(
            "tests_last",
            "a tree looks only at the highest score in the whole image",
            "That box may lie on another tree. First find the boxes that fit, and then compare "
            "their scores.",
        ),
        Mistake(
            "steals",
            "a later tree takes a box that is not free",
            "A box can learn only one tree. Once it is taken, later trees must choose another.",
        ),
        Mistake(
            "gives_up",
            "a tree gets nothing when its first choice is taken",
            "It should take the best of the boxes that are still free.",
        ),
        Mistake(
            "boxes_choose",
            "the boxes choose their trees, as in matching",
            "In this rule the trees choose, in the order of their indices.",
        ),
        Mistake(
            "short_list",
            "a place among the boxes that fit is used as an index into all the boxes",
            "`scores[mask].argmax()` counts only the entries that the mask keeps. Turn that place "
            "back into an index.",
        ),
        Mistake(
            "first_anyway",
            "a tree that no box fits takes the first box",
            "`argmax` gives 0 when all the values are equal. Such a tree should take nothing.",
        ),
        Mistake(
            "empty_argmax",
            "it crashes when no free box fits a tree",
            "The first head misses some trees. Such a tree should take nothing.",
        ),
        Mistake(
            "flags",
            "a positive does not say which tree it has",
            "Its label is the index of that tree.",
        ),
        IGNORES_THRESHOLD,
        scenes.STRICT,
        Mistake(
            "last_tie",
            "of two boxes with the same score, the last wins",
            "A tie goes to the smallest index.",
            minor=True,
        ),
        Mistake(
            "above_zero",
            "a box with a score of 0 or less is never taken",
            "A score may be any number. Does 0 also stand for “no box” in your code?",
            minor=True,
        ),
        Mistake(
            "needs_boxes",
            "it crashes without boxes",
            "With no boxes there is nothing to label, and the result is empty.",
            minor=True,
        ),
    ],
    lists=Lists(items=["boxes", "scores"]),
    narrate=narrate,
    draw=draw,
    widget=(
        "widgets.OnePositive(boxes, scores, gt_boxes, iou_threshold, "
        "assign_by_score=assign_by_score)"
    ),
    hints=(
        "Start with every label at -1, and loop over the trees. Which two things must be true of "
        "a box before this tree may take it?",
        "`ious[:, gt]` holds every box's IoU with one tree. The labels so far tell you which boxes "
        "are free. `&` joins two masks.",
        "Turn the mask into indices, and skip the tree if there are none. Otherwise find the place "
        "of the highest score among them, and label the index that stands at this place.",
    ),
)
