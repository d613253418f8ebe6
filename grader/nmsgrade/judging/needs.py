"""Find the student's own code that an answer needs, in any cell or module, without running it."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from nmsgrade.intake.course_assignment import Assignment
from nmsgrade.judging.results import Part
from nmslab.notebooks.code import ANY_NAME, UNPARSABLE, Statement, parsed
from nmslab.notebooks.dependencies import Dependencies
from nmslab.notebooks.files import used_files
from nmslab.notebooks.plan import Plan, RunStatement
from nmslab.notebooks.reading import Unreadable, read
from nmslab.notebooks.running.judge import describe_cell
from nmslab.notebooks.sorting import Copy

Places = Mapping[Statement, str]  # the cell or file of each statement


def needed_code(answer: str, copy: Copy, assignment: Assignment) -> list[Part]:
    """The statements in the notebook and in its modules that the answer uses.

    We leave out code that any lesson hands out, or asks for as another answer.
    """
    cells = [c for lesson in assignment.course.values() for c in lesson.cells if c.kind == "code"]
    others = {cell.grade_id for cell in cells if cell.is_coded} - {answer}
    given = {statement.bare for cell in cells for statement in parsed(cell.source).statements}
    notebook = {
        run.statement: "" if run.answer == answer else describe_cell(run.cell)
        for run in _counting_statements(answer, copy.plan)
    }
    near = _reached({answer}, notebook, others, lambda statement: statement.reads)

    # After a statement such as `from mine import *`, a module may give any name that the notebook
    # does not define later.
    names, loaders = {answer}.union(*(statement.reads for statement in near)), []
    for statement in reversed(notebook):
        if _loads_all(statement):
            loaders.append(statement)
        elif not loaders:
            names -= statement.binds
    files = {path: data for path, data in copy.files.items() if path not in assignment.given_files}
    text = "\n".join(statement.source for statement in [*near, *loaders])
    modules = {s: path for path in used_files("", text, files) for s in _module(path, files[path])}
    far = _reached(
        names.union(*map(_members, near)), modules, others, lambda s: s.reads | _members(s)
    )
    return [
        Part(place, statement.source)
        for statement, place in (far | near).items()
        if not statement.is_import and statement.bare not in given
        if not (place and _only_shows(statement))
    ]


def _only_shows(statement: Statement) -> bool:
    """Whether it is a module's demo, or a function that returns nothing, such as a plot."""
    if statement.source.startswith("def "):
        return not re.search(r"\b(return|yield)\b[ \t]*[^\s#]", statement.source)
    return statement.source.startswith("if __name__")


def _counting_statements(answer: str, plan: Plan) -> list[RunStatement]:
    """The student's statements that may count when the answer is tested, in place or alone."""
    latest: dict[str, RunStatement] = {}
    for step in plan.steps:
        if isinstance(step, RunStatement):
            latest |= dict.fromkeys(step.statement.binds, step)
        elif step.answer == answer:
            break
    runs = set(latest.values()).union(*Dependencies(plan.steps).programs(answer))
    return [run for run in plan.own_code if run in runs or _loads_all(run.statement)]


def _loads_all(statement: Statement) -> bool:
    """Whether it loads a whole module, as `from mine import *`, `%run mine.py` and `exec` do."""
    return ANY_NAME in statement.binds or "exec" in statement.reads


def _reached(
    names: set[str], places: Places, stops: set[str], uses: Callable[[Statement], Iterable[str]]
) -> dict[Statement, str]:
    """The statements that set these names, those that set what they use, and so on."""
    setters = defaultdict(list)
    for statement in places:
        for name in (statement.binds | statement.changes) - stops:
            setters[name].append(statement)
    found, waiting = set(), list(names)
    while waiting:
        for statement in setters.pop(waiting.pop(), []):
            if statement not in found:
                found.add(statement)
                waiting += uses(statement)
    return {statement: place for statement, place in places.items() if statement in found}


def _members(statement: Statement) -> set[str]:
    """The names that it may take from a module: the `a` of `m.a` and of `from m import a`.

    Attributes of arrays, such as the `copy` of `boxes.copy()`, are left out.
    """
    with suppress(*UNPARSABLE), warnings.catch_warnings(action="ignore"):
        nodes = list(ast.walk(ast.parse(statement.source)))
        imported = {node.name for node in nodes if isinstance(node, ast.alias)}
        return imported | {
            node.attr
            for node in nodes
            if isinstance(node, ast.Attribute) and not hasattr(np.ndarray, node.attr)
        }
    return set()


def _module(path: str, data: bytes) -> Sequence[Statement]:
    """The statements of a module, or of a notebook that serves as one."""
    if path.endswith(".ipynb"):
        with suppress(Unreadable):
            cells = (cell for cell in read(data).cells if cell.kind == "code")
            return [statement for cell in cells for statement in parsed(cell.source).statements]
    return parsed(data.decode("utf-8-sig", "replace")).statements if path.endswith(".py") else ()
