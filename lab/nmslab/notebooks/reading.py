"""Read notebooks, even damaged ones, and tell which lesson each one is."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from nmslab.notebooks.code import LONGEST, parsed
from nmslab.notebooks.colab import is_added, with_relative_links

# A wheel carries the course inside the package; a checkout has it at its top.
PACKAGED = Path(__file__).parents[1] / "course"
COURSE = PACKAGED if PACKAGED.is_dir() else Path(__file__).parents[3] / "course"

MOST_BYTES = 50_000_000
MOST_CELLS = 2_000
MOST_LINES = 20_000  # lines of code
TEXT_STUB = "YOUR ANSWER HERE"  # nbgrader's blank written answer, which earlier releases have
SO_FAR = re.compile(r"\w+: (\d+\.?\d*) of (0*[1-9]\d*\.?\d*) points so far")  # see `Exercise`


class Unreadable(ValueError):
    """A file is no notebook that can be marked. The text says why."""


@dataclass(frozen=True)
class Cell:
    """The parts of a notebook's cell that we use."""

    kind: str  # code, markdown or raw
    source: str
    id: str = ""
    grade_id: str = ""
    solution: bool = False  # the learner writes in it
    points: float | None = None  # None unless it is graded
    attachments: Any = None  # pictures pasted into markdown
    number: int = 0  # its place in its file, counting from 1
    ran: bool = False  # it had run without an error when the notebook was saved
    turn: int = 0  # Jupyter's execution count
    share: float = 0  # the share of the points in the saved output of a check that did not pass

    @property
    def is_test(self) -> bool:
        return self.kind == "code" and self.points is not None and not self.solution

    @property
    def is_written(self) -> bool:
        """Whether it is an answer that is marked by hand."""
        return self.solution and self.points is not None

    @property
    def is_coded(self) -> bool:
        """Whether it is an answer that tests mark."""
        return self.solution and self.points is None and self.kind == "code"

    @property
    def is_as_released(self) -> bool:
        """Whether it is an unedited cell of any release. The id of such a cell is its hash."""
        return self.id.partition("-")[0] == cell_id(self.source)

    @cached_property
    def text(self) -> str:
        """The source, without the spacing that editors change."""
        return "\n".join(line.rstrip() for line in self.source.strip().splitlines())


@dataclass(frozen=True, eq=False)
class Notebook:
    """A notebook's cells, and the lesson that its metadata names, if any."""

    cells: tuple[Cell, ...]
    lesson: str = ""
    python: tuple[int, ...] = ()  # the version that last ran it, such as (3, 13)

    @cached_property
    def title(self) -> str:
        """Its first main heading, such as "F3 · Soft-NMS"; empty if it has none."""
        prose = "\n".join(c.source for c in self.cells if c.kind == "markdown" and not c.solution)
        heading = re.search(r"^# (.+)", prose, re.MULTILINE)
        return heading[1] if heading else ""

    @cached_property
    def traits(self) -> set[str]:
        """Everything that can show which lesson this is."""
        traits = {self.lesson}
        for cell in self.cells:
            traits |= {cell.id, cell.grade_id, cell.text}
            if cell.kind == "code":
                own = (one for one in parsed(cell.source).statements if not one.is_import)
                traits |= {f"binds {name}" for statement in own for name in statement.binds}
        return traits - {""}


def cell_id(source: str) -> str:
    """The id of a lesson's cell that is not graded."""
    return hashlib.sha1(source.encode()).hexdigest()[:8]


def read(data: bytes) -> Notebook:
    """The notebook in a file's bytes. It need not be valid by nbformat's schema."""
    if len(data) > MOST_BYTES:
        raise Unreadable(f"it is larger than {MOST_BYTES // 10**6} MB; clear its outputs")
    if not data.strip():
        raise Unreadable("the file is empty")
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is cut short, or is not a notebook's JSON ({error})") from None
    cells = _entry(content, "cells", list)
    if not cells and not (isinstance(content, dict) and "cells" in content):
        raise Unreadable("it has no cells")
    if len(cells) > MOST_CELLS:
        raise Unreadable(f"it has more than {MOST_CELLS} cells")
    metadata = _entry(content, "metadata", dict)
    lesson = _entry(_entry(metadata, "nmslab", dict), "lesson", str)
    version = _entry(_entry(metadata, "language_info", dict), "version", str)
    every = (_cell(cell, row + 1) for row, cell in enumerate(cells))
    found = tuple(cell for cell in every if not is_added(cell.kind, cell.text))
    code = [cell.source for cell in found if cell.kind == "code" and len(cell.source) <= LONGEST]
    if (
        sum(source.count("\n") + source.count(";") + len(source) // 200 for source in code)
        > MOST_LINES
    ):
        raise Unreadable(f"it has more than {MOST_LINES:,} lines of code")
    return Notebook(found, lesson, tuple(map(int, re.findall(r"[0-9]+", version[:9])[:2])))


def _cell(content: Any, number: int) -> Cell:
    graded = _entry(_entry(content, "metadata", dict), "nbgrader", dict)
    source = _entry(content, "source", str) or "".join(map(str, _entry(content, "source", list)))
    source = "" if source.strip() == TEXT_STUB else source
    points = graded.get("points") if graded.get("grade") or graded.get("task") else None
    outputs = [_entry(output, "output_type", str) for output in _entry(content, "outputs", list)]
    if (kind := _entry(content, "cell_type", str)) == "markdown" and not graded:
        source = with_relative_links(source)
    return Cell(
        kind,
        source.replace("\r\n", "\n").encode(errors="replace").decode(),
        _entry(content, "id", str),
        _entry(graded, "grade_id", str),
        bool(graded.get("solution") or graded.get("task")),
        points if isinstance(points, int | float) else None,
        _entry(content, "attachments", dict),
        number,
        bool(_entry(content, "execution_count", int)) and "error" not in outputs,
        _entry(content, "execution_count", int),
        _share(_entry(content, "outputs", list)),
    )


def _share(outputs: list[Any]) -> float:
    lines = (line for output in outputs for line in _entry(output, "traceback", list)[-1:])
    so_far = next(filter(None, (SO_FAR.match(str(line)) for line in lines)), None)
    return min(float(so_far[1]) / float(so_far[2]), 1) if so_far else 0


def _entry(content: Any, key: str, kind: type) -> Any:
    """An entry of a JSON object, or an empty one if it is missing or of another kind."""
    value = content.get(key) if isinstance(content, dict) else None
    return value if isinstance(value, kind) else kind()


def lessons_in(folder: Path) -> dict[str, Notebook]:
    """The notebooks of a course, by "assignment/notebook"."""
    paths = sorted(folder.glob("[!.]*/*.ipynb"))
    return {f"{path.parent.name}/{path.stem}": read(path.read_bytes()) for path in paths}


@cache
def installed_lessons() -> Mapping[str, Notebook]:
    """The lessons that came with this `nmslab`."""
    return lessons_in(COURSE)


class Recogniser:
    """Tells lessons apart by their content, since file names get changed."""

    def __init__(self, lessons: Mapping[str, Notebook]) -> None:
        shared = Counter(trait for lesson in lessons.values() for trait in lesson.traits)
        self.owner = {
            trait: name
            for name, lesson in lessons.items()
            for trait in _distinctive_traits(lesson)
            if shared[trait] == 1
        }

    def __call__(self, notebook: Notebook) -> str | None:
        """The lesson that the notebook has most in common with, if there is one."""
        votes = Counter(sorted(self.owner[trait] for trait in notebook.traits & self.owner.keys()))
        return votes.most_common(1)[0][0] if votes else None


def _distinctive_traits(lesson: Notebook) -> Iterable[str]:
    """A lesson's traits, without its ordinary variables, which any notebook may have."""
    answers = {f"binds {cell.grade_id}" for cell in lesson.cells if cell.solution}
    return (trait for trait in lesson.traits if trait in answers or not trait.startswith("binds "))
