"""nbgrader's submitted/ folder shows the work that counts, and a change there is a hand-in."""

import re
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from nmsgrade.files import move_aside, rename, write_files
from nmsgrade.intake.counting import WorkThatCounts
from nmsgrade.intake.course_assignment import SECRET, Assignment
from nmsgrade.intake.history import Arrival, Folder, HandIn, History, content, timestamp_of
from nmsgrade.intake.layouts import TIMESTAMP, of_submitted
from nmslab.notebooks.digest import digest
from nmslab.notebooks.sorting import sort_out

PROBLEMS = "unread.txt"  # tells the instructor why some work could not be read
OF_NBGRADER = re.compile(r"\S+ \d\d:\d\d:\d\d(\.\d+ \S+)?")  # as zip_collect and collect write


def record_edit(history: History, student: str, assignment: Assignment) -> HandIn | None:
    """Add to the history whatever the instructor or `nbgrader collect` has changed there."""
    path = assignment.folder(assignment.submitted, student)
    if not path.is_dir():
        return None
    edit = now = read_folder(path, "submitted/", history, student, list(assignment.lessons))
    before = history.index.folders.get(student)
    if before and _files_of(now) == _files_of(before.content):
        return None
    if before and now.arrival.timestamp == before.content.arrival.timestamp:
        edit = _changes(now, before.content, assignment)
    elif _is_written_by_hand(now, before.content if before else None):
        edit = replace(now, arrival=Arrival(now.arrival.timestamp, by_hand=True))
        if before and _files_of(now)[:2] == _files_of(before.content)[:2]:
            edit = replace(edit, made=0, notebooks={}, others={}, problems={})  # only the time
    shows = before.shows if before else {}
    earlier = history.of(student, *shows)
    if earlier or edit.arrival.timestamp:
        times = [one.made for one in earlier]
        if edit.arrival.timestamp:
            times.append(edit.made)
        edit = replace(edit, clock="edit", made=max(times))
    history.index.hand_ins.append(edit)
    is_whole = before or not earlier or edit.arrival.timestamp
    count = len(history.of(student)) if is_whole else 0
    history.index.folders[student] = Folder(now, shows | {student: count})
    return edit


def _is_written_by_hand(now: HandIn, before: HandIn | None) -> bool:
    """Whether a person wrote this new timestamp.

    `nbgrader collect` would have brought a new secret with it.
    """
    if now.others.get(SECRET) != (before.others.get(SECRET) if before else None):
        return False
    return bool(before or now.arrival.timestamp) and not OF_NBGRADER.fullmatch(
        now.arrival.timestamp
    )


def read_folder(
    path: Path, origin: str, history: History, student: str, lessons: list[str]
) -> HandIn:
    """A student's folder that is in submitted/, or once was."""
    [one] = history.read(replace(of_submitted(path, lessons), student=student, name=student))
    others = {name: key for name, key in one.others.items() if name != PROBLEMS}
    problems = {why: files for why, files in one.problems.items() if PROBLEMS not in files}
    return replace(one, origin=origin, clock="found", others=others, problems=problems)


def _files_of(folder: HandIn) -> tuple[object, ...]:
    return folder.notebooks, folder.others, folder.arrival.timestamp


def _changes(now: HandIn, before: HandIn, assignment: Assignment) -> HandIn:
    """Only the notebooks that an edit touches, themselves or through a file that they use."""
    changed = {name for name, _ in now.notebooks.items() - before.notebooks.items()}
    edited = {key for _, key in now.others.items() - before.others.items()}
    notebooks, others = (
        {name: content(assignment.results, [now], key) for name, key in files.items()}
        for files in (now.notebooks, now.others)
    )
    work = sort_out(notebooks.items(), others, assignment.course, assignment.recognise)
    for copies in work.copies.values():
        changed |= {copy.name for copy in copies if edited & set(map(digest, copy.files.values()))}
    return replace(
        now,
        notebooks={name: key for name, key in now.notebooks.items() if name in changed},
        problems={why: files for why, files in now.problems.items() if why not in before.problems},
        arrival=Arrival(),
    )


def files_to_show(found: WorkThatCounts) -> dict[str, str]:
    """The files for a student's folder in submitted/, each name with its digest.

    A second copy of a lesson, or one whose files clash with others, gets a folder of its own.
    """
    files: dict[str, bytes] = {}
    for lesson, copies in found.copies.items():
        notebook = f"{lesson}.ipynb"
        files[notebook] = copies[0].data
        for number, copy in enumerate(copies, start=1):
            own = copy.files | {notebook: copy.data}
            clash = any(files.get(name, data) != data for name, data in own.items())
            apart = clash or own.keys() & {PROBLEMS, TIMESTAMP}
            home = PurePosixPath(f"{lesson}, copy {number}" if apart else "")
            files |= {str(home / name): data for name, data in own.items()}
    if found.problems:
        rejected = dict.fromkeys(data for one in found.history for data in one.rejected)
        files |= {f"unread-{number}.ipynb": data for number, data in enumerate(rejected, start=1)}
    return {name: digest(data) for name, data in files.items()}


def show(
    history: History,
    work: Mapping[str, Sequence[HandIn]],
    files: Mapping[str, tuple[dict[str, str], str]],
    assignment: Assignment,
) -> None:
    """Give each student in `work` a folder with their files and problems, and nobody else one.

    A folder that is missing is never taken for an edit. So the old ones go first, then the new ones
    are recorded, and only then do they appear.
    """
    folders, drafts = history.index.folders, {}
    for student in folders.keys() - work.keys():
        _move_aside(student, assignment)
        del folders[student]
    for student, hand_ins in work.items():
        path, before = assignment.folder(assignment.submitted, student), folders.get(student)
        shows = Counter(one.student for one in hand_ins)
        if student not in files or before and before.shows == shows and path.is_dir():
            continue
        draft = _draft(path, hand_ins, *files[student], assignment)
        new = read_folder(draft, "submitted/", history, student, list(assignment.lessons))
        if before and _files_of(before.content) == _files_of(new) and path.is_dir():
            shutil.rmtree(draft)
        else:
            _move_aside(student, assignment)
            drafts[draft] = path
        folders[student] = Folder(new, dict(shows))
    history.save()
    for draft, path in drafts.items():
        rename(draft, path)


def _draft(
    path: Path, hand_ins: Sequence[HandIn], keys: dict[str, str], problems: str, of: Assignment
) -> Path:
    files = {name: content(of.results, hand_ins, key) for name, key in keys.items()}
    texts = {TIMESTAMP: timestamp_of(hand_ins), PROBLEMS: problems}
    files |= {name: text.encode(errors="replace") for name, text in texts.items() if text}
    draft = path.with_name(f".{path.name}")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    write_files(draft, files)
    return draft


def _move_aside(student: str, assignment: Assignment) -> None:
    if (path := assignment.folder(assignment.submitted, student)).exists():
        move_aside(path, assignment.replaced(student))
