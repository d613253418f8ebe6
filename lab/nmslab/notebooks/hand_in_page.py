"""A learner's points and hand-in zip, inside a notebook."""

import sys
from base64 import b64encode
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import ipywidgets

from nmslab.check.verdict import COLOURS, card
from nmslab.notebooks.reading import installed_lessons
from nmslab.text.html import join, paragraphs, tag, with_code
from nmslab.text.output import in_colab


def hand_in_page(course: str | Path = ".") -> ipywidgets.Widget:
    """Buttons for each assignment in the learner's copy of the course."""
    assignments = list(dict.fromkeys(lesson.partition("/")[0] for lesson in installed_lessons()))
    if sys.platform == "emscripten":  # checking needs a second process
        return ipywidgets.HTML(_download_buttons(assignments))
    if in_colab():  # each notebook has a machine of its own there
        return ipywidgets.HTML(_zip_of_uploads())
    result, rows = ipywidgets.HTML(), []

    def press(action: Callable[[Path], str], folder: Path, _: ipywidgets.Button) -> None:
        result.value = paragraphs(f"Running the checks of {folder.name}…")
        try:
            result.value = action(folder)
        except (OSError, ValueError) as error:
            result.value = card(COLOURS["wrong"], with_code(str(error)))

    for name in assignments:
        row = [ipywidgets.Label(name, layout={"width": "9em"})]
        for words, action in (("Show my points", _points), ("Make the hand-in zip", _zip)):
            row.append(ipywidgets.Button(description=words, layout={"width": "14em"}))
            row[-1].on_click(partial(press, action, Path(course, name).resolve()))
        rows.append(ipywidgets.HBox(row))
    return ipywidgets.VBox([*rows, result])


def _download_buttons(assignments: list[str]) -> str:
    """Buttons for the browser edition. Its page has the files, so its script handles the clicks."""
    buttons = [
        tag("button", f"Download {one}-hand-in.zip", data_hand_in=one) for one in assignments
    ]
    return join(
        buttons,
        paragraphs(
            "This website cannot add up your points. A passing check earns all of its points."
        ),
    )


def _zip_of_uploads() -> str:
    from google.colab import files

    from nmslab.notebooks.progress import pack

    folder = Path(mkdtemp(), "uploads")  # not removed, as Colab reads the zip after the cell ends
    folder.mkdir()
    for name, data in files.upload().items():
        (folder / Path(name).name).write_bytes(data)
    try:
        progress, target = pack(folder)
    except (OSError, ValueError) as error:
        problem = str(error).replace(str(folder), "the files that you chose")
        again = " Run this cell again, and choose the notebooks of one assignment."
        return card(COLOURS["wrong"], with_code(problem), again)
    files.download(str(target))
    done = f"Your browser downloads {target.name}. Hand in that file."
    return card(COLOURS["right"], tag("b", done)) + progress.as_html()


def _points(folder: Path) -> str:
    from nmslab.notebooks.progress import check

    return check(folder).as_html()


def _zip(folder: Path) -> str:
    from nmslab.notebooks.progress import pack

    progress, target = pack(folder)
    address = f"data:application/zip;base64,{b64encode(target.read_bytes()).decode()}"
    words = tag("b", f"Download {target.name}")
    link = tag("a", words, download=target.name, href=address, style="text-decoration:underline")
    saved = " and hand it in. It is also saved in your course folder."
    return card(COLOURS["right"], link, saved) + progress.as_html()
