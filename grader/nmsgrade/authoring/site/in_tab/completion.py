"""Jedi, which IPython would import at the start, is unpacked when the Tab key first needs it."""

import sys
from functools import cache
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Any
from zipfile import ZipFile

HERE = Path(__file__).parent


def install() -> None:
    """Load it before the first completion."""
    kernels = sys.modules["pyodide_kernel.kernel"].PyodideKernel
    complete = kernels.complete

    def load_and_complete(kernel: Any, code: str, cursor: int) -> Any:
        _load()
        return complete(kernel, code, cursor)

    kernels.complete = load_and_complete


@cache
def _load() -> None:
    for wheel in HERE.glob("*.whl"):
        with ZipFile(wheel) as archive:
            archive.extractall(HERE.parent)
    invalidate_caches()
    jedi = import_module("jedi")
    jedi.settings.case_insensitive_completion = False  # as IPython sets it
    vars(sys.modules["IPython.core.completer"]).update(jedi=jedi, JEDI_INSTALLED=True)
