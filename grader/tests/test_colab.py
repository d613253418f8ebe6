"""The course on Google Colab: its notebooks, its install line, and the way to a hand-in."""

import json
import re
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import nbformat
import notebook_edits as edits
import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbgrader.api import Gradebook

from nmsgrade import cli
from nmsgrade.authoring.colab import write_colab
from nmsgrade.authoring.lessons import SOLUTIONS, solved_notebook
from nmsgrade.errors import Refusal
from nmslab.notebooks.plan import plan
from nmslab.notebooks.reading import COURSE, installed_lessons, read

GITHUB = "https://github.com/ada/vision/tree/main/colab"
OPENS = "https://colab.research.google.com/github/ada/vision/blob/main/colab/"
UV = shutil.which("uv", path=SOLUTIONS.parent / ".tools/bin") or shutil.which("uv")
# From pip-freeze.txt in github.com/googlecolab/backend-info.
VERSIONS = """anywidget==0.9.21 ipykernel==6.17.1 ipython==7.34.0 ipywidgets==7.7.1
jupyter_client==7.4.9 matplotlib==3.10.0 numpy==2.1.3 pillow==11.3.0 psutil==5.9.5 pyyaml==6.0.3
scipy==1.16.3 traitlets==5.7.1 pip"""
# Colab's own module needs its page. This stands in for the two dialogs, with files in two folders.
DIALOGS = """
import pathlib, shutil, sys, types
sys.modules["google.colab"] = types.SimpleNamespace(files=types.SimpleNamespace(
    upload=lambda: {path.name: path.read_bytes() for path in pathlib.Path("chosen").iterdir()},
    download=lambda path: shutil.copy(path, "downloads"),
))
"""


@pytest.fixture(scope="module")
def on_github(tmp_path_factory):
    write_colab(out := tmp_path_factory.mktemp("colab"), GITHUB)
    return out


def cells_of(folder, name):
    return json.loads((folder / f"{name}.ipynb").read_bytes())["cells"]


def saved(cells, keeps_ids=False):
    """Colab keeps `nbgrader`, and adds an id to the metadata. Format 4.0 has no other id."""
    cells = [
        {key: value for key, value in cell.items() if key != "id" or keeps_ids}
        | {"metadata": cell["metadata"] | {"id": cell["id"] if keeps_ids else f"Uf_N4bGJD{row:03}"}}
        for row, cell in enumerate(cells)
    ]
    notebook = {"nbformat": 4, "nbformat_minor": 5 * keeps_ids, "metadata": {"colab": {}}}
    return json.dumps(notebook | {"cells": cells}, indent=2).encode()


def solved(folder):
    answers = {c["id"]: c["source"] for c in edits.solved() if c["id"] in edits.ANSWERS}
    return edits.filled(cells_of(folder, edits.LESSON), **answers)


def test_every_link_opens_a_notebook_that_is_there(on_github):
    names = {path.relative_to(COURSE).as_posix() for path in COURSE.rglob("*.ipynb")}
    page = (on_github / "README.md").read_text("utf-8")
    assert set(re.findall(rf"\({OPENS}(.*)\)", page)) == names
    links = set()
    for name in names:
        nbformat.validate(notebook := nbformat.read(on_github / name, as_version=4))
        assert (
            "https://raw.githubusercontent.com/ada/vision/main/colab/" in notebook.cells[1].source
        )
        prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        links |= set(re.findall(r"\]\(([^\s)]*\.ipynb[^\s)]*)", prose))
    assert links and links <= {OPENS + name for name in names}


@pytest.mark.parametrize("keeps_ids", [True, False])
def test_no_given_cell_is_taken_for_the_learners_work(on_github, keeps_ids):
    for name, lesson in installed_lessons().items():
        cells = cells_of(on_github, name)
        for ours, given in zip(cells[2:], cells_of(COURSE, name), strict=True):
            assert ours == given or (given["cell_type"] == "markdown" and not given["metadata"])
        found = plan(read(saved(cells, keeps_ids)), lesson)
        assert (found.own_text, found.attempted, found.repairs) == ("", 0, []), name


def test_what_a_learner_types_in_an_added_cell_is_kept(on_github):
    cells = edits.changed(solved(on_github), "colab-install", "%pip", "import math\n%pip")
    assert "import math" in plan(read(saved(cells)), installed_lessons()[edits.LESSON]).own_text


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("example.edu/nms", "not a folder's address"),
        ("https://example.edu/view?id=3", "not a folder's address"),
        ("https://github.com/ada/vision", "names no branch"),
    ],
)
def test_a_wrong_address_is_refused(tmp_path, url, cause):
    with pytest.raises(Refusal, match=cause):
        write_colab(tmp_path, url)
    assert not any(tmp_path.iterdir())


def test_only_its_own_folder_is_written_again(tmp_path):
    write_colab(tmp_path / "out", GITHUB)
    write_colab(tmp_path / "out", "https://example.edu/my course/")
    page = (tmp_path / "out/README.md").read_text("utf-8")
    assert "Upload notebook" in page and "(https://example.edu/my%20course/Welcome.ipynb)" in page
    with pytest.raises(Refusal, match="is not empty"):
        write_colab(tmp_path, GITHUB)


@pytest.fixture
def published(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "out")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        try:
            write_colab(tmp_path / "out", f"http://127.0.0.1:{server.server_port}")
            yield tmp_path / "out"
        finally:
            server.shutdown()


def uv(*words):
    return subprocess.check_output([UV, "--no-config", "--quiet", *words], encoding="utf-8")


@pytest.fixture
def run(tmp_path):
    """Runs a cell in a kernel with Colab's versions, and returns all that the kernel sent."""
    python = tmp_path / "env/bin/python"
    uv("venv", tmp_path / "env", "--python", sys.executable)
    uv("pip", "install", "--python", python, *VERSIONS.split())
    (tmp_path / "kernels/colab").mkdir(parents=True)
    command = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (tmp_path / "kernels/colab/kernel.json").write_text(json.dumps({"argv": command}))
    kernels = KernelSpecManager(kernel_dirs=[str(tmp_path / "kernels")])
    manager = KernelManager(kernel_name="colab", kernel_spec_manager=kernels)
    manager.start_kernel(cwd=tmp_path)
    client = manager.client()

    def run(source):
        sent = []
        reply = client.execute_interactive("".join(source), output_hook=sent.append, timeout=300)
        assert reply["content"]["status"] == "ok", "\n".join(reply["content"]["traceback"])
        return str([message["content"] for message in (*sent, reply)])

    try:
        client.start_channels()
        client.wait_for_ready(timeout=300)
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.mark.skipif(sys.platform != "linux" or not UV, reason="it needs Linux and uv")
@pytest.mark.skipif(sys.version_info >= (3, 14), reason="Colab's NumPy has no wheel for it")
@pytest.mark.heavy
@pytest.mark.usefixtures("without_pool")
def test_from_the_install_line_to_the_same_points(tmp_path, published, run, course):
    freeze = partial(uv, "pip", "freeze", "--python", tmp_path / "env/bin/python")
    before = set(freeze().splitlines())
    run(DIALOGS)
    cells = solved(published)
    sent = "".join(run(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    assert "application/vnd.jupyter.widget-view+json" in sent
    after = set(freeze().splitlines())
    assert before < after
    assert {re.split("[= ]", line)[0] for line in after - before} == {
        "flatbuffers",
        "msgspec",
        "nmslab",
        "tflite",
    }
    for cell in solved_notebook(SOLUTIONS / "1-chapter/01_opening_question.py", SOLUTIONS).cells:
        if cell.cell_type == "code":
            run(cell.source)

    run("sketch = widgets.Overlap((0, 0, 10, 8), (6, 4, 16, 14)); sketch._edited = True")
    sent = run("pair = sketch.answer(...)")
    assert "not saved yet" in sent and "[6, 4, 16, 14]" in sent and "set_next_input" not in sent
    assert "Ellipsis" in run("print(pair)")
    assert "not saved yet" not in run("pair = sketch.answer([[0, 0, 10, 8], [6, 4, 16, 14]])")
    progress = "from nmslab.notebooks.welcome_page import show_progress; show_progress()"
    assert "cannot read your other notebooks" in run(progress)

    for folder in ("chosen", "downloads"):
        (tmp_path / folder).mkdir()
    hand_in = cells_of(published, "Hand_in")[-1]["source"]
    assert "no notebook of an assignment in the files that you chose" in run(hand_in)
    (tmp_path / "chosen/Copy of 04_minimal_code.ipynb").write_bytes(saved(cells))
    assert "Your browser downloads 1-chapter-hand-in.zip" in run(hand_in)

    (tmp_path / "local.ipynb").write_bytes(edits.as_file(edits.solved()))
    for student, file in {"ada": "downloads/1-chapter-hand-in.zip", "bo": "local.ipynb"}.items():
        words = ["1-chapter", str(tmp_path / file), f"--course={course}", f"--student={student}"]
        assert not cli.main(["run", *words])
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        ada, bo = (book.find_submission("1-chapter", name).score for name in ("ada", "bo"))
    assert ada == bo > 0
