"""Replace a published file, whole or not at all."""

import os
import stat
from pathlib import Path

from nmsgrade.errors import Refusal


def replace(path: Path, text: str, encoding: str = "utf-8") -> None:
    """Write beside the old copy, then swap. A copy that is open or read-only stays as it is."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        if path.exists() and not path.stat().st_mode & stat.S_IWUSR:
            raise PermissionError  # swapping alone would pass over a read-only file
        draft.write_bytes(text.encode(encoding, errors="replace"))
        draft.replace(path)
    except PermissionError:
        raise Refusal(
            f"{path} is read-only, or open in another program. No grade is lost: "
            "close it or make it writable, then use `nmsgrade report`."
        ) from None
    finally:
        draft.unlink(missing_ok=True)
