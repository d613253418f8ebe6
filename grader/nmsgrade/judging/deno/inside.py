"""The worker, inside Pyodide. The image is taken once this file has been imported."""

import gc
import io
import os
import time
from pathlib import Path

import js

# Before nmslab is imported, so that it gets this clock.
vars(time).update(process_time=js.process_time, sleep=js.sleep)

from nmslab.forest import survey  # noqa: E402
from nmslab.notebooks.running.serve import serve  # noqa: E402
from nmslab.notebooks.running.shell import Shell, silence  # noqa: E402

# The survey takes ten seconds here. Running it now caches its tiles, so no student waits for it.
survey.run()
SHELL = Shell.start()

# The image cannot hold an open file. If one were closed later, that would close another file that
# had got its number.
for file in gc.get_objects():
    if isinstance(file, io.FileIO) and not file.closed and file.fileno() > 2:
        file.close()
gc.freeze()


def work() -> bool:
    """Serve the judge over the standard streams. Returns whether it wants another worker."""
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    silence()
    (scratch := Path.home() / "work").mkdir()
    return serve(SHELL, requests, replies, scratch)
