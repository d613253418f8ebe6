"""docs/private-names.md names real files and tests. Some of those tests are here."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from nmslab.contracts import calling

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "private-names.md"
ROWS = re.findall(r"^\| .*`.* \| (.+) \| .+ \| (.+) \|$", PAGE.read_text("utf-8"), re.MULTILINE)

# A real server with our extension. It prints whether a kernel connection sends without delay.
CONNECT_TO_A_KERNEL = """
import socket
from jupyter_server.serverapp import ServerApp
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from tornado.websocket import websocket_connect

class Connection(ZMQChannelsWebsocketConnection):
    def connect(self):
        own = self.websocket_handler.ws_connection.stream.socket
        print(bool(own.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)), flush=True)
        server.stop()
        return super().connect()

async def visit():
    kernel = await server.kernel_manager.start_kernel()
    await websocket_connect(f"ws://127.0.0.1:{server.port}/api/kernels/{kernel}/channels?token=t")

server = ServerApp.instance(kernel_websocket_connection_class=Connection)
server.initialize([
    "--ip=127.0.0.1", "--port=0", "--allow-root", "--IdentityProvider.token=t",
    "--ServerApp.jpserver_extensions=nmslab.cli.server=True",
])
server.io_loop.add_callback(visit)
server.start()
"""
SAVE_OWN_SOURCE = """
from nmslab.notebooks.running.shell import Shell
shell = Shell.start()
shell.run("def f(): return 7")
shell.run("import inspect, pathlib; pathlib.Path('source').write_text(inspect.getsource(f))")
"""


def in_backticks(cell):
    names = re.findall(r"`([^`]+)`", cell)
    assert names, cell
    return names


def test_each_row_of_the_table_is_read():
    lines = PAGE.read_text("utf-8").splitlines()
    assert len(ROWS) == sum(line.startswith("|") for line in lines) - 2 > 0


@pytest.mark.parametrize(("files", "tests"), ROWS)
def test_a_row_names_files_and_tests_that_exist(files, tests):
    for file in in_backticks(files):
        assert (ROOT / "lab" / file).exists() or (ROOT / "grader" / file).exists(), file
    for test in in_backticks(tests):
        file, function = test.split("::")
        [path] = ROOT.glob(f"[gl]*/tests/**/{file}")
        nodes = ast.parse(path.read_bytes()).body
        assert function in [node.name for node in nodes if isinstance(node, ast.FunctionDef)]


def printed_by(code, folder):
    places = {name: str(folder) for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR")}
    command = [sys.executable, "-c", code]
    return subprocess.check_output(
        command, cwd=folder, env=os.environ | places, text=True, timeout=180
    )


@pytest.mark.heavy
def test_a_kernels_messages_are_sent_without_delay(tmp_path):
    assert printed_by(CONNECT_TO_A_KERNEL, tmp_path) == "True\n"


@pytest.mark.heavy
def test_a_worker_knows_the_source_of_a_statement(tmp_path):
    printed_by(SAVE_OWN_SOURCE, tmp_path)
    assert (tmp_path / "source").read_text("utf-8") == "def f(): return 7\n"


@pytest.mark.heavy
def test_a_command_does_not_import_the_slow_grammar(tmp_path):
    grammar = "print('imported')\nraise ImportError"  # a stand-in, as we do not install it
    (tmp_path / "rfc3987_syntax.py").write_text(grammar, encoding="utf-8")
    assert printed_by("import jsonschema", tmp_path) == "imported\n"
    command = "from nmsgrade.cli import main; main(['report', '1-chapter', '--course=missing'])"
    assert printed_by(f"{command}; import jsonschema", tmp_path) == ""


def test_a_function_that_swallows_its_stop_is_stopped_again():
    went_on = []

    def swallow():
        count = 0
        try:
            while True:
                count += 1
        except BaseException:
            count = 0
        went_on.append(count)

    assert calling.call(swallow, [], seconds=0.05).failure == "endless"
    assert not went_on
