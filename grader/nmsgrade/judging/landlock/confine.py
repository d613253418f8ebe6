"""Give up every right that running a notebook does not need.

Landlock limits which files can be opened, and seccomp which system calls can be made. Both are the
Linux kernel's own, need no root, work inside containers, and cannot be undone.
"""

import ctypes
import errno
import fcntl
import os
import site
import socket
import sys
import sysconfig
import termios
from collections.abc import Collection, Iterator
from pathlib import Path

import pyseccomp as seccomp
from landlock import FSAccess, Ruleset

from nmsgrade.packages import LAB, LIBRARY_DATA

SYSTEM_FILES = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/dev/urandom"]
LIBRARY = LAB["nmslab"]
READ = FSAccess.READ_FILE | FSAccess.READ_DIR
CLONE_THREAD = 0x10000
Readable = dict[Path, FSAccess]

# What is not listed fails: sockets, new processes, signals to others, chmod, ptrace and the rest.
HARMLESS_CALLS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync ftruncate
    fstat stat lstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 umask
    brk mmap munmap mremap mprotect madvise futex set_robust_list rseq membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    recvfrom sendto getsockname nanosleep clock_nanosleep sched_yield sched_getaffinity
    clock_gettime clock_getres gettimeofday time times getrusage getrandom uname sysinfo
    getpid gettid getuid geteuid getgid getegid exit exit_group
""".split()  # noqa: SIM905 (a table reads better so)


def readable_paths(private: Collection[Path]) -> Readable:
    """Python, its libraries and nmslab's data, less anything private that lies among them.

    nmslab's code is loaded already. Its files hold the checks, and the functions under test.
    """
    packages = [*site.getsitepackages(), *(path for path in sys.path if path.endswith("-packages"))]
    packages += site.getsitepackages([sys.base_prefix])
    ours = [Path(folder, name) for folder in packages for name in ("nmsgrade", "nmslab")]
    hidden = {path.resolve() for path in [*private, *ours, LIBRARY] if path.exists()}
    roots = [*SYSTEM_FILES, *packages, sysconfig.get_path("stdlib")]
    roots += [str(LIBRARY / folder) for folder in LIBRARY_DATA]
    roots += [f"{prefix}/lib" for prefix in (sys.prefix, sys.base_prefix)]
    return {
        path: rights for root in roots for path, rights in _around(Path(root).resolve(), hidden)
    }


def _around(path: Path, hidden: Collection[Path]) -> Iterator[tuple[Path, FSAccess]]:
    """The rights to read a path, without the hidden paths in it. Landlock grants whole trees, so a
    tree that holds something hidden is granted in parts."""
    if path in hidden or not os.access(path, os.R_OK):
        return
    if not any(secret.is_relative_to(path) for secret in hidden):
        yield path, READ if path.is_dir() else FSAccess.READ_FILE
        return
    yield path, FSAccess.READ_DIR  # `import` lists a folder to see what is in it
    for child in path.iterdir():
        if not child.is_symlink():
            yield from _around(child, hidden)


def confine(readable: Readable, scratch: Path) -> None:
    """Confine this process, which must have one thread only."""
    ctypes.set_errno(0)  # the landlock package treats even an old errno as a failure
    files = Ruleset()
    for path, rights in readable.items():
        files.allow(path, rules=rights)
    files.allow(os.devnull, rules=FSAccess.all_file())
    files.allow(scratch, rules=FSAccess.all() & ~FSAccess.EXECUTE)
    files.apply()
    _call_filter().load()


def _call_filter() -> seccomp.SyscallFilter:

    def equal(place: int, value: int, mask: int = 2**32 - 1) -> seccomp.Arg:
        return seccomp.Arg(place, seccomp.MASKED_EQ, mask, value)

    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    rules: list[tuple] = [(name,) for name in HARMLESS_CALLS]
    # Before Linux 6.2, Landlock lets a file be emptied by opening it to read, with O_TRUNC.
    for name, flags in [("open", 1), ("openat", 2)]:
        rules += [(name, equal(flags, 0, os.O_TRUNC))]
        rules += [(name, equal(flags, mode, os.O_ACCMODE)) for mode in (os.O_WRONLY, os.O_RDWR)]
    rules += [("clone", equal(0, CLONE_THREAD, CLONE_THREAD))]
    rules += [(name, equal(0, os.getpid())) for name in ("kill", "tgkill")]
    rules += [("prlimit64", equal(0, 0), seccomp.Arg(2, seccomp.EQ, 0))]  # to read, not to set
    rules += [("socketpair", equal(0, socket.AF_UNIX), equal(1, socket.SOCK_STREAM, 0xF))]
    requests = (termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX, termios.TCGETS)
    rules += [("ioctl", equal(1, request)) for request in requests]
    commands = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC)
    rules += [("fcntl", equal(1, command)) for command in commands]
    for rule in rules:
        calls.add_rule(seccomp.ALLOW, *rule)
    # A filter cannot see clone3's flags. Told that there is no such call, libc uses clone.
    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    return calls
