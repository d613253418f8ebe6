"""Class lists: data.yaml, classes.txt, obj.names and their like."""

import re
import unicodedata
import warnings
from pathlib import Path
from typing import Any

from nmslab.formats.files import read_bytes, read_text

LIST_NAMES = ("classes.txt", "predefined_classes.txt", "labels.txt", "_classes.txt")
YAML_SUFFIXES = (".yaml", ".yml")


def read_names(path: Path) -> dict[int, str]:
    """The name of each class number. A list counts from 0; a YAML mapping gives its numbers."""
    if path.suffix.lower() in YAML_SUFFIXES:
        names = _yaml_names(path)
    elif path.suffix.lower() == ".json":
        from nmslab.formats.coco import category_names

        names = dict(enumerate(category_names(path)))
    else:
        lines = [line.strip() for line in read_text(path).strip().splitlines()]
        if "" in lines:
            raise ValueError(
                f"{path}, line {lines.index('') + 1} is blank, so the numbers of the classes "
                "after it are unclear. Remove the line, or put a name on it."
            )
        names = dict(enumerate(lines))
    if not names:
        raise ValueError(f"{path} lists no class names. Give another list with --names.")
    return names


def read_yaml(path: Path) -> dict[str, Any]:
    """The keys of a YAML file, with strings for all its numbers."""
    import yaml

    try:  # BaseLoader builds only strings, so that a class called "no" does not become False
        content = yaml.load(read_text(path), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    return content if isinstance(content, dict) else {}


def _yaml_names(path: Path) -> dict[int, str]:
    content = read_yaml(path)
    names = content.get("names")
    if isinstance(names, list):
        names = {str(number): name for number, name in enumerate(names)}
    if not isinstance(names, dict) or not all(
        key.isdecimal() and isinstance(name, str) for key, name in names.items()
    ):
        raise ValueError(
            f"{path} needs `names:` with a list, or with lines such as `0: person`. "
            "Give another class list with --names."
        )
    if (stated := content.get("nc")) and stated != str(len(names)):
        warnings.warn(
            f"{path} has `nc: {stated}`, but {len(names)} names. The names are used. "
            "If one is missing, the classes after it get the wrong names.",
            stacklevel=2,
        )
    return {int(key): name for key, name in names.items()}


def loosely(name: str) -> str:
    """A class name without case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFC", name)).casefold()


def lists_near(folder: Path) -> list[Path]:
    """The nearest class lists: in the folder, beside it, or at the root of its `labels` tree."""
    for parent in folders_near(folder):
        named = [parent / name for name in LIST_NAMES if (parent / name).is_file()]
        named += [*parent.glob("[!.]*.names"), *parent.glob("_darknet.labels")]
        for path in parent.glob("[!.]*.y*ml"):
            if any(line.startswith(b"names:") for line in _lines(path)):
                named.append(path)
        if named:
            return sorted(named)
    return []


def folders_near(folder: Path) -> list[Path]:
    """A folder of labels, and those above it up to the root of its data set."""
    folder = folder.absolute()
    in_a_tree = "labels" in folder.parts[-2:]  # labels/val, or valid/labels
    levels = 2 if in_a_tree else 1
    return [folder, *folder.parents[:levels]]


def keypoint_count(*paths: Path) -> int:
    """How many keypoints follow a box, by the first `kpt_shape` in or near these paths."""
    for path in paths:
        near = [file for up in folders_near(path) for file in sorted(up.glob("[!.]*.y*ml"))]
        for file in [path] if path.suffix.lower() in YAML_SUFFIXES else near:
            lines = b"\n".join(line.partition(b"#")[0] for line in _lines(file))
            if shape := re.search(rb"^\W*kpt_shape\W+(\d+)", lines, re.M):
                return int(shape[1])
    return 0


def _lines(path: Path) -> list[bytes]:
    return read_bytes(path).removeprefix(b"\xef\xbb\xbf").splitlines()
