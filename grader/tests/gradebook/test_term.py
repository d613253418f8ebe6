"""A term's accidents change no grade for the worse."""

import csv
import shutil
import subprocess
import sys
from itertools import permutations
from random import Random

import nbformat
import notebook_edits as edits
import pytest
from downloads import ASSIGNMENT, moodle, packed, saved

from nmsgrade.cli import main
from nmsgrade.gradebook import database

pytestmark = pytest.mark.usefixtures("without_pool")

F2, F3 = "F2_ap_invariance.ipynb", "F3_soft_nms.ipynb"
PROOF = "invariance_proof", "F2_ap_invariance", ASSIGNMENT
OTHER_ASSIGNMENT = {"work.ipynb": edits.as_file(edits.solved())}


@pytest.fixture
def right(made):
    return {path.name: path.read_bytes() for path in (made / "source" / ASSIGNMENT).iterdir()}


@pytest.fixture
def blank(made):
    return {path.name: path.read_bytes() for path in (made / "release" / ASSIGNMENT).iterdir()}


def rows(course):
    with open(course / "results" / ASSIGNMENT / "grades.csv", encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def nmsgrade(command, course, *arguments):
    assert main([command, ASSIGNMENT, *map(str, arguments), "--course", str(course)]) == 0
    return rows(course)


def scores(course):
    """Those of grades.csv, which must be the gradebook's too."""
    found = {student: float(row["score"]) for student, row in rows(course).items()}
    with database.opened(course) as book:
        entered = {one.student.id: one.score for one in book.assignment_submissions(ASSIGNMENT)}
    assert found == pytest.approx(entered)
    return found


def give(course, *cell, **marks):
    """As Formgrader does."""
    with database.opened(course) as book:
        for name, value in (marks | {"needs_manual_grade": False}).items():
            setattr(book.find_grade(*cell), name, value)
            book.db.commit()


@pytest.mark.slow
def test_a_terms_downloads_give_the_same_grades_in_any_order(made, tmp_path, right, blank, capsys):
    half, whole = {F2: right[F2], F3: blank[F3]}, {F3: right[F3]}
    downloads = [
        moodle(tmp_path / "1.zip", 1, Ada_1=half, Bo_2=whole, Cy_3=whole, Di_4=whole),
        moodle(
            tmp_path / "2.zip", 8, Ada_1=whole, Bo_2=OTHER_ASSIGNMENT, Cy_3={F3: right[F3][:99]}
        ),
        moodle(tmp_path / "3.zip", 15, Ada_1=whole, Di_4=blank),
    ]
    orders, finals = [downloads, *Random(0).sample(list(permutations(downloads))[1:], 2)], []
    for number, order in enumerate(orders):
        course = shutil.copytree(made, tmp_path / str(number))
        for download in order:
            nmsgrade("run", course, download)
        finals.append(rows(course))
    assert finals[0] == finals[1] == finals[2]
    f2 = scores(course)["Ada_1"] - 13
    assert f2 > 0 and scores(course) == {"Ada_1": 13 + f2, "Bo_2": 13, "Cy_3": 13, "Di_4": 13}
    capsys.readouterr()
    assert nmsgrade("run", course, downloads[0]) == finals[0]
    said = capsys.readouterr().out
    assert "Graded 0" in said and "Passed over, because newer work counts: Ada_1." in said


def test_another_assignments_zip_is_refused(course, tmp_path, right, capsys):
    def everything():
        return {path: path.read_bytes() for path in course.rglob("*") if path.is_file()}

    whole = {F3: right[F3]}
    nmsgrade("run", course, moodle(tmp_path / "1.zip", 1, Ada_1=whole))
    before = everything()
    wrong = moodle(tmp_path / "2.zip", 2, Ada_1=OTHER_ASSIGNMENT, Bo_2=OTHER_ASSIGNMENT, Cy_3=whole)
    assert main(["run", ASSIGNMENT, str(wrong), "--course", str(course)]) == 1
    assert "holds work on 1-chapter" in capsys.readouterr().err and everything() == before


def test_autograding_unchanged_work_keeps_every_status(course, tmp_path, right, capsys):
    students = {
        "Ada_1": {F3: right[F3], F2: right[F2][:99]},
        "Bo_2": OTHER_ASSIGNMENT,
        "Cy_3": {"work.pdf": b"%PDF"},
        "Di_4": {F3: right[F3], "Untitled.ipynb": edits.as_file([])},
    }
    before = nmsgrade("run", course, moodle(tmp_path / "1.zip", 1, **students))
    assert [row["score"] for row in before.values()] == ["", "", "", "13"]
    assert nmsgrade("run", course, course / "submitted") == before
    assert "Graded 0" in capsys.readouterr().out


def test_mailed_zips_of_one_name_are_two_students_who_can_be_named(course, tmp_path, right):
    name = f"{ASSIGNMENT}-hand-in.zip"
    ada = saved(tmp_path / "a" / name, packed({F2: right[F2]}, 1))
    bo = saved(tmp_path / "b" / name, packed({F3: right[F3]}, 1))
    [nameless] = nmsgrade("run", course, ada)
    give(course, *PROOF, nameless, manual_score=2)
    [other] = nmsgrade("run", course, bo).keys() - {nameless}
    before = scores(course)
    named = nmsgrade("run", course, ada, "--student", "Ada Byron")
    assert named["Ada Byron"]["invariance_proof"] == "2"
    assert scores(course) == {"Ada Byron": before[nameless], other: 13}
    shutil.copy(ada, bo.with_name(f"{ASSIGNMENT}-hand-in (1).zip"))
    assert nmsgrade("run", course, bo.parent) == named


def reweight(course, file, cell, factor):
    notebook = nbformat.read(path := course / "source" / ASSIGNMENT / file, 4)
    next(c for c in notebook.cells if c.id == cell).metadata.nbgrader.points *= factor
    nbformat.write(notebook, path)


def test_reweighting_gives_one_scale_whichever_command_comes_next(course, tmp_path, right):
    both = {F2: right[F2], F3: right[F3]}
    first = nmsgrade("run", course, moodle(tmp_path / "1.zip", 1, Ada_1=both))["Ada_1"]
    give(course, *PROOF, "Ada_1", manual_score=2)
    soft_nms, total = float(first["soft_nms"]), float(first["score"]) + 2

    reweight(course, F3, "marks_soft_nms", 2)
    reweight(course, F2, PROOF[0], 2)
    nmsgrade("report", course)
    assert scores(course) == {"Ada_1": total + soft_nms + 2}
    shown = nbformat.read(course / "autograded/Ada_1" / ASSIGNMENT / F2, 4)
    with database.opened(course) as book:
        points = book.find_grade(*PROOF, "Ada_1").max_score
    assert next(c for c in shown.cells if c.id == PROOF[0]).metadata.nbgrader.points == points

    reweight(course, F2, PROOF[0], 2)
    release = [sys.executable, "-m", "nbgrader", "generate_assignment", ASSIGNMENT, "--force"]
    subprocess.run(release, cwd=course, check=True, capture_output=True)
    late = nmsgrade("run", course, moodle(tmp_path / "2.zip", 2, Bo_2={F3: right[F3]}))
    assert late["Ada_1"]["max_score"] == late["Bo_2"]["max_score"] != first["max_score"]
    assert scores(course) == {"Ada_1": total + soft_nms + 6, "Bo_2": 13 + soft_nms}


def test_export_counts_marks_on_any_row_and_refreshes_the_results(course, tmp_path, right):
    nmsgrade("run", course, moodle(tmp_path / "1.zip", 1, Ada_1={F3: right[F3]}))
    where = "F3_soft_nms", ASSIGNMENT, "Ada_1"
    give(course, "check_soft_nms", *where, extra_credit=1.5, manual_score=0.25)
    give(course, "marks_soft_nms", *where, extra_credit=1)
    sheet = "Identifier,Full name,Status,Grade,Maximum Grade\nParticipant 1,Ada,Submitted,,100\n"
    nmsgrade("export", course, saved(tmp_path / "lms.csv", sheet.encode()), "--partial")
    assert scores(course) == {"Ada_1": 15.75}
    assert ",31.50," in (tmp_path / "lms-graded.csv").read_text(encoding="utf-8")
    page = course / "results" / ASSIGNMENT / "feedback/Ada_1.html"
    assert "15.75" in page.read_text(encoding="utf-8")


def test_a_lesson_redone_in_a_fresh_folder_leaves_the_others_their_points(
    course, tmp_path, right, blank
):
    nmsgrade("run", course, moodle(tmp_path / "1.zip", 1, Ada_1=right | {F3: blank[F3]}))
    for day in (2, 3):  # the next download has the same files again
        nmsgrade("run", course, moodle(tmp_path / f"{day}.zip", day, Ada_1=blank | {F3: right[F3]}))
        assert scores(course) == {"Ada_1": 44}


def test_only_the_instructor_can_replace_answers_by_blanks(course, tmp_path, right, blank):
    for day, files in enumerate([right, right | {F3: blank[F3]}, blank], start=1):
        nmsgrade("run", course, moodle(tmp_path / f"{day}.zip", day, Ada_1=files))
        assert scores(course) == {"Ada_1": 44}
    report = (course / "results" / ASSIGNMENT / "report.html").read_text(encoding="utf-8")
    assert "the newest hand-in has no answers to" in report
    assert "Handed in more than once (1)" in report and "Repaired" not in report
    (course / "submitted/Ada_1" / ASSIGNMENT / F3).write_bytes(blank[F3])
    nmsgrade("run", course, course)
    assert scores(course) == {"Ada_1": 44 - 13}


def test_only_some_lessons_count_and_the_others_keep_their_marks(term, right, capsys):
    def only(*words, code=0):
        assert main(["init", str(term.course), "--only", *words]) == code
        return capsys.readouterr()[code]

    assert "has 27 points, from F2_ap_invariance, F3_soft_nms" in only("f2,", "F3_soft_nms")
    assert sorted(path.name for path in term.course.glob(f"release/{ASSIGNMENT}/**/*")) == [F2, F3]
    term.do("due", "2026-03-02 23:00", "--timezone=UTC")
    term.run(1, Ada_1=right, Bo_2={F3: right[F3]}, Cy_3={F2: right[F2]})
    term.mark("Ada_1", 1, "Say why the order stays.")
    term.do("due", "2026-03-09", "--student=Bo_2")
    before, files = term.scores(), term.rows()
    assert {row["max_score"] for row in files.values()} == {"27"} and before["Bo_2"] == 13
    assert "degenerate_ious" not in term.page("report") + term.page("feedback/Ada_1")

    assert "F3" in only("F9", code=1) and term.rows() == files
    only("F3")
    assert [row["score"] for row in term.rows().values()] == ["13", "13", ""]
    assert "optional lessons" in term.rows()["Cy_3"]["status"]
    assert "Say why" not in term.page("feedback/Ada_1") and term.rows()["Bo_2"]["max_score"] == "13"
    assert main(["init", str(term.course), "--update", ASSIGNMENT]) == 0
    assert [path.name for path in term.course.glob(f"source/{ASSIGNMENT}/*.ipynb")] == [F3]

    assert main(["solutions", str(term.tmp_path / "solved"), f"--course={term.course}"]) == 0
    assert (term.tmp_path / "solved" / ASSIGNMENT / F2).exists()

    only(ASSIGNMENT)
    assert term.scores()["Ada_1"] > before["Ada_1"] and term.rows()["Bo_2"]["max_score"] == "50"
    assert (term.course / "submitted/Ada_1" / ASSIGNMENT / "F1_degenerate_iou.ipynb").exists()
    shutil.rmtree(term.course / "source" / ASSIGNMENT)
    only("F2", F3)
    assert term.rows() == files and "Say why" in term.page("feedback/Ada_1")
    assert "Bo_2 has until" in term.do("due")
