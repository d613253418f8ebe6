"""Refuse to grade on an installation that would cost students points."""

import re

from nmsgrade.errors import Refusal
from nmsgrade.intake.course_assignment import Assignment
from nmslab import check
from nmslab.notebooks.code import parsed
from nmslab.notebooks.running.worker import Launcher, new_worker

# Finding a package, and opening its first file, is far quicker than importing it.
FIND = """\
import importlib.util, sys
if {0!r} not in sys.modules and (spec := importlib.util.find_spec({0!r})).has_location:
    spec.loader.get_data(spec.origin)
"""
USED_LATER = """\
import nmslab.scenes, numpy, wave
open(numpy.__file__).close(), nmslab.scenes.photo("coins")
"""


def preflight(assignment: Assignment, launcher: Launcher) -> None:
    """Refuse unless every check is installed, and a worker can use every package of the lessons."""
    lessons = assignment.lessons.values()
    tests = [test.source for lesson in lessons for test in lesson.tests.values()]
    named = {name for test in tests for name in re.findall(r"\bcheck\.(\w+)(?:\.mark)?\(", test)}
    if absent := sorted(named - set(check.IDS)):
        raise Refusal(
            f"{assignment.name} uses the check {', '.join(absent)}, which is not installed. "
            "Install the package of exercises that has it. No grade has changed."
        )
    models = [c.source for lesson in lessons for c in lesson.source.cells if c.kind == "code"]
    imports = [s.source for source in models for s in parsed(source).statements if s.is_import]
    packages = {source.split()[1].partition(".")[0] for source in imports}
    probes = {"Python's own files": USED_LATER} | {p: FIND.format(p) for p in sorted(packages)}
    with new_worker(launcher, files=assignment.given_files) as worker:
        for package, probe in probes.items():
            if worker.run(probe):
                raise Refusal(
                    f"The students' code could not use {package}, so no grade has changed. "
                    "Is it installed, and apart from any exercises, which hold answers? "
                    "On WSL, keep Python's environment outside /mnt. "
                    "Without Landlock, the confined Python has NumPy and no other such package."
                )
