"""The drill: pick a skill, answer, follow the worked answer, and go on with fresh numbers."""

import secrets
from pathlib import Path

from nmslab.definitions.boxes import ranked
from nmslab.drawing.pictures import TALLEST, WIDTH, scene_marks
from nmslab.drawing.stage import stage
from nmslab.drawing.view import View, fit
from nmslab.drills import marking, statement
from nmslab.drills.problem import Answer, Skill, Step
from nmslab.drills.progress import FILE, MASTERED, Progress
from nmslab.drills.skills import SKILLS
from nmslab.scenes import Scene
from nmslab.text.html import Markup, join, paragraphs, tag, with_code
from nmslab.widgets.base.controls import button, group, stepper
from nmslab.widgets.base.panel import Panel


class Drills(Panel):
    """Practice without points. It begins with `skill`, or else where practice is most needed.

    `file` keeps the progress. The same `seed` gives the same problems again.
    """

    def __init__(
        self, skill: str | None = None, *, file: str | Path = FILE, seed: str | None = None
    ) -> None:
        super().__init__()
        self._progress = Progress(Path(file))
        self._seed, self._count = secrets.token_hex(8) if seed is None else seed, 0
        unmastered = [one for one in SKILLS if self._progress.streak(one) < MASTERED]
        self._on_practise(skill or [*self._to_repeat(), *unmastered, *SKILLS][0])

    def _to_repeat(self) -> list[str]:
        return [skill for skill in self._progress.to_repeat() if skill in SKILLS]

    # What the learner does

    def _on_practise(self, value: str) -> None:
        if value not in SKILLS:
            raise ValueError(f"There is no skill {value!r}. The skills are {', '.join(SKILLS)}.")
        self._count += 1
        self._problem = SKILLS[value].problem(f"{self._seed} {self._count}")
        self._skill = SKILLS[value]
        self._typed = self._hint = ""
        self._given: Answer | None = None
        self._is_marked, self._is_right, self._step = False, False, 0
        self._progress.read()

    def _on_type(self, value: str) -> None:
        self._typed, self._hint = value, ""

    def _on_select(self, value: str | None) -> None:
        if value:
            self._on_toggle(marking.box_names(self._problem)[int(value.split(":")[-1])])

    def _on_toggle(self, value: str) -> None:
        names = marking.listed_names(self._typed)
        names = [name for name in names if name != value] if value in names else [*names, value]
        self._on_type(", ".join(names))

    def _on_submit(self, value: None = None) -> None:
        try:
            self._on_answer(marking.read(self._problem, self._typed))
        except marking.Unreadable as error:
            self._hint = f"{error} This try does not count."

    def _on_answer(self, value: Answer | None) -> None:
        """Only the first answer to a problem counts. None means "I do not know"."""
        if not self._is_marked:
            self._is_marked, self._given = True, value
            self._is_right = value is not None and marking.agrees(self._problem.answer, value)
            self._progress.add(self._skill.id, self._is_right)

    def _on_step(self, value: int) -> None:
        self._step = min(max(self._step + value, 0), len(self._problem.steps))

    # What the learner sees

    def _draw(self) -> Markup:
        problem, skill = self._problem, self._skill
        lesson = tag("a", "Open its lesson", href=f"{skill.lesson}.ipynb")
        given = group("given", group("numbers", statement.numbers(problem)), self._picture())
        return group(
            "drill",
            self._skills(),
            group("heading", tag("b", skill.title), f"about {skill.minutes} minutes", lesson),
            statement.question(problem),
            self._worked_answer(given) if self._is_marked else [given, self._answer_form()],
            [
                group("note", with_code(warning), data_level="error", role="alert")
                for warning in self._progress.warnings
            ],
        )

    def _skills(self) -> Markup:
        repeat = self._to_repeat()[:1]
        mastered = sum(self._progress.streak(skill) == MASTERED for skill in SKILLS)
        return group(
            "controls",
            group("skills", [*map(self._standing, SKILLS.values())]),
            tag("span", f"{mastered} of {len(SKILLS)} skills mastered"),
            [button(f"Last wrong: {SKILLS[one].title}", "practise", one) for one in repeat],
        )

    def _standing(self, skill: Skill) -> Markup:
        streak = self._progress.streak(skill.id)
        dots, words = "●" * streak + "○" * (MASTERED - streak), f"{streak} right in a row"
        if streak == MASTERED:
            dots, words = "✓", "mastered"
        return button(
            join(skill.title, " ", tag("span", dots)),
            "practise",
            skill.id,
            aria_label=f"{skill.title}: {words}",
            aria_pressed=str(skill is self._skill).lower(),
        )

    def _picture(self) -> Markup:
        problem = self._problem
        if problem.scene and isinstance(problem.answer, list) and not self._is_marked:
            return self._clickable(problem.scene)
        pictures = [problem.picture, *(step.picture for step in problem.steps[: self._step])]
        return group("picture", Markup(next(filter(None, reversed(pictures)), "")))

    def _clickable(self, scene: Scene) -> Markup:
        found, truth = scene_marks(scene)
        for mark in found:
            if mark.name in marking.listed_names(self._typed):
                mark.state = "second"
        view = View.of(fit([*scene.boxes, *scene.gt_boxes], scene.size), WIDTH, TALLEST)
        marks = [found[index] for index in ranked(scene.boxes, scene.scores)] + truth
        return group(
            "picture",
            stage(marks, view, repr(scene).strip("<>")),
            data_clickable="",
            data_view=" ".join(map(str, (*view.bounds, view.left, view.top, view.scale))),
        )

    def _answer_form(self) -> Markup:
        problem, focus = self._problem, f"problem {self._count}"
        give_up = button("I do not know", "answer")
        if problem.choices:
            choices = [button(with_code(choice), "answer", choice) for choice in problem.choices]
            return group("answer", "Your answer", choices, give_up, tabindex=-1, data_focus=focus)
        field = tag(
            "input",
            type="text",
            value=self._typed,
            data_do="type",
            data_focus=focus,
            autocomplete="off",
            spellcheck="false",
        )
        return join(
            problem.scene is not None and isinstance(problem.answer, list) and self._box_buttons(),
            group(
                "answer",
                tag("label", "Your answer", field),
                button("Check", "submit", class_="nms-main"),
                give_up,
            ),
            tag("div", self._hint and group("note", with_code(self._hint)), role="status"),
        )

    def _box_buttons(self) -> Markup:
        chosen = marking.listed_names(self._typed)
        buttons = [
            button(name, "toggle", name, aria_pressed=str(name in chosen).lower())
            for name in marking.box_names(self._problem)
        ]
        words = "Type, or click the boxes in order. Click a box again to take it back."
        return group("answer", buttons, tag("small", words))

    def _worked_answer(self, given: Markup) -> Markup:
        """The worked answer. Its steps get the keyboard's focus if the learner was wrong."""
        steps = [Step("Press Next to see how the answer is worked out."), *self._problem.steps]
        focus = f"answer {self._count}"
        return tag(
            "section",
            group(
                "note",
                self._verdict(),
                data_level="agrees" if self._is_right else "error",
                role="alert",
            ),
            tag(
                "div",
                stepper(self._step, len(steps) - 1, with_code(steps[self._step].words)),
                data_focus=not self._is_right and focus,
            ),
            given,  # under the stepper, which must stay in place when the picture changes
            button(
                "New problem",
                "practise",
                self._skill.id,
                class_="nms-main",
                data_focus=self._is_right and focus,
            ),
        )

    def _verdict(self) -> Markup:
        answer = f"The answer is: {statement.in_words(self._problem.answer)}"
        if self._is_right:
            left = MASTERED - self._progress.streak(self._skill.id)
            standing = f"Get {left} more right to master" if left else "You have mastered"
            return join(tag("b", "✓ Right."), f" {standing} this skill.", paragraphs(answer))
        if self._given is None:
            return paragraphs(answer)
        slip = marking.slip_behind(self._problem, self._given)
        return join(
            tag("b", with_code(f"Not yet: {slip.title}." if slip else "Not yet.")),
            slip and slip.why and paragraphs(slip.why),
            paragraphs(f"You gave: {statement.in_words(self._given)}", answer),
        )
