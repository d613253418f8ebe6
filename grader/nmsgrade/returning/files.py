"""Replace a published file, whole or not at all."""

import stat
from pathlib import Path

from nmsgrade.errors import Refusal
from nmsgrade.files import write_whole


def write_published(path: Path, text: str, encoding: str = "utf-8") -> None:
    """Write a file of results. If it is open or read-only, refuse and leave it as it is."""
    data = text.encode(encoding, errors="replace")
    try:
        if path.exists() and path.read_bytes() == data:
            return
        if path.exists() and not path.stat().st_mode & stat.S_IWUSR:
            raise PermissionError  # swapping alone would pass over a read-only file
        write_whole(path, data)
    except PermissionError:
        raise Refusal(
            f"{path} is read-only, or open in another program. No grade is lost: "
            "close it or make it writable, then use `nmsgrade report`."
        ) from None
