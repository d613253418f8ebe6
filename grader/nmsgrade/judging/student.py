"""Judge the work of one student that counts."""

from collections.abc import Callable, Sequence
from pathlib import Path

from nmsgrade.errors import Refusal
from nmsgrade.files import write_json
from nmsgrade.intake.counting import WorkThatCounts, work_that_counts
from nmsgrade.intake.course_assignment import Assignment
from nmsgrade.intake.history import HandIn
from nmsgrade.intake.submitted import files_to_show
from nmsgrade.judging import cache
from nmsgrade.judging.cache import Judged
from nmsgrade.judging.lesson import FormgraderNotebook, absent_lesson, grade_lesson
from nmslab.notebooks.digest import digest
from nmslab.notebooks.running.worker import Launcher


def judge_student(
    student: str,
    hand_ins: Sequence[HandIn],
    assignment: Assignment,
    launcher: Callable[[], Launcher],
    retry: bool,
) -> bool:
    """Judge a student's work into the cache and autograded/. Returns whether any lesson was new."""
    folder = assignment.folder(assignment.autograded, student)
    known = {}
    if earlier := cache.load(assignment.results, student):
        for name, lesson in earlier.lessons.items():
            if (folder / f"{name}.ipynb").exists() and (lesson.was_all_run or not retry):
                known[lesson.key] = lesson
    own = [one.person.name for one in hand_ins if one.student == student]
    judged = Judged(cache.key_of(hand_ins, assignment), own[0] if own and own[0] else student)
    judged.fates, notebooks = [""] * len(hand_ins), {}
    try:
        found = work_that_counts(hand_ins, assignment)
        _describe(judged, found, hand_ins, assignment)
        for name in assignment.lessons:
            key = _key(name, found, assignment)
            if key in known:
                lesson = known[key]
            elif name in found.source:
                lesson, notebooks[name] = grade_lesson(
                    name, found.copies[name], assignment, launcher()
                )
            else:
                score = None if name in found.unread else 0
                lesson, notebooks[name] = absent_lesson(name, assignment, score)
            judged.lessons[name], lesson.key = lesson, key
            judged.failed |= not lesson.was_all_run
    except (Refusal, OSError):
        raise
    except Exception as error:  # one student's work must not stop the class
        judged.problems, judged.failed = [f"the grader failed on it ({error!r:.200})"], True
        for name in assignment.lessons:
            judged.lessons[name], notebooks[name] = absent_lesson(name, assignment, None)
    _save(judged, cache.path_of(assignment.results, student), notebooks, folder)
    return bool(notebooks)


def _describe(
    judged: Judged, found: WorkThatCounts, hand_ins: Sequence[HandIn], assignment: Assignment
) -> None:
    judged.problems, judged.notes = found.problems, found.notes
    judged.missing = [n for n in assignment.lessons if n not in found.source | found.unread]
    judged.owners = {lesson: one.hand_in.student for lesson, one in found.source.items()}
    judged.arrivals = {lesson: found.arrivals(lesson) for lesson in found.source}
    judged.fates = [found.fate(one) for one in hand_ins]
    judged.files = files_to_show(found)


def _key(lesson: str, found: WorkThatCounts, assignment: Assignment) -> str:
    parts = [ascii((lesson, assignment.versions[lesson], lesson in found.unread)).encode()]
    for copy in found.copies.get(lesson, []):
        parts += [copy.data, ascii((copy.name, list(copy.files))).encode(), *copy.files.values()]
    return digest(*parts)


def _save(
    judged: Judged, path: Path, notebooks: dict[str, FormgraderNotebook], folder: Path
) -> None:
    """Save the notebooks, and then the cache's entry. The old entry is removed first, because an
    entry means that the notebooks are complete."""
    if notebooks:
        path.unlink(missing_ok=True)
    for name, notebook in notebooks.items():
        write_json(folder / f"{name}.ipynb", notebook)
    write_json(path, judged)
