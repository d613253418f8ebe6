"""Jedi, which IPython would import at the start, is unpacked when the Tab key first needs it."""

import sys
from functools import cache
from importlib import import_module, invalidate_caches
from pathlib import Path
from zipfile import ZipFile

HERE = Path(__file__).parent


@cache
def load_jedi() -> None:
    """Unpack it, and tell IPython that it is there."""
    for wheel in HERE.glob("*.whl"):
        with ZipFile(wheel) as archive:
            archive.extractall(HERE.parent)
    invalidate_caches()
    jedi = import_module("jedi")
    jedi.settings.case_insensitive_completion = False  # as IPython sets it
    vars(sys.modules["IPython.core.completer"]).update(jedi=jedi, JEDI_INSTALLED=True)
