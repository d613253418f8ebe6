"""The rules of a definition. We can say which rule a result breaks without knowing the cause."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from nmslab.check.attempts import Call
from nmslab.check.cases import Case

FIRST_RULE = 2  # the first rule's `Symptom.level`. An error has 0, and a wrong form has 1.


@dataclass(frozen=True)
class Rule:
    """Something that every right result obeys."""

    id: str  # results are stored under it, so it must never change
    holds: str  # the rule itself, as a clause
    title: str  # a clause that says how the rule is broken, for a verdict's headline
    facts: Callable[..., Iterable[str]]  # takes a result and the arguments; gives each violation
    in_full: str = ""  # for the projector, where `holds` only names the rule


@dataclass(frozen=True)
class Symptom:
    """What is wrong with one result: an error, a wrong form or a broken rule."""

    id: str
    title: str
    fact: str
    level: int = 0  # the lower, the more basic


class Clue(NamedTuple):
    """What several calls show together. It says more about the cause than one result can."""

    symptom: Symptom
    shows: Callable[[Call], bool]  # whether a failing call is an example of it


def first_broken(rules: Sequence[Rule], result: Any, case: Case) -> Symptom | None:
    """The most basic rule that a result of the right form breaks."""
    for level, rule in enumerate(rules, start=FIRST_RULE):
        for fact in rule.facts(result, *case.values()):
            return Symptom(rule.id, rule.title, fact, level)
    return None
