"""Call a learner's function on one case, and keep all that a replay shows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from nmslab.contracts.calling import Outcome, as_plain_data, call
from nmslab.contracts.comparing import brief
from nmslab.contracts.contract import Contract, Difference
from nmslab.contracts.learner_function import LocalFunction
from nmslab.drawing.stage import Mark
from nmslab.scenes import box_name
from nmslab.widgets.base.learner_code import SECONDS, Function
from nmslab.widgets.replay.inputs import case_of, inputs_of
from nmslab.widgets.replay.pointing import Input
from nmslab.widgets.replay.recorder import Moment, Recorder

# The checks are imported only once a replay is shown, because a grader's worker has none.
if TYPE_CHECKING:
    from nmslab.check.attempts import PreparedCase


class Recording(NamedTuple):
    """One call of the learner's function."""

    moments: list[Moment]
    ending: str  # how the call ended, in words
    marks: list[Mark]
    inputs: list[Input]
    picture: str  # the right result as a picture, for a function that takes no boxes


def recorded(name: str, function: Function, arguments: Sequence[Any]) -> Recording:
    """Record one call. Without arguments, it uses the case that the function's check shows."""
    from nmslab import check

    exercise = getattr(check, name)
    contract, (prepared, stand_ins) = exercise.contract, exercise.case_to_watch(function)
    if arguments:
        prepared = exercise.prepare(as_plain_data(case_of(arguments, exercise.cases.example)))
    recorder = Recorder(skipped=[helper.name for helper in contract.builds_on])
    with LocalFunction(function).using(stand_ins):
        outcome = call(function, prepared.args, seconds=SECONDS, observe=recorder.observe)
    ending = _ending(contract, prepared, contract.read(outcome))
    if not recorder.moments:
        raise ValueError(f"No line of your own code ran. {ending}")
    if recorder.is_full:
        ending = f"There were too many steps, so the rest were not recorded. {ending}"
    if stand_ins:
        ending += f" A correct `{'` and `'.join(stand_ins)}` ran instead of yours."
    marks, inputs = inputs_of(name, prepared.case)
    picture = "" if inputs else exercise.draw(prepared.case, prepared.expected)
    return Recording(recorder.moments, ending, marks, inputs, picture)


def _ending(contract: Contract, prepared: "PreparedCase", outcome: Outcome) -> str:
    from nmslab.check.python_errors import explained

    value, expected = outcome.value, prepared.expected
    if outcome.failure == "endless":
        return f"It did not finish within {SECONDS} s."
    if outcome.failure == "unwritten":
        return f"It stops, because `{outcome.stopped_in}` is not written yet."
    if outcome.failure:
        error = explained(outcome)
        return f"The problem: {error.title}. {error.fact}"
    if contract.is_right(outcome, expected):
        return f"It returns `{brief(value)}`, which is right."
    if not contract.has_form(value, *prepared.args):
        return f"It returns `{brief(value)}`, but it should return {contract.returns}."
    how = contract.describe(Difference(value, expected, prepared.args, box_name))
    return f"It returns `{brief(value)}`, but the right result is `{brief(expected)}`. {how}"
