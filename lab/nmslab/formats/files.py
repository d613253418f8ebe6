"""Find files, and turn their bytes into text."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff", ".gif", ".avif")
LINES_SUFFIXES = (".jsonl", ".ndjson")


@contextmanager
def opened(path: str | Path) -> Iterator[BinaryIO]:
    """A file's bytes, for reading a piece at a time."""
    try:
        with open(path, "rb", buffering=0) as file:
            yield file
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}. Is the path right?") from None


def read_bytes(path: str | Path) -> bytes:
    with opened(path) as file:
        return file.read()


def read_text(path: str | Path) -> str:
    """UTF-8, with or without a byte-order mark."""
    data = read_bytes(path)
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{path}, line {line} is not UTF-8 text. Save it as UTF-8.") from None


def files_under(folder: Path, suffixes: tuple[str, ...]) -> list[str]:
    """The files at any depth, relative to the folder and in name order, but not hidden ones."""
    names: list[str] = []
    for parent, folders, files in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        names += (prefix + n for n in files if n.lower().endswith(suffixes) and n[0] != ".")
    return sorted(names)
