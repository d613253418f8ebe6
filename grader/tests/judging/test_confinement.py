"""Each guard, tried on files, processes and loopback servers that the test sets up.

Every attempt is also made without confinement, where it must work: so a pass means the guard held.
The guards that only Deno has are in `test_deno_guards.py`.
"""

import inspect
import os
import py_compile
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from nmsgrade.authoring.lessons import SOLUTIONS
from nmsgrade.judging.landlock.launcher import LandlockLauncher
from nmsgrade.judging.launcher import new_launcher
from nmsgrade.packages import LAB, LIBRARY_DATA
from nmslab import check
from nmslab.notebooks.running import limits
from nmslab.notebooks.running.worker import WorkerLost, new_worker

pytestmark = pytest.mark.always


@pytest.fixture(scope="module")
def unconfined():
    launcher = new_launcher(confined=False, private=[])
    yield launcher
    launcher.close()


def error_of(launcher, source):
    with new_worker(launcher) as worker:
        return worker.run(f"import os, socket, subprocess, sys\n{source}")


@pytest.fixture
def guarded(landlock, unconfined):
    def check(source):
        assert error_of(landlock, source).startswith("PermissionError")
        assert error_of(unconfined, source) == ""

    return check


def test_it_cannot_read_solutions_the_course_or_the_tests(guarded, made):
    for path in [
        SOLUTIONS / "2-exercises" / "F3_soft_nms.py",
        __file__,
        check.__file__,
        py_compile.compile(check.__file__),
        inspect.getsourcefile(check.nms.contract.reference),
        made / "gradebook.db",
        made / "nmsgrade.json",
        made / "source" / "2-exercises" / "F3_soft_nms.ipynb",
    ]:
        guarded(f"open({str(path)!r}, 'rb').read()")
    guarded(f"os.listdir({str(made)!r})")


@pytest.mark.parametrize(
    "attempt",
    [
        "open(file).read()",
        "open(file, 'a').write('x')",
        "open(file + '.new', 'w')",
        "os.open(file, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(file, 0)",
        "os.chmod(file, 0o777)",
        "os.utime(file, (0, 0))",
        "os.remove(file)",
        "os.rename(file, file + '.moved')",
        "os.symlink(file, 'link'); open('link').read()",
    ],
)
def test_it_cannot_touch_the_instructors_files(guarded, tmp_path, attempt):
    (tmp_path / "notes").write_text("private")
    guarded(f"file = {str(tmp_path / 'notes')!r}; {attempt}")


def test_a_private_folder_among_the_libraries_is_hidden_too(unconfined):
    private = os.path.dirname(pytest.__file__)
    launcher = LandlockLauncher([private])
    try:
        assert error_of(launcher, f"open({pytest.__file__!r})").startswith("PermissionError")
        assert error_of(launcher, "import jinja2") == ""
    finally:
        launcher.close()


@pytest.mark.parametrize(
    ("family", "kind"),
    [
        (socket.AF_INET, socket.SOCK_STREAM),
        (socket.AF_INET, socket.SOCK_DGRAM),
        (socket.AF_UNIX, 1),
    ],
)
def test_it_cannot_use_the_network(guarded, tmp_path_factory, family, kind):
    with socket.socket(family, kind) as server:
        unix = family == socket.AF_UNIX
        server.bind(str(tmp_path_factory.mktemp("s") / "s") if unix else ("127.0.0.1", 0))
        if kind == socket.SOCK_STREAM:
            server.listen()
        address = server.getsockname()
        guarded(f"s = socket.socket({family:d}, {kind:d}); s.connect({address!r}); s.send(b'x')")


def test_it_cannot_signal_or_read_another_process(guarded):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        guarded(f"open('/proc/{other.pid}/environ').read()")
        guarded(f"os.kill({other.pid}, 0)")
        guarded("os.kill(os.getppid(), 0)")
        guarded(f"import resource; resource.prlimit({other.pid}, resource.RLIMIT_CORE, (0, 0))")
        other.communicate(b"\n")


@pytest.mark.parametrize(
    "attempt", ["os.fork() or os._exit(0)", "subprocess.run([sys.executable, '-V'])", "os.setsid()"]
)
def test_it_cannot_start_a_process_or_leave_its_group(guarded, attempt):
    guarded(attempt)


@pytest.mark.parametrize("kind", ["landlock", pytest.param("deno", marks=pytest.mark.slow)])
@pytest.mark.heavy
def test_nothing_outlives_its_turn(request, kind):
    launcher = request.getfixturevalue(kind)
    with new_worker(launcher) as worker:
        assert worker.run("open('note', 'w'); import nmslab; nmslab.nms = 1") == ""
        worker.run("import threading, time; threading.Thread(None, time.sleep, args=[999]).start()")
    assert error_of(launcher, "import nmslab; nmslab.nms([], []); assert not os.listdir()") == ""
    assert not psutil.pid_exists(worker.process.pid) and not os.path.exists(worker.scratch)


def test_it_cannot_fill_the_disk(landlock, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    with pytest.raises(WorkerLost, match="filled its folder"):
        error_of(
            landlock,
            "import time\nwhile True: open(str(time.time()), 'w').write('x' * 9999)",
        )


def test_it_inherits_no_environment_and_no_open_file(launcher, monkeypatch):
    monkeypatch.setenv("LMS_TOKEN", "hunter2")
    is_landlock = isinstance(launcher, LandlockLauncher)
    with closing(LandlockLauncher([]) if is_landlock else launcher) as fresh:
        assert error_of(fresh, "os.environ['LMS_TOKEN']").startswith("KeyError")
        with new_worker(fresh) as worker:
            assert "hunter2" not in str(worker.process.environ())
            paths = [Path(file.path) for file in worker.process.open_files()]
            assert all(path.is_relative_to(worker.scratch) for path in paths)
            assert worker.process.net_connections("inet") == []


def test_ordinary_work_is_possible(launcher):
    source = """
import numpy as np, tempfile, decimal, numpy.polynomial, numpy.testing
import nmslab
from nmslab import samples, scenes, widgets
np.linalg.inv(np.eye(3)), np.fft.fft([1, 2])
np.save(tempfile.mkdtemp() + "/boxes", scenes.photo("coins").boxes)
display(widgets.Workbench(scenes.five_boxes()))
nmslab.evaluate(samples.TRUTH, samples.DETECTIONS).errors()
"""
    with new_worker(launcher) as worker:
        assert [worker.run(line) for line in source.splitlines()] == [""] * source.count("\n")


def test_under_landlock_so_are_charts_and_event_loops(landlock):
    source = """
import matplotlib.pyplot as plt, asyncio
plt.plot([1, 2]); plt.savefig("chart.png")
get_ipython().run_line_magic("matplotlib", "inline")
asyncio.run(asyncio.sleep(0))
"""
    assert error_of(landlock, source) == ""


def test_a_worker_can_read_all_of_the_librarys_data(launcher):
    with new_worker(launcher) as worker:
        for folder in LIBRARY_DATA:
            file = next(path for path in (LAB["nmslab"] / folder).rglob("*") if path.is_file())
            name = file.relative_to(LAB["nmslab"])
            assert worker.run(f"import nmslab; open(nmslab.__path__[0] + '/{name}').close()") == ""
