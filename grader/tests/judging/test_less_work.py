"""What the judge leaves out or remembers, to save time, must change no score."""

from dataclasses import replace
from unittest.mock import patch

import pytest
from notebook_edits import as_file, changed, released, solved

from nmslab.notebooks.plan import plan
from nmslab.notebooks.reading import Cell, Notebook, read
from nmslab.notebooks.running import limits
from nmslab.notebooks.running.judge import Judge
from nmslab.notebooks.running.lesson_tests import Lesson
from nmslab.notebooks.running.worker import Worker, new_worker


@pytest.fixture
def ran(monkeypatch):
    """The statements that workers are given."""
    sources, run = [], Worker.run

    def recorded(worker, source, *others):
        sources.append(source)
        return run(worker, source, *others)

    monkeypatch.setattr(Worker, "run", recorded)
    return sources


def lesson_with(given, test):
    cells = [Cell("code", given), Cell("code", "answer = ...", "a", "answer", True)]
    notebook = Notebook((*cells, Cell("code", test, "t", "test_answer", points=1)))
    return Lesson(notebook, notebook)


def earned(launcher, lesson, answer, **files):
    given, blank, test = lesson.released.cells
    notebook = Notebook((given, replace(blank, source=answer), test))
    [score] = Judge(plan(notebook, lesson.released), lesson, launcher, files).scores()
    return score.earned


def test_a_given_statement_that_no_answer_needs_is_not_run(landlock, ran):
    lesson = lesson_with("used = 1\nidle = 2\nprint(idle)", "assert answer == 2")
    assert earned(landlock, lesson, "answer = used + 1") == 1
    assert ran == ["used = 1", "answer = used + 1"]


@pytest.mark.parametrize(
    ("given", "answer"),
    [
        ("items = [1, 2]\nlast = items.pop()", "items[-1]"),
        ("items = [2]\nsame = items\nsame[0] = 1", "items[0]"),
        ("from heapq import heappush\nitems = [2]\nheappush(items, 1)", "items[0]"),
        ("count = 0\ndef step():\n    global count\n    count += 1\nstep()", "count"),
        ("def start():\n    global count\n    count = 1\nstart()", "count"),
        ("import random\nrandom.seed(3)\nfirst = random.random()", "round(random.random())"),
        ("open('one.txt', 'w').write('1')", "int(open('one.txt').read())"),
        ("from random import seed, random\nseed(4)", "int(random() < 0.3)"),
        ("import numpy as np\nnp.random.seed(3)\nnp.random.rand(2)", "int(np.random.rand() < 0.3)"),
        (
            "import numpy as np\ndef seed(): np.random.seed(5)\nseed()",
            "int(np.random.rand() < 0.3)",
        ),
        ("def seed():\n    import os\n    os.n = 1\nseed()\nimport os", "getattr(os, 'n', 0)"),
        ("count = 1", "globals().get('count', 0)"),
        ("time = [2]\ntime.append(1)", "time[-1]"),
        ("import time\nitems = []\nfor n in [1]: time.sleep(0); items.append(n)", "len(items)"),
        ("exec('count = 1')", "count"),
        ("import os\nos.environ['N'] = '1'\nfrom os import getenv", "int(getenv('N', 0))"),
        ("import random\nrandom.seed(4)\nimport random as r", "int(r.random() < 0.3)"),
    ],
)
def test_a_given_statement_with_a_hidden_effect_is_run(landlock, given, answer):
    assert earned(landlock, lesson_with(given, "assert answer == 1"), f"answer = {answer}") == 1


def test_a_function_with_a_hidden_need_gets_it(landlock):
    lesson = lesson_with("open('one.txt', 'w').write('1')\nexec('a = 1')", "assert answer() == 1")
    assert earned(landlock, lesson, "def answer(): return int(open('one.txt').read())") == 1
    assert earned(landlock, lesson, "def answer(): return a") == 1


def test_everything_runs_if_an_answer_fails_without_it(landlock):
    lesson = lesson_with("import numpy as np\nsaved = np.save('one', 1)", "assert answer == 1")
    assert earned(landlock, lesson, "answer = np.load('one.npy')") == 1


def test_the_first_try_does_not_use_up_the_time(landlock):
    lesson = lesson_with("import numpy as np\nsaved = np.save('one', 1)", "assert answer == 1")
    answer = "import time\ntime.sleep(1)\nanswer = np.load('one.npy')"
    with patch.object(limits, "NOTEBOOK_SECONDS", 1.6):
        assert earned(landlock, lesson, answer) == 1


def test_what_a_student_hides_in_deno_reaches_no_other_students_verdict(deno):
    lesson = lesson_with("", "assert answer == 1")
    answer = "import js\nanswer = getattr(js, 'hidden', 1)"
    with deno.one_learner():
        with new_worker(deno) as worker:
            worker.run("import js; js.hidden = 2")
        assert earned(deno, lesson, answer) == 0
    with deno.one_learner():
        assert earned(deno, lesson, answer) == 1


def test_equal_answers_run_once_and_others_run_anew(chapter, landlock, ran):
    lesson = replace(chapter.lessons["04_minimal_code"])  # a copy, of which nothing is known yet

    def scores(cells):
        ran.clear()
        judge = Judge(plan(read(as_file(cells)), lesson.released), lesson, landlock, {})
        return [score.earned for score in judge.scores()]

    for cells in (released(), solved()):
        first = scores(cells)
        assert ran and scores(cells) == first and not ran
    assert sum(scores(changed(solved(), "nms", ">=", ">"))) < sum(first)
    assert not any(source.startswith("def all_point_ap") for source in ran)


def test_equal_code_with_other_files_is_judged_anew(landlock):
    lesson, answer = lesson_with("", "assert answer == 1"), "answer = int(open('n').read())"
    assert [earned(landlock, lesson, answer, n=n) for n in (b"1", b"2", b"1")] == [1, 0, 1]


def test_equal_code_with_other_settings_is_judged_anew(landlock):
    def notebook(student):
        cells = [Cell("code", f"student = {student}", "s", "student", True)]
        cells += [Cell("code", "answer = 1", "a", "answer", True)]
        return Notebook(
            (*cells, Cell("code", "assert answer == student", "t", "test_answer", points=1))
        )

    lesson = Lesson(notebook(...), notebook(...))
    judges = (Judge(plan(notebook(n), lesson.released), lesson, landlock, {}) for n in (1, 2))
    assert [judge.scores()[0].earned for judge in judges] == [1, 0]
