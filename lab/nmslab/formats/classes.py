"""Put both sides on one list of classes."""

import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from nmslab.formats.coco_ids import coco_numbering
from nmslab.formats.names import lists_near, loosely, read_names
from nmslab.formats.raw import RawTable, distinct, recoded

Names = dict[int, str]
FOLDERS = ("yolo", "text")


def join_classes(truth: RawTable, found: RawTable, names: Path | None) -> tuple[RawTable, RawTable]:
    """Give both sides the same classes: by name if both have names, and otherwise by number."""
    given = read_names(names) if names else {}
    truth = replace(truth, class_names=truth.class_names or truth.stated_names)
    truth = _with_truths_list(truth, found, given)
    found = _with_stated_names(truth, found)
    found = _with_detections_list(truth, found, given, str(names or "its class list"))
    return _one_spelling(*_joined(truth, found), given)


def _joined(truth: RawTable, found: RawTable) -> tuple[RawTable, RawTable]:
    if not len(truth.classes) and not truth.class_names:
        return replace(truth, class_names=found.class_names), found
    if truth.class_names and found.class_names:
        return _by_name(truth, found)
    if len(found.classes):
        truth, found = _by_number(truth, found)
    shared = truth.class_names or (found.class_names if len(found.classes) else {})
    return replace(truth, class_names=shared), replace(found, class_names=shared)


def spellings(names: Names) -> list[list[int]]:
    """The groups of classes whose names are one word in several spellings."""
    groups: dict[str, list[int]] = {}
    for number, name in names.items():
        if _is_word(name):
            groups.setdefault(loosely(name), []).append(number)
    return [group for group in groups.values() if len({names[n] for n in group}) > 1]


def _is_word(name: str) -> bool:
    """Whether a name has several letters. "a" and "A" are two classes in text, and in chess."""
    return sum(map(str.isalpha, name)) > 1


def _one_spelling(truth: RawTable, found: RawTable, given: Names) -> tuple[RawTable, RawTable]:
    """Spellings are one class, unless both sides use several, or `given` lists several."""
    names = truth.class_names
    new: dict[int, int] = {}
    for group in spellings(names):
        ours, theirs = ([n for n in group if n in raw.classes] for raw in (truth, found))
        listed = {names[number] for number in group} & {*given.values()}
        if len({*ours, *theirs}) > 1 and min(len(ours), len(theirs)) == 1 and len(listed) < 2:
            usual = max(ours, key=lambda number: np.count_nonzero(truth.classes == number))
            new |= {number: usual for number in group if number != usual}
            warnings.warn(
                f"{[names[number] for number in group]} count as one class, {names[usual]!r}. "
                "To keep them apart, give a list that has them all with --names.",
                stacklevel=2,
            )
    if not new:
        return truth, found
    kept = {number: name for number, name in names.items() if number not in new}

    def merged(raw: RawTable) -> RawTable:
        codes = {number: new.get(number, number) for number in distinct(raw.classes)}
        return replace(raw, classes=recoded(raw.classes, codes), class_names=kept)

    return merged(truth), merged(found)


def _with_truths_list(truth: RawTable, found: RawTable, given: Names) -> RawTable:
    """`given` is for the detections' numbers, and for ground truth that has no list of its own."""
    for_found = bool(given) and not found.class_names
    if not truth.class_names:
        own = {} if given and not for_found else _list_near(truth, bool(found.class_names))
        used = set(distinct(truth.classes))
        if given and not own.keys() >= used:
            in_order = dict(enumerate(name for _, name in sorted(given.items())))
            own = given if given.keys() >= used else in_order
        truth = _named(truth, own or given, "its class list")
    return truth


def _with_stated_names(truth: RawTable, found: RawTable) -> RawTable:
    """A result's category_name is used if the ground truth has that name under another id."""
    stated, real = found.stated_names, truth.class_names
    if found.class_names or not stated:
        return found
    differing = [n for n, name in stated.items() if loosely(name) != loosely(real.get(n, ""))]
    by_name = not {*map(loosely, real.values())}.isdisjoint(loosely(stated[n]) for n in differing)
    if contradicted := [n for n in differing if n in real and stated[n] != str(n)]:
        number = contradicted[0]
        warnings.warn(
            f"Class {number} is {stated[number]!r} in {found.source}, but {real[number]!r} in "
            f"{truth.source}. The classes are joined by {'name' if by_name else 'number'}.",
            stacklevel=2,
        )
    return _named(found, stated, "its category_name") if by_name else found


def _with_detections_list(truth: RawTable, found: RawTable, given: Names, origin: str) -> RawTable:
    if not found.class_names:
        own = given or _list_near(found, needed=truth.kind not in FOLDERS)
        if coco := coco_numbering(own or truth.class_names, truth, found):
            own = coco
        elif found.kind == "results" and (own or truth.kind == "yolo"):
            own = _counted_from_one(own or truth.class_names, found) or own
        found = _named(found, own, origin)
    return found


def _list_near(raw: RawTable, needed: bool) -> Names:
    paths = lists_near(raw.folder) if raw.folder and raw.kind in FOLDERS else []
    if not paths and raw.complete and raw.kind in FOLDERS:  # beside the list of images
        paths = lists_near(Path(raw.source))
    lists = [read_names(path) for path in paths]
    differing = [path for path, names in zip(paths, lists, strict=True) if names != lists[0]]
    if differing and needed:
        raise ValueError(
            f"{paths[0]} and {differing[0]} list different classes. "
            f"Say with --names which of them {raw.source} uses."
        )
    return lists[0] if lists and not differing else {}


def _counted_from_one(names: Names, found: RawTable) -> Names:
    """Ultralytics' predictions.json counts from 1. Only its use of the last number proves that."""
    used = distinct(found.classes)
    proven = used and 0 in names and used[0] > 0 and used[-1] == max(names) + 1
    return {number + 1: name for number, name in names.items()} if proven else {}


def _named(raw: RawTable, names: Names, origin: str) -> RawTable:
    if names:
        _check_listed(raw, names, origin)
    return replace(raw, class_names=names)


def _check_listed(raw: RawTable, names: Names, origin: str) -> None:
    if unlisted := [number for number in distinct(raw.classes) if number not in names]:
        row = int(np.argmax(raw.classes == unlisted[0]))
        raise ValueError(
            f"{raw.place(row)} has class {unlisted[0]}, but {origin} runs from {min(names)} to "
            f"{max(names)} without it. If the numbers are off by one or follow another list, give "
            "that list with --names. To score without classes, give --one-class."
        )


def _by_number(truth: RawTable, found: RawTable) -> tuple[RawTable, RawTable]:
    for named, other in ((truth, found), (found, truth)):
        # YOLO's numbers are places in a list, which COCO's ids need not be.
        places = sorted(named.class_names) == list(range(len(named.class_names)))
        if not named.numbered and all(name.isdecimal() for name in named.class_names.values()):
            as_numbers = {number: str(number) for number in distinct(other.classes)}
            other = replace(other, class_names=as_numbers)
            return _by_name(named, other) if named is truth else _by_name(other, named)
        if not named.numbered or (other.kind == "yolo" and not places):
            raise ValueError(
                f"{other.source} gives classes as numbers, and {named.source} does not say which "
                "names they stand for. Give their list with --names, or give --one-class."
            )
    if 0 not in truth.class_names and 1 in truth.class_names and found.classes.min() == 0:
        zero = {**dict.fromkeys(distinct(found.classes)[1:], ""), **truth.class_names}
        _check_listed(found, zero, f"the class list of {truth.source}")
    return truth, found


def _by_name(truth: RawTable, found: RawTable) -> tuple[RawTable, RawTable]:
    """Join the classes by their names.

    Case, spaces, hyphens and underscores do not count, unless they tell two classes apart.
    """
    if found.class_names.items() <= truth.class_names.items():
        return truth, replace(found, class_names=truth.class_names)
    _check_listed(found, found.class_names, "its class list")
    names, used = dict(truth.class_names), set(distinct(truth.classes))
    # Roboflow lists an unused parent category, often under the name of a real one.
    exact = {names[number]: number for number in sorted(names, key=used.__contains__)}
    repeats = Counter(names[number] for number in used if number in names)
    loose = Counter(map(loosely, exact)) + Counter(map(loosely, {*found.class_names.values()}))
    similar = {loosely(name): number for name, number in exact.items()}
    new = {}
    for number, name in found.class_names.items():
        if repeats[name] > 1:
            raise ValueError(
                f"{truth.source} has {repeats[name]} classes called {name!r}, so those of "
                f"{found.source} cannot be matched by name. Rename one of them."
            )
        if (
            name not in exact
            and loosely(name) in similar
            and (loose[loosely(name)] == 2 or _is_word(name))
        ):
            exact[name] = similar[loosely(name)]
        if name not in exact:
            exact[name] = max([*names, *used]) + 1
            names[exact[name]] = name
        new[number] = exact[name]
    if truth.class_names.keys().isdisjoint(new.values()) and len(found.class_names) > 1:
        raise ValueError(
            f"{truth.source} and {found.source} have no class name in common: one has "
            f"{next(iter(exact))!r}, the other {name!r}. Rename them, or give --names."
        )
    unknown = [
        found.class_names[n] for n in distinct(found.classes) if new[n] not in truth.class_names
    ]
    unnamed = [names.get(number, number) for number in sorted(used - set(new.values()))]
    if unknown and unnamed:
        warnings.warn(
            f"Only {found.source} has the classes {unknown!s:.200}, and only {truth.source} has "
            f"{unnamed!s:.200}, which get AP 0. If some are the same, give them the same name.",
            stacklevel=2,
        )
    found = replace(found, classes=recoded(found.classes, new), class_names=names)
    return replace(truth, class_names=names), found
