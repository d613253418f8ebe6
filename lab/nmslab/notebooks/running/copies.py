"""Score a learner's copies of a lesson. The copy that earns most counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nmslab.notebooks.reading import Cell
from nmslab.notebooks.running.judge import Judge, Score
from nmslab.notebooks.running.lesson_tests import Lesson
from nmslab.notebooks.running.worker import Launcher
from nmslab.notebooks.sorting import Copy
from nmslab.notebooks.written import joined

MOST_COPIES = 8  # so many are run, the likeliest first


@dataclass(frozen=True)
class LessonScore:
    """The score of a learner's work on one lesson."""

    copies: list[Copy]  # the one that counts, then any that add to its written answers
    scores: list[Score]
    written: dict[str, Cell]  # by id
    settings: dict[str, Any]
    notes: list[str]

    @property
    def earned(self) -> float:
        return sum(score.earned for score in self.scores)

    @property
    def possible(self) -> float:
        """What it earns if the answers that could not be run are right."""
        return sum(score.points if score.lack else score.earned for score in self.scores)


def score_lesson(
    copies: Sequence[Copy], lesson: Lesson, launcher: Launcher, given: Mapping[str, bytes]
) -> LessonScore:
    """Score the copies, and keep the best. `given` are the files released with the lesson."""
    found: list[LessonScore] = []
    for copy in copies[:MOST_COPIES]:
        if found and not copy.plan.own_code:
            continue
        judge = Judge(copy.plan, lesson, launcher, {**copy.files, **given})
        scores = judge.scores()
        notes = [*copy.plan.repairs, *judge.notes()]
        found.append(LessonScore([copy], scores, copy.written, judge.settings, notes))
        if all(score.verdict.state == "right" for score in scores):
            break
    best = max(found, key=lambda one: (one.possible, one.earned))
    for other in copies:
        best = _with_writing_of(other, best)
    return best


def _with_writing_of(other: Copy, best: LessonScore) -> LessonScore:
    """Add another copy's written answers. The marker sees both, and decides which is better."""
    written = dict(best.written)
    for name, cell in other.written.items():
        if name not in written:
            written[name] = cell
        elif cell.text not in written[name].text:
            heading = Cell(cell.kind, "### In another copy of this notebook")
            written[name] = joined(cell, [written[name], heading, cell])
    if written == best.written:
        return best
    return replace(best, copies=[*best.copies, other], written=written)
