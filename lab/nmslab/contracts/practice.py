"""The contracts of the functions for training and deploying a detector."""

from typing import Any

import nmslab
from nmslab.contracts import differences
from nmslab.contracts.arguments import (
    BOXES,
    FLAGS,
    FLOATS,
    INTEGERS,
    arrays,
)
from nmslab.contracts.chapter import GEOMETRY
from nmslab.contracts.comparing import are_indices, are_numbers, is_list, is_number
from nmslab.contracts.contract import Contract
from nmslab.definitions.coordinates import corners
from nmslab.definitions.errors import ERROR_TYPES
from nmslab.definitions.operating import sweep
from nmslab.evaluation.explain.errors import false_alarm_types
from nmslab.evaluation.from_scenes import error_types
from nmslab.training.label_assignment import IGNORED

FALSE_ALARM_TYPES = ERROR_TYPES[:-1]  # the last is "miss"


def _whole_labels(labels: Any) -> Any:
    """Turn labels such as -1.0 into integers. An answer that uses `np.zeros` returns floats."""
    if not is_list(labels):
        return labels
    return [int(one) if isinstance(one, float) and one.is_integer() else one for one in labels]


def _are_labels(value: Any, anchors: Any, truth: Any, *_: Any) -> bool:
    return is_list(value, len(anchors)) and are_indices(value, len(truth), lowest=IGNORED)


def _in_our_spelling(word: Any) -> Any:
    """An error type in lower case, and with -ise in place of -ize."""
    return word.lower().replace("iz", "is") if isinstance(word, str) else word


def best_threshold(
    scores: Any, tp: Any, n_gt: int, miss_cost: float = 1, false_alarm_cost: float = 1
) -> float:
    """The cheapest threshold, among the scores and infinity. Of equally cheap ones, the highest."""
    return nmslab.best_threshold(scores, tp, n_gt, miss_cost, false_alarm_cost).threshold


ASSIGN_ANCHORS = Contract(
    name="assign_anchors",
    reference=nmslab.assign_anchors,
    arguments=arrays(anchor_boxes=BOXES, gt_boxes=BOXES),
    builds_on=GEOMETRY,
    normalise=_whole_labels,
    returns="one label for each anchor: a ground-truth index, -1 (negative) or -2 (ignored)",
    has_form=_are_labels,
    describe=differences.in_each_box,
)
FOCAL_LOSS = Contract(
    name="focal_loss",
    reference=nmslab.focal_loss,
    arguments=arrays(probabilities=FLOATS, labels=INTEGERS),
    returns="one finite loss for each example",
    has_form=lambda value, probabilities, *_: are_numbers(value, (len(probabilities),), True),
    describe=differences.in_losses,
)
HARD_NEGATIVES = Contract(
    name="hard_negatives",
    reference=nmslab.hard_negatives,
    arguments=arrays(losses=FLOATS, labels=INTEGERS),
    returns="a list of indices of examples, as integers",
    has_form=lambda value, losses, *_: are_indices(value, len(losses)),
    describe=differences.in_selected,
)
ERROR_TYPE = Contract(
    name="error_type",
    reference=nmslab.error_type,
    arguments=arrays(box=FLOATS, own_boxes=BOXES, other_boxes=BOXES),
    forbidden=[false_alarm_types, error_types],
    builds_on=GEOMETRY,
    normalise=_in_our_spelling,
    returns=f"one of the words {', '.join(FALSE_ALARM_TYPES)}",
    has_form=lambda value, *_: value in FALSE_ALARM_TYPES,
    describe=lambda found: f"For {found.name(0)}, yours says {found.yours}, not {found.expected}.",
)
BEST_THRESHOLD = Contract(
    name="best_threshold",
    reference=best_threshold,
    arguments=arrays(scores=FLOATS, tp=FLAGS),
    forbidden=[sweep],
    returns="one number: the threshold",
    has_form=lambda value, *_: is_number(value) and value == value,
    describe=differences.in_number,
)
FLIP_BOXES, CXCYWH_TO_XYXY = (
    Contract(
        name=reference.__name__,
        reference=reference,
        arguments=arrays(boxes=BOXES),
        forbidden=[corners],
        returns="a row of four numbers for each box",
        has_form=lambda value, boxes, *_: are_numbers(value, (len(boxes), 4), finite=True),
        describe=differences.in_boxes,
    )
    for reference in (nmslab.flip_boxes, nmslab.cxcywh_to_xyxy)
)
