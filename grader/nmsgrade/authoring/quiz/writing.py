"""Pick a quiz's problems from the course's secret, and write its files."""

import hmac
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nmsgrade.authoring.quiz import canvas, moodle, paper
from nmsgrade.errors import Refusal
from nmsgrade.files import write_whole
from nmsgrade.intake.class_list import Person
from nmslab.drills.problem import Problem, Skill
from nmslab.drills.skills import SKILLS
from nmslab.text.numbers import count

MOST_VARIANTS = 500


@dataclass(frozen=True)
class Quiz:
    """What a quiz is made from. The same name and secret give the same problems."""

    name: str
    secret: str
    skills: Sequence[Skill]

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w -]{0,60}", self.name):
            raise Refusal("A quiz's name has letters, digits, spaces and dashes, such as week-5.")
        if any(self.name.casefold() in _names(skill) for skill in SKILLS.values()):
            raise Refusal(f"Give the quiz a name first: `nmsgrade quiz week-5 {self.name}`.")

    def problem(self, skill: Skill, owner: str) -> Problem:
        """The problem of one skill for one owner. It depends on no other student or skill."""
        message = f"quiz/{self.name}/{owner}".encode()
        return skill.problem(hmac.digest(self.secret.encode(), message, "sha256").hex())

    @property
    def summary(self) -> str:
        minutes = sum(skill.minutes for skill in self.skills)
        return f"{count(len(self.skills), 'question')}, about {minutes} minutes"


def chosen_skills(words: Sequence[str]) -> list[Skill]:
    """Each word names a skill, a lesson or an assignment. No words choose every skill."""
    for word in words:
        if not any(word.casefold() in _names(skill) for skill in SKILLS.values()):
            known = "\n".join(f"  {one.id:<18}{one.lesson}" for one in SKILLS.values())
            raise Refusal(f"{word!r} is no skill, nor a lesson that has one. There are:\n{known}")
    wanted = {word.casefold() for word in words}
    return [skill for skill in SKILLS.values() if not words or wanted & _names(skill)]


def _names(skill: Skill) -> set[str]:
    assignment, _, notebook = skill.lesson.casefold().partition("/")
    return {skill.id, assignment, notebook, f"{assignment}/{notebook}"}


def write_paper(quiz: Quiz, people: Sequence[Person], folder: Path, two_sided: bool) -> str:
    """One file with every student's sheet, and another with the key."""
    sheets = [
        paper.Sheet(one, [quiz.problem(skill, one.lms_id or one.name) for skill in quiz.skills])
        for one in people
    ]
    write_whole(folder / "sheets.html", paper.sheets(quiz.name, sheets, two_sided).encode())
    write_whole(folder / "key.html", paper.key(quiz.name, quiz.skills, sheets).encode())
    return (
        f"{count(len(sheets), 'sheet')} of {quiz.summary}.\n"
        f"Open {folder / 'sheets.html'} in a browser, and print it "
        f"{'two' if two_sided else 'one'}-sided. Keep key.html from the students."
    )


def write_bank(quiz: Quiz, lms: str, variants: int, folder: Path) -> str:
    """The questions for an LMS to import."""
    if not 0 < variants <= MOST_VARIANTS:
        raise Refusal(f"--variants is {variants}. It must be from 1 to {MOST_VARIANTS}.")
    problems = [
        (skill, [quiz.problem(skill, f"variant {number}") for number in range(variants)])
        for skill in quiz.skills
    ]
    writer, file = (moodle, "moodle.xml") if lms == "moodle" else (canvas, "canvas.zip")
    write_whole(folder / file, writer.question_bank(quiz.name, problems))
    return (
        f"{quiz.summary}, each in {count(variants, 'variant')}.\n"
        f"Import {folder / file} into {lms.title()}. It holds the answers: keep it from students."
    )
