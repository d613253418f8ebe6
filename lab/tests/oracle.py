"""The definitions once more, in exact fractions and plain loops, sharing no code with nmslab."""

from fractions import Fraction


def cells(box):
    """The unit squares that a box with whole coordinates covers."""
    return {(x, y) for x in range(box[0], box[2]) for y in range(box[1], box[3])}


def iou(a, b):
    """By counting squares, so that no formula is shared with the library."""
    union = cells(a) | cells(b)
    return Fraction(len(cells(a) & cells(b)), len(union)) if union else Fraction(a == b)


def rank(boxes, scores):
    return sorted(range(len(boxes)), key=lambda i: (-scores[i], -len(cells(boxes[i])), i))


def nms(boxes, scores, threshold, classes=None):
    keep = []
    for i in rank(boxes, scores):
        rivals = [k for k in keep if classes is None or classes[k] == classes[i]]
        if all(iou(boxes[k], boxes[i]) < threshold for k in rivals):
            keep.append(i)
    return keep


def soft_nms(boxes, scores, threshold, score_drop, classes=None):
    current, taken = dict(enumerate(scores)), {}
    while current:
        best = max(current, key=lambda i: (current[i], len(cells(boxes[i])), -i))
        taken[best] = current.pop(best)
        for i in list(current):
            overlap = iou(boxes[best], boxes[i])
            if overlap >= threshold and (classes is None or classes[i] == classes[best]):
                current[i] *= 1 - overlap
                if current[i] < score_drop:
                    del current[i]
    return list(taken), list(taken.values())


def matches(boxes, scores, truth, threshold, allowed=lambda detection, gt: True):
    """The ground-truth index that each detection takes, or -1."""
    taken = [-1] * len(boxes)
    for i in rank(boxes, scores):
        free = [g for g in range(len(truth)) if g not in taken and allowed(i, g)]
        offers = [(-iou(boxes[i], truth[g]), g) for g in free]
        if offers and -min(offers)[0] >= threshold:
            taken[i] = min(offers)[1]
    return taken


def curve(hits, n_gt):
    """(precision, recall) after each of the ranked hits and false alarms."""
    counts = [sum(hits[:k]) for k in range(1, len(hits) + 1)]
    return [(Fraction(count, k), Fraction(count, n_gt)) for k, count in enumerate(counts, 1)]


def average_precision(hits, n_gt, points=None):
    """The mean best precision over recall levels: one per object, or a grid of `points`."""
    if points is None:
        levels = [Fraction(found, n_gt) for found in range(1, n_gt + 1)]
    else:
        levels = [Fraction(step, points - 1) for step in range(points)]
    pairs = curve(hits, n_gt)
    heights = [max((p for p, r in pairs if r >= level), default=0) for level in levels]
    return Fraction(sum(heights), len(levels))


def class_aps(dets, gts, threshold, points=None):
    boxes, scores = [det["box"] for det in dets], [det["score"] for det in dets]

    def allowed(i, g):
        return all(dets[i][key] == gts[g][key] for key in ("image_id", "cls"))

    taken = matches(boxes, scores, [gt["box"] for gt in gts], threshold, allowed)
    classes = [gt["cls"] for gt in gts]
    return {
        cls: average_precision(
            [taken[i] >= 0 for i in rank(boxes, scores) if dets[i]["cls"] == cls],
            classes.count(cls),
            points,
        )
        for cls in classes
    }
