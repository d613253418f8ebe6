"""Workers that the Linux kernel confines. `__main__` and `confine` run beside a learner's code."""
