"""A folder and a zip as the same thing: a list of entries that can be opened one at a time."""

import io
import os
import re
import stat
import struct
import time
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from nmsgrade.errors import Refusal
from nmsgrade.intake import lms
from nmslab.notebooks.files import is_litter

MOST_CLASS_ENTRIES = 100_000
MOST_CLASS_BYTES = 5 * 10**9  # of a zip, unpacked
MOST_INDEX_BYTES = 30 * 10**6  # of a zip's table of contents
MOST_DEPTH = 20  # of folders on disk
LITTER = {"thumbs.db", "desktop.ini", "__pycache__", "site-packages", "node_modules"}
DAMAGE = (BadZipFile, OSError, EOFError, ValueError, RuntimeError, OverflowError, zlib.error)
UTF8_FLAG, UNICODE_PATH_FIELD = 0x800, 0x7075  # from the zip format's APPNOTE


@dataclass(frozen=True)
class Entry:
    """A file or a folder, on disk or in a zip."""

    parts: tuple[str, ...]
    path: Path  # its own, or its zip's
    member: ZipInfo | None = None
    is_folder: bool = False
    problem: str = ""  # why it is not to be opened

    @property
    def name(self) -> str:
        return unicodedata.normalize("NFC", "/".join(self.parts)).encode(errors="replace").decode()

    @property
    def size(self) -> int:
        return self.member.file_size if self.member else self.path.stat().st_size

    @property
    def zip_time(self) -> float:
        """The time that its zip records, or 0. A zip with no times gives the year 1980."""
        if not self.member or self.member.date_time[0] == 1980:
            return 0
        return time.mktime((*self.member.date_time, 0, 0, -1))

    @property
    def checksum(self) -> int:
        """A file's CRC-32, which is the same on disk and in a zip."""
        if self.member or self.is_folder or self.problem:
            return self.member.CRC if self.member else 0
        checksum = 0
        with self.path.open("rb") as file:
            while block := file.read(2**20):
                checksum = zlib.crc32(block, checksum)
        return checksum


def by_top(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    """The entries under each top-level name."""
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.parts[0], []).append(entry)
    return groups


def inside(entries: Iterable[Entry]) -> list[Entry]:
    """The entries of one folder, as seen from within it."""
    return [replace(entry, parts=entry.parts[1:]) for entry in entries if entry.parts[1:]]


def is_file(group: list[Entry]) -> bool:
    """Whether a group from `by_top` is a loose file."""
    return len(group[0].parts) == 1 and not group[0].is_folder


def of_folder(folder: Path) -> list[Entry]:
    """Everything in a class's folder. No link is followed."""
    entries = list(islice(_walk(folder, ()), MOST_CLASS_ENTRIES + 1))
    if len(entries) > MOST_CLASS_ENTRIES:
        raise Refusal(f"{folder} holds more than {MOST_CLASS_ENTRIES:,} files. Grade it in parts.")
    return entries


def _walk(folder: Path, above: tuple[str, ...]) -> Iterator[Entry]:
    for name in sorted(os.listdir(folder)):
        path, parts = folder / name, (*above, name)
        if _is_litter(parts):
            continue
        try:
            mode = path.lstat().st_mode
            if stat.S_ISREG(mode):
                yield Entry(parts, path)
            elif not stat.S_ISDIR(mode) or path.resolve().parent != folder.resolve():  # a junction
                yield Entry(parts, path, problem="it is a link or a special file, and is not read")
            elif len(parts) > MOST_DEPTH:
                yield Entry(parts, path, problem=f"it is more than {MOST_DEPTH} folders deep")
            else:
                yield Entry(parts, path, is_folder=True)
                yield from _walk(path, parts)
        except OSError as error:
            yield Entry(parts, path, problem=f"it cannot be opened ({error.strerror})")


class _ShortIndex(io.BufferedReader):
    """A file that refuses a zip's table of contents if that is too long.

    ZipFile would load it all in one read.
    """

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > MOST_INDEX_BYTES:
            raise BadZipFile("it lists too many files")
        return super().read(size)


def of_class_zip(path: Path) -> list[Entry]:
    """Everything in a class's zip, from its table of contents alone."""
    try:
        with _ShortIndex(io.FileIO(path)) as file, ZipFile(file) as archive:
            members = archive.infolist()
            if len(members) > MOST_CLASS_ENTRIES:
                raise BadZipFile(f"it holds more than {MOST_CLASS_ENTRIES:,} files")
            if sum(member.file_size for member in members) > MOST_CLASS_BYTES:
                raise BadZipFile(f"it unpacks to more than {MOST_CLASS_BYTES // 10**9} GB")
            entries = of_zip(archive, path)
    except DAMAGE as error:
        raise Refusal(f"{path} cannot be read as a class's zip: {error}.") from None
    files = [entry for entry in entries if not entry.is_folder]
    if files and all(entry.member and entry.member.flag_bits & 1 for entry in files):
        raise Refusal(f"{path} is encrypted. Unzip it with its password, and give the folder.")
    return entries


def of_zip(archive: ZipFile, path: Path) -> list[Entry]:
    """A zip's entries. Raises BadZipFile if one of them leads outside it."""
    entries = []
    for member in archive.infolist():
        name = _decoded_name(member).replace("\\", "/")
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if ".." in parts or re.match(r"/|[A-Za-z]:/", name):
            raise BadZipFile(f"its entry {name!r} leads outside it")
        if parts and not _is_litter(parts):
            entries.append(Entry(parts, path, member, name.endswith("/"), _obstacle(member)))
    return sorted(entries, key=lambda entry: entry.parts)


def _obstacle(member: ZipInfo) -> str:
    if stat.S_ISLNK(member.external_attr >> 16):
        return "it is a link, and is not read"
    if member.flag_bits & 1:
        return "it is encrypted"
    if member.compress_type not in (0, 8):  # ZipFile cannot bound the memory that others take
        return "it is compressed by a method other than Deflate"
    return ""


def _decoded_name(member: ZipInfo) -> str:
    """The name of a zip's entry.

    macOS writes UTF-8 without saying so, and some Windows tools put it in an extra field.
    """
    if member.flag_bits & UTF8_FLAG:
        return member.filename
    raw, extra = member.orig_filename.encode("cp437"), member.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        if kind == UNICODE_PATH_FIELD and extra[5:9] == struct.pack("<L", zlib.crc32(raw)):
            raw = extra[9 : 4 + size]
        extra = extra[4 + size :]
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return member.filename


def _is_litter(parts: tuple[str, ...]) -> bool:
    # Moodle demands two names, so people who have one may be called ". Name".
    parts = tuple(part for part in parts if not (part.startswith(". ") and lms.moodle(part)))
    return is_litter("/".join(parts)) or any(part.lower() in LITTER for part in parts)
