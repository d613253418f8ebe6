"""How `nmslab compare` and `nmslab tune` give their answer."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable
from math import isfinite
from pathlib import Path
from typing import Any

from nmslab.choosing.comparing import Comparison
from nmslab.choosing.tuning import Tuning
from nmslab.cli import evaluating
from nmslab.evaluation.report.page import report_path


def answer(given: Namespace, work: Callable[..., Comparison | Tuning], title: str) -> int:
    """Call `work` with the options of `nmslab.evaluate`, then print and write its result."""
    if given.report is not None:
        report_path(given.report)  # a bad name is refused before the long work
    with evaluating.noting():
        result = work(**evaluating.options_of(given))
    text = json.dumps(_finite(result.summary), indent=2) if given.json else str(result)
    print(text)
    if given.report is not None:
        result.write_report(given.report, title)
        print(f"Wrote {given.report}", file=sys.stderr)
    return 0


def short(path: str) -> str:
    """A path with one folder, since two runs often give their files the same name."""
    return "/".join(Path(path).parts[-2:]) or path


def _finite(value: Any) -> Any:
    """JSON has no NaN and no infinity, so they become null."""
    if isinstance(value, dict):
        return {key: _finite(one) for key, one in value.items()}
    if isinstance(value, list):
        return [_finite(one) for one in value]
    return None if isinstance(value, float) and not isfinite(value) else value
