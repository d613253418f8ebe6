"""Times as people type and read them. As in nbgrader's gradebook, a moment is UTC, with no zone."""

import os
import re
import sys
from datetime import UTC, date, datetime, time
from pathlib import Path
from time import tzname
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from nbgrader.utils import parse_utc

from nmsgrade.errors import Refusal
from nmslab.text.numbers import count


def zone(name: str) -> ZoneInfo:
    """The zone of this name. Without a name, this computer's."""
    try:
        return ZoneInfo(name := name or _own_zone())
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Refusal(
            f"{name!r} is no time zone. Name yours, as in --timezone Europe/Budapest."
        ) from None


def _own_zone() -> str:
    if sys.platform == "win32":  # Windows has no /etc/localtime, and its own names for the zones
        from tzlocal import get_localzone_name

        return get_localzone_name()
    own = os.environ.get("TZ", "").lstrip(":") or "/etc/localtime"
    if own.startswith("/"):
        own = str(Path(own).resolve()) if Path(own).exists() else "UTC"
    return re.sub(r".*/zoneinfo[^/]*/", "", own)  # macOS may have zoneinfo.default


def utc(clock: datetime, where: ZoneInfo) -> datetime:
    """The moment at which a clock in that zone shows this time."""
    return clock.replace(tzinfo=clock.tzinfo or where).astimezone(UTC).replace(tzinfo=None)


def typed(text: str, where: ZoneInfo) -> datetime:
    """The moment that a person typed. A date alone means the end of that day. If the clocks go back
    and repeat an hour, the later one is meant."""
    try:
        try:
            clock = datetime.combine(date.fromisoformat(text), time(23, 59, 59))
        except ValueError:
            clock = datetime.fromisoformat(text)
        return max(utc(clock.replace(fold=fold), where) for fold in (0, 1))
    except (ValueError, OverflowError):
        raise Refusal(f'{text!r} is no date. Write "2026-03-01 18:00", or 2026-03-01.') from None


def of_timestamp(timestamp: str, usual: ZoneInfo) -> datetime | None:
    """The moment in a timestamp.txt, if it is clear. Without a zone, it is in the `usual` one.

    nbgrader would take +0100 for 100 seconds, an unknown zone for UTC, and 02.03. for February.
    """
    pattern = r"(\d{4})[-/.](\d\d)[-/.](\d\d)(?:[ T]([\d:.]+) ?(\S*))?"
    if not (match := re.fullmatch(pattern, timestamp)):
        return None
    year, month, day, hour, where = match.groups("")
    clock = f"{year}-{month}-{day} {hour or '00:00'}"
    try:
        if where in tzname:  # such as CEST, which we can read only if it is this computer's zone
            return parse_utc(timestamp)
        if where.startswith(("+", "-")) or where in ("", "Z"):
            return utc(datetime.fromisoformat(clock + where), usual)
        return utc(datetime.fromisoformat(clock), zone(where))
    except (Refusal, ValueError, OverflowError):
        return None


def shown(moment: datetime, where: ZoneInfo) -> str:
    """A moment as text, such as `Sun 1 Mar 2026, 18:00 Europe/Budapest (UTC+01:00)`."""
    clock = moment.replace(tzinfo=UTC).astimezone(where)
    offset = "" if where.key == "UTC" else f" (UTC{clock.isoformat()[-6:]})"
    return f"{clock:%a} {clock.day} {clock:%b %Y, %H:%M} {where.key}{offset}"


def duration(seconds: float) -> str:
    """A duration as text, such as `1 day 2 hours`."""
    minutes = max(int(seconds // 60), 1)
    parts = {"day": minutes // 1440, "hour": minutes // 60 % 24, "minute": minutes % 60}
    return " ".join([count(amount, unit) for unit, amount in parts.items() if amount][:2])
