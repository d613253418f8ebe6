"""The one place that knows the ways to write a name, and finds a person by any of them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from nmslab.scenes.personal import identity

Owner = TypeVar("Owner")

MOST_TYPED = 200  # characters of a value that are compared with a name
PLAIN = str.maketrans("øłđðħæœə", "olddhaoe")  # letters that Unicode does not take apart


class Names(Generic[Owner]):
    """Finds the owners of a name. Each owner is given with all of their names."""

    def __init__(self, owners: Iterable[tuple[Owner, Sequence[str]]]) -> None:
        self._exact: dict[str, list[Owner]] = {}
        self._loose: dict[str, list[Owner]] = {}
        for owner, names in owners:
            exact = {_in_order(form) for name in names for form in (name, name.partition("@")[0])}
            turned = {last + first for first, _, last in (n.rpartition(" ") for n in exact)}
            turned |= {letters(name) for name in names}
            for index, keys in (self._exact, exact), (self._loose, map(letters, exact | turned)):
                for key in set(keys) - {""}:
                    index.setdefault(key, []).append(owner)

    def fitting(self, name: str) -> list[Owner]:
        """The owners whose name has these words.

        If there are none, those whose name has these letters, with the surname at either end.
        """
        return self._exact.get(_in_order(name)) or self._loose.get(letters(name), [])


def may_be_one(name: str, other: str) -> bool:
    """Whether a Moodle folder's `name` fits `other`, the name in the row with the same id.
    A group's folder has the group's id, which may be some participant's too."""
    if is_anonymous(name) or letters(name) == letters(other).rstrip("0123456789"):
        return True
    known = set().union(*map(_spellings, _words(other)))
    if other.isprintable() and "?" not in other:  # a wrong code page has not lost any letters
        known.discard("")
    return all(_spellings(word) & known for word in _words(name) if letters(word))


def pick_alike(value: str, other: str) -> bool:
    """Whether two values of `student` pick the same numbers."""
    return bool(value and other) and identity(value) == identity(other)


def fits(value: str, names: Iterable[str]) -> bool:
    """Whether what a student typed may be one of these names, logins or numbers.
    Order and accents are free, and words may be added, left out or cut short."""
    words, code = _words_and_code(value)
    return any(
        _is_one_code(code, its_code)
        or _joined(words) & _joined(its_words)
        or len(set(words) & set(its_words)) > 1
        or _are_among(words, its_words)
        or (len(its_words) > 1 and _are_among(its_words, words))
        for its_words, its_code in map(_words_and_code, names)
    )


def is_comparable(value: str, names: Iterable[str]) -> bool:
    """Whether any is of the value's kind: a full name in its script, or a number of its length."""
    words, code = _words_and_code(value)
    for name in names:
        its_words, its_code = _words_and_code(name)
        if is_anonymous(name) or "?" in name or not name.isprintable():
            continue
        if code and (len(code), code.isdigit()) == (len(its_code), its_code.isdigit()):
            return True
        scripts = _scripts(its_words)
        is_full = (its_words[1:] and " " in name) or scripts & {"CJK", "HANGUL"}  # not a login
        is_a_name = words[1:] or scripts & {"CJK", "HANGUL"}  # one word may be a login or a code
        is_plain = "@" not in value + name and not its_code  # no address, and no "Participant 12"
        if is_full and is_a_name and is_plain and scripts == _scripts(words):
            return True
    return False


def differ(value: str, other: str) -> bool:
    """Whether two values of `student` are of one kind, and cannot be one person's."""
    comparable = is_comparable(value, [other]) or is_comparable(other, [value])
    return comparable and not (fits(value, [other]) or fits(other, [value]))


def is_anonymous(name: str) -> bool:
    """Whether this is what Moodle calls a student without their name, as in `Participant 12`."""
    words = "participante?|partecipante|teilnehmer(in)?|résztvevő|katilimci"
    return bool(re.fullmatch(rf"({words})\d*", letters(name)))


def readable(name: str) -> str:
    """A name in NFC, without the stray bytes that a file name may hold."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def caseless(student: str) -> str:
    """A student's id as a disk that ignores capitals sees it."""
    return readable(student).casefold()


def tidy(name: str) -> str:
    """A name to show."""
    return " ".join(readable(name).split())


def folded(text: str) -> str:
    """Without the case, spacing and composition that do not matter. `I` is the capital of `i`,
    but in Turkish of `ı`, so all of I, İ, ı and i are one letter."""
    text = re.sub("[İı]", "i", unicodedata.normalize("NFKC", text))
    return " ".join(text.casefold().split())


def letters(text: str) -> str:
    """Folded, and without spaces and punctuation, some of which Moodle's zip drops."""
    return "".join(c for c in folded(text) if unicodedata.category(c)[0] not in "PSZ")


def _in_order(name: str) -> str:
    """`Byron, Ada` and `Ada_Byron` are `ada byron`."""
    last, _, first = name.replace("_", " ").partition(", ")
    return folded(f"{first} {last}")


def _words(name: str) -> list[str]:
    return re.findall(r"[^\s,_-]+", readable(name))


def _words_and_code(text: str) -> tuple[list[str], str]:
    """The plain words of a name, and the rest, which has digits. An address loses its domain.
    `Müller`, `Mueller` and `Muller` are one word."""
    apart = unicodedata.normalize("NFKD", folded(text[:MOST_TYPED].partition("@")[0]))
    plain = "".join(c for c in apart if not unicodedata.combining(c)).translate(PLAIN)
    parts = list(filter(None, map(letters, _words(plain.replace(".", " ")))))
    words = [re.sub("(?<=[aou])e", "", part) for part in parts if not re.search(r"\d", part)]
    return words, "".join(part for part in parts if re.search(r"\d", part))


def _is_one_code(code: str, other: str) -> bool:
    """`s0142` is `142`, but it is not `t0142`."""
    if code.isdigit() or other.isdigit():
        code, other = (re.sub(r"\D", "", one).lstrip("0") for one in (code, other))
    return bool(code) and code == other


def _joined(words: list[str]) -> set[str]:
    """Without spaces, starting from each word."""
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def _are_among(words: list[str], others: list[str]) -> bool:
    """Each is the start of another, as an initial is, and at least one is whole."""
    starts = (any(other.startswith(word) for other in others) for word in words)
    return not set(words).isdisjoint(others) and all(starts)


def _scripts(words: list[str]) -> set[str]:
    return {unicodedata.name(c, "").partition(" ")[0] for c in "".join(words) if c.isalpha()}


def _spellings(word: str) -> set[str]:
    """Without its accents, and without the letters that a wrong code page would spoil."""
    apart = unicodedata.normalize("NFD", letters(word))
    plain = "".join(c for c in apart if not unicodedata.combining(c))
    return {plain, letters(word.encode("ascii", "ignore").decode())}
