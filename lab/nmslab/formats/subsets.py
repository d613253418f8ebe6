"""Leave out the ground truth of images that the detector was evidently not run on."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from nmslab.formats.image_names import stem
from nmslab.formats.names import folders_near
from nmslab.formats.raw import RawTable, distinct
from nmslab.formats.splits import listed_images

SPLIT_LISTS = ("train.txt", "val.txt", "valid.txt", "test.txt", "trainval.txt")
CHANCE = 0.25  # a list says nothing if a run on all images would fit it more often than this


def on_one_split(
    truth: RawTable, found: RawTable, folder: Path | None
) -> tuple[RawTable, RawTable]:
    """Only the images in `folder`, or on a split's list, if every detection is on one of them."""
    in_folder = {n for n, p in truth.images.items() if p.path and folder in p.path.parents}
    splits = {folder: in_folder} if folder and len(in_folder) < len(truth.images) else {}
    if not splits and (truth.complete or not truth.folder):
        return truth, found
    seen = set(distinct(found.image_ids))
    if seen and not (splits and seen <= in_folder):
        splits = {
            path: split
            for path, split in _splits_near(truth).items()
            if seen <= split and (len(split) / len(truth.images)) ** len(seen) <= CHANCE
        }
    if not seen or not splits:
        return truth, found
    origin, kept = min(splits.items(), key=lambda split: len(split[1]))
    if rivals := [path for path, split in splits.items() if not kept <= split]:
        raise ValueError(
            f"The detections fit both {origin} and {rivals[0]}. "
            "Give the list that you mean as the ground truth."
        )
    if len(kept) == len(truth.images):
        return truth, found
    warnings.warn(
        f"Only the {len(kept)} images in {origin} are evaluated, since every detection is on "
        f"one of them. The other {len(truth.images) - len(kept)} are left out.",
        stacklevel=2,
    )
    images = {number: picture for number, picture in truth.images.items() if number in kept}
    truth = truth.only(np.isin(truth.image_ids, list(kept)))
    return replace(truth, images=images), replace(found, images=images)


def _splits_near(truth: RawTable) -> dict[Path, set[int]]:
    """The images on each list of a VOC or Darknet tree."""
    if truth.complete or not truth.folder:
        return {}
    paths = []
    for up in folders_near(truth.folder):
        paths += [up / name for name in SPLIT_LISTS if (up / name).is_file()]
        sets = sorted(up.glob("ImageSets/Main/[!.]*.txt"))
        # car_test.txt is no split: it says which images of test.txt have a car.
        splits = {path.stem for path in sets}
        paths += [
            path
            for path in sets
            if "_" not in path.stem or path.stem.rpartition("_")[2] not in splits
        ]
    stems = {number: stem(p.name) for number, p in truth.images.items()} if paths else {}
    listed = {path: set(map(stem, listed_images(path))) for path in paths}
    return {path: {n for n in stems if stems[n] in names} for path, names in listed.items()}
