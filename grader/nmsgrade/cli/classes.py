"""The commands that manage a class."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nmsgrade.gradebook.commands import Commands

Decide = Callable[["Commands", argparse.Namespace], list[str]]


def add_commands(commands: Any) -> None:
    """Declare these commands and their options."""

    def add(name: str, purpose: str, decide: Decide) -> Any:
        command = commands.add_parser(name, help=purpose)
        command.add_argument("assignment", metavar="ASSIGNMENT")
        command.add_argument("--course", type=Path, required=True, metavar="DIR")
        command.set_defaults(run=partial(_decide, decide), unconfined=False)
        return command

    roster = add(
        "roster",
        "read who is in the class, and when they handed in",
        lambda class_, o: class_.enrol(o.file, o.encoding, o.timezone),
    )
    roster.add_argument("file", type=Path, metavar="LMS_FILE", help="or any list of names")
    roster.add_argument("--timezone", metavar="ZONE", help="of Moodle's times; default: as `due`")
    roster.add_argument("--encoding", metavar="NAME", help="of LMS_FILE, such as cp1250")

    due = add(
        "due",
        "set or show the due date, extensions and the late policy",
        lambda class_, o: class_.set_due(o.when, o.student, o.per_day, o.timezone),
    )
    when = due.add_argument("when", metavar="WHEN", help='"2026-03-01 18:00", a day, or none')
    when.required = False  # with nargs="?", argparse would refuse it after an option
    due.add_argument("--student", metavar="ID", help="give only them until WHEN")
    due.add_argument("--per-day", metavar="PERCENT", help="what each late day costs, or none")
    due.add_argument("--timezone", metavar="ZONE", help="such as Europe/Budapest; it is remembered")

    merge = add(
        "merge", "make two ids one student", lambda class_, o: class_.merge(o.old, o.new, o.undo)
    )
    merge.add_argument("old", metavar="OLD", help="the id that goes")
    merge.add_argument("new", metavar="NEW", help="the id that stays").required = False
    merge.add_argument("--undo", action="store_true", help="make OLD a student of their own again")
    merge.add_argument("--unconfined", action="store_true", help="as for `run`")

    remove = add(
        "remove", "leave a student out", lambda class_, o: class_.remove(o.student, o.undo)
    )
    remove.add_argument("student", metavar="ID")
    remove.add_argument("--undo", action="store_true", help="take them back, with their marks")

    team = add(
        "team",
        "give one hand-in's grade to a team's members",
        lambda class_, o: class_.set_team(o.team, o.members),
    )
    team.add_argument("team", metavar="ID", help="whose hand-in it is")
    members = team.add_argument("members", nargs="+", metavar="MEMBER", help="omit to dissolve")
    members.required, members.default = False, []


def _decide(decide: Decide, options: argparse.Namespace) -> None:
    from nmsgrade.gradebook.commands import Commands
    from nmsgrade.gradebook.facts import opened_facts
    from nmsgrade.gradebook.update import Judging
    from nmsgrade.returning.publish import update_and_publish

    with opened_facts(options.course, options.assignment) as facts:
        with facts.deciding() as (roster, _):
            lines = decide(Commands(facts, roster), options)
        print(*lines, sep="\n")
        if summary := update_and_publish(facts, Judging(not options.unconfined))[1]:
            print(summary)
