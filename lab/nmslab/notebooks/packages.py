"""The packages that an answer imports, and that some graders lack."""

import sys

from nmslab.notebooks.code import parsed
from nmslab.notebooks.dependencies import Dependencies
from nmslab.notebooks.files import used_files
from nmslab.notebooks.sorting import Copy

# Parts of Python that WebAssembly lacks, or that are of no use in a confined worker.
NEED_THE_SYSTEM = {"asyncio", "concurrent", "multiprocessing", "socket", "subprocess", "threading"}
NEED_THE_SYSTEM |= {"curses", "msvcrt", "resource", "tkinter", "turtle", "winsound"}
EVERY_GRADER_HAS = {*sys.stdlib_module_names, "IPython", "nmslab", "numpy", "tqdm"}
EVERY_GRADER_HAS -= NEED_THE_SYSTEM


def doubtful_packages(answer: str, copy: Copy) -> list[str]:
    """The packages that the answer imports and a grader may lack. Imports inside functions and in
    the learner's own modules count too."""
    programs = Dependencies(copy.plan.steps).programs(answer)[:1]
    statements = [run.statement for program in programs for run in program if run.own]
    text = "\n".join(statement.source for statement in statements)
    for path in used_files("", text, copy.files):
        if path.endswith(".py"):
            statements += parsed(copy.files[path].decode("utf-8-sig", "replace")).statements
    packages = {package for statement in statements for package in statement.packages}
    own = {part.removesuffix(".py") for path in copy.files for part in path.split("/")}
    return sorted(packages - EVERY_GRADER_HAS - own)
