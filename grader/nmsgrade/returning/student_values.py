"""What is odd about the values that a hand-in gives `student`, which picks its own numbers."""

from nmsgrade.intake import names
from nmsgrade.judging.lesson import literal_student
from nmsgrade.judging.results import Result, StudentValue
from nmsgrade.returning.sources import Sources


def model_values(sources: Sources) -> list[str]:
    """The values of `student` for which the model answers are right."""
    cells = (code for (_, id_), code in sources.model_code.items() if id_ == "student")
    return list(map(literal_student, cells))


def of_the_model(result: Result, models: list[str]) -> list[str]:
    """The student's values that are a model answer's, unless the student really has that name."""
    return [_shown(one) for one in result.values if not one.fits and _is_model(one, models)]


def misfits(result: Result, models: list[str]) -> list[str]:
    """The student's values that the roster contradicts, unless `of_the_model` lists them."""
    return [_shown(one) for one in result.values if one.misfits and not _is_model(one, models)]


def differing(result: Result) -> list[str]:
    """The student's values that cannot be one person's.

    A name and a number may be, and two members of a team may each give their own.
    """
    return [
        _shown(one)
        for one in result.values
        for other in result.values
        if not (one.fits and other.fits) and names.differ(one.text, other.text)
    ]


def _is_model(value: StudentValue, models: list[str]) -> bool:
    return any(names.pick_alike(value.text, model) for model in models)


def _shown(value: StudentValue) -> str:
    return f"`{value.text:.100}` in {value.lesson}"
