"""The 11-point AP of a list whose recalls lie exactly on levels, and end before 1."""

from functools import partial
from itertools import groupby

from nmslab.definitions.precision import eleven_point_ap, envelope
from nmslab.drawing.chart import chart
from nmslab.drawing.stage import Mark
from nmslab.drills import lists
from nmslab.drills.problem import Skill, Step
from nmslab.exercises.problems.ap_invariance.eleven_heights import LEVELS
from nmslab.exercises.problems.ap_invariance.eleven_point_ap import EXERCISE, imitate
from nmslab.exercises.shared.hits import ranked_list
from nmslab.text.numbers import number

DETECTIONS, N_TP, N_GT = 8, 3, 5
MISTAKES = [lists.named(EXERCISE.mistakes, id) for id in ("no_envelope", "skips", "strict")]
# With five objects, the mean of the ten levels above 0 is exactly the all-point AP.
TEN_LEVELS = lists.named(
    EXERCISE.mistakes, "no_zero", title="the level 0 is left out, or this is the all-point AP"
)


def solve(spelled: str) -> lists.Solved:
    case = ranked_list(spelled, N_GT).values()
    return eleven_point_ap(*case), lists.slips_of([*MISTAKES, TEN_LEVELS], imitate, *case)


POOL = lists.Pool(lambda: lists.spellings(DETECTIONS, N_TP), solve)


def steps(ranked: list[Mark], answer: float) -> list[Step]:
    precisions, recalls = lists.curve(ranked, N_GT)
    heights = [*envelope(precisions), 0]
    by_height = groupby(LEVELS, lambda level: lists.fraction(heights[recalls.searchsorted(level)]))
    runs = {height: [number(level) for level in levels] for height, levels in by_height}
    read = "; ".join(f"{height} at r = {', '.join(levels)}" for height, levels in runs.items())
    total = " + ".join(f"{len(levels)} × {height}" for height, levels in runs.items())
    return [
        Step(
            "At each level r, take the best precision at a recall of at least r, or 0 if the "
            f"list never reaches r. That is {read}.",
            chart(precisions, recalls, ranked, points=11),
        ),
        Step(f"AP is the mean of the eleven heights: ({total}) / 11 {lists.equals(answer)}."),
    ]


generate = partial(lists.ap_problem, "11-point AP", POOL, N_GT, steps)
SKILL = Skill("eleven_point_ap", "11-point AP", "2-exercises/F2_ap_invariance", 5, generate)
