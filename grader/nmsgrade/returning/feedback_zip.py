"""The feedback pages in the zip that an LMS takes in bulk."""

import json
import re
from html import escape
from pathlib import Path, PurePosixPath

from nmsgrade.authoring.zips import zipped
from nmsgrade.intake import lms
from nmsgrade.intake.course_assignment import results_folder
from nmsgrade.intake.students import lms_student_id
from nmsgrade.judging.results import Result
from nmsgrade.returning.pages import feedback_page
from nmsgrade.returning.sources import read_sources
from nmslab.text.numbers import count

PAGE = "feedback.html"


def write_feedback(
    results: dict[str, Result], system: str, directory: Path, assignment: str, path: Path
) -> list[str]:
    """Write the zip of feedback, and return lines for the instructor.

    The key of each result is the id of the LMS's row that took its grade.
    """
    folder = results_folder(directory, assignment) / "feedback"
    sources = read_sources(directory, assignment)
    files, left_out = {}, []
    for id_, result in results.items():
        page = feedback_page(result, assignment, sources, folder / f"{result.student}.html")
        name = lms_student_id(result.name or result.student, "")
        if system == "moodle":  # it takes the id from after the first underscore
            files[f"{name.replace('_', ' ')}_{id_}_assignsubmission_file/{PAGE}"] = _encoded(page)
        elif upload := _canvas_upload(result.lms_names, id_):
            # Canvas takes the first two numbers for the ids, and `anon` for an anonymous name.
            name = "for-" + re.sub("[^a-z]", "", name.lower())
            suffix = _suffix(upload)
            files[f"{name}_{id_}_{upload.upload}_feedback{suffix}"] = FORMS[suffix](page)
        else:
            left_out.append(result.student)
    if files:
        path.write_bytes(zipped(files))
    else:
        path.unlink(missing_ok=True)  # an earlier one may have pages that are now held back
    lines = [f"Wrote {count(len(files), 'feedback page')} to {path}."] if files else []
    if left_out:
        lines.append(
            f"No zip or notebook in Canvas to attach feedback to: {', '.join(left_out)}. If they "
            "uploaded one, run Canvas's download again, and then export. If not, attach their "
            "pages in feedback/ by hand."
        )
    return lines


def _canvas_upload(names: list[str], id_: str) -> lms.Label | None:
    """The upload to which a student's feedback is attached.

    Canvas takes feedback only under the id of a file in this student's latest submission.
    """
    own = [label for name in names if (label := lms.canvas(name)) and label.id == id_]
    return next((label for suffix in FORMS for label in own if _suffix(label) == suffix), None)


def _suffix(upload: lms.Label) -> str:
    return PurePosixPath(upload.file).suffix.lower()


def _encoded(page: str) -> bytes:
    return page.encode(errors="replace")


def _notebook(page: str) -> bytes:
    """The feedback page inside a notebook.

    Jupyter strips the styles and drawings from a saved output, so the cell has to be run.
    """
    page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)  # for links within it
    frame = f'<iframe sandbox srcdoc="{escape(page)}" style="width:100%;height:80vh"></iframe>'
    code = f"from IPython.display import HTML  # your feedback\n\nHTML({f'<div>{frame}</div>'!a})"
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": "To see your feedback, run all cells."},
        {
            "cell_type": "code",
            "metadata": {"jupyter": {"source_hidden": True}},
            "source": code,
            "outputs": [],
            "execution_count": None,
        },
    ]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": cells}
    return json.dumps(notebook).encode()


# Canvas gives the feedback the name of the student's file, so it must be a file of that kind.
FORMS = {
    ".html": _encoded,
    ".zip": lambda page: zipped({PAGE: _encoded(page)}),
    ".ipynb": _notebook,
}
