"""A panel with scenes whose boxes can be picked, moved, added and deleted."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import traitlets

from nmslab.definitions.inputs import Floats
from nmslab.drawing.stage import MOST_LABELS, Mark, photo, photo_address, stage
from nmslab.drawing.view import Rectangle, View, fit
from nmslab.scenes import Scene
from nmslab.text.html import Markup, tag
from nmslab.text.numbers import count
from nmslab.widgets.base import editing
from nmslab.widgets.base.controls import box_fields, button, group
from nmslab.widgets.base.learner_code import LearnerCode
from nmslab.widgets.base.panel import Panel
from nmslab.widgets.base.zoom import MIDDLE, Zoom, zoom_bar

ROOM = 0.25  # free space around the boxes of a scene that has no size, for dragging
KEYS = "Keys: N or P picks a box, arrows move it, Shift+arrows resize it."
ZOOM_KEYS = "The keys + − 0 zoom."
# For a projector, a scene is drawn this small and stretched, which enlarges labels and lines alike.
PROJECTED = 380, 286


class SceneEditor(Panel):
    """The scenes as edited, with the selection, the history and the zoom."""

    image = traitlets.Int(0)  # which of the scenes is `scene`

    _photos = traitlets.Dict().tag(sync=True)
    _addable: tuple[str, ...] = ()  # what a learner may add and delete: "box", "truth"
    _fixed: str | None = None  # what the pointer cannot grab: "all", or each detection's "box"
    _keys = KEYS  # what the keys do, for a screen reader

    def __init__(
        self, scenes: Sequence[Scene], code: LearnerCode | None = None, **settings: Any
    ) -> None:
        self._original = self._scenes = tuple(scenes)
        self._history: list[tuple[Scene, ...]] = []
        self._bounds: dict[int, Rectangle] = {}
        self._zooms: dict[int, Zoom] = {}
        self._selected: tuple[int, str, int] | None = None  # image, kind, index
        self._gesture, self._edited = "", False
        super().__init__(code, **settings)

    @property
    def scene(self) -> Scene:
        """The scene as edited."""
        return self._scenes[self.image]

    @property
    def scenes(self) -> list[Scene]:
        """Every scene, as edited."""
        return list(self._scenes)

    def enlarge(self) -> None:
        super().enlarge()
        self._bounds.clear()  # frame the boxes closely

    def prepare(self, traits: Mapping[str, Any]) -> None:
        self._zooms.clear()
        super().prepare(traits)

    @traitlets.validate("image")
    def _check_image(self, proposal: Any) -> int:
        image = range(len(self._scenes))[proposal.value]
        if image != self.image:
            self._zooms.clear()  # another scene starts in full view
        return image

    def _on_select(self, value: str | None) -> None:
        self._selected = _read_key(value) if value else None
        self._reveal()

    def _on_zoom(self, value: dict[str, Any]) -> None:
        """Zoom around the pointer, or else around the selected box if that is in view."""
        image, fixed = value["image"], np.array(MIDDLE)
        zoom, box = self._zoom_of(image), self._selected_box(image)
        if box is not None:
            middle = zoom.corners(box, self._bounds_of(image)).mean(axis=0)
            fixed = middle if 0 <= middle.min() <= middle.max() <= 1 else fixed
        start, end = value.get("start", fixed), value.get("end", fixed)
        self._zooms[image] = zoom.moved(value["times"], start, end)

    def _on_next(self, image: int, value: int) -> None:
        scene = self._scenes[image]
        boxes = [
            (image, kind, index)
            for kind in self._addable or ["box"]
            for index in range(len(editing.boxes_of(scene, kind)))
        ]
        if boxes:
            at = boxes.index(self._selected) + value if self._selected in boxes else min(value, 0)
            self._selected = boxes[at % len(boxes)]
            self._reveal()

    def _on_place(self, key: str, box: list[float], gesture: str) -> None:
        """Drag a box, or with an index of -1 draw a new one. One gesture is one step to undo."""
        self._selected = _read_key(key)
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
        move = np.clip(np.multiply(by, editing.snap_step(bounds)), low, bounds[2:] - box[2:])
        moved = box + np.concatenate([np.zeros(2) if resize else move, move])
        self._change(editing.placed(self._scenes[image], kind, index, moved), image)
        self._reveal()

    def _on_add(self, value: str) -> None:
        image = (
            self._selected[0]
            if self._selected and self._selected[0] in self._shown_images()
            else self.image
        )
        bounds = self._bounds_of(image)
        snap_step = editing.snap_step(bounds)
        low, high = np.reshape(self._zoom_of(image).part(bounds), (2, 2))
        start = 0.3 + 0.05 * (len(editing.boxes_of(self._scenes[image], value)) % 6)
        corners = np.concatenate([low + share * (high - low) for share in (start, start + 0.25)])
        self._add(image, value, (corners / snap_step).round() * snap_step)

    def _on_delete(self, value: None = None) -> None:
        image, kind, index = self._selection()
        if kind in self._addable:
            self._change(editing.removed(self._scenes[image], kind, index), image)
            self._selected = None

    def _on_score(self, value: float | None) -> None:
        if value is None:
            raise ValueError("A score must be a number, so the score has not changed.")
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
        self._selected = None
        if self._scenes is not self._original:
            self._history.append(self._scenes)
            self._scenes, self._gesture, self._edited = self._original, "", True

    def _selection(self) -> tuple[int, str, int]:
        if self._selected is None or self._selected[0] not in self._shown_images():
            raise ValueError("Pick a box first: click it, or press N.")
        return self._selected

    def _selected_box(self, image: int) -> Floats | None:
        for kind in editing.FIELDS:
            if self._selected and self._selected[:2] == (image, kind):
                boxes, index = editing.boxes_of(self._scenes[image], kind), self._selected[2]
                return boxes[index] if 0 <= index < len(boxes) else None
        return None

    def _reveal(self) -> None:
        """Bring the selected box into view."""
        for image, zoom in self._zooms.items():
            if (box := self._selected_box(image)) is not None:
                self._zooms[image] = zoom.revealing(box, self._bounds_of(image))

    def _zoom_of(self, image: int) -> Zoom:
        return self._zooms.get(image, Zoom())

    def _add(self, image: int, kind: str, box: Any) -> None:
        self._change(editing.added(self._scenes[image], kind, box, self._current_class()), image)
        self._selected = image, kind, len(editing.boxes_of(self._scenes[image], kind)) - 1

    def _change(self, scene: Scene, image: int) -> None:
        self._history.append(self._scenes)
        self._scenes = (*self._scenes[:image], scene, *self._scenes[image + 1 :])
        self._edited, self._gesture = True, ""

    def _shown_images(self) -> list[int]:
        """The indices of the scenes that are shown."""
        return [self.image]

    def _classes(self) -> list[Any]:
        """The classes in the shown scenes, both as they were given and as they are edited."""
        labels: set[Any] = set()
        for image in self._shown_images():
            for scene in self._original[image], self._scenes[image]:
                for classes in scene.gt_classes, scene.classes:
                    labels.update(classes[:1].tolist(), classes[classes != classes[:1]].tolist())
        return sorted(labels, key=str)

    def _current_class(self) -> Any:
        return next(iter(self._classes()), 0)

    def _bounds_of(self, image: int) -> Rectangle:
        """A scene's bounds. They stay fixed during a drag, unless a box lies outside them."""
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

    # Methods that subclasses use for drawing

    def _photo_of(self, image: int) -> str | None:
        """The page's address for the scene's photo, if it has one. It is sent only once."""
        if not (jpeg := self._scenes[image].jpeg):
            return None
        if str(image) not in self._photos:
            self._photos = self._photos | {str(image): photo_address(jpeg)}
        return f"#photo-{image}"

    def _view(self, image: int, width: float = 480, tallest: float = 350) -> View:
        width, tallest = PROJECTED if self._enlarged else (min(width, self._room), tallest)
        margin = 4 if self._photo_of(image) else 28
        view = View.of(self._bounds_of(image), width, tallest + 2 * (28 - margin), margin)
        zoom = self._zoom_of(image)
        return view.zoomed(zoom.part(view.bounds)) if zoom.factor > 1 else view

    def _stage(
        self, image: int, marks: Sequence[Mark], view: View, backdrop: list[Markup] | None = None
    ) -> Markup:
        """The picture that takes the pointer and the keys. It highlights the selected mark.
        A photo lies under the backdrop. A photo or a busy scene can be zoomed."""
        self._highlight(marks)
        scene, address = self._scenes[image], self._photo_of(image)
        if address:
            backdrop = photo(view, address, scene.size) + (backdrop or [])
        summary = _summary(scene, marks)
        place = (*view.bounds, view.left, view.top, view.scale, editing.snap_step(view.bounds))
        is_busy = max(len(scene.boxes), len(scene.gt_boxes)) > MOST_LABELS
        can_zoom = bool(address) or is_busy or view.is_zoomed
        keys = [self._keys if self._fixed != "all" else "", ZOOM_KEYS if can_zoom else ""]
        return group(
            "stage",
            stage(marks, view, summary, backdrop, handles=True, on_photo=bool(address)),
            can_zoom and zoom_bar(self._zoom_of(image), image, bool(self._addable)),
            tabindex=0,
            role="application",
            aria_label=" ".join(filter(None, [f"{summary}.", *keys])),
            data_view=" ".join(map(str, place)),
            data_window=can_zoom and " ".join(map(str, view.place(view.shown))),
            data_zoomed=view.is_zoomed and "",
            data_image=image,
            data_fixed=self._fixed,
            data_draws=" ".join(self._addable),
        )

    def _selected_among(self, marks: Sequence[Mark]) -> Mark | None:
        selected = self._selected
        same_index = (mark for mark in marks if mark.index == selected[2]) if selected else ()
        return next((mark for mark in same_index if _read_key(mark.key) == selected), None)

    def _highlight(self, marks: Sequence[Mark]) -> None:
        if mark := self._selected_among(marks):
            mark.active = True

    def _toolbar(self, marks: Sequence[Mark]) -> Markup:
        """The buttons such as Undo, and the selected box's numbers."""
        words = {"box": "+ Detection", "truth": "+ Ground truth"}
        tools = [button(words[kind], "add", kind) for kind in self._addable]
        tools += [
            button("Undo", "undo", enabled=bool(self._history)),
            button("Reset", "reset", enabled=self._scenes is not self._original),
        ]
        mark = self._selected_among(marks)
        hint = "Drag a box, or click to edit it." if self._addable else "Drag a box or its corner."
        if any(self._zoom_of(image).factor > 1 for image in self._shown_images()):
            hint = "To move a box, click it and then drag it."
        fields = mark and box_fields(
            mark, self._scenes[mark.image], self._classes(), bool(self._addable)
        )
        return group(
            "toolbar",
            group("selection", fields or tag("small", hint)),
            group("tools", tools),
            tag("small", KEYS, class_="nms-keys"),
        )

    def _draw_after_error(self) -> Markup:
        return self._toolbar([])  # so that Undo can be pressed


def _summary(scene: Scene, marks: Sequence[Mark]) -> str:
    """The picture in words. It counts the marks, since a widget may compute its own detections."""
    amounts = {
        ("detection",): sum(not mark.is_truth for mark in marks),
        ("ground-truth box", "ground-truth boxes"): len(scene.gt_boxes),
    }
    counted = [count(amount, *noun) for noun, amount in amounts.items() if amount]
    return ", ".join([scene.title or "Scene", *counted])


def _read_key(key: str) -> tuple[int, str, int]:
    image, kind, index = key.split(":")
    return int(image), kind, int(index)
