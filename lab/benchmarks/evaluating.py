"""`nmslab.evaluate` beside the best peer: wall time on all cores, and pinned to one core."""

import os
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import msgspec
from data_sets import as_json, realistic

import nmslab

SETS: dict[str, dict[str, Any]] = {
    "5,000 images, 500,000 detections": {},
    "100 images": {"images": 100},
    "one class, 100 objects an image, 2,000 images": {"images": 2000, "classes": 1, "objects": 100},
    "1,000 classes": {"classes": 1000},
    "detections with `category_name`": {"named": True},
    "50,000 images, 5 million detections": {"images": 50_000},
}
PEERS = "hotcoco", "ultrafast_pycocotools"
Timing = tuple[float, float, float]  # seconds from the files, seconds from loaded data, and AP


def write(folder: Path, named: bool = False, **shape: Any) -> None:
    """The set as COCO's two files."""
    truth, found = as_json(*realistic(**shape))
    for record in found if named else []:
        record["category_name"] = f"class {record['category_id']}"
    for name, content in ("truth", truth), ("found", found):
        spaced = msgspec.json.format(msgspec.json.encode(content), indent=0)  # as by json.dumps
        (folder / f"{name}.json").write_bytes(spaced)


def ours(folder: Path) -> Timing:
    """Making and checking the tables is part of our time from loaded data."""
    start = perf_counter()
    result = nmslab.evaluate(folder / "truth.json", folder / "found.json")
    ap, from_files = result.summary["AP"], perf_counter() - start
    columns = vars(result.truth), vars(result.found)
    del result
    start = perf_counter()
    again = nmslab.evaluate(*(nmslab.BoxTable(**side) for side in columns)).summary["AP"]
    if again != ap:
        raise SystemExit(f"AP is {ap} from the files, but {again} from loaded data")
    return from_files, perf_counter() - start, ap


def theirs(name: str, folder: Path) -> Timing:
    """A peer's time from loaded data starts from its own loaded objects."""
    peer = import_module(name)
    start = perf_counter()
    truth = peer.COCO(str(folder / "truth.json"))
    found = truth.loadRes(str(folder / "found.json"))
    loaded = perf_counter()
    evaluator = peer.COCOeval(truth, found, "bbox")
    evaluator.evaluate()
    evaluator.accumulate()
    evaluator.summarize()
    end = perf_counter()
    return end - start, end - loaded, evaluator.stats[0]


def fastest(job: Callable[[], Timing], cores: list[int], times: int) -> tuple[Timing, float]:
    """The best of several runs on these cores, and the process's peak memory in MB."""
    os.sched_setaffinity(0, cores)  # before a peer counts the cores for its threads
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    files, loaded, aps = zip(*(job() for _ in range(times)), strict=True)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    return (min(files), min(loaded), aps[0]), memory


def beside_the_best(own: Timing, peers: dict[str, Timing]) -> list[str]:
    """A row's cells, from the files and from loaded data. Every peer's AP must equal ours."""
    for name, (_, _, ap) in peers.items():
        if abs(own[2] - ap) > 1e-9:
            raise SystemExit(f"AP is {own[2]}, but {name} gives {ap}")
    cells = []
    for at in 0, 1:
        seconds, name = min((timing[at], name) for name, timing in peers.items())
        cells += [f"{own[at]:.3f} s", f"{seconds:.3f} s, {name}", f"{seconds / own[at]:.1f}×"]
    return cells


def main() -> None:
    print("| set | cores | JSON files | best peer | ratio | loaded | best peer | ratio | memory |")
    print("|---|---|---|---|---|---|---|---|---|")
    every = sorted(os.sched_getaffinity(0))
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name, shape in SETS.items():
            times = 1 if shape.get("images", 0) > 5000 else 5
            with TemporaryDirectory() as temporary:
                folder = Path(temporary)
                pool.submit(write, folder, **shape).result()
                jobs = [partial(ours, folder), *(partial(theirs, peer, folder) for peer in PEERS)]
                for cores in every, every[:1]:
                    runs = [pool.submit(fastest, job, cores, times).result() for job in jobs]
                    (own, *others), (memory, *_) = zip(*runs, strict=True)
                    cells = beside_the_best(own, dict(zip(PEERS, others, strict=True)))
                    row = [name, str(len(cores)), *cells, f"{memory:.0f} MB"]
                    print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
