"""Run another program to its end."""

import subprocess
from collections.abc import Mapping
from pathlib import Path

from nmsgrade.errors import Refusal


def call(
    purpose: str, *command: str | Path, folder: Path, env: Mapping[str, str] | None = None
) -> None:
    """Run a command in a folder. If it fails, refuse with the end of its output."""
    done = subprocess.run(
        command, cwd=folder, env=env, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise Refusal(f"Could not {purpose}:\n{(done.stdout + done.stderr)[-1500:].strip()}")
