"""The build hook that puts the lessons inside the package."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Lessons(BuildHookInterface):
    """An sdist has them inside already, and an editable install reads the clone's own."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if version != "editable" and not (root / "PKG-INFO").exists():
            build_data["force_include"][str(root.parent / "solutions")] = "nmsgrade/solutions"
