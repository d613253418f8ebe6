"""Ranked lists of true and false positives: the cases of the precision, recall and AP exercises."""

from collections.abc import Iterator
from itertools import accumulate
from random import Random

import nmslab
from nmslab import drawing
from nmslab.check.cases import Case, Cases
from nmslab.check.mistakes import Flaws, Mistake

WORDS = {  # what a learner may type in a list
    **dict.fromkeys(["true positive", "tp", "hit"], "true"),
    **dict.fromkeys(["false positive", "fp", "false alarm"], "false"),
}


def ranked_list(hits: str, n_gt: int, order: list[int] | None = None) -> Case:
    """The case whose ranked list reads like "TFT"."""
    order = order or list(range(len(hits)))
    tp = [hits[order.index(index)] == "T" for index in range(len(hits))]
    return {"tp": tp, "order": order, "n_gt": n_gt}


def _spelled(case: Case) -> str:
    return "".join("T" if case["tp"][index] else "F" for index in case["order"])


def _random(rng: Random, size: int, round_recalls: bool) -> Case:
    hits = "".join(rng.choices("TF", [rng.randint(1, 4), 2], k=size))
    spare = rng.choice([0, 1, 2, 5, size])
    n_gt = rng.choice([10, 20]) if round_recalls else max(hits.count("T") + spare, 1)
    return ranked_list(hits, n_gt, rng.sample(range(size), size))


def _smaller(case: Case) -> Iterator[Case]:
    hits, n_gt, order = _spelled(case), case["n_gt"], case["order"]
    yield ranked_list(hits, n_gt)
    for gone in range(len(hits)):
        rest = [
            index - 1 if index > order[gone] else index for index in order if index != order[gone]
        ]
        yield ranked_list(hits[:gone] + hits[gone + 1 :], n_gt, rest)
    for fewer in range(max(hits.count("T"), 1), n_gt):
        yield case | {"n_gt": fewer}


def _renumbered(case: Case, by: int) -> Case:
    """The same ranked list, from detections that come in another order."""
    count = len(case["order"])
    step = 1 + by % max(count - 1, 1)
    return ranked_list(_spelled(case), case["n_gt"], [(at + step) % count for at in case["order"]])


def on_the_grid(case: Case) -> bool:
    """Whether some recall above 0 is exactly a multiple of 0.1."""
    return any(10 * hits % case["n_gt"] == 0 for hits in range(1, sum(case["tp"]) + 1))


CASES = Cases(
    example=ranked_list("TFTFTF", 3),
    designed=[
        ranked_list("", 2),
        ranked_list("F", 1),
        ranked_list("T", 1),
        ranked_list("T", 2),
        ranked_list("T", 3),
        ranked_list("FT", 1),
        ranked_list("TF", 1),
        ranked_list("TF", 3, [1, 0]),
        ranked_list("FTT", 3),
        ranked_list("TFT", 3, [2, 0, 1]),
        ranked_list("TFFTTT", 7),
        *(ranked_list("T" * hits, 10) for hits in (3, 6, 7)),
        ranked_list("TTTFTTTFTFFTT", 10),
    ],
    random=_random,
    fair=lambda case: True,
    edge_cases=lambda case: not case["tp"],
    smaller=_smaller,
    moved=_renumbered,
)


def imitate(
    flaws: Flaws, tp: list[bool], order: list[int], n_gt: int
) -> tuple[list[float], list[float]]:
    """Precisions and recalls, with any of the flaws below."""
    if not tp and "crashes_on_empty" in flaws:
        raise IndexError
    hits = list(accumulate(tp if "ignores_order" in flaws else [tp[index] for index in order]))
    count, total = len(tp), sum(tp)
    wrong_totals = {
        "by_detections": count,
        "by_hits": total,
        "by_hits_or_1": max(total, 1),
        "by_three": 3,
        "by_max": max(count, n_gt),
        "by_min": min(count, n_gt),
    }
    divisor = next((wrong_totals[flaw] for flaw in wrong_totals if flaw in flaws), n_gt)
    precisions = [found / seen for seen, found in enumerate(hits, start=1)]
    if "by_rank" in flaws:
        return precisions, precisions
    if "by_hits" in flaws and not total:
        return precisions, [float("nan")] * count
    return precisions, [found / divisor for found in hits]


RECALL_MISTAKES = (
    Mistake(
        "by_detections",
        "recall is divided by the number of detections",
        "Recall is the share of the objects that were found. "
        "The number of objects does not change when a detector reports more boxes.",
    ),
    Mistake(
        "by_rank",
        "recall is divided by the number of detections so far",
        "That is precision again. Recall divides by the same number at every rank.",
    ),
    Mistake(
        "by_hits by_hits_or_1",
        "recall is divided by the total number of true positives",
        "Then one true positive is enough to make it end at 1. That is right on the worked "
        "example, where every object is found. In other cases it hides the false negatives.",
    ),
    Mistake(
        "by_three",
        "recall is divided by 3, whatever the input",
        "The worked example has three objects. Other images have other counts.",
    ),
    Mistake(
        "by_max by_min",
        "recall's denominator depends on the number of detections",
        "It is the larger or the smaller of two counts, and only one of them belongs in recall.",
    ),
    Mistake(
        "ignores_order",
        "`order` is ignored",
        "`tp` is in input order. The curve follows the rank order, which `order` gives.",
    ),
)


def narrate(case: Case) -> str:
    """The ranked list in words."""
    hits = ", ".join(f"{letter}P" for letter in _spelled(case))
    listed = f"The ranked list is {hits}" if hits else "There are no detections"
    return f"{listed}, and the number of ground-truth boxes is {case['n_gt']}."


def draw_true_curve(case: Case, ap: float) -> str:
    """A picture of the right curve. The result is only a number, so it is not drawn."""
    return drawing.curve(*nmslab.precision_recall(**case))
