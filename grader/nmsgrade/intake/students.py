"""A student's place on the roster, and the id that they go by."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from nmsgrade.errors import Refusal
from nmsgrade.files import WINDOWS_DEVICE, is_allowed
from nmsgrade.intake import reading
from nmsgrade.intake.entries import Entry
from nmsgrade.intake.names import caseless, readable

MOST_ID_BYTES = 120


@dataclass
class Submission:
    """Who handed in, and where their files are. Nothing is loaded until `read`."""

    student: str
    name: str
    origin: Path  # their folder, or the file that they came from
    lms: str = ""  # "moodle", "canvas" or neither
    lms_id: str = ""
    late: bool = False
    timestamp: str = ""  # nbgrader's
    upload: int = 0  # the highest of Canvas's attachment ids
    lms_names: list[str] = field(default_factory=list)  # of their entries in the LMS's download
    nameless: bool = False  # nothing says whose it is, so the id comes from its content
    notes: list[str] = field(default_factory=list)
    entries: list[list[Entry]] = field(default_factory=list, repr=False)  # of each attempt
    lessons: list[str] = field(default_factory=list, repr=False)

    @property
    def zip_time(self) -> float:
        """The latest time that the class's zip records for their files, or 0."""
        entries = [entry for files in self.entries for entry in files]
        # Moodle writes this one while the zip is downloaded, and not when the student saves.
        saved = [entry for entry in entries if entry.parts[-1] != "onlinetext.html"]
        return max((entry.zip_time for entry in saved or entries), default=0)

    @property
    def last_entry(self) -> float:
        """The class's zip was made no earlier than this."""
        return max((entry.zip_time for files in self.entries for entry in files), default=0)

    @property
    def file_time(self) -> float:
        """When the last of their files on disk was changed."""
        paths = {entry.path for files in self.entries for entry in files if not entry.problem}
        return max((path.stat().st_mtime for path in paths), default=0)

    def read(self) -> reading.SubmittedFiles:
        """Their files. Whatever cannot be read is among the problems."""
        return reading.read(self.entries, self.lessons)


def lms_student_id(name: str, lms_id: str) -> str:
    """The id of an LMS's student. The LMS's own id tells namesakes apart."""
    return "_".join(filter(None, (_safe(name).replace(" ", "_"), lms_id))) or "unnamed"


def safe_student_id(name: str) -> str:
    """The name itself if it is safe. If not, a safe form that no other name shares."""
    safe = _safe(name)
    return safe if safe and safe == unicodedata.normalize("NFC", name) else _tagged(safe, name)


def tell_apart(submissions: list[Submission]) -> None:
    """Tag all the ids that some disk would confuse, so that none inherits another's marks."""
    counts = Counter(caseless(one.student) for one in submissions)
    for one in submissions:
        if counts[caseless(one.student)] > 1:
            one.student = _tagged(one.student, f"{one.lms}/{one.student}")
            one.notes.append("another student has the same name, but for capitals")


def refuse_unfit_ids(students: Iterable[str], ignores_case: bool) -> None:
    """An id that nbgrader gave, or that came in another run, may not suit this computer's disk."""
    seen: dict[str, str] = {}
    for student in students:
        if not is_allowed(student):
            raise Refusal(f"Windows allows no folder called {student!r}. Rename that hand-in.")
        other = seen.setdefault(caseless(student), student)
        if ignores_case and other != student:
            raise Refusal(
                f"This disk cannot tell {student} from {other}, so nothing was graded. If they are "
                f"one student, rename the hand-in of {student} to {other}. If not, give it a name "
                "that differs by more than capitals."
            )


def _safe(name: str) -> str:
    kept = (
        c if unicodedata.category(c)[0] in "LMN" or c in " .-@" else "_" for c in readable(name)
    )
    text = "".join(kept).encode()[:MOST_ID_BYTES].decode(errors="ignore").strip(" .-@")
    return f"_{text}" if WINDOWS_DEVICE.fullmatch(text) else text


def _tagged(safe: str, original: str) -> str:
    data = unicodedata.normalize("NFC", original).encode(errors="backslashreplace")
    return f"{safe}_{hashlib.sha256(data).hexdigest()[:6]}"
