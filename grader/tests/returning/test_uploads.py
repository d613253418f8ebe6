"""The two uploads reach the right students, and undo nothing in the LMS."""

import csv
import io
import json
import re
from dataclasses import replace
from html import unescape
from zipfile import ZipFile

import downloads
import nbformat
import pytest
import worksheets
from returning.test_export import CANVAS, MOODLE, changed, result, saved

from nmsgrade.errors import Refusal
from nmsgrade.returning.export import ExportOptions, export

ADA = result("Ada Byron", id_="13")
GERMAN = [
    ["ID", "Name", "Status", "Bewertung", "Bestwertung", "Änderbar", "Abgabe", "Zeit", "Kommentar"],
    *(
        [f"Teilnehmer/in{id_}", name, status, "", "10,00", free, "3. Mai 2026, 12:00", "-", ""]
        for id_, name, status, free in [
            (12, "Győző Kiss", "Entwurf (nicht abgegeben)", "Ja"),
            (13, "Ada Byron", "Zur Bewertung abgegeben", "Nein"),
            (14, "Bo", "Zur Bewertung abgegeben", "Ja"),
        ]
    ),
]


@pytest.fixture
def upload(tmp_path):
    def upload(rows, graded, **choices):
        source, archive = tmp_path / "lms.csv", tmp_path / "lms-feedback.zip"
        source.write_bytes(saved(rows))
        said = export(graded, tmp_path, "2-exercises", source, None, ExportOptions(**choices))
        text = (tmp_path / "lms-graded.csv").read_text(encoding="utf-8")
        pages = unzipped(archive.read_bytes()) if archive.exists() else {}
        return list(csv.reader(io.StringIO(text))), pages, said

    return upload


def unzipped(data):
    with ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def commented(comment):
    one = result()
    one.answers[0].comment = comment
    return one


@pytest.mark.parametrize("column", [None, "Student", "ID"])
def test_another_column_is_never_a_guess(upload, column):
    rows = [["Student", "ID", "Section", "Midterm (77)"], ["Points Possible", "", "", "50"]]
    with pytest.raises(Refusal, match=r"--column: 'Midterm \(77\)'"):
        upload([*rows, ["Kiss", "12", "A", "47.00"]], [result(lms="canvas")], column=column)


def test_mailed_work_does_not_let_another_assignments_worksheet_pass(upload):
    with pytest.raises(Refusal, match="this assignment's file"):
        upload(MOODLE, [result(id_="912"), result("ada", "", "")])


def test_moodle_pages_go_by_the_row_also_for_mailed_work(upload):
    rows = changed(MOODLE, {(2, 2): "ada_12_b@example.org"})
    _, pages, _ = upload(rows, [result(), result("ada_12_b", "", "")])
    by_id = {name.split("_")[1]: page.decode() for name, page in pages.items()}
    assert "ada 12 b_13_assignsubmission_file/feedback.html" in pages
    assert "Győző" in by_id["12"] and "ada_12_b" in by_id["13"] and "Győző" not in by_id["13"]


def test_feedback_is_held_back_with_its_grade(upload):
    assert len(upload(MOODLE, [result(), ADA])[1]) == 2
    locked = changed(MOODLE, {(2, 6): "No"})
    rows, pages, said = upload(locked, [result(score=None, written=True), ADA])
    assert rows == MOODLE[:1] and not pages
    assert "Wrote 0 of 2" in said and "Ada Byron_13 (the grade is locked" in said


def test_late_work_and_drafts_are_reported(upload):
    late = "Submitted for grading - 2 days 1 hour late - Graded - "
    rows = changed(MOODLE, {(1, 3): late, (2, 3): "Draft (not submitted) - "})
    said = upload(rows, [result(), ADA])[2]
    assert "Late (Moodle says '2 days 1 hour late'), with nothing deducted: Győző" in said
    assert "only a draft in Moodle: Ada" in said and said.count("Late") == 1
    rows, pages, said = upload(MOODLE, [replace(ADA, penalty=1.5)])
    assert rows[1][4] == "60.00" and "1.5 off for handing in late" in rows[1][8]
    assert "1.5 of 10 points deducted" in said and "−1.5" in pages.popitem()[1].decode()


def test_a_worksheet_in_another_language(upload):
    rows, _, said = upload(GERMAN, [result(), ADA])
    assert [(row[3], row[8]) for row in rows[1:]] == [("7,50", "<p>NMS Lab: 7.5 of 10 points.</p>")]
    assert "locked" in said and "'Entwurf (nicht abgegeben)': Győző" in said
    rows, _, said = upload([row[:8] for row in GERMAN], [result()])
    assert "NMS Lab" not in rows[1][7] and "No comments" in said


@pytest.mark.parametrize("language", worksheets.LANGUAGES)
def test_moodle_can_read_the_date_of_each_grade(upload, language):
    """PHP's strtotime reads these as it reads Moodle's English dates, and `-` as 1970."""
    sheet = worksheets.rows(language)
    graded = [result(name, id_=str(id_)) for id_, name in enumerate(worksheets.NAMES, 1)]
    rows, pages, said = upload(sheet, graded)
    assert [row[-2] for row in rows[1:]] == [
        "Saturday, 02 January 2027, 13:18",  # as it was
        "Monday, 21 December 2026, 20:00",  # not graded yet, so the time of the submission
        "Monday, 21 December 2026, 20:00",
        "-",  # no submission either
    ]
    assert [row[-3] for row in rows] == [row[-3] for row in sheet]
    assert len(pages) == 4 and "may skip" not in said and said.count("Late (Moodle says '1 ") == 1
    again, _, said = upload(rows, graded)
    assert again == rows and "may skip" not in said


def test_a_date_that_cannot_be_read_is_left_and_named(upload):
    sheet = changed(worksheets.rows("de"), {(1, 8): "2. Xyz 2027, 13:18"})
    rows, _, said = upload(sheet, [result(worksheets.NAMES[0], id_="1")])
    assert rows[1][8] == sheet[1][8] and "'2. Xyz 2027, 13:18'" in said and "Allow updat" in said


@pytest.mark.parametrize("language", worksheets.LANGUAGES)
def test_only_moodles_own_groups_hold_the_zip_back(upload, language):
    member = replace(result(worksheets.NAMES[0], id_="1"), team="Team")
    assert upload(worksheets.rows(language), [member])[1]
    assert not upload(worksheets.rows(language, "group"), [member])[1]


def test_mailed_work_does_not_fit_a_markers_name(upload):
    with pytest.raises(Refusal, match="No graded student"):
        upload(worksheets.rows("hu", "workflow", "marker"), [result("Tan Ár", "", "")])


def test_the_real_german_worksheet(upload):
    with worksheets.real("german-graded-once").open(encoding="utf-8-sig") as file:
        sheet = list(csv.reader(file))
    rows, _, said = upload(sheet, [result("Ada Byron", id_="73"), result("Seán OBrien", id_="74")])
    assert [(row[4], row[8]) for row in rows[1:]] == [
        ("75,00", "Saturday, 02 January 2027, 13:18"),
        ("75,00", "-"),
    ]
    assert "Late (Moodle says '1 Tag 2 Stunden zu spät')" in said and said.count("Late") == 1


def test_moodle_gets_no_grade_that_it_would_skip(upload):
    rows, _, said = upload(MOODLE, [result(score=11)])
    assert rows[1][4] == "100.00" and "Above the maximum" in said


@pytest.mark.parametrize("downloaded", [str, lambda cell: unescape(re.sub("<.*?>", "", cell))])
def test_a_second_export_replaces_only_its_own_comment(upload, downloaded):
    sheet = changed(MOODLE, {(1, 8): "See me."})
    rows, _, said = upload(sheet, [commented("=1+1, <b> ő")])
    assert rows[1][8].endswith("<p>a: =1+1, &lt;b&gt; &#337;</p>") and "before." not in said
    assert "has been exported before" in upload(sheet, [result()])[2]
    fresh = changed(MOODLE, {(1, 8): downloaded(rows[1][8]) + " Thanks."})
    rows, _, said = upload(fresh, [commented("Good.")])
    assert rows[1][8] == "See me. Thanks.<p>NMS Lab: 7.5 of 10 points.</p><p>a: Good.</p>"
    assert "exported before" not in said


def test_a_group_assignment_gets_no_zip(upload):
    rows, pages, said = upload(changed(MOODLE, {(0, 2): "Group"}), [result()])
    assert rows[1][4] == "75.00" and not pages and "by hand" in said


@pytest.mark.usefixtures("without_pool")
def test_canvas_feedback_is_a_file_of_the_latest_submission(term, course, tmp_path):
    lesson = (course / "release/2-exercises/F3_soft_nms.ipynb").read_bytes()
    newer = {"notes.pdf": b"", "work.zip": downloads.zipped({"a.ipynb": lesson}, 2)}
    older = {"kiss_12": (300, {"old.ipynb": lesson}), "ada_13": (400, {"1_link.ipynb": lesson})}
    term.do("run", downloads.canvas(tmp_path / "2.zip", 2, kiss_12=(700, newer)))
    term.do("run", downloads.canvas(tmp_path / "1.zip", 1, **older))
    term.do("export", downloads.saved(tmp_path / "lms.csv", saved(changed(CANVAS, {(4, 5): ""}))))
    pages = dict(sorted(unzipped((tmp_path / "lms-feedback.zip").read_bytes()).items())[::-1])
    assert list(pages) == ["for-kiss_12_701_feedback.zip", "for-ada_13_400_feedback.ipynb"]
    packed, notebook = pages.values()
    assert b"feedback for kiss" in unzipped(packed)["feedback.html"]
    nbformat.validate(json.loads(notebook))
    assert b"feedback for ada" in notebook


def test_canvas_feedback_never_takes_another_students_file(upload):
    rows, pages, said = upload(
        changed(CANVAS, {(3, 2): "ada", (4, 2): "x"}),
        [replace(result("ada", "canvas", "13"), lms_names=["ada_13_400_work.ipynb"])],
        match="SIS Login ID",
    )
    assert rows[3][1] == "12" and not pages and "attach feedback to: ada_13" in said
