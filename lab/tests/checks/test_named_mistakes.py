"""Wrong answers, written as learners write them, fail under their own names."""

import pytest
from answers import FLOAT32_ARRAYS, edited

from nmslab import check

KEY = "(-scores[i], -size(boxes[i]), i)"
RANKED = f"sorted(range(len(scores)), key=lambda i: {KEY})"
AREA = "(boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])"
CLAMPED = "max(w, 0) * max(h, 0)"
ZERO = "return float(list(a) == list(b))"
RIVALS = ">= iou_threshold for k in keep"
START = "    order = ranked(boxes, scores)\n"
DECAY = "now[j] * (1 - o)"
DROP = "                if now[j] < score_drop:\n                    left.remove(j)"
RESULT = "[now[i] for i in taken]"
SOFT_IF = "if o >= iou_threshold:"
STEP = "(r[k] - before) * max(p[k:])"
CLASSES = 'for cls in {g["cls"] for g in gts}'
MINE = '[d for d in dets if d["cls"] == cls]'
CLASS_AP = "all_point_ap(flags, ranked(boxes, scores), len(truth))"
MEAN = "np.mean(list(aps.values()))"
PER_IMAGE = """np.mean([
    mean_ap([d for d in mine if d["image_id"] == i], [g for g in truth if g["image_id"] == i],
            iou_threshold)[1]
    for i in {g["image_id"] for g in truth}]) if len({r["image_id"] for r in mine + truth}) > 1 else """
SKIPPING = """
    while order:
        keep.append(order.pop(0))
        for i in order:
            if compute_iou(boxes[i], boxes[keep[-1]]) >= iou_threshold:
                order.remove(i)
    for i in order:
        if not any("""

# Each row: words of the mistake's name, then pairs of old and new text in a right answer.
# fmt: off
RECALLS = [
    ("number of detections", "/ n_gt", "/ len(tp)"),
    ("total number of true positives", "/ n_gt", "/ sum(tp)"),
    ("divided by 3", "/ n_gt", "/ 3"),
    ("denominator depends", "/ n_gt", "/ max(n_gt, len(tp))"),
    ("denominator depends", "/ n_gt", "/ min(n_gt, len(tp))"),
]
WRONG = {
    "box_area": [
        ("one too long", AREA, AREA.replace("])", "] + 1)")),
        ("x, y, width, height", AREA, "boxes[..., 2] * boxes[..., 3]"),
        ("one box only", "..., ", ""),
        ("list of boxes only", "..., ", ":, "),
    ],
    "compute_iou": [
        ("one too long", CLAMPED, "max(w + 1, 0) * max(h + 1, 0)",
         "box_area(a), box_area(b)", "[box_area(x + [0, 0, 1, 1]) for x in (a, b)]"),
        ("can be negative", CLAMPED, "w * h"),
        ("only the product", CLAMPED, "max(w * h, 0)"),
        ("intersection twice", "area_b - inter", "area_b"),
        ("smaller box", "area_a + area_b - inter", "min(area_a, area_b)"),
        ("enclosing box", "area_a + area_b - inter",
         "size([*np.minimum(a, b)[:2], *np.maximum(a, b)[2:]])"),
        ("x, y, width, height", "    w = min", "    a, b = a + [0, 0, *a[:2]], b + [0, 0, *b[:2]]\n    w = min"),
        ("union of zero", ZERO, "pass"),
        ("union of zero", ZERO, "return 0 / 0"),
        ("identical zero-area boxes give 0", ZERO, "return 0.0"),
        ("any two zero-area", ZERO, "return 1.0"),
        ("only close", ZERO, "return float(np.allclose(a, b))"),
        ("added to the union", "inter / union", "inter / (union + 1e-6)"),
        ("added to the union", "inter / union", "inter / (union + 1e-9)"),
    ],
    "nms": [
        ("exactly at the threshold", RIVALS, "> iou_threshold for k in keep"),
        ("input order", RANKED, "range(len(scores))"),
        ("lowest score", "(-scores[i]", "(scores[i]"),
        ("not ranked by area", KEY, "-scores[i]"),
        ("not ranked by area", RANKED, "np.argsort(-scores)"),
        ("the smaller area goes first", "-size(", "size("),
        ("larger index", RANKED, "scores.argsort()[::-1]"),
        ("larger index", "), i))", "), -i))"),
        ("still suppressing", "for k in keep", "for k in order[:order.index(i)]"),
        ("last kept box", "for k in keep", "for k in keep[-1:]"),
        ("only the top box", "for k in keep", "for k in keep[:1]"),
        ("overlapping boxes are the ones kept", RIVALS, "< iou_threshold for k in keep"),
        ("nothing is ever suppressed", "return keep", "return order"),
        ("applied to the scores", "return keep", "return [i for i in order if scores[i] >= iou_threshold]"),
        ("positions in the sorted list", "keep.append(i)\n    return keep", "keep.append(i)\n    return [order.index(i) for i in keep]"),
        ("ascending order", "return keep", "return sorted(keep)"),
        ("boxes or a mask", "return keep", "return boxes[keep]"),
        ("boxes or a mask", "return keep", "return np.isin(range(len(boxes)), keep)"),
        ("being looped over", "\n    for i in order:\n        if not any(", SKIPPING),
        ("after the first box", "    return keep", "        return keep"),
        ("returns nothing", "return keep", "print(keep)"),
        ("hard-coded", "return keep", "return [1, 3, 0, 2]"),
        ("argument is ignored", RIVALS, ">= 0.5 for k in keep"),
        ("changes its inputs", "return keep", "scores[:] = 0\n    return keep"),
        ("remembers earlier calls", "0.5):\n" + START + "    keep = []", "0.5, keep=[]):\n" + START,
         "boxes[k]) >=", "boxes[k % len(boxes)]) >= 2 +"),
        ("empty input", START, START + "    order[0]\n"),
        ("library's own version", "return keep", "return nmslab.nms(boxes, scores, iou_threshold)"),
    ],
    "soft_nms": [
        ("below τ", SOFT_IF, "if True:"),
        ("sorted once", "ranked(boxes, now)", "ranked(boxes, scores)"),
        ("from the original score", DECAY, "scores[j] * (1 - o)"),
        ("multiplied by the IoU", DECAY, "now[j] * o"),
        ("Gaussian", DECAY, "now[j] * np.exp(-o * o / 0.5)"),
        ("exactly at the threshold", SOFT_IF, "if o > iou_threshold:"),
        ("exactly at `score_drop`", "< score_drop", "<= score_drop"),
        ("ever dropped", DROP, ""),
        ("never decayed", DROP, "            if now[j] < score_drop: left.remove(j)"),
        ("already taken", "in list(left):", "in left + taken:", "< score_drop", "< score_drop and j in left"),
        ("original scores", RESULT, "scores[taken]"),
        ("input order", RESULT, "[now[i] for i in sorted(taken)]"),
        ("input order", RESULT, "now"),
        ("ties are inverted", KEY, "(-scores[i], size(boxes[i]), -i)"),
        ("`score_drop` argument is ignored", "< score_drop", "< 0.1"),
    ],
    "match_detections": [
        ("used twice", "used.add(choice)", "pass"),
        ("gives up", "g not in used and ", "", "if top >=", "if choice not in used and top >="),
        ("first ground-truth box", "o > top", "top < iou_threshold"),
        ("last ground-truth box", "o > top", "o >= top"),
        ("input order", "for d in order", "for d in range(len(order))"),
        ("exactly at the threshold", "top >= iou", "top > iou"),
        ("`tp` comes back in rank order", "return tp, order", "return [tp[d] for d in order], order"),
        ("results are swapped", "return tp, order", "return order, tp"),
        ("without ground truth", "top, choice = -1, None", "top, choice = -1, gt_boxes[0]"),
    ],
    "precision_recall": [
        *RECALLS,
        ("so far", "hits / n_gt", "hits / k"),
        ("precision was changed", "hits / n_gt", "hits / len(tp)", "hits / k", "hits / n_gt"),
        ("`order` is ignored", "int(tp[i])\n", "int(tp[k - 1])\n"),
    ],
    "all_point_ap": [
        *RECALLS,
        ("so far", "found / n_gt", "found / np.arange(1, len(found) + 1)"),
        ("envelope is missing", "max(p[k:])", "p[k]"),
        ("reverse order", "max(p[k:])", "np.maximum.accumulate(p[::-1])[k]"),
        ("from the left", "max(p[k:])", "max(p[:k + 1])"),
        ("trapezoids", "return total", "return np.trapezoid(p, r)"),
        ("trapezoids", "return total", "return np.trapezoid([1, *p], [0, *r])"),
        ("11-point", "return total", "return eleven_point_ap(tp, order, n_gt)"),
        ("first step", "0.0, 0.0", "0.0, r[0] if len(r) else 0"),
        ("mean of the precisions", STEP, "p[k] / len(p)"),
        ("final precision", "total += " + STEP, "total = p[k]"),
    ],
    "eleven_point_ap": [
        ("ten levels", "np.arange(11)", "np.arange(10)"),
        ("ten levels", "np.arange(11)", "np.arange(1, 11)"),
        ("exactly at a level", "r[k] >= point", "r[k] > point"),
        ("rounding error", "np.arange(11) / 10", "np.linspace(0, 1, 11)"),
        ("envelope is missing", "max(beyond,", "max(beyond[:1],"),
        ("skipped", "heights.append(max(beyond, default=0))", "heights += sorted(beyond)[-1:]",
         "/ len(heights)", "/ (len(heights) or 1)"),
    ],
    "mean_ap": [
        ("per-image APs", CLASS_AP, PER_IMAGE + CLASS_AP),
        ("other images", ' if d["image_id"] == image]', "]", ' if g["image_id"] == image]', "]"),
        ("other images", ' if g["image_id"] == image]', "]"),
        ("other classes", 'for g in truth if g["image_id"]', 'for g in gts if g["image_id"]'),
        ("large classes count more", MEAN, 'np.mean([aps[g["cls"]] for g in gts])'),
        ("share one list", MEAN, MEAN + " if len({r['cls'] for r in dets + gts}) == 1 else mean_ap("
         "*[[r | {'cls': 0, 'image_id': (r['image_id'], r['cls'])} for r in rows] "
         "for rows in (dets, gts)], iou_threshold)[1]"),
        ("decided by the image", MINE, f'sorted({MINE}, key=lambda d: d["image_id"])'),
        ("without detections", CLASSES, CLASSES + ' & {d["cls"] for d in dets}'),
        ("without ground truth counts", CLASSES, 'for cls in {r["cls"] for r in gts + dets}',
         CLASS_AP, CLASS_AP + " if truth else 0"),
    ],
}
# fmt: on


@pytest.mark.parametrize(
    ("name", "words", "edits"),
    [(name, words, edits) for name, rows in WRONG.items() for words, *edits in rows],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_mistake_fails_under_its_own_name(name, words, edits):
    with pytest.raises(AssertionError) as failure:
        getattr(check, name)(edited(*edits)[name])
    assert len(failure.value.verdict.mistakes) == 1
    assert words in str(failure.value).splitlines()[0]


def test_a_common_pair_is_named_and_keeps_the_core_points():
    verdict = check.nms.judge(edited(KEY, "-scores[i]", ">= iou", "> iou")["nms"])
    assert verdict.titles == (
        "an IoU exactly at the threshold does not count",
        "equal scores are not ranked by area",
    )
    assert verdict.earned(check.nms.points) == 4.5


@pytest.mark.parametrize(
    ("edits", "is_torchvisions"),
    [((">= iou", "> iou"), True), ((KEY, "-scores[i]"), True), (("-size(", "size("), False)],
)
def test_a_mistake_that_is_torchvisions_rule_says_so(edits, is_torchvisions):
    said = " ".join(check.nms.judge(edited(*edits)["nms"]).lines)
    assert ("torchvision.ops.nms" in said and "textbook's convention" in said) == is_torchvisions


def test_the_usual_blog_post_nms_has_its_slips_named():
    edits = "np.lexsort((-box_area(boxes), -scores.astype(f)))", "scores.argsort()[::-1]"
    nms = edited(*edits, "< iou_threshold]", "<= iou_threshold]", source=FLOAT32_ARRAYS)["nms"]
    assert len(check.nms.judge(nms).mistakes) == 2


UNLISTED = [
    ("return keep", "return keep[:5]"),
    (RIVALS, ">= iou_threshold + 0.01 for k in keep"),
    ("-size(boxes[i])", "boxes[i][0]"),
    ("return keep", "return np.array(keep, dtype=float)"),
    (START, START + "    boxes = boxes.astype(int)\n"),
    (START, START + "    boxes = boxes.clip(0)\n"),
    ("(-scores[i]", "(-round(scores[i], 4)"),
    ("(-scores[i]", "(-abs(scores[i])"),
    ("def nms(boxes, scores, iou_threshold=0.5)", "def nms(boxes, scores, iou_threshold=0.3)"),
    ("for k in keep", "for k in keep[-1:]", "return keep", "return keep[:9]"),
]


@pytest.mark.parametrize("edits", UNLISTED)
def test_an_unlisted_mistake_fails_with_its_scene_but_no_name(edits):
    verdict = check.nms.judge(edited(*edits)["nms"])
    assert (verdict.state, verdict.titles) == ("wrong", ())
    assert verdict.pictures
