"""Say how a result has the wrong type or shape, by comparing it with the right result."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from nmslab.check.rules import Symptom
from nmslab.contracts.comparing import brief, is_number
from nmslab.contracts.contract import Contract
from nmslab.text.numbers import count

LEVEL = 1  # the `Symptom.level` of a wrong form: after an error, and before any rule


def wrong_form(contract: Contract, args: Sequence[Any], expected: Any, got: Any) -> Symptom:
    """The symptom of a result that `contract.has_form` refuses."""
    wanted = f"It should return {contract.returns}."
    if got is None:
        why = "Does every path through the function end in a `return`?"
        return Symptom("returns_none_here", "it returns nothing for some inputs", why, LEVEL)
    for id_, title, fact in _wrong_kinds(expected, got, "the result"):
        return Symptom(id_, title, f"{wanted} {fact}".strip(), LEVEL)
    if isinstance(got, list) and not contract.has_form([*expected, *expected[:1]], *args):
        for title in _wrong_lengths(contract, args, expected, got):
            return Symptom("wrong_length", title, wanted, LEVEL)
    return Symptom("wrong_form", f"the result is not {contract.returns}", "", LEVEL)


def _wrong_kinds(expected: Any, got: Any, where: str) -> Iterator[tuple[str, str, str]]:
    if isinstance(expected, list) and isinstance(got, list):
        parts = any(isinstance(item, list | dict) for item in expected) and len(expected) == 2
        if parts and len(got) == 2:
            for place, pair in zip(
                ("first", "second"), zip(expected, got, strict=True), strict=True
            ):
                yield from _wrong_kinds(*pair, f"the result's {place} part")
        elif parts and not all(isinstance(item, list | dict) for item in got):
            yield "not_a_pair", f"{where} is one list, not a pair of results", ""
        elif expected and not parts:
            for item in got:
                yield from _wrong_kinds(expected[0], item, f"an entry of {where}")
    elif isinstance(expected, dict) and isinstance(got, dict):
        for item in got.values():
            yield from _wrong_kinds(
                next(iter(expected.values()), item), item, f"a value in {where}"
            )
    elif type(expected) is int and type(got) is float:
        why = f"It holds `{got!r}`. A float does not count as an integer, even if it is whole."
        yield "floats", f"{where} is a float, not an integer", why
    elif is_number(expected) and type(got) is float and not math.isfinite(got):
        yield "not_finite", f"{where} is `{got}`", "Look for a division by 0, or a logarithm of 0."
    elif _kind(expected) != _kind(got) and not (type(expected) is bool and got in (0, 1)):
        yield (
            "wrong_kind",
            f"{where} is {_kind(got)}, not {_kind(expected)}",
            f"It is `{brief(got)}`.",
        )


def _wrong_lengths(
    contract: Contract, args: Sequence[Any], expected: Any, got: Any
) -> Iterator[str]:
    if len(got) != len(expected):
        yield f"the result has {count(len(got), 'entry', 'entries')}, not {len(expected)}"
    elif all(isinstance(part, list) for part in (*got, *expected)):
        if len({len(part) for part in got}) > 1 and len({len(part) for part in expected}) == 1:
            yield "the parts of the result have different lengths"
        elif got and len(got[0]) != len(expected[0]):
            longer = [[*part, *part[:1]] for part in expected]
            if not contract.has_form(longer, *args):
                entries = count(len(got[0]), "entry", "entries")
                yield f"each part of the result has {entries}, not {len(expected[0])}"


def _kind(value: Any) -> str:
    kinds = {list: "a list", dict: "a dict", set: "a set", bool: "true or false", str: "text"}
    return "a number" if is_number(value) else kinds.get(type(value), f"`{brief(value)}`")
