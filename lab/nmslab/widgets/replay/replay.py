"""The widget: the code with its present line, its variables, and the boxes that they refer to."""

import ast
import inspect
from collections.abc import Mapping
from functools import lru_cache
from textwrap import dedent
from types import CodeType
from typing import Any

import traitlets

from nmslab.drawing.pictures import fitted
from nmslab.text.html import Markup, join, tag, with_code
from nmslab.widgets.base.controls import button, columns, group, row, slider, stepper, table
from nmslab.widgets.base.learner_code import Function, LearnerCode
from nmslab.widgets.base.panel import Panel
from nmslab.widgets.replay.inputs import lit
from nmslab.widgets.replay.pointing import Pointing, Referred, is_sequence, used_whole
from nmslab.widgets.replay.recorder import Moment
from nmslab.widgets.replay.recording import Recording, recorded
from nmslab.widgets.replay.values import MOST_SHOWN, shown

MOST_IMAGES = 2


class Replay(Panel):
    """Step through your own function, line by line.

    `Replay(nms=nms)` takes the smallest case that fails the check, or else the worked example.
    `Replay(scene, nms=nms)` and `Replay(boxes, scores, 0.4, nms=nms)` take a case of your own.
    """

    step = traitlets.CInt(0, min=0)

    def __init__(self, *arguments: Any, **function: Function) -> None:
        code = LearnerCode(**function)
        if len(code.functions) != 1:
            raise TypeError("Replay takes one function, by its name: Replay(nms=nms).")
        [self._name], self._arguments = code.functions, arguments
        super().__init__(code)

    @property
    def _recording(self) -> Recording:
        name, arguments = self._name, self._arguments
        return self._code.kept(name, lambda code: recorded(name, code.functions[name], arguments))

    def _pointing(self, code: CodeType) -> Pointing:
        return self._code.kept(code, lambda _: Pointing(_source(code)[1], self._recording.inputs))

    def _on_step(self, value: int) -> None:
        self._code.catch_up()
        last = len(self._recording.moments) - 1
        self.step = min(max(min(self.step, last) + value, 0), last)

    def _draw(self) -> Markup:
        moments, ending = self._recording.moments, self._recording.ending
        last = len(moments) - 1
        step = min(self.step, last)
        now = moments[step]
        before = next((one for one in moments[:step][::-1] if one.code is now.code), now)
        pointing = self._pointing(now.code)
        referred = {
            name: pointing.referred(name, now.variables, now.line) for name in now.variables
        }
        next_line = f"Line {now.line} of `{now.code.co_name}` runs next."
        return group(
            "replay",
            stepper(step, last, with_code(ending if step == last else next_line)),
            last > 0 and slider("Jump to step", "step", step, (0, last, 1)),
            _listing(now),
            columns(self._pictures(now, referred), _variables(now, before, referred)),
        )

    def _draw_after_error(self) -> Markup:
        return button("Try again", "retry")

    def _pictures(self, now: Moment, referred: Mapping[str, Referred]) -> Markup:
        """The pictures. They highlight each variable that is one box, and each list used whole."""
        if self._recording.picture:
            caption = tag("small", "The right result", class_="nms-caption")
            return join(Markup(self._recording.picture), caption)
        names: dict[str, list[str]] = {}
        lists = used_whole(_source(now.code)[1], now.line)
        for name, rows in referred.items():
            value = now.variables[name]
            is_one = len(rows) == 1 and not (is_sequence(value) and len(value) == 1)
            for mark in (mark for marks in rows for mark in marks if is_one or name in lists):
                labels = names.setdefault(mark.key, [])  # every mark in `names` is highlighted
                if is_one:
                    labels.append(name)
        marks = sorted(lit(self._recording.marks, names), key=lambda mark: not mark.active)
        images = list(dict.fromkeys(mark.image for mark in marks))
        pictures = [
            fitted(
                [mark for mark in marks if mark.image == image],
                "The boxes",
                [f"image {image + 1} of {len(images)}"] if len(images) > 1 else [],
            )
            for image in sorted(images[:MOST_IMAGES])
        ]
        return join(list(map(Markup, pictures)) or "This case has no boxes.")


def _source(code: CodeType) -> tuple[dict[int, str], ast.AST]:
    """A function's lines by their numbers in its cell, and its syntax tree."""
    return _source_in(code.co_filename, code)


@lru_cache
def _source_in(cell: str, code: CodeType) -> tuple[dict[int, str], ast.AST]:
    """`_source`, cached by cell too, since code that differs only in comments counts as equal."""
    lines, first = inspect.getsourcelines(code)
    text = dedent("".join(lines))
    tree = ast.parse(f"if True:\n{text}" if text[0].isspace() else f"\n{text}")
    return dict(enumerate(text.splitlines(), first)), ast.increment_lineno(tree, first - 2)


def _listing(now: Moment) -> Markup:
    rows = [
        row([at, tag("code", text)], data_key=f"line:{at}", aria_current=at == now.line and "step")
        for at, text in _source(now.code)[0].items()
    ]
    return group("listing", table(["line", "your code"], rows, "Your code"))


def _variables(now: Moment, before: Moment, referred: Mapping[str, Referred]) -> Markup:
    """The table of variables, with the arguments last. Those that just changed stand out."""
    rows, arguments = [], now.code.co_varnames[: now.code.co_argcount]
    for name, value in sorted(now.variables.items(), key=lambda item: item[0] in arguments):
        chips = [
            tag("b", "/".join(mark.name for mark in marks[:3]), data_key=marks[0].key)
            for marks in referred[name][:MOST_SHOWN]
        ]
        boxes = group("referred", chips, "…" if len(referred[name]) > MOST_SHOWN else "")
        is_new = name not in before.variables or shown(before.variables[name]) != shown(value)
        cells = [tag("code", name), tag("code", shown(value)), boxes]
        rows.append(row(cells, data_variable=name, data_changed=is_new and ""))
    return group("variables", table(["variable", "value", "boxes"], rows, "Your variables"))
