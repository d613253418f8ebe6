"""`best_threshold`: the score threshold at which the errors cost least."""

from collections.abc import Iterator
from math import inf
from random import Random
from typing import Any

from nmslab.check.cases import Case, Cases, moving
from nmslab.check.experiments import Lists
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.shrink import without_a_row
from nmslab.contracts.practice import BEST_THRESHOLD
from nmslab.drawing.costs import cost_chart
from nmslab.evaluation import sweep
from nmslab.exercises.practice.rules import THRESHOLD_RULES
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY
from nmslab.exercises.shared.simplifying import rounder_scores

PRICES = [0.5, 1, 1, 2, 3, 5, 10]  # exact in binary, so that ties are exact too


def priced(
    hits: str, miss: float = 1, alarm: float = 1, scores: list[float] | None = None, unseen: int = 0
) -> Case:
    """The case whose list reads like "TFT", by default with the scores 0.9, 0.8, ..."""
    return {
        "scores": scores or [(9 - place) / 10 for place in range(len(hits))],
        "tp": [letter == "T" for letter in hits],
        "n_gt": max(hits.count("T") + unseen, 1),
        "miss_cost": miss,
        "false_alarm_cost": alarm,
    }


def _random(rng: Random, size: int, ties: bool) -> Case:
    levels = rng.choices(range(-200, 1000, 250), k=size) if ties else rng.sample(range(999), size)
    hits = "".join("T" if rng.randint(-200, 1000) < level else "F" for level in levels)
    scores = [level / 1000 for level in levels]
    return priced(hits, rng.choice(PRICES), rng.choice(PRICES), scores, rng.randint(0, 3))


def _edge_cases(case: Case) -> int:
    costs = sweep(**case).costs
    tied_scores = len(set(case["scores"])) < len(case["scores"])
    return tied_scores + int((costs == costs.min()).sum() > 1) + int(costs[0] == costs.min())


def _smaller(case: Case) -> Iterator[Case]:
    yield from without_a_row(case, "scores", "tp")
    yield case | {"scores": rounder_scores(case["scores"])}
    yield case | {"n_gt": max(sum(case["tp"]), 1)}
    for name in ("miss_cost", "false_alarm_cost"):
        yield from (case | {name: price} for price in (1, 2, 3))


def imitate(
    flaws: Flaws, scores: list[float], tp: list[bool], n_gt: int, miss: float, alarm: float
) -> float:
    """`best_threshold`, with flaws."""
    if not scores and "crashes_on_empty" in flaws:
        raise ValueError
    if "swapped" in flaws:
        miss, alarm = alarm, miss
    if "unpriced" in flaws:
        miss = alarm = 1
    ranking = sorted(zip(scores, tp, strict=True), key=lambda pair: -pair[0])
    options = []
    for count, threshold in enumerate([inf, *(score for score, _ in ranking)]):
        kept = [hit for score, hit in ranking if score >= threshold]
        if "strict" in flaws:
            kept = [hit for score, hit in ranking if score > threshold]
        if "splits_ties" in flaws:
            kept = [hit for _, hit in ranking[:count]]
        options.append((miss * (n_gt - sum(kept)) + alarm * kept.count(False), threshold))
    if "always_keeps" in flaws:
        options = options[1:] or options
    if "first_dip" in flaws:
        rises = (at for at in range(1, len(options)) if options[at][0] > options[at - 1][0])
        options = options[: next(rises, None)]
    if "lowest_stays" in flaws:
        options = [one for one in options if one[0] < options[0][0]][-1:] or options[:1]
    if "ascending" in flaws:
        options[1:] = options[:0:-1]
    cost, threshold = min(options[::-1] if "lowest" in flaws else options, key=lambda pair: pair[0])
    return float(cost) if "returns_cost" in flaws else threshold


def narrate(case: Case) -> str:
    """The list and the costs in words."""
    pairs = sorted(zip(case["scores"], case["tp"], strict=True), reverse=True)
    listed = ", ".join(f"{score} ({'TP' if hit else 'FP'})" for score, hit in pairs)
    return (
        f"{f'The scores are {listed}' if pairs else 'There are no detections'}, and `n_gt` is "
        f"{case['n_gt']}. A false negative costs {case['miss_cost']} and a false positive "
        f"{case['false_alarm_cost']}."
    )


def draw(case: Case, threshold: Any) -> str:
    """The cost of every threshold, with a ring on this one."""
    choices = sweep(**case)
    return cost_chart(choices, choices.at(threshold), case["miss_cost"], case["false_alarm_cost"])


EXERCISE = Function(
    contract=BEST_THRESHOLD,
    points=4,
    cases=Cases(
        example=priced("TTFTTFFT"),
        designed=[
            priced(""),
            priced("T"),
            priced("F"),
            priced("TF", unseen=2),
            priced("TFT"),
            priced("TFTT"),
            priced("TFFT"),
            priced("TFFTTT"),
            priced("TFFFTT"),
            priced("TFT", miss=2),
            priced("TFT", alarm=2),
            priced("TFTT", alarm=3),
            priced("FT", miss=3),
            priced("TFT", scores=[0.3, 0.1, 0.8]),
            priced("TTF", scores=[2.5, -1.5, -3.0]),
            priced("TTFF", scores=[0.9, 0.5, 0.5, 0.5]),
            priced("TFFT", scores=[0.9, 0.5, 0.5, 0.5]),
        ],
        random=_random,
        fair=lambda case: True,
        edge_cases=_edge_cases,
        smaller=_smaller,
        moved=moving("scores", unit=0.001),
    ),
    rules=THRESHOLD_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "swapped",
            "the two costs are swapped",
            "`miss_cost` is for a false negative: an object that no kept box found. "
            "`false_alarm_cost` is for a false positive: a kept box that found no object.",
        ),
        Mistake(
            "unpriced",
            "the two costs are ignored",
            "This only counts the errors. Multiply each kind of error by its cost.",
        ),
        Mistake(
            "strict",
            "a score equal to the threshold is dropped",
            "A score threshold keeps every score that reaches it.",
        ),
        Mistake(
            "first_dip",
            "the search stops at the first rise in cost",
            "The cost can rise at a false positive, and later fall lower than before.",
        ),
        Mistake(
            "lowest_stays",
            "it returns the last threshold that beats keeping no box, not the cheapest",
            "Is each threshold compared with the lowest cost so far? And are its errors counted "
            "from 0?",
        ),
        Mistake(
            "returns_cost",
            "this is the lowest cost, not its threshold",
            "Return the threshold at which the cost is lowest.",
        ),
        Mistake(
            "always_keeps",
            "keeping no box is never tried",
            "If it is cheapest to keep no box at all, the answer is `np.inf`.",
            minor=True,
        ),
        Mistake(
            "lowest ascending",
            "of equally cheap thresholds, the lowest wins",
            "The rule asks for the highest, which keeps the fewest boxes for that cost.",
            minor=True,
        ),
        Mistake(
            "splits_ties",
            "detections of equal score are split",
            "No threshold can keep one of them and drop another. Count them together.",
            minor=True,
        ),
        CRASHES_ON_EMPTY,
    ],
    lists=Lists(items=("scores", "tp")),
    narrate=narrate,
    draw=draw,
    widget="widgets.CheapestThreshold(scenes.from_scored_hits(scores, tp, n_gt), miss_cost, "
    "false_alarm_cost, best_threshold=best_threshold)",
    hints=(
        "Start with one threshold: which detections does it keep, and what does that cost?",
        "`tp[scores >= threshold]` says which kept detections are true positives. How do you get "
        "the false positives and the false negatives from it?",
        "List the candidates from the highest down, with infinity first. Compute the cost of "
        "each, and return the first candidate with the lowest cost.",
    ),
)
