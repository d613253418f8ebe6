"""The worker, inside Pyodide. The image is taken once this file has been imported."""

import os
import time
from pathlib import Path

import js

vars(time).update(process_time=js.process_time, sleep=js.sleep)

from nmslab.notebooks.running.serve import serve  # noqa: E402 (it must get that clock)
from nmslab.notebooks.running.shell import Shell, silence  # noqa: E402

SHELL = Shell.start()


def work() -> None:
    """The judge is on the standard streams. They are not part of the image."""
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    silence()
    (scratch := Path.home() / "work").mkdir()
    serve(SHELL, requests, replies, scratch)
