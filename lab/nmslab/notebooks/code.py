"""A cell as separate statements, with the names that each defines and uses. Nothing is run.

Statements run one at a time, so that a line that fails takes no other line with it.
"""

import ast
import re
import symtable
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

LONGEST = 200_000  # characters; a longer cell counts as one statement, and is not parsed
MOST_BLOCKS = 200  # a cell with a syntax error is split only if it has at most so many blocks
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
ANY_NAME = "*"  # what `from helpers import *` and `%run helpers.py` define

WRAPPER = re.compile(r"\A\s*%%(time|timeit|capture|prun)\b.*")  # magics whose body is plain code
BLOCK_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
DEFINED = re.compile(r"(?:def|class)\s+(\w+)|(\w+)\s*=")
FIELD = r"\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}"  # an f-string's field, with any fields in its format
F_STRING = re.compile(
    r"""(?<![\w"'])(r?f|fr)(["'])((?:\\.|\{\{|\}\}|""" + FIELD + r"""|(?!\2)[^{}\n])*+)\2""", re.I
)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)


@dataclass(frozen=True)
class Statement:
    """One top-level statement, as plain Python."""

    source: str
    line: int  # where it starts in its cell
    binds: frozenset[str] = frozenset()  # names that it gives a new value
    changes: frozenset[str] = frozenset()  # names whose value it may alter, as `a[0] = 1` does
    reads: frozenset[str] = frozenset()
    valid: bool = True
    is_import: bool = False
    sets_when_called: frozenset[str] = frozenset()  # as `def f(): global n; n = 1` does

    @property
    def names(self) -> frozenset[str]:
        """All that it sets, changes or reads."""
        return self.binds | self.changes | self.sets_when_called | self.reads

    @cached_property
    def packages(self) -> frozenset[str]:
        """The packages that the statement imports, also inside a function."""
        names = []
        with suppress(*UNPARSABLE), warnings.catch_warnings(action="ignore"):
            for node in ast.walk(ast.parse(self.source if self.valid else "")):
                if isinstance(node, ast.Import):
                    names += [alias.name for alias in node.names]
                elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                    names.append(node.module)
        return frozenset(name.partition(".")[0] for name in names)

    @cached_property
    def bare(self) -> str:
        """The code without its comments and docstring, which may differ between releases."""
        try:
            with warnings.catch_warnings(action="ignore"):
                [node] = ast.parse(self.source if self.valid else "").body
            if isinstance(node, ast.FunctionDef) and ast.get_docstring(node):
                del node.body[0]
            return ast.dump(node)
        except UNPARSABLE:
            return self.source


@dataclass(frozen=True)
class Code:
    """The statements of a cell."""

    statements: tuple[Statement, ...]

    @cached_property
    def valid(self) -> bool:
        return all(statement.valid for statement in self.statements)

    @cached_property
    def binds(self) -> frozenset[str]:
        return frozenset(name for statement in self.statements for name in statement.binds)

    @cached_property
    def reads(self) -> frozenset[str]:
        return frozenset(name for statement in self.statements for name in statement.reads)


@lru_cache(maxsize=4096)
def parsed(source: str) -> Code:
    """The cell's statements. One that is not Python is kept, and fails when it is run."""
    if len(source) > LONGEST:
        return Code((Statement(source, 1, valid=False),))
    with warnings.catch_warnings(action="ignore"):
        found = _statements(source, 1)
        return Code(tuple(_by_blocks(_without_magics(source)) if found is None else found))


def _without_magics(source: str) -> str:
    """IPython's own syntax, such as `%pip` and `!ls`, as the calls that it stands for."""
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        return TransformerManager().transform_cell(WRAPPER.sub("", source))
    except (SyntaxError, RuntimeError, IndexError):
        return source


def _by_blocks(source: str) -> Iterator[Statement]:
    """The statements that can be parsed, and between them each block that cannot."""
    if (whole := _statements(source, 1)) is not None:
        yield from whole
        return
    lines = source.split("\n")
    starts = [row for row, line in enumerate(lines) if not row or BLOCK_START.match(line)]
    stops = [*starts[1:], len(lines)] if len(starts) <= MOST_BLOCKS else [len(lines)]
    start = 0
    while start < len(lines):
        ends = [stop for stop in stops if stop > start]
        for stop in ends[:20]:  # brackets and strings can hold unindented lines
            if (found := _statements("\n".join(lines[start:stop]), start + 1)) is not None:
                break
        else:
            stop, block = ends[0], "\n".join(lines[start : ends[0]])
            meant = frozenset(
                filter(None, match.groups()) if (match := DEFINED.match(block)) else ()
            )
            found = [Statement(block, start + 1, binds=meant, valid=False)]
        yield from found
        start = stop


def _statements(source: str, first_line: int) -> list[Statement] | None:
    """The statements of the source, or None if it is not valid Python."""
    for version in dict.fromkeys([source, F_STRING.sub(_for_older_python, source)]):
        with suppress(*UNPARSABLE):
            lines = version.replace("\r", "\n").encode().split(b"\n")
            return [
                _statement(text, node, first_line + line - 1)
                for node in ast.parse(version).body
                for line, text in _texts(node, lines)
            ]
    return None


def _for_older_python(f_string: re.Match[str]) -> str:
    """Put an f-string in triple quotes if it reuses its quotes, as only Python 3.12+ allows."""
    prefix, quote, text = f_string.groups()
    return f"{prefix}{quote * 3}{text}{quote * 3}" if quote in text else f_string[0]


def _texts(node: ast.stmt, lines: list[bytes]) -> list[tuple[int, str]]:
    """A statement's line and text. `import torch, numpy` gives one for each of its names."""
    if isinstance(node, ast.Import):
        return [(node.lineno, ast.unparse(ast.Import([name]))) for name in node.names]
    if isinstance(node, ast.ImportFrom):
        singles = (ast.ImportFrom(node.module, [name], node.level) for name in node.names)
        return [(node.lineno, ast.unparse(single)) for single in singles]
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
    own = lines[first - 1 : node.end_lineno]
    own[-1] = own[-1][: node.end_col_offset]
    return [(first, b"\n".join(own)[node.col_offset :].decode())]


def _statement(text: str, node: ast.stmt, line: int) -> Statement:
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*" or "magic('run'," in text:
        return Statement(text, line, binds=frozenset({ANY_NAME}))
    table = _symbols(text)
    sets = frozenset(
        s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()
    )
    reads = frozenset(_global_reads(table)) - {"__conditional_annotations__"}  # Python 3.14's own
    if isinstance(node, IMPORTS):
        return Statement(text, line, sets, reads=reads, is_import=True)
    shared = frozenset(_set_from_inside(table))
    updated = shared.intersection(_updated(node) if shared else ())
    reads |= updated
    if isinstance(node, DEFINITIONS):
        return Statement(text, line, sets, reads=reads, sets_when_called=shared - updated)
    altered = shared.union(_altered(node))
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return Statement(text, line, sets, altered, reads)
    # A loop, an `if` or a `try` may not run its assignments, so they count only as changes.
    sets = frozenset() if isinstance(node, ast.Delete) else sets
    counters = ast.walk(node.target) if isinstance(node, ast.For) else ()
    reads -= {name.id for name in counters if isinstance(name, ast.Name)}
    return Statement(text, line, changes=sets | altered, reads=reads)


def _symbols(text: str) -> symtable.SymbolTable:
    """The statement's names, without the `i` of `[i for i in some]`, which Python 3.12+ lists."""
    if sys.version_info >= (3, 12) and "for" in text:
        with suppress(RecursionError):  # as in a sum of hundreds of terms
            text = ast.unparse(_AsGenerators().visit(ast.parse(text)))
    return symtable.symtable(text, "cell", "exec")


class _AsGenerators(ast.NodeTransformer):
    """Writes comprehensions as generators, which keep their variables to themselves."""

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp) -> ast.AST:
        return self.generic_visit(ast.GeneratorExp(node.elt, node.generators))

    visit_SetComp = visit_ListComp

    def visit_DictComp(self, node: ast.DictComp) -> ast.AST:
        pair = ast.Tuple([node.key, node.value], ast.Load())
        return self.generic_visit(ast.GeneratorExp(pair, node.generators))


def _global_reads(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        # `symtable` calls the variables of a function named "top" both local and global.
        is_own = table.get_type() != "module" and symbol.is_local()
        if symbol.is_referenced() and symbol.is_global() and not is_own:
            yield symbol.get_name()
    for child in table.get_children():
        yield from _global_reads(child)


def _set_from_inside(table: symtable.SymbolTable) -> Iterator[str]:
    """The names that a function sets with `global`, or a comprehension with `:=`."""
    for child in table.get_children():
        for symbol in child.get_symbols():
            if symbol.is_declared_global() and (symbol.is_assigned() or symbol.is_imported()):
                yield symbol.get_name()
        yield from _set_from_inside(child)


def _updated(statement: ast.stmt) -> Iterator[str]:
    """Such as `n` in `n += 1`, which `symtable` does not count as read."""
    for node in ast.walk(statement):
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            yield node.target.id


def _altered(statement: ast.stmt) -> Iterator[str]:
    """The names whose values the statement changes, such as `a` in `a[0] = 1` or `a.append(1)`."""
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(base, _, ast.Store()) | ast.Attribute(base, _, ast.Store()):
                pass
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("nmslab")))):
                continue  # the library has no state
            case ast.Expr(ast.Call(ast.Attribute(base))):
                pass
            case _:
                continue
        while isinstance(base, ast.Subscript | ast.Attribute):
            base = base.value
        if isinstance(base, ast.Name):
            yield base.id
