"""How far a learner has come, and what to open next."""

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from IPython.display import clear_output

from nmslab.check.verdict import COLOURS, HINT_COLOUR, card
from nmslab.notebooks.plan import RunTest
from nmslab.notebooks.reading import installed_lessons
from nmslab.notebooks.sorting import Copy, filled_in_any, work_in
from nmslab.text.html import Markup, join, paragraphs, tag
from nmslab.text.output import in_colab, in_notebook, show

ON_COLAB = (
    "On Colab, this page cannot read your other notebooks. Open a lesson from the list on this "
    "page, or your own copy from Drive. The hand-in page shows your points."
)


class Wording(NamedTuple):
    """What the page can say of a lesson and of a task."""

    lesson: str
    task: str
    note: str


CHECKED = Wording(
    "finished", "done", "A task is done when its check passes, or its written answer is there."
)
UNCHECKED = Wording(
    "answered", "answered", "This page cannot run the checks here, so wrong answers count too."
)


class Standing(NamedTuple):
    """The learner's progress in one lesson, as it was last saved."""

    title: str
    file: str
    minutes: str
    tasks: int
    done: int
    is_started: bool
    wording: Wording

    @property
    def link(self) -> Markup:
        return tag("a", self.title, href=quote(self.file))

    @property
    def words(self) -> str:
        if self.done == self.tasks:
            return f"✓ {self.wording.lesson}"
        count = f"{self.done} of {self.tasks} tasks {self.wording.task}"
        return count if self.is_started else "not started"


def show_progress(course: str | Path = ".") -> None:
    """Show the next step, and each lesson's tasks."""
    if in_colab():
        return show(ON_COLAB, paragraphs(ON_COLAB))
    try:
        lessons = standings(Path(course), _say_running)
    except OSError as error:
        return show(str(error), card(COLOURS["wrong"], str(error)))
    upcoming, wording = next_lesson(lessons), lessons[0].wording
    count = sum(one.done == one.tasks for one in lessons)
    finished = f"{count} of {len(lessons)} lessons {wording.lesson}"
    if upcoming:
        step = card(HINT_COLOUR, tag("b", "Next: ", upcoming.link), f" ({finished})")
    else:
        step = card(COLOURS["right"], tag("b", f"{finished}. Well done!"))
    note = f"This is what you last saved. {wording.note}"
    text = [f"Next: {upcoming.title}" if upcoming else finished]
    text += [f"{one.title}: {one.words}" for one in lessons]
    show("\n".join(text), join(step, tag("table", [*map(_row, lessons)]), paragraphs(note)))


def standings(course: Path, on_run: Callable[[str], None] = lambda _: None) -> list[Standing]:
    """Every lesson in order. `on_run` is told of each lesson whose checks have to be run."""
    work = _work(course)
    coded = {name: copies for name, copies in work.items() if any(c.plan.own_code for c in copies)}
    if sys.platform == "emscripten":  # checking needs a second process
        wording, counts = UNCHECKED, {name: _answered(copies) for name, copies in coded.items()}
    else:
        from nmslab.notebooks.passed import passed_checks

        wording, counts = CHECKED, passed_checks(course, coded, on_run)
    return [
        _standing(name, work.get(name, []), counts.get(name), wording)
        for name in installed_lessons()
    ]


def next_lesson(lessons: list[Standing]) -> Standing | None:
    """The first unfinished lesson from the furthest one started; after those, any skipped."""
    furthest = max((place for place, one in enumerate(lessons) if one.is_started), default=0)
    in_turn = lessons[furthest:] + lessons[:furthest]
    return next((one for one in in_turn if one.done < one.tasks), None)


def _work(course: Path) -> dict[str, list[Copy]]:
    """The copies of each lesson in its assignment's folder, where the hand-in page looks."""
    work: dict[str, list[Copy]] = {}
    for folder in dict.fromkeys(name.partition("/")[0] for name in installed_lessons()):
        with suppress(ValueError):  # the folder is gone, or has no notebook
            copies = work_in(course / folder).copies
            work |= {name: copies[name] for name in sorted(copies) if name.startswith(f"{folder}/")}
    return work


def _answered(copies: list[Copy]) -> tuple[Copy, int]:
    """The copy with most answers, and how many of its checks have an answer to judge."""
    plan = copies[0].plan
    return copies[0], sum(isinstance(s, RunTest) and s.answer in plan.coded for s in plan.steps)


def _standing(
    name: str, copies: list[Copy], counted: tuple[Copy, int] | None, wording: Wording
) -> Standing:
    lesson = installed_lessons()[name]
    best, checks = counted or (next(iter(copies), None), 0)
    minutes = re.search(r"About (\d+ minutes)", lesson.cells[0].source)
    return Standing(
        title=lesson.title,
        file=f"{name.partition('/')[0]}/{best.name}" if best else f"{name}.ipynb",
        minutes=minutes[1] if minutes else "",
        tasks=sum(bool(cell.points) for cell in lesson.cells),
        done=checks + len(filled_in_any(copies)),
        is_started=any(copy.plan.attempted for copy in copies),
        wording=wording,
    )


def _say_running(lesson: str) -> None:
    """Say which checks are running. The next output replaces this line."""
    if in_notebook():
        print(f"Running the checks of {lesson}…", flush=True)
        clear_output(wait=True)


def _row(lesson: Standing) -> Markup:
    bar = tag("progress", value=lesson.done, max=lesson.tasks, aria_hidden="true")
    cells = lesson.link, lesson.minutes, bar, lesson.words
    return tag("tr", [tag("td", cell, style="text-align:left") for cell in cells])
