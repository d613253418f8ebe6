"""The `nmsgrade` command. Each subcommand imports what it needs, so that --help is instant."""

import argparse
import gc
import sys
from collections.abc import Sequence
from importlib.metadata import version

from nmsgrade.cli import authoring, classes, grading, returning
from nmsgrade.errors import Refusal
from nmsgrade.hub import require_private_installation


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand, and report a refusal in one line."""
    options = _parser().parse_args((sys.argv[1:] if argv is None else argv) or ["--help"])
    from nmslab.cli import escape_missing_letters, in_words

    escape_missing_letters()
    # jsonschema would spend over a second building this grammar, for a format that nothing uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(50_000)  # collect seldom: most objects belong to modules, and stay
    try:
        require_private_installation()
        return options.run(options) or 0
    except (Refusal, OSError) as error:
        print(f"nmsgrade: {in_words(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="nmsgrade", description="Build and grade NMS Lab.")
    parser.add_argument("--version", action="version", version=f"nmsgrade {version('nmsgrade')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for group in (authoring, grading, classes, returning):
        group.add_commands(commands)
    return parser
