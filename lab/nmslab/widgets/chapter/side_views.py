"""The lists and the curve that stand beside a scene."""

from collections.abc import Mapping, Sequence

import numpy as np

from nmslab.contracts.calling import as_plain_data
from nmslab.contracts.comparing import same
from nmslab.drawing.chart import chart
from nmslab.drawing.stage import MOST_LABELS, Mark
from nmslab.text.html import Markup, join, tag
from nmslab.text.numbers import number
from nmslab.widgets.base.controls import box_row, caption, chip, figures, group, listed, table
from nmslab.widgets.chapter.matching_narration import ClassCurve
from nmslab.widgets.chapter.nms_narration import box_names


def fates(marks: Sequence[Mark], kept: Sequence[int] | None) -> Markup:
    """A table of what NMS has done to each box and, once it has finished, what it returns."""
    states = [mark.state for mark in marks]
    gone, waiting = states.count("suppressed"), states.count("waiting")
    values = {"boxes in": len(marks), "kept": len(marks) - gone - waiting, "suppressed": gone}
    if len(marks) > MOST_LABELS:
        marks = [
            mark for mark in marks if mark.state != "suppressed" or mark.differs or mark.active
        ]
    rows = [
        _row(mark, [mark.detail, f"{mark.look.words} {_story(mark)}"])
        for mark in (marks[at] for at in listed(marks))
    ]
    return join(
        figures(values | ({"waiting": waiting} if waiting else {})),
        table(["box", "score", "result"], rows, "The boxes in rank order", len(marks) - len(rows)),
        kept is not None
        and tag("p", f"Kept, in order: {box_names(kept, len(states))}", class_="nms-result"),
    )


def ranked_list(
    marks: Sequence[Mark], tally: Mapping[str, int], seen: int, curve: ClassCurve | None
) -> Markup:
    """The ranked detections; beside a curve, with precision and recall after the first `seen`."""
    rows = []
    for at in listed(marks):
        mark = marks[at]
        cells = [mark.scores if curve else mark.detail, _story(mark)]
        for column in (curve.precisions, curve.recalls) if curve else ():
            cells.append(number(column[at], 2) if at < seen else "")
        rows.append(_row(mark, cells))
    headings = ["box", "score", "why"] + (["precision", "recall"] if curve else [])
    listing = table(headings, rows, "The detections in rank order", len(marks) - len(rows))
    return group("ranking", figures(tally, data_small=curve and ""), listing)


def curve_view(
    curve: ClassCurve,
    marks: Sequence[Mark],
    values: Mapping[str, str],
    points: int | None,
    operating: int | None,
    enlarged: bool,
) -> Markup:
    """The curve, with a point for each mark, under a few large numbers."""
    precisions, recalls = curve.precisions[: len(marks)], curve.recalls[: len(marks)]
    reference = curve.reference[0][: len(marks)], curve.reference[1][: len(marks)]
    drawn = precisions, recalls
    differs = not (np.array_equal(drawn, reference) or same(*as_plain_data([drawn, reference])))
    picture = chart(
        precisions,
        recalls,
        marks,
        width=380 if enlarged else 440,
        height=230 if enlarged else 190,
        points=points,
        operating=operating,
        reference=reference if differs else None,
    )
    key = "Blue: the envelope and the area under it."
    if differs:
        key += " Dashed: the reference."
    return group("curve", figures(values), picture, caption(key))


def _story(mark: Mark) -> str:
    return f"≠ {mark.story}" if mark.differs else mark.story


def _row(mark: Mark, cells: Sequence[str]) -> Markup:
    return box_row(mark, [chip(mark), *cells])
