"""Marking by question, in a real Chromium."""

import base64
import io
import shutil
import sqlite3
from contextlib import closing

import notebook_edits as edits
import pytest
from browser.driver import chromium
from PIL import Image
from playwright.sync_api import expect
from written_class import enter_class, reviewing

from nmsgrade.cli import main
from nmsgrade.gradebook import database
from nmsgrade.gradebook.grades import as_they_stand

pytestmark = pytest.mark.usefixtures("without_pool")

ASSIGNMENT, LESSON, CELL = "2-exercises", "F2_ap_invariance", "invariance_proof"
Image.new("RGB", (90, 40), "teal").save(FILE := io.BytesIO(), "png")
PICTURE = {"a.png": f"data:image/png;base64,{base64.b64encode(FILE.getvalue()).decode()}"}
MARKUP = "<b>bold</b> <script>window.theirs = 1</script> [link](javascript:void(0))"
ANSWERS = {
    "adaeze": (f"As $f(s_i) < f(s_j)$, the rank stays. ![](attachment:a.png) {MARKUP}", PICTURE),
    "bertil": "The matching is the same.",
    "cosima": "No idea.",
    "dmitri": "No idea.",
    "eunice": "",
    "farida": "No idea.",
}


@pytest.fixture(scope="module")
def served(made, tmp_path_factory):
    course = shutil.copytree(made, tmp_path_factory.mktemp("page") / made.name)
    enter_class(course, ASSIGNMENT, CELL, ANSWERS)
    with reviewing(course, course.parent) as link, chromium() as browser:
        yield course, link, browser


@pytest.fixture
def directory(served):
    return served[0]


@pytest.fixture
def opened(served):
    """Opens the question for one more marker. Nothing is marked at first.

    Enter avoids the answer that an earlier test's marker had open, so most tests move by arrows.
    """
    course, link, browser = served
    with closing(sqlite3.connect(course / "gradebook.db")) as db, db:
        db.execute("UPDATE grade SET manual_score = NULL, needs_manual_grade = auto_score IS NULL")
        db.execute("UPDATE comment SET manual_comment = NULL")
    pages, errors = [], []

    def one_more():
        pages.append(page := browser.new_context().new_page())
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(link)
        page.get_by_role("link", name=CELL).click()
        go_to(page, 0)
        return page

    yield one_more
    for page in pages:
        page.context.close()
    assert not errors


def go_to(page, place):
    page.locator("#strip i").nth(place).click()
    expect(page.locator("#answer")).not_to_be_empty()


def press(page, *keys):
    for key in keys:
        expect(page.locator("#answer")).not_to_be_empty()
        page.keyboard.press(key)


def marks(directory, *pages):
    """What `report` and `export` read, once the pages have saved."""
    for page in pages:
        expect(page.locator("#saving")).to_have_text("All saved")
    return {
        result.student: (answer.manual, answer.comment)
        for result in as_they_stand(directory, ASSIGNMENT).of_students
        for answer in result.answers
        if answer.cell == CELL and (answer.manual is not None or answer.comment)
    }


def test_a_question_is_marked_with_keys(directory, opened):
    page = opened()
    expect(page.locator("#answer math")).to_be_visible()
    expect(page.locator("#answer img")).to_have_js_property("naturalWidth", 90)
    expect(page.locator("#answer")).to_contain_text(MARKUP)
    expect(page.locator("#model")).to_contain_text("Same rank")
    press(page, "1", "2", "c")
    page.keyboard.type(MARKUP)
    press(page, "Enter", "f", "q", "Enter")
    expect(page.locator("#reusable")).to_contain_text(MARKUP)
    expect(page.locator("#who")).to_contain_text("3 equal answers")
    press(page, "0")
    expect(page.locator("#count")).to_have_text("5 of 5 marked · 1 without an answer")
    given = {"adaeze": (2, MARKUP), "bertil": (3, MARKUP)}
    equal = dict.fromkeys(["cosima", "dmitri", "farida"], (0, ""))
    given |= equal
    assert marks(directory, page) == given
    press(page, "b", "3")
    assert marks(directory, page)["bertil"][0] == 2
    press(page, "z")
    assert marks(directory, page) == given
    press(page, "ArrowLeft", "c", "Control+a", "Delete", "Escape")
    assert marks(directory, page) == given | {"adaeze": (2, "")}
    press(page, "z")
    assert marks(directory, page) == given
    press(page, "ArrowLeft", "a", "z")
    assert marks(directory, page).keys() == given.keys() - equal
    press(page, "z")  # after F and a comment key
    assert marks(directory, page) == {"adaeze": (2, MARKUP), "bertil": (3, "")}
    page.click("#home")
    expect(page.locator("#overview")).to_contain_text("2 of 5 marked")
    page.keyboard.press("z")
    expect(page.locator("#answer")).to_have_text(ANSWERS["bertil"])
    press(page, "z")  # a run of typing
    assert marks(directory, page) == {"adaeze": (2, "")}


def test_a_typed_score(directory, opened):
    page = opened()
    press(page, "s", *"1,5")
    assert marks(directory, page) == {"adaeze": (1.5, "")}
    press(page, "Escape", "s", *"25", "Enter")
    expect(page.locator("#notices")).to_contain_text("from 0 to 3")
    assert marks(directory, page) == {"adaeze": (1.5, "")}


def test_an_item_is_added_and_repriced(directory, opened):
    page = opened()
    page.click("#edit")
    page.click("#add")
    press(page, *"Names the ties", "Tab", *"0,5", "Enter")
    page.click("#edit")
    expect(page.locator("#items button").last).to_have_text("4Names the ties +0.5")
    press(page, "4", "ArrowRight", "4", "1")
    page.click("#edit")
    page.locator("#drafts input").last.fill("-0,25")
    assert marks(directory, page) == {"adaeze": (0, ""), "bertil": (0.75, "")}
    page.locator("#drafts input").last.fill("-0.5")
    page.click("#edit")
    press(page, "s", *"2.5", "Escape", "4")
    assert marks(directory, page)["bertil"] == (2, "")
    press(page, "ArrowLeft", "f", "ArrowRight")
    page.click("#edit")
    page.locator("#drafts input").first.fill("0.25")
    page.click("#edit")
    press(page, "f", "4")
    assert marks(directory, page) == {"adaeze": (3, ""), "bertil": (2.5, "")}
    expect(page.get_by_text("This mark starts from 3.")).to_be_visible()
    press(page, "z", "z", "z")
    assert marks(directory, page) == {"adaeze": (3, ""), "bertil": (2, "")}
    expect(page.locator("#items b").first).to_have_text("+1")


def test_names_are_sent_only_when_asked_for(opened):
    page = opened()
    with page.expect_response("**/exchange") as response:
        press(page, "ArrowRight")
    sent = response.value.text()
    assert "version" in sent and not any(student in sent.lower() for student in ANSWERS)
    press(page, "n")
    expect(page.locator("#who")).to_contain_text("bertil")


def test_a_failed_save_outlives_the_page_and_meets_the_other_markers_work(directory, opened):
    one, other = opened(), opened()
    one.route("**/exchange", lambda route: route.abort())
    press(one, "1", "c", *"Rank", "Escape", "ArrowRight", "0")
    expect(one.locator("#problems")).to_contain_text("6 changes not saved yet")
    press(other, "2", "c", *"Ties", "Escape", "ArrowRight", "f")
    assert marks(directory, other) == {"adaeze": (1, "Ties"), "bertil": (3, "")}
    again, address = one.context.new_page(), one.url
    one.close()
    again.goto(address)
    expect(again.locator("#problems")).to_contain_text("has just given this answer 3")
    assert marks(directory) == {"adaeze": (2, "Ties\nRank"), "bertil": (3, "")}
    again.get_by_role("button", name="Use mine").click()
    assert marks(directory, again)["bertil"] == (0, "")
    expect(other.locator("#score")).to_have_value("0")
    press(other, "z")
    expect(other.locator("#problems")).to_contain_text("the newer one stays")
    assert marks(directory, other)["bertil"] == (0, "")
    press(again, "z")
    assert marks(directory, again)["bertil"] == (3, "")


def test_a_number_that_is_typed_over_an_unseen_score_waits_whole(directory, opened):
    one, other = opened(), opened()
    one.route("**/exchange", lambda route: route.abort())
    press(other, "0")
    assert marks(directory, other) == {"adaeze": (0, "")}
    press(one, "s", "0")
    one.unroute("**/exchange")
    expect(one.locator("#problems")).to_contain_text("has just given this answer 0")
    press(one, ".", "5")
    expect(one.locator("#saving")).to_have_text("Not saved")
    expect(one.locator("#score")).to_have_value("0.5")
    assert marks(directory) == {"adaeze": (0, "")}
    one.get_by_role("button", name="Use mine").click()
    assert marks(directory, one) == {"adaeze": (0.5, "")}


def test_one_key_does_not_replace_a_mark_from_formgrader(directory, opened):
    page = opened()
    with database.opened(directory) as book:
        grade = book.find_grade(CELL, LESSON, ASSIGNMENT, "adaeze")
        grade.manual_score, grade.needs_manual_grade, copy = 2.25, False, grade.notebook_id
        book.db.commit()
    expect(page.locator("#score")).to_have_value("2.25")
    expect(page.locator("#submission")).to_have_attribute("href", f"formgrader/submissions/{copy}/")
    press(page, "0")
    assert marks(directory, page) == {"adaeze": (2.25, "")}
    press(page, "0")
    assert marks(directory, page) == {"adaeze": (0, "")}


def test_it_needs_the_token_and_the_xsrf_header(served, opened):
    address, stranger = served[1].partition("?")[0], served[2].new_context().request
    for path in ("", "/page.js", "/answers/0"):
        assert "/login" in stranger.get(address + path).url
    assert stranger.post(f"{address}/exchange", data="{}").status == 403
    page = opened()
    assert "token" not in page.url
    assert page.request.post(f"{address}/exchange", data="{}").status == 403
    policy = page.request.get(address).headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


def test_a_run_while_the_page_is_open(directory, opened, tmp_path):
    page = opened()
    press(page, "f", "ArrowRight", "1")
    assert marks(directory, page) == {"adaeze": (3, ""), "bertil": (1, "")}
    cells = edits.filled(edits.released(f"{ASSIGNMENT}/{LESSON}"), **{CELL: "A new proof."})
    (work := tmp_path / "class/bertil").mkdir(parents=True)
    (work / "mine.ipynb").write_bytes(edits.as_file(cells))
    assert main(["run", ASSIGNMENT, str(work.parent), "--course", str(directory)]) == 0
    expect(page.locator("#notices")).to_contain_text("A new version")
    press(page, "2", "ArrowRight", "0", "Enter")
    expect(page.locator("#answer")).to_have_text("A new proof.")
    expect(page.locator("#count")).to_contain_text("4 of 5 marked")
    press(page, "k")
    expect(page.locator("#count")).to_contain_text("5 of 5 marked")
    assert marks(directory, page)["bertil"] == (2, "")
    assert "A new proof." in page.request.get(page.evaluate("submission.href")).text()
    enter_class(directory, ASSIGNMENT, CELL, ANSWERS)
