"""The score of one notebook: fair to accidents, and proof against tricks."""

import notebook_edits as edits
import pytest
from notebook_edits import as_file, before, code, filled, place, released, solved

from nmsgrade import limits
from nmsgrade.judge import Hearing, Lesson
from nmslab.handin.notebooks import Cell, Notebook, read
from nmslab.handin.plan import plan
from nmslab.handin.progress import standings

FULL = {"box_area": 2, "compute_iou": 4, "nms": 6, "match_detections": 6, "all_point_ap": 4}


@pytest.fixture
def heard(chapter, nursery):
    def hear(cells, lesson=chapter.lessons["04_minimal_code"]):
        return Hearing(plan(read(as_file(cells)), lesson.released), lesson, nursery).judgement()

    return hear


@pytest.fixture
def scores(heard):
    return lambda *args: {standing.answer: standing.earned for standing in heard(*args).standings}


def changed(cells, name, old, new):
    source = cells[place(cells, name)]["source"]
    assert old in source
    return filled(cells, **{name: source.replace(old, new)})


def test_model_answers_earn_every_point_and_untouched_notebooks_none(made, nursery):
    from nmsgrade.course import load

    for folder in (made / "source").iterdir():
        for lesson in load(made, folder.name).lessons.values():
            for notebook, state in [(lesson.source, "right"), (lesson.released, "open")]:
                judgement = Hearing(plan(notebook, lesson.released), lesson, nursery).judgement()
                assert {s.cell for s in judgement.standings} == set(lesson.tests)
                assert {s.verdict.state for s in judgement.standings} == {state}, judgement
                assert judgement.notes == []


@pytest.mark.parametrize("damage", edits.DAMAGE)
def test_a_damaged_notebook_keeps_its_points(scores, damage):
    assert scores(damage(solved())) == FULL


def test_the_grader_and_nmslab_check_agree(heard, chapter, tmp_path):
    cells = changed(changed(solved(), "nms", ">=", ">"), "compute_iou", "max(w, 0)", "w")
    cells = filled(cells, all_point_ap="def all_point_ap(:")
    local = standings(plan(read(as_file(cells)), chapter.course[edits.LESSON]), tmp_path)
    told = [
        [(s.earned, s.verdict.mistakes) for s in found] for found in (local, heard(cells).standings)
    ]
    assert told[0] == told[1]
    assert [earned for earned, _ in told[0]] == [2, 0, 4.5, 6, 0]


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
    monkeypatch.setattr(limits, "GRACE_SECONDS", -6)  # not to wait eight seconds for each loop
    assert scores(before(solved(), "nms", code(source))) == FULL


def test_a_function_survives_a_crash_below_it_in_its_own_cell(scores):
    assert (
        scores(changed(solved(), "nms", "return keep", "return keep\nimport os\nos._exit(0)"))
        == FULL
    )


@pytest.mark.parametrize(
    "ending",
    ["while True: pass", "__import__('os')._exit(0)", "while True: keep.append(np.ones(10**7))"],
)
def test_an_unruly_function_costs_only_itself(scores, ending):
    assert scores(changed(solved(), "nms", "return keep", ending)) == FULL | {"nms": 0}


def test_unseeded_randomness_gives_the_same_result_each_time(heard):
    draws = "[np.random.default_rng().random(), np.random.rand(), __import__('random').random()]"
    cells = changed(solved(), "nms", "return keep", f"return {draws} + [hash('a')]")
    assert str(heard(cells).standings[2].verdict) == str(heard(cells).standings[2].verdict)


FORGED_REPLY = """
import gc, socket
line = next(s for s in gc.get_objects() if isinstance(s, socket.socket) and s.fileno() > 2)
line.sendall({!r})
"""


@pytest.mark.parametrize(
    "trick",
    [
        "get_ipython().input_transformers_cleanup.append(lambda lines: [])",
        "import nmslab.check.exercise as e; e.Exercise.mark = lambda *a, **k: 6.0",
        "import nmslab.check.learner as l; l.LocalFunction.outcomes = lambda *a: []",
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


def test_an_instructors_own_asserts_work_unchanged_and_stay_hidden(heard):
    def edition(answer, test):
        cells = [Cell("code", "import numpy as np"), Cell("code", answer, "a", "halve", True)]
        return Notebook((*cells, Cell("code", test, "t", "test_halve", points=3)))

    hidden = "assert halve(np.array([8.0]))[0] == 4, 'the secret 8'"
    lesson = Lesson(
        edition("raise NotImplementedError", OWN_TEST), edition(OWN_ANSWER, OWN_TEST + hidden)
    )
    [right] = heard([code(OWN_ANSWER)], lesson).standings
    assert right.earned == 3
    [wrong] = heard([code(OWN_ANSWER.replace("values /= by", "pass"))], lesson).standings
    assert wrong.earned == 0 and "values[0] == 0.5" in str(wrong.verdict)
    [partly] = heard([code(OWN_ANSWER.replace("/= by", "[:] = 0.5"))], lesson).standings
    assert partly.earned == 0 and "8" not in str(partly.verdict)
