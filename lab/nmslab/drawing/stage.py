"""Boxes with their states and labels, over graph paper or a photo."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nmslab.drawing.markup import (
    BLUE,
    GOLD,
    GREEN,
    GREY,
    PAPER,
    PINK,
    RED,
    Markup,
    number,
    picture,
    tag,
    text,
)
from nmslab.drawing.view import Rectangle, View, graph_paper

MOST_LABELS = 26  # a scene with more detections than this is busy, and labels only its best
BUSY_LABELS = 8
LABEL_HEIGHT = 16


class Look(NamedTuple):
    """How a state is drawn. No two differ in colour alone: there is a dash or a sign too."""

    colour: str
    dash: str | None
    sign: str
    words: str
    faint: bool = False


LOOKS = {
    "plain": Look(BLUE, None, "", "detection"),
    "second": Look(PINK, None, "", "detection"),
    "waiting": Look(GREY, None, "", "waiting"),
    "kept": Look(BLUE, None, "✓", "kept"),
    "decayed": Look(PINK, "9 3", "↓", "score lowered"),
    "suppressed": Look(GREY, "4 3", "✕", "suppressed", faint=True),
    "below": Look(GREY, "1 3", "–", "score too low", faint=True),
    "hit": Look(GREEN, None, "✓", "hit (TP)"),
    "false-alarm": Look(RED, "7 3", "✕", "false alarm (FP)"),
    "truth": Look(GOLD, None, "", "ground truth"),
    "missed": Look(GOLD, "2 4", "missed", "miss (FN)"),
}


@dataclass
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

    @property
    def is_truth(self) -> bool:
        return self.state in ("truth", "missed")

    @property
    def key(self) -> str:
        """What ties a box to its row in a list and to its point on a curve."""
        return f"{self.image}:{'truth' if self.is_truth else 'box'}:{self.index}"

    @property
    def detail(self) -> str:
        """Its class and score."""
        scores = [] if self.raw_score is None else [self.raw_score, self.score]
        change = "→".join(dict.fromkeys(map(number, scores)))
        return " · ".join(filter(None, (self.kind, change)))

    @property
    def label(self) -> str:
        parts = self.name, self.detail, LOOKS[self.state].sign, "≠" * self.differs
        return " ".join(filter(None, parts))


def photo_address(jpeg: bytes) -> str:
    """A photo as a data URL."""
    return "data:image/jpeg;base64," + b64encode(jpeg).decode("ascii")


def photo(view: View, address: str, size: tuple[float, float] | None) -> list[Markup]:
    """A photo as a backdrop, dimmed a little so that boxes stand out."""
    frame = view.frame((0, 0, *size) if size else view.bounds)
    return [
        tag("image", href=address, preserveAspectRatio="none", **frame),
        tag("rect", fill="#000", opacity=0.18, **frame),
    ]


def stage(
    marks: Sequence[Mark],
    view: View,
    summary: str,
    backdrop: list[Markup] | None = None,
    *,
    footer: Sequence[str] = (),
    handles: bool = False,
    **attributes: Any,
) -> Markup:
    """The marks as a picture. Give detections best first: the first get the best label places."""
    found = [mark for mark in marks if not mark.is_truth]
    truth = [mark for mark in marks if mark.is_truth]
    busy = len(found) > MOST_LABELS
    strong = [mark for mark in found if not LOOKS[mark.state].faint]
    faint = [mark for mark in found if LOOKS[mark.state].faint]
    named = strong[:BUSY_LABELS] if busy else found
    named = named + [mark for mark in truth if len(truth) <= MOST_LABELS and not busy]
    named = list({mark.key: mark for mark in named + [m for m in marks if m.active]}.values())
    gripped = [mark for mark in marks if handles and (mark.active or len(marks) <= 6)]
    return picture(
        view.width,
        view.height + 17 * len(footer),
        summary,
        graph_paper(view) if backdrop is None else backdrop,
        [_outline(mark, view, busy) for mark in faint + truth + strong[::-1]],
        _labels(named, view, busy),
        [_handles(mark, view) for mark in gripped],
        [text(line, view.width / 2, view.height + 9 + 17 * row) for row, line in enumerate(footer)],
        **attributes,
    )


def _outline(mark: Mark, view: View, busy: bool) -> Markup:
    look, frame = LOOKS[mark.state], view.frame(mark.box)
    weight = 1.0 if mark.active or not busy else mark.weight
    ghost = busy and look.faint and not mark.active
    width = 0.7 if ghost else 1.4 if look.faint or mark.is_truth else 0.8 + 1.5 * weight
    if busy and mark.is_truth:
        width = 2.0
    return tag(
        "rect",
        tag("title", mark.story) if mark.story else None,
        **frame,
        fill=look.colour,
        fill_opacity=(0.1 if busy else 0.2) if mark.is_truth else 0 if busy or look.faint else 0.05,
        stroke="#fff" if ghost else look.colour,
        stroke_width=5 if max(frame["width"], frame["height"]) < 1 else width + mark.active,
        stroke_opacity=0.04 + 0.16 * weight if ghost else 0.25 + 0.75 * weight,
        stroke_dasharray=None if ghost else look.dash,
        data_key=mark.key,
        data_state=mark.state,
        data_active=mark.active and "",
        data_at=None if ghost else " ".join(map(str, np.asarray(mark.box, float).tolist())),
        **{"data_truth" if mark.is_truth else "data_box": mark.index},
    )


def _handles(mark: Mark, view: View) -> Markup:
    left, top, right, bottom = view.place(mark.box)
    radius = 4 if mark.active else 2.5
    dots = [tag("circle", cx=x, cy=y, r=radius) for x in (left, right) for y in (top, bottom)]
    return tag("g", dots, stroke=LOOKS[mark.state].colour, stroke_width=1.5, style=f"fill:{PAPER}")


def _labels(marks: Sequence[Mark], view: View, busy: bool) -> list[Markup]:
    """Each label at the corner of its box where it hides least and is least ambiguous."""
    frames = [view.place(mark.box) for mark in marks]
    taken: list[Rectangle] = []
    labels = []
    for own, mark in enumerate(marks):
        width = 8 + sum(3.6 if letter in " .il" else 7.4 for letter in mark.label)
        others = frames[:own] + frames[own + 1 :]
        cost, spot = min(
            (_cost(spot, corner, taken, others, view) + preference, spot)
            for preference, spot, corner in _spots(frames[own], width)
        )
        if busy and cost >= 1000 and not mark.active:
            continue
        taken.append(spot)
        look = LOOKS[mark.state]
        hollow = look.faint or mark.is_truth
        plate = tag(
            "rect",
            x=spot[0],
            y=spot[1],
            width=width,
            height=LABEL_HEIGHT,
            rx=3,
            stroke=look.colour,
            style=f"fill:{PAPER if hollow else look.colour}",
        )
        words = text(
            mark.label,
            spot[0] + width / 2,
            spot[1] + 12,
            font_size=11,
            font_weight=600,
            fill=GREY if look.faint else "currentColor" if hollow else "#fff",
        )
        labels.append(tag("g", plate, words, data_key=mark.key, data_label=""))
    return labels


def _spots(frame: Rectangle, width: float) -> list[tuple[float, Rectangle, tuple[float, float]]]:
    """Places for a label: how much worse than the best, where, and the corner that it touches."""
    left, top, right, bottom = frame
    tall = LABEL_HEIGHT
    cramped = 0 if right - left > width and bottom - top > 1.5 * tall else 15
    spots = []
    for x, inward, outward in ((left, left, left - width), (right, right - width, right)):
        for y, inside, outside in ((top, top, top - tall), (bottom, bottom - tall, bottom)):
            bias = (x != left) + 1.5 * (y != top)
            for worse, at, down in (
                (0, inward, outside),
                (3 + cramped, inward, inside),
                (5, outward, inside),
                (9, outward, outside),
            ):
                spots.append((bias + worse, (at, down, at + width, down + tall), (x, y)))
    return spots


def _cost(
    spot: Rectangle,
    corner: tuple[float, float],
    taken: list[Rectangle],
    others: list[Rectangle],
    view: View,
) -> float:
    cost = 1000.0 * sum(_meet(spot, label) for label in taken)
    if spot[0] < 0 or spot[1] < 0 or spot[2] > view.width or spot[3] > view.height:
        cost += 900
    for left, top, right, bottom in others:
        if _meet(spot, (left, top, right, bottom)):
            within = left <= spot[0] and top <= spot[1] and spot[2] <= right and spot[3] <= bottom
            cost += 1 if within else 5
        across = min(abs(corner[0] - left), abs(corner[0] - right))
        cost += 12 * (across < 3 and min(abs(corner[1] - top), abs(corner[1] - bottom)) < 3)
    return cost


def _meet(a: Rectangle, b: Rectangle) -> bool:
    return a[0] < b[2] - 0.5 and b[0] < a[2] - 0.5 and a[1] < b[3] - 0.5 and b[1] < a[3] - 0.5
