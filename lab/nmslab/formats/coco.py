"""COCO JSON: an annotation file, or results as a list, as JSON Lines or inside such a file."""

import codecs
import re
import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from io import SEEK_END, BytesIO
from math import nan
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np
from numpy.typing import NDArray

from nmslab.definitions.inputs import Floats
from nmslab.definitions.table import ImageInfo
from nmslab.formats.doubts import with_sound_areas
from nmslab.formats.files import LINES_SUFFIXES, opened
from nmslab.formats.keys import GROUP_KEYS, KNOWN, group_of, items, note_unused
from nmslab.formats.names import loosely
from nmslab.formats.raw import RawTable, distinct, numbered_in_order, recoded, upright

Columns = tuple[NDArray[Any], ...]  # the four numbers, image ids, classes and scores
BETWEEN_RECORDS = re.compile(rb"\}\s*,\s*\{")
BETWEEN_LINES = re.compile(rb"\}\s*\n\s*\{")  # with no comma, so only in JSON Lines
BATCH_BYTES, SAMPLED = 100_000, 200
SHORTEST_RECORD = '{"image_id":0,"category_id":0,"bbox":[0,0,0,0],"score":0}'
PACKED_FLOAT = np.dtype([("header", "u1"), ("value", ">f8")])
PACKED_BOX = np.dtype([("header", "u1"), ("sides", PACKED_FLOAT, 4), ("surplus", "u1")])
LABEL_STUDIO = re.compile(rb'"(rectanglelabels|original_width|completed_by|annotation_id)"')
BEFORE_FILE = "\n"  # in an image's label, between its id and its file name

# Keys that are not declared here, such as keypoints, are skipped without being built.


class Box(msgspec.Struct, array_like=True, gc=False):
    x: float
    y: float
    width: float
    height: float
    surplus: None = None  # so that a fifth number is refused, with its place


class Detection(msgspec.Struct, gc=False):
    image_id: int | str
    category_id: int
    bbox: Box
    score: float
    file_name: str | None = None
    category_name: str | int | None = None


class Annotation(msgspec.Struct, gc=False):
    image_id: int | str
    category_id: int
    bbox: Box
    score: float = nan
    area: float | None = None
    iscrowd: int | bool | None = None
    category_name: str | int | None = None
    ignore: Any = None
    attributes: Any = None
    segmentation: msgspec.Raw = msgspec.Raw(b"[]")


class Image(msgspec.Struct, gc=False):
    id: int | str
    file_name: str | None = None
    width: float | None = None
    height: float | None = None


class Category(msgspec.Struct, gc=False):
    id: int
    name: str | int | None = None


class Dataset(msgspec.Struct):
    annotations: list[Annotation]
    images: list[Image] = []
    categories: list[Category] = []


class Unparsed(msgspec.Struct):
    """The same file with all its keys, also those that are not declared above."""

    annotations: list[msgspec.Raw]
    images: list[msgspec.Raw] = []
    categories: list[msgspec.Raw] = []


USED = {key for shape in (Annotation, Image, Category) for key in shape.__struct_fields__} - {
    "ignore"
}


def read_coco(path: Path, scored: bool) -> RawTable:
    """The ground truth, or with `scored` the detections."""
    with opened(path) as file:  # a pipe cannot be read again, as a fault needs
        return _read(str(path), file if file.seekable() else BytesIO(file.read()), scored)


def from_coco(content: Any, source: str, scored: bool) -> RawTable:
    """The same from a dict or a list in memory, which may hold arrays and tensors."""

    def plain(value: Any) -> Any:
        return value.tolist() if hasattr(value, "tolist") else str(value)

    return _read(source, BytesIO(msgspec.json.encode(content, enc_hook=plain)), scored)


def _refuse_label_studio(path: str, data: bytes) -> None:
    if LABEL_STUDIO.search(data) and b'"bbox"' not in data:
        raise ValueError(
            f"{path} is Label Studio's own JSON. In Label Studio, choose Export and then COCO, "
            "and give the result.json from that export."
        ) from None


def _read(path: str, file: BinaryIO, scored: bool) -> RawTable:
    try:
        if scored and (raw := _in_batches(path, file)):
            return raw
        file.seek(0)
        data = file.read().removeprefix(codecs.BOM_UTF8)
        in_lines = path.lower().endswith(LINES_SUFFIXES) or BETWEEN_LINES.search(
            data, 0, BATCH_BYTES
        )
        if scored and in_lines and not data.lstrip().startswith(b"["):
            data = b"[%b]" % re.sub(rb"\}(?=\s*\n\s*\{)", b"},", data)
        if not re.match(rb"\s*\[", data):
            return _dataset(path, data, scored)
        if not scored:
            _refuse_label_studio(path, data)
            raise ValueError(
                f"{path} is a list, as COCO results are, but ground truth is an object with "
                '"images" and "annotations". Are the two arguments swapped?'
            )
        records = _decode(path, data, list[Detection])
        note_unused(path, items(_sample(path, _decode(path, data, list[msgspec.Raw]))), USED)
        return _with_stated_names(_records(path, _columns(records), scored, "index"), records)
    except struct.error:
        raise ValueError(f"{path} has an id over 64 bits long. Write it as a string.") from None


def category_names(path: Path) -> list[str]:
    """The names of an annotation file's categories, in the order of their ids."""
    return [name for _, name in sorted(read_coco(path, scored=False).class_names.items())]


def _decode(path: str, data: bytes, shape: Any) -> Any:
    try:
        return msgspec.json.decode(data, type=shape, strict=False)
    except msgspec.ValidationError as error:
        _refuse_label_studio(path, data)
        raise ValueError(
            f"{path}: {error}. A COCO record has an image_id, a category_id, a bbox of "
            "[x, y, width, height] and, if it is a detection, a score."
        ) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        at = re.search(r"byte (\d+)", str(error))
        offset = int(at[1]) if at else len(data)
        line = data.count(b"\n", 0, offset) + 1
        cause = "Is it incomplete, not UTF-8, or more than one JSON value?"
        if data.startswith((b"NaN", b"Infinity"), offset):
            cause = "It holds a NaN or infinite number: did training diverge?"
        raise ValueError(f"{path}, line {line} is not valid JSON ({error}). {cause}") from None


def _sample(path: str, records: list[msgspec.Raw]) -> list[dict[str, Any]]:
    """Evenly spaced records, with all their keys."""
    return [_decode(path, bytes(one), dict) for one in records[:: len(records) // SAMPLED + 1]]


def _with_keys(path: str, records: list[msgspec.Raw]) -> list[dict[str, Any]]:
    """A sample of the records, or all of them if it names a group or has an unknown key."""
    sample = _sample(path, records)
    keys = {key for record in sample for key in record}
    known = USED | KNOWN | ({"ignore"} if "bbox" in keys else set())  # `_flags` sees all of those
    if keys <= known and keys.isdisjoint(GROUP_KEYS):
        return sample
    return [_decode(path, bytes(one), dict) for one in records]


def _with_stated_names(raw: RawTable, records: list[Any]) -> RawTable:
    """A record's category_name must agree with the other records, and with the "categories"."""
    names = dict(raw.class_names)
    if record := _contradiction(records, names):
        raise ValueError(
            f"{raw.place([one is record for one in records].index(True))} has the category_name "
            f"{str(record.category_name)!r}, but elsewhere in the file its category_id "
            f"{record.category_id} is {names[record.category_id]!r}. Correct one of the two."
        )
    return replace(raw, stated_names=names)


def _contradiction(records: list[Any], names: dict[int, str]) -> Any:
    """Add the records' class names to `names`. Return the first record that has another, if any."""
    for record in records:
        if (stated := record.category_name) is not None and stated != names.get(record.category_id):
            name = str(stated)
            other = names.setdefault(record.category_id, name)
            if name != other and loosely(name) != loosely(other):
                return record
    return None


def _in_batches(path: str, file: BinaryIO) -> RawTable | None:
    """A list of results, a batch at a time: records that fit in the cache are twice as fast.

    None if this is no list, a cut fell inside a record, a record is bad, or only later records
    name their class.
    """
    room, count = file.seek(0, SEEK_END) // len(SHORTEST_RECORD), 0  # what stays empty is free
    whole = [np.empty((4, room)), *(np.empty(room, code) for code in "qqd")]
    decoder = msgspec.json.Decoder(list[Detection], strict=False)
    names: dict[int, str] = {}
    first = b""
    try:
        for batch in _batches(file):
            records = decoder.decode(batch)
            if names or (records and records[0].category_name is not None):
                began_late = bool(first) and not names
                if began_late or _contradiction(records, names):
                    return None
            first = first or batch
            for at, part in enumerate(_columns(records)):
                if part.dtype == object:
                    whole[at] = whole[at].astype(object, copy=False)
                whole[at][..., count : count + len(records)] = part
            count += len(records)
        ends = msgspec.json.decode(first) + msgspec.json.decode(batch)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None
    note_unused(path, items(ends), USED)
    raw = _records(path, tuple(column[..., :count] for column in whole), True, "index")
    return replace(raw, stated_names=names)


def _batches(file: BinaryIO) -> Iterator[bytes]:
    """A JSON list, cut between its records into short lists."""
    file.seek(0)
    data = file.read(BATCH_BYTES).removeprefix(codecs.BOM_UTF8)
    while more := file.read(max(BATCH_BYTES, len(data) // 2)):
        if gap := BETWEEN_RECORDS.search(more):
            yield b"%b%b}]" % (data, more[: gap.start()])
            data = b"[" + more[gap.end() - 1 :]
        else:
            data += more
    yield data


def _columns(records: list[Any]) -> Columns:
    ids = [record.image_id for record in records]
    if any(getattr(record, "file_name", None) for record in records[:1] + records[-1:]):
        ids = [f"{record.image_id}{BEFORE_FILE}{record.file_name or ''}" for record in records]
    try:
        image_ids = _integers(ids)
    except struct.error:
        if not any(isinstance(one, str) for one in ids):
            raise
        image_ids = np.array(ids, object)
    boxes = _packed([record.bbox for record in records], PACKED_BOX)
    return (
        boxes["sides"]["value"].T.astype(float, order="C"),
        image_ids,
        _integers([record.category_id for record in records]),
        _floats([record.score for record in records]),
    )


def _packed(values: list[Any], layout: np.dtype) -> NDArray[Any]:
    """MessagePack gives each float the same length, so NumPy can read them all at once."""
    packed = msgspec.msgpack.encode(values)
    return np.frombuffer(packed, layout, offset=len(packed) - len(values) * layout.itemsize)


def _floats(values: list[float]) -> Floats:
    return _packed(values, PACKED_FLOAT)["value"].astype(float)


def _integers(values: list[Any]) -> NDArray[np.int64]:
    """Like np.array(values), in half the time."""
    return np.frombuffer(struct.Struct(f"{len(values)}q").pack(*values), np.int64)


def _records(path: str, columns: Columns, scored: bool, word: str) -> RawTable:
    numbers, image_ids, classes, scores = columns
    names: dict[int, str] = {}
    if image_ids.dtype == object:  # file names, as Ultralytics writes them
        image_ids, names = numbered_in_order(list(map(str, image_ids)))
    labels = {number: name.partition(BEFORE_FILE) for number, name in names.items()}
    files = {number: file for number, (_, _, file) in labels.items() if file}
    if files and len(files) < len(names):
        raise ValueError(f"{path} has a file_name in only some records. Give it in all or none.")
    names = files or names
    return RawTable(
        path,
        "results",
        lambda row: f"{path}, {word} {row}",
        numbers.T,
        "xywh",
        image_ids,
        dict.fromkeys(distinct(image_ids), ImageInfo())
        | {n: ImageInfo(name) for n, name in names.items()},
        classes,
        {},
        scores if scored else None,
        written_ids={label: number for number, (label, _, _) in labels.items()},
        file_names=bool(files),
    )


def _dataset(path: str, data: bytes, scored: bool) -> RawTable:
    dataset, whole = _decode(path, data, Dataset), _decode(path, data, Unparsed)
    sample, images, categories = (_with_keys(path, part) for part in msgspec.structs.astuple(whole))
    note_unused(path, [*items([*sample, *images, *categories]), *_flags(dataset.annotations)], USED)
    records = dataset.annotations
    raw = _records(path, _columns(records), scored, "annotation at index")
    raw = _turned(raw, records)
    if raw.scores is not None:
        problem = "has no score. Are the two arguments swapped?"
        raw.refuse(np.isnan(raw.scores), problem)
    else:
        crowd = np.array([record.iscrowd for record in records], bool)
        area = _floats([nan if record.area is None else record.area for record in records])
        raw = with_sound_areas(replace(raw, columns={"crowd": crowd, "area": area}))
    for key, entries in (("images", dataset.images), ("categories", dataset.categories)):
        for repeated, count in Counter(entry.id for entry in entries).most_common(1):
            if count > 1:
                raise ValueError(
                    f'{path}: {count} "{key}" have the id {repeated!r}. '
                    "Were two files merged without new ids?"
                )
    names = {c.id: str(c.id if c.name is None else c.name) for c in dataset.categories}
    if names and not scored:
        problem = 'has a category_id that is not among the "categories". Are the ids off by one?'
        raw.refuse(~np.isin(raw.classes, list(names)), problem)
    raw = replace(raw, class_names=names)
    if any("category_name" in record for record in sample):
        raw = _with_stated_names(raw, records)
    groups = {str(image["id"]): group_of(image) for image in images}
    return _with_images(raw, dataset.images, groups) if dataset.images else raw


def _flags(records: list[Annotation]) -> Iterator[tuple[str, Any]]:
    """Marks by which other tools ignore an object. They are rare, so a sample would miss them."""
    for record in records:
        if record.ignore:
            yield "ignore", record.ignore
        if type(record.attributes) is dict:
            yield from ((key, record.attributes.get(key)) for key in ("ignore", "difficult"))


def _turned(raw: RawTable, records: list[Annotation]) -> RawTable:
    """CVAT writes a rotated box as it was before the turn, and the angle among its attributes."""
    degrees = np.zeros(len(records))
    for row, record in enumerate(records):
        if type(record.attributes) is dict and (turn := record.attributes.get("rotation")):
            if type(turn) not in (int, float) or msgspec.json.decode(record.segmentation):
                raise ValueError(
                    f"{raw.place(row)} has the rotation {turn!r}, and it is unclear whether its "
                    "bbox is turned already. Write the upright box, and remove the attribute."
                )
            degrees[row] = turn
    return upright(raw, degrees)


def _with_images(raw: RawTable, listed: list[Image], groups: dict[str, str]) -> RawTable:
    """The table on the file's list of images. Ids that are strings are numbered in order."""
    number: dict[str, Any] = {str(image.id): image.id for image in listed}
    if any(isinstance(value, str) for value in number.values()):
        number = {label: place for place, label in enumerate(sorted(number))}
    labels = {old: picture.name or str(old) for old, picture in raw.images.items()}
    unlisted = [old for old, label in labels.items() if label not in number]
    problem = 'has an image_id that is not among the "images". Was only that list filtered?'
    raw.refuse(np.isin(raw.image_ids, unlisted), problem)
    images = {}
    for image in listed:
        label = str(image.id)
        own_name = image.id if isinstance(image.id, str) else ""
        size = (image.width, image.height) if image.width and image.height else None
        images[number[label]] = ImageInfo(
            image.file_name or own_name, size, None, groups.get(label, "")
        )
    image_ids = recoded(raw.image_ids, {old: number[label] for old, label in labels.items()})
    return replace(
        raw, kind="coco", image_ids=image_ids, images=images, written_ids=number, complete=True
    )
