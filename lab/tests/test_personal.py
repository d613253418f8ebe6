"""Each learner's own scenes, and the step-by-step marking of their derivations."""

import hashlib
import unicodedata
from collections import Counter
from functools import cache

import numpy as np
import pytest

import nmslab
from nmslab import check
from nmslab.contracts.calling import as_plain_data
from nmslab.definitions.boxes import intersection
from nmslab.scenes import box_name
from nmslab.scenes.personal import identity, matching_scene, suppression_scene

CLASS = [*(f"Learner {number}" for number in range(100)), *range(20270000, 20270100)]
FEW, ADA = CLASS[::14], "Ada Lovelace"
both = pytest.mark.parametrize("name", ["own_nms", "own_ap"])
SCENES = {"own_nms": cache(suppression_scene), "own_ap": cache(matching_scene)}


def letters(indices):
    return [box_name(index) for index in indices]


def solution(name, student):
    """The answer by the library's own functions, which the steps must agree with."""
    scene = SCENES[name](student)
    boxes, order = scene.boxes, nmslab.rank(scene.boxes, scene.scores)
    if name == "own_nms":
        overlaps = nmslab.iou_matrix(boxes, boxes)
        waiting = order[overlaps[order[0], order] < 0.5]
        steps = {
            "areas": nmslab.box_area(boxes),
            "rank": letters(order),
            "intersections": intersection(boxes[order[0]], boxes[order[1:]]),
            "ious": overlaps[order[0], order[1:]],
            "waiting": letters(waiting),
            "second_ious": overlaps[waiting[0], waiting[1:]],
            "keep": letters(nmslab.nms(boxes, scene.scores)),
        }
        return as_plain_data(steps)
    tp, _ = nmslab.match_detections(boxes, scene.scores, scene.gt_boxes)
    ious = nmslab.iou_matrix(boxes[order], scene.gt_boxes).max(axis=1)
    return as_plain_data(
        {"rank": letters(order), "ious": ious} | from_hits(tp[order], len(scene.gt_boxes))
    )


def from_hits(hits, objects):
    order = np.arange(len(hits))
    precisions, recalls = nmslab.precision_recall(hits, order, objects)
    return {
        "hits": hits,
        "precisions": precisions,
        "recalls": recalls,
        "envelope": nmslab.envelope(precisions),
        "ap": nmslab.all_point_ap(hits, order, objects),
    }


def points(name, answer, student=ADA):
    return getattr(check, name).mark(answer, student, seed=0)


@pytest.mark.parametrize(
    "spellings",
    [
        ("Ada Lovelace", " ada\u00a0 LOVELACE\n", "AdaLovelace", "\ufeffAda-Lovelace"),
        ("Kővári Éva", unicodedata.normalize("NFD", "KŐVÁRI ÉVA")),
        ("I\u015f\u0131k \u0130pek", "I\u015eIK \u0130PEK", "\u0131\u015f\u0131k ipek"),
        ("Strauß", "STRAUSS"),
        ("山田 太郎", "山田\u3000太郎"),
        (2027, "2027", "20 27", "\uff12\uff10\uff12\uff17"),
    ],
)
def test_spelling_does_not_change_the_learner(spellings):
    assert len({identity(spelling) for spelling in spellings}) == 1


def test_names_in_any_script_stay_apart():
    people = ["山田", "山本", "किरण", "करण", "Иван", "Ирина", "ليلى", "سلمى"]
    assert len({suppression_scene(person).boxes.tobytes() for person in people}) == len(people)


@both
@pytest.mark.parametrize("student", [..., None, "", " ", "...", True, 1.5, ["Ada"]])
def test_without_a_name_the_learner_is_told_what_to_do(name, student, capsys):
    getattr(check, name).numbers(student)
    assert "`student` cell" in capsys.readouterr().out
    marks = points(name, solution(name, ADA), student)
    assert marks == 0
    assert "`student` cell" in str(marks.verdict)


def test_the_table_gives_every_box_and_score(capsys):
    check.own_ap.numbers(ADA)
    rows = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert len(rows) == 1 + 7 + 4
    assert (rows[1], rows[-1]) == ("A (1, 19, 15, 29) 0.65", "G3 (19, 19, 27, 25) ground truth")


def test_scenes_never_change_under_a_class_that_has_started():
    scenes = [make(student) for make in SCENES.values() for student in CLASS]
    text = repr([as_plain_data([scene.boxes, scene.scores, scene.gt_boxes]) for scene in scenes])
    assert hashlib.sha256(text.encode()).hexdigest()[:12] == "58deddc877f5"


@both
def test_every_scene_is_small_and_has_a_tie_and_two_close_calls(name):
    for student in CLASS:
        scene, ious = SCENES[name](student), np.array(solution(name, student)["ious"])
        assert set(np.vstack([scene.boxes, scene.gt_boxes]).flat) <= set(range(50))
        assert len(set(scene.scores)) == len(scene.scores) - 1
        by_score_alone = np.argsort(-scene.scores, kind="stable")
        assert letters(by_score_alone) != solution(name, student)["rank"]
        assert 0.5 in ious
        assert ((ious >= 0.42) & (ious < 0.5)).any()
        assert ((ious.round(2) >= 0.5) == (ious >= 0.5)).all()


def test_every_scene_has_its_duplicates_and_a_miss():
    for student in CLASS:
        assert len(solution("own_nms", student)["keep"]) == 3
        scene, steps = SCENES["own_ap"](student), solution("own_ap", student)
        assert sum(value >= 0.5 for value in steps["ious"]) == sum(steps["hits"]) + 1
        assert steps["recalls"][-1] < 1
        assert ((nmslab.iou_matrix(scene.boxes, scene.gt_boxes) > 0).sum(axis=1) <= 1).all()


def test_nms_would_remove_the_duplicate_for_some_learners_only():
    removed = set()
    for student in CLASS:
        scene = SCENES["own_ap"](student)
        fits = nmslab.iou_matrix(scene.boxes, scene.gt_boxes) >= 0.5
        pair = scene.boxes[fits[:, fits.sum(axis=0).argmax()]]
        removed.add(nmslab.compute_iou(*pair) >= 0.5)
    assert removed == {True, False}


@pytest.mark.parametrize(
    ("name", "key", "most"),
    [("own_nms", "ious", 2), ("own_nms", "keep", 10), ("own_ap", "ious", 1), ("own_ap", "ap", 30)],
)
def test_few_learners_share_an_answer(name, key, most):
    answers = Counter(str(solution(name, student)[key]) for student in CLASS)
    assert max(answers.values()) <= most


@both
def test_a_neighbours_answer_earns_little(name):
    copied = [points(name, solution(name, ADA), student) for student in FEW]
    assert np.mean(copied) < 0.1 * getattr(check, name).points


@both
def test_right_work_passes_exact_or_rounded_at_every_step(name):
    for student in FEW:
        exact = solution(name, student)
        rounded = {
            key: value if key in ("rank", "waiting", "keep", "hits") else np.round(value, 2)
            for key, value in exact.items()
        }
        if name == "own_ap":
            rounded["ap"] = round(np.diff(rounded["recalls"], prepend=0) @ rounded["envelope"], 2)
            rounded["hits"] = ", ".join("tp" if hit else "FP" for hit in exact["hits"])
        for answer in (exact, rounded):
            assert points(name, answer, student) == getattr(check, name).points


def test_an_ap_built_from_rounded_precisions_is_right():
    def from_rounded(steps):
        heights = np.floor(np.array(steps["envelope"]) * 100 + 1e-9) / 100
        ap = round(np.diff(steps["recalls"], prepend=0) @ heights, 2)
        return steps | {"envelope": heights, "ap": ap}

    pairs = [(student, solution("own_ap", student)) for student in CLASS]
    drifting = [pair for pair in pairs if abs(from_rounded(pair[1])["ap"] - pair[1]["ap"]) > 0.0051]
    assert drifting
    for student, steps in drifting[:10]:
        assert points("own_ap", from_rounded(steps), student) == 6


@both
def test_blank_and_half_done_work(name):
    exercise, steps = getattr(check, name), solution(name, ADA)
    assert exercise.judge(dict.fromkeys(steps, ...), ...).state == "open"
    verdict = exercise.judge(dict.fromkeys(steps, ...) | {"rank": steps["rank"]}, ADA)
    assert verdict.headline.startswith("still to fill in")
    assert verdict.earned(exercise.points) == 0.5
    assert ADA in str(verdict)


@both
def test_each_slip_is_named_and_costs_only_its_step(name):
    exercise, named, declared = getattr(check, name), set(), set()
    for student in FEW[:3]:
        steps = solution(name, student)
        for question in exercise.questions(steps, student):
            for slip in question.slips:
                declared.add((question.key, slip.title))
                marks = points(name, steps | {question.key: slip.value}, student)
                assert marks >= exercise.points - question.weight
                if marks.verdict.headline == slip.title:
                    named.add((question.key, slip.title))
    assert named == declared


def test_a_counted_duplicate_is_followed_through_to_ap():
    steps = solution("own_ap", ADA)
    marks = points("own_ap", steps | from_hits(np.array(steps["ious"]) >= 0.5, 4))
    assert (marks, marks.verdict.headline) == (5, "one object is found twice")


def test_one_wrong_intersection_is_followed_through_to_the_kept_boxes():
    changed = {
        "intersections": [54, 42, 48, 54, 27],
        "ious": [54 / 96, 42 / 84, 48 / 70, 54 / 121, 27 / 99],
        "waiting": "C, F",
        "second_ious": [55 / 138],
        "keep": "B, C, F",
    }
    marks = points("own_nms", solution("own_nms", ADA) | changed)
    assert (marks, marks.verdict.headline) == (4, "`intersections` is not right")
    assert "entry 1" in str(marks.verdict)


def test_nonsense_buys_no_easy_later_steps():
    for student in FEW:
        nothing_overlaps = {
            "areas": [1] * 6,
            "rank": "A, A, A, A, A, A",
            "intersections": [0] * 5,
            "ious": [0] * 5,
            "waiting": "A, A, A, A, A",
            "second_ious": [0] * 4,
            "keep": "A, B, C, D, E, F",
        }
        assert points("own_nms", nothing_overlaps, student) == 0
        for hit in (False, True):
            easy = {"rank": "A", "ious": [hit * 1.0] * 7} | from_hits(np.full(7, hit), 7)
            assert points("own_ap", easy, student) == 0


@both
@pytest.mark.parametrize("junk", ["banana", [], [[1]] * 7, [-1e308] * 5, [None] * 6, {"A": 1}, 7])
def test_junk_in_one_step_costs_that_step_and_breaks_nothing(name, junk):
    exercise, steps = getattr(check, name), solution(name, ADA)
    for step in exercise.steps:
        assert points(name, steps | {step.key: junk}) == exercise.points - step.weight
