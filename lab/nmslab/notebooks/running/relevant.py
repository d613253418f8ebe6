"""The statements of a notebook that can make a difference to some of its tests."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from nmslab.notebooks.code import ANY_NAME, Statement
from nmslab.notebooks.plan import Action, RunStatement, RunTest

# These can reach a file, or a variable that they do not name.
FAR_REACHING = {"open", "exec", "eval", "globals", "locals", "vars", "__import__", "get_ipython"}


def relevant(
    steps: Sequence[Action], names: Collection[str], others: Collection[str]
) -> list[Action]:
    """The tests among the steps, which use these names, and the statements that may affect them.

    Whatever uses a variable may change it, as `items.pop()` and `shuffle(items)` do. So a statement
    is left out only if no chain of shared variables links it with a test. What the learner wrote
    always stays, unless it is in the cell of one of the `others`, which are answers.
    """
    runs = [step for step in steps if isinstance(step, RunStatement)]
    imports = [run.statement for run in runs if run.statement.is_import]
    code = [run for run in runs if not run.statement.is_import]
    modules = {name for statement in imports for name in statement.binds}
    foreign = {name for one in imports if not _only_computes(one) for name in one.binds}
    variables = {name for run in code for name in run.statement.binds | run.statement.changes}
    affecting = defaultdict(list)
    for run in runs:
        for name in run.statement.binds | (run.statement.names & variables):
            affecting[name].append(run)

    waiting = [run for name in (*names, ANY_NAME) for run in affecting.pop(name, ())]
    waiting += [run for run in runs if run.own and run.answer not in others]
    waiting += [run for run in code if run.statement.reads & (FAR_REACHING | foreign)]
    waiting += [run for run in code if run.statement.changes & modules]  # `np.random.seed(0)`
    kept: set[RunStatement] = set()
    while waiting:
        if (run := waiting.pop()) not in kept:
            kept.add(run)
            waiting += [other for name in run.statement.names for other in affecting.pop(name, ())]
    return [step for step in steps if isinstance(step, RunTest) or step in kept]


def _only_computes(an_import: Statement) -> bool:
    """Of any other package, a call may have effects that we know nothing of."""
    return an_import.packages <= {"nmslab", "math"} or an_import.source == "import numpy as np"
