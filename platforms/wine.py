"""A Windows computer under `.tools/`: Debian 13's Wine, conda-forge's Python, and this clone.

It needs Debian 12 or newer on x86-64, and `micromamba`. It needs no root, and installs nothing
elsewhere. Debian 12's own Wine is too old for Python 3.12 and for Deno.
"""

import os
import platform
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

CLONE = Path(__file__).resolve().parents[1]
HOME = CLONE / ".tools" / "windows"
ROOT, PYTHON, PREFIX = HOME / "wine", HOME / "python", HOME / "prefix"
WINE, SERVER = ROOT / "usr/lib/wine/wine64", ROOT / "usr/lib/wine/wineserver"
RELEASE, PYTHON_VERSION = "trixie", "3.12"
# Enough for programs with no window, and a C library that is as new as they are.
PACKAGES = ["wine64", "libwine", "libz-mingw-w64", "libc6", "libgcc-s1", "libunwind8", "liblzma5"]

USER = PREFIX / "drive_c/users/Kovács Győző"  # code page 1252 has no ő
SCRIPTS = USER / "venv/Scripts"
ENVIRONMENT = {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # Microsoft's C library, which comes with Python, and nothing that would open a window.
    "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
    "LC_ALL": "C.UTF-8",
    "TZ": "Europe/Budapest",
    "OPENBLAS_NUM_THREADS": "1",
}


def windows_path(path: Path) -> str:
    """What a Windows program calls it. Drive Z: is the whole of Linux."""
    drive, top = ("C:", PREFIX / "drive_c") if path.is_relative_to(PREFIX) else ("Z:", "/")
    return "\\".join([drive, *path.relative_to(top).parts])


def environment() -> dict[str, str]:
    """Windows' own encodings hold, whatever this shell asks of Python."""
    return {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")} | ENVIRONMENT


@contextmanager
def running():
    """Windows, with both packages as the clone has them now. Its programs end with the block."""
    HOME.mkdir(parents=True, exist_ok=True)
    if not SERVER.exists():
        _unpack_wine()
    if not (PYTHON / "python.exe").exists():
        _fetch_python()
    PREFIX.mkdir(exist_ok=True)
    _call(SERVER, "--persistent")
    try:
        _call(WINE, "wineboot")
        _install()
        yield
    finally:
        _call(SERVER, "--kill")


def _unpack_wine() -> None:
    """From the mirror that this computer uses. The server comes last, as the sign of success."""
    if not shutil.which("apt-get"):
        raise RuntimeError("The Windows tests take Wine from Debian, so they need Debian.")
    targets = "indextargets", "--no-release-info", "--format=$(REPO_URI) $(RELEASE)"
    sources = [line.split() for line in _call("apt-get", *targets).splitlines()]
    own = platform.freedesktop_os_release()["VERSION_CODENAME"]
    mirror = next(uri for uri, release in sources if release == own)
    with TemporaryDirectory(dir=HOME) as scratch:
        keys = "[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
        Path(scratch, "sources.list").write_text(f"deb {keys} {mirror} {RELEASE} main\n")
        Path(scratch, "lists/partial").mkdir(parents=True)
        apt = [
            *("apt-get", "-o", f"Dir::Etc::SourceList={scratch}/sources.list"),
            *("-o", "Dir::Etc::SourceParts=-", "-o", f"Dir::State::Lists={scratch}/lists"),
            *("-o", f"Dir::Cache={scratch}", "-o", f"Dir::State::Status={os.devnull}"),
        ]
        _call(*apt, "update")
        _call(*apt, "download", *PACKAGES, "patchelf", folder=scratch)
        shutil.rmtree(ROOT, ignore_errors=True)
        for package in Path(scratch).glob("*.deb"):
            _call("dpkg-deb", "--extract", package, ROOT)
    libraries = ROOT / "usr/lib/x86_64-linux-gnu"
    loader, server = libraries / "ld-linux-x86-64.so.2", SERVER.with_name("wineserver64")
    for program in (WINE, server):
        _call(
            *(loader, "--library-path", libraries, ROOT / "usr/bin/patchelf"),
            *("--set-interpreter", loader, "--force-rpath", "--set-rpath", libraries, program),
        )
    (ROOT / "usr/share/wine/wine").symlink_to(".")  # where the server looks for its code pages
    # As libwine's own installation does: Wine takes a library for its own by this mark.
    zlib = bytearray((ROOT / "usr/x86_64-w64-mingw32/lib/zlib1.dll").read_bytes())
    zlib[64:96] = b"Wine builtin DLL".ljust(32, b"\0")
    (libraries / "wine/x86_64-windows/zlib1.dll").write_bytes(zlib)
    server.rename(SERVER)


def _fetch_python() -> None:
    if not shutil.which("micromamba"):
        raise RuntimeError("The Windows tests take Python from conda-forge. Install micromamba.")
    _call(
        *("micromamba", "create", "--yes", "--prefix", PYTHON, "--platform=win-64"),
        *("--override-channels", "--channel=conda-forge", f"python={PYTHON_VERSION}"),
    )


def _install() -> None:
    """With Windows' own pip, in an environment that is never activated."""
    if not (SCRIPTS / "pip.exe").exists():
        _call(WINE, PYTHON / "python.exe", "-m", "venv", windows_path(SCRIPTS.parent))
    pip = WINE, windows_path(SCRIPTS / "python.exe"), "-m", "pip", "--quiet"  # it cannot print ő
    with TemporaryDirectory(dir=HOME) as scratch:
        for project in (CLONE, CLONE / "grader"):
            build = sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", scratch
            _call(*build, folder=project)
        wheels = [windows_path(wheel) for wheel in Path(scratch).glob("*.whl")]
        _call(*pip, "uninstall", "--yes", "nmslab", "nmsgrade")
        tested = windows_path(CLONE / "constraints.txt")
        _call(*pip, "install", "--no-compile", "--constraint", tested, "pytest", *wheels)


def _call(*command: str | Path, folder: str | Path = HOME) -> str:
    """The output goes to a file, since Wine's services would keep a pipe open."""
    with TemporaryFile() as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        status = subprocess.call(command, cwd=folder, env=environment(), timeout=1200, **streams)
        log.seek(0)
        output = log.read().decode(errors="replace")
    if status:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{output[-3000:]}")
    return output
