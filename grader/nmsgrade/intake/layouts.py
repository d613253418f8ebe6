"""Tell from names alone how a class's files are laid out, and whose each of them is."""

import json
import re
import zlib
from collections import Counter
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from nmsgrade.errors import Refusal
from nmsgrade.intake import lms, resubmission
from nmsgrade.intake.entries import DAMAGE, Entry, by_top, inside, is_file, of_class_zip, of_folder
from nmsgrade.intake.names import caseless
from nmsgrade.intake.reading import OTHER_ARCHIVES, open_entry
from nmsgrade.intake.students import (
    Submission,
    lms_student_id,
    readable,
    safe_student_id,
    tell_apart,
)

Groups = dict[str, list[Entry]]  # by top-level name

SUBMITTED, TIMESTAMP = "submitted", "timestamp.txt"  # nbgrader's names
NAMELESS = "no student is named in"
EXTENSIONS = re.compile(r"(\.(ipynb|txt|json|zip|rar|7z|tar|t?gz|pdf|html|py|docx?))+$", re.I)
WORK = re.compile(r"\.(ipynb|json$|zip$|rar$|7z$|tar$|t?gz$)", re.I)
CLERICAL = re.compile(r"readme(\.\w+)?|index\.html|.*\.(csv|tsv|xlsx?|ods)", re.I)
COPY = re.compile(r"(\s*\(\d+\)|-Copy\d+|( -)? copy( \d+)?)+$|^Copy of ", re.I)
PACKED_COPY = re.compile(r", copy \d+$")  # with "added", the folders that `nmslab pack` makes
ATTEMPT = re.compile(r"(?:attempt|submission|version)[ _-]?(\d{1,6})", re.I)


def submissions_in(path: Path, assignment: str, lessons: list[str]) -> list[Submission]:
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
            one.notes.append(resubmission.several_attempts(len(one.entries)))
    return sorted(submissions, key=lambda one: (one.student.casefold(), one.student))


def of_submitted(folder: Path, lessons: list[str]) -> Submission:
    """One student's folder for one assignment, under nbgrader's submitted/."""
    one = _of_collected(folder.parent.name, folder.parent, of_folder(folder))
    return replace(one, lessons=lessons)


def _students(path: Path, assignment: str, lessons: list[str]) -> list[Submission]:
    if path.is_file() and _is_packed(path.name, assignment):
        return _plain({path.name: [Entry((path.name,), path)]}, "", assignment, lessons, path)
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
    others = labelled + _plain(groups, owner, assignment, lessons, path)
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
    """Whether a lone folder is one student's work, and not a folder around the whole class."""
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
            files = inside(own) or [entry for entry in own if entry.problem]
            submissions.append(_of_collected(student, group[0].path, files))
        elif is_file(group) or any(is_file(other) for other in assignments.values()):
            strays[student] = group
    return submissions, strays


def _of_collected(student: str, origin: Path, entries: list[Entry]) -> Submission:
    stamps = [entry for entry in entries if entry.parts == (TIMESTAMP,)]
    files = [entry for entry in entries if entry not in stamps]
    timestamp = _timestamp(stamps[0]) if stamps else ""
    return Submission(student, readable(student), origin, timestamp=timestamp, entries=[files])


def _timestamp(entry: Entry) -> str:
    if entry.problem:
        return ""
    try:
        with open_entry(entry, ZipFile(entry.path) if entry.member else None) as stream:
            return (data := stream.read(200)).decode(json.detect_encoding(data)).strip()
    except DAMAGE:
        return ""


def _labelled(groups: Groups) -> tuple[list[Submission], Groups]:
    """The students that an LMS has named, and the entries that are left."""
    canvas = {top: label for top in groups if (label := lms.canvas(top))}
    if 2 * len(canvas) < sum(not CLERICAL.fullmatch(top) for top in groups):
        canvas = {}  # a few such names are chance
    labels = canvas | {top: label for top in groups if (label := lms.moodle(top))}
    people: dict[tuple[str, str, str], dict[str, lms.Label]] = {}
    for top, label in sorted(labels.items(), key=lambda item: item[1].upload):
        key = label.lms, label.id, caseless(lms_student_id(label.name, ""))
        people.setdefault(key, {})[top] = label
    rest = {top: group for top, group in groups.items() if top not in labels}
    return [_of_lms(own, groups) for own in people.values()], rest


def _of_lms(labels: dict[str, lms.Label], groups: Groups) -> Submission:
    """The submission that an LMS's entries for one student make up.

    A file that comes again, which Canvas renames to `work-1.ipynb`, is a later attempt.
    """
    uploads = [(label, groups[top]) for top, label in labels.items()]
    attempts: dict[int, list[Entry]] = {}
    seen: Counter[str] = Counter()
    for label, group in uploads:
        file = lms.original_name(label.file) if label.upload else ""
        seen[file] += bool(file)
        named = [replace(entry, parts=(label.file or entry.parts[0],)) for entry in group]
        files = [entry for entry in named if not entry.is_folder]
        attempts.setdefault(max(seen[file], 1), []).extend(inside(group) or files)
    label, group = uploads[-1]
    student, name = lms_student_id(label.name, label.id), readable(label.name)
    one = Submission(student, name, group[0].path, label.lms, label.id, label.late)
    names = list(map(readable, labels))
    return replace(one, upload=label.upload, lms_names=names, entries=list(attempts.values()))


def _plain(
    groups: Groups, owner: str, assignment: str, lessons: list[str], path: Path
) -> list[Submission]:
    """One student for each name. What bears no name belongs to the folder's `owner`."""
    titles = [*lessons, assignment]
    clerical = {t: g for t, g in groups.items() if is_file(g) and CLERICAL.fullmatch(t)}
    names = {t: _name(t, is_file(g), titles) for t, g in groups.items() if t not in clerical}
    # `nmslab pack` gives everyone's zip the same name, so each such zip is another student's.
    zips = [top for top in names if is_file(groups[top]) and top.lower().endswith(".zip")]
    packed = [top for top in zips if not names[top] or _is_packed(top, assignment)]
    names |= {top: id_by_content(groups[top]) for top in packed}
    work = [top for top in names if any(map(_is_work, groups[top]))]
    if work and not any(names[top] for top in work):  # one student's, with their modules and data
        names = dict.fromkeys(groups, "")
    owned = [entry for top, name in names.items() if not name for entry in groups[top]]
    has_owner = bool(_name(owner, True, titles)) and not _is_packed(owner, assignment)
    if owned and not has_owner:
        owner = id_by_content([Entry((), path)] if path.is_file() else owned)
    people: dict[str, list[str]] = {}
    for top, name in names.items():
        people.setdefault(safe_student_id(name or owner), []).append(top)
    submissions = []
    for student, tops in people.items():
        entries = [entry for top in tops for entry in groups[top]]
        name, first, listed = names[tops[0]], entries[0], readable(", ".join(tops))
        origin = first.path if name or path.is_file() else first.path.parent
        one = Submission(student, readable(name or owner), origin, entries=_attempts(entries))
        one.nameless = tops[0] in packed or not name and not has_owner
        if one.nameless or not name and len(people) > 1:
            one.notes.append(f"{NAMELESS} {listed}")
        elif name and tops[1:]:
            one.notes.append(f"put together from {listed}")
        submissions.append(one)
    return submissions


def _is_work(entry: Entry) -> bool:
    """Whether it may be or hold a notebook. JSON in a folder is more likely to be data."""
    return bool(WORK.search(entry.name)) and not (entry.parts[1:] and entry.name.endswith(".json"))


def _is_packed(file: str, assignment: str) -> bool:
    """Whether it has the name that `nmslab pack` gives, also as a browser numbers it."""
    stem = COPY.sub("", EXTENSIONS.sub("", file))
    return bool(re.fullmatch(rf"{re.escape(assignment)}-hand-in([ _-]\d{{1,2}})?", stem, re.I))


def id_by_content(entries: list[Entry], name: str = "unnamed") -> str:
    """An id that the same files always get, wherever they are."""
    checksums = sorted(entry.checksum for entry in entries if not entry.is_folder)
    return f"{name}_{zlib.crc32(repr(checksums).encode()):08x}"


def _name(top: str, loose: bool, titles: list[str]) -> str:
    """The student in `Ada`, `Ada.zip` or `Ada_<lesson>.ipynb`; nobody in `<lesson> (1).ipynb`."""
    if not loose:
        return "" if PACKED_COPY.sub("", top) in (*titles, "added") else top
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
