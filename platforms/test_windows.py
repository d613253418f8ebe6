"""Both programs on Windows Python under Wine, in a console, for a user with ő in their name."""

import csv
import json
import re
import shutil
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from tempfile import TemporaryFile
from urllib.parse import urlsplit
from urllib.request import urlopen
from zipfile import ZipFile

import pexpect
import pytest
import wine
from browser.driver import Notebook, blank_notebook, chromium
from downloads import ASSIGNMENT, moodle, saved
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect
from wine import windows_path

from nmsgrade.authoring.colab import write_colab
from nmsgrade.cli import main as nmsgrade
from nmslab import samples
from nmslab.cli import main as nmslab

PATIENCE = 600  # seconds
WORK = wine.USER / "Őszi félév"
LESSON = "F1_degenerate_iou.ipynb"
ANNA, LI = "Kővári_Anna_1", "李明_2"
WORKSHEET = (
    "Identifier,Full name,Grade,Maximum Grade\r\n"
    "Participant 1,Kővári Anna,,50\r\nParticipant 2,李明,,50\r\nParticipant 3,Con,,50\r\n"
)
SERVER = "--no-browser", "--port=0"
TRY_TO_DELETE = """import os, sys
try: os.remove(sys.argv[1])
except PermissionError: print('read-only')"""


class Console:
    """A program in a Windows console of its own."""

    def __init__(self, program, *arguments, folder=WORK):
        command = [windows_path(wine.SCRIPTS / f"{program}.exe"), *map(str, arguments)]
        self.terminal = pexpect.spawn(
            str(wine.WINE),
            command,
            cwd=folder,
            env=wine.environment(),
            dimensions=(200, 400),
            encoding="utf-8",
            timeout=PATIENCE,
        )
        self.raw = ""

    @property
    def text(self):
        spaced = re.sub(r"\x1b\[(\d*)C", lambda move: " " * int(move[1] or 1), self.raw)
        return re.sub(r"\x1b\[[\d;?]*[A-Za-z]|\r", "", spaced)

    def wait_for(self, pattern):
        while not (found := re.search(pattern, self.text)):
            try:
                self.raw += self.terminal.read_nonblocking(4096, PATIENCE)
            except (pexpect.EOF, pexpect.TIMEOUT):
                pytest.fail(f"It did not print {pattern!r}:\n{self.text}")
        return found

    def end(self, status=0):
        self.raw += self.terminal.read()
        assert self.terminal.wait() == status, self.text
        assert "Traceback" not in self.text and "Warning" not in self.text, self.text
        return self.text


def run(*command, status=0, folder=WORK):
    return Console(*command, folder=folder).end(status)


def redirected(program, *arguments):
    """As `> log.txt` gives it, which is in code page 1252."""
    command = [wine.WINE, windows_path(wine.SCRIPTS / f"{program}.exe"), *arguments]
    with TemporaryFile() as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        done = subprocess.run(command, cwd=WORK, env=wine.environment(), **streams)
        log.seek(0)
        output = log.read().decode("cp1252")
    assert done.returncode == 0, output
    return output


@contextmanager
def serving(*command, status=0):
    """A server, which Ctrl+C must then stop."""
    console = Console(*command, *SERVER)
    try:
        yield console
        console.terminal.sendintr()
        console.terminal.timeout = 60
        console.end(status)
    finally:
        console.terminal.close(force=True)


def link_in(console):
    return console.wait_for(r"(http://(?:localhost|127\.0\.0\.1):\d+/)(\S*)\?token=(\w+)\s")


def wait_until_it_listens(console, port):
    """JupyterLab prints its link a moment before that."""
    with socket.socket() as line:
        while line.connect_ex(("127.0.0.1", port)) and console.terminal.isalive():
            time.sleep(0.1)


@pytest.fixture(scope="module", autouse=True)
def windows():
    with wine.running():
        shutil.rmtree(WORK, ignore_errors=True)
        WORK.mkdir()
        yield


@pytest.fixture
def page():
    with chromium() as browser:
        yield browser.new_page()


def test_it_is_windows_with_a_console_and_a_code_page():
    code = "import sys; print(sys.platform, sys.stdout.isatty(), sys.stdout.encoding)"
    assert "win32 True utf-8" in run("python", "-c", code)
    assert "win32 False cp1252" in redirected("python", "-c", code)


# The learner's commands


def test_start_serves_a_widget_and_a_check(page):
    (WORK / "munkám").mkdir()
    blank_notebook(WORK / "munkám" / "új.ipynb")
    with serving("nmslab", "start", "munkám", "--LabApp.expose_app_in_browser=True") as console:
        address, _, token = link_in(console).groups()
        wait_until_it_listens(console, urlsplit(address).port)
        notebook = Notebook(page, (address, token), "új.ipynb")
        panel = notebook.show("from nmslab import check, widgets\nwidgets.Overlap()")
        expect(panel).to_contain_text("IoU")
        expect(notebook.run(1, "check.compute_iou(lambda a, b: 0.5)")).to_contain_text("Not yet")
        page.close()
    assert r"Kovács Győző\Őszi félév\munkám" in console.text


def test_demo_shows_a_scene(page):
    with serving("nmslab", "demo") as console:
        page.goto(link_in(console)[0].strip(), timeout=PATIENCE * 1000)
        expect(page.locator(".nms-slide h1")).to_be_visible()
        page.close()


def test_ctrl_c_stops_a_demo_that_nobody_has_opened():
    with serving("nmslab", "demo") as console:
        console.wait_for("Press Ctrl")
        with pytest.raises(pexpect.TIMEOUT):  # by now it sleeps, and only a signal can wake it
            console.terminal.expect(pexpect.EOF, timeout=3)


def test_check_and_pack_score_the_model_answers():
    run("nmsgrade", "solutions", "solved", ASSIGNMENT)
    passed = r"(\d+) of \1 checks pass"
    assert re.search(passed, run("nmslab", "check", rf"solved\{ASSIGNMENT}\{LESSON}"))
    output = redirected("nmslab", "pack", rf"solved\{ASSIGNMENT}")
    assert re.search(passed, output) and "44 of 44" in output
    with ZipFile(WORK / "solved" / f"{ASSIGNMENT}-hand-in.zip") as archive:
        assert f"{ASSIGNMENT}/{LESSON}" in archive.namelist()


def test_evaluate_compare_and_tune(capsys):
    files = [windows_path(path) for path in (samples.TRUTH, samples.DETECTIONS)]
    assert nmslab(["evaluate", str(samples.TRUTH), str(samples.DETECTIONS)]) == 0
    output = run("nmslab", "evaluate", *files, "--report", "jelentés.html")
    assert " ".join(capsys.readouterr().out.split()) in " ".join(output.split())
    assert "<svg" in (WORK / "jelentés.html").read_text(encoding="utf-8")
    assert "the same mAP" in run("nmslab", "compare", *files, files[1])
    assert "To measure mAP" in redirected("nmslab", "tune", *files)


# The instructor's commands


def grade(command, *arguments, course="course", status=0):
    return run("nmsgrade", command, ASSIGNMENT, *arguments, "--course", course, status=status)


def scores(course):
    with open(course / "results" / ASSIGNMENT / "grades.csv", encoding="utf-8-sig") as file:
        return {row["student"]: row["score"] for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def made():
    assert "is ready" in run("nmsgrade", "init", "made")
    return WORK / "made"


@pytest.fixture(scope="module")
def download(made):
    """Anna has every model answer. Li has a blank lesson, and files that Windows cannot hold."""
    right = {path.name: path.read_bytes() for path in (made / "source" / ASSIGNMENT).iterdir()}
    blank = json.loads((made / "release" / ASSIGNMENT / LESSON).read_bytes())
    files = dict.fromkeys(["nul.txt", "aux.csv", "dot.txt.", "Data.txt", "data.txt"], b"1")
    blank["cells"].append(new_code_cell(f"names = {list(files)}"))
    (WORK / "lms.csv").write_bytes(WORKSHEET.encode("utf-8-sig"))
    students = {"Kővári Anna_1": right, "李明_2": {LESSON: json.dumps(blank), **files}}
    return moodle(WORK / "class.zip", 1, **students)


@pytest.fixture(scope="module")
def graded(made, download):
    course = shutil.copytree(made, WORK / "graded")
    assert "Graded 2" in grade("run", download.name, course=course.name)
    return course


@pytest.fixture
def course(graded):
    shutil.rmtree(WORK / "course", ignore_errors=True)
    return shutil.copytree(graded, WORK / "course")


def test_init_makes_a_gradebook_and_update_replaces_an_assignment(made):
    course = shutil.copytree(made, WORK / "updated")
    assert rf"replaced\{ASSIGNMENT}\1" in run("nmsgrade", "init", "updated", "--update", ASSIGNMENT)
    with closing(sqlite3.connect(course / "gradebook.db")) as database:
        assert (ASSIGNMENT,) in database.execute("SELECT name FROM assignment")
    lesson = f"source/{ASSIGNMENT}/{LESSON}"
    assert (course / lesson).read_bytes() == (made / lesson).read_bytes()


def test_build_writes_the_same_notebooks():
    assert "agrees" in run("nmsgrade", "build", "--check", folder=wine.CLONE)


def test_run_gives_the_scores_that_linux_gives(made, download, graded, tmp_path):
    linux = shutil.copytree(made, tmp_path / "course")
    assert nmsgrade(["run", ASSIGNMENT, str(download), "--course", str(linux)]) == 0
    assert scores(graded) == {ANNA: "44", LI: "0"}
    grades = f"results/{ASSIGNMENT}/grades.csv"
    assert (graded / grades).read_bytes() == (linux / grades).read_bytes()
    kept = {path.name.lower() for path in (graded / "submitted" / LI / ASSIGNMENT).iterdir()}
    assert kept == {LESSON.lower(), "data.txt"}


def test_mailed_work_with_an_endless_cell_is_graded_and_merged(course):
    notebook = json.loads((course / "source" / ASSIGNMENT / LESSON).read_bytes())
    notebook["cells"].insert(0, new_code_cell("while True: pass"))
    saved(WORK / "mail" / "li" / LESSON, json.dumps(notebook).encode())
    assert "Graded 1" in grade("run", "mail")
    assert float(earned := scores(course)["li"]) > 0

    (WORK / "mail" / "li").rename(WORK / "mail" / "LI")
    assert "cannot tell LI from li" in grade("run", "mail", status=1)
    assert f"{LI} now has the work" in grade("merge", "li", LI)
    assert scores(course) == {ANNA: "44", LI: earned}


def test_nbgraders_read_only_notebooks_are_replaced_and_removed(course):
    """Stock nbgrader leaves them so. Unlike Linux, Windows refuses to replace such a file."""
    folders = [course / "autograded" / student / ASSIGNMENT for student in (ANNA, LI)]
    for folder in folders:
        (folder / LESSON).chmod(0o444)
    assert "read-only" in run("python", "-c", TRY_TO_DELETE, windows_path(folders[0] / LESSON))
    grade("remove", LI)
    assert not folders[1].exists()
    shutil.rmtree(course / "results" / ASSIGNMENT / "cache")
    grade("report")
    assert scores(course) == {ANNA: "44"}


def test_the_workers_guards_hold():
    tests = wine.CLONE / "grader/tests"
    only_their_conftest = f"--confcutdir={windows_path(tests)}"
    file = windows_path(tests / "judging/test_deno_guards.py")
    printed = run("pytest", "-q", "-p", "no:cacheprovider", only_their_conftest, file)
    assert re.search(r"\d+ passed in", printed)


def test_site_has_the_course_and_its_python(face_model):
    keep = "import sys; from nmslab import faces; faces.get_model(sys.argv[1])"
    run("python", "-c", keep, windows_path(face_model))  # or `site` would download it
    assert "is ready" in run("nmsgrade", "site", "site")
    listing = WORK / "site/jupyter/api/contents" / ASSIGNMENT / "all.json"
    assert f"{ASSIGNMENT}/{LESSON}" in {
        f["path"] for f in json.loads(listing.read_bytes())["content"]
    }
    settings = json.loads((WORK / "site/jupyter/jupyter-lite.json").read_bytes())
    extensions = settings["jupyter-config-data"]["federated_extensions"]
    assert len(extensions) == 3
    for one in extensions:
        assert "\\" not in one["load"]
        assert (WORK / "site/jupyter/extensions" / one["name"] / one["load"]).is_file()
    assert (WORK / "site/pyodide/pyodide.asm.wasm").is_file()


def test_roster_due_team_and_remove(course):
    assert "Handed in nothing: _Con_3" in grade("roster", "lms.csv")
    assert "18:00 Europe/Budapest (UTC+01:00)" in grade("due", "2026-03-01 18:00")
    assert f"{ANNA} goes to _Con_3" in grade("team", ANNA, "Con")
    assert r"\u674e\u660e_2 is removed" in redirected(
        "nmsgrade", "remove", ASSIGNMENT, LI, "--course=course"
    )
    assert scores(course) == {ANNA: "44", "_Con_3": "44"}
    assert f"{LI} is back" in grade("remove", LI, "--undo")
    assert scores(course)[LI] == "0"


def test_export(course):
    assert "Wrote 2 of 3 grades" in grade("export", "lms.csv", "--partial")
    assert "Kővári Anna,44.00,50\r\n" in (WORK / "lms-graded.csv").read_bytes().decode()
    with ZipFile(WORK / "lms-feedback.zip") as archive:
        assert "Kővári Anna_1_assignsubmission_file/feedback.html" in archive.namelist()


def test_new_grades_wait_while_the_file_is_open_elsewhere(course):
    code = rf"f = open(r'course\results\{ASSIGNMENT}\grades.csv'); print('open'); input()"
    spreadsheet = Console("python", "-c", code)
    spreadsheet.wait_for("open")
    assert "open in another program" in grade("remove", LI, status=1)
    spreadsheet.terminal.send("\r")
    spreadsheet.end()
    assert "See report.html" in grade("report")
    assert scores(course) == {ANNA: "44"}


def test_review_shows_the_answers_and_ctrl_c_updates_the_results(course, page):
    (course / "results" / ASSIGNMENT / "grades.csv").unlink()
    with serving("nmsgrade", "review", "course") as console:
        address, _, token = (link := link_in(console)).groups()
        page.goto(link[0].strip())
        expect(page.locator("body")).to_contain_text("invariance_proof")
        with urlopen(f"{address}formgrader/api/submissions/{ASSIGNMENT}?token={token}") as reply:
            assert ANNA in {row["student"] for row in json.load(reply)}
        page.close()
    assert scores(course) == {ANNA: "44", LI: "0"}


def test_quizzes_are_as_on_linux(made, download):
    linux = shutil.copytree(made, WORK / "linux")
    for kind in ("--lms=moodle", "--lms=canvas", "--roster=lms.csv"):
        run("nmsgrade", "quiz", "hét 5", "iou", "--course=made", kind)
        own = kind.replace("lms.csv", str(WORK / "lms.csv"))
        assert nmsgrade(["quiz", "hét 5", "iou", f"--course={linux}", own]) == 0
    ours, theirs = (course / "quizzes" / "hét 5" for course in (made, linux))
    for name in ("moodle.xml", "sheets.html", "key.html"):
        assert (ours / name).read_bytes() == (theirs / name).read_bytes()
    assert contents(ours / "canvas.zip") == contents(theirs / "canvas.zip")


def contents(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_colab_is_as_on_linux(tmp_path):
    run("nmsgrade", "colab", "colab", "https://example.edu/nms")
    write_colab(tmp_path, "https://example.edu/nms")
    for name in ("README.md", f"{ASSIGNMENT}/{LESSON}"):
        assert (WORK / "colab" / name).read_bytes() == (tmp_path / name).read_bytes()
    [wheel] = tmp_path.glob("*.whl")
    assert contents(WORK / "colab" / wheel.name).keys() == contents(wheel).keys()


def test_gradescope_has_scripts_that_linux_runs(made):
    assert "Upload" in grade("gradescope", course="made")
    with ZipFile(made / f"{ASSIGNMENT}-autograder.zip") as archive:
        for script in map(archive.getinfo, ["setup.sh", "run_autograder"]):
            assert b"\r" not in archive.read(script)
            assert script.create_system == 3 and script.external_attr >> 16 & 0o111  # 3 is Unix
        assert f"course/source/{ASSIGNMENT}/{LESSON}" in archive.namelist()
