"""What every widget shares: scenes that can be edited, and the exchange with the browser.

The browser sends a batch of actions and waits for the frame that acknowledges it. Meanwhile it
merges what the pointer does, so no backlog builds up behind a slow function.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets

from nmslab.drawing.markup import Markup, join, tag
from nmslab.drawing.stage import Mark, photo, photo_address, stage
from nmslab.drawing.view import Rectangle, View, fit
from nmslab.inputs import as_cutoff, as_threshold
from nmslab.scenes import Scene
from nmslab.widgets import editing
from nmslab.widgets.answers import literal, write_into_cell
from nmslab.widgets.controls import box_fields, button, group, notes
from nmslab.widgets.learner import Learner

HERE = Path(__file__).parent
ROOM = 0.25  # around the boxes of a scene without a size, to drag them into
KEYS = "Keys: N or P picks a box, arrows move it, Shift+arrows resize it."


class Board(anywidget.AnyWidget):
    """Scenes to drag. A subclass says in `_draw` what to show of them."""

    _esm = (HERE / "board.js").read_text(encoding="utf-8")
    _css = (HERE / "board.css").read_text(encoding="utf-8")
    _frame = traitlets.Dict().tag(sync=True)
    _photos = traitlets.Dict().tag(sync=True)

    nms_threshold = traitlets.Any(0.5)
    score_threshold = traitlets.Any(None)
    match_threshold = traitlets.Any(0.5)
    image = traitlets.Int(0)  # which of the scenes is `scene`

    _settings: tuple[str, ...] = ("nms_threshold", "score_threshold", "match_threshold", "image")
    _kinds: tuple[str, ...] = ()  # what a learner may add and delete: "box", "truth"

    def __init__(self, scenes: Sequence[Scene], learner: Learner, **settings: Any) -> None:
        self._original = self._scenes = tuple(scenes)
        self._history: list[tuple[Scene, ...]] = []
        self._bounds: dict[int, Rectangle] = {}
        self._learner = learner
        self._selected: tuple[int, str, int] | None = None  # image, kind, index
        self._gesture = self._acknowledged = self._problem = ""
        self._live = self._edited = False
        super().__init__(**settings)
        self.observe(lambda change: self._refresh(), names=list(self._settings))
        self.on_msg(self._receive)

    @property
    def scene(self) -> Scene:
        """The scene as edited."""
        return self._scenes[self.image]

    @property
    def scenes(self) -> list[Scene]:
        """Every scene, as edited."""
        return list(self._scenes)

    @traitlets.validate("nms_threshold", "match_threshold")
    def _check_overlap(self, proposal: Any) -> float:
        return as_threshold(proposal.value, proposal.trait.name)

    @traitlets.validate("score_threshold")
    def _check_score(self, proposal: Any) -> float | None:
        return None if proposal.value is None else as_cutoff(proposal.value, "score_threshold")

    @traitlets.validate("image")
    def _check_image(self, proposal: Any) -> int:
        return range(len(self._scenes))[proposal.value]

    def __repr__(self) -> str:
        return f"{type(self).__name__} widget: run this cell to see it."

    def _repr_mimebundle_(self, **options: Any) -> Any:
        self._live = True
        self._refresh()
        return super()._repr_mimebundle_(**options)

    def _draw(self) -> Markup:
        raise NotImplementedError

    def _refresh(self) -> None:
        if not self._live:
            return
        self._learner.notes.clear()
        try:
            body = self._draw()
        except Exception as error:  # raised from a callback, it would show nowhere
            body, self._problem = self._toolbar([]), f"{type(error).__name__}: {error}"
        problem = self._problem and group("note", self._problem, data_level="fault", role="alert")
        self._frame = {
            "html": str(join(body, group("notes", notes(self._learner), problem))),
            "ack": self._acknowledged,
        }
        self._problem = ""

    def _receive(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        self._live = False  # one frame for the whole batch
        for action in message["actions"]:
            try:
                getattr(self, f"_on_{action.pop('do')}")(**action)
            except (ValueError, TypeError, IndexError, traitlets.TraitError) as error:
                self._problem = str(error)
        self._live, self._acknowledged = True, message["id"]
        self._refresh()

    # What the browser may ask for

    def _on_set(self, name: str, value: Any) -> None:
        if name in self._settings:
            setattr(self, name, value)

    def _on_select(self, value: str | None) -> None:
        self._selected = None
        if value:
            image, kind, index = value.split(":")
            self._selected = int(image), kind, int(index)

    def _on_next(self, image: int, value: int) -> None:
        scene = self._scenes[image]
        boxes = [
            (image, kind, index)
            for kind in self._kinds or ["box"]
            for index in range(len(editing.boxes_of(scene, kind)))
        ]
        if boxes:
            at = boxes.index(self._selected) + value if self._selected in boxes else min(value, 0)
            self._selected = boxes[at % len(boxes)]

    def _on_place(self, key: str, box: list[float], gesture: str) -> None:
        """Drag a box, or with an index of -1 draw a new one. One gesture is one step to undo."""
        self._on_select(key)
        if gesture == self._gesture:
            self._scenes = self._history.pop()
        image, kind, index = self._selection()
        if index < 0:
            self._add(image, kind, box)
        else:
            self._change(editing.placed(self._scenes[image], kind, index, box), image)
        self._gesture = gesture

    def _on_nudge(self, by: list[int], resize: bool) -> None:
        image, kind, index = self._selection()
        box, bounds = editing.boxes_of(self._scenes[image], kind)[index], self._bounds_of(image)
        low = box[:2] - box[2:] if resize else bounds[:2] - box[:2]
        move = np.clip(np.multiply(by, editing.grain(bounds)), low, bounds[2:] - box[2:])
        moved = box + np.concatenate([move * (not resize), move])
        self._change(editing.placed(self._scenes[image], kind, index, moved), image)

    def _on_add(self, value: str) -> None:
        image = (
            self._selected[0]
            if self._selected and self._selected[0] in self._images()
            else self.image
        )
        bounds = self._bounds_of(image)
        grain, low, high = editing.grain(bounds), np.array(bounds[:2]), np.array(bounds[2:])
        start = 0.3 + 0.05 * (len(editing.boxes_of(self._scenes[image], value)) % 6)
        corners = np.concatenate([low + share * (high - low) for share in (start, start + 0.25)])
        self._add(image, value, (corners / grain).round() * grain)

    def _on_delete(self, value: None = None) -> None:
        image, kind, index = self._selection()
        if kind in self._kinds:
            self._change(editing.removed(self._scenes[image], kind, index), image)
            self._selected = None

    def _on_score(self, value: float | None) -> None:
        if value is None:
            raise ValueError("A score must be a number, so the old one stays.")
        image, _, index = self._selection()
        self._change(editing.rescored(self._scenes[image], index, value), image)

    def _on_class(self, value: Any) -> None:
        image, kind, index = self._selection()
        self._change(editing.relabelled(self._scenes[image], kind, index, value), image)

    def _on_undo(self, value: None = None) -> None:
        if self._history:
            self._scenes, self._selected, self._gesture = self._history.pop(), None, ""
            self._edited = True

    def _on_reset(self, value: None = None) -> None:
        if self._scenes is not self._original:
            self._history.append(self._scenes)
            self._scenes, self._selected, self._gesture = self._original, None, ""
            self._edited = True

    def _on_retry(self, value: None = None) -> None:
        self._learner.forget()

    def _selection(self) -> tuple[int, str, int]:
        if self._selected is None or self._selected[0] not in self._images():
            raise ValueError("Pick a box first: click it, or press N.")
        return self._selected

    def _add(self, image: int, kind: str, box: Any) -> None:
        self._change(editing.added(self._scenes[image], kind, box, self._usual_class()), image)
        self._selected = image, kind, len(editing.boxes_of(self._scenes[image], kind)) - 1

    def _change(self, scene: Scene, image: int) -> None:
        self._history.append(self._scenes)
        self._scenes = (*self._scenes[:image], scene, *self._scenes[image + 1 :])
        self._edited, self._gesture = True, ""

    def _answer(self, saved: Any, shown: Any, read: Callable[[Any], Scene]) -> Any:
        """`shown` after an edit, written into the cell; otherwise `saved`, put on show."""
        if self._edited:
            value = literal(shown)
            self._edited = not write_into_cell(self, value, lambda: setattr(self, "_edited", True))
            if self._edited:
                print(f"To save this answer, paste it between the brackets of answer(): {value}")
            return value
        try:
            scene = read(saved)
        except (ValueError, TypeError, KeyError, IndexError):
            return saved  # the check says what is wrong with it
        if not editing.same(scene, self.scene):
            self._change(scene, self.image)
            self._edited, self._selected = False, None
            self._refresh()
        return saved

    # What subclasses draw with

    def _images(self) -> list[int]:
        """The scenes on show."""
        return [self.image]

    def _classes(self) -> list[Any]:
        """The classes on show, before any edit or since."""
        scenes = [
            group[image] for group in (self._original, self._scenes) for image in self._images()
        ]
        labels = [
            label
            for scene in scenes
            for label in scene.gt_classes.tolist() + scene.classes.tolist()
        ]
        return sorted(set(labels), key=str)

    def _usual_class(self) -> Any:
        return next(iter(self._classes()), 0)

    def _bounds_of(self, image: int) -> Rectangle:
        """The view stays put under a drag, and is fitted afresh only if a box lies outside it."""
        scene = self._scenes[image]
        boxes = np.vstack([scene.boxes, scene.gt_boxes])
        old = self._bounds.get(image)
        if (
            old is None
            or (boxes[:, :2] < np.subtract(old[:2], 1e-6)).any()
            or (boxes[:, 2:] > np.add(old[2:], 1e-6)).any()
        ):
            self._bounds[image] = fit(boxes, scene.size, ROOM)
        return self._bounds[image]

    def _view(self, image: int, width: float = 480, tallest: float = 410) -> View:
        margin = 4 if self._scenes[image].jpeg else 28
        return View.of(self._bounds_of(image), width, tallest + 2 * (28 - margin), margin)

    def _stage(
        self, image: int, marks: Sequence[Mark], view: View, backdrop: list[Markup] | None = None
    ) -> Markup:
        """The picture that takes the pointer and the keys."""
        scene = self._scenes[image]
        if scene.jpeg:
            if str(image) not in self._photos:
                self._photos = self._photos | {str(image): photo_address(scene.jpeg)}
            backdrop = photo(view, f"#photo-{image}", scene.size)
        summary = repr(scene).strip("<>")
        place = (*view.bounds, view.left, view.top, view.scale, editing.grain(view.bounds))
        return group(
            "stage",
            stage(marks, view, summary, backdrop, handles=True, on_photo=bool(scene.jpeg)),
            tabindex=0,
            role="application",
            aria_label=f"{summary}. {KEYS}",
            data_view=" ".join(map(str, place)),
            data_image=image,
            data_draws=" ".join(self._kinds),
        )

    def _is_selected(self, mark: Mark) -> bool:
        return self._selected == (mark.image, "truth" if mark.is_truth else "box", mark.index)

    def _highlight(self, marks: Sequence[Mark]) -> None:
        for mark in marks:
            mark.active |= self._is_selected(mark)

    def _toolbar(self, marks: Sequence[Mark]) -> Markup:
        """Undo and the like, and the selected box's numbers."""
        words = {"box": "+ Detection", "truth": "+ Ground truth"}
        tools = [button(words[kind], "add", kind) for kind in self._kinds]
        tools += [
            button("Undo", "undo", enabled=bool(self._history)),
            button("Reset", "reset", enabled=self._scenes is not self._original),
        ]
        mark = next((mark for mark in marks if self._is_selected(mark)), None)
        hint = "Drag a box or its corner." + " Click it to edit its score." * bool(self._kinds)
        fields = mark and box_fields(
            mark, self._scenes[mark.image], self._classes(), bool(self._kinds)
        )
        return group(
            "toolbar",
            group("selection", fields or tag("small", hint)),
            group("tools", tools),
            tag("small", KEYS, class_="nms-keys"),
        )
