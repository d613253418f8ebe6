"""IPython runs this file when a kernel starts. It leaves no name among the learner's own."""

__import__("in_tab.packages").packages.install()
__import__("in_tab.files").files.install()
__import__("in_tab.completion").completion.install()
