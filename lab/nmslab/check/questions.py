"""Exercises whose answer is a dict of short values: numbers, choices, lists and sets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from fractions import Fraction
from itertools import chain, pairwise
from typing import Any

from nmslab.check.exercise import Exercise, is_blank
from nmslab.check.rules import Rule, Symptom
from nmslab.check.typed_values import as_items, as_number, matches, respelled
from nmslab.check.verdict import Verdict, right, wrong
from nmslab.contracts.calling import as_plain_data

Values = Mapping[str, Any]  # a short answer's entries, by key
UNNAMED = "The check does not say which choice is wrong. "


@dataclass(frozen=True)
class Slip:
    """A wrong value that shows a known misunderstanding."""

    value: Any
    title: str  # a clause that follows "The problem in your answer: "
    why: str = ""
    id: str = ""  # results are stored under it; without an id, under the title


@dataclass(frozen=True)
class Question:
    """One entry of the answer. The type of `expected` says how answers compare: see `matches`."""

    key: str
    expected: Any
    nudge: str  # the hint for a wrong value that is no known slip; never the answer
    slips: Sequence[Slip] = ()
    decimals: int = 2  # how exact a non-integer must be
    carried: Any = None  # what follows from the learner's earlier values; it earns the points too
    weight: float = 1

    @property
    def is_choice(self) -> bool:
        """Whether it has so few possible answers that "this one is wrong" would give it away."""
        return isinstance(as_plain_data(self.expected), bool | str)


@dataclass(frozen=True)
class Posed:
    """One entry as a question for a lecture, where students have no lesson or computer."""

    given: str  # all the facts, with a line for each paragraph
    question: str
    rule: str  # the statement that each of the entry's slips breaks


@dataclass(eq=False, repr=False, kw_only=True)
class Questions(Exercise):
    """Each question earns its share. The check names a wrong entry, but not its right value.

    `questions` is a list, or a function of the learner's dict and the check's further arguments.
    That function may raise a ValueError to tell the learner what is missing.
    """

    questions: Sequence[Question] | Callable[..., Sequence[Question]]
    moral: str = ""  # said once everything is right: the reasoning behind the answers
    synonyms: Mapping[str, str] = field(default_factory=dict)  # words that may stand for others
    rules: Mapping[str, Sequence[Rule]] = field(default_factory=dict)  # by key, for any value
    slides: Mapping[str, Posed] = field(default_factory=dict)  # by key, for the projector

    def judge(self, answer: Any, *context: Any, seed: int | None = None) -> Verdict:
        typed = as_plain_data(answer)
        answer = respelled(typed, self.synonyms)
        if is_blank(answer):
            return self.unanswered()
        if not isinstance(answer, dict):
            return wrong(
                f"`{self.id}` should be a dict", "Keep the keys as given, and replace each `...`."
            )
        try:
            ask = self.questions
            questions = ask(answer, *as_plain_data(context)) if callable(ask) else ask
        except ValueError as error:
            return wrong("this answer cannot be marked", str(error))
        missed = [q for q in questions if not _accepts(q, q.expected, answer)]
        if not missed:
            return right(f"all of `{self.id}`", *filter(None, [self.moral]))
        carried = [q for q in missed if _accepts(q, q.carried, answer)]
        lost = [q for q in missed if q not in carried] or missed[:1]
        share = 1 - sum(q.weight for q in lost) / sum(q.weight for q in questions)
        verdict = self._point_at(lost, answer, typed, is_final=seed is not None)
        if followed := [q for q in carried if q not in lost]:
            note = f"These follow from your earlier values, and lose no points: {_keys(followed)}."
            verdict = replace(verdict, lines=(*verdict.lines, note))
        return replace(verdict, share=share)

    def _point_at(
        self, lost: Sequence[Question], answer: Values, typed: Values, is_final: bool
    ) -> Verdict:
        """Explain the first wrong value, and list the others.

        Until the answer is handed in, a wrong choice gets only a hint, and its key is not named.
        """
        blank = [question for question in lost if is_blank(answer.get(question.key))]
        mistaken = [question for question in lost if question not in blank]
        if not mistaken:
            verdict = wrong(f"still to fill in: {_keys(blank)}", "Everything else is right so far.")
            return replace(verdict, symptoms={"incomplete": "some entries are not filled in"})
        slips = {question.key: _slip(question, answer) for question in mistaken}
        symptoms = {q.key: self._symptom(q, answer) for q in mistaken if not slips[q.key]}
        choices = [question for question in mistaken if question.is_choice and not is_final]
        first, *others = [question for question in mistaken if question not in choices] + choices
        slip, given = slips[first.key], answer[first.key]
        title, fact = (slip.title, "") if slip else astuple(symptoms[first.key])[1:3]
        why = slip and slip.why or first.nudge
        is_opposite = matches(True, given) or matches(False, given)
        if first in choices and (slip or is_opposite):
            title = slip.title if slip else "not every choice is right"
            lines = [f"{'' if slip else UNNAMED}Think about this: {why}"]
        else:
            lines = [f"For `{first.key}` you gave `{typed[first.key]!r:.120}`. {fact}".strip(), why]
        if listed := [question for question in others if question not in choices]:
            lines.append(f"After that, look again at {_keys(listed)}.")
        if blank:
            lines.append(f"Still to fill in: {_keys(blank)}.")
        return Verdict(
            "wrong",
            title,
            tuple(lines),
            mistakes={slip.id or slip.title: slip.title for slip in slips.values() if slip},
            symptoms={symptom.id: symptom.title for symptom in symptoms.values()},
        )

    def _symptom(self, question: Question, answer: Values) -> Symptom:
        """A wrong value's form, or a rule that it breaks, or else only that it is wrong."""
        key, given = question.key, answer[question.key]
        expected = as_plain_data(
            question.expected if question.carried is None else question.carried
        )
        if isinstance(expected, list | set) and not isinstance(given, set):
            given = as_items(given, len(expected))
        broken = (
            (rule.id, rule.title, fact)
            for rule in self.rules.get(key, ())
            for fact in rule.facts(given, answer)
        )
        place = _first_wrong_entry(expected, given, question.decimals)
        id_, title, fact = next(
            chain(_wrong_forms(expected, given, question.decimals), broken),
            ("wrong", "is not right", place),
        )
        return Symptom(f"{key}: {id_}", f"`{key}` {title}", fact)


def _accepts(question: Question, value: Any, answer: Values) -> bool:
    return value is not None and matches(
        as_plain_data(value), answer.get(question.key), question.decimals
    )


def _slip(question: Question, answer: Values) -> Slip | None:
    """The known slip behind a wrong value, if exactly one explains it."""
    found = [slip for slip in question.slips if _accepts(question, slip.value, answer)]
    return found[0] if len({slip.title for slip in found}) == 1 else None


def _keys(questions: Sequence[Question]) -> str:
    return ", ".join(f"`{question.key}`" for question in questions)


def _wrong_forms(expected: Any, given: Any, decimals: int) -> Iterator[tuple[str, str, str]]:
    """The id, the end of a title and a fact for each way in which a value has the wrong form. If a
    list is expected, `given` has already been through `as_items`."""
    if isinstance(expected, list | set) and given is None:
        yield "form", "is not a list", ""
    elif isinstance(expected, list) and isinstance(given, list):
        if _split_at_decimal_commas(expected, given):
            fact = (
                f"It has {len(given)} entries, because each comma starts a new one: `[0,9, 0,85]` "
                "is four whole numbers. Write decimals with a point, as in `[0.9, 0.85]`."
            )
            yield "decimal_commas", "is split at its decimal commas", fact
        elif len(given) != len(expected):
            title = f"has too {'many' if len(given) > len(expected) else 'few'} entries"
            yield "length", title, _first_wrong_entry(expected, given, decimals)
    elif isinstance(expected, bool) and not matches(not expected, given):
        yield "form", "is neither `True` nor `False`", ""
    elif type(expected) in (int, float, Fraction) and as_number(given) is None:
        yield "form", "is not one number", "Give one number, with no letters or names."
    elif advice := _more_decimals(expected, given, decimals):
        yield "decimals", "has too few decimals", advice


def _first_wrong_entry(expected: Any, given: Any, decimals: int) -> str:
    if isinstance(expected, list) and isinstance(given, list):
        for place, pair in enumerate(zip(expected, given, strict=False), start=1):
            if not matches(*pair, decimals):
                advice = _more_decimals(*pair, decimals)
                return f"The first mistake is at entry {place}, counting from 1. {advice}".strip()
    return ""


def _split_at_decimal_commas(expected: list[Any], items: list[Any]) -> bool:
    """Whether decimals are wanted, and there are too many entries, with whole numbers in a row."""
    whole = [str(item).lstrip("-").isdecimal() for item in items]
    wants_decimals = any(type(entry) in (float, Fraction) for entry in expected)
    return wants_decimals and len(items) > len(expected) and any(map(all, pairwise(whole)))


def _more_decimals(expected: Any, given: Any, decimals: int) -> str:
    """Advice for a number that would be right with one decimal fewer."""
    number = as_number(given)
    is_short = number is not None and round(number, decimals - 1) == number
    if is_short and type(expected) in (float, Fraction) and matches(expected, given, decimals - 1):
        return f"Give it to at least {decimals} decimals, or as a fraction."
    return ""
