"""The class as a whole: its scores, and how each exercise went."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean, median

from nmsgrade.judging.results import Answer, Result
from nmslab import check
from nmslab.check.functions import Function
from nmslab.check.mistakes import CHANGES_INPUTS
from nmslab.check.verdict import Verdict

BINS = 10
MARKING, FAILED_TEST = "points were taken off in marking", "a test fails"
BROKEN_CELL = "a cell fails with"


def attempted(answer: Answer) -> bool:
    """Whether the student wrote anything for it."""
    return answer.verdict.state != "open" if answer.verdict else bool(answer.source)


@dataclass
class Spread:
    """The scores of the work that could be read."""

    mean: float
    median: float
    lowest: float
    highest: float
    out_of: float
    counts: list[int]  # in each tenth of the points; the last includes full marks


def spread(results: Sequence[Result]) -> Spread | None:
    """How the scores are spread, or None if nobody has a score."""
    scores = [result.score for result in results if result.score is not None]
    if not scores:
        return None
    out_of = max(result.max_score for result in results)
    bins = Counter(max(0, min(int(score * BINS / (out_of or 1)), BINS - 1)) for score in scores)
    counts = [bins[place] for place in range(BINS)]
    return Spread(fmean(scores), median(scores), min(scores), max(scores), out_of, counts)


@dataclass(eq=False)
class Cause:
    """One reason for which points were lost on one exercise, and who lost them."""

    lesson: str
    exercise: str
    id: str
    titles: Counter[str] = field(default_factory=Counter)
    losses: dict[str, float] = field(default_factory=dict)  # by student
    verdicts: dict[str, Verdict] = field(default_factory=dict)  # by student, if a check found it

    @property
    def is_accident(self) -> bool:
        """One student's cell did not run, so there is nothing to teach the class."""
        return self.id.startswith(BROKEN_CELL) and len(self.losses) == 1

    @property
    def told(self) -> tuple[str, Verdict] | None:
        """A student and their verdict: the one that says the least about other causes."""
        return min(self.verdicts.items(), key=lambda one: _breadth(one[1]), default=None)

    @property
    def lost(self) -> float:
        return sum(self.losses.values())

    @property
    def title(self) -> str:
        """The most common of this cause's titles, with "you" changed to "they" for the instructor.

        Titles may differ in a name, or may have been reworded between two runs.
        """
        [(title, _)] = self.titles.most_common(1)
        title = re.sub(r"\byou(r?)\b(?!`)", lambda you: "their" if you[1] else "they", title)
        return f"{title}, or the like" if len(self.titles) > 1 else title


@dataclass
class ExerciseStatistics:
    """The answers to one question."""

    lesson: str
    id: str
    answers: dict[str, list[Answer]] = field(default_factory=dict)  # by student; a cell each

    @property
    def points(self) -> float:
        return max(sum(cell.points for cell in cells) for cells in self.answers.values())

    @property
    def mean(self) -> float | None:
        """The mean of the answers that have a score; None while written ones wait to be marked."""
        cells = [cell for cells in self.answers.values() for cell in cells]
        if any(cell.written and cell.source and cell.score is None for cell in cells):
            return None
        scores = [score for score in map(_total, self.answers.values()) if score is not None]
        return fmean(scores) if scores else None

    @property
    def score_bands(self) -> Counter[str]:
        return Counter(map(_score_band, self.answers.values()))

    @property
    def lost(self) -> float:
        """The points that the whole class lost, in answers that have a score."""
        return sum(map(_lost, self.answers.values()))

    @property
    def left_blank(self) -> float:
        """The part of `lost` that nobody attempted."""
        blank = (own for own in self.answers.values() if not any(map(attempted, own)))
        return sum(_lost(own) - _deducted(own) for own in blank)

    @property
    def causes(self) -> list[Cause]:
        """The causes, also those that cost nothing because the exercise has no points."""
        found: dict[str, Cause] = {}
        for student, cells in self.answers.items():
            diagnosed = _diagnosed(cells)
            for id_, lost in _losses(cells, list(diagnosed)).items():
                cause = found.setdefault(id_, Cause(self.lesson, self.id, id_))
                cause.losses[student], title = lost, id_
                if id_ in diagnosed:
                    title, cause.verdicts[student] = diagnosed[id_]
                cause.titles[title] += 1
        return list(found.values())


def costliest_first(exercises: Sequence[ExerciseStatistics]) -> list[Cause]:
    """The causes, by the points that they cost.

    Of two that cost the same, the one with more students comes first.
    """
    causes = [cause for exercise in exercises for cause in exercise.causes]
    return sorted(causes, key=lambda cause: (-round(cause.lost, 6), -len(cause.losses)))


def by_exercise(results: Sequence[Result]) -> list[ExerciseStatistics]:
    """In the order of the lessons. An answer counts only if it was handed in and could be read."""
    found: dict[tuple[str, str], ExerciseStatistics] = {}
    for result in results:
        for answer in result.answers:
            key = answer.lesson, answer.id
            exercise = found.setdefault(key, ExerciseStatistics(*key))
            is_read = answer.score is not None or attempted(answer)
            if is_read and answer.lesson not in result.missing:
                exercise.answers.setdefault(result.student, []).append(answer)
    return [exercise for exercise in found.values() if exercise.answers]


def _total(cells: list[Answer]) -> float | None:
    scores = [cell.score for cell in cells if cell.score is not None]
    return sum(scores) if len(scores) == len(cells) else None


def _score_band(cells: list[Answer]) -> str:
    total = _total(cells)
    if total is None:
        return "unmarked"
    if total > 0:
        return "full" if round(total - sum(cell.points for cell in cells), 2) >= 0 else "part"
    return "wrong" if any(map(attempted, cells)) else "blank"


def _lost(cells: list[Answer]) -> float:
    scored = (cell.points - cell.score for cell in cells if cell.score is not None)
    return max(round(sum(scored), 2), 0)


def _deducted(cells: list[Answer]) -> float:
    """The part of the loss that the instructor took off as negative extra credit."""
    extra = sum(cell.extra for cell in cells if cell.score is not None)
    return min(max(-extra, 0), _lost(cells))


def _breadth(verdict: Verdict) -> int:
    return len(verdict.mistakes) + len(verdict.symptoms)


def _diagnosed(cells: list[Answer]) -> dict[str, tuple[str, Verdict]]:
    """What the checks found: a title and its verdict, by id."""
    found: dict[str, tuple[str, Verdict]] = {}
    for cell in cells:
        if (verdict := cell.verdict) and verdict.state == "wrong" and cell.score is not None:
            titles = verdict.mistakes | verdict.symptoms or _heading(cell, verdict)
            found |= {id_: (title, verdict) for id_, title in titles.items()}
    return found


def _heading(cell: Answer, verdict: Verdict) -> dict[str, str]:
    """The id and title of a cause, for a verdict that names no mistake.

    Cells that fail are grouped by the type of their error.
    """
    if not cell.broken_cell or cell.untold_cause:
        return {verdict.headline: verdict.headline}
    error = verdict.listings[0][1].partition("\n")[0].replace("`", "'")
    return {f"{BROKEN_CELL} {error.partition(':')[0]}": f"{BROKEN_CELL} `{error}`"}


def _losses(cells: list[Answer], ids: list[str]) -> dict[str, float]:
    """The points that an answer lost, by cause.

    Its major mistakes share the loss equally, so no point counts twice.
    """
    deducted = _deducted(cells)
    rest = round(_lost(cells) - deducted, 2)
    if not ids and rest and any(map(attempted, cells)):
        ids = [MARKING if any(cell.manual is not None for cell in cells) else FAILED_TEST]
    minor = _minor_mistakes(cells[0].id) if len(ids) > 1 else set()
    costly = [id_ for id_ in ids if id_ not in minor] or ids
    losses = {id_: rest / len(costly) if id_ in costly else 0 for id_ in ids}
    if deducted:
        losses[MARKING] = losses.get(MARKING, 0) + deducted
    return losses


def _minor_mistakes(exercise_id: str) -> set[str]:
    exercise = getattr(check, exercise_id, None)
    known = [*exercise.mistakes, CHANGES_INPUTS] if isinstance(exercise, Function) else []
    return {mistake.id for mistake in known if mistake.minor}
