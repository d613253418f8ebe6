"""`nmslab.compare`: is detector B better than detector A?"""

import warnings
from dataclasses import asdict
from functools import cached_property
from math import inf
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from nmslab.evaluation import ERROR_TYPES, Convention, evaluate
from nmslab.evaluation.choosing import pages
from nmslab.evaluation.choosing.changes import Changes
from nmslab.evaluation.choosing.paired import Difference
from nmslab.evaluation.explain.errors import box_errors
from nmslab.evaluation.explain.groups import FEWEST
from nmslab.evaluation.report import picture
from nmslab.evaluation.report.sections import CLASSES_IN_VIEW, class_table, part, rows_table
from nmslab.text.html import Markup, tag
from nmslab.text.numbers import count, decimal
from nmslab.text.tables import Rows, aligned

if TYPE_CHECKING:
    from nmslab.formats import Source


class Comparison(Changes):
    """The changes in words, as tables and as a page."""

    @property
    def verdict(self) -> str:
        """What the interval shows, and no more."""
        found = self.difference
        if np.isnan(found.low):
            return f"There are too few independent images to say which is better: {self.too_few}."
        if found.sign:
            better, worse = "BA" if found.sign > 0 else "AB"
            least, most = sorted(map(abs, (found.low, found.high)))
            return (
                f"{better} is better than {worse} on images like these, "
                f"probably by {decimal(least)} to {decimal(most)} of mAP."
            )
        if not found.change and not found.samples.any():
            return "A and B have the same mAP on these images, and on every resample of them."
        return (
            f"These images do not show which is better. B may be up to {decimal(abs(found.high))} "
            f"of mAP better than A, or up to {decimal(abs(found.low))} worse."
        )

    @cached_property
    def notes(self) -> list[str]:
        """The notes on what was counted. One that holds for only A or only B says so."""
        a, b = (side.counted().notes for side in (self.a, self.b))
        return [
            *(note for note in a if note in b),
            *(f"For A: {note}" for note in a if note not in b),
            *(f"For B: {note}" for note in b if note not in a),
        ]

    @property
    def basis(self) -> str:
        """What was judged, and by which rules."""
        classes = count(len(self.per_class), "class", "classes")
        return f"{count(self.images, 'image')} and {classes}, {pages.under(self.a.convention)}"

    @property
    def summary(self) -> dict[str, Any]:
        """Everything, as plain dicts and lists."""
        a, b = self.errors
        return {
            "verdict": self.verdict,
            "better": {1: "B", -1: "A", 0: None}[self.difference.sign],
            "mAP": self.difference.summary,
            "per_class": {name: one.summary for name, one in self.per_class.items()},
            "errors": {
                kind: {
                    "count": {"a": a.counts[kind], "b": b.counts[kind]},
                    "cost": {"a": a.costs[kind], "b": b.costs[kind]},
                }
                for kind in ERROR_TYPES
            },
            "score_thresholds": dict(zip("ab", self.score_thresholds, strict=True)),
            "differing_images": [asdict(pair) for pair in self.differing_images()],
            "notes": self.notes,
            "images": self.images,
            "resamples": self.resamples,
            "seed": self.seed,
            "convention": self.a.convention.name,
        }

    def class_rows(self) -> Rows:
        """A row for each class."""
        rows = [
            [name, decimal(one.a), decimal(one.b), decimal(one.change, "+"), one.span]
            for name, one in self.per_class.items()
        ]
        return [["class", "AP of A", "AP of B", "change", "95% interval"], *rows]

    def error_rows(self) -> Rows:
        """A row for each type of error. A cost that falls is good for B."""
        a, b = self.errors
        rows = [
            [kind, str(a.counts[kind]), str(b.counts[kind])]
            + [decimal(a.costs[kind]), decimal(b.costs[kind])]
            + [decimal(b.costs[kind] - a.costs[kind], "+")]
            for kind in ERROR_TYPES
        ]
        first = f"error at IoU {a.iou:g}"
        return [[first, "count in A", "in B", "AP cost in A", "in B", "change"], *rows]

    def write_report(self, path: str | PathLike[str], title: str = "B against A") -> None:
        """Write the verdict, the classes, the error types and the images as one web page."""
        found = self.difference
        facts = (
            f"mAP is {decimal(found.a)} for A and {decimal(found.b)} for B. "
            f"95% interval of the change: {found.span}, from {self.resamples} paired resamples."
        )
        errors = part(
            "Which errors changed?",
            "A type's cost is how much mAP would rise if you fixed only that type, so a cost that "
            "falls is good for B. These changes have no interval, and do not add up.",
            rows_table(self.error_rows()),
        )
        change = decimal(found.change, "+")
        top = pages.opening(self.basis, change, self.verdict, facts, self.notes)
        parts = {"Classes": _classes(self), "Errors": errors, "Images": _images(self)}
        pages.write(path, title, top, parts)

    def __repr__(self) -> str:
        found = self.difference
        images = [
            [pair.name, *(f"{one.cost if one else 0:g}" for one in (pair.a, pair.b))]
            for pair in self.differing_images()
        ]
        tables = [self.class_rows(), self.error_rows()]
        if images:
            tables.append([["image", "errors of A", "of B"], *images])
        ending = [
            f"{self.basis}:",
            f"  mAP of A {decimal(found.a)}, of B {decimal(found.b)}, change {found}",
            *self.notes,
            self.verdict,
        ]
        return "\n\n".join([*map(aligned, tables), "\n".join(ending)])


def compare(
    truth: "Source",
    a: "Source",
    b: "Source",
    convention: str | Convention = "coco",
    *,
    resamples: int = 200,
    seed: int = 0,
    **options: Any,
) -> Comparison:
    """Judge two detectors on the same images. The other options are those of `evaluate`."""
    sides = []
    for name, found in ("A", a), ("B", b):
        try:
            with warnings.catch_warnings(record=True, action="always") as doubts:
                sides.append(evaluate(truth, found, convention, **options))
        except ValueError as error:
            raise ValueError(f"While evaluating {name}: {error}") from error
        for doubt in doubts:
            warnings.warn(f"While evaluating {name}: {doubt.message}", doubt.category, stacklevel=2)
    return Comparison(sides[0], sides[1], resamples, seed)


def _classes(result: Comparison) -> Markup:
    changes = list(result.per_class.values())
    reach = np.nanmax(np.abs([[one.change, one.low, one.high, 1e-9] for one in changes]))
    ranked = sorted(
        range(len(changes)), key=lambda at: (not changes[at].sign, -abs(changes[at].change))
    )
    order = sorted(ranked[:CLASSES_IN_VIEW]) + sorted(ranked[CLASSES_IN_VIEW:])
    bars = [_whisker(one, reach) for one in changes]
    return part(
        "Which classes changed?",
        "An interval is blue if it leaves out 0. About one class in twenty does that by chance "
        f"alone. A class needs objects in {FEWEST} independent images to get an interval.",
        class_table(result.class_rows(), order, bars, "← A better · B better →"),
    )


def _whisker(one: Difference, reach: float) -> Markup:
    """The change as a dot on its interval, beside a line at 0."""
    low, middle, high = (80 + 74 * value / reach for value in (one.low, one.change, one.high))
    colour = "var(--blue)" if one.sign else "var(--faint)"
    line = tag("path", d=f"M{low:.1f} 8H{high:.1f}", style=f"stroke:{colour};stroke-width:2")
    return tag(
        "svg",
        tag("path", d="M80 -8V24", style="stroke:var(--faint)", opacity=0.4),
        None if np.isnan(low) else line,
        tag("circle", cx=middle, cy=8, r=4, style=f"fill:{colour}"),
        width=160,
        height=16,
        aria_hidden="true",
        style="display:block",
    )


def _images(result: Comparison) -> Markup:
    question, pairs = "On which images do they differ most?", result.differing_images()
    if not pairs:
        return part(question, "At their best thresholds, each image has equally many errors.")
    thresholds, shown = result.score_thresholds, []
    results = result.a.uncapped, result.b.uncapped
    box_types = [box_errors(side) for side in results]
    for pair in pairs:
        halves = []
        sides = zip("AB", results, box_types, (pair.a, pair.b), thresholds, strict=True)
        for letter, side, types, errors, least in sides:
            heading = tag("h3", f"{letter}: {count(int(errors.cost) if errors else 0, 'error')}")
            empty = tag("p", f"{pair.name} has no object, and no detection of {letter}.")
            drawn = picture.figure(side, types, errors, least) if errors else empty
            halves.append(tag("div", heading, drawn))
        shown.append(tag("div", halves, class_="pair"))
    a, b = ("nothing" if least == inf else f"scores from {least:.4g}" for least in thresholds)
    return part(
        question,
        f"Each detector has the score threshold at which it makes the fewest errors: A keeps {a}, "
        f"and B keeps {b}. A dashed box is a false positive. A dotted, shaded box is a false "
        "negative.",
        picture.legend(),
        shown,
    )
