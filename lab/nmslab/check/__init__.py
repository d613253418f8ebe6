"""The checks. `check.nms(nms)` returns if the answer is right, and otherwise says why it is not."""

from importlib import import_module
from pkgutil import iter_modules

from nmslab.check import exercises
from nmslab.check.exercise import Exercise

IDS = sorted(module.name for module in iter_modules(exercises.__path__))


def __getattr__(name: str) -> Exercise:
    if name not in IDS:
        raise AttributeError(
            f"There is no check called {name!r}. Is it misspelt? If your instructor added it, "
            "install their edition of nmslab."
        )
    return import_module(f"{exercises.__name__}.{name}").EXERCISE


def __dir__() -> list[str]:
    return IDS
