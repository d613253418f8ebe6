"""Folders with a text file for each image: YOLO's, or plain `class [score] four numbers`."""

import warnings
from contextlib import suppress
from dataclasses import replace
from math import isnan
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nmslab.definitions.coordinates import corners
from nmslab.definitions.inputs import Floats
from nmslab.definitions.table import ImageInfo
from nmslab.formats.files import read_text
from nmslab.formats.names import keypoint_count, lists_near
from nmslab.formats.raw import LARGEST_FRACTION, Place, RawTable, class_numbers, is_index, is_number

ASK_FORMAT = "For lines of `class [score] four numbers`, give --box-format xyxy, xywh or cxcywh."


def read_labels(
    folder: Path, files: list[str], scored: bool, box_format: str | None, settings: list[Path]
) -> RawTable:
    """YOLO's lines; or with `box_format` plain lines, unless they are evidently YOLO's.

    settings: where a data.yaml may be, or be near.
    """
    pages = [read_text(f"{folder}/{name}").splitlines() for name in files]
    kept = [[line for line in map(str.strip, page) if line and line[0] != "#"] for page in pages]
    image_ids = np.repeat(np.arange(len(files)), [len(page) for page in kept])
    lines = [line for page in kept for line in page]

    def place(row: int) -> str:
        image = image_ids[row]
        number = [line.strip() for line in pages[image]].index(lines[row]) + 1
        return f"{folder / files[image]}, line {number}"

    difficult = None if scored else [line.endswith("difficult") for line in lines]
    bare = lines if scored else [line.removesuffix("difficult") for line in lines]
    classes, names, values = _parsed(bare, scored, place, [*settings, folder])
    yolo = RawTable(
        str(folder),
        "yolo",
        place,
        values[:, :4],
        "cxcywh",
        image_ids,
        {number: ImageInfo(name[:-4]) for number, name in enumerate(files)},
        classes,
        names,
        values[:, 4] if scored else None,
        numbered=not names,
        normalised=True,
        columns={"difficult": difficult},
        folder=folder,
    )
    general = replace(
        yolo,
        kind="text",
        numbers=values[:, -4:],
        box_format=box_format or "cxcywh",
        scores=values[:, 0] if scored else None,
        normalised=not (values[:, -4:] > LARGEST_FRACTION).any(),
    )
    raw = _likelier(yolo, general, box_format, folder) if lines else yolo
    return _without_repeats(raw, bare) if raw is yolo and not scored else raw


def _without_repeats(raw: RawTable, lines: list[str]) -> RawTable:
    """The table without repeated labels.

    Ultralytics counts a repeated label once. Two polygons with the same box are two objects.
    """
    rows = np.c_[raw.image_ids, raw.classes, raw.numbers.astype(np.float32)]
    if len(np.unique(rows.sum(axis=1))) == len(rows):
        return raw
    _, group, counts = np.unique(rows, axis=0, return_inverse=True, return_counts=True)
    keep, seen = np.ones(len(rows), bool), set()
    for row in np.flatnonzero(counts[group] > 1).tolist():
        label = group[row].item(), *np.array(lines[row].split(), np.float32).tolist()
        keep[row] = label not in seen
        seen.add(label)
    if not keep.all():
        warnings.warn(
            f"{raw.place(int(keep.argmin()))} is repeated. As in Ultralytics, repeated labels "
            f"count once ({np.count_nonzero(~keep)} left out).",
            stacklevel=2,
        )
    return raw.only(keep)


def _likelier(yolo: RawTable, general: RawTable, box_format: str | None, folder: Path) -> RawTable:
    """The likelier of two readings of the same lines.

    In the right one, nearly all boxes lie within their image.
    """
    beyond = yolo.numbers > LARGEST_FRACTION
    if box_format is None:
        yolo.refuse(beyond, f"is not in fractions of the image, as YOLO's are. {ASK_FORMAT}")
        if not yolo.numbered:
            raise ValueError(f"{yolo.source} has class names, where YOLO has numbers. {ASK_FORMAT}")
        if yolo.scores is not None and _are_like_ids(yolo.scores):
            warnings.warn(
                f"{yolo.source} has whole numbers where YOLO has scores. If they are a tracker's "
                "ids, this AP means nothing: save the boxes with `predict` and save_conf=True.",
                stacklevel=2,
            )
        if _astray(yolo) >= max(3, len(beyond) / 5) and not _astray(general):
            raise ValueError(
                f"{yolo.source}: the boxes fit their images only if the score comes second, and "
                "YOLO puts it last. If it does come second, give --box-format cxcywh."
            )
        return yolo
    if beyond.any() or not general.normalised or not yolo.numbered:
        return general
    if yolo.scores is None and (folder.name == "labels" or lists_near(folder)):
        return yolo if _astray(yolo) <= _astray(general) else general
    return yolo if not _astray(yolo) and _astray(general) > len(beyond) / 20 else general


def _are_like_ids(scores: Floats) -> bool:
    """Whether all are whole numbers, and some are above 1."""
    return bool(np.isfinite(scores).all() and scores.max() > 1 and not (scores % 1).any())


def _astray(raw: RawTable) -> int:
    """How many normalised boxes are inverted, or well outside the image."""
    with np.errstate(invalid="ignore"):  # an infinite number is refused later, with its line
        left, top, right, bottom = corners(np.asfortranarray(raw.numbers), raw.box_format).T
    across = (left >= -0.05) & (left <= right) & (right <= 1.05)
    return int(np.count_nonzero(~(across & (top >= -0.05) & (top <= bottom) & (bottom <= 1.05))))


def _parsed(
    lines: list[str], scored: bool, place: Place, settings: list[Path]
) -> tuple[NDArray[np.int64], dict[int, str], Floats]:
    """Each line's class, the classes' names unless they are numbers, and each line's values."""
    count = 5 if scored else 4  # the numbers after the class
    if not lines:
        return np.zeros(0, np.int64), {}, np.zeros((0, count))
    with suppress(ValueError):  # mostly, every line is a class's number and a box
        rows = np.asfortranarray(np.loadtxt(lines, comments=None, ndmin=2))
        if rows.shape == (len(lines), 1 + count) and all(
            map(is_index, map(str, np.unique(rows[:, 0])))
        ):
            return rows[:, 0].astype(np.int64), {}, rows[:, 1:]
    labels, values = _split(lines, scored, place, settings)
    return *class_numbers(labels), values


def _split(
    lines: list[str], scored: bool, place: Place, settings: list[Path]
) -> tuple[list[str], Floats]:
    """Each line's class and numbers. They are counted from its end: a name may have spaces."""
    count = 5 if scored else 4
    try:
        values = np.loadtxt(lines, usecols=range(-count, 0), comments=None, ndmin=2)
        labels = [line.rsplit(None, count)[-count - 1] for line in lines]
    except (ValueError, IndexError):
        row = next((r for r, line in enumerate(lines) if not _is_complete(line, count)), 0)
        raise _bad_line(place(row), lines[row], scored) from None
    if longer := set(filter(_ends_in_a_value, set(labels))):
        keypoints = keypoint_count(*settings)
        rows = [row for row, label in enumerate(labels) if label in longer]
        sample = [lines[row].split()[1:] for row in rows[:: len(rows) // 200 + 1]]
        points = [words[:-1] if scored else words for words in sample]
        known = len(points[0]) in _pose_lengths(keypoints)
        if not known and _like_poses(points):
            raise ValueError(
                f"{place(rows[0])} looks like a box with keypoints, not like a polygon. "
                "Give the data.yaml that has their `kpt_shape` with --names."
            )
        if not known and len(rows) == len(lines) and _like_rotated(points):
            raise ValueError(
                f"{place(rows[0])} and the lines like it are oriented boxes (OBB). Only upright "
                "boxes can be scored here, and those around rotated ones may overlap far more "
                "than the objects do. Use a tool for oriented boxes, such as `yolo obb val`."
            )
        for row in rows:
            if not (numbers := _outline(lines[row], scored, keypoints)):
                raise _bad_line(place(row), lines[row], scored)
            labels[row], values[row] = lines[row].split(None, 1)[0], numbers
    return labels, values


def _pose_lengths(keypoints: int) -> tuple[int, ...]:
    """A box, then x and y of each keypoint, with or without its visibility."""
    return (4 + 2 * keypoints, 4 + 3 * keypoints) if keypoints else ()


def _like_poses(rows: list[list[str]]) -> bool:
    """Whether the first four numbers are a box around the other points, and no part of them."""
    if len(set(map(len, rows))) > 1 or not all(is_number(word) for row in rows for word in row):
        return False
    numbers = np.array(rows, float)
    centres, sizes, rest = numbers[:, None, :2], numbers[:, None, 2:4], numbers[:, 4:]
    for step in (2, 3):
        if rest.size and rest.shape[1] % step == 0:
            points = rest.reshape(len(rows), -1, step)
            if step == 3 and np.isin(points[..., 2], (0, 1, 2)).all() and 2 in points[..., 2]:
                return True
            xy = points[..., :2]
            inside = (np.abs(xy - centres) <= 0.6 * sizes).all(axis=2) | (xy <= 0).all(axis=2)
            apart = (np.abs(sizes - centres) > 0.6 * sizes).any(axis=2)
            if inside.mean() >= 0.9 and apart.mean() > 0.5:
                return True
    return False


def _like_rotated(rows: list[list[str]]) -> bool:
    """Whether these are rectangles, and some are turned. In fractions they are parallelograms."""
    if not all(len(row) == 8 and all(map(is_number, row)) for row in rows):
        return False
    a, b, c, d = np.array(rows, float).reshape(-1, 4, 2).transpose(1, 0, 2)
    sides = np.ptp([a, b, c, d], axis=0)
    parallel = (np.abs(a + c - b - d) <= 0.1 * sides).all(axis=1)
    (x1, y1), (x2, y2) = (c - a).T, (d - b).T
    turned = np.abs(x1 * y2 - x2 * y1) / 2 < 0.9 * sides.prod(axis=1)
    return bool(parallel.mean() > 0.5 and (parallel & turned).mean() >= 0.1)


def _outline(line: str, scored: bool, keypoints: int) -> list[float]:
    """The box and score of a YOLO line with a polygon or with keypoints; empty for any other."""
    label, *words = line.split()
    try:
        numbers = list(map(float, words))
    except ValueError:
        return []
    if not is_index(label) or not line.isascii() or "_" in line:
        return []
    points, score = (numbers[:-1], numbers[-1:]) if scored else (numbers, [])
    if len(points) in _pose_lengths(keypoints):
        return points[:4] + score
    if len(numbers) in _pose_lengths(keypoints):  # the score is missing
        return []
    polygon = len(points) >= 6 and len(points) % 2 == 0
    return (
        _bounds(points) + score
        if polygon and max(points) <= LARGEST_FRACTION and not isnan(sum(points))
        else []
    )


def _bounds(points: list[float]) -> list[float]:
    """The centre and size of the box around a polygon."""
    xs, ys = points[::2], points[1::2]
    left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
    return [(left + right) / 2, (top + bottom) / 2, right - left, bottom - top]


def _bad_line(place: str, line: str, scored: bool) -> ValueError:
    words = line.split()
    cause = "Values are separated by spaces, and decimals have a point."
    if scored and (len(words) == 5 or len(words) % 2 and len(words) > 6) and "," not in line:
        cause = "Is the score missing (save_conf=True), is there a tracker's id, or are the two "
        cause += "arguments swapped?"
    elif not scored and _is_complete(line, 5):
        cause = "If one of them is a score, are the two arguments swapped?"
    wanted = "five numbers with the score" if scored else "four numbers"
    return ValueError(f"{place} is {line!r:.80}, not a class and {wanted}. {cause}")


def _is_complete(line: str, count: int) -> bool:
    words = line.split()
    return len(words) > count and all(map(is_number, words[-count:]))


def _ends_in_a_value(label: str) -> bool:
    """Whether this is more than a class. "route 66" is a name; "dog 0.9" and "3 1" are not."""
    first, *rest = label.split()
    if not rest:
        return is_number(first) and not is_index(first)
    return is_number(rest[-1]) and (is_number(first) or not rest[-1].isdigit())
