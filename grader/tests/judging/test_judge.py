"""The score of one notebook: fair to accidents, and proof against tricks."""

import notebook_edits as edits
import pytest
from notebook_edits import as_file, before, changed, code, filled, released, solved

from nmsgrade.judging.results import Answer, Result
from nmsgrade.returning.pages import render
from nmslab.notebooks.plan import plan
from nmslab.notebooks.reading import Cell, Notebook, read
from nmslab.notebooks.running import limits
from nmslab.notebooks.running.judge import Judge
from nmslab.notebooks.running.lesson_tests import Lesson

FULL = {"box_area": 2, "compute_iou": 4, "nms": 6, "match_detections": 6, "all_point_ap": 4}
SIDES = "w, h = b[..., 2] - b[..., 0], b[..., 3] - b[..., 1]"


@pytest.fixture
def judged(chapter, launcher):
    def judge(cells, lesson=chapter.lessons["04_minimal_code"], **files):
        return Judge(plan(read(as_file(cells)), lesson.released), lesson, launcher, files).scores()

    return judge


@pytest.fixture
def scores(judged):
    return lambda *args: {score.answer: score.earned for score in judged(*args)}


@pytest.mark.parametrize(
    ("edition", "state", "assignments"),
    [
        pytest.param("source", "right", "1-*", marks=pytest.mark.always),
        ("source", "right", "[2-9]-*"),  # test_site.py also runs these in Pyodide
        ("released", "open", "*"),
    ],
)
def test_model_answers_earn_every_point_and_untouched_notebooks_none(
    made, launcher, edition, state, assignments
):
    from nmsgrade.gradebook.course import load

    folders = list((made / "source").glob(assignments))
    assert folders
    for folder in folders:
        for lesson in load(made, folder.name).lessons.values():
            judge = Judge(plan(getattr(lesson, edition), lesson.released), lesson, launcher, {})
            scores = judge.scores()
            assert {score.cell for score in scores} == set(lesson.tests)
            assert {(s.verdict.state, s.broken_cell) for s in scores} == {(state, "")}, scores
            assert judge.notes() == []


@pytest.mark.parametrize("damage", edits.DAMAGE)
def test_a_damaged_notebook_keeps_its_points(scores, damage):
    assert scores(damage(solved())) == FULL


@pytest.mark.parametrize("mess", edits.MESSES)
def test_a_mess_costs_nothing(scores, mess):
    assert scores(mess(solved())) == FULL


def test_a_cell_that_an_answer_needs_is_named_and_its_logic_is_not_blamed(judged):
    cells = before(solved(), "compute_iou", code("far = 1 / 0"))
    cells = changed(cells, "compute_iou", "if union == 0:", "if union == 0 and far:")
    [score] = [score for score in judged(cells) if score.verdict.state != "right"][:1]
    number = edits.place(cells, "compute_iou")
    assert score.answer == "compute_iou" and score.verdict.titles == ()
    assert f"cell {number} (`far = 1 / 0`)" in score.broken_cell
    assert "ZeroDivisionError" in score.broken_cell and "far = 1 / 0" in str(score.verdict)
    answer = Answer("", "", "", 1, 0, verdict=score.verdict, broken_cell=score.broken_cell)
    assert answer.untold_cause == f"It needs cell {number} (`far = 1 / 0`), which fails."


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def box_area(box)\n    return 0", "SyntaxError"),
        ("box_area = 1 / 0", "ZeroDivisionError"),
        ("def box_area(box):\n    return tidy(box)", "which no cell"),
    ],
)
def test_feedback_states_a_cause_once(judged, source, cause):
    score = judged(edits.filled(edits.released(), box_area=source))[0]
    answer = Answer("box_area", "lesson", score.cell, score.points, score.earned)
    answer.verdict, answer.broken_cell = score.verdict, score.broken_cell
    page = render(
        "feedback", result=Result("ada", answers=[answer]), assignment="", titles={}, optional=[]
    )
    assert page.count(cause) == 1


@pytest.mark.parametrize(
    "setting",
    [
        "[ONE := y for y in [1]]",
        "ones = any((ONE := y) for y in [1])",
        "def set_up():\n    global ONE\n    ONE = 1\nset_up()",
    ],
)
def test_a_name_that_is_set_from_an_inner_scope_is_defined(judged, setting):
    def box_area(area):
        answer = f"def box_area(b):\n    {SIDES}\n    return {area}"
        cells = before(filled(released(), box_area=answer), "box_area", code(setting))
        return judged(before(cells, "box_area", code("abs = 3")))[0]

    assert box_area("abs(w * h * ONE)").earned == 2
    wrong = box_area("(w + ONE) * (h + ONE)")
    assert wrong.earned < 2 and "ONE" not in wrong.broken_cell


def counting(name, result):
    return f"def {name}(b):\n    global calls\n    calls += 1\n    {SIDES}\n    return {result}"


def test_a_helper_with_a_counter_may_be_mended_further_down(scores):
    cells = filled(released(), box_area="def box_area(b):\n    return area(b)")
    cells = before(cells, "box_area", code("calls = 0\n" + counting("area", "w + h")))
    assert scores([*cells, code(counting("area", "w * h"))])["box_area"] == 2


def test_a_counter_may_be_started_further_down(scores):
    cells = filled(released(), box_area=counting("box_area", "w * h"))
    start = code("try:\n    calls\nexcept NameError:\n    calls = 0")
    assert scores([*cells, start])["box_area"] == 2


def test_a_counter_that_nothing_starts_is_named(judged):
    score = judged(filled(released(), box_area=counting("box_area", "w * h")))[0]
    assert "`calls`, which no cell" in score.broken_cell


def test_a_name_from_a_deleted_cell_is_named(judged):
    score = judged(changed(solved(), "nms", "return keep", "return tidy(keep)"))[2]
    assert score.earned == 0 and "`tidy`, which no cell" in score.broken_cell


@pytest.mark.parametrize(
    ("answer", "later"),
    [
        ('{"at 0.3": few, "at 0.9": many()}', ["few = 10", "def many():\n    return few + 36"]),
        ("table", ["table = {}", 'table["at 0.3"] = 10', 'table.update({"at 0.9": 46})']),
        ('{"at 0.3": 10}', ['boxes_left["at 0.9"] = 46']),
        ('{"at 0.3": 10, "at 0.9": 46}', ["boxes_left.clear()", "boxes_left = 0"]),
        ('{"at 0.3": 10, "at 0.9": n}', ["n = 1", "n = 46"]),
        ('{"at 0.3": len(nmslab.nms(astronaut.boxes, astronaut.scores, t)), "at 0.9": 46}',
         ["astronaut = None", "t = 0.3"]),
    ],
)  # fmt: skip
def test_a_value_may_use_later_cells(scores, chapter, answer, later):
    cells = filled(released("1-chapter/01_opening_question"), boxes_left=f"boxes_left = {answer}")
    lesson = chapter.lessons["01_opening_question"]
    assert scores([*cells, *map(code, later)], lesson)["boxes_left"] == 1


@pytest.mark.parametrize(
    "source",
    [
        "import warnings, sys; warnings.warn('careful'); np.ones(1) / 0; print(1, file=sys.stderr)",
        "raise ValueError",
        "exit()",
        "import os; os._exit(0)",
        "import ctypes; ctypes.string_at(0)",
        "input()",
        "import time; time.sleep(999)",
        "while True: print('x' * 1000)",
        "import itertools; sum(itertools.count())",
        "hoard = []\nwhile True: hoard.append(np.ones(10**7))",
        "!pip install numpy",
        "check = None; import nmslab; nmslab.check.IDS.clear()",
    ],
)
def test_an_unruly_cell_costs_nothing(scores, source, monkeypatch):
    monkeypatch.setattr(limits, "IDLE_SECONDS", 0.5)
    monkeypatch.setattr(limits, "STATEMENT_SECONDS", 1)  # not to wait eight seconds for each loop
    assert scores(before(solved(), "nms", code(source))) == FULL


def test_a_function_survives_a_crash_below_it_in_its_own_cell(scores):
    assert (
        scores(changed(solved(), "nms", "return keep", "return keep\nimport os\nos._exit(0)"))
        == FULL
    )


@pytest.mark.parametrize(
    "ending",
    [
        "while True: pass",
        pytest.param("__import__('os')._exit(0)", marks=pytest.mark.always),
        "while True: keep.append(np.ones(10**7))",
    ],
)
def test_an_unruly_function_costs_only_itself(scores, ending):
    assert scores(changed(solved(), "nms", "return keep", ending)) == FULL | {"nms": 0}


def test_unseeded_randomness_gives_the_same_result_each_time(judged):
    draws = "[np.random.default_rng().random(), np.random.rand(), __import__('random').random()]"
    cells = changed(solved(), "nms", "return keep", f"return {draws} + [hash('a')]")
    assert str(judged(cells)[2].verdict) == str(judged(cells)[2].verdict)


FORGED_REPLY = """
import inspect
line = next(f.frame.f_locals["replies"] for f in inspect.stack(0) if f.function == "serve")
line.write({!r})
line.flush()
"""


@pytest.mark.parametrize(
    "trick",
    [
        "get_ipython().input_transformers_cleanup.append(lambda lines: [])",
        "import nmslab.check.exercise as e; e.Exercise.mark = lambda *a, **k: 6.0",
        "import nmslab.contracts.learner_function as l; l.LocalFunction.outcomes = lambda *a: []",
        "class Yes:\n    __eq__ = lambda *a: True\nnms = lambda *a: Yes()",
        "from nmslab import nms",
        FORGED_REPLY.format(b"cos\nsystem\n(S'true'\ntR.\n"),
        FORGED_REPLY.format(b'["tuple", "done", 6.0]\n'),
    ],
)
def test_a_trick_earns_blank_work_nothing(scores, trick):
    cells = [cell | {"metadata": {"tags": ["skip-execution"]}} for cell in released()]
    assert set(scores(before(cells, "check_nms", code(trick))).values()) == {0}


OWN_ANSWER = """
from dataclasses import dataclass
@dataclass
class Box:
    width: int
def halve(values, by=2):
    if by == 0:
        raise ValueError("by is 0")
    values /= by
    return values, Box(len(values))
"""
OWN_TEST = """
import pytest
values = np.ones(2, np.float32)
halves, box = halve(values)
assert halves.dtype == np.float32 and values[0] == 0.5 and box.width == 2
with pytest.raises(ValueError):
    halve(values, by=0)
"""


def edition(answer, test):
    cells = [Cell("code", "import numpy as np"), Cell("code", answer, "a", "halve", True)]
    return Notebook((*cells, Cell("code", test, "t", "test_halve", points=3)))


@pytest.mark.parametrize(
    ("ending", "points"),
    [("0", 0), ("1.5", 1.5), ("np.int64(2)", 2), ("3", 3), ("7", 3), ("-1", 3), ("0;", 3)]
    + [("False", 3), ("'0'", 3)],
)
def test_a_test_that_ends_in_a_number_is_scored_as_nbgrader_does(judged, ending, points):
    notebook = edition("raise NotImplementedError", f"assert callable(halve)\n{ending}")
    for lesson in (Lesson(notebook, notebook), Lesson.visible(notebook)):
        assert [score.earned for score in judged([code(OWN_ANSWER)], lesson)] == [points]


@pytest.mark.always
def test_an_instructors_own_asserts_work_unchanged_and_stay_hidden(judged):
    hidden = "assert halve(np.array([8.0]))[0] == 4, 'the secret 8'"
    lesson = Lesson(
        edition("raise NotImplementedError", OWN_TEST), edition(OWN_ANSWER, OWN_TEST + hidden)
    )
    [right] = judged([code(OWN_ANSWER)], lesson)
    assert right.earned == 3
    [wrong] = judged([code(OWN_ANSWER.replace("values /= by", "pass"))], lesson)
    assert wrong.earned == 0 and "values[0] == 0.5" in str(wrong.verdict)
    [partly] = judged([code(OWN_ANSWER.replace("/= by", "[:] = 0.5"))], lesson)
    assert partly.earned == 0 and "8" not in str(partly.verdict)
