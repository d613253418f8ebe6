"""Take the facts out of a course directory of format 1 or 2. Its work is then judged afresh.

No older file is changed, and the format is raised last. So the next command finishes a migration
that was interrupted.
"""

import json
import math
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock
from nbgrader import api
from sqlalchemy import select

from nmsgrade.errors import Refusal
from nmsgrade.files import read_json
from nmsgrade.gradebook import course, database
from nmsgrade.gradebook.decisions import Decisions, Mark
from nmsgrade.gradebook.ledger import (
    GradeFields,
    Ledger,
    Shown,
    ShownWork,
    is_from_page,
    transaction,
)
from nmsgrade.gradebook.rows import PAGE_MARK
from nmsgrade.intake.class_list import Person
from nmsgrade.intake.course_assignment import HISTORY, REPLACED
from nmsgrade.intake.history import INDEX, Arrival, Folder, HandIn, History
from nmsgrade.intake.submitted import read_folder
from nmsgrade.judging.results import Answer

Json = dict[str, Any]
RESULT_FOLDERS = ("merged", "removed", "kept")  # each with a result for some students


@dataclass
class OldResult:
    """The parts of an old result that we need."""

    student: str
    name: str = ""
    lms: str = ""
    lms_id: str = ""
    late: bool = False
    problem: str = ""
    missing: list[str] = field(default_factory=list)
    answers: list[Json] = field(default_factory=list)

    @property
    def person(self) -> Person:
        return Person(self.name, self.lms, self.lms_id)

    @property
    def versions(self) -> dict[str, str]:
        answers = (Answer(**one) for one in self.answers)
        return {answer.key: answer.version for answer in answers}

    def lessons_that_are_in(self, versions: dict[str, str]) -> set[str]:
        """The lessons of this result whose answers have exactly these versions."""
        differing = {key.partition("/")[0] for key, _ in self.versions.items() - versions.items()}
        return {answer["lesson"] for answer in self.answers} - differing - set(self.missing)


def migrate(directory: Path) -> None:
    """A directory of today's format is left as it is, and one of a newer format is refused."""
    if course.own_settings(directory).format == course.FORMAT:
        return
    with FileLock(directory / ".lock"):
        used = [*directory.glob("results/*/kept"), *directory.glob("results/*/class.json")]
        folders = {path.parent.name: path.parent for path in used}
        kept = (path.parents[1] for path in directory.glob("results/*/kept/[!.]*.json"))
        graded = {folder.name for folder in kept if (folder / "grades.csv").exists()}
        names = select(api.Assignment.name)
        database.refuse_lost(directory, set(folders), names)
        database.refuse_lost(directory, graded, names.join(api.Assignment.submissions))
        for folder in sorted(folders.values()):
            if not (folder / INDEX).exists():
                _convert(directory, folder)
        replace(course.own_settings(directory), format=course.FORMAT).save(directory)


def _convert(directory: Path, folder: Path) -> None:
    paths = [path for home in RESULT_FOLDERS for path in sorted(folder.glob(f"{home}/[!.]*.json"))]
    results = {path.stem: read_json(path, OldResult) for path in paths}
    history, layout = History(folder), course.nbgrader_settings(directory)
    decisions = _decisions(folder)
    for student, result in results.items():
        submitted = Path(layout.format_path(layout.submitted_directory, student, folder.name))
        if (folder / HISTORY / student / "index.json").exists():
            _take_history(result, submitted, history, decisions.merged)
        elif (folder / "kept" / f"{student}.json").exists():
            _take_folders(result, submitted, history)
    with database.opened(directory) as book, transaction(book, folder.name) as ledger:
        decisions.due = ledger.rows.assignment["duedate"]
        ledger.decisions, ledger.shown, ledger.has_begun = decisions, Shown(), True
        _describe_rows(results, ledger)
        for path in [*folder.glob("removed/*/marks.json"), *folder.glob("merged/*/marks.json")]:
            _take_marks(read_json(path, Json), results[path.parent.name], ledger)
        ledger.take_edits()
    history.save()


def _decisions(folder: Path) -> Decisions:
    old = read_json(folder / "class.json", Json)
    for uploads in old.get("uploads", {}).values():
        uploads |= {moment: (0, most_late) for moment, most_late in uploads.items()}
    return msgspec.convert(old | {"merged": read_json(folder / "names.json", Json)}, Decisions)


def _take_history(
    result: OldResult, submitted: Path, history: History, merged: dict[str, str]
) -> None:
    """Import a student's hand-ins from format 2, without the copies that a merge made there."""
    kept = history.results / HISTORY / result.student
    index = read_json(kept / "index.json", Json)
    others = history.of(*(old for old, new in merged.items() if new == result.student))
    copied = [(one.notebooks, one.made) for one in others]
    own = [_hand_in(old, result) for old in index["hand_ins"]]
    if all(one.is_repair and not one.made for one in own):  # all of it came from format 1
        made = min(path.stat().st_mtime for path in (*kept.iterdir(), *submitted.glob("*")))
        own = [replace(one, clock="found", made=made) for one in own]
    history.index.hand_ins += [one for one in own if (one.notebooks, one.made) not in copied]
    if index["submitted"]:
        shows = {one.student: len(history.of(one.student)) for one in (*others, *own)}
        history.index.folders[result.student] = Folder(_hand_in(index["submitted"], result), shows)


def _hand_in(old: Json, result: OldResult) -> HandIn:
    arrival = Arrival(old.get("timestamp", ""), old["late"] if old.get("upload") else None)
    if old.get("downloaded") and not old.get("upload") and not arrival.timestamp:
        arrival = Arrival(saved=datetime.fromtimestamp(old["downloaded"]), moodle_id=result.lms_id)
    elif result.late and not old["made"]:
        arrival = Arrival(late=True)
    if isinstance(old["problems"], list):
        old["problems"] = {why: [why] for why in old["problems"]}
    added = {"student": result.student, "person": result.person, "arrival": arrival}
    return msgspec.convert(old | msgspec.to_builtins(added), HandIn)


def _take_folders(result: OldResult, submitted: Path, history: History) -> None:
    """Import a student's hand-ins from format 1, which had them in replaced/ and submitted/."""
    if not submitted.is_dir():
        raise Refusal(
            f"{submitted} is missing. Restore it from a backup. To go on without that student, "
            f"delete {history.results / 'kept' / result.student}.json."
        )
    student, lessons = result.student, list({answer["lesson"] for answer in result.answers})
    earlier = (history.results / REPLACED / student).glob("[0-9]*")
    for path in [*sorted(earlier, key=lambda path: (len(path.name), path.name)), submitted]:
        origin = "submitted/" if path == submitted else f"{REPLACED}/{path.name}"
        one = read_folder(path, origin, history, student, lessons)
        if path == submitted and result.problem and not one.notebooks and not one.problems:
            one = replace(one, problems={result.problem: [result.problem]})
        arrival = replace(one.arrival, late=result.late or None)
        history.index.hand_ins.append(replace(one, person=result.person, arrival=arrival))
    history.index.folders[student] = Folder(one, {student: len(history.of(student))})


def _describe_rows(results: dict[str, OldResult], ledger: Ledger) -> None:
    """Record which work the rows showed, so that each mark stays with the work it was given to."""
    for student, result in results.items():
        if (student,) in ledger.rows.submissions:
            ledger.shown.work[student] = ShownWork([student], True, {}, result.versions)
            row = ledger.rows.students[student,]
            if f"{row['first_name'] or ''} {row['last_name']}".split() == result.name.split():
                ledger.shown.names[student] = row["last_name"], row["first_name"]
    for old, student in ledger.decisions.merged.items():
        if old in results and (work := ledger.shown.work.get(student)):
            work.ids.append(old)
            work.owners |= dict.fromkeys(results[old].lessons_that_are_in(work.versions), old)


def _take_marks(old: Json, result: OldResult, ledger: Ledger) -> None:
    """Import the marks of a student who was removed, merged or put in a team."""
    decisions, student = ledger.decisions, result.student
    if student in decisions.merged:
        if not (work := ledger.shown.work.get(decisions.merged[student])):
            return
        # The merge copied the marks to the other student's rows. What those rows have now is newer,
        # even if it is blank.
        work.fields.grades |= dict.fromkeys(old["grades"], GradeFields(math.nan))
        work.fields.comments |= old["comments"]
        old |= {"flagged": [], "extension": None}
    pages = {row.grade_id: row for row in ledger.rows.book.db.execute(select(PAGE_MARK))}
    for key, given in old["grades"].items():
        version = None if given["needs_a_look"] else result.versions.get(key, "")
        mark = Mark(0, version, given["manual"], given["points"], given["extra"])
        if (page := pages.get(given["id"])) and is_from_page(mark.score, mark.out_of, page.share):
            mark = replace(mark, score=page.share, out_of=1, items=json.loads(page.items))
        decisions.add_mark(student, key, mark)
    decisions.comments[student], decisions.flagged[student] = old["comments"], old["flagged"]
    if old["extension"] and decisions.due:
        extension = msgspec.convert(old["extension"], timedelta)
        decisions.extensions.setdefault(student, decisions.due + extension)
