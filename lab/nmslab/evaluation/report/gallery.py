"""The report's pictures: curves, and the worst images."""

from math import inf

import numpy as np

from nmslab.definitions.precision import envelope
from nmslab.drawing.chart import chart
from nmslab.evaluation import Evaluation
from nmslab.evaluation.explain.curves import ClassCurve
from nmslab.evaluation.explain.errors import box_errors
from nmslab.evaluation.report import picture
from nmslab.evaluation.report.sections import part
from nmslab.text.html import Markup, tag
from nmslab.text.numbers import count, decimal

MOST_CURVES = 12
CURVE_STEPS = 200  # about one for each pixel


def curves(result: Evaluation, score_threshold: float) -> Markup:
    """The curves of the most common classes. With many classes, also those with the lowest AP."""
    places = np.argsort(-result.objects, kind="stable")[: np.count_nonzero(result.objects)]
    groups = {"": places}
    if len(places) > MOST_CURVES:
        common, rest = np.split(places, [MOST_CURVES - 4])
        weak = rest[np.argsort(result.averages.ap[0, 0, rest], kind="stable")[:4]]
        groups = {"The most common classes": common, "The other classes with the lowest AP": weak}
    parts = []
    for heading, group in groups.items():
        figures = [_curve(result.curve(result.class_names[at]), score_threshold) for at in group]
        parts += [tag("h3", heading) if heading else None, tag("div", figures, class_="curves")]
    return part(
        "Where is precision lost?",
        [
            f"Precision against recall at IoU {result.convention.iou_thresholds[0]:g}. The blue "
            "line is the envelope, and the orange ring is the cheapest threshold. ",
            tag("code", "result.curve(name)"),
            " gives the curve of any class.",
        ],
        parts,
    )


def _curve(curve: ClassCurve, score_threshold: float) -> Markup:
    p, r = curve.precisions, curve.recalls
    last_kept = np.count_nonzero(curve.scores >= score_threshold) - 1
    shown = np.arange(len(p))
    if len(p) > CURVE_STEPS:  # keep both sides of each visible step in recall or in the envelope
        levels = np.floor(np.array([r, envelope(p)]) * CURVE_STEPS)
        steps = np.flatnonzero(np.diff(levels[0]) != 0)
        corners = np.flatnonzero((np.diff(levels[1]) != 0) & (np.diff(r, prepend=0)[:-1] > 0))
        shown = np.unique([0, *steps, *(steps + 1), *corners, max(last_kept, 0), len(p) - 1])
    operating = int(np.searchsorted(shown, last_kept)) if last_kept >= 0 else None
    facts = f"AP {decimal(curve.ap)} · {count(curve.n_gt, 'object')}"
    return tag(
        "figure",
        tag("figcaption", tag("b", curve.name), tag("span", facts)),
        chart(p[shown], r[shown], width=240, height=190, operating=operating),
    )


def worst_images(
    result: Evaluation, score_threshold: float, miss_cost: float, false_alarm_cost: float, call: str
) -> Markup:
    """The costliest images at the threshold, and how to open one."""
    worst = result.worst_images(6, miss_cost, false_alarm_cost, score_threshold)
    heading = "Which images have the worst errors?"
    if not worst:
        return part(heading, "At the cheapest threshold, no error has a cost.")
    errors = box_errors(result.uncapped)
    figures = [picture.figure(result.uncapped, errors, one, score_threshold) for one in worst]
    kept = "keeps no detection" if score_threshold == inf else f"is {score_threshold}"
    code = (
        f"import nmslab\nfrom nmslab import widgets\n\nresult = {call}\n"
        f"widgets.Workbench(result.scene({worst[0].image!r}), nms_threshold=1)"
    )
    return part(
        heading,
        f"These images' errors cost most at the cheapest threshold, which {kept}. "
        "A dashed box is a false positive. A dotted, shaded box is a false negative, and its "
        "type says why it was not found. Point at a box to see its class and score.",
        picture.legend(),
        tag("div", figures, class_="pair"),
        tag("h3", "Open an image in the workbench"),
        tag("p", "Run this in a notebook, with any image's id or file name."),
        tag("pre", code),
    )
