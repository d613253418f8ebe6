"""A widget whose boxes are an answer. The answer lives in a cell, as `sketch.answer(boxes)`.

The sketch shows what that cell holds. A drag is a draft until the learner runs the answer's cell
or the sketch's own, and typing in the answer's cell ends the draft. The starting boxes are never
a draft, and an answer that a drag replaces stays in its cell as a comment.
"""

import ast
from typing import Any

import traitlets

from nmslab.scenes import Scene
from nmslab.text.html import Markup, join
from nmslab.text.output import in_colab
from nmslab.widgets.base import editing
from nmslab.widgets.base.answer_cell import AnswerCell, answer_call, literal, write_into_cell
from nmslab.widgets.base.controls import group
from nmslab.widgets.base.panel import HERE, SCRIPT
from nmslab.widgets.base.scene_editor import SceneEditor

UNSAVED = "These boxes are not your answer yet. Run the answer cell, and then its check."


class Sketch(SceneEditor):
    """A subclass turns its scene into an answer in `_as_answer`, and back in `_scene_of`."""

    _esm = SCRIPT + (HERE / "sketch.js").read_text(encoding="utf-8")
    _id = traitlets.Unicode().tag(sync=True)  # the page uses it to find the sketch's own cell
    _cells: Any = traitlets.List().tag(sync=True)  # the later cells that call an `answer`
    _draft: Any = traitlets.List().tag(sync=True)  # the answer's cell, without and with a drag

    _call: AnswerCell | None = None  # the call in the first of `_cells` that uses this sketch
    _known: str | None = repr(...)  # the saved answer that a drag may replace

    def __init__(self, *args: Any, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self._id = self.model_id

    def answer(self, saved: Any = ...) -> Any:
        """`saved`, unless the learner has dragged since: then the drag, written into the cell."""
        if self._scenes is self._original:
            self._known = None  # after Reset, show the saved answer again
        self._follow(saved)
        if not self._edited:
            return saved
        value, known = literal(self._as_answer()), self._known

        def keep_draft() -> None:
            self._edited, self._known = True, known
            self._refresh()

        if write_into_cell(self, value, if_lost=keep_draft):
            self._edited, self._known, self._draft = False, repr(value), []
            self._refresh()
        else:
            print("This answer is not saved yet, so the grader cannot see it.")
            print(f"To save this answer, paste it between the brackets of answer(): {value}")
            if in_colab():
                return saved  # so that a check passes only on what the grader will see
        return value

    def _on_undo(self, value: None = None) -> None:
        super()._on_undo()
        self._edited &= self._scenes is not self._original

    def _on_reset(self, value: None = None) -> None:
        super()._on_reset()
        self._edited = False

    def _notes(self) -> Markup:
        return join(super()._notes(), self._call and self._edited and group("note", UNSAVED))

    def _as_answer(self) -> Any:
        raise NotImplementedError

    def _scene_of(self, saved: Any) -> Scene:
        raise NotImplementedError

    @traitlets.observe("_cells")
    def _read_cells(self, change: Any) -> None:
        before = self._call
        self._call = next(filter(None, (answer_call(cell, self) for cell in self._cells)), None)
        if self._call and not (before and before.argument == self._call.argument):
            try:
                saved = ast.literal_eval(f"({self._call.argument.strip() or '...'}\n)")
            except (ValueError, TypeError, SyntaxError):
                self._known = None  # it is code, so we get its value when the cell is run
            else:
                self._follow(saved)
        self._offer_draft()

    def _follow(self, saved: Any) -> None:
        """Show a saved answer that is new to the sketch, in place of any draft."""
        is_new, self._known = repr(saved) != self._known, repr(saved)
        if not is_new or saved is ...:
            return
        try:
            scene = self._scene_of(saved)
        except (ValueError, TypeError, KeyError, IndexError):
            scene = self.scene  # the check says what is wrong with it
        if not editing.have_same_boxes(scene, self.scene):
            self._change(scene, self.image)
            self._selected = None
            if self._history == [self._original]:
                self._history.clear()  # only Reset leads back to the starting boxes
        self._edited = False
        self._refresh()

    def _refresh(self) -> None:
        self._offer_draft()
        super()._refresh()

    def _offer_draft(self) -> None:
        if self._call and self._edited and self._known is not None:
            dragged = self._call.with_answer(literal(self._as_answer()))
            self._draft = ["".join(self._call), dragged]
        else:
            self._draft = []
