"""The learner's own copy of the course. Files are added to it, and never replaced."""

import json
import os
from hashlib import sha256
from pathlib import Path

from nmslab.notebooks.reading import COURSE

STATE = ".nmslab"  # a hidden folder in the copy
DEFAULT = "nms-course"
IN_USE = "NMSLAB_COURSE"  # `nmslab start` sets this variable to the copy's path, for its terminals


def locate(path: Path) -> Path:
    """The path, or else that path in the learner's copy: `1-chapter` works from any folder."""
    if path.is_absolute() or path.exists() and not is_original(path):
        return path
    above = [Path.cwd(), *Path.cwd().parents]
    copies = [*above, Path(os.environ.get(IN_USE, ".")), *(up / DEFAULT for up in above)]
    found = (copy / path for copy in copies if (copy / STATE).is_dir())
    return next((place for place in found if place.exists()), path)


def is_original(path: Path) -> bool:
    """Whether the path is among the blank notebooks that the copies are made from."""
    return path.resolve().is_relative_to(COURSE.resolve())


def top_up(course: Path, folder: Path) -> tuple[list[str], list[str]]:
    """Copy what the folder lacks. Returns the files added, and those from another release."""
    if folder.resolve().is_relative_to(course.resolve()):
        raise ValueError(f"{folder} holds the originals, which an upgrade replaces. Pick another.")
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file, but the course needs a folder.")
    release = _files(course)
    record = folder / STATE / "origins.json"
    origins = _origins(record)
    added, outdated = [], []
    for name, content in release.items():
        path, digest = folder / name, sha256(content).hexdigest()
        if not os.path.lexists(path):
            _write(path, content)
            added.append(name)
        elif origins.get(name, digest) != digest and path.read_bytes() != content:
            outdated.append(name)
            continue
        origins[name] = digest
    _write(record, json.dumps(origins, indent=1).encode())
    return added, outdated


def _files(course: Path) -> dict[str, bytes]:
    """Each file's content by its relative name. Hidden ones, such as checkpoints, are left out."""
    names = sorted(path.relative_to(course) for path in course.rglob("*") if path.is_file())
    if not names:
        raise ValueError(f"There are no notebooks in {course}. Install nmslab again.")
    visible = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    return {name.as_posix(): (course / name).read_bytes() for name in visible}


def _origins(record: Path) -> dict[str, str]:
    """Each file's hash when it was copied, so that we can tell an upgrade from an edit."""
    try:
        return dict(json.loads(record.read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        return {}  # Without the record, every file counts as up to date.


def _write(path: Path, content: bytes) -> None:
    """Write all or nothing, since half a notebook would be kept as the learner's work."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    partial.write_bytes(content)
    partial.replace(path)
