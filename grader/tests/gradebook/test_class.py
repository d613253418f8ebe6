"""The roster, due dates, merging, removing and teams, through their commands."""

import csv
import json
import subprocess
import sys
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import nbformat
import pytest
from downloads import ASSIGNMENT, canvas, packed, saved

from nmsgrade.gradebook import database, times
from nmsgrade.gradebook.grades import as_they_stand

pytestmark = pytest.mark.usefixtures("without_pool")

F2, F3 = "F2_ap_invariance.ipynb", "F3_soft_nms.ipynb"
PROOF = "invariance_proof", "F2_ap_invariance", ASSIGNMENT
DUE = "2026-03-02 18:00", "--timezone=Europe/Budapest"
ON_TIME = "Submitted for grading", "Monday, 2 March 2026, 5:59 PM"
LATE = "Submitted for grading - 1 day 2 hours late", "Tuesday, 3 March 2026, 8:00 PM"
SAVED_ON_TIME, SAVED_LATE = "2026-03-02 17:59:20", "2026-03-03 20:00:40"
NOTHING = "No submission - Assignment is overdue by: 3 days", "-"


@pytest.fixture(scope="module")
def right(made):
    return {name: (made / "source" / ASSIGNMENT / name).read_bytes() for name in (F2, F3)}


def edited(notebook, code="x = 1"):
    content = nbformat.reads(notebook.decode(), 4)
    content.cells.append(nbformat.v4.new_code_cell(code))
    return nbformat.writes(content).encode()


def run_again(notebook):
    content = nbformat.reads(notebook.decode(), 4)
    for number, cell in enumerate(cell for cell in content.cells if cell.cell_type == "code"):
        cell.execution_count, cell.outputs = number, [nbformat.v4.new_output("stream", text="ok")]
    return nbformat.writes(content).encode()


def test_the_roster_shows_who_handed_in_nothing(term, right, course):
    term.do("roster", term.worksheet(Ada_Byron_1=ON_TIME, Bo_Li_2=NOTHING))
    said = term.run(5, Ada_Byron_1={F3: right[F3]}, Cy_3={F3: right[F3]})
    assert "Handed in nothing: Bo_Li_2." in said and "not on the roster (1)" in said
    assert term.scores() == {"Ada_Byron_1": 13, "Bo_Li_2": None, "Cy_3": 13}
    assert term.rows()["Bo_Li_2"]["status"].startswith("missing")
    assert "Bo Li" in term.page("report") and "Bo_Li_2.html" not in term.page("report")
    another = term.worksheet(Ada_Byron_71=ON_TIME, Cy_72=ON_TIME)
    names = {"Ada Byron_1": {F3: right[F3]}}
    term.run(6, **names)
    assert "another assignment's" in term.do("roster", another, code=1)

    with database.opened(course) as book:
        book.update_or_create_student("Cy_3", last_name="Roy", first_name="Cyril")
    term.do("report")
    with database.opened(course) as book:
        shown = {f"{one.last_name}, {one.first_name}" for one in book.students}
    assert shown == {"Byron, Ada", "Li, Bo", "Roy, Cyril"}


def test_moodles_times_and_each_policy(term, right, course):
    work, allowed = {F3: right[F3]}, "Submitted for grading - Extension granted until: Friday"
    term.run(SAVED_LATE, Ada_1={F3: (right[F3], SAVED_ON_TIME)}, Bo_2=work, Cy_3=work)
    said = term.do("due", *DUE, "--per-day=10")
    assert "Mon 2 Mar 2026, 18:00 Europe/Budapest (UTC+01:00)" in said
    assert "Saved after the due date, and in no worksheet: 2" in said and "No time" not in said
    assert set(term.scores().values()) == {13}

    sheet = term.worksheet(Ada_1=ON_TIME, Bo_2=LATE, Cy_3=(allowed, LATE[1]))
    assert "read as Europe/Budapest" in term.do("roster", sheet)
    assert term.scores() == {"Ada_1": 13, "Bo_2": 10.4, "Cy_3": 13}
    assert term.rows()["Bo_2"]["late_penalty"] == "2.6"
    assert "1 day 2 hours late; 2.6 taken off" in term.page("report")
    term.do("roster", sheet, "--timezone=America/New_York")  # a wrong zone costs nobody more
    assert term.scores() == {"Ada_1": 13, "Bo_2": 10.4, "Cy_3": 13}
    term.do("roster", sheet, "--timezone=Europe/Budapest")

    term.do("due", "2026-03-03 12:00", "--student=bo@example.org")
    assert term.scores()["Bo_2"] == 11.7
    term.do("due", "none")
    assert term.scores()["Bo_2"] == 13
    assert "Bo_2 has until Tue 3 Mar 2026, 12:00" in term.do("due", "2026-03-02 19:00")
    with database.opened(course) as book:
        assert book.find_assignment(ASSIGNMENT).duedate == datetime(2026, 3, 2, 18)
        assert book.find_submission(ASSIGNMENT, "Bo_2").extension == timedelta(hours=17)

    with open(course / "nbgrader_config.py", "a", encoding="utf-8", buffering=1) as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
        assert "scores 0" in term.do("due", "--per-day=none") and term.scores()["Bo_2"] == 0
        (course / "hourly_policy.py").write_text(
            "from nbgrader.plugins import BasePlugin\nclass Hourly(BasePlugin):\n"
            "    def late_submission_penalty(self, student, score, seconds): return seconds / 3600"
        )
        config.write('c.AssignLatePenalties.plugin_class = "hourly_policy.Hourly"\n')
        term.do("report")
        assert term.scores() == {"Ada_1": 13, "Bo_2": 5, "Cy_3": 13}
        config.write('c.AssignLatePenalties.plugin_class = "no_such.Policy"\n')
        assert "late policy in nbgrader_config.py fails" in term.do("report", code=1)


def test_work_that_was_on_time_is_never_taken_for_late(term, right):
    term.do("due", *DUE, "--per-day=50")
    term.do("roster", term.worksheet(Ada_1=ON_TIME, Bo_2=NOTHING))
    term.do("due", "--student=Bo", "2026-03-04")  # before they have a row in the gradebook
    term.run(SAVED_ON_TIME, Ada_1=right)
    whole = term.scores()["Ada_1"]
    said = term.do("roster", term.worksheet(Ada_1=LATE, Bo_2=LATE))
    assert "later change than the graded work: Ada_1" in said and term.scores()["Ada_1"] == whole
    again = {F2: run_again(right[F2]), F3: edited(right[F3])}
    said = term.run(SAVED_LATE, Ada_1=again, Bo_2=right)
    assert "Late work replaced earlier work: Ada_1." in said
    assert term.scores() == {"Ada_1": whole - 13, "Bo_2": whole}


def test_nbgraders_own_dates_count_and_a_repair_keeps_the_time(term, right, course):
    folder = course / "submitted/ada" / ASSIGNMENT
    saved(folder / F3, right[F3])
    saved(folder / "timestamp.txt", b"2026-03-02 12:00:00.000000 UTC")
    term.do("due", "--per-day=10")
    with database.opened(course) as book:
        book.update_or_create_assignment(ASSIGNMENT, duedate="2026-03-02 12:00:00 UTC")
    term.do("run", course)
    assert term.scores() == {"ada": 13}
    saved(folder / F3, edited(right[F3], "x = 2"))
    saved(folder / "timestamp.txt", b"2026-03-03 13:00:01 +0100")
    assert "Late work replaced earlier work: ada" in term.do("run", course)
    assert term.scores() == {"ada": 10.4}
    saved(folder / F3, edited(right[F3]))
    term.do("run", course)
    assert term.scores() == {"ada": 10.4}
    with database.opened(course) as book:
        book.grant_extension(ASSIGNMENT, "ada", minutes=1)
    term.do("report")
    assert term.scores() == {"ada": 11.7}
    saved(folder / F3, right[F3])  # the instructor makes the earlier copy count
    term.do("run", course)
    assert term.scores() == {"ada": 13}


def test_canvas_flags_and_a_team_whose_members_have_no_work(term, right, tmp_path):
    sheet = f'Student,ID,Section,{ASSIGNMENT} (7)\nPoints Possible,,,50\n"Byron, Ada",1,A,\n'
    sheet += '"Li, Bo",2,A,\n"Roy, Cy",3,A,\n'
    sheet = saved(tmp_path / "canvas.csv", sheet.encode())
    term.do("roster", sheet)
    term.do("due", *DUE, "--per-day=10")
    work = {F3: right[F3]}
    term.do("run", canvas(tmp_path / "1.zip", 9, teama_LATE_1=(50, work), roycy_3=(60, right)))
    before = term.scores()
    assert before["teama_1"] == 13 and before["libo_2"] is None
    assert "Nothing is deducted here" in term.page("report")
    term.do("team", "Ada Byron", "Bo Li", "roycy_3")
    assert term.scores() == {"libo_2": 13, "roycy_3": 13, "teama_1": 13}
    term.do("export", sheet)
    assert (tmp_path / "canvas-graded.csv").read_text(encoding="utf-8").count("13.00") == 3
    term.do("team", "teama_1")
    assert term.scores() == before
    with pytest.raises(FileNotFoundError):
        term.page("feedback/libo_2")


def test_moodles_groups_are_marked_once(term, right, tmp_path):
    groups = {"Ada_1": "Team A", "Bo_2": "Team A", "Cy_3": "Team B"}
    sheet = term.worksheet(groups, Ada_1=LATE, Bo_2=LATE, Cy_3=NOTHING)
    term.do("due", *DUE, "--per-day=25")
    term.do("roster", sheet)
    said = term.run(SAVED_LATE, **{"Team A_3": right})  # the group's id is a participant's too
    assert "to mark: 1." in said and "Handed in nothing: Cy_3." in said
    term.mark("Team_A_3", 2, "Well argued.")
    term.do("export", sheet)
    ada, bo, cy = term.scores().values()
    assert ada == bo == float(term.rows()["Bo_2"]["late_penalty"]) > 0 and cy is None
    assert "Well argued." in term.page("feedback/Bo_2")
    assert (tmp_path / "lms-graded.csv").read_text(encoding="utf-8").count(f"{ada:.2f}") == 2


def test_merging_joins_work_marks_and_comments_and_lasts(term, right, tmp_path, course):
    mail = saved(tmp_path / "ada.zip", packed({F2: right[F2]}, 4))
    term.do("roster", term.worksheet(Ada_1=ON_TIME))
    term.run(3, Ada_1={F3: right[F3]})
    assert "one person under two ids (2)" in term.do("run", mail)
    term.mark("ada", 2, "Well argued.")
    total = float(term.rows()["ada"]["score"]) + 2 + 13
    term.do("merge", "ada", "Ada_1")
    assert term.scores() == {"Ada_1": total} and "Well argued." in term.page("feedback/Ada_1")
    assert {path.name for path in course.glob(f"submitted/*/{ASSIGNMENT}/*")} == {F2, F3}
    for source in (mail, course):
        assert "Graded 0" in term.do("run", source) and term.scores() == {"Ada_1": total}
    with database.opened(course) as book:
        assert [one.id for one in book.students] == ["Ada_1"]


def test_of_two_marks_the_one_for_the_work_that_counts_stays(term, right):
    notebook = json.loads(right[F2])
    next(cell for cell in notebook["cells"] if cell["id"] == PROOF[0])["source"] = "It is so."
    newer = {F2: json.dumps(notebook).encode()}
    term.run(3, Ada_1={F2: right[F2]})
    term.run(4, Ada_9=newer)
    term.mark("Ada_1", 2, "First.")
    term.mark("Ada_9", 0.5, "Second.")
    assert "edited since" not in term.do("merge", "Ada_9", "Ada_1")
    term.run(5, Ada_9=newer)
    assert term.rows()["Ada_1"][PROOF[0]] == "0.5"
    assert all(comment in term.page("feedback/Ada_1") for comment in ("First.", "Second."))
    assert [one.lms_id for one in as_they_stand(term.course, ASSIGNMENT).of_students] == ["1"]


def test_removing_lasts_and_can_be_undone(term, right, course):
    term.do("roster", term.worksheet(Ada_1=ON_TIME, Bo_2=ON_TIME, Cy_3=NOTHING))
    term.run(3, Ada_1=right, Bo_2=right)
    term.mark("Bo_2", 2, "Well argued.")
    term.do("report")
    before = term.rows()
    for student in ("Bo_2", "Cy_3"):
        term.do("remove", student)
    said = term.run(4, Ada_1=right, Bo_2=right, Cy_3=right)
    assert "Removed: Bo_2, Cy_3." in said and list(term.scores()) == ["Ada_1"]
    with database.opened(course) as book:
        assert [one.id for one in book.students] == ["Ada_1"]
    term.do("remove", "Ada_1")
    assert term.rows() == {}
    for student in ("Ada_1", "Bo_2", "Cy_3"):
        term.do("remove", student, "--undo")
    assert term.scores()["Cy_3"] == 24  # it came while they were removed
    assert term.rows() | {"Cy_3": before["Cy_3"]} == before and "Well argued." in term.page(
        "feedback/Bo_2"
    )
    assert "Graded 0" in term.do("run", course)


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (["due", "1/3/2026"], "is no date"),
        (["due", "2026-03-01", "--timezone=Mars"], "is no time zone"),
        (["due", "--per-day=nan"], "from 0 to 100"),
        (["due", "2026-03-01", "--student=Bo"], "due date first"),
        (["remove", "Ada"], "fits Ada_1, Ada_3"),
        (["remove", "../x"], "Nobody is called"),
        (["merge", "Bo_2", "Ada_1"], "handed in nothing"),
        (["team", "Bo_2", "Ada_1"], "no hand-in"),
    ],
)
def test_a_refusal_names_its_cause(term, words, why):
    term.do("roster", term.worksheet(Ada_1=NOTHING, Bo_2=NOTHING, Ada_3=NOTHING))
    assert why in term.do(*words, code=1)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2026-07-01", "2026-07-01 21:59:59"),
        ("2026-01-01 18:00", "2026-01-01 17:00"),
        ("2026-01-01T18:00-05:00", "2026-01-01 23:00"),
        ("2026-10-25 02:30", "2026-10-25 01:30"),  # the clocks show this twice
    ],
)
def test_typed_times(text, moment):
    assert times.typed(text, ZoneInfo("Europe/Budapest")) == datetime.fromisoformat(moment)


@pytest.mark.parametrize(
    ("text", "hour"),
    [
        ("2026-03-02 12:00:00.000000 UTC", 12),
        ("2026-03-02 12:00:00.000000 +0100", 11),
        ("2026-03-02T12:00-05", 17),
        ("2026-03-02 12:00:00.000000 EST", 17),
        ("2026-03-02 12:00", 9),
        ("2026-03-02 12:00:00.000000 XYZT", None),
        ("2026/03/02 12:00", 9),
        ("02.03.2026 12:00", None),
    ],
)
def test_a_timestamp_proves_a_time_only_if_it_is_clear(text, hour):
    moment = times.of_timestamp(text, ZoneInfo("Europe/Istanbul"))
    assert moment == (hour and datetime(2026, 3, 2, hour))


def test_nbgraders_export_has_no_0_for_unreadable_work_or_a_team(term, right, course):
    term.do("roster", term.worksheet(Ada_1=ON_TIME, Bo_2=NOTHING, Cy_3=ON_TIME))
    term.run(3, Ada_1={F3: right[F3]}, Cy_3={F3: right[F3][:99]})
    term.do("team", "Ada_1", "Bo_2")
    command = [sys.executable, "-m", "nbgrader", "export", f"--assignment={ASSIGNMENT}"]
    subprocess.run(command, cwd=course, check=True, capture_output=True)
    with open(course / "grades.csv", encoding="utf-8") as file:
        scores = {row["student_id"]: row["score"] for row in csv.DictReader(file)}
    assert scores == {"Ada_1": "13.0", "Bo_2": "13.0", "Cy_3": ""}
