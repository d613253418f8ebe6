"""A learner's function gets boxes, scores and flags as NumPy arrays, as the lessons say."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Array:
    """The type of an argument."""

    dtype: type
    columns: int = 0  # a table has this many columns, even if it has no rows

    def of(self, value: Any) -> np.ndarray:
        if self.columns and not len(value):
            return np.zeros((0, self.columns), self.dtype)
        return np.array(value, self.dtype)


FLOATS, INTEGERS, INDICES, FLAGS = Array(float), Array(int), Array(np.intp), Array(bool)
BOXES, POINTS = Array(float, columns=4), Array(float, columns=2)


def arrays(**types: Array) -> Callable[[Mapping[str, Any]], list[Any]]:
    """Make a `Contract.arguments` that turns the named arguments into arrays of these types."""

    def arguments(case: Mapping[str, Any]) -> list[Any]:
        if unknown := types.keys() - case.keys():
            raise ValueError(f"A case has no argument called {min(unknown)!r}, only {list(case)}.")
        return [types[name].of(value) if name in types else value for name, value in case.items()]

    return arguments
