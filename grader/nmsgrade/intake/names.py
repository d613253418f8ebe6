"""Find a person by a name, a login or an address, however it is typed."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from nmsgrade.intake.grade_file import normalised

Owner = TypeVar("Owner")


class Names(Generic[Owner]):
    """Each owner comes with all that they are called."""

    def __init__(self, owners: Iterable[tuple[Owner, Sequence[str]]]) -> None:
        self._exact: dict[str, list[Owner]] = {}
        self._loose: dict[str, list[Owner]] = {}
        for owner, names in owners:
            exact = {_words(form) for name in names for form in (name, name.partition("@")[0])}
            turned = {last + first for first, _, last in (n.rpartition(" ") for n in exact)}
            turned |= {_letters(name) for name in names}
            for index, keys in (self._exact, exact), (self._loose, map(_letters, exact | turned)):
                for key in set(keys) - {""}:
                    index.setdefault(key, []).append(owner)

    def fitting(self, name: str) -> list[Owner]:
        """Those with these very words, or else with these letters and the surname at either end."""
        return self._exact.get(_words(name)) or self._loose.get(_letters(name), [])


def _words(name: str) -> str:
    """`Byron, Ada` and `Ada_Byron` are `ada byron`."""
    last, _, first = name.replace("_", " ").partition(", ")
    return normalised(f"{first} {last}")


def _letters(name: str) -> str:
    return "".join(c for c in normalised(name) if unicodedata.category(c)[0] not in "PSZ")
