"""One set of detections, judged under rules that the learner switches one at a time."""

from dataclasses import replace

import traitlets

from nmslab.drawing.chart import chart
from nmslab.evaluation import Convention, Evaluation
from nmslab.evaluation.engine.conventions import COCO, COURSE
from nmslab.evaluation.explain.curves import class_rows
from nmslab.text.html import Markup, join, tag
from nmslab.text.numbers import decimal
from nmslab.widgets.base.controls import (
    columns,
    control_bar,
    figures,
    group,
    menu,
    row,
    switch,
    table,
)
from nmslab.widgets.base.panel import Panel

# Each switch: the field of `Convention` that it sets, and its positions, the course's first.
SWITCHES: dict[str, tuple[str, dict[str, object]]] = {
    "iou": ("iou_thresholds", {"0.5": (0.5,), "0.5 to 0.95": COCO.iou_thresholds}),
    "points": ("recall_points", {"all": None, "101": 101, "11": 11}),
    "cap": ("cap", {"none": None, "100": 100}),
    "difficult": ("ignored", {"counted": "nothing", "ignored": "difficult"}),
    "pixels": ("pixels", {"half-open": "half-open", "+1": "inclusive"}),
    "ties": ("score_tie", {"by area": "area", "file order": "file order"}),
}


class Rules(Panel):
    """The mAP and curves of an evaluation's boxes, starting from the course's rules."""

    iou, points, cap, difficult, pixels, ties = (
        traitlets.Enum(list(positions), next(iter(positions))) for _, positions in SWITCHES.values()
    )
    shown_class = traitlets.Int(0)

    def __init__(self, result: Evaluation) -> None:
        if not isinstance(result, Evaluation):
            raise TypeError(f"Rules takes what nmslab.evaluate returns, not {result!r:.60}.")
        self._tables = result.truth, result.found
        self._results: dict[Convention, Evaluation] = {}
        super().__init__()

    @property
    def result(self) -> Evaluation:
        """The evaluation under the rules as they are switched."""
        chosen: dict = {
            field: options[getattr(self, name)] for name, (field, options) in SWITCHES.items()
        }
        return self._under(replace(COURSE, **chosen))

    def _under(self, rules: Convention) -> Evaluation:
        if rules not in self._results:
            self._results[rules] = Evaluation(*self._tables, rules)
        return self._results[rules]

    def _draw(self) -> Markup:
        result, course = self.result, self._under(COURSE)
        switches = [
            switch(name, name, {words: words for words in positions}, getattr(self, name))
            for name, (_, positions) in SWITCHES.items()
            if name != "pixels" or not result.truth.normalised  # no pixels in 0..1 coordinates
        ]
        values = {
            "mAP": decimal(result.mean_ap),
            "course's mAP": decimal(course.mean_ap),
            "gap": decimal(result.mean_ap - course.mean_ap, "+"),
        }
        headings, *rows = class_rows(result)
        side = [figures(values), table(headings, [row(cells) for cells in rows], "AP by class")]
        return join(control_bar(switches=switches), columns(self._curve(result, course), side))

    def _curve(self, result: Evaluation, course: Evaluation) -> Markup:
        names = [name for name, n in zip(result.class_names, result.objects, strict=True) if n]
        if not names:
            return tag("p", "Under these rules there is no object to find.")
        place = self.shown_class % len(names)
        now, before = result.curve(names[place]), course.curve(names[place])
        picture = chart(
            now.precisions,
            now.recalls,
            width=440,
            points=result.convention.recall_points,
            reference=(before.precisions, before.recalls),
        )
        return join(
            menu("Class ", dict(enumerate(names)), place, data_set="shown_class"),
            group("curve", picture),
            tag(
                "small",
                "At IoU 0.5. The dashed curve uses the course's rules.",
                class_="nms-caption",
            ),
        )
