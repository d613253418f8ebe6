"""Clues from experiments: change a failing case in a way that should not matter, and see whether
the answer is right then."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, permutations
from typing import Any

from nmslab.check.attempts import Attempt, Call, PreparedCase
from nmslab.check.cases import Case
from nmslab.check.rules import Clue, Symptom
from nmslab.contracts.comparing import is_list, same

MOST_CASES = 8  # only so many failing cases are tried, the simplest first
MOST_ROWS = 4  # a list with at most so many rows is tried in every order
FAR = 4096  # pixels: a box that is moved so far touches no other


@dataclass(frozen=True, kw_only=True)
class Lists:
    """The arguments whose rows may come in any order."""

    items: Sequence[str] = ()  # they go together row by row, as boxes and their scores do
    objects: Sequence[str] = ()  # each is a list of boxes, among which the best is chosen
    # Splits a case into smaller cases that have no effect on each other. See `in_groups`.
    parts: Callable[[Case], Iterable[Case]] = lambda case: ()
    part: str = "each part of the scene"  # what the feedback calls such a smaller case


def with_rows(case: Case, names: Sequence[str], rows: Iterable[int]) -> Case:
    """The case with only these rows of the named lists, in this order."""
    rows = list(rows)
    return case | {name: [case[name][row] for row in rows] for name in names}


def in_groups(
    names: Sequence[str], linked: Callable[[Case, int, int], Any] = lambda case, a, b: False
) -> Callable[[Case], list[Case]]:
    """For `Lists.parts`: split a case into groups of linked rows. Other rows stand alone."""

    def parts(case: Case) -> list[Case]:
        groups: list[list[int]] = []
        for row in range(len(case[names[0]])):
            near = [group for group in groups if any(linked(case, row, b) for b in group)]
            groups = [group for group in groups if group not in near]
            groups.append([*sorted(b for group in near for b in group), row])
        return [with_rows(case, names, group) for group in groups]

    return parts


def one_by_one(part: str, *items: str, objects: Sequence[str] = ()) -> Lists:
    """The `Lists` of a function that gives a separate result for each row of the items."""
    return Lists(items=items, objects=objects, parts=in_groups(items), part=part)


ONLY_SORTED = Symptom(
    "only_when_sorted",
    "it becomes right when `{}` comes sorted from high to low",
    "The order of the input should not matter. Does the code rely on it? Or is a place in a sorted "
    "list used as an index into the input?",
)
FIRST_OVERLOOKED = Symptom(
    "index_0",
    "it fails only where index 0 of `{}` is the one that matters",
    "It is right if a faraway box stands before that one. Is 0 taken for “nothing found”? In an "
    "`if`, 0 counts as false. Or does the search start at 1?",
)
LAST_OVERLOOKED = Symptom(
    "last_overlooked",
    "the last box of `{}` is overlooked",
    "It is right if a faraway box stands after that one. Does the search stop one box too early?",
)
LAST_WINS = Symptom(
    "last_wins",
    "a later box of `{}` is taken in place of the best one",
    "It is right when the best box is moved to the end. Does each round write over the best so "
    "far? Or is a loop's variable used after the loop, when it holds the last box?",
)
FIRST_WINS = Symptom(
    "first_wins",
    "an earlier box of `{}` is taken in place of the best one",
    "It is right when the best box is moved to the front. Does the search end before it has "
    "seen every box? Or is a place in a sorted list used as an index into the input?",
)
CARRIED_OVER = Symptom(
    "carried_over",
    "{} is right alone, but something goes wrong from one to the next",
    "In this case they should have no effect on each other. Is a variable not reset for each one? "
    "Is a line inside the wrong loop? Are their results put together in the wrong way? Or is a "
    "place in a shorter list used as an index into the whole one?",
)
ORDER_MATTERS = Symptom(
    "order_matters",
    "the result changes with the order of `{}`",
    "The same rows in another order give the right result. Is a place in a sorted or filtered "
    "list used as an index into the input? Does a list change while a loop goes over it? Or does "
    "the first or the last win, and not the best?",
)

# Whether the answer is right on a changed case. None if this case cannot be changed in that way.
Helps = Callable[[Case], bool | None]


@dataclass(frozen=True)
class Experiments:
    """The experiments on one wrong attempt."""

    attempt: Attempt
    prepare: Callable[[Case], PreparedCase]
    lists: Lists

    def clues(self, failures: Sequence[Call]) -> Iterator[Clue]:
        """A clue for each change that makes the answer right on all the cases that are tried. The
        most specific clue comes first."""
        for symptom, name, helps in self._experiments():
            tried = (helps(call.prepared.case) for call in failures)
            results = islice((result for result in tried if result is not None), MOST_CASES)
            if next(results, False) and all(results):
                yield _clue(replace(symptom, title=symptom.title.format(name)), helps)

    def _experiments(self) -> Iterator[tuple[Symptom, str, Helps]]:
        items, objects = self.lists.items, self.lists.objects
        for name in items:
            yield ONLY_SORTED, name, partial(self._sorted_by, name)
        alone = [[name] for name in objects]
        for names in [*alone, objects] if len(objects) > 1 else alone:
            either = "` or `".join(names)
            yield FIRST_OVERLOOKED, either, partial(self._with_far_box, names, at_end=False)
            yield LAST_OVERLOOKED, either, partial(self._with_far_box, names, at_end=True)
            yield LAST_WINS, either, partial(self._with_best_moved, names, at_end=True)
            yield FIRST_WINS, either, partial(self._with_best_moved, names, at_end=False)
        if items:
            yield FIRST_OVERLOOKED, items[0], self._with_far_item
        yield CARRIED_OVER, self.lists.part, self._in_parts
        for names in filter(None, [*alone, items]):
            yield ORDER_MATTERS, names[0], partial(self._in_another_order, names)

    def _is_right(self, case: Case) -> bool:
        return not replace(self.attempt, cases=[self.prepare(case)]).failures

    def _sorted_by(self, name: str, case: Case) -> bool | None:
        column = case[name]
        if not all(isinstance(value, float) for value in column):
            return None
        rows = sorted(range(len(column)), key=lambda row: -column[row])
        return self._is_right(with_rows(case, self.lists.items, rows))

    def _in_parts(self, case: Case) -> bool | None:
        parts = list(self.lists.parts(case))
        return all(map(self._is_right, parts)) if len(parts) > 1 else None

    def _in_another_order(self, names: Sequence[str], case: Case) -> bool | None:
        rows = range(len(case[names[0]]))
        if len(rows) > MOST_ROWS:
            return None
        return any(self._is_right(with_rows(case, names, order)) for order in permutations(rows))

    def _with_far_item(self, case: Case) -> bool | None:
        """Whether the answer is right with a far box added first. None if items are not boxes."""
        boxes = case[self.lists.items[0]]
        if not (boxes and is_list(boxes[0], 4)):
            return None
        longer = with_rows(case, self.lists.items, [0, *range(len(boxes))])
        return self._is_right(longer | {self.lists.items[0]: [_far_away(boxes[0]), *boxes]})

    def _with_far_box(self, names: Sequence[str], case: Case, at_end: bool) -> bool:
        changed = dict(case)
        for name in (name for name in names if case[name]):
            far = _far_away(case[name][0])
            changed[name] = [*case[name], far] if at_end else [far, *case[name]]
        return self._is_right(changed)

    def _with_best_moved(self, names: Sequence[str], case: Case, at_end: bool) -> bool | None:
        """Whether the answer is right once the best box is moved to the start or the end.

        The best box is the only one that the right result depends on. None if there are several.
        """
        changed, expected = case, self.prepare(case).expected
        for name in names:
            rows, needed = range(len(case[name])), []
            for row in rows:
                without = [*case[name][:row], _far_away(case[name][0]), *case[name][row + 1 :]]
                if not same(expected, self.prepare(case | {name: without}).expected):
                    needed.append(row)
            if len(needed) > 1:
                return None
            others = [row for row in rows if row not in needed]
            changed = with_rows(changed, [name], others + needed if at_end else needed + others)
        return self._is_right(changed)


def _far_away(box: list[float]) -> list[float]:
    return [edge + FAR for edge in box]


def _clue(symptom: Symptom, helps: Helps) -> Clue:
    return Clue(
        symptom, lambda call: not call.prepared.edge_cases and bool(helps(call.prepared.case))
    )
