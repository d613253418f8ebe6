"""The worker for systems without Landlock. Its guards are in `test_deno_guards.py`."""

import csv
import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from no_landlock import hide_landlock
from notebook_edits import as_file, before, changed, code, solved

from nmsgrade import pyodide
from nmsgrade.judging import pool
from nmslab.notebooks.running import limits
from nmslab.notebooks.running.worker import WorkerLost, new_worker


def test_its_files_count_as_memory(deno, monkeypatch):
    monkeypatch.setattr(limits, "MEMORY_BYTES", 50 * 2**20)
    with new_worker(deno) as worker, pytest.raises(WorkerLost, match="too much memory"):
        worker.run("for n in range(500): open(str(n), 'w').write('x' * 2**20)")


def test_its_clock_is_the_judges_and_does_not_count_sleep(deno):
    with new_worker(deno) as worker:
        worker.run("from time import process_time, sleep; start = process_time(); sleep(0.5)")
        assert worker.run("assert 0 < start <= process_time() < start + 0.4") == ""
        before = worker.cpu
        worker.run("start = process_time()\nwhile process_time() < start + 1: pass")
        assert (worker.cpu - before) * worker.slowness == pytest.approx(1, abs=0.3)


MESS = """
import os, nmslab, numpy, numpy.fft
left = numpy.left = open("/tmp/left", "w")
os.makedirs("a/b"), os.chdir("a"), open("b/c", "w").write("x")
"""
IS_FRESH = """
import os, nmslab, numpy, numpy.fft
assert "left" not in globals() and not hasattr(numpy, "left") and numpy.fft.fft([1]) == 1
assert os.listdir() == os.listdir("/tmp") == [] and open(numpy.__file__).read(3) != "bad"
assert nmslab.box_area(numpy.array([0, 0, 2, 3])) == 6
"""


def test_a_students_workers_share_a_process_and_each_is_fresh(deno):
    with deno.one_learner():
        with new_worker(deno, withheld=["box_area"]) as first:
            assert first.run(MESS) == ""
        for _ in range(2):
            with new_worker(deno) as later:
                assert later.process == first.process and later.run(IS_FRESH) == ""
    assert not first.process.is_running()


@pytest.mark.parametrize(
    "harm",
    [
        "import numpy; open(numpy.__file__, 'r+').write('bad')",
        "import numpy, os; os.remove(numpy.__file__)",
        "large = bytearray(2**28)",
        "while True: pass",
    ],
)
def test_a_process_that_cannot_go_back_is_replaced(deno, harm):
    with deno.one_learner():
        with new_worker(deno) as first, suppress(WorkerLost):
            first.run(harm, seconds=0.3)
        with new_worker(deno) as second:
            assert not first.process.is_running() and second.run(IS_FRESH) == ""


def test_two_students_never_share_a_process(deno, monkeypatch):
    processes = {"ada": set(), "bo": set()}

    def two_lessons(student, hand_ins, assignment, launcher, retry):
        for _ in range(2):
            with new_worker(launcher()) as worker:
                processes[student].add(worker.process)

    monkeypatch.setattr(pool, "judge_student", two_lessons)
    monkeypatch.setattr(pool, "_read", lambda job: [None])
    monkeypatch.setattr(pool, "_launcher", lambda job: deno)
    for student in processes:
        pool._judge(student, [], None, False)
    [adas], [bos] = processes.values()
    assert adas != bos


def test_the_cache_drops_other_versions_once_they_are_unused(monkeypatch, tmp_path):
    monkeypatch.setattr(pyodide, "user_cache_path", lambda *args, **named: tmp_path)

    def made(name, key):
        return pyodide.cached(name, key, lambda folder: (folder / "file").touch())

    old, recent, ours = (made("worker", key) for key in (b"1", b"2", b"3"))
    other_kind = made("pyodide", b"1")
    for folder in (old, ours, other_kind):
        os.utime(folder, (0, 0))
    made("worker", b"3")
    assert {file.parent for file in tmp_path.glob("*/file")} == {recent, ours, other_kind}


ENDLESS = r"""
from nmsgrade.judging.deno.launcher import DenoLauncher
import pickle
with DenoLauncher().start() as worker:
    worker.line.sendall(pickle.dumps(("run", ("import os; os.write(4, b'!')\nwhile 1: pass",))))
    worker.line.recv(1)
    print(worker.pid, flush=True)
    input()
"""


def test_an_endless_loop_ends_when_its_judge_is_killed(deno):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", ENDLESS], **pipes) as judge:
        worker = psutil.Process(int(judge.stdout.readline()))
        judge.kill()
    worker.wait(60)
    assert not worker.is_running()


def test_it_is_chosen_without_a_flag_and_gives_no_score_for_what_it_lacks(course, tmp_path):
    with_scipy = changed(solved(), "nms", "return keep", "return stats and keep")
    work = {
        "ada": changed(solved(), "nms", ">=", ">"),
        "bo": before(with_scipy, "nms", code("from scipy import stats")),
    }
    for student, cells in work.items():
        (tmp_path / "class" / student).mkdir(parents=True)
        (tmp_path / "class" / student / "work.ipynb").write_bytes(as_file(cells))

    def run(**how):
        command = ["nmsgrade", "run", "1-chapter", tmp_path / "class", "--course", course]
        subprocess.run([sys.executable, "-m", *command], check=True, **how)
        with open(course / "results/1-chapter/grades.csv", encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    ada, bo = run(preexec_fn=hide_landlock)
    assert 16 < float(ada["score"]) < 22
    assert (bo["score"], bo["nms"], bo["compute_iou"]) == ("", "", "4")
    assert bo["status"].startswith("not run: `nms` needs the module `scipy`. Run again")
    assert "Could not be run here" in (course / "results/1-chapter/report.html").read_text("utf-8")
    feedback = (course / "results/1-chapter/feedback/bo.html").read_text("utf-8")
    assert "This is not a zero" in feedback and "Not yet" not in feedback
    assert [row["score"] for row in run()] == [ada["score"], "22"]
