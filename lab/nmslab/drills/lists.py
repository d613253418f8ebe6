"""What the problems on ranked lists share: choosing a list, showing it, and working down it.

A list is spelled in rank order, with T for a true positive, D for a duplicate, and F for any other
false positive.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from nmslab.check.mistakes import Mistake
from nmslab.check.questions import Slip
from nmslab.definitions.boxes import rank
from nmslab.definitions.inputs import Boxes, Floats
from nmslab.definitions.matching import match_detections
from nmslab.definitions.precision import envelope, precision_recall
from nmslab.drawing.chart import chart
from nmslab.drawing.pictures import scene_marks
from nmslab.drawing.stage import Mark, stage
from nmslab.drawing.view import View
from nmslab.drills.boxes import falling_scores
from nmslab.drills.problem import TOLERANCE, Problem, Step
from nmslab.exercises.shared.hits import RECALL_MISTAKES
from nmslab.scenes import Scene
from nmslab.scenes.personal import StableRandom
from nmslab.text.numbers import number
from nmslab.text.tables import Rows

Solved = tuple[float, list[Slip]]  # the right answer, and the wrong ones

APART = 2 * TOLERANCE + 1e-9  # with a margin, so that rounding never decides
COLUMNS, ACROSS, DOWN = 4, 16, 18  # the boxes stand in a grid of cells, with room for labels
WIDTH = 260  # it is drawn narrow, so that the labels are large in print
LOWEST = 15  # the lowest score, in per cent
SHIFTS = {"T": 1, "D": -1, "F": 0}  # how far a detection is from the middle of its cell
OUTCOMES = "The table says whether each is a true positive (TP) or a false positive (FP)."
LEGEND = "In the picture, the shaded boxes are the objects."
TWO_DECIMALS = "Give two decimals."


def named(mistakes: Iterable[Mistake], id: str, **hand_version: Any) -> Mistake:
    """One of an exercise's mistakes, with another `title` or `why` if its own speaks of code."""
    return replace(next(one for one in mistakes if one.id == id), **hand_version)


BY_DETECTIONS = named(RECALL_MISTAKES, "by_detections")
BY_HITS = named(
    RECALL_MISTAKES, "by_hits", why="Recall divides by all the objects, whether found or not."
)


@dataclass(frozen=True)
class Pool:
    """The candidates on which each mistake gives an answer of its own. They are searched once."""

    candidates: Callable[[], Iterable[Any]]
    solve: Callable[[Any], Solved]

    @cached_property
    def by_answer(self) -> list[list[Any]]:
        """The good candidates in groups. In one group, the answers are too close to tell apart."""
        solved = [(*self.solve(candidate), candidate) for candidate in self.candidates()]
        groups: list[list[Any]] = []
        lowest = -np.inf
        for answer, slips, candidate in sorted(solved, key=lambda one: round(one[0], 9)):
            values = sorted([answer, *(slip.value for slip in slips)])
            if all(high - low > APART for low, high in pairwise(values)):
                if answer - lowest > APART:
                    groups.append([])
                    lowest = answer
                groups[-1].append(candidate)
        return groups

    def pick(self, rng: StableRandom) -> Any:
        """A random candidate. Every group is equally likely."""
        return rng.pick(rng.pick(self.by_answer))


def spellings(length: int, n_tp: int) -> list[str]:
    """Every list of T and F with so many true positives."""
    return [
        "".join("T" if place in places else "F" for place in range(length))
        for places in combinations(range(length), n_tp)
    ]


def slips_of(mistakes: Iterable[Mistake], imitate: Callable[..., Any], *case: Any) -> list[Slip]:
    """A slip for each mistake: the answer that it gives on the case."""
    return [
        Slip(float(imitate(frozenset([one.id]), *case)), one.title, one.why, one.id)
        for one in mistakes
    ]


def box_in(cell: int, outcome: str = "F") -> Boxes:
    """A box in a cell of the grid. It matches the cell's object, and overlaps no other."""
    row, column = divmod(cell, COLUMNS)
    return np.array([2, 6, 12, 12]) + [column * ACROSS, row * DOWN] * 2 + SHIFTS[outcome]


def scene_of(rng: StableRandom, spelled: str, n_gt: int, *, shuffle: bool = True) -> Scene:
    """A scene with this ranked list."""
    cells = rng.shuffled(range(n_gt + spelled.count("F")))
    objects, empty = cells[:n_gt], cells[n_gt:]
    boxes = []
    for place, outcome in enumerate(spelled):
        found = objects[: spelled[: place + 1].count("T")]
        cell = empty.pop() if outcome == "F" else found[-1] if outcome == "T" else rng.pick(found)
        boxes.append(box_in(cell, outcome))
    truth = [box_in(cell) for cell in sorted(objects)]
    scene, rows = Scene.of(boxes, falling_scores(rng, len(boxes), LOWEST), truth), range(len(boxes))
    return scene.only(rng.shuffled(rows)) if shuffle else scene


def matched(scene: Scene) -> tuple[list[Mark], list[Mark]]:
    """The marks of the detections, each as a true or false positive, and of the objects.

    The objects have no names, since G0 could be confused with the detection G.
    """
    found, truth = scene_marks(scene)
    tp, _ = match_detections(scene.boxes, scene.scores, scene.gt_boxes)
    for mark, is_tp in zip(found, tp, strict=True):
        mark.state = "hit" if is_tp else "false-alarm"
    return found, [replace(mark, name="") for mark in truth]


def view_of(rows: float) -> View:
    """The view of so many rows of the grid."""
    return View.of((0, 0, COLUMNS * ACROSS, rows * DOWN), WIDTH, 2 * WIDTH, margin=2)


def picture(found: Sequence[Mark], truth: Sequence[Mark]) -> str:
    """The marks in their grid. No coordinate is needed, and the scores are left to the table."""
    rows = max(np.asarray(mark.box)[3] for mark in [*found, *truth]) // DOWN + 1
    marks = [replace(mark, raw_score=None) for mark in [*found, *truth]]
    return stage(marks, view_of(rows), f"{len(found)} detections and the objects", [])


def outcome(mark: Mark) -> str:
    """TP or FP."""
    return "TP" if mark.state == "hit" else "FP"


def table(found: Sequence[Mark]) -> Rows:
    """Each detection's score and outcome."""
    rows = [[mark.name, f"{mark.score:.2f}", outcome(mark)] for mark in found]
    return [["detection", "score", "outcome"], *rows]


def fraction(value: float) -> str:
    """A ratio of small counts, as one writes it by hand: 2/3."""
    return str(Fraction(value).limit_denominator(100))


def listed(values: Iterable[float]) -> str:
    """Several ratios, with commas between them."""
    return ", ".join(map(fraction, values))


def in_rank_order(found: Sequence[Mark]) -> list[Mark]:
    """The marks, best first."""
    order = rank(np.array([mark.box for mark in found]), [mark.score for mark in found])
    return [found[index] for index in order]


def curve(ranked: Sequence[Mark], n_gt: int) -> tuple[Floats, Floats]:
    """The precisions and recalls down a ranked list."""
    return precision_recall([mark.state == "hit" for mark in ranked], range(len(ranked)), n_gt)


def spoken(ranked: Sequence[Mark]) -> str:
    """A ranked list in words."""
    return ", ".join(f"{mark.name} ({outcome(mark)})" for mark in ranked)


def curve_steps(ranked: Sequence[Mark], n_gt: int) -> list[Step]:
    """From the table to the precisions and recalls."""
    so_far = [round(recall * n_gt) for recall in curve(ranked, n_gt)[1]]
    return [
        Step(f"Rank the detections by score: {spoken(ranked)}."),
        Step(
            f"Recall is the true positives so far, divided by all {n_gt} objects: "
            f"{', '.join(f'{n_tp}/{n_gt}' for n_tp in so_far)}."
        ),
        Step(
            "Precision is the true positives so far, divided by the detections so far: "
            f"{', '.join(f'{n_tp}/{seen}' for seen, n_tp in enumerate(so_far, start=1))}."
        ),
    ]


def envelope_step(ranked: Sequence[Mark], n_gt: int) -> Step:
    """From the precisions to their envelope."""
    precisions, recalls = curve(ranked, n_gt)
    return Step(
        "The envelope is the best precision at each rank or any later one, so fill it in from the "
        f"last rank. In rank order, it is {listed(envelope(precisions))}.",
        chart(precisions, recalls, ranked),
    )


def rectangles(ranked: Sequence[Mark], n_gt: int) -> str:
    """The sum that gives all-point AP."""
    heights = envelope(curve(ranked, n_gt)[0])[[mark.state == "hit" for mark in ranked]]
    return f"({' + '.join(map(fraction, heights))}) × 1/{n_gt}"


def equals(value: float) -> str:
    """The end of a calculation, which says whether it is rounded."""
    return f"{'=' if abs(round(value, 3) - value) < 1e-9 else '≈'} {number(value)}"


def introduction(n_gt: int, detections: int) -> str:
    """What the table and the picture of one image show."""
    return f"An image has {n_gt} objects and {detections} detections. {OUTCOMES} {LEGEND}"


def ap_problem(
    name: str,
    pool: Pool,
    n_gt: int,
    last_steps: Callable[[list[Mark], float], list[Step]],
    rng: StableRandom,
) -> Problem:
    """A problem on one kind of AP. `last_steps` lead from the curve to the answer."""
    spelled = pool.pick(rng)
    answer, slips = pool.solve(spelled)
    found, truth = matched(scene_of(rng, spelled, n_gt))
    ranked = in_rank_order(found)
    return Problem(
        question=[introduction(n_gt, len(found)), f"What is the {name}? {TWO_DECIMALS}"],
        table=table(found),
        picture=picture(found, truth),
        answer=answer,
        slips=slips,
        steps=[*curve_steps(ranked, n_gt), *last_steps(ranked, answer)],
    )
