"""Make nbgrader's autograde and feedback, as commands and as Formgrader's buttons, use nmsgrade.

nbgrader has no setting for this: its hooks cannot fail a run, its preprocessors never see a
renamed or damaged notebook, and its feedback shows 0 for work that has no score yet. So a course's
nbgrader_config.py calls `grade_confined()`.
"""

import re
import shutil
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, BaseConverter, GenerateFeedback, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.plugins import CsvExportPlugin
from nbgrader.utils import temp_attrs

from nmsgrade.files import write_whole
from nmsgrade.gradebook import nbgrader_csv
from nmsgrade.gradebook.course import SETTINGS
from nmsgrade.intake.course_assignment import HISTORY, KEPT, SECRET, results_folder
from nmsgrade.intake.history import History
from nmsgrade.intake.layouts import TIMESTAMP

_copy_to_exchange = ExchangeReleaseFeedback.copy_files
_write_csv = CsvExportPlugin.export


def grade_confined() -> None:
    """From now on, in this process, nmsgrade grades our courses and writes their feedback."""
    Autograde.start = _autograde
    GenerateFeedback.start = _generate_feedback
    ExchangeReleaseFeedback.copy_files = _release_feedback
    CsvExportPlugin.export = _export


def _is_ours(course: CourseDirectory) -> bool:
    """One Jupyter server may serve other courses too."""
    return Path(course.root, SETTINGS).exists()


def _autograde(self: Autograde) -> None:
    course = self.coursedir
    if not _is_ours(course):
        BaseConverter.start(self)
        return
    submitted = str(Path(course.root, course.submitted_directory))
    _nmsgrade(self, "run", f"--student={course.student_id}", "--", course.assignment_id, submitted)


def _generate_feedback(self: GenerateFeedback) -> None:
    """Put each student's feedback page where `nbgrader release_feedback` looks for it."""
    course, name = self.coursedir, self.coursedir.assignment_id
    if not _is_ours(course):
        BaseConverter.start(self)
        return
    _nmsgrade(self, "report", "--", name)
    results = results_folder(Path(course.root), name)
    graded = {path.stem for path in (results / KEPT).glob("[!.]*.json")}
    chosen = {student for student in graded if fnmatchcase(student, course.student_id)}
    if not chosen:
        raise NbGraderException(f"No work by {course.student_id} on {name} has been graded.")
    for student in sorted(chosen - set(course.student_id_exclude.split(","))):
        folder = Path(course.format_path(course.feedback_directory, student, name))
        page = (results / "feedback" / f"{student}.html").read_bytes()
        files = _feedback_files(page, History(results / HISTORY / student)) or {
            f"{name}.html": page
        }
        secret = (folder / SECRET).read_bytes() if (folder / SECRET).exists() else None
        if folder.exists() and not self.force and secret == files.get(SECRET):
            self.log.warning("%s exists. Use --force to write it again.", folder)
            continue
        shutil.rmtree(folder, ignore_errors=True)
        for file, data in files.items():
            write_whole(folder / file, data)


def _feedback_files(page: bytes, history: History) -> dict[str, bytes]:
    """For the newest hand-in that came through the exchange, if any did.

    A student fetches feedback by the names that they gave their notebooks, so each gets the page.
    """
    for hand_in in reversed(history.in_order()):
        if hand_in.timestamp and SECRET in hand_in.others:
            files = history.files({SECRET: hand_in.others[SECRET]})
            if re.fullmatch(rb"\w+", files[SECRET]):
                files |= {f"{Path(name).stem}.html": page for name in hand_in.notebooks}
                return files | {TIMESTAMP: hand_in.timestamp.encode()}
    return {}


def _release_feedback(self: ExchangeReleaseFeedback) -> None:
    """nbgrader would stop at the first student whose work did not come through the exchange."""
    course, name = self.coursedir, self.coursedir.assignment_id
    kept = results_folder(Path(course.root), name) / KEPT
    others = [
        student
        for student in sorted(path.stem for path in kept.glob(f"{course.student_id or '*'}.json"))
        for folder in [Path(course.format_path(course.feedback_directory, student, name))]
        if folder.exists() and not (folder / SECRET).exists()
    ]
    if others:
        self.log.warning("Not submitted through the exchange, so left out: %s", ", ".join(others))
    with temp_attrs(course, student_id_exclude=",".join([course.student_id_exclude, *others])):
        _copy_to_exchange(self)


def _export(self: CsvExportPlugin, gradebook: Gradebook) -> None:
    _write_csv(self, gradebook)
    if (course := getattr(self.parent, "coursedir", None)) and _is_ours(course):
        nbgrader_csv.correct(Path(self.to or "grades.csv"), Path(course.root))


def _nmsgrade(self: BaseConverter, command: str, *arguments: str) -> None:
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
