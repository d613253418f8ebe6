"""A generated class. An answer is blank, wrong or right, and no two students share a function."""

import ast
import json
from random import Random

from answers import LOOPS
from checks.test_named_mistakes import WRONG
from mutation import mutants, small_edits

from nmslab.notebooks.code import parsed

BLANK, MISTAKEN, PLAIN = 0.1, 0.4, 0.7  # the shares of the answers, added up


def own_function(name, edits, others):
    """An answer in the plain style, with the helpers that the notebook does not ask for."""
    source = LOOPS
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        source = source.replace(old, new)
    functions = {part.partition("(")[0]: f"def {part}" for part in source.split("\ndef ")[1:]}
    wanted = [name]
    for function in wanted:
        wanted += sorted(parsed(functions[function]).reads & functions.keys() - others - {*wanted})
    return "import nmslab\n" + "\n".join(functions[function] for function in wanted)


def with_a_slip(source, rng):
    """One operator, constant or statement is changed. Nobody hands in an endless loop."""
    tree = ast.parse(source)
    has_while = any(isinstance(node, ast.While) for node in ast.walk(tree))
    return source if has_while else rng.choice([*mutants(tree, small_edits)] or [source])


def in_own_words(source, student):
    """The same code, with the student's own names for the variables of its functions."""
    tree = ast.parse(source)
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
        own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        own -= {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
        for name in names:
            name.id += f"_{student}" if name.id in own else ""
    return f"{ast.unparse(tree)}\n# {student}"


def code_of(student, name, model, answers, rng):
    """An answer that is not blank."""
    if name == "student":
        return f"student = {student!r}"
    luck, source = rng.uniform(BLANK, 1), model
    if name in WRONG and luck < PLAIN:
        rows = [row for row in WRONG[name] if "remembers" not in row[0]]
        source = own_function(name, rng.choice(rows)[1:] if luck < MISTAKEN else [], answers)
    elif luck < MISTAKEN:
        source = with_a_slip(model, rng)
    look = f"\nprint({name})" if rng.random() < 0.2 else ""
    return in_own_words(source + look, student)


def notebook_of(student, course, assignment, name):
    """One student's copy of a notebook, as JSON."""
    rng = Random(f"{student} {name}")
    model = json.loads((course / "source" / assignment / name).read_bytes())
    notebook = json.loads((course / "release" / assignment / name).read_bytes())
    answers = {c["id"] for c in model["cells"] if c["metadata"].get("nbgrader", {}).get("solution")}
    for cell, solved in zip(notebook["cells"], model["cells"], strict=True):
        if cell["id"] not in answers or rng.random() < BLANK:
            continue
        if cell["cell_type"] == "markdown":
            cell["source"] = f"As {student} sees it, the order of the scores decides."
        else:
            cell["source"] = code_of(student, cell["id"], "".join(solved["source"]), answers, rng)
    return json.dumps(notebook)


def write_class(folder, course, assignment, count):
    """Fill a folder as `nbgrader collect` would."""
    for number in range(count):
        (work := folder / f"student{number:03}" / assignment).mkdir(parents=True)
        for path in (course / "release" / assignment).glob("*.ipynb"):
            text = notebook_of(work.parent.name, course, assignment, path.name)
            (work / path.name).write_text(text, encoding="utf-8")
    return folder
