"""The inputs on which a function is tried."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

from nmslab.contracts.comparing import brief

Case = dict[str, Any]  # a call's arguments by name, in order, as plain lists and numbers

SIZES = (1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 7, 8, 10, 14, 20, 32)


@dataclass(frozen=True, kw_only=True)
class Cases:
    """Where an exercise's cases come from."""

    example: Case  # the lesson's worked example
    # Makes a case of about that size; True asks for ties.
    random: Callable[[Random, int, bool], Case]
    designed: Sequence[Case] = ()  # a small case for each known mistake, and edge cases
    fair: Callable[[Case], bool] = lambda case: True  # False if rounding can change the result
    # How many ties, boundaries and the like a case has. A case with none is a "core case".
    edge_cases: Callable[[Case], int] = lambda case: 0
    # Simpler cases, the biggest cut first.
    smaller: Callable[[Case], Iterable[Case]] = lambda case: ()
    # The same case in other numbers, such as its scene moved by so many pixels. See `moving`.
    moved: Callable[[Case, int], Case] | None = None

    def drawn(self, seed: int) -> list[Case]:
        """Fair random cases, from one item to a few dozen. Some small ones have many ties."""
        rng = Random(seed)
        wanted = [(size, False) for size in SIZES] + [(size, True) for size in SIZES if size < 10]
        return [self._fair_case(rng, size, ties) for size, ties in wanted]

    def _fair_case(self, rng: Random, size: int, ties: bool) -> Case:
        while not self.fair(case := self.random(rng, size, ties)):
            pass
        return case


def moving(*names: str, unit: float = 1) -> Callable[[Case, int], Case]:
    """For `Cases.moved`: add a few units to every number in these arguments. The numbers must stay
    in their usual range, since an honest answer may rely on that."""

    def moved(case: Case, by: int) -> Case:
        return case | {name: np.add(case[name], by * unit).round(12).tolist() for name in names}

    return moved


def doubling(*names: str) -> Callable[[Case, int], Case]:
    """For `Cases.moved`: repeat every row of these lists. Use it where repeats are allowed."""
    return lambda case, by: case | {name: case[name] * 2 for name in names}


def in_words(case: Case) -> str:
    """A sentence that gives each argument's name and value."""
    return f"Here {', and '.join(f'`{name}` is `{brief(value)}`' for name, value in case.items())}."


def as_code(case: Case, args: Sequence[Any]) -> str:
    """Statements that make the case's arguments."""
    lines = []
    for (name, value), argument in zip(case.items(), args, strict=True):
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


def size_of(case: Case) -> tuple[int, int, float]:
    """A key for how hard a case is to read: its count of numbers, their digits and their sum."""
    found = list(numbers(case))
    return len(found), sum(len(repr(number)) for number in found), sum(map(abs, found))
