"""Where the installed code is: nmslab's, and that of an instructor's own exercises.

None of it is on PyPI, so whatever needs it elsewhere takes its files along.
"""

import re
from collections.abc import Mapping
from functools import cache
from importlib.metadata import Distribution, entry_points
from importlib.util import find_spec
from pathlib import Path

import nmslab
from nmsgrade.errors import Refusal
from nmslab.check import ENTRY_POINT, added_packages
from nmslab.notebooks.digest import digest
from nmslab.notebooks.reading import COURSE

LAB = {"nmslab": Path(nmslab.__path__[0]), "nmslab/course": COURSE}  # as its wheel installs it
CODE_SUFFIXES = {".py", ".js", ".mjs", ".j2", ".html", ".css"}
LIBRARY_DATA = [
    "faces/data",
    "forest/data",
    "scenes/data",
    "samples/annotations",
    "samples/predictions",
]


def folder_of(package: str) -> Path:
    """Where an installed package is."""
    spec = find_spec(package)
    if not (spec and spec.origin and spec.submodule_search_locations):
        raise Refusal(f"{package} must be an installed package: a folder with an __init__.py.")
    return Path(spec.origin).parent


def added_exercises() -> list[Path]:
    """The folders of an instructor's own exercises. They hold the answers."""
    return [folder_of(package) for package in added_packages()]


def added_distributions() -> list[Distribution]:
    """What installed them."""
    return [entry.dist for entry in entry_points(group=ENTRY_POINT) if entry.dist]


def added_files() -> dict[str, bytes]:
    """Those distributions as site-packages has them, with the entry points that nmslab finds."""
    tops = {package.partition(".")[0] for package in added_packages()}
    files = files_in({top: folder_of(top) for top in sorted(tops)})
    for one in added_distributions():
        info = f"{re.sub(r'[-.]', '_', one.name)}-{one.version}.dist-info"
        files[f"{info}/METADATA"] = f"Name: {one.name}\nVersion: {one.version}\n".encode()
        files[f"{info}/entry_points.txt"] = (one.read_text("entry_points.txt") or "").encode()
    return files


@cache
def code_version() -> str:
    """It changes with the code or the templates of either package, and with added exercises."""
    paths = (path for package in ("nmslab", "nmsgrade") for path in folder_of(package).rglob("*"))
    code = sorted(path for path in paths if path.suffix in CODE_SUFFIXES)
    return digest(*(path.read_bytes() for path in code), *added_files().values())


def files_in(folders: Mapping[str, Path]) -> dict[str, bytes]:
    """The files of named folders, by their names in an archive, without caches or hidden files."""
    return {
        f"{name}/{inside.as_posix()}": (folder / inside).read_bytes()
        for name, folder in folders.items()
        for inside in sorted(p.relative_to(folder) for p in folder.rglob("*") if p.is_file())
        if not any(part.startswith((".", "__pycache__")) for part in inside.parts)
    }
