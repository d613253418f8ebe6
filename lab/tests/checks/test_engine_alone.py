"""The check engine on an exercise that has nothing to do with boxes, from a package of its own."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from nmslab import box_area, check, exercises
from nmslab.check.functions import Function
from nmslab.check.questions import Questions
from nmslab.contracts.arguments import BOXES, arrays
from nmslab.contracts.contract import Contract
from nmslab.exercises.shared.personal import Personal
from nmslab.notebooks.reading import installed_lessons

DECLARATION = """
import statistics

from nmslab.check.cases import Cases
from nmslab.check.functions import Function
from nmslab.check.mistakes import Mistake
from nmslab.check.shrink import without_a_row
from nmslab.contracts.contract import Contract


def median(values):
    return float(statistics.median(values))


def imitate(slips, values):
    ordered = values if "unsorted" in slips else sorted(values)
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2


EXERCISE = Function(
    contract=Contract(name="median", reference=median),
    points=2,
    hints=("Sort first.",),
    cases=Cases(
        example={"values": [3, 1, 2]},
        designed=[{"values": [4, 1]}],
        random=lambda rng, size, ties: {"values": rng.sample(range(99), size)},
        fair=lambda case: bool(case["values"]),
        edge_cases=lambda case: len(case["values"]) % 2 == 0,
        smaller=lambda case: without_a_row(case, "values"),
    ),
    imitate=imitate,
    mistakes=[Mistake("unsorted", "the values are not sorted", "The middle is by size.")],
    narrate=lambda case: f"The values are {case['values']}.",
    draw=lambda case, result: "",
)
"""
LEARNER = """
from nmslab import check
print("median" in check.IDS and "nms" in check.IDS)
from our_exercises.median import median as reference
for median in (
    lambda v: reference(v),
    lambda v: (v[len(v) // 2] + v[(len(v) - 1) // 2]) / 2,
    lambda v: sorted(v)[len(v) // 2],
    lambda v: (sorted(v)[len(v) // 2] + sorted(v)[(len(v) - 1) // 2]) / 2,
):
    marks = check.median.mark(median, seed=1)
    print(float(marks), *marks.verdict.mistakes)
"""


PLAIN_LEARNER = """
from nmslab import check, widgets
print(check.box_centres.judge(lambda boxes: [(b[:2] + b[2:]) / 2 for b in boxes], seed=1))
wrong = check.box_centres.judge(lambda boxes: (boxes[:, 2:] - boxes[:, :2]) / 2)
print(wrong, wrong.share, wrong.pictures)
"""


def printed_with(tmp_path, program, **exercises):
    """What a program prints, where a package with these files is installed."""
    files = {f"our_exercises/{name}.py": text for name, text in exercises.items()} | {
        "our_exercises/__init__.py": "",
        "ours-1.dist-info/METADATA": "Name: ours\nVersion: 1\n",
        "ours-1.dist-info/entry_points.txt": "[nmslab.exercises]\nours = our_exercises\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONUTF8": "1"}
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    return done.stdout + done.stderr


@pytest.mark.heavy
def test_an_instructors_package_adds_an_exercise(tmp_path):
    printed = printed_with(tmp_path, LEARNER, median=DECLARATION)
    assert printed.splitlines() == ["True", "0.0 borrowed", "0.0 unsorted", "1.5", "2.0"]


@pytest.mark.heavy
def test_the_plain_exercise_of_the_docs(tmp_path):
    page = (Path(__file__).parents[3] / "docs/exercises.md").read_text(encoding="utf-8")
    declaration = page.partition("## A function")[2].split("```")[1].removeprefix("python")
    printed = printed_with(tmp_path, PLAIN_LEARNER, box_centres=declaration)
    assert len(declaration.splitlines()) < 30 and "passes on all" in printed
    assert "Here `boxes` is `[[" in printed and printed.endswith(" 0.0 ()\n")


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"a/median": DECLARATION, "b/median": DECLARATION}, "have the same id"),
        ({"median": DECLARATION.replace('name="median"', 'name="middle"')}, "Name the file after"),
        ({"median": DECLARATION.replace("    imitate=imitate,", "")}, "needs an `imitate`"),
        (
            {"median": DECLARATION.replace("=median)", "=median, forbidden=['x'])")},
            "only functions",
        ),
        ({"median": DECLARATION.replace('{"values": [4, 1]}', '{"v": [4]}')}, "have the order"),
    ],
)
def test_a_faulty_declaration_is_refused(tmp_path, files, why):
    assert why in printed_with(tmp_path, LEARNER, **files)


def test_a_reference_from_the_library_is_withheld_under_any_name():
    assert Contract(name="areas", reference=box_area).withheld == ("areas", "box_area")


def test_an_arguments_type_is_declared_and_not_guessed_from_its_name():
    corners, boxes = arrays(corners=BOXES)({"corners": [], "boxes": [1]})
    assert (corners.shape, boxes) == ((0, 4), [1])
    with pytest.raises(ValueError, match="no argument called 'corners'"):
        arrays(corners=BOXES)({"boxes": []})


def test_each_exercise_is_in_the_folder_of_one_lesson():
    folders = {path.stem: path.parent for path in Path(exercises.__path__[0]).rglob("*.py")}
    by_lesson = [
        {folders[cell.grade_id] for cell in lesson.cells if cell.grade_id in check.IDS}
        for lesson in installed_lessons().values()
    ]
    assert {len(found) for found in by_lesson} == {1}
    assert len(set().union(*by_lesson)) == len(by_lesson)
    assert all(getattr(check, name).id == name for name in check.IDS)


def questions_of(exercise):
    """Some exercises work out their questions from the answer, and from the learner's name."""
    if not callable(exercise.questions):
        return exercise.questions
    names = ["Ada"] if isinstance(exercise, Personal) else []
    return exercise.questions({}, *names)


def test_every_known_mistake_of_the_course_has_an_id_of_its_own():
    for exercise in (getattr(check, name) for name in check.IDS):
        if isinstance(exercise, Function):
            known = exercise.mistakes
        elif isinstance(exercise, Questions):
            known = [slip for question in questions_of(exercise) for slip in question.slips]
        else:
            continue
        assert all(mistake.id for mistake in known), exercise
        pairs = {(mistake.id, mistake.title) for mistake in known}
        assert len(pairs) == len(dict(pairs)) == len({title for _, title in pairs}), exercise


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("", "", "open"),
        ("As given, one line of this function is wrong.", "Mine.", "open"),
        ("    return precisions", "    # Which line?\n    return precisions", "open"),
        ("hits / len(order)", "hits / len(tp)", "wrong"),
        ("hits / len(order)", "hits / n_gt", "right"),
    ],
)
def test_code_that_is_given_to_repair_is_not_attempted_until_it_changes(old, new, state):
    cells = installed_lessons()["2-exercises/F4_recall_denominator"].cells
    [given] = [cell.source for cell in cells if cell.grade_id == "precision_recall"]
    assert old in given
    for imports in ("", "import numpy as np\n"):
        exec(imports + given.replace(old, new, 1), namespace := {"np": np})
        assert check.precision_recall.judge(namespace["precision_recall"]).state == state
