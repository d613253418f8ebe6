"""Python's copy of the learner's files, for plain HTTP, where JupyterLite gives it none.

The page (`kernels.js`) sends what has changed there, and gets back what has changed here.
"""

import json
import os
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any

DRIVE = Path("/drive")
REQUEST = "%%nmslab-files\n"  # the first line of a request from the page; JSON follows
stamps: dict[Path, tuple[int, int]] = {}  # each file's time and size at the last exchange


def answer(request: str) -> dict[str, Any]:
    """The kernel's reply to a request that carries files in place of code."""
    changes = exchange(**json.loads(request.removeprefix(REQUEST)))
    return {"status": "ok", "files": json.dumps(changes)}


def exchange(folder: str, changes: dict[str, str | None] | None) -> dict[str, str | None]:
    """Take in the page's changes, or else return ours. Bytes are in base 64, and None deletes."""
    if not DRIVE.exists():
        (DRIVE / folder).mkdir(parents=True)
        os.chdir(DRIVE / folder)
    if changes is None:
        return _our_changes()
    for name, data in changes.items():
        path = DRIVE / name
        if data is None:
            path.unlink(missing_ok=True)
            stamps.pop(path, None)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b64decode(data))
            stamps[path] = _stamp(path)
    return {}


def _our_changes() -> dict[str, str | None]:
    files = [path for path in DRIVE.rglob("*") if "__pycache__" not in path.parts]
    now = {path: _stamp(path) for path in files if path.is_file()}
    changes = {
        str(path.relative_to(DRIVE)): b64encode(path.read_bytes()).decode() if path in now else None
        for path in now | stamps
        if now.get(path) != stamps.get(path)
    }
    stamps.clear()
    stamps.update(now)
    return changes


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size
