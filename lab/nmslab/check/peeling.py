"""Name the most basic of several mistakes, on the cases where the others cannot interfere."""

from collections.abc import Sequence

from nmslab.check.attempts import Attempt, Call
from nmslab.check.mistakes import (
    Diagnosis,
    Evidence,
    Imitation,
    Mistake,
    diagnose,
    explains,
    suspects,
)
from nmslab.contracts.calling import Outcome

CONCLUSIVE = 6  # a partial diagnosis must explain at least so many wrong results exactly
NOTHING: Diagnosis = (), frozenset()


def whole_diagnosis(attempt: Attempt, imitate: Imitation, known: Sequence[Mistake]) -> Diagnosis:
    """The fewest mistakes that explain every result."""
    rivals = (suspects(known, count, majors) for count, majors in [(1, 1), (2, 2), (3, 1)])
    return diagnose(imitate, rivals, _evidence(attempt, attempt.calls))


def partial_diagnosis(attempt: Attempt, imitate: Imitation, known: Sequence[Mistake]) -> Diagnosis:
    """Mistakes that are certain, although they do not explain every result."""
    core = [call for call in attempt.calls if not call.prepared.edge_cases]
    if all(call.prepared.edge_cases for call in attempt.failures):
        return _by_its_own_cases(attempt, imitate, [one for one in known if one.minor])
    # Minor mistakes do not show on the core cases.
    majors = [one for one in known if not one.minor]
    rivals = (suspects(majors, count) for count in (1, 2, 3))
    found = diagnose(imitate, rivals, _evidence(attempt, core))
    return found if found[1] else _by_the_simplest_cases(attempt, imitate, majors, core)


def _by_the_simplest_cases(
    attempt: Attempt, imitate: Imitation, majors: Sequence[Mistake], core: Sequence[Call]
) -> Diagnosis:
    """One mistake that explains every result up to some size, with enough wrong ones among them."""
    wrong = {id(call) for call in attempt.failures}
    fitting = []
    for group, flaws in suspects(majors, 1):
        explained = 0
        for call in core:
            if not explains(imitate, flaws, call.prepared.case, call.outcome):
                break
            if id(call) in wrong and not call.outcome.failure:
                explained += 1
        if explained >= CONCLUSIVE:
            fitting.append((group, flaws))
    return _only(fitting)


def _by_its_own_cases(attempt: Attempt, imitate: Imitation, minors: Sequence[Mistake]) -> Diagnosis:
    """One minor mistake that explains every result on which it would show."""
    calls = [call for call in attempt.calls if call.prepared.edge_cases]
    fitting: list[tuple[Diagnosis, set[int]]] = []
    for group, flaws in suspects(minors, 1):
        shown = set()
        for prepared, outcome in calls:
            if not explains(imitate, flaws, prepared.case, Outcome(prepared.expected)):
                if not explains(imitate, flaws, prepared.case, outcome):
                    break
                shown.add(id(prepared))
        else:
            if shown:
                fitting.append(((group, flaws), shown))
    # If two mistakes explain the same result, neither is certain.
    certain = (_only([rival for rival, its in fitting if its & shown]) for _, shown in fitting)
    return next((found for found in certain if found[0]), NOTHING)


def _only(fitting: Sequence[Diagnosis]) -> Diagnosis:
    return fitting[0] if len({group for group, _ in fitting}) == 1 else NOTHING


def _evidence(attempt: Attempt, calls: Sequence[Call]) -> Evidence:
    """The cases and outcomes, with the failures first, since those rule out most suspects."""
    wrong = {id(call) for call in attempt.failures}
    ordered = sorted(calls, key=lambda call: id(call) not in wrong)
    return [(prepared.case, outcome) for prepared, outcome in ordered]
