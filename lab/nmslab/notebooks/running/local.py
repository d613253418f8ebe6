"""Workers that are not confined: plain processes with the user's own rights, on any system."""

import multiprocessing
import os
import socket
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from nmslab.notebooks.running.wire import READY
from nmslab.notebooks.running.worker import Launcher, WorkerProcess

# We turn off NumPy's code for newer processors. It sorts equal values in another order, which could
# change a score.
EXTENSIONS = np.show_config("dicts").get("SIMD Extensions", {}).get("found", [])
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
    "NPY_DISABLE_CPU_FEATURES": os.environ.get("NPY_DISABLE_CPU_FEATURES") or " ".join(EXTENSIONS),
}


class LocalLauncher(Launcher):
    """Starting Python takes a second, so the next few workers start while this one works."""

    def __init__(self) -> None:
        os.environ.update(ENVIRONMENT)
        self.context = multiprocessing.get_context("spawn")
        if sys.platform == "linux":
            self.context = multiprocessing.get_context("forkserver")  # type: ignore[assignment]
            self.context.set_forkserver_preload(["nmslab.notebooks.running.serve"])
        self.starting: deque[tuple[WorkerProcess, ExitStack]] = deque()

    @contextmanager
    def start(self) -> Iterator[WorkerProcess]:
        while len(self.starting) < min(os.cpu_count() or 1, 4):
            self.starting.append(self._spawned())
        started, cleanup = self.starting.popleft()
        with cleanup:
            if started.line.recv(len(READY)) != READY:
                raise OSError("Python could not be started to run the notebook.")
            yield started

    def close(self) -> None:
        for _, cleanup in self.starting:
            cleanup.close()

    def _spawned(self) -> tuple[WorkerProcess, ExitStack]:
        cleanup = ExitStack()
        scratch = Path(cleanup.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        line, theirs = socket.socketpair()
        process = self.context.Process(target=_work, args=(theirs, scratch))
        with theirs:
            process.start()
        for action in (line.close, process.join, process.kill):
            cleanup.callback(action)
        return WorkerProcess(line, process.pid or 0, scratch), cleanup


def _work(line: socket.socket, scratch: Path) -> None:
    from nmslab.notebooks.running.serve import Shell, serve

    serve(Shell.start(), line.makefile("rb"), line.makefile("wb"), scratch)
