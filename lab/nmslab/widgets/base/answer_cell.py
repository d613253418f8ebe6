"""Write what a learner has dragged into the cell's source, where the grader can see it."""

import io
import tokenize
from collections.abc import Callable
from typing import Any, NamedTuple

from IPython import get_ipython

from nmslab.text.output import in_colab

EARLIER = "# A drag replaced your earlier answer: "

# A cell may answer twice, so keep its new source by execution count.
_rewritten: dict[int, str] = {}


def literal(value: Any) -> Any:
    """Lists and dicts of numbers, with whole numbers as integers."""
    if isinstance(value, dict):
        return {key: literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [literal(item) for item in value]
    return int(value) if float(value).is_integer() else value


class AnswerCell(NamedTuple):
    """A cell's source in three parts: before, inside and after the brackets of `answer(...)`."""

    before: str
    argument: str
    after: str

    def with_answer(self, value: Any) -> str:
        """The source with this answer. The one that it replaces stays, as a comment at the end."""
        earlier, source = self.argument.strip(), self.before + repr(value) + self.after
        comment = EARLIER + earlier.replace("\n", "\n# ")
        if earlier in ("", "...", repr(value)) or f"{comment}\n" in f"{source}\n":
            return source
        return f"{source.rstrip()}\n{comment}"


def answer_call(source: str, widget: object) -> AnswerCell | None:
    """The source's `widget.answer(...)`, under any name of the widget, or else None."""
    shell = get_ipython()
    variables = shell.user_ns if shell else {}
    lines = io.StringIO(source).readlines()
    try:
        tokens = list(tokenize.generate_tokens(iter(lines).__next__))
    except (tokenize.TokenError, SyntaxError):
        return None
    words = [token.string for token in tokens]
    calls = [
        at + 3
        for at, word in enumerate(words)
        if words[at + 1 : at + 4] == [".", "answer", "("] and variables.get(word) is widget
    ]
    if len(calls) != 1:
        return None
    depth = 0
    for token in tokens[calls[0] :]:
        depth += {"(": 1, ")": -1}.get(token.string, 0) if token.type == tokenize.OP else 0
        if not depth:
            start, end = (
                len("".join(lines[: line - 1])) + column
                for line, column in (tokens[calls[0]].end, token.start)
            )
            return AnswerCell(source[:start], source[start:end], source[end:])
    return None


def write_into_cell(widget: object, value: Any, if_lost: Callable[[], None]) -> bool:
    """Make the value the argument of the widget's `answer` in the running cell, if possible.

    JupyterLab does not change a cell that then raises an error, and in that case `if_lost` is
    called. On Colab this returns False, since we do not know that Colab changes cells at all.
    """
    shell = get_ipython()
    if shell is None or shell.history_manager is None or in_colab():
        return False
    running = shell.execution_count
    source = _rewritten.get(running, shell.history_manager.input_hist_raw[-1])
    if (call := answer_call(source, widget)) is None:
        return False
    changed = call.with_answer(value)
    _rewritten.clear()
    _rewritten[running] = changed
    # What ipykernel's `set_next_input` sends. In a browser tab, that method sends nothing.
    payload = {"source": "set_next_input", "text": changed, "replace": True}
    shell.payload_manager.write_payload(payload)

    def after_cell(result: Any) -> None:
        shell.events.unregister("post_run_cell", after_cell)
        if not result.success:
            if_lost()

    shell.events.register("post_run_cell", after_cell)
    return True
