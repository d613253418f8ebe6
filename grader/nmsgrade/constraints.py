"""constraints.txt: the version of each package with which this release was tested."""

from collections.abc import Collection
from pathlib import Path

from packaging.requirements import Requirement

# A wheel carries the file inside the package; a checkout has it at its top.
PACKAGED = Path(__file__).with_name("constraints.txt")
FILE = PACKAGED if PACKAGED.is_file() else Path(__file__).parents[2] / "constraints.txt"


def pins(names: Collection[str], python: str) -> list[str]:
    """Such as `numpy==2.6.0`, for each of these packages on that version of Python."""
    lines = FILE.read_text(encoding="utf-8").splitlines()
    every = [Requirement(line) for line in lines if not line.startswith("#")]
    versions = {"python_version": python, "python_full_version": f"{python}.0"}
    return [
        f"{pin.name}{pin.specifier}"
        for pin in every
        if pin.name in names and (pin.marker is None or pin.marker.evaluate(versions))
    ]
