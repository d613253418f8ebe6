"""How late each lesson is, and what that costs. Points are deducted only for a proven time.

nbgrader's timestamp.txt is the time of a hand-in. Canvas has a flag, and no time. Moodle has two
times: its zip shows when the work was saved, and its worksheet when the student last changed
anything, or pressed Submit. The worksheet's time is that of our copy if it is close to the saving,
or if the zip was made after it. If neither is known, the earlier of the two counts.
"""

import logging
import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties

from nmsgrade.errors import Refusal
from nmsgrade.gradebook import times
from nmsgrade.gradebook.course import nbgrader_settings
from nmsgrade.gradebook.decisions import Lateness, Uploads
from nmsgrade.gradebook.roster import Roster
from nmsgrade.intake.history import Arrival, timestamp_of
from nmsgrade.judging.results import Result

DAY = 86400
MINUTE = timedelta(minutes=1)  # a worksheet leaves out the seconds
SAVE_TO_SUBMIT = 5 * MINUTE  # a save and a submit so close together are one hand-in
ZONE_STEP = 15 * MINUTE

# Headings in the report.
LATE = "Late"
REPLACED = "Late work replaced earlier work"
NEWER_IN_MOODLE = "Moodle has a later change than the graded work"
OLD_WORKSHEET = "The worksheet is older than the graded work"
UNREAD_TIME = "The timestamp.txt cannot be read"
UNKNOWN = "No time of submission is known"
NO_WORKSHEET = "Saved after the due date, and in no worksheet"
LESS_IN_MOODLE, MORE_IN_MOODLE = "Less late in Moodle", "Later in Moodle"


@dataclass(frozen=True)
class Policy:
    """What lateness costs."""

    words: str
    penalty: Callable[[str, float, float], float]  # for one notebook, as in nbgrader's plugins


def policy(directory: Path, per_day: float | None) -> Policy:
    """The late policy: `per_day` per cent a day, or else what nbgrader_config.py says."""
    if per_day is not None:
        return Policy(
            f"late work loses {per_day:g}% of its points for each day that has begun",
            lambda _, score, seconds: score * per_day / 100 * math.ceil(seconds / DAY),
        )
    config, quiet = nbgrader_settings(directory).config, logging.Logger("nbgrader", logging.ERROR)
    try:
        step = AssignLatePenalties(config=config, log=quiet)
        plugin = step.plugin_class(parent=step, log=quiet)
    except Exception as error:  # the plugin is the instructor's code, and may raise anything
        raise _broken(error) from None
    words = f"{type(plugin).__name__} in nbgrader_config.py sets the penalty for late work"
    if type(plugin) is LateSubmissionPlugin:
        is_zero = plugin.penalty_method == "zero"
        words = "late work scores 0, by nbgrader_config.py" if is_zero else "nothing is deducted"

    def penalty(student: str, score: float, seconds: float) -> float:
        try:
            points = float(plugin.late_submission_penalty(student, score, seconds) or 0)
        except Exception as error:
            raise _broken(error) from None
        if math.isnan(points):
            raise _broken(ValueError("the penalty is not a number"))
        return points

    return Policy(words, penalty)


def _broken(error: Exception) -> Refusal:
    return Refusal(f"The late policy in nbgrader_config.py fails: {error!r:.300}")


@dataclass(frozen=True)
class Timing:
    """How late one version of a lesson is, by one student's due date."""

    late: bool | None  # None if it is not known
    seconds: float = 0  # how late it is proven to be
    moment: datetime | None = None  # the proven time of the hand-in
    doubt: str = ""  # a heading for the report, if Moodle disagrees
    saved: datetime | None = None  # when it was saved, if that does not prove that it is late


class Deadline:
    """An assignment's rules for late work."""

    def __init__(self, directory: Path, roster: Roster) -> None:
        self.directory, self.roster, self.decisions = directory, roster, roster.decisions

    @cached_property
    def policy(self) -> Policy:
        return policy(self.directory, self.decisions.per_day)

    def apply(self, result: Result, arrivals: Mapping[str, list[list[Arrival]]]) -> None:
        """Set the result's lateness, penalty and remarks, from each version of each lesson."""
        student, ids, due = result.student, self.roster.ids(result.student), self.decisions.due
        hand_ins = self.roster.work[student]
        due = due and max(due, self.decisions.extension(ids) or due)
        if by_hand := self.decisions.time(ids, timestamp_of(hand_ins)):
            arrivals = dict.fromkeys(arrivals, [[Arrival(by_hand.isoformat())]])
        timings = {
            lesson: [self._of_version(student, own, due) for own in versions]
            for lesson, versions in arrivals.items()
        }
        counting = {lesson: own[-1] for lesson, own in timings.items()}
        result.penalties = {
            lesson: self._penalty(result, lesson, timing.seconds)
            for lesson, timing in counting.items()
            if timing.seconds
        }
        result.penalty = round(sum(result.penalties.values()), 2)
        result.late = any(timing.late for timing in counting.values())

        remarks = {}
        if result.late:
            remarks[LATE] = self._how_late(result, list(counting.values()))
        saves = [one.arrival for one in hand_ins if one.arrival.saved]
        changes = [moment for one in saves for moment in self._uploads(student, one)]
        was_on_time = due and any(moment <= due for moment in changes)
        if replaced := [
            lesson
            for lesson, (*earlier, last) in timings.items()
            if last.late and (any(not one.late for one in earlier) or was_on_time and not earlier)
        ]:
            remarks[REPLACED] = ", ".join(replaced)
        last = max(changes, default=None)
        if last and all(last > self._current_until(student, one) for one in saves):
            remarks[NEWER_IN_MOODLE] = self._shown(last)
        for timing in counting.values():
            if due and timing.saved:
                remarks[NO_WORKSHEET] = f"Saved {self._shown(timing.saved)}."
            elif due and timing.late is None:
                remarks[UNKNOWN] = "The work may be late."
            is_waived = timing.doubt == MORE_IN_MOODLE and due != self.decisions.due
            if due and timing.doubt and not is_waived:
                remarks[timing.doubt] = f"It was due by {self._shown(due)}."
        result.remarks |= remarks

    def _of_version(self, student: str, arrivals: list[Arrival], due: datetime | None) -> Timing:
        """The timing of one version. If it arrived several times, the earliest counts."""
        by_hand = [one for one in arrivals if one.by_hand]
        if text := by_hand and by_hand[-1].timestamp:
            if not (moment := times.of_timestamp(text, self.decisions.zone)):
                raise Refusal(
                    f"{text!r} in the timestamp.txt of {student} is no time. "
                    "Write it as 2026-03-02 09:00, with a zone such as UTC after it if you like."
                )
            return _against(due, moment)
        timings = [self._timing(student, one, due) for one in arrivals if not one.by_hand]
        timings.append(Timing(None))
        return min(
            timings, key=lambda one: (one.late is None, one.seconds, not one.saved, bool(one.doubt))
        )

    def _timing(self, student: str, arrival: Arrival, due: datetime | None) -> Timing:
        if moment := times.of_timestamp(arrival.timestamp, times.zone("UTC")):
            return _against(due, moment)
        if arrival.timestamp:
            return Timing(None, doubt=UNREAD_TIME)
        if not arrival.saved:
            return Timing(arrival.late)
        saved, uploads = self._moment(arrival.saved), self._uploads(student, arrival)
        if later := [moment for moment in uploads if moment > saved - MINUTE]:
            change = min(later)
            moment = change if change <= self._current_until(student, arrival) else saved
            return _against_moodle(due, moment, change, uploads[change])
        if due and saved <= due:
            return Timing(False)
        if uploads:
            change = max(uploads)
            return replace(
                _against_moodle(due, change, change, uploads[change]), doubt=OLD_WORKSHEET
            )
        return Timing(None, saved=saved)  # only the worksheet tells of Moodle's extensions

    def _in_worksheets(self, student: str, arrival: Arrival) -> Uploads:
        """When this account, or this group, changed its work, on the worksheets' own clock."""
        return self.decisions.uploads.get(self.roster.groups.get(student, arrival.moodle_id), {})

    def _uploads(self, student: str, arrival: Arrival) -> Uploads:
        """The times of `_in_worksheets`, in UTC."""
        uploads, zone = self._in_worksheets(student, arrival), self.decisions.worksheet_zone
        return {times.utc(clock, zone): lateness for clock, lateness in uploads.items()}

    def _current_until(self, student: str, arrival: Arrival) -> datetime:
        """Up to this moment, Moodle is known to have had no newer work."""
        clocks = [one.current_until for one in self.roster.work[student] if one.arrival == arrival]
        clocks.append(arrival.saved and arrival.saved + SAVE_TO_SUBMIT)
        return self._moment(max(filter(None, clocks)))

    def _moment(self, clock_of_site: datetime) -> datetime:
        return times.utc(clock_of_site - self._site_ahead, self.decisions.worksheet_zone)

    @cached_property
    def _site_ahead(self) -> timedelta:
        """How far the zip's clock is ahead of the worksheet's: the gap that most students have."""
        gaps: dict[datetime, timedelta] = {}
        for student, hand_ins in self.roster.work.items():
            for one in (hand_in.arrival for hand_in in hand_ins):
                if one.saved and (change := max(self._in_worksheets(student, one), default=None)):
                    gaps[change] = max(one.saved - change, gaps.get(change, timedelta.min))
        votes = Counter(
            ahead
            for gap in gaps.values()
            if -MINUTE < (ahead := round(gap / ZONE_STEP) * ZONE_STEP) - gap <= SAVE_TO_SUBMIT
        )
        for ahead, count in votes.most_common(1):
            if count > max(len(gaps) / 2, 1) and abs(ahead) < timedelta(days=1):
                return ahead
        return timedelta()

    def _penalty(self, result: Result, lesson: str, seconds: float) -> float:
        """One lesson's penalty. As in nbgrader, it is between 0 and the lesson's score."""
        score = sum(answer.score or 0 for answer in result.answers if answer.lesson == lesson)
        penalty = self.policy.penalty(result.student, score, seconds)
        return round(max(min(penalty, score), 0), 2)

    def _how_late(self, result: Result, timings: list[Timing]) -> str:
        worst = max(timings, key=lambda timing: timing.seconds)
        if not worst.seconds or not worst.moment:
            return "The LMS says so. Nothing is deducted here."
        cost = f"{result.penalty:g} taken off" if result.penalty else "nothing is deducted"
        late = times.duration(worst.seconds)
        return f"Handed in {self._shown(worst.moment)}, {late} late; {cost}."

    def _shown(self, moment: datetime) -> str:
        return times.shown(moment, self.decisions.zone)


def _against(due: datetime | None, moment: datetime) -> Timing:
    if not due:
        return Timing(None)
    seconds = max((moment - due).total_seconds(), 0)
    return Timing(seconds > 0, seconds, moment)


def _against_moodle(
    due: datetime | None, moment: datetime, change: datetime, told: Lateness
) -> Timing:
    """The timing by our due date or by Moodle's, whichever is less late. If we have no due date,
    Moodle's says only whether the work is late."""
    if told.most is None:
        return _against(due, moment)
    moodles = _against(change - timedelta(seconds=told.most), moment)
    if not due:
        return Timing(moodles.late)
    ours, doubt = _against(due, moment), ""
    if ours.seconds >= moodles.seconds + MINUTE.seconds:
        doubt = LESS_IN_MOODLE
    elif told.least > max((change - due).total_seconds(), 0) + MINUTE.seconds:
        doubt = MORE_IN_MOODLE
    return replace(min(ours, moodles, key=lambda timing: timing.seconds), doubt=doubt)
