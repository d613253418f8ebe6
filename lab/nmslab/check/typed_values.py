"""Read a short answer as its author meant it, however they typed it."""

import math
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

TRUE_WORDS, FALSE_WORDS = ("true", "yes", "1"), ("false", "no", "0")
ITEM = r"""[^\s,;()\[\]{}'"]+"""
DECIMAL_COMMA = r"(?<![\d.])(?<!\d,)(\d+),(\d+)(?![.,]?\d)"  # not in a run such as 1,2,3


def as_number(value: Any) -> float | None:
    """The number meant by 0.47, 8/17, "8/17", "0,47" or "47%"; None for anything else."""
    try:
        if isinstance(value, str):
            text = "".join(value.split()).replace(",", ".").replace("−", "-")
            top, _, bottom = text.strip("%").partition("/")
            value = float(top) / float(bottom or 1) / (100 if "%" in text else 1)
        known = type(value) in (int, float, Fraction) and math.isfinite(value)
    except (ValueError, ArithmeticError):
        return None
    return float(value) if known else None


def as_items(value: Any, count: int | None = None) -> list[Any] | None:
    """The items of a list, or of a string such as "B, D and A" or "BDA"; otherwise None.

    A comma between digits may divide two items, or be a decimal comma, as in "0,9; 0,85". The
    two readings differ in length, so the one nearer to the `count` of items wanted is taken.
    """
    if isinstance(value, list) and len(value) == 1 != count and isinstance(value[0], str):
        value = value[0]
    if not isinstance(value, str):
        return value if isinstance(value, list) else None
    if re.fullmatch("[A-H]+", value.strip(), re.IGNORECASE):
        return list(value.strip())
    text = re.sub(r" ?/ ?", "/", " ".join(value.split())).replace(" %", "%")
    divided, decimal = (
        [item for item in re.findall(ITEM, reading) if item.lower() != "and"]
        for reading in (text, re.sub(DECIMAL_COMMA, r"\1.\2", text))
    )
    return divided if count is None else min(divided, decimal, key=lambda x: abs(len(x) - count))


def _words(text: str) -> list[str]:
    """The words of a choice, so that "held_out", "Held-out" and "the held out" are alike."""
    return re.sub("[_-]", " ", text).lower().strip().removeprefix("the ").split()


def matches(expected: Any, given: Any, decimals: int = 2) -> bool:
    """Whether a given value is the expected one. Case does not matter in words, order matters in
    lists but not in sets, and integers must be exact."""
    if isinstance(expected, bool):
        if isinstance(given, str):
            return given.strip().lower() in (TRUE_WORDS if expected else FALSE_WORDS)
        return isinstance(given, int | float) and given == expected
    if isinstance(expected, str):
        return isinstance(given, str) and _words(given) == _words(expected)
    if isinstance(expected, list | set):
        unordered = isinstance(expected, set)
        items = (
            list(given) if unordered and isinstance(given, set) else as_items(given, len(expected))
        )
        if items is None or len(items) != len(expected):
            return False
        if unordered:
            return all(any(matches(want, item, decimals) for item in items) for want in expected)
        return all(matches(*pair, decimals) for pair in zip(expected, items, strict=True))
    number = as_number(given)
    if number is None or isinstance(expected, int):
        return number == expected
    scale = 10**decimals
    cut_short = math.floor(expected * scale + 1e-9) / scale
    return abs(number - expected) <= 0.5 / scale + 1e-9 or abs(number - cut_short) < 1e-12


def respelled(value: Any, synonyms: Mapping[str, str]) -> Any:
    """Plain data with each of these words, in any case, replaced by the word that it means."""
    if isinstance(value, dict):
        return {key: respelled(item, synonyms) for key, item in value.items()}
    if isinstance(value, list):
        return [respelled(item, synonyms) for item in value]
    for word, meaning in synonyms.items() if isinstance(value, str) else ():
        value = re.sub(rf"(?i)\b{re.escape(word)}\b", meaning, value)
    return value
