"""Things that happen to a learner's notebook. Each takes and returns a list of cells."""

import json
from copy import deepcopy

from answers import LOOPS

from nmslab.handin.notebooks import COURSE

LESSON = "1-chapter/04_minimal_code"
ANSWERS = ["box_area", "compute_iou", "nms", "match_detections", "all_point_ap"]


def code(source):
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": []}


def released(lesson=LESSON):
    return json.loads((COURSE / f"{lesson}.ipynb").read_bytes())["cells"]


def place(cells, name):
    return [cell.get("id") for cell in cells].index(name)


def filled(cells, **sources):
    return [cell | {"source": sources.get(cell.get("id"), cell["source"])} for cell in cells]


def solved():
    functions = {part.partition("(")[0]: f"def {part}" for part in LOOPS.split("\ndef ")[1:]}
    functions["nms"] = "\n".join(functions[name] for name in ("size", "ranked", "nms"))
    return filled(released(), **{name: functions[name] for name in ANSWERS})


def before(cells, name, *new):
    return [*cells[: place(cells, name)], *new, *cells[place(cells, name) :]]


def as_file(cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}).encode()


def pasted(cells):
    return before(cells, "nms", deepcopy(cells[place(cells, "nms")]))


def blank_copy_pasted(cells):
    return before(cells, "check_nms", released()[place(released(), "nms")])


def moved_to_the_end(cells):
    return [cell for cell in cells if cell["id"] != "nms"] + [cells[place(cells, "nms")]]


def split_inside_a_function(cells):
    top, middle, bottom = cells[place(cells, "nms")]["source"].partition("    keep = []")
    lower = cells[place(cells, "nms")] | {"id": "new", "source": middle + bottom}
    return before(filled(cells, nms=top.rstrip()), "check_nms", lower)


def checks_deleted(cells):
    return [cell for cell in cells if not cell["id"].startswith(("check_", "marks_"))]


def imports_deleted(cells):
    return [cell for cell in cells if "import numpy" not in "".join(cell["source"])]


def metadata_lost(cells):
    return [{**cell, "id": f"c{row}", "metadata": {}} for row, cell in enumerate(cells)]


def only_answers_left(cells):
    return [code(cell["source"]) for cell in cells if cell["id"] in ANSWERS]


DAMAGE = [
    pasted,
    blank_copy_pasted,
    moved_to_the_end,
    split_inside_a_function,
    checks_deleted,
    imports_deleted,
    metadata_lost,
    only_answers_left,
]
