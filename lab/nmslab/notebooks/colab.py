"""What is added to a notebook for Google Colab, and how it is removed again before marking.

Colab may give a cell a new id, so each addition is recognised by its text alone.
"""

import hashlib
import re

REMARKS = {"code": "# Added for Colab: {}", "markdown": "<!-- Added for Colab: {} -->"}
RELATIVE_LINK = re.compile(r"\]\(([\w./-]+\.ipynb)\)")
FULL_LINK = re.compile(r'\]\(https?://[^\s()]+ "([\w./-]+\.ipynb)"\)')


def marked(kind: str, text: str) -> str:
    """The source of an added cell. Its last line has a hash, which shows if the text is edited."""
    return f"{text}\n\n{REMARKS[kind].format(hashlib.sha1(text.encode()).hexdigest()[:8])}"


def is_added(kind: str, source: str) -> bool:
    """Whether a cell was added for Colab, and has not been edited."""
    return kind in REMARKS and source == marked(kind, source.rpartition("\n\n")[0])


def full_link(address: str, relative: str) -> str:
    """The end of a link that works without a folder. Its title keeps the lesson's own link."""
    return f']({address} "{relative}")'


def with_relative_links(source: str) -> str:
    """The text with each such link as the lesson has it."""
    return FULL_LINK.sub(r"](\1)", source)
