"""Explain why a function is wrong: name the mistake, and give the smallest case that shows it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from nmslab.check import mistakes as generic
from nmslab.check import patterns
from nmslab.check.attempts import Attempt, Call, PreparedCase
from nmslab.check.cases import Case, Cases, as_code
from nmslab.check.experiments import Experiments, Lists
from nmslab.check.forms import wrong_form
from nmslab.check.mistakes import Flaws, Imitation, Mistake, explains
from nmslab.check.peeling import partial_diagnosis, whole_diagnosis
from nmslab.check.python_errors import explained
from nmslab.check.rules import FIRST_RULE, Clue, Rule, Symptom, first_broken
from nmslab.check.shrink import shrink
from nmslab.check.verdict import EXPECTED, YOURS, Verdict, wrong
from nmslab.contracts.comparing import brief, same
from nmslab.contracts.contract import Difference, both_results

CORE_SHARE = 0.75  # the share of the points for getting all the core cases right
CORE_HOLDS = "The main idea is right, and it earns most of the points."
FEW = 5  # so many cases may pass by luck, such as empty ones, so the feedback does not count them
MORE_TO_COME = "There may be more to find. Fix this first, and run the check again."


@dataclass(frozen=True)
class Finding:
    """What is wrong, and the call that shows it."""

    mistakes: tuple[Mistake, ...] = ()
    symptom: Symptom | None = None  # if no known mistake is certain
    shown: Call | None = None  # None if every result is right
    is_partial: bool = False  # the mistakes leave some wrong results unexplained


@dataclass(frozen=True)
class Explainer:
    """A wrong attempt, and the parts of its exercise that explain it. See `Function`."""

    attempt: Attempt
    prepare: Callable[[Case], PreparedCase]
    cases: Cases
    lists: Lists
    rules: Sequence[Rule]
    imitate: Imitation
    mistakes: Sequence[Mistake]
    narrate: Callable[[Case], str]
    draw: Callable[[Case, Any], str]
    widget: str

    def verdict(self) -> Verdict:
        attempt, finding = self.attempt, self.finding()
        found, symptom, shown = finding.mistakes, finding.symptom, finding.shown
        if generic.BORROWED in found:
            return wrong(generic.BORROWED.title, generic.BORROWED.why, mistake=generic.BORROWED.id)
        core_holds = all(prepared.edge_cases for prepared, _ in attempt.failures)
        core_holds &= all(mistake.minor or mistake is generic.ENDLESS for mistake in found)
        if attempt.changed_inputs:
            found += (generic.CHANGES_INPUTS,)
        if symptom:
            headline, lines, others = symptom.title, [symptom.fact], found
            if core_holds and symptom.level >= FIRST_RULE:  # the main idea is right, so say so
                headline = f"only in a special case, {headline}"
        else:
            headline, lines, others = found[0].title, [found[0].why], found[1:]
            if shown and shown.outcome.error:
                lines.append(explained(shown.outcome).fact)
        verdict = Verdict(
            "wrong",
            headline,
            share=CORE_SHARE if core_holds else 0.0,
            mistakes={mistake.id: mistake.title for mistake in found},
            symptoms={symptom.id: symptom.title} if symptom else {},
            lack=attempt.lack,
        )
        if shown:
            verdict = self._with_case(verdict, shown, generic.KEEPS_STATE not in found)
        lines += [*verdict.lines, *(f"Also, {other.title}. {other.why}" for other in others)]
        if finding.is_partial:
            lines.append(MORE_TO_COME)
        lines.append(CORE_HOLDS if core_holds else self._what_works())
        return replace(verdict, lines=tuple(filter(None, lines)))

    def finding(self) -> Finding:
        """A known mistake if one is certain, or else a clue, or else a symptom."""
        attempt, failures = self.attempt, self.attempt.failures
        if attempt.was_stopped and len(failures) > 1:  # a wrong result explains more
            unshrunk = replace(self.cases, smaller=lambda case: ())  # shrinking may be slow too
            ended = replace(self, attempt=attempt.before_the_stop(), cases=unshrunk, lists=Lists())
            return ended.finding()
        if mistake := self._obvious_mistake():
            if mistake is generic.ENDLESS or mistake is generic.KEEPS_STATE:  # no shrinking
                return Finding((mistake,), shown=next(iter(failures), None))
            return Finding((mistake,), shown=self._shrunk(failures, self._fails_as(failures)))
        if not failures:
            return Finding()
        can_diagnose = self.mistakes and not attempt.was_stopped
        for diagnosis in (whole_diagnosis, partial_diagnosis) if can_diagnose else ():
            found, flaws = diagnosis(attempt, self.imitate, self.mistakes)
            if found and (finding := self._named(found, flaws, failures)):
                return replace(
                    finding,
                    is_partial=diagnosis is partial_diagnosis and not self._explain_all(flaws),
                )
        return self._unnamed()

    def _named(
        self, found: tuple[Mistake, ...], flaws: Flaws, failures: list[Call]
    ) -> Finding | None:
        """The finding for these mistakes, with the smallest case that their flaws explain.

        We prefer a case that the first mistake explains alone, and then one that needs that
        mistake.
        """
        first = flaws & set(found[0].flaws.split())

        alone, at_all = (partial(self._is_explained, one) for one in ([flaws, first], [flaws]))

        def needs_first(call: Call) -> bool:
            return at_all(call) and not self._is_explained([flaws - first], call)

        for shows in alone, needs_first, at_all:
            if shown := self._shrunk(failures, shows):
                return Finding(found, shown=shown)
        return None

    def _is_explained(self, accounts: Sequence[Flaws], call: Call) -> bool:
        case, outcome = call.prepared.case, call.outcome
        return all(explains(self.imitate, flaws, case, outcome) for flaws in accounts)

    def _explain_all(self, flaws: Flaws) -> bool:
        return all(self._is_explained([flaws], call) for call in self.attempt.calls)

    def _fails_as(self, calls: Sequence[Call]) -> Callable[[Call], bool]:
        return lambda call: call.outcome.failure == calls[0].outcome.failure

    def _unnamed(self) -> Finding:
        """The finding when no known mistake fits. It uses the core cases, if any of them fails."""
        failures = self.attempt.failures
        failures = [call for call in failures if not call.prepared.edge_cases] or failures
        first = min(map(self._symptom, failures), key=lambda symptom: symptom.level)
        for clue in self._clues(failures) if first.level else ():  # an error comes before a clue
            if shown := self._shrunk(failures, clue.shows):
                fact = f"{clue.symptom.fact} {self._symptom(shown).fact}".strip()
                return Finding(symptom=replace(clue.symptom, fact=fact), shown=shown)
        shown = self._shrunk(failures, lambda call: self._symptom(call).id == first.id)
        return Finding(symptom=self._symptom(shown) if shown else first, shown=shown)

    def _clues(self, failures: Sequence[Call]) -> Iterator[Clue]:
        calls = self.attempt.calls
        yield from patterns.in_results(calls, failures)
        yield from patterns.in_cases(calls, self.attempt.failures)
        # Only core cases, because in a tie the order does matter.
        core = [call for call in failures if not call.prepared.edge_cases]
        yield from Experiments(self.attempt, self.prepare, self.lists).clues(core)

    def _symptom(self, call: Call) -> Symptom:
        (prepared, outcome), contract = call, self.attempt.contract
        if outcome.failure == "unwritten":
            why = f"For this input, `{outcome.stopped_in}` raises `NotImplementedError`."
            return Symptom("unfinished", "a part of it is not written yet", why)
        if outcome.failure:
            return explained(outcome)
        if not contract.has_form(outcome.value, *prepared.args):
            return wrong_form(contract, prepared.args, prepared.expected, outcome.value)
        if broken := first_broken(self.rules, outcome.value, prepared.case):
            return broken
        how = contract.describe(Difference(outcome.value, prepared.expected, prepared.args))
        if contract.describe is both_results:  # the verdict shows both results already
            how = ""
        return Symptom(
            "differs",
            "the result does not follow the definition",
            how,
            FIRST_RULE + len(self.rules),
        )

    def _what_works(self) -> str:
        """The cases that pass, and the rules that no result breaks."""
        calls, failures = self.attempt.calls, self.attempt.failures
        if self.attempt.was_stopped:
            return ""
        level = min(self._symptom(call).level for call in failures)
        holding = [rule.holds for rule in self.rules[: max(level - FIRST_RULE, 0)]]
        works = f"On all the cases here, {'; '.join(holding)}." if holding else ""
        passed = len(calls) - 1 - len({id(call.prepared) for call in failures})  # one is repeated
        right = f"It is right on {passed} of the {len(calls) - 1} cases. " if passed > FEW else ""
        return f"What already works: {right}{works}".strip() if right or works else ""

    def _obvious_mistake(self) -> Mistake | None:
        """A mistake that the outcomes show directly, with no need for an imitation."""
        outcomes = [outcome for _, outcome in self.attempt.calls]
        failures = {outcome.failure for outcome in outcomes}
        if "borrowed" in failures:
            return generic.BORROWED
        if self.attempt.was_stopped:
            return generic.ENDLESS if "endless" in failures else None
        core = [outcome for prepared, outcome in self.attempt.calls if not prepared.edge_cases]
        if all(outcome.value is None and not outcome.failure for outcome in core):
            return generic.RETURNS_NONE
        example = self.prepare(self.cases.example).expected
        if all(same(example, outcome.value, tolerance=1e-3) for outcome in core):
            return generic.HARD_CODED
        first, again = outcomes[0], outcomes[-1]
        if first.failure != again.failure or not same(first.value, again.value):
            return generic.KEEPS_STATE
        return None

    def _shrunk(self, failures: Sequence[Call], shows: Callable[[Call], bool]) -> Call | None:
        """The simplest failure found that still shows the same thing."""
        best, retry = next(filter(shows, failures), None), self.attempt

        def still_shows(case: Case) -> bool:
            nonlocal best, retry
            if retry.was_stopped:  # do not wait for a second endless call
                return False
            retry = replace(self.attempt, cases=[self.prepare(case)])
            found = next(filter(shows, retry.failures), None)
            best = found or best
            return found is not None

        if best:
            shrink(best.prepared.case, self.cases, still_shows)
        return best

    def _with_case(self, verdict: Verdict, failure: Call, repeatable: bool) -> Verdict:
        """Add the case in words, as pictures and as code."""
        prepared, outcome = failure
        case, contract = prepared.case, self.attempt.contract
        got = "" if outcome.failure else f", got `{brief(outcome.value)}`"
        expected = yours = self.draw(case, prepared.expected)
        if not outcome.failure and contract.has_form(outcome.value, *prepared.args):
            with suppress(ValueError, ArithmeticError):  # the result cannot be drawn
                yours = self.draw(case, outcome.value)
        pictures = {EXPECTED: expected, YOURS: yours} if yours != expected else {"": expected}
        call = f"print({contract.name}({', '.join(list(case)[: len(prepared.args)])}))"
        # A widget makes one call with every argument, so it cannot show what needs other calls.
        widget = self.widget if repeatable and len(prepared.args) == len(case) else ""
        if widget and (outcome.failure or outcome.changed_inputs):
            call = ""  # the call would fail, or change the case, before the widget opens
        code = "\n".join(filter(None, [as_code(case, contract.arguments(case)), call, widget]))
        replay = f"widgets.Replay({contract.name}={contract.name})" if repeatable else ""
        listings = {
            "Where it stopped:": outcome.detail,
            "What it printed:": outcome.printed.strip(),
            "To watch your code on this case, line by line, run in a new cell:": replay,
            "To explore this case, paste into a new cell:": code,
        }
        return replace(
            verdict,
            lines=(self.narrate(case), f"Expected `{brief(prepared.expected)}`{got}."),
            pictures=tuple(pictures.items()) if expected else (),
            listings=tuple(listing for listing in listings.items() if listing[1]),
        )
