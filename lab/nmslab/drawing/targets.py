"""Pictures of training targets: the labels of anchors and points, and what anchor shapes cover."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nmslab.definitions.inputs import Boxes, Floats, Scores
from nmslab.drawing.marks import Mark
from nmslab.drawing.markup import BLUE, GREEN, GREY, HALO, PINK, RED, text
from nmslab.drawing.pictures import TALLEST, WIDTH, detection_marks, truth_marks
from nmslab.drawing.stage import stage
from nmslab.drawing.view import View, fit, graph_paper
from nmslab.scenes import box_name
from nmslab.text.html import Markup, tag
from nmslab.training.anchors import covered
from nmslab.training.label_assignment import IGNORED, NEGATIVE

KEY = ("● positive, with its object's number", "○ ignored", "· negative")


def label_name(label: int) -> str:
    """A label in a word."""
    return {NEGATIVE: "negative", IGNORED: "ignored"}.get(label, f"G{label}")


def label_dots(points: Floats, labels: Sequence[int], view: View) -> Markup:
    """Each label as a sign on its point."""
    dots = []
    for point, label in zip(points.tolist(), labels, strict=True):
        x, y = view.place(point * 2)[:2]
        if label == NEGATIVE:
            sign = [tag("circle", cx=x, cy=y, r=1.5, fill=GREY)]
        elif label == IGNORED:
            sign = [tag("circle", cx=x, cy=y, r=4, fill="none", stroke=PINK, stroke_width=1.6)]
        else:
            digit = text(label, x, y + 3.5, fill="#fff", font_size=10, font_weight=700)
            sign = [tag("circle", cx=x, cy=y, r=7, fill=GREEN), digit]
        dots.append(tag("g", sign))
    return tag("g", dots)


def outlines(boxes: Boxes, view: View, colour: str = GREEN, **attributes: Any) -> Markup:
    """Thin outlines."""
    frames = [tag("rect", **view.frame(box)) for box in boxes]
    return tag("g", frames, fill="none", stroke=colour, stroke_opacity=0.45, **attributes)


def labelled_anchors(anchors: Boxes, labels: Sequence[int], view: View) -> list[Markup]:
    """Labels at the anchors' centres. Positives are outlined; if anchors are few, all are."""
    positive = np.array(labels) >= 0
    rest = anchors[~positive] if len(anchors) <= 40 else anchors[:0]
    return [
        outlines(rest, view, GREY, stroke_dasharray="4 3"),
        outlines(anchors[positive], view),
        label_dots((anchors[:, :2] + anchors[:, 2:]) / 2, labels, view),
    ]


def assignment_picture(anchors: Boxes, truth: Boxes, labels: Sequence[int]) -> str:
    """A few anchors with these labels, right or wrong."""
    view = View.of(fit(np.vstack([anchors, truth])), WIDTH, TALLEST)
    words = ", ".join(f"{box_name(at)}: {label_name(one)}" for at, one in enumerate(labels[:4]))
    if len(labels) > 4:
        words += ", …"
    words = words or "no anchors"
    backdrop = graph_paper(view) + labelled_anchors(anchors, labels, view)
    return stage(truth_marks(truth), view, words, backdrop, footer=[words])


def labelled_marks(boxes: Boxes, scores: Scores, labels: Sequence[int]) -> list[Mark]:
    """Scored boxes. A positive names its object, and a negative is grey."""
    marks = detection_marks(boxes, scores, "waiting")
    for mark, label in zip(marks, labels, strict=True):
        if label != NEGATIVE:
            mark.state, mark.own_sign = "hit", f"→ {label_name(label)}"
    return marks


def shape_scatter(classes: Mapping[str, Floats], anchors: Floats, view: View) -> list[Markup]:
    """Each shape at (width, height): a dot if an anchor covers it, and else a cross."""
    left, top, right, bottom = view.place(view.bounds)
    dots, crosses, names = [], [], []
    for name, shapes in classes.items():
        for shape, reached in zip(shapes.tolist(), covered(shapes, anchors), strict=True):
            x, y = view.place(shape * 2)[:2]
            if reached:
                dots.append(f"M{x:.1f} {y:.1f}h.01")
            else:
                crosses.append(f"M{x - 2.5:.1f} {y - 2.5:.1f}l5 5m0 -5l-5 5")
        x, y = view.place(shapes.max(axis=0).tolist() * 2)[:2]
        names.append(text(name, x + 4, y + 4, "start", font_style="italic", style=HALO))
    return [
        *graph_paper(view),
        text("width →", right, top - 6, "end"),
        text("↓ height", left + 5, bottom - 6, "start"),
        outlines(np.hstack([0 * anchors, anchors]), view, BLUE),
        tag("path", d="".join(dots), stroke=GREEN, stroke_width=5, stroke_linecap="round"),
        tag("path", d="".join(crosses), stroke=RED, stroke_width=1.2),
        *names,
    ]


def anchor_pin(index: int, shape: Floats, view: View, radius: float = 9, **more: Any) -> Markup:
    """An anchor shape's place in the scatter."""
    x, y = view.place([*shape, *shape])[:2]
    name = text(box_name(index), x, y + 4, fill="#fff", font_weight=700)
    return tag("g", tag("circle", cx=x, cy=y, r=radius, fill=BLUE), name, **more)


def coverage_picture(classes: Mapping[str, Floats], anchors: Floats) -> str:
    """A data set's shapes, and which of them these anchors cover."""
    corner = np.vstack([*classes.values(), anchors]).max(axis=0) * 1.15
    view = View.of(fit([], tuple(corner)), WIDTH, TALLEST)
    pins = [anchor_pin(index, shape, view) for index, shape in enumerate(anchors)]
    words = "● covered, ✕ not covered"
    return stage([], view, words, shape_scatter(classes, anchors, view) + pins, footer=[words])
