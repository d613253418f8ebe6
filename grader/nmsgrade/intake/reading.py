"""Read one student's files into memory, within limits, and tell which may be notebooks."""

import json
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from nmsgrade.intake import lms
from nmsgrade.intake.entries import DAMAGE, Entry, of_zip
from nmslab.notebooks.reading import MOST_BYTES
from nmslab.text.tables import first_few

MOST_STUDENT_BYTES = 150_000_000  # zips, and what comes out of them, together
MOST_OTHER_BYTES = 50_000_000  # of modules, data and pictures, together
MOST_STUDENT_FILES = 2_000
MOST_NESTING = 3
OTHER_ARCHIVES = {".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz"}
ZIPS_OF_NO_WORK = {".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".pages", ".npz", ".whl"}
EXPORTS = {".pdf", ".html", ".py", ".docx"}

Problems = dict[str, list[str]]  # why something could not be read, and the files concerned


@dataclass
class AttemptFiles:
    """The files that a student handed in at one time, by name."""

    notebooks: dict[str, bytes] = field(default_factory=dict)  # or what may be notebooks
    others: dict[str, bytes] = field(default_factory=dict)
    too_large: list[str] = field(default_factory=list)  # other files, which were not read
    zip_time: float = 0  # of its newest notebook, in the innermost zip that has it


@dataclass
class SubmittedFiles:
    """What one student handed in."""

    attempts: list[AttemptFiles] = field(default_factory=list)  # oldest first; at least one
    problems: Problems = field(default_factory=dict)


def read(attempts: list[list[Entry]], lessons: list[str]) -> SubmittedFiles:
    """The files of each attempt. A bad file becomes a problem, never an exception."""
    found = [AttemptFiles() for _ in attempts]
    with ExitStack() as stack:
        reader = _Reader(stack)
        # The newest comes first, so that older ones cannot use up its allowance.
        for entries, attempt in zip(reversed(attempts), reversed(found), strict=True):
            reader.read(entries, attempt)
    names = [name for attempt in found for name in attempt.notebooks]
    unseen = [lesson for lesson in lessons if not any(lesson in name for name in names)]
    exported = [
        name
        for name in reader.others
        if _suffix(name) in EXPORTS and any(lesson in name for lesson in unseen)
    ]
    if instead := exported if names else reader.others:
        reader.problems[f"handed in, but not a notebook: {first_few(instead)}"] = instead
    return SubmittedFiles(found or [AttemptFiles()], reader.problems)


def open_entry(entry: Entry, archive: ZipFile | None) -> IO[bytes]:
    """An entry's bytes, as a stream."""
    return archive.open(entry.member) if archive and entry.member else entry.path.open("rb")


class _Reader:
    """Spends one student's allowance of bytes and files."""

    def __init__(self, stack: ExitStack) -> None:
        self.stack = stack
        self.class_zip: ZipFile | None = None
        self.bytes_left, self.files_left = MOST_STUDENT_BYTES, MOST_STUDENT_FILES
        self.other_bytes_left = MOST_OTHER_BYTES
        self.problems: Problems = {}
        self.others: list[str] = []  # the names of the files that are no notebooks

    def read(
        self,
        entries: list[Entry],
        attempt: AttemptFiles,
        archive: ZipFile | None = None,
        within: tuple[str, ...] = (),
    ) -> None:
        files = [entry for entry in entries if not entry.is_folder]
        for entry in sorted(files, key=_priority):
            self.files_left -= 1
            if self.files_left < 0:
                self.problems[f"only the first {MOST_STUDENT_FILES:,} files were read"] = []
                break
            try:
                self._of_file(entry, attempt, archive, (*within, entry.name))
            except DAMAGE as error:
                why = getattr(error, "strerror", None) or str(error) or "it is cut short"
                name = "/".join((*within, entry.name))
                self.problems[f"{name}: {why}"] = [name]

    def _of_file(
        self, entry: Entry, attempt: AttemptFiles, archive: ZipFile | None, trail: tuple[str, ...]
    ) -> None:
        name, suffix = "/".join(trail), _suffix(entry.name)
        if entry.problem:
            raise ValueError(entry.problem)
        if entry.member and not archive:
            archive = self.class_zip = self.class_zip or self.stack.enter_context(
                ZipFile(entry.path)
            )
        with open_entry(entry, archive) as stream:
            data = stream.read(256)
            if data.startswith((b"PK\3\4", b"PK\5\6")) and suffix not in ZIPS_OF_NO_WORK:
                self._of_zip(self._rest(data, stream, MOST_STUDENT_BYTES), attempt, trail)
                return
            is_named = ".ipynb" in entry.parts[-1].lower() and suffix in (".ipynb", ".txt", ".json")
            if is_named or _text(data).lstrip().startswith("{"):
                data = self._rest(data, stream, MOST_BYTES)
                if is_named or '"cells"' in _text(data):
                    attempt.notebooks[name] = data
                    attempt.zip_time = max(attempt.zip_time, entry.zip_time)
                    return
            if suffix in OTHER_ARCHIVES:
                raise ValueError(f"{suffix} archives are not opened; unpack it, or ask for a zip")
            if suffix == ".zip":
                raise ValueError("it is damaged, or is not a zip")
            self.others.append(name)
            if entry.size > self.other_bytes_left:
                attempt.too_large.append(name)
            else:
                self.other_bytes_left -= entry.size
                attempt.others[name] = data + stream.read(max(entry.size - len(data), 0))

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

    def _of_zip(self, data: bytes, attempt: AttemptFiles, trail: tuple[str, ...]) -> None:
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
            self.read(entries, attempt, archive, trail)


def _priority(entry: Entry) -> int:
    """Notebooks are read first and then small files, so that a video cannot crowd them out."""
    with suppress(OSError):
        return 0 if _suffix(entry.name) == ".ipynb" else 1 + entry.size
    return 0


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _text(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")
