"""`nmsgrade run`: record what a class handed in, and say what became of it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from nmsgrade.errors import Refusal
from nmsgrade.gradebook.facts import Facts
from nmsgrade.gradebook.update import Update
from nmsgrade.intake import submitted
from nmsgrade.intake.counting import REPLACES
from nmsgrade.intake.course_assignment import Assignment
from nmsgrade.intake.entries import Entry
from nmsgrade.intake.history import INDEX, HandIn
from nmsgrade.intake.layouts import id_by_content, submissions_in
from nmsgrade.intake.students import Submission, refuse_unfit_ids
from nmslab.notebooks.reading import Unreadable, read

# We stop reading a zip once so many more students have this assignment than another.
ENOUGH_LEAD = 10


@dataclass
class Download:
    """The hand-ins that one `nmsgrade run` found."""

    submissions: list[Submission]
    hand_ins: list[tuple[HandIn, bool]]  # the last of each student, and whether it is new


def record(facts: Facts, path: Path, student: str = "*") -> Download:
    """Record a download's hand-ins. `student` picks one, or names the owner of a single one."""
    assignment, history = facts.assignment, facts.history
    everyone = submissions_in(path, assignment.name, list(assignment.lessons))
    chosen, owner = _chosen(everyone, student, path, facts)
    new = [one for one in chosen if not _is_in_submitted(one, assignment)]
    _refuse_another_assignment(new, path, assignment)
    ids = [one.student for one in history.index.hand_ins] + [one.student for one in chosen]
    refuse_unfit_ids(
        [*facts.roster().work, *ids, owner or ids[0]], _ignores_case(assignment.results)
    )
    if owner:
        with facts.deciding() as (_, ledger):
            ledger.decisions.merged[chosen[0].student] = owner
    for one in chosen:  # record a new folder in submitted/ before it is replaced
        if one.student not in history.index.folders:
            submitted.record_edit(history, one.student, assignment)
    download, last_entry = Download(chosen, []), max(one.last_entry for one in everyone)
    for submission in new:
        count = len(history.index.hand_ins)
        *_, last = map(history.add, history.read(submission, last_entry))
        download.hand_ins.append((last, len(history.index.hand_ins) > count))
    history.save()
    return download


def _chosen(
    everyone: list[Submission], student: str, path: Path, facts: Facts
) -> tuple[list[Submission], str]:
    """The submissions that `--student` means, and the id that a single one is merged into."""
    roster, (only, *others) = facts.roster(), everyone
    is_single = not others and (only.nameless or path.is_file() and not only.lms)
    if is_single and student not in ("*", only.student):
        if not only.nameless:  # it gets an id of its own, so that a wrong name can be undone
            only = replace(only, student=id_by_content([Entry((), path)], only.student), notes=[])
        id_, owner = roster.find(student, may_be_new=True), roster.current(only.student)
        if owner not in (only.student, id_):
            raise Refusal(
                f"{path} has been graded as the work of {owner}. If that was wrong, first use "
                f"`nmsgrade merge {facts.assignment.name} {only.student} --undo --course DIR`."
            )
        return [only], "" if owner == id_ else id_
    current = roster.current(student)
    if chosen := [one for one in everyone if current in ("*", roster.current(one.student))]:
        return chosen, ""
    raise Refusal(
        f"{path} has no work by {student}. It has {len(everyone)} id(s), such as {only.student}. "
        "If it is all one student's, zip it under their id, and run a folder with only that zip."
    )


def _is_in_submitted(submission: Submission, assignment: Assignment) -> bool:
    folder = assignment.folder(assignment.submitted, submission.student)
    places = submission.origin, submission.origin / assignment.name
    return folder.exists() and any(place.exists() and place.samefile(folder) for place in places)


def _ignores_case(folder: Path) -> bool:
    """Whether its disk takes `a` and `A` for one name, as most do on Windows and macOS."""
    return (folder / INDEX.upper()).exists()


def _refuse_another_assignment(
    submissions: list[Submission], path: Path, assignment: Assignment
) -> None:
    """Refuse a download in which more students have another assignment than this one."""
    votes: Counter[str] = Counter()
    for one in submissions:
        if votes[assignment.name] >= votes.total() / 2 + ENOUGH_LEAD / 2:
            return
        found = set()
        for attempt in one.read().attempts:
            for data in attempt.notebooks.values():
                with suppress(Unreadable):
                    found.add((assignment.recognise(read(data)) or "").partition("/")[0])
        votes.update([assignment.name] if assignment.name in found else sorted(found - {""}))
    for other, count in votes.most_common(1):
        if count > votes[assignment.name]:
            raise Refusal(
                f"{path} holds work on {other}, and not on {assignment.name}. "
                "Nothing has been changed."
            )


def summary(download: Download, update: Update) -> Iterator[str]:
    """Lines for the instructor."""
    roster = update.grades.roster
    lists: dict[str, list[str]] = {}
    students = {roster.current(one.student) for one in download.submissions}
    unchanged = students - update.judged - roster.set_aside
    yield f"Graded {len(update.judged)}; {len(unchanged)} unchanged since the last run."
    for hand_in, is_new in download.hand_ins:
        if (student := roster.current(hand_in.student)) in roster.counting:
            fate = update.verdicts[student].fates[roster.work[student].index(hand_in)]
            if fate and (is_new or fate != REPLACES):
                lists.setdefault(fate, []).append(student)
    lists["No student is named; run each file alone with --student ID"] = [
        f"{one.origin.name} is {one.student}"
        for one in download.submissions
        if one.nameless and one.student in roster.work
    ]
    lists["Kept but not graded, because they are removed or have a team's grade"] = list(
        students & roster.set_aside
    )
    for title, names in lists.items():
        if names:
            yield f"{title}: {', '.join(sorted(names))}."
