"""Make nbgrader's commands and Formgrader's buttons use nmsgrade.

A course's nbgrader_config.py calls `grade_confined()`, which replaces five of nbgrader's methods.

nbgrader has no setting for autograde and feedback: its hooks cannot fail a run, its preprocessors
never see a renamed or damaged notebook, and its feedback shows 0 for work that has no score yet.

It has settings for the other three, but each names a single class. Ours would displace a plugin
that a hub has set. And a plugin that an instructor derives from nbgrader's class would displace
ours, so that forged work would be collected.
"""

import glob
import re
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, BaseConverter, GenerateFeedback, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.plugins import CsvExportPlugin
from nbgrader.utils import temp_attrs

from nmsgrade.files import write_whole
from nmsgrade.gradebook import nbgrader_csv
from nmsgrade.gradebook.course import SETTINGS
from nmsgrade.gradebook.facts import migrate_and_check
from nmsgrade.gradebook.grades import as_they_stand
from nmsgrade.hub import set_aside_forged
from nmsgrade.intake.course_assignment import SECRET, results_folder
from nmsgrade.intake.history import HandIn, content, graded_assignments, in_order
from nmsgrade.intake.layouts import TIMESTAMP

_copy_to_exchange = ExchangeReleaseFeedback.copy_files
_find_submissions = ExchangeCollect.init_src
_write_csv = CsvExportPlugin.export


def grade_confined() -> None:
    """From now on, in this process, nmsgrade grades our courses and writes their feedback."""
    Autograde.start = _autograde
    GenerateFeedback.start = _generate_feedback
    ExchangeCollect.init_src = _find_honest_submissions
    ExchangeReleaseFeedback.copy_files = _release_feedback
    CsvExportPlugin.export = _export


def _is_ours(course: CourseDirectory) -> bool:
    """Whether nmsgrade made this course. One Jupyter server may serve other courses too."""
    return Path(course.root, SETTINGS).exists()


def _find_honest_submissions(self: ExchangeCollect) -> None:
    """Set aside work that was submitted under another student's name, and then find the rest.

    nbgrader would only warn, and the forger would then get that student's feedback.
    """
    if _is_ours(self.coursedir) and self.check_owner:
        for folder in set_aside_forged(Path(self.root, self.coursedir.course_id, "inbound")):
            self.log.warning("Submitted under another student's name, so left out: %s", folder)
    _find_submissions(self)


def _autograde(self: Autograde) -> None:
    course = self.coursedir
    if not _is_ours(course):
        BaseConverter.start(self)
        return
    submitted = str(Path(course.root, course.submitted_directory))
    _nmsgrade(self, "run", f"--student={course.student_id}", "--", course.assignment_id, submitted)


def _generate_feedback(self: GenerateFeedback) -> None:
    if _is_ours(self.coursedir):
        _write_feedback(self)
    else:
        BaseConverter.start(self)


def _write_feedback(self: BaseConverter | ExchangeReleaseFeedback) -> dict[str, Path]:
    """Write up-to-date feedback where nbgrader looks for it. Returns each student's folder."""
    course, name = self.coursedir, self.coursedir.assignment_id
    _nmsgrade(self, "report", "--", name)
    results = results_folder(Path(course.root), name)
    grades = as_they_stand(Path(course.root), name)
    graded = {result.student for result in grades.hand_ins + grades.of_students}
    chosen = {student for student in graded if fnmatchcase(student, course.student_id or "*")}
    if not chosen:
        raise NbGraderException(f"No work by {course.student_id} on {name} has been graded.")
    folders = {}
    for student in sorted(chosen - set(course.student_id_exclude.split(","))):
        page = (results / "feedback" / f"{student}.html").read_bytes()
        files = _feedback_files(page, grades.roster.work.get(student, []), results)
        folder = Path(course.format_path(course.feedback_directory, student, name))
        folders[student] = folder
        for old in (*folder.glob("*.html"), folder / SECRET):
            old.unlink(missing_ok=True)
        for file, data in (files or {f"{name}.html": page}).items():
            write_whole(folder / file, data)
    return folders


def _feedback_files(page: bytes, hand_ins: list[HandIn], results: Path) -> dict[str, bytes]:
    """The files that release the page for the newest hand-in from the exchange, if there is one.

    A student fetches feedback by the names that they gave their notebooks, so each gets the page.
    """
    for one in reversed(in_order(hand_ins)):
        if one.arrival.timestamp and SECRET in one.others:
            files = {SECRET: content(results, [one], one.others[SECRET])}
            if re.fullmatch(rb"\w+", files[SECRET]):
                files |= {f"{Path(name).stem}.html": page for name in one.notebooks}
                return files | {TIMESTAMP: one.arrival.timestamp.encode()}
    return {}


def _release_feedback(self: ExchangeReleaseFeedback) -> None:
    """nbgrader would send old pages, and stop at a student who did not use the exchange."""
    course = self.coursedir
    if not _is_ours(course):
        _copy_to_exchange(self)
        return
    try:
        folders = _write_feedback(self)
    except NbGraderException as error:
        self.fail(str(error))
    if others := [student for student, folder in folders.items() if not (folder / SECRET).exists()]:
        self.log.warning("Not submitted through the exchange, so left out: %s", ", ".join(others))
    for student in sorted(folders.keys() - set(others)):
        with temp_attrs(self, src_path=glob.escape(str(folders[student]))):
            _copy_to_exchange(self)


def _export(self: CsvExportPlugin, gradebook: Gradebook) -> None:
    course = getattr(self.parent, "coursedir", None)
    if not (course and _is_ours(course)):
        _write_csv(self, gradebook)
        return
    migrate_and_check(Path(course.root))
    for name in graded_assignments(Path(course.root)):
        _nmsgrade(self.parent, "report", "--", name)
    nbgrader_csv.write(self, gradebook, Path(course.root))


def _nmsgrade(self: Any, command: str, *arguments: str) -> None:
    course = f"--course={self.coursedir.root}"
    done = subprocess.run(
        [sys.executable, "-P", "-Xutf8", "-m", "nmsgrade", command, course, *arguments],
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        self.log.error(reason)
        raise NbGraderException(reason)
    self.log.info(done.stdout)
