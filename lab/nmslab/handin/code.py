"""What a cell's code defines and uses, found without running it."""

import ast
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

LONGEST = 200_000  # characters; a longer cell is run, but not looked into
IMPORTS = (ast.Import, ast.ImportFrom)
DEFINITIONS = (*IMPORTS, ast.FunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Code:
    """The global names of a cell."""

    valid: bool = False
    binds: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    only_checks: bool = False  # it does nothing but call `check`, or nothing at all
    imports: tuple[str, ...] = ()  # its import statements
    definitions: str = ""  # the cell with only its imports, functions and classes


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
        imports=_texts(without_magics, statements, IMPORTS),
        definitions="\n".join(_texts(without_magics, statements, DEFINITIONS)),
    )


def _texts(source: str, statements: list[ast.stmt], kinds: tuple[type, ...]) -> tuple[str, ...]:
    lines = source.split("\n")
    wanted = (statement for statement in statements if type(statement) in kinds)
    firsts = (
        (s, min(node.lineno for node in [s, *getattr(s, "decorator_list", ())])) for s in wanted
    )
    return tuple("\n".join(lines[first - 1 : s.end_lineno]) for s, first in firsts)


def _global_reads(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global())
    for child in table.get_children():
        yield from _global_reads(child)


def _is_check(statement: ast.stmt) -> bool:
    node: ast.AST = statement
    while isinstance(node, ast.Expr | ast.Call | ast.Attribute):
        node = node.func if isinstance(node, ast.Call) else node.value
    return isinstance(node, ast.Name) and node.id == "check"
