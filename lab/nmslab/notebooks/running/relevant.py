"""The statements of a notebook that can make a difference to some of its tests."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from nmslab.notebooks.code import ANY_NAME, Statement
from nmslab.notebooks.plan import Action, RunStatement, RunTest

# These can reach a variable that they do not name. A magic, such as `%time`, calls the last one.
INDIRECT = {"exec", "eval", "globals", "locals", "vars", "__import__", "get_ipython"}
ONLY_COMPUTE = {"nmslab", "math", "time"}  # a call into any other package may have side effects


def relevant(
    steps: Sequence[Action], names: Collection[str], others: Collection[str]
) -> list[Action]:
    """The tests among the steps, which use these names, and the statements that may affect them.

    Whatever uses a variable may change it, as `items.pop()` and `shuffle(items)` do. So a statement
    is left out only if no chain of shared variables links it with a test. What the learner wrote
    always stays, unless it is in the cell of one of the answers in `others`.
    """
    runs = [step for step in steps if isinstance(step, RunStatement)]
    if any(run.statement.reads & INDIRECT or "__main__" in run.statement.packages for run in runs):
        return list(steps)
    imports = [run.statement for run in runs if run.statement.is_import]
    code = [run for run in runs if not run.statement.is_import]
    variables = {name for run in code for name in run.statement.binds | run.statement.changes}
    affecting = defaultdict(list)
    for run in runs:
        for name in run.statement.binds | (run.statement.names & variables):
            affecting[name].append(run)

    waiting = [run for name in (*names, ANY_NAME) for run in affecting.pop(name, ())]
    waiting += [run for run in runs if run.own and run.answer not in others]
    waiting += [run for run in code if _reaches_outside(run.statement, imports)]
    kept: set[RunStatement] = set()
    while waiting:
        if (run := waiting.pop()) not in kept:
            kept.add(run)
            waiting += [other for name in run.statement.names for other in affecting.pop(name, ())]
    return [step for step in steps if isinstance(step, RunTest) or step in kept]


def _reaches_outside(statement: Statement, imports: Sequence[Statement]) -> bool:
    """Whether it may change more than variables: a file, a module or NumPy's random numbers."""
    if "open" in statement.reads or "random" in statement.source or statement.packages:
        return True
    used = [one for one in imports if one.binds & statement.names]
    return any(one.binds & statement.changes or not _only_computes(one) for one in used)


def _only_computes(an_import: Statement) -> bool:
    return an_import.packages <= ONLY_COMPUTE or an_import.source == "import numpy as np"
