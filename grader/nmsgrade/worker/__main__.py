"""The nursery: import everything once, then fork a fresh worker for each notebook.

It starts with an empty environment and never sees a notebook or a secret, so its workers inherit
nothing. Usage: python -m nmsgrade.worker SOCKET_FD confined|unconfined PRIVATE_PATH...
"""

import gc
import math
import os
import random
import resource
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from nmsgrade.limits import FILE_BYTES, MEMORY_BYTES, NOTEBOOK_SECONDS
from nmsgrade.worker.serve import serve
from nmslab import guard, scenes, widgets  # noqa: F401 (each lesson imports them)
from nmslab.handin.shell import Shell


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    lock = _lock([Path(path) for path in sys.argv[3:]]) if sys.argv[2] == "confined" else None
    del sys.argv[1:]
    guard.PATIENCE = math.inf  # the judge watches for waiting, in a way that load does not affect
    shell = Shell.start()
    shell.run("pass")
    gc.freeze()
    while lines := socket.recv_fds(control, 1, 1)[1]:
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        with suppress(RecursionError), folder as scratch:  # folders too deep for Python to remove
            if not (worker := os.fork()):
                try:
                    control.close()
                    _work(shell, socket.socket(fileno=lines[0]), Path(scratch), lock)
                finally:
                    os._exit(1)
            try:
                os.close(lines[0])
                control.sendall(f"{worker} {scratch}".encode())
                control.recv(1)  # its turn is over, or the judge is gone
            finally:
                os.kill(worker, signal.SIGKILL)
                os.waitpid(worker, 0)


def _lock(private: list[Path]) -> Callable[[Path], None]:
    from nmsgrade.worker.confine import confine, readable_paths

    readable = readable_paths(private)
    return lambda scratch: confine(readable, scratch)


def _work(
    shell: Shell, line: socket.socket, scratch: Path, lock: Callable[[Path], None] | None
) -> None:
    os.chdir(scratch)
    tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = str(scratch)
    # The same work must get the same score, even if it draws random numbers without a seed.
    random.seed(0)
    np.random.seed(0)
    vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: FILE_BYTES,
        resource.RLIMIT_NOFILE: 64,
        resource.RLIMIT_CPU: 2 * NOTEBOOK_SECONDS,
    }
    if sys.platform == "linux":  # macOS refuses this one
        limits[resource.RLIMIT_AS] = psutil.Process().memory_info().vms + MEMORY_BYTES
    for kind, most in limits.items():
        resource.setrlimit(kind, (most, most))
    try:
        if lock:
            lock(scratch)
    except Exception as error:
        line.sendall(f"{type(error).__name__}: {error}".encode())
        return
    line.sendall(b"ready")
    serve(shell, line)


main()
