"""Anchor shapes, dragged or fitted over the shapes of a data set's boxes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nmslab.definitions.inputs import Flags, Floats
from nmslab.drawing.targets import anchor_pin, shape_scatter
from nmslab.scenes import Scene, box_name
from nmslab.text.html import Markup, join, tag
from nmslab.text.numbers import number
from nmslab.training.anchors import as_shapes, covered, fit_anchors
from nmslab.widgets.base.controls import button, columns, figures, group, row, table
from nmslab.widgets.base.sketch import Sketch


class AnchorShapes(Sketch):
    """A scatter of (width, height) by class. An anchor is kept as the box (0, 0, width, height)."""

    _keys = "Keys: N or P picks an anchor, and arrows change its shape."

    def __init__(
        self, classes: Mapping[str, ArrayLike], anchors: ArrayLike = ((16, 16), (32, 32), (64, 64))
    ) -> None:
        if not isinstance(classes, Mapping) or not classes:
            raise ValueError('classes must be a dict such as {"car": [(width, height), ...]}.')
        self._by_class = {name: as_shapes(shapes, name) for name, shapes in classes.items()}
        self._shapes = np.vstack(list(self._by_class.values()))
        super().__init__([self._scene_of(anchors)])

    @property
    def anchors(self) -> Floats:
        """Each anchor's (width, height), as edited."""
        return self.scene.boxes[:, 2:].copy()

    def _as_answer(self) -> Any:
        return self.anchors.tolist()

    def _scene_of(self, saved: Any) -> Scene:
        shapes = as_shapes(saved, "anchors")
        corner = np.ceil(np.vstack([self._shapes, shapes]).max(axis=0) * 1.15)
        return Scene.of(np.hstack([0 * shapes, shapes]), np.ones(len(shapes)), size=tuple(corner))

    def _on_fit(self, value: None = None) -> None:
        fitted = fit_anchors(self._shapes, len(self.anchors))
        self._change(self._scene_of(np.maximum(fitted.round(), 1)), 0)

    def _on_place(self, key: str, box: list[float], gesture: str) -> None:
        """Move an anchor's pin. It is a box without area, so a drag may move either corner."""
        before = self._history[-1][0] if gesture == self._gesture else self.scene
        start, corners = before.boxes[int(key.split(":")[2]), 2:], np.reshape(box, (2, 2))
        end = corners[np.abs(corners - start).argmax(axis=0), [0, 1]]
        super()._on_place(key, [0, 0, *np.maximum(end, 1)], gesture)

    def _on_nudge(self, by: list[int], resize: bool) -> None:
        if (self.anchors[self._selection()[2]] + by > 0).all():
            super()._on_nudge(by, resize=True)

    def _draw(self) -> Markup:
        anchors, view = self.anchors, self._view(0)
        pins = [
            anchor_pin(
                index,
                shape,
                view,
                12 if self._selected == (0, "box", index) else 9,
                data_key=f"0:box:{index}",
                data_at=" ".join(map(str, shape.tolist() * 2)),
                data_label="",
            )
            for index, shape in enumerate(anchors)
        ]
        tools = [
            button("Fit by k-means", "fit", class_="nms-main"),
            button("Undo", "undo", enabled=bool(self._history)),
            button("Reset", "reset", enabled=self._scenes is not self._original),
        ]
        scene = join(
            self._stage(0, [], view, shape_scatter(self._by_class, anchors, view) + pins),
            group("legend", tag("span", "● covered at IoU 0.5"), tag("span", "✕ not covered")),
            group(
                "toolbar",
                group("selection", tag("small", "Drag a pin, or press N and then the arrow keys.")),
                group("tools", tools),
            ),
        )
        return columns(scene, self._results(anchors))

    def _results(self, anchors: Floats) -> list[Markup]:
        reached = {name: covered(shapes, anchors) for name, shapes in self._by_class.items()}
        rows = [
            row([name, f"{flags.sum()} of {len(flags)}", tag("b", _share(flags))])
            for name, flags in reached.items()
        ]
        sizes = {
            f"anchor {box_name(index)}": " × ".join(map(number, shape))
            for index, shape in enumerate(anchors)
        }
        return [
            figures({"covered": _share(covered(self._shapes, anchors))}),
            table(["class", "covered", "share"], rows, "Coverage by class"),
            figures(sizes, data_small=""),
        ]


def _share(flags: Flags) -> str:
    """The share of true flags. It has a decimal, so that 84.6% does not seem to reach 85%."""
    return f"{flags.mean():.1%}"
