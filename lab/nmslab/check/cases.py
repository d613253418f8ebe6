"""The inputs on which a function is tried, and how its results compare."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import repeat
from random import Random
from typing import Any

import numpy as np

Case = dict[str, Any]  # a call's arguments by name, in order, as plain lists and numbers

TOLERANCE = 1e-6  # loose enough for float32
SIZES = (1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 7, 8, 10, 14, 20, 32)
ARRAY_TYPES = {
    "probabilities": float,
    "losses": float,
    "labels": int,
    "box": float,
    "tp": bool,
    "order": np.intp,
    "a": float,
    "b": float,
}


@dataclass(frozen=True, kw_only=True)
class Cases:
    """Where an exercise's cases come from."""

    example: Case  # the lesson's worked example
    designed: Sequence[Case]  # the least that shows each known mistake, and the corners
    random: Callable[[Random, int, bool], Case]  # of about that size; True asks for ties
    fair: Callable[[Case], bool]  # no right answer depends on rounding here
    delicate: Callable[[Case], int]  # how many ties, boundaries and the like; 0 is the core idea
    smaller: Callable[[Case], Iterator[Case]]  # simpler cases to try, the boldest first

    def drawn(self, seed: int) -> list[Case]:
        """Fair random cases from tiny to a few dozen boxes; the small ones also rich in ties."""
        rng = Random(seed)
        wanted = [(size, False) for size in SIZES] + [(size, True) for size in SIZES if size < 10]
        return [self._fair_case(rng, size, ties) for size, ties in wanted]

    def _fair_case(self, rng: Random, size: int, ties: bool) -> Case:
        while not self.fair(case := self.random(rng, size, ties)):
            pass
        return case


def arguments(case: Case) -> list[Any]:
    """What a function is called with: boxes, scores and flags as arrays."""
    return [_argument(name, value) for name, value in case.items()]


def _argument(name: str, value: Any) -> Any:
    if name.endswith("boxes"):
        return np.array(value, dtype=float) if value else np.zeros((0, 4))
    if name.endswith("scores") or name in ARRAY_TYPES:
        return np.array(value, dtype=ARRAY_TYPES.get(name, float))
    return value


def as_code(case: Case) -> str:
    """Statements that make the case's arguments."""
    lines = []
    for (name, value), argument in zip(case.items(), arguments(case), strict=True):
        if not isinstance(argument, np.ndarray):
            lines.append(f"{name} = {value!r}")
        elif argument.size:
            dtype = ", dtype=float" if argument.dtype == float else ""
            lines.append(f"{name} = np.array({value!r}{dtype})")
        else:
            kind = {"f": "float", "b": "bool", "i": "int"}[argument.dtype.kind]
            lines.append(f"{name} = np.zeros({argument.shape}, dtype={kind})")
    return "\n".join(lines)


def numbers(value: Any) -> Iterator[float]:
    """Every number in plain data."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from numbers(item)
    elif isinstance(value, int | float):
        yield value


def bulk(case: Case) -> tuple[int, int, float]:
    """How much there is to take in: how many numbers, how many digits, and how large."""
    found = list(numbers(case))
    return len(found), sum(len(repr(number)) for number in found), sum(map(abs, found))


def agree(expected: Any, got: Any, tolerance: float = TOLERANCE) -> bool:
    """Whether plain data is as expected: indices exactly and as integers, floats to tolerance."""
    if isinstance(expected, list):
        alike = isinstance(got, list) and len(got) == len(expected)
        return alike and all(map(agree, expected, got, repeat(tolerance)))
    if isinstance(expected, dict):
        alike = isinstance(got, dict) and got.keys() == expected.keys()
        return alike and all(agree(expected[key], got[key], tolerance) for key in expected)
    if isinstance(expected, bool):
        return isinstance(got, int | float) and got == expected
    if not isinstance(expected, float):
        return type(got) is type(expected) and got == expected
    if type(got) not in (int, float, Fraction):
        return False
    if not math.isfinite(expected):
        return repr(got) == repr(expected)
    slack = tolerance * max(1, abs(expected))
    return expected - slack <= got <= expected + slack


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
