"""The judge's end of a worker: start one, ask it things, and watch what it uses."""

import json
import os
import pickle
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import psutil

from nmsgrade import limits
from nmsgrade.errors import Refusal
from nmsgrade.worker.wire import MOST_BYTES, decode

LOOK_EVERY = 0.1  # seconds
NO_CONFINEMENT = (
    "Learners' code cannot be confined on this system ({}). Confinement needs Linux 5.13 or newer "
    "with Landlock enabled, and libseccomp (apt install libseccomp2). On Windows use WSL 2, and on "
    "macOS a Linux virtual machine. To run their code with all your own rights instead, on Linux "
    "or macOS, pass --unconfined."
)


class Lost(BaseException):
    """The worker died, or had to be killed. No `except Exception` in a test may hide that."""


class Nursery:
    """A process that has imported everything, and forks a worker on request."""

    def __init__(self, confined: bool, private: Sequence[Path]) -> None:
        if sys.platform == "win32" or (confined and sys.platform != "linux"):
            raise Refusal(NO_CONFINEMENT.format(f"it is {sys.platform}"))
        self.home = tempfile.TemporaryDirectory(prefix="nmsgrade-", ignore_cleanup_errors=True)
        self.control, theirs = socket.socketpair()
        environment = {
            "HOME": self.home.name,
            "TMPDIR": self.home.name,
            "PYTHONPATH": os.pathsep.join(p for p in sys.path if p.endswith("-packages")),
            "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
            "MALLOC_ARENA_MAX": "1",  # or each thread would reserve a slice of the memory limit
        }
        mode = "confined" if confined else "unconfined"
        with theirs:
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "nmsgrade.worker",
                    str(theirs.fileno()),
                    mode,
                    *private,
                ],
                env=environment,
                cwd=self.home.name,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            )

    def close(self) -> None:
        self.control.close()
        self.process.communicate()
        with suppress(RecursionError):
            self.home.cleanup()

    def failure(self) -> Refusal:
        """Why no worker came."""
        self.control.close()
        last_words = self.process.communicate()[1].decode().strip().rpartition("\n")[2]
        return Refusal(NO_CONFINEMENT.format(last_words or "the worker did not start"))


class Worker:
    """One confined process, for one notebook. Use it in a `with` block."""

    def __init__(self, nursery: Nursery, proxy: Callable[["Worker", str, int], Any]) -> None:
        self.nursery, self.proxy = nursery, proxy
        self.line, theirs = socket.socketpair()
        try:
            with theirs:
                socket.send_fds(nursery.control, [b"!"], [theirs.fileno()])
            pid, self.scratch = nursery.control.recv(4096).decode().split(" ", 1)
        except (OSError, ValueError):
            raise nursery.failure() from None
        if (greeting := self.line.recv(4096).decode()) != "ready":
            raise Refusal(NO_CONFINEMENT.format(greeting or "the worker died as it started"))
        self.line.settimeout(LOOK_EVERY)
        self.process = psutil.Process(int(pid))
        self.memory_at_start = self.process.memory_info().vms
        self.seconds = self.deadline = self.idle = 0.0

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *details: object) -> None:
        self.nursery.control.sendall(b".")
        self.line.close()

    def allow(self, seconds: float) -> None:
        """Set how much CPU time the requests from now on may take together."""
        self.deadline, self.idle = self.seconds + seconds, 0

    def hoards_memory(self) -> bool:
        """Whether it holds so much that later cells might fail for want of more."""
        try:
            return self.process.memory_info().vms - self.memory_at_start > limits.MEMORY_BYTES / 2
        except psutil.Error:
            return True

    def ask(self, request: str, *args: Any) -> tuple[str, Any]:
        """The reply: "done" and a value, or "raised" and an exception's kinds and text."""
        unsent, reply = memoryview(pickle.dumps((request, args))), bytearray()
        try:
            while not reply.endswith(b"\n"):
                with suppress(TimeoutError):
                    if unsent:
                        unsent = unsent[self.line.send(unsent) :]
                        continue
                    reply += self.line.recv(1 << 20) or self._give_up("it ended the kernel")
                if len(reply) > MOST_BYTES:
                    self._give_up("its result is too large")
                self._look(waited=not reply.endswith(b"\n"))
            status, value = decode(json.loads(reply), lambda *kept: self.proxy(self, *kept))
        except (OSError, psutil.Error):
            raise Lost("it ended the kernel") from None
        except (ValueError, TypeError, ArithmeticError, RecursionError):
            raise Lost("its result cannot be read") from None
        return status, value

    def _give_up(self, reason: str) -> bytes:
        raise Lost(reason)

    def _look(self, waited: bool) -> None:
        before, self.seconds = self.seconds, sum(self.process.cpu_times()[:2])
        if self.seconds > self.deadline:
            raise Lost("it never ended")
        if not waited:
            return
        # A process that is only waiting its turn on a busy machine has the status "running".
        asleep = self.process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)
        if asleep and (self.seconds - before < LOOK_EVERY / 2) and not self._threads_run():
            self.idle += LOOK_EVERY
        if self.idle > limits.IDLE_SECONDS:
            raise Lost("it kept waiting")
        if self._scratch_is_full():
            raise Lost("it filled its folder")

    def _threads_run(self) -> bool:
        """Whether any thread is ready to run. Linux shows each as a process of its own."""
        with suppress(psutil.Error):
            threads = self.process.threads() if sys.platform == "linux" else []
            return any(psutil.Process(t.id).status() == psutil.STATUS_RUNNING for t in threads)
        return False

    def _scratch_is_full(self) -> bool:
        files = list(islice(Path(self.scratch).rglob("*"), limits.MOST_FILES))
        with suppress(FileNotFoundError):
            size = sum(file.lstat().st_size for file in files)
            return len(files) == limits.MOST_FILES or size > limits.FILE_BYTES
        return False
