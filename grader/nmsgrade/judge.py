"""Mark one notebook. The learner's cells run in a worker; the lesson's tests run here."""

import ast
import builtins
import io
import shutil
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from nmsgrade import limits
from nmsgrade.proxies import answer, proxy
from nmsgrade.remote import Lost, Nursery, Worker
from nmslab.check.exercise import Marks
from nmslab.check.verdict import Verdict, wrong
from nmslab.handin.code import parsed
from nmslab.handin.notebooks import Cell, Notebook
from nmslab.handin.plan import Plan, Run, Test
from nmslab.handin.progress import Standing, best_standings, verdict_of
from nmslab.handin.shell import CELL_SECONDS, TEST_SECONDS


@dataclass(frozen=True, eq=False)
class Lesson:
    """One notebook of an assignment, in both its editions."""

    released: Notebook
    source: Notebook

    @cached_property
    def tests(self) -> dict[str, Cell]:
        """The tests that carry points, with their hidden parts."""
        return {cell.grade_id: cell for cell in self.source.cells if cell.is_test and cell.points}

    @cached_property
    def imports(self) -> list[str]:
        """The given cells' imports. A test uses these, whatever the learner made of the names."""
        given = [c for c in self.source.cells if c.kind == "code" and not c.solution]
        return [statement for cell in given for statement in parsed(cell.source).imports]

    @cached_property
    def learner_names(self) -> set[str]:
        """What the lesson's code defines, other than by a given import."""
        cells = [cell for cell in self.source.cells if cell.kind == "code" and not cell.is_test]
        imported = parsed("\n".join(self.imports)).binds
        return {name for cell in cells for name in parsed(cell.source).binds} - imported


@dataclass
class Judgement:
    """What came of one notebook."""

    standings: list[Standing]
    notes: list[str]
    identity: Any  # the value of `student`, in the lesson that asks for it


@dataclass
class Hearing:
    """Goes through a plan. When a step takes the worker down, it starts again without that step."""

    plan: Plan
    lesson: Lesson
    nursery: Nursery
    data_files: Sequence[Path] = ()
    results: dict[int, Verdict | str] = field(default_factory=dict)
    fatal: set[int] = field(default_factory=set)
    spent: float = 0
    identity: Any = None

    def judgement(self) -> Judgement:
        steps = [
            step
            for step in self.plan.steps
            if isinstance(step, Run) or step.cell.grade_id in self.lesson.tests
        ]
        while not self._pass_through(steps) and self.spent < limits.NOTEBOOK_SECONDS:
            pass
        too_long = wrong(f"the notebook had used up its {limits.NOTEBOOK_SECONDS} seconds")
        results = [self.results.get(number, too_long) for number in range(len(steps))]
        notes = [f"a cell or test was left out because {self._why(n)}" for n in sorted(self.fatal)]
        notes += [too_long.headline] * (too_long in results)
        return Judgement(best_standings(steps, results), list(dict.fromkeys(notes)), self.identity)

    def _why(self, number: int) -> str:
        result = self.results[number]
        return result if isinstance(result, str) else result.headline

    def _pass_through(self, steps: list[Run | Test]) -> bool:
        """Returns whether it reached the end."""
        namespace: dict[str, Any] = {"__name__": "__main__"}
        with Worker(self.nursery, proxy) as worker:
            for file in self.data_files:
                shutil.copyfile(file, Path(worker.scratch, file.name))
            for number, step in enumerate(steps):
                if self.spent + worker.seconds > limits.NOTEBOOK_SECONDS:
                    break
                try:
                    self._take(number, step, worker, namespace)
                except Lost as reason:
                    self.spent += worker.seconds + worker.idle + 1
                    self.results[number] = (
                        str(reason) if isinstance(step, Run) else wrong(str(reason))
                    )
                    steps[number] = step.tamed() if isinstance(step, Run) else step
                    self.fatal.add(number)
                    return False
        return True

    def _take(self, number: int, step: Run | Test, worker: Worker, names: dict[str, Any]) -> None:
        if isinstance(step, Run):
            worker.allow(CELL_SECONDS + limits.GRACE_SECONDS)
            self.results.setdefault(number, str(worker.ask("run", step.source)[1])[:2000])
            if worker.hoards_memory():
                raise Lost("it used too much memory")
            if step.answer == "student":
                self.identity = _fetch(worker, ["student"], as_data=True).get("student")
        elif number not in self.results:
            worker.allow(TEST_SECONDS)
            self.results[number] = _test(step, self.lesson, worker, names)


def _test(step: Test, lesson: Lesson, worker: Worker, namespace: dict[str, Any]) -> Verdict | str:
    """Run a test cell as nbgrader would score it, with the learner's names as proxies."""
    source = lesson.tests[step.cell.grade_id].source
    points = step.cell.points or 1
    declared = step.cell.grade_id.startswith("marks_")
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            for statement in _imports_for(source, lesson):
                exec(statement, namespace)
            reads = parsed(source).reads - parsed("\n".join(parsed(source).imports)).binds
            known = {*namespace, *vars(builtins)} - lesson.learner_names
            namespace |= dict.fromkeys(reads - known, ...) if declared else {}
            namespace |= _fetch(worker, sorted(reads - known), as_data=declared)
            with warnings.catch_warnings(action="ignore"):
                value = _last_value(source, namespace)
    except Exception as error:
        return _failure(error, source, step.cell.source)
    if isinstance(value, Marks):
        return value.verdict  # a share, so it follows the points that the cell has now
    if isinstance(value, int | float) and not isinstance(value, bool) and value < points:
        return Verdict("wrong", "its test gives part of the points", share=max(value, 0) / points)
    return verdict_of("", "")


def _imports_for(source: str, lesson: Lesson) -> Iterator[str]:
    return (line for line in lesson.imports if parsed(line).binds & parsed(source).reads)


def _fetch(worker: Worker, names: Sequence[str], as_data: bool) -> dict[str, Any]:
    """The learner's values. For a declared check, all but functions come as plain data."""
    found = answer(worker, "get", names, as_data)
    return {name: found[name] for name in names if name in found}


def _last_value(source: str, namespace: dict[str, Any]) -> Any:
    tree = ast.parse(source)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "<test>", "exec"), namespace)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), "<test>", "eval"), namespace)
    return None


def _failure(error: Exception, source: str, visible: str) -> str:
    """What to say of a failed test. A hidden line stays hidden, and so does its message."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == "<test>"]
    line = source.splitlines()[(frames[0].lineno or 1) - 1] if frames else ""
    if isinstance(error, NotImplementedError):
        return "NotImplementedError"
    if line and line in visible.splitlines():
        return f"{line.strip()}\n{type(error).__name__}: {error!s:.300}"
    return f"A hidden test ends in {type(error).__name__}."
