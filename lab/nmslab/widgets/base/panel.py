"""What every widget shares: the exchange with the browser, the frame, and the notes under it.

The browser sends a batch of actions, and waits for the frame that answers it. Meanwhile it merges
the pointer's moves, so that they do not pile up behind a slow function.

A picture with many boxes keeps them in groups called parts. In the answer to a batch, a shape that
was in the same part of the previous frame is sent as its index there. A view that has missed that
frame asks for all the shapes.
"""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from IPython.display import display

from nmslab.text.html import Markup, cut_parts, join
from nmslab.widgets.base.controls import button, group, notes
from nmslab.widgets.base.learner_code import LearnerCode

HERE = Path(__file__).parent
SCRIPT = "".join(
    (HERE / f"{name}.js").read_text(encoding="utf-8") for name in ("panel", "stage", "zoom", "room")
)
# The text that shows when the panel is missing. It is a separate output, because a saved widget
# shows only an error. Do not put a `*` inside `:has`: the browser would check these rules for every
# new box.
STAND_IN = """<style>
.jp-OutputArea-child:not(:has(.nms-panel)) + * .nms-stand-in { display: block !important; }
.jp-OutputArea-child:has(+ .jp-OutputArea-child .nms-stand-in)
  .jp-OutputArea-output:is(.jp-RenderedText, :not(:has(div))),
.jp-OutputArea-child:has(.nms-panel) + :has(.nms-stand-in) { display: none; }
</style><p class="nms-stand-in" style="display: none">Run this cell to see its widget.</p>"""
NARROWEST = 240  # pixels: no picture is drawn for less room than this
INTERRUPTED = "You interrupted Python, so this picture may be out of date. "


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Turn off the garbage collector, which would run again and again in a frame of many boxes."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Checked(traitlets.TraitType):
    """A trait whose values pass through `read(value, name)`, which refuses the bad ones."""

    def __init__(self, default: Any, read: Callable[[Any, str], Any]) -> None:
        super().__init__(default, allow_none=default is None)
        self.read = read

    def validate(self, widget: Any, value: Any) -> Any:
        return self.read(value, str(self.name))


class Panel(anywidget.AnyWidget):
    """A subclass builds its frame in `_draw`. Its public traits are the settings that controls
    may change, and its `_on_` methods are the actions that the browser may ask for."""

    _esm = SCRIPT + "export default { render };"
    _css = (HERE / "panel.css").read_text(encoding="utf-8")
    _frame = traitlets.Dict().tag(sync=True)
    _room = float("inf")  # the widest that a picture can be on the page, in pixels

    def __init__(self, code: LearnerCode | None = None, **settings: Any) -> None:
        self._code, self._redraws, self._enlarged = code or LearnerCode(), False, False
        self._acknowledged = self._error = ""
        self._body = Markup()
        self._sent_parts: list[list[str]] = []  # the parts of the latest frame
        super().__init__(**settings)
        added = sorted({*self.trait_names()} - {*anywidget.AnyWidget.class_trait_names()})
        # The settings at the start, to which `prepare` goes back.
        self._settings = {name: getattr(self, name) for name in added if name[0] != "_"}
        for name in self._settings:
            self.observe(lambda change: self._refresh(), name)
        self.on_msg(self._receive)

    def enlarge(self) -> None:
        """From now on, draw pictures that are large enough for a projector."""
        self._enlarged = True

    def prepare(self, traits: Mapping[str, Any]) -> None:
        """Undo every change, and draw one frame with these traits."""
        self._redraws = False
        self._on_reset()
        for name, value in {**self._settings, **traits}.items():
            setattr(self, name, value)
        self._redraws = True
        self._refresh()

    def __repr__(self) -> str:
        return f"{type(self).__name__} widget: run this cell to see it."

    def _repr_mimebundle_(self, **options: Any) -> Any:
        self._redraws = True
        self._refresh()
        return super()._repr_mimebundle_(**options)

    def _ipython_display_(self) -> None:
        data, metadata = self._repr_mimebundle_()
        display(data, metadata=metadata, raw=True)
        display({"text/html": STAND_IN, "text/plain": ""}, raw=True)

    def _draw(self) -> Markup:
        raise NotImplementedError

    def _draw_after_error(self) -> Markup:
        """What stays on show if `_draw` fails."""
        return Markup()

    def _refresh(self) -> None:
        if not self._redraws:
            return
        self._code.start_frame()
        try:
            # A learner's function may make a lot of garbage, so the collector stays on for it.
            with nullcontext() if self._code.functions else _collector_paused():
                self._body = self._draw()
        except Exception as error:  # an error in a callback would not be shown
            self._body, self._error = self._draw_after_error(), f"{type(error).__name__}: {error}"
        self._send_frame(self._error)

    def _notes(self) -> Markup:
        """The lines under the widget."""
        return join(notes(self._code))

    def _send_frame(self, problem: str, **flags: bool) -> None:
        alert = problem and group("note", problem, data_level="error", role="alert")
        html, parts = cut_parts(join(self._body, group("notes", self._notes(), alert)))
        self._error, number = "", self._frame.get("number", 0) + 1
        if self._acknowledged == self._frame.get("ack", ""):  # no view has asked for this frame
            self._sent_parts = []
        changes = list(map(_abridged, parts, chain(self._sent_parts, repeat([]))))
        self._sent_parts = parts
        frame = {"html": html, "parts": changes, "number": number, "ack": self._acknowledged}
        self._frame = frame | flags

    def _receive(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        """Perform a batch of actions. Always send a frame, because the browser waits for it."""
        try:
            self._redraws, self._acknowledged = False, message["id"]  # one frame for the batch
            self._perform(message["actions"], iter(buffers or ()))
            self._redraws = True
            self._refresh()
        except KeyboardInterrupt:
            self._redraws = True
            self._send_frame(join(INTERRUPTED, button("Try again", "retry")), interrupted=True)

    def _perform(self, actions: list[dict[str, Any]], buffers: Iterator[memoryview]) -> None:
        for action in actions:
            if "data" in action:  # bytes come in the message's buffers
                action["data"] = next(buffers)
            # In the browser edition, JavaScript's null arrives as a JsNull, and not as None.
            action |= {name: None for name in action if type(action[name]).__name__ == "JsNull"}
            try:
                getattr(self, f"_on_{action.pop('do')}")(**action)
            except Exception as error:  # the browser still needs a frame
                self._error = str(error)

    def _on_select(self, value: str | None) -> None:
        """Pick the box with this key. A panel without boxes has none to pick."""

    def _on_set(self, name: str, value: Any) -> None:
        if name in self._settings:
            setattr(self, name, value)

    def _on_room(self, value: float) -> None:
        self._room = max(value, NARROWEST)

    def _on_resend(self) -> None:
        self._sent_parts = []

    def _on_retry(self, value: None = None) -> None:
        self._code.forget()

    def _on_reset(self, value: None = None) -> None:
        """Undo every edit. A panel without a scene has none."""


def _abridged(shapes: list[str], before: list[str]) -> list[str | int]:
    """The shapes, with each one that is in `before` replaced by its index there."""
    places = {shape: at for at, shape in enumerate(before)}
    return [places.get(shape, shape) for shape in shapes]
