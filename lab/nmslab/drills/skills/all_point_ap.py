"""The all-point AP of a list with a dip in precision and false negatives."""

from functools import partial

from nmslab.definitions.precision import all_point_ap
from nmslab.drawing.stage import Mark
from nmslab.drills import lists
from nmslab.drills.problem import Skill, Step
from nmslab.exercises.chapter.minimal_code.all_point_ap import EXERCISE, imitate
from nmslab.exercises.shared.hits import ranked_list

DETECTIONS, N_TP, N_GT = 8, 4, 6
MISTAKES = [
    *(lists.named(EXERCISE.mistakes, id) for id in ("no_envelope", "mean", "final")),
    lists.BY_DETECTIONS,
    lists.BY_HITS,
]


def solve(spelled: str) -> lists.Solved:
    case = ranked_list(spelled, N_GT).values()
    return all_point_ap(*case), lists.slips_of(MISTAKES, imitate, *case)


POOL = lists.Pool(lambda: lists.spellings(DETECTIONS, N_TP), solve)


def steps(ranked: list[Mark], answer: float) -> list[Step]:
    return [
        lists.envelope_step(ranked, N_GT),
        Step(
            f"Each true positive adds a rectangle that is 1/{N_GT} wide and as high as the "
            "envelope. The objects that were not found add nothing. "
            f"So AP = {lists.rectangles(ranked, N_GT)} {lists.equals(answer)}."
        ),
    ]


generate = partial(lists.ap_problem, "all-point AP", POOL, N_GT, steps)
SKILL = Skill("all_point_ap", "All-point AP", "1-chapter/03_hand_derivations", 4, generate)
