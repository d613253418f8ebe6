"""The report's pictures: curves, and the worst images."""

from math import inf

import numpy as np

from nmslab.drawing.chart import chart
from nmslab.drawing.markup import Markup, count, join, tag
from nmslab.drawing.pictures import scene_marks
from nmslab.drawing.stage import LOOKS, photo, photo_address, stage
from nmslab.drawing.view import View, fit
from nmslab.evaluation import Evaluation
from nmslab.evaluation.curves import Curve
from nmslab.evaluation.images import ImageErrors, boxes_of
from nmslab.evaluation.text import decimal
from nmslab.precision import envelope

MOST_CURVES = 12
CURVE_STEPS = 200  # about one for each pixel
MOST_BOXES = 150  # detections in one picture, and as many objects
WIDTH, TALLEST = 480, 380


def curves(result: Evaluation, score_threshold: float) -> Markup:
    """The curves of the commonest classes; among many classes, of the weakest too."""
    places = np.argsort(-result.objects, kind="stable")[: np.count_nonzero(result.objects)]
    groups = {"": places}
    if len(places) > MOST_CURVES:
        common, rest = np.split(places, [MOST_CURVES - 4])
        weak = rest[np.argsort(result.class_aps[rest], kind="stable")[:4]]
        groups = {"The commonest classes": common, "The weakest of the others": weak}
    parts = []
    for heading, group in groups.items():
        figures = [_curve(result.curve(result.class_names[at]), score_threshold) for at in group]
        parts += [tag("h3", heading) if heading else None, tag("div", figures, class_="curves")]
    return join(
        tag("h2", "Where is precision lost?"),
        tag(
            "p",
            f"Precision against recall at IoU {result.convention.iou_thresholds[0]:g}. The blue "
            "line is the envelope, and the orange ring is the cheapest threshold. ",
            tag("code", "result.curve(name)"),
            " gives any class's curve.",
        ),
        parts,
    )


def _curve(curve: Curve, score_threshold: float) -> Markup:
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
    heading = tag("h2", "Which images go worst?")
    if not worst:
        return join(heading, tag("p", "At the cheapest threshold, no image has a costly error."))
    legend = [
        tag("span", LOOKS[state].words, style=f"border:2px {line} {LOOKS[state].colour}")
        for state, line in (
            ("hit", "solid"),
            ("false-alarm", "dashed"),
            ("truth", "solid"),
            ("missed", "dotted"),
        )
    ]
    kept = "keeps no detection" if score_threshold == inf else f"is {score_threshold}"
    code = (
        f"import nmslab\nfrom nmslab import widgets\n\nresult = {call}\n"
        f"widgets.Workbench(result.scene({worst[0].image!r}), nms_threshold=1)"
    )
    return join(
        heading,
        tag("p", f"Those whose errors cost most at the cheapest threshold, which {kept}."),
        tag("p", legend, class_="legend"),
        tag("div", [_image(result, one, score_threshold) for one in worst], class_="pair"),
        tag("h3", "Open an image in the workbench"),
        tag("p", "Run this in a notebook, with any image's id or file name."),
        tag("pre", code),
    )


def _image(result: Evaluation, account: ImageErrors, score_threshold: float) -> Markup:
    scene, (_, taken, objects) = result.scene(account.image), boxes_of(result, account.image)
    found, truth = scene_marks(scene)
    kept = scene.scores >= score_threshold
    for mark, row in zip(found, taken, strict=True):
        mark.state = "hit" if row >= 0 else "false-alarm"
    for mark, was_found in zip(truth, np.isin(objects, taken[kept]), strict=True):
        mark.state = "truth" if was_found else "missed"
    for mark in found + truth:  # a class and a score tell more here than a letter
        mark.name, mark.kind, mark.weight = mark.kind[:24], "", 1
    # The first marks get the labels, so the errors come first.
    found = [found[at] for at in np.lexsort((-scene.scores, taken >= 0)) if kept[at]]
    truth.sort(key=lambda mark: mark.state != "missed")
    marks = found[:MOST_BOXES] + truth[:MOST_BOXES]
    bounds = fit(np.array([mark.box for mark in marks]), scene.size)
    view = View.of(bounds, WIDTH, TALLEST, 4 if scene.jpeg else 28)
    backdrop = photo(view, photo_address(scene.jpeg), scene.size) if scene.jpeg else None
    facts = [
        count(account.hits, "hit"),
        count(account.false_alarms, "false alarm"),
        count(account.misses, "miss", "misses"),
    ]
    if len(marks) < len(found) + len(truth):
        facts.append(f"{len(marks)} boxes drawn")
    return tag(
        "figure",
        tag("figcaption", tag("b", account.name), tag("span", " · ".join(facts))),
        stage(marks, view, ", ".join(facts), backdrop, on_photo=bool(scene.jpeg)),
    )
