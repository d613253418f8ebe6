"""The commands that give grades and feedback back."""

import argparse
from pathlib import Path
from typing import Any


def add_commands(commands: Any) -> None:
    """Declare these commands and their options."""
    report = commands.add_parser("report", help="write grades, feedback and the report again")
    report.add_argument("assignment", metavar="ASSIGNMENT")
    report.add_argument("--course", type=Path, required=True, metavar="DIR")
    report.set_defaults(run=_report)

    export = commands.add_parser("export", help="write grades and feedback for Moodle or Canvas")
    export.add_argument("assignment", metavar="ASSIGNMENT")
    export.add_argument("file", type=Path, metavar="LMS_FILE", help="it is left as it is")
    export.add_argument("--course", type=Path, required=True, metavar="DIR")
    export.add_argument("--out", type=Path, metavar="FILE", help="default: LMS_FILE-graded.csv")
    export.add_argument("--partial", action="store_true", help="export pending points so far")
    export.add_argument("--column", metavar="TITLE", help="the column that takes the grades")
    export.add_argument("--max", type=float, metavar="N", help="the LMS's maximum grade")
    export.add_argument("--match", metavar="TITLE", help="the column that names the students")
    export.add_argument("--skip", action="append", default=[], metavar="ID", help="leave one out")
    export.add_argument("--trust-ids", action="store_true", help="even where the names differ")
    export.add_argument("--encoding", metavar="NAME", help="of LMS_FILE, such as cp1250")
    export.set_defaults(run=_export)


def _report(options: argparse.Namespace) -> None:
    from nmsgrade.returning.publish import report

    print(report(options.course, options.assignment))


def _export(options: argparse.Namespace) -> None:
    from nmsgrade.gradebook.commands import Commands
    from nmsgrade.returning.export import ExportOptions, export
    from nmsgrade.returning.publish import graded_facts, update_and_publish

    choices = ExportOptions(
        column=options.column,
        maximum=options.max,
        match=options.match,
        skip=options.skip,
        encoding=options.encoding,
        partial=options.partial,
        trust_ids=options.trust_ids,
    )
    directory, name = options.course, options.assignment
    with graded_facts(directory, name) as facts:
        with facts.deciding() as (roster, _):
            Commands(facts, roster).take_times(options.file, options.encoding)
        update, summary = update_and_publish(facts)
        results = update.grades.of_students
        print(export(results, directory, name, options.file, options.out, choices))
        print(summary)
