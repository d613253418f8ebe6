"""Run the learner's functions in place of the reference, and say how that went."""

import pickle
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from IPython.core.getipython import get_ipython

from nmslab.contracts.calling import Outcome, as_plain_data, call
from nmslab.contracts.chapter import COMPUTE_IOU
from nmslab.contracts.comparing import first_difference
from nmslab.contracts.contract import Contract, Difference
from nmslab.definitions.boxes import iou
from nmslab.definitions.inputs import Boxes, Floats
from nmslab.widgets.base.following import Followed

Function = Callable[..., Any]
Result = TypeVar("Result")
SECONDS = 1.5
SECONDS_AGAIN = 0.2  # after an endless call, the limit is this much above the slowest good call
MOST_PAIRS = 2500  # `compute_iou` takes one pair a call, which is too slow for more
LEVELS = ("agrees", "reference", "differs", "error")  # from best to worst


class Note(NamedTuple):
    """What the widget says about one function."""

    level: str
    words: str
    detail: str = ""
    was_stopped: bool = False  # at the time limit

    @property
    def seriousness(self) -> tuple[int, bool]:
        return LEVELS.index(self.level), self.was_stopped


class LearnerCode:
    """The functions that a widget was given, as they are now, and its notes on them."""

    instead = "so the reference is running instead."
    seconds = SECONDS  # for one call

    def __init__(self, /, **functions: Function | None) -> None:
        self.functions = {name: given for name, given in functions.items() if given is not None}
        for name, given in self.functions.items():
            if not callable(given):
                raise TypeError(
                    f"{name} must be a function, not {given!r:.60}. "
                    f"Write {name}={name}, without calling it."
                )
        self.notes: dict[str, Note] = {}
        self._followed = {name: Followed(given, name) for name, given in self.functions.items()}
        self.version: list[Any] = []
        self._slowest = 0.0  # the seconds of the slowest call that finished
        self._outcomes: dict[bytes, Outcome] = {}  # this frame's, by the name and the arguments
        self._endless: dict[bytes, Outcome] = {}  # so that we wait for each endless call only once
        self._stopped: frozenset[str] = frozenset()  # the functions whose latest call was endless
        self._kept: dict[Hashable, tuple[Any, dict[str, Note]]] = {}

    def start_frame(self) -> None:
        """Forget the notes and the calls of the latest frame."""
        self.notes, self._outcomes = {}, {}
        self.catch_up()

    def catch_up(self) -> None:
        """Take the functions as they are now, and forget what earlier versions have done."""
        if self.version != self._present_version():
            self.functions = {name: one.now() for name, one in self._followed.items()}
            self.version = self._present_version()
            self.forget()

    def forget(self) -> None:
        """Forget all results, so that every call is made again, even one that was endless."""
        self._outcomes, self._endless, self._kept = {}, {}, {}
        self._stopped, self._slowest = frozenset(), 0

    def kept(
        self, key: Hashable, compute: Callable[["LearnerCode"], Result], with_notes: bool = True
    ) -> Result:
        """Compute a result that is too slow for every frame, and keep it with its notes until the
        functions may have changed."""
        if key not in self._kept:
            code = self._with_own_notes()
            self._kept[key] = compute(code), code.notes
        result, notes = self._kept[key]
        for name, note in notes.items() if with_notes else ():
            self.note(name, *note)
        return result

    def _with_own_notes(self) -> "LearnerCode":
        code = copy(self)
        code.notes, code._outcomes = {}, {}
        code._endless, code._kept = dict(self._endless), dict(self._kept)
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
            why = "It has a loop that never ends, or it is too slow for this many boxes."
            words = f"did not finish in time, {self.instead} {why}"
            self.note(name, "error", words, outcome.detail, was_stopped=True)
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

    def note(
        self, name: str, level: str, words: str, detail: str = "", was_stopped: bool = False
    ) -> None:
        """Keep the most serious note about a function."""
        note = Note(level, words, detail.strip(), was_stopped)
        if name not in self.notes or note.seriousness > self.notes[name].seriousness:
            self.notes[name] = note

    def _call(self, name: str, function: Function, args: Sequence[Any]) -> Outcome:
        """Call the function. In one frame no call is made twice, and none after an endless one."""
        if name in self.notes and self.notes[name].was_stopped:
            return Outcome(failure="endless")
        key = pickle.dumps((name, args))
        if known := self._outcomes.get(key) or self._endless.get(key):
            return known
        again = min(self.seconds, self._slowest + SECONDS_AGAIN)
        seconds = again if name in self._stopped else self.seconds
        outcome = call(function, args, seconds=seconds)
        is_endless = outcome.failure == "endless"
        self._stopped = self._stopped | {name} if is_endless else self._stopped - {name}
        if not is_endless:
            self._slowest = max(self._slowest, outcome.seconds)
        is_certain = is_endless and seconds == self.seconds
        (self._endless if is_certain else self._outcomes)[key] = outcome
        return outcome

    def _present_version(self) -> list[Any]:
        """A value that changes when the functions may have changed. It includes the number of cells
        that have run, because a cell can change anything that a function reads."""
        cells = getattr(get_ipython(), "execution_count", 0)
        return [cells, *(one.now() for one in self._followed.values())]


def _on_all_pairs(function: Function, rows: Boxes, columns: Boxes) -> list[Any]:
    return [function(a.copy(), b.copy()) for a in rows for b in columns]


def _worst_pair(expected: list[float], values: list[Any]) -> int:
    """The index of the first result that is no number, or else of the first wrong one, or 0."""
    malformed = (at for at, value in enumerate(values) if not COMPUTE_IOU.has_form(value))
    return next(malformed, first_difference(expected, values))
