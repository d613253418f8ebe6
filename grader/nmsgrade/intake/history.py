"""Everything that a class has handed in for one assignment. These are facts: they only grow."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from nmsgrade.files import read_json, write_json, write_whole
from nmsgrade.intake import lms
from nmsgrade.intake.class_list import Person
from nmsgrade.intake.course_assignment import HISTORY
from nmsgrade.intake.names import readable
from nmsgrade.intake.reading import Problems
from nmsgrade.intake.students import Submission
from nmslab.notebooks.digest import digest

INDEX = "hand-ins.json"  # in an assignment's results folder


@dataclass(frozen=True)
class Arrival:
    """What the exchange or the LMS says about the time of a hand-in."""

    timestamp: str = ""  # nbgrader's
    late: bool | None = None  # Canvas's flag
    saved: datetime | None = None  # when the student pressed Save, on the clock of Moodle's site
    moodle_id: str = ""
    by_hand: bool = False  # the instructor has written the timestamp, so it overrules the others


@dataclass(frozen=True)
class HandIn:
    """The files that came under one id at one time.

    `clock` says how far `made` can be trusted:
    - "lms": Moodle, Canvas or nbgrader tells the order of a student's uploads.
    - "zip": a zip records when it was packed, or when its files were saved.
    - "disk": there are only the times of files, which copying can change.
    - "edit": submitted/ was changed, so it follows all that had been handed in by then.
    - "found": it lay in submitted/ before anything else was known. It was made by then, at most.
    """

    student: str
    person: Person
    origin: str = field(compare=False)  # the file or folder that it came in
    clock: Literal["lms", "zip", "disk", "edit", "found"]
    made: float  # the best guess at when the student made it, in seconds since 1970
    notebooks: dict[str, str]  # name: digest
    others: dict[str, str] = field(default_factory=dict)
    problems: Problems = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    arrival: Arrival = Arrival()
    upload: int = 0  # Canvas's attachment id, which grows with time
    attempt: int = 0  # its place among several that came together
    lms_names: list[str] = field(default_factory=list, compare=False)  # as in the LMS's download
    # The newest entry of any zip of Moodle's that had it. Until then, Moodle had no other work.
    current_until: datetime | None = field(default=None, compare=False, repr=False)

    @property
    def is_only_a_time(self) -> bool:
        """Whether it is a timestamp.txt that was written for the work that was there."""
        return self.arrival.by_hand and not self.notebooks

    @property
    def is_repair(self) -> bool:
        """Whether the instructor made it, in submitted/."""
        return self.clock == "edit" and (self.is_only_a_time or not self.arrival.timestamp)


@dataclass
class Folder:
    """A student's folder in submitted/, as we last left it. Any difference is a new hand-in."""

    content: HandIn
    shows: dict[str, int]  # how many hand-ins of each id it takes into account


@dataclass
class Index:
    """What is kept beside the files."""

    hand_ins: list[HandIn] = field(default_factory=list)  # as they were recorded
    folders: dict[str, Folder] = field(default_factory=dict)
    revision: int = 0  # of the decisions in the gradebook, when the results were last computed


class History:
    """Every hand-in of an assignment.

    There is one index, so that a download is recorded whole or not at all. Each file is stored
    under its digest.
    """

    def __init__(self, results: Path) -> None:
        self.results, self.index = results, read_json(results / INDEX, Index)

    def save(self) -> None:
        write_json(self.results / INDEX, self.index)

    def of(self, *students: str) -> list[HandIn]:
        """The hand-ins that came under these ids."""
        return [one for one in self.index.hand_ins if one.student in students]

    def read(self, submission: Submission, last_entry: float = 0) -> list[HandIn]:
        """Keep a submission's files, and describe each of its attempts. None is added yet.

        `last_entry` is the newest time in the class's zip.
        """
        handed, stamped = submission.read(), _seconds(submission.timestamp)
        arrival = Arrival(submission.timestamp, submission.late if submission.upload else None)
        if submission.lms == "moodle" and submission.zip_time:
            saved = datetime.fromtimestamp(submission.zip_time)
            arrival = Arrival(saved=saved, moodle_id=submission.lms_id)
        is_ordered = stamped or arrival.saved or submission.upload
        hand_ins, made = [], 0.0
        for number, attempt in enumerate(handed.attempts):
            recorded = stamped or attempt.zip_time or submission.zip_time
            made = max(made, recorded or submission.file_time)
            others = attempt.others
            if submission.upload:  # the notebook still imports `helpers`, and not `helpers-1`
                others = {lms.original_name(name): data for name, data in others.items()} | others
            hand_in = HandIn(
                submission.student,
                Person(submission.name, submission.lms, submission.lms_id),
                readable(submission.origin.name),
                "lms" if is_ordered else "zip" if recorded else "disk",
                made,
                self._keep(submission.student, attempt.notebooks),
                self._keep(submission.student, others),
                notes=[f"{name} is too large, and was not read" for name in attempt.too_large],
                arrival=arrival,
                upload=submission.upload,
                attempt=number,
                lms_names=submission.lms_names,
                current_until=datetime.fromtimestamp(last_entry) if arrival.saved else None,
            )
            hand_ins.append(hand_in)
        last = hand_ins.pop()
        notes = submission.notes + last.notes
        return [*hand_ins, replace(last, problems=handed.problems, notes=notes)]

    def add(self, new: HandIn) -> HandIn:
        """Record a hand-in, and return it as it is recorded.

        If it is there already, only new facts about it are added.
        """
        hand_ins = self.index.hand_ins
        for place, old in enumerate(hand_ins):
            # Canvas's entries have the time of the download, so only the ids tell its work apart.
            if old.student == new.student and new == (
                replace(old, made=new.made) if new.upload else old
            ):
                hand_ins[place] = replace(
                    old,
                    made=min(old.made, new.made),
                    lms_names=old.lms_names or new.lms_names,
                    current_until=max(
                        filter(None, [old.current_until, new.current_until]), default=None
                    ),
                )
                return hand_ins[place]
        hand_ins.append(new)
        return new

    def _keep(self, student: str, files: Mapping[str, bytes]) -> dict[str, str]:
        (folder := self.results / HISTORY / student).mkdir(parents=True, exist_ok=True)
        digests = {name: digest(data) for name, data in files.items()}
        for name, key in digests.items():
            if not (folder / key).exists():
                write_whole(folder / key, files[name])
        return digests


def graded_assignments(directory: Path) -> list[str]:
    """The assignments of a course directory for which anything has been handed in."""
    indexes = sorted(directory.glob(f"results/*/{INDEX}"))
    return [path.parent.name for path in indexes if any(path.parent.glob(f"{HISTORY}/[!.]*/"))]


def content(results: Path, hand_ins: Sequence[HandIn], key: str) -> bytes:
    """The file with this digest, which one of these hand-ins has."""
    owner = next(h for h in hand_ins if key in h.notebooks.values() or key in h.others.values())
    return (results / HISTORY / owner.student / key).read_bytes()


def timestamp_of(hand_ins: Sequence[HandIn]) -> str:
    """The newest timestamp that any of these hand-ins has been given."""
    arrivals = (one.arrival for one in in_order(hand_ins))
    stamps = [one.timestamp for one in arrivals if one.timestamp or one.by_hand]
    return stamps[-1] if stamps else ""


def in_order(hand_ins: Sequence[HandIn]) -> list[HandIn]:
    """One student's hand-ins, oldest first.

    The order in which they were recorded decides only where no time does.
    """
    # A place is a time, the number `n` of the recording, and the rank in the LMS's own order.
    places = {n: (one.made, n, 0) for n, one in enumerate(hand_ins)}
    of_lms = [n for n, one in enumerate(hand_ins) if one.clock == "lms"]
    latest = 0.0, 0
    for place, n in enumerate(sorted(of_lms, key=lambda n: _place_in_lms(hand_ins[n]))):
        latest = max(latest, (hand_ins[n].made, n))  # whatever a student's own clock says
        places[n] = (*latest, place)

    earliest = math.inf  # found work takes the time of the download that it came in, if we get it
    for n in reversed([n for n, one in enumerate(hand_ins) if one.clock == "found"]):
        twins = [
            places[m][0] for m, other in enumerate(hand_ins) if gives_a_time_to(hand_ins[n], other)
        ]
        earliest = min(earliest, hand_ins[n].made, *twins)
        places[n] = (earliest, n, 0)
    return [hand_ins[n] for n in sorted(places, key=places.__getitem__)]


def gives_a_time_to(found: HandIn, other: HandIn) -> bool:
    """Whether `other` has a time, and all the notebooks of `found`, which lay in submitted/."""
    notebooks = set(found.notebooks.values())
    return other.clock in ("lms", "zip") and notebooks <= set(other.notebooks.values())


def _place_in_lms(one: HandIn) -> tuple[int, float, float]:
    saved = one.arrival.saved
    return one.upload, saved.timestamp() if saved else _seconds(one.arrival.timestamp), one.made


def _seconds(timestamp: str) -> float:
    """The time in nbgrader's `2026-03-01 12:00:00.000000 UTC`, or 0 if there is none."""
    try:
        moment = datetime.fromisoformat(" ".join(timestamp.split()[:2]))
    except ValueError:
        return 0
    return moment.replace(tzinfo=UTC).timestamp()
