"""The `nmsgrade` command. Each subcommand imports what it needs, so that --help is instant."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from nmsgrade.errors import Refusal


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand, and report a refusal in one line."""
    options = _parser().parse_args(argv)
    try:
        return options.run(options) or 0
    except (Refusal, OSError) as error:
        print(f"nmsgrade: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="nmsgrade", description="Build and grade NMS Lab.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    build = commands.add_parser("build", help="make course/ from solutions/")
    build.add_argument("--check", action="store_true", help="change nothing; fail if they differ")
    build.set_defaults(run=_build)

    init = commands.add_parser("init", help="make an nbgrader course directory")
    init.add_argument("directory", type=Path, metavar="DIR")
    init.add_argument("--update", metavar="ASSIGNMENT", help="take it afresh from the lessons")
    init.set_defaults(run=_init)

    run = commands.add_parser("run", help="grade what a class handed in")
    run.add_argument("assignment", metavar="ASSIGNMENT", help="such as 2-exercises")
    run.add_argument(
        "submissions", type=Path, metavar="SUBMISSIONS", help="an LMS's zip, or a folder"
    )
    run.add_argument("--course", type=Path, required=True, metavar="DIR", help="made if need be")
    run.add_argument("--student", default="*", metavar="ID", help="grade this student only")
    run.add_argument("--jobs", type=int, metavar="N", help="default: one for each core")
    run.add_argument(
        "--unconfined", action="store_true", help="run learners' code with all your own rights"
    )
    run.set_defaults(run=_run)
    return parser


def _build(options: argparse.Namespace) -> None:
    from nmsgrade.release import build

    here = Path.cwd()
    root = next((path for path in [here, *here.parents] if (path / "solutions").is_dir()), None)
    if root is None:
        raise Refusal("There is no solutions/ folder here. Run this in a clone of the course.")
    stale = build(root / "solutions", root / "course", write=not options.check)
    left = stale if options.check else build(root / "solutions", root / "course", write=False)
    if left:
        names = ", ".join(str(path.relative_to(root)) for path in left)
        raise Refusal(
            f"course/ differs from solutions/: {names}. "
            "Run `nmsgrade build`, and delete any notebook whose lesson is gone."
        )
    print(f"course/ agrees with solutions/; {len(stale)} notebooks rewritten.")


def _init(options: argparse.Namespace) -> None:
    from nmsgrade.course import init, update

    if options.update:
        print(f"Its old source is now in {update(options.directory, options.update)}.")
    print(f"{options.directory} is ready, with {', '.join(init(options.directory))}.")


def _run(options: argparse.Namespace) -> None:
    from nmsgrade.run import run

    where = options.assignment, options.submissions, options.course
    print(run(*where, not options.unconfined, options.jobs, options.student))
