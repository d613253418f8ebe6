"""The points of a learner's saved notebooks, and the zip of the copies that count."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from nmslab.notebooks.archive import assignment_of, packed
from nmslab.notebooks.packages import doubtful_packages
from nmslab.notebooks.reading import installed_lessons
from nmslab.notebooks.running.copies import LessonScore, score_lesson
from nmslab.notebooks.running.judge import Score
from nmslab.notebooks.running.lesson_tests import Lesson
from nmslab.notebooks.running.local import LocalLauncher
from nmslab.notebooks.sorting import Copy, Work, filled_in_any, work_in
from nmslab.text.html import join, paragraphs, tag, with_code

STATES = {"right": "passes", "open": "not attempted"}
ELSEWHERE = "its answer cell is empty; the marker gets only what you typed in other cells"


@dataclass(frozen=True)
class Progress:
    """The result of the visible checks."""

    work: Work
    lessons: dict[str, LessonScore]
    missing: list[str]  # lessons of these assignments that are not there

    @property
    def scores(self) -> list[Score]:
        return [score for lesson in self.lessons.values() for score in lesson.scores]

    @property
    def is_complete(self) -> bool:
        passes = all(score.verdict.state == "right" for score in self.scores)
        return passes and not self.work.unreadable and not self.missing

    def rows(self, lesson: str) -> list[tuple[str, str, str]]:
        """For each answer: its points, its id and its state in words. Written answers come last."""
        found, rows = self.lessons[lesson], []
        for score in found.scores:
            words = STATES.get(score.verdict.state, f"not yet: {score.verdict.headline}")
            earned = f"{score.earned:g}"
            if score.lack:
                earned, words = "?", f"could not be run here: {score.verdict.headline}"
            rows.append((f"{earned}/{score.points:g}", score.answer, words))
        for cell in (cell for cell in installed_lessons()[lesson].cells if cell.is_written):
            earned, words = "0", "not written yet"
            if cell.grade_id in filled_in_any(self.work.copies[lesson]):
                earned, words = "?", "written; marked by hand"
            elif cell.grade_id in found.written:
                earned, words = "?", ELSEWHERE
            rows.append((f"{earned}/{cell.points:g}", cell.grade_id, words))
        return rows

    def summary(self) -> str:
        passed = sum(score.verdict.state == "right" for score in self.scores)
        earned, points = sum(s.earned for s in self.scores), sum(s.points for s in self.scores)
        return (
            f"{passed} of {len(self.scores)} checks pass: {earned:g} of {points:g} automatic "
            "points so far.\nThis is what you last saved. "
            "The grader also tries functions on other scenes."
        )

    def notes(self) -> list[str]:
        """Everything that is left out, and anything else that could cost points."""
        work, notes = self.work, []
        for lesson, found in self.lessons.items():
            best, counted = found.copies[0], [copy.name for copy in found.copies]
            for other in (copy for copy in work.copies[lesson] if copy is not best):
                fate = "adds only its written answers" if other.name in counted else "is left out"
                notes.append(f"{other.name} {fate}: {best.name} is the copy that counts.")
                notes += [
                    f"Copy `{answer}` from {other.name} into {best.name}, or it earns nothing."
                    for answer in sorted(other.plan.coded - best.plan.coded)
                ]
            notes += [
                f"`{answer}` in {best.name} needs `{package}`, which the grader may not have."
                for answer in best.plan.sources
                for package in doubtful_packages(answer, best)
            ]
        for name in work.foreign:
            if name in work.unknown:
                notes.append(
                    f"{name} is not in the installed course: it is packed, but cannot be checked."
                )
            else:
                notes.append(f"{name} is left out: it is no lesson of the course.")
        if work.unused:
            more = f" and {len(work.unused) - 5} more" if work.unused[5:] else ""
            notes.append(
                f"Left out, since no notebook names them: {', '.join(work.unused[:5])}{more}."
            )
        notes += [f"{name} cannot be read: {why}." for name, why in work.unreadable.items()]
        notes += [f"{n}.ipynb is missing, and its points are not counted." for n in self.missing]
        return notes

    def as_html(self) -> str:
        """A table of the answers, for a notebook."""
        rows = []
        for name, lesson in self.lessons.items():
            points = sum(score.points for score in lesson.scores)
            heading = f"{lesson.copies[0].name}: {lesson.earned:g} of {points:g} automatic points"
            rows.append(tag("tr", tag("th", heading, colspan=3)))
            for earned, answer, words in self.rows(name):
                cells = map(with_code, (earned, f"`{answer}`", words))
                rows.append(tag("tr", [tag("td", cell, style="padding:0 .6em") for cell in cells]))
        total, *lines = *self.summary().split("\n"), *self.notes()
        table = tag("table", rows, style="text-align:left;line-height:1.7")
        return join(tag("b", total), paragraphs(*lines), table)


def check(path: Path) -> Progress:
    """Run the visible checks of a notebook, or of all those in a folder."""
    return _checked(work_in(path), whole=path.is_dir())


def pack(folder: Path) -> tuple[Progress, Path]:
    """Check an assignment, and write its zip beside the folder."""
    if folder.is_file():
        raise ValueError(f"{folder.name} is one file. Give its assignment's folder.")
    work = work_in(folder)
    target = folder.resolve().parent / f"{assignment_of(work)}-hand-in.zip"
    progress = _checked(work, whole=True)
    counting = {lesson: found.copies for lesson, found in progress.lessons.items()}
    target.write_bytes(packed(replace(work, copies=counting))[1])
    return progress, target


def visible_score(lesson: str, copies: list[Copy], launcher: LocalLauncher) -> LessonScore:
    """Run the visible checks of one lesson."""
    return score_lesson(copies, Lesson.visible(installed_lessons()[lesson]), launcher, {})


def _checked(work: Work, whole: bool) -> Progress:
    lessons = installed_lessons()
    with closing(LocalLauncher()) as launcher:
        scores = {n: visible_score(n, work.copies[n], launcher) for n in sorted(work.copies)}
    assignments = {name.partition("/")[0] for name in scores if whole}
    missing = [n for n in lessons if n.partition("/")[0] in assignments and n not in scores]
    return Progress(work, scores, missing)
