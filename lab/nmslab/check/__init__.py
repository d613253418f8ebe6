"""The checks. `check.nms(nms)` returns if the answer is right, and otherwise says why it is not.

This package is the engine, and knows nothing of boxes. The course's exercises are declared in
`nmslab.exercises`, and an instructor's own in any package that names the entry point of that name.
"""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

COURSE = ENTRY_POINT = "nmslab.exercises"


def added_packages() -> list[str]:
    """The installed packages that hold an instructor's own exercises."""
    from importlib.metadata import entry_points

    return sorted(entry.value for entry in entry_points(group=ENTRY_POINT))


@cache
def _modules_in(*packages: str) -> dict[str, str]:
    """Each exercise's module by its id, which is the file's name. This imports no exercise."""
    modules: dict[str, str] = {}
    for package in packages:
        spec = find_spec(package)
        for folder in spec and spec.submodule_search_locations or ():
            for path in sorted(Path(folder).rglob("*.py")):
                parts = path.relative_to(folder).with_suffix("").parts
                if b"\nEXERCISE" not in path.read_bytes() or ".ipynb_checkpoints" in parts:
                    continue
                module = ".".join([package, *parts])
                if (other := modules.setdefault(path.stem, module)) != module:
                    raise ValueError(f"{module} and {other} have the same id. Rename one.")
    return modules


@cache
def _all_modules() -> dict[str, str]:
    return _modules_in(COURSE, *added_packages())


def __getattr__(name: str) -> Any:
    if name == "IDS":
        return __dir__()
    if module := _modules_in(COURSE).get(name) or _all_modules().get(name):
        if (exercise := import_module(module).EXERCISE).id != name:
            raise ValueError(f"{module} declares {exercise.id!r}. Name the file after that id.")
        return exercise
    raise AttributeError(
        f"There is no check called {name!r}. Is the spelling right? "
        "If your instructor added it, install their package of exercises."
    )


def __dir__() -> list[str]:
    return sorted(_all_modules())
