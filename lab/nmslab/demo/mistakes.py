"""A class's mistakes as a deck in one file, which needs no Python to be shown."""

import json
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from nmslab.check.cases import Case
from nmslab.check.examples import Example
from nmslab.demo.deck import HERE, slide_words
from nmslab.drawing import pictures
from nmslab.drawing.stage import Mark
from nmslab.scenes import box_name
from nmslab.text.html import Markup, join, tag, whole_page, with_code

POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:"
# By function: the arguments that hold the corners of boxes in one image, besides `gt_boxes`.
DRAWN = {
    "assign_anchors": ["anchor_boxes"],
    "assign_by_score": ["boxes"],
    "box_area": ["boxes"],
    "compute_iou": ["a", "b"],
    "flip_boxes": ["boxes"],
    "iou_matrix": ["row_boxes", "column_boxes"],
    "match_detections": ["det_boxes"],
    "nms": ["boxes"],
    "per_class_nms": ["boxes"],
    "soft_nms": ["boxes"],
    "undo_letterbox": ["boxes"],
}


def mistakes_page(title: str, scenes: Sequence[tuple[str, str, Example]]) -> str:
    """Each scene has its lesson's title, its exercise's id, and the example."""
    frames = []
    for scene, (lesson, exercise, example) in enumerate(scenes, start=1):
        given = [tag("p", with_code(line)) for line in example.given]
        asked = tag("div", given, _arguments(example.case), class_="nms-given")
        picture = _figure(_plain_picture(example.case, DRAWN.get(exercise, [])))
        # A slip's title may be its correction, so only a function's is called the mistake.
        name = _sentence(example.title if example.key else f"the mistake: {example.title}")
        title_line = tag("p", with_code(name), class_="nms-mistake")
        facts = tag("p", with_code(example.facts))
        results = _results(example)
        clicks = [
            (picture, "Decide first. Then ask your neighbour."),
            (tag("div", results, facts, class_="nms-answer"), "Why do they differ?"),
            (
                tag("div", results, title_line, class_="nms-answer"),
                _sentence(example.rule),
            ),
        ]
        for click, (beside, footer) in enumerate(clicks):
            place = (scene, len(scenes)), (click, len(clicks))
            heading = with_code(example.question)
            words = slide_words(lesson, heading, tag("span", with_code(footer)), *place)
            main = tag("main", tag("div", asked, beside), data_asked=not click)
            frames.append({"html": join(words, main), "shows": "", "at": (scene, click)})
    data = json.dumps(frames).replace("<", "\\u003c")
    body = join(
        tag("div", tag("div", tag("div", id="words"), class_="nms-slide"), class_="nms-lecture"),
        tag("script", Markup(data), type="application/json", id="frames"),
        tag("script", _text_of("deck.js", "mistakes.js"), type="module"),
    )
    return whole_page(title, body, style=_text_of("deck.css", "mistakes.css"), policy=POLICY)


def _text_of(*files: str) -> Markup:
    return Markup("\n".join((HERE / name).read_text(encoding="utf-8") for name in files))


def _figure(svg: str) -> Markup | None:
    """The picture as a figure, or None for a group of pictures, for which a slide has no room."""
    return tag("figure", Markup(svg)) if svg.startswith("<svg") else None


def _sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:].removesuffix('.')}."


def _arguments(case: Case) -> list[Markup]:
    """Each argument with its name. A long list of rows has a line for each row."""
    lines = []
    for name, value in case.items():
        text = repr(value)
        if len(name + text) > 30 and isinstance(value, list) and isinstance(value[0], list | dict):
            text = "[\n" + "".join(f"  {row!r},\n" for row in value) + "]"
        lines.append(tag("pre", tag("b", name), f" = {text}"))
    return lines


def _results(example: Example) -> Markup:
    """Each result over its own picture."""
    captions = "✓ Right", "✗ With the mistake"
    sides = zip_longest(captions, (example.right, example.wrong), example.pictures, fillvalue="")
    sections = [
        tag("section", tag("h2", caption), tag("p", with_code(value)), _figure(svg))
        for caption, value, svg in sides
    ]
    return tag("div", sections, class_="nms-results")


def _plain_picture(case: Case, names: Sequence[str]) -> str:
    """The case's boxes with no result drawn on them, since a check's picture gives that away."""
    if not names:
        return ""
    boxes = np.vstack([np.reshape(case[name], (-1, 4)) for name in names]).astype(float)
    if scores := case.get("scores", case.get("det_scores")):
        marks = pictures.detection_marks(boxes, np.array(scores, float))
    else:
        marks = [Mark(box, index, box_name(index)) for index, box in enumerate(boxes)]
    marks += pictures.truth_marks(np.array(case.get("gt_boxes", []), float))
    return pictures.fitted(marks, "The boxes of the question")
