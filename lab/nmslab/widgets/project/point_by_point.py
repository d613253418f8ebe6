"""How a notebook opens `OneByOne` for a function of points."""

from typing import Any

from nmslab.widgets.base.learner_code import Function, LearnerCode
from nmslab.widgets.one_by_one.widget import OneByOne, parameters_of


class PointByPoint(OneByOne):
    """What one function makes of each point, under ground truth that can be dragged.

    It takes the function's own arguments. Without a function, that is `assign_points`.
    """

    def __init__(
        self,
        *arguments: Any,
        assign_points: Function | None = None,
        box_targets: Function | None = None,
        decode_boxes: Function | None = None,
    ) -> None:
        code = LearnerCode(
            assign_points=assign_points, box_targets=box_targets, decode_boxes=decode_boxes
        )
        function = next(iter(code.functions), "assign_points")
        names = parameters_of(function)
        if len(code.functions) > 1 or len(arguments) != len(names):
            raise TypeError(f"PointByPoint takes one function, and before it {', '.join(names)}.")
        super().__init__(function, arguments, code)
