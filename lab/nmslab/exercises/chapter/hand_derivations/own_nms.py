"""NMS by hand, on the learner's own six boxes."""

from typing import Any

import numpy as np

from nmslab.check.questions import Slip
from nmslab.definitions.boxes import area, intersection, iou
from nmslab.definitions.suppression import nms
from nmslab.exercises.chapter.hand_derivations.derivation import (
    GROWN,
    HALF_OPEN,
    PLUS_ONE,
    RANK,
    Derivation,
    DerivationStep,
    Values,
    indices,
    iou_slips,
    names,
    one_left_out,
)
from nmslab.exercises.shared.answer_rules import EACH_ONCE, SHARE
from nmslab.scenes import Scene
from nmslab.scenes.personal import THRESHOLD, suppression_scene


def head_and_rest(scene: Scene, queue: list[str]) -> tuple[Any, Any]:
    """The first box of a queue, and the boxes behind it."""
    boxes = scene.boxes[indices(queue)]
    return boxes[:1], boxes[1:]


def spared(queue: list[str], overlaps: Any, rule: Any = np.less) -> list[str]:
    """The boxes of the queue that its first box does not suppress."""
    return [name for name, value in zip(queue[1:], overlaps, strict=True) if rule(value, THRESHOLD)]


def area_slips(scene: Scene, _: Values) -> list[Slip]:
    return [
        Slip(area(scene.boxes + GROWN).astype(int), PLUS_ONE, HALF_OPEN, id="plus_one"),
        Slip(
            scene.boxes[:, 2:].prod(axis=1).astype(int),
            "a corner is read as a size",
            "The last two numbers are `x_max` and `y_max`, not the width and height.",
            id="xywh",
        ),
    ]


def intersections(scene: Scene, earlier: Values, margin: Any = 0) -> Any:
    best, rest = head_and_rest(scene, earlier["rank"])
    return intersection(best + margin, rest + margin).astype(int)


def first_ious(scene: Scene, earlier: Values) -> Any:
    areas = np.array(earlier["areas"])[indices(earlier["rank"])]
    shared = np.array(earlier["intersections"])
    return shared / np.maximum(areas[0] + areas[1:] - shared, 1)


def waiting_slips(_: Scene, earlier: Values) -> list[Slip]:
    queue, overlaps = earlier["rank"], earlier["ious"]
    return [
        Slip(
            spared(queue, overlaps, np.less_equal),
            "a box with an IoU of exactly τ is not suppressed",
            "A kept box suppresses every later box whose IoU with it is at least τ.",
            id="strict",
        ),
        Slip(
            spared(queue, overlaps, np.greater_equal),
            "these are the suppressed boxes",
            "List the boxes that overlap too little to be suppressed.",
            id="backwards",
        ),
    ]


def keep(scene: Scene, earlier: Values) -> list[str]:
    left = indices(spared(earlier["waiting"], earlier["second_ious"]))
    last_rounds = nms(scene.boxes[left], -np.arange(len(left)), THRESHOLD)
    return [earlier["rank"][0], *earlier["waiting"][:1], *names(np.array(left)[last_rounds])]


def keep_slips(scene: Scene, earlier: Values) -> list[Slip]:
    return [
        Slip(
            earlier["rank"][:1] + earlier["waiting"],
            "only the first box suppresses others",
            "Compare every kept box with the boxes that are still waiting.",
            id="top",
        ),
        Slip(
            sorted(keep(scene, earlier)),
            "the kept boxes are in alphabetical order",
            "NMS returns them in the order in which it kept them.",
            id="ascending",
        ),
    ]


EXERCISE = Derivation(
    id="own_nms",
    points=5,
    hints=(
        "Copy the table of round 1 from the five boxes, and fill it in with your own numbers. "
        "Check after each line. The later lines can stay blank.",
        "An intersection runs from the larger of the two min edges to the smaller of the two max "
        "edges, along x and along y. The union is area + area − intersection.",
        "Keep the first box in rank, and cross out each box whose IoU with it is 0.5 or more. "
        "Then do the same with the boxes that are still waiting, until none is waiting.",
    ),
    scene_of=suppression_scene,
    steps=[
        DerivationStep(
            "areas",
            lambda scene, _: area(scene.boxes).astype(int),
            "Width times height, for A to F in the order of the table.",
            area_slips,
            weight=0.5,
        ),
        RANK,
        DerivationStep(
            "intersections",
            intersections,
            "Compare the first box in your rank with each of the other five, in rank order.",
            lambda scene, earlier: [
                Slip(intersections(scene, earlier, GROWN), PLUS_ONE, HALF_OPEN, id="plus_one")
            ],
            weight=1,
        ),
        DerivationStep(
            "ious",
            first_ious,
            "Divide each intersection by the union of its two boxes.",
            lambda scene, earlier: iou_slips(*head_and_rest(scene, earlier["rank"])),
            weight=1,
        ),
        DerivationStep(
            "waiting",
            lambda _, earlier: spared(earlier["rank"], earlier["ious"]),
            "List, in rank order, the boxes that are neither kept nor suppressed after round 1.",
            waiting_slips,
            weight=0.5,
            small_errors=one_left_out,
        ),
        DerivationStep(
            "second_ious",
            lambda scene, earlier: iou(*head_and_rest(scene, earlier["waiting"])),
            "Compare the first waiting box with the other waiting boxes, and with no others.",
            lambda scene, earlier: iou_slips(*head_and_rest(scene, earlier["waiting"])),
            weight=0.5,
        ),
        DerivationStep(
            "keep",
            keep,
            "List the box that each round kept, until no box is waiting.",
            keep_slips,
            weight=1,
        ),
    ],
    rules={
        "rank": [EACH_ONCE],
        "ious": [SHARE],
        "waiting": [EACH_ONCE],
        "second_ious": [SHARE],
        "keep": [EACH_ONCE],
    },
    moral="Six boxes make fifteen pairs, but you needed only about half of them. "
    "NMS never looks at a suppressed box again.",
)
