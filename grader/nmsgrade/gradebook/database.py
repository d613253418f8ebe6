"""Open nbgrader's gradebook, and refuse one that has lost our decisions."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nbgrader import api
from sqlalchemy import Select, make_url
from sqlalchemy.exc import DatabaseError

from nmsgrade.errors import Refusal
from nmsgrade.gradebook.course import nbgrader_settings
from nmsgrade.gradebook.rows import OURS
from nmsgrade.gradebook.schema_version import stamp_if_new


@contextmanager
def opened(directory: Path) -> Iterator[api.Gradebook]:
    """The course's gradebook. One that does not exist is made."""
    course = nbgrader_settings(directory)
    try:
        stamp_if_new(course.db_url)
        with api.Gradebook(course.db_url, course.course_id) as book:
            yield book
    except DatabaseError as error:
        raise Refusal(f"The gradebook of {directory} cannot be used: {error.orig}.") from None


def refuse_lost(directory: Path, names: set[str], present: Select[tuple[str]]) -> None:
    """Refuse a gradebook that lacks one of these assignments. `present` selects those it has."""
    url = make_url(nbgrader_settings(directory).db_url)
    if names and (url.get_backend_name() != "sqlite" or Path(url.database or "").exists()):
        with opened(directory) as book:
            OURS.create_all(book.engine)
            names = names - set(book.db.scalars(present))
    if names:
        folders = ", ".join(f"results/{name}" for name in sorted(names))
        raise Refusal(
            f"{url.database} is missing, or lacks the due dates and marks of "
            f"{', '.join(sorted(names))}. Restore it from a backup. To start again without them, "
            f"move {folders} out of {directory}, and run the downloads again."
        )
