"""Grade one student: sort out their files, judge each notebook, and keep all of it."""

import json
from dataclasses import replace

from nmsgrade import results
from nmsgrade.assignment import Assignment, digest, shelve
from nmsgrade.errors import Refusal
from nmsgrade.intake import Handed, Submission
from nmsgrade.judge import Hearing, Judgement, Lesson
from nmsgrade.marked import marked_notebook
from nmsgrade.remote import Nursery
from nmsgrade.results import Answer, Result
from nmslab.handin.choose import Copy, Work, sort_out
from nmslab.handin.notebooks import read
from nmslab.handin.plan import Plan, Run, answer_of
from nmslab.scenes import personal

PROBLEMS = "unread.txt"  # kept in submitted/, so that a regrade does not turn unread work into 0


def mark(submission: Submission, assignment: Assignment, nursery: Nursery) -> bool:
    """Grade the work unless this very work has been graded. Returns whether it was graded now."""
    student, handed = submission.student, submission.read()
    reasons = assignment.folder(assignment.submitted, student) / PROBLEMS
    if _is_stored(submission, assignment) and reasons.is_file() and not reasons.is_symlink():
        handed = replace(handed, problems=[reasons.read_text("utf-8", "replace")[:2000]])
    earlier = results.load(student, assignment.kept) or Result(student)
    files = [
        part
        for attempt in handed.attempts
        for name, data in attempt
        for part in (name.encode(errors="replace"), data)
    ]
    fingerprint = digest(assignment.version.encode(), repr(handed.problems).encode(), *files)
    folder = assignment.folder(assignment.autograded, student)
    fresh = fingerprint != earlier.fingerprint or not folder.is_dir()
    try:
        result = _graded(submission, handed, assignment, nursery) if fresh else earlier
    except (Refusal, OSError):
        raise
    except Exception as error:  # one student's work must not stop the class; the next run retries
        lessons = assignment.lessons.items()
        unread = [
            one for name, lesson in lessons for one in _answers(name, lesson, None, None, None)
        ]
        result = Result(
            student, problem=f"the grader failed on it ({error!r:.200})", answers=unread
        )
        fingerprint = "failed"
    sources = {answer.cell: answer for answer in earlier.answers}
    for answer in result.answers:
        before = sources.get(answer.cell)
        answer.changed = before is not None and (before.changed or before.source != answer.source)
    # Regrading from submitted/ knows nothing of the LMS, so what was known then is kept.
    who = earlier if _is_stored(submission, assignment) and earlier.fingerprint else submission
    result = replace(
        result,
        name=who.name,
        lms=who.lms,
        lms_id=who.lms_id,
        late=who.late,
        timestamp=submission.timestamp or who.timestamp,
        fingerprint=fingerprint,
    )
    results.save(result, assignment.kept)
    return fresh


def _graded(
    submission: Submission, handed: Handed, assignment: Assignment, nursery: Nursery
) -> Result:
    work = _latest(handed, assignment)
    copies = {name: work.copies.get(f"{assignment.name}/{name}") for name in assignment.lessons}
    result = Result(submission.student, notes=list(submission.notes))
    absent = [name for name, copy in copies.items() if copy is None]
    troubles = [*handed.problems, *(f"{name}: {why}" for name, why in work.unreadable.items())]
    troubles += [f"{name} is no notebook of this course" for name in work.foreign if absent]
    if len(absent) == len(copies):
        others = sorted({lesson.partition("/")[0] for lesson in work.copies})
        troubles += [f"the notebooks belong to {other}" for other in others]
        troubles = troubles or ["no notebook was handed in"]
    if absent and troubles:  # what could not be read may be the very work that is absent
        result.problem = "; ".join(troubles)
    else:
        result.missing = absent
        result.notes += troubles
    result.notes += [f"{name} was left out for another copy" for name in work.passed_over]
    _store(submission, handed, work, assignment)
    folder = assignment.folder(assignment.autograded, submission.student)
    folder.mkdir(parents=True, exist_ok=True)
    for name, copy in copies.items():
        lesson, path = assignment.lessons[name], folder / f"{name}.ipynb"
        if copy is None:
            answers = _answers(name, lesson, None, None, None if result.problem else 0)
        else:
            judgement = Hearing(copy.plan, lesson, nursery, assignment.data_files).judgement()
            answers = _answers(name, lesson, copy.plan, judgement, 0)
            notes = (*_lacking(copy, lesson), *copy.plan.repairs, *judgement.notes)
            result.notes += [f"{name}: {note}" for note in notes]
            result.identity = _identity(judgement) or result.identity
        notebook = marked_notebook(assignment.skeletons[name], copy.plan if copy else None, answers)
        path.unlink(missing_ok=True)  # nbgrader leaves its own read-only
        path.write_text(json.dumps(notebook), encoding="utf-8")
        result.answers += answers
    return result


def _latest(handed: Handed, assignment: Assignment) -> Work:
    """Of each lesson, the copy in the last attempt that has one."""
    work = Work()
    for attempt in handed.attempts:
        newer = sort_out(attempt, assignment.course, assignment.recognise)
        work.passed_over |= {work.copies[k].name: k for k in newer.copies if k in work.copies}
        work.passed_over |= newer.passed_over
        work.copies |= newer.copies
        work.unreadable |= newer.unreadable
        work.foreign += newer.foreign
    return work


def _answers(
    name: str, lesson: Lesson, plan: Plan | None, judgement: Judgement | None, blank: float | None
) -> list[Answer]:
    """One for each cell that carries points. `blank` is the score of one that is not there."""
    standings = {standing.cell: standing for standing in judgement.standings} if judgement else {}
    answers = []
    for cell in lesson.released.cells:
        if cell.is_written:
            text = (
                plan.written[cell.grade_id].source if plan and cell.grade_id in plan.written else ""
            )
            score = None if text else blank
            answers.append(
                Answer(
                    cell.grade_id, name, cell.grade_id, cell.points or 0, score, True, None, text
                )
            )
        elif cell.points:
            id_, standing = answer_of(cell, lesson.released.cells), standings.get(cell.grade_id)
            score, verdict = (standing.earned, standing.verdict) if standing else (blank, None)
            source = plan.source_of(id_) if plan else ""
            answers.append(
                Answer(id_, name, cell.grade_id, cell.points, score, False, verdict, source)
            )
    return answers


def _lacking(copy: Copy, lesson: Lesson) -> list[str]:
    """A note for each question that the student may never have been shown."""
    cells = read(copy.data).cells
    had = {*copy.plan.written, *(key for c in cells for key in (c.id, c.grade_id or c.text))}
    had |= {step.answer for step in copy.plan.steps if isinstance(step, Run) and step.own}
    return [
        f"it has no cell for {cell.grade_id}, so it may be a copy of another release"
        for cell in lesson.released.cells
        if cell.solution and not had & {cell.grade_id, cell.text}
    ]


def _identity(judgement: Judgement) -> str:
    try:
        return personal.identity(judgement.identity)
    except ValueError:
        return ""


def _is_stored(submission: Submission, assignment: Assignment) -> bool:
    """Whether the work is being read from this course's own submitted/ folder."""
    folder = assignment.folder(assignment.submitted, submission.student)
    return folder.is_dir() and folder.resolve() in (
        submission.origin.resolve(),
        submission.origin.resolve() / assignment.name,
    )


def _store(submission: Submission, handed: Handed, work: Work, assignment: Assignment) -> None:
    """Put the notebooks where nbgrader expects them. What they replace is moved, not deleted."""
    if _is_stored(submission, assignment):
        return
    files = {
        f"{lesson.partition('/')[2]}.ipynb": copy.data
        for lesson, copy in work.copies.items()
        if lesson.startswith(f"{assignment.name}/")
    }
    unread = [d for a in handed.attempts for n, d in a if n in work.unreadable or n in work.foreign]
    files |= {f"unread-{number}.ipynb": data for number, data in enumerate(unread, start=1)}
    if handed.problems:
        files[PROBLEMS] = "; ".join(handed.problems).encode(errors="replace")
    folder = assignment.folder(assignment.submitted, submission.student)
    old = {path.name: path.read_bytes() for path in sorted(folder.glob("*")) if path.is_file()}
    if folder.exists() and old != files:
        shelve(folder, assignment.results / "replaced" / submission.student)
    if not folder.exists():
        folder.mkdir(parents=True)
        for name, data in files.items():
            (folder / name).write_bytes(data)
