"""Run cells as a Jupyter kernel would, without starting one, and stop those that never end."""

import _thread
import os
import signal
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from nmslab.guard import own_lines

CELL_SECONDS = 8.0  # of CPU time. The slowest model answer needs a fraction of one second.
TEST_SECONDS = 60.0  # a check stops an endless function itself, and may have to do so a few times


class Shell(InteractiveShell):
    """IPython with no history, no screen and no one at the keyboard."""

    @classmethod
    def start(cls) -> "Shell":
        """Take over this process: from now on it reads nothing, and what it prints is lost."""
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        os.environ["MPLBACKEND"] = "agg"
        signal.signal(signal.SIGINT, signal.default_int_handler)
        warnings.simplefilter("ignore")
        config = Config(HistoryManager={"enabled": False})
        return cls.instance(config=config, ast_node_interactivity="none")

    def run(self, source: str, seconds: float = CELL_SECONDS) -> str:
        """Run a cell. Returns what went wrong, if anything did."""
        try:
            with time_limit(seconds):
                result = self.run_cell(source, store_history=False)
            error = result.error_before_exec or result.error_in_exec
        except KeyboardInterrupt as interruption:
            error = interruption
        if error is None:
            return ""
        stopped = isinstance(error, KeyboardInterrupt)
        what = (
            f"Stopped after {seconds:g} s" if stopped else f"{type(error).__name__}: {error!s:.300}"
        )
        return f"{what}\n{own_lines(error)}".strip()

    def ask_exit(self) -> None:
        raise SystemExit("exit() was called")

    def _ignore(self, *args: Any, **kwargs: Any) -> None:
        """Formatting a traceback is slow, and no one would see it."""

    showtraceback = showsyntaxerror = showindentationerror = enable_gui = init_virtualenv = _ignore

    @contextmanager
    def _tee(self, channel: str) -> Iterator[None]:
        yield  # IPython would keep all that a cell prints, however much


@contextmanager
def time_limit(seconds: float = CELL_SECONDS) -> Iterator[None]:
    """Interrupt the main thread, again and again, once it has had its CPU time."""
    done, deadline = threading.Event(), time.process_time() + seconds

    def watch() -> None:
        while not done.wait(0.1):
            if time.process_time() > deadline:
                _thread.interrupt_main()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
