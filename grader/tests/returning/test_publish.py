"""grades.csv, the feedback pages and the class report."""

import csv
import inspect
import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import pytest
from answers import STYLES, edited
from checks.test_named_mistakes import RIVALS

import nmslab
from nmsgrade import packages
from nmsgrade.cli import main
from nmsgrade.errors import Refusal
from nmsgrade.gradebook.decisions import Decisions
from nmsgrade.gradebook.grades import Grades
from nmsgrade.gradebook.optional import grade_only
from nmsgrade.gradebook.roster import Roster
from nmsgrade.judging.results import Answer, Result
from nmsgrade.returning.publish import publish
from nmsgrade.returning.similarity.library import FILES, LibrarySource
from nmsgrade.returning.sources import read_sources
from nmsgrade.returning.statistics import MARKING, by_exercise, costliest_first, spread
from nmslab import check
from nmslab.check.verdict import Verdict
from nmslab.contracts.lacks import Lack
from nmslab.exercises.chapter.minimal_code import compute_iou

ASSIGNMENT = "1-chapter"
MARKUP = '<script>alert(1)</script><img src="x.png">'
ZOMBIES = "a suppressed box is still suppressing others"


@pytest.mark.parametrize("pattern", FILES)
def test_each_pattern_of_the_librarys_files_matches_some(pattern):
    assert any(path.stem != "__init__" for path in Path(nmslab.__path__[0]).glob(f"{pattern}.py"))


def coded(score, source="pass", verdict=None, cell="marks_nms"):
    return Answer("nms", "04_minimal_code", cell, 6, score, verdict=verdict, source=source)


def written(text, **marks):
    name = "why_the_duplicate_costs"
    return Answer(name, "06_lab", name, 1, None if text else 0, True, source=text, **marks)


def published(course, *class_):
    grades = Grades(Roster([], Decisions()), list(class_))
    return publish(course, ASSIGNMENT, grades), course / "results" / ASSIGNMENT


def text_of(page):
    html = page.read_text(encoding="utf-8")
    assert not re.search(r"<script|<img(?! src=\"data:)|<link|(src|href)=\"(https?:)?//", html)
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())


def source_of(folder, page="report.html"):
    return (folder / page).read_text(encoding="utf-8")


def test_grades(course):
    summary, folder = published(
        course,
        Result("=1+1", answers=[coded(6), coded(0.1, cell="test_nms"), written("So.", manual=0.2)]),
        Result("cut", problem="it is cut short", answers=[coded(None, ""), written("")]),
        Result("李雷", answers=[coded(4.5), written("So.")]),
    )
    assert (folder / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with open(folder / "grades.csv", encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["student", "status", "score", "max_score", "nms", "why_the_duplicate_costs"],
            ["'=1+1", "graded", "6.3", "13", "6.1", "0.2"],
            ["cut", "unreadable: it is cut short", "", "7", "", "0"],
            ["李雷", "pending: 1 written answer to mark", "4.5", "7", "4.5", "pending"],
        ]
    assert "1 fully graded, 1 pending, 1 unreadable" in summary
    assert "This is not a zero" in text_of(folder / "feedback/cut.html")


def test_a_read_only_copy_is_left_alone(course):
    _, folder = published(course, Result("ada", answers=[coded(6)]))
    (folder / "grades.csv").chmod(0o444)
    with pytest.raises(Refusal, match="grades.csv is read-only"):
        published(course, Result("bo", answers=[coded(6)]))
    assert b"bo" not in (folder / "grades.csv").read_bytes()


def test_an_answer_that_changed_after_its_mark_is_one_to_mark(course):
    answers = written("So."), written("So.", manual=1), written("No.", manual=1, changed=True)
    results = [Result(f"student{n}", answers=[one]) for n, one in enumerate(answers)]
    assert "Written answers to mark: 2." in published(course, *results)[0]


def test_pages_of_a_mixed_class(course):
    zombie = edited(RIVALS, ">= iou_threshold for k in order[:order.index(i)]")["nms"]
    verdict = check.nms.judge(zombie)
    _, folder = published(
        course,
        Result("ada", MARKUP, identity="k7", answers=[coded(0, MARKUP, verdict), written(MARKUP)]),
        Result("bence", identity="k7", late=True, answers=[coded(0, "x", verdict), written("")]),
        Result("cleo", notes=["a pasted cell"], answers=[coded(6, inspect.getsource(nmslab.nms))]),
        Result("dan", answers=[coded(6), written("So.", manual=1, comment=MARKUP, changed=True)]),
    )
    ada, report = text_of(folder / "feedback/ada.html"), text_of(folder / "report.html")
    assert ZOMBIES in ada and ada.count(MARKUP) == 4
    assert not re.search("bence|Rubric|AP collects precision|seed=", ada)
    assert f"Your instructor: {MARKUP}" in text_of(folder / "feedback/dan.html")
    assert verdict.pictures[0][1] in (folder / "feedback/ada.html").read_text(encoding="utf-8")
    for words in [
        f"{ZOMBIES}−12 2 of 4 in nms (4 · Minimal code)",
        "Right: [0, 2]. With the mistake: [0].",
        f"The same student number (2) {MARKUP}, bence k7",
        "Close to the library's source (1) cleo nms resembles nmslab.definitions.suppression.nms",
        "Edited since it was marked (1) dan",
        "Late (1) bence",
        "Repaired or left out (1) cleo a pasted cell",
        "Rubric.",
    ]:
        assert words in report


def test_the_report_groups_every_wrong_answer_and_counts_only_work_that_was_read(course):
    def judged(*edit):
        return [coded(0, verdict=check.nms.judge(edited(*edit)["nms"]))]

    _, folder = published(
        course,
        Result("ada", answers=judged("return keep", "return keep * 3")),
        Result("bence", answers=judged("return keep", "return keep * 2")),
        Result("cleo", answers=judged("return keep", "return kept")),
        Result("dan", answers=judged("return keep", "return kept")),
        Result("eve", answers=judged("return keep", "return result")),
        Result("finn", answers=[coded(0, verdict=check.nms.judge(3))]),
        Result("cut", problem="it is cut short", answers=[coded(None, "")]),
        Result("gone", missing=["04_minimal_code"], answers=[coded(0, "")]),
    )
    report = text_of(folder / "report.html")
    rows = re.findall(r"<summary><b>(.*?)</b>.*?(\d) of (\d)", source_of(folder), re.DOTALL)
    assert "Mistakes cost the class 36 points." in report and not (folder / "reteach.html").exists()
    assert re.search(r"What one student, cleo ?, was told: ✗ Not yet[^−]*kept is not def", report)
    assert [(*counts, re.sub("<.*?>", "", title)) for title, *counts in rows] == [
        ("3", "6", "kept is not defined, or the like"),
        ("2", "6", "an index comes more than once"),
        ("1", "6", "nms should be a function"),
    ]


def test_mistakes_are_ranked_by_their_cost_and_an_answer_counts_once():
    def made(score, *ids, **marks):
        verdict = Verdict("wrong", "", mistakes={id_: f"your {id_}" for id_ in ids})
        return Result(f"s{next(numbers)}", answers=[replace(coded(score, "x", verdict), **marks)])

    numbers = iter(range(9))
    class_ = [made(5, "common"), made(5, "common"), made(0, "common", "dear"), made(0, "dear")]
    class_ += [made(0, "forgiven", manual=6), made(None, "not run")]
    class_.append(Result("blank", answers=[coded(0, "", Verdict("open", ""))]))
    [exercise] = by_exercise(class_)
    ranked = [(one.title, one.lost, len(one.losses)) for one in costliest_first([exercise])]
    assert ranked == [("their dear", 9, 2), ("their common", 5, 3), ("their forgiven", 0, 1)]
    assert (exercise.lost, exercise.left_blank) == (20, 6)


def test_low_scores_come_first_among_those_to_talk_to(course):
    _, folder = published(
        course,
        Result("Al_1", "Al Roy", tampering=["it looks"], answers=[coded(6)]),
        Result("Bo_2", "Bo Li", answers=[coded(2), written("So.")]),
        Result("Bo_3", "Bo Li", answers=[coded(1), written("")]),
        Result("Cy_4", "Cy Fox", late=True, answers=[coded(3), written("So.")]),
        Result(
            "Di_5", "Di Wu", answers=[coded(0), replace(coded(None), lack=Lack("package", "x"))]
        ),
    )
    assert (
        "Whom to talk to Di Wu Earned 0 of 6 points so far. "
        "Bo Li (Bo_3) Earned 1 of 7 points, and did not attempt work worth 1 point. "
        "Bo Li (Bo_2) Earned 2 of 6 points so far. Al Roy Possible tampering. "
        "First come those with less than half of the marked points. Needs a look"
    ) in text_of(folder / "report.html")


def making(*ids):
    return Verdict("wrong", "", mistakes={id_: id_ for id_ in ids})


@pytest.mark.parametrize(
    ("answer", "losses"),
    [
        (
            coded(0, "x", making("crashes_on_empty", "zombies")),
            {"zombies": 6, "crashes_on_empty": 0},
        ),
        (
            coded(3, "x", making("crashes_on_empty", "changes_inputs")),
            {"crashes_on_empty": 1.5, "changes_inputs": 1.5},
        ),
        (replace(coded(0, "x", making("zombies")), points=0), {"zombies": 0}),
        (replace(coded(6, "x", Verdict("right", "")), extra=-2), {MARKING: 2}),
        (replace(coded(3, "x", making("zombies")), extra=-1), {"zombies": 3, MARKING: 1}),
        (replace(coded(3), extra=-1), {"a test fails": 3, MARKING: 1}),
        (written("So.", manual=0.5, extra=-0.25), {MARKING: 0.75}),
        (Answer("check_other", "04_minimal_code", "check_other", 0, 0, extra=-1), {MARKING: 1}),
    ],
)
def test_an_answers_loss_goes_to_what_caused_it(answer, losses):
    [exercise] = by_exercise([Result("ada", answers=[answer])])
    assert {cause.title: cause.lost for cause in exercise.causes} == losses
    assert exercise.left_blank == 0


def test_a_cell_that_fails_for_one_student_is_a_reason_to_talk(course):
    def broken(student, error):
        verdict = Verdict("wrong", "a cell that it needs fails", listings=(("", f"{error}\n^"),))
        answer = replace(coded(0, "x", verdict), broken_cell=f"It fails with `{error}`.")
        return Result(student, answers=[answer, replace(coded(6), id="other")])

    _, folder = published(
        course,
        broken("ada", "SyntaxError: expected ':'"),
        *(broken(student, "KeyError: 1") for student in ("bo", "cy")),
        Result("dan", answers=[coded(5, "x", Verdict("wrong", "a slip"))]),
        Result("eve", answers=[coded(6), written("")]),
    )
    reteach, _, talk = text_of(folder / "report.html").rpartition("Whom to talk to")
    first, _, folded = reteach.partition("1 more mistake, with 6 points")
    assert (
        "cost the class 19 points. Answers that were not attempted cost another 1 point." in first
    )
    assert "a cell fails with KeyError: 1−12" in first and "a slip−1" in first
    assert "SyntaxError" in folded and "SyntaxError" not in first
    assert talk.startswith(
        " ada Lost 6 points because a cell fails with SyntaxError: expected ':'. F"
    )


@pytest.mark.parametrize("answer", [coded(6), coded(0, "x", making("ignores_threshold"))])
def test_a_read_only_projector_page_stays_and_does_not_hold_up_the_report(course, answer):
    _, folder = published(course, Result("ada", answers=[coded(0, "x", making("zombies"))]))
    slides = source_of(folder, "reteach.html")
    (folder / "reteach.html").chmod(0o444)
    with pytest.raises(Refusal, match="reteach.html is read-only"):
        published(course, Result("bence", answers=[answer]))
    assert "bence" in source_of(folder) and source_of(folder, "reteach.html") == slides


@pytest.mark.parametrize("name", ["deck.js", "main.mjs", "page.html"])
def test_the_codes_version_follows_scripts_and_pages(name, tmp_path, monkeypatch):
    monkeypatch.setattr(packages, "folder_of", lambda package: tmp_path)
    before = packages.code_version.__wrapped__()
    (tmp_path / name).write_text("new")
    assert packages.code_version.__wrapped__() != before


def test_both_pages_name_the_optional_lessons(course):
    line, ada = "Optional, and not graded: 5 · Many images.", Result("ada", answers=[coded(6)])
    pages = [published(course, ada)[1] / name for name in ("report.html", "feedback/ada.html")]
    assert not any("Optional" in text_of(page) for page in pages)
    lessons = {path.stem for path in (course / "source" / ASSIGNMENT).glob("*.ipynb")}
    grade_only(course, ASSIGNMENT, lessons - {"05_many_images"})
    published(course, ada)
    assert all(line in text_of(page) for page in pages)


def test_points_that_the_saved_notebook_showed_are_explained_on_both_pages(course):
    broken = f"It needs cell 2 (`import torch`), which failed: {MARKUP}."
    lost = replace(coded(0), passed_when_saved=True, broken_cell=broken)
    summary, folder = published(
        course,
        Result("ada", answers=[lost]),
        Result("bo", answers=[replace(lost, passed_when_saved=False)]),
        Result("cy", answers=[replace(lost, passed_when_saved=False, manual=6)]),
    )
    ada, bo, cy = (text_of(folder / f"feedback/{name}.html") for name in ("ada", "bo", "cy"))
    sentence = broken.replace("`", "")
    assert "passed when saved, but not when graded (1)" in summary
    assert f"ada nms in 04_minimal_code. {sentence}" in text_of(folder / "report.html")
    assert sentence in ada and "shows a passing check for nms" in ada
    assert sentence in bo and "saved" not in bo
    assert sentence not in cy


def test_blank_work_and_tampering_are_listed_for_the_instructor(course):
    untouched = coded(0, "def nms(): ...", Verdict("open", "it is still blank"))
    summary, folder = published(
        course,
        Result("blank", answers=[untouched, written("")]),
        Result("cut", problem="it is cut short", answers=[coded(None, "")]),
        Result("wrote", answers=[untouched, written("So.")]),
        Result("sly", tampering=[f"cell 3 looks inside a check {MARKUP}"], answers=[coded(0)]),
    )
    report = text_of(folder / "report.html")
    assert "blank (1); possible tampering (1)" in summary
    assert "blank No question is answered." in report
    assert f"sly cell 3 looks inside a check {MARKUP}" in report
    assert not re.search("tamper|looks inside", text_of(folder / "feedback/sly.html"))


def test_a_written_answer_shows_its_pictures(course):
    url = "data:image/png;base64,iVBORw0KGgo="
    answer = written("See ![](proof.png)", pictures={MARKUP: url})
    page = published(course, Result("ada", answers=[answer]))[1] / "feedback/ada.html"
    assert f'<img src="{url}"' in page.read_text(encoding="utf-8") and "See" in text_of(page)


def test_a_large_group_is_one_row_that_names_everyone(course):
    text = " ".join(f"reason {number * 37}" for number in range(30))
    students = [f"s{number:02}" for number in range(30)]
    summary, folder = published(course, *(Result(s, answers=[written(text)]) for s in students))
    listed = text_of(folder / "report.html").partition("Needs a look")[2].partition("Exercises")[0]
    assert "nearly the same answers (30)" in summary
    assert re.findall(r"s\d\d", listed) == students and listed.count("why_the_duplicate") == 1
    talk = text_of(folder / "report.html").rpartition("Whom to talk to")[2].partition("Needs a")[0]
    assert talk.count("Nearly the same answers: why_the_duplicate_costs") == 1
    assert re.findall(r"s\d\d", talk) == students and "no proof of copying" in talk
    assert "s01" not in text_of(folder / "feedback/s00.html")


def test_the_spread_counts_every_score_once():
    scores = [0, 0.6, 3, 6, 7, None]
    found = spread([Result("s", answers=[coded(score)]) for score in scores])
    assert (found.counts, found.median) == ([1, 1, 0, 0, 0, 1, 0, 0, 0, 2], 3)
    assert spread([Result("s", answers=[coded(None)])]) is None


def test_copies_are_told_from_honest_answers(made):
    given = [read_sources(made, name).given_code for name in (ASSIGNMENT, "2-exercises")]
    library = LibrarySource(sum(given, []))
    copy = inspect.getsource(nmslab.soft_nms).replace("waiting", "left").replace("best", "b")
    copy = "\n".join(line for line in copy.splitlines() if "as_" not in line)
    assert library.origin(f"%time\n{copy}") == "nmslab.definitions.suppression.soft_nms"
    assert library.origin(inspect.getsource(compute_iou.imitate)).endswith("compute_iou.imitate")
    lessons = [nmslab.notebooks.reading.read(p.read_bytes()) for p in made.glob("source/*/*.ipynb")]
    models = [cell.source for lesson in lessons for cell in lesson.cells if cell.solution]
    short = inspect.getsource(nmslab.definitions.boxes.area) + inspect.getsource(
        nmslab.definitions.boxes.intersection
    )
    for honest in [*STYLES.values(), *models, short, "def broken(:", "(" * 9999]:
        assert library.origin(honest) is None


@pytest.mark.parametrize("command", [["report", ASSIGNMENT, "--course"], ["review"]])
def test_a_mistyped_course_is_refused(command, tmp_path, capsys):
    assert main([*command, str(tmp_path / "typo")]) == 1
    assert "nmsgrade init" in capsys.readouterr().err
    assert not (tmp_path / "typo").exists()
