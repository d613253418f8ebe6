"""The build hook that puts the lessons and the tested versions inside the package."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class FromTheClone(BuildHookInterface):
    """An sdist has them inside already, and an editable install reads the clone's own."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if version != "editable" and not (root / "PKG-INFO").exists():
            for name in "solutions", "constraints.txt":
                build_data["force_include"][str(root.parent / name)] = f"nmsgrade/{name}"
