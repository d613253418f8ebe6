"""A chart of a few named series of numbers. It needs no plotting library."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np

from nmslab.drawing.labels import text_width
from nmslab.drawing.markup import BLUE, GOLD, GREY, PINK, picture, text
from nmslab.text.html import Markup, tag
from nmslab.text.numbers import number
from nmslab.text.output import show

WIDTH, HEIGHT = 560, 230
LEFT, TOP, RIGHT, BOTTOM = 56, 32, 24, 38  # margins
# Each series has a shape as well as a colour. A shape is a path around its point.
STYLES = [
    (BLUE, "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0"),
    (PINK, "m-5-4h10l-5 9z"),
    (GOLD, "m-4-4h8v8h-8z"),
]
APART = 12  # pixels between the points of one place, when no line joins them


def show_series(
    xs: Sequence[float],
    series: Mapping[str, Sequence[float]],
    *,
    across: str,
    up: str,
    joined: bool = True,
) -> None:
    """Show each series' values at `xs`. `across` and `up` are the titles of the axes.

    With `joined=False` there are no lines: each x is a place, with its points side by side.
    """
    for name, values in series.items():
        if len(values) != len(xs) or not np.isfinite([*values, *xs]).all():
            raise ValueError(f"{name} needs one finite number for each of the {len(xs)} xs.")
    lists = [f"{name}: {', '.join(map(number, values))}" for name, values in series.items()]
    summary = f"{up}, for {across} {', '.join(map(number, xs))}. {'. '.join(lists)}."
    show(summary, picture(WIDTH, HEIGHT, summary, _parts(xs, series, across, up, joined)))


def _parts(
    xs: Sequence[float], series: Mapping[str, Sequence[float]], across: str, up: str, joined: bool
) -> list[Markup]:
    x_ticks = _ticks(xs) if joined else list(xs)
    y_ticks = _ticks([value for values in series.values() for value in values])
    ends = (x_ticks[0], x_ticks[-1]) if joined else (min(xs) - 0.5, max(xs) + 0.5)
    right, floor = WIDTH - RIGHT, HEIGHT - BOTTOM

    def x(value: float) -> float:
        return round(float(np.interp(value, ends, (LEFT, right))), 1)

    def y(value: float) -> float:
        return round(float(np.interp(value, (y_ticks[0], y_ticks[-1]), (floor, TOP))), 1)

    grid = [f"M{LEFT} {y(t)}H{right}" for t in y_ticks]
    grid += [f"M{x(t if joined else t + 0.5)} {floor}V{TOP}" for t in x_ticks]
    parts = [
        tag("path", d="".join(grid), stroke=GREY, opacity=0.25),
        tag("path", d=f"M{LEFT} {TOP}V{floor}H{right}", stroke=GREY, fill="none"),
        *[text(number(t), x(t), floor + 15, font_size=11) for t in x_ticks],
        *[text(number(t), LEFT - 6, y(t) + 4, "end", font_size=11) for t in y_ticks],
        text(across, (LEFT + right) / 2, floor + 32),
        text(up, -(TOP + floor) / 2, 13, transform="rotate(-90)"),
    ]
    legend: float = LEFT + 6
    for k, ((name, values), (colour, shape)) in enumerate(zip(series.items(), cycle(STYLES))):
        shift = 0 if joined else APART * (k - (len(series) - 1) / 2)
        spots = [f"{x(a) + shift:.1f} {y(b)}" for a, b in zip(xs, values, strict=True)]
        if joined:
            parts.append(tag("polyline", points=" ".join(spots), stroke=colour, fill="none"))
        parts += [
            tag("path", d="".join(f"M{spot}{shape}" for spot in spots), fill=colour),
            tag("path", d=f"M{legend} 12{shape}", fill=colour),
            text(name, legend + 10, 16, "start"),
        ]
        legend += text_width(name) + 40
    return parts


def _ticks(values: Sequence[float]) -> list[float]:
    """A few round numbers that cover the values and 0."""
    low, high = min(0, *values), max(0, *values)
    if low == high:
        high += 1
    unit = 10.0 ** np.floor(np.log10((high - low) / 5))
    step = next(unit * k for k in (1, 2, 5, 10) if 5.001 * unit * k >= high - low)
    return (step * np.arange(np.floor(low / step), np.ceil(high / step) + 1)).tolist()
