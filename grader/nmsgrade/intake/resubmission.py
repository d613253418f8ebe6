"""The notes that say which of a student's hand-ins counts. The report lists them apart."""

INSTEAD_OF = " counts, and not that in "
EARLIER_COUNTS = ", so earlier work counts"
# The history stores this note, so earlier hand-ins keep these words. Do not change them.
LAST_COUNTS = " attempts; the last copy of each lesson counts"


def passed_over(lesson: str, counting: str, others: list[str]) -> str:
    """The lesson came in several downloads, and the work in one of them counts."""
    names = ", ".join(f"another {name}" if name == counting else name for name in others)
    return f"{lesson}: the work in {counting}{INSTEAD_OF}{names}"


def not_sent_again(lessons: list[str]) -> str:
    """Only an earlier hand-in has these lessons."""
    return f"the newest hand-in has no answers to {', '.join(lessons)}{EARLIER_COUNTS}"


def several_attempts(attempts: int) -> str:
    """One download holds so many attempts of the student."""
    return f"{attempts}{LAST_COUNTS}"


def is_about_resubmission(note: str) -> bool:
    """Whether one of the functions above wrote this note."""
    return INSTEAD_OF in note or note.endswith((EARLIER_COUNTS, LAST_COUNTS))
