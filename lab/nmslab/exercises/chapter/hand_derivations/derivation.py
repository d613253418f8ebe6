"""A derivation on the learner's own scene, marked step by step as a teacher would mark it.

After a known slip or one small error, later steps are worked from what the learner wrote. After any
other error they are compared with the true values, so nonsense cannot make later steps easy.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from nmslab import drawing
from nmslab.check.questions import Question, Slip
from nmslab.check.typed_values import as_items, as_number, matches
from nmslab.contracts.calling import as_plain_data
from nmslab.definitions.boxes import area, intersection, iou, rank
from nmslab.drawing.markup import coordinates
from nmslab.exercises.shared.personal import Personal
from nmslab.scenes import Scene, box_name
from nmslab.text.html import side_by_side, tag
from nmslab.text.output import show

Values = dict[str, Any]  # the results of the steps so far, by key
GROWN = np.array([0, 0, 1, 1])  # what counting both edges adds to a box
PLUS_ONE = "each side is one too long"
HALF_OPEN = "Boxes are half-open: the max edges lie outside, so there is no +1."


def one_entry_off(value: Any, given: Any) -> Iterator[list[Any]]:
    """The list with one flag flipped, or one number replaced by the learner's."""
    for place, (entry, item) in enumerate(
        zip(value, as_items(given, len(value)) or (), strict=False)
    ):
        other = not entry if isinstance(entry, bool) else as_number(item)
        if other is not None and 0 <= other <= 3 * max(*value, 1 / 3):
            yield [*value[:place], other, *value[place + 1 :]]


def neighbours_swapped(value: Any, given: Any) -> Iterator[list[Any]]:
    """The list with two neighbours swapped."""
    for place in range(len(value) - 1):
        yield [*value[:place], value[place + 1], value[place], *value[place + 2 :]]


def one_left_out(value: Any, given: Any) -> Iterator[list[Any]]:
    """The list without one of its entries."""
    for place in range(len(value)):
        yield value[:place] + value[place + 1 :]


@dataclass(frozen=True)
class DerivationStep:
    """One line of a derivation. `work` and `slips` take the scene and the earlier values."""

    key: str
    work: Callable[[Scene, Values], Any]
    nudge: str
    slips: Callable[[Scene, Values], list[Slip]]
    weight: float
    small_errors: Callable[[Any, Any], Iterator[Any]] = one_entry_off


@dataclass(eq=False, repr=False, kw_only=True)
class Derivation(Personal):
    """Its questions are the steps, on the scene that the learner's name picks."""

    scene_of: Callable[[Any], Scene]
    steps: Sequence[DerivationStep]
    questions: Callable[..., Sequence[Question]] = field(init=False)
    picked: Callable[[Any], str] = field(init=False)

    def __post_init__(self) -> None:
        self.questions = self._questions
        self.picked = lambda student: _as_text(_table(self.scene_of(student)))

    def numbers(self, student: Any) -> None:
        """Show the learner's scene as a table and a sketch, with nothing worked out."""
        try:
            scene = self.scene_of(as_plain_data(student))
        except ValueError:
            return super().numbers(student)
        rows = _table(scene)
        cells = [tag("tr", [tag("td", c, style="text-align:left") for c in row]) for row in rows]
        table = tag("table", cells, style="margin:0;font-size:1em")
        show(_as_text(rows), side_by_side(table, drawing.scene(scene)))

    def _questions(self, answer: Values, student: Any = ...) -> list[Question]:
        scene = self.scene_of(student)
        true: Values = {}
        own: Values = {}  # the exact values that follow from the learner's work
        typed: Values = {}  # the same, as they rounded it
        questions = []
        for step in self.steps:
            given, sound_so_far = answer.get(step.key), own == true
            expected = true[step.key] = as_plain_data(step.work(scene, true))
            follows = as_plain_data(step.work(scene, own))
            slips = [
                replace(slip, value=as_plain_data(slip.value)) for slip in step.slips(scene, own)
            ]
            from_rounded = as_plain_data(step.work(scene, typed))
            if matches(from_rounded, given) and not matches(follows, given):
                follows = from_rounded
                expected = true[step.key] = follows if sound_so_far else expected
            questions.append(
                Question(step.key, expected, step.nudge, slips, carried=follows, weight=step.weight)
            )
            if (value := _worth_following(step, follows, slips, given)) is None:
                own, typed = dict(true), dict(true)
            else:
                own[step.key], typed[step.key] = value, _as_typed(value, given)
        return questions


def _worth_following(step: DerivationStep, follows: Any, slips: Sequence[Slip], given: Any) -> Any:
    """The exact value of a right step, a known slip or one small error; otherwise None."""
    if matches(follows, given):
        return follows
    if not isinstance(follows, list):
        return None
    errors = [*(slip.value for slip in slips), *step.small_errors(follows, given)]
    # A list of one repeated value, such as all zeros, would leave nothing to do in the next step.
    return next((value for value in errors if len(set(value)) > 1 and matches(value, given)), None)


def _as_typed(value: Any, given: Any) -> Any:
    if isinstance(value, list) and all(type(entry) is float for entry in value):
        return [as_number(item) for item in as_items(given, len(value)) or ()]
    return value


def _as_text(rows: Sequence[tuple[str, str, str]]) -> str:
    return "\n".join("{:5}{:30}{}".format(*row).rstrip() for row in rows)


def _table(scene: Scene) -> list[tuple[str, str, str]]:
    return [
        ("box", "(x_min, y_min, x_max, y_max)", "score"),
        *(
            (box_name(index), f"({coordinates(box)})", f"{scene.scores[index]:.2f}")
            for index, box in enumerate(scene.boxes)
        ),
        *(
            (f"G{index}", f"({coordinates(box)})", "ground truth")
            for index, box in enumerate(scene.gt_boxes)
        ),
    ]


def names(indices: Any) -> list[str]:
    """The boxes' letters."""
    return [box_name(int(index)) for index in indices]


def indices(letters: Sequence[str]) -> list[int]:
    """The boxes' places in the table."""
    return [ord(letter) - ord("A") for letter in letters]


def _rank_slips(scene: Scene, _: Values) -> list[Slip]:
    return [
        Slip(
            names(np.lexsort((area(scene.boxes), -scene.scores))),
            "two boxes with equal scores are in the wrong order",
            "When two boxes have the same score, the one with the larger area goes first.",
            id="tie_reversed",
        ),
        Slip(
            names(rank(scene.boxes, scene.scores)[::-1]),
            "the rank is in reverse order",
            "The most confident box goes first.",
            id="lowest_first",
        ),
    ]


RANK = DerivationStep(
    "rank",
    lambda scene, _: names(rank(scene.boxes, scene.scores)),
    "List every letter, with commas between them: higher score first, then larger area.",
    _rank_slips,
    weight=0.5,
    small_errors=neighbours_swapped,
)


def iou_slips(boxes: Any, others: Any) -> list[Slip]:
    """The slips that the usual wrong IoU formulas give for these pairs. The boxes broadcast."""
    shared = intersection(boxes, others)
    return [
        Slip(
            shared / (area(boxes) + area(others)),
            "the union counts the intersection twice",
            "When you add the two areas, you count the shared part once for each box.",
            id="sum_of_areas",
        ),
        Slip(
            shared / np.minimum(area(boxes), area(others)),
            "this divides by the smaller box",
            "IoU divides by the whole area that the two boxes cover together.",
            id="smaller_box",
        ),
        Slip(iou(boxes + GROWN, others + GROWN), PLUS_ONE, HALF_OPEN, id="plus_one"),
    ]
