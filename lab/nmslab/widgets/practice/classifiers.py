"""Trained classifiers side by side, on held-out examples."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import cycle
from typing import Any

import numpy as np
import traitlets

from nmslab.definitions.inputs import Floats, as_cutoff
from nmslab.drawing.chart import Axes
from nmslab.drawing.markup import BLUE, COLOURS, GREY, PINK, picture, text
from nmslab.text.html import Markup, join, tag
from nmslab.training.classifier import Predictions
from nmslab.widgets.base.controls import (
    columns,
    control_bar,
    group,
    row,
    switch,
    table,
    threshold_slider,
)
from nmslab.widgets.base.panel import Checked, Panel

PENS = ((GREY, "2 3"), (PINK, "7 3"), (BLUE, None))  # colour and dash
WIDTH, HEIGHT = 400, 290


class Classifiers(Panel):
    """PR curves by name for each seed, with the points that one score threshold picks."""

    seed = traitlets.Int(0)  # an index into `runs`
    score_threshold = Checked(None, as_cutoff)

    def __init__(
        self, runs: Sequence[Mapping[str, Predictions]], score_threshold: float = 0.5
    ) -> None:
        if isinstance(runs, Mapping) or not runs:
            raise ValueError("runs must be a list with one result of `compare` for each seed")
        self._runs = runs
        super().__init__(score_threshold=score_threshold)

    @traitlets.validate("seed")
    def _check_seed(self, proposal: Any) -> int:
        return range(len(self._runs))[proposal.value]

    def _draw(self) -> Markup:
        shown, threshold = self._runs[self.seed], self.score_threshold or 0
        seeds = {seed: str(seed) for seed in range(len(self._runs))}
        counts = [row([name, *run.counts(threshold)]) for name, run in shown.items()]
        slider = threshold_slider("score", self.score_threshold)
        side = [
            table(["at the threshold", "true positives", "false positives"], counts, "Counts"),
            group("result", self._ap_table()),
        ]
        return join(
            control_bar([slider], [switch("Seed", "seed", seeds, self.seed)]),
            columns(group("curve", _curves(shown, threshold)), side),
        )

    @cached_property
    def _aps(self) -> Floats:
        return np.array([[runs[name].ap() for name in self._runs[0]] for runs in self._runs])

    def _ap_table(self) -> Markup:
        aps = self._aps
        lines = {f"seed {seed}": line for seed, line in enumerate(aps)} | {"mean": aps.mean(axis=0)}
        rows = [
            row(
                [title, *(tag("b" if ap == line.max() else "span", f"{ap:.3f}") for ap in line)],
                aria_current=title == f"seed {self.seed}" and "true",
            )
            for title, line in lines.items()
        ]
        return table(["AP", *self._runs[0]], rows, "AP for each seed")


def _curves(runs: Mapping[str, Predictions], threshold: float) -> Markup:
    axes, parts, dots = Axes(WIDTH, HEIGHT), [], []
    for place, ((name, run), (colour, dash)) in enumerate(zip(runs.items(), cycle(PENS))):
        precisions, recalls = run.curve()
        at_tp = np.diff(recalls, prepend=0) > 0
        turning = at_tp | np.roll(at_tp, -1)  # between these, the curve drops straight down
        pen = {"fill": "none", "stroke": colour, "stroke_dasharray": dash, "stroke_width": 2}
        x, y = axes.x(0.05), axes.y(0.3) + 18 * place
        parts += [
            tag("polyline", points=axes.line(precisions[turning], recalls[turning]), **pen),
            tag("path", d=f"M{x:.0f} {y:.0f}h30", **pen),
            text(name, x + 38, y + 4, "start"),
        ]
        if kept := sum(run.counts(threshold)):
            spot = {"cx": axes.x(recalls[kept - 1]), "cy": axes.y(precisions[kept - 1])}
            ring = {"stroke": COLOURS["score"], "stroke_width": 2.5, "fill": colour}
            dots.append(tag("circle", tag("title", name), r=8, **spot, **ring))
            initial = name[:1].upper()
            dots.append(text(initial, spot["cx"], spot["cy"] + 3.5, fill="#fff", font_size=10))
    return picture(
        WIDTH, HEIGHT, f"Precision-recall curves: {', '.join(runs)}", axes.grid(), parts, dots
    )
