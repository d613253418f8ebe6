"""What a learner has mastered. The file has a line for each answer, such as `iou right`.

Lines are only ever added. So two open drills can share the file, and damage to one line does not
affect the others.
"""

import re
from pathlib import Path

FILE = "Drills-progress.txt"  # not hidden, so that a learner can find it in JupyterLab
MASTERED = 3  # right answers in a row
LINE = re.compile(r"(\S+) (right|wrong)")


class Progress:
    """The answers in the file, and then any that could not be saved."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.unsaved: list[str] = []
        self.read()

    def read(self) -> None:
        """Read the answers that any drill has saved."""
        self.warnings = []
        try:
            text = self.path.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            text = ""
            if not isinstance(error, FileNotFoundError):
                self.warnings.append(f"`{self.path.name}` cannot be read ({error.strerror}).")
        lines = [*filter(None, map(str.strip, text.splitlines())), *self.unsaved]
        found = [match for line in lines if (match := LINE.fullmatch(line))]
        self.answers = [(match[1], match[2] == "right") for match in found]
        if len(found) < len(lines):
            self.warnings.append(
                f"Some lines of `{self.path.name}` are damaged, so they do not count. "
                "You can open the file and delete them."
            )
        if self.unsaved:
            self.warnings.append(
                f"Your latest answers could not be saved in `{self.path}`. "
                "They count until you run this cell again."
            )

    def add(self, skill: str, is_right: bool) -> None:
        """Save an answer. If that fails, it is saved with the next one."""
        self.unsaved.append(f"{skill} {'right' if is_right else 'wrong'}")
        try:
            with self.path.open("a", encoding="utf-8") as file:
                # The line break comes first, in case the file ends in half a line.
                file.write("".join(f"\n{line}" for line in self.unsaved))
            self.unsaved = []
        except OSError:
            pass  # `read` warns of it
        self.read()

    def streak(self, skill: str) -> int:
        """The right answers since the last wrong one, up to what mastery needs."""
        latest_first = [is_right for one, is_right in reversed(self.answers) if one == skill]
        return min([*latest_first, False].index(False), MASTERED)

    def to_repeat(self) -> list[str]:
        """The skills that went wrong and have not been mastered since, the latest first."""
        wrong = dict.fromkeys(skill for skill, is_right in reversed(self.answers) if not is_right)
        return [skill for skill in wrong if self.streak(skill) < MASTERED]
