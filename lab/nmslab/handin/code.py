"""What a cell's code defines and uses, found without running it."""

import ast
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

LONGEST = 200_000  # characters; a longer cell is run, but not looked into


@dataclass(frozen=True)
class Code:
    """The global names of a cell."""

    valid: bool = False
    binds: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    only_checks: bool = False  # it does nothing but call `check`, or nothing at all


@lru_cache(maxsize=4096)
def parsed(source: str) -> Code:
    """The cell's names. Lines of IPython's own syntax are passed over."""
    if len(source) > LONGEST:
        return Code()
    lines = source.splitlines()
    without_magics = "\n".join(line for line in lines if not line.startswith(("%", "!")))
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(without_magics).body
            table = symtable.symtable(without_magics, "cell", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Code()
    symbols = table.get_symbols()
    loops = (statement.target for statement in statements if isinstance(statement, ast.For))
    counters = {n.id for target in loops for n in ast.walk(target) if isinstance(n, ast.Name)}
    return Code(
        valid=True,
        binds=frozenset(s.get_name() for s in symbols if s.is_assigned() or s.is_imported()),
        reads=frozenset(_global_reads(table)) - counters,
        only_checks=without_magics == "\n".join(lines) and all(map(_is_check, statements)),
    )


def _global_reads(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global())
    for child in table.get_children():
        yield from _global_reads(child)


def _is_check(statement: ast.stmt) -> bool:
    node: ast.AST = statement
    while isinstance(node, ast.Expr | ast.Call | ast.Attribute):
        node = node.func if isinstance(node, ast.Call) else node.value
    return isinstance(node, ast.Name) and node.id == "check"
