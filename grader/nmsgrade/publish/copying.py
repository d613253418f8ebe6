"""Tell when an answer is one of the library's own functions, whatever its names and comments.

Code is reduced to the shape of its syntax tree, and cut into overlapping runs of nodes. An answer
resembles a function if it holds most of that function's runs.
"""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import nmslab

FILES = ["boxes", "suppression", "matching", "precision", "evaluation/*", "check/*/*"]
RUN = 8  # nodes
FEWEST_RUNS = 45  # fewer than this, honest answers can share by chance
SHARE = 0.55
MOST_CHARACTERS = 50_000

Runs = frozenset[tuple[str, ...]]


class Library:
    """The functions that a learner can read in `nmslab`, less what the lessons hand out."""

    def __init__(self, given_code: Iterable[str]) -> None:
        given = frozenset().union(*map(_runs_in, given_code))
        self.functions = {name: runs - given for name, runs in _functions().items()}

    def origin(self, source: str) -> str | None:
        """The name of the function that the source seems to be copied from, if any."""
        runs = _runs_in(source)
        shared = {name: len(runs & theirs) for name, theirs in self.functions.items()}
        close = [
            name
            for name, count in shared.items()
            if count >= max(FEWEST_RUNS, SHARE * len(self.functions[name]))
        ]
        return max(close, key=shared.__getitem__, default=None)


@cache
def _functions() -> dict[str, Runs]:
    root = Path(nmslab.__path__[0])
    return {
        ".".join([*path.relative_to(root.parent).with_suffix("").parts, node.name]): runs
        for pattern in FILES
        for path in sorted(root.glob(f"{pattern}.py"))
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.FunctionDef) and len(runs := _runs(node)) >= FEWEST_RUNS
    }


def _runs_in(source: str) -> Runs:
    python = re.sub(r"(?m)^[%!].*", "", source[:MOST_CHARACTERS])
    try:
        with warnings.catch_warnings(action="ignore"):
            return _runs(ast.parse(python))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return frozenset()


def _runs(tree: ast.AST) -> Runs:
    shape = list(_shape(tree))
    return frozenset(zip(*(shape[start:] for start in range(RUN)), strict=False))


def _shape(node: ast.AST) -> Iterator[str]:
    """The nodes in order, without names, signatures, annotations or docstrings."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.expr_context() | ast.arguments():
            return
        case ast.FunctionDef(body=body):
            children: Iterable[ast.AST] = body
        case ast.AnnAssign(target=target, value=ast.expr() as value):
            yield "Assign"
            children = [target, value]
        case _:
            yield node.attr if isinstance(node, ast.Attribute) else type(node).__name__
            children = ast.iter_child_nodes(node)
    for child in children:
        yield from _shape(child)
