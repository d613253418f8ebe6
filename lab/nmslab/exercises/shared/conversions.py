"""What the exercises that turn (N, 4) numbers into (N, 4) boxes have in common."""

from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np

from nmslab.check.cases import Case, Cases
from nmslab.check.mistakes import Flaws, Mistake
from nmslab.check.shrink import without_a_row
from nmslab.drawing.pictures import TALLEST, WIDTH
from nmslab.drawing.stage import Mark, stage
from nmslab.drawing.view import View, fit
from nmslab.exercises.shared import scenes

TRANSPOSED = Mistake(
    "transposed",
    "the result has a column for each box",
    "It should have a row for each: shape (N, 4), not (4, N). Along which axis did you stack?",
)


def stacked(flaws: Flaws, rows: list[list[float]]) -> list[list[float]]:
    """The rows of a result, with the flaws that can be made in putting them together."""
    if not rows and "crashes_on_empty" in flaws:
        raise IndexError
    result = np.array(rows, dtype=float).reshape(-1, 4)
    return (result.T if "transposed" in flaws else result).tolist()


def cases(
    example: Case,
    designed: list[Case],
    random: Callable[[Random, int, bool], Case],
    moved: Callable[[Case, int], Case],
    corners: Callable[[list[scenes.Box]], Any] = list,
) -> Cases:
    """A conversion's cases. `corners` reads a case's boxes, if they are in another format."""

    def edge_cases(case: Case) -> int:
        """1 if there are no boxes, or a box has no area or a negative coordinate."""
        odd = [not scenes.size(box) or min(box) < 0 for box in corners(case["boxes"])]
        return int(not odd or any(odd))

    return Cases(
        example=example,
        designed=[example | {"boxes": []}, *designed],
        random=random,
        fair=lambda case: True,
        edge_cases=edge_cases,
        smaller=lambda case: without_a_row(case, "boxes"),
        moved=moved,
    )


def picture(given: Any, name: str, result: Any, size: tuple[float, float] | None = None) -> str:
    """The result, beside the boxes or points that it was made from."""
    before, after = (np.array(boxes, dtype=float).reshape(-1, 4) for boxes in (given, result))
    if before.shape != after.shape or not (np.abs(after) < 1e9).all():
        raise ValueError("These are not the boxes asked for.")
    marks = [Mark(box, index, "result") for index, box in enumerate(after)]
    marks += [Mark(box, len(after) + index, name, "waiting") for index, box in enumerate(before)]
    view = View.of(fit(np.vstack([before, after]), size), WIDTH, TALLEST)
    return stage(marks, view, f"Each result, with its {name}")
