"""The files beside a notebook that it uses: modules, data and pictures."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

MOST_BYTES = 50_000_000  # of all the files that one notebook uses
MOST_FILES = 5_000  # so many files of a folder are looked at, the nearest first
DEEPEST = 4  # levels of folders
LITTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "Thumbs.db", "desktop.ini"}
FORBIDDEN = re.compile(r'[\\:*?"<>|\x00-\x1f]')  # characters that Windows refuses in a name


def is_litter(name: str) -> bool:
    """Whether a path is something that Jupyter, Python, macOS or Windows left behind."""
    parts = PurePosixPath(name).parts
    return any(part.startswith(".") and part != ".." or part in LITTER for part in parts)


class Folder(Mapping[str, bytes]):
    """The files in and below a folder, other than notebooks. Each is read only when asked for."""

    def __init__(self, root: Path) -> None:
        levels = (root.glob("/".join("*" * depth)) for depth in range(1, DEEPEST + 1))
        paths = islice((path for level in levels for path in level), MOST_FILES)
        names = {path.relative_to(root).as_posix(): path for path in paths if path.is_file()}
        self.paths = {
            name: path
            for name, path in sorted(names.items())
            if not is_litter(name) and path.suffix != ".ipynb"
        }

    def __getitem__(self, name: str) -> bytes:
        with self.paths[name].open("rb") as file:
            return file.read(MOST_BYTES + 1)

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)


def used_files(notebook: str, text: str, others: Mapping[str, bytes]) -> dict[str, str]:
    """The files that the learner's text names, and those that these modules name in turn.

    Each key is the file's path from the notebook, and its value is its name among the `others`.
    """
    home = PurePosixPath(notebook).parent
    nearest_last = sorted(others, key=lambda name: PurePosixPath(name).is_relative_to(home))
    waiting = {_path_from(home, PurePosixPath(name)): name for name in nearest_last}
    waiting = {path: name for path, name in waiting.items() if _is_safe(path)}
    used, texts, room = {}, [text], MOST_BYTES
    for text in texts:
        folded = _folded(text)
        words = set(re.findall(r"\w+", text))
        for path in [p for p in waiting if _module(p) in words or _is_in(p, folded)]:
            data = others[name := waiting.pop(path)]
            if len(data) <= room:
                used[path], room = name, room - len(data)
                if path.endswith(".py"):
                    texts.append(data.decode(errors="replace"))
    return used


def is_mentioned(path: str, text: str) -> bool:
    """Whether a text holds the file's name, in any case and as a link may spell it."""
    return _is_in(path, _folded(text))


def _is_in(path: str, folded: str) -> bool:
    name = _folded(PurePosixPath(path).name)
    return name in folded and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", folded))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", unquote(text)).casefold()


def _module(path: str) -> str:
    """The last word of the name that imports this file, if it is a module."""
    file = PurePosixPath(path)
    return (
        "" if file.suffix != ".py" else file.parent.name if file.stem == "__init__" else file.stem
    )


def _path_from(home: PurePosixPath, file: PurePosixPath) -> str:
    """A file's path from the notebook's folder. A file outside that folder is treated as if it were
    beside the notebook, since an LMS may move files."""
    return str(file.relative_to(home)) if file.is_relative_to(home) else file.name


def _is_safe(path: str) -> bool:
    """Whether any system can write the path, and it stays inside its folder."""
    parts = path.split("/")
    fits = all(0 < len(part.encode(errors="replace")) < 250 and part.strip(".") for part in parts)
    return fits and len(parts) <= 2 * DEEPEST and not FORBIDDEN.search(path)
