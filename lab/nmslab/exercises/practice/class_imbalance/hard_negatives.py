"""`hard_negatives`: the background examples of highest loss, so many for each object."""

from collections.abc import Iterator
from random import Random
from typing import Any

from nmslab.check.cases import Case, Cases, moving
from nmslab.check.experiments import Lists
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.shrink import without_a_row
from nmslab.contracts.practice import HARD_NEGATIVES
from nmslab.drawing.losses import loss_bars
from nmslab.exercises.practice.rules import MINING_RULES
from nmslab.exercises.shared.mistakes import CRASHES_ON_EMPTY


def case(losses: list[float], labels: list[int], ratio: int = 3) -> Case:
    return {"losses": losses, "labels": labels, "ratio": ratio}


def random_case(rng: Random, size: int, ties: bool) -> Case:
    ratio, objects = rng.randint(1, 4), rng.randint(0 if ties else 1, 1 + size // 4)
    labels = [1] * objects + [0] * (size if ties else ratio * objects + rng.randint(0, size))
    rng.shuffle(labels)
    levels = (
        rng.choices((0, 50, 200), k=len(labels)) if ties else rng.sample(range(400), len(labels))
    )
    return case([level / 100 for level in levels], labels, ratio)


def edge_cases(case: Case) -> int:
    losses, labels = case["losses"], case["labels"]
    too_few = labels.count(0) < case["ratio"] * sum(labels)
    return int(too_few + (len(set(losses)) < len(losses)) + (1 not in labels))


def smaller(old: Case) -> Iterator[Case]:
    yield from without_a_row(old, "losses", "labels")
    yield old | {"ratio": 1}
    levels = sorted(set(old["losses"]))
    yield old | {"losses": [(1 + levels.index(loss)) / 10 for loss in old["losses"]]}


def imitate(flaws: Flaws, losses: list[float], labels: list[int], ratio: int) -> list[Any]:
    """`hard_negatives`, with flaws."""
    pool = [at for at, label in enumerate(labels) if not label or "with_objects" in flaws]
    objects = 1 if "ratio_as_count" in flaws else sum(labels)
    wanted = (3 if "ignores_ratio" in flaws else ratio) * objects
    if ("crashes_on_empty" in flaws and not labels) or ("too_few" in flaws and wanted > len(pool)):
        raise IndexError
    if not wanted and flaws & {"all_for_none", "some_for_none"}:
        wanted = len(pool) if "all_for_none" in flaws else ratio
    sign, tie = 1 if "easiest" in flaws else -1, -1 if "later_first" in flaws else 1
    chosen = sorted(pool, key=lambda at: (sign * losses[at], tie * at))[:wanted]
    forms: dict[str, list[Any]] = {
        "positions": [pool.index(at) for at in chosen],
        "by_index": sorted(chosen),
        "hardest_last": chosen[::-1],
        "mask": [at in chosen for at in range(len(labels))],
        "values": [losses[at] for at in chosen],
    }
    return next((form for flaw, form in forms.items() if flaw in flaws), chosen)


def narrate(case: Case) -> str:
    """The batch in words, with a note on ties, since unstable sorts differ between machines."""
    words = "The losses are `{losses}` and the labels `{labels}`, at a ratio of {ratio}."
    if len(set(case["losses"])) < len(case["losses"]):
        words += " Equal losses go by index, and not every way to sort keeps them in that order."
    return words.format(**case)


def draw(case: Case, selected: Any) -> str:
    if any(type(index) is not int for index in selected):
        raise TypeError("only indices can be drawn")
    return loss_bars(case["losses"], case["labels"], selected)


EXERCISE = Function(
    contract=HARD_NEGATIVES,
    points=3,
    cases=Cases(
        example=case([0.1, 0.9, 0.4, 1.6, 0.2, 0.7], [0, 1, 0, 0, 0, 0]),
        designed=[
            case([0.9, 0.1, 0.2], [1, 0, 0], 1),
            case([0.5, 0.1, 0.3, 0.2, 0.4], [1, 0, 0, 0, 0]),
            case([0.1, 0.2, 0.3, 0.4], [1, 0, 1, 0], 1),
            case([0.1, 0.5, 0.5], [1, 0, 0], 1),
            case([0.1, 0.2], [1, 0]),
            case([0.1, 0.2], [0, 0], 1),
            case([at % 3 / 2 for at in range(40)], [1] * 6 + [0] * 34),  # fails an unstable sort
            case([], []),
        ],
        random=random_case,
        fair=lambda case: True,  # losses are equal or at least 0.01 apart
        edge_cases=edge_cases,
        smaller=smaller,
        moved=moving("losses", unit=0.01),
    ),
    rules=MINING_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "easiest",
            "the easiest negatives are selected",
            "A hard example has a high loss, and sorting puts the lowest first.",
        ),
        Mistake(
            "with_objects",
            "objects are selected too",
            "An object is not a negative, even if its loss is high. Training always uses all the "
            "objects.",
        ),
        Mistake(
            "positions",
            "the indices count only the negatives",
            "When you remove the objects, the other examples get new indices. Return the indices "
            "that they have in the whole batch.",
        ),
        Mistake(
            "ratio_as_count",
            "`ratio` is used as the total number to select",
            "It is the number for each object, so a batch with more objects gets more negatives.",
        ),
        Mistake("ignores_ratio", "`ratio` is ignored", "The result is always the one for 3."),
        Mistake(
            "by_index hardest_last",
            "the negatives come in the wrong order",
            "The task asks for the hardest first.",
        ),
        Mistake(
            "mask values",
            "the result is not a list of indices",
            "Say where the selected examples are in the batch, with one integer for each.",
        ),
        Mistake(
            "later_first",
            "a tie goes to the larger index",
            "If two losses are equal, the smaller index goes first. If you reverse a sorted list, "
            "that puts the larger index first.",
            minor=True,
        ),
        Mistake(
            "all_for_none some_for_none",
            "negatives are selected although there is no object",
            "With no objects, select no negatives. What does your code do when it should "
            "take 0 of them?",
            minor=True,
        ),
        Mistake(
            "too_few",
            "it crashes when there are too few negatives",
            "If there are fewer negatives than you need, select all of them.",
            minor=True,
        ),
        CRASHES_ON_EMPTY,
    ],
    lists=Lists(items=("losses", "labels")),
    narrate=narrate,
    draw=draw,
    widget="widgets.Mining(losses, labels, ratio, hard_negatives=hard_negatives)",
    hints=(
        "Which examples may be selected at all, and how many of them?",
        "Sort the negatives' indices rather than their losses. Python's `sorted` keeps equal "
        'items in order; `np.argsort` promises that only with `kind="stable"`.',
        "List the indices whose label is 0. Sort that list by the negative of the loss, so that "
        "you do not have to reverse it. Keep only as many as you need.",
    ),
)
