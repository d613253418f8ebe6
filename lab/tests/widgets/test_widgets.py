"""What the widgets show, driven by the messages that the browser sends."""

import re
from itertools import combinations

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config
from widget_driver import frame, words

import nmslab
from nmslab import forest, scenes, widgets
from nmslab.widgets.base.answer_cell import EARLIER, AnswerCell, answer_call

FIVE, SIX = scenes.five_boxes(), scenes.six_detections()


def figures(widget, *actions):
    return dict(re.findall('data-figure="([^"]+)"><b>([^<]+)', frame(widget, *actions)))


def in_state(widget, *states):
    found = re.findall("<rect [^>]*data-box[^>]*>", frame(widget))
    wanted = [rect for rect in found if re.search('data-state="([^"]+)', rect)[1] in states]
    return sorted(int(re.search(r'data-box="(\d+)', rect)[1]) for rect in wanted)


def place(index, box, gesture="one"):
    return {"do": "place", "key": f"0:box:{index}", "box": box, "gesture": gesture}


def random_scene(seed):
    """Small whole numbers, so that ties, zero areas and IoUs right at a threshold are common."""
    random = np.random.default_rng(seed)
    boxes = np.sort(random.integers(0, 7, (16, 2, 2)), axis=1).reshape(-1, 4)
    classes = random.choice(["cat", "dog"], 16)
    return scenes.Scene.of(
        boxes[:11], random.integers(1, 6, 11) / 5, boxes[11:], classes[:11], classes[11:]
    )


def test_nothing_runs_until_the_widget_is_displayed():
    calls = []
    widget = widgets.Suppression(FIVE, nms=lambda *args: calls.append(args) or [1])
    widget.nms_threshold = 0.3
    assert not calls and not widget._frame
    widget._repr_mimebundle_()
    assert [(boxes.dtype, threshold) for boxes, _, threshold in calls] == [(np.float64, 0.3)]


@pytest.mark.parametrize("seed", range(24))
def test_the_workbench_agrees_with_the_library(seed):
    scene, threshold = random_scene(seed), [0, 0.25, 0.5][seed % 3]
    per_class, soft = seed % 2 == 0, seed >= 12
    args, classes = (scene.boxes, scene.scores, threshold), scene.classes if per_class else None
    scores = scene.scores.copy()
    if soft:
        keep, finals = nmslab.soft_nms(*args, classes=classes)
        scores[keep] = finals
    else:
        keep = nmslab.nms(*args, classes=classes)
    after = scenes.Scene.of(
        scene.boxes, scores, scene.gt_boxes, scene.classes, scene.gt_classes
    ).only(np.sort(keep))
    aps, mean = nmslab.mean_ap(*scenes.records([after]), 0.25)
    own = {
        name: getattr(nmslab, name)
        for name in (
            "compute_iou",
            "nms",
            "soft_nms",
            "match_detections",
            "precision_recall",
            "all_point_ap",
        )
    }
    for functions in ({}, own):
        widget = widgets.Workbench(
            scene,
            nms_threshold=threshold,
            match_threshold=0.25,
            per_class=per_class,
            method="soft" if soft else "hard",
            **functions,
        )
        assert in_state(widget, "hit", "false-alarm") == sorted(keep)
        assert "≠" not in frame(widget)
        for label, ap in aps.items():
            widget.shown_class = label
            assert float(figures(widget)[f"AP of {label}"]) == pytest.approx(ap, abs=1e-4)
        if len(aps) > 1:
            assert float(figures(widget)["mAP"]) == pytest.approx(mean, abs=1e-4)


def test_stepping_through_nms_tells_each_round():
    widget = widgets.Suppression(FIVE, steps=True)
    assert "The rank order is B, E, D, A, C" in words(widget)
    assert "E: IoU 0.64 ≥ 0.5, suppressed. D: IoU 0.47 < 0.5" in words(
        widget, {"do": "step", "value": 1}
    )
    assert (in_state(widget, "kept"), in_state(widget, "waiting")) == ([1], [0, 2, 3])
    assert "Kept, in order: B, D, A, C" in words(widget, {"do": "step", "value": 9})


def test_the_workbench_steps_through_nms_and_then_matching():
    widget = widgets.Workbench(SIX)
    told = []
    for widget.step in range(11):
        told.append(words(widget))
    assert ["so it is kept" in one for one in told] == [False] + [True] * 5 + [False] * 5
    assert "A takes G0" in told[6]
    assert figures(widget)["all-point AP"] == "0.9167"


def test_the_score_threshold_moves_the_point_and_not_the_ap():
    scene = scenes.Scene.of(SIX.boxes, SIX.scores.astype(np.float32), SIX.gt_boxes)
    widget = widgets.Curve(scene, score_threshold=0.6, conventions=True)
    for widget.score_threshold, precision in [(0.6, "0.5"), (0.95, "1"), (0.99, "none")]:
        assert figures(widget)["precision at τₛ"] == precision
        assert figures(widget)["all-point AP"] == "0.7556"
    assert figures(widget, {"do": "set", "name": "points", "value": 11})["11-point AP"] == "0.7636"


def test_many_images_share_one_ranking():
    widget = widgets.ManyImages(scenes.two_images(), mean_ap=nmslab.mean_ap)
    assert figures(widget).items() >= {"AP of class 0": "0.8333", "mAP": "0.6667"}.items()
    assert "<td>class 0</td><td>1</td><td>1</td><td><b>0.8333" in frame(widget)
    assert "agrees" in words(widget)


def test_closed_intervals_make_touching_boxes_overlap():
    widget = widgets.Overlap((0, 0, 10, 10), (10, 0, 20, 10), inclusive=True)
    assert "IoU is 0 over 200" in frame(widget)
    assert "+1 IoU is 11 over 231" in frame(widget)


def test_a_faulty_curve_is_drawn_beside_the_reference():
    widget = widgets.Curve(
        SIX, precision_recall=lambda tp, order, _: nmslab.precision_recall(tp, order, len(tp))
    )
    assert "ending at recall 0.5" in frame(widget)
    assert figures(widget)["all-point AP"] == "0.3778"
    assert "Dashed: the reference" in words(widget)


def test_the_learners_iou_drives_suppression():
    widget = widgets.Suppression(FIVE, compute_iou=lambda a, b: 0)
    assert in_state(widget, "kept") == [0, 1, 2, 3, 4]
    assert "≠ reference: suppressed" in words(widget)


def unwritten(*args):
    raise NotImplementedError


@pytest.mark.parametrize(
    ("function", "news"),
    [
        (unwritten, "not written yet"),
        (lambda *args: 1 / 0, "ZeroDivisionError"),
        (lambda *args: None, "It returned None"),
        (lambda *args: {"a": [1]}, "should return"),
        (lambda *args: [[1], [2, 3], 4], "should return"),
    ],
)
def test_a_broken_function_gives_way_to_the_reference(function, news):
    for make, name in [
        (widgets.Overlap, "compute_iou"),
        (widgets.Overlap, "box_area"),
        (lambda **own: widgets.ManyImages([SIX], **own), "mean_ap"),
        (lambda **own: widgets.Suppression(FIVE, method="soft", **own), "soft_nms"),
        *[
            (lambda **own: widgets.Workbench(SIX, **own), name)
            for name in (
                "compute_iou",
                "nms",
                "match_detections",
                "precision_recall",
                "all_point_ap",
            )
        ],
    ]:
        widget = make(**{name: function})
        assert news in words(widget), name
        assert frame(widget).partition("nms-notes")[0] == frame(make()).partition("nms-notes")[0]


def test_matching_one_object_twice_is_shown_as_it_is():
    widget = widgets.Curve(SIX, match_detections=lambda *args: ([True] * 6, range(6)))
    assert figures(widget)["true positives"] == "6"
    assert "≠ reference: false positive" in words(widget)


def test_one_drag_is_one_step_to_undo_and_the_original_is_untouched():
    widget = widgets.Suppression(FIVE)
    frame(widget, place(2, [21, 21, 31, 31]), place(2, [9, 9, 3, 4]))
    assert widget.scene.boxes[2].tolist() == [3, 4, 9, 9]
    frame(widget, {"do": "undo"})
    assert widget.scene.boxes[2].tolist() == FIVE.boxes[2].tolist() == [20, 20, 30, 30]


def test_a_scene_can_be_emptied_and_filled_again():
    widget = widgets.Workbench(
        scenes.Scene.of([(0, 0, 9, 9)], [3], [(0, 0, 9, 9)], ["cat"], ["cat"])
    )
    for _ in range(2):
        frame(widget, {"do": "next", "image": 0, "value": 1}, {"do": "delete"})
    assert figures(widget)["all-point AP"] == "undefined"
    refilled = figures(widget, {"do": "add", "value": "truth"}, {"do": "add", "value": "box"})
    assert refilled["all-point AP"] == "1"
    assert widget.scene.classes.tolist() == ["cat"]


@pytest.mark.parametrize("name", scenes.PHOTOS)
def test_a_photo_is_no_part_of_a_frame(name):
    widget = widgets.Workbench(scenes.photo(name))
    assert "base64" not in frame(widget)
    assert frame(widget).count("data-box=") == len(widget.scene.boxes)
    assert widget._photos["0"].startswith("data:image/jpeg")


def test_bad_arguments_name_their_cause():
    with pytest.raises(ValueError, match="For 50%, pass 0.5"):
        widgets.Suppression(FIVE, iou_threshold=50)
    with pytest.raises(TypeError, match="threshold by name"):
        widgets.Suppression(FIVE, 0.3)
    with pytest.raises(TypeError, match="without calling it"):
        widgets.Suppression(FIVE, nms=[1, 3])


@pytest.mark.parametrize(
    "saved", [..., None, "boxes", [[0, 0, 1]], {"boxes": [[5, 5, 0, 0]], "scores": [1]}]
)
def test_a_malformed_answer_comes_back_untouched(saved):
    for widget in (widgets.Overlap(), widgets.Suppression(FIVE)):
        before = widget.scene
        assert widget.answer(saved) is saved
        assert widget.scene is before


@pytest.fixture
def shell(tmp_path):
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config, ipython_dir=str(tmp_path))
    shell.user_ns["sketch"] = widgets.Suppression([(0, 0, 4, 4)], np.float32([0.9]))
    yield shell
    InteractiveShell.clear_instance()


def test_a_dragged_answer_survives_a_cell_that_fails(shell):
    frame(shell.user_ns["sketch"], place(0, [1, 1, 5, 5]))
    shell.run_cell("mine = sketch.answer(...)\n1 / 0", store_history=True)
    shell.run_cell("mine = sketch.answer(...)", store_history=True)
    answer = {"boxes": [[1, 1, 5, 5]], "scores": [0.9]}
    assert shell.user_ns["mine"] == answer
    [payload] = shell.payload_manager.read_payload()
    assert payload["text"] == f"mine = sketch.answer({answer})"
    shell.run_cell("mine = sketch.answer('typed')", store_history=True)
    assert shell.user_ns["mine"] == "typed"


@pytest.mark.parametrize("way_back", ["reset", "undo"])
def test_the_starting_boxes_never_replace_a_saved_answer(shell, way_back):
    sketch = shell.user_ns["sketch"]
    frame(sketch, place(0, [1, 1, 5, 5]))
    shell.run_cell("sketch.answer(...)", store_history=True)
    sketch._cells = [shell.payload_manager.read_payload()[0]["text"]]
    shell.payload_manager.clear_payload()
    frame(sketch, {"do": way_back})
    assert sketch.scene.boxes.tolist() == [[0, 0, 4, 4]] and not sketch._draft
    answer = shell.run_cell(sketch._cells[0], store_history=True).result
    assert answer["boxes"] == sketch.scene.boxes.tolist() == [[1, 1, 5, 5]]
    assert not shell.payload_manager.read_payload()


@pytest.mark.parametrize(
    ("saved", "notes", "added"),
    [
        ("...", "", ""),
        ("[7]", "", ""),
        ("[1,\n 2]", "", f"\n{EARLIER}[1,\n#  2]"),
        ("[1]", f"\n{EARLIER}[1]", ""),
        ("[1]", f"\n{EARLIER}[2]", f"\n{EARLIER}[1]"),
    ],
)
def test_each_answer_that_is_replaced_stays_in_its_cell_once(saved, notes, added):
    cell = AnswerCell("s.answer(", saved, f"){notes}")
    assert cell.with_answer([7]) == f"s.answer([7]){notes}{added}"


def test_only_the_argument_is_rewritten(shell):
    sketch = shell.user_ns["s"] = shell.user_ns["sketch"]
    cell = "%time 1\n# s.answer(1)\nτ = other.answer(2), s.answer({}) # )\nprint('s.answer(3)')"
    before, _, after = answer_call(cell.format("\n  [(1, 2),  # ) \n ')']\n"), sketch)
    assert before + "7" + after == cell.format(7)
    assert answer_call("s.answer(1), s.answer(2)", sketch) is None


def test_a_typed_answer_wins_over_a_drag_without_help_from_the_page(shell):
    sketch, typed = shell.user_ns["sketch"], {"boxes": [[2, 2, 3, 3]], "scores": [0.5]}
    frame(sketch, place(0, [1, 1, 5, 5]))
    shell.run_cell(f"mine = sketch.answer({typed})", store_history=True)
    assert shell.user_ns["mine"] == typed
    assert sketch.scene.boxes.tolist() == typed["boxes"]
    assert not shell.payload_manager.read_payload()


def test_a_drag_never_replaces_code_that_the_sketch_has_not_shown(shell):
    sketch, cell = shell.user_ns["sketch"], "mine = sketch.answer(dict(boxes=[], scores=[]))"
    sketch._cells = [cell]
    frame(sketch, place(0, [1, 1, 5, 5]))
    assert not sketch._draft
    shell.run_cell(cell, store_history=True)
    assert shell.user_ns["mine"] == {"boxes": [], "scores": []}


def test_typing_in_another_answer_does_not_run_the_learners_function_again():
    calls = []
    sketch = widgets.Suppression(FIVE, nms=lambda *args: calls.append(args) or [1])
    frame(sketch)
    sketch._cells = ["mine = other.answer(...)"]
    assert len(calls) == 1


def test_there_is_room_to_pull_two_equal_boxes_apart():
    widget = widgets.Overlap((4, 2, 16, 14), (4, 2, 16, 14))
    pushes = [{"do": "nudge", "by": [1, 1], "resize": False} for _ in range(99)]
    frame(widget, {"do": "select", "value": "0:box:1"}, *pushes)
    assert 16 < widget.scene.boxes[1, 0] < 99 and widget.scene.boxes[1, 1] > 14


@pytest.mark.parametrize(
    ("kept", "sentence"),
    [
        ([1, 4], "Yours keeps E, which the reference suppresses."),
        ([1, 3, 0], "Yours suppresses C, which the reference keeps."),
        ([1, 1], "Yours keeps B twice."),
        ([1, 0, 3, 2], "Yours puts A before D"),
    ],
)
def test_the_first_difference_in_what_is_kept_is_told(kept, sentence):
    assert sentence in words(widgets.Suppression(FIVE, nms=lambda *args: kept))


def test_the_first_difference_in_a_value_is_told():
    soft = widgets.Suppression(
        FIVE, method="soft", soft_nms=lambda *args: (nmslab.soft_nms(*args)[0], [0.7] * 5)
    )
    assert "final score of B, yours gives 0.7 and the reference gives 0.9." in words(soft)
    pairs = widgets.Suppression(FIVE, compute_iou=lambda a, b: 1)
    assert "(0, 0, 5, 5) and (0, 0, 10, 10), yours gives 1 and the reference gives 0.25" in words(
        pairs
    )
    area = widgets.Overlap(box_area=lambda boxes: [80, 99])
    assert "For (7, 5, 17, 13), yours gives 99 and the reference gives 80." in words(area)
    many = widgets.ManyImages(scenes.two_images(), mean_ap=lambda *args: ({}, 0))
    assert "Only the reference lists 0." in words(many)


def test_soft_nms_drops_at_the_given_score():
    for score_drop, suppressed in [(0.1, []), (0.4, [4])]:
        widget = widgets.Suppression(FIVE, method="soft", score_drop=score_drop)
        assert in_state(widget, "suppressed") == suppressed


def test_a_widget_without_boxes_has_no_scene_and_ignores_other_settings():
    widget = widgets.LossShare([0.2, 0.9], [0, 1])
    assert not hasattr(type(widget), "scene") and not widget.has_trait("nms_threshold")
    frame(widget, *({"do": "set", "name": name, "value": 1} for name in ("gamma", "tooltip")))
    assert (widget.gamma, widget.tooltip) == (1, None)


def zoom(times, place=None):
    about = {} if place is None else {"start": place, "end": place}
    return {"do": "zoom", "value": {"image": 0, "times": times, **about}}


def pick(key):
    return {"do": "select", "value": key}


def in_picture(page):
    """The frame, and by key the outlined boxes, the hairlines and the labels, in its pixels."""
    window = np.array(re.search('data-window="([^"]+)', page)[1].split(), float)
    rect = '<rect x="(.+?)" y="(.+?)" width="(.+?)" height="(.+?)"'.replace(".", '[^"]')
    patterns = [
        rect + ' fill=[^>]* data-key="(.+?)"',
        rect + '(?! fill=)[^>]* data-key="(.+?)"',
        '<g data-key="([^"]+)" data-label="">' + rect,
    ]
    shift = re.search(r'<g transform="translate\((\S+) (\S+)\)" fill="none"', page)  # of hairlines
    layers = []
    for pattern in patterns:
        layers.append({})
        for match in re.findall(pattern, page):
            key, *numbers = sorted(match, key=lambda part: ":" not in part)
            x, y, width, height = map(float, numbers)
            layers[-1][key] = np.array([x, y, x + width, y + height])
    layers[1] = {key: box + np.array(shift.groups() * 2, float) for key, box in layers[1].items()}
    return window, *layers


def shared(a, b):
    return np.prod((np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0))


@pytest.mark.parametrize("seed", range(12))
def test_no_label_hides_a_small_box_at_any_zoom(seed):
    random = np.random.default_rng(seed)
    tile = random.choice(forest.tiles(forest.SPLITS[seed % 4])) if seed else forest.whole_image()
    kept = tile.only(nmslab.nms(tile.boxes, tile.scores))
    widget = [
        widgets.Matching(kept.only(kept.scores >= 0.5)),
        widgets.Workbench(tile, score_threshold=0.6),
        widgets.ErrorTypes(kept),
    ][seed % 3]
    smallest = f"0:truth:{nmslab.box_area(tile.gt_boxes).argmin()}"
    for times in (1, 1.5, 2.5, 4, 8):
        for key in (None, smallest, f"0:box:{random.integers(len(widget.scene.boxes))}"):
            page = frame(widget, zoom(0), zoom(times, random.random(2).tolist()), pick(key))
            window, boxes, hairlines, labels = in_picture(page)
            assert key is None or key in labels
            assert all(shared(box, window) > 0 for box in (boxes | hairlines).values())
            assert all(shared(a, b) < 2 for a, b in combinations(labels.values(), 2))
            for box in boxes.values():
                part = box.clip(np.tile(window[:2], 2), np.tile(window[2:], 2))
                area = shared(part, part)
                allowed = 0 if area < 39**2 else area / 4
                assert all(shared(label, part) < allowed + 2 for label in labels.values())


def test_labels_go_to_the_best_boxes_in_view():
    boxes = [(x, y, x + 8, y + 8) for y in range(0, 200, 20) for x in range(0, 200, 20)]
    widget = widgets.Suppression(scenes.Scene.of(boxes, range(100, 0, -1), size=(200, 200)))
    _, drawn, _, labels = in_picture(frame(widget, zoom(2, [1, 1])))
    assert len(drawn) == 25
    assert list(labels) == [f"0:box:{index}" for index in (55, 56, 57, 58, 59, 65)]
    widget = widgets.Suppression(scenes.Scene.of(boxes, range(100), size=(400, 400)))
    assert in_picture(frame(widget, zoom(4, [1, 1])))[1:] == ({}, {}, {})
    assert "alert" not in frame(widget) and "4×" in words(widget)


def test_every_hit_and_miss_has_a_full_outline_among_raw_boxes():
    tile = forest.tiles("validation")[3]
    widget = widgets.Matching(tile)
    _, boxes, hairlines, _ = in_picture(frame(widget))
    tp, _ = nmslab.match_detections(tile.boxes, tile.scores, tile.gt_boxes)
    assert {f"0:box:{index}" for index in np.flatnonzero(tp)} <= set(boxes)
    assert len(boxes) + len(hairlines) == len(tile.boxes) + len(tile.gt_boxes)
    assert len(boxes) < 120
    worst = f"0:box:{tile.scores.argmin()}"
    assert f'<tr data-key="{worst}"' in frame(widget, pick(worst))


def test_a_screen_reader_hears_what_is_drawn_and_only_the_keys_that_work():
    def label(widget):
        return re.search('role="application" aria-label="([^"]+)', frame(widget))[1]

    assert label(widgets.Survey()) == (
        "survey, 155 detections, 123 ground-truth boxes. The keys + − 0 zoom."
    )
    assert label(widgets.Matching(SIX)).startswith(
        "Six detections, 6 detections, 3 ground-truth boxes. Keys: N or P picks a box"
    )
    assert label(widgets.ScoreMap(forest.tiles("test")[0])).endswith(
        "0, 16 ground-truth boxes. The arrow keys move the point. The keys + − 0 zoom."
    )


def test_the_zoom_stays_until_the_scene_changes():
    widget = widgets.Workbench([*forest.tiles("validation")[:2], SIX])
    assert "16×" in words(widget, zoom(99, [0.9, 0.9]))
    widget.nms_threshold = 0.3
    window, boxes, _, _ = in_picture(frame(widget, {"do": "add", "value": "truth"}))
    assert "16×" in words(widget) and shared(boxes["0:truth:9"], window) > 0
    for widget.image in (1, 0):
        assert "data-zoomed" not in frame(widget)
    widget.image = 2
    assert "Zoom in" not in frame(widget)


def test_a_picked_box_stays_whole_in_view():
    widget = widgets.Matching(forest.tiles("validation")[0])
    for action in [pick("0:truth:0"), zoom(2), *[{"do": "next", "image": 0, "value": 1}] * 8]:
        window, boxes, _, _ = in_picture(frame(widget, action))
        box = boxes["{}:{}:{}".format(*widget._selected)]
        assert shared(box, window) == pytest.approx(shared(box, box), rel=1e-3)
    assert "data-zoomed" in frame(widget)


def test_rounds_of_nms_are_not_reused_for_other_boxes():
    scene = scenes.five_boxes().only(range(5))
    assert in_state(widgets.Suppression(scene), "suppressed") == [4]
    scene.boxes[4] += 50
    assert in_state(widgets.Suppression(scene), "suppressed") == []


def test_a_score_that_rose_is_never_called_lowered():
    def raising(boxes, scores, *_):
        order = nmslab.rank(boxes, scores)
        return order, scores[order] * [1, *[1.05] * (len(order) - 1)]

    said = words(widgets.Suppression(scenes.five_boxes(), soft_nms=raising, method="soft"))
    assert "score raised" in said and "score lowered" not in said
