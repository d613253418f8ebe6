"""A table with a row for each box, read by its column names: a CSV file or a DataFrame."""

import csv
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from nmslab.definitions.inputs import Floats
from nmslab.definitions.table import ImageInfo
from nmslab.formats.files import read_text
from nmslab.formats.keys import GROUP_KEYS, group_of, note_unused
from nmslab.formats.raw import CORNERS, Place, RawTable, class_numbers, numbered_in_order

Column = tuple[Any, Sequence[Any]]  # its name and its cells
OTHER_NAMES = {
    "image_path": ("file_name", "filename", "image_name", "image", "image_id"),
    "xmin": ("x_min", "x1"),
    "ymin": ("y_min", "y1"),
    "xmax": ("x_max", "x2"),
    "ymax": ("y_max", "y2"),
    "label": ("class_name", "class", "class_id", "category_id"),
    "score": ("scores", "confidence", "conf"),
}
IMAGE_KEYS = ("image_id", "folder", "frame_id", "frame_num")
FLAGS = {"iscrowd": "crowd", "difficult": "difficult"}
BLANK = ("", "nan", "NA", "<NA>")
WORDS = {"": "nan", "na": "nan", "<na>": "nan", "none": "nan", "true": "1", "false": "0"}
HEADER = re.compile(r"^.*\b(x[ _]?min|x1)\b.*", re.IGNORECASE | re.MULTILINE)
EXAMPLE = "image_path, xmin, ymin, xmax, ymax, label and, for detections, score"


def read_csv(path: Path, scored: bool) -> RawTable:
    """The boxes in a CSV file.

    The header shows the separator. Lines above it, such as a title, are passed over.
    """
    text = "\n".join(read_text(path).splitlines())
    if not (header := HEADER.search(text)):
        raise ValueError(f"{path} has no column called xmin. It needs {EXAMPLE}.")
    lines = text.splitlines(keepends=True)
    above, separator = len(text[: header.start()].splitlines()), max(",;\t", key=header[0].count)
    reader = csv.reader(lines[above:], delimiter=separator, skipinitialspace=True)
    rows = {}  # by their line numbers
    try:
        for row in reader:
            if "".join(row).strip():
                rows[above + reader.line_num] = row
    except csv.Error as error:
        raise ValueError(f"{path} is not valid CSV ({error}). Is a quote left open?") from None
    numbers, width = list(rows), len(rows[min(rows)])
    if long := [number for number, row in rows.items() if "".join(row[width:]).strip()]:
        raise ValueError(
            f"{path}, line {long[0]} has more values than there are columns. "
            "Write decimals with a point, and put quotes around a name with a comma."
        )
    columns = [(cells[0], cells[1:]) for cells in zip_longest(*rows.values(), fillvalue="")]
    point = "," if separator == ";" else "."  # spreadsheets use ";" where decimals have a comma
    return from_columns(
        columns, str(path), scored, lambda row: f"{path}, line {numbers[row + 1]}", point
    )


def from_columns(
    columns: Sequence[Column], source: str, scored: bool, place: Place, point: str = "."
) -> RawTable:
    """The boxes in named columns.

    A row whose corners are all empty, or all 0 as in DeepForest, is an image without boxes.
    """
    cells = _by_name(columns, source)
    name = {role: _column_for(role, cells, source) for role in ("image_path", *CORNERS, "label")}
    name |= {"score": _column_for("score", cells, source)} if scored else {}
    flags = [key for key in FLAGS if key in cells and not scored]
    used = [*name.values(), *flags]
    note_unused(
        source, ((key, cell) for key in cells if key not in used for cell in cells[key]), []
    )

    def numbers(key: str) -> Floats:
        return _numbers(cells[key], key, place, point)

    boxes = np.column_stack([numbers(name[corner]) for corner in CORNERS])
    rows = np.flatnonzero(~(np.isnan(boxes).all(axis=1) | (boxes == 0).all(axis=1)))
    files = _words(cells[name["image_path"]], name["image_path"], range(len(boxes)), place)
    image_ids, image_names = numbered_in_order(files)
    groups = _groups(cells, files, place)
    classes, class_names = class_numbers(_words(cells[name["label"]], name["label"], rows, place))
    raw = RawTable(
        source,
        "rows",
        lambda row: place(int(rows[row])),
        boxes[rows],
        "xyxy",
        image_ids[rows],
        {n: ImageInfo(file, group=groups.get(file, "")) for n, file in image_names.items()},
        classes,
        class_names,
        numbers(name["score"])[rows] if scored else None,
        numbered=not class_names,
        columns={FLAGS[key]: numbers(key)[rows] > 0 for key in flags},
    )
    raw.refuse(np.isnan(raw.numbers), "has an empty corner. Fill it in, or remove the row.")
    return replace(raw, kind="results") if scored and name["image_path"] == "image_id" else raw


def _by_name(columns: Sequence[Column], source: str) -> dict[str, Sequence[Any]]:
    """The columns by their names in lower case. One without a name holds pandas' row numbers."""
    named = {}
    for heading, cells in columns:
        key = re.sub(r"[\s-]+", "_", str(heading).strip().lower())
        if key in named:
            raise ValueError(f"{source} has two columns called {key!r}. Remove one of them.")
        if key and not key.startswith("unnamed:"):
            named[key] = cells
    return named


def _column_for(role: str, cells: dict[str, Any], source: str) -> str:
    for key in (role, *OTHER_NAMES[role]):
        if key in cells:
            return key
    advice = "Are the two arguments swapped?" if role == "score" else f"It needs {EXAMPLE}."
    raise ValueError(f"{source} has no column {role!r}, only {[*cells]!s:.200}. {advice}")


def _numbers(cells: Sequence[Any], key: str, place: Place, point: str) -> Floats:
    """NaN for an empty cell."""
    try:
        return np.array(cells, float)
    except (ValueError, TypeError):
        values = np.empty(len(cells))
    for row, cell in enumerate(cells):
        word = str(cell).strip().lower()
        try:
            values[row] = float(WORDS.get(word, word).replace(point, "."))
        except ValueError:
            raise ValueError(
                f"{place(row)}: {key} is {cell!r:.80}, but must be a number like 4.5."
            ) from None
    return values


def _words(cells: Sequence[Any], key: str, rows: Any, place: Place) -> list[str]:
    """The text of the cells in these rows, none of which may be empty."""
    words = ["" if cells[row] is None else str(cells[row]).strip() for row in rows]
    if empty := [row for row, word in zip(rows, words, strict=True) if word in BLANK]:
        raise ValueError(f"{place(int(empty[0]))} has no {key}. Fill it in, or remove the row.")
    return words


def _groups(cells: dict[str, Sequence[Any]], files: list[str], place: Place) -> dict[str, str]:
    """The video or sequence of each image. All the rows of one name must be about one image."""
    keys = [key for key in (*GROUP_KEYS, *IMAGE_KEYS) if key in cells]
    images: dict[str, dict[str, Any]] = {}
    for row, file in enumerate(files if keys else []):
        image = {key: str(cells[key][row]) for key in keys}
        image |= {key: group_of({key: image[key]}) for key in keys if key in GROUP_KEYS}
        if (first := images.setdefault(file, image)) != image:
            key = next(key for key in keys if first[key] != image[key])
            raise ValueError(
                f"{place(row)} puts {file!r} in {key} {image[key]!r}, and an earlier row puts it "
                f"in {first[key]!r}. If these are two images, give them two names."
            )
    return {file: group_of(image) for file, image in images.items()}
