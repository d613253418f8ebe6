"""The one exception that the command line reports without a traceback."""


class Refusal(Exception):
    """Something that the user can put right. Its text names the cause."""
