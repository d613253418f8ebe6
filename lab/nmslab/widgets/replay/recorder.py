"""Record which lines of a learner's function run, and its variables before each of them."""

from collections.abc import Collection
from dataclasses import dataclass, field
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
        if is_leaving or not (self.is_full or self._repeats(frame)):
            variables = {
                name: _copy(value)
                for name, value in frame.f_locals.items()
                if not isinstance(value, FunctionType | ModuleType)
            }
            self.moments.append(Moment(frame.f_code, frame.f_lineno, variables, is_leaving))
        if not (is_leaving or self.is_full):
            is_late = process_time() > self._start + SECONDS
            self.is_full = len(self.moments) >= MOST_MOMENTS or is_late

    def _repeats(self, frame: FrameType) -> bool:
        """Whether this line was also the last. From Python 3.12, a comprehension repeats it."""
        last = self.moments[-1] if self.moments else None
        return last is not None and (last.code, last.line) == (frame.f_code, frame.f_lineno)

    def _follows(self, frame: FrameType) -> bool:
        """Whether to record this frame. Comprehensions, lambdas and skipped helpers are not."""
        if self._stack and frame is self._stack[-1]:
            return True
        name = frame.f_code.co_name
        is_called = self._stack and frame.f_back is self._stack[-1]
        is_helper = is_called and name.isidentifier() and name not in self.skipped
        if (is_helper or not self.moments) and is_own(frame):
            self._stack.append(frame)
            return True
        return False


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
