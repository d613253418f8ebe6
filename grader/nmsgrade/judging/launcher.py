"""Choose how the workers are confined."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nmsgrade.judging.landlock.launcher import LandlockLauncher, NoLandlock
from nmslab.notebooks.running.local import LocalLauncher
from nmslab.notebooks.running.worker import Launcher


def new_launcher(confined: bool, private: Sequence[Path]) -> Launcher:
    """A launcher for this system. Landlock is quicker than Deno, so it is used if it works."""
    if not confined:
        return LocalLauncher()
    if sys.platform == "linux":
        with suppress(NoLandlock):
            return LandlockLauncher(private)
    from nmsgrade.judging.deno.launcher import DenoLauncher

    return DenoLauncher()
