"""`nmslab pack`: check an assignment, and write the one zip to hand in."""

from argparse import ArgumentParser
from pathlib import Path

from nmslab.cli.check import report
from nmslab.cli.working_copy import is_original, locate


def run(parser: ArgumentParser, arguments: list[str]) -> int:
    """Pack the work, even if it is unfinished. Refuse work that the grader could not read."""
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="such as 1-chapter")
    folder = locate(parser.parse_args(arguments).folder)
    if is_original(folder):
        raise ValueError(
            f"{folder} holds the course's blank originals, and not your work. "
            "Give your own copy, which `nmslab start` made: for example, nms-course/1-chapter."
        )
    from nmslab.notebooks.progress import pack
    from nmslab.text.output import show

    found, target = pack(folder)
    report(found, details=False)
    show(f"\nHand in {target}")
    return 0
