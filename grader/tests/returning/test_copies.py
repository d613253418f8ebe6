"""Through `nmsgrade run`: a copy is seen wherever it lies, and so is somebody else's name."""

import inspect
import re
import shutil
from html import unescape
from random import Random

import notebook_edits as edits
import pytest
from downloads import saved
from notebook_edits import as_file, before, code, filled, released
from similar_work import disguised, honest

import nmslab
from nmsgrade.cli import main
from nmsgrade.judging.needs import needed_code
from nmslab.notebooks.reading import read
from nmslab.notebooks.sorting import sort_out

pytestmark = pytest.mark.usefixtures("without_pool")

ASSIGNMENT = "1-chapter"
CODE, IMAGES, BY_HAND, LAB = "04_minimal_code", "05_many_images", "03_hand_derivations", "06_lab"
SAME, LIBRARY = "Nearly the same answers", "Close to the library's source"
MODEL, MISFIT = "The model answers' name", "A name or number that does not fit the roster"
TWO = "Different names or numbers in two lessons"
PLACES = ["above", "alias", "below", "module", "named", "star", "run", "chain", "inside", "padded"]


def notebook(lesson, above="", below="", **answers):
    cells, first = filled(released(f"{ASSIGNMENT}/{lesson}"), **answers), next(iter(answers))
    cells = before(cells, first, code(above)) if above else cells
    return {f"{lesson}.ipynb": as_file([*cells, code(below)] if below else cells)}


def hidden(lesson, name, source, padding):
    """By place, the files of a hand-in that has the function there."""
    helper, alias = source.replace(f"def {name}(", "def helper("), f"{name} = helper"
    wrapper = f"def {name}(*args, **more):\n    return helper(*args, **more)"
    imports = "import numpy as np\nimport nmslab\n"
    mine, named = {"mine.py": imports + helper}, {"mine.py": imports + source}
    unused = "".join(f"\n    if False:\n        {line}" for line in padding)
    padded = re.sub(r"(?m)^def .*:$", lambda head: head[0] + unused, source, count=1)

    def answer(text, **cells):
        return notebook(lesson, **cells, **{name: text})

    return {
        "above": answer(wrapper, above=helper),
        "alias": answer(alias, above=helper),
        "below": answer(wrapper, below=helper),
        "module": answer(f"import mine as m\n{name} = m.helper") | mine,
        "named": answer(f"from mine import helper as {name}") | mine,
        "star": answer("from mine import *") | named,
        "run": answer(alias, above="%run mine.py") | mine,
        "chain": answer(f"from outer import {name}")
        | mine
        | {"outer.py": f"from mine import *\n{wrapper}"},
        "inside": answer(wrapper.replace("\n", "\n    from mine import helper\n")) | mine,
        "padded": answer(padded),
    }


def graded(made, folder, class_, *commands):
    """The course, and the report's rows: by heading, each group of students and its details."""
    course = shutil.copytree(made, folder / "course")
    for student, files in class_.items():
        for name, data in files.items():
            data = data.encode() if isinstance(data, str) else data
            saved(folder / "in" / student / ASSIGNMENT / name, data)
    for command, *words in [("run", folder / "in"), *commands]:
        assert main([command, ASSIGNMENT, *map(str, words), f"--course={course}"]) == 0
    results = course / "results" / ASSIGNMENT
    page = (results / "report.html").read_text(encoding="utf-8").partition("<h2>Exercises")[0]
    found = {}
    for title, table in re.findall(r"<h3>(.*?) \(\d+\)</h3>(.*?)</table>", page, re.DOTALL):
        cells = re.findall(r"<td.*?</td>", table, re.DOTALL)
        texts = [" ".join(unescape(re.sub("<.*?>", " ", cell)).split()) for cell in cells]
        groups = [tuple(re.findall(r'href="feedback/(.*?)\.html', cell)) for cell in cells[::2]]
        found[unescape(title)] = dict(zip(groups, texts[1::2], strict=True))
    return results, found


def listed(rows):
    return {student for group in rows for student in group}


@pytest.fixture(scope="module")
def copies(made, tmp_path_factory):
    functions, rng = honest(made), Random(0)
    friend, *others = functions["mean_ap"]
    padding = [f"x = {' + '.join(rng.choices(['a[0]', '-b', 'c(d)', 'e.f'], k=9))}" for _ in "1234"]
    library = inspect.getsource(nmslab.nms)
    library = re.sub(r"(?s)\(.*?-> Indices:", "(boxes, scores, iou_threshold=0.5):", library)
    class_ = {"friend": notebook(IMAGES, mean_ap=friend)}
    for kind, lesson, name, source in [
        ("friend", IMAGES, "mean_ap", disguised(friend, rng, prints=1)),
        ("library", CODE, "nms", library),
    ]:
        class_ |= {f"{kind}-{k}": v for k, v in hidden(lesson, name, source, padding).items()}
    class_["library-alias"] = notebook(
        CODE,
        library.replace("def nms(", "def helper("),
        nms="nms = helper",
        match_detections="def match_detections(*args):\n    return nms(*args)",
    )
    class_["all"] = {f"{CODE}.ipynb": as_file(edits.solved())}
    class_["all-module"] = notebook(CODE, **dict.fromkeys(edits.ANSWERS, "from mine import *"))
    sources = [cell["source"] for cell in edits.solved() if cell.get("id") in edits.ANSWERS]
    class_["all-module"]["mine.py"] = "\n".join(["import numpy as np", *sources])

    # Each of these has an answer of their own, beside code that others have too.
    earlier = "\n".join([library, *(functions[n][0] for n in ("compute_iou", "match_detections"))])
    cells = [c for p in made.glob("release/[34]*/*.ipynb") for c in read(p.read_bytes()).cells]
    given = [c.source for c in cells if c.source.startswith("def ") and not c.solution]
    names = ", ".join(re.findall(r"(?m)^def (\w+)", "\n".join([earlier, *given])))
    for number, own in enumerate(others[:2]):
        own = re.sub(r"(?m)^(def mean_ap.*)$", rf"\1\n    uses = {names}", own)
        files = notebook(IMAGES, "from mine import *", mean_ap=own)
        class_[f"honest-earlier{number}"] = files | {"mine.py": "\n".join([earlier, *given])}
    unused = friend.replace("def mean_ap(", "def unused(")
    class_["honest-unused"] = notebook(IMAGES, f"from mine import *\n{unused}", mean_ap=others[2])
    class_["honest-unused"]["mine.py"] = friend
    iou = functions["compute_iou"][1].replace("compute_iou", "iou")
    usual = functions["nms"][0].replace("compute_iou", "iou")
    class_ |= {f"honest-usual{number}": notebook(CODE, iou, nms=usual) for number in range(2)}
    return graded(made, tmp_path_factory.mktemp("copies"), class_)


@pytest.mark.parametrize("place", PLACES)
def test_a_friends_function_is_seen(copies, place):
    assert any({"friend", f"friend-{place}"} <= set(group) for group in copies[1][SAME])


@pytest.mark.parametrize("place", PLACES)
def test_the_librarys_source_is_seen(copies, place):
    [said] = [text for group, text in copies[1][LIBRARY].items() if f"library-{place}" in group]
    assert said.startswith("nms resembles nmslab.definitions.suppression.nms")
    assert "match_detections" not in said
    assert place == "padded" or "mine.py" in said or "def helper" in said


def test_short_functions_in_a_module_are_seen_together(copies):
    assert "taken together" in copies[1][SAME]["all", "all-module"]


def test_honest_students_are_not_listed(copies):
    students = listed(copies[1][SAME]) | listed(copies[1][LIBRARY])
    assert not [student for student in students if student.startswith("honest")]


def test_a_copy_keeps_its_points_and_its_page_says_nothing(copies):
    rows = (copies[0] / "grades.csv").read_text(encoding="utf-8-sig").splitlines()
    own = dict(row.split(",", 1) for row in rows)
    assert own["friend"] == own["friend-alias"] == own["friend-star"] == own["friend-chain"]
    page = (copies[0] / "feedback/library-module.html").read_text(encoding="utf-8")
    assert "resembles" not in page


VALUES = [  # the roster's name and number, what was typed, and the heading that lists it
    ("Győző Kiss", "", "kiss gyozo", None),
    ("Søren Müller", "", "MuellerSoren", None),
    ("Mary Jane O'Neil", "", "M. ONeil", None),
    ("Bo Li", "", "Bo Wen Li 77", None),
    ("明 李", "", "李明", None),
    ("Ivan Petrov", "", "Иван Петров", None),
    ("Cy Young", "", 20270001, None),
    ("Di Ross", "17", "20270002", None),
    ("Ed Wood", "s20270003", "2027 0003", None),
    ("", "20270004", "Flo Rida", None),
    ("Ada Lovelace", "", "Ada Lovelace", None),
    ("John Smith", "", "KXWQPT", None),
    ("Nagy Ella", "", "Neptun: AB12CD", None),
    ("Szabó Éva Mária", "", "Dr. Szabó Éva", None),
    ("Gil Evans", "20270005", 20270006, MISFIT),
    ("Anna Nagy", "", "Anna Kiss", MISFIT),
    ("Ada King", "", "ada  LOVELACE!", MODEL),
]


def typed(value, in_the_lab=None):
    files = notebook(BY_HAND, student=f"student = {value!r}")
    if in_the_lab:
        cells = released(f"{ASSIGNMENT}/{LAB}")
        [cell] = [cell for cell in cells if "".join(cell["source"]).startswith("student =")]
        cells = edits.changed(cells, cell["id"], "...", repr(in_the_lab))
        files[f"{LAB}.ipynb"] = as_file(cells)
    return files


@pytest.fixture(scope="module")
def values(made, tmp_path_factory):
    folder = tmp_path_factory.mktemp("values")
    class_ = {f"v-{chr(97 + row)}": typed(one[2]) for row, one in enumerate(VALUES)}
    rows = [f"{id_},{one[0]},{one[1]}" for id_, one in zip(class_, VALUES, strict=True)]
    rows += ["lead,Hal Lead,", "mate,Ida Mate,", "both,Jo Both,", "second,Kim Second,"]
    class_ |= {
        "lead": typed("Mate Ida", "Hal Lead"),
        "both": typed("Jo Both", 20270007),
        "second": typed("Kim Second", "Lee Other"),
        "stranger": typed("Max Free", "Ned Else"),
        "unlisted": typed("Ada Lovelace"),
    }
    roster = saved(folder / "roster.csv", "\n".join(["id,Name,Student number", *rows]).encode())
    return graded(made, folder, class_, ("roster", roster), ("team", "lead", "mate"))


def headings(found, student):
    return [title for title in (MODEL, MISFIT, TWO) if student in listed(found.get(title, {}))]


@pytest.mark.parametrize("row", range(len(VALUES)))
def test_a_value_beside_the_rosters_row(values, row):
    heading = VALUES[row][3]
    assert headings(values[1], f"v-{chr(97 + row)}") == [heading] * bool(heading)


@pytest.mark.parametrize(
    ("student", "expected"),
    [
        ("lead", []),
        ("both", []),
        ("second", [MISFIT, TWO]),
        ("stranger", [TWO]),
        ("unlisted", [MODEL]),
    ],
)
def test_teams_strangers_and_two_lessons(values, student, expected):
    assert headings(values[1], student) == expected


def test_only_the_instructor_is_told_of_a_value(values):
    assert values[1][MISFIT]["second",] == f"Lee Other in {LAB}"
    assert "roster" not in (values[0] / "feedback/second.html").read_text(encoding="utf-8")


def test_a_shared_plot_a_demo_and_an_unused_function_are_not_needed(chapter):
    module = "def show(b):\n    print(b)\ndef copy(b):\n    return b\ndef best(b):\n    return(b)\n"
    module += "if __name__ == '__main__':\n    best = 1\n"
    answer = "import mine\ndef nms(b):\n    mine.show(b.copy())\n    return mine.best(b)"
    cells = edits.filled(released(f"{ASSIGNMENT}/04_minimal_code"), nms=answer)
    files = {"mine.py": module.encode()}
    work = sort_out([("a.ipynb", as_file(cells))], files, chapter.course, chapter.recognise)
    [[copy]] = work.copies.values()
    needed = [part.source for part in needed_code("nms", copy, chapter) if part.place]
    assert [source.partition("(")[0] for source in needed] == ["def best"]
