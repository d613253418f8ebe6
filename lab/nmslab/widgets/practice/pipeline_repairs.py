"""Put a learner's functions and settings into the pipelines. One that does not work is left out, so
that AP recovers only when their own repair runs."""

from dataclasses import replace
from typing import Any

from nmslab.contracts.practice import CXCYWH_TO_XYXY, FLIP_BOXES
from nmslab.definitions.inputs import Boxes, as_boxes
from nmslab.training.pipelines import PIPELINES, Pipeline, PipelineOutput, run
from nmslab.widgets.base.learner_code import Function, LearnerCode

LEFT_OUT = "so the pipelines do not use it."


class Unusable(ValueError):
    """A learner's function gave no result that a pipeline can use."""


def working_parts(parts: dict[str, Any], code: LearnerCode) -> dict[str, Any]:
    """The parts with which the healthy pipeline runs to its end. `code` gets a note on each."""
    working, code.instead = {}, LEFT_OUT
    for name, part in parts.items():
        try:
            if part is ...:
                raise NotImplementedError
            fitted: Any = _guarded(name, code) if name in code.functions else part
            run(replace(Pipeline(), **{name: fitted}))
        except Unusable:
            pass
        except NotImplementedError:
            code.note(name, "reference", f"is not written yet, {LEFT_OUT}")
        except ValueError as error:
            code.note(name, "error", f"stops the pipeline, {LEFT_OUT}", str(error))
        else:
            working[name] = fitted
            if name not in code.functions:
                code.note(name, "reference", f"is in use: {part!r}.")
    return working


def repaired_runs(parts: dict[str, Any], code: LearnerCode) -> dict[str, PipelineOutput]:
    """Every pipeline with the parts that work, or as it was if they stop this one."""
    working, runs = working_parts(parts, code), {}
    for name, pipeline in PIPELINES.items():
        try:
            runs[name] = run(replace(pipeline, **working))
        except ValueError as error:
            runs[name] = run(pipeline)
            for part in working:
                code.note(
                    part, "error", f"stops pipeline {name}, so it is not used there.", str(error)
                )
    return runs


def _guarded(name: str, code: LearnerCode) -> Function:
    """Wrap the learner's function, so that a result that cannot be used raises `Unusable`."""
    contract = {one.name: one for one in (FLIP_BOXES, CXCYWH_TO_XYXY)}[name]

    def part(*args: Any) -> Boxes:
        result = code.result(contract, args)
        if not code.is_running(name):
            raise Unusable
        return as_boxes(result, "The result's")

    return part
