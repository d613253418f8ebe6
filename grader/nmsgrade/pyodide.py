"""Pyodide, which is Python for WebAssembly, and the wheels that the lessons need in it.

The browser edition runs on it, and so does the grader where there is no Landlock.
"""

import json
import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

from deno import find_deno_bin
from filelock import FileLock
from jupyterlite_pyodide_kernel.constants import PYODIDE_PYTHON_VERSION, PYODIDE_VERSION
from platformdirs import user_cache_path

from nmsgrade import constraints
from nmsgrade.files import rename
from nmsgrade.programs import call

LOCK = "pyodide-lock.json"
CORE = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", LOCK]
LISTED = ["ipython", "jedi", "micropip", "typing-extensions"]  # at Pyodide's versions
INSTALLED = ["anywidget", "comm", "ipywidgets", "psygnal"]  # at ours, as their JavaScript is
PINNED = ["ipython-pygments-lexers", "msgspec", "numpy"]  # at those of constraints.txt
MODEL_READER = ("flatbuffers", "tflite")  # only the camera needs these
COMPLETION = ("jedi", "parso")  # only the Tab key needs these
UNUSED_SECONDS = 24 * 3600  # after which another version's folder is removed
NEVER_IMPORTED = re.compile(r"\.data/|/(tests|nbextension)/|_tests\.cpython|(/|\.(pyi|h|a))$")


def fetched() -> Path:
    """The folder of Pyodide and the wheels. Only the first call needs the internet."""
    wanted = [f"{name}=={version(name)}" for name in (*INSTALLED, *MODEL_READER)]
    wanted += constraints.pins(PINNED, PYODIDE_PYTHON_VERSION)
    key = repr([PYODIDE_VERSION, LISTED, wanted]).encode()
    return cached("pyodide", key, lambda folder: _download(folder, wanted))


def cached(name: str, key: bytes, fill: Callable[[Path], None]) -> Path:
    """A folder in the user's cache, filled once for each key. A failure leaves no trace."""
    home = user_cache_path("nmsgrade", ensure_exists=True).resolve()  # Deno grants real paths
    folder = home / f"{name}-{sha256(key).hexdigest()[:12]}"
    with FileLock(home / f"{name}.lock"):
        if not folder.is_dir():
            with TemporaryDirectory(dir=home, prefix=f"{name}-") as scratch:
                (new := Path(scratch, name)).mkdir()
                fill(new)
                rename(new, folder)
        os.utime(folder)
        for other in list(home.glob(f"{name}-*")):
            _remove_if_unused(other)
    return folder


def _remove_if_unused(folder: Path) -> None:
    """Not at once, since another version of nmsgrade may be grading from it."""
    with suppress(OSError):
        if time.time() - folder.stat().st_mtime > UNUSED_SECONDS:
            # Under another name, so that what is half removed never passes for whole.
            shutil.rmtree(folder.rename(folder.with_suffix(".old")))


def wheel_files(wheels: Iterable[Path]) -> dict[str, bytes]:
    """What they install, without tests, stubs, C headers and Jupyter's extensions."""
    files: dict[str, bytes] = {}
    for wheel in wheels:
        with ZipFile(wheel) as archive:
            names = [name for name in archive.namelist() if not NEVER_IMPORTED.search(name)]
            files |= {name: archive.read(name) for name in names}
    return files


def pack(files: Mapping[str, bytes], root: str) -> tuple[bytes, bytes]:
    """The paths and sizes as JSON, and all the bytes. Pyodide is slow to unpack an archive."""
    index = [(f"{root}/{name}", len(data)) for name, data in files.items()]
    return json.dumps(index).encode(), b"".join(files.values())


def deno_run(*readable: Path) -> list[str]:
    """The start of a command line for a script that may read these folders, and do nothing else."""
    closed = ["--no-prompt", "--no-remote", "--no-npm", "--no-config", "--no-code-cache"]
    folders = ",".join(str(path).replace(",", ",,") for path in readable)
    return [find_deno_bin(), "run", *closed, f"--allow-read={folders}"]


def environment(home: Path) -> dict[str, str]:
    """Nothing of the instructor's. Whatever Deno stores without asking, it stores in `home`."""
    needed = {name: os.environ[name] for name in ["SYSTEMROOT"] if sys.platform == "win32"}
    return needed | {"DENO_DIR": str(home), "DENO_NO_UPDATE_CHECK": "1", "NO_COLOR": "1"}


def _download(folder: Path, wanted: list[str]) -> None:
    """Pyodide's makers publish it as an npm package, which Deno can fetch."""
    scratch = folder.parent
    call(
        "fetch Pyodide, which needs the internet once",
        *(find_deno_bin(), "cache", "--no-config", "--no-lock", f"npm:pyodide@{PYODIDE_VERSION}"),
        folder=scratch,
        env={"DENO_TLS_CA_STORE": "system,mozilla", **os.environ, "DENO_DIR": str(scratch)},
    )
    package = next(scratch.rglob(LOCK)).parent
    for name in CORE:
        shutil.copy(package / name, folder)
    lock = json.loads((folder / LOCK).read_bytes())
    call(
        "fetch the wheels for Pyodide",
        *(sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"),
        f"--python-version={PYODIDE_PYTHON_VERSION}",
        f"--platform=pyemscripten_{lock['info']['abi_version']}_wasm32",
        *sorted(_pinned(LISTED, lock["packages"])),
        *wanted,
        folder=folder,
    )


def _pinned(names: list[str], packages: dict[str, Any]) -> set[str]:
    """Requirements for these packages of Pyodide's, and for all that they depend on."""
    pins = set()
    for name in names:
        package = packages[name.replace("_", "-")]
        pins |= {f"{name}=={package['version']}"} | _pinned(package["depends"], packages)
    return pins
