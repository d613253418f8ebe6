"""The hand-in zip of the browser edition, whose page holds the files and passes them in as JSON."""

import json
from base64 import b64decode, b64encode

from nmslab.notebooks.archive import packed
from nmslab.notebooks.files import is_litter
from nmslab.notebooks.sorting import own_work


def hand_in(listing: str) -> str:
    """Make the zip. The listing is JSON: [path, bytes] pairs, oldest first. The result is JSON with
    the zip's name and bytes. All bytes are in base 64."""
    files = {path: b64decode(data) for path, data in json.loads(listing) if not is_litter(path)}
    notebooks = [(path, data) for path, data in files.items() if path.endswith(".ipynb")]
    others = {path: data for path, data in files.items() if not path.endswith(".ipynb")}
    assignment, data = packed(own_work(notebooks, others, "this folder"))
    return json.dumps({"name": f"{assignment}-hand-in.zip", "data": b64encode(data).decode()})
