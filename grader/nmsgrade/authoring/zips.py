"""Pack files into a zip."""

from collections.abc import Mapping
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo


def zipped(files: Mapping[str, bytes]) -> bytes:
    """A zip that has the same bytes at any time and on any system. Scripts are executable."""
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, data in files.items():
            entry, mode = ZipInfo(name), 0o100755 if data.startswith(b"#!") else 0o100644
            entry.create_system, entry.external_attr = 3, mode << 16  # as on Unix
            archive.writestr(entry, data, ZIP_DEFLATED)
    return packed.getvalue()
