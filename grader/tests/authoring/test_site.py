"""The browser edition. Building it for the first time needs npm's and pip's registries."""

import csv
import gzip
import json
import re
import shutil
import socket
from functools import partial
from hashlib import sha256
from io import BytesIO
from urllib.parse import quote
from zipfile import ZipFile

import pytest
from browser.driver import point, settled, state
from face_model import IS_OFF, NOTE_STREAMS, fake_camera
from playwright.sync_api import expect
from site_driver import Lesson, visit

from nmsgrade.authoring import site as sites
from nmsgrade.authoring.lessons import SOLUTIONS, solved_notebook
from nmsgrade.authoring.site import runtime
from nmsgrade.authoring.site.front import front_page
from nmsgrade.cli import main
from nmslab import check
from nmslab.drills.progress import FILE
from nmslab.drills.skills import SKILLS
from nmslab.notebooks.reading import COURSE, lessons_in
from nmslab.notebooks.running import limits

F1, F3 = "2-exercises/F1_degenerate_iou", "2-exercises/F3_soft_nms"
LONG_TRAININGS = {"02_class_imbalance", "02_train_the_head"}
ANSWER = next(
    re.sub(r" *### .*\n?", "", cell.source)
    for cell in solved_notebook(SOLUTIONS / f"{F3}.py", SOLUTIONS).cells
    if cell.source.startswith("def soft_nms(")
)
RUN_UNSEEN = """async cells => {
    const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
    const outputs = [];
    for (const code of cells) {
        const run = kernel.requestExecute({ code }), messages = [];
        run.onIOPub = ({ header, content }) => void (
            /error|display_data|execute_result/.test(header.msg_type) && messages.push(content));
        await run.done;
        outputs.push(messages);
    }
    return outputs;
}"""
CONTENTS = "jupyterapp.serviceManager.contents"
OPEN_FILES = (
    "[...jupyterapp.shell.widgets('main')].map(tab => tab.context?.path ?? tab.title.label)"
)
CHANGE_AND_LEAVE = """() => {{
    jupyterapp.shell.currentWidget.model.{};
    setTimeout(() => document.querySelector(".nms-actions a").click());
}}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, face_model):
    out = tmp_path_factory.mktemp("host") / "őszi félév"
    assert main(["site", str(out)]) == 0
    return out


def same_runtime(site, folder, _wheels):
    """In place of `write_runtime`, which takes most of a build's time: the site's own Python."""
    shutil.copytree(site / "pyodide", folder)
    settings = json.loads((site / "jupyter/jupyter-lite.json").read_bytes())["jupyter-config-data"]
    return settings["litePluginSettings"][f"{sites.KERNEL}:kernel"]["loadPyodideOptions"]


@pytest.mark.usefixtures("without_pool")
def test_a_learner_works_through_a_loop_a_reload_and_a_newer_site(
    site, course, tmp_path, monkeypatch
):
    site = shutil.copytree(site, tmp_path / "host" / site.name)
    with visit(site) as (page, address, refused):
        page.goto(address)
        page.get_by_role("link", name="F3").click()
        lesson = Lesson(page)
        board = lesson.first_widget()
        expect(state(board, 1)).to_have_attribute("data-state", "suppressed")
        lesson.drag(point(board, 66, 60), point(board, 96, 60))
        expect(state(board, 1)).to_have_attribute("data-state", "kept")

        answer, verdict = lesson.find("def soft_nms("), lesson.find("check.soft_nms(")
        lesson.run(answer, "def soft_nms(*_, **__):\n    while True: pass")
        expect(lesson.run(verdict)).to_contain_text("Not yet")
        lesson.run(answer, ANSWER)
        expect(lesson.run(verdict)).to_contain_text("✓")

        scratch = lesson.find("widgets.")
        replay = lesson.show("widgets.Replay(soft_nms=soft_nms)", scratch)
        replay.get_by_role("button", name="Last step").click()
        expect(replay).to_contain_text("which is right")
        expect(replay.locator(".nms-listing [aria-current]")).to_contain_text("return")

        board = lesson.show(
            "sketch = widgets.Overlap((0, 0, 10, 10), (5, 2, 15, 12))\nsketch", scratch
        )
        lesson.drag(point(board, 13, 7), point(board, 18, 5))
        settled(board)
        lesson.run(verdict, "pair = sketch.answer(...)")
        assert lesson.source(verdict) == "pair = sketch.answer([[0, 0, 10, 10], [10, 0, 20, 10]])"
        board = lesson.show(None, scratch)
        expect(state(board, 1)).to_have_attribute("data-at", "10.0 0.0 20.0 10.0")
        lesson.drag(point(board, 15, 5), point(board, 15, 7))
        page.keyboard.press("Shift+Enter")
        expect(board.get_by_role("button", name="Undo")).to_be_disabled()  # it is a new sketch
        expect(state(board, 1)).to_have_attribute("data-at", "10.0 2.0 20.0 12.0")
        assert "pair = sketch.answer([[0, 0, 10, 10], [10, 2, 20, 12]])" in lesson.source(verdict)

        # NumPy's indices have 32 bits here, which these keys and their places together exceed.
        sorting = "arrays.best_first(np.arange(70_000)[::-1], np.zeros(70_000))[[0, -1]].tolist()"
        imports = "import numpy as np; from nmslab.evaluation.engine import arrays"
        expect(lesson.run(verdict, f"{imports}; print({sorting})")).to_have_text("[69999, 0]")

        lesson.type_and_start(scratch, "while True: pass")
        lesson.saved()

        newer = shutil.copytree(COURSE, tmp_path / "newer")
        for name in F1, F3:
            notebook = json.loads((newer / f"{name}.ipynb").read_bytes())
            notebook["cells"][0]["source"] = "Second edition"
            (newer / f"{name}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
        monkeypatch.setattr(sites, "COURSE", newer)
        monkeypatch.setattr(sites, "write_runtime", partial(same_runtime, site))
        (site / "CNAME").touch()
        sites.build(site)
        assert (site / "CNAME").exists()

        page.reload()
        lesson = Lesson(page)
        assert (lesson.source(answer), lesson.source(scratch)) == (ANSWER, "while True: pass")
        lesson.type_and_start(scratch, "while 'the latest edit': pass")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download hand-in").click()
        handed_in = tmp_path / "class/ada" / download.value.suggested_filename
        download.value.save_as(handed_in)
        assert not refused

    assert handed_in.name == "2-exercises-hand-in.zip"
    with ZipFile(handed_in) as archive:
        lessons = [name for name in lessons_in(COURSE) if name.startswith("2-exercises/")]
        assert archive.namelist() == [f"{name}.ipynb" for name in lessons]
        assert b"the latest edit" in archive.read(f"{F3}.ipynb")
        assert b"Second edition" in archive.read(f"{F1}.ipynb")
    monkeypatch.setattr(limits, "STATEMENT_SECONDS", 1)  # the hand-in has an endless loop
    assert main(["run", "2-exercises", str(tmp_path / "class"), "--course", str(course)]) == 0
    grades = (course / "results/2-exercises/grades.csv").read_text(encoding="utf-8-sig")
    [row] = csv.DictReader(grades.splitlines())
    assert float(row["soft_nms"]) == float(row["score"]) == check.soft_nms.points


def test_a_stale_tab_never_overwrites_newer_work(site):
    with visit(site) as (page, address, _):
        tabs = []
        for tab in page, page.context.new_page():
            tab.goto(f"{address}jupyter/lab/index.html?path={F3}.ipynb")
            tabs.append(Lesson(tab))
        first, second = tabs
        answer = first.find("def soft_nms(")
        for tab in tabs:  # a lesson that is only read has nothing to save, when its kernel is up
            tab.page.wait_for_function(
                "jupyterapp.shell.currentWidget.model.getMetadata('language_info')?.version"
            )
            tab.saved()

        first.edit(f"cells[{answer}].setSource('# newer')")
        second.page.locator(".jp-Cell .jp-InputPrompt").first.click()
        for _ in range(3):  # the title, the imports, and what would answer a dialog
            second.page.keyboard.press("Shift+Enter")
        second.page.wait_for_function(
            "[...jupyterapp.shell.currentWidget.model.cells].some(cell => cell.executionCount)"
        )
        second.saved()
        assert second.stored()[answer] == second.source(answer) == "# newer"

        expected = [*first.stored()[:-1], "# added"]
        first.edit(f"deleteCell({len(expected) - 1})")
        first.edit("addCell({cell_type: 'code', source: '# added'})")
        second.edit("cells[0].setSource('My title')")
        expected[0] = "My title"
        assert second.stored() == expected

        first.edit(f"cells[{answer}].setSource('# saved first')")
        second.edit(f"cells[{answer}].setSource('# typed later')")
        first.command("docmanager:save")  # what Ctrl+S and the autosave do, in a stale tab
        stored = first.stored()
        assert stored.pop(answer + 1).endswith("typed in this tab:\n\n# typed later")
        expected[answer] = "# saved first"
        assert stored == expected

        first.edit(f"cells[{answer}].setSource('# the next day')")
        second.page.evaluate("dispatchEvent(new Event('focus'))")
        second.page.wait_for_function(
            f"jupyterapp.shell.currentWidget.model.sharedModel.cells[{answer}].source"
            " == '# the next day'"
        )

        save = "([path, file]) => jupyterapp.serviceManager.contents.save(path, file)"
        helpers, proof = "2-exercises/helpers.py", "2-exercises/proof.png"
        page.evaluate(save, [helpers, {"type": "file", "format": "text", "content": "old"}])
        page.evaluate(save, [proof, {"type": "file", "format": "base64", "content": "iVBORw=="}])
        first.edit(f"cells[{answer}].setSource(`import helpers; open('proof.png')`)")
        for tab in tabs:
            tab.command("docmanager:open", path=helpers)
            expect(tab.page.locator(".jp-FileEditor .cm-content")).to_have_text("old")
        first.edit("updateSource(0, 3, 'τ = 0.5')")
        second.edit("updateSource(0, 3, 'stale')")
        expect(second.page.locator(".jp-FileEditor .cm-content")).to_have_text("τ = 0.5")
        expect(second.page.get_by_text("helpers.other-tab")).to_have_count(1)
        with second.page.expect_download() as download:
            second.page.get_by_role("button", name="Download hand-in").click()
        with ZipFile(download.value.path()) as archive:
            assert b"import helpers" in archive.read(f"{F3}.ipynb")
            assert archive.read(helpers).decode() == "τ = 0.5"
            assert archive.read(proof) == b"\x89PNG"


@pytest.mark.parametrize(
    "host", [pytest.param("127.0.0.1", marks=pytest.mark.slow), "classroom.test"]
)
def test_the_drills_remember_after_a_reload_and_the_welcome_page_shows_progress(site, host):
    with visit(site, host) as (page, address, refused):
        page.goto(f"{address}jupyter/lab/index.html?path=Drills.ipynb")
        lesson = Lesson(page)
        cell = lesson.find("Drills()")
        drill = lesson.show("from nmslab.drills import Drills\nDrills('iou', seed='site')", cell)
        drill.get_by_role("button", name="I do not know").click()
        drill.get_by_role("button", name="New problem").click()
        drill.get_by_label("Your answer").fill(f"{SKILLS['iou'].problem('site 2').answer:.2f}")
        page.keyboard.press("Enter")
        expect(drill).to_contain_text("✓ Right.")
        lesson.saved()

        page.reload()
        lesson = Lesson(page)
        drill = lesson.show(None, cell)
        expect(drill.get_by_role("button", name="1 right in a row")).to_have_count(1)
        expect(drill.get_by_role("button", name="Last wrong")).to_be_visible()
        progress = "from nmslab.notebooks.welcome_page import show_progress\nshow_progress()"
        output = lesson.run(cell, progress)
        expect(output).to_contain_text(f"0 of {len(lessons_in(COURSE))} lessons answered")

        drill = lesson.show("Drills('iou')", cell)
        drill.get_by_role("link", name="Open its lesson").click()
        page.wait_for_function(
            "path => jupyterapp.shell.currentWidget.context.path == path",
            arg=f"{SKILLS['iou'].lesson}.ipynb",
        )
        expect(page).to_have_url(re.compile(f"{SKILLS['iou'].lesson.partition('/')[2]}.ipynb$"))
        assert not refused


@pytest.mark.parametrize(
    "left_out",
    [pytest.param(LONG_TRAININGS, id="most"), pytest.param((), id="all", marks=pytest.mark.slow)],
)
def test_solved_pages_pass_their_checks_with_no_other_host(site, left_out):
    with visit(site) as (page, address, refused):
        page.goto(f"{address}jupyter/lab/index.html?path=Welcome.ipynb")
        lesson = Lesson(page)
        charts, passed = {}, set()
        for path in sorted(p for p in COURSE.rglob("*.ipynb") if p.stem not in left_out):
            source = (SOLUTIONS / path.relative_to(COURSE)).with_suffix(".py")
            cells = [c for c in solved_notebook(source, SOLUTIONS).cells if c.cell_type == "code"]
            code = {cell.id: cell.source for cell in cells if not cell.id.startswith("marks_")}
            _, *outputs = page.evaluate(RUN_UNSEEN, ["%reset -f", *code.values()])
            charts[path.stem] = 0
            for name, messages in zip(code, outputs, strict=True):
                assert not [one["evalue"] for one in messages if "evalue" in one], path.stem
                shown = [one["data"].get("text/html", "") for one in messages]
                charts[path.stem] += sum(html.startswith("<svg") for html in shown)
                if name.startswith("check_"):
                    assert "✓" in "".join(shown), (path.stem, name)
                    passed.add(path.relative_to(COURSE).with_suffix("").as_posix())
        assert passed == {name for name in lessons_in(COURSE) if name.split("/")[1] not in left_out}
        assert (charts["06_lab"], charts["F5_threshold_experiment"]) == (2, 2)

        code = "from nmslab import forest, widgets\nwidgets.Workbench(forest.tiles('test')[0])"
        expect(lesson.show(code, lesson.find("import")).locator("image")).to_be_visible()
        assert not refused


@pytest.mark.slow
def test_a_start_compiles_nothing_and_source_and_completion_still_work(site):
    with visit(site) as (page, address, refused):
        page.goto(f"{address}jupyter/lab/index.html?path={F3}.ipynb")
        lesson = Lesson(page)
        lesson.first_widget()
        cell = lesson.find("import nmslab")
        code = """import os, sys
specs = [getattr(module, "__spec__", None) for module in list(sys.modules.values())]
sources = [spec for spec in specs if spec and str(spec.origin).endswith(".py")]
print([spec.name for spec in sources if not os.path.exists(spec.cached)], "jedi" in sys.modules)"""
        expect(lesson.run(cell, code)).to_have_text("[] False")
        expect(lesson.run(cell, "nmslab.compute_iou??")).to_contain_text("def iou(")
        expect(lesson.run(cell, "import json\njson.dumps??")).to_contain_text("def dumps(")
        code = "import numpy as np; np.testing.assert_allclose(np.fft.fft([1, 1]), [2, 1])"
        expect(lesson.run(cell, code)).to_contain_text("Not equal to tolerance")
        expect(lesson.run(cell, "%pip install numpy\nprint('kept')")).to_have_text("kept")
        reply = page.evaluate(
            """code => jupyterapp.shell.currentWidget.sessionContext.session.kernel
                .requestComplete({ code, cursor_pos: code.length })""",
            "def f(word: str):\n    word.isup",  # only jedi reads the annotation
        )
        assert reply["content"]["matches"] == ["isupper"]
        assert not refused


def test_a_classroom_with_plain_http_and_no_internet(site):
    with visit(site, "classroom.test") as (page, address, refused):
        page.goto(f"{address}jupyter/lab/index.html?path=3-practice/01_assignment.ipynb")
        lesson = Lesson(page)
        assert not page.evaluate("isSecureContext")
        cells = lesson.run_all()
        assert all(cell["execution_count"] for cell in cells)
        errors = [out for cell in cells for out in cell["outputs"] if "ename" in out]
        assert errors and all("NotYet" in error["ename"] for error in errors)

        scratch = lesson.find("widgets.")
        rules = lesson.show("widgets.AssignmentRules()", scratch)
        rules.get_by_role("button", name="One-to-one").click()
        expect(rules).to_contain_text("189 negative")
        assert not refused

        expect(lesson.run(scratch, "import matplotlib.pyplot as plt")).to_have_text(
            "This site does not include matplotlib: it loads only when a cell says "
            "`import matplotlib` and your browser can reach the internet."
        )
        assert refused
        assert not lesson.run_all()[-1]["execution_count"]  # any other error still stops it

        helpers = {"type": "file", "format": "text", "content": "word = 'τ'"}
        page.evaluate(f"file => {CONTENTS}.save('3-practice/helpers.py', file)", helpers)
        code = "import helpers; open('proof.png', 'wb').write(b'\\x89PNG'); print(helpers.word)"
        expect(lesson.run(scratch, code)).to_have_text("τ")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download hand-in").click()
        with ZipFile(download.value.path()) as archive:
            assert archive.read("3-practice/proof.png") == b"\x89PNG"
        page.evaluate(f"{CONTENTS}.delete('3-practice/helpers.py')")
        code = "import os; print(os.path.exists('helpers.py'))"
        expect(lesson.run(scratch, code)).to_have_text("False")


@pytest.mark.slow
def test_over_plain_http_no_tab_loses_what_another_wrote(site):
    with visit(site, "classroom.test") as (page, address, _):
        tabs, drills = [], []
        for tab in page, page.context.new_page():
            tab.goto(f"{address}jupyter/lab/index.html?path=Drills.ipynb")
            tabs.append(Lesson(tab))
            cell = tabs[-1].find("Drills")
            drills.append(tabs[-1].show("from nmslab.drills import Drills\nDrills('iou')", cell))
        first, second = tabs
        for tab, drill in zip(tabs, drills, strict=True):
            drill.get_by_role("button", name="I do not know").click()
            settled(drill)
            tab.page.evaluate(RUN_UNSEEN, ["pass"])  # it waits until the answer is stored
        assert first.files()[FILE].split() == ["iou", "wrong"] * 2

        cells = ["import os; open('old', 'w').write('x')", "os.renames('old', 'a/b/new')"]
        first.page.evaluate(RUN_UNSEEN, cells)
        files = second.files()
        assert files["a/b/new"] == "x" and "old" not in files

        # The second tab writes while the first one's cell is running.
        held = []
        page.context.route("**/held", lambda request: held.append(request))
        slow = "import js; await js.fetch('/held'); open('log.txt', 'w').write('first')"
        with page.context.expect_event("request", lambda request: request.url.endswith("/held")):
            first.page.evaluate(f"cells => void (window.slow = ({RUN_UNSEEN})(cells))", [slow])
        second.page.evaluate(RUN_UNSEEN, ["open('log.txt', 'w').write('second')"])
        held[0].fulfill()
        first.page.evaluate("slow")
        logs = {name: text for name, text in first.files().items() if name.startswith("log.")}
        assert (logs.pop("log.txt"), list(logs.values())) == ("first", ["second"])


def test_a_learner_on_a_tablet_goes_from_lesson_to_lesson_and_to_the_hand_in_page(site):
    with visit(site) as (page, address, _):
        page.set_viewport_size({"width": 768, "height": 1024})
        asked = []
        page.on("dialog", lambda dialog: asked.append(dialog.type))
        page.goto(address)
        for name in F1, F3:
            page.get_by_role("link", name=name.split("/")[1][:2]).click()
            lesson = Lesson(page)
            assert page.evaluate(OPEN_FILES) == [f"{name}.ipynb"]
            expect(page.locator("#filebrowser")).to_be_hidden()
            lesson.edit(f"cells[0].setSource('[{name}](../Hand_in.ipynb)')")
            if name == F1:  # a kernel that starts writes this, and it is nobody's work
                page.evaluate(CHANGE_AND_LEAVE.format("setMetadata('language_info', {name: 'x'})"))

        page.get_by_role("link", name=F3).click()
        expect(page).to_have_url(re.compile("Hand_in.ipynb$"))
        page.reload()
        lesson = Lesson(page)
        assert page.evaluate(OPEN_FILES) == ["Hand_in.ipynb"]
        page.locator(".jp-CodeCell .cm-content").click()
        page.keyboard.press("Control+Enter")
        buttons = page.get_by_role("button", name="-hand-in.zip")
        expect(buttons).to_have_count(len({name.split("/")[0] for name in lessons_in(COURSE)}))
        with page.expect_download() as download:
            buttons.filter(has_text="2-exercises").click()
        assert download.value.suggested_filename == "2-exercises-hand-in.zip"
        with ZipFile(download.value.path()) as archive:
            assert f"[{F1}]".encode() in archive.read(f"{F1}.ipynb")

        assert asked == []
        page.evaluate(CHANGE_AND_LEAVE.format("sharedModel.cells[0].setSource('Not saved yet')"))
        page.wait_for_url(f"**/{quote(site.name)}/index.html")
        assert asked == ["beforeunload"]


@pytest.mark.slow
def test_a_package_loads_if_its_host_answers_and_is_given_up_if_that_is_silent(site, tmp_path):
    with ZipFile(tmp_path / "near.zip", "w") as archive:
        archive.writestr("near.py", "word = 'loaded'")
    data = (tmp_path / "near.zip").read_bytes()
    lock = json.loads((site / "pyodide" / runtime.LOCK).read_bytes())
    assert "numpy" not in lock["packages"]["matplotlib"]["depends"]  # it would replace ours
    for name in "near", "silent":
        entry = {"name": name, "imports": [name], "file_name": f"http://cdn.test/{name}.zip"}
        entry["sha256"] = sha256(data).hexdigest()
        lock["packages"][name] = lock["packages"]["pyyaml"] | entry
    with visit(site, "classroom.test") as (page, address, _):
        route, shared = page.context.route, {"Access-Control-Allow-Origin": "*"}
        route(f"**/{runtime.LOCK}", lambda request: request.fulfill(json=lock))
        route("**/near.zip", lambda request: request.fulfill(body=data, headers=shared))
        route("**/silent.zip", lambda _: None)
        page.goto(f"{address}jupyter/lab/index.html?path=Drills.ipynb")
        lesson = Lesson(page)
        cell = lesson.find("Drills()")
        expect(lesson.run(cell, "import near; print(near.word)")).to_have_text("loaded")
        expect(lesson.run(cell, "import silent")).to_contain_text("does not include silent")
        expect(lesson.run(cell, "import mispelt")).to_contain_text("No module named 'mispelt'")


def test_the_demo_starts_with_one_click_and_its_camera_runs_on_the_site_s_model(site, tmp_path):
    with visit(site, args=fake_camera(tmp_path)) as (page, address, refused):
        page.goto(address)
        page.get_by_role("link", name="Classroom demo").click()
        expect(page.locator(".nms-lecture")).to_be_focused()
        page.keyboard.press("PageDown")
        expect(page.locator(".nms-slide")).to_have_attribute("data-at", "1-1")
        expect(page.locator(".cm-content:visible")).to_have_count(0)

        page.context.grant_permissions(["camera"])
        page.add_script_tag(content=NOTE_STREAMS)
        page.keyboard.press("End")
        expect(page.locator(".nms-privacy")).to_contain_text("stay in this browser tab")
        page.get_by_role("button", name="Start the camera").click()
        expect(page.get_by_text("NASA")).to_have_count(0)
        for _ in range(2):
            page.keyboard.press("PageDown")
        expect(page.locator('[data-figure="kept"] b')).to_have_text("1")
        assert not page.evaluate(IS_OFF)
        page.keyboard.press("[")
        page.wait_for_function(IS_OFF)
        assert not refused


def test_a_site_is_built_without_the_face_model_if_that_cannot_be_had(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert runtime._face_model() == {}
    assert "only a stored photo" in capsys.readouterr().err


def test_the_site_holds_the_course_as_it_is_and_no_solutions(site):
    def notebooks(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.ipynb")}

    assert notebooks(site / "jupyter/files") == notebooks(COURSE)
    packages = BytesIO(gzip.decompress(next(site.glob("pyodide/packages-*")).read_bytes()))
    files = {path: packages.read(size) for path, size in json.loads(packages.readline())}
    assert not [path for path in files if re.search("/(nmsgrade|solutions|tests)/", path)]
    inside = [data for path, data in files.items() if path.endswith(".ipynb")]
    assert len(inside) >= len(notebooks(COURSE))
    for data in [*inside, *notebooks(site).values()]:
        assert b"BEGIN SOLUTION" not in data and b"BEGIN HIDDEN" not in data


def test_the_front_page_links_every_lesson():
    assert set(re.findall(r'path=(.+?)\.ipynb"><b>', front_page())) == set(lessons_in(COURSE))


def test_a_folder_of_other_files_is_refused(tmp_path, capsys):
    (tmp_path / "index.html").write_text("mine", encoding="utf-8")
    assert main(["site", str(tmp_path)]) == 1
    assert "not empty" in capsys.readouterr().err
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == ["mine"]


def test_if_pyodide_cannot_be_fetched_nothing_is_written(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert main(["site", str(tmp_path / "out")]) == 1
    assert "needs the internet once" in capsys.readouterr().err
    assert {path.name for path in tmp_path.rglob("*")} <= {"cache", "nmsgrade", "pyodide.lock"}
