"""Where labels go: at the corner of their box where they hide least and are least ambiguous."""

from collections.abc import Iterator, Sequence

from nmslab.drawing.view import Rectangle, View

LABEL_HEIGHT = 16
COLLISION = 1000.0  # the cost of covering another label


def label_places(
    labels: Sequence[Sequence[str]], frames: Sequence[Rectangle], view: View
) -> Iterator[tuple[str, Rectangle, tuple[float, float], bool]]:
    """For each label in turn: the first of its wordings that finds room, its place, the corner
    that it touches, and whether it is clear of the earlier labels."""
    taken: list[Rectangle] = []
    for own, wordings in enumerate(labels):
        for words in wordings:
            width = text_width(words) + 9
            reach = width + LABEL_HEIGHT
            left, top, right, bottom = frames[own]
            around = (left - reach, top - reach, right + reach, bottom + reach)
            others = [frame for at, frame in enumerate(frames) if at != own and meet(frame, around)]
            neighbours = [spot for spot in taken if meet(spot, around)]
            cost, spot, corner = min(
                (_cost(spot, corner, neighbours, others, view) + preference, spot, corner)
                for preference, spot, corner in _spots(frames[own], width)
            )
            if cost < COLLISION:
                taken.append(spot)
                break
        yield words, spot, corner, cost < COLLISION


def text_width(words: str) -> float:
    """About how wide the words are in a label's type."""
    return sum(3.8 if letter in " .·il" else 10 if letter in "→✓✕#MW" else 7.4 for letter in words)


def _spots(frame: Rectangle, width: float) -> list[tuple[float, Rectangle, tuple[float, float]]]:
    """Places for a label: how much worse than the best, where, and the corner that it touches."""
    left, top, right, bottom = frame
    tall = LABEL_HEIGHT
    cramped = 0 if right - left > width and bottom - top > 1.5 * tall else 15
    spots = []
    for x, inward, outward in ((left, left, left - width), (right, right - width, right)):
        for y, inside, outside in ((top, top, top - tall), (bottom, bottom - tall, bottom)):
            bias = (x != left) + 1.5 * (y != top)
            for worse, at, down in (
                (0, inward, outside),
                (3 + cramped, inward, inside),
                (5, outward, inside),
                (9, outward, outside),
            ):
                spots.append((bias + worse, (at, down, at + width, down + tall), (x, y)))
    return spots


def _cost(
    spot: Rectangle,
    corner: tuple[float, float],
    taken: list[Rectangle],
    others: list[Rectangle],
    view: View,
) -> float:
    cost = COLLISION * sum(meet(spot, label) for label in taken)
    if spot[0] < 0 or spot[1] < 0 or spot[2] > view.width or spot[3] > view.height:
        cost += 900
    for left, top, right, bottom in others:
        if meet(spot, (left, top, right, bottom)):
            within = left <= spot[0] and top <= spot[1] and spot[2] <= right and spot[3] <= bottom
            cost += 1 if within else 5
        across = min(abs(corner[0] - left), abs(corner[0] - right))
        cost += 12 * (across < 3 and min(abs(corner[1] - top), abs(corner[1] - bottom)) < 3)
    return cost


def meet(a: Rectangle, b: Rectangle) -> bool:
    """Whether two rectangles overlap."""
    return a[0] < b[2] - 0.5 and b[0] < a[2] - 0.5 and a[1] < b[3] - 0.5 and b[1] < a[3] - 0.5
