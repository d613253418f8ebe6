"""The three plans, on the welcome page and in the manual, and the lessons' minutes."""

import re

import pytest
from lesson_time import estimated_minutes

from nmsgrade.authoring.lessons import SOLUTIONS
from nmslab.demo import slides
from nmslab.drills.skills import SKILLS
from nmslab.notebooks.reading import installed_lessons

OPENINGS = {name: lesson.cells[0].source for name, lesson in installed_lessons().items()}
LESSONS = {re.match(r"# (\w+) · ", opening)[1]: name for name, opening in OPENINGS.items()}
WELCOME = (SOLUTIONS / "Welcome.py").read_text(encoding="utf-8")
MANUAL = (SOLUTIONS.parent / "docs/plans.md").read_text(encoding="utf-8")


def stated_minutes(name):
    return int(re.search(r"About (\d+) minutes", OPENINGS[name])[1])


def plans(text):
    """For each plan, the cells of each week."""
    rows = (re.findall(r"^(?:# )?\| \d+ \|(.*)\|$", part, re.M) for part in text.split("| Week |"))
    return [[[cell.strip() for cell in row.split("|")] for row in plan] for plan in rows if plan]


@pytest.mark.parametrize("name", OPENINGS)
def test_a_lesson_states_its_estimate(name):
    assert stated_minutes(name) == pytest.approx(estimated_minutes(name), abs=5)


def test_the_welcome_page_has_the_manuals_plans():
    def linked(label):
        return f"[{label[0]}]({LESSONS[label[0]]}.ipynb)"

    expected = plans(MANUAL)
    for week in (week for plan in expected for week in plan):
        week[1] = re.sub(r"\b[A-Z]?\d\b", linked, week[1])
        week[3] = "; ".join(SKILLS[skill].title for skill in re.findall(r"`(\w+)`", week[3]))
    assert plans(WELCOME) == expected and len(expected) == 3


@pytest.mark.parametrize(("plan", "hours"), list(zip(plans(MANUAL), [3, 12, None], strict=True)))
def test_a_plan_adds_up_and_drills_only_what_it_has_taught(plan, hours):
    taught, scenes = [], []
    for shown, lessons, minutes, drills, _ in plan:
        labels, _, heading = lessons.partition(", up to ")
        taught += (names := [LESSONS[label] for label in labels.split(", ")])
        if heading:
            assert int(minutes) == pytest.approx(estimated_minutes(*names, heading[1:-1]), abs=5)
        else:
            assert int(minutes) == sum(map(stated_minutes, names))
        assert {SKILLS[skill].lesson for skill in re.findall(r"`(\w+)`", drills)} <= {*taught}
        for first, last in re.findall(r"(\d+)(?:–(\d+))?", shown):
            scenes += range(int(first), int(last or first) + 1)
    total = sum(int(week[2]) for week in plan) / 60
    if hours:
        assert total == pytest.approx(hours, rel=0.1)
    else:
        assert taught == [*OPENINGS] and sorted(scenes) == [*range(1, len(slides()) + 1)]
    if hours != 3:
        assert f"About {round(total)} hours" in MANUAL and f"{round(total)} hours:" in WELCOME
