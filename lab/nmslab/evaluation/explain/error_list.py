"""Every false positive and false negative, as a table for a spreadsheet."""

import csv
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nmslab.definitions.errors import ERROR_TYPES
from nmslab.evaluation.engine.metrics import Metrics
from nmslab.evaluation.explain.errors import TRUE_POSITIVE, box_errors
from nmslab.evaluation.explain.images import image_infos
from nmslab.text.tables import inert

HEADINGS = ["outcome", "type", "image_path", "xmin", "ymin", "xmax", "ymax", "label", "score"]


def write_errors(metrics: Metrics, path: str | PathLike[str]) -> None:
    """Write the errors to a CSV file. The byte-order mark tells Excel that the file is UTF-8."""
    target = errors_path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with open(target, "w", encoding="utf-8-sig", errors="replace", newline="") as file:
        csv.writer(file).writerows([HEADINGS, *_rows(metrics)])


def errors_path(path: str | PathLike[str]) -> Path:
    """The path, unless another table is there: a slip must not overwrite a file of labels."""
    target, start = Path(path), ",".join(HEADINGS[:3]).encode("utf-8-sig")
    if target.suffix.lower() != ".csv":
        raise ValueError(f"The errors are a table, so its name must end in .csv: {path}")
    if target.is_file() and not target.read_bytes().startswith(start):
        raise ValueError(f"{path} exists, and is not a list of errors. Choose another name.")
    return target


def _rows(metrics: Metrics) -> Iterator[list[Any]]:
    """The false positives from the highest score down, and then the false negatives."""
    errors, claims, numbering = box_errors(metrics), metrics.claims(), metrics.numbering
    images = [inert(info.name) for info in image_infos(metrics).values()]
    names, types = list(map(inert, metrics.class_names)), errors.types.tolist()
    false = np.flatnonzero(errors.types != TRUE_POSITIVE)
    for at in false[np.argsort(-metrics.scores[errors.rows[false]], kind="stable")].tolist():
        row = errors.rows[at]
        image, label = images[numbering.found_image[row]], names[numbering.found_class[row]]
        box, score = metrics.found.xyxy[row].round(6).tolist(), metrics.scores[row]
        yield ["false positive", ERROR_TYPES[types[at]], image, *box, label, score]
    aimed_at = dict(zip(errors.rescues.tolist(), types, strict=True))
    for row in np.setdiff1d(np.flatnonzero(claims.wanted), claims.taken).tolist():
        image, label = images[numbering.truth_image[row]], names[numbering.truth_class[row]]
        kind = ERROR_TYPES[aimed_at[row]] if row in aimed_at else "miss"
        yield ["false negative", kind, image, *metrics.truth.xyxy[row].round(6).tolist(), label, ""]
