"""Rules for the entries of short answers. A value that breaks one is wrong, whatever the task."""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

from nmslab.check.rules import Rule
from nmslab.check.typed_values import as_number
from nmslab.exercises.shared.rules import Facts, is_share
from nmslab.text.numbers import number


def _numbers(value: Any) -> list[float]:
    found = map(as_number, value if isinstance(value, list) else [value])
    return [one for one in found if one is not None]


def _outside(value: Any, answer: Mapping[str, Any]) -> Facts:
    outside = (one for one in _numbers(value) if not is_share(one))
    return (f"It is a share of a whole, so it cannot be {number(one)}." for one in outside)


def _no_count(value: Any, answer: Mapping[str, Any]) -> Facts:
    odd = (one for one in _numbers(value) if one < 0 or not one.is_integer())
    return (f"It counts something, so it cannot be {number(one)}." for one in odd)


def _steps(sign: int) -> Callable[..., Facts]:
    def facts(value: Any, answer: Mapping[str, Any]) -> Facts:
        for place, (before, after) in enumerate(pairwise(_numbers(value)), start=2):
            if sign * (after - before) > 0.01:  # more than rounding explains
                yield f"At entry {place} it goes from {number(before)} to {number(after)}."

    return facts


def _repeats(value: Any, answer: Mapping[str, Any]) -> Facts:
    times = Counter(str(item).upper() for item in (value if isinstance(value, list) else []))
    return (f"{item:.20} is in it {count} times." for item, count in times.items() if count > 1)


def at_most(other: str, why: str) -> Rule:
    """The rule that a number is not above that of the entry `other`."""

    def facts(value: Any, answer: Mapping[str, Any]) -> Facts:
        for one, limit in zip(_numbers(value), _numbers(answer.get(other)), strict=False):
            if one > limit + 0.01:
                yield f"That is more than your {number(limit)} for `{other}`. {why}"

    return Rule(f"above_{other}", f"is at most `{other}`", f"is above your `{other}`", facts)


SHARE = Rule("range", "is between 0 and 1", "is not between 0 and 1", _outside)
COUNT = Rule("count", "is a count", "is not a whole number of 0 or more", _no_count)
NEVER_FALLS = Rule("falls", "never falls", "falls, which it can never do", _steps(-1))
NEVER_RISES = Rule("rises", "never rises", "rises, which it can never do", _steps(1))
EACH_ONCE = Rule("each_once", "names each box once", "names a box more than once", _repeats)
