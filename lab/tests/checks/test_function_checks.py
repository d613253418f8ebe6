"""What a check of a function accepts, and what it says."""

import re

import numpy as np
import pytest
from answers import LOOPS, STYLES, defined, edited

import nmslab
from nmslab import check, scenes, widgets
from nmslab.check.cases import as_code
from nmslab.check.functions import Function
from nmslab.contracts import calling, learner_function
from nmslab.contracts.learner_function import LearnerFunction

FUNCTIONS = [name for name in check.IDS if isinstance(getattr(check, name), Function)]
WITH_MISTAKES = [name for name in FUNCTIONS if getattr(check, name).mistakes]
WITH_WIDGET = [name for name in FUNCTIONS if getattr(check, name).widget]
RIGHT = [(style, name) for style in STYLES for name in FUNCTIONS if f"def {name}(" in STYLES[style]]
ZOMBIES = "for k in keep", "for k in order[:order.index(i)]"
UNCLAMPED = "max(w, 0) * max(h, 0)", "w * h"


class Imitated(LearnerFunction):
    """An exercise's own imitation, as if a learner had written it."""

    def __init__(self, exercise, *flaws):
        self.exercise, self.flaws = exercise, frozenset(flaws)

    def outcomes(self, calls, forbidden, stand_ins):
        return [self.outcome(calling.as_plain_data(args)) for args in calls]

    def outcome(self, args):
        defaults = list(self.exercise.cases.example.values())[len(args) :]
        try:
            return calling.Outcome(self.exercise.imitate(self.flaws, *args, *defaults))
        except (ArithmeticError, LookupError, ValueError) as error:
            return calling.Outcome(failure="crash", error=type(error).__name__)

    def helpers(self, names):
        return {}

    def has_code(self, source):
        return False


@pytest.mark.parametrize(("style", "name"), RIGHT)
@pytest.mark.heavy
def test_right_answers_pass_at_home_and_in_the_grader(style, name):
    answer = defined(STYLES[style])[name]
    for seed in (None, 1, 2):
        verdict = getattr(check, name).judge(answer, seed=seed)
        assert (verdict.state, verdict.lines) == ("right", ()), str(verdict)


@pytest.mark.parametrize("name", WITH_MISTAKES)
def test_the_cases_tell_every_declared_mistake_from_every_other(name):
    exercise = getattr(check, name)
    assert exercise.passes(Imitated(exercise), seed=1)
    for mistake in exercise.mistakes:
        for flaw in mistake.flaws.split():
            verdict = exercise.judge(Imitated(exercise, flaw))
            assert verdict.titles == (mistake.title,), flaw
            assert (verdict.share > 0) == mistake.minor, flaw


@pytest.mark.parametrize("name", FUNCTIONS)
def test_blank_and_borrowed_answers_earn_nothing(name):
    def stub(*args):
        raise NotImplementedError

    exercise = getattr(check, name)
    for blank in (stub, ..., None):
        assert exercise.judge(blank).state == "open"
    for borrowed in (exercise.contract.reference, lambda *args: exercise.contract.reference(*args)):
        verdict = exercise.judge(borrowed)
        assert (verdict.share, verdict.titles) == (0, ("this calls the library's own version",))


def test_the_scene_is_the_smallest_and_the_pasted_code_shows_the_same(capsys):
    namespace = edited(*ZOMBIES)
    verdict = check.nms.judge(namespace["nms"])
    assert "Expected `[0, 2]`, got `[0]`." in str(verdict)
    assert [caption for caption, _ in verdict.pictures] == ["Expected", "Yours"]
    *statements, widget = verdict.listings[-1][1].splitlines()
    exec("\n".join(statements), namespace)
    assert capsys.readouterr().out == "[0]\n"
    assert namespace["boxes"].shape == (3, 4) and namespace["boxes"].max() < 8
    opened = eval(widget, namespace | {"widgets": widgets})
    np.testing.assert_array_equal(opened.scene.boxes, namespace["boxes"])


@pytest.mark.parametrize("name", WITH_WIDGET)
def test_every_visible_case_opens_in_its_widget(name):
    exercise = getattr(check, name)
    namespace = {"np": np, "scenes": scenes, "widgets": widgets, name: exercise.contract.reference}
    namespace["nmslab"] = nmslab
    for trial in exercise.visible[::3]:
        exec(as_code(trial.case, exercise.contract.arguments(trial.case)), namespace)
        assert eval(exercise.widget, namespace)._repr_mimebundle_()


def test_a_ranked_list_becomes_a_scene_that_gives_it_back():
    for trial in check.all_point_ap.visible:
        scene = scenes.from_hits(*trial.args)
        matched = nmslab.match_detections(scene.boxes, scene.scores, scene.gt_boxes)
        assert calling.as_plain_data(matched) == calling.as_plain_data(trial.args[:2])


@pytest.mark.parametrize("name", ["nms", "soft_nms", "match_detections", "mean_ap"])
def test_a_faulty_helper_costs_only_its_own_points(name):
    namespace = edited(*UNCLAMPED)
    faulty = namespace["compute_iou"]
    verdict = getattr(check, name).judge(namespace[name], seed=5)
    assert verdict.share == 1
    assert "your `compute_iou`, which" in str(verdict)
    assert namespace["compute_iou"] is faulty
    assert check.compute_iou.judge(faulty).share == 0


def test_a_mistake_is_named_through_a_faulty_or_missing_helper():
    namespace = edited(*UNCLAMPED, *ZOMBIES)
    for _ in range(2):
        assert "still suppressing" in check.nms.judge(namespace["nms"]).headline
        namespace.pop("compute_iou", None)


def test_an_exception_shows_the_learners_line_and_none_of_ours():
    text = str(check.nms.judge(edited("keep.append(i)", "keep.append(np.argmax([]))")["nms"]))
    assert "ValueError" in text
    assert re.findall(r"line \d+, in (.*)", text) == ["nms: keep.append(np.argmax([]))"]


@pytest.mark.parametrize(
    "loop",
    [
        "while True: pass",
        "while True:\n        print(keep)",
        "while True:\n        try:\n            keep[99]\n        except:\n            pass",
        "while True:\n        __import__('time').sleep(0.01)",
        "return __import__('itertools').count() and (i for i in iter(int, 1) if i)",
    ],
)
def test_an_endless_loop_is_stopped(loop):
    outcome = calling.call(edited("return keep", loop)["nms"], [[], []], seconds=0.05)
    assert outcome.failure == "endless"


@pytest.mark.heavy
def test_an_endless_loop_is_named_with_its_line(monkeypatch):
    monkeypatch.setattr(learner_function, "SECONDS", 0.3)
    verdict = check.nms.judge(edited("return keep", "while keep: order = order[1:]")["nms"])
    assert verdict.titles == ("the function never ends, or is far too slow",)
    assert "while keep" in str(verdict)


def test_exit_does_not_end_the_check():
    assert "SystemExit" in str(check.nms.judge(edited("return keep", "raise SystemExit")["nms"]))


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize(
    "value",
    [
        0,
        -1,
        10**400,
        "<b>",
        [],
        [[]],
        [None],
        [[1], [2]],
        [[0.5], ["x"]],
        {0: 1},
        {1},
        object(),
        1j,
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_result_gets_a_verdict(name, value):
    verdict = getattr(check, name).judge(lambda *args: value)
    assert (verdict.state, verdict.share) == ("wrong", 0)
    assert "<b>'" not in verdict._repr_html_()


def test_hints_come_in_steps(capsys):
    check.soft_nms.hints_given = 0
    for count in (1, 2, 3, 3):
        check.soft_nms.hint()
        assert capsys.readouterr().out.count("Hint") == count


def test_a_check_leaves_the_library_as_it_was():
    library = dict(vars(nmslab.definitions.suppression))
    check.nms.judge(nmslab.nms)
    check.nms(defined(LOOPS)["nms"])
    assert vars(nmslab.definitions.suppression) == library
