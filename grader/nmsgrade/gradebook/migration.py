"""Bring a course directory of format 1 up to today's format.

Each file is replaced whole, each step passes over what it has done already, and the format is
raised last. So the next command finishes a migration that was interrupted.
"""

import json
from dataclasses import replace
from pathlib import Path

from nmsgrade.files import write_json
from nmsgrade.gradebook import course
from nmsgrade.intake.course_assignment import HISTORY, KEPT, REPLACED, results_folder
from nmsgrade.intake.history import INDEX, History
from nmsgrade.intake.submitted import problems_in, read_folder
from nmsgrade.judging import results
from nmsgrade.judging.results import Result

# For each exercise, and "*" for all: the id of each title that format 1 stored. Never change it.
MISTAKE_IDS = Path(__file__).with_name("format1_mistakes.json")


def migrate(directory: Path) -> None:
    """A directory of today's format is left as it is, and one of a newer format is refused."""
    settings = course.own_settings(directory)
    if settings.format == course.FORMAT:
        return
    ids, layout = json.loads(MISTAKE_IDS.read_bytes()), course.nbgrader_settings(directory)
    for name in results.graded_assignments(directory):
        folder = results_folder(directory, name)
        with results.lock(folder / KEPT):
            for path in sorted((folder / KEPT).glob("[!.]*.json")):
                _give_mistakes_ids(path, ids)
            for path in folder.glob(f"{HISTORY}/*/{INDEX}"):
                _give_problems_files(path)
            for result in results.load_all(folder / KEPT):
                submitted = layout.format_path(layout.submitted_directory, result.student, name)
                _start_history(result, folder, Path(submitted))
    replace(settings, format=course.FORMAT).save(directory)


def _give_mistakes_ids(path: Path, ids: dict[str, dict[str, str]]) -> None:
    """Format 1 had a list of titles. A title that the table lacks becomes its own id."""
    try:
        result = json.loads(path.read_bytes())
        for answer in result["answers"]:
            verdict, known = answer["verdict"], ids["*"] | ids.get(answer["id"], {})
            if verdict and isinstance(verdict["mistakes"], list):
                verdict["mistakes"] = {known.get(t, t): t for t in verdict["mistakes"]}
    except (ValueError, LookupError, TypeError):
        raise results.damaged(path) from None
    write_json(path, result)


def _give_problems_files(path: Path) -> None:
    """Where format 1 had a history, its problems were a list of sentences."""
    index = json.loads(path.read_bytes())
    for hand_in in filter(None, [*index["hand_ins"], index["submitted"]]):
        if isinstance(hand_in["problems"], list):
            hand_in["problems"] = problems_in("; ".join(hand_in["problems"]))
    write_json(path, index)


def _start_history(result: Result, folder: Path, submitted: Path) -> None:
    """Format 1 had the work that counts in submitted/, and older work in replaced/."""
    if (folder / HISTORY / result.student / INDEX).exists():
        return
    history = History(folder / HISTORY / result.student)
    lessons = list(dict.fromkeys(answer.lesson for answer in result.answers))
    earlier = (folder / REPLACED / result.student).glob("[0-9]*")
    for old in sorted(earlier, key=lambda path: (len(path.name), path.name)):
        history.add_edit(read_folder(old, f"{REPLACED}/{old.name}", history, lessons))
    if submitted.is_dir():
        history.index.submitted = now = read_folder(submitted, "submitted/", history, lessons)
        if not now.notebooks and not now.problems:  # only the result says why there are none
            now = replace(now, problems=problems_in(result.problem))
        history.add_edit(now)
    if history.index.hand_ins:
        history.save()
