"""Follow the name by which a function was given, so that a widget runs it as it is now."""

import inspect
from collections.abc import Callable, Iterator
from dis import get_instructions
from types import FrameType
from typing import Any

from nmslab.contracts.calling import is_own
from nmslab.contracts.learner_function import LocalFunction

Function = Callable[..., Any]
Place = tuple[dict[str, Any], tuple[Any, ...]]  # a namespace; a name in it, and perhaps a key


class Followed:
    """A function, and the variable that holds it. If there is none, the function stays the same."""

    def __init__(self, function: Function, parameter: str) -> None:
        places = (place for place in _places(function, parameter) if _at(place) is function)
        self.place = next(places, ({parameter: function}, (parameter,)))

    def now(self) -> Function:
        """The function that is in that place now, or else one that raises an error to say so."""
        found = _at(self.place)
        return found if callable(found) else self._missing

    def _missing(self, *args: Any) -> None:
        name, *keys = self.place[1]
        written = name + "".join(f"[{key!r}]" for key in keys)
        raise LookupError(f"{written} is no longer a function. Run the cell that defines it.")


def _at(place: Place) -> Any:
    found: Any = place[0]
    for key in place[1]:
        found = found.get(key) if isinstance(found, dict) else None
    return found


def _places(function: Function, parameter: str) -> Iterator[Place]:
    """Where the function may be kept, the most likely first."""
    caller = inspect.currentframe()
    while caller and not is_own(caller):
        caller = caller.f_back
    notebook, written = (caller.f_globals, _names_read(caller)) if caller else ({}, [])
    own_name = getattr(function, "__name__", parameter)
    for name in [*written, own_name, parameter]:
        yield notebook, (name,)
    yield LocalFunction(function).namespace, (own_name,)  # in a module that may be reloaded
    for name in written:
        if isinstance(notebook.get(name), dict):
            yield from ((notebook, (name, key)) for key in notebook[name])


def _names_read(caller: FrameType) -> list[str]:
    """The global names that the calling statement has read, the latest first. Names that it also
    sets are left out, since a loop's variable holds another function in each round."""
    steps = list(get_instructions(caller.f_code))
    is_set = {step.argval for step in steps if step.opname in ("STORE_NAME", "STORE_GLOBAL")}
    reads = (step for step in steps[::-1] if step.opname in ("LOAD_NAME", "LOAD_GLOBAL"))
    return [one.argval for one in reads if one.offset < caller.f_lasti and one.argval not in is_set]
