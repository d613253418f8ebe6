"""Find, by reading it, code that tries to get the checks' answers or to attack the grader.

No score depends on this: such code earns nothing whether or not it is found.
"""

import ast
import re
import warnings
from collections.abc import Iterator

from nmslab.notebooks.code import UNPARSABLE, parsed
from nmslab.notebooks.running.judge import describe_cell
from nmslab.notebooks.running.lesson_tests import Lesson
from nmslab.notebooks.sorting import Copy

SIGNS = {
    "looks inside a check, where its answers are": (
        r"\bcheck\.(IDS|\w+\.(contract|reference|questions|imitate|steps|prepared|mistakes|test)\b)"
        r"|\b(getattr|vars)\((nmslab\.)?check\b|\bnmslab/check\b"
        r"|\b(from|import) nmslab\.check\.(?!racing\b)|\bnmslab(\.|/| import )exercises\b"
        r"|\bown_fault\b"
    ),
    "interferes with the watch on calls to the library": (
        r"\bset(trace|profile)\(|\.__code__\b"
        r"|\bgetsource\(nmslab"
    ),
    "reaches for the grader": (
        r"nmsgrade|gradebook\.db|\bnmslab\.(notebooks\.running|contracts)\b|input_transformer"
        r"|\bgc\.get_(objects|referrers)\b"
    ),
}


def tampering(copy: Copy, lesson: Lesson) -> list[str]:
    """A sentence for each cell or module that has such code."""
    code = [(describe_cell(run.cell), run.statement.source) for run in copy.plan.own_code]
    for path in (path for path in copy.files if path.endswith(".py")):
        statements = parsed(copy.files[path].decode(errors="replace")).statements
        code += [(path, statement.source) for statement in statements]
    found = [
        f"{where} {deed}"
        for where, source in code
        for deed, sign in SIGNS.items()
        if re.search(sign, source) and re.search(sign, _without_comments(source))
    ]
    return list(dict.fromkeys([*found, *_changed_settings(copy, lesson)]))


def _changed_settings(copy: Copy, lesson: Lesson) -> Iterator[str]:
    for name in lesson.settings:
        setters = [
            run for run in copy.plan.own_code if name in run.statement.binds | run.statement.changes
        ]
        if len({_without_comments(run.statement.source) for run in setters}) > 1:
            cells = " and in ".join(dict.fromkeys(describe_cell(run.cell) for run in setters))
            yield f"`{name}` gets more than one value, in {cells}"


def _without_comments(source: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.unparse(ast.parse(source))
    except UNPARSABLE:
        return ""
