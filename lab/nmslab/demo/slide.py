"""What a slide declares, and its widgets as a projector needs them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from nmslab.drawing.view import View
from nmslab.widgets.board import Board

# A picture is drawn this small and then stretched, which enlarges its labels and lines alike.
WIDTH, TALLEST = 380, 286


@dataclass(frozen=True)
class Step:
    """One click. What it leaves out stays as it was at the click before."""

    words: str
    traits: Mapping[str, Any] = field(default_factory=dict)
    shows: str | None = None  # the parts of the widget on show, as docs/lecturing.md names them
    widget: partial[Board] | None = None


@dataclass(frozen=True)
class Slide:
    """A question over a live scene, the steps that answer it, and the line to remember."""

    title: str
    question: str
    widget: partial[Board]
    steps: Sequence[Step]
    takeaway: str
    shows: str = ""  # beside the scene while the question is open
    traits: Mapping[str, Any] = field(default_factory=dict)
    choices: Sequence[str] = ()  # for a show of hands

    def clicks(self) -> list[Step]:
        """The question, each step and the takeaway, with nothing left out."""
        clicks = [Step("", self.traits, self.shows, self.widget)]
        for step in [*self.steps, Step(self.takeaway)]:
            last = clicks[-1]
            shows = last.shows if step.shows is None else step.shows
            traits = {**last.traits, **step.traits}
            clicks.append(Step(step.words, traits, shows, step.widget or last.widget))
        return clicks


def projected(kind: type[Board], *args: Any, **options: Any) -> partial[Board]:
    """A recipe for `kind(*args, **options)`, drawn large."""
    return partial(type(kind.__name__, (Enlarged, kind), {}), *args, **options)


class Enlarged(Board):
    """A widget that can be read from the back row, and put back as it was prepared."""

    _prepared: Mapping[str, Any] = {}

    def prepare(self, traits: Mapping[str, Any]) -> None:
        """Undo every edit, and draw one frame with these traits."""
        if not self._prepared:
            self._prepared = {name: getattr(self, name) for name in self._settings}
            self._bounds.clear()  # frame the boxes closely
        self._live = False
        self._on_reset()
        self._on_select(None)
        for name, value in {**self._prepared, **traits}.items():
            setattr(self, name, value)
        self._live = True
        self._refresh()

    def _view(self, image: int, *args: Any, **options: Any) -> View:
        return super()._view(image, WIDTH, TALLEST)
