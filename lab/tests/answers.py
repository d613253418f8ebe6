"""Answers as learners write them, in several styles. They share no code with the checks."""

LOOPS = """
def box_area(boxes):
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])

def compute_iou(a, b):
    w = min(a[2], b[2]) - max(a[0], b[0])
    h = min(a[3], b[3]) - max(a[1], b[1])
    inter = max(w, 0) * max(h, 0)
    area_a, area_b = box_area(a), box_area(b)
    union = area_a + area_b - inter
    if union == 0:
        return float(list(a) == list(b))
    return inter / union

def size(box):
    return (box[2] - box[0]) * (box[3] - box[1])

def ranked(boxes, scores):
    return sorted(range(len(scores)), key=lambda i: (-scores[i], -size(boxes[i]), i))

def nms(boxes, scores, iou_threshold=0.5):
    order = ranked(boxes, scores)
    keep = []
    for i in order:
        if not any(compute_iou(boxes[i], boxes[k]) >= iou_threshold for k in keep):
            keep.append(i)
    return keep

def soft_nms(boxes, scores, iou_threshold=0.5, score_drop=0.1):
    now = list(scores)
    left, taken = list(range(len(now))), []
    while left:
        best = next(i for i in ranked(boxes, now) if i in left)
        left.remove(best)
        for j in list(left):
            o = compute_iou(boxes[best], boxes[j])
            if o >= iou_threshold:
                now[j] = now[j] * (1 - o)
                if now[j] < score_drop:
                    left.remove(j)
        taken.append(best)
    return taken, [now[i] for i in taken]

def match_detections(det_boxes, det_scores, gt_boxes, iou_threshold=0.5):
    order = ranked(det_boxes, det_scores)
    tp, used = [False] * len(order), set()
    for d in order:
        top, choice = -1, None
        for g, gt in enumerate(gt_boxes):
            o = compute_iou(det_boxes[d], gt)
            if g not in used and o > top:
                top, choice = o, g
        if top >= iou_threshold:
            tp[d] = True
            used.add(choice)
    return tp, order

def precision_recall(tp, order, n_gt):
    hits, precisions, recalls = 0, [], []
    for k, i in enumerate(order, 1):
        hits += int(tp[i])
        precisions.append(hits / k)
        recalls.append(hits / n_gt)
    return precisions, recalls

def all_point_ap(tp, order, n_gt):
    found = np.cumsum([int(tp[i]) for i in order])
    p, r = found / np.arange(1, len(found) + 1), found / n_gt
    total, before = 0.0, 0.0
    for k in range(len(p)):
        total += (r[k] - before) * max(p[k:])
        before = r[k]
    return total

def eleven_point_ap(tp, order, n_gt):
    p, r = nmslab.precision_recall(tp, order, n_gt)
    heights = []
    for point in np.arange(11) / 10:
        beyond = [p[k] for k in range(len(p)) if r[k] >= point]
        heights.append(max(beyond, default=0))
    return sum(heights) / len(heights)

def mean_ap(dets, gts, iou_threshold=0.5):
    aps = {}
    for cls in {g["cls"] for g in gts}:
        mine = [d for d in dets if d["cls"] == cls]
        truth = [g for g in gts if g["cls"] == cls]
        boxes = np.array([d["box"] for d in mine], dtype=float).reshape(-1, 4)
        scores = np.array([d["score"] for d in mine])
        flags = np.zeros(len(mine), bool)
        for image in {d["image_id"] for d in mine}:
            rows = [i for i, d in enumerate(mine) if d["image_id"] == image]
            here = np.array([g["box"] for g in truth if g["image_id"] == image]).reshape(-1, 4)
            flags[rows] = match_detections(boxes[rows], scores[rows], here, iou_threshold)[0]
        aps[cls] = all_point_ap(flags, ranked(boxes, scores), len(truth))
    return aps, np.mean(list(aps.values()))
"""

FLOAT32_ARRAYS = """
f = np.float32

def box_area(boxes):
    boxes = np.asarray(boxes, f)
    return np.prod(boxes[..., 2:] - boxes[..., :2], axis=-1)

def compute_iou(a, b):
    a, b = np.asarray(a, f), np.asarray(b, f)
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    inter = np.prod(np.clip(sides, 0, None), axis=-1)
    union = box_area(a) + box_area(b) - inter
    return np.where(union > 0, inter / union, np.all(a == b, axis=-1))  # warns on 0/0

def nms(boxes, scores, iou_threshold=0.5):
    order = np.lexsort((-box_area(boxes), -scores.astype(f)))
    keep = []
    while order.size:
        keep.append(order[0])
        order = order[1:][compute_iou(boxes[order[0]], boxes[order[1:]]) < iou_threshold]
    return np.array(keep, dtype=np.uint8)

def soft_nms(boxes, scores, iou_threshold=0.5, score_drop=0.1):
    now, left, keep = scores.astype(f), np.arange(len(boxes)), []
    while left.size:
        best = left[np.lexsort((-box_area(boxes[left]), -now[left]))[0]]
        keep.append(best)
        left = left[left != best]
        o = compute_iou(boxes[best], boxes[left])
        now[left] *= np.where(o >= iou_threshold, 1 - o, 1)
        left = left[(o < iou_threshold) | (now[left] >= score_drop)]
    return np.array(keep), now[keep]

def match_detections(det_boxes, det_scores, gt_boxes, iou_threshold=0.5):
    order = np.lexsort((-box_area(det_boxes), -det_scores.astype(f))).astype(np.int32)
    ious = compute_iou(det_boxes[:, None], gt_boxes[None])
    tp = np.zeros(len(order), f)
    for d in order:
        if len(gt_boxes) and ious[d].max() >= iou_threshold:
            tp[d], ious[:, ious[d].argmax()] = 1, -1
    return tp, order

def precision_recall(tp, order, n_gt):
    hits = np.cumsum(tp[order], dtype=f)
    return np.stack([hits / np.arange(1, len(hits) + 1, dtype=f), hits / f(n_gt)])

def all_point_ap(tp, order, n_gt):
    p, r = precision_recall(tp, order, n_gt)
    return np.sum(np.diff(r, prepend=f(0)) * np.maximum.accumulate(p[::-1])[::-1])

def eleven_point_ap(tp, order, n_gt):
    p, r = precision_recall(tp, order, n_gt)
    return np.mean([p[r >= t - 1e-6].max(initial=0) for t in np.linspace(0, 1, 11)])

def mean_ap(dets, gts, iou_threshold=0.5):
    aps = {}
    for cls in np.unique([row["cls"] for row in dets + gts]):
        mine = [d for d in dets if d["cls"] == cls]
        mine.sort(key=lambda d: (-d["score"], -box_area(d["box"])))
        free = [g for g in gts if g["cls"] == cls]
        n_gt, tp = len(free), np.zeros(len(mine))
        for k, d in enumerate(mine):
            o = [compute_iou(d["box"], g["box"]) if g["image_id"] == d["image_id"] else -1
                 for g in free]
            if o and max(o) >= iou_threshold:
                tp[k] = 1
                del free[np.argmax(o)]
        aps[cls] = all_point_ap(tp, np.arange(len(tp)), n_gt) if n_gt else np.nan
    return aps, np.nanmean(list(aps.values()))
"""

RECURSIVE_AND_CHATTY = """
from fractions import Fraction

def box_area(boxes):
    if np.ndim(boxes) > 1:
        return [box_area(box) for box in boxes]
    print("area of", boxes)
    return abs(boxes[0] - boxes[2]) * abs(boxes[1] - boxes[3])

def compute_iou(a, b):
    a, b = [[Fraction(value) for value in box] for box in (a, b)]
    if not box_area(a) or not box_area(b):
        return int(a == b)
    common = [*map(max, a[:2], b[:2]), *map(min, a[2:], b[2:])]
    inter = box_area(common) if common[0] < common[2] and common[1] < common[3] else 0
    return inter / (box_area(a) + box_area(b) - inter)

def nms(boxes, scores, iou_threshold=0.5):
    def go(rest):
        print(rest)
        if not rest:
            return ()
        far = [i for i in rest[1:] if nmslab.compute_iou(boxes[rest[0]], boxes[i]) < iou_threshold]
        return (rest[0], *go(far))
    return go(list(nmslab.rank(boxes, scores)))

def soft_nms(boxes, scores, iou_threshold=0.5, score_drop=0.1):
    ious, areas = nmslab.iou_matrix(boxes, boxes), nmslab.box_area(boxes)
    def go(now):
        if now:
            best = max(now, key=lambda i: (now[i], areas[i], -i))
            yield best, now.pop(best)
            near = {i: s * (1 - ious[best, i]) for i, s in now.items()
                    if ious[best, i] >= iou_threshold}
            yield from go({i: s for i, s in (now | near).items()
                           if i not in near or s >= score_drop})
    pairs = list(go(dict(enumerate(scores))))
    return tuple(i for i, _ in pairs), tuple(s for _, s in pairs)

def match_detections(det_boxes, det_scores, gt_boxes, iou_threshold=0.5):
    ious, order = nmslab.iou_matrix(det_boxes, gt_boxes), nmslab.rank(det_boxes, det_scores)
    def go(rest, free):
        if not rest:
            return set()
        good = [g for g in free if ious[rest[0], g] >= iou_threshold]
        best = max(good, key=lambda g: ious[rest[0], g], default=None)
        return {rest[0]} & set(order if good else ()) | go(rest[1:], [g for g in free if g != best])
    hits = go(list(order), range(len(gt_boxes)))
    return [int(d in hits) for d in range(len(order))], tuple(order)

def precision_recall(tp, order, n_gt):
    hits = [int(sum(tp[order[:k]])) for k in range(1, len(tp) + 1)]
    return [Fraction(h, k) for k, h in enumerate(hits, 1)], (Fraction(h, n_gt) for h in hits)

def all_point_ap(tp, order, n_gt):
    p, _ = precision_recall(tp, order, n_gt)
    return sum(max(p[k:]) for k, i in enumerate(order) if tp[i]) / Fraction(n_gt)

def eleven_point_ap(tp, order, n_gt):
    points = list(zip(*precision_recall(tp, order, n_gt)))
    return sum(max([0] + [p for p, r in points if 10 * r >= i]) for i in range(11)) / 11
"""

STYLES = {"loops": LOOPS, "float32": FLOAT32_ARRAYS, "recursive": RECURSIVE_AND_CHATTY}


def defined(source):
    """The namespace of a notebook that has run this source."""
    import linecache

    name = f"<cell {hash(source)}>"
    source = "import numpy as np, nmslab\n" + source
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    namespace = {"__name__": "__main__"}
    exec(compile(source, name, "exec"), namespace)
    return namespace


def edited(*edits, source=LOOPS):
    """The namespace after replacing each old text, which must be there, by the new one."""
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new)
    return defined(source)
