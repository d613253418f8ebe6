"""What to tell the author of a wrong function: the mistake, and the least that shows it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from nmslab.check import mistakes as generic
from nmslab.check.attempts import Attempt, Result
from nmslab.check.cases import Case, agree, as_code, brief
from nmslab.check.mistakes import Diagnosis, Mistake, Slips, diagnose, explains
from nmslab.check.shrink import shrink
from nmslab.check.verdict import Verdict, wrong

if TYPE_CHECKING:
    from nmslab.check.functions import Function

CORE_SHARE = 0.75  # of the points, for getting every case right that is not delicate
GIVEN_FAULTY = "one line of this function is wrong"  # in the docstring of code handed out to mend


def explain(exercise: "Function", attempt: Attempt) -> Verdict:
    """The verdict on a flawed attempt."""
    found, slips = _diagnosis(exercise, attempt)
    if slips == {exercise.given_fault} and GIVEN_FAULTY in attempt.function.docstring():
        return exercise.unanswered()
    if generic.BORROWED in found:
        return wrong(generic.BORROWED.title, generic.BORROWED.why, known=True)
    core_holds = all(trial.delicate for trial, _ in attempt.failures)
    shown = _smallest_failure(exercise, attempt, found, slips)
    if slips and shown and not explains(exercise.imitate, slips, shown[0].case, shown[1]):
        found = ()
    core_holds &= all(mistake.minor or mistake is generic.ENDLESS for mistake in found)
    unnamed = bool(attempt.failures) and not found
    if attempt.changed_inputs:
        found = (*found, generic.CHANGES_INPUTS)
    if unnamed:
        crashed = shown and shown[1].trouble == "crash"
        headline = f"`{exercise.id}` {'crashes' if crashed else 'gives a wrong result'}"
        lines = shown[1].detail.splitlines()[:1] if shown else []
    else:
        headline, lines = found[0].title, [found[0].why]
    verdict = Verdict("wrong", headline, mistakes=tuple(mistake.title for mistake in found))
    if shown:
        verdict = _with_scene(exercise, verdict, shown)
    elif attempt.failures:
        lines.append("It passes the cases in the notebook, but not all of the grader's others.")
    lines += verdict.lines
    lines += [f"Also, {also.title}. {also.why}" for also in (found if unnamed else found[1:])]
    if core_holds:
        lines.append("The core idea is right, and earns most of the points.")
    return replace(verdict, lines=tuple(lines), share=CORE_SHARE * core_holds)


def _diagnosis(exercise: "Function", attempt: Attempt) -> Diagnosis:
    if mistake := _plain_to_see(exercise, attempt):
        return (mistake,), frozenset()
    if not attempt.failures or attempt.cut_short:
        return (), frozenset()
    # Most suspects are ruled out by the first failures, so those go first.
    evidence = [(trial.case, outcome) for trial, outcome in attempt.failures + attempt.results]
    return diagnose(exercise.imitate, exercise.mistakes, evidence)


def _plain_to_see(exercise: "Function", attempt: Attempt) -> Mistake | None:
    """A mistake that shows in the outcomes themselves."""
    outcomes = [outcome for _, outcome in attempt.results]
    troubles = {outcome.trouble for outcome in outcomes}
    if "borrowed" in troubles:
        return generic.BORROWED
    if attempt.cut_short:
        return generic.ENDLESS if "endless" in troubles else None
    core = [outcome for trial, outcome in attempt.results if not trial.delicate]
    if all(outcome.value is None and not outcome.trouble for outcome in core):
        return generic.RETURNS_NONE
    example = exercise.trial(exercise.cases.example).expected
    if all(agree(example, outcome.value, tolerance=1e-3) for outcome in core):
        return generic.HARD_CODED
    first, again = outcomes[0], outcomes[-1]
    if first.trouble != again.trouble or not agree(first.value, again.value):
        return generic.KEEPS_STATE
    return None


def _smallest_failure(
    exercise: "Function", attempt: Attempt, found: Sequence[Mistake], slips: Slips
) -> Result | None:
    """A visible case that fails, shrunk. Of several mistakes, it shows the first."""
    failures = [(trial, outcome) for trial, outcome in attempt.failures if not trial.hidden]
    if not failures:
        return None
    if attempt.cut_short or generic.KEEPS_STATE in found:
        return failures[-1] if attempt.cut_short else failures[0]
    first_slips = slips & set(found[0].slips.split()) if found else None

    def shows_first(failure: Result) -> bool:
        trial, outcome = failure
        return not first_slips or explains(exercise.imitate, first_slips, trial.case, outcome)

    best, retry = next(filter(shows_first, failures), failures[0]), attempt

    def fails_alike(case: Case) -> bool:
        nonlocal best, retry
        if retry.cut_short:  # one endless call is enough to wait for
            return False
        retry = replace(attempt, trials=[exercise.trial(case)])
        alike = [f for f in retry.failures if f[1].trouble == best[1].trouble and shows_first(f)]
        best = alike[0] if alike else best
        return bool(alike)

    shrink(best[0].case, exercise.cases, fails_alike)
    return best


def _with_scene(exercise: "Function", verdict: Verdict, failure: Result) -> Verdict:
    """Add the case in words, as pictures and as code."""
    trial, outcome = failure
    got = "" if outcome.trouble else f", got `{brief(outcome.value)}`"
    expected = exercise.draw(trial.case, trial.expected)
    try:
        yours = expected if outcome.trouble else exercise.draw(trial.case, outcome.value)
    except (TypeError, ValueError, LookupError, ArithmeticError):
        yours = expected  # the result is not the kind of thing that this picture shows
    pictures = {"Expected": expected, "Yours": yours} if yours != expected else {"": expected}
    call = f"print({exercise.id}({', '.join(list(trial.case)[: len(trial.args)])}))"
    code = "\n".join([as_code(trial.case), call, exercise.widget]).strip()
    listings = {
        "Where it stopped:": outcome.detail,
        "What it printed:": outcome.printed.strip(),
        "To explore this case, paste into a new cell:": code,
    }
    return replace(
        verdict,
        lines=(exercise.narrate(trial.case), f"Expected `{brief(trial.expected)}`{got}."),
        pictures=tuple(pictures.items()),
        listings=tuple(listing for listing in listings.items() if listing[1]),
    )
