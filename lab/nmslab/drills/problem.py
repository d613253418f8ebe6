"""A short problem with fresh numbers. Drills, paper quizzes and question banks all show these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nmslab.check.questions import Slip
from nmslab.scenes import Scene
from nmslab.scenes.personal import StableRandom
from nmslab.text.tables import Rows

TOLERANCE = 0.01  # so two decimals are enough, rounded or cut short

Answer = float | list[str] | str  # a number; the names of boxes, in order; or one of the choices


class Step(NamedTuple):
    """One step of the worked answer."""

    words: str
    picture: str = ""  # SVG


@dataclass(frozen=True, kw_only=True)
class Problem:
    """One problem, in plain text with `code` in backticks. No field above `answer` reveals it."""

    question: Sequence[str]  # paragraphs; they say in which form to answer
    table: Rows = ()  # every number that is needed
    listing: str = ""  # code, to show with line numbers
    picture: str  # SVG
    scene: Scene | None = None  # if the answer names boxes: they can be clicked
    choices: Sequence[str] = ()

    answer: Answer
    slips: Sequence[Slip]  # each with a value of its own, well apart from the answer
    steps: Sequence[Step]


@dataclass(frozen=True)
class Skill:
    """Something that takes a few minutes by hand, and its generator."""

    id: str  # it is stored with a learner's progress
    title: str
    lesson: str  # the lesson that teaches it, such as "1-chapter/02_definitions"
    minutes: int
    generate: Callable[[StableRandom], Problem]

    def problem(self, seed: str) -> Problem:
        """The same problem for the same seed, under any Python."""
        return self.generate(StableRandom(f"{self.id} {seed}"))
