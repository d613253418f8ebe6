"""The one place that decides whether two names mean the same image."""

import unicodedata
from collections import Counter

from nmslab.formats.files import IMAGE_SUFFIXES


def without_suffix(name: str) -> str:
    """An image's name without its file type. Other dots, as in Roboflow's names, stay."""
    name = name.replace("\\", "/")
    return name.rpartition(".")[0] if name.lower().endswith(IMAGE_SUFFIXES) else name


def comparable(name: str) -> str:
    """The name without its file type, and with accents stored in one way. macOS has another."""
    return without_suffix(unicodedata.normalize("NFC", name))


def stem(name: str) -> str:
    """An image's name in lower case, without its folders, file type or leading zeros."""
    return as_id(comparable(name).rpartition("/")[2]).casefold()


def as_id(name: str) -> str:
    """The name as Ultralytics writes it for an id: 000042.jpg becomes 42."""
    folders, slash, last = without_suffix(name).rpartition("/")
    return f"{folders}{slash}{int(last)}" if last.isdecimal() else name


def paired(ours: dict[int, str], theirs: dict[int, str], *sources: str) -> dict[int, int]:
    """For each id of `theirs`, the id of `ours` that has the same name, if there is one.

    Folders and capitals count only where they are needed to tell two images apart.
    """
    sides = [
        {old: comparable(name).split("/") for old, name in side}
        for side in (ours.items(), theirs.items())
    ]
    files = [{parts[-1] for parts in side.values()} for side in sides]
    if not files[0] >= files[1] and all(len({*map(str.casefold, f)}) == len(f) for f in files):
        sides = [{old: [*map(str.casefold, parts)] for old, parts in s.items()} for s in sides]
    deepest = [max(map(len, side.values()), default=1) for side in sides]
    for depth in range(1, min(deepest) + 1):
        keys = [{"/".join(parts[-depth:]): old for old, parts in side.items()} for side in sides]
        if all(len(key) == len(side) for key, side in zip(keys, sides, strict=True)):
            return {old: keys[0][key] for key, old in keys[1].items() if key in keys[0]}
    at = 1 if len(keys[0]) == len(ours) else 0  # the side that has a name twice
    name, count = Counter("/".join(p[-depth:]) for p in sides[at].values()).most_common(1)[0]
    raise ValueError(
        f"{sources[at]} has {count} images called {name!r}, and {sources[1 - at]} does not say "
        "which is meant. Give the folder of one split, or rename the files."
    )
