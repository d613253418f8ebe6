"""IPython runs this file when a kernel starts. It leaves no name among the learner's own."""

__import__("in_tab.kernel").kernel.install()
