"""Who is who in one assignment: the roster's people, their hand-ins, and their teams."""

import re
from dataclasses import replace
from pathlib import Path

from nmsgrade.errors import Refusal
from nmsgrade.gradebook import arrangements
from nmsgrade.gradebook.arrangements import REMOVED, Uploads
from nmsgrade.intake.class_list import Enrolled, Person
from nmsgrade.intake.course_assignment import KEPT
from nmsgrade.intake.grade_file import normalised
from nmsgrade.intake.names import Names
from nmsgrade.judging import results
from nmsgrade.judging.results import Result

# Headings in the report.
TWICE = "One person under two ids"
STRANGER = "Not on the roster"
OWN_WORK = "A team's member has a hand-in too"


class Roster:
    """It is worked out afresh each time, so the order of the instructor's commands is free."""

    def __init__(self, folder: Path) -> None:
        self.arrangements, self.names = arrangements.load(folder), arrangements.names(folder)
        self.hand_ins = list(results.load_all(folder / KEPT))  # those that count
        self.work = {r.student: r for r in (*results.load_all(folder / REMOVED), *self.hand_ins)}
        self.people: dict[str, Enrolled] = {}  # by student id, also of those with no work
        self.groups: dict[str, str] = {}  # Moodle's name for each group's hand-in
        self._real: dict[str, str] = {}  # for each expected id, the one that the work came under
        self._match()
        self.removed = set(map(self.current, self.arrangements.removed))
        self.team_of = self._teams()  # for each member, whose hand-in counts
        self._remark()

    def current(self, student: str) -> str:
        """The id that somebody has now, after a merge or once their work has come."""
        student = student if student in self.work else self._real.get(student, student)
        return self.names.get(student, student)

    def find(self, text: str) -> str:
        """The student who is meant by an id, or by a name or login that only one has."""
        if (student := self.current(text)) in self.work or student in self.people:
            return student
        called = [(id_, one.names) for id_, one in self.people.items()]
        called += [(id_, [one.name]) for id_, one in self.work.items()]
        found = set(Names(called).fitting(text))
        if len(found) > 1:
            raise Refusal(f"{text!r} fits {', '.join(sorted(found))}. Give one of these ids.")
        if not found:
            raise Refusal(
                f"Nobody is called {text!r}. Give an id from grades.csv. For a student who has "
                "handed in nothing, use `nmsgrade roster` first."
            )
        return found.pop()

    def person(self, student: str) -> Person:
        """What the LMS calls them, if that is known."""
        if student in self.people:
            return self.people[student].person
        return Person(self.work[student].name, self.work[student].lms, self.work[student].lms_id)

    def uploads(self, student: str) -> Uploads:
        """When Moodle's worksheets say that they, or their group, handed in."""
        key = self.groups.get(student, "")
        if one := self.people.get(student):
            key = one.group or one.person.lms_id
        return self.arrangements.uploads.get(key, {})

    @property
    def aside(self) -> set[str]:
        """Those whose own work does not count."""
        return self.removed | self.team_of.keys()

    @property
    def absent(self) -> list[str]:
        """Those on the roster who have handed in nothing, alone or in a team."""
        return sorted(self.people.keys() - self.work.keys() - self.aside, key=str.casefold)

    def graded(self) -> list[Result]:
        """A result for each student. A team's hand-in that is no person's gives way to theirs."""
        found = {result.student: result for result in self.hand_ins}
        for member, team in self.team_of.items():
            name, lms, lms_id = self.person(member)
            who = {"student": member, "name": name, "lms": lms, "lms_id": lms_id, "team": team}
            found[member] = replace(self.work[team], **who)  # type: ignore[arg-type]
        for team in set(self.team_of.values()) - self.people.keys():
            if self.people and self.work[team].lms == "moodle":  # its id is the group's
                found.pop(team, None)
        return [found[student] for student in sorted(found, key=str.casefold)]

    def _match(self) -> None:
        """Work from the roster's LMS is matched by its id, and other work by a name or a login."""
        roster = self.arrangements.roster
        by_id = {(one.person.lms, one.person.lms_id): one for one in roster if one.person.lms}
        groups = Names((group, [group]) for group in {one.group for one in roster})
        by_name = Names((one, one.names) for one in roster)
        for result in sorted(self.work.values(), key=lambda result: not result.lms):
            name, fits = result.name or result.student, []
            own_groups = groups.fitting(name)
            if result.lms == "moodle" and len(own_groups) == 1:
                self.groups[result.student] = own_groups[0]
            elif not (result.lms and roster and result.lms == roster[0].person.lms):
                fits = by_name.fitting(name)
            elif (row := by_id.get((result.lms, result.lms_id))) and _may_be(result, row):
                fits = [row]
            if len(fits) == 1:
                self.people[result.student] = fits[0]
                self._real.setdefault(fits[0].student, result.student)
        for one in roster:
            if one.student not in self._real and one.student not in self.names:
                self.people.setdefault(one.student, one)

    def _teams(self) -> dict[str, str]:
        """Moodle's groups, unless the instructor has named the members."""
        named = {self.current(team): own for team, own in self.arrangements.teams.items()}
        moodles = {
            team: [one.student for one in self.arrangements.roster if one.group == group]
            for team, group in self.groups.items()
            if team not in named
        }
        teams = {t: own for t, own in (moodles | named).items() if t in self.work}
        return {
            member: team
            for team, members in teams.items()
            for member in map(self.current, members)
            if member != team and not {team, member} & self.removed and not teams.get(member)
            if member in self.work or member in self.people
        }

    def _remark(self) -> None:
        ids: dict[Person, list[str]] = {}
        for result in self.hand_ins:
            if result.student in self.people:
                ids.setdefault(self.people[result.student].person, []).append(result.student)
            elif self.arrangements.roster and result.student not in self.team_of.values():
                result.remarks[STRANGER] = "No row fits this id or name."
            members = (member for member, team in self.team_of.items() if team == result.student)
            if own := [member for member in members if member in self.work]:
                result.remarks[OWN_WORK] = ", ".join(own)
        for person, students in ids.items():
            for student in students if students[1:] else []:
                self.work[student].remarks[TWICE] = person.name


def _may_be(result: Result, row: Enrolled) -> bool:
    """Moodle labels a team's work with the group's id, which may be some participant's too."""
    ours, theirs = (
        set(re.findall(r"[a-z]{2,}", normalised(name))) for name in (result.name, row.person.name)
    )
    return result.lms != "moodle" or not ours and not theirs or bool(ours & theirs)
