"""Tell whether an error comes from something that this Python lacks, such as a package."""

import dis
import errno
import re
import sys
import traceback
from pathlib import PurePath
from types import FrameType, ModuleType, TracebackType
from typing import Literal, NamedTuple

Kind = Literal["package", "ability", "version", "syntax", "file", "limit", "webassembly"]
CERTAIN = ("package", "ability")  # the other kinds may also be the learner's mistake

REFUSALS = (errno.EPERM, errno.EACCES, errno.ENOSYS, errno.ENOTSUP)
IN_WEBASSEMBLY = sys.platform == "emscripten"  # where NumPy's `int` has 32 bits
TOO_WIDE = re.compile(r"dtype\('int64'\) to dtype\('int32'\)|to C long|out of bounds for int32")
UNKNOWN_KEYWORD = re.compile(r"unexpected keyword argument '(\w+)'")
PROCESSES = {"multiprocessing", "subprocess"}
PACKAGE_FOLDERS = {"site-packages", "dist-packages", "packages"}
OURS = {"nmslab", "nmsgrade"}  # an answer is not allowed to use all of these, so they are no lack
MOST_CAUSES = 10  # how far we follow a chain of exceptions


class Lack(NamedTuple):
    """Something that code needs, and cannot have here."""

    kind: Kind
    what: str  # completes "It needs ..."


MORE_ROOM = Lack("limit", "more time, memory or rights than it has here")
OTHER_PYTHON = Lack("webassembly", "a usual Python: it did better at home than in WebAssembly")


def lack_behind(error: BaseException | None) -> Lack | None:
    """The lack that caused this error, if any. Errors that the learner raises are ignored."""
    for _ in range(MOST_CAUSES):
        if error is None or error.__traceback__ is None:
            break
        if not _is_raised_by_learner(error.__traceback__) and (lack := _lack(error)):
            return lack
        error = error.__cause__ or error.__context__
    return None


def _lack(error: BaseException) -> Lack | None:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    installed = [frame for frame in frames if _is_installed(frame)]
    loading = [package_of(frame) for frame in installed if frame.f_code.co_name == "<module>"]
    is_refused = isinstance(error, OSError) and error.errno in REFUSALS
    is_absent = isinstance(error, ImportError)
    if PROCESSES & set(map(package_of, installed)) and (is_refused or is_absent):
        return Lack("ability", "other processes")
    if loading:  # a package is installed, but importing it fails
        return _missing("package", loading[0], f"the module `{loading[0]}`")
    match error:
        case ModuleNotFoundError(name=str(name)):
            return _missing("version" if "." in name else "package", name, f"the module `{name}`")
        case ImportError(name=str(module)):
            return _missing("version", module, f"another version of `{module}`")
        case AttributeError(obj=ModuleType(__name__=module), name=name):
            return _missing("version", module, f"a version of `{module}` that has `{name}`")
        case AttributeError(name=str(name)) if error.obj is not None:
            return Lack("version", f"a version of Python or NumPy that has `{name}`")
        case TypeError() if keyword := UNKNOWN_KEYWORD.search(str(error)):
            return Lack("version", f"a version of Python or NumPy that takes `{keyword[1]}=`")
        case SyntaxError():
            return Lack("syntax", "a newer Python, unless it was changed after its last run")
        case OSError(filename=str(path)) if not OURS.isdisjoint(PurePath(path).parts):
            return None
        case FileNotFoundError(filename=str(path)):
            return Lack("file", f"the file `{path}`")
        case OSError(filename=str(path)) if is_refused:
            return Lack("ability", f"access to `{path}`")
        case OSError() if is_refused:
            return Lack("ability", "access to the network or the system")
        case RecursionError():
            return None
        case RuntimeError() if IN_WEBASSEMBLY and frames[-1] in installed:
            return Lack("ability", f"a part of `{package_of(installed[0])}` that WebAssembly lacks")
        case TypeError() | OverflowError() if IN_WEBASSEMBLY and TOO_WIDE.search(str(error)):
            return Lack("ability", "64-bit integers")
    return None


def _missing(kind: Kind, module: str, what: str) -> Lack | None:
    return None if module.partition(".")[0] in OURS else Lack(kind, what)


def package_of(frame: FrameType) -> str:
    """The package whose code a frame runs."""
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _is_installed(frame: FrameType) -> bool:
    """Whether a frame runs code that is neither the learner's nor ours."""
    package, folders = package_of(frame), PurePath(frame.f_code.co_filename).parts
    is_added = package not in OURS and not PACKAGE_FOLDERS.isdisjoint(folders)
    return is_added or package in sys.stdlib_module_names or package == "pyodide"


def _is_raised_by_learner(step: TracebackType) -> bool:
    while step.tb_next:
        step = step.tb_next
    instruction = step.tb_frame.f_code.co_code[step.tb_lasti]
    return instruction == dis.opmap["RAISE_VARARGS"] and not _is_installed(step.tb_frame)
