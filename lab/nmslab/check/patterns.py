"""Clues that need no more calls: what all the wrong results, or all their cases, have in common."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from nmslab.check.attempts import Call
from nmslab.check.cases import numbers
from nmslab.check.rules import Clue, Symptom
from nmslab.contracts.calling import as_plain_data
from nmslab.contracts.comparing import is_list, same

ENOUGH = 3  # a pattern needs at least so many wrong results
RARE = 0.8  # a feature is a clue only if less than this share of the cases has it
BY_CHANCE = 0.01  # and only if the chance that all the failures have it by luck is below this


class Pattern(NamedTuple):
    """How a wrong list is related to the right one. `{}` stands for the list's name."""

    id: str
    fits: Callable[[list[Any], list[Any]], bool]  # takes the right list, then the wrong one
    title: str
    why: str


def _wrong_places(right: list[Any], got: list[Any]) -> list[int] | None:
    if len(got) != len(right):
        return None
    return [place for place in range(len(right)) if not same(right[place], got[place])]


PATTERNS = [
    Pattern(
        "stops_after_one",
        lambda right, got: same(right[:1], got),
        "{} stops after its first entry",
        "Does the function return, or leave its loop, in the first round?",
    ),
    Pattern(
        "only_the_last",
        lambda right, got: same(right[-1:], got),
        "{} holds only its last entry",
        "Each round must add to the result. Is it started anew in each round, or filled only "
        "after the last one?",
    ),
    Pattern(
        "last_missing",
        lambda right, got: same(right[:-1], got),
        "the last entry of {} is missing",
        "Everything before it is right. Does the work stop one step too early?",
    ),
    Pattern(
        "first_missing",
        lambda right, got: same(right[1:], got),
        "the first entry of {} is missing",
        "Everything after it is right. Python counts from 0: does the work start one step late?",
    ),
    Pattern(
        "one_extra",
        lambda right, got: same(right, got[1:]) or same(right, got[:-1]),
        "{} has an extra entry at one end",
        "The others are right. Is something added before the work starts, or after it ends?",
    ),
    Pattern(
        "backwards_list",
        lambda right, got: same(right[::-1], got),
        "{} is in reverse order",
        "Its entries are right, but the last one comes first.",
    ),
    Pattern(
        "last_wrong",
        lambda right, got: _wrong_places(right, got) == [len(right) - 1],
        "only the last entry of {} is wrong",
        "Does the work stop one step too early?",
    ),
    Pattern(
        "first_wrong",
        lambda right, got: _wrong_places(right, got) == [0],
        "only the first entry of {} is wrong",
        "Does the work start one step late, or look at the entry before the first?",
    ),
    Pattern(
        "only_first_right",
        lambda right, got: _wrong_places(right, got) == list(range(1, len(right))),
        "only the first entry of {} is right",
        "Does the function return in the first round, or does a later round use a value that is "
        "left from an earlier one?",
    ),
    Pattern(
        "only_last_right",
        lambda right, got: same(right[-1:] * len(right), got),
        "every entry of {} is the last one",
        "Does each round write over the earlier entries? A list that is added many times is still "
        "one list.",
    ),
]


def in_results(calls: Sequence[Call], failures: Sequence[Call]) -> Iterator[Clue]:
    """A clue for each pattern that all the wrong results follow, or one part of a pair does."""
    is_pair = all(is_list(call.prepared.expected, 2) for call in calls)
    parts = {0: "the result's first part", 1: "the result's second part"}
    for part, name in parts.items() if is_pair else [(None, "the result")]:
        telling = [lists for call in failures if (lists := _lists(part, call))]
        if sum(len(right) > 2 for right, _ in telling) < ENOUGH:
            continue
        for pattern in PATTERNS:
            if all(pattern.fits(*lists) for lists in telling):
                symptom = Symptom(pattern.id, pattern.title.format(name), pattern.why)
                yield Clue(symptom, partial(_follows, pattern, part))


def _lists(part: int | None, call: Call) -> tuple[list[Any], list[Any]] | None:
    """The right and the wrong list, if they differ and are long enough to show a pattern."""
    right, got = call.prepared.expected, call.outcome.value
    if part is not None:
        right, got = right[part], got[part] if is_list(got, 2) else None
    differ = is_list(right) and is_list(got) and not same(right, got)
    return (right, got) if differ and len(right) > 1 else None


def _follows(pattern: Pattern, part: int | None, call: Call) -> bool:
    lists = _lists(part, call)
    return lists is not None and pattern.fits(*lists)


class Feature(NamedTuple):
    """Something that an argument may have. `{}` stands for its name."""

    id: str
    holds: Callable[[Any], bool]
    title: str
    why: str


FEATURES = [
    Feature(
        "only_when_empty",
        lambda value: value == [],
        "it fails only when `{}` is empty",
        "The other arguments still count then. What does the definition say for this case?",
    ),
    Feature(
        "only_with_negatives",
        lambda value: any(type(number) is float and number < 0 for number in numbers(value)),
        "it fails only when `{}` holds a negative number",
        "Does the code take 0 for the lowest possible value, or drop a sign?",
    ),
    Feature(
        "only_with_fractions",
        lambda value: any(number % 1 for number in numbers(value)),
        "it fails only when `{}` holds a number that is not whole",
        "Something may cut off the decimals: a rounding, a division of integers, or an array "
        "that can hold only integers.",
    ),
]


def in_cases(calls: Sequence[Call], failures: Sequence[Call]) -> Iterator[Clue]:
    """A clue for each rare feature that all the failing cases have."""
    for feature, name in product(FEATURES, failures[0].prepared.case):
        has_it = partial(_has, feature, name)
        share = sum(map(has_it, calls)) / len(calls)
        if share < RARE and share ** len(failures) < BY_CHANCE and all(map(has_it, failures)):
            yield Clue(Symptom(feature.id, feature.title.format(name), feature.why), has_it)


def _has(feature: Feature, name: str, call: Call) -> bool:
    case, args = call.prepared.case, call.prepared.args  # a call may leave out a default
    return feature.holds(as_plain_data((case | dict(zip(case, args, strict=False)))[name]))
