"""`nmslab evaluate`: a table in the terminal, JSON, or a report."""

import json
import sys
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import asdict
from math import isfinite
from pathlib import Path
from textwrap import fill
from typing import Any

from nmslab.cli import evaluating
from nmslab.definitions.operating import as_cost
from nmslab.evaluation import CONVENTIONS, Evaluation, evaluate
from nmslab.evaluation.explain import causes
from nmslab.evaluation.explain.bridge import Bridge, wording
from nmslab.evaluation.explain.counted import cap_in_words
from nmslab.evaluation.explain.curves import class_rows, headline
from nmslab.text.numbers import decimal
from nmslab.text.tables import aligned


def run(parser: ArgumentParser, arguments: Sequence[str]) -> int:
    """Evaluate. The report's name goes to stderr, so that stdout holds the result."""
    given = _declared(parser).parse_args(arguments)
    costs = {
        "miss_cost": as_cost(given.miss_cost, "--miss-cost"),
        "false_alarm_cost": as_cost(given.false_alarm_cost, "--false-alarm-cost"),
    }
    options = evaluating.options_of(given)
    with evaluating.noting():
        warnings.filterwarnings("ignore", causes.OPENING)  # it is printed with the result
        result = evaluate(given.truth, given.found, **options)
    bridges = [result.bridge(name) for name in dict.fromkeys(given.bridge)]
    print((_json if given.json else _table)(result, bridges, **costs))
    if given.report is not None:
        from nmslab.evaluation.report import write_report

        words = [repr(given.truth), repr(given.found), *(f"{k}={v!r}" for k, v in options.items())]
        call = "nmslab.evaluate(\n" + "".join(f"    {word},\n" for word in words) + ")"
        write_report(result, given.report, title=_title(given), call=call, **costs)
        print(f"Wrote {given.report}", file=sys.stderr)
    return 0


def _declared(parser: ArgumentParser) -> ArgumentParser:
    add = parser.add_argument
    add("truth", metavar="GT", help=evaluating.TRUTH_HELP)
    add("found", metavar="DETECTIONS", help=evaluating.FOUND_HELP)
    evaluating.add_options(parser)
    why = f"show, rule by rule, why another convention differs: {', '.join(CONVENTIONS)}"
    add("--bridge", action="append", default=[], choices=CONVENTIONS, metavar="TO", help=why)
    for option, error in ("--miss-cost", "negative"), ("--false-alarm-cost", "positive"):
        words = f"the cost of one false {error} (default: 1)"
        add(option, type=float, default=1, metavar="COST", help=words)
    return parser


def _title(given: Namespace) -> str:
    return " against ".join(Path(path).resolve().name for path in (given.found, given.truth))


def _json(
    result: Evaluation, bridges: list[Bridge], miss_cost: float, false_alarm_cost: float
) -> str:
    confusion = result.confusion(miss_cost=miss_cost, false_alarm_cost=false_alarm_cost)
    cells = [{"real": a, "detected": b, "count": n} for a, b, n in confusion.pairs()]
    at = {"iou": confusion.iou, "score_threshold": confusion.score_threshold}
    explained = {
        "counted": asdict(result.counted()),
        "errors": asdict(result.errors()),
        "confusion": at | {"cells": cells},
        "bridges": {bridge.target: asdict(bridge) | {"end": bridge.end} for bridge in bridges},
    }
    return json.dumps(_finite(result.summary | explained), indent=2, allow_nan=False)


def _finite(value: Any) -> Any:
    """JSON has null for a number that is undefined."""
    if isinstance(value, dict):
        return {key: _finite(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_finite(part) for part in value]
    return None if isinstance(value, float) and not isfinite(value) else value


def _table(
    result: Evaluation, bridges: list[Bridge], miss_cost: float, false_alarm_cost: float
) -> str:
    rules = result.convention
    numbers = [f"{name:<5} {decimal(value):<6}" for name, value in headline(result).items()]
    lines = [
        aligned(class_rows(result)),
        "",
        f"Under the {rules.name} convention, at IoU {wording(rules.iou_thresholds)}, "
        f"with {cap_in_words(rules)}:",
        *("  " + "   ".join(numbers[at : at + 3]).rstrip() for at in range(0, len(numbers), 3)),
        "",
        f"Cheapest at IoU {rules.iou_thresholds[0]:g}, if a false negative costs {miss_cost:g} "
        f"and a false positive {false_alarm_cost:g}:",
        f"  {result.best_threshold(miss_cost, false_alarm_cost)}",
        "",
        repr(result.confusion(miss_cost=miss_cost, false_alarm_cost=false_alarm_cost)),
    ]
    for bridge in bridges:
        lines += ["", f"From {bridge.source} to {bridge.target}, one rule at a time:", repr(bridge)]
    if notes := result.counted().notes:
        lines += ["", "What was counted:"]
        lines += [fill(note, 88, initial_indent="- ", subsequent_indent="  ") for note in notes]
    if not bridges:
        lines += ["", "To see why another tool's number differs, add --bridge and its convention."]
    return "\n".join(lines)
