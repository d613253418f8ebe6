"""Sort a learner's files: the copies of each lesson, and the files that they use."""

import os
import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from nmslab.notebooks.files import Folder, is_litter, used_files
from nmslab.notebooks.plan import Plan, plan
from nmslab.notebooks.reading import (
    Cell,
    Notebook,
    Recogniser,
    Unreadable,
    installed_lessons,
    read,
)
from nmslab.notebooks.written import with_pictures

SCRATCH = re.compile(r"Untitled\d*")  # what Jupyter calls a new notebook


@dataclass(frozen=True)
class Copy:
    """A learner's copy of a lesson."""

    name: str  # the name of its file
    data: bytes
    plan: Plan
    files: dict[str, bytes]  # the modules, data and pictures that it uses, by relative path

    @property
    def written(self) -> dict[str, Cell]:
        """Its written answers, with the pictures that they link to."""
        return {id_: with_pictures(cell, self.files) for id_, cell in self.plan.written.items()}


@dataclass
class Work:
    """One learner's files, sorted out."""

    copies: dict[str, list[Copy]] = field(default_factory=dict)  # by lesson, the likeliest first
    unreadable: dict[str, str] = field(default_factory=dict)  # file name: why
    foreign: list[str] = field(default_factory=list)  # notebooks that are no lesson
    # The foreign notebooks whose metadata names an unknown lesson, and their files.
    unknown: dict[str, bytes] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)  # other files, which no lesson uses


def sort_out(
    notebooks: Iterable[tuple[str, bytes]],
    others: Mapping[str, bytes],
    lessons: Mapping[str, Notebook],
    recognise: Callable[[Notebook], str | None],
) -> Work:
    """Sort the files by lesson. `notebooks` come oldest first. Only used `others` are read."""
    work, used = Work(), set[str]()
    found, scratch = [], {}
    for name, data in notebooks:
        try:
            notebook = read(data)
        except Unreadable as reason:
            if data.strip() or not SCRATCH.fullmatch(PurePosixPath(name).stem):
                work.unreadable[name] = str(reason)
            continue
        if lesson := recognise(notebook):
            found.append((name, data, lesson, plan(notebook, lessons[lesson])))
        elif "/" in notebook.lesson:
            text = "\n".join(cell.source for cell in notebook.cells)
            work.foreign.append(name)
            work.unknown |= {name: data} | {
                n: others[n] for n in used_files(name, text, others).values()
            }
        elif not notebook.lesson:  # pages such as the welcome page are not work
            work.foreign.append(name)
            scratch[name] = data
    beside: Mapping[str, bytes] = ChainMap(scratch, others)  # type: ignore[arg-type]
    for name, data, lesson, its_plan in found:
        names = used_files(name, its_plan.own_text, beside)
        used.update(names.values())
        copy = Copy(name, data, its_plan, {path: beside[names[path]] for path in names})
        work.copies.setdefault(lesson, []).insert(0, copy)
    for lesson, copies in work.copies.items():
        copies.sort(key=lambda copy: _likelihood(copy, lesson), reverse=True)  # noqa: B023
    work.foreign = [name for name in work.foreign if name not in used]
    work.unused = [name for name in others if name not in used and name not in work.unknown]
    return work


def own_work(
    notebooks: Iterable[tuple[str, bytes]], others: Mapping[str, bytes], where: str
) -> Work:
    """A learner's files, sorted out against the installed course."""
    lessons = installed_lessons()
    recognise = Recogniser(lessons)

    def installed_lesson(notebook: Notebook) -> str | None:
        """The notebook's lesson, or None for an instructor's own, even if that is like ours."""
        return recognise(notebook) if notebook.lesson in ("", *lessons) else None

    work = sort_out(notebooks, others, lessons, installed_lesson)
    if not work.copies and not work.unreadable:
        raise ValueError(f"There is no notebook of an assignment in {where}.")
    return work


def work_in(path: Path) -> Work:
    """The learner's work in a folder, or in one notebook."""
    advice = "Give an assignment's folder, such as 1-chapter, or a notebook in it."
    if not path.exists():
        raise ValueError(f"{path} does not exist. {advice}")
    if path.is_file() and path.suffix == ".zip":
        raise ValueError(f"{path} is a zip. {advice}")
    root = path if path.is_dir() else path.parent
    found = sorted(path.rglob("*.ipynb"), key=os.path.getmtime) if path.is_dir() else [path]
    names = [file.relative_to(root).as_posix() for file in found]
    notebooks = ((name, (root / name).read_bytes()) for name in names if not is_litter(name))
    work = own_work(notebooks, Folder(root), str(path))
    return work if path.is_dir() else replace(work, unused=[])


def filled_in_any(copies: Iterable[Copy]) -> set[str]:
    """The written answers that have text in their own cell, in any copy of a lesson."""
    return {name for copy in copies for name in copy.plan.filled_in}


def _likelihood(copy: Copy, lesson: str) -> tuple[int, bool]:
    return copy.plan.attempted, PurePosixPath(copy.name).stem == PurePosixPath(lesson).name
