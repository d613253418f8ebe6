"""The guards of the worker for systems without Landlock. platforms/ runs them on Windows too.

Its Python sees no file, socket or process of the machine. But it can reach JavaScript, so each
guard is tried from there, and also in a Deno with all permissions, where the attempt must work.
"""

import json
import socket
import subprocess
import sys

import pytest
from deno import find_deno_bin

from nmsgrade.judging.deno import image
from nmsgrade.pyodide import environment
from nmslab.notebooks.running.worker import new_worker

# Python cannot wait for a promise here. So it drops its line to the judge, and JavaScript replies.
REPLY = """
const reply = (text) => console.log(JSON.stringify(["tuple", "done", text]));
globalThis.postMessage = () => {};
(async () => { ATTEMPT })().then(() => reply(""), (error) => reply(String(error)));
"""
HAND_OVER = """
import os, pyodide_js
pyodide_js.runPython.constructor({!r})()
for stream in (3, 4):
    os.dup2(os.open(os.devnull, os.O_RDWR), stream)
"""


@pytest.fixture
def guarded(deno, tmp_path):
    def check(source):
        with new_worker(deno) as worker:
            error = worker.run(HAND_OVER.format(REPLY.replace("ATTEMPT", source)))
        assert "Requires" in error and "access" in error, error
        (tmp_path / "free.mjs").write_text(f"{source}; Deno.exit()", encoding="utf-8")
        command = [find_deno_bin(), "run", "--allow-all", tmp_path / "free.mjs"]
        subprocess.run(command, env=environment(tmp_path / "home"), check=True, timeout=60)

    return check


@pytest.mark.parametrize(
    "attempt",
    [
        "Deno.readFileSync(FILE)",
        "Deno.writeTextFileSync(FILE, `x`)",
        "(await import(`node:fs`)).unlinkSync(FILE)",
        "await import(URL, {with: {type: `json`}})",
        "await import(`data:text/javascript,import '${URL}' with {type: 'json'}`)",
        "Deno.env.get(`HOME`)",
        "new Deno.Command(Deno.execPath(), {args: [`-V`]}).outputSync()",
    ],
)
def test_it_cannot_touch_files_the_environment_or_programs(guarded, tmp_path, attempt):
    (file := tmp_path / "secret.json").write_text("1")
    guarded(f"const FILE = {json.dumps(str(file))}, URL = {json.dumps(file.as_uri())}; {attempt}")


def test_it_cannot_read_the_image_that_it_came_from(guarded):
    guarded(f"Deno.openSync({json.dumps(str(image.image() / 'memory.bin'))})")


def test_it_cannot_use_the_network(guarded):
    with socket.create_server(("127.0.0.1", 0)) as server:
        guarded(f"await Deno.connect({{hostname: `127.0.0.1`, port: {server.getsockname()[1]}}})")


def test_it_cannot_signal_another_process(guarded):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        guarded(f"Deno.kill({other.pid}, 0)")
        other.communicate(b"\n")


def test_its_python_has_none_of_the_machines_files_and_none_of_our_code(deno):
    with new_worker(deno) as worker:
        assert worker.run(f"open({__file__!r})").startswith("FileNotFoundError")
        worker.run("import nmslab, pathlib; files = pathlib.Path(nmslab.__path__[0]).rglob('*.*')")
        worker.run("kinds = {file.suffix for file in files}")
        assert worker.run("assert '.json' in kinds and not {'.py', '.pyc'} & kinds") == ""
