"""What the pages need from source/: the lessons' titles, their rubrics and their given code."""

import re
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

import mistune
from latex2mathml.converter import convert

from nmsgrade.course import settings
from nmsgrade.errors import Refusal
from nmslab.handin.notebooks import Unreadable, read

SOLUTION = re.compile(r"### BEGIN SOLUTION.*?### END SOLUTION", re.DOTALL)
MARKER = re.compile(r"^(### |=== )(BEGIN|END) (SOLUTION|MARK SCHEME).*$", re.MULTILINE)


@dataclass
class Sources:
    """Of these, only the titles may reach a student."""

    titles: dict[str, str] = field(default_factory=dict)  # by notebook name
    rubrics: dict[tuple[str, str], str] = field(default_factory=dict)  # HTML, by notebook and id
    given_code: list[str] = field(default_factory=list)


def read_sources(directory: Path, assignment: str) -> Sources:
    """From the notebooks as the instructor has them now."""
    sources = Sources()
    for path in (directory / settings(directory).source_directory / assignment).glob("*.ipynb"):
        try:
            cells = read(path.read_bytes()).cells
        except Unreadable as why:
            raise Refusal(f"{path} cannot be read: {why}.") from None
        prose = "\n".join(c.source for c in cells if c.kind == "markdown" and not c.solution)
        if heading := re.search(r"^# (.+)", prose, re.MULTILINE):
            sources.titles[path.stem] = heading[1]
        for cell in cells:
            if cell.is_written:
                text = MARKER.sub("", cell.source)
                markdown = f"```\n{text}\n```" if cell.kind == "code" else text
                sources.rubrics[path.stem, cell.grade_id] = str(_as_html(markdown))
            elif cell.kind == "code":
                sources.given_code.append(SOLUTION.sub("pass", cell.source))
    return sources


class _Renderer(mistune.HTMLRenderer):
    """Formulas become MathML, which a browser draws without a script."""

    def inline_math(self, text: str, display: str = "inline") -> str:
        try:
            return convert(text, display=display)
        except Exception:  # the converter's errors share no narrower base
            return f"<code>{escape(text)}</code>"

    def block_math(self, text: str) -> str:
        return self.inline_math(text, "block")


_as_html = mistune.create_markdown(renderer=_Renderer(), plugins=["math", "table"])
