"""Who is who in one assignment: the roster's people, their hand-ins, and their teams."""

from collections.abc import Sequence

from nmsgrade.errors import Refusal
from nmsgrade.gradebook.decisions import Decisions
from nmsgrade.intake import lms, names
from nmsgrade.intake.class_list import Enrolled, Person
from nmsgrade.intake.history import HandIn
from nmsgrade.intake.names import Names, may_be_one
from nmsgrade.intake.students import safe_student_id
from nmsgrade.judging.results import StudentValue

# Headings in the report.
TWICE = "One person under two ids"
STRANGER = "Not on the roster"
OWN_WORK = "A team's member has a hand-in too"


class Roster:
    """Who is who. It is computed from the facts each time, so commands may come in any order."""

    def __init__(self, hand_ins: Sequence[HandIn], decisions: Decisions) -> None:
        self.decisions = decisions
        self.work: dict[str, list[HandIn]] = {}  # by student, with the work of merged ids
        for one in hand_ins:
            self.work.setdefault(self._merged(one.student), []).append(one)
        self._expected = {one.student: one for one in decisions.roster}
        self.people: dict[str, Enrolled] = {}  # by student, also those with no work
        self.groups: dict[str, str] = {}  # Moodle's name for each group's hand-in
        self._came_as: dict[str, str] = {}  # for each id on the roster, the id of its hand-in
        self._match()
        self.removed = set(map(self.current, decisions.removed))
        self.team_of = self._teams()  # for each member, whose hand-in counts
        self.set_aside = self.removed | self.team_of.keys()  # those whose own work does not count
        self.counting = {
            student: self.work[student]
            for student in sorted(self.work.keys() - self.set_aside, key=str.casefold)
        }
        self.absent = sorted(
            self.people.keys() - self.work.keys() - self.set_aside, key=str.casefold
        )
        self._others: dict[str, list[str]] = {}
        for id_ in sorted(self._came_as | decisions.merged):
            if self.current(id_) != id_:
                self._others.setdefault(self.current(id_), []).append(id_)

    def _merged(self, student: str) -> str:
        while student in self.decisions.merged:
            student = self.decisions.merged[student]
        return student

    def current(self, student: str) -> str:
        """The id that somebody has now, after a merge or once their work has come."""
        student = self._merged(student)
        return student if student in self.work else self._came_as.get(student, student)

    def ids(self, student: str) -> list[str]:
        """A student's id, and every other id under which a decision about them may be stored."""
        return [student, *self._others.get(student, [])]

    def find(self, text: str, may_be_new: bool = False) -> str:
        """The student who is meant by an id, or by a name or login that only one has."""
        if (student := self.current(text)) in self.work or student in self.people:
            return student
        called = [(id_, one.names) for id_, one in self.people.items()]
        called += [(id_, [self.sender(id_).name]) for id_ in self.work]
        found = set(Names(called).fitting(text))
        if len(found) > 1:
            raise Refusal(f"{text!r} fits {', '.join(sorted(found))}. Give one of these ids.")
        if not found and not may_be_new:
            raise Refusal(
                f"Nobody is called {text!r}. Give an id from grades.csv. For a student who has "
                "handed in nothing, use `nmsgrade roster` first."
            )
        return found.pop() if found else safe_student_id(text)

    def sender(self, student: str) -> Person:
        """The person who handed in a student's work. We prefer what an LMS says, and then what came
        under the student's own id."""
        newest_first = self.work[student][::-1]
        own = [one.person for one in newest_first if one.student == student]
        if student in self._expected:
            own.append(self._expected[student].person)
        of_lms = [person for person in own + [h.person for h in newest_first] if person.lms]
        return [*of_lms, *reversed(own), Person(student)][0]

    def person(self, student: str) -> Person:
        """The person as the roster has them, or else as their hand-in has them."""
        return self.people[student].person if student in self.people else self.sender(student)

    def remarks(self, student: str) -> dict[str, str]:
        """What is odd about a hand-in's owner, by heading."""
        members = self._members(student)
        remarks = {OWN_WORK: ", ".join(member for member in members if member in self.work)}
        if row := self.people.get(student):
            if sum(self.people.get(other) is row for other in self.counting) > 1:
                remarks[TWICE] = row.person.name
        elif self.decisions.roster and not members:
            remarks[STRANGER] = "No row fits this id or name."
        return {heading: text for heading, text in remarks.items() if text}

    def compare(self, student: str, lesson: str, text: str) -> StudentValue:
        """Compare a notebook's `student` with the names and ids of the work's owners."""
        members = self._members(student)
        owners = members if members and student not in self.people else [student, *members]
        rows = [self.people[one].names if one in self.people else [] for one in owners]
        people = [self.sender(student), *map(self.person, owners)]
        called = [name for row in rows for name in row] + [person.lms_id for person in people]
        called += [person.name for person in people] + [" ".join(one.name for one in people)]
        is_theirs = names.fits(text, called)
        is_known = all(names.is_comparable(text, row) for row in rows)
        return StudentValue(lesson, text, is_theirs, is_known and not is_theirs)

    def _members(self, team: str) -> list[str]:
        return [member for member, own in self.team_of.items() if own == team]

    def _match(self) -> None:
        """Match hand-ins with the roster: by id if both are from one LMS, else by name or login."""
        roster = self.decisions.roster
        by_id = {(one.person.lms, one.person.lms_id): one for one in roster if one.person.lms}
        by_name = Names((one, one.names) for one in roster)
        groups = {one.group for one in roster if one.group}
        by_folder = Names((group, [group, lms.moodle_folder_name(group)]) for group in groups)
        senders = {student: self.sender(student) for student in sorted(self.work)}
        for student, sender in sorted(senders.items(), key=lambda pair: not pair[1].lms):
            fits, row = [], by_id.get((sender.lms, sender.lms_id))
            if sender.lms == "moodle" and len(own := by_folder.fitting(sender.name)) == 1:
                self.groups[student] = own[0]
            elif student in self._expected:
                fits = [self._expected[student]]
            elif not (sender.lms and roster and sender.lms == roster[0].person.lms):
                fits = by_name.fitting(sender.name or student)
            elif row and (sender.lms != "moodle" or may_be_one(sender.name, row.person.name)):
                fits = [row]
            if len(fits) == 1:
                self.people[student] = fits[0]
                self._came_as.setdefault(fits[0].student, student)
        for id_, one in self._expected.items():
            if id_ not in self._came_as and id_ not in self.decisions.merged:
                self.people.setdefault(id_, one)

    def _teams(self) -> dict[str, str]:
        """Each member's team. Teams are Moodle's groups, unless the instructor named members."""
        named = {self.current(team): own for team, own in self.decisions.teams.items()}
        moodles = {
            team: [one.student for one in self.decisions.roster if one.group == group]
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
