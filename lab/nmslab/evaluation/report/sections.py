"""The report's numbers and tables."""

from collections.abc import Callable, Mapping, Sequence
from math import inf
from typing import Any

import numpy as np

from nmslab.definitions.operating import OperatingPoint
from nmslab.evaluation import CONVENTIONS, Evaluation
from nmslab.evaluation.explain.bridge import Bridge, bridges, wording
from nmslab.evaluation.explain.confusion import Confusion
from nmslab.evaluation.explain.counted import cap_in_words
from nmslab.evaluation.explain.curves import class_rows, headline
from nmslab.text.html import Markup, join, tag, with_code
from nmslab.text.numbers import count, decimal
from nmslab.text.tables import Rows

CLASSES_IN_VIEW = 20
MEANINGS = {
    "localisation": "right class, but the box overlaps too little",
    "classification": "on an object, but with the wrong class",
    "duplicate": "on an object that was already found",
    "background": "not on any labelled object",
    "both": "wrong class, and the box overlaps too little",
    "miss": "an object that is not found, even if boxes and classes are corrected",
}
THINGS_TO_TRY = {
    "localisation": "look at whether the labelled boxes are tight and drawn in the same way. "
    "If they are, train at a higher resolution.",
    "classification": "find the most confused pair in the confusion matrix, and check its labels. "
    "If they are right, add examples of both classes.",
    "duplicate": "use a lower NMS threshold. `nmslab tune` finds one, from the boxes before NMS.",
    "background": "look at the most confident of these boxes. Many may be objects that nobody "
    "labelled. If they are not, add such images to the training set.",
    "both": "check that the class list is the one that the detector was trained with. "
    "If it is, train for longer.",
    "miss": "save detections down to a score of 0.001, if you have not. Then look at what the "
    "missed objects share, such as being small or crowded, and add examples of that.",
}
TILES = {  # what each of COCO's numbers means
    "AP50": "at IoU 0.5",
    "mAP50": "at IoU 0.5",
    "AP75": "at IoU 0.75: tight boxes",
    "APs": "small objects: under 32² pixels",
    "APm": "medium objects",
    "APl": "large objects: over 96² pixels",
    "ARs": "recall of small objects",
    "ARm": "recall of medium objects",
    "ARl": "recall of large objects",
}


def part(question: str, words: Any, *content: Any) -> Markup:
    """A part of a page: a question as its heading, a paragraph, and what answers the question."""
    return join(tag("h2", question), tag("p", words), *content)


def overview(result: Evaluation) -> Markup:
    """What was judged, the score, and how sure it is."""
    rules, spread = result.convention, result.interval()
    sizes = [
        count(len(result.numbering.images), "image"),
        count(int(result.objects.sum()), "object"),
        count(len(result.found), "detection"),
        count(len(result.class_names), "class", "classes"),
    ]
    others = {name: decimal(value) for name, value in list(headline(result).items())[1:]}
    under = f"mAP under the {rules.name} convention, at IoU {wording(rules.iou_thresholds)}"
    if rules.cap or rules.image_cap:
        under += f", with {cap_in_words(rules)}"
    notes = [tag("li", note) for note in result.counted().notes]
    words = tag("div", tag("b", under), tag("p", spread.words))
    return join(
        tag("p", " · ".join(sizes)),
        tag("div", tag("strong", decimal(result.mean_ap)), words, class_="score"),
        _tiles(others, meaning=_meaning) if others else None,
        [tag("h3", "What was counted"), tag("ul", notes)] if notes else None,
    )


def _meaning(name: str) -> str:
    """The words under a tile. One that is not in TILES is a recall, such as AR10."""
    cap = name.removeprefix("AR")
    return TILES.get(name) or (f"recall with {cap} per image and class" if cap else "recall")


def errors(result: Evaluation) -> Markup:
    """The six types, the costliest first."""
    found = result.errors()
    headings, *rows = found.rows()
    most = np.nanmax([*found.costs.values(), 1e-9])
    described = [
        [join(tag("b", name), " ", tag("span", MEANINGS[name])), *rest] for name, *rest in rows
    ]
    worst = rows[0][0]
    facts = {worst: f"The costliest type is {worst}."} if found.counts[worst] else {}
    if worst != "localisation" and (loose := found.mean_ap - result.uncapped.mean_ap) > most:
        facts["localisation"] = f"At the higher IoU thresholds, loose boxes cost {decimal(loose)}."
    return part(
        "Which errors cost the most AP?",
        f"At IoU {found.iou:g}, with every detection, mAP is {decimal(found.mean_ap)}. A "
        "type's cost is how much mAP would rise if only that type were fixed. A real repair "
        "can gain less or more. You cannot add these costs together.",
        rows_table([headings, *described], [_bar(found.costs[row[0]] / most) for row in rows]),
        [
            tag(
                "p",
                tag("b", f"{fact} One thing to try: "),
                with_code(THINGS_TO_TRY[kind]),
                class_="next",
            )
            for kind, fact in facts.items()
        ],
    )


def threshold(point: OperatingPoint, miss_cost: float, false_alarm_cost: float) -> Markup:
    """The cheapest operating point."""
    numbers = {
        "score threshold τₛ": "keep nothing" if point.threshold == inf else str(point.threshold),
        "precision": decimal(point.precision),
        "recall": decimal(point.recall),
        "true positives": str(point.hits),
        "false positives": str(point.false_alarms),
        "false negatives": str(point.misses),
        "total cost": f"{point.cost:.10g}",
    }
    return part(
        "Which score threshold is cheapest?",
        [
            f"Here a false negative costs {miss_cost:g}, and a false positive costs "
            f"{false_alarm_cost:g}. Set your own costs with ",
            tag("code", "--miss-cost"),
            " and ",
            tag("code", "--false-alarm-cost"),
            ". The threshold was chosen on these images, so test it on others.",
        ],
        _tiles(numbers, "operating"),
    )


def classes(result: Evaluation) -> Markup:
    """Every class. Only the most common are shown at first."""
    order = np.argsort(-result.objects, kind="stable").tolist()
    return part(
        "How good is each class?",
        "The most common come first. A class without objects does not count in mAP.",
        class_table(class_rows(result), order, [*map(_bar, result.class_aps)], "AP"),
    )


def class_table(rows: Rows, order: list[int], bars: list[Markup], bar_heading: str) -> Markup:
    """The classes in this order. Those that do not fit in view are folded away."""

    def table(places: list[int]) -> Markup:
        body = [rows[at + 1] for at in places]
        return rows_table([rows[0], *body], [bars[at] for at in places], bar_heading)

    first, rest = order[:CLASSES_IN_VIEW], order[CLASSES_IN_VIEW:]
    more = count(len(rest), "more class", "more classes")
    return join(table(first), tag("details", tag("summary", more), table(rest)) if rest else None)


def confusion(found: Confusion) -> Markup:
    """The matrix, or with many classes its most confused part, and the largest confusions."""
    names, matrix = found.grid(CLASSES_IN_VIEW)
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    columns = [*names, "not found"]
    lines = [tag("tr", tag("th"), [tag("th", tag("div", name, title=name)) for name in columns])]
    for row, real in enumerate([*names, "no object"]):
        cells = []
        for column, amount in enumerate(matrix[row].tolist()):
            colour = "47 116 232" if row == column else "224 64 63"
            if row == column == CLASSES_IN_VIEW:  # all others, whether right or wrong
                colour = "125 134 148"
            shade = f"background:rgb({colour}/{0.1 + 0.5 * shares[row, column]:.2f})"
            meaning = f"{real} → {columns[column]}"
            cells.append(tag("td", amount, style=shade, title=meaning) if amount else tag("td"))
        lines.append(tag("tr", tag("th", tag("div", real, title=real)), cells))
    many, mistakes = len(found.names) > CLASSES_IN_VIEW, found.mistakes()
    return part(
        "Which classes are confused?",
        [
            "A row is the real class, and a column is the detected class. The boxes match at IoU "
            f"{found.iou:g}, and scores from {found.score_threshold:g} are kept. A darker cell is "
            "a larger share of its row.",
            f" These are the {CLASSES_IN_VIEW} classes that are confused most. The grey cell holds "
            "the matches among all other classes, whether right or wrong."
            if many
            else None,
        ],
        tag("div", tag("table", lines, class_="matrix"), class_="table"),
        [tag("h3", "The most common confusions"), tag("div", rows_table(mistakes), class_="pair")]
        if many and len(mistakes) > 1
        else None,
    )


def conventions(result: Evaluation) -> Markup:
    """The way to each other convention. One that counts whole pixels needs boxes in pixels."""
    targets = [
        rules
        for rules in CONVENTIONS.values()
        if rules != result.convention
        and not (result.truth.normalised and rules.pixels == "inclusive")
    ]
    return part(
        "Why does my framework say otherwise?",
        "The boxes stay the same, and one rule changes in each row. Rules that change nothing "
        "here are left out. "
        "The effect of a rule depends on which rules were changed before it.",
        tag("div", [_bridge(one) for one in bridges(result, targets)], class_="pair"),
    )


def _bridge(bridge: Bridge) -> Markup:
    headings, first, *steps, last = bridge.rows()
    shown = [
        [cell.replace(" -> ", " → ") for cell in row]
        for step, row in zip(bridge.steps, steps, strict=True)
        if round(step.change, 4)
    ]
    start, end = ([tag("b", cell) for cell in row] for row in (first, last))
    return rows_table([headings, start, *shown, end])


def _tiles(
    numbers: Mapping[str, str], kind: str = "", meaning: Callable[[str], str] = lambda name: ""
) -> Markup:
    tiles = [
        tag("div", tag("dt", name), tag("dd", value), tag("dd", meaning(name), class_="meaning"))
        for name, value in numbers.items()
    ]
    return tag("dl", tiles, class_=kind or None)


def _bar(share: float) -> Markup:
    return tag("i", style=f"width:{np.nan_to_num(share):.1%}")


def rows_table(rows: Rows, bars: Sequence[Markup] = (), bar_heading: str = "") -> Markup:
    headings, *body = rows
    if bars:
        headings = [*headings, bar_heading]
        body = [[*row, bar] for row, bar in zip(body, bars, strict=True)]
    lines = [tag("tr", [tag("td", cell) for cell in row]) for row in body]
    top = tag("tr", [tag("th", cell) for cell in headings])
    return tag("div", tag("table", top, lines, class_="bars" if bars else None), class_="table")
