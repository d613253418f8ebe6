"""Matching five detections to three objects, two of which overlap."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nmslab import drawing
from nmslab.check.mistakes import Flaws
from nmslab.definitions.boxes import iou_matrix
from nmslab.definitions.matching import match_detections
from nmslab.drawing.pictures import fitted, scene_marks
from nmslab.drills.boxes import (
    box_with,
    corners,
    detection_table,
    falling_scores,
    first_suitable,
    in_a_row,
    require,
    require_apart,
    slip,
)
from nmslab.drills.problem import Problem, Skill, Step
from nmslab.exercises.chapter.definitions.match_outcomes import best_fit_wins
from nmslab.exercises.chapter.definitions.who_survives import EQUALITY
from nmslab.exercises.chapter.hand_derivations.derivation import names
from nmslab.exercises.chapter.minimal_code.match_detections import EXERCISE, imitate
from nmslab.scenes import Scene
from nmslab.scenes.personal import EXACTLY, THRESHOLD, StableRandom
from nmslab.widgets.base.learner_code import LearnerCode
from nmslab.widgets.chapter.matching_narration import match_scene

BETTER, ENOUGH, TOO_LITTLE, ANY = (0.6, 0.8), (0.52, 0.58), (0.1, 0.45), (0, 1)


def draw_scene(rng: StableRandom) -> Scene:
    """A random scene. One detection must take its second choice, and one duplicate fits best."""
    scores = rng.shuffled(falling_scores(rng, 5))
    rows = rng.shuffled(range(5))
    require(scores[0] > scores[1] and scores[2] > scores[3])
    require(rows.index(0) < rows.index(1) and rows.index(3) < rows.index(2))
    second, alone = rng.box_at(0, 0), rng.box_at(0, 0)
    wanted = box_with(rng, (second, BETTER))
    spare = box_with(rng, (second, ENOUGH), (wanted, TOO_LITTLE))
    first = box_with(rng, (wanted, EXACTLY), (spare, TOO_LITTLE), (second, ANY))
    duplicate = box_with(rng, (alone, BETTER))
    hit = box_with(rng, (alone, ENOUGH), (duplicate, ANY))
    loose = box_with(rng, (alone, (0.2, 0.45)), (duplicate, ANY), (hit, ANY))
    boxes = in_a_row(rng, [wanted, spare, first, second], [hit, duplicate, loose, alone])
    return Scene.of(boxes[2:7], scores, rng.shuffled(boxes[[0, 1, 7]])).only(rows)


def attempt(rng: StableRandom) -> Problem:
    scene = draw_scene(rng)
    tp, order = match_detections(scene.boxes, scene.scores, scene.gt_boxes, THRESHOLD)

    def hits(flags: Any) -> list[str]:
        return names(order[np.array(flags)[order]])

    def work(made: Flaws) -> list[str]:
        found, truth = scene.boxes.tolist(), scene.gt_boxes.tolist()
        return hits(imitate(made, found, scene.scores.tolist(), truth, THRESHOLD)[0])

    fits = iou_matrix(scene.boxes, scene.gt_boxes).max(axis=1)
    by_fit = hits(match_detections(scene.boxes, fits, scene.gt_boxes, THRESHOLD)[0])
    slips = [
        slip(EXERCISE, "reuses", work),
        slip(EXERCISE, "gives_up", work),
        slip(EXERCISE, "strict", work, why=EQUALITY),
        slip(EXERCISE, "walks_input", work),
        replace(best_fit_wins(set(by_fit)), value=by_fit),
    ]
    require_apart(hits(tp), slips)
    truth = {f"G{index}": box for index, box in enumerate(scene.gt_boxes)}
    # Scores in the labels would hide too much of these eight boxes.
    marks = [replace(mark, raw_score=None) for group in scene_marks(scene) for mark in group]
    return Problem(
        question=[
            f"Match the detections A to E to the ground truth, with τ_IoU = {THRESHOLD}. "
            "All boxes have one class. Give the letters of the true positives, in rank order.",
            "The columns G0 to G2 give each detection's IoU with that ground-truth box.",
        ],
        table=[
            *detection_table(scene, **truth),
            *([name, corners(box), "", "", "", ""] for name, box in truth.items()),
        ],
        picture=fitted(marks, "five detections and three ground-truth boxes"),
        scene=scene,
        answer=hits(tp),
        slips=slips,
        steps=steps(scene, tp),
    )


def steps(scene: Scene, tp: Any) -> list[Step]:
    ranking = match_scene(scene, *scene_marks(scene), THRESHOLD, LearnerCode())
    favourites = iou_matrix(scene.boxes, scene.gt_boxes).argmax(axis=1)
    order = ", ".join(one.mark.name for one in ranking)
    worked = [Step(f"The detections choose in rank order: {order}.")]
    for one in ranking:
        name, favourite = one.mark.name, favourites[one.mark.index]
        words = f"{name} {one.reason}."
        if one.truth and one.truth.index != favourite:
            words = f"{name} fits G{favourite} best, but G{favourite} is already taken. {words}"
        worked.append(Step(words))
    found = ", ".join(one.mark.name for one in ranking if one.is_tp)
    picture = drawing.matching(scene.boxes, scene.scores, scene.gt_boxes, tp)
    return [*worked, Step(f"The true positives are {found}.", picture)]


SKILL = Skill(
    "matching", "Matching", "1-chapter/02_definitions", 4, partial(first_suitable, attempt)
)
