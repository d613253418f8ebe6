"""Answers with several mistakes, or with none that is known, are still told something true."""

import random
from itertools import combinations

import pytest
from answers import LOOPS, edited
from checks.test_function_checks import FUNCTIONS, UNCLAMPED, WITH_MISTAKES, Imitated
from first_attempts import attempts, defined

from nmslab import check
from nmslab.check.explain import MORE_TO_COME
from nmslab.check.rules import first_broken
from nmslab.contracts import learner_function

VAGUE = {"differs"}  # and an error that has no explanation, which goes by its class's name


def groups_of_flaws(exercise, size, count=25):
    """Some sets of known mistakes, each as {flaw: the id of its mistake}."""
    draw = random.Random(size)
    groups = list(combinations(exercise.mistakes, size))
    for group in draw.sample(groups, min(count, len(groups))):
        yield {draw.choice(mistake.flaws.split()): mistake.id for mistake in group}


def results(exercise, flaws):
    answer = Imitated(exercise, *flaws)
    return [answer.outcome(list(one.case.values())) for one in exercise.visible]


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("name", WITH_MISTAKES)
@pytest.mark.heavy
@pytest.mark.slow
def test_each_named_mistake_is_in_the_code_and_mending_it_moves_the_verdict_on(name, size):
    exercise = getattr(check, name)
    flaws_of = {mistake.id: mistake.flaws.split() for mistake in exercise.mistakes}
    for flaws in groups_of_flaws(exercise, size):
        verdict = exercise.judge(Imitated(exercise, *flaws))
        assert verdict.state == "right" or verdict.mistakes or verdict.symptoms, flaws
        for named in verdict.mistakes.keys() - flaws.values():
            # Two mistakes together can be a third one exactly. Then that name is true too.
            others = [flaw for flaw, id_ in flaws.items() if id_ in verdict.mistakes]
            alike = [results(exercise, [flaw, *others]) for flaw in flaws_of[named]]
            assert results(exercise, flaws) in alike, (flaws, named)
        if (first := next(iter(verdict.mistakes), None)) in flaws.values():
            mended = [flaw for flaw, id_ in flaws.items() if id_ != first]
            assert first not in exercise.judge(Imitated(exercise, *mended)).mistakes, flaws


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_right_result_breaks_no_rule(name):
    exercise = getattr(check, name)
    for seed in range(1, 6):
        for one in map(exercise.prepare, exercise.cases.drawn(seed)):
            assert first_broken(exercise.rules, one.expected, one.case) is None, one.case


@pytest.mark.parametrize("name", [name for name in WITH_MISTAKES if getattr(check, name).rules])
def test_every_wrong_result_of_the_right_form_breaks_a_rule(name):
    exercise, tried = getattr(check, name), 0
    contract = exercise.contract
    for flaw in (flaw for mistake in exercise.mistakes for flaw in mistake.flaws.split()):
        for one, outcome in zip(exercise.visible, results(exercise, [flaw]), strict=True):
            outcome = contract.read(outcome)
            is_wrong = not outcome.failure and not contract.is_right(outcome, one.expected)
            if is_wrong and contract.has_form(outcome.value, *one.args):
                assert first_broken(exercise.rules, outcome.value, one.case), (flaw, one.case)
                tried += 1
    assert tried


@pytest.mark.parametrize("file", ["tuning", "held_out"])
@pytest.mark.heavy
def test_nine_in_ten_first_attempts_get_a_mistake_a_rule_or_an_explained_error(file, monkeypatch):
    monkeypatch.setattr(learner_function, "SECONDS", 0.3)  # some attempts never end
    verdicts = [getattr(check, name).judge(defined(name, code)) for name, code in attempts(file)]
    assert len(verdicts) >= 50
    assert {verdict.state for verdict in verdicts} == {"wrong"}
    vague = [
        v for v in verdicts if any(id_ in VAGUE or id_.endswith("Error") for id_ in v.symptoms)
    ]
    assert len(vague) <= len(verdicts) / 10, [verdict.headline for verdict in vague]


FROM_THE_WEB = """
def nms(boxes, scores, iou_threshold=0.5):
    x1, y1, x2, y2 = boxes[:, 0], boxes[:, 1], boxes[:, 2], boxes[:, 3]
    areas = (x2 - x1 + 1) * (y2 - y1 + 1)
    order = scores.argsort()[::-1]
    keep = []
    while order.size > 0:
        i = order[0]
        keep.append(i)
        w = np.maximum(0, np.minimum(x2[i], x2[order[1:]]) - np.maximum(x1[i], x1[order[1:]]) + 1)
        h = np.maximum(0, np.minimum(y2[i], y2[order[1:]]) - np.maximum(y1[i], y1[order[1:]]) + 1)
        ious = w * h / (areas[i] + areas[order[1:]] - w * h)
        order = order[np.where(ious <= iou_threshold)[0] + 1]
    return keep
"""
ASCENDING = """
def nms(boxes, scores, iou_threshold=0.5):
    keep = []
    for i in np.argsort(scores):
        if not any(compute_iou(boxes[i], boxes[k]) > iou_threshold for k in keep):
            keep.append(i)
    return keep
"""
DELETING = """
def nms(boxes, scores, iou_threshold=0.5):
    keep = []
    while len(boxes):
        best = np.argmax(scores)
        keep.append(best)
        gone = [j for j in range(len(boxes)) if compute_iou(boxes[best], boxes[j]) >= iou_threshold]
        boxes, scores = np.delete(boxes, [best, *gone], 0), np.delete(scores, [best, *gone])
    return keep
"""
APPENDING = """
def nms(boxes, scores, iou_threshold=0.5):
    keep = np.array([])
    for i in np.argsort(-scores):
        if all(compute_iou(boxes[i], boxes[k]) < iou_threshold for k in keep):
            keep = np.append(keep, i)
    return keep
"""
NO_BREAK = """
def match_detections(det_boxes, det_scores, gt_boxes, iou_threshold=0.5):
    order = np.argsort(-det_scores)
    tp, taken = [False] * len(order), set()
    for i in order:
        for j, truth in enumerate(gt_boxes):
            if j not in taken and compute_iou(det_boxes[i], truth) >= iou_threshold:
                tp[i] = True
                taken.add(j)
    return tp, order
"""


@pytest.mark.parametrize(
    ("name", "source", "heading"),
    [
        ("nms", FROM_THE_WEB, "its IoU adds 1 to each width and height"),
        ("nms", ASCENDING, "the lowest score goes first"),
        ("nms", DELETING, "the result changes with the order of `boxes`"),
        ("nms", APPENDING, "an index is not an integer"),
        ("match_detections", NO_BREAK, "one detection uses up every ground-truth box that it fits"),
    ],
)
def test_typical_first_attempts(name, source, heading):
    assert getattr(check, name).judge(defined(name, source)).headline == heading


def test_mistakes_are_peeled_off_one_at_a_time():
    unknown = "return float(list(a) == list(b))", "return 0.25"
    keeps_overlap = "area_a + area_b - inter", "area_a + area_b"
    todo, headings = [*UNCLAMPED, *keeps_overlap, *unknown], []
    for start in 0, 2, 4:
        verdict = check.compute_iou.judge(edited(*todo[start:])["compute_iou"])
        assert (MORE_TO_COME in verdict.lines) == (start < 4)
        headings.append(verdict.headline)
    assert headings[0] == "the overlap's width or height can be negative"
    assert len(set(headings)) == 3


def test_the_case_on_show_is_one_on_which_the_first_mistake_matters():
    exercise = check.focal_loss
    for flaws in groups_of_flaws(exercise, 2, count=100):
        answer = Imitated(exercise, *flaws)
        named = list(exercise.judge(answer).mistakes)
        if set(named) == set(flaws.values()):
            others = Imitated(exercise, *(flaw for flaw in flaws if flaws[flaw] != named[0]))
            case = list(exercise.case_to_watch(answer)[0].case.values())
            assert answer.outcome(case) != others.outcome(case), flaws


@pytest.mark.parametrize(
    ("line", "id_", "words"),
    [
        ("return 1 if a == b else 0", "array_as_condition", "one true or false"),
        ("return np.max(0, a[2] - b[0])", "number_as_axis", "np.maximum(a, b)"),
        ("return a[len(a) / 2]", "float_as_index", "must be an integer"),
        ("return a[:2] * b[:3]", "broadcast", "`(2,)` and the other `(3,)`"),
        ("return intersecton / 2", "undefined_name", "`intersecton`"),
        ("return a[0, 1]", "too_many_indices", "gets 2 indices"),
        ("return a[4]", "index_too_large", "The index is 4"),
        ("return np.stack(a[0:2], b[0:2])", "separate_arrays", "np.stack([a, b])"),
        ("return a ^ 2", "caret_as_power", "`**`"),
        ("return a[0] < b[0] & a[1] < b[1]", "bitwise_on_floats", "its own brackets"),
        ("return np.mean({1: 2}.values())", "dict_view", "list(d.values())"),
        ("tuple(a)[0] = 0", "changes_tuple", "never changed"),
        ("return list(a).sort()[0]", "uses_none", "in place"),
        ("return list(a) - 1", "list_arithmetic", "np.array"),
        ("x, y = a", "unpacking", "exactly 2 items"),
        ("return nmslab.box_area(a[:3])", "wrong_shape", "the shape `(3,)`"),
        ("return nmslab.box_area([2, 2, 1, 1])", "refused", "`nmslab.box_area` does not accept"),
        ("return np.asarray(a[0])[..., 0]", "index_into_number", "one number"),
        ("return max([])", "best_of_nothing", "empty list"),
    ],
)
def test_an_error_is_explained_beside_its_line_and_is_no_logical_mistake(line, id_, words):
    answer = defined("compute_iou", f"def compute_iou(a, b):\n    {line}\n")
    verdict = check.compute_iou.judge(answer)
    assert (verdict.mistakes, list(verdict.symptoms)) == ({}, [id_])
    assert f"It stops at `{line}`" in str(verdict)
    assert words in str(verdict)


def test_an_array_in_an_if_is_not_taken_for_the_edge_case_that_it_handles():
    edit = "return float(list(a) == list(b))", "return 1 if a == b else 0"
    source = LOOPS.replace(*edit)
    verdict = check.compute_iou.judge(defined("compute_iou", source))
    assert (verdict.mistakes, list(verdict.symptoms)) == ({}, ["array_as_condition"])
