"""`nmslab check` and `nmslab pack`."""

import json
import os
import shutil
import subprocess
import sys
from zipfile import ZipFile

import notebook_edits as edits
import pytest
from notebook_edits import as_file, before, code, filled, markdown, released, solved

from nmslab.cli import main
from nmslab.cli.working_copy import top_up
from nmslab.notebooks.code import parsed
from nmslab.notebooks.plan import RunStatement, plan
from nmslab.notebooks.reading import COURSE, Recogniser, Unreadable, cell_id, lessons_in, read
from nmslab.notebooks.running import limits

LESSONS = lessons_in(COURSE)


@pytest.fixture
def checked(tmp_path, capsys):
    def check(cells):
        (tmp_path / "my work (1).ipynb").write_bytes(as_file(cells))
        return main(["check", str(tmp_path / "my work (1).ipynb")]), capsys.readouterr().out

    return check


def test_right_work_passes(checked):
    status, text = checked(solved())
    assert status == 0 and "5 of 5 checks pass: 22 of 22" in text


@pytest.mark.heavy
def test_an_answer_in_the_copy_that_does_not_count_is_named(tmp_path, capsys):
    def only(*answers):
        sources = {name: solved()[edits.place(solved(), name)]["source"] for name in answers}
        return as_file(filled(released(), **sources))

    (tmp_path / "old.ipynb").write_bytes(only("box_area", "compute_iou"))
    (tmp_path / "new.ipynb").write_bytes(only("box_area", "all_point_ap", "nms"))
    main(["check", str(tmp_path)])
    advice = [line for line in capsys.readouterr().out.splitlines() if "Copy " in line]
    assert len(advice) == 1 and "`compute_iou` from old.ipynb into new.ipynb" in advice[0]


def test_wrong_open_and_broken_answers_are_told_apart(checked):
    cells = solved()
    strict = cells[edits.place(cells, "nms")]["source"].replace(">=", ">")
    blank = released()[edits.place(cells, "all_point_ap")]["source"]
    status, text = checked(filled(cells, nms=strict, all_point_ap=blank, box_area="def box_area(:"))
    assert status == 1
    assert "4.5/6  nms: not yet: an IoU exactly at the threshold" in text
    assert "print(nms(boxes, scores, iou_threshold))" in text
    assert "0/4  all_point_ap: not attempted" in text
    assert "0/2  box_area: not yet: a cell that it needs fails" in text and "SyntaxError" in text
    assert "4/4  compute_iou: passes" in text


@pytest.mark.parametrize("damage", edits.DAMAGE)
def test_a_damaged_notebook_keeps_its_points(checked, damage):
    cells = damage(solved())
    assert "22 of 22" in checked(cells)[1]
    assert plan(read(as_file(cells)), LESSONS[edits.LESSON]).repairs


def test_unruly_cells_cost_nothing(checked, monkeypatch):
    monkeypatch.setattr(limits, "STATEMENT_SECONDS", 2)  # not to wait eight for the loop
    unruly = ["1 / 0", "exit()", "input()", "import os; os._exit(3)", "%matplotlib inline"]
    cells = before(solved(), "nms", *map(code, [*unruly, "while True: print('again')"]))
    assert checked(cells)[0] == 0


@pytest.mark.parametrize("name", LESSONS)
def test_each_lesson_is_known_without_its_metadata_and_needs_no_repair_with_it(name):
    assert Recogniser(LESSONS)(read(as_file(edits.metadata_lost(released(name))))) == name
    untouched = plan(LESSONS[name], LESSONS[name])
    assert (untouched.repairs, untouched.attempted) == ([], 0)
    assert not any(
        "show_series(" in step.statement.source
        for step in untouched.steps
        if isinstance(step, RunStatement)
    )


@pytest.mark.parametrize("in_question", [False, True])
def test_what_is_typed_by_a_question_of_another_release_is_found(in_question):
    name = "2-exercises/F2_ap_invariance"
    cells = filled(released(name), invariance_proof="so the same curve.")
    at = edits.place(cells, "invariance_proof")
    earlier = "".join(cells[at - 1]["source"]).rpartition("\n\n")[0]
    cells[at - 1] |= {"id": cell_id(earlier), "source": earlier}
    if in_question:
        cells[at - 1]["source"] += "\n\nSame order,"
    else:
        cells.insert(at, markdown("Same order,"))
    written = plan(read(as_file(cells)), LESSONS[name]).written
    assert written["invariance_proof"].source == "Same order,\n\nso the same curve."


@pytest.mark.parametrize("damage", [list, edits.metadata_lost])
def test_a_written_answer_is_found_with_the_cell_added_below_it(damage):
    name = "2-exercises/F2_ap_invariance"
    cells = filled(released(name), invariance_proof="Same order,")
    more = {"cell_type": "markdown", "source": "so the same curve."}
    cells.insert(edits.place(cells, "invariance_proof") + 1, more)
    written = plan(read(as_file(damage(cells))), LESSONS[name]).written
    assert written["invariance_proof"].source == "Same order,\n\nso the same curve."


def test_pack_takes_the_copy_with_the_answers_and_no_litter(tmp_path, capsys):
    folder = tmp_path / "első feladat"
    (folder / ".ipynb_checkpoints").mkdir(parents=True)
    (folder / ".ipynb_checkpoints" / "x.ipynb").write_text("{")
    (folder / "scratch.ipynb").write_bytes(as_file([code("boxes = 1")]))
    shutil.copy(COURSE / f"{edits.LESSON}.ipynb", folder)
    (folder / "Copy1.ipynb").write_bytes(b"\xef\xbb\xbf" + as_file(solved()))
    added = {"cells": solved(), "metadata": {"nmslab": {"lesson": "1-chapter/08"}}}
    (folder / "08.ipynb").write_text(json.dumps(added))
    assert main(["pack", str(folder)]) == 0
    with ZipFile(tmp_path / "1-chapter-hand-in.zip") as archive:
        assert archive.namelist() == [f"{edits.LESSON}.ipynb", "1-chapter/added/08.ipynb"]
        assert archive.read(archive.namelist()[0]) == (folder / "Copy1.ipynb").read_bytes()
    text = capsys.readouterr().out
    assert "22 of 22" in text and "06_lab.ipynb is missing" in text
    assert "scratch.ipynb is left out" in text


def test_pack_refuses_what_the_grader_could_not_read(tmp_path, capsys):
    (tmp_path / "F3.ipynb").write_bytes(as_file(solved())[:500])
    assert main(["pack", str(tmp_path)]) == 1
    assert "F3.ipynb cannot be read: it is cut short" in capsys.readouterr().err
    assert main(["pack", str(shutil.copytree(COURSE, tmp_path / "all"))]) == 1
    assert "one at a time" in capsys.readouterr().err


PROOF = "The order stays the same, so the curve does."
F2 = "2-exercises/F2_ap_invariance"


def appended(cells, row, text):
    source = f"{''.join(cells[row]['source'])}\n{text}"
    return [*cells[:row], cells[row] | {"source": source}, *cells[row + 1 :]]


@pytest.mark.parametrize("damage", [list, edits.metadata_lost])
@pytest.mark.parametrize(
    "typed",
    [
        lambda cells, at: appended(cells, at - 1, PROOF),
        lambda cells, at: appended(cells, at, PROOF),
        lambda cells, at: appended(cells, at + 1, PROOF),
        lambda cells, at: appended(cells, len(cells) - 1, PROOF),
        lambda cells, at: [*cells[:at], code(f"# {PROOF}"), *cells[at:]],
        lambda cells, at: [*cells[:at], code(PROOF), *cells[at + 1 :]],
        lambda cells, at: [*cells[:at], cells[at] | code(f"# {PROOF}"), *cells[at + 1 :]],
        lambda cells, at: [*cells, markdown(PROOF)],
        lambda cells, at: [*cells, code(f'"""\n{PROOF}\n"""')],
        lambda cells, at: [*cells, code(f"print({PROOF!r})")],
        lambda cells, at: [markdown(PROOF), *cells],
    ],
)
def test_a_written_answer_is_found_wherever_it_was_typed(typed, damage):
    cells = damage(typed(released(F2), edits.place(released(F2), "invariance_proof")))
    assert PROOF in plan(read(as_file(cells)), LESSONS[F2]).written["invariance_proof"].source


@pytest.mark.parametrize("damage", [list, edits.metadata_lost])
@pytest.mark.parametrize(
    ("answer", "beside", "is_filled", "is_sent"),
    [
        ("", "", False, False),
        ("YOUR ANSWER HERE", "", False, False),
        ("", "# try this later", False, True),
        ("YOUR ANSWER HERE", "# try this later", False, True),
        (PROOF, "", True, True),
    ],
)
def test_only_its_own_cell_fills_in_a_written_answer(answer, beside, is_filled, is_sent, damage):
    cells = filled(released(F2), invariance_proof=answer)
    cells.insert(edits.place(cells, "invariance_proof") + 1, code(beside))
    found = plan(read(as_file(damage(cells))), LESSONS[F2])
    assert (bool(found.filled_in), bool(found.written)) == (is_filled, is_sent)


def test_an_empty_cell_is_not_taken_for_a_blank_written_answer():
    assert plan(read(as_file([code(""), *released(F2)])), LESSONS[F2]).repairs == []


def test_code_and_the_prose_of_another_release_are_no_written_answer():
    old = markdown("The words of an older release.")
    cells = [*released(F2), code("x = np.ones(3)  # try"), old | {"id": cell_id(old["source"])}]
    assert plan(read(as_file(cells)), LESSONS[F2]).written == {}


def test_pack_takes_the_better_copy_and_the_files_that_it_uses(tmp_path, capsys):
    (folder := tmp_path / "1-chapter").mkdir()
    cells = edits.changed(solved(), "nms", "def nms(", "import helpers\ndef nms(")
    cells = edits.changed(cells, "nms", "keep = []", "keep = helpers.nothing()")
    (folder / "FINAL.ipynb").write_bytes(as_file(cells))
    draft = {name: f"def {name}(*args):\n    return []" for name in edits.ANSWERS}
    (folder / "04_minimal_code.ipynb").write_bytes(as_file(filled(released(), **draft)))
    (folder / "helpers.py").write_text("nothing = list")
    (folder / "diary.txt").write_text("private")
    assert main(["pack", str(folder)]) == 0
    with ZipFile(tmp_path / "1-chapter-hand-in.zip") as archive:
        assert archive.namelist() == [f"{edits.LESSON}.ipynb", "1-chapter/helpers.py"]
        assert archive.read(archive.namelist()[0]) == as_file(cells)
    text = capsys.readouterr().out
    assert "22 of 22" in text and "no notebook names them: diary.txt" in text


def test_a_package_that_the_grader_may_lack_is_pointed_out(checked):
    cells = edits.changed(solved(), "nms", "keep = []", "import threading; keep = dir(yaml)[:0]")
    cells = edits.changed(cells, "all_point_ap", "    return", "    import torch\n    return")
    status, text = checked(before(cells, "nms", code("import yaml, jinja2")))
    for package in ("yaml", "threading"):
        assert f"needs `{package}`, which the grader may not have" in text
    assert "?/4  all_point_ap: could not be run here: it needs the module `torch`" in text
    assert status == 1 and "jinja2" not in text


@pytest.mark.parametrize(("name", "why"), [("gone", "does not exist"), ("work.zip", "is a zip")])
def test_a_path_that_is_no_work_is_told_what_to_give(tmp_path, capsys, name, why):
    ZipFile(tmp_path / "work.zip", "w").close()
    assert main(["check", str(tmp_path / name)]) == 1
    assert f"{name} {why}. Give an assignment's folder" in capsys.readouterr().err


@pytest.mark.parametrize("terminal", ["", "nms-course", "nms-course/1-chapter", COURSE])
def test_pack_finds_the_learners_copy_from_any_terminal(tmp_path, monkeypatch, capsys, terminal):
    top_up(COURSE, copy := tmp_path / "nms-course")
    for path in (copy / "1-chapter").iterdir():
        path.unlink()
    (copy / f"{edits.LESSON}.ipynb").write_bytes(as_file(solved()))
    monkeypatch.chdir(tmp_path / terminal)
    if terminal == COURSE:
        monkeypatch.delenv("NMSLAB_COURSE", raising=False)
        assert main(["pack", "1-chapter"]) == 1 and "originals" in capsys.readouterr().err
        monkeypatch.setenv("NMSLAB_COURSE", str(copy))
    assert main(["pack", "1-chapter"]) == 0 and "22 of 22" in capsys.readouterr().out
    assert (copy / "1-chapter-hand-in.zip").exists()


CONSOLE = """
import io, os, sys
class Console(io.TextIOBase):
    "Like Python's console stream on Windows, it fails once its descriptor is no console."
    def write(self, text):
        if os.path.samestat(os.fstat(1), os.stat(os.devnull)):
            raise OSError(6, "The handle is invalid")
        return os.write(1, text.encode())
sys.stdout = sys.stderr = Console()
"""


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_printing_costs_nothing_in_a_console(tmp_path, platform):
    (tmp_path / "sitecustomize.py").write_text(CONSOLE)
    cells = edits.changed(solved(), "nms", "keep = []", "keep = START.copy()")
    cells = before(cells, "nms", code("START = print('hello') or []"))
    (work := tmp_path / "work.ipynb").write_bytes(as_file(cells))
    program = (
        "import sys, types, nmslab.cli, nmslab.notebooks.running.local as local\n"
        f"local.sys = types.SimpleNamespace(platform={platform!r})\n"
        "sys.exit(nmslab.cli.main(sys.argv[1:]))"
    )
    command = [sys.executable, "-c", program, "check", work]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert b"22 of 22" in printed


def test_endless_code_is_refused_before_it_is_parsed():
    with pytest.raises(Unreadable, match="20,000 lines of code"):
        read(as_file([code("x = x\n" * 11_000)] * 2))


@pytest.mark.parametrize(
    "value", ["[i for i in some]", "{i for i in some}", "{i: [k for k in i] for i in some}"]
)
def test_a_comprehensions_variable_is_no_name_of_the_notebook(value):
    code = parsed(f"every = {value}")
    assert (code.binds, code.reads) == ({"every"}, {"some"})


def test_a_long_sum_is_valid_code():
    assert parsed("total = sum([x for x in some])" + " + 0.5" * 600).valid


@pytest.mark.parametrize(
    "source", ["start: int = 3", "def top(values):\n    first = values[0]\n    return int(first)"]
)
def test_only_names_from_outside_count_as_read(source):
    assert parsed(source).reads == {"int"}


def test_a_function_that_only_sets_a_global_still_names_it():
    [statement] = parsed("def set_up():\n    global scale\n    scale = 2").statements
    assert statement.names == {"set_up", "scale"}
