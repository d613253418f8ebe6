"""The hand-in zip of the browser edition, whose page holds the files and passes them in as JSON."""

import json
from base64 import b64encode

from nmslab.handin.archive import packed
from nmslab.handin.choose import sort_out
from nmslab.handin.notebooks import COURSE, Recogniser, lessons_in


def hand_in(notebooks: str) -> str:
    """From [name, text] pairs, oldest first, to the zip's file name and its bytes in base 64."""
    lessons = lessons_in(COURSE)
    files = [(name, text.encode(errors="replace")) for name, text in json.loads(notebooks)]
    work = sort_out(files, lessons, Recogniser(lessons))
    if not work.copies and not work.unreadable:
        raise ValueError("There is no notebook of an assignment in this folder.")
    assignment, data = packed(work)
    return json.dumps({"name": f"{assignment}-hand-in.zip", "data": b64encode(data).decode()})
