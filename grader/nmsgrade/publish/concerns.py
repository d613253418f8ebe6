"""The submissions that an instructor should look at, and why."""

from collections.abc import Sequence

from nmsgrade.publish.copying import Library
from nmsgrade.results import Result


def concerns(results: Sequence[Result], given_code: Sequence[str]) -> dict[str, dict[str, str]]:
    """For each kind of concern that arose, the details by student. The gravest come first."""
    library = Library(given_code)
    holders: dict[str, list[str]] = {}
    for result in results:
        holders.setdefault(result.identity, []).append(result.student)
    found: dict[str, dict[str, str]] = {}
    for result in results:
        others = [s for s in holders[result.identity] if result.identity and s != result.student]
        code = {answer.id: answer.source for answer in result.answers if not answer.written}
        origins = {id_: library.origin(source) for id_, source in code.items()}
        details = {
            "Unreadable": [result.problem] if result.score is None else [],
            "Edited since it was marked": [f"`{a.id}`" for a in result.answers if a.changed],
            "The same student number": [f"`{result.identity}`, shared with {_few(others)}"]
            * bool(others),
            "Close to the library's source": [
                f"`{id_}` resembles `{origin}`" for id_, origin in origins.items() if origin
            ],
            "Late": [f"handed in {result.timestamp or 'after the due date'}"] * result.late,
            "Not handed in": result.missing,
            "Repaired": result.notes,
        }
        for kind, lines in details.items():
            whose = found.setdefault(kind, {})
            if lines:
                whose[result.student] = "; ".join(dict.fromkeys(lines))
    return {kind: whose for kind, whose in found.items() if whose}


def _few(students: list[str]) -> str:
    return ", ".join(students[:3]) + (f" and {len(students) - 3} more" if students[3:] else "")
