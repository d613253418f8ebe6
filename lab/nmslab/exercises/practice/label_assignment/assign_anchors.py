"""`assign_anchors`: label each anchor by its highest IoU."""

from collections.abc import Iterator
from operator import eq
from random import Random
from typing import Any

import numpy as np

from nmslab.check.cases import Case, Cases, moving
from nmslab.check.experiments import one_by_one
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.shrink import without_a_row
from nmslab.contracts.practice import ASSIGN_ANCHORS
from nmslab.drawing.targets import assignment_picture
from nmslab.exercises.practice.rules import ANCHOR_RULES
from nmslab.exercises.shared import matching, scenes
from nmslab.exercises.shared.scenes import Box
from nmslab.exercises.shared.simplifying import simpler_scene
from nmslab.scenes import box_name
from nmslab.scenes.training import four_anchors
from nmslab.training.label_assignment import IGNORED, NEGATIVE


def imitate(flaws: Flaws, anchors: list[Box], truth: list[Box], high: float, low: float) -> Any:
    """`assign_anchors`, with flaws."""
    if (not anchors and "needs_anchors" in flaws) or (not truth and "needs_truth" in flaws):
        raise ValueError
    if not truth and anchors and "max_of_nothing" in flaws:
        raise ValueError
    high, low = 0.5 if "fixed_high" in flaws else high, 0.4 if "fixed_low" in flaws else low
    if "wrong_axis" in flaws and truth and not anchors:
        raise ValueError
    if "transposed" in flaws or ("wrong_axis" in flaws and truth):
        anchors, truth = truth, anchors
    ious = [[scenes.overlap(anchor, box) for box in truth] for anchor in anchors]
    labels = [_label(flaws, row, high, low) for row in ious]
    favourites = [column.index(max(column)) for column in map(list, zip(*ious, strict=True))]
    if "one_each" in flaws:
        labels = [
            IGNORED if label >= 0 and favourites[label] != at else label
            for at, label in enumerate(labels)
        ]
    if "claims" in flaws:
        for gt, at in enumerate(favourites):
            labels[at] = gt
    if "claims_ties" in flaws:  # as in torchvision: each claimed anchor takes its own best object
        bests = list(map(max, zip(*ious, strict=True)))
        for at, row in enumerate(ious):
            if any(map(eq, row, bests)):
                labels[at] = row.index(max(row))
    return labels


def _label(flaws: Flaws, row: list[float], high: float, low: float) -> int:
    negative, ignored = (IGNORED, NEGATIVE) if "codes" in flaws else (NEGATIVE, IGNORED)
    high = low if "band_positive" in flaws else high
    enough = [gt for gt, value in enumerate(row) if scenes.reaches(flaws, value, high)]
    if not enough:
        best = max(row, default=0)
        below = best <= low if "low_inclusive" in flaws else best < low
        return negative if below or "band_negative" in flaws else ignored
    if flaws & {"first", "last"}:
        return enough[0 if "first" in flaws else -1]
    if "flags" in flaws:
        return 1
    return max(enough[::-1] if "last_tie" in flaws else enough, key=row.__getitem__)


def scene(anchors: list[Box], truth: list[Box], high: float = 0.5, low: float = 0.4) -> Case:
    """A case of `assign_anchors`."""
    thresholds = {"positive_threshold": high, "negative_threshold": low}
    return {"anchor_boxes": anchors, "gt_boxes": truth} | thresholds


def strips(*spans: tuple[int, int]) -> list[Box]:
    """Boxes of one height, whose IoUs are those of their spans."""
    return [[left, 0, right, 4] for left, right in spans]


def random(rng: Random, size: int, ties: bool) -> Case:
    """A random case: anchors and ground truth from the same piles."""
    boxes = scenes.random_boxes(rng, size + rng.randint(1, 2 + size // 3), ties)
    exact, usual = [(0.5, 0.25), (0.75, 0.5), (0.5, 0.5)], [(0.5, 0.4), (0.7, 0.3), (0.6, 0.45)]
    return scene(boxes[:size], boxes[size:], *rng.choice(exact if ties else usual))


def fair(case: Case) -> bool:
    """Whether no IoU is nearly on a threshold, or nearly tied with another of the same anchor."""
    anchors, truth, high, low = case.values()
    return all(matching.fair(anchors, [], truth, limit) for limit in (high, low))


def edge_cases(case: Case) -> int:
    """Count the edge cases: an empty list, a box without area, an IoU on a threshold, and a tie."""
    anchors, truth, high, low = case.values()
    ious = scenes.overlaps(anchors, truth)
    winners = (ious == ious.max(axis=1, initial=0, keepdims=True)) & (ious >= high)
    flat = any(scenes.size(box) == 0 for box in anchors + truth)
    on_boundary, tied = np.isin(ious, (high, low)).any(), (winners.sum(axis=1) > 1).any()
    return sum(map(bool, [not ious.size, flat, on_boundary, tied]))


def smaller(case: Case) -> Iterator[Case]:
    """Cases with fewer boxes, then with simpler ones."""
    yield from without_a_row(case, "anchor_boxes")
    yield from without_a_row(case, "gt_boxes")
    yield from simpler_scene(case, "anchor_boxes", "gt_boxes")


def narrate(case: Case) -> str:
    """The thresholds and the overlaps, from which the labels follow."""
    anchors, truth, high, low = case.values()
    if not anchors or not truth:
        groups = {"anchors": anchors, "objects": truth}
        return f"There are no {' and no '.join(name for name in groups if not groups[name])}."
    pairs = [
        f"IoU({box_name(at)}, G{gt}) = {value:.3g}"
        for (at, gt), value in np.ndenumerate(scenes.overlaps(anchors, truth))
    ]
    return f"Here τ₊ = {high:g} and τ₋ = {low:g}. {', '.join(pairs[:6])}."


def draw(case: Case, labels: Any) -> str:
    """The anchors, with these labels."""
    anchors, truth, *_ = ASSIGN_ANCHORS.arguments(case)
    known = range(IGNORED, len(truth))
    return assignment_picture(anchors, truth, [known[known.index(label)] for label in labels])


EXERCISE = Function(
    contract=ASSIGN_ANCHORS,
    points=5,
    cases=Cases(
        example=scene(*four_anchors()),
        designed=[
            scene(strips((0, 9), (0, 7), (0, 3), (0, 5)), strips((0, 16))),
            scene(strips((0, 9), (0, 7), (0, 3), (0, 5)), strips((0, 16)), 0.7, 0.3),
            scene(strips((0, 5)), strips((0, 4), (0, 5), (0, 3))),
            scene(strips((0, 5), (0, 4)), strips((0, 5))),
            scene(strips((0, 2)), strips((0, 4)), 0.5, 0.25),
            scene(strips((0, 1)), strips((0, 4)), 0.5, 0.25),
            scene(strips((1, 5)), strips((0, 4), (2, 6))),
            scene(strips((0, 4)), []),
            scene([], strips((0, 4))),
        ],
        random=random,
        fair=fair,
        edge_cases=edge_cases,
        smaller=smaller,
        moved=moving("anchor_boxes", "gt_boxes"),
    ),
    rules=ANCHOR_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "transposed wrong_axis",
            "there is a label for each object, not for each anchor",
            "Each anchor chooses an object. Check along which axis you look for the best IoU.",
        ),
        Mistake(
            "one_each",
            "an object gets only one positive anchor",
            "That is the rule of matching. Here, many anchors may have the same object.",
        ),
        Mistake(
            "first last",
            "an anchor takes any object that is close enough, not the best one",
            "When several objects reach the threshold, the anchor takes the one with the highest "
            "IoU.",
        ),
        Mistake(
            "band_negative band_positive",
            "no anchor is ever ignored",
            "An anchor between the two thresholds is neither an object nor background.",
        ),
        Mistake(
            "codes",
            "negative and ignored are swapped",
            "The label for background is -1, and the label for an ignored anchor is -2.",
        ),
        Mistake(
            "flags",
            "a positive anchor does not say which object it has",
            "The anchor must learn one particular box, so its label is that box's index.",
        ),
        Mistake(
            "claims claims_ties",
            "each object also claims its best anchor",
            "Many detectors add that step, but here only the thresholds decide.",
        ),
        Mistake(
            "fixed_high fixed_low",
            "a threshold argument is ignored",
            "The result is always the one for that threshold's default value.",
        ),
        scenes.STRICT,
        Mistake(
            "low_inclusive",
            "an IoU exactly at the negative threshold counts as background",
            "An anchor is negative only below that threshold.",
            minor=True,
        ),
        Mistake(
            "last_tie",
            "an IoU tie goes to the last object",
            "If objects have the same IoU, the anchor takes the one with the smallest index.",
            minor=True,
        ),
        Mistake(
            "needs_truth max_of_nothing",
            "it crashes on an image without objects",
            "An image may have no objects. Then every anchor on it is negative.",
            minor=True,
        ),
        Mistake(
            "needs_anchors",
            "it crashes without anchors",
            "With no anchors there is nothing to label, and the result is empty.",
            minor=True,
        ),
    ],
    lists=one_by_one("each anchor", "anchor_boxes", objects=["gt_boxes"]),
    narrate=narrate,
    draw=draw,
    widget=(
        "widgets.AnchorGrid(anchor_boxes, gt_boxes, positive_threshold, negative_threshold, "
        "assign_anchors=assign_anchors)"
    ),
    hints=(
        "Each anchor decides alone. Which two things must it know about its IoUs with the objects?",
        "In `nmslab.iou_matrix(anchor_boxes, gt_boxes)` each anchor has a row. With `axis=1`, "
        "`max` and `argmax` give one result for each row. Both fail on an empty row.",
        "First make every anchor negative, and stop if there are no objects. Then change the label "
        "of those whose best IoU reaches the lower threshold. Last, change those that reach the "
        "higher one.",
    ),
)
