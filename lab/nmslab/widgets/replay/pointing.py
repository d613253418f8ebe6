"""Which boxes a variable refers to. It may hold boxes, or the code may use it to index them."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from nmslab.contracts.comparing import is_number
from nmslab.drawing.stage import Mark

Input = tuple[Any, list[Mark]]  # a value with an entry for each mark: boxes, scores or records
Referred = list[list[Mark]]  # for each entry of a value, the marks that it may refer to


class Pointing:
    """What the names of one function mean, from its syntax tree and the inputs of the call."""

    def __init__(self, tree: ast.AST, inputs: Sequence[Input]) -> None:
        self.inputs = inputs
        self.indexes: dict[str, list[tuple[int, str]]] = defaultdict(list)  # `i` in `boxes[i]`
        self.shares: dict[str, list[tuple[int, str]]] = defaultdict(list)  # `keep.append(i)`
        for node in ast.walk(tree):
            if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name):
                first = node.slice.elts[0] if isinstance(node.slice, ast.Tuple) else node.slice
                self.indexes[_source(first)].append((node.lineno, node.value.id))
            for line, one, other in _sharing(node):
                self.shares[one].append((line, other))
                self.shares[other].append((line, one))
        self.by_value: dict[Any, list[Mark]] = defaultdict(list)
        for values, marks in inputs:
            for value, mark in zip(values, marks, strict=True):
                if (key := _identity(value)) and mark not in self.by_value[key]:
                    self.by_value[key].append(mark)

    def referred(self, name: str, variables: Mapping[str, Any], line: int) -> Referred:
        """What a variable refers to, near this line. Empty if it is nothing in the picture."""
        return self._referred(name, variables, line, frozenset())

    def _referred(
        self, name: str, variables: Mapping[str, Any], line: int, seen: frozenset[str]
    ) -> Referred:
        value = variables.get(name)
        if value is None or name in seen:
            return []
        for indexed in self._indexed_by(name, line):
            rows = self._referred(indexed, variables, line, seen | {name})
            has_rows = (
                rows and is_sequence(variables[indexed]) and len(variables[indexed]) == len(rows)
            )
            if has_rows and (found := _picked(rows, value)):
                return found
        return self._held(value)

    def _indexed_by(self, name: str, line: int) -> Iterator[str]:
        """The variables that this name is used to index, and then those that are indexed by names
        that share its values. A name may be used in several loops, so the nearest use comes
        first."""
        names = [name]
        for one in names:
            uses, partners = (
                sorted(found[one], key=lambda use: abs(use[0] - line))
                for found in (self.indexes, self.shares)
            )
            most = 3 if one == name else 1
            yield from (indexed for _, indexed in uses[:most])
            names += [partner for _, partner in partners if partner not in names]

    def _held(self, value: Any) -> Referred:
        """The marks of a value that is a box, a list of boxes, or one of the inputs."""
        if marks := self.by_value.get(_identity(value)):
            return [marks]
        if not is_sequence(value):
            return []
        for values, marks in self.inputs:
            if len(values) == len(value) and _are_equal(values, value):
                return [[mark] for mark in marks]
        found = [self.by_value.get(_identity(item), []) for item in value]
        return found if all(found) else []


def used_whole(tree: ast.AST, line: int) -> set[str]:
    """The names on a line, except those that are only indexed or passed to `len`."""
    names, in_part = [], []
    for node in ast.walk(tree):
        match node:
            case ast.Subscript(part) | ast.Call(ast.Name("len"), [part]):
                in_part.append(part)
            case ast.Name(ctx=ast.Load()) if node.lineno == line:
                names.append(node)
    return {name.id for name in names if name not in in_part}


def _sharing(node: ast.AST) -> Iterator[tuple[int, str, str]]:
    """The line and the two names, if this node passes values unchanged from one name to another."""
    match node:
        case ast.For(target=ast.Name() as one, iter=other) | ast.Assign([one], other):
            pair = _source(one), _source(other)
        case ast.comprehension(target=one, iter=other):
            pair = _source(one), _source(other)
        case ast.Call(ast.Attribute(one, "append" | "add" | "remove"), [other]):
            pair = _source(one), _source(other)
        case _:
            return
    if all(pair):
        yield one.lineno, *pair


def _source(node: ast.AST) -> str:
    """The name that an expression takes its values from: `order` in `int(order[0])`."""
    match node:
        case ast.Name(name):
            return name
        case (
            ast.Subscript(inner)
            | ast.Call(ast.Attribute(inner, "pop" | "copy" | "tolist"))
            | ast.Call(ast.Name("int" | "list" | "sorted"), [inner])
        ):
            return _source(inner)
    return ""


def _picked(rows: Referred, index: Any) -> Referred:
    """The rows that an index, several indices or a mask select. A negative index selects none."""
    indices = list(index) if is_sequence(index) or isinstance(index, set) else [index]
    if all(isinstance(one, bool | np.bool_) for one in indices):
        is_mask = is_sequence(index) and len(indices) == len(rows)
        return [row for row, flag in zip(rows, indices, strict=True) if flag] if is_mask else []
    fits = all(isinstance(one, int | np.integer) and 0 <= one < len(rows) for one in indices)
    return [rows[one] for one in indices] if fits else []


def is_sequence(value: Any) -> bool:
    """Whether it has entries in an order."""
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _identity(value: Any) -> Any:
    """A key that identifies a box or a record; None for any other value."""
    if isinstance(value, dict):
        box = _identity(value.get("box"))
        return box and (box, *(repr(value.get(key)) for key in ("image_id", "cls", "score")))
    if is_sequence(value) and len(value) == 4:
        numbers = [one.item() if isinstance(one, np.generic) else one for one in value]
        return tuple(numbers) if all(map(is_number, numbers)) else None
    return None


def _are_equal(values: Any, others: Any) -> bool:
    """Whether they are the same boxes or records, or the same floats."""
    keys = (
        [float(one) if isinstance(one, float) else _identity(one) for one in side]
        for side in (values, others)
    )
    return all(one is not None and one == other for one, other in zip(*keys, strict=True))
