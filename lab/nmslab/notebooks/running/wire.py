"""Values as JSON, for the way from the worker to the judge. Decoding runs no code."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

READY = b"ready"  # the first message of a worker
NEXT = "next"  # asks for a fresh worker in the same process
MOST_BYTES = 8_000_000  # in one reply
LARGEST = 10**4000  # JSON readers refuse more digits
DTYPES = {np.dtype(code).name for code in "?bBhHiIlLefd"}
CONTAINERS = {"list": list, "tuple": tuple, "set": set}


def encode(value: Any, keep: Callable[[Any], int]) -> Any:
    """JSON data for a value. Other objects stay in the worker, and `keep` gives each a number."""
    if value is None or type(value) in (bool, float, str):
        return value
    if type(value) is int:
        return value if abs(value) < LARGEST else math.inf
    for name, container in CONTAINERS.items():
        if isinstance(value, container):
            return [name, *[encode(item, keep) for item in value]]
    if isinstance(value, np.ndarray | np.generic) and value.dtype.name in DTYPES:
        kind = "array" if isinstance(value, np.ndarray) else "scalar"
        return [kind, value.dtype.name, value.shape, value.ravel().tolist()]
    if value is ...:
        return ["..."]
    if isinstance(value, Fraction):
        return ["fraction", value.numerator, value.denominator]
    if isinstance(value, dict):
        return ["dict", *(encode(pair, keep) for pair in value.items())]
    return ["function" if callable(value) else "object", keep(value)]


def decode(data: Any, proxy: Callable[[str, int], Any]) -> Any:
    """The value that JSON data stands for. The worker may have written anything at all."""
    match data:
        case float() | int() | None:
            return data
        case str():
            return data.encode(errors="replace").decode()  # JSON allows lone surrogates
        case ["array" | "scalar" as kind, str(dtype), list(shape), list(items)] if dtype in DTYPES:
            array = np.array(items, dtype=dtype).reshape(shape)
            if math.prod(max(side, 1) for side in shape) <= MOST_BYTES:  # even if it is empty
                return array if kind == "array" else array[()]
        case ["..."]:
            return ...
        case ["fraction", int(numerator), int(denominator)]:
            return Fraction(numerator, denominator)
        case ["dict", *pairs]:
            return dict(decode(pair, proxy) for pair in pairs)
        case [str(name), *items] if name in CONTAINERS:
            return CONTAINERS[name](decode(item, proxy) for item in items)
        case ["function" | "object" as kind, int(number)]:
            return proxy(kind, number)
    raise ValueError("the reply is not data")


class Handle(int):
    """The number by which a request names a value that stayed in the worker."""
