"""Read one student's files into memory, within limits, and keep what may be notebooks."""

import json
from contextlib import ExitStack
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from nmsgrade.intake import lms
from nmsgrade.intake.entries import DAMAGE, Entry, of_zip
from nmslab.handin.notebooks import MOST_BYTES

MOST_STUDENT_BYTES = 150_000_000  # zips, and what comes out of them, together
MOST_STUDENT_FILES = 2_000
MOST_NESTING = 3
OTHER_ARCHIVES = {".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz"}
ZIPS_OF_NO_WORK = {".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".pages", ".npz", ".whl"}
EXPORTS = {".pdf", ".html", ".py", ".docx"}


@dataclass
class Handed:
    """What one student handed in."""

    attempts: list[list[tuple[str, bytes]]] = field(default_factory=list)  # oldest first
    problems: list[str] = field(default_factory=list)  # why something could not be read


def read(attempts: list[list[Entry]], lessons: list[str]) -> Handed:
    """The possible notebooks of each attempt. A bad file becomes a problem, never an exception."""
    with ExitStack() as stack:
        reader = _Reader(stack)
        # The newest comes first, so that older ones cannot use up its allowance.
        found = [reader.notebooks(attempt) for attempt in reversed(attempts)][::-1]
    names = [name for attempt in found for name, _ in attempt]
    unseen = [lesson for lesson in lessons if not any(lesson in name for name in names)]
    exported = [
        name
        for name in reader.others
        if _suffix(name) in EXPORTS and any(lesson in name for lesson in unseen)
    ]
    if instead := exported if names else reader.others:
        listed = ", ".join(instead[:5]) + ", ..." * (len(instead) > 5)
        reader.problems.append(f"handed in, but not a notebook: {listed}")
    return Handed([attempt for attempt in found if attempt], reader.problems)


def open_entry(entry: Entry, archive: ZipFile | None) -> IO[bytes]:
    """An entry's bytes, as a stream."""
    return archive.open(entry.member) if archive and entry.member else entry.path.open("rb")


class _Reader:
    """Spends one student's allowance of bytes and files."""

    def __init__(self, stack: ExitStack) -> None:
        self.stack = stack
        self.class_zip: ZipFile | None = None
        self.bytes_left, self.files_left = MOST_STUDENT_BYTES, MOST_STUDENT_FILES
        self.problems: list[str] = []
        self.others: list[str] = []  # files that are no notebooks

    def notebooks(
        self, entries: list[Entry], archive: ZipFile | None = None, within: tuple[str, ...] = ()
    ) -> list[tuple[str, bytes]]:
        found = []
        files = [entry for entry in entries if not entry.is_folder]
        for entry in sorted(files, key=lambda entry: _suffix(entry.name) != ".ipynb"):
            self.files_left -= 1
            if self.files_left < 0:
                self.problems.append(f"only the first {MOST_STUDENT_FILES:,} files were read")
                break
            try:
                found += self._of_file(entry, archive, (*within, entry.name))
            except DAMAGE as error:
                why = getattr(error, "strerror", None) or str(error) or "it is cut short"
                self.problems.append(f"{'/'.join((*within, entry.name))}: {why}")
        return found

    def _of_file(
        self, entry: Entry, archive: ZipFile | None, trail: tuple[str, ...]
    ) -> list[tuple[str, bytes]]:
        name, suffix = "/".join(trail), _suffix(entry.name)
        if entry.problem:
            raise ValueError(entry.problem)
        if entry.member and not archive:
            archive = self.class_zip = self.class_zip or self.stack.enter_context(
                ZipFile(entry.path)
            )
        with open_entry(entry, archive) as stream:
            head = stream.read(256)
            if head.startswith((b"PK\3\4", b"PK\5\6")) and suffix not in ZIPS_OF_NO_WORK:
                return self._of_zip(self._rest(head, stream, MOST_STUDENT_BYTES), trail)
            is_named = ".ipynb" in entry.parts[-1].lower() and suffix in (".ipynb", ".txt", ".json")
            if is_named or _text(head).lstrip().startswith("{"):
                data = self._rest(head, stream, MOST_BYTES)
                if is_named or '"cells"' in _text(data):
                    return [(name, data)]
        if suffix in OTHER_ARCHIVES:
            raise ValueError(f"{suffix} archives are not opened; unpack it, or ask for a zip")
        if suffix == ".zip":
            raise ValueError("it is damaged, or is not a zip")
        self.others.append(name)
        return []

    def _rest(self, head: bytes, stream: IO[bytes], most: int) -> bytes:
        """The whole file, counted as it is read, whatever size it claims."""
        allowed = min(most, self.bytes_left)
        data = head + stream.read(max(allowed + 1 - len(head), 0))
        self.bytes_left -= len(data)
        if len(data) > most:
            raise ValueError(f"it is larger than {most // 10**6} MB")
        if len(data) > allowed:
            raise ValueError(f"the hand-in is larger than {MOST_STUDENT_BYTES // 10**6} MB")
        return data

    def _of_zip(self, data: bytes, trail: tuple[str, ...]) -> list[tuple[str, bytes]]:
        if len(trail) > MOST_NESTING:
            raise ValueError(f"zips are nested more than {MOST_NESTING} deep")
        if data.count(b"PK\1\2") > 10 * MOST_STUDENT_FILES:  # each line of its index starts so
            raise ValueError(f"it lists more than {10 * MOST_STUDENT_FILES:,} files")
        try:
            archive = ZipFile(BytesIO(data))
        except BadZipFile:
            raise ValueError("the zip is damaged or cut short") from None
        with archive:
            entries = of_zip(archive, Path())
            labels = (lms.moodle(e.parts[0]) or lms.canvas(e.parts[0]) for e in entries)
            if len({label.id for label in labels if label}) > 1:
                raise ValueError("it is a whole class's download; give that zip itself")
            return self.notebooks(entries, archive, trail)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _text(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")
