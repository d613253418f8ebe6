"""What the commands that read a detector's files have in common."""

import json
import sys
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from math import isfinite
from pathlib import Path
from typing import Any, TypeVar

from nmslab.evaluation import CONVENTIONS

Result = TypeVar("Result")

OPTIONS = (
    "convention",
    "iou",
    "max_detections",
    "box_format",
    "names",
    "images",
    "one_class",
    "groups",
)
TRUTH_HELP = "ground truth: COCO JSON, CSV, a data.yaml, or a folder of VOC, YOLO or text"
FOUND_HELP = "COCO JSON, CSV, or a folder of YOLO or text"


def add_options(parser: ArgumentParser) -> None:
    """Add the options for reading the files, for judging them, and for the output."""
    add = parser.add_argument
    add("--convention", choices=CONVENTIONS, default="coco", help="the rules (default: coco)")
    add("--iou", type=float, help="one matching threshold, instead of the convention's")
    cap = "the cap in AP: per image and class (coco: 100), or per image (ultralytics: 300)"
    add("--max-detections", type=int, metavar="N", help=cap)
    add("--box-format", help="for text files: xyxy, xywh or cxcywh; or two, as GT,DETECTIONS")
    add("--names", metavar="FILE", help="the class names, such as data.yaml or classes.txt")
    add("--images", metavar="DIR", help="the photos: for their sizes, and for the report")
    add("--one-class", action="store_true", default=None, help="score the boxes without classes")
    groups = "a regular expression that finds each image's video or place in its name, or: none"
    add("--groups", metavar="PATTERN", help=groups)
    add("--report", metavar="FILE.html", help="also write a page that explains the result")
    add("--json", action="store_true", help="print the numbers as JSON, and nothing else")


def options_of(given: Namespace) -> dict[str, Any]:
    """The keyword arguments for `nmslab.evaluate`."""
    return {name: value for name in OPTIONS if (value := getattr(given, name)) is not None}


def computed(given: Namespace, work: Callable[..., Result]) -> Result:
    """Call `work` with those arguments. Its warnings go to stderr, so stdout holds the result."""
    if given.report is not None:
        from nmslab.evaluation.report.page import report_path

        report_path(given.report)  # a bad name is refused before the long work
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as doubts:
        result = work(**options_of(given))
    printed = "".join(getattr(result, "notes", []))  # these are printed with the result
    for message in dict.fromkeys(str(doubt.message) for doubt in doubts):
        if message.rpartition(": ")[2] not in printed:
            print(f"Note: {message}", file=sys.stderr)
    return result


def answer(given: Namespace, shown: str | dict[str, Any], write: Callable[[str], None]) -> int:
    """Print the words, or the numbers as JSON. Then write the report, if one is wanted."""
    print(shown if isinstance(shown, str) else json.dumps(_finite(shown), indent=2))
    if given.report is not None:
        write(given.report)
        print(f"Wrote {given.report}", file=sys.stderr)
    return 0


def short(path: str) -> str:
    """The file's name and its folder, since two runs often give their files the same name."""
    return "/".join(Path(path).parts[-2:]) or path


def _finite(value: Any) -> Any:
    """The value with None for NaN and infinity, which JSON does not have."""
    if isinstance(value, dict):
        return {key: _finite(one) for key, one in value.items()}
    if isinstance(value, list):
        return [_finite(one) for one in value]
    return None if isinstance(value, float) and not isfinite(value) else value
