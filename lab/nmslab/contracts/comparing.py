"""Tell whether two results are the same. They are plain data: lists, dicts, numbers and strings."""

import math
from fractions import Fraction
from itertools import repeat
from typing import Any

TOLERANCE = 1e-6  # loose enough for float32


def same(expected: Any, got: Any, tolerance: float = TOLERANCE) -> bool:
    """Whether two results agree. Floats may differ by the tolerance; indices must be integers."""
    if isinstance(expected, list):
        alike = isinstance(got, list) and len(got) == len(expected)
        return alike and all(map(same, expected, got, repeat(tolerance)))
    if isinstance(expected, dict):
        alike = isinstance(got, dict) and got.keys() == expected.keys()
        return alike and all(same(expected[key], got[key], tolerance) for key in expected)
    if isinstance(expected, bool):
        return isinstance(got, int | float) and got == expected
    if not isinstance(expected, float):
        return type(got) is type(expected) and got == expected
    if not is_number(got):
        return False
    if not math.isfinite(expected):
        return repr(got) == repr(expected)
    slack = tolerance * max(1, abs(expected))
    return expected - slack <= got <= expected + slack


def first_difference(expected: list[Any], got: list[Any]) -> int:
    """The first place at which two lists of one length are not the same; 0 if there is none."""
    pairs = enumerate(zip(expected, got, strict=True))
    return next((at for at, pair in pairs if not same(*pair)), 0)


def is_number(value: Any) -> bool:
    """Whether it is a number that a float can hold. NaN counts, and true and false do not."""
    return type(value) is float or type(value) in (int, Fraction) and abs(value) < 1e300


def is_list(value: Any, length: int | None = None) -> bool:
    """Whether it is a list, of that length if one is given."""
    return isinstance(value, list) and length in (None, len(value))


def are_numbers(value: Any, shape: tuple[int, ...], finite: bool = False) -> bool:
    """Whether it is nested lists of numbers, of that shape."""
    if not shape:
        return is_number(value) and (math.isfinite(value) or not finite)
    return is_list(value, shape[0]) and all(are_numbers(row, shape[1:], finite) for row in value)


def are_indices(value: Any, count: int, lowest: int = 0) -> bool:
    """Whether it is a list of integers below `count`."""
    return is_list(value) and all(type(item) is int and lowest <= item < count for item in value)


def brief(value: Any) -> str:
    """Plain data as a short text, with floats rounded."""
    if isinstance(value, list):
        more = ", ..." if len(value) > 12 else ""
        return f"[{', '.join(map(brief, value[:12]))}{more}]"
    if isinstance(value, dict):
        pairs = [f"{brief(key)}: {brief(item)}" for key, item in list(value.items())[:12]]
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, int) and abs(value) > 1e30:
        return "<a huge integer>"
    return repr(round(value, 6) if isinstance(value, float) else value)[:80]
