"""Exercises whose answer is a function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from inspect import Parameter, signature
from random import Random
from typing import Any

from nmslab import check
from nmslab.check.attempts import Attempt, PreparedCase
from nmslab.check.cases import Case, Cases, in_words, size_of
from nmslab.check.exercise import Exercise, is_blank
from nmslab.check.experiments import Lists
from nmslab.check.explain import CORE_SHARE, Explainer
from nmslab.check.fitting import FARTHEST, HiddenCases
from nmslab.check.mistakes import FITTED, Imitation, Mistake, no_imitation
from nmslab.check.rules import Rule
from nmslab.check.verdict import Verdict, right, wrong
from nmslab.contracts.calling import as_plain_data
from nmslab.contracts.contract import Contract
from nmslab.contracts.learner_function import LearnerFunction, LocalFunction, StandIns

VISIBLE_SEED = 0
LAST = 99  # an `edge_cases` value that sorts a case after all others


@dataclass(eq=False, repr=False, kw_only=True)
class Function(Exercise):
    """The answer must give the result of the contract's reference on every case."""

    id: str = field(init=False)
    contract: Contract
    cases: Cases

    # Each of these makes the feedback better, and none is needed for a right grade.
    rules: Sequence[Rule] = ()  # the rules of its definition, the most basic first
    mistakes: Sequence[Mistake] = ()
    imitate: Imitation = no_imitation  # a version of the function that can make those mistakes
    lists: Lists = field(default_factory=Lists)  # for experiments, where no known mistake fits
    narrate: Callable[[Case], str] = in_words  # describes a small case in words
    draw: Callable[[Case, Any], str] = lambda case, result: ""  # as SVG; may raise a ValueError
    widget: str = ""  # the call that opens a case in a widget, in terms of the arguments' names
    given_code: str = ""  # the wrong function that the lesson hands out to repair, if it does
    large_case: Callable[[int], Case] | None = None  # makes a case of that size, for `race`

    def __post_init__(self) -> None:
        self.id = self.contract.name
        self._parameters = signature(self.contract.reference).parameters
        if self.mistakes and self.imitate is no_imitation:
            raise ValueError(f"{self.id} has mistakes, so it needs an `imitate` that makes them.")

    @property
    def withheld(self) -> tuple[str, ...]:
        return self.contract.withheld

    def judge(self, answer: Any, *context: Any, seed: int | None = None) -> Verdict:
        attempt = self._best_attempt(answer)
        if attempt is None:
            blank = is_blank(as_plain_data(answer))
            return self.unanswered() if blank else wrong(f"`{self.id}` should be a function")
        is_untouched = self.given_code and attempt.function.has_code(self.given_code)
        if is_untouched or attempt.calls[0].outcome.failure == "unwritten":
            return replace(self.unanswered(), lack=attempt.lack)
        if any(attempt.wrongness):
            verdict = self._explainer(attempt).verdict()
        else:
            verdict = right(f"`{self.id}` passes on all {len(self.visible)} cases")
        if verdict.share and (exposing := self._exposing(attempt, seed)):
            share = CORE_SHARE if exposing[0].edge_cases else 0
            fitted = replace(wrong(FITTED.title, FITTED.why, mistake=FITTED.id), share=share)
            verdict = min(verdict, fitted, key=lambda either: either.share)
        if attempt.replaced:
            helpers = " and ".join(f"`{helper.name}`" for helper in attempt.replaced)
            note = (
                f"It calls your {helpers}, which does not pass its own check. "
                f"You lose no points for that here: this check used a correct {helpers} instead."
            )
            verdict = replace(verdict, lines=(*verdict.lines, note))
        return verdict

    def passes(self, answer: Any, seed: int | None = None) -> bool:
        """Whether the answer is right, without working out what to say if it is not."""
        attempt = self._best_attempt(answer)
        return attempt is not None and not (any(attempt.wrongness) or self._exposing(attempt, seed))

    def case_to_watch(self, answer: Callable[..., Any]) -> tuple[PreparedCase, StandIns]:
        """The case that the check shows, or else the worked example; and any stand-ins."""
        attempt = self._best_attempt(answer)
        shown = attempt and self._explainer(attempt).finding().shown
        case = shown.prepared if shown else self.prepare(self.cases.example)
        return case, attempt.stand_ins if attempt else {}

    def prepare(self, case: Case) -> PreparedCase:
        """The case with its right result."""
        if list(case) != list(self._parameters)[: len(case)]:
            raise ValueError(f"A case of {self.id} must have the order {list(self._parameters)}.")
        args, edge_cases = self.contract.arguments(case), self.cases.edge_cases(case)
        return PreparedCase(case, args, self.contract.expected(args), edge_cases)

    @cached_property
    def visible(self) -> list[PreparedCase]:
        """The visible cases: the core cases and then the edge cases, each from simple to hard."""
        cases = [self.cases.example, *self.cases.designed, *self.cases.drawn(VISIBLE_SEED)]
        found = [*map(self.prepare, cases), *self._with_defaults()]
        return sorted(found, key=lambda one: (one.edge_cases, size_of(one.case)))

    @cache  # noqa: B019 (an exercise lives as long as the program)
    def hidden(self, seed: int) -> HiddenCases:
        """The grader's cases, for the course that has this secret."""
        move, by, moved = self.cases.moved, Random(seed).randint(1, FARTHEST), {}
        for place, one in enumerate(self.visible):
            if move and self.cases.fair(case := move(one.case, by)):
                copy = self.prepare(case)
                moved[place] = replace(copy, edge_cases=max(copy.edge_cases, one.edge_cases))
        drawn = map(self.prepare, self.cases.drawn(seed))
        return HiddenCases(moved, sorted(drawn, key=lambda one: one.edge_cases))

    def _exposing(self, attempt: Attempt, seed: int | None) -> list[PreparedCase]:
        return [] if seed is None else self.hidden(seed).exposing(attempt)

    def _explainer(self, attempt: Attempt) -> Explainer:
        parts = self.rules, self.imitate, self.mistakes, self.narrate, self.draw, self.widget
        return Explainer(attempt, self.prepare, self.cases, self.lists, *parts)

    def _with_defaults(self) -> list[PreparedCase]:
        """The designed core cases once more, leaving out arguments that are at their defaults."""
        defaults = [self._parameters[name].default for name in self.cases.example]
        defaults = [default for default in defaults if default is not Parameter.empty]
        return [
            replace(one, args=one.args[: -len(defaults)], edge_cases=LAST)
            for one in map(self.prepare, self.cases.designed if defaults else ())
            if not one.edge_cases and one.args[-len(defaults) :] == defaults
        ]

    def _best_attempt(self, answer: Any) -> Attempt | None:
        """Try the function, also with its wrong helpers replaced, and return the better attempt."""
        if not isinstance(answer, LearnerFunction):
            if not callable(answer):
                return None
            answer = LocalFunction(answer)
        cases = [*self.visible, self.visible[0]]  # a repeat shows remembered state
        attempt = Attempt(answer, self.contract, cases)
        if not any(attempt.wrongness):
            return attempt
        earlier = {contract.name: contract for contract in self.contract.builds_on}
        helpers = answer.helpers(list(earlier))
        wrong_ones = tuple(
            contract
            for name, contract in earlier.items()
            if name in helpers and not getattr(check, name).passes(helpers[name])
        )
        repaired = replace(attempt, replaced=wrong_ones) if wrong_ones else attempt
        return min(repaired, attempt, key=lambda either: either.wrongness)
