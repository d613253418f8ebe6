"""Train a second head that needs no NMS, with all its ingredients or without one of them."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import traitlets

from nmslab import forest
from nmslab.contracts.second_head import ASSIGN_BY_SCORE
from nmslab.definitions.inputs import Flags
from nmslab.forest import head, second_head
from nmslab.forest.second_head import ABLATIONS, WINDOWS, SecondHead
from nmslab.text.html import Markup, tag
from nmslab.training.label_assignment import assign_points
from nmslab.widgets.base.controls import control_bar, group, row, switch, table
from nmslab.widgets.base.learner_code import Function, LearnerCode
from nmslab.widgets.project.head_map import HeadMap

HEADS = "first", "second"
FIRST_SCORES = 0.9, 0.6  # the scores of the invented points in a second head's table
PLACES = {"5 × 5": (True, True), "3 × 3 only": (True, False), "neither": (False, False)}


class Measured(NamedTuple):
    """A head, and its results on the validation tiles."""

    trained: head.Head | SecondHead
    aps: tuple[float, float]
    top_score: float


class TwoHeads(HeadMap):
    """The one-to-many head and the second head, each trained when it is first chosen.

    With `ablations`, there are also second heads that lack one ingredient.
    """

    head = traitlets.Enum([*HEADS, *ABLATIONS], HEADS[0])

    def __init__(self, *, ablations: bool = False, assign_by_score: Function | None = None) -> None:
        self._names = [*HEADS, *ABLATIONS] if ablations else [*HEADS]
        code = LearnerCode(assign_by_score=assign_by_score)
        super().__init__(code, head="second" if ablations else "first")

    def _draw(self) -> Markup:
        now, aps, top_score = self._code.kept(self.head, partial(_measured, self.head))
        answers = isinstance(now, SecondHead) and _answers(now)
        return self._page(now, aps, {"top score": top_score}, answers)

    def _positive(self) -> Flags:
        tile = self.scene
        if self.head == "first":
            points = forest.points(forest.pixels(tile))
            return assign_points(points, tile.gt_boxes, forest.STRIDE) >= 0
        assign, _ = _recipe(self.head, self._code)
        return second_head.positive_points(second_head.first_head(), tile, assign)

    def _controls(self) -> Markup:
        heads = switch("Head", "head", {name: name for name in self._names}, self.head)
        return control_bar([], [heads, *self._view_switches()])


def _recipe(name: str, code: LearnerCode) -> second_head.Recipe:
    def assign(*args: Any) -> Any:
        return code.result(ASSIGN_BY_SCORE, args)

    return ABLATIONS[name](assign) if name in ABLATIONS else (assign, WINDOWS)


def _measured(name: str, code: LearnerCode) -> Measured:
    now = second_head.first_head() if name == "first" else second_head.train(*_recipe(name, code))
    raw = [now.detect(tile) for tile in forest.tiles("validation")]
    return Measured(now, head.both_aps(raw), max(tile.scores.max() for tile in raw))


def _answers(now: SecondHead) -> Markup:
    """A table of how the second head changes the scores of a few invented points."""
    rows, count = [], len(FIRST_SCORES)
    for place, is_highest in PLACES.items():
        flags = np.tile(is_highest, (count, 1))[:, : len(now.windows)]
        scores = now.answer(np.array(FIRST_SCORES), flags)
        rows.append(row([place, *(f"{score:.2f}" for score in scores)]))
    headings = ["It is the highest in", *(f"From {score} to" for score in FIRST_SCORES)]
    caption = "How this head changes the score of a point"
    return group("result", tag("small", caption), table(headings, rows, caption))
