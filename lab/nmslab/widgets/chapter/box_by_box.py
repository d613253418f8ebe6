"""How a notebook opens `OneByOne` for a function of boxes."""

from numpy.typing import ArrayLike

from nmslab.widgets.base.learner_code import Function, LearnerCode
from nmslab.widgets.one_by_one.widget import OneByOne, parameters_of


class BoxByBox(OneByOne):
    """Boxes to drag, and what one function and its reference make of each."""

    def __init__(
        self,
        boxes: ArrayLike,
        width: float | None = None,
        *,
        column_boxes: ArrayLike = (),
        box_area: Function | None = None,
        flip_boxes: Function | None = None,
        cxcywh_to_xyxy: Function | None = None,
        iou_matrix: Function | None = None,
    ) -> None:
        functions = {
            "box_area": box_area,
            "flip_boxes": flip_boxes,
            "cxcywh_to_xyxy": cxcywh_to_xyxy,
            "iou_matrix": iou_matrix,
        }
        code = LearnerCode(**functions)
        if len(code.functions) != 1:
            raise TypeError(f"BoxByBox takes exactly one of {', '.join(functions)}.")
        [function] = code.functions
        given = {"boxes": boxes, "width": width, "row_boxes": boxes, "column_boxes": column_boxes}
        super().__init__(function, [given[name] for name in parameters_of(function)], code)
