"""Class lists: data.yaml, classes.txt, obj.names and their like."""

from pathlib import Path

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


def _yaml_names(path: Path) -> dict[int, str]:
    import yaml

    try:  # BaseLoader builds only strings, so that a class called "no" does not become False
        content = yaml.load(read_text(path), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    names = content.get("names") if isinstance(content, dict) else None
    if isinstance(names, list):
        names = {str(number): name for number, name in enumerate(names)}
    if not isinstance(names, dict) or not all(
        key.isdecimal() and isinstance(name, str) for key, name in names.items()
    ):
        raise ValueError(
            f"{path} needs `names:` with a list, or with lines such as `0: person`. "
            "Give another class list with --names."
        )
    return {int(key): name for key, name in names.items()}


def lists_near(folder: Path) -> list[Path]:
    """The nearest class lists: in the folder, beside it, or at the root of its `labels` tree."""
    folder = folder.absolute()
    in_a_tree = "labels" in folder.parts[-2:]  # labels/val, or valid/labels
    for parent in (folder, *folder.parents[: 1 + in_a_tree]):
        named = [parent / name for name in LIST_NAMES if (parent / name).is_file()]
        named += [*parent.glob("[!.]*.names"), *parent.glob("_darknet.labels")]
        for path in parent.glob("[!.]*.y*ml"):
            if any(line.startswith(b"names:") for line in _lines(path)):
                named.append(path)
        if named:
            return sorted(named)
    return []


def has_keypoints(folder: Path) -> bool:
    """Whether the data.yaml of these labels is that of a pose model."""
    return any(line.startswith(b"kpt_shape:") for p in lists_near(folder) for line in _lines(p))


def _lines(path: Path) -> list[bytes]:
    return read_bytes(path).removeprefix(b"\xef\xbb\xbf").splitlines()
