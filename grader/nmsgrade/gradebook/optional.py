"""Grade only some lessons of an assignment. The others are in source/<assignment>/optional/."""

from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from nmsgrade.authoring.lessons import OPTIONAL, notebooks_in, source_notebooks
from nmsgrade.errors import Refusal
from nmsgrade.files import rename
from nmsgrade.gradebook import course
from nmsgrade.gradebook.facts import migrate_and_check
from nmsgrade.intake.course_assignment import results_folder
from nmslab.notebooks.reading import read


def chosen_lessons(directory: Path, words: Sequence[str]) -> dict[str, set[str]]:
    """By assignment, the lessons that the words name. An assignment's name gives all of its own."""
    paths = source_notebooks(course.source_folder(directory))
    labels = {key: _label(path) for key, path in paths.items()}
    chosen: dict[str, set[str]] = {}
    for word in " ".join(words).replace(",", " ").split():
        found = [
            key.split("/")
            for key, label in labels.items()
            if word.casefold().removesuffix(".ipynb").strip("/")
            in map(str.casefold, [label, key, *key.split("/")])
        ]
        if len({assignment for assignment, _ in found}) != 1:
            known = "\n".join(f"  {label:<4}{key}" for key, label in labels.items())
            raise Refusal(f"{word!r} must name one lesson or one assignment. There are:\n{known}")
        for assignment, lesson in found:
            chosen.setdefault(assignment, set()).add(lesson)
    return chosen


def _label(path: Path) -> str:
    """The label in a lesson's title, such as F3 in "F3 · Soft-NMS"."""
    label, dot, _ = read(path.read_bytes()).title.partition(" · ")
    return label if dot else ""


def grade_only(directory: Path, name: str, lessons: set[str]) -> None:
    """Move notebooks into or out of optional/. The next `opened_facts` updates the gradebook."""
    migrate_and_check(directory)
    source = course.source_folder(directory) / name
    (source / OPTIONAL).mkdir(exist_ok=True)
    with FileLock(results_folder(directory, name) / ".lock"):
        # Move the lessons that count first, so that the assignment is never empty.
        for path in sorted(notebooks_in(source), key=lambda path: path.stem not in lessons):
            rename(path, (source if path.stem in lessons else source / OPTIONAL) / path.name)
