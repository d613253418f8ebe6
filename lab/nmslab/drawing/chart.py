"""The precision-recall curve, with its envelope and the area that is AP."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from nmslab.definitions.inputs import Floats
from nmslab.definitions.precision import envelope
from nmslab.drawing.labels import meet, text_width
from nmslab.drawing.markup import BLUE, COLOURS, GREY, HALO, PAPER, picture, text
from nmslab.drawing.stage import LOOKS, Mark
from nmslab.drawing.view import round_step
from nmslab.text.html import Markup, join, tag
from nmslab.text.numbers import number

LEFT, TOP, RIGHT, BOTTOM = 50, 14, 14, 36  # margins
MOST_DOTS, MOST_NAMES = 60, 12
LONGEST_AXIS = 500


def chart(
    precisions: Floats,
    recalls: Floats,
    marks: Sequence[Mark] = (),
    *,
    width: float = 320,
    height: float = 230,
    points: int | None = None,
    operating: int | None = None,
    reference: tuple[Floats, Floats] | None = None,
) -> Markup:
    """The curve. `marks` names its points, `points` shows where AP samples it, `operating` is the
    index of the point that τ_s picks, and `reference` is a second curve to compare with."""
    finite = np.isfinite(precisions) & np.isfinite(recalls)
    drawn = np.flatnonzero(finite).tolist()
    p, r = precisions[finite], recalls[finite]
    axes = Axes(width, height, r.max(initial=1), p.max(initial=1))
    few = len(drawn) <= MOST_DOTS
    named = drawn if marks and len(drawn) <= MOST_NAMES else []
    names = _names({k: (axes.x(recalls[k]), axes.y(precisions[k])) for k in named}, marks, axes)
    dots = [
        _dot(
            axes,
            precisions[k],
            recalls[k],
            marks[k] if marks else None,
            names.get(k),
            len(drawn) > MOST_NAMES,
        )
        for k in drawn
        if few or (marks and (marks[k].state == "hit" or marks[k].active))
    ]
    ending = f", ending at recall {number(r[-1])}" if len(r) else ""
    return picture(
        width,
        height,
        f"Precision-recall curve of {len(r)} points{ending}",
        axes.grid(),
        _area(axes, p, r),
        _samples(axes, p, r, points) if points else None,
        reference
        and tag(
            "polyline",
            tag("title", "the reference"),
            points=axes.line(*reference),
            fill="none",
            stroke=GREY,
            stroke_width=2,
            stroke_dasharray="5 4",
        ),
        tag("polyline", points=axes.line(p, r), fill="none", stroke="currentColor", opacity=0.55),
        dots,
        _operating(axes, precisions[operating], recalls[operating])
        if operating in drawn and operating is not None
        else None,
    )


class Axes:
    """The position of a recall and a precision in a picture of this size. An axis ends at 1, or
    further if wrong code has given a larger value."""

    def __init__(
        self, width: float, height: float, most_recall: float = 1, most_precision: float = 1
    ) -> None:
        self.across, self.up = width - LEFT - RIGHT, height - TOP - BOTTOM
        self.x_ticks, self.y_ticks = _ticks(most_recall), _ticks(most_precision)

    def x(self, recall: float) -> float:
        """How far across a recall lies."""
        return LEFT + self.across * min(max(float(recall) / self.x_ticks[-1], -0.03), 1.03)

    def y(self, precision: float) -> float:
        """How far down a precision lies."""
        return TOP + self.up * (1 - min(max(float(precision) / self.y_ticks[-1], -0.03), 1.03))

    def line(self, precisions: Floats, recalls: Floats) -> str:
        """The points of a `polyline`."""
        pairs = np.column_stack([precisions, recalls])
        pairs = pairs[np.isfinite(pairs).all(axis=1)].tolist()
        return " ".join(f"{self.x(r):.1f},{self.y(p):.1f}" for p, r in pairs)

    def grid(self, across: str = "recall") -> Markup:
        """The grid, with its ticks and titles."""
        x, y, right, top = self.x, self.y, self.x_ticks[-1], self.y_ticks[-1]
        lines = "".join(f"M{x(t)} {y(0)}V{y(top)}" for t in self.x_ticks)
        lines += "".join(f"M{x(0)} {y(t)}H{x(right)}" for t in self.y_ticks)
        return join(
            tag("path", d=lines, stroke=GREY, opacity=0.2),
            tag("path", d=f"M{x(0)} {y(top)}V{y(0)}H{x(right)}", stroke=GREY, fill="none"),
            [text(number(t), x(t), y(0) + 14, fill=GREY, font_size=10) for t in self.x_ticks],
            [
                text(number(t), x(0) - 6, y(t) + 3, "end", fill=GREY, font_size=10)
                for t in self.y_ticks
            ],
            text(across, x(right / 2), y(0) + 30),
            text("precision", -y(top / 2), 11, transform="rotate(-90)"),
        )


def _ticks(most: float) -> list[float]:
    """Round values from 0, of which the last reaches `most`, apart from a rounding error."""
    most = min(float(most), LONGEST_AXIS) - 1e-6
    step = 0.25 if most <= 1.5 else round_step(most / 5)
    return [step * at for at in range(math.ceil(most / step) + 1)]


def _area(axes: Axes, precisions: Floats, recalls: Floats) -> Markup | None:
    if not len(recalls):
        return None
    heights = envelope(precisions)
    moved = np.diff(recalls, prepend=0) != 0
    steps = "".join(
        f"V{axes.y(p):.1f}H{axes.x(r):.1f}"
        for p, r in zip(heights[moved], recalls[moved], strict=True)
    )
    return join(
        tag("path", d=f"M{axes.x(0)} {axes.y(0)}{steps}V{axes.y(0)}Z", fill=BLUE, opacity=0.15),
        tag(
            "path",
            tag("title", "the envelope"),
            d=f"M{axes.x(0)} {axes.y(heights[0]):.1f}{steps}",
            fill="none",
            stroke=BLUE,
            stroke_width=2.5,
            stroke_linejoin="round",
        ),
    )


def _samples(axes: Axes, precisions: Floats, recalls: Floats, points: int) -> Markup:
    grid = np.arange(points) / (points - 1)
    heights = [precisions[recalls >= r].max(initial=0) for r in grid]
    stems = "".join(
        f"M{axes.x(r):.1f} {axes.y(0)}V{axes.y(p):.1f}" for p, r in zip(heights, grid, strict=True)
    )
    heads = [
        tag("rect", x=axes.x(r) - 3, y=axes.y(p) - 3, width=6, height=6)
        for p, r in zip(heights, grid, strict=True)
    ]
    return tag(
        "g", tag("path", d=stems, stroke=BLUE, opacity=0.5), points <= 11 and heads, fill=BLUE
    )


def _names(
    spots: dict[int, tuple[float, float]], marks: Sequence[Mark], axes: Axes
) -> dict[int, Markup]:
    """A name beside each point that has room for one, clear of the points and the other names."""
    taken = [(x - 4, y - 4, x + 4, y + 4) for x, y in spots.values()]
    names = {}
    for k, (x, y) in spots.items():
        width = text_width(marks[k].name)
        for left, top in product((x + 7, x - 7 - width), (y - 14, y + 2, y - 6)):
            place = (left, top, left + width, top + 12)
            inside = (
                left >= LEFT
                and left + width <= LEFT + axes.across + RIGHT
                and top + 12 <= axes.y(0)
            )
            if inside and not any(meet(place, other) for other in taken):
                taken.append(place)
                names[k] = text(marks[k].name, left, top + 10, "start", font_size=11, style=HALO)
                break
    return names


def _dot(
    axes: Axes,
    precision: float,
    recall: float,
    mark: Mark | None,
    name: Markup | None,
    small: bool,
) -> Markup:
    x, y = axes.x(recall), axes.y(precision)
    colour = LOOKS[mark.state].colour if mark else BLUE
    hollow = mark and mark.state != "hit"
    where = f"precision {number(precision)}, recall {number(recall)}"
    return tag(
        "g",
        tag("title", f"After {mark.name}: {where}" if mark else where),
        tag(
            "circle",
            cx=x,
            cy=y,
            r=6 if mark and mark.active else 2.5 if small else 4,
            stroke=colour,
            stroke_width=1.8,
            style=f"fill:{PAPER if hollow else colour}",
        ),
        name,
        data_key=mark and mark.key,
    )


def _operating(axes: Axes, precision: float, recall: float) -> Markup:
    x, y = axes.x(recall), axes.y(precision)
    return tag(
        "g",
        tag("path", d=f"M{axes.x(0)} {y:.1f}H{x:.1f}V{axes.y(0)}", stroke_dasharray="3 3"),
        tag("circle", cx=x, cy=y, r=8.5, stroke_width=3),
        fill="none",
        stroke=COLOURS["score"],
        data_operating="",
    )
