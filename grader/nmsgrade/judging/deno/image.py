"""The image from which each worker starts: its files, and its memory after all the imports.

Importing takes Pyodide several seconds, and it cannot fork. Loading the image takes a fraction.
"""

import json
import os
import re
import sys
from collections.abc import Mapping
from itertools import filterfalse
from pathlib import Path
from zipfile import ZipFile

from deno import find_deno_bin

from nmsgrade import pyodide
from nmsgrade.packages import LAB, LIBRARY_DATA, files_in
from nmsgrade.programs import call

HERE = Path(__file__).parent
NOT_NEEDED = re.compile(r"^(jedi|micropip|parso)|\.data/|/tests/|_tests\.cpython|(/|\.(pyi|h|a))$")


def image() -> Path:
    """Its folder. It is made once for each version of our code."""
    runtime = pyodide.fetched()
    ours = files_in({"nmslab": LAB["nmslab"], "deno": HERE})
    key = b"".join([runtime.name.encode(), *map(str.encode, ours), *ours.values()])
    return pyodide.cached("worker", key, lambda folder: _make(folder, runtime, ours))


def command(*options: str, job: str, folder: Path) -> list[str]:
    """Deno's command line for one of the two jobs of `python.mjs`."""
    runtime = pyodide.fetched()
    closed = ["--no-prompt", "--no-remote", "--no-npm", "--no-config", "--no-code-cache"]
    readable = ",".join(str(path).replace(",", ",,") for path in (HERE, runtime, folder))
    script = [str(HERE / "main.mjs"), job, str(runtime), str(folder)]
    return [find_deno_bin(), "run", *closed, f"--allow-read={readable}", *options, *script]


def environment(home: Path) -> dict[str, str]:
    """Nothing of the instructor's. Whatever Deno stores without asking, it stores in `home`."""
    needed = {name: os.environ[name] for name in ["SYSTEMROOT"] if sys.platform == "win32"}
    return needed | {"DENO_DIR": str(home), "DENO_NO_UPDATE_CHECK": "1", "NO_COLOR": "1"}


def _make(folder: Path, runtime: Path, ours: Mapping[str, bytes]) -> None:
    """A worker gets nmslab's data, and not its code, which holds the answers."""
    print("Preparing the confined Python. This is done once.", file=sys.stderr)
    data = tuple(f"nmslab/{name}/" for name in LIBRARY_DATA)
    files = {name: ours[name] for name in ours if name.startswith(data)}
    for wheel in sorted(runtime.glob("*.whl")):
        with ZipFile(wheel) as archive:
            names = filterfalse(NOT_NEEDED.search, archive.namelist())
            files |= {name: archive.read(name) for name in names}
    _pack(folder / "files", files)
    _pack(folder / "code", {name: ours[name] for name in ours if name not in files})
    making = command("--allow-write=.", job="make", folder=folder)
    call("prepare the confined Python", *making, folder=folder, env=environment(folder.parent))
    for path in folder.glob("code.*"):
        path.unlink()


def _pack(path: Path, files: Mapping[str, bytes]) -> None:
    """All the bytes in one file, and the names and sizes in another."""
    path.with_suffix(".bin").write_bytes(b"".join(files.values()))
    index = [(f"/packages/{name}", len(data)) for name, data in files.items()]
    path.with_suffix(".json").write_text(json.dumps(index), encoding="utf-8")


if __name__ == "__main__":
    image()
