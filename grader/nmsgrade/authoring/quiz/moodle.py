"""A question bank in Moodle XML, as Moodle's question/format/xml/format.php reads it."""

from base64 import b64encode
from xml.etree.ElementTree import Element

from nmsgrade.authoring.quiz import lms
from nmsgrade.authoring.quiz.lms import add
from nmslab.drills.problem import TOLERANCE, Problem
from nmslab.text.html import with_code

TYPES = {"number": "numerical", "names": "shortanswer", "choice": "multichoice"}


def question_bank(title: str, variants: lms.Variants) -> bytes:
    """A category for each skill, inside one for the quiz. A quiz draws one question from each."""
    bank = Element("quiz")
    for skill, problems in variants:
        # A slash in a name is doubled. The spaces keep it apart from the slashes of the path.
        path = " / ".join(name.replace("/", "//") for name in ("top", title, skill.title))
        add(add(bank, "question", type="category"), "category/text", path)
        for place, problem in enumerate(problems, start=1):
            _question(bank, f"{skill.title}, variant {place}", problem)
    return lms.xml_file(bank)


def _question(bank: Element, name: str, problem: Problem) -> None:
    kind = lms.kind(problem)
    question = add(bank, "question", type=TYPES[kind])
    add(question, "name/text", name)
    # Moodle serves the files of the general feedback only when it shows that feedback.
    for field, write in ("questiontext", lms.question), ("generalfeedback", lms.worked_answer):
        pictures = lms.Pictures("@@PLUGINFILE@@")
        text = add(question, field, format="html")
        add(text, "text", write(problem, pictures))
        for file, content in pictures.files.items():
            add(text, "file", b64encode(content).decode(), name=file, path="/", encoding="base64")
    add(question, "defaultgrade", 1)

    if kind == "choice":
        add(question, "single", "true")
        add(question, "shuffleanswers", "false")
        add(question, "answernumbering", "none")
        for choice in problem.choices:
            feedback = lms.choice_feedback(problem, choice)
            _answer(question, with_code(choice), choice == problem.answer, feedback)
        return

    # The first answer that matches counts, so the right ones come first.
    answers = [_answer(question, text, True, "") for text in lms.accepted(problem.answer)]
    for slip in problem.slips:
        feedback = lms.feedback(slip)
        answers += [_answer(question, text, False, feedback) for text in lms.typed(slip.value)]
    if kind == "names":
        add(question, "usecase", 0)
    else:
        for answer in answers:
            add(answer, "tolerance", TOLERANCE)


def _answer(question: Element, text: str, right: bool, feedback: str) -> Element:
    answer = add(question, "answer", fraction="100" if right else "0")
    add(answer, "text", text)
    add(add(answer, "feedback", format="html"), "text", feedback)
    return answer
