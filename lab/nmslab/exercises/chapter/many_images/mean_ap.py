"""`mean_ap`: AP for each class over many images, and their mean."""

from collections import defaultdict
from collections.abc import Iterator
from random import Random
from statistics import fmean
from typing import Any

from nmslab import drawing
from nmslab.check.cases import Case, Cases, moving
from nmslab.check.experiments import Lists
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.shrink import without_a_row
from nmslab.contracts.chapter import MEAN_AP
from nmslab.exercises.chapter.minimal_code import all_point_ap
from nmslab.exercises.shared import matching, scenes
from nmslab.exercises.shared.ap_rules import MEAN_AP_RULES
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY, IGNORES_THRESHOLD
from nmslab.exercises.shared.scenes import Box
from nmslab.exercises.shared.simplifying import rounder_scores, simpler_boxes
from nmslab.scenes import from_records, records, two_images
from nmslab.text.html import side_by_side, tag

Rows = list[dict[str, Any]]


def imitate(flaws: Flaws, dets: Rows, gts: Rows, tau: float) -> Any:
    """`mean_ap`, with flaws."""
    if not dets and "crashes_on_empty" in flaws:
        raise IndexError
    if "ties_by_image" in flaws:
        dets = sorted(dets, key=lambda det: det["image_id"])
    order = scenes.ranking(flaws, _column(dets, "box"), _column(dets, "score"))
    ranked = _with_hits(flaws, [dets[index] for index in order], gts, tau)
    classes = set(_column(gts, "cls"))
    if "counts_absent" in flaws:
        classes |= set(_column(dets, "cls"))
    if any(flaw.startswith("skips_unfound") for flaw in flaws):
        classes &= set(_column(dets, "cls"))
    aps = {cls: _class_ap(flaws, _where(ranked, cls=cls), _where(gts, cls=cls)) for cls in classes}
    if "all_objects" in flaws:
        aps = {cls: ap * len(_where(gts, cls=cls)) / len(gts) for cls, ap in aps.items()}
    if "pooled" in flaws:
        return [aps, _ap(ranked, gts)]
    if not aps and "skips_unfound_crash" in flaws:
        raise ZeroDivisionError
    if not aps:
        return [aps, 0.0 if "skips_unfound_0" in flaws else float("nan")]
    weights = [len(_where(gts, cls=cls)) if "weighted" in flaws else 1 for cls in aps]
    return [aps, fmean(aps.values(), weights)]


def _with_hits(flaws: Flaws, ranked: Rows, gts: Rows, tau: float) -> Rows:
    """The ranked detections, each with its "tp"."""
    apart = [key for key in ("image_id", "cls") if f"across_{key}" not in flaws]
    marked, groups = [dict(det) for det in ranked], defaultdict(list)
    for det in marked:
        groups[tuple((key, det[key]) for key in apart)].append(det)
    for group, rows in groups.items():
        wanted = {key: value for key, value in group if f"any_{key}" not in flaws}
        truth = _column(_where(gts, **wanted), "box")
        flags = matching.imitate(flaws, _column(rows, "box"), truth, tau)
        for det, flag in zip(rows, flags, strict=True):
            det["tp"] = flag
    return marked


def _class_ap(flaws: Flaws, ranked: Rows, gts: Rows) -> float:
    images = set(_column(gts, "image_id"))
    if flaws & {"per_image", "per_any_image"}:
        images |= set(_column(ranked, "image_id")) if "per_any_image" in flaws else set()
        return fmean(
            [_ap(_where(ranked, image_id=i), _where(gts, image_id=i)) for i in images] or [0]
        )
    if "ignores_empty_images" in flaws:
        ranked = [det for det in ranked if det["image_id"] in images]
    return _ap(ranked, gts)


def _ap(ranked: Rows, gts: Rows) -> float:
    tp, order = _column(ranked, "tp"), list(range(len(ranked)))
    return all_point_ap.imitate(frozenset(), tp, order, len(gts)) if gts else 0.0


def _column(rows: Rows, key: str) -> list[Any]:
    return [row[key] for row in rows]


def _where(rows: Rows, **wanted: Any) -> Rows:
    return [row for row in rows if wanted.items() <= row.items()]


def data_set(dets: list[tuple[Any, ...]], gts: list[tuple[Any, ...]], tau: float = 0.5) -> Case:
    """A case, from rows of (image, class, box[, score])."""
    keys = ("image_id", "cls", "box", "score")
    found, truth = ([dict(zip(keys, row, strict=False)) for row in rows] for rows in (dets, gts))
    return {"dets": found, "gts": truth, "iou_threshold": tau}


def one_image(found: list[Box], scores: list[float], truth: list[Box], tau: float) -> Case:
    """A case of matching as a case of mAP."""
    dets = [(0, 0, box, score) for box, score in zip(found, scores, strict=True)]
    return data_set(dets, [(0, 0, box) for box in truth], tau)


def random(rng: Random, size: int, ties: bool) -> Case:
    """A random case: piles of boxes, spread over a few images and classes."""
    boxes = scenes.random_boxes(rng, size + rng.randint(1, 2 + size // 2), ties)
    images, classes = rng.choice([[0, 1], [7, 3], [0, 1, 4]]), rng.choice([[0], [0, 1], [5, 2, 2]])
    rows = [(rng.choice(images), rng.choice(classes), box) for box in boxes]
    scores = scenes.random_scores(rng, size, ties)
    dets = [(*row, score) for row, score in zip(rows, scores, strict=False)]
    return data_set(dets, rows[size:], rng.choice([0.25, 0.5] if ties else [0.2, 0.3, 0.5, 0.6]))


def as_one_image(case: Case) -> tuple[Any, ...]:
    """All the boxes together, as the arguments of matching."""
    dets, gts, tau = case.values()
    return _column(dets, "box"), _column(dets, "score"), _column(gts, "box"), tau


def smaller(case: Case) -> Iterator[Case]:
    """Cases with fewer records, then with simpler ones."""
    dets, gts, _ = case.values()
    yield from without_a_row(case, "dets")
    yield from without_a_row(case, "gts")
    yield case | {"iou_threshold": 0.5}
    scores = rounder_scores(_column(dets, "score"))
    yield case | {"dets": [det | {"score": s} for det, s in zip(dets, scores, strict=True)]}
    for boxes in simpler_boxes(_column(dets + gts, "box")):
        rows = [row | {"box": box} for row, box in zip(dets + gts, boxes, strict=True)]
        yield case | {"dets": rows[: len(dets)], "gts": rows[len(dets) :]}


def moved(case: Case, by: int) -> Case:
    """See `Cases.moved`."""
    move = moving("box")
    return case | {name: [move(row, by) for row in case[name]] for name in ("dets", "gts")}


def by_class(case: Case) -> Iterator[Case]:
    """The records of each class that has ground truth."""
    for cls in set(_column(case["gts"], "cls")):
        yield case | {name: _where(case[name], cls=cls) for name in ("dets", "gts")}


def narrate(case: Case) -> str:
    """A sentence on each class's ranked list."""
    dets, gts, tau = case.values()
    order = scenes.ranking(frozenset(), *as_one_image(case)[:2])
    ranked = _with_hits(frozenset(), [dets[index] for index in order], gts, tau)
    return " ".join(
        f"Class {cls} has M = {len(_where(gts, cls=cls))}, and its ranked list is "
        + (", ".join("TP" if det["tp"] else "FP" for det in _where(ranked, cls=cls)) or "empty")
        + "."
        for cls in sorted(set(_column(dets + gts, "cls")))
    )


def draw(case: Case, result: Any) -> str:
    """A picture of each image."""
    images = from_records(case["dets"], case["gts"])
    return side_by_side(*(tag("div", tag("div", i.title), drawing.scene(i)) for i in images))


HERE, THERE = [0, 0, 2, 2], [3, 0, 5, 2]

EXERCISE = Function(
    contract=MEAN_AP,
    points=6,
    cases=Cases(
        example=dict(
            zip(["dets", "gts", "iou_threshold"], [*records(two_images()), 0.5], strict=True)
        ),
        designed=[
            *(one_image(*parts) for parts in matching.DESIGNED if parts[2]),
            data_set([(1, 0, HERE, 0.9)], [(0, 0, HERE)]),
            data_set([(0, 1, HERE, 0.9)], [(0, 0, HERE), (0, 1, THERE)]),
            data_set([(0, 0, HERE, 0.9)], [(0, 0, HERE), (0, 1, THERE)]),
            data_set([(0, 0, HERE, 0.9), (0, 1, THERE, 0.8)], [(0, 0, HERE)]),
            data_set([(1, 0, HERE, 0.9), (0, 0, HERE, 0.8)], [(0, 0, HERE)]),
            data_set([(0, 0, HERE, 0.9)], [(0, 0, HERE), (1, 0, HERE), (1, 0, THERE)]),
            data_set([(0, 0, HERE, 0.9)], [(0, 0, HERE), (0, 1, HERE), (0, 1, THERE)]),
            data_set([(0, 0, HERE, 0.9), (1, 0, HERE, 0.8)], [(0, 0, HERE), (1, 0, HERE)]),
            data_set([(1, 0, HERE, 0.9), (0, 0, HERE, 0.9)], [(0, 0, HERE)]),
            data_set([(0, 0, HERE, 0.9), (1, 0, [0, 0, 3, 3], 0.9)], [(0, 0, HERE)]),
        ],
        random=random,
        fair=lambda case: bool(case["gts"]) and matching.fair(*as_one_image(case)),
        edge_cases=lambda case: matching.edge_cases(*as_one_image(case)),
        smaller=smaller,
        moved=moved,
    ),
    rules=MEAN_AP_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "per_image per_any_image",
            "a class's AP is a mean of per-image APs",
            "Put all the detections of a class in one ranked list. In real use, all images have "
            "the same score threshold.",
        ),
        Mistake(
            "across_image_id any_image_id",
            "detections match ground truth in other images",
            "A detection can match only an object in its own image.",
        ),
        Mistake(
            "across_cls any_cls",
            "detections match ground truth of other classes",
            "A box in the right place with the wrong class is a false positive.",
        ),
        Mistake(
            "all_objects",
            "a class's recall is divided by the objects of all classes",
            "Each class is scored alone, so only its own objects can be found or missed.",
        ),
        Mistake(
            "pooled weighted",
            "the classes share one list, or large classes count more",
            "mAP is the plain mean over classes: a rare class counts as much as a common one.",
        ),
        Mistake(
            "skips_unfound skips_unfound_0 skips_unfound_crash",
            "a class without detections is skipped",
            "None of its objects was found, so its AP is 0. That 0 is part of the mean.",
        ),
        Mistake(
            "counts_absent",
            "a class without ground truth counts as 0",
            "A class with no objects has no recall, and so no AP. Leave it out of mAP.",
        ),
        Mistake(
            "ignores_empty_images",
            "detections are ignored on images without ground truth of their class",
            "Those are false positives, and they belong in the class's ranked list.",
        ),
        Mistake(
            "ties_by_image",
            "a tie is decided by the image",
            "If score and area are equal, the detection that is earlier in `dets` goes first, also "
            "across images. Sorting the detections by image loses that order.",
            minor=True,
        ),
        *matching.MISTAKES,
        IGNORES_THRESHOLD,
        scenes.UNSORTED,
        *scenes.TIE_MISTAKES,
        CRASHES_ON_EMPTY,
    ],
    lists=Lists(items=["dets"], parts=by_class, part="each class"),
    narrate=narrate,
    draw=draw,
    widget="widgets.ManyImages(scenes.from_records(dets, gts), iou_threshold, mean_ap=mean_ap)",
    hints=(
        "Which step happens inside one image, and which across all of them?",
        "Take one class at a time. Match image by image. Keep the results in one `tp` list, with "
        "one entry for each detection of that class.",
        "For each class that has ground truth, collect its dicts from both lists. Fill in `tp` "
        "one image at a time. Rank all its detections together. Compute AP with the number of its "
        "ground-truth boxes in all images. At the end, take the mean over the classes.",
    ),
)
