"""The HTML around a picture. `data-set` names the trait that a control sets, and `data-do` the
action that it asks for."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from nmslab.drawing.marks import RAISED
from nmslab.drawing.markup import BLUE, COLOURS, coordinates
from nmslab.drawing.pictures import class_name
from nmslab.drawing.stage import LOOKS, Mark
from nmslab.scenes import Scene
from nmslab.text.html import Markup, join, tag
from nmslab.text.numbers import number
from nmslab.widgets.base.learner_code import LearnerCode

THRESHOLDS = {
    "nms": ("NMS threshold", "", "suppress at this IoU or more"),
    "score": ("Score threshold", "s", "keep this score or more"),
    "match": ("Matching threshold", "IoU", "a match needs this IoU or more"),
    "positive": ("Positive", "+", "positive at this IoU or more"),
    "negative": ("Negative", "−", "negative below this IoU"),
}
SINGULAR = {
    "true positives": "true positive",
    "false positives": "false positive",
    "false negatives": "false negative",
    "misses": "miss",
    "boxes in": "box in",
}
MOST_ROWS = 50
SIGNS = {"agrees": "✓", "reference": "○", "differs": "≠", "error": "!"}


def group(name: str, *children: Any, **attributes: Any) -> Markup:
    """A `div` that the style sheet knows by this name."""
    return tag("div", *children, class_=f"nms-{name}", **attributes)


def control_bar(sliders: Sequence[Any] = (), switches: Sequence[Any] = ()) -> Markup:
    """The controls above a widget. An entry that is False is left out."""
    return group(
        "controls",
        any(sliders) and group("sliders", list(sliders)),
        any(switches) and group("switches", list(switches)),
    )


def columns(scene: Any, side: Any, **attributes: Any) -> Markup:
    """The main picture, and beside it the results."""
    return group("columns", group("scene", scene), group("side", side), **attributes)


def slider(
    label: str,
    trait: str,
    value: float | None,
    span: tuple[float, float, float],
    *,
    symbol: str = "",
    meaning: str = "",
    colour: str = BLUE,
    used: bool = True,
) -> Markup:
    """A slider over (low, high, step), stretched to reach its value. None reads as "off"."""
    low, high, step = span
    place = low if value is None else value
    high = max(high, place)
    reading = "off" if value is None or not used else number(value)
    return tag(
        "label",
        tag("span", f"{label} ", symbol and tag("b", symbol), tag("output", reading)),
        tag(
            "input",
            type="range",
            min=str(low),
            max=str(high),
            step=str(step),
            value=str(place),
            data_set=trait,
            aria_label=label,
            disabled=not used and "",
        ),
        meaning and tag("small", meaning),
        class_="nms-slider",
        style=f"--own:{colour};--share:{(place - low) / (high - low):.1%}",
    )


def threshold_slider(
    name: str,
    value: float | None,
    low: float = 0,
    high: float = 1,
    step: float = 0.01,
    *,
    used: bool = True,
) -> Markup:
    """The slider of a threshold, with its own symbol and colour."""
    label, subscript, meaning = THRESHOLDS[name]
    return slider(
        label,
        f"{name}_threshold",
        value,
        (low, high, step),
        symbol=join("τ", tag("sub", subscript)),
        meaning=meaning,
        colour=COLOURS.get(name, BLUE),
        used=used,
    )


def switch(label: str, trait: str, options: Mapping[Any, str], chosen: Any) -> Markup:
    """A row of buttons, one of which is pressed."""
    buttons = [
        tag(
            "button",
            words,
            data_set=trait,
            data_value=json.dumps(value),
            aria_pressed=str(value == chosen).lower(),
        )
        for value, words in options.items()
    ]
    return group(
        "switch", tag("small", label), tag("span", buttons), role="group", aria_label=label
    )


def menu(label: str, options: Mapping[Any, str], chosen: Any, **action: str) -> Markup:
    """A drop-down list."""
    items = [
        tag("option", words, value=json.dumps(value), selected=value == chosen and "")
        for value, words in options.items()
    ]
    return tag(
        "label",
        tag("small", label),
        tag("select", items, aria_label=label, **action),
        class_="nms-menu",
    )


def button(
    words: str, action: str, value: Any = None, enabled: bool = True, **attributes: Any
) -> Markup:
    """A button. When it is not enabled it is grey, but it keeps the keyboard's focus."""
    return tag(
        "button",
        words,
        data_do=action,
        data_value=json.dumps(value),
        aria_disabled=not enabled and "true",
        **attributes,
    )


def box_fields(mark: Mark, scene: Scene, classes: Sequence[Any], editable: bool) -> Markup:
    """A box's corners; if it is editable, also its score, its class and a way to delete it."""
    parts = [tag("span", tag("b", mark.name), f" ({coordinates(mark.box)})", aria_live="polite")]
    if editable and not mark.is_truth:
        score = str(scene.scores[mark.index])
        field = tag(
            "input", type="number", step="any", value=score, data_do="score", aria_label="Score"
        )
        parts.append(tag("label", tag("small", "Score"), field))
    if len(classes) > 1:
        label = (scene.gt_classes if mark.is_truth else scene.classes).tolist()[mark.index]
        options = {one: class_name(one) for one in classes}
        parts.append(menu("Its class", options, label, data_do="class"))
    return join(parts, editable and button("Delete", "delete"))


def stepper(step: int, last: int, sentence: str) -> Markup:
    """The buttons for back and forward, with a sentence on what happened in this step."""
    buttons = tag(
        "span",
        button("«", "step", -last, step > 0, aria_label="First step"),
        button("‹ Back", "step", -1, step > 0),
        button("Next ›", "step", 1, step < last, class_="nms-main"),
        button("»", "step", last, step < last, aria_label="Last step"),
    )
    return group(
        "stepper",
        tag("div", buttons, tag("small", f"Step {step} of {last}")),
        tag("p", sentence, aria_live="polite"),
    )


def figures(values: Mapping[str, Any], **attributes: Any) -> Markup:
    """The result in a few large numbers."""
    tiles = [
        tag(
            "span",
            tag("b", value),
            " ",
            tag("small", SINGULAR.get(name, name) if value == 1 else name),
            " ",
            data_figure=name,
        )
        for name, value in values.items()
    ]
    return group("figures", tiles, role="status", **attributes)


def legend(marks: Sequence[Mark], **own_words: str) -> Markup:
    """What each kind of outline in the scene means. `own_words` renames a state."""
    shown = {(mark.state, mark.look) for mark in marks if mark.state not in ("plain", "second")}
    entries = []
    for state, look in (*LOOKS.items(), ("decayed", RAISED)):
        if (state, look) in shown:
            words = own_words.get(state, look.words)
            wash = 0.2 if state in ("truth", "missed") else 0
            box = tag(
                "rect",
                x=1,
                y=1,
                width=18,
                height=10,
                fill=look.colour,
                fill_opacity=wash,
                stroke=look.colour,
                stroke_width=1.6,
                stroke_dasharray=look.dash,
                data_look=state,
            )
            entries.append(
                tag("span", tag("svg", box, width=20, height=12, aria_hidden="true"), words)
            )
    return group("legend", entries)


def caption(words: str) -> Markup | None:
    """A line under a picture, such as a photo's credit."""
    return tag("small", words, class_="nms-caption") if words else None


def listed(marks: Sequence[Mark]) -> list[int]:
    """The indices of the marks that get a row in a list: the first ones, and the picked one."""
    return [at for at, mark in enumerate(marks) if at < MOST_ROWS or mark.active]


def table(headings: Sequence[str], rows: Sequence[Markup], label: str, more: int = 0) -> Markup:
    """A table that scrolls when it is long."""
    head = tag("thead", tag("tr", [tag("th", heading) for heading in headings]))
    rest = more > 0 and tag("tr", tag("td", f"and {more} more", colspan=len(headings)))
    return group("list", tag("table", head, tag("tbody", list(rows), rest), aria_label=label))


def row(cells: Sequence[Any], **attributes: Any) -> Markup:
    """One row of a table."""
    return tag("tr", [tag("td", cell) for cell in cells], **attributes)


def box_row(mark: Mark, cells: Sequence[Any]) -> Markup:
    """The row of one box. A click on it picks the box."""
    return row(
        cells,
        data_key=mark.key,
        data_row=mark.state,
        data_differs=mark.differs and "",
        aria_current=mark.active and "true",
    )


def chip(mark: Mark) -> Markup:
    """A box's name, in the colour of its state."""
    look = mark.look
    return tag(
        "b",
        f"{mark.name} {look.sign}".strip(),
        class_="nms-chip",
        title=look.words,
        style=f"--own:{look.colour}",
    )


def notes(code: LearnerCode) -> Markup:
    """The notes that say whose code is running, and whether it is right."""
    return join(
        [
            group(
                "note",
                tag("b", SIGNS[note.level]),
                " Your ",
                tag("code", name),
                f" {note.words} ",
                note.was_stopped and button("Try again", "retry"),
                tag("pre", note.detail) if note.detail else None,
                data_level=note.level,
            )
            for name, note in code.notes.items()
        ]
    )
