"""nbgrader's submitted/ folder shows the work that counts, and a change made there counts too."""

import shutil
from dataclasses import replace
from pathlib import Path, PurePosixPath

from nmsgrade.files import rename, write_files
from nmsgrade.intake.counting import WorkThatCounts
from nmsgrade.intake.course_assignment import Assignment, digest, move_aside
from nmsgrade.intake.history import HandIn, History
from nmsgrade.intake.layouts import TIMESTAMP, of_submitted
from nmsgrade.intake.reading import Problems
from nmslab.notebooks.files import is_litter
from nmslab.notebooks.sorting import sort_out

PROBLEMS = "unread.txt"  # why some work could not be read, so that no regrade turns it into 0


def record_edits(history: History, student: str, assignment: Assignment) -> None:
    """Add to the history whatever the instructor or `nbgrader collect` has changed there."""
    folder = assignment.folder(assignment.submitted, student)
    if not folder.is_dir():
        return
    before = history.index.submitted
    now = read_folder(folder, "submitted/", history, list(assignment.lessons))
    if before is None or now.timestamp != before.timestamp:
        history.add_edit(now)
    elif (now.notebooks, now.others, now.problems) != (
        before.notebooks,
        before.others,
        before.problems,
    ):
        history.add_edit(_changes(now, before, history, assignment))
    history.index.submitted = now


def read_folder(folder: Path, origin: str, history: History, lessons: list[str]) -> HandIn:
    """A student's folder that is in submitted/, or once was."""
    [hand_in] = history.read(of_submitted(folder, lessons), origin)
    if PROBLEMS not in hand_in.others:
        return hand_in
    others = dict(hand_in.others)
    text = history.files({PROBLEMS: others.pop(PROBLEMS)})[PROBLEMS].decode(errors="replace")
    problems = {why: files for why, files in hand_in.problems.items() if PROBLEMS not in files}
    return replace(hand_in, others=others, problems=problems_in(text[:2000]) | problems)


def problems_in(text: str) -> Problems:
    """Of a result's `problem`, only the text is left. It has the files' names in it."""
    return {why: [why] for why in text.split("; ") if why}


def _changes(now: HandIn, before: HandIn, history: History, assignment: Assignment) -> HandIn:
    """Only the notebooks that an edit touches, themselves or through a file that they use."""
    changed = {name for name, _ in now.notebooks.items() - before.notebooks.items()}
    edited = {key for _, key in now.others.items() - before.others.items()}
    notebooks, others = history.files(now.notebooks).items(), history.files(now.others)
    for copies in sort_out(
        notebooks, others, assignment.course, assignment.recognise
    ).copies.values():
        changed |= {copy.name for copy in copies if edited & set(map(digest, copy.files.values()))}
    return replace(
        now,
        notebooks={name: key for name, key in now.notebooks.items() if name in changed},
        problems={why: files for why, files in now.problems.items() if why not in before.problems},
        timestamp="",
    )


def write_folder(
    found: WorkThatCounts, history: History, student: str, timestamp: str, assignment: Assignment
) -> None:
    """Put the work that counts where nbgrader expects it. What it replaces is moved aside."""
    files, folder = _files(found), assignment.folder(assignment.submitted, student)
    files |= {TIMESTAMP: timestamp.encode()} if timestamp else {}
    draft = folder.with_name(f".{folder.name}")  # so that no half folder is taken for an edit
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    write_files(draft, files)
    if folder.exists() and _contents(folder) == _contents(draft):  # the disk may not hold them all
        shutil.rmtree(draft, ignore_errors=True)
        return
    history.index.submitted = read_folder(draft, "submitted/", history, list(assignment.lessons))
    if folder.exists():
        move_aside(folder, assignment.replaced(student))
    rename(draft, folder)
    history.save()


def _contents(folder: Path) -> dict[str, bytes]:
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    return {
        n: path.read_bytes() for n, path in paths.items() if path.is_file() and not is_litter(n)
    }


def _files(found: WorkThatCounts) -> dict[str, bytes]:
    """A second copy, or one whose files differ from another lesson's, gets a folder of its own."""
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
        files[PROBLEMS] = "; ".join(found.problems).encode(errors="replace")
    return files
