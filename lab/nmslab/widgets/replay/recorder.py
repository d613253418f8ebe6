"""Record which lines of a learner's function run, and its variables before each of them."""

import dis
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache
from time import process_time
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from nmslab.contracts.calling import is_own

MOST_MOMENTS = 1000
SECONDS = 0.3  # the longest recording. After either limit, the function runs on unrecorded.
CHANGEABLE = list, tuple, set, dict, np.ndarray
DEEPEST = 4  # levels of lists inside lists


class Moment(NamedTuple):
    """A line that is about to run, or that a function has just left."""

    code: CodeType
    line: int
    variables: dict[str, Any]
    is_leaving: bool


@dataclass
class Recorder:
    """Give its `observe` to `call` to record a function, and its helpers that are not `skipped`."""

    skipped: Collection[str]
    moments: list[Moment] = field(default_factory=list)
    is_full: bool = False
    _stack: list[FrameType] = field(default_factory=list)
    _start: float = field(default_factory=process_time)

    def observe(self, frame: FrameType, event: str) -> None:
        if event not in ("line", "return") or not self._follows(frame):
            return
        is_leaving = event == "return"
        if is_leaving:
            self._stack.pop()
        if is_leaving and self._stack:
            return
        # The very last moment is always recorded.
        if is_leaving or not (self.is_full or _is_in_comprehension(frame)):
            variables = {
                name: _copy(value)
                for name, value in frame.f_locals.items()
                if not isinstance(value, FunctionType | ModuleType)
            }
            self.moments.append(Moment(frame.f_code, frame.f_lineno, variables, is_leaving))
            is_late = process_time() > self._start + SECONDS
            self.is_full |= not is_leaving and (len(self.moments) >= MOST_MOMENTS or is_late)

    def _follows(self, frame: FrameType) -> bool:
        """Whether to record this frame. Comprehensions, lambdas and skipped helpers are not."""
        if self._stack and frame is self._stack[-1]:
            return True
        name = frame.f_code.co_name
        is_called = self._stack and frame.f_back is self._stack[-1]
        is_called = is_called and not _is_in_comprehension(self._stack[-1])
        is_helper = is_called and name.isidentifier() and name not in self.skipped
        if (is_helper or not self.moments) and is_own(frame):
            self._stack.append(frame)
            return True
        return False


def _is_in_comprehension(frame: FrameType) -> bool:
    """From Python 3.12, a comprehension has no frame of its own, and runs in its function's."""
    return any(frame.f_lasti in loop for loop in _comprehensions(frame.f_code))


@lru_cache(maxsize=64)
def _comprehensions(code: CodeType) -> list[range]:
    """Where they lie in the bytecode. Each puts its variables aside, and then starts its loop."""
    loops, is_next = [], False
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_FAST_AND_CLEAR":
            is_next = True
        elif instruction.opname == "FOR_ITER" and is_next:
            loops.append(range(instruction.offset, instruction.argval))
            is_next = False
    return loops


def _copy(value: Any, depth: int = 0) -> Any:
    """A copy of the value as it is now. An iterator is not copied, since that would use it up."""
    if not isinstance(value, CHANGEABLE):
        return value
    if depth == DEEPEST:
        return ...
    if isinstance(value, np.ndarray | set):
        return value.copy()
    if isinstance(value, dict):
        return {key: _copy(item, depth + 1) for key, item in value.items()}
    items = [_copy(item, depth + 1) if isinstance(item, CHANGEABLE) else item for item in value]
    return tuple(items) if isinstance(value, tuple) else items
