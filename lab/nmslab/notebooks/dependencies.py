"""What one answer needs of its notebook, in an order in which it can run.

Learners run cells in any order, and leave experiments behind. Read from top to bottom, a notebook
may then use a name before it has a value, or after an experiment has changed it.
"""

import builtins
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from nmslab.notebooks.code import ANY_NAME
from nmslab.notebooks.plan import Action, RunStatement

MOST_VERSIONS = 4  # so many definitions of one answer are tried
MOST_SETTERS = 100  # statements kept for each name: the first and the last ones
ALWAYS_THERE = {*vars(builtins), "get_ipython", "display", "__name__"}


class Dependencies:
    """Finds the statements that give names their values. A row is a statement's index."""

    def __init__(self, steps: Sequence[Action]) -> None:
        self.runs = {row: step for row, step in enumerate(steps) if isinstance(step, RunStatement)}
        self.setters: dict[str, list[int]] = defaultdict(list)
        for row, run in self.runs.items():
            for name in run.statement.binds | run.statement.changes:
                self.setters[name].append(row)
        shared = {name for run in self.runs.values() for name in run.statement.sets_when_called}
        for name in shared - self.setters.keys():
            self.setters[name] = self._set_by_calls(name)
        for rows in self.setters.values():
            del rows[MOST_SETTERS // 2 : -MOST_SETTERS // 2]

    def programs(self, answer: str, others: Iterable[str] = ()) -> list[list[RunStatement]]:
        """Lists of statements that define the answer and the other names, the likeliest first."""
        ways = (
            self._ordered(version, others, latest)
            for version in self._versions(answer)
            for latest in (False, True)
        )
        return [[self.runs[row] for row in rows] for rows in dict.fromkeys(ways)]

    def undefined(self, program: Sequence[RunStatement]) -> list[str]:
        """The names that a program uses, and that no cell defines."""
        reads = {name for run in program for name in run.statement.reads}
        missing = [name for name in reads - ALWAYS_THERE if not self.setters[name]]
        return [] if self.setters[ANY_NAME] else sorted(missing)

    def _set_by_calls(self, name: str) -> list[int]:
        """The rows that define or use a function which sets the name with `global`."""
        statements = {row: run.statement for row, run in self.runs.items()}
        setting = [one for one in statements.values() if name in one.sets_when_called]
        functions = {function for one in setting for function in one.binds}
        return [row for row, one in statements.items() if one.names & functions]

    def _versions(self, answer: str) -> list[list[int]]:
        """The learner's definitions of an answer: first in its own cell, then from the end up."""
        versions = self._values(answer)
        own = [rows for rows in versions if any(self.runs[row].own for row in rows)]
        ranked = sorted(
            own, key=lambda rows: (self.runs[rows[0]].cell.grade_id != answer, -rows[0])
        )
        # A line below the answer may complete it, or may be an experiment on it.
        cut = [self._in_one_cell(rows) for rows in ranked]
        both = [rows for pair in zip(cut, ranked, strict=True) for rows in dict.fromkeys(pair)]
        return [list(rows) for rows in both[:MOST_VERSIONS] or versions[:1]]

    def _in_one_cell(self, rows: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(row for row in rows if self.runs[row].cell is self.runs[rows[0]].cell)

    def _values(self, name: str) -> list[tuple[int, ...]]:
        """For each value of the name: the row that sets it, and the later rows that change it."""
        values: list[list[int]] = []
        for row in self.setters[name]:
            if not values or name in self.runs[row].statement.binds:
                values.append([])
            values[-1].append(row)
        return [tuple(rows) for rows in values]

    def _ordered(self, version: list[int], others: Iterable[str], latest: bool) -> tuple[int, ...]:
        """The rows that a version needs, in the notebook's order, but each after those it needs."""
        roots = [row for name in others for row in self._sources(name, version[-1], latest)]
        needs: dict[int, list[int]] = {}
        waiting = [*roots, *version]
        while waiting:
            if (row := waiting.pop()) not in needs:
                names = sorted(self.runs[row].statement.reads)
                needs[row] = [r for name in names for r in self._sources(name, row, latest)]
                waiting += needs[row]
        return tuple(_needs_first(sorted(needs), needs))

    def _sources(self, name: str, reader: int, latest: bool) -> Sequence[int]:
        """The statements that give a name its value for the statement in row `reader`.

        We look first in the reader's own cell, then at what Python or the lesson defines, and then
        at the learner's nearest definition. With `latest`, we take the learner's last one.
        """
        values = [rows for rows in self._values(name) if rows[0] != reader]
        above = [tuple(row for row in rows if row < reader) for rows in values if rows[0] < reader]
        if above and self.runs[above[-1][0]].cell is self.runs[reader].cell:
            return above[-1]
        own = [rows for rows in values if self.runs[rows[0]].own]
        given = [rows for rows in values if rows not in own and not self.runs[rows[0]].answer]
        is_fixed = name in ALWAYS_THERE or any(self.runs[r[0]].statement.is_import for r in given)
        if latest and own and not is_fixed:
            return own[-1]
        if given or is_fixed:
            return [row for row in _nearest(given, reader) if not self.runs[row].own]
        return _nearest(own or values, reader) or self.setters[ANY_NAME]


def _nearest(values: Sequence[tuple[int, ...]], reader: int) -> Sequence[int]:
    """The rows of the last value above the reader, or else those of the first value below it."""
    above = [rows for rows in values if rows[0] < reader]
    return [row for row in above[-1] if row < reader] if above else values[0] if values else ()


def _needs_first(rows: Sequence[int], needs: dict[int, list[int]]) -> Iterator[int]:
    seen: set[int] = set()
    stack = [(row, False) for row in reversed(rows)]
    while stack:
        row, is_ready = stack.pop()
        if is_ready:
            yield row
        elif row not in seen:
            seen.add(row)
            stack += [(row, True), *((need, False) for need in sorted(needs[row], reverse=True))]


def runs_alike(program: Sequence[RunStatement], notebook: Sequence[RunStatement]) -> bool:
    """Whether the notebook runs the program in its order, and nothing else that may affect it."""
    wanted = set(program)
    if [run for run in notebook if run in wanted] != list(program):
        return False
    made = {*ALWAYS_THERE, ANY_NAME}
    for run in notebook:
        statement = run.statement
        if run in wanted:
            made |= statement.binds
        elif statement.binds & made or run.own and (statement.changes or not statement.binds):
            return False
    return True
