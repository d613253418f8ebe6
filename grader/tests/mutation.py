"""Small automatic changes to a function: one operator, constant, name or statement at a time."""

import ast
from copy import deepcopy

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
OPPOSITES = [("min", "max"), ("minimum", "maximum"), ("argmin", "argmax"), ("any", "all")]
NAMES = dict(OPPOSITES) | {b: a for a, b in OPPOSITES}


def _variants(node):
    def but(**changes):
        copy = deepcopy(node)
        vars(copy).update(changes)
        return copy

    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op):
            yield from (but(op=other()) for other in OPERATORS.get(type(op), ()))
        case ast.Compare(ops=[op]):
            yield from (but(ops=[other()]) for other in OPERATORS.get(type(op), ()))
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield but(value=not value)
        case ast.Constant(value=int(value) | float(value)):
            step = 1 if value % 1 == 0 else value / 2
            yield from (but(value=value + step), but(value=value - step))
        case ast.Name(id=name) if name in NAMES:
            yield but(id=NAMES[name])
        case ast.Attribute(attr=name) if name in NAMES:
            yield but(attr=NAMES[name])
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if isinstance(node, ast.stmt) and not is_docstring:
        yield ast.Pass()


def mutants(function):
    """The source of each mutant of a function's definition, with the line that has changed."""
    original = ast.unparse(function).splitlines()
    for parent in ast.walk(function):
        for field, value in ast.iter_fields(parent):
            children = value if isinstance(value, list) else [value]
            for place, child in enumerate(children):
                for variant in _variants(child) if isinstance(child, ast.AST) else ():
                    changed = [*children[:place], variant, *children[place + 1 :]]
                    setattr(parent, field, changed if isinstance(value, list) else variant)
                    source = ast.unparse(function)
                    setattr(parent, field, value)
                    pairs = zip(original, source.splitlines(), strict=False)
                    old, new = next(pair for pair in pairs if pair[0] != pair[1])
                    yield source, f"no {old.strip()}" if new.strip() == "pass" else new.strip()
