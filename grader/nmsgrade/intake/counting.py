"""Which of a student's work counts: of each lesson, the copies in the newest hand-in that has it.

This depends on the history alone, so the order in which downloads are run does not matter.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from nmsgrade.intake import resubmission
from nmsgrade.intake.course_assignment import SECRET, Assignment
from nmsgrade.intake.history import Arrival, HandIn, content, gives_a_time_to, in_order
from nmsgrade.intake.reading import Problems
from nmslab.notebooks.sorting import Copy, Work, sort_out
from nmslab.text.tables import first_few

# What can become of a hand-in, as `nmsgrade run` says it.
REPLACES = "Newer work replaced earlier work"
PASSED_OVER = "Passed over, because newer work counts"
EDITED = "Passed over, because your edit in submitted/ counts. To end that, put this copy there"
NO_LESSON = "No answer could be read, so earlier work counts"
UNDATED = (
    "Passed over for work that was in submitted/ and has no known time. To put both in order, "
    "run the download that it came in"
)

Files = Callable[[Mapping[str, str]], dict[str, bytes]]  # from their digests


@dataclass(eq=False)
class SortedHandIn:
    """A hand-in, sorted out."""

    hand_in: HandIn
    copies: dict[str, list[Copy]]  # by lesson of this assignment
    unread: Problems  # about each file that cannot be read, and so may hold any lesson
    strays: Problems  # about each notebook that is empty, or is no lesson of this assignment
    rejected: list[bytes]  # the notebooks of both kinds
    unused: dict[str, bytes]

    def notebooks(self, lesson: str) -> frozenset[bytes]:
        return frozenset(copy.data for copy in self.copies[lesson])

    def files(self, lesson: str) -> frozenset[object]:
        """The lesson's notebooks, each with the files that it uses."""
        return frozenset((c.data, frozenset(c.files.items())) for c in self.copies[lesson])

    def version(self, lesson: str) -> frozenset[object]:
        """What the student wrote for it. Running and saving a notebook again changes nothing."""
        return frozenset(map(_writing, self.copies[lesson]))


def _writing(copy: Copy) -> object:
    plan = copy.plan
    written = {id_: (cell.source, cell.attachments) for id_, cell in plan.written.items()}
    texts = json.dumps([plan.own_text, plan.sources, written], sort_keys=True)
    return texts, frozenset(copy.files.items())


@dataclass
class WorkThatCounts:
    """What to grade, and what to tell the instructor about it."""

    history: list[SortedHandIn]  # oldest first
    source: dict[str, SortedHandIn] = field(default_factory=dict)  # by lesson: the one that counts
    unread: dict[str, list[str]] = field(default_factory=dict)  # by lesson: why it has no score
    notes: list[str] = field(default_factory=list)

    @property
    def copies(self) -> dict[str, list[Copy]]:
        return {lesson: one.copies[lesson] for lesson, one in self.source.items()}

    @property
    def problems(self) -> list[str]:
        return list(dict.fromkeys(why for whys in self.unread.values() for why in whys))

    def arrivals(self, lesson: str) -> list[list[Arrival]]:
        """For each version of the lesson, the times at which it came. The last version counts."""
        versions: dict[object, list[Arrival]] = {}
        own: list[Arrival] = []
        for one in self.history:
            if one.hand_in.is_only_a_time:
                for earlier in versions.values():
                    earlier.append(one.hand_in.arrival)
            elif lesson in one.copies:
                if one.hand_in.is_repair:  # it has the time of the work that it repairs
                    own = versions.setdefault(one.version(lesson), [*own] or [Arrival()])
                else:
                    own = versions.setdefault(one.version(lesson), [])
                    own.append(one.hand_in.arrival)
        counting = versions.pop(self.source[lesson].version(lesson))
        return [*versions.values(), counting]

    def fate(self, hand_in: HandIn) -> str:
        """What became of a hand-in, or "" if there is nothing to report."""
        place, own = next((n, one) for n, one in enumerate(self.history) if one.hand_in is hand_in)
        if self.source and not own.copies:
            return NO_LESSON
        fate = ""
        for lesson in own.copies:
            counting = self.source[lesson]
            if own.version(lesson) != counting.version(lesson):
                if counting.hand_in.is_repair:
                    return EDITED
                is_dated = any(
                    gives_a_time_to(counting.hand_in, one.hand_in) for one in self.history
                )
                is_found = counting.hand_in.clock == "found"
                return UNDATED if is_found and not is_dated else PASSED_OVER
            older = [one for one in self.history[:place] if lesson in one.copies]
            if own is counting and older and older[-1].version(lesson) != own.version(lesson):
                fate = REPLACES
        return fate


def work_that_counts(hand_ins: Sequence[HandIn], assignment: Assignment) -> WorkThatCounts:
    """A lesson that is in neither `source` nor `unread` was not handed in."""
    found = WorkThatCounts(_sorted_out(in_order(hand_ins), assignment))
    for lesson in assignment.lessons:
        holders = [one for one in found.history if lesson in one.copies]
        if holders:
            found.source[lesson] = _newest(holders, lesson)
            found.notes += _passed_over(holders, found.source[lesson], lesson)
        elif reasons := _why_unread(found.history, lesson, list(assignment.lessons)):
            found.unread[lesson] = reasons
    found.notes += _remarks(found)
    return found


def _sorted_out(hand_ins: list[HandIn], assignment: Assignment) -> list[SortedHandIn]:
    def files(digests: Mapping[str, str]) -> dict[str, bytes]:
        return {name: content(assignment.results, hand_ins, key) for name, key in digests.items()}

    works: dict[str, Work] = {}  # each download of a term may hold the same files again
    everything = []
    for hand_in in hand_ins:
        others = _lent(hand_ins, hand_in) | hand_in.others
        if (key := repr((hand_in.notebooks, others))) not in works:
            notebooks = files(hand_in.notebooks).items()
            works[key] = sort_out(notebooks, files(others), assignment.course, assignment.recognise)
        everything.append(_sorted(hand_in, works[key], files, assignment))
    _drop_untouched(everything)
    return everything


def _drop_untouched(history: list[SortedHandIn]) -> None:
    """A lesson without any answer, as a fresh folder has, counts as not handed in again.

    Only the instructor can replace answers by blanks, with an edit that has nothing else.
    """
    answered: set[str] = set()  # lessons
    for one in history:
        done = {n for n, own in one.copies.items() if any(c.plan.attempted for c in own)}
        if done or not one.hand_in.is_repair:
            for name in answered - done:
                one.copies.pop(name, None)
        answered |= done


def _lent(hand_ins: list[HandIn], borrower: HandIn) -> dict[str, str]:
    """Files that it lacks and another hand-in has, such as a module that was not sent again."""
    own = {PurePosixPath(name).name for name in borrower.others}
    lent = {}
    for lender in hand_ins:
        for name, key in lender.others.items():
            path, home = PurePosixPath(name), _home(lender)
            if path.name not in own and path.is_relative_to(home):
                lent[str(_home(borrower) / path.relative_to(home))] = key
    return lent


def _home(hand_in: HandIn) -> PurePosixPath:
    """The folder of its notebooks."""
    paths = map(PurePosixPath, hand_in.notebooks or hand_in.others or [""])
    return min(paths, key=lambda path: len(path.parts)).parent


def _sorted(hand_in: HandIn, work: Work, files: Files, assignment: Assignment) -> SortedHandIn:
    lessons = {name: f"{assignment.name}/{name}" for name in assignment.lessons}
    copies = {name: work.copies[key] for name, key in lessons.items() if key in work.copies}
    rejected = files({n: hand_in.notebooks[n] for n in (*work.unreadable, *work.foreign)})
    unread = dict(hand_in.problems)
    strays = {f"{name} is no notebook of this course": [name] for name in work.foreign}
    for name, why in work.unreadable.items():
        (unread if rejected[name].strip() else strays)[f"{name}: {why}"] = [name]
    if not copies:
        elsewhere = sorted({lesson.partition("/")[0] for lesson in work.copies})
        for other in elsewhere:
            place = "the optional lessons" if other == assignment.name else other
            strays[f"the notebooks belong to {place}"] = []
    given = {*assignment.given_files, SECRET}
    own = [name for name in work.unused if PurePosixPath(name).name not in given]
    unused = files({name: key for name, key in hand_in.others.items() if name in own})
    return SortedHandIn(hand_in, copies, unread, strays, list(rejected.values()), unused)


def _newest(holders: list[SortedHandIn], lesson: str) -> SortedHandIn:
    """The last hand-in that brought something new for the lesson."""
    newest, counted = holders[0], set()
    previous: dict[str, SortedHandIn] = {}  # by clock
    for one in holders:
        hand_in, notebooks = one.hand_in, one.notebooks(lesson)
        before, previous[hand_in.clock] = previous.get(hand_in.clock), one
        if hand_in.clock not in ("edit", "found"):
            if before and before.files(lesson) == one.files(lesson):
                continue  # it was only downloaded or packed once more
            was_replaced = notebooks in counted and notebooks != newest.notebooks(lesson)
            if was_replaced and not (before and _is_surely_later(hand_in, before.hand_in)):
                continue
        newest = one
        counted.add(notebooks)
    return newest


def _is_surely_later(hand_in: HandIn, before: HandIn) -> bool:
    """Whether a student who goes back to work that was replaced must have meant to."""
    return hand_in.clock != "disk" or hand_in.attempt > before.attempt


def _passed_over(holders: list[SortedHandIn], newest: SortedHandIn, lesson: str) -> list[str]:
    firsts = {one.version(lesson): one for one in reversed(holders)}
    del firsts[newest.version(lesson)]
    origins = sorted({one.hand_in.origin for one in firsts.values()})
    return [resubmission.passed_over(lesson, newest.hand_in.origin, origins)] if firsts else []


def _why_unread(history: list[SortedHandIn], lesson: str, lessons: list[str]) -> list[str]:
    """Why an absent lesson cannot be given 0: a file that was handed in may be that very work."""
    problems = {why: files for one in history for why, files in (one.unread | one.strays).items()}
    if not any(one.copies for one in history):
        return list(problems) or ["no notebook was handed in"]
    if named := [why for why, files in problems.items() if _is_named_after(files, [lesson])]:
        return named
    unnamed = {
        one: [why for why, files in one.unread.items() if not _is_named_after(files, lessons)]
        for one in history
    }
    if any(one.copies and not unnamed[one] for one in history):
        return []  # that hand-in has earned a score, which no other file takes away
    return [why for whys in unnamed.values() for why in whys]


def _is_named_after(files: list[str], lessons: list[str]) -> bool:
    return any(lesson in file for file in files for lesson in lessons)


def _remarks(found: WorkThatCounts) -> list[str]:
    """What was left out of the hand-ins, and which lessons the newest one lacks."""
    last, copies = found.history[-1], [copy for own in found.copies.values() for copy in own]
    used = {data for copy in copies for data in copy.files.values()}
    notes = []
    for one in found.history:
        if one is last or one in found.source.values():
            notes += one.hand_in.notes
            unused = {data: name for name, data in one.unused.items() if data not in used}
            if names := sorted(unused.values()):
                notes.append(f"no notebook uses {first_few(names)}")
        notes += [why for why in (*one.unread, *one.strays) if why not in found.problems]
    earlier = [lesson for lesson in found.source if lesson not in last.copies]
    if earlier and not last.hand_in.is_repair:
        notes.append(resubmission.not_sent_again(earlier))
    return list(dict.fromkeys(notes))
