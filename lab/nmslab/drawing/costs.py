"""What each score threshold costs, as a chart."""

import numpy as np

from nmslab.definitions.inputs import Floats
from nmslab.definitions.operating import OperatingPoint, Sweep
from nmslab.drawing.markup import BLUE, COLOURS, GOLD, GREY, RED, picture, text
from nmslab.drawing.view import round_step
from nmslab.text.html import Markup, tag
from nmslab.text.numbers import number

WIDTH, HEIGHT = 380, 200
LEFT, TOP, RIGHT, BOTTOM = 46, 24, 372, 166  # the edges of the plot


def cost_chart(
    choices: Sweep,
    point: OperatingPoint,
    miss_cost: float,
    false_alarm_cost: float,
    test: Sweep | None = None,
) -> Markup:
    """The total cost and its two parts, a ring on `point`, and the test images' total dashed."""
    sweeps = [choices, test] if test else [choices]
    levels = np.concatenate([[0, 1], *(one.levels for one in sweeps)])
    low, high = float(levels.min()), float(levels.max())
    spare = (high - low) * 0.04
    # The lowest costs matter most, so the chart may cut off the highest.
    least = max(point.cost, *(one.costs.min() for one in sweeps))
    top = float(min(max(one.costs.max() for one in sweeps) * 1.1, 3 * least or np.inf)) or 1

    def x(score: float) -> float:
        share = (score - low + spare) / (high - low + 2 * spare)
        return LEFT + (RIGHT - LEFT) * min(max(float(share), 0), 1)

    def y(cost: float) -> float:
        return BOTTOM + (TOP - BOTTOM) * min(float(cost) / top, 1)

    def stairs(one: Sweep, costs: Floats) -> str:
        edges = [RIGHT, *map(x, one.levels.tolist()), LEFT]
        path = f"M{RIGHT} {y(costs[0]):.1f}"
        for cost, end in zip(costs.tolist(), edges[1:], strict=True):
            path += f"V{y(cost):.1f}"
            if cost <= top:
                path += f"H{end:.1f}"
            else:  # this step is above the chart, so move without drawing
                path += f"M{end:.1f} {TOP}"
        return path

    lines: list[tuple[str, Sweep, Floats, str, float, str | None]] = [
        ("╱ false negatives", choices, choices.misses.astype(float) * miss_cost, GOLD, 1.3, None),
        (
            "╲ false positives",
            choices,
            choices.false_alarms.astype(float) * false_alarm_cost,
            RED,
            1.3,
            None,
        ),
        ("━ total", choices, choices.costs, BLUE, 2.5, None),
    ]
    if test:
        lines.append(("┅ test", test, test.costs, "currentColor", 1.5, "4 3"))
    drawn = [
        [
            tag(
                "path",
                d=stairs(one, costs),
                fill="none",
                stroke=colour,
                stroke_width=width,
                stroke_dasharray=dash,
            ),
            text(name, left, 12, "start", fill=colour),
        ]
        for (name, one, costs, colour, width, dash), left in zip(
            lines, (30, 150, 268, 328), strict=False
        )
    ]
    across, up = x(point.threshold), y(point.cost)
    return picture(
        WIDTH,
        HEIGHT,
        f"Cost against score threshold, with a ring at cost {number(point.cost)}",
        tag("path", d=f"M{LEFT} {TOP}V{BOTTOM}H{RIGHT}", stroke=GREY, fill="none"),
        [text(number(tick), x(tick), BOTTOM + 14, fill=GREY) for tick in np.linspace(low, high, 5)],
        [
            text(number(tick), LEFT - 5, y(tick) + 4, "end", fill=GREY)
            for tick in np.arange(0, top, round_step(top / 4))
        ],
        text("score threshold τₛ", (LEFT + RIGHT) / 2, BOTTOM + 30),
        text("cost", -(TOP + BOTTOM) / 2, 11, transform="rotate(-90)"),
        drawn,
        tag(
            "g",
            tag("path", d=f"M{across:.1f} {up:.1f}V{BOTTOM}"),
            tag("circle", cx=across, cy=up, r=6.5, stroke_width=3),
            fill="none",
            stroke=COLOURS["score"],
        ),
    )
