"""Take out of a worker what a learner must not borrow: the checks, and the library's own version
of the function under test.

It is gone before the first of the learner's statements runs, so nothing can keep a copy. A confined
worker cannot read it from disk either.
"""

import sys
from collections import defaultdict
from collections.abc import Collection
from importlib import import_module
from pkgutil import iter_modules
from types import FunctionType, ModuleType
from typing import Any

import nmslab

NOT_FOR_WORKERS = {"check", "cli", "demo", "drills", "exercises", "notebooks"}


class _NoCheck:
    """A check that a learner's cell calls does nothing. The judge has the real one."""

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        pass

    hint = numbers = __call__


def _no_check(name: str) -> _NoCheck:
    if name.startswith("_"):
        raise AttributeError(name)
    return _NoCheck()


def _load_library() -> dict[str, list[FunctionType]]:
    """Import all that a notebook may use, and return its functions by their names."""
    functions = defaultdict(list)
    waiting = [f"nmslab.{m.name}" for m in iter_modules(nmslab.__path__)]
    waiting = [name for name in waiting if name.partition(".")[2] not in NOT_FOR_WORKERS]
    for name in waiting:
        module = import_module(name)
        waiting += [f"{name}.{m.name}" for m in iter_modules(getattr(module, "__path__", []))]
        for value in vars(module).values():
            if isinstance(value, FunctionType) and value.__globals__ is vars(module):
                functions[value.__name__].append(value)
    return functions


FUNCTIONS = _load_library()


def withhold(names: Collection[str]) -> None:
    """Remove the checks, and make these functions raise `Borrowed`. It cannot be undone."""
    checks = ModuleType("nmslab.check")
    vars(checks)["__getattr__"] = _no_check
    sys.modules["nmslab.check"] = vars(nmslab)["check"] = checks
    for name in names:
        for function in FUNCTIONS[name]:
            function.__code__ = _withheld.__code__.replace(co_name=name)


def _withheld(*args: Any, **kwargs: Any) -> None:
    from nmslab.contracts.calling import (
        Borrowed,  # this code runs among the globals of another module
    )

    raise Borrowed("the library's own version is not there while yours is being checked")
