"""What nmsgrade changes in nbgrader, under our configuration and under an instructor's own."""

import csv
import os
import pwd
import subprocess
import sys
from datetime import datetime

import nbformat
import pytest
from downloads import ASSIGNMENT, saved
from nbgrader.plugins import CsvExportPlugin

from nmsgrade.cli import main
from nmsgrade.errors import Refusal
from nmsgrade.gradebook import course as courses
from nmsgrade.gradebook import database, nbgrader_csv
from nmsgrade.gradebook.ledger import Ledger

LESSON = "F1_degenerate_iou"
ONLY_THE_CALL = "from nmsgrade.takeover import grade_confined\ngrade_confined()\n"
OWN_PLUGINS = """
from nbgrader.exchange.default import ExchangeCollect
from nbgrader.plugins import CsvExportPlugin

class Collect(ExchangeCollect):
    def copy_files(self):
        super().copy_files()
        print("own plugin")

class Export(CsvExportPlugin):
    def export(self, gradebook):
        super().export(gradebook)
        print("own plugin")

c.ExchangeFactory.collect = Collect
c.ExportApp.plugin_class = Export
"""
CONFIGS = {  # the course's, and the user's or the hub's
    "ours": (courses.CONFIG, ""),
    "only the call": (ONLY_THE_CALL, ""),
    "own plugins": (courses.CONFIG, OWN_PLUGINS),
}
CHANGED_BY_IMPORTS = """
import importlib, sys
import nbgrader.apps, nbgrader.server_extensions.formgrader

def contents():
    modules = [module for name, module in sys.modules.items() if name.startswith("nbgrader")]
    classes = [one for module in modules for one in vars(module).values() if isinstance(one, type)]
    return {(owner, name): value for owner in modules + classes
            for name, value in vars(owner).items() if callable(value)}

before = contents()
for name in ("release", "takeover", "marking.server"):
    importlib.import_module(f"nmsgrade.{name}")
after = contents()
print([name for (owner, name), value in before.items() if after[owner, name] is not value])
"""


@pytest.fixture(params=CONFIGS)
def nbgrader(request, course, tmp_path):
    """Runs a command of nbgrader. A plugin of the instructor's must have its turn."""
    of_course, of_user = CONFIGS[request.param]
    saved(course / "nbgrader_config.py", of_course.encode())
    saved(tmp_path / "user" / "nbgrader_config.py", of_user.encode())

    def run(*words):
        done = subprocess.run(
            [sys.executable, "-m", "nbgrader", *words, "--course=nms-lab"],
            cwd=course,
            env=os.environ | {"JUPYTER_CONFIG_DIR": str(tmp_path / "user")},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr
        assert ("own plugin" in done.stdout) == bool(of_user)

    return run


def test_no_import_changes_nbgrader():
    assert subprocess.check_output([sys.executable, "-c", CHANGED_BY_IMPORTS], text=True) == "[]\n"


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a folder to another account")
def test_forged_work_is_set_aside(nbgrader, course, tmp_path):
    student, inbound = pwd.getpwuid(0).pw_name, tmp_path / "exchange/nms-lab/inbound"
    for day, owner, text in [(1, 0, b"honest"), (2, 42002, b"forged")]:
        folder = inbound / f"{student}+{ASSIGNMENT}+2026-03-0{day} 12:00:00.0 UTC+x"
        saved(folder / "work.txt", text)
        os.chown(folder, owner, owner)
    nbgrader("collect", ASSIGNMENT, f"--Exchange.root={tmp_path / 'exchange'}")
    assert (course / "submitted" / student / ASSIGNMENT / "work.txt").read_bytes() == b"honest"


def test_the_export_has_our_scores_and_quotes_commas(nbgrader, course, tmp_path):
    saved(tmp_path / "class/jo/work.ipynb", b"{")
    assert main(["run", ASSIGNMENT, str(tmp_path / "class"), f"--course={course}"]) == 0
    with database.opened(course) as book:
        book.update_or_create_student("jo", last_name='Doe, "Jr"', first_name="Jo")
        book.add_student("absent, too")
    nbgrader("export", f"--assignment={ASSIGNMENT}")
    with open(course / "grades.csv", encoding="locale") as file:
        rows = {row["student_id"]: row for row in csv.DictReader(file)}
    assert {id_: row["score"] for id_, row in rows.items()} == {"jo": "", "absent, too": "0.0"}
    assert rows["jo"]["last_name"] == 'Doe, "Jr"'


@pytest.mark.filterwarnings("ignore:Object of type .* not in session")  # from `add_submission`
@pytest.mark.parametrize("options", [{}, {"student": [7], "assignment": [ASSIGNMENT]}])
def test_the_export_of_work_that_nbgrader_graded_is_nbgraders_own(course, tmp_path, options):
    ours, theirs = tmp_path / "ours.csv", tmp_path / "theirs.csv"
    with database.opened(course) as book:
        book.update_or_create_assignment(ASSIGNMENT, duedate=datetime(2026, 3, 2, 18))
        book.add_student("7", first_name="Ada", last_name="Byron", email="ada@example.org")
        book.add_student("absent")
        work = book.add_submission(ASSIGNMENT, "7", timestamp=datetime(2026, 3, 3, 9))
        work.notebooks[0].late_submission_penalty = 0.25
        work.notebooks[0].grades[0].manual_score = 1
        book.db.commit()
        nbgrader_csv.write(CsvExportPlugin(to=str(ours), **options), book, course)
        subprocess.run(
            [sys.executable, "-m", "nbgrader", "export", f"--to={theirs}"]
            + [f"--db=sqlite:///{course / 'gradebook.db'}"]
            + [f"--{name}={chosen}" for name, [chosen] in options.items()],
            cwd=tmp_path,  # away from the course's configuration
            check=True,
        )
    assert b",1.0,0.25,0.75," in theirs.read_bytes()
    assert ours.read_bytes() == theirs.read_bytes()


def test_new_points_are_not_saved_without_the_marks(course, monkeypatch):
    def points():
        with database.opened(course) as book:
            return book.find_notebook(LESSON, ASSIGNMENT).max_score

    def fail(ledger):
        raise OSError("The disk is full.")

    before, path = points(), course / "source" / ASSIGNMENT / f"{LESSON}.ipynb"
    notebook = nbformat.read(path, 4)
    graded = next(cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get("grade"))
    graded.metadata.nbgrader.points += 1
    nbformat.write(notebook, path)
    with monkeypatch.context() as patch, pytest.raises(Refusal):
        patch.setattr(Ledger, "save", fail)
        courses.release(course, ASSIGNMENT)
    assert points() == before
    courses.release(course, ASSIGNMENT)
    assert points() == before + 1


def test_a_release_refuses_a_damaged_gradebook(course):
    (course / "gradebook.db").write_bytes(b"This is no database.")
    with pytest.raises(Refusal, match="cannot be used"):
        courses.release(course, ASSIGNMENT)
