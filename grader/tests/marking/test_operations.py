"""The marker's operations, on a real gradebook."""

import json
import uuid
from collections import Counter
from copy import deepcopy
from random import Random

import notebook_edits as edits
import pytest
from nbgrader import dbutil
from written_class import enter_class

from nmsgrade.cli import main
from nmsgrade.gradebook import database
from nmsgrade.gradebook.ledger import transaction
from nmsgrade.marking.answers import similar_together
from nmsgrade.marking.operations import merged
from nmsgrade.marking.session import Request, Session
from nmsgrade.marking.sheet import Question
from nmsgrade.returning.publish import report

pytestmark = pytest.mark.usefixtures("without_pool")

PROOF = ASSIGNMENT, LESSON, CELL = Question("2-exercises", "F2_ap_invariance", "invariance_proof")


class Marker:
    """An open page. It knows only what it saw when it last looked."""

    def __init__(self, course, question=PROOF):
        self.session, self.question = Session(course), question
        self.send()

    def send(self, *operations):
        reply = self.session.exchange(Request("", list(operations), self.question, names=True))
        self.sheet = reply["sheet"]
        self.rows = {row["name"].split()[0].lower(): row for row in self.sheet["answers"]}
        return reply["refused"]

    def operation(self, kind, student=None, **details):
        if row := self.rows.get(student):
            details |= {"answers": [row["id"]], "version": row["version"]}
            details |= {"seen_start": row["start"], "seen_items": row["items"]}
        return {"kind": kind, "id": uuid.uuid4().hex, "question": self.question} | details

    def do(self, *args, **details):
        return self.send(self.operation(*args, **details))


@pytest.fixture
def marker(course):
    enter_class(course, ASSIGNMENT, CELL, {"ada": "The rank.", "ben": "Same order.", "cy": ""})
    return Marker(course)


def stored(course, student):
    with database.opened(course) as book:
        grade = book.find_grade(CELL, LESSON, ASSIGNMENT, student)
        return grade.manual_score, grade.needs_manual_grade


def test_items_are_repriced_for_everyone_and_marks_stay_in_range(course, marker):
    for student, item in [("ada", "1"), ("ada", "2"), ("ben", "1")]:
        marker.do("tick", student, item=item, on=True)
    assert (stored(course, "ada"), stored(course, "ben")) == ((2, False), (1, False))
    for seen, share, scores in [(1 / 3, 0.9, [3, 2.7]), (0.9, -0.1, [0.7, 0])]:
        assert not marker.do("reprice", item="1", seen_share=seen, share=share)
        assert [stored(course, student)[0] for student in ("ada", "ben")] == scores
    assert marker.do("reprice", item="1", seen_share=0.9, share=0.5)[0]["conflict"]
    assert marker.do("remove", item="1") and marker.do("score", "ben", share=1.1)
    marker.do("tick", "ben", item="1", on=False)
    assert stored(course, "ben") == (None, True)


def test_two_markers_on_one_answer_lose_nothing(course, marker):
    other, late = Marker(course), Marker(course)
    marker.do("tick", "ada", item="1", on=True)
    other.do("tick", "ada", item="3", on=True)
    zero = late.operation("score", "ada", share=0)
    assert late.send(zero)[0]["conflict"] and stored(course, "ada") == (2, False)
    assert not late.send(zero | {"insist": True}) and stored(course, "ada") == (0, False)


class Model:
    """Each part has a pile of (action, value). An action is undone only from the top of its piles.

    Marks and items are in points, of 3.
    """

    def __init__(self, students):
        first = {("mark", student): (None, frozenset()) for student in students}
        first |= {("comment", student): "" for student in students}
        first |= {("item", id_): 1 for id_ in "123"} | {("item", "4"): None}
        self.piles = {part: [("", value)] for part, value in first.items()}

    def __getitem__(self, part):
        return self.piles[part][-1][1]

    def of(self, kind):
        return {id_: self[k, id_] for k, id_ in self.piles if k == kind}

    def score(self, student):
        start, items = self["mark", student]
        if start is None and not items:
            return None
        prices = [self["item", id_] for id_ in items]
        gains, losses = sum(p for p in prices if p > 0), sum(p for p in prices if p < 0)
        return min(max((start or 0) + losses + (-gains if start == 3 else gains), 0), 3)

    def put(self, action, changes):
        """Like `undo`, it returns whether that is allowed."""
        return self._become({p: [*self.piles[p], (action, new)] for p, new in changes.items()})

    def undo(self, action):
        left = {p: [one for one in pile if one[0] != action] for p, pile in self.piles.items()}
        on_top = all(pile == self.piles[part][: len(pile)] for part, pile in left.items())
        return on_top and self._become(left)

    def _become(self, piles):
        before, self.piles = self.piles, self.piles | piles
        used = {id_ for _, items in self.of("mark").values() for id_ in items}
        if any(self["item", id_] is None for id_ in used):
            self.piles = before
        return self.piles is not before


def some_operation(rng, marker, seen, model):
    """What a marker sends who has `seen` an older model, and its changes, or None for a refusal."""
    kind = rng.choice(["tick"] * 4 + ["score", "comment"] * 2 + ["reprice", "add", "remove"])
    student, item = rng.choice(list(marker.rows)), rng.choice("1234")
    price, (start, items) = model["item", item], seen["mark", student]
    if kind in ("add", "remove"):
        new = (price or 0) if kind == "add" else None
        return marker.operation(kind, item=item), {("item", item): new}
    if kind == "reprice":
        old, new = seen["item", item] or 0, rng.choice([-0.5, -1, 0.5, 2])
        sent = marker.operation(kind, item=item, seen_share=old / 3, share=new / 3)
        from_full = {
            id_ for start, items in model.of("mark").values() if start == 3 for id_ in items
        }
        fine = price == old and not (item in from_full and (price < 0) != (new < 0))
        return sent, {("item", item): new} if fine else None
    field = "comment" if kind == "comment" else "mark"
    parts = [p for p in model.piles if p[0] == field and seen[p] == seen[field, student]]
    parts = rng.choice([parts, [(field, student)]])
    if kind == "comment":
        old, new = seen[field, student], rng.choice(["", "Good.", "Why?"])
        sent = marker.operation(kind, student, before=old, text=new)
        changes = {part: merged(old, new, model[part]) for part in parts}
    elif kind == "score":
        new = rng.choice([None, 0, 1.5, 2.5, 3, 3])
        sent = marker.operation(kind, student, share=new and new / 3)
        fine = all(model[p] == seen[p] or model.score(p[1]) in (None, new) for p in parts)
        changes = dict.fromkeys(parts, (new, frozenset())) if fine else None
    else:
        sent = marker.operation(kind, student, item=item, on=item not in items)
        fine = price is not None and all(model[part][0] == start for part in parts)
        changes = (
            {p: (start, model[p][1] - {item} | {item} - items) for p in parts} if fine else None
        )
    return sent | {"answers": [marker.rows[id_]["id"] for _, id_ in parts]}, changes


def test_two_markers_agree_with_a_model(course):
    students, rng, outcomes = ["ada", "ben", "cy"], Random(0), Counter()
    enter_class(course, ASSIGNMENT, CELL, dict.fromkeys(students, "The rank."))
    model, markers = Model(students), [Marker(course), Marker(course)]
    seen, actions = {marker: deepcopy(model) for marker in markers}, {m: [] for m in markers}
    for step in range(400):
        own = actions[marker := rng.choice(markers)]
        if own and rng.random() < 0.35:
            sent = marker.operation("undo", action=own.pop())
            allowed = model.undo(sent["action"])
        else:
            sent, changes = some_operation(rng, marker, seen[marker], model)
            if not (own and sent["kind"] == "comment" and rng.random() < 0.5):  # or types on
                own.append(f"action {step}")
            sent["action"] = own[-1]
            allowed = changes is not None and model.put(own[-1], changes)
        assert allowed == (not marker.send(sent)), (step, sent)
        outcomes[sent["kind"], allowed] += 1
        seen[marker] = deepcopy(model)
        scores = pytest.approx({student: model.score(student) for student in students})
        assert {s: row["share"] and row["share"] * 3 for s, row in marker.rows.items()} == scores
        assert {s: row["comment"] for s, row in marker.rows.items()} == model.of("comment")
        prices = {id_: price for id_, price in model.of("item").items() if price is not None}
        assert {item["id"]: item["share"] * 3 for item in marker.sheet["items"]} == prices
        if step % 25 == 0:  # a command takes the marks for decisions, and computes them again
            with database.opened(course) as book:
                with transaction(book, ASSIGNMENT):
                    pass
                grades = {s: book.find_grade(CELL, LESSON, ASSIGNMENT, s) for s in students}
                assert {s: grade.manual_score for s, grade in grades.items()} == scores
    assert all(outcomes[kind, ok] for kind in ("undo", "tick", "score") for ok in (True, False))


def test_formgraders_score_comes_back_without_the_items_that_were_undone(course, marker):
    with database.opened(course) as book:
        book.find_grade(CELL, LESSON, ASSIGNMENT, "ada").manual_score = 1
        book.db.commit()
    marker.send()
    marker.do("score", "ada", share=None, action="a")
    marker.do("tick", "ada", item="1", on=True, action="a")
    for undone in ([], [marker.operation("undo", action="a")], []):
        assert not marker.send(*undone)
        with database.opened(course) as book, transaction(book, ASSIGNMENT):
            pass
    assert not marker.do("reprice", item="1", seen_share=1 / 3, share=0.1)
    assert stored(course, "ada")[0] == 1


def test_an_undo_leaves_no_mark_with_an_item_that_is_gone(marker):
    marker.do("add", item="new", action="add")
    marker.do("tick", "ada", item="new", on=True)
    assert "has this item now" in marker.do("undo", action="add")[0]["why"]
    marker.do("tick", "ada", item="2", on=True)
    marker.do("score", "ada", share=1, action="full")
    marker.do("remove", item="2", action="remove")
    assert "no longer in the rubric" in marker.do("undo", action="full")[0]["why"]
    assert not marker.do("undo", action="remove") and not marker.do("undo", action="full")
    assert [item["id"] for item in marker.sheet["items"]] == ["1", "2", "3", "new"]
    assert marker.rows["ada"]["items"] == ["new", "2"]


def test_an_operation_that_is_sent_again_is_done_once(course, marker):
    tick = marker.operation("tick", "ada", item="1", on=True)
    marker.send(tick)
    marker.do("score", "ada", share=1)
    assert not marker.send(tick) and stored(course, "ada") == (3, False)


@pytest.mark.parametrize("seed", range(20))
def test_two_markers_typing_into_one_comment(seed):
    rng, start = Random(seed), ["", "Good. "][seed % 2]
    words = {"a": "That is the rank", "b": "Think about ties"}
    comment, typed = start, {"a": 0, "b": 0}
    while left := [who for who in words if typed[who] < len(words[who])]:
        who = rng.choice(left)
        before = start + words[who][: typed[who]]
        typed[who] += 1
        comment = merged(before, start + words[who][: typed[who]], comment)
    assert sorted(comment.split("\n")) == [start + text for text in words.values()]


def test_a_mark_from_formgrader_is_shown_and_kept(course, marker):
    marker.do("tick", "ada", item="1", on=True)
    with database.opened(course) as book:
        book.find_grade(CELL, LESSON, ASSIGNMENT, "ada").manual_score = 2.25
        book.db.commit()
    assert marker.do("tick", "ada", item="2", on=True)[0]["conflict"]
    marker.do("reprice", item="1", seen_share=1 / 3, share=0.5)
    marker.do("comment", "ada", before="", text="Good.")
    assert marker.rows["ada"]["elsewhere"] and stored(course, "ada") == (2.25, False)
    marker.do("score", "ada", share=0, action="zero")
    marker.do("undo", action="zero")
    assert marker.rows["ada"]["elsewhere"] and stored(course, "ada") == (2.25, False)


def test_reweighting_keeps_the_items(course, marker):
    marker.do("tick", "ada", item="1", on=True)
    path = course / "source" / ASSIGNMENT / f"{LESSON}.ipynb"
    notebook = json.loads(path.read_bytes())
    next(c for c in notebook["cells"] if c["id"] == CELL)["metadata"]["nbgrader"]["points"] = 10
    path.write_text(json.dumps(notebook), encoding="utf-8")
    report(course, ASSIGNMENT)
    assert not marker.do("tick", "ada", item="2", on=True)
    assert stored(course, "ada") == (6.6667, False)


def test_a_mark_for_an_answer_that_has_just_changed_is_kept_to_check(course, marker):
    enter_class(course, ASSIGNMENT, CELL, {"ada": "Another proof."})
    marker.do("score", "ada", share=1)
    assert stored(course, "ada") == (3, True) and marker.rows["ada"]["to_check"]
    marker.do("keep", "ada", action="keep")
    assert stored(course, "ada") == (3, False)
    marker.do("undo", action="keep")
    assert stored(course, "ada") == (3, True)
    marker.do("score", "ada", share=None, action="clear")
    enter_class(course, ASSIGNMENT, CELL, {"ada": "A third proof."})
    assert "changed since" in marker.do("undo", action="clear")[0]["why"]


def test_a_new_picture_brings_the_answer_back(course, tmp_path):
    (work := tmp_path / "class/ada").mkdir(parents=True)
    cells = edits.filled(edits.released(f"{ASSIGNMENT}/{LESSON}"), **{CELL: "![](attachment:a)"})
    for data in ("AAAA", "BBBB"):
        next(c for c in cells if c["id"] == CELL)["attachments"] = {"a": {"image/png": data}}
        (work / "mine.ipynb").write_bytes(edits.as_file(cells))
        assert main(["run", ASSIGNMENT, str(work.parent), "--course", str(course)]) == 0
        if data == "AAAA":
            Marker(course).do("score", "ada", share=1)
    assert stored(course, "ada") == (3, True)


def test_nbgrader_can_migrate_and_remove_what_is_marked(course, marker):
    for student in ("ada", "ben"):
        marker.do("tick", student, item="1", on=True)
    dbutil.upgrade(f"sqlite:///{course / 'gradebook.db'}")
    with database.opened(course) as book:
        book.remove_submission(ASSIGNMENT, "ben")
    assert "no longer" in marker.do("score", "ben", share=1)[0]["why"]
    assert {student: row["items"] for student, row in marker.rows.items()} == {"ada": ["1"]}


def test_only_the_same_text_formulas_and_pictures_are_equal(course):
    pictures = [{"a.png": f"data:image/png;base64,{data}"} for data in ("AAAA", "BBBB")]
    answers = {"a": "So $a<b$.", "b": "So $a<b$. \n", "c": "So $a>b$.", "d": "So $A<b$."}
    answers |= {student: ("So $a<b$.", own) for student, own in zip("ef", pictures, strict=True)}
    enter_class(course, ASSIGNMENT, CELL, answers)
    groups = {student: row["group"] for student, row in Marker(course).rows.items()}
    assert groups["a"] == groups["b"] and len(set(groups.values())) == 5


def test_equal_words_about_students_own_numbers_are_not_equal(course):
    question = Question("1-chapter", "03_hand_derivations", "duplicate_and_nms")
    enter_class(course, question.assignment, question.cell, {"ada": "Yes.", "ben": "Yes."})
    assert len({row["group"] for row in Marker(course, question).rows.values()}) == 2


@pytest.mark.parametrize(
    ("question", "listed"),
    [
        (Question("1-chapter", "03_hand_derivations", "duplicate_and_nms"), "Picked by the name:"),
        (Question("4-project", "04_survey_a_forest", "survey_fault_report"), "fault"),
    ],
)
def test_a_students_own_numbers_come_without_their_name(course, tmp_path, question, listed):
    name = f"{question.assignment}/{question.lesson}"
    given = {"student": 'student = "Zoë Quill"', question.cell: "Yes."}
    given |= {"own_ap": 'own_ap = {"ap": 0.5}', "own_diagnosis": 'own_diagnosis = "no nms"'}
    cells = edits.released(name)
    cells = edits.filled(cells, **{c["id"]: given[c["id"]] for c in cells if c["id"] in given})
    (work := tmp_path / "class/zoe").mkdir(parents=True)
    (work / "mine.ipynb").write_bytes(edits.as_file(cells))
    assert main(["run", question.assignment, str(work.parent), "--course", str(course)]) == 0
    marker = Marker(course, question)
    checks = marker.session.answer(marker.rows["zoe"]["id"])["checks"]
    assert listed in checks[0] and "quill" not in str(checks).lower()


def test_similar_answers_are_neighbours():
    ideas = ["the order of the detections stays the same", "I tried it with three examples only"]
    texts = {f"{'Well, ' * n}{idea}": idea for n in range(4) for idea in ideas}
    order = [texts[text] for text in similar_together(frozenset(texts))]
    assert len(set(order[:4])) == len(set(order[4:])) == 1
