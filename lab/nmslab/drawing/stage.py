"""Boxes with their states and labels, over graph paper or a photo."""

from base64 import b64encode
from collections.abc import Sequence
from itertools import compress, islice

from nmslab.drawing.hairlines import best_of, hairlines
from nmslab.drawing.labels import LabelRoom, holds_middle, meet
from nmslab.drawing.marks import LOOKS, ON_PHOTO, Mark, Placed, boxes_of
from nmslab.drawing.markup import PAPER, picture, text
from nmslab.drawing.view import Rectangle, View, graph_paper
from nmslab.text.html import Markup, as_part, tag

__all__ = ["LOOKS", "MOST_LABELS", "ON_PHOTO", "Mark", "photo", "photo_address", "stage"]

MOST_LABELS = 26  # a scene with more detections than this is busy, and labels only its best
BUSY_LABELS = 6
MOST_IN_FULL = 8  # with more detections, a discarded one is labelled by its name alone


def photo_address(jpeg: bytes) -> str:
    """A photo as a data URL."""
    return "data:image/jpeg;base64," + b64encode(jpeg).decode("ascii")


def photo(view: View, address: str, size: tuple[float, float] | None) -> list[Markup]:
    """A photo as a backdrop, dimmed a little so that boxes stand out."""
    frame = view.frame((0, 0, *size) if size else view.bounds)
    return [
        tag("image", href=address, preserveAspectRatio="none", **frame),
        tag("rect", fill="#000", opacity=0.25, **frame),
    ]


def stage(
    marks: Sequence[Mark],
    view: View,
    summary: str,
    backdrop: list[Markup] | None = None,
    *,
    footer: Sequence[str] = (),
    handles: bool = False,
    on_photo: bool = False,
) -> Markup:
    """The marks as a picture. Give detections best first: the first get the best label places."""
    detections = (mark for mark in marks if not mark.is_truth)
    busy = len(list(islice(detections, MOST_LABELS + 1))) > MOST_LABELS
    window = view.place(view.shown)
    frames = view.places(boxes_of(marks))
    in_view = meet(frames.T, window) | (not view.is_zoomed)
    corners = zip(*frames[in_view].T.tolist(), strict=True)
    placed = list(map(Placed, compress(marks, in_view.tolist()), corners))
    found = [one for one in placed if not one.mark.is_truth]
    truth = [one for one in placed if one.mark.is_truth]
    faint = [one for one in found if (one.mark.active or not busy) and one.mark.is_faint]
    strong = [one for one in found if not one.mark.is_faint]
    if len(strong) > MOST_LABELS:
        strong = best_of(strong, window)
    outlined = strong + truth + faint
    outlines = [
        [_outline(one.mark, view, on_photo) for one in layer]
        for layer in (faint, truth, strong[::-1])
    ]
    layers = [
        busy and hairlines(found, outlined, view, on_photo),
        on_photo and _dark_underlay(truth + strong),
        [as_part(layer) if busy else tag("g", layer) for layer in outlines],
        [
            _handles(one, on_photo)
            for one in outlined
            if handles and (one.mark.active or len(marks) <= 2)
        ],
    ]
    active = [one for one in outlined if one.mark.active]
    if view.is_zoomed:
        strong = [one for one in strong if holds_middle(window, one.frame)]
        truth = [one for one in truth if holds_middle(window, one.frame)]
    if busy or on_photo:
        named_truth = truth if len(truth) <= BUSY_LABELS else []
        named = active + strong[:BUSY_LABELS] + named_truth
    else:
        named_truth = truth if len(truth) <= MOST_LABELS else []
        named = strong + named_truth + faint + active
    room = LabelRoom([one.frame for one in outlined], view)
    crowded = busy or len(found) > MOST_IN_FULL
    return picture(
        view.width,
        view.height + 17 * len(footer),
        summary,
        backdrop is None and graph_paper(view),
        view.clipped(backdrop, layers),
        [_label(one, room, crowded, on_photo) for one in {id(one): one for one in named}.values()],
        [text(line, view.width / 2, view.height + 9 + 17 * row) for row, line in enumerate(footer)],
    )


def _dark_underlay(placed: Sequence[Placed]) -> Markup:
    """A dark line under the outlines, so that they can be seen on any photo."""
    path = "".join("M{0:.1f} {1:.1f}H{2:.1f}V{3:.1f}H{0:.1f}Z".format(*one.frame) for one in placed)
    return tag("path", d=path, fill="none", stroke="#000", stroke_opacity=0.6, stroke_width=3.4)


def _outline(mark: Mark, view: View, on_photo: bool) -> Markup:
    look, frame = LOOKS[mark.state], view.frame(mark.box)
    width = 1.4 if look.faint or mark.is_truth else 2.2
    wash = 0.2 if mark.is_truth else 0 if look.faint else 0.05
    if on_photo:  # only the false negatives are shaded
        width, wash = {"missed": (2.4, 0.25), "truth": (1.3, 0)}.get(mark.state, (min(width, 2), 0))
    if mark.active:
        width += 1
    return tag(
        "rect",
        tag("title", f"{mark.label} {mark.story}".strip()),
        **frame,
        fill=ON_PHOTO[look.colour] if on_photo else look.colour,
        fill_opacity=wash,
        stroke=ON_PHOTO[look.colour] if on_photo else look.colour,
        stroke_width=5 if max(frame["width"], frame["height"]) < 1 else width,
        stroke_opacity=0.55 if on_photo and look.faint and not mark.active else 1,
        stroke_dasharray=look.dash,
        data_key=mark.key,
        data_state=mark.state,
        data_active=mark.active and "",
        data_at=mark.corners,
        **{"data_truth" if mark.is_truth else "data_box": mark.index},
    )


def _dot_radius(frame: Rectangle, largest: float, on_photo: bool) -> float:
    """The radius of a corner's dot. On a photo it shrinks with its box, so as not to hide it."""
    side = min(frame[2] - frame[0], frame[3] - frame[1])
    return min(max(side / 12, 1), largest) if on_photo else largest


def _handles(placed: Placed, on_photo: bool) -> Markup:
    left, top, right, bottom = placed.frame
    radius, colour = _dot_radius(placed.frame, 3.5, on_photo), LOOKS[placed.mark.state].colour
    dots = [tag("circle", cx=x, cy=y, r=radius) for x in (left, right) for y in (top, bottom)]
    return tag("g", dots, stroke=colour, stroke_width=1.5, style=f"fill:{PAPER}")


def _label(placed: Placed, room: LabelRoom, crowded: bool, on_photo: bool) -> Markup | None:
    """A label, pinned to a corner of its box: in full, or in brief, or none for lack of room."""
    mark, look = placed.mark, LOOKS[placed.mark.state]
    brief = " ".join(filter(None, (mark.name, mark.sign, "≠" if mark.differs else "")))
    tries = [(room.at_corner, mark.label), (room.at_corner, brief)]
    if mark.active:
        tries = [tries[0], (room.nearby, mark.label), tries[1], (room.nearby, brief)]
    elif crowded and look.faint:
        tries = tries[1:]
    elif not crowded and not on_photo:
        tries.append((room.nearby, brief))
    label = next(filter(None, (find(words, placed.frame) for find, words in tries if words)), None)
    if label is None:
        return None
    (left, top, right, bottom), (x, y) = label.spot, label.corner
    hollow = look.faint or mark.is_truth or mark.state == "decayed"
    plate = tag(
        "rect",
        x=left,
        y=top,
        width=right - left,
        height=bottom - top,
        rx=3,
        stroke=look.colour,
        style=f"fill:{PAPER if hollow else look.colour}",
    )
    words = text(
        label.words,
        (left + right) / 2,
        top + 12,
        font_size=11,
        font_weight=600,
        fill="currentColor" if hollow else "#fff",
        opacity=look.faint and 0.7,
    )
    end = min(max(x, left), right), min(max(y, top), bottom)
    line = end != (x, y) and tag(
        "line", x1=x, y1=y, x2=end[0], y2=end[1], stroke="#fff" if on_photo else look.colour
    )
    radius = _dot_radius(placed.frame, 3, on_photo)
    pin = tag("circle", cx=x, cy=y, r=radius, fill=look.colour, style=f"stroke:{PAPER}")
    return tag("g", plate, words, line, pin, data_key=mark.key, data_label="")
