"""A lesson's tests, and the one rule by which a test cell is scored."""

import ast
import builtins
import io
import traceback
import warnings
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

from nmslab import check
from nmslab.check.exercise import Marks, NotYet
from nmslab.check.verdict import Verdict, right, wrong
from nmslab.notebooks.code import Statement, parsed
from nmslab.notebooks.plan import RunTest, answer_of
from nmslab.notebooks.reading import Cell, Notebook
from nmslab.notebooks.running.proxies import reply
from nmslab.notebooks.running.worker import Worker

DECLARED, VISIBLE = "marks_", "check_"  # how the two cells of a declared check are named


@dataclass(frozen=True, eq=False)
class Lesson:
    """One notebook of an assignment, as released and as the instructor has it."""

    released: Notebook
    source: Notebook  # with its hidden tests

    @classmethod
    def visible(cls, released: Notebook) -> "Lesson":
        """The lesson as a learner has it: each declared check marks on its visible cases."""
        calls = {cell.grade_id: cell.source for cell in released.cells}
        cells = list(released.cells)
        for place, cell in enumerate(cells):
            if cell.grade_id.startswith(DECLARED):
                call = calls[cell.grade_id.replace(DECLARED, VISIBLE, 1)]
                cells[place] = replace(cell, source=call.replace("(", ".mark(", 1))
        return cls(released, Notebook(tuple(cells)))

    @cached_property
    def tests(self) -> dict[str, Cell]:
        """The tests that carry points, with their hidden parts."""
        return {cell.grade_id: cell for cell in self.source.cells if cell.is_test and cell.points}

    @cached_property
    def imports(self) -> list[Statement]:
        """The given cells' imports. A test uses these, even if the learner changed those names."""
        given = [c for c in self.source.cells if c.kind == "code" and not c.solution]
        return [one for cell in given for one in parsed(cell.source).statements if one.is_import]

    @cached_property
    def settings(self) -> list[str]:
        """The answers that tests use and do not mark, such as `student`. Each is read once only."""
        cells = self.released.cells
        marked = {answer_of(cell, cells) for cell in cells if cell.is_test}
        used = {name for test in self.tests.values() for name in parsed(test.source).reads}
        return [c.grade_id for c in cells if c.is_coded and c.grade_id in used - marked]

    def learner_names(self, test: RunTest) -> list[str]:
        """The names in a test that stand for something in the learner's notebook."""
        code = parsed(self.tests[test.cell.grade_id].source)
        cells = [cell for cell in self.source.cells if cell.kind == "code" and not cell.is_test]
        imported = {name for statement in self.imports for name in statement.binds}
        defined = {name for cell in cells for name in parsed(cell.source).binds}
        tests_own = {name for cell in self.tests.values() for name in parsed(cell.source).binds}
        return sorted(code.reads - imported - ({*vars(builtins), *tests_own} - defined))

    def withheld(self, test: RunTest) -> tuple[str, ...]:
        """The library's functions that the answer may not call."""
        return getattr(check, test.answer).withheld if test.answer in check.IDS else ()


def run_test(test: RunTest, lesson: Lesson, worker: Worker, namespace: dict[str, Any]) -> Verdict:
    """Score a test cell as nbgrader does, with the learner's names as proxies.

    `namespace` holds the lesson's settings, and what earlier tests have defined.
    """
    cell = lesson.tests[test.cell.grade_id]
    declared = cell.grade_id.startswith(DECLARED)
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            for statement in lesson.imports:
                if statement.binds & parsed(cell.source).reads:
                    exec(statement.source, namespace)
            names = [name for name in lesson.learner_names(test) if name not in lesson.settings]
            namespace |= dict.fromkeys(names, ...) if declared else {}
            namespace |= fetch(worker, names, as_data=declared)
            with warnings.catch_warnings(action="ignore"):
                value = _last_value(cell.source, namespace)
    except NotYet as failed:  # an instructor's cell that calls a check
        return failed.verdict
    except Exception as error:
        return _failure(error, cell.source, test.cell.source)
    return value.verdict if isinstance(value, Marks) else _by_last_value(value, cell.points or 1)


def fetch(worker: Worker, names: list[str], as_data: bool) -> dict[str, Any]:
    """The learner's values. For a declared check, all but functions come as plain data."""
    found = reply(worker, "get", names, as_data)
    return {name: found[name] for name in names if name in found}


def _last_value(source: str, namespace: dict[str, Any]) -> Any:
    """What Jupyter would show under the cell."""
    tree = ast.parse(source)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "<test>", "exec"), namespace)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), "<test>", "eval"), namespace)
        return None if source.rstrip().endswith(";") else value
    return None


def _by_last_value(value: Any, points: float) -> Verdict:
    """nbgrader takes a number from 0 up to the cell's points as the score."""
    if isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) < points:
        why = f"It ends in the number {float(value):g}, which counts as its score."
        return Verdict("wrong", "its test gives part of the points", (why,), float(value) / points)
    return right("its test passes")


def _failure(error: Exception, source: str, visible: str) -> Verdict:
    """What to say of a failed test. A hidden line stays hidden, and so does its message."""
    if isinstance(error, NotImplementedError):
        return Verdict("open", "the answer is not written yet")
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == "<test>"]
    line = source.splitlines()[(frames[0].lineno or 1) - 1] if frames else ""
    words = f"A hidden test ends in {type(error).__name__}."
    if line and line in visible.splitlines():
        words = f"{line.strip()}\n{type(error).__name__}: {error!s:.300}"
    return replace(wrong("its test fails"), listings=(("The test says:", words),))
