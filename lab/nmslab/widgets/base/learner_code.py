"""Run the learner's functions in place of the reference, and say how that went."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import is_
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from nmslab.contracts.calling import Outcome, as_plain_data, call
from nmslab.contracts.chapter import COMPUTE_IOU
from nmslab.contracts.comparing import first_difference
from nmslab.contracts.contract import Contract, Difference
from nmslab.contracts.learner_function import LocalFunction
from nmslab.definitions.boxes import iou
from nmslab.definitions.inputs import Boxes, Floats

Function = Callable[..., Any]
SECONDS = 1.5
SLOW = 0.03  # seconds; the result of a slower call may serve the next frame too
MOST_PAIRS = 2500  # `compute_iou` takes one pair a call, which is too slow for more
WAITING = {"time", "sleep", "input", "breakpoint", "pdb"}  # no time limit can end a wait
LEVELS = ("agrees", "reference", "differs", "error")  # from best to worst


class Note(NamedTuple):
    """What the widget says about one function."""

    level: str
    words: str
    detail: str = ""


class LearnerCode:
    """The functions that a widget was given, and its notes on them for the present picture."""

    instead = "so the reference is running instead."
    seconds = SECONDS  # for one call

    def __init__(self, **functions: Function | None) -> None:
        self.functions = {name: given for name, given in functions.items() if given is not None}
        for name, given in self.functions.items():
            if not callable(given):
                raise TypeError(
                    f"{name} must be a function, not {given!r:.60}. "
                    f"Write {name}={name}, without calling it."
                )
        self.notes: dict[str, Note] = {}
        self.stopped: dict[str, Outcome] = {}  # an endless loop is waited for only once
        self._slow_calls: dict[bytes, tuple[list[Any], Outcome]] = {}
        self._slow_calls_before = self._slow_calls

    def start_frame(self) -> None:
        """Forget the notes, and every result but the slow ones of the latest frame."""
        self.notes.clear()
        self._slow_calls_before, self._slow_calls = self._slow_calls, {}

    def may_be_slow(self) -> bool:
        """Whether the latest frame needed a slow call, or a function has the means to wait."""
        functions = map(LocalFunction, self.functions.values())
        return bool(self._slow_calls) or any(one.helpers(WAITING) for one in functions)

    def with_limit(self, seconds: float) -> "LearnerCode":
        """The same functions with another time limit, and with notes of their own."""
        code = LearnerCode(**self.functions)
        code.stopped, code.seconds = dict(self.stopped), seconds
        return code

    def result(
        self,
        contract: Contract,
        args: Sequence[Any],
        name_of: Callable[[int], str] = str,
        expected: Any = None,
    ) -> Any:
        """The learner's result as plain data, or the reference's if theirs cannot be used.

        `name_of` names a box by its index. `expected` is for arguments that the reference refuses.
        """
        expected = contract.expected(args) if expected is None else as_plain_data(expected)
        if contract.name not in self.functions:
            return expected
        outcome = contract.read(self._call(contract.name, self.functions[contract.name], args))
        return (
            outcome.value
            if self.is_usable(contract, outcome, args, expected, name_of)
            else expected
        )

    def overlaps(self, rows: Boxes, columns: Boxes) -> Floats | None:
        """The IoU matrix by the learner's `compute_iou`; None if that is not to be used."""
        name, pairs = COMPUTE_IOU.name, len(rows) * len(columns)
        if name not in self.functions or not pairs:
            return None
        if pairs > MOST_PAIRS:
            self.note(name, "reference", f"would need over {MOST_PAIRS} calls, {self.instead}")
            return None
        outcome = self._call(name, partial(_on_all_pairs, self.functions[name]), [rows, columns])
        expected, values = iou(rows[:, None], columns[None]).ravel().tolist(), outcome.value
        at = 0 if outcome.failure else _worst_pair(expected, values)
        worst = replace(outcome, value=values and values[at])
        pair = rows[at // len(columns)], columns[at % len(columns)]
        is_usable = self.is_usable(COMPUTE_IOU, worst, pair, expected[at])
        return np.array(values, dtype=float).reshape(len(rows), -1) if is_usable else None

    def is_usable(
        self,
        contract: Contract,
        outcome: Outcome,
        args: Sequence[Any],
        expected: Any,
        name_of: Callable[[int], str] = str,
    ) -> bool:
        """Note how a call went. Returns whether the picture can show its result."""
        name, value = contract.name, outcome.value
        if outcome.failure == "unwritten":
            is_own = outcome.stopped_in == getattr(self.functions[name], "__name__", None)
            helper = "" if is_own else f"calls {outcome.stopped_in}, which "
            self.note(name, "reference", f"{helper}is not written yet, {self.instead}")
        elif outcome.failure == "endless":
            self.stopped[name] = outcome
            why = "It has a loop that never ends, or it is too slow for this many boxes."
            words = f"did not finish within {SECONDS} s, {self.instead} {why}"
            self.note(name, "error", words, outcome.detail)
        elif outcome.failure:
            self.note(name, "error", f"raised an error, {self.instead}", outcome.detail)
        elif not (is_right := contract.is_right(outcome, expected)) and not contract.has_form(
            value, *args
        ):
            words = f"should return {contract.returns}, {self.instead}"
            self.note(name, "error", words, f"It returned {value!r:.200}")
        else:
            level, words = "differs", "changes its inputs, which the reference does not."
            if not is_right:
                how = contract.describe(Difference(value, expected, args, name_of))
                words = f"differs from the reference. {how}"
            elif not outcome.changed_inputs:
                level, words = "agrees", "agrees with the reference on this scene."
            self.note(name, level, f"is running, and {words}", outcome.printed)
            return True
        return False

    def is_running(self, name: str) -> bool:
        """Whether the picture shows the learner's own result for this function."""
        return name in self.notes and self.notes[name].level in ("agrees", "differs")

    def note(self, name: str, level: str, words: str, detail: str = "") -> None:
        """Keep the most serious note about a function."""
        if name not in self.notes or LEVELS.index(level) > LEVELS.index(self.notes[name].level):
            self.notes[name] = Note(level, words, detail.strip())

    def _call(self, name: str, function: Function, args: Sequence[Any]) -> Outcome:
        """A slow call is not repeated while the function reads the very same helpers."""
        if name in self.stopped:
            return self.stopped[name]
        key = pickle.dumps((name, args))
        earlier = self._slow_calls_before.get(key)
        if earlier and _are_identical(earlier[0], self._globals_of(name)):
            self._slow_calls[key] = earlier
            return earlier[1]
        start, outcome = perf_counter(), call(function, args, seconds=self.seconds)
        if not outcome.failure and perf_counter() - start > SLOW:
            self._slow_calls[key] = self._globals_of(name), outcome
        return outcome

    def _globals_of(self, name: str) -> list[Any]:
        """The learner's helpers and variables that a function reads, however indirectly."""
        function = LocalFunction(self.functions[name])
        return list(function.helpers(function.namespace).values())


def _are_identical(a: list[Any], b: list[Any]) -> bool:
    return len(a) == len(b) and all(map(is_, a, b))


def _on_all_pairs(function: Function, rows: Boxes, columns: Boxes) -> list[Any]:
    return [function(a.copy(), b.copy()) for a in rows for b in columns]


def _worst_pair(expected: list[float], values: list[Any]) -> int:
    """The first result that is no number, or else the first that differs, or else any."""
    malformed = (at for at, value in enumerate(values) if not COMPUTE_IOU.has_form(value))
    return next(malformed, first_difference(expected, values))
