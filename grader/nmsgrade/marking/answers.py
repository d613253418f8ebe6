"""A class's written answers as the last run left them, with similar ones together."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from nmsgrade.gradebook.course import nbgrader_settings
from nmsgrade.intake.course_assignment import CACHE, results_folder
from nmsgrade.judging import cache
from nmsgrade.judging.cache import Judged
from nmsgrade.returning.similarity.ngrams import text_ngrams
from nmsgrade.returning.sources import Sources, read_sources
from nmslab.check.verdict import Verdict

Stamp = tuple[int, int, int]  # it changes when a file is written


@dataclass(frozen=True)
class WrittenAnswer:
    """What one student wrote for one question."""

    name: str
    identity: str  # what picked their own numbers
    text: str
    pictures: dict[str, str]
    version: str  # the same only for the same text and the same pictures
    checks: list[str]  # what the lesson's checks before it said, the nearest first


class ClassAnswers:
    """One assignment. A file is read again only when it has changed."""

    def __init__(self, directory: Path, assignment: str) -> None:
        self.directory, self.assignment = directory, assignment
        self._source = directory / nbgrader_settings(directory).source_directory / assignment
        self._source_stamps: dict[str, Stamp] = {}
        self._stamps: dict[str, Stamp] = {}
        self._students: dict[str, dict[tuple[str, str], WrittenAnswer]] = {}
        self.sources = Sources()

    def refresh(self) -> None:
        """Take in what a run or the instructor has changed."""
        if (stamps := _stamps(self._source.glob("[!.]*.ipynb"))) != self._source_stamps:
            self.sources = read_sources(self.directory, self.assignment)
            self._source_stamps = stamps
        results = results_folder(self.directory, self.assignment)
        stamps = _stamps((results / CACHE).glob("[!.]*.json"))
        for student in {student for student, _ in stamps.items() ^ self._stamps.items()}:
            judged = cache.load(results, student)
            self._students[student] = _written(judged) if judged else {}
        self._stamps = stamps

    def to(self, lesson: str, cell: str) -> dict[str, WrittenAnswer]:
        """The answers to a question, by student."""
        key = lesson, cell
        return {student: own[key] for student, own in self._students.items() if key in own}


def _stamps(paths: Iterable[Path]) -> dict[str, Stamp]:
    found = ((path.stem, path.stat()) for path in paths)
    return {name: (stat.st_mtime_ns, stat.st_size, stat.st_ino) for name, stat in found}


def _written(judged: Judged) -> dict[tuple[str, str], WrittenAnswer]:
    found = {}
    for lesson in judged.lessons.values():
        for place, answer in enumerate(lesson.answers):
            if answer.written:
                found[answer.lesson, answer.cell] = WrittenAnswer(
                    judged.name,
                    judged.identity,
                    answer.source,
                    answer.pictures,
                    answer.version,
                    [_check(a.id, a.verdict) for a in lesson.answers[:place][::-1] if a.verdict],
                )
    return found


def _check(id_: str, verdict: Verdict) -> str:
    """A check's verdict as text, without its sentences, because those say whose numbers they
    are."""
    return f"{id_}: {replace(verdict, lines=())}"


@lru_cache(maxsize=32)
def similar_together(texts: frozenset[str]) -> dict[str, int]:
    """Each text's place. The longest comes first, and then always the one most like the last."""
    waiting = sorted(texts, key=lambda text: (-len(text), text))
    ngrams = {text: text_ngrams(text) for text in waiting}
    counts = Counter(ngram for own in ngrams.values() for ngram in own)
    bit: dict[Sequence[str], int] = {}
    # As bits of an integer, the n-grams that two texts share are quick to count.
    shared = {
        text: sum(1 << bit.setdefault(ngram, len(bit)) for ngram in own if counts[ngram] > 1)
        for text, own in ngrams.items()
    }

    def likeness(text: str) -> float:
        both = (shared[text] & shared[order[-1]]).bit_count()
        return both and both / (len(ngrams[text]) + len(ngrams[order[-1]]) - both)

    order, waiting = waiting[:1], waiting[1:]
    while waiting:
        order.append(max(waiting, key=likeness))
        waiting.remove(order[-1])
    return {text: place for place, text in enumerate(order)}
