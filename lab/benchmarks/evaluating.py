"""`nmslab.evaluate` beside hotcoco, on one core, from loaded data and from files."""

import os
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from timeit import repeat

os.environ |= {"RAYON_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
sys.path.append(str(Path(__file__).parents[1] / "tests"))

import msgspec  # noqa: E402
from data_sets import as_json, realistic, table  # noqa: E402

import nmslab  # noqa: E402

SETS = {
    "5,000 images, 500,000 detections": {},
    "100 images": {"images": 100},
    "one class, 100 objects an image, 2,000 images": {"images": 2000, "classes": 1, "objects": 100},
    "1,000 classes": {"classes": 1000},
    "50,000 images, 5 million detections": {"images": 50_000},
}


def fastest(job: Callable[[], float], times: int) -> tuple[float, float]:
    """The least CPU time of several runs, and the AP."""
    aps: list[float] = []
    seconds = repeat(lambda: aps.append(job()), timer=process_time, number=1, repeat=times)
    return min(seconds), aps[0]


def write(folder: Path, shape: dict) -> None:
    """The set as COCO's two files."""
    for name, content in zip(["truth", "found"], as_json(*realistic(**shape)), strict=True):
        spaced = msgspec.json.format(msgspec.json.encode(content), indent=0)  # as by json.dumps
        (folder / f"{name}.json").write_bytes(spaced)


def ours_from_files(folder: Path, times: int) -> tuple[float, float, float]:
    """Seconds, AP and the process's peak memory in MB."""
    files = folder / "truth.json", folder / "found.json"
    seconds, ap = fastest(lambda: nmslab.evaluate(*files).summary["AP"], times)
    return seconds, ap, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def ours_loaded(shape: dict, times: int) -> tuple[float, float]:
    """Making and checking the tables is part of our time."""
    columns = realistic(**shape)
    return fastest(lambda: nmslab.evaluate(*map(table, columns)).summary["AP"], times)


def theirs(folder: Path, times: int) -> list[tuple[float, float]]:
    """hotcoco from its own loaded objects, and from the files."""
    import hotcoco

    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    def load() -> tuple:
        truth = hotcoco.COCO(str(folder / "truth.json"))
        return truth, truth.load_res(str(folder / "found.json"))

    def judge(loaded: tuple) -> float:
        evaluator = hotcoco.COCOeval(*loaded, "bbox")
        evaluator.evaluate()
        evaluator.accumulate()
        evaluator.summarize()
        return evaluator.stats[0]

    loaded = load()
    return [fastest(lambda: judge(loaded), times), fastest(lambda: judge(load()), times)]


def main() -> None:
    print("| set | loaded | hotcoco | ratio | JSON files | hotcoco | ratio | our peak memory |")
    print("|---|---|---|---|---|---|---|---|")
    ours = []
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name, shape in SETS.items():
            times = 2 if shape.get("images", 0) > 5000 else 5
            with TemporaryDirectory() as folder:
                pool.submit(write, Path(folder), shape).result()
                loaded = pool.submit(ours_loaded, shape, times).result()
                *files, memory = pool.submit(ours_from_files, Path(folder), times).result()
                peers = pool.submit(theirs, Path(folder), times).result()
            cells = [name]
            ours.append((loaded[0], files[0]))
            for (seconds, ap), (peer_seconds, peer_ap) in zip([loaded, files], peers, strict=True):
                if abs(ap - peer_ap) > 1e-9:
                    raise SystemExit(f"{name}: AP {ap}, but hotcoco gives {peer_ap}")
                cells += [
                    f"{seconds:.3f} s",
                    f"{peer_seconds:.3f} s",
                    f"{peer_seconds / seconds:.1f}×",
                ]
            print(f"| {' | '.join(cells)} | {memory:.0f} MB |", flush=True)
    growth = (large / small for small, large in zip(ours[0], ours[-1], strict=True))
    print("\nTen times the size costs {:.1f}× loaded, and {:.1f}× from files.".format(*growth))


if __name__ == "__main__":
    main()
