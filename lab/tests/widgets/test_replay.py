"""A replay shows the lines that ran, the values as they were, and the boxes that they mean."""

import html
import re

import pytest
from answers import LOOPS, STYLES
from checks.test_function_checks import RIGHT, ZOMBIES
from checks.test_several_mistakes import APPENDING, DELETING, FROM_THE_WEB
from first_attempts import attempts, defined
from widget_driver import frame, words

import nmslab
from nmslab import check, scenes, widgets
from nmslab.widgets.replay.recorder import MOST_MOMENTS

FIVE = scenes.five_boxes()
PLAIN = """
def nms(boxes, scores, iou_threshold=0.5):
    order = sorted(range(len(boxes)), key=lambda i: -scores[i])
    keep = []
    for i in order:
        for k in iter(keep):
            if compute_iou(boxes[i], boxes[k]) >= iou_threshold:
                break
        else:
            keep.append(i)
    return keep
"""
END = {"do": "step", "value": 10**6}


def replay(source, *arguments, name="nms"):
    return widgets.Replay(*arguments, **{name: defined(name, source)})


def step(by=1):
    return {"do": "step", "value": by}


def variables(page):
    """Each variable's value, and the boxes beside it."""
    rows = re.findall(r'<tr data-variable="(\w+)".*?<td>.*?<td>(.*?)</td><td>(.*?)</td>', page)
    return {
        name: (html.unescape(re.sub("<[^>]+>", "", value)), "".join(re.findall(">(\\w+)<", boxes)))
        for name, value, boxes in rows
    }


def run_to(widget, text, times=1):
    """The page on which this line is about to run for the nth time."""
    for _ in range(MOST_MOMENTS):
        page = frame(widget, step())
        times -= text in html.unescape(re.search(r'aria-current="step">.*?</tr>', page)[0])
        if not times:
            return page
    raise AssertionError(text)


def lit(page):
    return re.findall(r'data-key="0:box:(\d)" data-state="second"', page)


def test_forward_and_back_show_the_values_as_they_were():
    widget = replay(PLAIN, FIVE)
    page = run_to(widget, "keep.append(i)", 2)
    assert variables(page)["keep"] == ("[1]", "B")
    assert variables(frame(widget, step()))["keep"][0].startswith("[1, ")
    assert frame(widget, step(-1)) == page


def test_the_boxes_that_indices_mean_are_named_and_lit():
    page = run_to(replay(PLAIN, FIVE), "compute_iou")
    found = variables(page)
    assert (found["i"], found["k"]) == (("4", "E"), ("1", "B"))
    assert found["order"] == ("[1, 4, 3, 0, 2]", "BEDAC")
    assert found["iou_threshold"] == ("0.5", "")
    assert sorted(lit(page)) == ["1", "4"]
    assert "i = E" in page


def test_an_index_means_the_box_that_it_picks_now():
    found = variables(run_to(replay(DELETING, FIVE), "gone =", 2))
    box = "ABCDE".index(found["best"][1])
    assert box != int(found["best"][0])
    assert FIVE.scores[box] == max(FIVE.scores[["ABCDE".index(c) for c in found["boxes"][1]]])


def test_an_index_into_a_column_means_its_box():
    found = variables(run_to(replay(FROM_THE_WEB, FIVE), "ious ="))
    assert found["i"] == ("4", "E")
    assert found["w"][1] == ""


def test_the_end_gives_the_result_and_the_iterator_was_not_used_up():
    kept = nmslab.nms(FIVE.boxes, FIVE.scores, 0.3).tolist()
    assert f"It returns {kept}" in words(replay(LOOPS, FIVE, 0.3), END)
    assert "which is right" in words(replay(LOOPS, FIVE.boxes.tolist(), FIVE.scores), END)
    assert f"It returns {[1, 3, 0, 2]}" in words(replay(PLAIN, FIVE), END)


def test_a_failed_check_offers_the_replay_of_its_own_case():
    nms = defined("nms", LOOPS.replace(*ZOMBIES))
    verdict = check.nms.judge(nms)
    code = next(code for _, code in verdict.listings if "Replay" in code)
    expected, got = re.search(r"Expected `(.*)`, got `(.*)`", str(verdict)).groups()
    assert f"It returns {got}, but the right result is {expected}." in words(eval(code), END)


def test_a_crash_ends_on_its_line_with_its_explanation():
    page = frame(replay(APPENDING), END)
    assert "an index is not an integer" in page
    assert "compute_iou" in re.search(r'aria-current="step">.*?</tr>', page)[0]
    assert re.fullmatch(r"array\(\[\d\.0\]\)", variables(page)["keep"][0])


def test_own_helpers_are_entered_and_earlier_exercises_are_not():
    widget = replay(LOOPS, FIVE)
    seen = {re.search(r"of (\w+) runs|$", words(widget, step()))[1] for _ in range(40)}
    assert seen == {"nms", "ranked", None}


@pytest.mark.parametrize(
    ("line", "is_loop"),
    [
        ("[k for k in range(N)]", False),
        ("{k: [same(j) for j in range(k)] for k in range(N)}", False),
        ("[\n        k\n        for k in range(N)\n    ]", False),
        ("for k in range(N): pass", True),
        ("for k in [j for j in range(N)]: pass", True),
    ],
)
def test_a_comprehension_is_one_step_and_a_loop_has_one_for_each_round(line, is_loop):
    def steps(rounds):
        source = PLAIN.replace("keep = []", f"keep = []\n    {line.replace('N', str(rounds))}")
        widget = replay(f"def same(x):\n    return x\n{source}", FIVE)
        frame(widget, END)
        return widget.step

    assert steps(7) - steps(2) == (5 if is_loop else 0)


@pytest.mark.parametrize("source", [PLAIN, PLAIN.replace("keep = []", "while True: keep = []")])
@pytest.mark.heavy
def test_a_long_loop_keeps_its_start_and_its_end(source):
    widget = replay(source, scenes.clustered(300))
    assert "too many steps" in words(widget, END)
    assert widget.step <= MOST_MOMENTS


@pytest.mark.parametrize(("style", "name"), RIGHT)
def test_every_step_of_a_right_answer_is_drawn_on_any_scene(style, name):
    for scene in [scenes.two_images() if name == "mean_ap" else scenes.six_detections()], []:
        widget = replay(STYLES[style], *scene, name=name)
        assert not any('role="alert"' in frame(widget, step(7)) for _ in range(12))
        assert "which is right" in words(widget, END)


@pytest.mark.heavy
@pytest.mark.slow
def test_every_first_attempt_can_be_replayed_to_its_end():
    for name, source in attempts("tuning"):
        widget = replay(source, name=name)
        for action in step(3), step(5), END:
            assert 'role="alert"' not in frame(widget, action), source


def test_a_value_stays_text():
    page = frame(replay('def nms(*_):\n    note = "<img src=x>"\n    return note\n'), END)
    assert "<img" not in page
    assert variables(page)["note"][0] == "'<img src=x>'"


def test_what_cannot_be_replayed_is_refused_with_the_reason():
    with pytest.raises(TypeError, match=r"Replay\(nms=nms\)"):
        widgets.Replay(FIVE)
    assert "boxes, scores, iou_threshold" in words(replay(PLAIN, FIVE.boxes))
    assert "No line of your own code ran" in words(widgets.Replay(nms=nmslab.nms))
