"""Exercises whose answer is a function: try it, mark it, and find what to tell its author."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from nmslab import check
from nmslab.check import mistakes as generic
from nmslab.check.cases import Case, Cases, agree, arguments, as_code, brief, bulk
from nmslab.check.exercise import Exercise, is_blank
from nmslab.check.learner import STAND_INS, LearnerFunction, LocalFunction
from nmslab.check.mistakes import Imitation, Mistake, Slips, diagnose, explains
from nmslab.check.shrink import shrink
from nmslab.check.verdict import Verdict, right, wrong
from nmslab.guard import Outcome, plain

CORE_SHARE = 0.75  # of the points, for getting every case right that is not delicate
VISIBLE_SEED = 0
GIVEN_FAULTY = "one line of this function is wrong"  # in the docstring of code handed out to mend


@dataclass(frozen=True)
class Trial:
    """A case, ready to run."""

    case: Case
    args: list[Any]
    expected: Any
    delicate: bool
    hidden: bool


@dataclass(frozen=True)
class Attempt:
    """What a learner's function did on the trials, perhaps with some of its helpers mended."""

    function: LearnerFunction
    mended: tuple[str, ...]
    results: list[tuple[Trial, Outcome]]
    failures: list[tuple[Trial, Outcome]]
    complete: bool  # no call had to be stopped

    @property
    def changed_inputs(self) -> bool:
        return any(outcome.changed_inputs for _, outcome in self.results)

    @property
    def flaws(self) -> tuple[bool, int, bool]:
        return not self.complete, len(self.failures), self.changed_inputs


@dataclass(eq=False, repr=False, kw_only=True)
class Function(Exercise):
    """The answer must agree with `reference` on every case."""

    reference: Callable[..., Any]
    forbidden: Sequence[str] = ()  # other library functions that would do the whole job
    cases: Cases
    imitate: Imitation
    mistakes: Sequence[Mistake]
    narrate: Callable[[Case], str]  # what should happen on a small case, in words
    draw: Callable[[Case, Any], str]  # a result on its case as SVG; may refuse a malformed one
    widget: str = ""  # the call that opens a case in a widget, in terms of the arguments' names
    tidy: Callable[[Any], Any] = lambda value: value  # evens out forms that are equally right
    given_fault: str = ""  # the slip in the code that the lesson hands out, if it does

    def judge(self, answer: Any, *context: Any, seed: int | None = None) -> Verdict:
        attempt = self._best_attempt(answer, seed)
        if attempt is None:
            blank = is_blank(plain(answer))
            return self.unanswered() if blank else wrong(f"`{self.id}` should be a function")
        if attempt.results[0][1].trouble == "unwritten":
            return self.unanswered()
        if any(attempt.flaws):
            verdict = self._explain(attempt)
        else:
            verdict = right(f"`{self.id}` passes on all {len(attempt.results) - 1} cases")
        if attempt.mended and verdict.state != "open":
            helpers = " and ".join(f"`{name}`" for name in attempt.mended)
            note = (
                f"It calls your {helpers}, which is not right yet. "
                f"That costs nothing here: this check used a right {helpers} in its place."
            )
            verdict = replace(verdict, lines=(*verdict.lines, note))
        return verdict

    @cache  # noqa: B019 (an exercise lives as long as the program)
    def trials(self, seed: int | None) -> list[Trial]:
        """The core cases, then the delicate ones, each from the smallest up."""
        if seed is None:
            cases = [self.cases.example, *self.cases.designed, *self.cases.drawn(VISIBLE_SEED)]
            trials = [self._trial(case) for case in cases]
        else:
            hidden = [self._trial(case, hidden=True) for case in self.cases.drawn(seed)]
            trials = [*self.trials(None), *hidden]
        return sorted(trials, key=lambda trial: (trial.delicate, trial.hidden, bulk(trial.case)))

    def _trial(self, case: Case, hidden: bool = False) -> Trial:
        args = arguments(case)
        return Trial(case, args, plain(self.reference(*args)), self.cases.delicate(case), hidden)

    def _best_attempt(self, answer: Any, seed: int | None) -> Attempt | None:
        """The function as it is, or with its faulty helpers mended if it does no worse so."""
        if not isinstance(answer, LearnerFunction):
            if not callable(answer):
                return None
            answer = LocalFunction(answer)
        trials = [*self.trials(seed), self.trials(seed)[0]]  # a repeat shows remembered state
        attempt = self._attempt(answer, trials)
        if not any(attempt.flaws):
            return attempt
        faulty = tuple(
            name
            for name, helper in answer.helpers().items()
            if _precedes(name, self.id) and not getattr(check, name).passes(helper, seed)
        )
        mended = self._attempt(answer, trials, faulty) if faulty else attempt
        return min(mended, attempt, key=lambda either: either.flaws)

    def passes(self, answer: Any, seed: int | None) -> bool:
        """Whether the answer is right, without working out what to say if not."""
        attempt = self._best_attempt(answer, seed)
        return attempt is not None and not any(attempt.flaws)

    def _attempt(
        self, function: LearnerFunction, trials: Sequence[Trial], mended: tuple[str, ...] = ()
    ) -> Attempt:
        forbidden = (self.id, "imitate", *self.forbidden)
        outcomes = function.outcomes([trial.args for trial in trials], forbidden, mended)
        results = [
            (trial, replace(outcome, value=self.tidy(outcome.value)))
            for trial, outcome in zip(trials, outcomes, strict=False)
        ]
        failures = [(t, o) for t, o in results if o.trouble or not agree(t.expected, o.value)]
        complete = outcomes[-1].trouble not in ("endless", "unwritten")
        return Attempt(function, mended, results, failures, complete)

    def _explain(self, attempt: Attempt) -> Verdict:
        """Name the mistakes if they are known, and show the smallest scene that goes wrong."""
        found, slips = self._diagnose(attempt)
        if slips == {self.given_fault} and GIVEN_FAULTY in attempt.function.docstring():
            return self.unanswered()
        if generic.BORROWED in found:
            return wrong(generic.BORROWED.title, generic.BORROWED.why, known=True)
        shown = self._smallest_failure(attempt, found, slips)
        if slips and shown and not explains(self.imitate, slips, shown[0].case, shown[1]):
            found = ()
        if attempt.changed_inputs:
            found = (*found, generic.CHANGES_INPUTS)
        core_holds = all(trial.delicate for trial, _ in attempt.failures)
        core_holds &= all(mistake.minor or mistake is generic.ENDLESS for mistake in found)
        named = found if not attempt.failures or found != (generic.CHANGES_INPUTS,) else ()
        crashed = shown is not None and shown[1].trouble == "crash"
        headline = f"`{self.id}` {'crashes' if crashed else 'goes wrong'} on some input"
        lines = [mistake.why for mistake in named[:1]]
        afterwords = [f"Also, {m.title}. {m.why}" for m in found[len(named[:1]) :]]
        if core_holds:
            afterwords.append("The core idea is right, and earns most of the points.")
        verdict = Verdict(
            "wrong",
            named[0].title if named else headline,
            tuple(lines),
            CORE_SHARE if core_holds else 0,
            tuple(mistake.title for mistake in found),
        )
        if shown:
            verdict = self._with_scene(verdict, *shown)
        elif attempt.failures:
            afterwords.insert(0, "It passes the notebook's cases, but not the grader's others.")
        return replace(verdict, lines=(*verdict.lines, *afterwords))

    def _diagnose(self, attempt: Attempt) -> tuple[tuple[Mistake, ...], Slips]:
        if mistake := self._plain_to_see(attempt):
            return (mistake,), frozenset()
        if not attempt.failures or not attempt.complete:
            return (), frozenset()
        # Most suspects are ruled out by the first failures, so those go first.
        evidence = [(trial.case, outcome) for trial, outcome in attempt.failures + attempt.results]
        return diagnose(self.imitate, self.mistakes, evidence)

    def _plain_to_see(self, attempt: Attempt) -> Mistake | None:
        """A mistake that shows in the outcomes themselves."""
        outcomes = [outcome for _, outcome in attempt.results]
        troubles = {outcome.trouble for outcome in outcomes}
        if "borrowed" in troubles:
            return generic.BORROWED
        if not attempt.complete:
            return generic.ENDLESS if "endless" in troubles else None
        core = [outcome for trial, outcome in attempt.results if not trial.delicate]
        if all(outcome.value is None and not outcome.trouble for outcome in core):
            return generic.RETURNS_NONE
        example = self._trial(self.cases.example).expected
        if all(agree(example, outcome.value) for outcome in core):
            return generic.HARD_CODED
        first, again = outcomes[0], outcomes[-1]
        if first.trouble != again.trouble or not agree(first.value, again.value):
            return generic.KEEPS_STATE
        return None

    def _smallest_failure(
        self, attempt: Attempt, found: Sequence[Mistake], slips: Slips
    ) -> tuple[Trial, Outcome] | None:
        """A visible case that fails, shrunk. Of several mistakes, it shows the first."""
        failures = [(trial, outcome) for trial, outcome in attempt.failures if not trial.hidden]
        if not attempt.complete or generic.KEEPS_STATE in found:
            return failures[-1 if not attempt.complete else 0] if failures else None
        leading = slips & set(found[0].slips.split()) if len(slips) > 1 and found else None

        def shows_first(trial: Trial, outcome: Outcome) -> bool:
            return not leading or explains(self.imitate, leading, trial.case, outcome)

        def fails_alike(case: Case) -> bool:
            nonlocal best, stuck
            if stuck:
                return False
            retry = self._attempt(attempt.function, [self._trial(case)], attempt.mended)
            stuck = not retry.complete
            for failure in retry.failures:
                if failure[1].trouble == best[1].trouble and shows_first(*failure):
                    best = failure
                    return True
            return False

        if not failures:
            return None
        best, stuck = next((f for f in failures if shows_first(*f)), failures[0]), False
        shrink(best[0].case, self.cases, fails_alike)
        return best

    def _with_scene(self, verdict: Verdict, trial: Trial, outcome: Outcome) -> Verdict:
        """Add the case in words, as pictures and as code."""
        got = "" if outcome.trouble else f", got `{brief(outcome.value)}`"
        lines = (self.narrate(trial.case), f"Expected `{brief(trial.expected)}`{got}.")
        pictures = {"Expected": self.draw(trial.case, trial.expected)}
        try:
            pictures["Yours"] = "" if outcome.trouble else self.draw(trial.case, outcome.value)
        except (TypeError, ValueError, LookupError, ArithmeticError):
            pictures["Yours"] = ""  # it is not the kind of thing that this picture shows
        if pictures["Yours"] == pictures["Expected"]:
            pictures = {"The scene": pictures["Expected"]}
        code = [as_code(trial.case), f"print({self.id}({', '.join(trial.case)}))", self.widget]
        listings = {
            "Where it stopped:": outcome.detail,
            "What it printed:": outcome.printed.strip(),
            "To explore this case, paste into a new cell:": "\n".join(code).strip(),
        }
        return replace(
            verdict,
            lines=(*verdict.lines, *filter(None, lines)),
            pictures=tuple(item for item in pictures.items() if item[1]),
            listings=tuple(item for item in listings.items() if item[1]),
        )


def _precedes(helper: str, name: str) -> bool:
    """Whether the course teaches the helper first. This keeps blame from going round in circles."""
    order = [*STAND_INS, name]
    return order.index(helper) < order.index(name)
