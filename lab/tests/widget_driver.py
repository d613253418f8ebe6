"""Drive a widget by the messages that the browser sends."""

import html
import re
from uuid import uuid4

from nmslab.text.html import PART


def frame(widget, *actions):
    widget._receive(widget, {"id": uuid4().hex, "actions": list(map(dict, actions))}, [])
    parts = map("".join, widget._sent_parts)
    return re.sub(PART, lambda _: PART + next(parts), widget._frame["html"])


def words(widget, *actions):
    return html.unescape(re.sub("<[^>]+>", "", frame(widget, *actions)))
