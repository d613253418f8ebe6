"""Grades go into the right cells of an LMS's file, and the copy has nothing stale."""

import csv
import io
from zipfile import ZipFile

import pytest

from nmsgrade.cli import main
from nmsgrade.errors import Refusal
from nmsgrade.judging.results import Answer, Result
from nmsgrade.returning.export import ExportOptions, export

MOODLE = [
    ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
    + ["Grade can be changed", "Last modified (grade)", "Feedback comments"],
    ["Participant 12", "Győző Kiss", "gk@example.org", "Submitted", "", "100.00"]
    + ["Yes", "-", 'a; "b",\r\nc'],
    ["Participant 13", "Ada Byron", "ada@example.org", "Submitted", "5.00", "100.00"]
    + ["Yes", "-", ""],
]
CANVAS = [
    ["Student", "ID", "SIS Login ID", "Section", "Quiz (7)", "2 Exercises (8)", "Final Score"],
    ["", "", "", "", "", "Manual Posting", ""],
    ["    Points Possible", "", "", "", "5.00", "20.00", "(read only)"],
    ["Kiss, Győző", "12", "007", "A", "4.00", "", "80.00"],
    ["Byron, Ada", "13", "ada", "A", "3.00", "EX", "60.00"],
]


def result(name="Győző Kiss", lms="moodle", id_="12", score=7.5, written=False):
    answers = [Answer("a", "one", "a", 10, score, written, source="words")]
    return Result(f"{name}_{id_}".strip("_"), name, lms, id_, problem="cut", answers=answers)


def changed(rows, cells):
    return [[cells.get((r, c), x) for c, x in enumerate(row)] for r, row in enumerate(rows)]


COMMENT = "<p>NMS Lab: 7.5 of 10 points.</p>"


def moodle_copy(grade, comment=COMMENT):
    return changed(MOODLE[:2], {(1, 4): grade, (1, 8): MOODLE[1][8] + comment})


def canvas_copy(grade, rows=CANVAS):
    return [row[:4] + row[5:6] for row in changed(rows[:4], {(3, 5): grade})]


def saved(rows, delimiter=",", encoding="utf-8", above=""):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return (above + text.getvalue()).encode(encoding)


@pytest.fixture
def fill(tmp_path):
    def fill(data, graded, **choices):
        source = tmp_path / "lms.csv"
        source.write_bytes(data)
        said = export(graded, tmp_path, "2-exercises", source, None, ExportOptions(**choices))
        assert source.read_bytes() == data
        return (tmp_path / "lms-graded.csv").read_bytes(), said

    return fill


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("above", ["", "sep={}\r\n", "Autumn{0}{0}{0}\r\n\r\n"])
@pytest.mark.parametrize(
    ("lms", "rows", "copy"),
    [("moodle", MOODLE, moodle_copy("75.00")), ("canvas", CANVAS, canvas_copy("15.00"))],
)
def test_one_copy_however_it_was_saved(fill, encoding, delimiter, above, lms, rows, copy):
    data, said = fill(saved(rows, delimiter, encoding, above.format(delimiter)), [result(lms=lms)])
    form = delimiter.replace("\t", ","), encoding.replace("16", "8")
    assert data == saved(copy, *form)
    assert "Scaled from 10 points" in said and "No graded work" in said
    assert ("not UTF-8" in said) == (encoding == "cp1250")


def test_a_hungarian_worksheet_with_decimal_commas(fill):
    rows = [
        ["Azonosító", "Teljes név", "Állapot", "Pont", "Maximális pont", "Módosítható", "Idő"],
        ["Résztvevő12", "Győző Kiss", "Leadva", "", "5,00", "Igen", "-"],
    ]
    data, _ = fill(saved(rows, ";", "cp1250"), [result()], encoding="cp1250")
    assert data == saved(changed(rows, {(1, 3): "3,75"}), ";")


@pytest.mark.parametrize("maximum", ["1,000.00", "1.000,00", "1\xa0000,00", "1000"])
def test_a_maximum_in_the_thousands(fill, maximum):
    rows = changed(CANVAS, {(2, 5): maximum})
    assert fill(saved(rows), [result(lms="canvas")])[0] == saved(canvas_copy("750.00", rows))


def test_unreadable_pending_and_excused_grades_stay(fill):
    graded = [result(score=None), result("Ada Byron", id_="13", score=None, written=True)]
    data, said = fill(saved(MOODLE), [*graded, result("Lost", id_="99")])
    assert data == saved(MOODLE[:1])
    assert all(words in said for words in ("unreadable: cut", "pending", "file: Lost_99"))
    data, said = fill(saved(MOODLE), graded, partial=True)
    assert b",0.00," in data and b"Participant 12" not in data and "Replaced 5.00 by 0" in said
    data, said = fill(saved(CANVAS), [result("byronada", "canvas", "13")])
    assert data == saved(canvas_copy("")[:3]) and "excused" in said


def test_the_order_of_a_name_tells_two_students_apart(fill):
    rows = changed(CANVAS, {(3, 0): "Li, Wei", (4, 0): "Wei, Li", (4, 5): ""})
    data, _ = fill(saved(rows), [result("Wei Li", "", "")])
    assert data == saved(canvas_copy("15.00", rows))


@pytest.mark.parametrize("name", ["007", "győző_kiss", "Kiss Győző", "kissgyőző"])
def test_a_folders_students_are_found_by_login_or_name(fill, name):
    assert fill(saved(CANVAS), [result(name, "", "")])[0] == saved(canvas_copy("15.00"))


@pytest.mark.parametrize(
    ("rows", "graded", "option", "choice"),
    [
        (changed(CANVAS, {(0, 5): "NMS (8)"}), [result(lms="canvas")], "column", {"column": "nms"}),
        (changed(CANVAS, {(2, 5): "1,000"}), [result(lms="canvas")], "max", {"maximum": 1000}),
        (changed(MOODLE, {(1, 5): "fail\npass"}), [result()], "max", {"maximum": 1}),
        (MOODLE, [result("Team 4")], "trust-ids", {"trust_ids": True}),
        (MOODLE, [result(), result("gk", "", "")], "skip", {"skip": ["gk"]}),
        (
            changed(MOODLE, {(1, 1): "Ada"}),
            [result("ada", "", "")],
            "match",
            {"match": "Full name"},
        ),
        (CANVAS, [result("12", "", "")], "match", {"match": "ID"}),
    ],
)
def test_a_refusal_names_the_option_that_settles_it(fill, tmp_path, rows, graded, option, choice):
    with pytest.raises(Refusal, match=f"--{option}"):
        fill(saved(rows), graded)
    assert not (tmp_path / "lms-graded.csv").exists()
    assert fill(saved(rows), graded, **choice)[1].startswith("Wrote 1 of 2")


@pytest.mark.parametrize("text", ["id,last_name,first_name\ns12,Kiss,Győző", "Name\nGyőző Kiss"])
def test_a_list_of_students_takes_no_grades(fill, text):
    with pytest.raises(Refusal, match="A list of students cannot take grades"):
        fill(text.encode(), [result()])


@pytest.mark.parametrize("data", [b"", b"PK\3\4", b"a,b,c\n1,2,3\n", saved(MOODLE) + b'"open'])
def test_other_files_are_refused(fill, data):
    with pytest.raises(Refusal, match="neither|workbook"):
        fill(data, [result()])


@pytest.mark.usefixtures("without_pool")
def test_the_command_exports_marks_from_the_gradebook(term, course, tmp_path, capsys):
    lesson = (course / "release/2-exercises/F3_soft_nms.ipynb").read_bytes()
    term.run(1, **{"Győző Kiss_12": {"a.ipynb": lesson}})
    term.mark("Győző_Kiss_12", 5, "")
    source, out = tmp_path / "lms.csv", tmp_path / "out.csv"
    source.write_bytes(saved(MOODLE))
    command = ["export", "2-exercises", str(source), "--course", str(course), "--out"]
    assert main([*command, str(out)]) == 0
    assert b"Submitted,10.00,100.00" in out.read_bytes()
    page = ZipFile(tmp_path / "out-feedback.zip").read(
        "Győző Kiss_12_assignsubmission_file/feedback.html"
    )
    assert page == term.page("feedback/Győző_Kiss_12").encode()
    assert main([*command, str(source)]) == 1
    assert "overwrite" in capsys.readouterr().err and source.read_bytes() == saved(MOODLE)
