"""Ground truth that is given as one split: by a data.yaml, or by a list of its images."""

import os
import warnings
from dataclasses import replace
from pathlib import Path

from nmslab.definitions.table import ImageInfo
from nmslab.formats.files import IMAGE_SUFFIXES, files_under, read_text
from nmslab.formats.image_names import stem, without_suffix
from nmslab.formats.images import size_of
from nmslab.formats.keys import note_unused
from nmslab.formats.names import read_names, read_yaml
from nmslab.formats.raw import RawTable
from nmslab.formats.text import read_labels
from nmslab.formats.voc import read_voc

USED = ("train", "val", "validation", "test", "names", "nc", "kpt_shape")


def listed_images(path: Path) -> list[str]:
    """The lines of a list of images, each once."""
    lines = (line.strip().replace("\\", "/") for line in read_text(path).splitlines())
    return list(dict.fromkeys(filter(None, lines)))


def read_split_list(path: Path, box_format: str | None, settings: list[Path]) -> RawTable:
    """VOC's ImageSets/Main/test.txt, or YOLO's list of the images' paths."""
    sets = [up for up in Path(os.path.abspath(path)).parents[:2] if up.name == "ImageSets"]
    if not sets:
        return _labels_of(_paths_in(path), path, box_format, settings)
    folder = sets[0].with_name("Annotations")
    files = [f"{without_suffix(name)}.xml" for name in listed_images(path)]
    if missing := [name for name in files if not (folder / name).is_file()]:
        raise ValueError(
            f"{path} lists {missing[0][:-4]!r}, which has no file in {folder}. "
            "Give a list with one image on each line, such as test.txt."
        )
    if not files:
        raise ValueError(f"{path} lists no images. Give another split.")
    return replace(read_voc(path, folder, files, scored=False), complete=True)


def read_data_yaml(path: Path, found: RawTable) -> RawTable:
    """The split that has the detections' images, or else `val`."""
    content = read_yaml(path)
    note_unused(str(path), content.items(), USED)
    entries = {key: content.get(key) for key in ("val", "test", "train")}
    entries["val"] = entries["val"] or content.get("validation")
    home = str(content.get("path", "")).replace("\\", "/")
    roots = [up / home for up in (path.parent, Path())] + [path.parent]
    wanted = {stem(p.name or str(key)) for key, p in found.images.items()}
    splits: dict[str, list[Path]] = {}
    fitting: list[str] = []
    for key, entry in entries.items():
        if entry and not (key == "train" and fitting):
            parts = [_images_at(str(p), roots) for p in (entry if type(entry) is list else [entry])]
            splits[key] = sorted({image for part in parts for image in part} if all(parts) else [])
            if splits[key] and wanted <= {stem(image.name) for image in splits[key]}:
                fitting.append(key)
    if wanted and len(fitting) > 1 and splits["val"] != splits["test"]:
        raise ValueError(
            f"In {path}, both val and test have images with the detections' names. "
            "Give the labels of the one that you mean, such as labels/val."
        )
    key = fitting[0] if fitting else "val"
    if not splits.get(key):
        problem = f"has no images at {entries[key]!r}" if entries[key] else "has no `val:`"
        raise ValueError(f"{path} {problem}. Correct it, or give labels such as labels/val.")
    if key != "val":
        warnings.warn(f"The detections are on the {key} split of {path}.", stacklevel=2)
    raw = _labels_of(splits[key], path, None, [path])
    if "names" not in content:
        return raw
    names = read_names(path)
    unlisted = (raw.classes[:, None] != list(names)).all(axis=1)
    raw.refuse(unlisted, f"has a class that {path} does not list. Are the numbers off by one?")
    return replace(raw, class_names=names)


def _images_at(entry: str, roots: list[Path]) -> list[Path]:
    """The images in a folder or a list. Roboflow writes ../valid for a folder beside its file."""
    entry = entry.replace("\\", "/")
    for place in (root / name for root in roots for name in (entry, entry.removeprefix("../"))):
        if place.is_file():
            return _paths_in(place)
        if names := files_under(place, IMAGE_SUFFIXES):
            return [place / name for name in names]
        if names := files_under(_label_folder(place), (".txt",)):  # the images are elsewhere
            return [place / f"{name[:-4]}.jpg" for name in names if name != "classes.txt"]
    return []


def _paths_in(path: Path) -> list[Path]:
    """The images on a list.

    A list's paths often begin on another machine, so their ends are looked for beside it.
    """
    images, homes = [Path(line) for line in listed_images(path)], {}
    if not images:
        raise ValueError(f"{path} lists no images. Give another split.")
    if odd := [image for image in images if image.suffix.lower() not in IMAGE_SUFFIXES]:
        raise ValueError(
            f"{path} has the line {str(odd[0])!r:.80}, which is not the path of an image. "
            "If it is a label file, give its whole folder."
        )
    for folder in {image.parent for image in images}:
        ends = [path.parent.joinpath(*folder.parts[at:]) for at in range(len(folder.parts) or 1)]
        real = [end for end in (*ends, folder) if end.is_dir() or _label_folder(end).is_dir()]
        if not real:
            raise ValueError(f"{path} lists images in {folder}, which does not exist. Correct it.")
        homes[folder] = real[0]
    return [homes[image.parent] / image.name for image in images]


def _label_folder(images: Path) -> Path:
    """The same path with `labels` for its last `images`, or else the images' own folder."""
    parts = list(Path(os.path.abspath(images)).parts)
    for at in reversed(range(len(parts))):
        if parts[at] in ("images", "JPEGImages"):
            labels = Path(*parts[:at], "labels", *parts[at + 1 :])
            return labels if labels.is_dir() else Path(*parts)
    return Path(*parts)


def _labels_of(
    images: list[Path], source: Path, box_format: str | None, settings: list[Path]
) -> RawTable:
    """The ground truth of these images. An image without a label file has no objects."""
    folders = {folder: _label_folder(folder) for folder in {image.parent for image in images}}
    image_of = {folders[image.parent] / f"{image.stem}.txt": image for image in images}
    present = sorted(label for label in image_of if label.is_file())
    if not present:
        raise ValueError(f"No image of {source} has a label file. Give the labels' folder.")
    root = Path(os.path.commonpath(list(folders.values())))
    name = {label: label.relative_to(root).as_posix() for label in image_of}
    raw = read_labels(root, [name[label] for label in present], False, box_format, settings)
    pictures = {}
    for number, label in enumerate([*present, *sorted(image_of.keys() - set(present))]):
        file = image_of[label] if image_of[label].is_file() else None
        pictures[number] = ImageInfo(name[label][:-4], size_of(file) if file else None, file)
    unlabelled = range(len(present), len(pictures))
    return replace(raw, source=str(source), images=pictures, complete=True, unlabelled=unlabelled)
