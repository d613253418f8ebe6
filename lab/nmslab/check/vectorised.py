"""Tell a loop in Python from whole-array code, by the lines that run and not by the clock."""

from dataclasses import dataclass, replace
from typing import Any

from nmslab.check.cases import Case
from nmslab.check.functions import Function
from nmslab.check.verdict import Verdict
from nmslab.contracts.calling import Outcome
from nmslab.contracts.learner_function import LearnerFunction, LocalFunction

LOOP_SHARE = 0.5  # the share of the points for a right answer that loops
TITLE = "the function is not vectorised"


@dataclass(eq=False, repr=False, kw_only=True)
class Counted(Function):
    """An exercise that also counts the lines that the answer runs on one large case."""

    counted_case: Case
    entries: int  # how many entries that case's result has, or how many pairs it compares
    advice: str

    def counted(self, answer: Any) -> Outcome:
        """The outcome of the answer's call on `counted_case`."""
        function = answer if isinstance(answer, LearnerFunction) else LocalFunction(answer)
        args = self.contract.arguments(self.counted_case)
        [outcome] = function.outcomes([args], self.withheld, {})
        return outcome


@dataclass(eq=False, repr=False, kw_only=True)
class WarnsOfLoops(Counted):
    """A right answer that loops keeps its points, and is told where it will be too slow."""

    warning: str  # a clause that follows "but"

    def judge(self, answer: Any, *context: Any, seed: int | None = None) -> Verdict:
        verdict = super().judge(answer, *context, seed=seed)
        if verdict.state != "right" or self.counted(answer).lines_run < self.entries:
            return verdict
        headline = f"{verdict.headline}, but {self.warning}"
        return replace(verdict, headline=headline, lines=(self.advice, *verdict.lines))


@dataclass(eq=False, repr=False, kw_only=True)
class Vectorised(Counted):
    """The answer must also run fewer lines of its own than a large result has entries."""

    def judge(self, answer: Any, *context: Any, seed: int | None = None) -> Verdict:
        verdict = super().judge(answer, *context, seed=seed)
        if verdict.share <= LOOP_SHARE:
            return verdict
        outcome = self.counted(answer)
        if outcome.lines_run < self.entries and not outcome.was_stopped:
            return verdict
        fact = (
            "Its results earn half of the points. But it runs at least one line of Python for "
            f"each of the {self.entries:,} entries of a large result."
        )
        lines, mistakes = (fact, self.advice), {"not_vectorised": TITLE}
        return Verdict("wrong", TITLE, lines, LOOP_SHARE, mistakes, lack=outcome.lack)
