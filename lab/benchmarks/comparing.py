"""`nmslab.compare` beside hotcoco's, from JSON files on one core; the commands; and `tune`."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

os.environ |= {"RAYON_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
sys.path.append(str(Path(__file__).parents[1] / "tests"))

import hotcoco  # noqa: E402
import numpy as np  # noqa: E402
from data_sets import as_json, realistic, table  # noqa: E402

import nmslab  # noqa: E402
from nmslab import cli  # noqa: E402

SETS = [(100, 200), (5000, 200)]  # images, and resamples


def timed(
    job: Callable[[], object], clock: Callable[[], float] = process_time
) -> tuple[float, object]:
    """Seconds, and the result."""
    start = clock()
    result = job()
    return clock() - start, result


def write(folder: Path, images: int) -> list[str]:
    """The ground truth, A, and B: A with its boxes moved a little."""
    truth, a = realistic(images=images)
    moves = np.random.default_rng(1).normal(0, 1, a["bbox"].shape) * [1, 1, 0, 0]
    contents = [*as_json(truth, a), as_json(truth, a | {"bbox": a["bbox"] + moves})[1]]
    paths = [folder / f"{name}.json" for name in ("truth", "a", "b")]
    for path, content in zip(paths, contents, strict=True):
        path.write_text(json.dumps(content), encoding="utf-8")
    return list(map(str, paths))


def ours(paths: list[str], resamples: int) -> float:
    """With each class's interval, the error types and the images, which hotcoco does not give."""
    return nmslab.compare(*paths, resamples=resamples).summary["mAP"]["change"]


def theirs(paths: list[str], resamples: int) -> float:
    """With intervals on all twelve of COCO's numbers, where we give one on mAP."""
    truth = hotcoco.COCO(paths[0])
    sides = [hotcoco.COCOeval(truth, truth.load_res(path), "bbox") for path in paths[1:]]
    for side in sides:
        side.evaluate()
    return hotcoco.compare(*sides, n_bootstrap=resamples)["deltas"]["AP"]


def commands(paths: list[str]) -> dict[str, float]:
    """The seconds of each command, without Python's start."""
    page, seconds = str(Path(paths[0]).with_name("report.html")), {}
    for name, files in ("evaluate", paths[:2]), ("compare", paths):
        for options in [], ["--json"], ["--report", page]:
            with redirect_stdout(StringIO()), redirect_stderr(StringIO()) as complaint:
                spent, failed = timed(partial(cli.main, [name, *files, *options]))
            if failed:
                raise SystemExit(complaint.getvalue())
            seconds[" ".join([name, *options[:1]])] = spent
    return seconds


def side_by_side(count: int) -> list[nmslab.BoxTable]:
    """Four large images, each made of so many small ones in rows of ten, as in an aerial photo."""
    sides = realistic(images=4 * count, classes=1, per_image=300)
    for side in sides:
        side["image_id"], tile = divmod(side["image_id"] - 1, count)
        side["bbox"][:, :2] += 640 * np.column_stack(divmod(tile, 10))
    return list(map(table, sides))


def tunings() -> None:
    """Wall time on all cores."""
    print("\n| images | boxes in each | classes | tune |\n|---|---|---|---|")
    sets = {
        f"5,000 | 300 | {classes}": list(map(table, realistic(classes=classes, per_image=300)))
        for classes in (80, 1)
    }
    sets |= {f"4 | {300 * count:,} | 1": side_by_side(count) for count in (30, 300)}
    for name, tables in sets.items():
        seconds, _ = timed(partial(nmslab.tune, *tables), perf_counter)
        print(f"| {name} | {seconds:.1f} s |", flush=True)


def main() -> None:
    waits = []
    print("| images | resamples | compare | hotcoco | ratio |\n|---|---|---|---|---|")
    for images, resamples in SETS:
        with TemporaryDirectory() as folder:
            paths = write(Path(folder), images)
            (seconds, change), (peer_seconds, peer_change) = (
                timed(partial(job, paths, resamples)) for job in (ours, theirs)
            )
            waits.append(commands(paths))
        if not np.isclose(change, peer_change, rtol=0, atol=1e-9):
            raise SystemExit(f"{images} images: {change}, but hotcoco gives {peer_change}")
        times = f"{seconds:.2f} s | {peer_seconds:.2f} s | {peer_seconds / seconds:.1f}×"
        print(f"| {images} | {resamples} | {times} |", flush=True)
    print(f"\n| command | {SETS[0][0]} images | {SETS[1][0]} images |\n|---|---|---|")
    for command in waits[0]:
        print(f"| `{command}` | {waits[0][command]:.2f} s | {waits[1][command]:.2f} s |")
    tunings()


if __name__ == "__main__":
    main()
