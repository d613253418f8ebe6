"""Fork the workers from one process that has imported everything."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from nmsgrade.errors import Refusal
from nmsgrade.packages import added_exercises
from nmslab.notebooks.running.local import ENVIRONMENT
from nmslab.notebooks.running.wire import READY
from nmslab.notebooks.running.worker import Launcher, WorkerProcess

NO_WORKER = "A confined worker could not be started. No work is lost: run the command again."


class NoLandlock(Refusal):
    """No confined worker could be started. The system may lack Landlock or libseccomp."""


class LandlockLauncher(Launcher):
    """Starts workers under Landlock. It tries one at once, to learn whether this kernel can."""

    def __init__(self, private: Sequence[Path]) -> None:
        private = [*private, *added_exercises()]
        self.home = tempfile.TemporaryDirectory(prefix="nmsgrade-", ignore_cleanup_errors=True)
        self.control, theirs = socket.socketpair()
        environment = ENVIRONMENT | {
            "HOME": self.home.name,
            "TMPDIR": self.home.name,
            "PYTHONPATH": os.pathsep.join(p for p in sys.path if p.endswith("-packages")),
            "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
            "PYTHONUTF8": "1",
            "OMP_NUM_THREADS": "1",
        }
        command = [sys.executable, "-P", "-m", "nmsgrade.judging.landlock", str(theirs.fileno())]
        with theirs:
            self.process = subprocess.Popen(
                [*command, *private],
                env=environment,
                cwd=self.home.name,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        try:
            with self.start():
                pass
        except NoLandlock:
            self.close()
            raise

    @contextmanager
    def start(self) -> Iterator[WorkerProcess]:
        line, theirs = socket.socketpair()
        with line:
            try:
                with theirs:
                    socket.send_fds(self.control, [b"!"], [theirs.fileno()])
                pid, scratch = self.control.recv(4096).decode().split(" ", 1)
            except (OSError, ValueError):
                raise NoLandlock(NO_WORKER) from None
            try:
                if line.recv(len(READY)) != READY:
                    raise NoLandlock(NO_WORKER)
                yield WorkerProcess(line, int(pid), Path(scratch))
            finally:
                self.control.sendall(b".")

    def close(self) -> None:
        self.control.close()
        self.process.wait()
        with suppress(RecursionError):
            self.home.cleanup()
