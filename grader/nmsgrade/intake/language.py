"""Moodle's dates and durations, in whichever language it wrote them."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from nmsgrade.intake.names import folded

SECONDS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "minute": 60, "second": 1}
MONTHS = "january february march april may june july august september october november december"
HALVES = {"am": 0, "pm": 12}
TIME = re.compile(r"(?P<date>.{8,80}?)\b(?P<hour>\d\d?)[:.h](?P<minute>\d\d)\D{0,12}")


@dataclass
class Language:
    """Each name is spelt as `_spaced` gives it. A unit with no space after it takes any ending."""

    months: dict[str, int]
    units: dict[str, int]  # in seconds
    halves: dict[str, int]  # the hour at which `am` or `pm` starts
    signs: set[str]  # the names that tell it from other languages

    def time(self, cell: str) -> datetime | None:
        """The year, the month's name and the day may come in any order, before the clock."""
        if not (clock := TIME.fullmatch(folded(cell))):
            return None
        date, hour, whole = _spaced(clock["date"]), int(clock["hour"]), _spaced(cell)
        for start in (start for name, start in self.halves.items() if name in whole):
            hour = start + hour % 12
        try:
            month = max((name for name in self.months if name in date), key=len)
            day, year = sorted(map(int, re.findall(r"\d+", date.replace(month, " ", 1))))
            moment = datetime(year, self.months[month], day, hour, int(clock["minute"]))
        except ValueError:
            return None
        return moment if 2000 <= year < 2100 else None  # the years of no other calendar

    def duration(self, text: str) -> tuple[int, int] | None:
        """The least and the most seconds. Moodle gives the two largest units and drops the rest,
        so `1 day` may be 59 minutes more."""
        amounts = {}
        for amount, words in re.findall(r"(\d{1,3})(\D*)", _spaced(text)):
            if not (fitting := [name for name in self.units if words.startswith(name)]):
                return None
            amounts[self.units[max(fitting, key=len)]] = int(amount)
        least = sum(unit * amount for unit, amount in amounts.items())
        second_unit = max((unit for unit in SECONDS.values() if unit < max(amounts)), default=1)
        return least, least + second_unit - 1


ENGLISH = Language(
    months={f" {name} ": number for number, name in enumerate(MONTHS.split(), 1)},
    units={f" {name[:3]}": seconds for name, seconds in SECONDS.items()},
    halves={f" {name} ": hour for name, hour in HALVES.items()},
    signs=set(),
)


def language_of(text: str) -> Language:
    """The language whose names for months, days and units best fit this text.

    Only languages that are official in some country are tried.
    """
    from babel import core, localedata  # only now, as it takes half a second to load them all

    countries = core.get_global("territory_languages").values()
    codes = {code for own in countries for code, use in own.items() if use["official_status"]}
    languages = [_language(localedata.load(c)) for c in sorted(codes) if localedata.exists(c)]
    text = _spaced(text)
    return max(languages, key=lambda one: sum(len(name) for name in one.signs if name in text))


def _language(data: dict[str, Any]) -> Language:
    """From Babel's plain data: once it has read several, `Locale` gives one language the names
    of another. The English names are those of a server that lacks the language's own."""
    in_dates, alone = data["months"]["format"], data["months"]["stand-alone"]
    months = dict(_names(in_dates["wide"], in_dates["abbreviated"], alone["wide"]))
    periods = _names(data["day_periods"]["format"]["abbreviated"])
    halves = {name: HALVES[key] for name, key in periods if key in HALVES}
    units: dict[str, int] = {}
    for unit, seconds in SECONDS.items():
        forms = data["unit_patterns"][f"duration-{unit}"]
        units |= {name.rstrip(): seconds for name, _ in _names(forms.get("long"))}
        units |= {name: seconds for name, _ in _names(forms.get("short"))}
    signs = {*months, *halves, *units, *dict(_names(data["days"]["format"]["wide"]))}
    return Language(ENGLISH.months | months, ENGLISH.units | units, ENGLISH.halves | halves, signs)


def _names(*tables: object) -> list[tuple[str, Any]]:
    """Each name with its key. A table may also be an alias of another, or an alias and its own."""
    own = (table[1] if isinstance(table, tuple) else table for table in tables)
    pairs = (pair for table in own if isinstance(table, dict) for pair in table.items())
    names = ((_spaced(name.replace("{0}", "")), key) for key, name in pairs)
    return [(name, key) for name, key in names if any(map(str.isalpha, name))]


def _spaced(text: str) -> str:
    """Words and numbers with a space on either side, so that `in` finds only whole ones."""
    text = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded(text))
    words = re.findall(r"\d{1,9}|[^\d ]+", text)
    return f" {' '.join(str(int(word)) if word.isdecimal() else word for word in words)} "
