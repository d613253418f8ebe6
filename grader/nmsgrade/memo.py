"""Keep the results of slow, pure functions from one command to the next."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from nmsgrade.errors import Refusal
from nmsgrade.files import read_json, write_json
from nmsgrade.packages import code_version
from nmslab.notebooks.digest import digest


class Memo:
    """Results in a file, which can safely be deleted. Without a path, nothing is saved."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._known: dict[str, Any] = {}
        self._used: dict[str, Any] = {}
        with suppress(Refusal):  # a damaged file counts as empty
            self._known = read_json(path, dict[str, Any]) if path else {}

    def get(self, inputs: object, compute: Callable[[], Any]) -> Any:
        """The stored result, or a new one. It must be JSON data, and depend only on `inputs`."""
        key = digest(code_version().encode(), ascii(inputs).encode())[:32]
        if key not in self._used:
            self._used[key] = self._known[key] if key in self._known else compute()
        return self._used[key]

    def save(self) -> None:
        """Save the results that were asked for, and drop the others."""
        if self._path and self._used.keys() != self._known.keys():
            write_json(self._path, self._used)
