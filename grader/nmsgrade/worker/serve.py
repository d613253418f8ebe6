"""Run one notebook's cells, and answer the judge's questions about what they defined."""

import json
import operator
import pickle
from collections.abc import Callable, Sequence
from contextlib import suppress
from socket import socket
from typing import Any

from nmsgrade.worker.wire import Kept, encode
from nmslab.check.learner import LocalFunction
from nmslab.guard import plain
from nmslab.handin.shell import Shell, time_limit

USES: dict[str, Callable[..., Any]] = {
    "call": operator.call,
    "attribute": getattr,
    "item": operator.getitem,
    "length": len,
    "items": list,
    "helpers": lambda function: LocalFunction(function).helpers(),
    "docstring": lambda function: LocalFunction(function).docstring(),
}


class Server:
    """Each public method is a request."""

    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self.kept: list[Any] = []

    def run(self, source: str) -> str:
        return self.shell.run(source)

    def get(self, names: Sequence[str], as_data: bool) -> dict[str, Any]:
        found = {name: self.shell.user_ns[name] for name in names if name in self.shell.user_ns}
        with time_limit():
            return {k: plain(v) if as_data and not callable(v) else v for k, v in found.items()}

    def outcomes(self, function: Kept, *details: Any) -> list[tuple[Any, ...]]:
        outcomes = LocalFunction(self.kept[function]).outcomes(*details)
        return [tuple(vars(outcome).values()) for outcome in outcomes]

    def use(self, how: str, args: Sequence[Any], named: dict[str, Any]) -> tuple[Any, Any]:
        """The result, and the arguments as they are afterwards."""
        args = [self._own(value) for value in args]
        with time_limit():
            return USES[how](*args, **{key: self._own(named[key]) for key in named}), args

    def _own(self, value: Any) -> Any:
        return self.kept[value] if isinstance(value, Kept) else value

    def _keep(self, value: Any) -> int:
        self.kept.append(value)
        return len(self.kept) - 1

    def _reply(self, name: str, args: Sequence[Any]) -> str:
        try:
            return json.dumps(encode(("done", getattr(self, name)(*args)), self._keep))
        except BaseException as error:
            kinds = [kind.__name__ for kind in type(error).__mro__]
            return json.dumps(encode(("raised", (kinds, f"{error!s:.300}")), self._keep))


def serve(shell: Shell, line: socket) -> None:
    """Answer until the judge hangs up. Requests are pickles, since the judge is trusted."""
    server, requests = Server(shell), line.makefile("rb")
    with suppress(EOFError):
        while True:
            line.sendall(f"{server._reply(*pickle.load(requests))}\n".encode())
