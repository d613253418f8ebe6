"""What grading produces: grades.csv, a feedback page for each student, and the class report."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from nmsgrade.errors import Refusal
from nmsgrade.gradebook import lateness
from nmsgrade.gradebook.facts import Facts, migrate_and_check, opened_facts
from nmsgrade.gradebook.grades import Grades
from nmsgrade.gradebook.update import Judging, Update, bring_up_to_date
from nmsgrade.intake.course_assignment import CACHE, results_folder
from nmsgrade.intake.history import graded_assignments
from nmsgrade.memo import Memo
from nmsgrade.returning import reteach, statistics
from nmsgrade.returning.concerns import ABSENT, LIKENESSES, concerns, to_talk_to
from nmsgrade.returning.files import write_published
from nmsgrade.returning.grades import write_grades
from nmsgrade.returning.pages import feedback_page, render
from nmsgrade.returning.sources import read_sources

NAMED_AT_ONCE = {ABSENT, lateness.REPLACED, lateness.NEWER_IN_MOODLE}
NAMED_AT_ONCE |= {lateness.OLD_WORKSHEET, lateness.UNREAD_TIME}


def update_and_publish(facts: Facts, how: Judging = Judging()) -> tuple[Update, str]:  # noqa: B008
    """How every command ends: all results are brought up to date. Also returns a summary."""
    update = bring_up_to_date(facts, how)
    if not update.grades.roster.work and not (facts.assignment.results / "grades.csv").exists():
        return update, ""
    return update, publish(facts.directory, facts.assignment.name, update.grades)


@contextmanager
def graded_facts(directory: Path, assignment: str) -> Iterator[Facts]:
    """For a command that needs some work to have been handed in."""
    with opened_facts(directory, assignment) as facts:
        if not facts.history.index.hand_ins:
            raise Refusal(
                f"Nothing of {assignment} has been graded in {directory}. Use `nmsgrade run`."
            )
        yield facts


def report(directory: Path, assignment: str) -> str:
    """Bring the results up to date, and return a summary."""
    with graded_facts(directory, assignment) as facts:
        return update_and_publish(facts)[1]


def publish_all(directory: Path) -> Iterator[str]:
    """A summary for each graded assignment. One open spreadsheet does not hold up the others."""
    migrate_and_check(directory)
    refusals = []
    for assignment in graded_assignments(directory):
        try:
            yield report(directory, assignment)
        except Refusal as refusal:
            refusals.append(str(refusal))
    if refusals:
        raise Refusal("\n".join(refusals))


def _names(grades: Grades) -> dict[str, str]:
    """What to call each student. The id tells two of one name apart."""
    names = {student: row.person.name for student, row in grades.roster.people.items()}
    names |= {one.student: names.get(one.student) or one.name for one in grades.hand_ins}
    bearers = Counter(names.values())
    return {
        student: f"{name} ({student})" if name and bearers[name] > 1 else name or student
        for student, name in names.items()
    }


def _withdraw(path: Path) -> None:
    """Remove a published file. Emptying it first refuses one that is open or read-only."""
    if path.exists():
        write_published(path, "")
        path.unlink()


def publish(directory: Path, assignment: str, grades: Grades) -> str:
    """Write the files, and return a summary."""
    roster, folder = grades.roster, results_folder(directory, assignment)
    results, graded = grades.hand_ins, grades.of_students
    write_grades(graded, folder / "grades.csv", roster.absent)
    sources = read_sources(directory, assignment)
    (folder / "feedback").mkdir(exist_ok=True)
    readers = {result.student: result for result in results + graded}
    for path in (folder / "feedback").glob("*.html"):
        if path.stem not in readers:
            path.unlink()
    for result in readers.values():
        path = folder / "feedback" / f"{result.student}.html"
        write_published(path, feedback_page(result, assignment, sources, path))
    states = Counter(result.state for result in results)
    memo = Memo(folder / CACHE / ".code")
    found = concerns(results, sources, roster.absent, memo)
    exercises = statistics.by_exercise(results)
    causes = statistics.costliest_first(exercises)
    examples = reteach.examples(causes, memo)
    shown = dict(islice(examples.items(), reteach.MOST_SCENES))
    slides = reteach.projector_page(assignment, shown, sources, memo) if shown else ""
    memo.save()
    page = render(
        "report",
        results=results,
        states=states,
        concerns=found,
        spread=statistics.spread(results),
        exercises=exercises,
        causes=causes,
        examples=examples,
        scenes=list(shown),
        projector=reteach.PAGE,
        talks=to_talk_to(results, found, causes),
        has_likeness=any(concern.title in LIKENESSES for concern in found),
        names=_names(grades),
        readers=readers,
        optional=sources.optional,
        rubrics=sources.rubrics,
        assignment=assignment,
        titles=sources.titles,
    )
    write_published(folder / "report.html", page)
    if slides:
        write_published(folder / reteach.PAGE, slides)
    else:
        _withdraw(folder / reteach.PAGE)

    lines = [
        f"{assignment}: {states['graded']} fully graded, {states['pending']} pending, "
        f"{states['unreadable']} unreadable"
        + (f", {states['not run']} not run." if states["not run"] else ".")
    ]
    lines += [f"No score yet for {r.student}: {why}" for r in results for why in r.lacks]
    changed = [a for result in results for a in result.answers if a.written and a.changed]
    if waiting := len(changed) + sum(len(result.pending) for result in results):
        lines.append(f"Written answers to mark: {waiting}. Use `nmsgrade review`.")
    if members := sum(bool(result.team) for result in graded):
        lines.append(f"Students who have their team's grade: {members}.")
    if roster.removed:
        lines.append(f"Removed: {', '.join(sorted(roster.removed))}.")
    for concern in found:
        if concern.title in NAMED_AT_ONCE:
            lines.append(f"{concern.title}: {', '.join(concern.students)}.")
        elif concern.title in (lateness.UNKNOWN, lateness.NO_WORKSHEET, lateness.MORE_IN_MOODLE):
            lines.append(f"{concern.title}: {concern.count}. {concern.advice}")
    if found:
        kinds = "; ".join(f"{c.title[0].lower()}{c.title[1:]} ({c.count})" for c in found)
        lines.append(f"Needs a look: {kinds}.")
    return "\n".join([*lines, f"See report.html, grades.csv and feedback/ in {folder}"])
