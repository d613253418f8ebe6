"""What every kind of exercise offers: a check, hints, and marks."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from nmslab.check.verdict import HINT_COLOUR, Verdict, card, wrong
from nmslab.contracts.calling import as_plain_data
from nmslab.text.html import paragraphs
from nmslab.text.output import in_notebook, show


class NotYet(AssertionError):
    """A check did not pass. IPython shows one line for it, in place of a traceback."""

    def __init__(self, verdict: Verdict, last_line: str) -> None:
        super().__init__(str(verdict))
        self.verdict, self.last_line = verdict, last_line

    def _render_traceback_(self) -> list[str]:
        return [self.last_line if in_notebook() else str(self)]


class Marks(float):
    """Points with their reason. nbgrader takes the number that a test cell ends in as its score."""

    verdict: Verdict

    def _repr_html_(self) -> str:
        return self.verdict._repr_html_()


@dataclass(eq=False, repr=False, kw_only=True)
class Exercise(ABC):
    """One declaration, read by the notebook's check, the hidden tests and the reports."""

    id: str  # the answer's name, its cell's grade_id, and this declaration's file name
    points: float
    hints: tuple[str, ...]  # from a small hint to an outline; never the answer
    hints_given: int = field(default=0, init=False)

    @property
    def withheld(self) -> tuple[str, ...]:
        """The names of the library's functions that the answer may not call."""
        return ()

    @abstractmethod
    def judge(self, answer: Any, *context: Any, seed: int | None = None) -> Verdict:
        """The verdict on an answer. A seed adds hidden cases to the visible ones."""

    def __call__(self, answer: Any, *context: Any) -> None:
        """Return if the answer is right; otherwise raise an AssertionError that says why not."""
        verdict = self.judge(answer, *context)
        if verdict.state == "open":
            raise NotYet(verdict, f"{self.id}: not attempted yet.")
        if verdict.state == "right" or in_notebook():
            show(str(verdict), verdict._repr_html_())
        if verdict.state == "wrong":
            so_far = f"{self.id}: {verdict.earned(self.points):g} of {self.points:g} points so far."
            raise NotYet(verdict, f"{so_far} For a hint, run check.{self.id}.hint()")

    def mark(self, answer: Any, *context: Any, seed: int | None = None) -> Marks:
        """The points that the answer earns on the visible cases, and on a seed's hidden ones."""
        verdict = self.judge(answer, *context, seed=seed)
        marks = Marks(verdict.earned(self.points))
        marks.verdict = verdict
        return marks

    def hint(self) -> None:
        """Show one more hint than last time."""
        self.hints_given = min(self.hints_given + 1, len(self.hints))
        given = enumerate(self.hints[: self.hints_given], start=1)
        lines = [f"Hint {number} of {len(self.hints)}. {hint}" for number, hint in given]
        if self.hints_given < len(self.hints):
            lines.append("Run this again for the next hint.")
        show("\n".join(lines), card(HINT_COLOUR, paragraphs(*lines)))

    def unanswered(self) -> Verdict:
        """The verdict on a blank answer."""
        return Verdict("open", f"`{self.id}` is not attempted yet")

    def __repr__(self) -> str:
        return f"<A check worth {self.points:g} points: call check.{self.id}({self.id})>"


def is_blank(answer: Any) -> bool:
    """Whether plain data is `...` or None, or is made of nothing else."""
    if isinstance(answer, dict):
        return bool(answer) and all(map(is_blank, answer.values()))
    if isinstance(answer, list | set):
        return bool(answer) and all(map(is_blank, answer))
    return answer is ... or answer is None


@dataclass(eq=False, repr=False, kw_only=True)
class Construction(Exercise):
    """The answer is an example, and any example that has the property is right."""

    form: str  # what an answer looks like, for when it is malformed
    test: Callable[..., Verdict]  # takes the answer as plain data, then any context

    def judge(self, answer: Any, *context: Any, seed: int | None = None) -> Verdict:
        answer = as_plain_data(answer)
        if is_blank(answer):
            return self.unanswered()
        try:
            return self.test(answer, *as_plain_data(context))
        except ValueError as error:
            return wrong("this answer cannot be read", f"It should be {self.form}.", str(error))
        except (TypeError, LookupError):
            return wrong("this answer cannot be read", f"It should be {self.form}.")
