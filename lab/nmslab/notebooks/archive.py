"""The zip that a learner hands in."""

from io import BytesIO
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile

from nmslab.notebooks.sorting import Work


def assignment_of(work: Work) -> str:
    """The assignment that the work belongs to. Refuses work that the grader could not read."""
    for name, reason in work.unreadable.items():
        raise ValueError(f"{name} cannot be read: {reason}. Restore it or move it away first.")
    assignments = sorted({lesson.partition("/")[0] for lesson in work.copies})
    if len(assignments) > 1:
        raise ValueError(f"This folder holds {', '.join(assignments)}. Pack one at a time.")
    return assignments[0]


def packed(work: Work) -> tuple[str, bytes]:
    """The assignment's name, and a zip of its notebooks as saved, with the files that they use."""
    assignment = assignment_of(work)
    entries = {f"{assignment}/added/{name}": data for name, data in work.unknown.items()}
    for lesson, copies in sorted(work.copies.items()):
        name = PurePosixPath(lesson).name
        for number, copy in enumerate(copies, start=1):
            files = {f"{name}.ipynb": copy.data, **copy.files}
            fits = all(entries.get(f"{assignment}/{n}", data) == data for n, data in files.items())
            folder = assignment if fits else f"{assignment}/{name}, copy {number}"
            if number == 1 or copy.plan.attempted:
                entries |= {f"{folder}/{path}": data for path, data in files.items()}
    data = BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as archive:
        for path in sorted(entries):
            archive.writestr(path, entries[path])
    return assignment, data.getvalue()
