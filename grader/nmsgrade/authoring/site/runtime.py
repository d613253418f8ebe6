"""The Python that runs in the tab: Pyodide, the packages that every lesson needs, and nmslab."""

import json
import shutil
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from jupyterlite_pyodide_kernel import constants

from nmsgrade.packages import LAB, added_files, files_in
from nmsgrade.pyodide import LOCK, fetched

IN_TAB = {"in_tab": Path(__file__).parent / "in_tab"}
STARTUP = f"/lib/python{constants.PYODIDE_PYTHON_VERSION}/site-packages/in_tab/start.py"


def write_runtime(folder: Path, kernel_wheels: list[Path]) -> list[str]:
    """Fill the folder, and return the names of its packages. All others stay Pyodide's to serve."""
    shutil.copytree(fetched(), folder)
    for wheel in kernel_wheels:
        shutil.copy(wheel, folder)
    own = [_entry(path) for path in [*sorted(folder.glob("*.whl")), _write_lab(folder)]]
    lock = json.loads((folder / LOCK).read_bytes())
    for package in lock["packages"].values():
        package["file_name"] = f"{constants.PYODIDE_CDN_URL}/{package['file_name']}"
    lock["packages"] |= {package["name"]: package for package in own}
    (folder / LOCK).write_text(json.dumps(lock), encoding="utf-8")
    return [package["name"] for package in own]


def _entry(archive: Path) -> dict[str, Any]:
    """A package in Pyodide's lock file. All of ours load at the start, so none needs another."""
    name, release = archive.stem.split("-")[:2]
    return {
        "name": name.lower().replace("_", "-"),
        "version": release,
        "file_name": archive.name,
        "sha256": sha256(archive.read_bytes()).hexdigest(),
        "package_type": "package",
        "install_dir": "site",
        "imports": [],
        "depends": [],
    }


def _write_lab(folder: Path) -> Path:
    """Our code and any added exercises. The zip is named after its content, so none goes stale."""
    path = folder / "nmslab.zip"
    with ZipFile(path, "w") as archive:
        for name, data in (files_in(LAB | IN_TAB) | added_files()).items():
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    digest = sha256(path.read_bytes()).hexdigest()[:12]
    return path.rename(path.with_stem(f"nmslab-{version('nmslab')}-{digest}"))
