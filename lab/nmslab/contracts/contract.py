"""What checks and widgets agree on about a function that a learner writes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from inspect import isfunction
from typing import Any

from nmslab.contracts.calling import Outcome, as_plain_data
from nmslab.contracts.comparing import brief, same


@dataclass(frozen=True)
class Difference:
    """A result that has the right form, and is not the reference's."""

    yours: Any
    expected: Any
    args: Sequence[Any]
    name: Callable[[int], str] = str  # what the reader calls the item at an index of the input


def both_results(difference: Difference) -> str:
    """The two results, side by side."""
    yours, expected = brief(difference.yours), brief(difference.expected)
    return f"Yours gives {yours} and the reference gives {expected}."


def _is_of_the_library(function: Any) -> bool:
    return isfunction(function) and function.__module__.partition(".")[0] == "nmslab"


@dataclass(frozen=True, eq=False, kw_only=True)
class Contract:
    """How to call one function, read its result, and tell it from the reference."""

    name: str
    reference: Callable[..., Any]

    # How to call the function
    arguments: Callable[[Mapping[str, Any]], list[Any]] = lambda case: list(case.values())
    forbidden: Sequence[Callable[..., Any]] = ()  # library functions that do its whole job
    builds_on: Sequence["Contract"] = ()  # earlier exercises, which it may call
    stand_in: Callable[..., Any] | None = None  # replaces a wrong helper; default: `reference`

    # How to read its result
    normalise: Callable[[Any], Any] = lambda value: value  # turns all right forms into one
    returns: str = "another kind of value"  # completes "It should return ..."
    has_form: Callable[..., bool] = lambda value, *args: True  # whether it is that kind of value

    # How to describe a wrong result
    describe: Callable[[Difference], str] = both_results

    def __post_init__(self) -> None:
        for one in self.forbidden:
            if not _is_of_the_library(one):
                raise TypeError(f"{self.name} forbids {one!r}. List only functions of nmslab.")

    @property
    def withheld(self) -> tuple[str, ...]:
        """The library's functions that a learner's version may not call."""
        functions = filter(_is_of_the_library, [self.reference, *self.forbidden])
        return tuple(dict.fromkeys([self.name, *(one.__name__ for one in functions)]))

    def expected(self, args: Sequence[Any]) -> Any:
        """The right result, as plain data."""
        return as_plain_data(self.reference(*args))

    def read(self, outcome: Outcome) -> Outcome:
        """The outcome of a call, with its value changed into the reference's form if possible."""
        return replace(outcome, value=self.normalise(outcome.value))

    def is_right(self, outcome: Outcome, expected: Any) -> bool:
        """Whether an outcome from `read` has the expected result."""
        return not outcome.failure and same(expected, outcome.value)
