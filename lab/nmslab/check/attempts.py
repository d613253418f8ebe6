"""Run a learner's function on an exercise's cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from nmslab.check.cases import Case
from nmslab.contracts.calling import Outcome
from nmslab.contracts.contract import Contract
from nmslab.contracts.lacks import Lack
from nmslab.contracts.learner_function import LearnerFunction, StandIns

IMITATION = "imitate"  # forbidden, since an exercise's `imitate` can give the right answer


@dataclass(frozen=True)
class PreparedCase:
    """A case with its arguments and its right result."""

    case: Case
    args: list[Any]
    expected: Any
    edge_cases: int  # see `Cases`


class Call(NamedTuple):
    """What the function did on one case."""

    prepared: PreparedCase
    outcome: Outcome


@dataclass(frozen=True)
class Attempt:
    """What a function does on some cases, perhaps with right helpers in place of its wrong ones."""

    function: LearnerFunction
    contract: Contract
    cases: Sequence[PreparedCase]
    replaced: tuple[Contract, ...] = ()

    @property
    def stand_ins(self) -> StandIns:
        return {helper.name: helper.stand_in or helper.reference for helper in self.replaced}

    @cached_property
    def calls(self) -> list[Call]:
        home = {self.contract.reference.__module__} - {"__main__"}  # for an instructor's package
        forbidden = (*self.contract.withheld, IMITATION, *home)
        args = [one.args for one in self.cases]
        outcomes = self.function.outcomes(args, forbidden, self.stand_ins)
        return list(map(Call, self.cases, map(self.contract.read, outcomes)))

    @cached_property
    def failures(self) -> list[Call]:
        is_right = self.contract.is_right
        return [call for call in self.calls if not is_right(call.outcome, call.prepared.expected)]

    def before_the_stop(self) -> "Attempt":
        """This attempt without the call that was stopped. No call is made again.

        Every attempt ends with a repeat of its first call, so that call is added at the end.
        """
        calls = [*self.calls[:-1], self.calls[0]]
        ended = replace(self, cases=[call.prepared for call in calls])
        vars(ended)["calls"] = calls  # where `cached_property` keeps them
        return ended

    @property
    def lack(self) -> Lack | None:
        """What this Python lacks, if a lack explains every failure that decides the points."""
        deciding = [call for call in self.failures if not call.prepared.edge_cases] or self.failures
        lacks = [outcome.lack for _, outcome in deciding]
        return lacks[0] if lacks and all(lacks) else None

    @property
    def passed(self) -> list[int]:
        """The indices of the cases that the function got right."""
        wrong = {id(call) for call in self.failures}
        return [place for place, call in enumerate(self.calls) if id(call) not in wrong]

    @property
    def was_stopped(self) -> bool:
        """Whether a call had to be stopped, so that later cases never ran."""
        return self.calls[-1].outcome.was_stopped

    @property
    def changed_inputs(self) -> bool:
        return any(outcome.changed_inputs for _, outcome in self.calls)

    @property
    def wrongness(self) -> tuple[bool, int, bool]:
        """A key for comparing attempts: smaller is better, and a right answer has only zeros."""
        return self.was_stopped, len(self.failures), self.changed_inputs
