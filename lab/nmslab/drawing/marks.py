"""A box to draw, and how each of its states looks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions.inputs import Boxes
from nmslab.drawing.markup import BLUE, GOLD, GREEN, GREY, PINK, RED
from nmslab.drawing.view import Rectangle
from nmslab.text.numbers import number

ON_PHOTO = {
    BLUE: "#4db2ff",
    GREEN: "#35ea7c",
    RED: "#ff5f5c",
    GREY: "#e4e7ec",
    GOLD: "#ffd83d",
    PINK: "#ff7fd0",
}


class Look(NamedTuple):
    """How a state is drawn. No two differ in colour alone: there is a dash or a sign too."""

    colour: str
    dash: str | None
    sign: str
    words: str
    faint: bool = False


LOOKS = {
    "plain": Look(BLUE, None, "", "kept"),
    "second": Look(PINK, None, "", "detection"),
    "waiting": Look(GREY, None, "", "waiting"),
    "kept": Look(BLUE, None, "✓", "kept"),
    "decayed": Look(PINK, "9 3", "↓", "score lowered"),
    "suppressed": Look(GREY, "4 3", "✕", "suppressed", faint=True),
    "below": Look(GREY, "1 3", "–", "score too low", faint=True),
    "hit": Look(GREEN, None, "✓", "true positive"),
    "false-alarm": Look(RED, "7 3", "✕", "false positive"),
    "truth": Look(GOLD, None, "", "ground truth"),
    "missed": Look(GOLD, "2 4", "not found", "false negative"),
}
# A wrong answer's decay may raise a score, and so does a right one if the score is negative.
RAISED = LOOKS["decayed"]._replace(sign="↑", words="score raised")


@dataclass(slots=True)
class Mark:
    """One box to draw."""

    box: ArrayLike
    index: int
    name: str
    state: str = "plain"
    kind: str = ""  # its class, where there is more than one
    raw_score: float | None = None  # the detector's
    score: float = 0  # after any decay
    story: str = ""  # why it is in this state
    weight: float = 1  # 0..1: how much it stands out in a busy scene
    differs: bool = False  # from the reference's answer
    active: bool = False
    image: int = 0
    own_sign: str = ""  # in place of its state's sign

    @property
    def is_truth(self) -> bool:
        return self.state in ("truth", "missed")

    @property
    def look(self) -> Look:
        has_risen = self.raw_score is not None and self.score > self.raw_score
        return RAISED if self.state == "decayed" and has_risen else LOOKS[self.state]

    @property
    def is_faint(self) -> bool:
        return LOOKS[self.state].faint

    @property
    def sign(self) -> str:
        return self.own_sign or self.look.sign

    @property
    def corners(self) -> str:
        """The box's exact coordinates as text. A drag starts from them."""
        return _written(np.asarray(self.box, float).tobytes())

    @property
    def key(self) -> str:
        """The key that links a box to its row in a list and to its point on a curve."""
        return f"{self.image}:{'truth' if self.is_truth else 'box'}:{self.index}"

    @property
    def detail(self) -> str:
        """Its class and score."""
        return " · ".join(filter(None, (self.kind, self.scores)))

    @property
    def scores(self) -> str:
        """Its score, and what that became if it has decayed."""
        scores = [] if self.raw_score is None else [self.raw_score, self.score]
        return "→".join(dict.fromkeys(map(number, scores)))

    @property
    def label(self) -> str:
        parts = self.name, self.detail, self.sign, "≠" if self.differs else ""
        return " ".join(filter(None, parts))


@lru_cache(maxsize=4096)  # exact numbers are slow to write, and few boxes move between frames
def _written(box: bytes) -> str:
    return " ".join(map(str, np.frombuffer(box).tolist()))


def boxes_of(marks: Sequence[Mark]) -> Boxes:
    """The marks' boxes, as one array."""
    return np.array([mark.box for mark in marks], dtype=float).reshape(-1, 4)


class Placed(NamedTuple):
    """A mark, and where its box is in the picture."""

    mark: Mark
    frame: Rectangle
