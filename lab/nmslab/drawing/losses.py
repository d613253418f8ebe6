"""The losses of many examples as bars, and the loss of one example as a curve."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions.inputs import Floats, as_scores
from nmslab.drawing.markup import BLUE, GREEN, GREY, picture, text
from nmslab.text.html import Markup, tag
from nmslab.text.numbers import number

MOST_NUMBERED = 24  # more bars leave no room for their numbers
HIGHEST_LOSS = 4  # on the curve's axis


def loss_bars(
    losses: ArrayLike, labels: ArrayLike, selected: Sequence[int] = (), width: float = 320
) -> Markup:
    """A bar for each example. Objects have a star. Selected bars are solid, and show their rank."""
    is_object = np.asarray(labels, dtype=bool)
    heights = as_scores(losses, len(is_object), "losses").astype(float)
    places = {range(len(heights))[index]: place for place, index in enumerate(selected, start=1)}
    low, high = heights.min(initial=0), heights.max(initial=0)
    scale, pitch = 105 / (high - low or 1), min(width / max(len(heights), 1), 60)
    ground, numbered = 32 + high * scale, len(heights) <= MOST_NUMBERED
    bars = []
    for index, loss in enumerate(heights.tolist()):
        x, top = width / 2 + (index + 0.5 - len(heights) / 2) * pitch, ground - max(loss, 0) * scale
        chosen = index in places
        colour = GREEN if is_object[index] else BLUE if chosen else GREY
        bar = tag(
            "rect",
            x=x - 0.36 * pitch,
            y=top,
            width=0.72 * pitch,
            height=abs(loss) * scale,
            stroke=colour,
            fill=colour,
            fill_opacity=0.9 if chosen else 0.12,
        )
        numbers = [
            text(number(loss), x, top - 4, font_size=10),
            text(index, x, 152, fill=GREY, font_size=10),
            chosen and text(f"#{places[index]}", x, top - 17, fill=colour, font_weight=700),
        ]
        star = bool(is_object[index]) and text("★", x, 166, fill=GREEN)
        bars.append(tag("g", bar, numbered and numbers, star, data_selected=chosen and index))
    key = "Loss by index. ★ object" + (" · solid: selected" if places else "")
    summary = f"The losses of {len(heights)} examples, {len(places)} of them selected"
    return picture(width, 188, summary, bars, text(key, width / 2, 183, fill=GREY, font_size=11))


def loss_curve(p_t: Floats, losses: Floats) -> Markup:
    """Loss against the probability of the right answer, with cross-entropy dashed behind it."""

    def x(p: float) -> float:
        return 34 + 316 * p

    def y(loss: float) -> float:
        return 170 - 160 * min(max(loss / HIGHEST_LOSS, -0.05), 1.05)

    def line(heights: Floats) -> str:
        return " ".join(f"{x(p):.1f},{y(loss):.1f}" for p, loss in zip(p_t, heights, strict=True))

    return picture(
        360,
        206,
        "One example's loss against the probability given to the right answer",
        tag("path", d=f"M{x(0)} {y(HIGHEST_LOSS)}V{y(0)}H{x(1)}", stroke=GREY, fill="none"),
        [text(p, x(p), y(0) + 14, fill=GREY, font_size=10) for p in (0, 0.25, 0.5, 0.75, 1)],
        [text(n, 27, y(n) + 3, "end", fill=GREY, font_size=10) for n in range(HIGHEST_LOSS + 1)],
        text("hard ← probability of the right answer → easy", x(0.5), 202),
        text("loss, before α", -y(2), 11, transform="rotate(-90)"),
        tag(
            "polyline", points=line(-np.log(p_t)), fill="none", stroke=GREY, stroke_dasharray="5 4"
        ),
        tag("polyline", points=line(losses), fill="none", stroke=BLUE, stroke_width=2.5),
        text("╌╌ cross-entropy", 230, 24, "start", fill=GREY),
        text("━━ focal loss", 230, 42, "start", fill=BLUE),
    )
