"""The cheapest score threshold, as the costs of false negatives and false positives change."""

from collections.abc import Sequence
from math import inf

import numpy as np

from nmslab.contracts.practice import BEST_THRESHOLD
from nmslab.definitions.operating import OperatingPoint, as_cost
from nmslab.definitions.suppression import score_filter
from nmslab.drawing.costs import cost_chart
from nmslab.drawing.markup import GOLD, RED
from nmslab.drawing.pictures import scene_marks
from nmslab.drawing.stage import Mark
from nmslab.evaluation import evaluate_scenes, scored_hits, sweep
from nmslab.scenes import Scene
from nmslab.text.html import Markup, join, tag
from nmslab.text.numbers import decimal, number
from nmslab.widgets.base.controls import (
    caption,
    columns,
    control_bar,
    figures,
    group,
    legend,
    menu,
    row,
    slider,
    table,
)
from nmslab.widgets.base.learner_code import Function, LearnerCode
from nmslab.widgets.base.panel import Checked
from nmslab.widgets.base.scene_editor import SceneEditor

PRICES = (0, 20, 1)  # the sliders' ends and step
HEADINGS = ["", "τₛ", "false negatives", "false positives", "precision", "recall", "cost"]


class CheapestThreshold(SceneEditor):
    """The cost of every threshold on these images; with `test`, how the choice fares on others."""

    miss_cost = Checked(1, as_cost)
    false_alarm_cost = Checked(1, as_cost)

    def __init__(
        self,
        scenes: Scene | Sequence[Scene],
        miss_cost: float = 1,
        false_alarm_cost: float = 1,
        *,
        test: Sequence[Scene] | None = None,
        best_threshold: Function | None = None,
    ) -> None:
        images = [scenes] if isinstance(scenes, Scene) else scenes
        if not len(images):
            raise ValueError("scenes is empty. Choosing a threshold needs at least one image.")
        self._test = None if test is None else scored_hits(test)
        code = LearnerCode(best_threshold=best_threshold)
        super().__init__(images, code, miss_cost=miss_cost, false_alarm_cost=false_alarm_cost)

    def _draw(self) -> Markup:
        matched, prices = scored_hits(self._scenes), (self.miss_cost, self.false_alarm_cost)
        choices = sweep(*matched, *prices)
        threshold = float(self._code.result(BEST_THRESHOLD, [*matched, *prices]))
        point, test = choices.at(threshold), self._test and sweep(*self._test, *prices)
        points = {"validation" if test else "all images": point}
        if test:
            points |= {"test, frozen": test.at(threshold), "test, with hindsight": test.cheapest()}
        ap = decimal(evaluate_scenes(self._scenes).mean_ap)
        tiles = figures({"AP": ap, "cheapest τₛ": _level(threshold), "cost": number(point.cost)})
        marks = self._marks(threshold)
        stage = self._stage(self.image, marks, self._view(self.image))
        sliders = [
            slider("A false negative costs", "miss_cost", self.miss_cost, PRICES, colour=GOLD),
            slider(
                "A false positive costs",
                "false_alarm_cost",
                self.false_alarm_cost,
                PRICES,
                colour=RED,
            ),
        ]
        titles = {at: scene.title or f"Image {at}" for at, scene in enumerate(self._scenes)}
        picker = len(titles) > 1 and menu("On show", titles, self.image, data_set="image")
        chart = cost_chart(choices, point, *prices, test)
        return join(
            control_bar(sliders, [picker]),
            columns(
                [stage, caption(self.scene.credit), legend(marks), self._toolbar(marks)],
                group("curve", tiles, chart),
            ),
            table(HEADINGS, [_row(*named) for named in points.items()], "The operating point"),
        )

    def _marks(self, threshold: float) -> list[Mark]:
        """The marks of the shown image, at this score threshold."""
        found, truth = scene_marks(self.scene)
        claims = evaluate_scenes([self.scene]).claims()
        kept = set(score_filter(self.scene.scores, threshold).tolist())
        for mark in found + truth:
            mark.image, mark.state = self.image, "missed" if mark.is_truth else "below"
        for index, taken in zip(claims.rows, claims.taken, strict=True):
            if index in kept:
                found[index].state = "hit" if taken >= 0 else "false-alarm"
                if taken >= 0:
                    truth[taken].state = "truth"
        return [found[index] for index in np.argsort(self.scene.scores)[::-1]] + truth


def _level(threshold: float) -> str:
    return "∞" if threshold == inf else number(threshold)


def _row(name: str, point: OperatingPoint) -> Markup:
    shares = decimal(point.precision), decimal(point.recall)
    cells = [name, _level(point.threshold), point.misses, point.false_alarms, *shares]
    return row([*cells, tag("b", number(point.cost))], data_split=name)
