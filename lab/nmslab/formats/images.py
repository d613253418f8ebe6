"""Put both sides on one list of images."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from nmslab.definitions.boxes import iou
from nmslab.definitions.coordinates import corners
from nmslab.definitions.table import ImageInfo
from nmslab.formats.files import IMAGE_SUFFIXES, files_under
from nmslab.formats.image_names import as_id, paired, stem, without_suffix
from nmslab.formats.raw import RawTable, distinct, recoded

Pictures = dict[int, ImageInfo]
WITH_IDS = ("coco", "results", "table")  # the other kinds know their images only by name
USUALLY_EMPTY = 0.1  # the share of background images in an ordinary set
EXIF_ORIENTATION, QUARTER_TURNS = 274, (5, 6, 7, 8)


def join_images(truth: RawTable, found: RawTable, folder: Path | None) -> tuple[RawTable, RawTable]:
    """Give both sides the same ids for the same images.

    COCO's and a table's ids stay. Other images are numbered in the order of their names.
    """
    new = _counterparts(truth, found)
    strangers = [old for old in distinct(found.image_ids) if old not in new]
    if strangers and truth.images:
        _check_strangers(truth, found, strangers, len(new), folder)
    images = _described_by_both(truth, found, new)
    unlabelled = strangers + [old for old, number in new.items() if number in truth.unlabelled]
    by_name = truth.kind not in WITH_IDS
    for spare, old in enumerate(strangers, max([*images, *strangers], default=0) + 1):
        picture = found.images[old]
        new[old] = spare if by_name or picture.name or old in images else old
        images[new[old]] = replace(picture, name=picture.name or str(old)) if by_name else picture
    if folder:
        images = _with_files(images, folder, add=by_name and not truth.complete)
        if lost := [old for old in strangers if by_name and not images[new[old]].path]:
            raise ValueError(
                f"{_on_image(found, lost[0])}, which is neither in {truth.source} nor in {folder}. "
                "Are these two different splits?"
            )
    if by_name:
        _note_unlabelled(truth, found, unlabelled)
        in_order = sorted(images, key=lambda old: without_suffix(images[old].name) + ".")
        place = {old: number for number, old in enumerate(in_order)}
        truth = replace(truth, image_ids=recoded(truth.image_ids, place))
        images = {number: images[old] for old, number in place.items()}
        new = {old: place[number] for old, number in new.items()}
    found = replace(found, image_ids=recoded(found.image_ids, new), images=images)
    return replace(truth, images=images), found


def _described_by_both(truth: RawTable, found: RawTable, new: dict[int, int]) -> Pictures:
    """The ground truth's images, with what only the detections say about them."""
    images, conflicts = dict(truth.images), []
    for old, number in new.items():
        ours, theirs = images[number], found.images[old]
        if ours.size and theirs.size and tuple(ours.size) != tuple(theirs.size):
            conflicts.append((ours.name or number, *ours.size, *theirs.size))
        if theirs.size or theirs.group or (theirs.name and not ours.name):
            images[number] = replace(
                ours,
                name=ours.name or theirs.name,
                size=ours.size or theirs.size,
                group=ours.group or theirs.group,
            )
    if conflicts:
        example = "{!r} is {:g} x {:g} in the first, and {:g} x {:g}".format(*conflicts[0])
        warnings.warn(
            f"{truth.source} and {found.source} disagree on the size of {len(conflicts)} of the "
            f"images: {example} in the second. The boxes are not scaled. Were the images resized?",
            stacklevel=2,
        )
    return images


def _note_unlabelled(truth: RawTable, found: RawTable, unlabelled: list[int]) -> None:
    """Warn if many images have detections and no label file.

    An image may have no label file because it is empty, or because nobody has labelled it.
    """
    images = distinct(found.image_ids[np.isin(found.image_ids, unlabelled)]) if unlabelled else []
    if len(images) > USUALLY_EMPTY * len(found.images):
        warnings.warn(
            f"There is no {'row' if truth.kind == 'rows' else 'label file'} in {truth.source} for "
            f"{len(images)} of the images with detections, such as "
            f"{found.images[images[0]].name or images[0]!r}. Their detections count as false "
            "positives. If these images are not labelled yet, remove their detections.",
            stacklevel=2,
        )


def _check_strangers(
    truth: RawTable, found: RawTable, strangers: list[int], shared: int, folder: Path | None
) -> None:
    """Refuse detections on images that the ground truth lacks, unless those may be empty.

    COCO lists every image, but labelling tools write no file for an image without objects.
    """
    opening = f"{_on_image(found, strangers[0])}, which is not in {truth.source}"
    if truth.complete or not (shared or folder):
        number, picture = next(iter(truth.images.items()))
        example = (
            number
            if truth.kind in WITH_IDS and found.kind == "results" and not found.file_names
            else picture.name
        )
        raise ValueError(
            f"{opening}{'' if shared else ': they have no image in common'}. It has images like "
            f"{example or number!r}; are these two different splits, or renamed files?"
        )
    if truth.kind not in WITH_IDS and not folder and len(strangers) > max(shared, 10):
        raise ValueError(
            f"{opening}, and neither are most others. If these are images without objects, and "
            "not another split, confirm it by giving their folder with --images."
        )


def _on_image(found: RawTable, image: int) -> str:
    row = int(np.argmax(found.image_ids == image))
    return f"{found.place(row)} is on image {found.images[image].name or image!r}"


def _counterparts(truth: RawTable, found: RawTable) -> dict[int, int]:
    """For each image of the detections that the ground truth has too, its id there."""
    ours, theirs = _names(truth.images), _names(found.images)
    if ours and theirs and ours.items() >= theirs.items():
        return {old: old for old in theirs}
    if ours and theirs and found.kind != "results":
        return paired(ours, theirs, truth.source, found.source)
    named = bool(ours) and found.file_names  # then a file name counts for more than an id
    by_id = {}
    if truth.kind in WITH_IDS:
        ids = truth.written_ids or {str(old): old for old in truth.images}
        labels = {old: label for label, old in found.written_ids.items()}
        spelt = {old: labels.get(old) or theirs.get(old) or str(old) for old in found.images}
        by_id = {old: ids[label] for old, label in spelt.items() if label in ids}
        if len(by_id) == len(found.images) and not (
            named and any(stem(ours[new]) != stem(theirs[old]) for old, new in by_id.items())
        ):
            return by_id if named else _by_id_or_stem(truth, found, by_id, spelt)
    if named:
        return paired(ours, theirs, truth.source, found.source)
    ours = {old: as_id(ours.get(old, str(old))) for old in truth.images}
    theirs = {old: as_id(theirs.get(old, str(old))) for old in found.images}
    return max(by_id, paired(ours, theirs, truth.source, found.source), key=len)


def _by_id_or_stem(
    truth: RawTable, found: RawTable, by_id: dict[int, int], spelt: dict[int, str]
) -> dict[int, int]:
    """Pair the images by id or by file name, whichever puts far more detections on objects.

    Id 1 may also mean 0001.jpg, as older Ultralytics writes it.
    """
    some = {
        old: stem(truth.images[by_id[old]].name) for old in list(by_id)[:: len(by_id) // 50 + 1]
    }
    if not any(name.isdecimal() and name != spelt[old] for old, name in some.items()):
        return by_id
    stems = {stem(picture.name): number for number, picture in truth.images.items()}
    if len(stems) < len(truth.images) or not stems.keys() >= set(spelt.values()):
        return by_id
    by_stem = {old: stems[label] for old, label in spelt.items()}
    rows = np.flatnonzero(np.isin(found.image_ids, [n for n in by_id if by_id[n] != by_stem[n]]))
    rows = rows[np.argsort(-np.asarray(found.scores, float)[rows])[:200]]
    objects = corners(truth.numbers, truth.box_format)
    boxes = corners(found.numbers[rows], found.box_format)

    def on_objects(pairing: dict[int, int]) -> int:
        return sum(
            bool((iou(box, objects[truth.image_ids == pairing[image]]) >= 0.5).any())
            for box, image in zip(boxes, found.image_ids[rows].tolist(), strict=True)
        )

    return by_stem if on_objects(by_stem) >= max(2, 3 * on_objects(by_id)) else by_id


def _names(images: Pictures) -> dict[int, str]:
    """The images' names, if they all have one."""
    names = {number: picture.name for number, picture in images.items()}
    return names if all(names.values()) else {}


def _with_files(images: Pictures, folder: Path, add: bool) -> Pictures:
    """The images with their paths and sizes, and with `add` also those that only the folder has."""
    files = dict(enumerate(files_under(folder, IMAGE_SUFFIXES)))
    names = {old: picture.name or str(old) for old, picture in images.items()}
    owner = paired(names, files, "the ground truth", str(folder))
    if len(owner) < len(names):
        as_ids = ({old: as_id(name) for old, name in side.items()} for side in (names, files))
        owner = paired(next(as_ids), next(as_ids), "the ground truth", str(folder)) | owner
    if images and not owner:
        raise ValueError(
            f"{folder} has none of the images, such as {next(iter(names.values()))!r}. "
            "Give their folder with --images."
        )
    images, spare = dict(images), max(images, default=0) + 1
    for place, name in files.items():
        if place in owner or add:
            number, path = owner.get(place, spare + place), folder / name
            known = images.get(number, ImageInfo(name))
            images[number] = replace(
                known, name=known.name or name, size=known.size or size_of(path), path=path
            )
    return images


def size_of(path: Path) -> tuple[float, float]:
    """The size as the image is shown, and so labelled: a phone stores many photos on their side."""
    from PIL import Image

    try:
        with Image.open(path) as image:
            turned = "exif" in image.info and image.getexif().get(EXIF_ORIENTATION) in QUARTER_TURNS
            return (image.height, image.width) if turned else image.size
    except (OSError, Image.DecompressionBombError) as error:
        raise ValueError(f"{path} cannot be opened as an image ({error}). Replace it.") from None
