"""Packages that Pyodide offers and the site does not hold, such as matplotlib."""

import sys
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

import js
import pyodide_js
from pyodide.code import find_imports
from pyodide.ffi import JsException
from pyodide.http import pyfetch

PATIENCE = 3000  # milliseconds. A network without internet may never answer.
ADDRESSES = {
    name: package["file_name"]
    for package in pyodide_js.lockfile.packages.to_py().values()
    for name in package["imports"]
}


def explain_missing(reply: dict[str, Any]) -> dict[str, Any]:
    """If a cell failed for want of such a package, its reply says so in one sentence."""
    error = getattr(sys, "last_value", None) if reply["status"] == "error" else None
    if isinstance(error, ModuleNotFoundError) and error.name in ADDRESSES:
        reply["traceback"] = [
            f"This site does not include {error.name}: it loads only when a cell says "
            f"`import {error.name}` and your browser can reach the internet."
        ]
    return reply


async def load_if_reachable(code: str) -> None:
    """Load the packages that a cell imports, but only if their host answers."""
    with suppress(SyntaxError, OSError, JsException):  # the cell itself then says what is wrong
        wanted = [name for name in find_imports(code) if name in ADDRESSES and not find_spec(name)]
        if wanted:
            signal = js.AbortSignal.timeout(PATIENCE)
            await pyfetch(ADDRESSES[wanted[0]], method="HEAD", mode="no-cors", signal=signal)
            await pyodide_js.loadPackagesFromImports(code)
