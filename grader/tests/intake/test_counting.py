"""Which of the work in a student's history counts, whatever the order in which it arrived."""

import json
import os
from dataclasses import replace
from datetime import datetime
from random import Random

import notebook_edits as edits
import pytest
from downloads import ASSIGNMENT, canvas, moodle, packed, saved

from nmsgrade.gradebook import course as courses
from nmsgrade.intake import submitted
from nmsgrade.intake.counting import UNDATED, work_that_counts
from nmsgrade.intake.history import History
from nmsgrade.intake.layouts import submissions_in
from nmsgrade.intake.resubmission import is_about_resubmission

F1, F2, F3 = "F1_degenerate_iou", "F2_ap_invariance", "F3_soft_nms"
NEW_NOTEBOOK = b'{\n "cells": [],\n "metadata": {},\n "nbformat": 4,\n "nbformat_minor": 5\n}\n'


@pytest.fixture(scope="module")
def loaded(made):
    return courses.load(made, ASSIGNMENT)


@pytest.fixture
def assignment(loaded, tmp_path):
    folder = str(tmp_path / "submitted/{student}" / ASSIGNMENT)
    return replace(loaded, results=tmp_path / "results", submitted=folder)


def work(label, *lessons, code="pass"):
    """Copies of the lessons that can be told apart by their label."""
    cells = {lesson: edits.released(f"{ASSIGNMENT}/{lesson}") for lesson in lessons}
    last = edits.code(f"{code}  # {label}")
    return {f"{lesson}.ipynb": edits.as_file([*own, last]) for lesson, own in cells.items()}


def labels(found):
    lasts = {name: json.loads(own[0].data)["cells"][-1] for name, own in found.copies.items()}
    return {name: cell["source"].partition("# ")[2] for name, cell in lasts.items()}


def received(assignment, *paths, student="ada"):
    """All of it is taken as one student's."""
    history = History(assignment.results)
    submitted.record_edit(history, student, assignment)
    for path in paths:
        for one in submissions_in(path, ASSIGNMENT, list(assignment.lessons)):
            for hand_in in history.read(replace(one, student=student)):
                history.add(hand_in)
    hand_ins = history.of(student)
    found = work_that_counts(hand_ins, assignment)
    files = {student: (submitted.files_to_show(found), "")}
    submitted.show(history, {student: hand_ins}, files, assignment)
    history.save()
    return found


@pytest.mark.parametrize("seed", range(12))
def test_the_newest_copy_of_each_lesson_counts_in_any_order(assignment, tmp_path, seed):
    chance, truth, paths = Random(seed), {}, []
    for day in range(1, 20, 3):
        lessons = chance.sample([F1, F2, F3], chance.randint(1, 3))
        files = work(day, *lessons)
        if day > 1 and chance.random() < 0.2:
            files = {name: data[:500] for name, data in files.items()}
        else:
            truth |= dict.fromkeys(lessons, str(day))
        if day > 1 and chance.random() < 0.3:
            paths.append(saved(tmp_path / f"{day}/{ASSIGNMENT}-hand-in.zip", packed(files, day)))
        else:
            upload, saved_on = (
                (day * 10, chance.choice([files, {"a.zip": packed(files, day)}])),
                day,
            )
        for when in (day + 1, day + 2):  # the LMS still holds its last upload after a mail
            path = tmp_path / f"{when}.zip"
            if seed % 2:
                paths.append(canvas(path, when, ada_1=upload))
            else:
                paths.append(moodle(path, saved_on, A_1=upload[1]))
    order = chance.sample(paths * 2, 2 * len(paths))
    assert labels(received(assignment, *order)) == truth


def test_two_downloads_with_one_name_are_told_apart(assignment, tmp_path):
    (tmp_path / "later").mkdir()
    old = canvas(tmp_path / "class.zip", 1, ada_1=(10, work("old", F3)))
    new = canvas(tmp_path / "later/class.zip", 9, ada_1=(20, work("new", F3)))
    notes = received(assignment, old, new).notes
    assert f"{F3}: the work in class.zip counts, and not that in another class.zip" in notes


def test_canvas_ids_tell_the_order_when_times_do_not(assignment, tmp_path):
    new = canvas(tmp_path / "new.zip", 1, ada_1=(20, work("new", F3)))
    old = canvas(tmp_path / "old.zip", 9, ada_1=(10, work("old", F3)))
    found = received(assignment, new, old)
    assert labels(found) == {F3: "new"}
    assert f"{F3}: the work in new.zip counts, and not that in old.zip" in found.notes
    assert all(map(is_about_resubmission, found.notes))


def test_the_lms_outranks_a_students_clock_and_may_go_back(assignment, tmp_path):
    first, second = {"a.zip": packed(work("first", F3), 5)}, {"a.zip": packed(work("then", F3), 1)}
    paths = [
        moodle(tmp_path / f"{d}.zip", d, A_1=w) for d, w in enumerate([first, second, first], 6)
    ]
    assert labels(received(assignment, paths[1], paths[0])) == {F3: "then"}
    assert labels(received(assignment, paths[2])) == {F3: "first"}


def test_a_fresh_copy_of_a_replaced_file_does_not_come_back(assignment, tmp_path):
    for time, label in enumerate(["old", "new", "old"], start=10**9):
        path = saved(tmp_path / "ada.ipynb", work(label, F3)[f"{F3}.ipynb"])
        os.utime(path, (time, time))
        found = received(assignment, path)
    assert labels(found) == {F3: "new"}


def test_work_found_in_submitted_is_older_than_its_files_and_no_more_is_known(assignment, tmp_path):
    for name, data in work("found", F3).items():
        path = saved(assignment.folder(assignment.submitted, "ada") / name, data)
        os.utime(path, (datetime(2026, 3, 10).timestamp(),) * 2)
    found = received(assignment, moodle(tmp_path / "5.zip", 5, A_1=work("day 5", F1, F3)))
    assert labels(found) == {F1: "day 5", F3: "found"}
    assert found.fate(found.history[0].hand_in) == UNDATED
    its_own = moodle(tmp_path / "3.zip", 3, A_1=work("found", F3))
    assert labels(received(assignment, its_own)) == {F1: "day 5", F3: "day 5"}


def test_an_edit_in_submitted_counts_until_the_student_hands_in_again(assignment, tmp_path):
    first = work("first", F1, F3)
    received(assignment, moodle(tmp_path / "1.zip", 1, A_1=first))
    path = assignment.folder(assignment.submitted, "ada") / f"{F3}.ipynb"
    for label in ("edited", "first", "edited"):
        path.write_bytes(work(label, F3)[path.name])
        assert labels(received(assignment)) == {F1: "first", F3: label}
    again = moodle(tmp_path / "2.zip", 2, A_1=first | work("second", F1))
    assert labels(received(assignment, again)) == {F1: "second", F3: "edited"}
    last = moodle(tmp_path / "3.zip", 3, A_1=work("third", F3))
    assert labels(received(assignment, last)) == {F1: "second", F3: "third"}


def test_collecting_one_lesson_again_keeps_the_others(assignment):
    folder = assignment.folder(assignment.submitted, "ada")
    for day, files in enumerate([work("first", F1, F3), work("second", F3)], start=1):
        for path in folder.glob("*"):
            path.unlink()
        for name, data in (files | {"timestamp.txt": b"2026-03-0%d 12:00:00.5 UTC" % day}).items():
            saved(folder / name, data)
        found = received(assignment)
    assert labels(found) == {F1: "first", F3: "second"}


@pytest.mark.parametrize(
    ("extra", "unread"),
    [
        ({"Untitled.ipynb": NEW_NOTEBOOK}, []),
        ({"notes.ipynb": b""}, []),
        ({"Untitled.ipynb": edits.as_file([edits.code("1 + 1")])}, []),
        ({f"{F3} (1).ipynb": b'{"cells": [{'}, []),
        ({f"{F2}.ipynb": b""}, [F2]),
        ({f"{F2}.py": b"pass"}, [F2]),
        ({"more.ipynb": b'{"cells": [{'}, [F1, F2]),
    ],
)
def test_only_a_file_that_may_be_an_absent_lesson_holds_it_back(
    assignment, tmp_path, extra, unread
):
    found = received(assignment, moodle(tmp_path / "1.zip", 1, A_1=work("", F3) | extra))
    assert [lesson for lesson in (F1, F2, F3) if lesson in found.unread] == unread
    assert min(extra) in " ".join(found.problems + found.notes)


def test_each_lesson_keeps_the_files_of_its_own_hand_in(assignment, tmp_path):
    def files(found):
        return {name: [copy.files["helpers.py"] for copy in own] for name, own in found.items()}

    uses = {"code": "import helpers"}
    first = work(1, F1, F2, F3, **uses) | {"helpers.py": b"first"}
    second = work(2, F3, **uses) | {"helpers-1.py": b"second"}
    found = received(
        assignment,
        canvas(tmp_path / "1.zip", 1, ada_1=(10, first)),
        canvas(tmp_path / "2.zip", 2, ada_1=(20, second)),
        canvas(tmp_path / "3.zip", 3, ada_1=(30, {"a.zip": packed(work(3, F2, **uses), 3)})),
    )
    assert files(found.copies) == {F1: [b"first"], F2: [b"second"], F3: [b"second"]}
    assert files(received(assignment).copies) == files(found.copies)
    folder = assignment.folder(assignment.submitted, "ada")
    assert (folder / "helpers.py").read_bytes() == b"first"
    assert (folder / f"{F3}, copy 1/helpers.py").read_bytes() == b"second"


def test_an_edited_module_in_submitted_counts(assignment, tmp_path):
    files = work(1, F3, code="import helpers") | {"helpers.py": b"first"}
    received(assignment, moodle(tmp_path / "1.zip", 1, A_1=files))
    (assignment.folder(assignment.submitted, "ada") / "helpers.py").write_bytes(b"edited")
    assert received(assignment).copies[F3][0].files == {"helpers.py": b"edited"}
