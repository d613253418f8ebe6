"""`nmsgrade quiz`: the command, and the paper."""

import re
from dataclasses import replace

import pytest
from browser.driver import chromium
from bs4 import BeautifulSoup

from nmsgrade.authoring.quiz import paper
from nmsgrade.authoring.quiz.writing import Quiz, chosen_skills
from nmsgrade.cli import main
from nmsgrade.gradebook.course import Settings, own_settings
from nmsgrade.intake.class_list import Person
from nmslab.drills import statement
from nmslab.drills.skills import SKILLS

NAMES = ["Ada Byron", "Őri <b>Ünal</b>", "Eva Nagy"]
ROSTERS = {
    "names.txt": "\n".join(["", *NAMES, " "]),
    "moodle.csv": "Azonosító;Teljes név;Állapot;Pont\n"
    + "".join(f"Résztvevő {n};{name};;\n" for n, name in enumerate(NAMES, 1)),
    "nbgrader.csv": "id,last_name,first_name,email\n"
    + "".join("s{0},{2},{1},\n".format(n, *name.split()) for n, name in enumerate(NAMES, 1)),
    "canvas.csv": 'Student,ID,Section,Lab (7)\n  Points Possible,,,9\n"Student, Test",9,A,\n'
    + "".join(f"{name},{n},A,\n" for n, name in enumerate(NAMES, 1)),
}


@pytest.fixture
def quiz(tmp_path):
    """Runs the command in a course directory that has only its secret; gives the two pages."""
    Settings(2, "a secret").save(tmp_path)

    def run(*words, name="week 5", roster="names.txt", text=None):
        (tmp_path / roster).write_text(ROSTERS[roster] if text is None else text, "utf-8")
        options = ["--course", str(tmp_path), "--roster", str(tmp_path / roster)]
        if main(["quiz", name, *words, *options]) == 0:
            folder = tmp_path / "quizzes" / name
            return [(folder / f"{page}.html").read_text("utf-8") for page in ("sheets", "key")]

    return run


def codes(page):
    return dict(re.findall(r"<bdi>(.*?)</bdi>.*?sheet (\w+)", page))


@pytest.mark.parametrize("roster", ROSTERS)
def test_each_student_gets_a_sheet_of_their_own_with_its_key(quiz, roster):
    sheets, key = quiz("iou", "nms", roster=roster)
    assert list(codes(sheets)) == ["Ada Byron", "Őri &lt;b&gt;Ünal&lt;/b&gt;", "Eva Nagy"]
    assert codes(sheets) == codes(key) and len(set(codes(key).values())) == 3


def test_a_quiz_repeats_and_only_its_name_or_secret_changes_a_sheet(quiz, tmp_path):
    first = quiz("iou", "nms")
    assert quiz("nms", "IoU") == first
    longer = quiz("iou", "nms", text="Late Comer\n" + ROSTERS["names.txt"])
    assert codes(longer[0]).items() > codes(first[0]).items()
    assert codes(quiz("iou", "nms", name="retake")[0]).items().isdisjoint(codes(first[0]).items())
    Settings(2, "another").save(tmp_path)
    assert codes(quiz("iou", "nms")[0]).items().isdisjoint(codes(first[0]).items())


def test_the_key_has_every_answer_and_mistake_and_the_sheets_do_not_depend_on_them(quiz, tmp_path):
    sheets, key = quiz(text="Ada")
    made = Quiz("week 5", own_settings(tmp_path).secret, chosen_skills([]))
    problems = [made.problem(skill, "Ada") for skill in SKILLS.values()]
    rows = re.findall("<tr>.*?</tr>", key.partition("<tbody>")[2])
    for row, problem in zip(rows, problems, strict=True):
        assert f"<th>{statement.in_words(problem.answer)}</th>" in row
        assert re.findall("<b>(.*?)</b>", row) == [
            statement.in_words(s.value) for s in problem.slips
        ]
    blind = [replace(one, answer=None, slips=None, steps=None) for one in problems]
    assert paper.sheets("week 5", [paper.Sheet(Person("Ada"), blind)], False) == sheets


@pytest.mark.parametrize(
    ("options", "pages"),
    [
        ([], 4),
        (["faulty_line", "best_threshold", "mean_ap"], 1),
        (["2-exercises", "--two-sided"], 2),
    ],
)
@pytest.mark.parametrize("students", [3, pytest.param(10, marks=pytest.mark.slow)])
@pytest.mark.heavy
def test_no_page_runs_over_when_printed(quiz, options, pages, students):
    sheets, _ = quiz(*options, text="\n".join(f"Student {number}" for number in range(students)))
    with chromium() as browser:
        page = browser.new_page()
        page.set_content(sheets)
        for size in ("A4", "Letter"):
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=size))) == students * pages


def test_the_part_of_a_key_that_is_printed_on_every_page_says_what_it_is(quiz):
    tables = BeautifulSoup(quiz("iou")[1], "html.parser")("table")
    for name, table in zip(NAMES, tables, strict=True):
        assert name in table.thead.text and "Key to week 5: not for students" in table.thead.text
        headings = [cell.text for cell in table.thead("th")]
        columns = dict(zip(headings, table.tbody.tr, strict=True))
        assert columns["Problem"].text == "1. IoU" and 0 < float(columns["Right answer"].text) < 1


def test_lessons_and_assignments_choose_their_skills():
    assert [skill.id for skill in chosen_skills(["F3_soft_nms"])] == ["soft_nms"]
    practice = {skill.id for skill in chosen_skills(["3-practice", "iou"])}
    assert practice == {"iou", "error_type", "best_threshold"}


@pytest.mark.parametrize(("lms", "file"), [("moodle", "moodle.xml"), ("canvas", "canvas.zip")])
def test_a_bank_is_the_same_each_time(quiz, tmp_path, lms, file):
    banks = set()
    for _ in range(2):
        assert (
            main(["quiz", "q", "iou", f"--course={tmp_path}", f"--lms={lms}", "--variants=3"]) == 0
        )
        banks.add((tmp_path / "quizzes/q" / file).read_bytes())
    assert len(banks) == 1


@pytest.mark.parametrize(
    ("words", "options", "why"),
    [
        (["iuo"], {}, "There are:"),
        ([], {"name": "../up"}, "letters, digits"),
        ([], {"name": "iou"}, "name first"),
        ([], {"text": "Ada\nEva\nAda "}, "Ada 2 times"),
        ([], {"text": "\n"}, "lists 0 students"),
        ([], {"roster": "moodle.csv", "text": "Ada,1\nEva,2"}, "neither Moodle's"),
    ],
)
def test_mistakes_are_refused_and_nothing_is_written(quiz, tmp_path, capsys, words, options, why):
    assert quiz(*words, **options) is None
    assert why in capsys.readouterr().err and not (tmp_path / "quizzes").exists()


def test_a_code_page_must_be_named(quiz, tmp_path, capsys):
    (roster := tmp_path / "old.txt").write_bytes("Őri Ünal".encode("cp1250"))
    command = ["quiz", "q", "iou", f"--course={tmp_path}", f"--roster={roster}"]
    assert main(command) == 1 and "--encoding" in capsys.readouterr().err
    assert main([*command, "--encoding=cp1250"]) == 0
    assert "Őri Ünal" in (tmp_path / "quizzes/q/sheets.html").read_text("utf-8")
