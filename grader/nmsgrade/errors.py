"""The one exception that the command line reports without a traceback."""


class Refusal(Exception):
    """A problem that the user can fix. Its text names the cause."""
