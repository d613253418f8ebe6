"""`nmslab check` and `nmslab pack`."""

import json
import shutil
from zipfile import ZipFile

import notebook_edits as edits
import pytest
from notebook_edits import as_file, before, code, filled, released, solved

from nmslab.cli import main
from nmslab.handin.notebooks import COURSE, Recogniser, lessons_in, read
from nmslab.handin.plan import Run, plan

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


def test_wrong_open_and_broken_answers_are_told_apart(checked):
    cells = solved()
    strict = cells[edits.place(cells, "nms")]["source"].replace(">=", ">")
    blank = released()[edits.place(cells, "all_point_ap")]["source"]
    status, text = checked(filled(cells, nms=strict, all_point_ap=blank, box_area="def box_area(:"))
    assert status == 1
    assert "4.5/6  nms: not yet: an IoU exactly at the threshold" in text
    assert "print(nms(boxes, scores, iou_threshold))" in text
    assert "0/4  all_point_ap: not attempted" in text
    assert "0/2  box_area: not yet: its cell fails" in text and "SyntaxError" in text
    assert "4/4  compute_iou: passes" in text


@pytest.mark.parametrize("damage", edits.DAMAGE)
def test_a_damaged_notebook_keeps_its_points(checked, damage):
    cells = damage(solved())
    assert "22 of 22" in checked(cells)[1]
    assert plan(read(as_file(cells)), LESSONS[edits.LESSON]).repairs


def test_unruly_cells_cost_nothing(checked):
    unruly = ["1 / 0", "exit()", "input()", "import os; os._exit(3)", "%matplotlib inline"]
    cells = before(solved(), "nms", *map(code, [*unruly, "while True: print('again')"]))
    assert checked(cells)[0] == 0


@pytest.mark.parametrize("name", LESSONS)
def test_each_lesson_is_known_without_its_metadata_and_needs_no_repair_with_it(name):
    assert Recogniser(LESSONS)(read(as_file(edits.metadata_lost(released(name))))) == name
    untouched = plan(LESSONS[name], LESSONS[name])
    assert (untouched.repairs, untouched.attempted) == ([], 0)
    assert not any("plt." in step.source for step in untouched.steps if isinstance(step, Run))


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
    assert main(["pack", str(COURSE)]) == 1
    assert "one at a time" in capsys.readouterr().err
