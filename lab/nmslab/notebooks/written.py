"""Find the written answers, wherever in the notebook the learner typed them."""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import pairwise, takewhile
from pathlib import PurePosixPath

from nmslab.notebooks.code import parsed
from nmslab.notebooks.files import is_mentioned
from nmslab.notebooks.reading import Cell

Placed = tuple[int | None, Cell]  # the place in the lesson that a cell stands for, and the cell

PICTURES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
# A comment or a string that holds a few words, or some letters of a script without spaces.
WORDS = re.compile(r"""[#"'][^#"']*?((\w+\W+){2}\w|[^\W\x00-\u024f]{4})""")


def with_reworded_questions(placed: Sequence[Placed], lesson: Sequence[Cell]) -> list[Placed]:
    """Find the questions that another release words differently, and give each its place.

    Such a question is the nearest cell above the answer that is as released, or that shares lines
    with the lesson's question. Text that was typed beside it can then be found.
    """
    cells, known = list(placed), {place for place, _ in placed}
    for row, (place, _) in enumerate(placed):
        if place and lesson[place].is_written and place - 1 not in known:
            lines = set(lesson[place - 1].text.splitlines()) - {""}
            for above in takewhile(lambda at: placed[at][0] is None, reversed(range(row))):
                cell = placed[above][1]
                is_alike = len(lines.intersection(cell.text.splitlines())) > len(lines) / 3
                if cell.kind == lesson[place - 1].kind and (cell.is_as_released or is_alike):
                    cells[above] = place - 1, cell
                    break
    return cells


def written_answers(placed: Sequence[Placed], lesson: Sequence[Cell]) -> dict[str, Cell]:
    """By id, each answer with whatever was typed beside it or at the notebook's end.

    A question that has none of that gets all the learner's other text, for a person to judge.
    """
    questions = [place for place, cell in enumerate(lesson) if cell.is_written]
    parts: dict[int, list[Cell]] = {question: [] for question in questions}
    elsewhere = []
    for above, cell in _additions(placed, lesson):
        if beside := [question for question in (above, above + 1) if question in parts]:
            parts[beside[0]].append(cell)
        elif questions and _has_prose(cell):
            elsewhere.append(cell)
            if above == len(lesson) - 1:
                parts[questions[-1]].append(cell)
    return {
        lesson[question].grade_id: joined(lesson[question], cells or elsewhere)
        for question, cells in parts.items()
        if cells or elsewhere
    }


def filled_in(placed: Sequence[Placed], lesson: Sequence[Cell]) -> set[str]:
    """The written answers that have text in their own cell.

    If that cell has lost its metadata or is gone, the cell under the question stands for it.
    """
    lost = set(range(len(lesson))) - {place for place, _ in placed}
    stand_ins = [
        (above + 1, cell)
        for (above, _), (place, cell) in pairwise(placed)
        if place is None and above is not None and above + 1 in lost
    ]
    own = [(p, cell) for p, cell in (*placed, *stand_ins) if p is not None and lesson[p].is_written]
    return {lesson[place].grade_id for place, _ in _additions(own, lesson)}


def added_cells(placed: Sequence[Placed], lesson: Sequence[Cell]) -> list[Cell]:
    """What the learner typed outside the answers' cells."""
    others = [
        (place, cell) for place, cell in placed if place is None or not lesson[place].solution
    ]
    return [cell for _, cell in _additions(others, lesson)]


def joined(question: Cell, cells: Sequence[Cell]) -> Cell:
    """The question's cell, holding the text and the pasted pictures of all these cells."""
    texts = (
        f"```\n{cell.source}\n```" if cell.kind == "code" != question.kind else cell.source
        for cell in cells
    )
    attachments = {name: data for cell in cells for name, data in (cell.attachments or {}).items()}
    return replace(question, source="\n\n".join(dict.fromkeys(texts)), attachments=attachments)


def with_pictures(answer: Cell, files: Mapping[str, bytes]) -> Cell:
    """The answer with each picture file that it names pasted in at its end."""
    pictures = [
        Cell("markdown", f"![](attachment:{name})", attachments={name: {kind: encoded}})
        for path, data in files.items()
        if (kind := PICTURES.get(PurePosixPath(path).suffix.lower()))
        and is_mentioned(path, answer.source)
        for name, encoded in [(_caption(path, data), b64encode(data).decode())]
    ]
    return answer if answer.kind == "code" else joined(answer, [answer, *pictures])


def _caption(path: str, data: bytes) -> str:
    """A picture's name, safe in a link. It has a hash, so it changes with the picture."""
    name = re.sub(r"[^A-Za-z0-9]+", "-", PurePosixPath(path).stem)
    return f"{name}-{sha256(data).hexdigest()[:6]}"


def _additions(placed: Sequence[Placed], lesson: Sequence[Cell]) -> Iterator[tuple[int, Cell]]:
    """The learner's own text, each part with the place of the last lesson cell at or above it."""
    above, given_texts = -1, {cell.text for cell in lesson}
    for place, cell in placed:
        above = above if place is None else place
        given = lesson[place] if place is not None else Cell("code", "")
        if cell.text in given_texts or cell.is_as_released or given.is_coded or _is_hidden(given):
            continue
        if not given.solution:
            old = set(given.text.splitlines()) - {""}
            new = (line for line in cell.source.splitlines() if line.rstrip() not in old)
            cell = replace(cell, source="\n".join(new).strip("\n"))
        if cell.text:
            yield above, cell


def _is_hidden(given: Cell) -> bool:
    """Whether it is a folded test cell, which learners do not type in."""
    return given.is_test and not parsed(given.source).statements


def _has_prose(cell: Cell) -> bool:
    if cell.kind != "code" or not parsed(cell.source).valid:
        return True
    return any(WORDS.search(line[:500]) for line in cell.source.replace('"\n', '"').splitlines())
