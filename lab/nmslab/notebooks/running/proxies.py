"""Stand-ins, in the judge's process, for the functions and objects that stay in the worker."""

import builtins
from collections.abc import Collection, Iterator, Sequence
from dataclasses import astuple
from typing import Any, get_args

import numpy as np

from nmslab.contracts.calling import Failure, Outcome, as_plain_data
from nmslab.contracts.learner_function import LearnerFunction, StandIns
from nmslab.notebooks.running import limits
from nmslab.notebooks.running.wire import Handle
from nmslab.notebooks.running.worker import Worker, WorkerLost, as_lack


def proxy(worker: Worker, kind: str, number: int) -> "RemoteObject":
    """The stand-in for a value that the worker kept."""
    return (RemoteFunction if kind == "function" else RemoteObject)(worker, Handle(number))


def reply(worker: Worker, request: str, *args: Any, seconds: float | None = None) -> Any:
    """The worker's reply. An exception there is raised here, as the nearest built-in kind."""
    match worker.ask(request, *args, proxy=proxy, seconds=seconds):
        case "done", value:
            return value
        case "raised", (list(kinds), str(text), lack):
            worker.note_lack(lack)
            for kind in (vars(builtins).get(str(name)) for name in kinds):
                if isinstance(kind, type) and issubclass(kind, Exception):
                    raise kind(text)
            raise RuntimeError(text)
    raise WorkerLost("its result cannot be read")


class RemoteObject:
    """Gives the attributes and items of an object in the worker. It compares by identity, never by
    the learner's own `__eq__`, which could agree with anything."""

    def __init__(self, worker: Worker, number: Handle) -> None:
        self._worker, self._number = worker, number

    def _use(self, how: str, /, *args: Any, **named: Any) -> Any:
        sent = [_sendable(value) for value in (self, *args)]
        names = {key: _sendable(value) for key, value in named.items()}
        result, (_, *afterwards) = reply(self._worker, "use", how, sent, names)
        for ours, theirs in zip(args, afterwards, strict=True):  # so a test can see them change
            if isinstance(ours, list | np.ndarray) and repr(as_plain_data(ours)) != repr(
                as_plain_data(theirs)
            ):
                ours[:] = theirs
        return result

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and name != "__name__":
            raise AttributeError(name)
        return self._use("attribute", name)

    def __getitem__(self, key: Any) -> Any:
        return self._use("item", key)

    def __len__(self) -> int:
        return self._use("length")

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Any]:
        return iter(self._use("items"))


def _sendable(value: Any) -> Any:
    return value._number if isinstance(value, RemoteObject) else value


class RemoteFunction(RemoteObject, LearnerFunction):
    """A function in the worker. An instructor's test can call it, and a check can try it."""

    def __call__(self, *args: Any, **named: Any) -> Any:
        return self._use("call", *args, **named)

    def outcomes(
        self, calls: Sequence[Sequence[Any]], forbidden: Collection[str], stand_ins: StandIns
    ) -> list[Outcome]:
        details = self._number, calls, forbidden, stand_ins
        rows = reply(self._worker, "outcomes", *details, seconds=limits.CHECK_SECONDS)
        outcomes = [_outcome(row) for row in rows]
        # The worker may not skip cases by returning fewer outcomes.
        stopped = 0 < len(outcomes) < len(calls) and outcomes[-1].was_stopped
        if len(outcomes) != len(calls) and not stopped:
            raise WorkerLost("its result cannot be read")
        return outcomes

    def helpers(self, names: Collection[str]) -> dict[str, Any]:
        return dict(self._use("helpers", list(names)))

    def has_code(self, source: str) -> bool:
        return self._use("has_code", source) is True


def _outcome(row: Any) -> Outcome:
    _, *blank, _ = astuple(Outcome())
    match row:
        case value, *details, lack if [*map(type, details)] == [*map(type, blank)]:
            cut: list[Any] = [part[:2000] if type(part) is str else part for part in details]
            cut.append(as_lack(lack))
            if (outcome := Outcome(as_plain_data(value), *cut)).failure in get_args(Failure):
                return outcome
    raise WorkerLost("its result cannot be read")
