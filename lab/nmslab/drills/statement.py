"""A problem and its answers as HTML and text, the same in a drill, on paper and in an LMS."""

from nmslab.drills.problem import Answer, Problem
from nmslab.text.html import Markup, join, paragraphs, tag
from nmslab.text.numbers import number

CELL = "padding:.1em .6em;border-bottom:1px solid #8886;text-align:left;white-space:nowrap"


def question(problem: Problem) -> Markup:
    """The question's paragraphs."""
    return paragraphs(*problem.question)


def numbers(problem: Problem) -> Markup:
    """The table, and any code with its line numbers. The styles are inline, as an LMS needs."""
    rows = [
        tag("tr", [tag("td" if place else "th", cell, style=CELL) for cell in row])
        for place, row in enumerate(problem.table)
    ]
    lines = [f"{at:>2}  {line}" for at, line in enumerate(problem.listing.splitlines(), start=1)]
    return join(
        bool(lines) and tag("pre", "\n".join(lines)),
        bool(rows) and tag("table", rows, style="border-collapse:collapse"),
    )


def in_words(answer: Answer) -> str:
    """A right or wrong answer, as a key shows it."""
    if isinstance(answer, list):
        return ", ".join(answer)
    return answer if isinstance(answer, str) else number(float(answer))
