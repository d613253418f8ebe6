"""On a JupyterHub the students have accounts on this machine, so solutions must be out of reach."""

import os
import shlex
import stat
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from nmsgrade.errors import Refusal

HUB = "JUPYTERHUB_API_URL"  # a hub sets it for each server and service, and for their terminals
KUBERNETES = "KUBERNETES_SERVICE_HOST"
CONTAINER_FILES = (Path("/.dockerenv"), Path("/run/.containerenv"))
FIRST_PERSON, NOBODY = 1000, 65534  # the ids of accounts; lower ones are the system's
PACKAGED = Path(__file__).with_name("solutions")


def require_private(folder: Path) -> None:
    """Refuses a folder of the instructor's that students can enter."""
    if _students_can_enter(folder):
        raise Refusal(
            f"Other accounts on this JupyterHub can read {folder}, which is for solutions. "
            f"Close it with: chmod 700 {shlex.quote(str(folder.resolve()))}"
        )


def require_private_installation() -> None:
    """Refuses this nmsgrade, or another on the PATH, if students can read its solutions."""
    if not _is_shared():
        return
    if not PACKAGED.is_dir():
        require_private(Path(__file__).parents[2])  # a clone, whose history has them too
    pattern = "lib/python*/site-packages/nmsgrade/solutions"
    on_path = [found for one in os.get_exec_path() for found in Path(one).parent.glob(pattern)]
    for folder in (PACKAGED, *on_path):
        if _students_can_enter(folder):
            raise Refusal(
                f"Other accounts on this JupyterHub can read the solutions in {folder}. "
                "If that environment is shared, have `pip uninstall nmsgrade` run in it. "
                "Run `chmod 700 ~`, and install nmsgrade in a virtual environment in your home "
                "folder, as docs/jupyterhub.md shows."
            )


def set_aside_forged(inbound: Path) -> list[Path]:
    """Hide what one account has submitted under another student's name.

    This works only for students who have also submitted from their own account. If all files have
    one owner, as with containers, it finds nothing.
    """
    import pwd

    owners: dict[str, dict[Path, int]] = defaultdict(dict)  # by the student whom a folder names
    for folder in sorted(inbound.glob("[!.]*+*+*")):
        owners[folder.name.rsplit("+", 3)[0]][folder] = folder.lstat().st_uid
    forged = []
    for student, folders in owners.items():
        with suppress(KeyError):  # they have no account here
            if (own := pwd.getpwnam(student).pw_uid) in folders.values():
                forged += [folder for folder, owner in folders.items() if owner != own]
    return [folder.rename(inbound / f".{folder.name}") for folder in forged]  # nbgrader skips these


def _is_shared() -> bool:
    """Whether this is a hub, and not one that gives each person a container of their own."""
    if sys.platform == "win32" or HUB not in os.environ:
        return False
    in_container = KUBERNETES in os.environ or any(map(os.path.exists, CONTAINER_FILES))
    return not in_container or bool(_groups_of_others())


def _groups_of_others() -> set[int]:
    """The primary groups of other people. An extra group, such as one for staff, does not count."""
    import pwd

    people = (one for one in pwd.getpwall() if one.pw_uid >= FIRST_PERSON)
    return {one.pw_gid for one in people if one.pw_uid not in (NOBODY, os.getuid())}


def _students_can_enter(folder: Path) -> bool:
    """Whether students can enter the folder. That is enough, since they know its files' names."""
    if not (_is_shared() and os.path.isdir(folder)):
        return False
    groups, real = _groups_of_others(), folder.resolve()
    return all(
        found.st_mode & (stat.S_IXOTH | (stat.S_IXGRP if found.st_gid in groups else 0))
        for found in map(os.stat, (real, *real.parents))
    )
