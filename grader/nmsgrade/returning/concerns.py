"""The submissions that an instructor should look at, and why."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse

from nmsgrade.gradebook import lateness, roster
from nmsgrade.intake.resubmission import is_about_resubmission
from nmsgrade.judging.results import Answer, Result
from nmsgrade.memo import Memo
from nmsgrade.returning import student_values
from nmsgrade.returning.grades import number
from nmsgrade.returning.pages import points
from nmsgrade.returning.similarity.library import LibrarySource
from nmsgrade.returning.similarity.students import Group, similar_answers
from nmsgrade.returning.sources import Sources
from nmsgrade.returning.statistics import Cause, attempted
from nmslab.notebooks.digest import digest

Rows = dict[Group, list[str]]  # students, and what there is to say about them

LOW = 0.5  # of the points that have been marked
ABSENT = "Handed in nothing"
SAME_NUMBER, SAME_ANSWERS = "The same student number", "Nearly the same answers"
LIKE_THE_LIBRARY = "Close to the library's source"
OF_A_GROUP = {SAME_NUMBER, SAME_ANSWERS}  # a row's students are in it together
LIKENESSES = {SAME_ANSWERS, LIKE_THE_LIBRARY}
ADVICE = {  # for the headings of a result's remarks
    lateness.REPLACED: "The later work counts, and with any deduction it may earn less than the "
    "earlier. To waive a deduction, give an extension with nmsgrade due --student. If replaced/ "
    "has the earlier work, you can count that: copy it to submitted/ and run the course directory.",
    lateness.NEWER_IN_MOODLE: "Download the submissions again, and run them. If nothing changes, "
    "the student only pressed Submit at this time, and the time at which they saved counts. To "
    "count this one, write it in their timestamp.txt in submitted/.",
    lateness.OLD_WORKSHEET: "They may be later than it shows. Give nmsgrade roster a new one.",
    lateness.UNREAD_TIME: "Write it again in submitted/, as 2026-03-02 09:00.",
    lateness.UNKNOWN: "Nothing is deducted without a time. For Moodle, run the zip itself, and "
    "give nmsgrade roster a new worksheet. For other work, write a timestamp.txt in submitted/.",
    lateness.NO_WORKSHEET: "Nothing is deducted yet, because only Moodle's worksheet tells of "
    "extensions. Give nmsgrade roster a new one.",
    lateness.LESS_IN_MOODLE: "Moodle has a later due date or an extension for them, or the time "
    "zone is wrong. The smaller lateness counts.",
    lateness.MORE_IN_MOODLE: "Moodle has an earlier due date, or the time zone is wrong. The "
    "smaller lateness counts. Give the zone of your Moodle profile to nmsgrade roster --timezone.",
    roster.TWICE: "If they are one person, use nmsgrade merge.",
    roster.STRANGER: "Use nmsgrade merge, nmsgrade team or nmsgrade remove, or give a newer "
    "roster. Moodle's worksheet must be this assignment's.",
    roster.OWN_WORK: "They have their team's grade. Their own work is kept, and does not count.",
}


@dataclass
class Concern:
    """One heading under "Needs a look"."""

    title: str
    rows: Rows
    advice: str = ""
    is_personal: bool = False  # a reason to talk to the student, and not only to mend the records

    @property
    def count(self) -> int:
        """The number of students."""
        return len(self.students)

    @property
    def students(self) -> list[str]:
        """Everybody under this heading.

        Those who have no feedback page to link to are stored as the details of the row with the key
        `()`.
        """
        linked = (student for group in self.rows for student in group)
        return list(dict.fromkeys([*linked, *self.rows.get((), [])]))


def concerns(
    results: Sequence[Result], sources: Sources, absent: Sequence[str], memo: Memo
) -> list[Concern]:
    """The concerns that arose. Those that may mean a wrong grade come first."""
    library, given = LibrarySource(sources.given_code), digest(ascii(sources.given_code).encode())

    def origin_of(code: str) -> str | None:
        return memo.get((given, code), lambda: library.origin(code))

    def rows(details_of: Callable[[Result], Iterable[str]]) -> Rows:
        """Students with the same details share a row."""
        students: dict[tuple[str, ...], list[str]] = {}
        for result in results:
            if details := tuple(dict.fromkeys(details_of(result))):
                students.setdefault(details, []).append(result.student)
        return {tuple(group): list(details) for details, group in students.items()}

    def remarked(heading: str) -> Rows:
        return rows(lambda r: [r.remarks[heading]] if heading in r.remarks else [])

    numbers = rows(lambda r: [f"`{r.identity}`"] if r.identity else [])
    similar = similar_answers(results, sources, memo)
    models = student_values.model_values(sources)
    found = [
        Concern("Unreadable", rows(lambda r: [r.problem] if r.is_unreadable else [])),
        Concern(
            "Could not be run here",
            rows(lambda r: r.lacks),
            "These answers may be right. They have no score, and neither has the student's total. "
            "To mark one by hand, give it points in Formgrader.",
        ),
        Concern(
            ABSENT,
            {(): list(absent)} if absent else {},
            "Their score is empty, and not 0.",
            is_personal=True,
        ),
        *(Concern(title, remarked(title), text) for title, text in ADVICE.items()),
        Concern(
            "Passed when saved, but not when graded",
            rows(_passed_when_saved),
            "The saved notebook shows these checks passing, but the grader did not give all the "
            "points. A cell may have broken or changed, or the answer may be fitted to the check. "
            "If the work is right, give the points in Formgrader.",
        ),
        Concern(
            "Blank",
            rows(lambda r: ["No question is answered."] if _is_blank(r) else []),
            "The student may have handed in the wrong copy, or may not have saved their work.",
            is_personal=True,
        ),
        Concern(
            "Edited since it was marked",
            rows(lambda r: (f"`{answer.id}`" for answer in r.answers if answer.changed)),
        ),
        Concern(
            "Possible tampering",
            rows(lambda r: r.tampering),
            "This code may be an attempt to cheat the checks, or only curiosity. Read it first.",
            is_personal=True,
        ),
        Concern(
            SAME_NUMBER,
            {g: row for g, row in numbers.items() if len(g) > 1},
            is_personal=True,
        ),
        Concern(
            "The model answers' name",
            rows(lambda r: student_values.of_the_model(r, models)),
            "With this value of student, the model answers are right. Ask where it came from.",
            is_personal=True,
        ),
        Concern(
            "A name or number that does not fit the roster",
            rows(lambda r: student_values.misfits(r, models)),
            "This value of student may be somebody else's, or only a nickname or a slip.",
        ),
        Concern("Different names or numbers in two lessons", rows(student_values.differing)),
        Concern(
            SAME_ANSWERS,
            {group: [", ".join(answers)] for group, answers in similar.items()},
            "Names, comments, spacing and the order of lines are ignored. This is no proof of "
            "copying: students may have worked together, or learned from the same source. "
            "Read the answers side by side first. The code may lie in another cell or in a module "
            "that the answer needs; submitted/ has those.",
            is_personal=True,
        ),
        Concern(
            LIKE_THE_LIBRARY,
            rows(lambda r: _resemblances(r, origin_of)),
            is_personal=True,
        ),
        Concern(
            lateness.LATE,
            rows(lambda r: [r.remarks.get(lateness.LATE, "by the LMS")] if r.late else []),
        ),
        Concern("Not handed in", rows(lambda r: [", ".join(r.missing)] if r.missing else [])),
        Concern("Handed in more than once", rows(lambda r: filter(is_about_resubmission, r.notes))),
        Concern(
            "Repaired or left out", rows(lambda r: filterfalse(is_about_resubmission, r.notes))
        ),
    ]
    return [concern for concern in found if concern.rows]


def to_talk_to(
    results: Sequence[Result], found: Sequence[Concern], causes: Sequence[Cause]
) -> Rows:
    """The students to talk to, with the reasons.

    The lowest scores come first, and then whoever has the most reasons. A group has one row.
    """
    low: Rows = {(student,): [words] for _, student, words in sorted(_low_scores(results))}
    others: Rows = {}
    for group, reason in [*_personal(found), *_accidents(causes)]:
        (low.get(group) or others.setdefault(group, [])).append(reason)
    return low | dict(sorted(others.items(), key=lambda pair: -len(pair[1])))


def _low_scores(results: Sequence[Result]) -> Iterator[tuple[float, str, str]]:
    """The share, the student and the words. Only answers that have a score count."""
    for result in results:
        marked = [answer for answer in result.answers if answer.score is not None]
        earned, out_of = sum(a.score or 0 for a in marked), sum(a.points for a in marked)
        if out_of and earned < LOW * out_of:
            words = f"Earned {number(earned)} of {points(out_of)}"
            if len(marked) < len(result.answers):
                words += " so far"
            blank = sum(answer.points for answer in marked if not attempted(answer))
            if 0 < blank < out_of:
                words += f", and did not attempt work worth {points(blank)}"
            yield earned / out_of, result.student, words


def _personal(found: Sequence[Concern]) -> Iterator[tuple[Group, str]]:
    for concern in found:
        if concern.title in OF_A_GROUP:
            for group, details in concern.rows.items():
                yield tuple(sorted(group)), f"{concern.title}: {', '.join(details)}"
        elif concern.is_personal:
            yield from (((student,), concern.title) for student in concern.students)


def _accidents(causes: Sequence[Cause]) -> Iterator[tuple[Group, str]]:
    """One cell can break several answers."""
    lost: dict[tuple[Group, str], float] = defaultdict(float)
    for cause in causes:
        if cause.is_accident and cause.lost:
            lost[tuple(cause.losses), cause.title] += cause.lost
    for (group, title), amount in lost.items():
        yield group, f"Lost {points(amount)} because {title}"


def _passed_when_saved(result: Result) -> list[str]:
    return [
        f"`{answer.id}` in {answer.lesson}. {answer.broken_cell}".strip()
        for answer in result.answers
        if answer.passed_when_saved and answer.manual is None
    ]


def _is_blank(result: Result) -> bool:
    return result.score is not None and not any(map(attempted, result.answers))


def _resemblances(result: Result, origin_of: Callable[[str], str | None]) -> list[str]:
    found = []
    for answer in (answer for answer in result.answers if not answer.written):
        for code, where in _code_of(answer):
            if origin := origin_of(code):
                found.append(f"`{answer.id}` resembles `{origin}`{where}")
                break
    return found


def _code_of(answer: Answer) -> Iterator[tuple[str, str]]:
    """Its cell, each part that lies elsewhere, and all its parts; with words for where they are."""
    yield answer.source, ""
    elsewhere = [part for part in answer.parts if part.place]
    yield from ((part.source, f", in {part.place}") for part in elsewhere)
    if places := ", ".join(dict.fromkeys(part.place for part in elsewhere)):
        yield "\n".join(part.source for part in answer.parts), f", with its code in {places}"
