"""Start workers as Deno processes. No process ever runs the code of two students."""

import pickle
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryDirectory
from typing import Any

from jupyterlite_pyodide_kernel.constants import PYODIDE_PYTHON_VERSION

from nmsgrade.errors import Refusal
from nmsgrade.judging.deno import image
from nmsgrade.pyodide import environment
from nmslab.notebooks.running import limits
from nmslab.notebooks.running.wire import NEXT, READY
from nmslab.notebooks.running.worker import Launcher, WorkerProcess

PAGE = 2**16  # bytes of WebAssembly memory
CHUNK = 2**16
RESTART_SECONDS = 1.0  # for a used process to be ready again
PYTHON = tuple(map(int, PYODIDE_PYTHON_VERSION.split(".")[:2]))


class DenoLauncher(Launcher):
    """A worker has its files in its own memory, and reaches none of the machine's."""

    in_webassembly = True

    def __init__(self) -> None:
        folder = image.image()
        # A little under the judge's limit, so that Python raises MemoryError before it is killed.
        most = (folder / "memory.bin").stat().st_size + limits.MEMORY_BYTES * 7 // 8
        # Use only the quick compiler, Liftoff. A worker ends too soon to gain from faster code.
        flags = f"--v8-flags=--liftoff-only,--wasm-max-mem-pages={most // PAGE}"
        self.command = image.command(flags, job="serve", folder=folder)
        self.is_one_learner = False
        self.last: WorkerProcess | None = None  # the current learner's last worker
        self.running = ExitStack()  # ends the last worker's process

    @contextmanager
    def one_learner(self) -> Iterator[None]:
        self.is_one_learner = True
        try:
            yield
        finally:
            self.is_one_learner, self.last = False, None
            self.running.close()

    @contextmanager
    def start(self) -> Iterator[WorkerProcess]:
        if not self.is_one_learner:
            with self._new_process() as worker:
                yield worker
            return
        if self.last and _starts_again(self.last):
            self.last = self.last._replace(is_first=False)
        else:
            self.running.close()
            self.last = self.running.enter_context(self._new_process())
        yield self.last

    def close(self) -> None:
        self.running.close()

    @contextmanager
    def _new_process(self) -> Iterator[WorkerProcess]:
        with ExitStack() as cleanup:
            scratch = TemporaryDirectory(prefix="nmsgrade-", ignore_cleanup_errors=True)
            home = Path(cleanup.enter_context(scratch))
            line, theirs = map(cleanup.enter_context, socket.socketpair())
            deno: Any = Popen(
                self.command,
                bufsize=0,
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                cwd=home,
                env=environment(home),
            )
            cleanup.enter_context(deno)
            # The judge needs a socket, since on Windows a read from a pipe cannot have a timeout.
            for source, sink in [(theirs.recv, deno.stdin.write), (deno.stdout.read, theirs.send)]:
                copying = threading.Thread(target=_copy, args=(source, sink, theirs), daemon=True)
                copying.start()
                cleanup.callback(copying.join)
            cleanup.callback(line.close)
            cleanup.callback(deno.kill)
            if line.recv(len(READY)) != READY:
                last_words = deno.stderr.read().decode(errors="replace").strip()[-1500:]
                raise Refusal(f"Deno could not start the confined Python:\n{last_words}")
            yield WorkerProcess(line, deno.pid, home, PYTHON)


def _starts_again(worker: WorkerProcess) -> bool:
    """Ask the process for a fresh worker, and tell whether one came. It may be stuck, or gone."""
    worker.line.settimeout(RESTART_SECONDS)
    with suppress(OSError):
        worker.line.sendall(pickle.dumps(NEXT))
        return worker.line.recv(CHUNK) == READY
    return False


def _copy(read: Callable[[int], bytes], write: Callable[[Any], int], line: socket.socket) -> None:
    """Copy bytes until either side ends, and then close the connection."""
    with suppress(OSError):
        while unsent := memoryview(read(CHUNK)):
            while unsent:
                unsent = unsent[write(unsent) :]
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)
