"""An array of brightnesses as an image that a page can show, without an imaging library."""

import struct
import zlib
from base64 import b64encode

import numpy as np

from nmslab.definitions.inputs import Floats


def grey_address(pixels: Floats, palette: Floats | None = None) -> str:
    """Rows of brightnesses from 0 to 1, as the data URL of an 8-bit PNG.

    A `palette` has the red, green, blue and opacity, from 0 to 255, of each of the 256 greys.
    """
    height, width = pixels.shape
    rows = np.pad((255 * pixels).round().astype(np.uint8), ((0, 0), (1, 0)))  # PNG's "no filter"
    tables = []
    if palette is not None:
        colours = palette.astype(np.uint8)
        tables = [b"PLTE" + colours[:, :3].tobytes(), b"tRNS" + colours[:, 3].tobytes()]
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 3 if tables else 0, 0, 0, 0),
        *tables,
        b"IDAT" + zlib.compress(rows.tobytes()),
        b"IEND",
    )
    png = b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
    return "data:image/png;base64," + b64encode(png).decode("ascii")
