"""`error_type`: the type of a false positive."""

from collections.abc import Iterator
from itertools import permutations
from random import Random
from typing import Any

from nmslab import drawing, scenes
from nmslab.check.cases import Case, Cases, moving
from nmslab.check.experiments import Lists
from nmslab.check.functions import Function
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.shrink import without_a_row
from nmslab.contracts.practice import ERROR_TYPE
from nmslab.definitions.errors import best_ious
from nmslab.exercises.practice.rules import ERROR_TYPE_RULES
from nmslab.exercises.shared.mistakes import IGNORES_THRESHOLD
from nmslab.exercises.shared.scenes import Box
from nmslab.exercises.shared.simplifying import simpler_boxes
from nmslab.text.numbers import number

GROUPS = "own_boxes", "other_boxes"


def strips(own: list[int], other: list[int], match: float = 0.5, floor: float = 0.1) -> Case:
    """A case whose IoUs are these numbers divided by 40."""
    groups = [
        [[0, 0, width, 10] if width else [50, 0, 60, 10] for width in g] for g in (own, other)
    ]
    return _case([0, 0, 40, 10], *groups, match, floor)


def _case(*values: Any) -> Case:
    return dict(zip(["box", *GROUPS, "iou_threshold", "background_iou"], values, strict=True))


def _random(rng: Random, size: int, ties: bool) -> Case:
    counts = [rng.randint(not ties, 1 + size // 5) for _ in GROUPS]
    if ties:
        own, other = (rng.choices([0, 5, 10, 20, 30], k=count) for count in counts)
        return strips(own, other, rng.choice([0.5, 0.75]), rng.choice([0.125, 0.25]))
    x, y = rng.randint(-20, 40) / 2, rng.randint(-20, 40) / 2

    def near(reach: int) -> Box:
        left, top = x + rng.randint(-reach, reach), y + rng.randint(-reach, reach)
        return [left, top, left + rng.randint(16, 22), top + rng.randint(16, 22)]

    groups = [[near(rng.choice([3, 12, 30, 30])) for _ in range(count)] for count in counts]
    return _case(near(0), *groups, rng.choice([0.4, 0.5, 0.5, 0.7]), rng.choice([0.1, 0.1, 0.2]))


def _on_a_limit(case: Case) -> list[tuple[float, float]]:
    return [
        (overlap, limit)
        for overlap in best_ious(case["box"], *(case[name] for name in GROUPS))
        for limit in (case["iou_threshold"], case["background_iou"])
        if abs(overlap - limit) < 1e-4
    ]


def _smaller(case: Case) -> Iterator[Case]:
    for name in GROUPS:
        yield from without_a_row(case, name)
    yield case | {"iou_threshold": 0.5, "background_iou": 0.1}
    for box, *objects in simpler_boxes([case["box"], *case["own_boxes"], *case["other_boxes"]]):
        count = len(case["own_boxes"])
        yield case | {"box": box, "own_boxes": objects[:count], "other_boxes": objects[count:]}


def imitate(
    flaws: Flaws, box: Box, own_boxes: list[Box], other_boxes: list[Box], match: float, floor: float
) -> str:
    """`error_type`, with flaws."""
    if "crashes_on_empty" in flaws and not (own_boxes and other_boxes):
        raise ValueError
    looked_at = 1 if "first_object" in flaws else None
    own, other = best_ious(box, own_boxes[:looked_at], other_boxes[:looked_at])
    match = 0.5 if "ignores_threshold" in flaws else match
    floor = 0.1 if "ignores_floor" in flaws else floor
    above = own > floor if flaws & {"open_floor", "open"} else own >= floor
    below = own < match if flaws & {"open_top", "open"} else own <= match
    nearest = own if "own_background" in flaws else max(own, other)
    rules = {
        "localisation": above and below,
        "classification": other > match if "strict_other" in flaws else other >= match,
        "duplicate": own >= match,
        "background": nearest < floor if "strict_background" in flaws else nearest <= floor,
    }
    order = list(rules)
    if "class_first" in flaws:
        order.insert(0, "classification")
    if "duplicate_first" in flaws:
        order.insert(0, "duplicate")
    if "duplicate_second" in flaws:
        order.insert(1, "duplicate")
    return next((name for name in order if rules[name]), "both")


def narrate(case: Case) -> str:
    """The two IoUs that decide, and the limits."""
    own, other = (
        number(overlap) if overlap >= 0 else "none, as there is no such object"
        for overlap in best_ious(case["box"], *(case[name] for name in GROUPS))
    )
    return (
        f"The false positive A has the class car. Its best IoU with a car is {own}. "
        f"With another class, it is {other}. `iou_threshold` is {case['iou_threshold']} "
        f"and `background_iou` is {case['background_iou']}."
    )


def draw(case: Case, result: Any) -> str:
    """A picture of the scene. The result is only a word, so it is not drawn."""
    return drawing.scene(scenes.from_false_alarm(*list(case.values())[:4]))


EXERCISE = Function(
    contract=ERROR_TYPE,
    points=4,
    cases=Cases(
        example=strips([12], [0]),
        designed=[
            *(strips([own], [other]) for own in (0, 3, 5, 19, 21) for other in (0, 3, 5, 19, 21)),
            # Only the best object of a group gives the right type, at any place in the list.
            *(strips(list(own), [0]) for own in permutations([0, 12, 30])),
            *(strips([0], list(other)) for other in permutations([0, 12, 30])),
            strips([0, 30], [0]),
            strips([0], [0, 30]),
            strips([24], [0], match=0.75),
            strips([6], [0], floor=0.25),
            *(strips(own, other) for own, other in [([], []), ([], [30]), ([30], []), ([], [12])]),
            *(strips([own], [other], floor=0.25) for own in (0, 10, 20) for other in (0, 10, 20)),
        ],
        random=_random,
        fair=lambda case: all(a == b and b * 8 % 1 == 0 for a, b in _on_a_limit(case)),
        edge_cases=lambda case: len(_on_a_limit(case)) + sum(not case[name] for name in GROUPS),
        smaller=_smaller,
        moved=moving("box", *GROUPS),
    ),
    rules=ERROR_TYPE_RULES,
    imitate=imitate,
    mistakes=[
        Mistake(
            "class_first",
            "classification wins over localisation",
            "Two rules can be true at the same time. Then the earlier one in the table decides.",
        ),
        Mistake(
            "duplicate_first duplicate_second",
            "duplicate wins over an earlier rule",
            "The rule for a duplicate can be true at the same time as another rule. Then the "
            "earlier rule in the table decides.",
        ),
        Mistake(
            "own_background",
            "background looks only at the box's own class",
            "A box that partly covers an object of another class is not on the background.",
        ),
        Mistake(
            "first_object",
            "only the first object is looked at",
            "The rules use the best IoU among all the objects of a group.",
        ),
        IGNORES_THRESHOLD,
        Mistake(
            "ignores_floor",
            "the `background_iou` argument is ignored",
            "The result is always the one for 0.1.",
        ),
        Mistake(
            "open_floor open_top open",
            "an end of localisation's range is left out",
            "An IoU that lies exactly on either limit belongs to the range.",
            minor=True,
        ),
        Mistake(
            "strict_other",
            "an IoU of exactly `iou_threshold` with another class does not count",
            "As in matching, reaching the threshold is enough.",
            minor=True,
        ),
        Mistake(
            "strict_background",
            "an IoU of exactly `background_iou` does not count as background",
            "The background rule includes its limit.",
            minor=True,
        ),
        Mistake(
            "crashes_on_empty",
            "it crashes on an empty group of objects",
            "An image may hold no object of the box's class, or none of any other. "
            "The best IoU is then 0.",
            minor=True,
        ),
    ],
    lists=Lists(objects=GROUPS),
    narrate=narrate,
    draw=draw,
    widget="widgets.ErrorTypes(scenes.from_false_alarm(box, own_boxes, other_boxes, iou_threshold),"
    " iou_threshold, background_iou, error_type=error_type)",
    hints=(
        "Only two numbers decide the type. They are the two axes of the coloured map.",
        "`max(..., default=0)` also works for a group that has no objects.",
        "Find the best IoU in each group. Then write one `if` for each row of the table, in the "
        "table's order, and return as soon as one is true.",
    ),
)
