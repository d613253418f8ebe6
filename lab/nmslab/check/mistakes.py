"""Recognise known mistakes by what a function returns, never by its source."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np

from nmslab.check.cases import Case
from nmslab.contracts.calling import Outcome
from nmslab.contracts.comparing import same

# These errors come from a missing name, package or file, and never from a mistake in the logic.
SOMETHING_MISSING = ("NameError", "ImportError", "ModuleNotFoundError", "FileNotFoundError")

Flaws = frozenset[str]
Imitation = Callable[..., Any]  # takes the flaws to make, then a case's arguments as plain data


@dataclass(frozen=True)
class Mistake:
    """A known wrong answer. The exercise's imitation makes it when given one of its `flaws`."""

    flaws: str  # one name, or several for variants that a learner would not tell apart
    title: str  # a clause that follows "The problem in your answer: "
    why: str  # the idea; the fix is left to the learner
    minor: bool = False  # True if the main idea is still right

    @property
    def id(self) -> str:
        """The name under which results are stored: the first flaw. It must never change."""
        return self.flaws.split()[0]


Diagnosis = tuple[tuple[Mistake, ...], Flaws]


def no_imitation(flaws: Flaws, *arguments: Any) -> Any:
    """The `imitate` of an exercise that has no known mistakes."""
    raise NotImplementedError


def explains(imitate: Imitation, flaws: Flaws, case: Case, outcome: Outcome) -> bool:
    """Whether code with exactly these flaws does what the learner's did."""
    try:
        value = imitate(flaws, *case.values())
        value = value.tolist() if isinstance(value, np.ndarray) else value
    except ZeroDivisionError:
        return outcome.error == "ZeroDivisionError"
    except (ArithmeticError, LookupError, ValueError):  # the mistake's title says that it crashes
        return outcome.failure == "crash" and outcome.error not in SOMETHING_MISSING
    return not outcome.failure and same(value, outcome.value)


Evidence = Sequence[tuple[Case, Outcome]]


def diagnose(
    imitate: Imitation, suspects: Iterable[Sequence[Diagnosis]], evidence: Evidence
) -> Diagnosis:
    """The mistakes that explain every outcome, from the first list of suspects that has any.

    If several diagnoses fit, only the mistakes that are in all of them are named, because a wrong
    diagnosis is worse than none.
    """
    for rivals in suspects:
        fitting = [
            (group, flaws)
            for group, flaws in rivals
            if all(explains(imitate, flaws, case, outcome) for case, outcome in evidence)
        ]
        if fitting:
            group, flaws = fitting[0]
            return tuple(m for m in group if all(m in rival for rival, _ in fitting)), flaws
    return (), frozenset()


def suspects(known: Sequence[Mistake], count: int, majors: int = 3) -> list[Diagnosis]:
    """Every way to make so many of the mistakes, of which at most `majors` are not minor."""
    return [
        (group, frozenset(flaws))
        for group in combinations(sorted(known, key=lambda mistake: mistake.minor), count)
        if sum(not mistake.minor for mistake in group) <= majors
        for flaws in product(*(mistake.flaws.split() for mistake in group))
    ]


# Mistakes that any function can make. They show directly, with no imitation.
RETURNS_NONE = Mistake(
    "returns_none",
    "the function returns nothing",
    "Its result is `None`. `print` only shows a value. Use `return` to give it to the caller.",
)
HARD_CODED = Mistake(
    "hard_coded",
    "the worked example's answer is hard-coded",
    "Every input gets that same answer. The result has to be computed from the arguments.",
)
CHANGES_INPUTS = Mistake(
    "changes_inputs",
    "the function changes its inputs",
    "After the call, the caller's data is different. Work on a copy.",
    minor=True,
)
FITTED = Mistake(
    "fitted",
    "the function is fitted to the notebook's cases",
    "It is right on those, but wrong on the same kind of case with other numbers. "
    "The result has to be computed from the arguments.",
)
KEEPS_STATE = Mistake(
    "keeps_state",
    "the function remembers earlier calls",
    "The same input gave two different results. "
    "Look for a list or set made outside the function, or as a default argument.",
)
BORROWED = Mistake(
    "borrowed",
    "this calls the library's own version",
    "You can compare your results with the library's, but the points are for your own code.",
)
ENDLESS = Mistake(
    "endless",
    "the function never ends, or is far too slow",
    "It was stopped after a few seconds. A right answer needs a small part of a second for each "
    "case. Does your loop get closer to its end each time it runs, and does it repeat any work?",
)
