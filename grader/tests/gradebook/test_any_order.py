"""Any sequence of commands, edits, marks and kills ends in the grades of a plain model.

The commands, the gradebook, the marking page's session and the confined workers are the real ones.
Only the pool of processes is left out, so that a kill can come at any write of the judging too.
"""

import csv
import io
import shutil
import uuid
from contextlib import redirect_stderr, redirect_stdout
from copy import deepcopy
from datetime import timedelta
from random import Random

import nbformat
import pytest
from downloads import moodle, saved, zipped
from gradebook.model_of_grades import CODE, TEXT, HandIn, Model
from stopping import stopped_at

from nmsgrade.cli import main
from nmsgrade.gradebook import course as courses
from nmsgrade.gradebook import database
from nmsgrade.gradebook.grades import as_they_stand
from nmsgrade.marking.session import Request, Session
from nmsgrade.marking.sheet import Question

pytestmark = pytest.mark.usefixtures("without_pool")

NAME, CELLS = "tiny", {CODE: "test_number", TEXT: "reason"}
IN_MOODLE = ["Ada_1", "Bo_2", "Cy_3"]
TERM = [
    HandIn("Ada_1", 2, (CODE, TEXT), True),
    HandIn("Bo_2", 3, (CODE, TEXT), True),
    HandIn("mail", 4, (TEXT,), False),
    HandIn("Ada_1", 5, (TEXT,), True),
    HandIn("Cy_3", 6, (CODE, TEXT), True),
    HandIn("Bo_2", 7, (CODE,), False),
    HandIn("Bo_2", 8, (TEXT,), True),
    HandIn("mail", 9, (CODE, TEXT), False),
    HandIn("Ada_1", 10, (CODE, TEXT), True),
]
SHARES = [0.25, 0.5, 1, 0, None]


def cell(kind, id_, source, points=None, solution=False):
    graded = {"grade_id": id_, "grade": points is not None, "solution": solution}
    graded |= {"locked": not solution, "task": False, "schema_version": 3}
    graded |= {} if points is None else {"points": points}
    made = nbformat.v4.new_code_cell if kind == CODE else nbformat.v4.new_markdown_cell
    return made(source, id=id_, metadata={"nbgrader": graded})


def notebook(lesson, model, day=0):
    cells = [cell(TEXT, CELLS[TEXT], f"Because of day {day}.", model.points[TEXT], solution=True)]
    if lesson == CODE:
        test = f"assert number % {model.divisor} == 0"
        answer = cell(CODE, "number", f"number = {day}", solution=True)
        cells = [answer, cell(CODE, CELLS[CODE], test, model.points[CODE])]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))


def files_of(one):
    return {f"{name}.ipynb": notebook(name, Model(), one.day).encode() for name in one.lessons}


def in_moodle_on(day):
    return {one.student: one for one in TERM if one.by_moodle and one.day <= day}


class Term:
    """Each step changes the course directory, and the model alike."""

    def __init__(self, folder, chance):
        self.chance = chance
        self.folder, self.course, self.model = folder, folder / "course", Model()
        self.results = self.course / "results" / NAME
        self.write_source()
        courses.Settings(courses.FORMAT, "secret").save(self.course)
        (self.course / "nbgrader_config.py").write_text(courses.CONFIG)

    def pick(self, options):
        return self.chance.choice(sorted(options)) if options else None

    def write_source(self):
        for lesson in CELLS:
            path = self.course / "source" / NAME / f"{lesson}.ipynb"
            saved(path, notebook(lesson, self.model).encode())

    def command(self, command, *words):
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as said:
            code = main([command, NAME, *map(str, words), f"--course={self.course}"])
        return said.getvalue() if code else ""

    def do(self, before, *words):
        """A killed command has been recorded whole or not at all. Then it is typed again."""
        if self.chance.random() < 0.4:
            with stopped_at(self.chance.randrange(self.chance.choice([12, 60])), self.course):
                assert not self.command(*words)
            if self.chance.random() < 0.5 and before.hand_ins:
                assert not self.command("report")
                assert self.grades() in (before.grades(), self.model.grades())
        assert not self.command(*words)
        self.check()

    def grades(self):
        with open(self.results / "grades.csv", encoding="utf-8-sig") as file:
            return {
                row["student"]: (
                    float(row["score"]) if row["score"] else None,
                    row["status"].startswith("pending"),
                )
                for row in csv.DictReader(file)
            }

    def check(self):
        model = self.model
        assert self.grades() == model.grades()
        with database.opened(self.course) as book:
            rows = {
                one.student_id: one.score - one.late_submission_penalty
                for one in book.assignment_submissions(NAME)
            }
        assert rows == pytest.approx({id_: model.score(id_) for id_ in model.counting}, abs=0.011)
        for place in ("submitted", "autograded"):
            assert {p.parent.name for p in self.course.glob(f"{place}/*/{NAME}")} == model.counting
        for result in as_they_stand(self.course, NAME).hand_ins:
            student = result.student
            page = (self.results / "feedback" / f"{student}.html").read_text(encoding="utf-8")
            for text, id_ in model.comments.items():
                assert (text in page) == (model.who(id_) == student)
            for answer in result.answers:
                assert answer.changed == model.mark(student, answer.lesson)[1]
                if work := model.newest(student, answer.lesson):
                    for place in ("submitted", "autograded"):
                        shown = self.course / place / student / NAME / f"{answer.lesson}.ipynb"
                        assert answer.source in shown.read_text() and str(work.day) in answer.source

    def download(self):
        day = self.chance.randint(3, 11)
        before, work = deepcopy(self.model), in_moodle_on(day)
        files = {
            id_: {name: (data, one.day) for name, data in files_of(one).items()}
            for id_, one in work.items()
        }
        self.model.hand_ins |= set(work.values())
        self.do(before, "run", moodle(self.folder / "moodle.zip", day, **files))

    def mail(self):
        one = self.chance.choice([one for one in TERM if not one.by_moodle])
        before = deepcopy(self.model)
        path = saved(self.folder / "mail" / f"{one.student}.zip", zipped(files_of(one), one.day))
        self.model.hand_ins.add(one)
        self.do(before, "run", path)

    def roster(self):
        day = self.chance.randint(3, 11)
        before, work = deepcopy(self.model), in_moodle_on(day)
        lines = ["Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission)"]
        for id_ in IN_MOODLE:
            time = f'"Monday, {work[id_].day} March 2026, 12:00 PM"' if id_ in work else "-"
            lines.append(f"Participant {id_[-1]},{id_[:-2]},Submitted for grading,,100.00,{time}")
        self.model.in_worksheets |= set(work.values())
        self.model.listed = set(IN_MOODLE)
        sheet = saved(self.folder / "sheet.csv", "\n".join(lines).encode())
        self.do(before, "roster", sheet, "--timezone=UTC")

    def due(self):
        day = self.chance.randint(1, 6)
        per_day = self.chance.choice([10, 25])
        before, self.model.due, self.model.per_day = deepcopy(self.model), day, per_day
        words = f"2026-03-{day:02} 12:00", "--timezone=UTC", f"--per-day={per_day}"
        self.do(before, "due", *words)

    def extend(self):
        more = self.chance.randint(1, 4)
        model, before = self.model, deepcopy(self.model)
        if not (model.due and (student := self.pick(model.counting))):
            return
        for id_ in model.ids(student) & model.extensions.keys():
            model.extensions[id_] = min(model.extensions[id_], model.due + more)
        model.extensions[student] = model.due + more
        if self.chance.random() < 0.5:
            with database.opened(self.course) as book:
                if book.find_submission(NAME, student).extension == timedelta(days=more):
                    model.extensions = before.extensions  # nothing changes that anyone could see
                book.grant_extension(NAME, student, days=more)
        else:
            until = f"2026-03-{model.due + more:02} 12:00"
            self.do(before, "due", until, f"--student={student}")

    def merge(self):
        model, before = self.model, deepcopy(self.model)
        old = self.pick(model.counting - set(model.teams.values()))
        new = self.pick(model.everyone - model.removed - model.teams.keys() - {old})
        if old and new:
            model.merged[old] = new
            self.do(before, "merge", old, new)

    def undo_merge(self):
        model, before = self.model, deepcopy(self.model)
        old = self.pick(model.merged)
        if old and model.who(old) not in {*model.teams, *model.teams.values(), *model.removed}:
            del model.merged[old]
            self.do(before, "merge", old, "--undo")

    def remove_or_take_back(self):
        model, before = self.model, deepcopy(self.model)
        if student := self.pick(model.everyone - model.teams.keys() - set(model.teams.values())):
            model.removed ^= {student}
            self.do(before, "remove", student, *([] if student in model.removed else ["--undo"]))

    def form_or_dissolve_a_team(self):
        model, before = self.model, deepcopy(self.model)
        if model.teams:
            model.teams = {}
            self.do(before, "team", *before.teams.values())
            return
        team = self.pick(model.counting)
        member = self.pick(model.everyone - model.removed - {team})
        if team and member:
            model.teams = {member: team}
            self.do(before, "team", team, member)

    def change_the_test(self):
        divisor = self.chance.randint(1, 3)
        self.model.divisor = divisor
        self.write_source()

    def change_points(self):
        lesson = self.chance.choice([TEXT, CODE])
        points = self.chance.choice([0, 4, 8])
        self.model.points[lesson] = points or (2 if lesson == CODE else 0)
        self.write_source()
        if self.chance.random() < 0.5:
            courses.release(self.course, NAME)  # as `nbgrader generate_assignment` does

    def mark_in_formgrader(self):
        lesson = self.chance.choice([TEXT, CODE])
        share = self.some_share()
        if student := self.pick(self.model.counting):
            with database.opened(self.course) as book:
                grade = book.find_grade(CELLS[lesson], lesson, NAME, student)
                score = None if share is None else share * grade.max_score
                if grade.max_score and score != grade.manual_score:
                    grade.manual_score = score
                    grade.needs_manual_grade = score is None and grade.auto_score is None
                    book.db.commit()
                    self.model.give_mark(student, lesson, share)

    def mark_on_the_page(self):
        share = self.some_share()
        student, question = self.pick(self.model.counting), Question(NAME, TEXT, CELLS[TEXT])
        if (
            student
            and self.model.newest(student, TEXT)
            and share != self.model.mark(student, TEXT)[0]
        ):
            with database.opened(self.course) as book:
                id_ = book.find_grade(CELLS[TEXT], TEXT, NAME, student).id
            session = Session(self.course)
            answers = session.exchange(Request(question=question))["sheet"]["answers"]
            [version] = (one["version"] for one in answers if one["id"] == id_)
            score = {"kind": "score", "id": uuid.uuid4().hex, "question": question, "insist": True}
            score |= {"answers": [id_], "version": version, "share": share}
            assert not session.exchange(Request(operations=[score]))["refused"]
            self.model.give_mark(student, TEXT, share)

    def some_share(self):
        """A mark that is taken back before any command has seen it was never given."""
        if (share := self.chance.choice(SHARES)) is None:
            self.report()
        return share

    def comment(self):
        if student := self.pick(self.model.counting):
            work, text = self.model.newest(student, TEXT), f"Note {len(self.model.comments)}."
            with database.opened(self.course) as book:
                row = book.find_comment(CELLS[TEXT], TEXT, NAME, student)
                row.manual_comment = "\n\n".join(filter(None, [row.manual_comment, text]))
                book.db.commit()
            self.model.comments[text] = work.student if work else student

    def report(self):
        self.do(self.model, "report")

    def export(self):
        sheet, copy = self.folder / "sheet.csv", self.folder / "sheet-graded.csv"
        grades = self.model.grades()
        due = {id_: grades[id_][0] for id_ in IN_MOODLE if grades.get(id_, [None])[0] is not None}
        if due and self.model.listed and not self.model.merged:
            self.do(
                self.model, "export", sheet, "--partial", f"--max={sum(self.model.points.values())}"
            )
            rows = csv.reader(copy.read_text(encoding="utf-8").splitlines()[1:])
            assert {f"{row[1]}_{row[0][-1]}": float(row[3]) for row in rows} == due

    def compute_afresh(self):
        for folder in (
            self.results / "cache",
            self.results / "feedback",
            self.course / "autograded",
        ):
            shutil.rmtree(folder, ignore_errors=True)
        self.report()

    def undo_everything(self):
        """So every mark that was ever given has to show up again."""
        if self.model.teams:
            self.form_or_dissolve_a_team()
        for student in sorted(self.model.removed):
            before = deepcopy(self.model)
            self.model.removed.remove(student)
            self.do(before, "remove", student, "--undo")
        while self.model.merged:
            self.undo_merge()


DOWNLOADS = [Term.download, Term.mail, Term.roster]
DECISIONS = [Term.due, Term.extend, Term.remove_or_take_back, Term.form_or_dissolve_a_team]
MERGES = [Term.merge, Term.undo_merge]
BY_HAND = [Term.mark_in_formgrader, Term.mark_on_the_page, Term.comment]
EDITS = [Term.change_the_test, Term.change_points]
RESULTS = [Term.report, Term.export, Term.compute_afresh]
STEPS = DOWNLOADS + DECISIONS + 2 * MERGES + 3 * BY_HAND + EDITS + RESULTS


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 40))]
)
def test_grades_are_those_of_the_model(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(courses, "begin", lambda _: None)  # it would add the whole course
    term = Term(tmp_path, chance := Random(seed))
    for step in [Term.download, *chance.choices(STEPS, k=80), Term.undo_everything, Term.report]:
        print(step.__name__, term.model)  # shown if the test fails
        step(term)
