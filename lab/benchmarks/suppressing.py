"""`nms` beside the plain NumPy row loop and three compiled peers, in CPU time on one thread."""

import os
import sys
import tracemalloc
from functools import partial
from pathlib import Path
from time import process_time
from timeit import Timer

os.environ.update(RAYON_NUM_THREADS="1", NUMBA_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
sys.path.append(str(Path(__file__).parents[1] / "tests"))

import cv2  # noqa: E402
import layouts  # noqa: E402
import lsnms  # noqa: E402
import numpy as np  # noqa: E402
import powerboxes  # noqa: E402

import nmslab  # noqa: E402
from nmslab import scenes  # noqa: E402


def row_loop(boxes, scores, threshold, classes=None):
    """NMS as it is usually written, with no input checks and no rule for ties."""
    x_min, y_min, x_max, y_max = boxes.T
    areas = (x_max - x_min) * (y_max - y_min)
    waiting, keep = scores.argsort()[::-1], []
    while len(waiting):
        best, rest = waiting[0], waiting[1:]
        keep.append(best)
        width = np.minimum(x_max[best], x_max[rest]) - np.maximum(x_min[best], x_min[rest])
        height = np.minimum(y_max[best], y_max[rest]) - np.maximum(y_min[best], y_min[rest])
        shared = np.maximum(width, 0) * np.maximum(height, 0)
        spared = shared / (areas[best] + areas[rest] - shared) < threshold
        waiting = rest[spared if classes is None else spared | (classes[rest] != classes[best])]
    return np.array(keep)


def milliseconds(call) -> float:
    """The best of several timings. A call that takes seconds is timed once."""
    timer = Timer(call, timer=process_time)
    once = timer.timeit(1)
    if once > 1:
        return 1000 * once
    number = int(0.005 / max(once, 1e-5)) + 1
    return 1000 * min(timer.repeat(3 if once > 0.1 else 15, number)) / number


def rounded(time: float) -> str:
    return f"{time:.3g}" if time < 100 else f"{time:,.0f}"


def peers(boxes, scores, threshold) -> list[float]:
    """The times of OpenCV, powerboxes and lsnms, each at its quickest on input in its own form."""
    sized = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    choices = [
        [partial(cv2.dnn.NMSBoxes, sized, scores.astype(np.float32), 0, threshold)],
        [
            partial(function, boxes, scores, threshold, 0)
            for function in (powerboxes.nms, powerboxes.rtree_nms)
        ],
        [partial(lsnms.nms, boxes, scores, threshold, backend=name) for name in ("rust", "numba")],
    ]
    choices[-1][-1]()  # numba compiles on the first call
    return [min(map(milliseconds, calls)) for calls in choices]


def race(name, boxes, scores, threshold=0.5, classes=None, with_peers=True) -> None:
    """Print one row of the table."""
    ours = partial(nmslab.nms, boxes, scores, threshold, classes=classes)
    tracemalloc.start()
    kept = ours()
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    times = [milliseconds(ours), milliseconds(partial(row_loop, boxes, scores, threshold, classes))]
    others = peers(boxes, scores, threshold) if with_peers else []
    cells = [rounded(time) for time in times + others]
    cells += ["-"] * (5 - len(cells))
    print(f"| {name} | {len(kept):,} | {' | '.join(cells)} | {megabytes:.1f} |", flush=True)


def main() -> None:
    cv2.setNumThreads(1)
    print("| ms | kept | nms | row loop | OpenCV | powerboxes | lsnms | peak MB of nms |")
    print("|---" * 8 + "|")
    for count in (10, 100, 1000, 10_000, 100_000):
        piles = scenes.clustered(count)
        race(f"{count:,} in piles", piles.boxes.copy(), piles.scores.copy())
    for count in (10, 100):
        race(f"{count}, dense", *layouts.scene(layouts.dense, count))
    for layout in layouts.LAYOUTS[1:]:
        race(layout.__name__, *layouts.scene(layout, 10_000), with_peers=layout is layouts.dense)
    dense = layouts.scene(layouts.dense, 10_000)
    classes = np.random.default_rng(0).integers(80, size=10_000)
    race("dense, 80 classes", *dense, classes=classes, with_peers=False)
    for threshold in (0, 0.05, 0.95):
        race(f"dense, threshold {threshold}", *dense, threshold, with_peers=False)
    race("giants, threshold 1e-9", *layouts.scene(layouts.giants, 10_000), 1e-9, with_peers=False)
    coins = scenes.photo("coins")
    for threshold in (0.1, 0.5, 0.9):
        race(f"coins, threshold {threshold}", coins.boxes, coins.scores, threshold, None, False)


if __name__ == "__main__":
    main()
