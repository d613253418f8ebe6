"""An instructor's course directory: an ordinary nbgrader one, plus a secret."""

import hmac
import json
import logging
import secrets
import shutil
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
import nbformat
from filelock import FileLock
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.exc import DatabaseError
from traitlets.config import Config, PyFileConfigLoader

from nmsgrade.authoring.editions import as_bytes, released
from nmsgrade.authoring.lessons import (
    OPTIONAL,
    SOLUTIONS,
    lesson_files,
    notebooks_in,
    solved_notebook,
    source_notebooks,
)
from nmsgrade.errors import Refusal
from nmsgrade.files import move_aside, rename, write_json, write_whole
from nmsgrade.gradebook.releasing import STEPS
from nmsgrade.gradebook.schema_version import stamp_if_new
from nmsgrade.hub import require_private
from nmsgrade.intake.course_assignment import STUDENT, Assignment, results_folder
from nmsgrade.memo import Memo
from nmsgrade.packages import code_version
from nmslab.notebooks.digest import digest
from nmslab.notebooks.files import is_litter
from nmslab.notebooks.reading import read
from nmslab.notebooks.running.lesson_tests import Lesson

FORMAT = 3  # of a course directory; migration.py converts older ones
SETTINGS = "nmsgrade.json"
CONFIG = """\
c = get_config()
c.CourseDirectory.course_id = "nms-lab"

try:
    from nmsgrade.release import STEPS
    from nmsgrade.takeover import grade_confined
except ImportError:
    # nbgrader would only log the error, and grade unconfined. It cannot start with this setting.
    c.Autograde.exporter_class = "nmsgrade.is_not_installed_beside_this_nbgrader"
else:
    # Without this line, nbgrader's autograde runs learners' code with all your own rights.
    grade_confined()
    c.GenerateAssignment.preprocessors = STEPS
"""


@dataclass(frozen=True)
class Settings:
    """What nmsgrade.json holds."""

    format: int
    secret: str  # it picks the hidden scenes

    def save(self, directory: Path) -> None:
        """Only its owner can read the file."""
        write_json(directory / SETTINGS, self, mode=0o600)


def init(directory: Path, solutions: Path = SOLUTIONS, own: Path | None = None) -> list[str]:
    """Add whatever the course directory lacks, and return its assignments. Replaces nothing.

    `own` is a folder of the instructor's own lessons, laid out like `solutions`.
    """
    assignments = begin(directory, solutions, own, also_graded=True)
    for assignment in assignments:
        if not (directory / "release" / assignment).exists():
            release(directory, assignment)
    return assignments


def begin(
    directory: Path, solutions: Path = SOLUTIONS, own: Path | None = None, also_graded: bool = False
) -> list[str]:
    """Add the missing settings and source folders, without touching the gradebook.

    If an assignment has results but no source, its lessons may have been edited. So ours are put
    in their place only with `also_graded`.
    """
    lessons = _lessons(solutions, own)
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    require_private(directory)
    with FileLock(directory / ".lock"):  # two first runs must agree on the secret
        if not (directory / SETTINGS).exists():
            Settings(FORMAT, secrets.token_hex(16)).save(directory)
    secret = own_settings(directory).secret
    if not (config := directory / "nbgrader_config.py").exists():
        config.write_text(CONFIG, encoding="utf-8")
    for assignment, paths in lessons.items():
        source, results = directory / "source" / assignment, results_folder(directory, assignment)
        if not source.exists() and (also_graded or not results.exists()):
            rename(_draft(source, paths, secret), source)
    return list(lessons)


def update(
    directory: Path, assignment: str, solutions: Path = SOLUTIONS, own: Path | None = None
) -> Path:
    """Take an assignment afresh from the lessons. Returns where its old source has gone."""
    source, lessons = directory / "source" / assignment, _lessons(solutions, own)
    if not source.is_dir() or assignment not in lessons:
        raise Refusal(f"{assignment!r} must be an assignment of both {directory} and the lessons.")
    if left_out := _present(source).keys() - {f"{path.stem}.ipynb" for path in lessons[assignment]}:
        raise Refusal(
            f"The lessons lack {', '.join(sorted(left_out))}, whose points would be lost. "
            f"Give your own lessons with --lessons, or first move that file out of {source}."
        )
    draft = _draft(source, lessons[assignment], own_settings(directory).secret)
    old = move_aside(source, directory / "replaced" / assignment)
    try:
        rename(draft, source)
        release(directory, assignment)
    except BaseException:
        shutil.rmtree(source, ignore_errors=True)
        rename(old, source)
        release(directory, assignment)
        raise
    return old


def lacking(directory: Path, own: Path) -> list[str]:
    """The assignments whose source does not have the instructor's own lessons as they are now."""
    secret = own_settings(directory).secret
    return [
        assignment
        for assignment, paths in _lessons(own).items()
        for source in [directory / "source" / assignment]
        if not _notebooks(paths, secret).items() <= _present(source).items()
    ]


def _present(source: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in notebooks_in(source)}


def source_folder(directory: Path) -> Path:
    """Where the course directory has its assignments' lessons."""
    course = nbgrader_settings(directory)
    return Path(course.root, course.source_directory)


def _lessons(*folders: Path | None) -> dict[str, list[Path]]:
    """The lesson files of each assignment, in the order of the folders."""
    lessons: dict[str, list[Path]] = {}
    for folder in filter(None, folders):
        require_private(folder)
        paths = [path for path in lesson_files(folder) if path.parent != folder]
        if not paths:
            raise Refusal(f"Each lesson goes in its assignment's folder, as in {folder}/1-chapter.")
        for path in paths:
            lessons.setdefault(path.parent.name, []).append(path)
    return dict(sorted(lessons.items()))


def _notebooks(lessons: list[Path], secret: str) -> dict[str, bytes]:
    """The solved notebooks, by file name. If two lessons share a name, the later one counts."""
    seed_of = partial(_seed, secret)
    return {
        f"{path.stem}.ipynb": as_bytes(solved_notebook(path, path.parents[1], seed_of))
        for path in lessons
    }


def _draft(source: Path, lessons: list[Path], secret: str) -> Path:
    """An assignment's notebooks in a hidden folder, so that no half assignment is left behind."""
    draft = source.with_name(f".{source.name}")
    shutil.rmtree(draft, ignore_errors=True)
    for name, data in _notebooks(lessons, secret).items():
        is_optional = (source / OPTIONAL / name).exists()
        write_whole(draft / OPTIONAL / name if is_optional else draft / name, data)
    return draft


def release(directory: Path, assignment: str) -> None:
    """`nbgrader generate_assignment`: write release/, and enter the cells in the gradebook."""
    course = nbgrader_settings(directory, assignment)
    quiet = logging.Logger("nbgrader", logging.ERROR)
    try:
        stamp_if_new(course.db_url)
        GenerateAssignment(course, preprocessors=STEPS, force=True, log=quiet).start()
    except DatabaseError as error:
        raise Refusal(f"The gradebook of {directory} cannot be used: {error.orig}.") from None
    except NbGraderException:
        raise Refusal(f"nbgrader cannot release {assignment}, for the reason above.") from None


def own_settings(directory: Path) -> Settings:
    """Read nmsgrade.json. Refuses a directory that this nmsgrade cannot work in."""
    path = directory / SETTINGS
    try:
        found = msgspec.json.decode(path.read_bytes(), type=Settings)
    except FileNotFoundError:
        raise Refusal(f"{directory} is no course directory. `nmsgrade init` makes one.") from None
    except msgspec.DecodeError:
        raise Refusal(f"{path} is damaged. Restore it from a backup.") from None
    if found.format > FORMAT:
        raise Refusal(f"{directory} was made by a newer nmsgrade. Upgrade this one.")
    require_private(directory)
    return found


def _seed(secret: str, exercise: str) -> int:
    return int.from_bytes(hmac.digest(secret.encode(), exercise.encode(), "sha256")[:6])


def nbgrader_settings(directory: Path, assignment: str = "") -> CourseDirectory:
    """nbgrader's view of the directory: its folder names and its database."""
    config, file = Config(), directory / "nbgrader_config.py"
    if file.exists():
        if (root := str(directory.resolve())) not in sys.path:
            sys.path.append(root)  # as under nbgrader, a plugin may be a module beside the config
        config = PyFileConfigLoader(file.name, str(directory)).load_config()
    return CourseDirectory(config=config, root=str(directory.resolve()), assignment_id=assignment)


def load(directory: Path, name: str, memo: Memo | None = None) -> Assignment:
    """An assignment, from the notebooks that are in source/ now."""
    course = nbgrader_settings(directory)
    sources = Path(course.root, course.source_directory)
    paths = source_notebooks(sources)
    own = {path.stem: key for key, path in paths.items() if path.parent == sources / name}
    if not own and results_folder(directory, name).is_dir():
        raise Refusal(
            f"{sources / name} is missing. Restore it from a backup. If you had not edited it, "
            "`nmsgrade init` brings it back."
        )
    if not own:
        names = ", ".join(sorted({key.partition("/")[0] for key in paths}))
        raise Refusal(f"{directory} has no assignment called {name!r}. It has: {names}.")
    editions = {
        key: (memo or Memo()).get(digest(path.read_bytes()), partial(_released_text, path))
        for key, path in paths.items()
    }
    notebooks = {key: read(text.encode()) for key, text in editions.items()}
    beside = (p for p in sorted((sources / name).iterdir()) if not is_litter(p.name))
    data_files = [p for p in beside if p.is_file() and p.suffix != ".ipynb"]
    shared = digest(code_version().encode(), *(path.read_bytes() for path in data_files)).encode()
    return Assignment(
        name,
        {stem: Lesson(notebooks[key], read(paths[key].read_bytes())) for stem, key in own.items()},
        notebooks,
        {stem: json.loads(editions[key]) for stem, key in own.items()},
        data_files,
        course.format_path(course.submitted_directory, STUDENT, name),
        course.format_path(course.autograded_directory, STUDENT, name),
        results_folder(Path(course.root), name),
        {stem: digest(shared, paths[key].read_bytes()) for stem, key in own.items()},
    )


def _released_text(path: Path) -> str:
    try:
        return as_bytes(released(nbformat.read(path, as_version=4))).decode()
    except (ValueError, RuntimeError, nbformat.ValidationError) as error:
        raise Refusal(f"{path} is not a valid nbgrader notebook: {error}") from None
