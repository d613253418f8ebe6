"""The image from which each worker starts: its files, and its memory after all the imports.

Importing takes Pyodide several seconds, and it cannot fork. Loading the image takes a fraction.
"""

import sys
from collections.abc import Mapping
from pathlib import Path

from nmsgrade import pyodide
from nmsgrade.packages import LAB, LIBRARY_DATA, files_in, folder_of
from nmsgrade.programs import call

HERE = Path(__file__).resolve().parent
NOT_NEEDED = (*pyodide.COMPLETION, *pyodide.MODEL_READER, "micropip")


def image() -> Path:
    """The image's folder. It is made once for each version of our code."""
    runtime = pyodide.fetched()
    ours = files_in({"nmslab": LAB["nmslab"], "deno": HERE, "tqdm": folder_of("tqdm")})
    key = b"".join([runtime.name.encode(), *map(str.encode, ours), *ours.values()])
    return pyodide.cached("worker", key, lambda folder: _make(folder, runtime, ours))


def command(*options: str, job: str, folder: Path) -> list[str]:
    """Deno's command line for one of the two jobs of `python.mjs`."""
    runtime = pyodide.fetched()
    script = [str(HERE / "main.mjs"), job, str(runtime), str(folder)]
    return [*pyodide.deno_run(HERE, runtime, folder), *options, *script]


def _make(folder: Path, runtime: Path, ours: Mapping[str, bytes]) -> None:
    """Make the image. Its files have tqdm and nmslab's data, but not the code with the answers."""
    print("Preparing the confined Python. This is done once.", file=sys.stderr)
    data = ("tqdm/", *(f"nmslab/{name}/" for name in LIBRARY_DATA))
    files = {name: ours[name] for name in ours if name.startswith(data)}
    wheels = sorted(runtime.glob("*.whl"))
    files |= pyodide.wheel_files(one for one in wheels if not one.name.startswith(NOT_NEEDED))
    _pack(folder / "files", files)
    _pack(folder / "code", {name: ours[name] for name in ours if name not in files})
    making = command("--allow-write=.", job="make", folder=folder)
    environment = pyodide.environment(folder.parent)
    call("prepare the confined Python", *making, folder=folder, env=environment)
    for path in folder.glob("code.*"):
        path.unlink()


def _pack(path: Path, files: Mapping[str, bytes]) -> None:
    """Write the files as a pack: all the bytes in one file, and the names and sizes in another."""
    index, data = pyodide.pack(files, "/packages")
    path.with_suffix(".json").write_bytes(index)
    path.with_suffix(".bin").write_bytes(data)


if __name__ == "__main__":
    image()
