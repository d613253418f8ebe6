"""Train a head for the forest's detector, and watch its score map form."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import traitlets

from nmslab import forest
from nmslab.contracts.calling import call
from nmslab.contracts.detector import ASSIGN_POINTS, BOX_TARGETS
from nmslab.definitions.inputs import Flags, as_choice, as_count
from nmslab.forest import head
from nmslab.text.html import Markup, tag
from nmslab.training.classifier import Loss
from nmslab.training.label_assignment import assign_centres
from nmslab.widgets.base.controls import (
    control_bar,
    group,
    row,
    slider,
    switch,
    table,
)
from nmslab.widgets.base.learner_code import SECONDS, Function, LearnerCode
from nmslab.widgets.project.head_map import HeadMap

RULES = "one-to-many", "one-to-one"

Run = tuple[str, str, int]  # rule, loss, seed


class Training(NamedTuple):
    """One training run. It is kept until its targets or its loss change."""

    basis: tuple[Any, Any]  # identifies its targets and its loss
    heads: list[head.Head]  # by step
    aps: Callable[[int], tuple[float, float]]  # by step


class HeadTraining(HeadMap):
    """A head for each rule, loss and seed, trained when it is first chosen, on a validation tile.

    A loss takes probabilities and labels, and returns one loss for each example.
    """

    step = traitlets.CInt(head.STEPS, min=0, max=head.STEPS)
    rule, loss, seed = traitlets.Unicode(), traitlets.Unicode(), traitlets.Int(0)

    def __init__(
        self,
        losses: Mapping[str, Loss] | None = None,
        *,
        rules: Sequence[str] = RULES[:1],
        seeds: int = 1,
        step: int = head.STEPS,
        assign_points: Function | None = None,
        box_targets: Function | None = None,
    ) -> None:
        losses = {"cross-entropy": head.cross_entropy} if losses is None else losses
        if not (isinstance(losses, Mapping) and losses and all(map(callable, losses.values()))):
            raise TypeError('losses must be a dict of functions, such as {"focal": focal_loss}.')
        if isinstance(rules, str) or not rules:
            raise ValueError(f"rules must be a list, such as {list(RULES)}.")
        functions = {f"loss {name}": loss for name, loss in losses.items()}
        self._options: dict[str, Sequence[Any]] = {
            "rule": [as_choice(rule, RULES, "rule") for rule in rules],
            "loss": list(map(str, losses)),
            "seed": range(as_count(seeds, "seeds", 1)),
        }
        self._runs: dict[Run, Training] = {}
        super().__init__(
            LearnerCode(assign_points=assign_points, box_targets=box_targets, **functions),
            step=step,
            **{name: options[0] for name, options in self._options.items()},
        )

    @traitlets.validate("rule", "loss", "seed")
    def _check_option(self, proposal: Any) -> Any:
        name, options = proposal.trait.name, self._options[proposal.trait.name]
        if proposal.value not in options:
            raise ValueError(f"{name} is {proposal.value!r}, not one of {list(options)}.")
        return proposal.value

    def _draw(self) -> Markup:
        run = self.rule, self.loss, self.seed
        training = self._trained(run)
        now = training.heads[self.step]
        top = {"top score here": now.scores(self.scene).max()}
        so_far = len(self._runs) > 1 and self._table(run)
        return self._page(now, training.aps(self.step), top, so_far)

    def _trained(self, run: Run) -> Training:
        """The training of this run. Stored runs whose functions have changed are dropped."""
        rule, name, seed = run
        self._runs = {
            key: one for key, one in self._runs.items() if one.basis == self._basis(*key[:2])
        }
        taught = self._code.kept(rule, partial(_targets, rule))
        if run not in self._runs:
            loss = partial(_guarded, name, self._code.functions[f"loss {name}"])
            heads = head.train(taught, loss, seed)
            aps = cache(lambda step: heads[step].aps())
            self._runs[run] = Training(self._basis(rule, name), heads, aps)
        return self._runs[run]

    def _basis(self, rule: str, name: str) -> tuple[Any, Any]:
        taught = self._code.kept(rule, partial(_targets, rule), with_notes=False)
        loss = self._code.functions[f"loss {name}"]
        sample = self._code.kept(("loss", name), lambda _: _sample_of(loss))
        return [part.tobytes() for part in taught], sample

    def _positive(self) -> Flags:
        args = forest.points(forest.pixels(self.scene)), self.scene.gt_boxes, forest.STRIDE
        return np.greater_equal(_assign(self.rule, self._code, *args), 0)

    def _controls(self) -> Markup:
        switches = [
            switch(name.title(), name, {one: str(one) for one in options}, getattr(self, name))
            for name, options in self._options.items()
            if len(options) > 1
        ]
        step = slider("Training step", "step", self.step, (0, head.STEPS, 1))
        return control_bar([step], switches + self._view_switches())

    def _table(self, chosen: Run) -> Markup:
        rows = [
            row(
                [*run, *(f"{ap:.2f}" for ap in self._runs[run].aps(head.STEPS))],
                aria_current=run == chosen and "true",
            )
            for run in sorted(self._runs)
        ]
        headings = ["rule", "loss", "seed", "without NMS", "with NMS"]
        caption = tag("small", "The AP of each head so far, at the last step")
        return group("result", caption, table(headings, rows, "The heads so far"))


def _assign(rule: str, code: LearnerCode, *args: Any) -> Any:
    return code.result(ASSIGN_POINTS, args) if rule == RULES[0] else assign_centres(*args)


def _targets(rule: str, code: LearnerCode) -> head.Targets:
    return head.targets(partial(_assign, rule, code), lambda *args: code.result(BOX_TARGETS, args))


def _sample_of(loss: Function) -> tuple[object, str]:
    """Identify a loss by its code and its result on a fixed batch, which shows changed helpers."""
    batch = np.linspace(0.001, 0.999, head.BATCH), (np.arange(head.BATCH) % 50 == 0).astype(np.intp)
    return getattr(loss, "__code__", loss), repr(call(loss, batch, seconds=SECONDS).value)


def _guarded(name: str, loss: Callable[..., Any], *args: Any) -> Any:
    """Call a loss with a time limit, and with its printing hidden."""
    outcome = call(loss, args, seconds=SECONDS)
    if outcome.failure:
        raise ValueError(f"The loss {name!r} did not finish. {outcome.detail}")
    return outcome.value
