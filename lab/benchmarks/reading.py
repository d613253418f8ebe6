"""How long each format takes to read, from files and from memory."""

import json
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from timeit import repeat

import numpy as np

from nmslab.formats import load

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from data_sets import as_json, realistic, table  # noqa: E402

IMAGES, SIDE = 5000, 4000  # the side of every image, in pixels
SIZE = f"<size><width>{SIDE}</width><height>{SIDE}</height></size>"


def yolo(record: dict) -> str:
    x, y, w, h = (number / SIDE for number in record["bbox"])
    box = f"{x + w / 2:g} {y + h / 2:g} {w:g} {h:g}"
    return f"{record['category_id']} {box} {record.get('score', '')}\n"


def voc(record: dict) -> str:
    x, y, w, h = record["bbox"]
    box = f"<xmin>{x}</xmin><ymin>{y}</ymin><xmax>{x + w:g}</xmax><ymax>{y + h:g}</ymax>"
    return f"<object><name>{record['category_id']}</name><bndbox>{box}</bndbox></object>\n"


def write_folder(folder: Path, records: list[dict], as_xml: bool = False) -> Path:
    pages: dict[int, str] = defaultdict(str)
    for record in records:
        pages[record["image_id"]] += voc(record) if as_xml else yolo(record)
    folder.mkdir()
    for image, page in pages.items():
        text = f"<annotation>{SIZE}{page}</annotation>" if as_xml else page
        (folder / f"{image}.{'xml' if as_xml else 'txt'}").write_text(text, encoding="utf-8")
    return folder


def by_image(columns: dict) -> list[dict]:
    boxes, cuts = table(columns), np.searchsorted(columns["image_id"], np.arange(2, IMAGES + 1))
    whole = {"boxes": boxes.xyxy, "labels": boxes.classes, "scores": boxes.scores}
    parts = {key: np.split(values, cuts) for key, values in whole.items() if values is not None}
    return [{key: parts[key][image] for key in parts} for image in range(IMAGES)]


def main(root: Path) -> None:
    truth, found = as_json(*realistic(IMAGES))
    for name, content in (("truth.json", truth), ("found.json", found)):
        (root / name).write_text(json.dumps(content), encoding="utf-8")
    objects = truth["annotations"]
    pairings = {
        "COCO, COCO": (root / "truth.json", root / "found.json"),
        "VOC, COCO": (write_folder(root / "voc", objects, as_xml=True), root / "found.json"),
        "YOLO, YOLO": (write_folder(root / "labels", objects), write_folder(root / "run", found)),
        "COCO's dict and list in memory": (truth, found),
        "a dict of arrays for each image": [*map(by_image, realistic(IMAGES))],
    }
    print(f"{len(truth['images']):,} images and {len(found):,} detections, CPU time, best of 3\n")
    print("| ground truth, detections | `load` |\n|---|---|")
    for name, paths in pairings.items():
        seconds = min(
            repeat(lambda paths=paths: load(*paths), timer=process_time, number=1, repeat=3)
        )
        print(f"| {name} | {seconds:.2f} s |")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
