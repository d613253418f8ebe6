"""The `nmslab` command.

Each subcommand is the module of its name, imported only when it is used. Its
`run(parser, arguments)` declares its options on the parser, parses, and returns the exit code.
"""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from io import TextIOWrapper

LONGEST_FOLDER = 247  # characters in a folder's path, by default on Windows; a file's may have 259
COMMANDS = {
    "start": "Copy the course to a folder of your own, and open it in JupyterLab.",
    "check": "Run the checks of a notebook or folder, and show the points so far.",
    "pack": "Check an assignment, and write the one zip to hand in.",
    "demo": "Open the lecture: live scenes for a projector and a clicker.",
    "evaluate": "Judge a detector's output against ground truth, and explain the score.",
    "compare": "Say whether detector B is better than detector A, and where they differ.",
    "tune": "Choose NMS and score thresholds on half the images, and test them on the rest.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a subcommand. A bad value or an unusable file ends in one line, not a traceback."""
    escape_missing_letters()
    words = list(sys.argv[1:] if arguments is None else arguments)
    parser = ArgumentParser(prog="nmslab", description="A course on IoU, NMS and AP.")
    parser.add_argument("--version", action="version", version=f"nmslab {version('nmslab')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    name = parser.parse_args(words[:1] or ["--help"]).command
    try:
        return import_module(f"nmslab.cli.{name}").run(commands.choices[name], words[1:])
    except (OSError, ValueError) as error:
        print(f"nmslab {name}: {in_words(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def escape_missing_letters() -> None:
    """Escape the letters that stdout cannot encode. On Windows, a file or a pipe lacks most."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def in_words(error: Exception) -> str:
    """An error as a sentence, with a hint if the path may be too long for Windows."""
    if not isinstance(error, OSError) or not error.filename:
        return str(error)
    text = f"{error}." if error.filename2 else f"{error.filename}: {error.strerror}."
    if sys.platform == "win32" and len(str(error.filename)) > LONGEST_FOLDER:
        return f"{text} The path may be too long for Windows. Use a folder nearer to C:\\."
    return text
