"""A mistake as a question for a lecture, made from the exercise alone and no one's work."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from inspect import getdoc
from typing import Any

from nmslab.check.cases import Case, numbers
from nmslab.check.functions import Function
from nmslab.check.questions import Questions
from nmslab.check.shrink import shrink
from nmslab.check.typed_values import matches
from nmslab.contracts.calling import Outcome, as_plain_data
from nmslab.contracts.comparing import brief
from nmslab.contracts.contract import Contract

DECIMALS = 3
MOST_NUMBERS = 32  # in the arguments; an audience cannot follow more
# A rule such as "each box has the right centre" teaches nothing, so a slide shows the task instead.
ONLY_PRAISE = re.compile(r"\b(right|exact)\b")
AXIS_NUMBER = re.compile(r"<text[^>]*>[-−]?[\d.]+</text>")


@dataclass(frozen=True)
class Example:
    """All text is plain, with `code` between backticks."""

    title: str  # what went wrong
    rule: str
    question: str
    given: tuple[str, ...]  # with the case, all that is needed to answer
    right: str
    wrong: str
    facts: str = ""  # the case in words, which may give the answer away
    case: Case = field(default_factory=dict)  # of a function
    key: str = ""  # of a short answer
    pictures: tuple[str, ...] = ()  # SVG: of the right result, then of the wrong one if it differs


def of_function(exercise: Function, id_: str) -> Example | None:
    """An example of a function's mistake, or None if the exercise's imitation does not make it on a
    small case in round numbers."""
    mistake = next((one for one in exercise.mistakes if one.id == id_), None)
    contract = exercise.contract

    def outcome(case: Case) -> Outcome:
        try:
            value = exercise.imitate(frozenset([id_]), *case.values())
        except (ArithmeticError, LookupError, ValueError):
            return Outcome(failure="crash")
        return contract.read(Outcome(as_plain_data(value)))

    def differs(case: Case) -> bool:
        got, expected = outcome(case), exercise.prepare(case).expected
        return (
            not (got.failure or [] in case.values() or contract.is_right(got, expected))
            and _shown(got.value) != _shown(expected)
            and all(round(one, DECIMALS) == one for one in numbers(case))
        )

    def crashes(case: Case) -> bool:
        return bool(outcome(case).failure) and not _has_empty(
            [case, exercise.prepare(case).expected]
        )

    cases = [one.case for one in exercise.visible]
    found = ((case, test) for test in (differs, crashes) for case in cases if test(case))
    if not mistake or not (first := next(found, None)):
        return None
    case = shrink(first[0], exercise.cases, first[1])
    prepared, got = exercise.prepare(case), outcome(case)
    task = " ".join((getdoc(contract.reference) or "").split("\n\n")[0].split())
    if not task or len(list(numbers(case))) > MOST_NUMBERS:
        return None
    pictures, rule = [exercise.draw(case, prepared.expected)], task
    if not got.failure and contract.has_form(got.value, *prepared.args):
        broken = (one for one in exercise.rules if any(one.facts(got.value, *case.values())))
        if basic := next(broken, None):
            rule = basic.in_full or (task if ONLY_PRAISE.search(basic.holds) else basic.holds)
        with suppress(ValueError, ArithmeticError):  # it lies outside what the picture shows
            pictures.append(exercise.draw(case, got.value))
    given = [task]
    if contract.returns != Contract.returns:  # the default says nothing
        given.append(f"It returns {contract.returns}.")
    return Example(
        mistake.title,
        rule,
        f"What should `{exercise.id}` return here?",
        tuple(given),
        _shown(prepared.expected),
        "an error" if got.failure else _shown(got.value),
        exercise.narrate(case),
        case,
        pictures=_comparable(pictures),
    )


def of_questions(exercise: Questions, id_: str) -> Example | None:
    """An example of a slip in a short answer, or None if the exercise has no slide for it."""
    if not exercise.slides:
        return None
    ask = exercise.questions
    for one in ask({}) if callable(ask) else ask:
        expected, posed = as_plain_data(one.expected), exercise.slides.get(one.key)
        for slip in one.slips:
            value = as_plain_data(slip.value)
            is_it = id_ == (slip.id or slip.title) and not matches(expected, value, one.decimals)
            if posed and is_it:
                asked = posed.question, tuple(posed.given.splitlines())
                results = f"`{_typed(expected)}`", f"`{_typed(value)}`"
                return Example(slip.title, posed.rule, *asked, *results, key=one.key)
    return None


def _comparable(pictures: Iterable[str]) -> tuple[str, ...]:
    """The pictures, or none if their axes differ, since a larger box could then look smaller."""
    different = tuple(str(svg) for svg in dict.fromkeys(pictures) if svg)
    return different if len({tuple(AXIS_NUMBER.findall(svg)) for svg in different}) == 1 else ()


def _has_empty(value: Any) -> bool:
    items = list(value.values()) if isinstance(value, dict) else value
    return isinstance(items, list) and (not items or any(map(_has_empty, items)))


def _shown(value: Any) -> str:
    return f"`{brief(_tidy(value))}`"


def _tidy(value: Any) -> Any:
    """Rounded, and with each dict sorted, so that two results differ only where it matters."""
    if isinstance(value, dict):
        return {key: _tidy(value[key]) for key in sorted(value, key=str)}
    if isinstance(value, float):
        value = round(value, DECIMALS)
        return int(value) if value.is_integer() else value
    return list(map(_tidy, value)) if isinstance(value, list) else value


def _typed(value: Any) -> str:
    """As a learner would write it."""
    if isinstance(value, list | set):
        items = sorted(value, key=str) if isinstance(value, set) else value
        return ", ".join(map(_typed, items)) or "[]"
    return str(_tidy(float(value)) if isinstance(value, float | Fraction) else value)
