"""Downloads of a running Moodle, from a new course directory to both uploads."""

import csv
import shutil
from zipfile import ZipFile

import pytest
from downloads import moodle
from worksheets import real

pytestmark = pytest.mark.usefixtures("without_pool")

F3 = "F3_soft_nms.ipynb"
WHOLE, PART = 88, 30  # per cent, of the automatic points that the two hand-ins earn
PLAIN = {
    "Ada Byron": WHOLE,
    "Bo Li": WHOLE * 0.8,
    "Zoë Müller": PART,
    "明 李": PART,
    "Seán O'Brien": WHOLE * 0.8,
    "Иван Петров": WHOLE * 0.9,
    "Ex Tended": WHOLE,
    "Over Ridden": WHOLE,
    "J.R. Smith, Jr.": WHOLE,
    "Anna/Maria D’Arcy": WHOLE,
}
GROUPS = dict.fromkeys([*PLAIN, "No Work"], WHOLE) | {"Zoë Müller": PART, "明 李": PART}
BOTH_LATE, DECEMBER = {"Ada Byron": 70.4, "Bo Li": 70.4}, "2026-12-20 18:00"


def exported(term, download, worksheet, due, zone):
    """The rows of the copy, the feedback's entries, and all that was said."""
    sheet = shutil.copy(worksheet, term.tmp_path / "sheet.csv")
    term.do("due", due, f"--timezone={zone}", "--per-day=10")
    term.do("roster", sheet)
    said = term.do("run", download) + term.do("export", sheet, "--partial")
    with open(term.tmp_path / "sheet-graded.csv", encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    column = next(n for n, title in enumerate(header) if title in ("Grade", "Bewertung"))
    grades = {row[1]: float(row[column].replace(",", ".")) for row in rows}
    if (archive := term.tmp_path / "sheet-feedback.zip").exists():
        return grades, ZipFile(archive).namelist(), said
    return grades, [], said


def ids_in(entries):
    return sorted({name.split("_assignsubmission")[0].rpartition("_")[2] for name in entries})


@pytest.mark.parametrize(
    ("name", "due", "zone", "expected"),
    [
        ("late-Budapest", "2027-01-01 11:08", "Europe/Budapest", BOTH_LATE),
        pytest.param("late-UTC", "2027-01-01 10:08", "UTC", BOTH_LATE, marks=pytest.mark.slow),
        ("late-New_York", "2027-01-01 05:08", "America/New_York", BOTH_LATE),
        ("button", "2027-01-01 11:23", "Europe/Budapest", {"Ada Byron": 24}),
        pytest.param("plain", DECEMBER, "Europe/Budapest", PLAIN, marks=pytest.mark.slow),
        ("german", DECEMBER, "Europe/Budapest", PLAIN),
        ("drafts", DECEMBER, "Europe/Budapest", PLAIN),
    ],
)
def test_each_student_gets_their_grade_and_their_page(term, name, due, zone, expected):
    download = (sheet := real(name)).with_suffix(".zip")
    grades, pages, said = exported(term, download, sheet, due, zone)
    assert grades == pytest.approx(expected)
    assert ids_in(pages) == ids_in(ZipFile(download).namelist())
    for doubt in ("later change", "no time of", "not on the roster", "later in moodle"):
        assert doubt not in said.lower()


def test_blind_marking(term):
    download = (sheet := real("blind")).with_suffix(".zip")
    _, pages, said = exported(term, download, sheet, DECEMBER, "Europe/Budapest")
    scores = sorted(2 * score for score in term.scores().values() if score is not None)
    assert scores == pytest.approx(sorted(PLAIN.values())) and "not on the roster" not in said
    assert ids_in(pages) == ids_in(ZipFile(download).namelist())


@pytest.mark.parametrize("language", ["English", "German"])
def test_each_group_gets_its_grade(term, language):
    download = (sheet := real("group")).with_suffix(".zip")
    if language == "German":  # the German worksheet, with the column and the ids of the English
        english, german = (
            list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
            for path in (sheet, real("german"))
        )
        for own, row in zip(english, german, strict=True):
            row[0] = own[0].replace("Participant ", "Teilnehmer/in").replace("Identifier", "ID")
            row.insert(7, own[7].replace("Group", "Gruppe"))
        for row in german[1:]:
            row[3], row[11] = german[1][3], german[1][11]
        with open(sheet := term.tmp_path / "german.csv", "w", encoding="utf-8") as file:
            csv.writer(file).writerows(german)
    grades, pages, said = exported(term, download, sheet, DECEMBER, "Europe/Budapest")
    assert grades == GROUPS and not pages and "Handed in nothing" not in said


@pytest.mark.parametrize("site", ["UTC", "New_York"])
def test_the_site_may_have_another_zone_than_the_teacher(term, site):
    download, sheet = real(f"late-{site}").with_suffix(".zip"), real("late-Budapest")
    grades, _, said = exported(term, download, sheet, "2027-01-01 11:08", "Europe/Budapest")
    assert grades == BOTH_LATE and "later change" not in said and "is older" not in said


def test_a_wrong_zone_is_named(term):
    download = (sheet := real("late-New_York")).with_suffix(".zip")
    assert "Later in Moodle: 2" in exported(term, download, sheet, "2027-01-01 10:08", "UTC")[2]
    term.do("roster", sheet, "--timezone=America/New_York")
    assert set(term.scores().values()) == {35.2, None}


def test_our_model_of_a_download_writes_what_moodle_wrote(tmp_path):
    def entries(path):
        return [(one.filename, one.date_time) for one in ZipFile(path).infolist()]

    times = {"Team A_1": "13:06:18", "Default group": "13:06:20", "R&D 2_2": "13:06:18"}
    files = {id_: {"2-exercises-hand-in.zip": (b"", f"2027-01-02 {t}")} for id_, t in times.items()}
    ours = moodle(tmp_path / "ours.zip", "2027-01-03", **files)
    assert entries(ours) == entries(real("group").with_suffix(".zip"))


def test_a_late_submit_counts_once_the_zip_is_known_to_be_newer(term, course):
    work = (course / "source/2-exercises" / F3).read_bytes()
    ada = {F3: (work, "2026-03-02 17:00")}  # saved on time
    late = "Submitted for grading - 2 hours late", "Monday, 2 March 2026, 8:00 PM"
    term.do("due", "2026-03-02 18:00", "--timezone=UTC", "--per-day=10")
    term.do("roster", term.worksheet(Ada_1=late))
    assert "later change than the graded work: Ada_1" in term.run(2, Ada_1=ada)
    assert term.scores() == {"Ada_1": 13}
    said = term.run(3, Ada_1=ada | {"onlinetext.html": b"Written as the zip is made."})
    assert "later change" not in said and term.scores() == {"Ada_1": 11.7}
