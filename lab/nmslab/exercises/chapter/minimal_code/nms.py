"""`nms`: greedy non-maximum suppression."""

from dataclasses import replace
from typing import Any

from nmslab import drawing
from nmslab.check.cases import Cases, moving
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.contracts.chapter import NMS
from nmslab.exercises.chapter.minimal_code.rules import NMS_RULES
from nmslab.exercises.shared import scenes, suppression
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY, IGNORES_THRESHOLD
from nmslab.exercises.shared.scenes import Box

TORCHVISION = {  # these are mistakes in this course, but they are torchvision's rules
    "strict": "PyTorch's `torchvision.ops.nms` does what your code does: it suppresses only "
    "above τ. This course follows its textbook's convention, which suppresses at τ too.",
    "no_area": "PyTorch's `torchvision.ops.nms` does what your code does: it has no area rule "
    "for ties. This course follows its textbook's convention, which has one.",
}


def with_torchvision(mistake: Mistake) -> Mistake:
    """The mistake, with a note if torchvision does the same."""
    return replace(mistake, why=f"{mistake.why} {TORCHVISION.get(mistake.id, '')}".strip())


def imitate(flaws: Flaws, boxes: list[Box], scores: list[float], tau: float) -> Any:
    """`nms`, with flaws."""
    if not boxes and "crashes_on_empty" in flaws:
        raise IndexError
    order = scenes.ranking(flaws, boxes, scores)
    if "returns_early" in flaws:
        return order[:1] or None
    keep = _kept(flaws, boxes, scores, tau, order)
    if "positions" in flaws:
        keep = [order.index(index) for index in keep]
    if "ascending" in flaws:
        keep = sorted(keep)
    if "boxes" in flaws:
        return [[float(value) for value in boxes[index]] for index in keep]
    if "mask" in flaws:
        return [index in keep for index in range(len(boxes))]
    return keep


def _overlap(flaws: Flaws, kept: Box, other: Box) -> float:
    areas = scenes.size(kept), scenes.size(other)
    wholes = {"by_other_area": areas[1], "by_kept_area": areas[0], "by_smaller_area": min(areas)}
    for flaw in flaws & wholes.keys():
        return scenes.shared_area(kept, other) / wholes[flaw] if wholes[flaw] else 0
    return scenes.overlap(kept, other)


def _kept(
    flaws: Flaws, boxes: list[Box], scores: list[float], tau: float, order: list[int]
) -> list[int]:
    if "plus_one" in flaws:
        boxes = [[x_min, y_min, x_max + 1, y_max + 1] for x_min, y_min, x_max, y_max in boxes]

    def suppresses(a: int, b: int) -> bool:
        overlap = _overlap(flaws, boxes[a], boxes[b])
        return scenes.reaches(flaws, overlap, tau) != ("backwards" in flaws)

    if "nothing" in flaws:
        return order
    if "on_scores" in flaws:
        return [index for index in order if scenes.reaches(flaws, scores[index], tau)]
    if "also_on_scores" in flaws:
        order = [index for index in order if scenes.reaches(flaws, scores[index], tau)]
    keep: list[int] = []
    if "skips" in flaws:
        waiting = list(order)
        while waiting:
            keep.append(waiting.pop(0))
            for other in waiting:
                if suppresses(keep[-1], other):
                    waiting.remove(other)  # noqa: B909 (the very flaw)
        return keep
    for place, index in enumerate(order):
        rivals = order[:place] if "zombies" in flaws else keep
        rivals = rivals[-1:] if "last" in flaws else rivals[:1] if "top" in flaws else rivals
        if not any(suppresses(rival, index) for rival in rivals):
            keep.append(index)
        elif "never_reset" in flaws:
            break
    return keep


EXERCISE = Function(
    contract=NMS,
    points=6,
    cases=Cases(
        example=suppression.EXAMPLE,
        designed=suppression.DESIGNED,
        random=suppression.random,
        fair=suppression.fair,
        edge_cases=suppression.edge_cases,
        smaller=suppression.smaller,
        moved=moving("boxes"),
    ),
    rules=NMS_RULES,
    imitate=imitate,
    mistakes=[
        scenes.UNSORTED,
        scenes.LOWEST_FIRST,
        Mistake(
            "zombies",
            "a suppressed box is still suppressing others",
            "A box that has been removed is gone. Only kept boxes suppress.",
        ),
        Mistake(
            "last",
            "each box is compared with the last kept box only",
            "Any kept box can suppress it, including one that was kept much earlier.",
        ),
        Mistake(
            "top",
            "only the top box suppresses",
            "Every kept box suppresses its own duplicates, not just the first.",
        ),
        Mistake(
            "never_reset",
            "once one box is suppressed, all the later ones are too",
            "Each box gets a decision of its own. Is a flag still set from the box before, or "
            "does the loop end too early?",
        ),
        Mistake(
            "backwards",
            "the overlapping boxes are the ones kept",
            "A box that has a high IoU with a kept box is a duplicate. Keep the other boxes.",
        ),
        Mistake(
            "nothing",
            "nothing is ever suppressed",
            "Your function returns every box, even one that overlaps a better box a lot.",
        ),
        Mistake(
            "on_scores also_on_scores",
            "the threshold is applied to the scores",
            "τ is a threshold on IoU. In NMS a score only decides which box goes first.",
        ),
        Mistake(
            "positions",
            "it returns positions in the sorted list",
            "The caller has the boxes in their original order, and needs indices into that.",
        ),
        Mistake(
            "ascending",
            "the indices come back in ascending order",
            "They should come in rank order, best first.",
        ),
        Mistake(
            "boxes mask",
            "it returns boxes or a mask, not indices",
            "With indices, the caller can pick out boxes, scores and classes in rank order.",
        ),
        suppression.SKIPS,
        Mistake(
            "returns_early",
            "it returns after the first box",
            "The loop runs only once. Is your `return` inside the loop?",
        ),
        Mistake(
            "plus_one",
            "its IoU adds 1 to each width and height",
            "Much code on the web counts whole pixels in that way. Our boxes are half-open, so a "
            "width is `x_max - x_min`. Your `compute_iou` can do this part.",
        ),
        Mistake(
            "by_other_area by_kept_area by_smaller_area",
            "the overlap is divided by one box's area, not by the union",
            "Some NMS code on the web does that. It is not the IoU. Your `compute_iou` can do "
            "this part.",
        ),
        IGNORES_THRESHOLD,
        *map(with_torchvision, (scenes.STRICT, *scenes.TIE_MISTAKES)),
        CRASHES_ON_EMPTY,
    ],
    large_case=suppression.large,
    lists=suppression.LISTS,
    narrate=suppression.narrate,
    draw=lambda case, keep: drawing.suppression(case["boxes"], case["scores"], keep),
    widget="widgets.Suppression(boxes, scores, iou_threshold, nms=nms)",
    hints=(
        "There are two jobs: put the indices in rank order, and then go through them.",
        "Python compares tuples entry by entry, so one sort key can hold all three rules of the "
        "rank. A minus sign before a number makes the largest come first.",
        "Start with nothing kept. For each index in rank order, compare its box with the boxes "
        "kept so far, and keep it if none of them overlaps it enough.",
    ),
)
