"""What the commands that read a detector's files have in common."""

import sys
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from nmslab.evaluation import CONVENTIONS

OPTIONS = ("convention", "iou", "max_detections", "box_format", "names", "images")
TRUTH_HELP = "ground truth: COCO JSON, a data.yaml, or a folder of VOC, YOLO or text"
FOUND_HELP = "COCO JSON, or a folder of YOLO or text"


def add_options(parser: ArgumentParser) -> None:
    """How to read the files, how to judge them, and what to write."""
    add = parser.add_argument
    add("--convention", choices=CONVENTIONS, default="coco", help="the rules (default: coco)")
    add("--iou", type=float, help="one matching threshold, instead of the convention's")
    cap = "the cap in AP: per image and class (coco: 100), or per image (ultralytics: 300)"
    add("--max-detections", type=int, metavar="N", help=cap)
    add("--box-format", help="for text files: xyxy, xywh or cxcywh; or two, as GT,DETECTIONS")
    add("--names", metavar="FILE", help="the class names, such as data.yaml or classes.txt")
    add("--images", metavar="DIR", help="the photos: for their sizes, and for the report")
    add("--report", metavar="FILE.html", help="also write a page that explains the result")
    add("--json", action="store_true", help="print the numbers as JSON, and nothing else")


def options_of(given: Namespace) -> dict[str, Any]:
    """The keyword arguments for `nmslab.evaluate`."""
    return {name: value for name in OPTIONS if (value := getattr(given, name)) is not None}


@contextmanager
def noting() -> Iterator[None]:
    """Print the library's warnings as notes on stderr, so that stdout holds the result."""
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as doubts:
        yield
    for message in dict.fromkeys(str(doubt.message) for doubt in doubts):
        print(f"Note: {message}", file=sys.stderr)
