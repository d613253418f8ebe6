"""What a question says in an LMS, alike in Moodle and in Canvas.

Pictures are SVG files behind `<img>`. Canvas strips an inline `<svg>`; a file is left as it is.
"""

import re
from collections.abc import Sequence
from hashlib import sha256
from itertools import product
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from nmslab.check.questions import Slip
from nmslab.drills import statement
from nmslab.drills.problem import Answer, Problem, Skill
from nmslab.text.html import Markup, join, paragraphs, tag
from nmslab.text.numbers import number

Variants = list[tuple[Skill, list[Problem]]]

HOW_TO_TYPE = {
    # Both LMSs read a number in the language of the student's account. No answer is 1.5.
    "number": [
        "Type a decimal number, not a fraction or a percentage.",
        "Use the decimal sign of the language of this site's menus. If they are in English, type "
        "a point: 1.5, not 1,5. If their language uses a comma, as German does, type 1,5.",
    ],
    "names": ["Type only the letters, with commas between them."],
    "choice": [],
}
UNSEEN = re.compile(r"<title>[^<]*</title>| (?:data-[\w-]+|aria-label)=\"[^\"]*\"")

LABEL = re.compile(r"<g [^>]*data-label=.*?</g>")


class Pictures:
    """The files that some HTML refers to. `address` is what the importer turns into their URL."""

    def __init__(self, address: str) -> None:
        self.address = address
        self.files: dict[str, bytes] = {}

    def show(self, svg: str, alt: str) -> Markup:
        """The picture as a paragraph. Its file and its name tell no more than the eye sees."""
        if not svg:
            return Markup()
        # Labels are drawn in rank order, which can be the answer. Sort them by their place.
        labels = iter(sorted(UNSEEN.sub("", label) for label in LABEL.findall(svg)))
        seen = UNSEEN.sub("", LABEL.sub(lambda _: next(labels), svg))
        name = f"{fingerprint(seen)}.svg"
        self.files[name] = seen.encode()
        return tag("p", tag("img", src=f"{self.address}/{name}", alt=alt, style="max-width:100%"))


def kind(problem: Problem) -> str:
    """How a student answers: with a "choice", "names" or a "number"."""
    if problem.choices:
        return "choice"
    return "names" if isinstance(problem.answer, list) else "number"


def question(problem: Problem, pictures: Pictures) -> Markup:
    """All that a student sees before submitting, apart from the choices."""
    return join(
        statement.question(problem),
        statement.numbers(problem),
        pictures.show(problem.picture, "A drawing of the data in this question"),
        paragraphs(*HOW_TO_TYPE[kind(problem)]),
    )


def worked_answer(problem: Problem, pictures: Pictures | None) -> Markup:
    """The steps and the answer. Without `pictures`, the words alone."""
    steps = [
        [paragraphs(step.words), pictures and pictures.show(step.picture, "A drawing of this step")]
        for step in problem.steps
    ]
    return join(steps, paragraphs(f"Answer: {statement.in_words(problem.answer)}"))


def feedback(slip: Slip, opening: str = "The problem in your answer") -> Markup:
    """What a known wrong value shows."""
    return paragraphs(f"{opening}: {slip.title}. {slip.why}".strip())


def choice_feedback(problem: Problem, choice: str) -> Markup:
    """What a wrong choice shows. It is empty if no known mistake leads to that choice."""
    return join([feedback(slip) for slip in problem.slips if slip.value == choice])


def typed(answer: Answer) -> list[str]:
    """The texts that count as this answer, the plainest first. Both LMSs ignore case.

    Each way to type a list is spelled out: Canvas has no wildcard, and Moodle's `A*C` would
    also accept `A, B, C`.
    """
    if not isinstance(answer, list):
        return [number(float(answer), 6)]
    texts = [gap.join(answer) for gap in (", ", ",", " ", "", " , ", " ,", "; ", ";")]
    texts += [texts[0] + ".", texts[0] + ",", f"[{texts[0]}]", f"[{texts[1]}]"]
    texts += [" and ".join(texts[0].rsplit(", ", 1))]
    return list(dict.fromkeys(texts)) if answer else ["none"]


def accepted(answer: Answer) -> list[str]:
    """The texts that earn the point: also those with a space after only some of the commas."""
    names: Sequence[str] = answer if isinstance(answer, list) else []
    endings = product(*[(f", {name}", f",{name}") for name in names[1:]])
    uneven = [names[0] + "".join(ending) for ending in endings if ending]
    return list(dict.fromkeys(typed(answer) + uneven))


def fingerprint(text: str) -> str:
    """A name that is the same for the same text."""
    return sha256(text.encode()).hexdigest()[:16]


def add(parent: Element, path: str, text: object = None, /, **attributes: str) -> Element:
    """Append nested elements, such as "name/text". The innermost gets the text and attributes."""
    for name in path.split("/"):
        parent = SubElement(parent, name)
    parent.text = None if text is None else str(text)
    parent.attrib.update(attributes)
    return parent


def xml_file(root: Element) -> bytes:
    """The tree as a file."""
    indent(root)
    written: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return written
