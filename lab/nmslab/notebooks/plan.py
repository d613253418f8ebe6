"""Match a learner's notebook with its lesson, to decide what to run and when to run each test.

The tests always come from the lesson, so nothing that happens to a test cell matters, and neither
does lost metadata.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from nmslab.notebooks.code import Statement, parsed
from nmslab.notebooks.reading import Cell, Notebook
from nmslab.notebooks.written import (
    Placed,
    added_cells,
    filled_in,
    with_reworded_questions,
    written_answers,
)

# Given code that uses these is run only if it is needed.
FOR_SHOW = {"plt", "show_series", "widgets", "check"}


@dataclass(frozen=True, eq=False)
class RunStatement:
    """Run a statement of the learner's notebook."""

    statement: Statement
    cell: Cell
    answer: str = ""  # the answer whose cell it stands in, if any
    own: bool = False  # the learner wrote or changed it


@dataclass(frozen=True, eq=False)
class RunTest:
    """Run a test of the lesson."""

    cell: Cell  # as released: without its hidden part
    answer: str


Action = RunStatement | RunTest


@dataclass(frozen=True)
class Plan:
    """How to mark one notebook."""

    steps: list[Action]  # from top to bottom
    sources: dict[str, str]  # by id, the code in each answer's cell, or cells
    written: dict[str, Cell]  # by id, the written answers that were attempted
    filled_in: set[str]  # the written answers that have text in their own cell
    added: list[Cell]  # what else the learner added or changed
    seen_passing: set[str]  # the answers whose visible tests had passed when it was saved
    # Each answer's share of the points on the learner's own machine, if the saved output is up to
    # date.
    at_home: dict[str, float]
    repairs: list[str]  # what had to be recovered, in words
    python: tuple[int, ...]  # the version that the learner had, if it is known

    @property
    def own_code(self) -> list[RunStatement]:
        """The statements that the learner wrote or changed."""
        return [step for step in self.steps if isinstance(step, RunStatement) and step.own]

    @property
    def own_text(self) -> str:
        """All that the learner typed."""
        cells = [*self.added, *self.written.values()]
        code = [run.statement.source for run in self.own_code]
        return "\n".join([*code, *(cell.source for cell in cells)])

    @property
    def coded(self) -> set[str]:
        """The answers in code that differ from the lesson as released."""
        own = {n for run in self.own_code for n in (run.answer, *run.statement.binds)}
        return own & self.sources.keys()

    @property
    def attempted(self) -> int:
        """How many answers differ from the lesson as released."""
        return len(self.coded) + len(self.written)


def plan(notebook: Notebook, lesson: Notebook) -> Plan:
    """The plan for a learner's copy of a lesson as it was released."""
    given = lesson.cells
    placed = with_reworded_questions(_rejoined(_placed(notebook.cells, given)), given)
    written = written_answers(placed, given)
    whole = _restored(placed, given)
    return Plan(
        _without_show(list(_steps(whole, given))),
        _sources(whole, given),
        written,
        filled_in(placed, given),
        added_cells(placed, given),
        _seen_passing(placed, given),
        _at_home(placed, given),
        [*_lacking(placed, given, written), *_repairs(notebook.cells, placed, given)],
        notebook.python,
    )


def answer_of(test: Cell, lesson: Sequence[Cell]) -> str:
    """The answer that a test is about: the one it is named after, or else the nearest above it."""
    answers = [c.grade_id for c in lesson[: lesson.index(test)] if c.solution and not c.is_written]
    named = test.grade_id.partition("_")[2]
    return named if named in answers else answers[-1] if answers else test.grade_id


def _placed(cells: Sequence[Cell], lesson: Sequence[Cell]) -> list[Placed]:
    """Find each cell's place in the lesson by its grade_id, id, text or the answer it defines."""
    repeats = Counter(cell.text for cell in lesson)
    by_id = {key: place for place, c in enumerate(lesson) for key in (c.id, c.grade_id) if key}
    by_text = {c.text: place for place, c in enumerate(lesson) if c.text and repeats[c.text] == 1}
    answers = {c.grade_id: place for place, c in enumerate(lesson) if c.is_coded}
    placed = []
    for cell in cells:
        found = [by_id.get(cell.grade_id), by_id.get(cell.id), by_text.get(cell.text)]
        if cell.kind == "code":
            found += [answers[name] for name in answers if name in parsed(cell.source).binds]
        place = next((place for place in found if place is not None), None)
        is_answer = place is not None and lesson[place].is_coded  # it may be markdown by accident
        placed.append((place, replace(cell, kind="code") if is_answer else cell))
    return placed


def _rejoined(placed: Sequence[Placed]) -> list[Placed]:
    """Join up code that was split in the middle of a statement."""
    joined: list[Placed] = []
    for place, cell in placed:
        if joined and cell.kind == joined[-1][1].kind == "code":
            above_place, above = joined[-1]
            whole = f"{above.source}\n{cell.source}"
            indented = cell.source.lstrip("\n")[:1].isspace()
            broken = indented or not (parsed(cell.source).valid and parsed(above.source).valid)
            same_answer = cell.solution and place == above_place
            if broken and (parsed(whole).valid or (same_answer and indented)):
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
            cells.insert(row if place else 0, (place, replace(cell, number=0)))
    return cells


def _steps(placed: Sequence[Placed], lesson: Sequence[Cell]) -> Iterator[Action]:
    """The statements and tests in order. An edited given cell runs twice: original, then edited."""
    codes = (parsed(cell.source) for cell in lesson if cell.kind == "code")
    handed_out = {statement.bare for code in codes for statement in code.statements}
    tested = set()
    for place, cell in placed:
        given = lesson[place] if place is not None else Cell("code", "")
        if given.kind == "code" and not given.grade_id and cell.text != given.text:
            yield from (
                RunStatement(statement, cell) for statement in parsed(given.source).statements
            )
        for statement in parsed(cell.source).statements if cell.kind == "code" else ():
            own = not cell.is_as_released and statement.bare not in handed_out
            if own or not given.is_test:
                yield RunStatement(statement, cell, given.grade_id if given.is_coded else "", own)
        if given.is_test and given.points and cell.kind == "code" and place not in tested:
            tested.add(place)
            yield RunTest(given, answer_of(given, lesson))


def _without_show(steps: Sequence[Action]) -> list[Action]:
    """Leave out the lesson's own plots and widgets, unless other code uses what they define."""
    runs = [step for step in steps if isinstance(step, RunStatement)]
    given = [run for run in runs if not run.own and not run.answer]
    idle = {run for run in given if parsed(run.cell.source).reads & FOR_SHOW}
    idle -= {run for run in idle if run.statement.is_import and "plt" not in run.statement.binds}
    used = {
        n for step in steps if isinstance(step, RunTest) for n in parsed(step.cell.source).reads
    }
    needed = set(runs) - idle
    while needed:
        used.update(*(run.statement.reads for run in needed))
        needed = {run for run in idle if (run.statement.binds | run.statement.changes) & used}
        needed -= {run for run in needed if run.statement.changes & FOR_SHOW}
        idle -= needed
    return [step for step in steps if step not in idle]


def _sources(placed: Sequence[Placed], lesson: Sequence[Cell]) -> dict[str, str]:
    """The code of each answer, by id. Copies of its cell that are still blank are left out."""
    sources = {}
    for place, answer in enumerate(lesson):
        if answer.is_coded:
            edited = [c.source for p, c in placed if p == place and c.text != answer.text]
            sources[answer.grade_id] = "\n\n".join(dict.fromkeys(edited)) or answer.source
    return sources


def _seen_passing(placed: Sequence[Placed], lesson: Sequence[Cell]) -> set[str]:
    visible = [
        p for p, cell in enumerate(lesson) if cell.is_test and parsed(cell.source).statements
    ]
    passed = {p for p, cell in placed if p in visible and cell.ran and cell.text == lesson[p].text}
    answers = {place: answer_of(lesson[place], lesson) for place in visible}
    return set(answers.values()) - {answers[place] for place in answers.keys() - passed}


def _at_home(placed: Sequence[Placed], lesson: Sequence[Cell]) -> dict[str, float]:
    known = [(lesson[place], cell) for place, cell in placed if place is not None]
    tested = [(answer_of(given, lesson), cell) for given, cell in known if given.is_test]
    passing, shares = _seen_passing(placed, lesson), {}
    for name, test in tested:
        is_latest = all(cell.turn <= test.turn for given, cell in known if given.grade_id == name)
        if is_latest and (share := 1 if name in passing else test.share):
            shares[name] = share
    return shares


def _lacking(
    placed: Sequence[Placed], lesson: Sequence[Cell], written: dict[str, Cell]
) -> list[str]:
    """A note for each question that the learner may never have been shown."""
    places, texts = {place for place, _ in placed}, {cell.text for p, cell in placed if p is None}
    return [
        f"it has no cell for {cell.grade_id}, so it may be a copy of another release"
        for place, cell in enumerate(lesson)
        if cell.solution and not (place in places or cell.text in texts or cell.grade_id in written)
    ]


def _repairs(cells: Sequence[Cell], placed: Sequence[Placed], lesson: Sequence[Cell]) -> list[str]:
    graded = [(p, c) for p, c in placed if p is not None and lesson[p].grade_id]
    labelled = [p for p, c in graded if c.grade_id]
    present = {p for p, c in placed if p is not None and c.kind == lesson[p].kind}
    is_this_release = not any(place is None and cell.is_as_released for place, cell in placed)
    repairs = {
        "a split cell was joined": len(placed) < len(cells),
        "a cell was pasted or split": len(labelled) > len(set(labelled)),
        "cells were moved": is_this_release and labelled != sorted(labelled),
        "cell metadata was lost": bool({p for p, _ in graded} - set(labelled)),
        "a deleted cell was restored": is_this_release
        and any(cell.kind == "code" and place not in present for place, cell in enumerate(lesson)),
    }
    return [words for words, found in repairs.items() if found]
