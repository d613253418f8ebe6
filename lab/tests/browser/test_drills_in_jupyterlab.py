"""A learner drills with the keyboard, with the mouse, and on a phone."""

import pytest
from browser.driver import settled
from playwright.sync_api import expect

from nmslab.drills.skills import SKILLS

FIRST = {id_: skill.problem("test 1") for id_, skill in SKILLS.items()}
LISTING = next(id_ for id_, problem in FIRST.items() if problem.scene)
CHOOSING = next(id_ for id_, problem in FIRST.items() if problem.choices)


@pytest.fixture
def drill(notebook, tmp_path):
    def show(skill):
        call = f"Drills({skill!r}, seed='test', file={str(tmp_path / 'progress')!r})"
        return notebook.show(f"from nmslab.drills import Drills\n{call}")

    return show


def test_the_keyboard_is_enough(notebook, drill):
    panel, keys = drill("iou"), notebook.page.keyboard
    field = panel.get_by_label("Your answer")
    field.focus()
    keys.type("add\n")  # outside a field, these letters add and delete cells
    expect(panel).to_contain_text("does not count")
    expect(field).to_have_value("add")
    keys.press("ControlOrMeta+a")
    keys.type(f"{FIRST['iou'].slips[0].value:.3f}\n")
    expect(panel.get_by_role("button", name="Next ›")).to_be_focused()
    expect(panel).to_contain_text("Not yet: ")
    keys.press("Enter")
    expect(panel).to_contain_text("Step 1 of")
    keys.press("ArrowLeft")
    expect(panel).to_contain_text("Step 0 of")
    for key in "Tab", "Tab", "Enter":
        keys.press(key)
    expect(field).to_be_focused()
    expect(field).to_have_value("")
    keys.type(f"{SKILLS['iou'].problem('test 2').answer:.2f}")
    keys.press("Shift+Enter")
    expect(panel.get_by_role("button", name="New problem")).to_be_focused()
    expect(panel).to_contain_text("✓ Right.")

    panel.get_by_role("button", name=f"{SKILLS[CHOOSING].title}: 0").press("Enter")
    expect(panel.locator(".nms-answer")).to_be_focused()
    keys.press("Tab")
    keys.press("Enter")
    expect(panel).to_contain_text("The answer is")


def test_boxes_are_clicked_in_order_and_taken_back(notebook, drill):
    panel, answer = drill(LISTING), FIRST[LISTING].answer
    field = panel.get_by_label("Your answer")
    field.fill(answer[-1].lower())
    for name in answer[-1], *answer:
        settled(panel)
        panel.locator(f'[data-label][data-key="0:box:{ord(name) - ord("A")}"] text').click()
    expect(field).to_have_value(", ".join(answer))
    for left in answer[:-1], answer:
        panel.get_by_role("button", name=answer[-1], exact=True).click()
        expect(field).to_have_value(", ".join(left))
    panel.get_by_role("button", name="Check").click()
    expect(panel).to_contain_text("✓ Right.")


def test_every_skill_fits_a_phone(drill):
    panel = drill("iou")
    panel.evaluate("panel => panel.style.width = '300px'")
    for skill in SKILLS.values():
        panel.get_by_role("button", name=f"{skill.title}: 0").first.click()
        for words in "I do not know", "Last step", "New problem":
            settled(panel)
            assert panel.evaluate("panel => panel.scrollWidth <= panel.clientWidth"), skill.id
            panel.get_by_role("button", name=words).click()
