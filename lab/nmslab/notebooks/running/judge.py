"""Score one notebook: the score is what the answers earn, whatever else is in it.

The notebook runs from top to bottom. An answer that loses points there is then run alone, with
only the statements that it needs, and its best result counts. If it needs something that the
worker lacks, it is not wrong: it gets no score.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from nmslab.check.exercise import is_blank
from nmslab.check.mistakes import FITTED
from nmslab.check.verdict import Verdict, wrong
from nmslab.contracts.calling import IMPORT_SECONDS
from nmslab.contracts.lacks import CERTAIN, MORE_ROOM, OTHER_PYTHON, Lack
from nmslab.notebooks.dependencies import Dependencies, runs_alike
from nmslab.notebooks.plan import Action, Plan, RunStatement, RunTest
from nmslab.notebooks.reading import Cell
from nmslab.notebooks.running import limits
from nmslab.notebooks.running.known_runs import key_of, known_runs
from nmslab.notebooks.running.lesson_tests import Lesson, fetch, run_test
from nmslab.notebooks.running.relevant import relevant
from nmslab.notebooks.running.worker import Launcher, Worker, WorkerLost, new_worker

NEEDED_CELL_FAILS = "a cell that it needs fails"
OUT_OF_TIME = wrong("the notebook had used up its time")


@dataclass(frozen=True)
class Score:
    """What one test gave."""

    answer: str
    cell: str  # the test's grade_id
    verdict: Verdict
    points: float
    broken_cell: str = ""  # a sentence on the failed or missing cell that cost it points, if any
    lack: Lack | None = None  # why the answer could not be run, and so has no score

    @property
    def earned(self) -> float:
        """The points that are certain."""
        return self.verdict.earned(self.points)


@dataclass(frozen=True)
class VerdictAndErrors:
    """A verdict, and the errors of the statements that ran before it."""

    verdict: Verdict
    errors: Mapping[RunStatement, str]
    lacks: Mapping[Action, Lack]  # what those statements, and the test, lacked
    steps: Sequence[Action]  # all the steps of the run
    is_repeatable: bool = False  # True if no error, lack, limit or earlier worker affected it


class Judge:
    """Runs a plan in as many workers as it takes."""

    def __init__(
        self, plan: Plan, lesson: Lesson, launcher: Launcher, files: Mapping[str, bytes]
    ) -> None:
        self.plan, self.lesson, self.launcher, self.files = plan, lesson, launcher, files
        self.dependencies = Dependencies(plan.steps)
        self.fatal: dict[RunStatement, str] = {}  # statements that ended a worker, with the reason
        self.fatal_lacks: dict[Action, Lack] = {}  # for those that had run on the learner's machine
        self.seconds_left = limits.NOTEBOOK_SECONDS
        self.settings: dict[str, Any] = {}
        self.has_lacked = False  # whether any step may have lacked something, such as time

    def scores(self) -> list[Score]:
        """A score for each test that carries points."""
        self.settings = {name: self._setting(name) for name in self.lesson.settings}
        tests = [step for step in self.plan.steps if isinstance(step, RunTest)]
        in_place: dict[RunTest, VerdictAndErrors] = {}
        for withheld in dict.fromkeys(map(self.lesson.withheld, tests)):
            chosen = [test for test in tests if self.lesson.withheld(test) == withheld]
            others = {test.answer for test in tests} - {test.answer for test in chosen}
            in_place |= self._run_in_place(chosen, others, withheld)
        self.seconds_left = limits.NOTEBOOK_SECONDS
        return [self._best(test, in_place[test]) for test in tests]

    def notes(self) -> list[str]:
        """What had to be left out."""
        return [
            f"part of {describe_cell(run.cell)} was left out: {why}"
            for run, why in self.fatal.items()
        ]

    def _setting(self, name: str) -> Any:
        """The first value that the learner gave a setting. All the answers use that same value."""
        for program in self.dependencies.programs(name):
            with (
                new_worker(self.launcher, (), self.files) as worker,
                suppress(WorkerLost, Exception),
            ):
                for run in program:
                    worker.run(run.statement.source, run.statement.line)
                if not is_blank(value := fetch(worker, [name], as_data=True).get(name)):
                    return value
        return ...

    def _run_in_place(
        self, tests: Sequence[RunTest], others: Collection[str], withheld: Sequence[str]
    ) -> dict[RunTest, VerdictAndErrors]:
        """Run the tests in the notebook's order, with only the statements that are relevant to
        them.

        Names do not show every need, such as a file that another cell writes. So if something seems
        to be missing, all the statements run.
        """
        above = self.plan.steps[: self.plan.steps.index(tests[-1]) + 1]
        steps = [step for step in above if isinstance(step, RunStatement) or step in tests]
        names = {name for test in tests for name in self.lesson.learner_names(test)}
        fewer, seconds = relevant(steps, names, others), self.seconds_left
        results = self._run(fewer, withheld)
        unsure = [test for test in tests if self._misses_something(test, results[test])]
        if unsure and fewer != steps and self.seconds_left > 0:
            self.seconds_left = seconds  # the first try does not count as the learner's time
            whole = self._run(steps, withheld)
            results |= {test: whole[test] for test in unsure}
        return results

    def _misses_something(self, test: RunTest, tried: VerdictAndErrors) -> bool:
        verdict = tried.verdict
        is_worse = self._is_worse_than_at_home(test, verdict)
        has_failed = verdict.lack not in (None, MORE_ROOM) or any(tried.errors.values())
        return verdict.state != "right" and (is_worse or has_failed)

    def _best(self, test: RunTest, in_place: VerdictAndErrors) -> Score:
        others = set(self.lesson.learner_names(test)) - {test.answer, *self.settings}
        programs = self.dependencies.programs(test.answer, sorted(others)) or [[]]
        results = []
        for program, tried in self._results(test, programs, in_place):
            results.append((program, tried))
            if tried.verdict.state == "right":
                break
        points = test.cell.points or 0
        program, tried = max(
            results, key=lambda r: (r[1].verdict.share, r[1].verdict.state != "open")
        )
        if tried.verdict.state != "right" and (lack := self._lack(test, results, tried.verdict)):
            return Score(test.answer, test.cell.grade_id, _not_run(lack), points, lack=lack)
        verdict, broken_cell = self._with_cause(test, program, tried)
        return Score(test.answer, test.cell.grade_id, verdict, points, broken_cell)

    def _results(
        self, test: RunTest, programs: Sequence[list[RunStatement]], in_place: VerdictAndErrors
    ) -> Iterator[tuple[list[RunStatement], VerdictAndErrors]]:
        """The result of each program, and last the result in the notebook's order.

        The first of equal results counts, and a mistake is clearest when the answer runs alone.
        """
        steps = in_place.steps[: in_place.steps.index(test)]
        above = [step for step in steps if isinstance(step, RunStatement)]
        for program in programs if in_place.verdict.state != "right" else ():
            if in_place.verdict is not OUT_OF_TIME and runs_alike(program, above):
                yield program, in_place
            else:
                yield program, self._run([*program, test], self.lesson.withheld(test))[test]
        yield programs[0], in_place

    def _run(
        self, steps: Sequence[Action], withheld: Sequence[str]
    ) -> dict[RunTest, VerdictAndErrors]:
        """Run the steps, unless equal steps have run already, for this learner or for another."""
        tests = [step for step in steps if isinstance(step, RunTest)]
        leeway = limits.LEEWAY if all(test.answer in self.plan.at_home for test in tests) else 1
        known = known_runs(self.launcher)
        key = key_of(steps, self.lesson, self.settings, self.files, leeway)
        if key in known:
            pairs = zip(tests, known[key], strict=True)
            return {test: VerdictAndErrors(verdict, {}, {}, steps) for test, verdict in pairs}
        results = self._run_in_workers(steps, withheld, leeway)
        if all(tried.is_repeatable for tried in results.values()):
            known[key] = [results[test].verdict for test in tests]
        return results

    def _run_in_workers(
        self, steps: Sequence[Action], withheld: Sequence[str], leeway: float
    ) -> dict[RunTest, VerdictAndErrors]:
        """Run the steps. If one ends the worker, a new worker starts again without it."""
        tests = [step for step in steps if isinstance(step, RunTest)]
        results: dict[RunTest, VerdictAndErrors] = {}
        lacks = dict(self.fatal_lacks)
        while len(results) < len(tests) and self.seconds_left > 0:
            with new_worker(self.launcher, withheld, self.files, leeway) as worker:
                worker.allowance = self.seconds_left
                namespace, errors = {"__name__": "__main__", **self.settings}, dict(self.fatal)
                try:
                    for step in steps[: steps.index(tests[-1]) + 1]:
                        worker.lacks.clear()
                        if isinstance(step, RunTest) and step not in results:
                            verdict = run_test(step, self.lesson, worker, namespace)
                            worker.note_lack(verdict.lack)
                            is_worse = self._is_worse_than_at_home(step, verdict)
                            lacks |= self._proven_lack(step, worker, is_worse)
                            is_plain = not (self.has_lacked or any(errors.values()))
                            results[step] = VerdictAndErrors(
                                verdict, dict(errors), lacks, steps, is_plain and worker.is_first
                            )
                        elif isinstance(step, RunStatement) and step not in self.fatal:
                            errors[step] = _run_statement(step, worker)
                            lacks |= self._proven_lack(step, worker, step.cell.ran)
                except WorkerLost as reason:
                    self.seconds_left -= 1  # or a notebook could go on starting workers for ever
                    worker.lacks.append(MORE_ROOM)
                    ran = (
                        step.answer in self.plan.at_home
                        if isinstance(step, RunTest)
                        else step.cell.ran
                    )
                    lacks |= self._proven_lack(step, worker, ran)
                    if worker.seconds > worker.allowance:
                        pass  # the time ran out, which is not this step's fault
                    elif isinstance(step, RunTest):
                        results[step] = VerdictAndErrors(wrong(str(reason)), errors, lacks, steps)
                    else:
                        self.fatal[step] = str(reason)
                self.seconds_left -= worker.seconds
        self.fatal_lacks |= {step: lacks[step] for step in self.fatal if step in lacks}
        late = [t for t in tests if t not in results and t.answer in self.plan.at_home]
        lacks |= dict.fromkeys(late, MORE_ROOM)
        out_of_time = VerdictAndErrors(OUT_OF_TIME, self.fatal, lacks, steps)
        return {test: results.get(test, out_of_time) for test in tests}

    def _is_worse_than_at_home(self, test: RunTest, verdict: Verdict) -> bool:
        return verdict.share < self.plan.at_home.get(test.answer, 0)

    def _proven_lack(self, step: Action, worker: Worker, ran: bool) -> dict[Action, Lack]:
        """The step's lack, if it is proven. A lack that may also be a mistake counts only if the
        saved notebook shows that the step ran on the learner's machine."""
        self.has_lacked |= bool(worker.lacks)
        is_newer = self.plan.python > worker.python
        for lack in worker.lacks:
            if lack.kind in CERTAIN or ran and (lack.kind != "syntax" or is_newer):
                return {step: lack}
        return {}

    def _lack(
        self,
        test: RunTest,
        results: Sequence[tuple[list[RunStatement], VerdictAndErrors]],
        best: Verdict,
    ) -> Lack | None:
        """The lack that keeps the answer from getting a score, if any.

        Every version of the answer counts, since any of them may be right. But only the first
        counts if the answer has points, and no fewer than the learner's own check gave.
        """
        is_worse = self._is_worse_than_at_home(test, best)
        for program, tried in results if is_worse or not best.share else results[:1]:
            steps: list[Action] = [*self._suspects(test, program), test]
            for step in steps:
                if step in tried.lacks:
                    return tried.lacks[step]
        # In WebAssembly a function can also go wrong without an error: a 32-bit integer overflows,
        # or its own `except` hides a missing package.
        is_explained = best.state == "open" or any(
            FITTED.id in tried.verdict.mistakes
            or self.dependencies.undefined(program)
            or any(tried.errors.get(run) and run.own and not run.cell.ran for run in program)
            for program, tried in results
        )
        is_function = bool(self.lesson.withheld(test))
        is_surprise = is_function and is_worse and not is_explained
        return OTHER_PYTHON if is_surprise and self.launcher.in_webassembly else None

    def _suspects(self, test: RunTest, program: Sequence[RunStatement]) -> list[RunStatement]:
        """The statements that the answer needs, and any invalid ones in its own cell."""
        own_cell = [run for run in self.plan.own_code if run.answer == test.answer]
        return [*program, *(run for run in own_cell if not run.statement.valid)]

    def _with_cause(
        self, test: RunTest, program: Sequence[RunStatement], tried: VerdictAndErrors
    ) -> tuple[Verdict, str]:
        """The verdict, and the cell that broke, if the answer lost points because one did."""
        verdict = tried.verdict
        failed = [run for run in self._suspects(test, program) if tried.errors.get(run)]
        if verdict.state == "right":
            return verdict, ""
        if failed:
            cell, error = describe_cell(failed[0].cell), tried.errors[failed[0]]
            cause = f"It needs {cell}, which fails with `{error.splitlines()[0]}`."
            listing = f"It needs {cell}, which did not run to its end:", error
            verdict = wrong(NEEDED_CELL_FAILS) if verdict.state == "open" else verdict
            return replace(verdict, listings=(listing, *verdict.listings)), cause
        if names := self.dependencies.undefined(program):
            return verdict, f"It uses `{names[0]}`, which no cell of the notebook defines."
        return verdict, ""


def _run_statement(run: RunStatement, worker: Worker) -> str:
    seconds = IMPORT_SECONDS if run.statement.is_import else None
    return worker.run(run.statement.source, run.statement.line, seconds)


def _not_run(lack: Lack) -> Verdict:
    why = "This says nothing about whether your answer is right. It has no score yet."
    return Verdict("not run", f"it needs {lack.what}", (why,))


def describe_cell(cell: Cell) -> str:
    """A cell's number and first line, so that the learner can find it."""
    start = cell.text.partition("\n")[0].replace("`", "'")[:50]
    return f"cell {cell.number} (`{start}`)" if cell.number else f"the lesson's cell `{start}`"
