"""The judge's connection to a worker: send requests, and watch its time, memory and files."""

import json
import pickle
import sys
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import islice
from pathlib import Path
from socket import socket
from typing import Any, NamedTuple, Protocol, get_args
from weakref import WeakKeyDictionary

import psutil

from nmslab.contracts.lacks import Kind, Lack
from nmslab.notebooks.running import limits
from nmslab.notebooks.running.wire import MOST_BYTES, decode

LOOK_EVERY = 0.1  # seconds
ON_LINUX = sys.platform == "linux"


class WorkerLost(BaseException):
    """The worker died, or had to be killed. No `except Exception` in a test may hide that."""


class WorkerProcess(NamedTuple):
    """A fresh worker, which has said that it is ready."""

    line: socket
    pid: int
    scratch: Path  # the one folder on disk that it can write to
    python: tuple[int, ...] = sys.version_info[:2]
    is_first: bool = True  # False if its process has had a worker before, which may have left state


class Launcher(Protocol):
    """Starts workers: plain processes for `nmslab check`, confined ones for the grader."""

    in_webassembly: bool = False

    @abstractmethod
    def start(self) -> AbstractContextManager[WorkerProcess]:
        """A worker that ends with the `with` block."""

    def one_learner(self) -> AbstractContextManager[None]:
        """Within this block all the code is one learner's, so its workers may share a process."""
        return nullcontext()

    def close(self) -> None:
        """End the launcher. No more workers will be started."""


# Measured by each launcher's first worker, before that has run any code of a learner's.
_SLOWNESS: WeakKeyDictionary[Launcher, float] = WeakKeyDictionary()


@contextmanager
def new_worker(
    launcher: Launcher,
    withheld: Collection[str] = (),
    files: Mapping[str, bytes] | None = None,
    leeway: float = 1,
) -> Iterator["Worker"]:
    """A worker that lacks these library functions, and has these files in its folder. A function
    that is checked there gets `leeway` times as long as in a notebook."""
    with launcher.start() as started:
        if launcher not in _SLOWNESS:
            _SLOWNESS[launcher] = Worker(started, slowness=1).ask("measure")[1]
        worker = Worker(started, _SLOWNESS[launcher])
        worker.ask("prepare", list(withheld), dict(files or {}), worker.slowness * leeway)
        yield worker


def as_lack(data: Any) -> Lack | None:
    """The `Lack` in a part of a worker's reply, or None if that part is not one."""
    match data:
        case kind, str(what) if kind in get_args(Kind):
            return Lack(kind, " ".join(what.split())[:200])
    return None


class Worker:
    """One process that runs a learner's code. Nothing that it says is trusted."""

    def __init__(self, started: WorkerProcess, slowness: float) -> None:
        self.line, self.scratch, self.python = started.line, started.scratch, started.python
        self.is_first = started.is_first
        self.slowness = slowness  # how many times slower it is than the standard machine
        self.lacks: list[Lack] = []  # the lacks that have caused errors so far
        self.line.settimeout(LOOK_EVERY)
        self.process = psutil.Process(started.pid)
        self.memory_at_start, self.cpu = self._memory(), self._cpu()
        self.bytes_kept = 0  # memory that statements took and did not free
        self.seconds = 0.0  # its CPU time and waiting time, so far
        self.allowance = limits.NOTEBOOK_SECONDS

    def run(self, source: str, line: int = 1, seconds: float | None = None) -> str:
        """Run a statement. Returns its error, if it has one."""
        before = self._memory()
        match self.ask("run", source, line, seconds=seconds):
            case "done", (str(error), lack):
                self.note_lack(lack)
            case _, other:
                error = str(other)
        self.bytes_kept += self._memory() - before
        if self.bytes_kept > limits.MEMORY_BYTES / 2:  # later statements might run out of memory
            raise WorkerLost("it used too much memory")
        return error[:2000]

    def note_lack(self, data: Any) -> None:
        """Remember a part of a reply, if it is a lack."""
        if lack := as_lack(data):
            self.lacks.append(lack)

    def ask(
        self,
        request: str,
        *args: Any,
        proxy: Callable[["Worker", str, int], Any] = lambda *kept: None,
        seconds: float | None = None,
    ) -> tuple[str, Any]:
        """The reply: "done" and a value, or "raised" and an exception's kinds and text."""
        unsent, reply = memoryview(pickle.dumps((request, args))), bytearray()
        self.deadline, self.idle = self.cpu + (seconds or limits.STATEMENT_SECONDS), 0.0
        try:
            while not reply.endswith(b"\n"):
                with suppress(TimeoutError):
                    if unsent:
                        unsent = unsent[self.line.send(unsent) :]
                        continue
                    if not (received := self.line.recv(1 << 20)):
                        raise WorkerLost("it ended the kernel")
                    reply += received
                if len(reply) > MOST_BYTES:
                    raise WorkerLost("its result is too large")
                self._look(waited=not reply.endswith(b"\n"))
            status, value = decode(json.loads(reply), lambda *kept: proxy(self, *kept))
        except (OSError, psutil.Error):
            raise WorkerLost("it ended the kernel") from None
        except (ValueError, TypeError, ArithmeticError, RecursionError):
            raise WorkerLost("its result cannot be read") from None
        return status, value

    def _look(self, waited: bool) -> None:
        before, self.cpu = self.cpu, self._cpu()
        self.seconds += self.cpu - before
        if self.cpu > self.deadline:
            raise WorkerLost("it never ended")
        if self.seconds > self.allowance:
            raise WorkerLost("the notebook had used up its time")
        if not waited:
            return
        if self.cpu - before < LOOK_EVERY / 2 and self._is_asleep(self.cpu - before):
            self.idle, self.seconds = self.idle + LOOK_EVERY, self.seconds + LOOK_EVERY
        if self.idle > limits.IDLE_SECONDS:
            raise WorkerLost("it kept waiting")
        if self._memory() - self.memory_at_start > limits.MEMORY_BYTES:
            raise WorkerLost("it used too much memory")
        if self._scratch_is_full():
            raise WorkerLost("it filled its folder")

    def _cpu(self) -> float:
        return sum(self.process.cpu_times()[:2]) / self.slowness

    def _memory(self) -> int:
        """The worker's memory in bytes: on Linux all that it asked for, elsewhere what it uses."""
        with suppress(psutil.Error):  # it is gone, and the next request will find that out
            usage = self.process.memory_info()
            return usage.data if ON_LINUX else usage.rss
        return 0

    def _is_asleep(self, cpu_seconds: float) -> bool:
        """Whether the worker is waiting for something other than the CPU. Only Linux can tell that
        exactly. Elsewhere we go by whether it has used any CPU time."""
        if not ON_LINUX:
            return cpu_seconds == 0
        with suppress(psutil.NoSuchProcess):
            states = {psutil.Process(thread.id).status() for thread in self.process.threads()}
            return states <= {psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED}
        return False

    def _scratch_is_full(self) -> bool:
        files = list(islice(self.scratch.rglob("*"), limits.MOST_FILES))
        with suppress(FileNotFoundError):
            size = sum(file.lstat().st_size for file in files)
            return len(files) == limits.MOST_FILES or size > limits.FILE_BYTES
        return False
