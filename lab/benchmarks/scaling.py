"""The functions that take boxes, on few and on many, in CPU time on one thread."""

from functools import partial

from suppressing import cv2, layouts, milliseconds, np, rounded  # it sets the threads, so first

# isort: split
from pycocotools import mask

import nmslab
from nmslab import scenes
from nmslab.forest import survey

COUNTS = 30, 300, 3000, 30_000


def sized(boxes):
    return np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])


def race(name, ours, peer=None) -> None:
    """Print one row: our time, the plain definition's and the peer's."""
    calls = [ours, partial(ours.func.__wrapped__, *ours.args), peer] if peer else [ours]
    times = [milliseconds(call) for call in calls]
    rest = [*map(rounded, times[1:]), f"{times[2] / times[0]:.2f}×"] if peer else "---"
    print(f"| {name} | {rounded(times[0])} | {' | '.join(rest)} |", flush=True)


def beside_peers() -> None:
    print("| ms | ours | definition | OpenCV or pycocotools | ratio |\n" + "|---" * 5 + "|")
    for layout, count in [(layouts.piles, 10**n) for n in (2, 3, 4, 5)] + [(layouts.dense, 10**4)]:
        boxes, scores = layouts.scene(layout, count)
        boxes = boxes.round()  # OpenCV's soft-NMS takes whole pixels only
        linear = cv2.dnn.SOFT_NMSMETHOD_SOFTNMS_LINEAR
        arguments = sized(boxes).astype(np.int32), scores.astype(np.float32), 0.1, 0.5
        peer = partial(cv2.dnn.softNMSBoxes, *arguments, method=linear)
        ours = partial(nmslab.soft_nms, boxes, scores)
        race(f"soft_nms, {count:,}, {layout.__name__}", ours, peer if count < 10**5 else None)
    others = [(layouts.dense, 3000), (layouts.identical, 3000)]
    for layout, count in [(layouts.piles, count) for count in COUNTS[:3]] + others:
        a, b = np.split(layouts.scene(layout, 2 * count)[0], 2)
        peer = partial(mask.iou, sized(a), sized(b), [0] * count)
        name = f"iou_matrix, {count:,} × {count:,}, {layout.__name__}"
        race(name, partial(nmslab.iou_matrix, a, b), peer)


def calls(count: int) -> list[partial]:
    """A call of each function on so many boxes, in piles of 20 around their ground truth."""
    piles = scenes.clustered(count)
    boxes, scores, truth = piles.boxes, piles.scores, piles.gt_boxes
    tp, order = nmslab.match_detections(boxes, scores, truth)
    return [
        partial(nmslab.box_area, boxes),
        partial(nmslab.rank, boxes, scores),
        partial(nmslab.nms, boxes, scores),
        partial(nmslab.soft_nms, boxes, scores),
        partial(nmslab.match_detections, boxes, scores, truth),
        partial(nmslab.matched_truth, boxes, scores, truth),
        partial(nmslab.all_point_ap, tp, order, len(truth)),
        partial(nmslab.eleven_point_ap, tp, order, len(truth)),
        partial(nmslab.hundred_one_point_ap, tp, order, len(truth)),
        partial(nmslab.mean_ap, *scenes.records(piles_on_images(count))),
        partial(nmslab.assign_anchors, boxes, truth),
        partial(nmslab.focal_loss, scores, tp),
        partial(nmslab.hard_negatives, scores, tp),
        partial(nmslab.error_type, boxes[0], truth, boxes),
        partial(nmslab.best_threshold, scores, tp, len(truth)),
        partial(nmslab.calibration_error, scores, tp),
        partial(nmslab.flip_boxes, boxes, 640),
        partial(nmslab.cxcywh_to_xyxy, boxes),
        partial(survey.merge_tiles, boxes, scores, np.zeros((count, 2)), (10**5, 10**5), 10**5),
    ]


def piles_on_images(count: int) -> list[scenes.Scene]:
    return [scenes.clustered(30, seed=seed) for seed in range(count // 30)]


def growth() -> None:
    print(f"\n| ms | {' | '.join(f'{count:,} boxes' for count in COUNTS)} | last step |")
    print("|---" * (len(COUNTS) + 2) + "|")
    for row in zip(*map(calls, COUNTS), strict=True):
        times = [milliseconds(call) for call in row]
        cells = [row[0].func.__name__, *map(rounded, times), f"{times[-1] / times[-2]:.1f}×"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    beside_peers()
    growth()
