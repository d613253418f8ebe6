"""Where a learner's result first differs from the reference's, in a sentence."""

import numpy as np

from nmslab.contracts.comparing import brief, first_difference, same
from nmslab.contracts.contract import Difference
from nmslab.drawing.markup import coordinates
from nmslab.text.numbers import number


def two_numbers(yours: float, expected: float, what: str) -> str:
    """Both numbers, with enough digits to tell them apart."""
    digits = 4 if abs(yours - expected) > 1e-4 else 7
    given, wanted = number(float(yours), digits), number(float(expected), digits)
    return f"For {what}, yours gives {given} and the reference gives {wanted}."


def in_number(found: Difference) -> str:
    """Describe the difference when the result is one number for the whole scene."""
    return two_numbers(found.yours, found.expected, "these boxes")


def in_iou(found: Difference) -> str:
    """Describe the difference when the result is the IoU of two boxes."""
    pair = " and ".join(f"({coordinates(box)})" for box in found.args)
    return two_numbers(found.yours, found.expected, pair)


def in_each_box(found: Difference) -> str:
    """Name the first box whose number differs, when the result has a number for each box."""
    yours, expected = (np.ravel(values).tolist() for values in (found.yours, found.expected))
    at = first_difference(expected, yours)
    box = np.reshape(found.args[0], (-1, 4))[at]
    return two_numbers(yours[at], expected[at], f"({coordinates(box)})")


def in_boxes(found: Difference) -> str:
    """Name the first box whose result differs, when the result has a box for each box."""
    at = first_difference(found.expected, found.yours)
    given, yours, expected = (rows[at] for rows in (found.args[0], found.yours, found.expected))
    return (
        f"For ({coordinates(given)}), yours gives ({coordinates(yours, 6)}) "
        f"and the reference gives ({coordinates(expected, 6)})."
    )


def in_kept(found: Difference) -> str:
    """Name the first box that only one NMS keeps, or else the first that is out of order."""
    yours, expected, seen = set(found.yours), set(found.expected), set()
    for index in found.yours:
        if index not in expected:
            return f"Yours keeps {found.name(index)}, which the reference suppresses."
        if index in seen:
            return f"Yours keeps {found.name(index)} twice."
        seen.add(index)
    for index in found.expected:
        if index not in yours:
            return f"Yours suppresses {found.name(index)}, which the reference keeps."
    return _in_order(found)


def in_decayed(found: Difference) -> str:
    """Compare two (kept, final scores): first the kept boxes, and then their scores."""
    (kept, scores), (expected_kept, expected_scores) = found.yours, found.expected
    if kept != expected_kept:
        return in_kept(_part(found, 0))
    at = first_difference(expected_scores, scores)
    return two_numbers(
        scores[at], expected_scores[at], f"the final score of {found.name(kept[at])}"
    )


def in_matching(found: Difference) -> str:
    """Compare two (tp, order): first the true positives, by rank, and then the order."""
    (tp, _), (expected_tp, order) = found.yours, found.expected
    for index in order:
        if tp[index] != expected_tp[index]:
            kind = "a true positive" if tp[index] else "a false positive"
            return f"The first difference is at {found.name(index)}, which yours calls {kind}."
    return _in_order(_part(found, 1))


def in_curve(found: Difference) -> str:
    """Name the first rank at which two (precisions, recalls) differ."""
    yours, expected = (np.transpose(curve).tolist() for curve in (found.yours, found.expected))
    at = first_difference(expected, yours)
    part = first_difference(expected[at], yours[at])
    what = f"the {('precision', 'recall')[part]} at rank {at + 1}"
    return two_numbers(yours[at][part], expected[at][part], what)


def in_classes(found: Difference) -> str:
    """Compare two ({class: AP}, mAP): first each class, and then the mean."""
    (aps, mean), (expected_aps, expected_mean) = found.yours, found.expected
    for label in expected_aps | aps:
        if (label in aps) != (label in expected_aps):
            return f"Only {'yours' if label in aps else 'the reference'} lists {label!r}."
        if not same(expected_aps[label], aps[label]):
            return two_numbers(aps[label], expected_aps[label], f"the AP of {label!r}")
    return two_numbers(mean, expected_mean, "mAP")


def in_losses(found: Difference) -> str:
    """Name the first example whose loss differs."""
    at = first_difference(found.expected, found.yours)
    probabilities, labels, *_ = found.args
    what = f"p = {number(probabilities[at])} and label {int(labels[at])}"
    return two_numbers(found.yours[at], found.expected[at], what)


def in_selected(found: Difference) -> str:
    """Show both lists of selected examples."""
    return f"Yours selects {brief(found.yours)}, and the reference selects {brief(found.expected)}."


def _part(found: Difference, part: int) -> Difference:
    return Difference(found.yours[part], found.expected[part], found.args, found.name)


def _in_order(found: Difference) -> str:
    at = first_difference(found.expected, found.yours)
    early, late = found.name(found.yours[at]), found.name(found.expected[at])
    return f"Yours puts {early} before {late}; the reference puts it after."
