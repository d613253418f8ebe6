"""Turn scenes into the arguments of the course's functions, and arguments into marks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nmslab.definitions.coordinates import cxcywh_to_xyxy
from nmslab.definitions.matching import match_detections
from nmslab.drawing.pictures import class_name
from nmslab.drawing.stage import Mark
from nmslab.scenes import Scene, box_name, records
from nmslab.widgets.replay.pointing import Input

TRUTH = "gt_boxes", "own_boxes", "other_boxes", "gts"


def case_of(given: Sequence[Any], example: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments by name. A scene fills those that it can. Settings default to the example's."""
    first = given[0] if isinstance(given[0], list | tuple) else [given[0]]
    is_scene = len(first) > 0 and all(isinstance(one, Scene) for one in first)
    offered = _offered_by(first) if is_scene else {}
    case = {name: offered[name] for name in example if name in offered}
    others = [name for name in example if name not in case]
    values = given[1:] if is_scene else given
    case |= zip(others, values, strict=False)
    missing = any(isinstance(example[name], list) for name in others[len(values) :])
    if missing or len(values) > len(others):
        raise TypeError(f"Give the function's arguments: {', '.join(example)}.")
    return {name: case.get(name, default) for name, default in example.items()}


def _offered_by(scenes: Sequence[Scene]) -> dict[str, Any]:
    offered: dict[str, Any] = dict(zip(("dets", "gts"), records(scenes), strict=True))
    if len(scenes) == 1:
        [scene] = scenes
        tp, order = match_detections(scene.boxes, scene.scores, scene.gt_boxes)
        offered |= dict.fromkeys(("boxes", "det_boxes", "anchor_boxes"), scene.boxes)
        offered |= dict.fromkeys(("scores", "det_scores"), scene.scores)
        offered |= zip("ab", scene.boxes, strict=False)
        offered |= {"gt_boxes": scene.gt_boxes, "n_gt": len(scene.gt_boxes)}
        offered |= {"tp": tp, "order": order}
    return offered


def inputs_of(function: str, case: Mapping[str, Any]) -> tuple[list[Mark], list[Input]]:
    """A mark for each box in the arguments, and the values that have an entry for each mark."""
    marks: list[Mark] = []
    inputs: list[Input] = []
    images: dict[Any, int] = {}
    for name, value in case.items():
        if name.endswith("scores") and marks:
            for mark, score in zip(marks, value, strict=True):
                mark.raw_score = mark.score = score
            inputs.append((value, marks.copy()))
        elif name in ("dets", "gts"):
            own = _added(marks, [record["box"] for record in value], name in TRUTH)
            for mark, record in zip(own, value, strict=True):
                mark.raw_score, mark.score = record.get("score"), record.get("score", 0)
                mark.image = images.setdefault(record["image_id"], len(images))
                mark.kind = class_name(record["cls"])
            inputs.append((value, own))
        elif name.endswith("boxes") or name in ("a", "b", "box"):
            rows = np.reshape(value, (-1, 4)).astype(float)
            corners = cxcywh_to_xyxy(rows) if function == "cxcywh_to_xyxy" else rows
            own = _added(marks, corners, name in TRUTH)
            columns = list(rows.T) if len(rows) > 1 else []  # as in `x_min = boxes[:, 0]`
            inputs += [(values, own) for values in [rows, *columns]]
    return marks, inputs


def _added(marks: list[Mark], boxes: Any, is_truth: bool) -> list[Mark]:
    """New marks, named as in a check's pictures."""
    start = sum(mark.is_truth == is_truth for mark in marks)
    added = [
        Mark(box, at, f"G{at}", "truth") if is_truth else Mark(box, at, box_name(at, len(boxes)))
        for at, box in enumerate(np.reshape(boxes, (-1, 4)).tolist(), start)
    ]
    marks += added
    return added


def lit(marks: Sequence[Mark], names: Mapping[str, list[str]]) -> list[Mark]:
    """The marks, with those that variables refer to highlighted and named after the variables."""
    return [
        replace(
            mark,
            name=" = ".join([*names.get(mark.key, [])[:2], mark.name]),
            state=mark.state if mark.is_truth else "second" if mark.key in names else "waiting",
            active=mark.key in names and len(names) <= 8,
        )
        for mark in marks
    ]
