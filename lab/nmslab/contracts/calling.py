"""Call a learner's function. Whatever it does, we get plain data or a description of the error.

This protects a learner from accidents. It is no sandbox: the grader confines code by other means.
"""

import dis
import io
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice
from numbers import Number
from types import FrameType
from typing import Any, Literal

import numpy as np

from nmslab.contracts.lacks import MORE_ROOM, Lack, lack_behind, package_of

CPU_SECONDS = 2.0  # a call that computes for longer counts as endless
IMPORT_SECONDS = 30.0  # for one import; this does not count as the function's time
WAITING_FACTOR = 10.0  # a call that only waits may take this many times as long
MOST_PRINTED = 600  # characters
MOST_ITEMS = 1_000_000  # taken from one iterable
LIBRARIES = {"IPython", "nmslab", "nmsgrade", "numpy", "scipy", *sys.stdlib_module_names}
JUMP_TO_SELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])  # `while True: pass` starts no new line

# Only one call runs at a time, because each replaces `sys.stdout`, and a widget may call from
# another thread than a cell.
_ONE_AT_A_TIME = threading.RLock()

Failure = Literal["", "unwritten", "endless", "borrowed", "crash"]
Observer = Callable[[FrameType, str], None]  # takes a frame, and an event of `sys.settrace`


class Borrowed(Exception):
    """Raised in place of a library function that would do the learner's job for them."""


@dataclass(frozen=True)
class Outcome:
    """The result of one call, or how it failed."""

    value: Any = None  # see `as_plain_data`
    failure: Failure = ""
    detail: str = ""  # the exception, and the learner's own lines that led to it
    changed_inputs: bool = False
    printed: str = ""
    error: str = ""  # the name of the exception's class, if it crashed
    stopped_in: str = ""  # the function that is not written yet: this one, or a helper
    line: str = ""  # the learner's own line from which it crashed
    lines_run: int = 0  # outside the libraries
    seconds: float = field(default=0.0, compare=False)  # CPU time, without imports
    lack: Lack | None = None  # what this Python may lack, if the call failed

    @property
    def was_stopped(self) -> bool:
        """Whether further calls would be a waste of time."""
        return self.failure in ("endless", "unwritten")


def call(
    function: Callable[..., Any],
    args: Sequence[Any],
    *,
    seconds: float = CPU_SECONDS,
    forbidden: Collection[str] = (),
    observe: Observer | None = None,
) -> Outcome:
    """Call the function on copies of `args`. It may not enter a `forbidden` function of the
    library, or of a module that is `forbidden` too.

    `observe` is told of each line and each return outside the libraries.
    """
    with _ONE_AT_A_TIME:
        copies, printed, watch = deepcopy(args), _Printed(), _Watch(seconds, forbidden, observe)
        value, failure, detail, kind, blank, line = None, watch.failure, "", "", "", ""
        lack = None
        try:
            with redirect_stdout(printed), redirect_stderr(printed), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                value = watch.run(function, copies)
        except NotImplementedError as error:
            failure, detail = "unwritten", own_lines(error)
            blank = traceback.extract_tb(error.__traceback__)[-1].name
            lack = lack_behind(error)
        except Borrowed:
            failure = "borrowed"
        except (_Stop, MemoryError) as error:
            failure, detail, lack = "endless", own_lines(error), MORE_ROOM
        except (Exception, SystemExit) as error:
            failure, kind, detail = "crash", type(error).__name__, described(error)
            line = "".join(step.line or "" for step in _own_steps(error)[-1:])
            lack = lack_behind(error)
    changed = not _unchanged(copies, args)
    return Outcome(
        value,
        watch.failure or failure,
        detail.strip(),
        changed,
        printed.getvalue(),
        kind,
        blank,
        line,
        watch.lines_run,
        time.process_time() - watch.start,
        lack,
    )


def as_plain_data(value: Any) -> Any:
    """The value as None, `...`, bools, numbers, fractions, strings, lists, sets and dicts."""
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "biuf" and value.dtype.itemsize <= 8:
            return value.tolist()
        value = value.tolist()
    if value is None or value is ... or type(value) in (bool, int, float, str, Fraction):
        return value
    if isinstance(value, Mapping):
        return {_key(key): as_plain_data(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return {_key(item) for item in value}
    if isinstance(value, Number) and not isinstance(value, complex):
        return float(value)  # type: ignore[arg-type]
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [as_plain_data(item) for item in islice(value, MOST_ITEMS)]
    return f"<{type(value).__name__}>"


def _key(value: Any) -> Any:
    key = as_plain_data(value)
    return repr(key) if isinstance(key, list | set | dict) else key


def _unchanged(a: Any, b: Any) -> bool:
    if isinstance(b, np.ndarray):
        return a.shape == b.shape and a.tobytes() == b.tobytes()
    if isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(_unchanged, a, b))
    if isinstance(b, dict):
        return a.keys() == b.keys() and all(_unchanged(a[key], b[key]) for key in b)
    return type(a) is type(b) and a == b


def described(error: BaseException) -> str:
    """An exception, and the learner's own lines that led to it."""
    return f"{type(error).__name__}: {error!s:.300}\n{own_lines(error)}".strip()


def own_lines(error: BaseException) -> str:
    """The last few lines of the learner's own code on the way to an exception."""
    steps = _own_steps(error)
    return "\n".join(f"  line {step.lineno}, in {step.name}: {step.line}" for step in steps)


def is_own(frame: FrameType) -> bool:
    """Whether a frame runs the learner's code, and not a library's."""
    return package_of(frame) not in LIBRARIES


def _own_steps(error: BaseException) -> traceback.StackSummary:
    own = [step for step in traceback.walk_tb(error.__traceback__) if is_own(step[0])]
    return traceback.StackSummary.extract(own[-3:])


class _Printed(io.StringIO):
    """Keeps the start of what is printed."""

    def write(self, text: str) -> int:
        super().write(text[: max(MOST_PRINTED - self.tell(), 0)])
        return len(text)


class _Stop(BaseException):
    """Ends the learner's call.

    Python stops tracing when a tracer raises an exception. So if a bare `except` catches this one,
    `__del__` starts the tracing again.
    """

    def __init__(self, watch: "_Watch") -> None:
        self.watch = watch

    def __del__(self) -> None:
        if self.watch.active:
            sys._getframe(1).f_trace = self.watch.on_line
            sys.settrace(self.watch.on_call)


class _Watch:
    """Follows a call line by line. Tracing needs no signal, thread or fork, so it works alike on
    Linux, macOS, Windows and Pyodide."""

    def __init__(
        self, seconds: float, forbidden: Collection[str], observe: Observer | None
    ) -> None:
        self.forbidden, self.observe = forbidden, observe
        self.active, self.lines_run = False, 0
        self.failure: Failure = ""
        self.start = time.process_time()
        self.importing: tuple[float, float] | None = None  # its start, in CPU time and wall time
        self.next_look = time.perf_counter() + seconds
        self.wall_limit = time.perf_counter() + max(seconds, 0.01) * WAITING_FACTOR
        self.cpu_limit = self.start + seconds

    def run(self, function: Callable[..., Any], args: Sequence[Any]) -> Any:
        previous, self.active = sys.gettrace(), True
        sys.settrace(self.on_call)
        try:
            return as_plain_data(function(*args))
        finally:
            self.active = False
            sys.settrace(previous)

    def on_call(self, frame: FrameType, event: str, arg: Any) -> Any:
        package = package_of(frame)
        if frame.f_code.co_name in self.forbidden and (
            package == "nmslab" or frame.f_globals.get("__name__") in self.forbidden
        ):
            self.failure = "borrowed"
        if package == "importlib" and frame.f_code.co_name == "_find_and_load":
            return self.start_import()
        if package in ("nmslab", "numpy", "scipy") or self.importing and package in LIBRARIES:
            return None
        if JUMP_TO_SELF in frame.f_code.co_code:
            frame.f_trace_opcodes = True
        return self.on_line

    def start_import(self) -> Any:
        """Give an import its own time limit, since a learner's module may never finish."""
        if self.importing:
            return None
        self.importing = time.process_time(), time.perf_counter()
        self.postpone(IMPORT_SECONDS, IMPORT_SECONDS)
        return self.on_import

    def on_import(self, frame: FrameType, event: str, arg: Any) -> Any:
        if event == "return" and self.importing:
            cpu = time.process_time() - self.importing[0]
            wall = time.perf_counter() - self.importing[1]
            self.postpone(cpu - IMPORT_SECONDS, wall - IMPORT_SECONDS)
            self.start, self.importing = self.start + cpu, None
        return self.on_import

    def postpone(self, cpu: float, wall: float) -> None:
        self.cpu_limit += cpu
        self.wall_limit += wall
        self.next_look += wall

    def on_line(self, frame: FrameType, event: str, arg: Any) -> Any:
        if not self.importing:
            if event == "line":
                self.lines_run += 1
            if self.observe:
                self.observe(frame, event)
        now = time.perf_counter()
        looking = now > self.next_look and event in ("line", "opcode") and self.active
        if looking and (time.process_time() > self.cpu_limit or now > self.wall_limit):
            self.failure = "endless"
            raise _Stop(self)
        return self.on_line
