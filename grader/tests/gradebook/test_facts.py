"""The facts outlast a term's accidents, and whatever is computed from them can be lost."""

import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from downloads import ASSIGNMENT, packed, saved
from terms import PROOF

from nmsgrade.gradebook import database, update

pytestmark = pytest.mark.usefixtures("without_pool")

F2, F3 = "F2_ap_invariance.ipynb", "F3_soft_nms.ipynb"


@pytest.fixture(scope="module")
def right(made):
    return {name: (made / "source" / ASSIGNMENT / name).read_bytes() for name in (F2, F3)}


def edit_source(course, file, cell, change):
    notebook = nbformat.read(path := course / "source" / ASSIGNMENT / file, 4)
    change(next(one for one in notebook.cells if one.id == cell))
    nbformat.write(notebook, path)


def nbgrader(course, *words):
    command = [sys.executable, "-m", "nbgrader", *words]
    subprocess.run(command, cwd=course, check=True, capture_output=True)


def test_a_corrected_test_is_one_standard_for_all(term, right, course, tmp_path):
    term.run(1, Ada_1={F3: right[F3]}, Bo_2={F2: right[F2]})
    edit_source(course, F3, "marks_soft_nms", lambda cell: cell.update(source="assert False"))
    said = term.do("run", saved(tmp_path / "cy.zip", packed({F3: right[F3]}, 2)))
    assert term.scores()["Ada_1"] == term.scores()["cy"] < 13
    assert "gave other points to: Ada_1." in said


def test_a_mark_outlasts_points_of_0_that_nbgrader_enters_first(term, right, course):
    term.run(1, Ada_1={F2: right[F2]})
    term.mark("Ada_1", 2, "")
    for points, mark in [(0, "0"), (6, "4")]:
        edit_source(
            course, F2, PROOF[0], lambda c, to=points: c.metadata.nbgrader.update(points=to)
        )
        nbgrader(course, "generate_assignment", ASSIGNMENT, "--force")
        with database.opened(course) as book:
            assert book.find_grade(*PROOF, "Ada_1").manual_score == float(mark)
    term.do("report")
    assert term.rows()["Ada_1"][PROOF[0]] == mark


@pytest.mark.parametrize("lost", ["gradebook.db", "hand-ins.json", "history", "history/Ada_1"])
def test_a_lost_fact_is_refused_until_it_is_restored(term, right, course, tmp_path, lost):
    term.run(1, Ada_1={F2: right[F2]})
    term.mark("Ada_1", 2, "")
    path = course / lost if lost == "gradebook.db" else course / "results" / ASSIGNMENT / lost
    backup, sheet = shutil.move(path, tmp_path / "backup"), term.worksheet(Ada_1=("Sent", "-"))
    for words in (["export", sheet], ["run", course], ["due"]):
        assert re.search(f"{lost}.* is missing", term.do(*words, code=1)) and not path.exists()
    if lost == "gradebook.db":
        nbgrader(course, "generate_assignment", ASSIGNMENT, "--force")  # it makes an empty one
        assert "lacks the due dates and marks of 2-exercises" in term.do("report", code=1)
    shutil.move(backup, path)
    term.do("report")
    assert term.rows()["Ada_1"][PROOF[0]] == "2"


def test_without_results_the_downloads_bring_the_same_grades_back(term, right, course):
    term.run(1, Ada_1=right)
    term.mark("Ada_1", 2, "")
    shutil.rmtree(course / "results")
    assert "run all the downloads again" in term.do("report", code=1)
    term.run(1, Ada_1=right)
    assert term.scores() == {"Ada_1": 26}


def test_a_damaged_cache_is_made_again(term, right, course):
    term.run(1, Ada_1=right)
    before = term.rows()
    for path in (course / "results" / ASSIGNMENT / "cache").iterdir():
        path.write_bytes(b'{"key": "\xff')
    term.do("report")
    assert term.rows() == before


def test_what_nbgraders_db_removes(term, right, course):
    term.do("due", "2026-03-02")
    term.run(1, Ada_1={F2: right[F2]}, Bo_2={F3: right[F3]})
    term.mark("Ada_1", 2, "Well argued.")
    term.do("report")  # until a command has seen a mark, only the row has it
    before = term.rows()
    nbgrader(course, "db", "student", "remove", "Ada_1", "--force")
    assert "Removed: Ada_1." in term.do("report") and list(term.scores()) == ["Bo_2"]
    term.do("remove", "Ada_1", "--undo")
    nbgrader(course, "db", "assignment", "remove", ASSIGNMENT, "--force")
    assert "is due Mon 2 Mar" in term.do("due")
    assert term.rows() == before and "Well argued." in term.page("feedback/Ada_1")
    assert term.scores()["Bo_2"] == 13


def test_deleting_a_students_folders_forgets_their_work(term, right, course):
    term.run(1, Ada_1=right, Bo_2=right)
    for folder in (course / "submitted", course / "results" / ASSIGNMENT / "history"):
        shutil.rmtree(folder / "Ada_1")
    term.run(1, Ada_1={F3: right[F3]})
    assert term.scores() == {"Ada_1": 13, "Bo_2": 24}


def test_nbgraders_list_of_students_is_a_roster(term, right, tmp_path):
    text = "id,last_name,first_name,email\ns1,Byron,Ada,ada@example.org\ns2,Li,Bo,\ns3,Roy,Cy,\n"
    term.do("roster", saved(tmp_path / "students.csv", text.encode()))
    for name in ("s1", "Bo Li"):
        saved(tmp_path / "class" / name / F3, right[F3])
    assert "not on the roster" not in term.do("run", tmp_path / "class")
    assert term.scores() == {"s1": 13, "Bo Li": 13, "s3": None}


def test_the_history_of_a_merged_id_is_missed_too(term, right, course):
    term.run(1, Ada_1={F2: right[F2]}, Ada_9={F3: right[F3]})
    term.do("merge", "Ada_9", "Ada_1")
    shutil.rmtree(course / "results" / ASSIGNMENT / "history/Ada_9")
    assert "Ada_9 is missing" in term.do("report", code=1)


def test_lessons_that_were_graded_are_not_replaced_unasked(term, right, course):
    term.run(1, Ada_1={F3: right[F3]})
    shutil.rmtree(course / "source" / ASSIGNMENT)
    assert f"{ASSIGNMENT} is missing" in term.do("run", course, code=1)


def test_a_time_that_is_written_by_hand_overrules_the_others(term, right, course):
    term.do("due", "2026-03-02 12:00", "--timezone=UTC", "--per-day=10")
    term.run(1, Ada_1={F3: right[F3]})
    stamp = course / "submitted/Ada_1" / ASSIGNMENT / "timestamp.txt"
    for day, score in [(3, 11.7), (5, 9.1)]:
        stamp.write_text(f"2026-03-0{day} 09:00:00 UTC")
        term.run(1, Ada_1={F3: right[F3]})
        assert term.scores() == {"Ada_1": score}
    stamp.write_text("05.03.2026 09:00")
    assert "timestamp.txt of Ada_1 is no time" in term.do("report", code=1)
    stamp.unlink()
    assert "changed in submitted/ now counts for: Ada_1." in term.do("report")
    assert term.scores() == {"Ada_1": 13}


def test_undoing_a_merge_leaves_nobody_with_anothers_words_or_time(term, right):
    late = "Submitted for grading", "Tuesday, 3 March 2026, 12:00 PM"
    term.do("due", "2026-03-02 12:00", "--timezone=UTC", "--per-day=10")
    term.do("roster", term.worksheet(Ada_1=late, Bo_2=late))
    term.run(3, Ada_1=right, Bo_2=right)
    term.mark("Ada_1", None, "For Ada.")
    term.mark("Bo_2", None, "For Bo.")
    term.do("merge", "Ada_1", "Bo_2")
    term.mark("Bo_2", None, "For Bo.\n\nFor Ada. And more.")
    term.do("due", "2026-03-09", "--student=Bo_2")
    term.do("merge", "Ada_1", "--undo")
    assert term.scores() == {"Ada_1": 21.6, "Bo_2": 24}
    ada, bo = (term.page(f"feedback/{id_}") for id_ in ("Ada_1", "Bo_2"))
    assert "For Ada. And more." in ada and "For Bo." in bo
    assert "For Ada" not in bo and "For Bo" not in ada


def test_nbgraders_extension_waits_for_the_due_date(term, right, course):
    term.run(3, Ada_1={F3: right[F3]})
    with database.opened(course) as book:
        book.grant_extension(ASSIGNMENT, "Ada_1", days=7)
    term.do("report")
    term.do("due", "2026-03-02")
    assert "Ada_1 has until Mon 9 Mar" in term.do("due")


def test_an_older_worksheet_does_not_take_an_extension_back(term, right):
    time = "Tuesday, 3 March 2026, 12:00 PM"
    extended = "Submitted for grading - Extension granted until: Friday, 6 March 2026, 6:00 PM"
    term.do("due", "2026-03-02 12:00", "--timezone=UTC", "--per-day=10")
    term.run(3, Ada_1={F3: right[F3]})
    older = {"Ada_1": ("Submitted for grading - 1 day late", time), "Bo_2": ("Sent", time)}
    newer = {"Ada_1": (extended, time), "Bo_2": ("Sent", time.replace("3", "4"))}
    for rows in (newer, older):
        term.do("roster", term.worksheet(**rows))
        assert term.scores()["Ada_1"] == 13
    term.do("roster", term.worksheet(Ada_1=older["Ada_1"]))  # nothing shows that this is older
    assert term.scores()["Ada_1"] == 11.7


def test_export_takes_the_times_of_its_worksheet(term, right, tmp_path):
    term.do("due", "2026-03-02 12:00", "--timezone=UTC", "--per-day=10")
    term.run(3, Ada_1={F3: right[F3]})
    term.do("export", term.worksheet(Ada_1=("Sent", "Tuesday, 3 March 2026, 12:00 PM")))
    assert ",11.70," in (tmp_path / "lms-graded.csv").read_text(encoding="utf-8")


def test_mail_that_was_given_to_the_wrong_student_can_be_taken_back(term, right, tmp_path):
    term.run(1, **{"Di Fu_1": {F3: right[F3]}, "Cy Roy_2": {F3: right[F3]}})
    mail = saved(tmp_path / "homework.zip", packed({F2: right[F2]}, 2))
    term.do("run", mail, "--student=Di Fu")
    assert term.scores() == {"Cy_Roy_2": 13, "Di_Fu_1": 24}
    [id_] = re.findall(r"(\w+) --undo", term.do("run", mail, "--student=Cy_Roy_2", code=1))
    term.do("merge", id_, "--undo")
    term.do("run", mail, "--student=Cy_Roy_2")
    assert term.scores() == {"Cy_Roy_2": 24, "Di_Fu_1": 13}


def test_an_older_gradebook_is_called_so_once(term, right, course, tmp_path):
    term.run(1, Ada_1={F3: right[F3]})
    backup = shutil.copy(course / "gradebook.db", tmp_path)
    term.do("remove", "Ada_1")
    shutil.copy(backup, course)
    assert "gradebook is older" in term.do("report") and term.scores() == {"Ada_1": 13}
    assert "gradebook is older" not in term.do("report")


def test_a_time_by_hand_may_come_with_a_new_folder_or_a_repair(term, right, course):
    term.do("due", "2026-03-02 12:00", "--timezone=Europe/Istanbul", "--per-day=10")
    term.run(3, Bo_2={F3: right[F3]})
    for student, time in [("Bo_2", b"2026-03-02 11:00"), ("cy", b"2026-03-02 13:00")]:
        saved(course / "submitted" / student / ASSIGNMENT / F3, right[F3] + b" ")
        stamp = saved(course / "submitted" / student / ASSIGNMENT / "timestamp.txt", time)
    term.do("run", course)
    assert term.scores() == {"Bo_2": 13, "cy": 11.7}
    stamp.unlink()
    assert "No time of submission is known: 1" in term.do("report")


def test_a_removed_students_work_can_be_forgotten(term, right, course):
    term.run(1, Ada_1={F3: right[F3]}, Bo_2={F3: right[F3]})
    term.do("remove", "Ada_1")
    shutil.rmtree(course / "results" / ASSIGNMENT / "history/Ada_1")
    assert "Ada_1 is forgotten" in term.do("report") and term.scores() == {"Bo_2": 13}


def test_a_mark_given_during_a_run_replaces_no_other(term, right, course, monkeypatch):
    def judge_and_mark(*arguments, judge=update.judge_students):
        yield from judge(*arguments)
        term.mark("Ada_1", 3, "")

    term.run(1, Ada_1={F2: right[F2]})
    term.mark("Ada_1", 1, "")
    changed = nbformat.reads(right[F2].decode(), 4)
    next(cell for cell in changed.cells if cell.id == PROOF[0]).source = "It is so."
    with monkeypatch.context() as patch:
        patch.setattr(update, "judge_students", judge_and_mark)
        said = term.run(2, Ada_1={F2: nbformat.writes(changed).encode()})
    assert "edited since it was marked" in said and term.rows()["Ada_1"][PROOF[0]] == "3"
    term.run(3, Ada_1={F2: right[F2]})
    assert term.rows()["Ada_1"][PROOF[0]] == "1"
