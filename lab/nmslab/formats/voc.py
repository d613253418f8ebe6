"""XML: PASCAL VOC with a file for each image, or CVAT with one file for all."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np

from nmslab.definitions.table import ImageInfo
from nmslab.formats.files import read_bytes, read_text
from nmslab.formats.keys import note_unused
from nmslab.formats.raw import CORNERS, RawTable, numbered_in_order, upright

CVAT_CORNERS = ("xtl", "ytl", "xbr", "ybr")
VOC_KEYS = (*CORNERS, "object", "bndbox", "name", "difficult")
CVAT_KEYS = (*CVAT_CORNERS, "name", "label", "rotation")
DECLARATION = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
FLAGS = {"": False, "0": False, "false": False, "unspecified": False, "1": True, "true": True}


@dataclass
class VocObject:
    """One annotated object."""

    place: str
    name: str
    box: list[float]
    rotation: float
    difficult: bool = False


def read_voc(source: Path, folder: Path, files: list[str], scored: bool) -> RawTable:
    """The objects in these files of a folder."""
    if scored:
        raise ValueError(
            f"{source} holds XML annotations, which have no scores. Are the two arguments swapped?"
        )
    pages: list[tuple[ImageInfo, list[VocObject]]] = []
    seen: list[tuple[str, Any]] = []
    for at, name in enumerate(files):
        path = f"{folder}/{name}"
        root = _parse(path)
        if root.tag == "annotation":
            pages.append(_voc_page(root, path, name))
        elif root.tag == "annotations" and root.find("image") is not None:
            pages += (_cvat_page(image, path) for image in root.findall("image"))
        else:
            raise ValueError(
                f"{path} is neither a VOC <annotation> nor CVAT's <annotations> of images. "
                "Move it out of the folder, or export again as PASCAL VOC."
            )
        if at % (len(files) // 200 + 1) == 0:
            seen += _keys(root)
    note_unused(str(source), seen, VOC_KEYS if root.tag == "annotation" else CVAT_KEYS)
    objects = [one for _, page in pages for one in page]
    classes, class_names = numbered_in_order([one.name for one in objects])
    boxes = np.array([one.box for one in objects]).reshape(-1, 4)
    raw = RawTable(
        str(source),
        "voc",
        lambda row: objects[row].place,
        boxes,
        "xyxy",
        np.repeat(np.arange(len(pages)), [len(page) for _, page in pages]),
        {number: picture for number, (picture, _) in enumerate(pages)},
        classes,
        class_names,
        None,
        numbered=False,
        columns={"difficult": np.array([one.difficult for one in objects], bool)},
        folder=folder,
    )
    return upright(raw, np.array([one.rotation for one in objects]))


def _parse(path: str) -> Element:
    """The root of an XML file.

    The text is in the encoding that its first line states, or else in UTF-8.
    """
    data = read_bytes(path).lstrip(b" \t\r\n")
    stated = DECLARATION.match(data)
    try:
        return fromstring(data.decode(stated[1].decode()) if stated else data)
    except (LookupError, ValueError) as error:
        raise ValueError(
            f"{path} cannot be read in the encoding that it states ({error}). "
            "Correct its first line."
        ) from None
    except ParseError as error:
        if not stated:
            read_text(path)  # says so if the cause is that this is not UTF-8
        raise ValueError(f"{path} is not valid XML ({error}). Is it incomplete?") from None


def _keys(root: Element) -> list[tuple[str, Any]]:
    """VOC's elements and CVAT's attributes, each with what it holds."""
    if root.tag == "annotations":
        return [pair for one in (*root.iter("image"), *root.iter("box")) for pair in one.items()]
    elements = [*root, *root.findall("object/*"), *root.findall("object/bndbox/*")]
    return [(element.tag, len(element) or element.text) for element in elements]


def _voc_page(root: Element, path: str, name: str) -> tuple[ImageInfo, list[VocObject]]:
    """The image is named after the XML file, since <filename> goes stale when files are renamed."""
    objects = []
    for count, element in enumerate(root.findall("object"), 1):  # not the <part>s inside them
        place, box = f"{path}, object {count}", element.find("bndbox")
        flag = element.findtext("difficult", "").strip()
        if flag.lower() not in FLAGS:
            raise ValueError(f"{place}: <difficult> is {flag!r}, but must be 0 or 1.")
        if box is None:
            raise ValueError(f"{place} has no <bndbox>. Is it a polygon or a rotated box?")
        numbers = [_number(box.findtext(key), key, place) for key in CORNERS]
        label = _name(element.findtext("name"), place)
        extras = element.find("attributes")  # CVAT's
        turn = None if extras is None else extras.findtext("attribute[name='rotation']/value")
        rotation = _number(turn or "0", "rotation", place)
        objects.append(VocObject(place, label, numbers, rotation, FLAGS[flag.lower()]))
    size = root.find("size")
    sides = [None if size is None else size.findtext(key) for key in ("width", "height")]
    return ImageInfo(name[:-4], _size(sides, path)), objects


def _cvat_page(image: Element, path: str) -> tuple[ImageInfo, list[VocObject]]:
    name, objects = image.get("name", ""), []
    for count, shape in enumerate((shape for shape in image if shape.tag != "tag"), 1):
        place = f"{path}, image {name}, shape {count}"
        if shape.tag != "box":
            raise ValueError(f"{place} is a {shape.tag}. Export as COCO to get a box for it.")
        rotation = _number(shape.get("rotation", "0"), "rotation", place)
        numbers = [_number(shape.get(key), key, place) for key in CVAT_CORNERS]
        objects.append(VocObject(place, _name(shape.get("label"), place), numbers, rotation))
    return ImageInfo(name, _size([image.get("width"), image.get("height")], path)), objects


def _size(sides: list[str | None], path: str) -> tuple[float, float] | None:
    """The image's size, if the file gives one.

    Some tools write 0, or nothing, for a size that they do not know.
    """
    width, height = (_number((side or "").strip() or "0", "the size", path) for side in sides)
    return (width, height) if width > 0 and height > 0 else None


def _name(text: str | None, place: str) -> str:
    if not text or text.isspace():
        raise ValueError(f"{place} has no class name. Was it left without a label?")
    return text.strip()


def _number(text: str | None, key: str, place: str) -> float:
    try:
        return float(text or "")
    except ValueError:
        shown = repr(text) if text else "missing"
        raise ValueError(f"{place}: {key} is {shown}, but must be a number like 4.5.") from None
