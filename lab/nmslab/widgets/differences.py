"""Where a learner's answer first parts from the reference's, in a sentence."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nmslab.drawing.markup import number
from nmslab.evaluation import ERROR_TYPES

TOLERANCE = 1e-6


def agree(a: Any, b: Any) -> bool:
    """Whether two numbers, arrays or tuples of arrays are the same, to the course's tolerance."""
    if isinstance(a, tuple):
        return all(map(agree, a, b))
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(agree(a[key], b[key]) for key in a)
    return np.shape(a) == np.shape(b) and np.allclose(a, b, TOLERANCE, TOLERANCE, equal_nan=True)


def first_difference(
    function: str, args: Sequence[Any], names: Sequence[str], yours: Any, right: Any
) -> str:
    """A sentence on two answers that do not agree. `names` are those of the boxes in `args`."""
    if function == "nms":
        return _kept(names, yours.tolist(), list(right))
    if function == "soft_nms":
        if not agree(yours[0], right[0]):
            return _kept(names, yours[0].tolist(), list(right[0]))
        at = _first(yours[1], right[1])
        return _values(f"the final score of {names[right[0][at]]}", yours[1][at], right[1][at])
    if function == "match_detections":
        wrong = [index for index in right[1] if yours[0][index] != right[0][index]]
        if not wrong:
            return _order(names, yours[1], right[1])
        verdict = "a hit" if yours[0][wrong[0]] else "a false alarm"
        return f"The first to differ is {names[wrong[0]]}, which yours calls {verdict}."
    if function == "precision_recall":
        at = _first(np.transpose(yours), np.transpose(right))
        part = int(agree(yours[0][at], right[0][at]))
        what = f"the {('precision', 'recall')[part]} at rank {at + 1}"
        return _values(what, yours[part][at], right[part][at])
    if function == "compute_iou" and np.ndim(right):
        row = _first(yours, right)
        column = _first(yours[row], right[row])
        pair = f"{_corners(args[0][row])} and {_corners(args[1][column])}"
        return _values(pair, yours[row, column], right[row, column])
    if function == "box_area":
        at = _first(yours, right)
        return _values(_corners(args[0][at]), yours[at], right[at])
    if function == "error_type":
        return f"For {names[0]}, yours says {ERROR_TYPES[yours]}, not {ERROR_TYPES[right]}."
    if function == "assign_anchors":
        at = _first(yours, right)
        return _values(f"the anchor {_corners(args[0][at])}", yours[at], right[at])
    if function == "mean_ap":
        return _classes(yours, right)
    return _values("these boxes", yours, right)


def _first(yours: Any, right: Any) -> int:
    return next(at for at in range(len(right)) if not agree(yours[at], right[at]))


def _corners(box: Any) -> str:
    return f"({', '.join(map(number, box.tolist()))})"


def _values(what: str, yours: float, right: float) -> str:
    digits = 4 if abs(yours - right) > 1e-4 else 7
    given, wanted = number(float(yours), digits), number(float(right), digits)
    return f"For {what}, yours gives {given} and the reference {wanted}."


def _kept(names: Sequence[str], yours: list[int], right: list[int]) -> str:
    for at, index in enumerate(yours):
        if index not in right:
            return f"Yours keeps {names[index]}, which the reference suppresses."
        if index in yours[:at]:
            return f"Yours keeps {names[index]} twice."
    for index in right:
        if index not in yours:
            return f"Yours suppresses {names[index]}, which the reference keeps."
    return _order(names, yours, right)


def _order(names: Sequence[str], yours: Any, right: Any) -> str:
    at = _first(yours, right)
    return f"Yours puts {names[yours[at]]} before {names[right[at]]}; the reference puts it after."


def _classes(yours: Any, right: Any) -> str:
    for label in right[0] | yours[0]:
        if (label in yours[0]) != (label in right[0]):
            return f"Only {'yours' if label in yours[0] else 'the reference'} lists {label!r}."
        if not agree(yours[0][label], right[0][label]):
            return _values(f"the AP of {label!r}", yours[0][label], right[0][label])
    return _values("mAP", yours[1], right[1])
