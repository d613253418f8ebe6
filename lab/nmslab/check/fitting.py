"""The grader's hidden cases. They test only whether an answer is fitted to the visible numbers.

Everything else is decided on the visible cases, so an honest answer earns what its check said.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from nmslab.check.attempts import Attempt, PreparedCase

FARTHEST = 9  # the longest move, in pixels; it is short, so the numbers stay in their range

# An answer counts as fitted if it fails so many fresh cases. The same generator makes as many
# visible cases. So the chance that an honest mistake shows only in the fresh ones is below 1 in
# 10,000.
TOO_MANY = 12


@dataclass(frozen=True)
class HiddenCases:
    """The hidden cases that one course's secret gives."""

    moved: dict[int, PreparedCase]  # by the index of the visible case that each is a copy of
    fresh: Sequence[PreparedCase]  # random ones, the core cases first

    def exposing(self, attempt: Attempt) -> list[PreparedCase]:
        """The cases that show that the answer is fitted, if any. Core cases come first."""
        # An answer that fails visible edge cases has lost the points for those already.
        fresh = [one for one in self.fresh if not (one.edge_cases and attempt.failures)]
        failed = list(islice(_failed(attempt, fresh), TOO_MANY))
        if len(failed) == TOO_MANY:
            return failed
        passed = [self.moved[place] for place in attempt.passed if place in self.moved]
        return list(islice(_failed(attempt, passed), 1))


def _failed(attempt: Attempt, cases: Sequence[PreparedCase]) -> Iterator[PreparedCase]:
    """The cases that the answer fails. A stopped call does not end the test: the rest still run."""
    while cases:
        rest = replace(attempt, cases=cases)
        yield from (call.prepared for call in rest.failures)
        cases = cases[len(rest.calls) :]
