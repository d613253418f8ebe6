"""The worker's side: run statements, and answer the judge's questions about what they defined."""

import json
import math
import operator
import os
import pickle
import random
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import numpy.ma  # imported once here, or `np.unique` would import it in each worker
import numpy.random  # NumPy also leaves this one until its first use

from nmslab.contracts import calling, speed
from nmslab.contracts.calling import as_plain_data
from nmslab.contracts.lacks import Lack, lack_behind
from nmslab.contracts.learner_function import LocalFunction
from nmslab.notebooks.running.shell import Shell
from nmslab.notebooks.running.wire import NEXT, READY, Handle, encode
from nmslab.notebooks.running.withholding import withhold

USES: dict[str, Callable[..., Any]] = {
    "call": operator.call,
    "attribute": getattr,
    "item": operator.getitem,
    "length": len,
    "items": list,
    "helpers": lambda function, names: LocalFunction(function).helpers(names),
    "has_code": lambda function, source: LocalFunction(function).has_code(source),
}


class Server:
    """Each public method is a request."""

    def __init__(self, shell: Shell) -> None:
        self.shell = shell
        self.kept: list[Any] = []
        self.slowness = 1.0

    def measure(self) -> float:
        return speed.slowness()

    def prepare(self, withheld: Sequence[str], files: Mapping[str, bytes], slowness: float) -> None:
        self.slowness = slowness
        calling.IMPORT_SECONDS *= slowness
        withhold(withheld)
        for name, data in files.items():
            with suppress(OSError):  # two paths may clash, such as `a` and `a/b`
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(data)

    def run(self, source: str, line: int = 1) -> tuple[str, Lack | None]:
        return self.shell.run(source, line)

    def get(self, names: Sequence[str], as_data: bool) -> dict[str, Any]:
        found = {name: self.shell.user_ns[name] for name in names if name in self.shell.user_ns}
        return {k: as_plain_data(v) if as_data and not callable(v) else v for k, v in found.items()}

    def outcomes(self, function: Handle, *details: Any) -> list[tuple[Any, ...]]:
        outcomes = LocalFunction(self.kept[function], self.slowness).outcomes(*details)
        return [tuple(vars(outcome).values()) for outcome in outcomes]

    def use(self, how: str, args: Sequence[Any], named: dict[str, Any]) -> tuple[Any, Any]:
        """The result, and the arguments as they are afterwards."""
        args = [self._own(value) for value in args]
        return USES[how](*args, **{key: self._own(named[key]) for key in named}), args

    def _own(self, value: Any) -> Any:
        return self.kept[value] if isinstance(value, Handle) else value

    def _keep(self, value: Any) -> int:
        self.kept.append(value)
        return len(self.kept) - 1

    def _reply(self, name: str, args: Sequence[Any]) -> str:
        try:
            return json.dumps(encode(("done", getattr(self, name)(*args)), self._keep))
        except BaseException as error:
            kinds = [kind.__name__ for kind in type(error).__mro__]
            account = kinds, f"{error!s:.300}", lack_behind(error)
            return json.dumps(encode(("raised", account), self._keep))


def serve(shell: Shell, requests: BinaryIO, replies: BinaryIO, scratch: Path) -> bool:
    """Answer requests until the judge closes the connection or asks for the next worker. Returns
    whether it asked.

    Requests are pickles, since the judge is trusted.
    """
    os.chdir(scratch)
    sys.path.append(str(scratch))
    tempfile.tempdir = os.environ["TMPDIR"] = str(scratch)
    # The same work must get the same score, even if it draws random numbers without a seed.
    random.seed(0)
    np.random.seed(0)
    vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits
    # The judge watches for waiting itself, in a way that the machine's load does not affect.
    calling.WAITING_FACTOR = math.inf
    server, reply = Server(shell), READY
    with suppress(EOFError):
        while True:
            replies.write(reply)
            replies.flush()
            if (request := pickle.load(requests)) == NEXT:
                return True
            reply = f"{server._reply(*request)}\n".encode()
    return False
