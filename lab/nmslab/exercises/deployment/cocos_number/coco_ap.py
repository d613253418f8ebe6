"""`coco_ap`: the 101-point AP of one class at COCO's ten IoU thresholds, and their mean."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from random import Random
from statistics import fmean
from typing import Any

import numpy as np

from nmslab import drawing
from nmslab.check.cases import Case, Cases
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.rules import Rule
from nmslab.check.shrink import without_a_row
from nmslab.contracts.coco import COCO_AP, THRESHOLDS, Image
from nmslab.exercises.shared import matching, scenes
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY
from nmslab.exercises.shared.rules import Facts, differs, exact, is_share
from nmslab.exercises.shared.scenes import MARGIN, Box
from nmslab.scenes import Scene
from nmslab.text.html import side_by_side, tag
from nmslab.text.numbers import count

SAMPLING = {"all_point", "hundred_points", "no_envelope", "strict"}  # flaws in reading a curve
Hits = tuple[bool, ...]  # for each detection of a ranked list, whether it is a true positive
MOST_BOXES = 8  # in a random case. Each call makes ten matchings and reads 1,010 heights.


def imitate(flaws: Flaws, images: list[Image], max_dets: int) -> Any:
    """`coco_ap`, with flaws."""
    if "crashes_on_empty" in flaws and not all(boxes for boxes, _, _ in images):
        raise IndexError
    if "skips_no_truth" in flaws:
        images = [image for image in images if image[2]]
    if "skips_no_boxes" in flaws:
        images = [image for image in images if image[0]]
        if not _objects(images):
            return [[0.0] * len(THRESHOLDS), 0.0]
    parts = [[image] for image in images if image[2]] if "per_image" in flaws else [images]
    each = [
        [_ap(flaws & SAMPLING, hits, _objects(part)) for hits in _hits(flaws, part, max_dets)]
        for part in parts
    ]
    aps = [sum(column) / len(each) for column in zip(*each, strict=True)]
    return [aps, fmean(aps)]


def _objects(images: list[Image]) -> int:
    return sum(len(truth) for _, _, truth in images)


def _hits(flaws: Flaws, images: list[Image], max_dets: int) -> list[Hits]:
    """The ranked list at each threshold."""
    cap = None if flaws & {"no_cap", "one_cap"} else max_dets
    rows = [
        (score, box, flags)
        for boxes, scores, truth in images
        for score, box, flags in zip(
            scores[:cap], boxes, _matched(_frozen(boxes), _frozen(truth)), strict=False
        )
    ]
    if "ties_reversed" in flaws:
        rows.reverse()
    if "sorted_twice" in flaws:
        order = np.argsort([-score for score, _, _ in rows], kind="stable")
        rows = [rows[at] for at in order[order]]
    elif "argsort" in flaws and "unsorted" not in flaws:
        rows = [rows[at] for at in np.argsort([-score for score, _, _ in rows])]
    elif "unsorted" not in flaws:
        rows.sort(key=lambda row: (-row[0], -scenes.size(row[1]) if "by_area" in flaws else 0))
    rows = rows[:max_dets] if "one_cap" in flaws else rows
    return [tuple(flags[at] for _, _, flags in rows) for at in range(len(THRESHOLDS))]


def _frozen(boxes: list[Box]) -> tuple[Any, ...]:
    return tuple(map(tuple, boxes))


@lru_cache(maxsize=512)  # a diagnosis imitates each case with many sets of flaws
def _matched(boxes: tuple[Box, ...], truth: tuple[Box, ...]) -> list[Hits]:
    """For each detection, whether it is a true positive at each threshold."""
    each = [matching.imitate(frozenset(), boxes, truth, tau) for tau in THRESHOLDS]
    return list(zip(*each, strict=True))


@lru_cache(maxsize=4096)
def _ap(flaws: Flaws, hits: Hits, n_gt: int) -> float:
    curve = [(found / seen, found / n_gt) for seen, found in enumerate(accumulate(hits), start=1)]

    def height(point: float) -> float:
        reached = [p for p, r in curve if (r > point if "strict" in flaws else r >= point)]
        return max(reached[:1] if "no_envelope" in flaws else reached, default=0)

    if "all_point" in flaws:
        return fmean(height(found / n_gt) for found in range(1, n_gt + 1))
    return fmean(height(k / 100) for k in range(100 if "hundred_points" in flaws else 101))


def _outside(result: Any, *_: Any) -> Facts:
    for tau, ap in zip(THRESHOLDS, result[0], strict=True):
        if not is_share(ap):
            yield f"At {tau} your AP is {exact(ap)}."


def _not_the_mean(result: Any, *_: Any) -> Facts:
    if differs(mean := fmean(result[0]), result[1]):
        yield f"The mean of your ten APs is {exact(mean)}, but you return {exact(result[1])}."


def _wrong_aps(has_hits: bool) -> Callable[..., Facts]:
    def facts(result: Any, images: list[Image], max_dets: int) -> Facts:
        lists = _hits(frozenset(), images, max_dets)
        for tau, hits, ap in zip(THRESHOLDS, lists, result[0], strict=True):
            right = _ap(frozenset(), hits, _objects(images))
            if any(hits) == has_hits and differs(right, ap):
                yield f"At {tau} the AP is {exact(right)}, but yours is {exact(ap)}."

    return facts


RULES = [
    Rule("range", "each AP is between 0 and 1", "an AP is not between 0 and 1", _outside),
    Rule(
        "mean",
        "the second result is the mean of the ten APs",
        "the second result is not the mean of your ten APs",
        _not_the_mean,
    ),
    Rule(
        "nothing_found",
        "a threshold without true positives gives 0",
        "a threshold without true positives does not give 0",
        _wrong_aps(has_hits=False),
    ),
    Rule(
        "mean_height",
        "each AP is that of the ranked list",
        "an AP is not that of the ranked list",
        _wrong_aps(has_hits=True),
        in_full="the best `max_dets` of each image join one ranked list. AP is the mean of its "
        "envelope at 101 recalls",
    ),
]


def data_set(*images: Image, max_dets: int = 100) -> Case:
    """A case, from (boxes, scores, ground truth) for each image."""
    return {"images": [list(image) for image in images], "max_dets": max_dets}


def random(rng: Random, size: int, ties: bool) -> Case:
    """A random case: a few images with a row of objects, and boxes that fit more or less well."""
    counts = [rng.randint(0, 3) for _ in range(rng.randint(1, 3 if ties else 2))]
    homes = rng.choices(range(len(counts)), k=min(size, MOST_BOXES))
    images = []
    for image, objects in enumerate(counts):
        places = [[x, 8, x + 40, 48] for x in accumulate(rng.choices([9, 50, 50], k=objects + 1))]
        boxes: list[Box] = [
            [edge + rng.randint(-spread, spread) for edge in rng.choice(places)]
            for spread in rng.choices([1, 3, 7], k=homes.count(image))
        ]
        scores = scenes.random_scores(rng, len(boxes), ties=False)
        scores = [rng.choice([0.9, 0.6]) for _ in boxes] if ties else scores
        order = scenes.ranking(frozenset(), boxes, scores)
        images.append([[boxes[at] for at in order], [scores[at] for at in order], places[:objects]])
    return data_set(*images, max_dets=rng.choice([1, 2, 3]) if ties else 100)


def fair(case: Case) -> bool:
    """Whether the result is the same with exact thresholds and with pycocotools' rounded ones.

    Their recall points differ only where the number of objects is a multiple of 10. Also, no IoU
    may be near a threshold or another IoU, and each image must be in rank order, as the task
    promises.
    """
    for boxes, scores, truth in case["images"]:
        ious = np.sort(scenes.overlaps(boxes, truth), axis=1)
        is_near = np.abs(ious[..., None] - THRESHOLDS) <= MARGIN
        is_tied = (np.diff(ious, axis=1) <= MARGIN) & (ious[:, 1:] >= THRESHOLDS[0])
        is_ranked = scenes.ranking(frozenset(), boxes, scores) == list(range(len(boxes)))
        if is_near.any() or is_tied.any() or not is_ranked:
            return False
    return _objects(case["images"]) % 10 != 0


def edge_cases(case: Case) -> int:
    """Count the edge cases: equal scores, an image without detections, and too many detections."""
    images, max_dets = case.values()
    scores = sorted(score for _, its, _ in images for score in its)
    is_tied = any(high - low < MARGIN for low, high in pairwise(scores))
    return is_tied + (not all(boxes for boxes, _, _ in images)) + (len(scores) > max_dets)


def smaller(case: Case) -> Iterator[Case]:
    """Cases with fewer images, detections or objects."""
    images = case["images"]
    yield from without_a_row(case, "images")
    for at, (boxes, scores, truth) in enumerate(images):
        versions = [[_without(boxes, i), _without(scores, i), truth] for i in range(len(boxes))]
        versions += [[boxes, scores, _without(truth, i)] for i in range(len(truth))]
        for version in versions:
            yield case | {"images": [*images[:at], version, *images[at + 1 :]]}


def _without(rows: list[Any], at: int) -> list[Any]:
    return rows[:at] + rows[at + 1 :]


def moved(case: Case, by: int) -> Case:
    """See `Cases.moved`."""
    images = [
        [np.add(boxes, by).tolist(), scores, np.add(truth, by).tolist()]
        for boxes, scores, truth in case["images"]
    ]
    return case | {"images": images}


def narrate(case: Case) -> str:
    """The ranked list at each threshold at which it changes."""
    images, max_dets = case.values()
    starts: dict[Hits, float] = {}
    for tau, hits in zip(THRESHOLDS, _hits(frozenset(), images, max_dets), strict=True):
        starts.setdefault(hits, tau)
    lists = " ".join(
        f"From the threshold {tau} on, the ranked list is "
        f"{', '.join('TP' if hit else 'FP' for hit in hits) or 'empty'}."
        for hits, tau in starts.items()
    )
    each = " ".join(
        f"Image {at} has {count(len(boxes), 'detection')} and {count(len(truth), 'object')}."
        for at, (boxes, _, truth) in enumerate(images)
    )
    return f"{each} `max_dets` is {max_dets}. {lists}"


def draw(case: Case, result: Any) -> str:
    """A picture of each image."""
    pictures = [drawing.scene(Scene.of(*image)) for image in case["images"]]
    return side_by_side(*(tag("div", tag("div", f"Image {n}"), p) for n, p in enumerate(pictures)))


HERE, THERE, LOOSE, LARGE = [0, 0, 9, 9], [12, 0, 21, 9], [0, 0, 9, 7], [12, 0, 23, 11]
FOUND: Image = [HERE], [0.8], [HERE]
STRAY: Image = [THERE], [0.8], []

EXERCISE = Function(
    contract=COCO_AP,
    points=5,
    cases=Cases(
        example=data_set(([LOOSE], [0.9], [HERE, THERE])),
        designed=[
            data_set(([], [], [HERE])),
            data_set(FOUND),
            data_set(FOUND, ([], [], [HERE])),
            data_set(FOUND, ([THERE], [0.9], [])),
            data_set(([THERE, HERE], [0.9, 0.8], [HERE])),
            data_set(([LOOSE, HERE], [0.9, 0.8], [HERE])),  # each threshold matches anew
            # An IoU just above each threshold, and one just below it.
            *(
                data_set(
                    *(([[0, 0, 400, 400 * tau + by]], [tau], [[0, 0, 400, 400]]) for tau in five)
                )
                for five in (THRESHOLDS[:5], THRESHOLDS[5:])
                for by in (1, -1)
            ),
            data_set(([THERE, HERE], [0.9, 0.8], [HERE]), max_dets=1),
            data_set(([HERE], [0.9], [HERE]), FOUND, max_dets=1),
            data_set(FOUND, STRAY),  # ties
            data_set(STRAY, FOUND),
            data_set(FOUND, ([LARGE], [0.8], [])),
            # NumPy's default sort keeps the order of ties in a short array on some CPUs.
            data_set(*[([THERE] * 6, [0.8] * 3 + [0.6] * 3, []), FOUND] * 3),
        ],
        random=random,
        fair=fair,
        edge_cases=edge_cases,
        smaller=smaller,
        moved=moved,
    ),
    rules=RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "per_image",
            "each AP is a mean of per-image APs",
            "Match inside each image, but put the detections of all the images in one ranked list.",
        ),
        Mistake(
            "skips_no_truth",
            "an image without ground truth is skipped",
            "Its detections are all false positives, and they belong in the ranked list.",
        ),
        Mistake(
            "skips_no_boxes",
            "the objects of an image without detections are not counted",
            "They were all missed. Recall divides by the objects of every image.",
        ),
        Mistake(
            "unsorted",
            "the ranked list goes image by image",
            "Each image is in rank order, but the joined list is not. Sort it by score.",
        ),
        Mistake(
            "sorted_twice",
            "`order` is applied twice",
            "`precision_recall` sorts `tp` by `order` itself. Give it `tp` as the images have it.",
        ),
        Mistake(
            "all_point",
            "it computes all-point AP",
            "COCO does not take the exact area. It takes the mean of 101 heights of the envelope.",
        ),
        Mistake(
            "hundred_points",
            "the recall point 1 is left out",
            "Both 0 and 1 are points, so there are 101. A `range` stops before its end.",
        ),
        Mistake(
            "no_envelope",
            "a height is the first precision that reaches the point, not the best",
            "A later detection can have a higher precision. The envelope takes the best one.",
        ),
        Mistake(
            "strict",
            "a recall that is exactly at a point does not count",
            "The rule is “at least this recall”. With `>`, even a perfect detector is below 1.",
        ),
        Mistake(
            "no_cap",
            "detections beyond `max_dets` still count",
            "COCO looks at only the first `max_dets` detections of each image.",
            minor=True,
        ),
        Mistake(
            "one_cap",
            "`max_dets` cuts the joined list, not each image",
            "Every image may have `max_dets` detections of its own.",
            minor=True,
        ),
        Mistake(
            "by_area ties_reversed argsort",
            "equal scores do not keep their order",
            "In COCO's list, a tie goes to the earlier image. `nmslab.rank` gives it to the larger "
            "box. Reversing a sorted list reverses the ties too, and `np.argsort` may mix them "
            "unless you ask for a stable sort.",
            minor=True,
        ),
        CRASHES_ON_EMPTY,
    ],
    narrate=narrate,
    draw=draw,
    widget="widgets.TenThresholds([scenes.Scene.of(*image) for image in images], max_dets, "
    "coco_ap=coco_ap)",
    hints=(
        "What is the same at all ten thresholds? Compute that once, before the loop.",
        "Cut each image with `[:max_dets]`. Join the scores of all the images in one list, and "
        "sort it once to get `order`. At each threshold, join the images' `tp` in the same way.",
        "At each threshold, `nmslab.precision_recall` gives two arrays. For one recall point, "
        "pick the precisions whose recall is at least that point. Their `.max(initial=0)` is the "
        "height, also when there are none.",
    ),
)
