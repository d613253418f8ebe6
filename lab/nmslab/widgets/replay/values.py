"""A variable's value in brief. A float looks like one, and an array says that it is one."""

from itertools import islice
from typing import Any

import numpy as np

MOST_SHOWN = 8  # entries of a list


def shown(value: Any) -> str:
    """Much like `repr`, but short, and with NumPy's numbers as plain ones."""
    if isinstance(value, np.ndarray):
        return f"array({shown(value[: MOST_SHOWN + 1].tolist() if value.ndim else value.item())})"
    if isinstance(value, float | np.floating):
        return repr(float(f"{value:.4g}") if -1 < value < 1 else round(float(value), 3))
    if not (isinstance(value, list | tuple | set | dict) and value):
        return f"{value.item() if isinstance(value, np.generic) else value!r:.60}"
    items = [
        f"{shown(item)}: {shown(value[item])}" if isinstance(value, dict) else shown(item)
        for item in islice(value, MOST_SHOWN)
    ]
    if len(value) > MOST_SHOWN:
        items.append("…")
    start, end = "[]" if isinstance(value, list) else "()" if isinstance(value, tuple) else "{}"
    return f"{start}{', '.join(items):.400}{end}"
