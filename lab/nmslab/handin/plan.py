"""Line a learner's notebook up with its lesson: what to run, and when to test what.

The learner's code runs top to bottom. The tests always come from the lesson, so nothing that
happens to a test cell matters, and neither does lost metadata.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from nmslab.handin.code import parsed
from nmslab.handin.notebooks import Cell, Notebook

FOR_SHOW = {"plt", "widgets"}  # a given cell that uses these is run only if an answer needs it


@dataclass(frozen=True)
class Run:
    """Run a cell of the learner's notebook."""

    source: str
    answer: str = ""  # the answer that it is the cell of, if any
    own: bool = False  # the learner wrote or changed it

    def tamed(self) -> "Run":
        """What to run instead if it takes its process down: its definitions, or else nothing."""
        definitions = parsed(self.source).definitions
        return replace(self, source="" if definitions == self.source else definitions)


@dataclass(frozen=True)
class Test:
    """Run a test of the lesson. A test may come again after later edits; its best result counts."""

    cell: Cell  # as released: without its hidden part
    answer: str


@dataclass(frozen=True)
class Plan:
    """How to mark one notebook."""

    steps: list[Run | Test]
    written: dict[str, Cell]  # by id, the written answers that were attempted
    repairs: list[str]  # what had to be recovered, in words
    attempted: int  # how many answers differ from the lesson as released

    def source_of(self, answer: str) -> str:
        """The code in an answer's cell, or cells."""
        runs = (step for step in self.steps if isinstance(step, Run) and step.answer == answer)
        return "\n\n".join(dict.fromkeys(run.source for run in runs))


Placed = tuple[int | None, Cell]  # the place in the lesson that a cell stands for, and the cell


def plan(notebook: Notebook, lesson: Notebook) -> Plan:
    """The plan for a learner's copy of a lesson as it was released."""
    placed = _rejoined(_placed(notebook.cells, lesson.cells))
    written = _written(placed, lesson.cells)
    kept: list[Placed] = []
    edited: set[int] = set()
    for place, cell in placed:
        if place is not None and lesson.cells[place].solution and cell.kind == "code":
            if cell.text != lesson.cells[place].text:
                edited.add(place)
            elif place in edited:
                continue  # a pasted copy that was left blank must not undo the one filled in
        kept.append((place, cell))
    steps = _steps(_restored(kept, lesson.cells), lesson.cells)
    repairs = _repairs(notebook.cells, placed, lesson.cells)
    return Plan(steps, written, repairs, len(edited) + len(written))


def answer_of(test: Cell, lesson: Sequence[Cell]) -> str:
    """The answer that a test is about: the one it is named after, or else the nearest above it."""
    answers = [c.grade_id for c in lesson[: lesson.index(test)] if c.solution and not c.is_written]
    named = test.grade_id.partition("_")[2]
    return named if named in answers else answers[-1] if answers else test.grade_id


def _placed(cells: Sequence[Cell], lesson: Sequence[Cell]) -> list[Placed]:
    """Know a cell by its grade_id, its id or its text, or else by the answer that it defines."""
    repeats = Counter(cell.text for cell in lesson)
    by_id = {key: place for place, c in enumerate(lesson) for key in (c.id, c.grade_id) if key}
    by_text = {c.text: place for place, c in enumerate(lesson) if repeats[c.text] == 1}
    answers = {c.grade_id: place for place, c in enumerate(lesson) if c.solution}
    placed = []
    for cell in cells:
        found = [by_id.get(cell.grade_id), by_id.get(cell.id), by_text.get(cell.text)]
        if cell.kind == "code":
            found += [answers[name] for name in answers if name in parsed(cell.source).binds]
        placed.append((next((place for place in found if place is not None), None), cell))
    return placed


def _rejoined(placed: Sequence[Placed]) -> list[Placed]:
    """Join up code that was split in the middle of a statement."""
    joined: list[Placed] = []
    for place, cell in placed:
        if joined and cell.kind == joined[-1][1].kind == "code":
            above_place, above = joined[-1]
            whole = f"{above.source}\n{cell.source}"
            broken = not (parsed(cell.source).valid and parsed(above.source).valid)
            same_answer = cell.solution and place == above_place and not parsed(cell.source).valid
            if broken and (parsed(whole).valid or (same_answer and cell.source[:1].isspace())):
                joined[-1] = (above_place, replace(above, source=whole))
                continue
        joined.append((place, cell))
    return joined


def _restored(placed: Sequence[Placed], lesson: Sequence[Cell]) -> list[Placed]:
    """Put back each code cell that is gone: a test after its answer, anything else where it was."""
    cells = list(placed)
    for place, cell in enumerate(lesson):
        if cell.kind == "code" and not any(p == place and c.kind == "code" for p, c in cells):
            rows = [(p, row) for row, (p, _) in enumerate(cells) if p is not None]
            if cell.is_test:
                row = max((row + 1 for p, row in rows if p < place), default=0)
            else:
                row = min((row for p, row in rows if p > place), default=len(cells))
            cells.insert(row if place else 0, (place, cell))
    return cells


def _steps(placed: Sequence[Placed], lesson: Sequence[Cell]) -> list[Run | Test]:
    steps: list[Run | Test] = []
    own: list[Run] = []  # the cells that the learner wrote
    tests: dict[int, Test] = {}
    for place, cell in placed:
        given = lesson[place] if place is not None else Cell("code", "")
        if cell.kind != "code" or given.is_written:
            continue
        if not parsed(cell.source).only_checks and not (given.is_test and cell.text == given.text):
            answer = given.grade_id if given.solution else ""
            steps.append(run := Run(cell.source, answer, own=cell.text != given.text))
            if run.own:
                own.append(run)
                steps += [test for test in tests.values() if _feeds(run, test, own)]
        if place is not None and given.is_test:
            steps.append(tests.setdefault(place, Test(given, answer_of(given, lesson))))
    return _without_show(steps, own)


def _feeds(run: Run, test: Test, own: Sequence[Run]) -> bool:
    """Whether a cell below a test defines its answer, or something that the answer uses."""
    needed, size = {test.answer}, 0
    while size < (size := len(needed)):
        for cell in own:
            if needed & (code := parsed(cell.source)).binds:
                needed |= code.reads - code.binds
    return bool(needed & parsed(run.source).binds)


def _without_show(steps: Sequence[Run | Test], own: Sequence[Run]) -> list[Run | Test]:
    """Leave out the lesson's own plots and widgets, unless other code uses what they define."""
    runs = {step: parsed(step.source) for step in steps if isinstance(step, Run)}
    idle = {r for r, code in runs.items() if code.reads & FOR_SHOW and not r.answer} - set(own)
    if not all(code.valid for code in runs.values()):  # there is no telling what such a cell uses
        idle = {run for run in idle if not runs[run].binds}
    tested = {n for step in steps if isinstance(step, Test) for n in parsed(step.cell.source).reads}
    while True:
        used = tested.union(*(code.reads for run, code in runs.items() if run not in idle))
        if not (needed := {run for run in idle if runs[run].binds & used}):
            return [step for step in steps if not (isinstance(step, Run) and step in idle)]
        idle -= needed


def _written(placed: Sequence[Placed], lesson: Sequence[Cell]) -> dict[str, Cell]:
    """Each written answer, with any cells of text that the learner added next to it."""
    parts: dict[int, list[Cell]] = {}
    above = -1  # the last cell that is known to be the lesson's
    for place, cell in placed:
        above = above if place is None else place
        near = [above] if place is not None else [above, above + 1]
        home = next((p for p in near if 0 <= p < len(lesson) and lesson[p].is_written), None)
        is_text = place is not None or cell.kind != "code"
        if home is not None and is_text and cell.text not in ("", lesson[home].text):
            parts.setdefault(home, []).append(cell)
    return {
        lesson[home].grade_id: replace(
            lesson[home],
            source="\n\n".join(dict.fromkeys(cell.source for cell in cells)),
            attachments={k: v for cell in cells for k, v in (cell.attachments or {}).items()},
        )
        for home, cells in parts.items()
    }


def _repairs(cells: Sequence[Cell], placed: Sequence[Placed], lesson: Sequence[Cell]) -> list[str]:
    graded = [(p, c) for p, c in placed if p is not None and lesson[p].grade_id]
    labelled = [p for p, c in graded if c.grade_id]
    present = {p for p, c in placed if p is not None and c.kind == lesson[p].kind}
    faults = {
        "a split cell was joined": len(placed) < len(cells),
        "a cell was pasted or split": len(labelled) > len(set(labelled)),
        "cells were moved": labelled != sorted(labelled),
        "cell metadata was lost": bool({p for p, _ in graded} - set(labelled)),
        "a deleted cell was restored": any(
            cell.kind == "code" and place not in present for place, cell in enumerate(lesson)
        ),
    }
    return [words for words, found in faults.items() if found]
