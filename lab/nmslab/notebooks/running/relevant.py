"""The statements of a notebook that can make a difference to some of its tests."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from nmslab.notebooks.code import ANY_NAME
from nmslab.notebooks.plan import Action, RunStatement, RunTest


def relevant(
    steps: Sequence[Action], names: Collection[str], others: Collection[str]
) -> list[Action]:
    """The tests among the steps, which use these names, and the statements that may affect them.

    Whatever uses a variable may change it, as `rng.normal()` and `shuffle(boxes)` do. So a
    statement is left out only if no chain of shared variables links it with a test. What the
    learner wrote always stays, unless it is in the cell of one of the `others`, which are answers.
    """
    runs = [step for step in steps if isinstance(step, RunStatement)]
    # A module counts only if a statement changes it, as `np.random.seed(0)` does.
    statements = [run.statement for run in runs if not run.statement.is_import]
    variables = {name for one in statements for name in one.binds | one.changes}
    affecting = defaultdict(list)
    for run in runs:
        for name in run.statement.binds | run.statement.names & variables:
            affecting[name].append(run)

    kept: set[RunStatement] = set()
    waiting = [run for run in runs if run.own and run.answer not in others]
    waiting += [run for name in (*names, ANY_NAME) for run in affecting.pop(name, ())]
    while waiting:
        if (run := waiting.pop()) not in kept:
            kept.add(run)
            waiting += [other for name in run.statement.names for other in affecting.pop(name, ())]
    return [step for step in steps if isinstance(step, RunTest) or step in kept]
