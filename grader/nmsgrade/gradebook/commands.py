"""The commands that manage a class. Each records a decision, and returns lines to print."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec
from sqlalchemy import select

from nmsgrade.errors import Refusal
from nmsgrade.gradebook import database, lateness, times
from nmsgrade.gradebook.decisions import Decisions, Lateness, Uploads
from nmsgrade.gradebook.facts import Facts
from nmsgrade.gradebook.roster import Roster
from nmsgrade.gradebook.rows import LEDGER
from nmsgrade.intake import class_list
from nmsgrade.intake.class_list import Enrolled
from nmslab.text.numbers import count

NONE = "none"  # typed in place of a date or a number, it takes the setting away


@dataclass
class Commands:
    """The commands for one assignment, inside a transaction."""

    facts: Facts
    roster: Roster

    def enrol(self, path: Path, encoding: str | None, timezone: str | None) -> list[str]:
        """Take a roster in place of the last one. The times in earlier worksheets are kept."""
        listed, own = class_list.read(path, encoding), self.roster.decisions
        self._refuse_another_worksheet(path, listed.people)
        own.roster, lines = (
            listed.people,
            [f"The roster has {count(len(listed.people), 'student')}."],
        )
        self._add_times(listed.people)
        if timezone:
            own.worksheet_timezone = times.zone(timezone).key
        if timed := sum(bool(one.submitted) for one in listed.people):
            own.timezone = own.timezone or self._zone_name(timezone)
            lines.append(
                f"It has {count(timed, 'time')} of submission, read as {own.worksheet_zone.key}. "
                "If your Moodle profile has another time zone, give it with --timezone."
            )
        return lines + listed.notes

    def take_times(self, path: Path, encoding: str | None) -> None:
        """Record known students' times from the worksheet that is to be exported."""
        known = {one.person for one in self.roster.decisions.roster}
        ids = {one.lms_id for one in (*known, *map(self.roster.sender, self.roster.work))}
        with suppress(Refusal):  # the export says what is wrong with the file
            people = class_list.read(path, encoding).people
            self._add_times([one for one in people if one.person.lms_id in ids])

    def _add_times(self, people: list[Enrolled]) -> None:
        """Record a worksheet's times. Where two worksheets differ on lateness, the newer counts."""
        known, new = self.roster.decisions.uploads, _uploads(people)
        is_older = any(max(new[key]) < max(known[key]) for key in new.keys() & known.keys())
        for key, uploads in new.items():
            old = known.get(key, {})
            known[key] = uploads | old if is_older else old | uploads

    def _refuse_another_worksheet(self, path: Path, people: list[Enrolled]) -> None:
        listed = [one.person for one in people if one.person.lms == "moodle"]
        names, senders = {one.name for one in listed}, map(self.roster.sender, self.roster.work)
        known = {one.lms_id for one in senders if one.lms == "moodle" and one.name in names}
        if known and known.isdisjoint(one.lms_id for one in listed):
            raise Refusal(
                f"{path} has these students under other ids, so it is another assignment's "
                f"worksheet. Download that of {self.facts.assignment.name}."
            )

    def set_due(
        self, when: str | None, student: str | None, per_day: str | None, timezone: str | None
    ) -> list[str]:
        """Set the due date or one student's, and the policy. With none of them, only show them."""
        roster, own, name = self.roster, self.roster.decisions, self.facts.assignment.name
        if student and (when is None or per_day):
            raise Refusal("--student takes a date, or none. The late policy is the whole class's.")
        if timezone and when is None:
            raise Refusal("Give the date again with --timezone.")
        if per_day:
            own.per_day = None if per_day == NONE else _per_cent(per_day)
        policy, moment = lateness.policy(self.facts.directory, own.per_day), None
        if when is not None and when != NONE:
            zone = times.zone(self._zone_name(timezone))
            moment = times.typed(when, zone)
            own.timezone = own.timezone if student and own.timezone else zone.key
        if student:
            self._extend(roster.find(student), moment)
        elif when is not None:
            own.due = moment
        if not own.due:
            return [f"{name} has no due date. Once it has, {policy.words}."]
        lines = [f"{name} is due {times.shown(own.due, own.zone)}. After it, {policy.words}."]
        for id_ in sorted(set(map(roster.current, own.extensions))):
            if (until := own.extension(roster.ids(id_))) and until > own.due:
                lines.append(f"{id_} has until {times.shown(until, own.zone)}.")
        return lines

    def _extend(self, student: str, until: datetime | None) -> None:
        own = self.roster.decisions
        if team := self.roster.team_of.get(student):
            raise Refusal(f"{student} has the grade of {team}. Give that id the extension.")
        if until and not own.due:
            raise Refusal("Set the class's due date first, without --student.")
        if until and own.due and until <= own.due:
            raise Refusal(f"An extension must end after {times.shown(own.due, own.zone)}.")
        own.extend(self.roster.ids(student), until)

    def _zone_name(self, given: str | None) -> str:
        """The time zone to use: the given one, or else this assignment's, or else that of the
        latest due date, or else this computer's."""
        if name := given or self.roster.decisions.timezone:
            return times.zone(name).key
        with database.opened(self.facts.directory) as book:
            texts = book.db.scalars(select(LEDGER.c.decisions)).all()
        others = [msgspec.json.decode(text, type=Decisions) for text in texts]
        used = sorted((one.due or datetime.min, one.timezone) for one in others if one.timezone)
        return times.zone(used[-1][1] if used else "").key

    def merge(self, old: str, new: str | None, undo: bool) -> list[str]:
        """Count the work of `old` as that of `new`, or undo such a merge."""
        roster, merged = self.roster, self.roster.decisions.merged
        if undo:
            if old in roster.work:
                return [f"{old} is not merged."]
            if old not in merged:
                raise Refusal(f"Give an id that has been merged: {', '.join(merged) or NONE}.")
            return [f"{old} is apart from {merged.pop(old)} again, with their own work and marks."]
        if new is None:
            raise Refusal("Name the id that goes, and then the id that stays.")
        old, new = roster.find(old), roster.find(new)
        if old == new:
            return [f"Both are {new} already."]
        if old not in roster.work:
            raise Refusal(f"{old} has handed in nothing. Name first the id whose work is to move.")
        if away := {old, new} & roster.set_aside:
            why = "is removed" if min(away) in roster.removed else "has a team's grade"
            raise Refusal(f"{min(away)} {why}. Undo that first.")
        merged[old] = new
        return [f"{new} now has the work, marks and comments of {old}."]

    def remove(self, student: str, undo: bool) -> list[str]:
        """Leave a student out of this assignment, or take them back."""
        roster, own = self.roster, self.roster.decisions
        student = roster.find(student)
        if undo and student not in roster.removed:
            return [f"{student} is not removed."]
        own.removed = [id_ for id_ in own.removed if roster.current(id_) != student]
        if undo:
            return [f"{student} is back."]
        if student in roster.team_of.values():
            raise Refusal(f"A team has the grade of {student}. Dissolve it with `nmsgrade team`.")
        own.removed.append(student)
        return [f"{student} is removed. Their work and marks are kept for --undo."]

    def set_team(self, team: str, members: list[str]) -> list[str]:
        """Give one hand-in's grade to these students, and to nobody else."""
        roster, own = self.roster, self.roster.decisions
        team = roster.find(team)
        members = [id_ for id_ in dict.fromkeys(map(roster.find, members)) if id_ != team]
        if team not in roster.counting:
            raise Refusal(f"{team} has no hand-in that counts. Name first the id that has one.")
        others = {id_: named for id_, named in own.teams.items() if roster.current(id_) != team}
        taken = {roster.current(member) for named in others.values() for member in named}
        for member in members:
            if member in roster.removed:
                raise Refusal(f"{member} is removed. Undo that first.")
            if member in roster.team_of.values() or member in taken and member in roster.team_of:
                raise Refusal(f"{member} is in another team. Name that team's members again first.")
        own.teams = others | {team: members}
        lines = [f"The grade of {team} goes to {', '.join(members) or 'nobody else'}."]
        if replaced := [member for member in members if member in roster.work]:
            lines.append(f"It takes the place of the own hand-in of {', '.join(replaced)}.")
        return lines


def _uploads(people: list[Enrolled]) -> dict[str, Uploads]:
    """The upload times by student or group. In a group, the least late member counts."""
    found: dict[str, Uploads] = {}
    for one in sorted(people, key=lambda one: (one.most_late is not None, -(one.most_late or 0))):
        if one.submitted:
            own = found.setdefault(one.group or one.person.lms_id, {})
            own[one.submitted] = Lateness(one.least_late, one.most_late)
    return found


def _per_cent(text: str) -> float:
    try:
        if 0 <= (share := float(text.removesuffix("%").replace(",", "."))) <= 100:
            return share
    except ValueError:
        pass
    raise Refusal(f"--per-day takes a percentage from 0 to 100, or none. {text!r} is neither.")
