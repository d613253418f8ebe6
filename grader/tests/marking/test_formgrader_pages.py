"""Formgrader's links, buttons and keys under `nmsgrade review`, in a real Chromium, offline."""

import json
import os
import re
import shutil
import subprocess
import sys
from datetime import datetime
from types import SimpleNamespace

import notebook_edits as edits
import pytest
from browser.driver import chromium
from playwright.sync_api import expect
from worksheets import real

from nmsgrade.cli import main
from nmsgrade.gradebook import database
from nmsgrade.marking.formgrader import _times
from nmsgrade.marking.page import FIRST_PAGE

pytestmark = pytest.mark.usefixtures("without_pool")

ASSIGNMENT, LESSON, WRITTEN = "2-exercises", "F1_degenerate_iou", "why_half_open"
PIXEL = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
NAME = "<img class=theirs src=x>"


@pytest.fixture(scope="module")
def served(made, tmp_path_factory):
    home = tmp_path_factory.mktemp("review")
    course = shutil.copytree(made, home / made.name)
    answer = "It is $\\frac{a}{b}$.\n\n![sketch](attachment:ábra.gif)"
    answer += "\n\n| a | b |\n|--:|:--|\n| 1296 | 1596 |"
    cells = edits.filled(edits.released(f"{ASSIGNMENT}/{LESSON}"), **{WRITTEN: answer})
    notebook = json.loads(edits.as_file(cells))
    notebook["cells"][edits.place(cells, WRITTEN)]["attachments"] = {
        "ábra.gif": {"image/gif": PIXEL}
    }
    work = json.dumps(notebook).encode()
    files = {"ada/a.ipynb": work, "bob/a.ipynb": work, "cut/a.ipynb": b"{", "pdf/a.pdf": b"%PDF"}
    for name, data in files.items():
        (path := home / "class" / name).parent.mkdir(parents=True)
        path.write_bytes(data)
    assert main(["run", ASSIGNMENT, str(home / "class"), "--course", str(course)]) == 0
    with database.opened(course) as book:
        ids = {one.student.id: one.id for one in book.notebook_submissions(LESSON, ASSIGNMENT)}

    places = {name: str(home / name) for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR")}
    with (
        open(home / "log", "w") as log,
        subprocess.Popen(
            [sys.executable, "-m", "nmsgrade", "review", course, "--no-browser", "--port=0"],
            env=os.environ | places,
            stdout=subprocess.PIPE,
            stderr=log,
            encoding="utf-8",
        ) as server,
        chromium() as browser,
    ):
        try:
            link = re.search(r"(http://127.0.0.1:\d+)/.*token=(\w+)", server.stdout.readline())
            address, token = link.groups()
            yield SimpleNamespace(
                course=course,
                ids=ids,
                log=home / "log",
                browser=browser,
                address=address,
                token=token,
            )
        finally:
            server.kill()


@pytest.fixture
def page(served):
    """Logged in at Formgrader. No script may fail, and nothing may be fetched from the web."""
    context, faults = served.browser.new_context(base_url=f"{served.address}/formgrader/"), []
    context.route(
        lambda url: not url.startswith(served.address),
        lambda route: (faults.append(route.request.url), route.abort()),
    )
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.goto(f"gradebook?token={served.token}")
    yield page
    context.close()
    assert not faults


def open_notebook(page, served, student):
    page.goto(f"submissions/{served.ids[student]}")
    expect(page.locator(".tabbable:focus")).to_have_count(1)
    return page.locator(".nbgrader_cell", has=page.locator(f"input#{WRITTEN}"))


def mark(served, student, *new):
    with database.opened(served.course) as book:
        grade = book.find_grade(WRITTEN, LESSON, ASSIGNMENT, student)
        for grade.manual_score in new:
            book.db.commit()
        return grade.manual_score


def opened_by(page, link):
    with page.expect_popup() as popup:
        link.click()
    return popup.value


def press(page, button):
    button.click()
    expect(page.locator(".modal.in .modal-title")).to_have_text("Success")
    page.locator(".modal.in .modal-footer button").click()
    expect(page.locator(".modal")).to_have_count(0)


@pytest.mark.parametrize("column", ["name", "preview"])
def test_an_assignments_folders_open_without_a_second_login(page, column):
    page.goto("manage_assignments")
    folder = opened_by(page, page.locator("tr", has_text=ASSIGNMENT).locator(f".{column} a"))
    expect(folder.get_by_text(f"{LESSON}.ipynb")).to_be_visible()


def test_a_course_needs_no_exchange(page, served):
    page.goto("manage_assignments")
    row = page.locator("tr", has_text=ASSIGNMENT)
    press(page, row.locator(".assign a"))
    expect(page.locator("#warning-exchange")).to_contain_text("use your LMS")
    expect(row.locator(".release-feedback a")).to_have_count(0)
    assert not re.search("Unwritable|not serializable", served.log.read_text())


def test_generated_feedback_can_be_seen(page, served):
    with page.expect_response(lambda response: response.request.method == "PUT"):
        open_notebook(page, served, "ada").locator("textarea").fill("Well argued.")
        page.keyboard.press("Escape")
    page.goto("manage_assignments")
    row = page.locator("tr", has_text=ASSIGNMENT)
    press(page, row.locator(".generate-feedback .glyphicon"))
    row.get_by_role("link", name="View").click()
    view = page.locator("tr", has=page.get_by_text("ada", exact=True)).get_by_role(
        "link", name="View"
    )
    expect(opened_by(page, view).get_by_text("Well argued.")).to_be_visible()


@pytest.mark.parametrize(("student", "reason"), [("cut", "a.ipynb: "), ("pdf", "not a notebook")])
def test_unreadable_work_has_a_reason_and_no_score(page, served, student, reason):
    no_score = re.compile(f"No score: .*{reason}")
    for path in (
        f"manage_submissions/{ASSIGNMENT}",
        f"gradebook/{ASSIGNMENT}/{LESSON}",
        f"manage_students/{student}",
        f"manage_students/{student}/{ASSIGNMENT}",
    ):
        page.goto(path)
        expect(page.locator("td.score", has_text=no_score).first).to_be_visible()
    expect(open_notebook(page, served, student)).to_contain_text("could not be read")
    expect(page.locator(".alert")).to_contain_text(no_score)
    expect(page.locator("body")).not_to_contain_text(re.compile(r"YOUR |<details>|\.ipynb\)"))


def test_averages_and_totals_do_not_take_unreadable_work_for_0(page, served):
    mark(served, "ada", 2)
    mark(served, "bob", 1)
    for path, name, cell in [
        ("gradebook", ASSIGNMENT, ".score"),
        (f"gradebook/{ASSIGNMENT}", LESSON, ".avg-score"),
        (f"gradebook/{ASSIGNMENT}", LESSON, ".avg-written-score"),
    ]:
        page.goto(path)
        expect(page.locator("tr", has_text=name).locator(cell)).to_have_text(re.compile(r"^1\.5 /"))
    page.goto("manage_students")
    expect(page.locator("td.score", has_text=f"no score yet for {ASSIGNMENT}")).to_have_count(2)
    for student in ("ada", "bob"):
        mark(served, student, None)


def test_jupyter_runs_the_instructors_notebooks_and_no_students(page, served):
    def post(address, **data):
        token = {"Authorization": f"token {served.token}"}
        return page.request.post(f"{served.address}/{address}", data=data, headers=token)

    def session(folder):
        return post("api/sessions", path=f"{folder}/{ASSIGNMENT}/{LESSON}.ipynb", type="notebook")

    assert session("source").status == 201
    for folder in ("submitted/ada", "autograded/ada"):
        assert "would not be confined" in session(folder).json()["message"]
    theirs = f"submitted/ada/{ASSIGNMENT}/{LESSON}.ipynb"
    assert post("assignments/validate", path=theirs).status == 404


def test_a_lesson_that_was_not_handed_in_says_so(page):
    page.goto(f"manage_students/ada/{ASSIGNMENT}")
    page.get_by_role("link", name="F3_soft_nms").click()
    expect(page.locator(".nbgrader_cell").first).to_contain_text("was not handed in")


def test_formulas_and_tables_are_drawn(page, served):
    answer = open_notebook(page, served, "ada")
    expect(answer.locator("math mfrac")).to_be_visible()
    edges = """cells => cells.map(cell => {
        const text = new Range();
        text.selectNodeContents(cell);
        return text.getBoundingClientRect().toJSON();
    })"""
    first, second = answer.locator("td").evaluate_all(edges)
    assert second["left"] - first["right"] > 10


def test_pasted_pictures_are_drawn(page, served):
    expect(open_notebook(page, served, "ada").locator("img")).to_have_js_property("naturalWidth", 1)


def test_the_keys_save_a_mark_and_move_to_the_same_answer(page, served):
    first, second = sorted(served.ids, key=served.ids.get)[:2]
    open_notebook(page, served, first).locator(".score").press_sequentially("0,5")
    page.keyboard.press("Control+.")
    page.wait_for_url(f"**/{served.ids[second]}/**")
    expect(page.locator(f"input#{WRITTEN}")).to_be_focused()
    assert mark(served, first) == 0.5

    mark(served, second, 0.25)  # by another marker, while this page is open
    mark(served, first, 0.75)
    page.keyboard.press("Control+,")
    expect(page.locator(f"input#{WRITTEN}")).to_have_value("0.75")
    assert mark(served, second) == 0.25


def test_names_and_ids_stay_text(page, served):
    with database.opened(served.course) as book:
        book.update_or_create_student("bob", first_name="Bob", last_name=NAME)
    open_notebook(page, served, "bob")
    expect(page.locator("a.name-shown")).to_contain_text(NAME)
    expect(page.locator(".live-notebook a[href]")).to_have_count(0)
    page.goto(f"manage_students/{NAME}")
    expect(page.locator(".breadcrumb")).to_contain_text(NAME)


def test_a_missing_file_is_named(page, served):
    (served.course / "autograded/bob" / ASSIGNMENT / "F3_soft_nms.ipynb").unlink()
    with database.opened(served.course) as book:
        id_ = book.find_submission_notebook("F3_soft_nms", ASSIGNMENT, "bob").id
    page.goto(f"submissions/{id_}")
    expect(page.get_by_text("F3_soft_nms.ipynb is missing")).to_be_visible()


def test_each_page_leads_back_to_the_marking_page(page, served):
    for path in ("manage_assignments", "manage_students", f"submissions/{served.ids['ada']}"):
        page.goto(path)
        page.get_by_role("link", name="Mark by question").click()
        page.wait_for_url(f"**/{FIRST_PAGE}*")


def test_totals_have_the_late_penalty_taken_off(page, served):
    mark(served, "bob", 2)
    with database.opened(served.course) as book:
        book.find_submission(ASSIGNMENT, "bob").timestamp = datetime(2026, 3, 2, 12)
        book.db.commit()
    (served.course / "submitted/bob" / ASSIGNMENT / "timestamp.txt").write_text("2026-03-02 12:00")
    due = ["due", ASSIGNMENT, "--course", str(served.course)]
    assert main([*due, "2026-03-01", "--timezone=UTC", "--per-day=25"]) == 0
    for path in (f"manage_submissions/{ASSIGNMENT}", "manage_students", "manage_students/bob"):
        page.goto(path)
        late = page.locator("td.score", has_text="late")
        expect(late).to_have_text(re.compile(r"^1\.5 / [\d.]+ \(late: −0\.5\)"))
        expect(page.locator("td.name", has_text="None")).to_have_count(0)
    page.goto(f"manage_submissions/{ASSIGNMENT}")
    for student, time in ("bob", "2026-03-02"), ("ada", "Not known"):
        row = page.locator("tr", has=page.get_by_text(student, exact=True))
        expect(row.locator(".timestamp")).to_contain_text(time)
    assert main([*due, "none"]) == 0


def test_work_from_moodle_has_a_time(term):
    term.do("due", "2027-01-01 11:08", "--timezone=Europe/Budapest")
    term.do("roster", sheet := real("late-Budapest"))
    term.do("run", sheet.with_suffix(".zip"))
    ada = _times(term.course, ASSIGNMENT)["Ada_Byron_73"]
    assert ada["saved"] == "2027-01-02 13:09" and "2 Jan 2027, 13:09" in ada["late"]
    assert not _times(term.course, "1-chapter")
