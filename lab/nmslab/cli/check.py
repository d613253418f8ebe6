"""`nmslab check`: what passes, what is still open, and the points so far."""

from argparse import ArgumentParser
from pathlib import Path


def run(parser: ArgumentParser, arguments: list[str]) -> int:
    """Exit with 0 only if every visible check passes."""
    parser.add_argument("path", type=Path, metavar="PATH", help="a notebook, or a folder of them")
    parser.add_argument("--brief", action="store_true", help="one line for each answer")
    options = parser.parse_args(arguments)
    from nmslab.handin.report import gather, report

    return 0 if report(gather(options.path), options.path, details=not options.brief) else 1
