"""A learner's function, as a check sees it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dis import get_instructions
from inspect import unwrap
from types import CodeType
from typing import Any

from nmslab.contracts.calling import CPU_SECONDS, Outcome, call
from nmslab.contracts.speed import slowness

# Both are for a standard machine. See `speed.py`.
SECONDS = CPU_SECONDS  # for one call
MEAN_SECONDS = 0.1  # the time that each further call adds to the limit of an attempt

StandIns = Mapping[str, Callable[..., Any]]  # right versions of the learner's helpers, by name


class LearnerFunction(ABC):
    """A learner's function, which may be in this process or in a worker."""

    @abstractmethod
    def outcomes(
        self, calls: Sequence[Sequence[Any]], forbidden: Collection[str], stand_ins: StandIns
    ) -> list[Outcome]:
        """Make the calls. Stops after one that is endless or unwritten, so the list may be
        shorter."""

    @abstractmethod
    def helpers(self, names: Collection[str]) -> dict[str, Any]:
        """The learner's functions with these names that this one calls, directly or indirectly. A
        function that is called but not defined has the value None."""

    @abstractmethod
    def has_code(self, source: str) -> bool:
        """Whether it is the function that this source defines, whatever its comments."""


class LocalFunction(LearnerFunction):
    """A function in this process."""

    def __init__(self, function: Callable[..., Any], known_slowness: float = 0) -> None:
        self.function, self.known_slowness = function, known_slowness
        self.namespace: dict[str, Any] = getattr(unwrap(function), "__globals__", {})

    def outcomes(
        self, calls: Sequence[Sequence[Any]], forbidden: Collection[str], stand_ins: StandIns
    ) -> list[Outcome]:
        factor = self.known_slowness or slowness()
        outcomes, seconds_left = [], (SECONDS + MEAN_SECONDS * len(calls)) * factor
        with self.using(stand_ins):
            for args in calls:
                seconds = min(SECONDS * factor, seconds_left)
                outcomes.append(call(self.function, args, seconds=seconds, forbidden=forbidden))
                seconds_left -= outcomes[-1].seconds
                if outcomes[-1].was_stopped:
                    break
        return outcomes

    def helpers(self, names: Collection[str]) -> dict[str, Any]:
        reads: set[str] = set()
        unread = [self.function]
        while unread:
            code = getattr(unwrap(unread.pop()), "__code__", None)
            for name in set(_global_names(code) if code else ()) - reads:
                reads.add(name)
                if getattr(self.namespace.get(name), "__globals__", None) is self.namespace:
                    unread.append(self.namespace[name])
        used = {name: self.namespace.get(name) for name in names if name in reads}
        return {
            name: helper
            for name, helper in used.items()
            if helper is not self.function
            and str(getattr(helper, "__module__", "")).partition(".")[0] != "nmslab"
        }

    def has_code(self, source: str) -> bool:
        [given] = (c for c in compile(source, "", "exec").co_consts if isinstance(c, CodeType))
        own = getattr(unwrap(self.function), "__code__", None)
        return own is not None and _instructions(own) == _instructions(given)

    @contextmanager
    def using(self, stand_ins: StandIns) -> Iterator[None]:
        """In the `with` block, the function calls the stand-ins and not the learner's helpers."""
        own = {name: self.namespace[name] for name in stand_ins if name in self.namespace}
        self.namespace.update(stand_ins)
        try:
            yield
        finally:
            for name in stand_ins:
                self.namespace.pop(name, None)
            self.namespace.update(own)


def _global_names(code: CodeType) -> Iterator[str]:
    """The global names that the code reads, nested functions included."""
    yield from (step.argval for step in get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _instructions(code: CodeType) -> list[Any]:
    """The code's names, constants and operators, in order. The way of calling a method is left out,
    because it depends on whether the import is in the same cell."""
    steps = get_instructions(code)
    skipped = ("NOP", "PUSH_NULL")
    return [(step.opname[:4], step.argval) for step in steps if step.opname not in skipped]
