"""Everything that a student has handed in for one assignment. Nothing in it is ever replaced."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from nmsgrade.files import write_json, write_whole
from nmsgrade.intake import lms
from nmsgrade.intake.course_assignment import digest, read_json
from nmsgrade.intake.reading import Problems
from nmsgrade.intake.students import Submission

INDEX = "index.json"


@dataclass(frozen=True)
class HandIn:
    """The files that a student handed in at one time, and what tells when that was.

    `clock` says how far its times can be trusted:
    - "lms": Moodle and Canvas give each entry the time of the download, which holds the student's
      latest work, and nbgrader records when it was submitted. `downloaded` is that time.
    - "zip": a zip records when it was packed, or when its files were saved.
    - "disk": there are only the times of files, which copying can change.
    - "edit": it was found in submitted/, so it follows all that had been handed in by then.
    """

    origin: str = field(compare=False)  # the file or folder that it came in
    clock: Literal["lms", "zip", "disk", "edit"]
    made: float  # the best guess at when the student made it, in seconds since 1970
    notebooks: dict[str, str]  # name: digest
    others: dict[str, str] = field(default_factory=dict)
    problems: Problems = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    downloaded: float = 0
    upload: int = 0  # Canvas's attachment id, which grows with time
    attempt: int = 0  # its place among several that came together
    late: bool = False
    timestamp: str = ""  # nbgrader's
    lms_names: list[str] = field(default_factory=list, compare=False)  # as in the LMS's download

    @property
    def is_repair(self) -> bool:
        """Whether the instructor made it, in submitted/."""
        return self.clock == "edit" and not self.timestamp


@dataclass
class Index:
    """What is kept beside the files."""

    hand_ins: list[HandIn] = field(default_factory=list)  # as they arrived
    submitted: HandIn | None = None  # the folder in submitted/, when it was last looked at


class History:
    """A folder that has an index, and each file under its digest."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.index = read_json(folder / INDEX, Index)

    def save(self) -> None:
        write_json(self.folder / INDEX, asdict(self.index))

    def files(self, digests: Mapping[str, str]) -> dict[str, bytes]:
        """The content of a hand-in's `notebooks` or `others`."""
        return {name: (self.folder / key).read_bytes() for name, key in digests.items()}

    def read(self, submission: Submission, origin: str) -> list[HandIn]:
        """Keep a submission's files, and describe each of its attempts. None is added yet."""
        handed, stamped = submission.read(), _seconds(submission.timestamp)
        downloaded = stamped or (submission.zip_time if submission.lms else 0)
        hand_ins, made = [], 0.0
        for number, attempt in enumerate(handed.attempts):
            recorded = stamped or attempt.zip_time or submission.zip_time
            made = max(made, recorded or submission.file_time)
            others = attempt.others
            if submission.upload:  # the notebook still imports `helpers`, and not `helpers-1`
                others = {lms.original_name(name): data for name, data in others.items()} | others
            hand_in = HandIn(
                origin,
                "lms" if downloaded or submission.upload else "zip" if recorded else "disk",
                made,
                self._keep(attempt.notebooks),
                self._keep(others),
                notes=[f"{name} is too large, and was not read" for name in attempt.too_large],
                downloaded=downloaded,
                upload=submission.upload,
                attempt=number,
                late=submission.late,
                timestamp=submission.timestamp,
                lms_names=submission.lms_names,
            )
            hand_ins.append(hand_in)
        last = hand_ins.pop()
        notes = submission.notes + last.notes
        return [*hand_ins, replace(last, problems=handed.problems, notes=notes)]

    def add(self, hand_in: HandIn) -> None:
        """The same hand-in again adds only the LMS's names, if they were not kept before."""
        hand_ins = self.index.hand_ins
        if hand_in not in hand_ins:
            hand_ins.append(hand_in)
        elif not hand_ins[at := hand_ins.index(hand_in)].lms_names:
            hand_ins[at] = replace(hand_ins[at], lms_names=hand_in.lms_names)

    def add_edit(self, hand_in: HandIn) -> None:
        """Add it as the newest so far. Work that the student makes later still replaces it."""
        times = [_seconds(hand_in.timestamp), *(one.made for one in self.index.hand_ins)]
        self.index.hand_ins.append(replace(hand_in, clock="edit", made=max(times)))

    def in_order(self) -> list[HandIn]:
        """Oldest first. The order of arrival decides only where no time does."""
        hand_ins = self.index.hand_ins
        of_lms = [n for n, one in enumerate(hand_ins) if one.clock == "lms"]
        of_lms.sort(key=lambda n: (hand_ins[n].upload, hand_ins[n].downloaded, hand_ins[n].made))
        places = {n: (one.made, n, 0) for n, one in enumerate(hand_ins)}
        latest = 0.0, 0
        for place, n in enumerate(of_lms):  # the LMS's order holds, whatever a student's clock says
            latest = max(latest, (hand_ins[n].made, n))
            places[n] = (*latest, place)
        return [hand_ins[n] for n in sorted(places, key=places.__getitem__)]

    def _keep(self, files: Mapping[str, bytes]) -> dict[str, str]:
        digests = {name: digest(data) for name, data in files.items()}
        for name, key in digests.items():
            if not (self.folder / key).exists():
                write_whole(self.folder / key, files[name])
        return digests


def _seconds(timestamp: str) -> float:
    """The time in nbgrader's `2026-03-01 12:00:00.000000 UTC`, or 0 if there is none."""
    try:
        moment = datetime.fromisoformat(" ".join(timestamp.split()[:2]))
    except ValueError:
        return 0
    return moment.replace(tzinfo=UTC).timestamp()
