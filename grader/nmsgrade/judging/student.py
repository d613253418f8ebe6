"""Grade one student: add their files to their history, and judge the work that counts."""

import json
from dataclasses import dataclass, replace

from nmsgrade.errors import Refusal
from nmsgrade.intake import submitted
from nmsgrade.intake.counting import WorkThatCounts, work_that_counts
from nmsgrade.intake.course_assignment import Assignment, digest
from nmsgrade.intake.history import HandIn, History
from nmsgrade.intake.students import Submission
from nmsgrade.judging import results
from nmsgrade.judging.lesson import absent_lesson, grade_lesson
from nmsgrade.judging.results import Arrival, Result
from nmslab.notebooks.running.worker import Launcher


@dataclass
class SubmissionStatus:
    """What a run did with one student's submission."""

    student: str
    graded: bool = True  # if not, this very work had been graded before
    replaced: bool = False  # some of it took the place of earlier work
    passed_over: bool = False  # some of it does not count, because there is newer work
    no_lesson: bool = False  # none of it is a lesson that can be read, and earlier work counts


def grade_student(
    submission: Submission, assignment: Assignment, launcher: Launcher
) -> SubmissionStatus:
    """Grade the work that counts, unless this very work has been graded."""
    student = submission.student
    earlier = results.load(student, assignment.kept) or Result(student)
    status, history = SubmissionStatus(student), History(assignment.history(student))
    # Only an LMS knows who a student is, so what it once said is kept.
    who = submission if submission.lms or not earlier.fingerprint else earlier
    result = Result(student, who.name, who.lms, who.lms_id, submission.late or earlier.late)
    try:
        submitted.record_edits(history, student, assignment)
        origin = submission.origin.name
        is_new = not is_stored(submission, assignment)
        arrived = history.read(submission, origin) if is_new else []
        for hand_in in arrived:
            history.add(hand_in)
        history.save()
        found = work_that_counts(history, assignment)
        for hand_in in history.in_order():
            result.late = hand_in.late if hand_in.upload or hand_in.late else result.late
            result.timestamp = hand_in.timestamp or result.timestamp
            result.downloaded = max(result.downloaded, hand_in.downloaded)
        result.arrivals = {lesson: _arrivals(found, lesson) for lesson in found.source}
        result.timestamp = result.timestamp or earlier.timestamp
        if is_new:
            submitted.write_folder(found, history, student, result.timestamp, assignment)
        result.fingerprint = _fingerprint(found, assignment)
        folder = assignment.folder(assignment.autograded, student)
        status.graded = result.fingerprint != earlier.fingerprint or not folder.is_dir()
        if status.graded:
            _grade(result, found, assignment, launcher)
        else:
            news = ("name", "lms", "lms_id", "late", "timestamp", "arrivals", "downloaded")
            result = replace(earlier, **{name: getattr(result, name) for name in news})
        if arrived:
            _compare(status, arrived[-1], found)
    except (Refusal, OSError):
        raise
    except Exception as error:  # one student's work must not stop the class; the next run retries
        lessons = (absent_lesson(name, assignment, None) for name in assignment.lessons)
        result.answers = [answer for lesson in lessons for answer in lesson.answers]
        result.problem, result.fingerprint = f"the grader failed on it ({error!r:.200})", "failed"
    sources = {answer.cell: answer for answer in earlier.answers}
    for answer in result.answers:
        before = sources.get(answer.cell)
        answer.changed = before is not None and (
            before.changed or (before.source, before.pictures) != (answer.source, answer.pictures)
        )
    results.save(result, assignment.kept)
    return status


def is_stored(submission: Submission, assignment: Assignment) -> bool:
    """Whether it brings nothing but what the course directory has already."""
    folder = assignment.folder(assignment.submitted, submission.student).resolve()
    places = submission.origin.resolve(), submission.origin.resolve() / assignment.name
    # On macOS, a resolved path keeps the capitals that were typed.
    return (
        folder in places
        or folder.exists()
        and any(p.exists() and p.samefile(folder) for p in places)
    )


def _arrivals(found: WorkThatCounts, lesson: str) -> list[Arrival]:
    """Of each version, with the one that counts last. The same work again is no later for it."""
    versions: dict[object, Arrival] = {}
    arrival, zips = None, [0.0]
    for one in found.history:
        hand_in = one.hand_in
        downloaded = 0 if hand_in.timestamp else hand_in.downloaded
        if lesson in one.copies:
            if not (hand_in.is_repair and arrival):
                after = max((time for time in zips if time < downloaded), default=0)
                arrival = Arrival([], downloaded, after, hand_in.late if hand_in.upload else None)
            arrival = versions.setdefault(one.version(lesson), arrival)
            arrival.timestamps += [hand_in.timestamp] * bool(hand_in.timestamp)
        zips.append(downloaded)
    counting = versions[found.source[lesson].version(lesson)]
    return [*(one for one in versions.values() if one is not counting), counting]


def _fingerprint(found: WorkThatCounts, assignment: Assignment) -> str:
    parts = [assignment.version.encode(), ascii((found.unread, found.notes)).encode()]
    for copy in (copy for copies in found.copies.values() for copy in copies):
        parts += [copy.data, ascii(list(copy.files)).encode(), *copy.files.values()]
    return digest(*parts)


def _grade(
    result: Result, found: WorkThatCounts, assignment: Assignment, launcher: Launcher
) -> None:
    problems, result.notes = list(found.problems), list(found.notes)
    result.missing = [n for n in assignment.lessons if n not in found.source | found.unread]
    folder = assignment.folder(assignment.autograded, result.student)
    folder.mkdir(parents=True, exist_ok=True)
    for name in assignment.lessons:
        if name in found.source:
            graded = grade_lesson(name, found.copies[name], assignment, launcher)
        else:
            graded = absent_lesson(name, assignment, None if name in found.unread else 0)
        if graded.problems:  # on another system, the next run may do better
            result.fingerprint = "failed"
        problems += graded.problems
        result.notes += graded.notes
        result.tampering += graded.tampering
        result.identity = graded.identity or result.identity
        result.answers += graded.answers
        path = folder / f"{name}.ipynb"
        path.unlink(missing_ok=True)  # nbgrader leaves its own read-only
        path.write_text(json.dumps(graded.notebook), encoding="utf-8")
    result.problem = "; ".join(problems)


def _compare(status: SubmissionStatus, arrived: HandIn, found: WorkThatCounts) -> None:
    """Say what became of the hand-in that has just arrived."""
    own = next(one for one in found.history if one.hand_in == arrived)
    status.no_lesson = bool(found.source) and not own.copies
    for lesson in own.copies:
        version = own.version(lesson)
        older = [one for one in found.history[: found.history.index(own)] if lesson in one.copies]
        status.passed_over |= version != found.source[lesson].version(lesson)
        if status.graded and older and own is found.source[lesson]:
            status.replaced |= version != older[-1].version(lesson)
