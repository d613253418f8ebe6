"""The mAP of two images, with a class that is never detected and a class that has no objects."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, permutations, product
from typing import Any

import numpy as np

from nmslab.definitions.mean_ap import mean_ap
from nmslab.drawing.chart import chart
from nmslab.drawing.markup import GREY, text
from nmslab.drawing.stage import Mark, stage
from nmslab.drills import lists
from nmslab.drills.boxes import falling_scores
from nmslab.drills.problem import Problem, Skill, Step
from nmslab.exercises.chapter.many_images.mean_ap import EXERCISE, data_set, imitate
from nmslab.scenes import box_name
from nmslab.scenes.personal import StableRandom
from nmslab.text.html import tag
from nmslab.text.numbers import count

Place = tuple[int, int, int]  # image, class, and cell of that image

ANIMALS = ("cat", "dog", "cow", "hen", "owl", "pig")
COMMON, RARE, UNFOUND, ABSENT = range(4)
OBJECTS = [
    *[(0, COMMON, 0), (0, COMMON, 1), (0, RARE, 2)],
    *[(1, COMMON, 0), (1, RARE, 1), (1, UNFOUND, 2)],
]
# A detection in the place of an object is a true positive.
OF_COMMON = [(0, COMMON, 0), (0, COMMON, 3), (1, COMMON, 0), (1, COMMON, 3)]
OF_RARE = [(0, RARE, 2), (1, RARE, 4)]
OF_ABSENT = [(0, ABSENT, 4)]
CELLS = 2 * lists.COLUMNS  # the cells in one image
HEADING = 4  # the room above an image, for its name

MISTAKES = [
    *(lists.named(EXERCISE.mistakes, id) for id in ("per_image", "skips_unfound", "counts_absent")),
    lists.named(EXERCISE.mistakes, "pooled", title="a class with more objects counts more"),
]


def case_of(ranked: Sequence[Place]) -> Any:
    """The arguments of `mean_ap`."""
    dets = [(*place[:2], lists.box_in(place[2]).tolist(), -at) for at, place in enumerate(ranked)]
    gts = [(image, cls, lists.box_in(cell).tolist()) for image, cls, cell in OBJECTS]
    return data_set(dets, gts).values()


def wrong_map(flaws: frozenset[str], *case: Any) -> float:
    """The mAP with these flaws. By hand, "pooled" most likely means weighting the classes."""
    return float(imitate(frozenset(["weighted"]) if "pooled" in flaws else flaws, *case)[1])


def solve(orders: Sequence[Sequence[Place]]) -> lists.Solved:
    case = case_of([place for order in orders for place in order])
    return mean_ap(*case)[1], lists.slips_of(MISTAKES, wrong_map, *case)


POOL = lists.Pool(lambda: product(*map(permutations, (OF_COMMON, OF_RARE, OF_ABSENT))), solve)


def picture(marks: Sequence[Mark]) -> str:
    """The two images, one above the other."""
    height = 2 * lists.DOWN + HEADING
    view, frames = lists.view_of(2 * height / lists.DOWN), []
    for image in range(2):
        bounds = 0, image * height + HEADING, view.bounds[2], (image + 1) * height
        left, top, _, _ = view.place(bounds)
        frames.append(tag("rect", **view.frame(bounds), fill="none", stroke=GREY))
        frames.append(text(f"Image {image + 1}", left, top - 3, "start"))
    drawn = []
    for mark in marks:
        down = mark.image * height + HEADING
        drawn.append(replace(mark, box=np.add(mark.box, (0, down, 0, down))))
    return stage(drawn, view, "Two images with their detections and objects", frames)


def generate(rng: StableRandom) -> Problem:
    orders = POOL.pick(rng)
    answer, slips = solve(orders)
    names, images = rng.shuffled(ANIMALS), rng.shuffled(range(2))
    cells = [rng.shuffled(range(CELLS)) for _ in images]
    detections = [place for order in orders for place in order]
    dealt = iter(rng.shuffled(falling_scores(rng, len(detections), lists.LOWEST)))
    scores = {
        place: score
        for order in orders
        for place, score in zip(order, sorted(islice(dealt, len(order)), reverse=True), strict=True)
    }

    def mark(place: Place, index: int, name: str, state: str, score: float = 0) -> Mark:
        image, cls, cell = place
        box = lists.box_in(cells[image][cell], "T" if state == "hit" else "F")
        return Mark(box, index, name, state, names[cls], score=score, image=images[image])

    rows = sorted(rng.shuffled(detections), key=lambda place: images[place[0]])
    found = [
        mark(place, at, box_name(at), "hit" if place in OBJECTS else "false-alarm", scores[place])
        for at, place in enumerate(rows)
    ]
    truth = [mark(place, at, "", "truth") for at, place in enumerate(OBJECTS)]
    aps, _ = mean_ap(*case_of(detections))

    def holds(image: int) -> str:
        kinds = sorted(one.kind for one in truth if one.image == image)
        *others, last = (count(kinds.count(kind), kind) for kind in dict.fromkeys(kinds))
        return f"Image {image + 1} has {', '.join(others)} and {last}."

    def class_step(cls: int) -> Step:
        ranked = lists.in_rank_order([one for one in found if one.kind == names[cls]])
        n_gt = sum(one.kind == names[cls] for one in truth)
        return Step(
            f"There are {count(n_gt, names[cls])}. Rank the {names[cls]} detections of both images "
            f"together: {lists.spoken(ranked)}. The precisions are "
            f"{lists.listed(lists.curve(ranked, n_gt)[0])}. With the envelope at each true "
            f"positive, AP = {lists.rectangles(ranked, n_gt)} = {lists.fraction(aps[cls])}.",
            chart(*lists.curve(ranked, n_gt), ranked),
        )

    return Problem(
        question=[
            f"{holds(0)} {holds(1)} There are {len(found)} detections. {lists.OUTCOMES} "
            f"{lists.LEGEND}",
            f"What is the mAP, with all-point AP? {lists.TWO_DECIMALS}",
        ],
        table=[
            ["detection", "image", "class", "score", "outcome"],
            *(
                [one.name, str(one.image + 1), one.kind, f"{one.score:.2f}", lists.outcome(one)]
                for one in found
            ),
        ],
        picture=picture(found + truth),
        answer=answer,
        slips=slips,
        steps=[
            class_step(COMMON),
            class_step(RARE),
            Step(
                f"The {names[UNFOUND]} is never detected, so its class has AP 0. There is no "
                f"{names[ABSENT]} in either image, so that class has no AP and is left out."
            ),
            Step(
                f"mAP is the plain mean over the {len(aps)} classes that have objects: "
                f"({' + '.join(map(lists.fraction, aps.values()))}) / {len(aps)} "
                f"{lists.equals(answer)}."
            ),
        ],
    )


SKILL = Skill("mean_ap", "mAP", "1-chapter/05_many_images", 5, generate)
