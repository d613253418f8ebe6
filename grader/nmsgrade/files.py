"""Write and move files in the same way on every system."""

import errno
import json
import os
import re
import shutil
import stat
import sys
import time
from collections.abc import Mapping
from dataclasses import fields
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from nmsgrade.errors import Refusal
from nmslab.notebooks.files import FORBIDDEN

WINDOWS_DEVICE = re.compile(r"(con(in\$|out\$)?|prn|aux|nul|(com|lpt)[\d¹²³]) *(\..*)?", re.I)
# These errors come from a bad name, not a bad disk. For a path that is too long, Windows gives
# ENOENT.
BAD_NAME = {errno.EEXIST, errno.ENOTDIR, errno.ENAMETOOLONG, errno.ENOENT, errno.EILSEQ}
PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0) if sys.platform == "win32" else ()  # seconds
Content = TypeVar("Content")


def rename(old: Path, new: Path) -> Path:
    """Rename a path. On Windows it tries again, since a virus scanner or OneDrive may hold it."""
    _allow_changes(new)
    for pause in PAUSES:
        try:
            return old.replace(new)
        except PermissionError:
            time.sleep(pause)
    return old.replace(new)


def remove(path: Path) -> None:
    """Delete a file, or a folder with all that it holds. It need not exist."""
    if path.is_dir():
        for inside in path.rglob("*"):
            _allow_changes(inside)
        shutil.rmtree(path, ignore_errors=True)
    else:
        _allow_changes(path)
        path.unlink(missing_ok=True)


def _allow_changes(path: Path) -> None:
    """nbgrader's graded notebooks are read-only. Only Windows refuses to replace or delete them."""
    if sys.platform == "win32" and path.is_file():
        path.chmod(stat.S_IWRITE)


def move_aside(folder: Path, replaced: Path) -> Path:
    """Move a folder to the next number in `replaced`, and return its new path."""
    replaced.mkdir(parents=True, exist_ok=True)
    numbers = [int(path.name) for path in replaced.iterdir() if path.name.isdecimal()]
    return rename(folder, replaced / str(max(numbers, default=0) + 1))


def write_whole(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Write a file so that an interruption leaves the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        with open(draft, "wb", opener=partial(os.open, mode=mode)) as file:
            file.write(data)
        rename(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def is_allowed(name: str) -> bool:
    """Whether this system allows the name for a file or folder."""
    special = WINDOWS_DEVICE.fullmatch(name) or FORBIDDEN.search(name) or name.endswith((".", " "))
    return sys.platform != "win32" or not special


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write the files, except those that this disk cannot hold, such as NUL on Windows."""
    for name, data in files.items():
        path = folder / name
        try:
            if all(map(is_allowed, name.split("/"))) and not path.is_dir():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
        except OSError as error:
            if error.errno not in BAD_NAME:
                raise


def write_json(path: Path, content: Any, mode: int = 0o666) -> None:
    """Write JSON as UTF-8. Dataclasses and times are allowed, and invalid letters are replaced."""
    text = json.dumps(content, ensure_ascii=False, default=_plain)
    write_whole(path, text.encode(errors="replace"), mode)


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return {field.name: getattr(value, field.name) for field in fields(value)}


def read_json(path: Path, kind: type[Content], advice: str = "Restore it from a backup") -> Content:
    """Read a JSON file as this type. A file that does not exist counts as an empty object."""
    try:
        return msgspec.json.decode(path.read_bytes() if path.exists() else b"{}", type=kind)
    except (msgspec.DecodeError, UnicodeError):
        raise Refusal(f"{path} is damaged. {advice}.") from None
