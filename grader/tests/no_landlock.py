"""Make a process, and all that it starts, see a kernel that has no Landlock."""

import errno

import pyseccomp


def hide_landlock():
    """For `preexec_fn`."""
    calls = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    calls.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
    calls.load()
