"""The diagnosis of a broken pipeline: one piece of evidence, and the stage at fault."""

from nmslab.check.questions import Question, Questions, Slip

STAGES = ("augment", "resize", "cut", "decode", "rescale", "match")


def diagnosis(
    id: str,
    evidence: Question,
    stage: str,
    ruled_out: dict[str, str],
    hints: tuple[str, str, str],
    moral: str,
) -> Questions:
    """The exercise on one pipeline. `ruled_out` has a reason against each likely wrong stage."""
    slips = [
        Slip(name, f"`{name}` is not the cause", why, id=f"blames_{name}")
        for name, why in ruled_out.items()
    ]
    nudge = f"Name one of {', '.join(STAGES)}. Which one explains everything that you see?"
    questions = [evidence, Question("stage", stage, nudge, slips)]
    return Questions(id=id, points=1, hints=hints, questions=questions, moral=moral)
