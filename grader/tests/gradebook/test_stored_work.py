"""Work that a release stored still opens, through the commands, and loses nothing."""

import csv
import json
import re
import shutil
import subprocess
import sys
import tarfile
from html import unescape
from itertools import count
from pathlib import Path

import pytest
from downloads import canvas, moodle, saved
from stopping import stopped_at

from nmsgrade.cli import main as nmsgrade
from nmsgrade.gradebook import database
from nmsgrade.gradebook.course import release
from nmsgrade.gradebook.grades import as_they_stand
from nmsgrade.gradebook.migration import migrate
from nmsgrade.marking.session import Request, Session
from nmsgrade.marking.sheet import Question
from nmslab.cli import main as nmslab
from nmslab.notebooks.plan import plan
from nmslab.notebooks.reading import installed_lessons, lessons_in

pytestmark = pytest.mark.usefixtures("without_pool")

EXERCISES = "2-exercises"
LMS_FILES = {  # of format 1, each with its grade column left empty; then whose grade the row gets
    EXERCISES: (
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade\n"
        "Participant 105,Student 05,s05@example.org,Submitted,,{maximum}\n",
        "Student_05_105",
    ),
    "3-practice": (
        "Student,ID,SIS Login ID,Section,3 Practice (8)\n"
        "    Points Possible,,,,{maximum}\n"
        "Student 07,207,s07,A,\n",
        "student07_207",
    ),
}
both_formats = pytest.mark.parametrize("number", [1, 2])


def opened(number, folder):
    """The stored course directory, and what its release gave."""
    with tarfile.open(Path(__file__).parents[1] / f"format{number}/work.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "course", json.loads((folder / "expected.json").read_bytes())


def do(course, command, assignment, *words):
    assert nmsgrade([command, assignment, *map(str, words), f"--course={course}"]) == 0


def notebooks(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.ipynb")}


def words(page):
    return unescape(re.sub(r"<[^>]*>", "", page.read_text(encoding="utf-8")))


def rows(course, assignment):
    with open(course / "results" / assignment / "grades.csv", encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def assert_nothing_is_lost(course, assignment, students):
    folder, now = course / "results" / assignment, rows(course, assignment)
    assert now.keys() == students.keys()
    results = {one.student: one for one in as_they_stand(course, assignment).of_students}
    for student, then in students.items():
        state = re.match(r"\w+", then["row"]["status"])[0]
        assert now[student]["status"].startswith(state)
        assert now[student].items() >= (then["row"] | {"status": now[student]["status"]}).items()
        if state != "missing":
            changed = [answer.id for answer in results[student].answers if answer.changed]
            assert changed == then.get("changed", [])
            feedback = words(folder / "feedback" / f"{student}.html")
            for comment in then["comments"]:
                assert feedback.count(comment) == then["comments"].count(comment)
            assert all(title.replace("`", "") in feedback for title in then["mistakes"])
    for page in [folder / "grades.csv", *folder.rglob("*.html")]:
        page.unlink()  # so that the next command has to write it


@both_formats
def test_a_working_copy_earns_the_same_points(number, tmp_path, capsys):
    _, expected = opened(number, tmp_path)
    assert nmslab(["check", str(tmp_path / "learner"), "--brief"]) == 0
    lines = re.findall(r"(\S+/\S+)  (\w+):", capsys.readouterr().out)
    assert {name: points for points, name in lines}.items() >= expected["learner"].items()


@pytest.mark.parametrize(("number", "lessons"), [(1, 18), (2, 22)])
def test_older_given_cells_are_not_taken_for_a_learners_work(number, lessons, tmp_path):
    blanks = lessons_in(opened(number, tmp_path)[0] / "release")
    assert len(blanks) == lessons
    for name, blank in blanks.items():
        found = plan(blank, installed_lessons()[name])
        assert (found.own_code, found.written, found.added, found.repairs) == ([], {}, [], []), name


def test_starting_leaves_a_working_copy_alone(tmp_path, monkeypatch):
    opened(1, tmp_path)
    before = notebooks(tmp_path / "learner")
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "runtime"))
    program = shutil.which("nmslab", path=Path(sys.executable).parent)
    command = [program, "start", tmp_path / "learner", "--no-browser", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            assert any("JupyterLab runs" in line for line in server.stdout)
        finally:
            server.kill()
    assert len(before) == 19 and notebooks(tmp_path / "learner").items() >= before.items()


@both_formats
def test_a_course_directory_opens_with_the_same_grades(number, tmp_path):
    course, expected = opened(number, tmp_path)
    before = notebooks(course / "results") | notebooks(course / "submitted")
    for assignment, students in expected["course"].items():
        do(course, "report", assignment)
        assert_nothing_is_lost(course, assignment, students)
        do(course, "run", assignment, course)
        assert_nothing_is_lost(course, assignment, students)
    assert notebooks(course).items() >= before.items()
    for assignment, (text, student) in LMS_FILES.items() if number == 1 else ():
        then = expected["course"][assignment][student]["row"]
        sheet = saved(tmp_path / "lms.csv", text.format(maximum=then["max_score"]).encode())
        do(course, "export", assignment, sheet)
        filled = (tmp_path / "lms-graded.csv").read_text(encoding="utf-8-sig").splitlines()[-1]
        assert float(filled.split(",")[4]) == float(then["score"])


def test_the_decisions_of_format_2_hold_and_can_be_undone(tmp_path, capsys):
    course, expected = opened(2, tmp_path)
    for download in sorted((tmp_path / "downloads").glob("moodle-*.zip"), reverse=True):
        do(course, "run", EXERCISES, download)
    assert_nothing_is_lost(course, EXERCISES, expected["course"][EXERCISES])
    do(course, "due", EXERCISES)
    assert re.findall(r"(\w+) has until", capsys.readouterr().out) == ["Cy_Roy_13", "Di_Park_14"]

    do(course, "remove", EXERCISES, "Kit_Lowe_21", "--undo")
    do(course, "team", EXERCISES, "Hal_Ito_18")
    students = expected["restored"][EXERCISES]
    assert_nothing_is_lost(course, EXERCISES, students)
    for lesson, cell in [
        ("F1_degenerate_iou", "why_half_open"),
        ("F2_ap_invariance", "invariance_proof"),
    ]:
        request = Request(question=Question(EXERCISES, lesson, cell), names=True)
        answers = Session(course).exchange(request)["sheet"]["answers"]
        items = {one["name"].split()[0]: set(one["items"]) for one in answers if one["items"]}
        then = {id_.split("_")[0]: own["items"].get(cell) for id_, own in students.items()}
        assert items and items == {name: set(own) for name, own in then.items() if own}
    with database.opened(course) as book:
        assert book.find_submission_notebook("F2_ap_invariance", EXERCISES, "Kit_Lowe_21").flagged

    do(course, "merge", EXERCISES, "zoe-by-mail", "--undo")
    mail, own = (rows(course, EXERCISES)[id_] for id_ in ("zoe-by-mail", "Zoë_Müller_20"))
    merged = students["Zoë_Müller_20"]["row"]
    assert (mail["why_half_open"], own["why_half_open"]) == (merged["why_half_open"], "0")
    assert float(mail["score"]) + float(own["score"]) == float(merged["score"])


@pytest.mark.parametrize(("day", "counts"), [("2026-12-30", False), ("2027-01-02", True)])
def test_only_a_newer_download_replaces_the_work_of_format_1(day, counts, tmp_path, capsys):
    course, expected = opened(1, tmp_path)  # it was graded on 2027-01-01
    lesson = "F3_soft_nms.ipynb"
    blank = (course / "release" / EXERCISES / lesson).read_bytes()
    worse = {lesson: blank.replace(b"raise NotImplementedError()", b"return None")}
    do(course, "run", EXERCISES, moodle(tmp_path / "1.zip", day, **{"Student 05_105": worse}))
    then = expected["course"][EXERCISES]["Student_05_105"]["row"]["score"]
    assert (rows(course, EXERCISES)["Student_05_105"]["score"] != then) == counts
    assert ("Newer work" in capsys.readouterr().out) == counts


@both_formats
def test_an_interrupted_migration_is_finished_by_the_next(number, tmp_path):
    course, expected = opened(number, tmp_path)
    for writes in count():
        with stopped_at(writes // 2, course) as stop:
            migrate(course)
        if not stop.has_come:
            break
    assert writes > 10 and (course / "nmsgrade.json").stat().st_mode & 0o077 == 0
    do(course, "report", EXERCISES)
    assert_nothing_is_lost(course, EXERCISES, expected["course"][EXERCISES])


@both_formats
@pytest.mark.parametrize(
    ("file", "damage", "why"),
    [
        ("gradebook.db", None, "gradebook.db is missing"),
        ("gradebook.db", b"no database", "cannot be used"),
        ("results/1-chapter/kept/s02.json", b"[]", "s02.json is damaged"),
    ],
)
def test_a_damaged_directory_is_not_converted(number, file, damage, why, tmp_path, capsys):
    course, _ = opened(number, tmp_path)
    saved(course / file, damage) if damage else (course / file).unlink()
    assert nmsgrade(["report", EXERCISES, "--course", str(course)]) == 1
    assert why in capsys.readouterr().err
    assert json.loads((course / "nmsgrade.json").read_bytes())["format"] == number


def test_a_gradebook_that_nbgrader_made_anew_is_not_converted(tmp_path, capsys):
    course, _ = opened(2, tmp_path)
    (course / "gradebook.db").unlink()
    for source in (course / "source").iterdir():
        release(course, source.name)
    assert nmsgrade(["report", EXERCISES, "--course", str(course)]) == 1
    assert "lacks the due dates and marks" in capsys.readouterr().err


def test_a_mark_that_was_taken_away_after_a_merge_stays_away(tmp_path):
    course, _ = opened(2, tmp_path)
    where = "why_half_open", "F1_degenerate_iou", EXERCISES, "Zoë_Müller_20"
    with database.opened(course) as book:
        book.find_grade(*where).manual_score = book.find_comment(*where).manual_comment = None
        book.db.commit()
    do(course, "report", EXERCISES)
    assert rows(course, EXERCISES)[where[-1]][where[0]] == "pending"
    with database.opened(course) as book:
        assert book.find_comment(*where).manual_comment is None


def test_canvas_work_of_format_1_gets_feedback_once_its_download_is_run_again(tmp_path, capsys):
    course, _ = opened(1, tmp_path)
    text, student = LMS_FILES["3-practice"]
    sheet = saved(tmp_path / "lms.csv", text.format(maximum=10).encode())
    do(course, "export", "3-practice", sheet)
    assert "run Canvas's download again" in capsys.readouterr().out
    files = {path.name: path.read_bytes() for path in course.glob(f"submitted/{student}/*/*")}
    do(course, "run", "3-practice", canvas(tmp_path / "1.zip", 1, **{student: (91, files)}))
    do(course, "export", "3-practice", sheet)
    assert "Wrote 1 feedback page" in capsys.readouterr().out
