"""Short answers about a learner's own numbers, which are made from their name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from nmslab.check.questions import Questions
from nmslab.check.verdict import Verdict
from nmslab.contracts.calling import as_plain_data
from nmslab.scenes.personal import identity
from nmslab.text.html import paragraphs
from nmslab.text.output import show


@dataclass(eq=False, repr=False, kw_only=True)
class Personal(Questions):
    """Questions that depend on the learner's name. Call it as `check.<id>(answer, student)`."""

    picked: Callable[[Any], str]  # what a name picks, in words; whoever marks the work sees it
    is_secret: bool = False  # True if that is the answer, so that only the feedback shows it

    def judge(self, answer: Any, *context: Any, seed: int | None = None) -> Verdict:
        verdict = super().judge(answer, *context, seed=seed)
        student = as_plain_data(context[0]) if context else ...
        try:
            identity(student)
        except ValueError:
            return verdict
        if seed is not None:
            verdict = replace(verdict, listings=(("Picked by the name:", self.picked(student)),))
        if verdict.state == "open":
            return verdict
        return replace(verdict, lines=(*verdict.lines, f"Checked for `{student!s:.60}`."))

    def numbers(self, student: Any) -> None:
        """Show what the learner's name picks."""
        try:
            words = (
                "That is for you to find."
                if self.is_secret
                else self.picked(as_plain_data(student))
            )
        except ValueError as error:
            words = f"Your numbers will appear here. {error}"
        show(words, paragraphs(words))
