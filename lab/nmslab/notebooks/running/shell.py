"""Run statements as a Jupyter kernel would, without starting one."""

import __future__

import io
import linecache
import os
import sys
import warnings
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from nmslab.contracts.calling import described
from nmslab.contracts.lacks import Lack, lack_behind


def silence() -> None:
    """From now on this process reads nothing, and what it prints is lost."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)


class Shell(InteractiveShell):
    """IPython with no history, no screen and no one at the keyboard."""

    @classmethod
    def start(cls) -> "Shell":
        """Start the shell, and disconnect this process from its input and output."""
        silence()
        # In a Windows console, Python's streams do not use the descriptors that `silence` changes.
        sys.stdin = io.StringIO()
        sys.stdout = sys.stderr = open(1, "w", encoding="utf-8", errors="replace")  # noqa: SIM115
        os.environ["MPLBACKEND"] = "agg"
        warnings.simplefilter("ignore")
        shell = cls.instance(config=Config(HistoryManager={"enabled": False}))
        for installer in ("pip", "conda", "mamba", "micromamba", "uv"):
            shell.register_magic_function(lambda line: None, magic_name=installer)
        return shell

    def run(self, source: str, line: int = 1) -> tuple[str, Lack | None]:
        """Run a statement that starts on this line of its cell. Returns its error, if any, and
        the lack behind that."""
        text = "\n" * (line - 1) + source + "\n"
        name = f"<statement {hash(text)}>"
        linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
        try:
            # A type hint is no part of an answer, so it may name a package that is not here.
            exec(compile(text, name, "exec", __future__.annotations.compiler_flag), self.user_ns)
        except NotImplementedError as error:
            return "", lack_behind(error)  # the answer's test reports that it is blank
        except SyntaxError as error:
            return f"{type(error).__name__}: {error.msg}, in line {error.lineno}", lack_behind(
                error
            )
        except BaseException as error:
            return described(error), lack_behind(error)
        return "", None

    def ask_exit(self) -> None:
        raise SystemExit("exit() was called")

    def getoutput(self, *args: Any, **kwargs: Any) -> list[str]:
        return []

    def _ignore(self, *args: Any, **kwargs: Any) -> None:
        """Marking runs no command such as `!pip install`, and shows nothing."""

    system = showtraceback = enable_gui = init_virtualenv = _ignore
