"""What a check concludes, as plain text and as a card in a notebook or a web page."""

from dataclasses import dataclass, field
from typing import Any, Literal

from nmslab.contracts.lacks import Lack
from nmslab.text.html import Markup, join, paragraphs, tag, with_code

State = Literal["right", "wrong", "open", "not run"]
OPENINGS = {
    "right": "✓ Right",
    "wrong": "✗ Not yet. The problem in your answer",
    "open": "○ Not attempted",
    "not run": "○ Could not be run here",
}
COLOURS = {"right": "#2e9e5b", "wrong": "#d9730d", "open": "#8a8f98", "not run": "#8a8f98"}
EXPECTED, YOURS = "Expected", "Yours"  # the captions of a pair of pictures
HINT_COLOUR = "#3b82c4"
FIGURE_STYLE = "margin:.4em 1.5em .4em 0;max-width:100%"
LISTING_STYLE = "margin:0;padding:.4em .7em;white-space:pre-wrap;background:#8881"


@dataclass(frozen=True)
class Verdict:
    """A check's conclusion. All text is plain, with `code` between backticks."""

    state: State
    headline: str  # a clause that follows its opening, without its full stop
    lines: tuple[str, ...] = ()
    share: float = 0.0  # the share of the exercise's points that is earned
    mistakes: dict[str, str] = field(default_factory=dict)  # the known ones: titles by id
    pictures: tuple[tuple[str, str], ...] = ()  # caption, SVG
    listings: tuple[tuple[str, str], ...] = ()  # caption, text to show verbatim
    # The titles, by id, of what is wrong if no known mistake fits: an error, a rule or an entry.
    symptoms: dict[str, str] = field(default_factory=dict)
    lack: Lack | None = None  # the function may be right, and fail only because this is missing

    @property
    def title(self) -> str:
        return f"{OPENINGS[self.state]}: {self.headline}."

    @property
    def titles(self) -> tuple[str, ...]:
        """The titles of the known mistakes. The pictures show the first."""
        return tuple(self.mistakes.values())

    def earned(self, points: float) -> float:
        """The points earned, out of `points`."""
        return round(points * self.share, 2)

    def __str__(self) -> str:
        listings = ("\n    ".join([caption, *text.splitlines()]) for caption, text in self.listings)
        return "\n".join([self.title, *self.lines, *listings])

    def _repr_html_(self) -> Markup:
        pictures = [
            tag("figure", tag("figcaption", tag("b", caption)), Markup(svg), style=FIGURE_STYLE)
            for caption, svg in self.pictures
        ]
        return card(
            COLOURS[self.state],
            tag("b", with_code(self.title)),
            paragraphs(*self.lines),
            tag("div", pictures, style="display:flex;flex-wrap:wrap"),
            [
                join(paragraphs(caption), tag("pre", text, style=LISTING_STYLE))
                for caption, text in self.listings
            ],
        )


def right(headline: str, *lines: str, pictures: tuple[tuple[str, str], ...] = ()) -> Verdict:
    """A verdict with full points."""
    return Verdict("right", headline, lines, share=1.0, pictures=pictures)


def wrong(
    headline: str, *lines: str, pictures: tuple[tuple[str, str], ...] = (), mistake: str = ""
) -> Verdict:
    """A verdict with no points. The class report counts a known mistake under its id."""
    mistakes = {mistake: headline} if mistake else {}
    return Verdict("wrong", headline, lines, mistakes=mistakes, pictures=pictures)


def card(colour: str, *children: Any) -> Markup:
    """A tinted panel that suits light and dark pages."""
    style = f"border-left:4px solid {colour};background:{colour}14;padding:.5em .9em;max-width:52em"
    return tag("div", *children, class_="mathjax_ignore tex2jax_ignore", style=style)
