"""A quiz to print: the students' sheets, and the marker's key."""

from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from nmsgrade.intake.class_list import Person
from nmslab.drills import statement
from nmslab.drills.problem import TOLERANCE, Problem, Skill
from nmslab.text.html import with_code

ON_A_PAGE = 3  # problems, each with room to work
TEMPLATES = Environment(
    loader=PackageLoader("nmsgrade.authoring.quiz"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "question": statement.question,
    "numbers": statement.numbers,
    "in_words": statement.in_words,
    "with_code": with_code,
}


class Sheet(NamedTuple):
    """One student's problems."""

    person: Person
    problems: Sequence[Problem]

    @property
    def code(self) -> str:
        """Four characters that are printed on the sheet and on its key."""
        printed = [(one.question, one.table, one.listing) for one in self.problems]
        return sha256(repr(printed).encode()).hexdigest()[:4].upper()

    def pages(self, two_sided: bool) -> list[list[tuple[int, Problem]]]:
        """The numbered problems of each page. With `two_sided`, the number of pages is even."""
        numbered = list(enumerate(self.problems, start=1))
        pages = [numbered[at : at + ON_A_PAGE] for at in range(0, len(numbered), ON_A_PAGE)]
        if two_sided and len(pages) % 2:
            pages.append([])
        return pages


def sheets(title: str, all_sheets: Sequence[Sheet], two_sided: bool) -> str:
    """The students' pages. Each has its student's name, and none depends on an answer."""
    template = TEMPLATES.get_template("sheets.html.j2")
    return template.render(title=title, sheets=all_sheets, two_sided=two_sided)


def key(title: str, skills: Sequence[Skill], all_sheets: Sequence[Sheet]) -> str:
    """Each answer, with the mistake behind each likely wrong one."""
    template = TEMPLATES.get_template("key.html.j2")
    return template.render(title=title, skills=skills, sheets=all_sheets, tolerance=TOLERANCE)
