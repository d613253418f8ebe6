"""Tell from names alone how a class's files are laid out, and whose each of them is."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from nmsgrade.errors import Refusal
from nmsgrade.intake import lms
from nmsgrade.intake.entries import DAMAGE, Entry, by_top, inside, is_file, of_class_zip, of_folder
from nmsgrade.intake.reading import OTHER_ARCHIVES, open_entry
from nmsgrade.intake.students import Submission, lms_student, plain_student, readable, tell_apart

Groups = dict[str, list[Entry]]  # by top-level name

SUBMITTED, TIMESTAMP = "submitted", "timestamp.txt"  # nbgrader's names
EXTENSIONS = re.compile(r"(\.(ipynb|txt|json|zip|rar|7z|tar|t?gz|pdf|html|py|docx?))+$", re.I)
WORK = re.compile(r"\.(ipynb|json$|zip$|rar$|7z$|tar$|t?gz$)", re.I)
CLERICAL = re.compile(r"readme(\.\w+)?|index\.html|.*\.(csv|tsv|xlsx?|ods)", re.I)
COPY = re.compile(r"(\s*\(\d+\)|-Copy\d+|( -)? copy( \d+)?)+$|^Copy of ", re.I)
ATTEMPT = re.compile(r"(?:attempt|submission|version)[ _-]?(\d{1,6})", re.I)


def roster(path: Path, assignment: str, lessons: list[str]) -> list[Submission]:
    """Everyone who has an entry in a zip or a folder, by id. Their work is not read yet."""
    path = path.resolve()
    if path.is_dir() and (path / "nbgrader_config.py").exists():
        path /= SUBMITTED
    try:
        submissions = _students(path, assignment, lessons)
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from None
    if not submissions:
        raise Refusal(f"{path} holds nobody's work on {assignment}.")
    for one in submissions:
        one.lessons = lessons
        if len(one.entries) > 1:
            one.notes.append(f"{len(one.entries)} attempts; the last copy of each lesson counts")
    return sorted(submissions, key=lambda one: (one.student.casefold(), one.student))


def _students(path: Path, assignment: str, lessons: list[str]) -> list[Submission]:
    own = path.parent if path.name == assignment else path
    if own.parent.name == SUBMITTED and (own / assignment).is_dir():
        everyone = _students(own.parent, assignment, lessons)
        return [one for one in everyone if one.origin == own]
    groups, folders = _unwrapped(path, assignment)
    collected: list[Submission] = []
    if _is_collected(groups, folders[-1], assignment):
        collected, groups = _collected(groups, assignment)
    labelled, groups = _labelled(groups)
    owner = next((name for name in reversed(folders) if name != assignment), assignment)
    others = labelled + _plain(groups, owner, [*lessons, assignment], path)
    tell_apart(others + [replace(one, notes=[]) for one in collected])  # nbgrader's ids stay
    return collected + others


def _unwrapped(path: Path, assignment: str) -> tuple[Groups, list[str]]:
    """The entries inside any wrapping folders, and the names of those folders."""
    if path.is_dir():
        groups, folders = by_top(of_folder(path)), [path.name]
    elif not path.is_file():
        raise Refusal(f"{path} is neither a file nor a folder.")
    elif path.suffix.lower() in OTHER_ARCHIVES:
        raise Refusal(f"{path} is not a zip. Unpack it, and give the folder.")
    elif path.suffix.lower() == ".zip" or is_zipfile(path):
        groups, folders = by_top(of_class_zip(path)), [path.stem]
    else:
        return {path.name: [Entry((path.name,), path)]}, [EXTENSIONS.sub("", path.name)]
    while not _is_collected(groups, folders[-1], assignment):
        if _is_collected(by_top(inside(groups.get(SUBMITTED, []))), SUBMITTED, assignment):
            groups = {SUBMITTED: groups[SUBMITTED]}
        tops = [top for top in groups if not CLERICAL.fullmatch(top)]
        if len(tops) != 1 or is_file(groups[tops[0]]) or lms.moodle(tops[0]):
            break
        within = by_top(inside(groups[tops[0]]))
        if _is_one_students(within):
            break
        groups, folders = within, [*folders, tops[0]]
    return groups, folders


def _is_one_students(groups: Groups) -> bool:
    """Whether a lone folder is a class of one, and no wrapper."""
    if any(lms.moodle(top) or lms.canvas(top) for top in groups):
        return False
    loose = all(is_file(group) for group in groups.values())
    return loose and len(groups) < 2 or all(ATTEMPT.fullmatch(top) for top in groups)


def _is_collected(groups: Groups, folder: str, assignment: str) -> bool:
    """Whether this is nbgrader's <student>/<assignment>/, and no class that resembles it."""
    entries = [entry for group in groups.values() for entry in group]
    stamped = any(entry.parts[2:] == (TIMESTAMP,) for entry in entries)
    if folder == SUBMITTED:
        return stamped or any(entry.parts[1:2] == (assignment,) for entry in entries)
    return stamped and all(entry.is_folder or entry.parts[2:] for entry in entries)


def _collected(groups: Groups, assignment: str) -> tuple[list[Submission], Groups]:
    """The students who have this assignment, and the entries that nbgrader did not write."""
    submissions, strays = [], {}
    for student, group in groups.items():
        assignments = by_top(inside(group))
        if assignment in assignments:
            own = assignments[assignment]
            stamps = [entry for entry in own if entry.parts[1:] == (TIMESTAMP,)]
            files = inside(e for e in own if e not in stamps) or [e for e in own if e.problem]
            one = Submission(student, readable(student), group[0].path, entries=[files])
            one.timestamp = _timestamp(stamps[0]) if stamps else ""
            submissions.append(one)
        elif not assignments or any(is_file(other) for other in assignments.values()):
            strays[student] = group
    return submissions, strays


def _timestamp(entry: Entry) -> str:
    if entry.problem:
        return ""
    try:
        with open_entry(entry, ZipFile(entry.path) if entry.member else None) as stream:
            return stream.read(100).decode("utf-8-sig").strip()
    except DAMAGE:
        return ""


def _labelled(groups: Groups) -> tuple[list[Submission], Groups]:
    """The students that an LMS has named, and the entries that are left."""
    canvas = {top: label for top in groups if (label := lms.canvas(top))}
    if 2 * len(canvas) < sum(not CLERICAL.fullmatch(top) for top in groups):
        canvas = {}  # a few such names are chance
    labels = canvas | {top: label for top in groups if (label := lms.moodle(top))}
    people: dict[tuple[str, str, str], list[tuple[lms.Label, list[Entry]]]] = {}
    for top, label in sorted(labels.items(), key=lambda item: item[1].upload):
        key = label.lms, label.id, lms_student(label.name, "").casefold()
        people.setdefault(key, []).append((label, groups[top]))
    rest = {top: group for top, group in groups.items() if top not in labels}
    return [_of_lms(uploads) for uploads in people.values()], rest


def _of_lms(uploads: list[tuple[lms.Label, list[Entry]]]) -> Submission:
    """A file that comes again, which Canvas renames to `work-1.ipynb`, is a later attempt."""
    attempts: dict[int, list[Entry]] = {}
    seen: Counter[str] = Counter()
    for label, group in uploads:
        file = re.sub(r"-\d+(?=\.\w+$)", "", label.file) if label.upload else ""
        seen[file] += bool(file)
        named = [replace(entry, parts=(label.file or entry.parts[0],)) for entry in group]
        files = [entry for entry in named if not entry.is_folder]
        attempts.setdefault(max(seen[file], 1), []).extend(inside(group) or files)
    label, group = uploads[-1]
    student, name = lms_student(label.name, label.id), readable(label.name)
    entries = list(attempts.values())
    return Submission(
        student, name, group[0].path, label.lms, label.id, label.late, entries=entries
    )


def _plain(groups: Groups, owner: str, titles: list[str], path: Path) -> list[Submission]:
    """One student for each name. What bears no name belongs to the folder's `owner`."""
    groups = {t: g for t, g in groups.items() if not (is_file(g) and CLERICAL.fullmatch(t))}
    names = {top: _name(top, is_file(group), titles) for top, group in groups.items()}
    work = [top for top, group in groups.items() if any(WORK.search(e.name) for e in group)]
    nameless_zips = [top for top in work if not names[top] and top.lower().endswith(".zip")]
    if len(nameless_zips) > 1:  # `nmslab pack` gives everyone's zip the same name
        names |= {top: top[: -len(".zip")] for top in nameless_zips}
    if work and not any(names[top] for top in work):
        names = dict.fromkeys(names, "")
    people: dict[str, list[str]] = {}
    for top, name in names.items():
        people.setdefault(plain_student(name or owner), []).append(top)
    submissions = []
    for student, tops in people.items():
        entries = [entry for top in tops for entry in groups[top]]
        name, first = names[tops[0]], entries[0]
        origin = first.path if name or path.is_file() else first.path.parent
        notes = [f"put together from {readable(', '.join(tops))}"] if name and tops[1:] else []
        if not name and len(people) > 1:
            notes.append(f"no student is named in {readable(', '.join(tops))}")
        attempts = _attempts(entries)
        submissions.append(
            Submission(student, readable(name or owner), origin, notes=notes, entries=attempts)
        )
    return submissions


def _name(top: str, loose: bool, titles: list[str]) -> str:
    """The student in `Ada`, `Ada.zip` or `Ada_<lesson>.ipynb`; nobody in `<lesson> (1).ipynb`."""
    if not loose:
        return "" if top in titles else top
    stem = EXTENSIONS.sub("", top)
    title = "|".join(map(re.escape, sorted(titles, key=len, reverse=True)))
    pattern = rf"(?<![^\W_])({title}|Untitled\d*)(?![^\W_])"
    rest, count = re.subn(pattern, "", COPY.sub("", stem), flags=re.I)
    return rest.strip(" _-.") if count else stem


def _attempts(entries: list[Entry]) -> list[list[Entry]]:
    """Split by folders such as `attempt 2`. What is in none of them counts as the last."""
    attempts: dict[float, list[Entry]] = {}
    for entry in (entry for entry in entries if not entry.is_folder):
        match = next(filter(None, map(ATTEMPT.fullmatch, entry.parts[1:-1])), None)
        attempts.setdefault(int(match[1]) if match else float("inf"), []).append(entry)
    return [attempts[number] for number in sorted(attempts)]
