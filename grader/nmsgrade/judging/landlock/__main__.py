"""The launcher's process: import everything once, then fork a fresh worker on request.

It starts with an empty environment and never sees a notebook or a secret, so its workers inherit
nothing. Usage: python -m nmsgrade.judging.landlock SOCKET_FD PRIVATE_PATH...
"""

import gc
import os
import resource
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from nmsgrade.judging.landlock.confine import Readable, confine, readable_paths
from nmslab.notebooks.running.limits import FILE_BYTES, MEMORY_BYTES, NOTEBOOK_SECONDS
from nmslab.notebooks.running.serve import serve
from nmslab.notebooks.running.shell import Shell


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    readable = readable_paths([Path(path) for path in sys.argv[2:]])
    del sys.argv[1:]
    shell = Shell.start()
    gc.freeze()
    while lines := socket.recv_fds(control, 1, 1)[1]:
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        with suppress(RecursionError), folder as scratch:  # the folders may be too deep to remove
            if not (worker := os.fork()):
                try:
                    control.close()
                    _work(shell, socket.socket(fileno=lines[0]), Path(scratch), readable)
                finally:
                    os._exit(1)
            try:
                os.close(lines[0])
                control.sendall(f"{worker} {scratch}".encode())
                control.recv(1)  # wait until the judge is done with the worker, or is gone
            finally:
                os.kill(worker, signal.SIGKILL)
                os.waitpid(worker, 0)


def _work(shell: Shell, line: socket.socket, scratch: Path, readable: Readable) -> None:
    os.environ["HOME"] = str(scratch)
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: FILE_BYTES,
        resource.RLIMIT_NOFILE: 64,
        resource.RLIMIT_CPU: int(20 * NOTEBOOK_SECONDS),  # the judge ends it long before
        resource.RLIMIT_AS: psutil.Process().memory_info().vms + MEMORY_BYTES,
    }
    for kind, most in limits.items():
        resource.setrlimit(kind, (most, most))
    confine(readable, scratch)
    serve(shell, line.makefile("rb"), line.makefile("wb"), scratch)


main()
