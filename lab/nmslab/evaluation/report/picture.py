"""One image of the report, in which each wrong box says its error type."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from nmslab.definitions.errors import ERROR_TYPES
from nmslab.definitions.inputs import Floats
from nmslab.drawing.labels import Label, LabelRoom
from nmslab.drawing.markup import picture, text
from nmslab.drawing.stage import photo, photo_address
from nmslab.drawing.view import View, fit, graph_paper
from nmslab.evaluation import Evaluation
from nmslab.evaluation.explain.errors import BoxErrors
from nmslab.evaluation.explain.images import ImageErrors
from nmslab.text.html import Markup, tag
from nmslab.text.numbers import count, number

MOST_BOXES = 150  # of each kind in one picture
MOST_IN_FULL, MOST_IN_WORDS = 8, 20  # with more errors, every label is shorter
WIDTH, TALLEST = 480, 380
HIT, DARK = "true positive", "#14171d"
TYPES = {  # the letters and the colour of each
    HIT: ("", "#22b862"),
    "localisation": ("L", "#4db2ff"),
    "classification": ("C", "#ff7fd0"),
    "duplicate": ("D", "#b79bff"),
    "background": ("B", "#ff6b68"),
    "both": ("LC", "#2cc9c9"),
    "miss": ("M", "#e8b90f"),
    "low score": ("S", "#ff9440"),
}
DASHES = {"hit": None, "false-alarm": "7 3", "missed": "2 3"}


class Box(NamedTuple):
    """A box to draw. `state` is a key of DASHES, and `kind` one of TYPES."""

    corners: Floats
    state: str
    kind: str
    name: str


def legend() -> Markup:
    """The colour and the letters of each type."""
    keys = [
        tag("span", f"{letters} {kind}".strip(), style=f"background:{colour};color:{DARK}")
        for kind, (letters, colour) in TYPES.items()
    ]
    return tag("p", keys, class_="legend")


def figure(result: Evaluation, errors: BoxErrors, account: ImageErrors, least: float) -> Markup:
    """The image at the score threshold `least`, with its counts."""
    scene, boxes = result.scene(account.image), _boxes(result, errors, account, least)
    drawn = [
        box for state in DASHES for box in [one for one in boxes if one.state == state][:MOST_BOXES]
    ]
    bounds = fit([box.corners for box in drawn], scene.size)
    view = View.of(bounds, WIDTH, TALLEST, 18 if scene.jpeg else 34)
    paper = photo(view, photo_address(scene.jpeg), scene.size) if scene.jpeg else graph_paper(view)
    facts = [
        count(account.hits, HIT),
        count(account.false_alarms, "false positive"),
        count(account.misses, "false negative"),
    ]
    if len(drawn) < len(boxes):
        facts.append(f"{len(drawn)} boxes drawn")
    kinds = Counter(box.kind for box in boxes if box.kind != HIT).most_common()
    lines = " · ".join(facts), "Boxes: " + (" · ".join(f"{k} {n}" for k, n in kinds) or "no error")
    outlines = [_outline(box, view) for box in drawn]
    return tag(
        "figure",
        tag("figcaption", tag("b", account.name), [tag("span", line) for line in lines]),
        picture(view.width, view.height, ", ".join(facts), paper, outlines, _labels(drawn, view)),
    )


def _boxes(result: Evaluation, errors: BoxErrors, account: ImageErrors, least: float) -> list[Box]:
    """The detections that are kept, best first, and then the false negatives."""
    numbering, names, claims = result.numbering, result.class_names, result.claims()
    image = numbering.images.tolist().index(account.image)
    own = np.flatnonzero(numbering.found_image[claims.rows] == image)
    boxes, why = [], {}
    for at in own[np.argsort(result.scores[claims.rows[own]], kind="stable")[::-1]].tolist():
        row, taken, kind = claims.rows[at], claims.taken[at], [*ERROR_TYPES, HIT][errors.types[at]]
        score = float(result.scores[row])
        if taken >= 0:
            why[taken] = HIT if score >= least else "low score"
        else:
            why[errors.rescues[at]] = kind
        if score >= least:
            name = f"{names[numbering.found_class[row]]:.20} {number(score, 2)}"
            state = "hit" if taken >= 0 else "false-alarm"
            boxes.append(Box(result.found.xyxy[row], state, kind, name))
    for row in np.flatnonzero((numbering.truth_image == image) & claims.wanted).tolist():
        if (kind := why.get(row, "miss")) != HIT:
            name = f"real {names[numbering.truth_class[row]]:.20}"
            boxes.append(Box(result.truth.xyxy[row], "missed", kind, name))
    return boxes


def _outline(box: Box, view: View) -> Markup:
    colour, frame = TYPES[box.kind][1], view.frame(box.corners)
    return tag(
        "rect",
        tag("title", f"{box.kind}: {box.name}"),
        **frame,
        fill=colour,
        fill_opacity=0.2 if box.state == "missed" else 0,
        stroke=colour,
        stroke_width=1.2 if box.state == "hit" else 2,
        stroke_dasharray=DASHES[box.state],
        data_state=box.state,
    )


def _labels(boxes: list[Box], view: View) -> list[Markup]:
    """For each error, the longest label that has room. True positives are kept clear too."""
    frames = [view.place(box.corners) for box in boxes]
    wrong = [(box, frame) for box, frame in zip(boxes, frames, strict=True) if box.kind != HIT]
    room, labels = LabelRoom(frames, view), []
    for box, frame in wrong:
        letters, colour = TYPES[box.kind]
        if len(wrong) > MOST_IN_WORDS:
            wordings = [letters]
        elif len(wrong) > MOST_IN_FULL:
            wordings = [box.kind, letters]
        else:
            wordings = [f"{box.kind}: {box.name}", box.kind, letters]
        label = next(filter(None, (room.at_corner(words, frame) for words in wordings)), None)
        if label is None and len(wrong) <= 3 * MOST_IN_WORDS:
            label = room.nearby(letters, frame)
        if label is not None:
            labels.append((label, colour))
    return [draw(*one) for draw in (_line, _label) for one in labels]


def _line(label: Label, colour: str) -> Markup:
    """From the corner of a box to its label."""
    (left, top, right, bottom), (x, y) = label.spot, label.corner
    end = {"x2": min(max(x, left), right), "y2": min(max(y, top), bottom)}
    return tag("line", x1=x, y1=y, **end, stroke=colour)


def _label(label: Label, colour: str) -> Markup:
    """The words are fitted to their plate, so that no font can make them wider."""
    (left, top, right, bottom), (x, y) = label.spot, label.corner
    fitted = {"textLength": right - left - 9, "lengthAdjust": "spacingAndGlyphs"}
    style = {"font_size": 11, "font_weight": 600, "fill": DARK} | fitted
    return tag(
        "g",
        tag("rect", x=left, y=top, width=right - left, height=bottom - top, rx=3, fill=colour),
        text(label.words, (left + right) / 2, top + 12, "middle", **style),
        tag("circle", cx=x, cy=y, r=1.5, fill=colour),
        data_label="",
    )
